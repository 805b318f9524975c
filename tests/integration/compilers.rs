//! Giving generated code to the compilers that users have.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use kernscope::export::host::Language;

const STRICT: &str = "-pedantic-errors -Wall -Wextra -Werror -fsyntax-only";
const STANDARDS: [(&str, &str); 2] = [("cc", "-x c -std=c11"), ("c++", "-x c++ -std=c++11")];
const WINDOWS: &str = "--target=x86_64-pc-windows-msvc -ffreestanding";

/// Earlier versions lay out some C++ structs otherwise than GCC does.
const OLDEST_CLANG: u32 = 16;

fn version_of(clang: &str) -> Option<u32> {
    let output = Command::new(clang).arg("-dumpversion").output().ok()?;
    let version = String::from_utf8(output.stdout).ok()?;
    version.split('.').next()?.parse().ok()
}

/// The compiler for the Windows target. `scripts/test` sets `CLANG`.
pub static CLANG: LazyLock<Option<String>> = LazyLock::new(|| {
    let named = std::env::var("CLANG").ok().filter(|name| !name.is_empty());
    let name = named.unwrap_or_else(|| "clang".into());
    let found = (version_of(&name) >= Some(OLDEST_CLANG)).then_some(name);
    if found.is_none() {
        // The harness would hide what `eprintln!` writes in a test that passes.
        let notice = "SKIPPED: structs are not compiled for Windows, nor laid out by clang. \
                      Install clang 16 or later, or set CLANG.\n";
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    found
});

/// Runs a command whose words are separated by single spaces.
pub fn run(folder: &Path, line: &str) -> Output {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap());
    command.args(words).current_dir(folder).output().unwrap()
}

pub fn succeeds(folder: &Path, line: &str) {
    let output = run(folder, line);
    let complaints: String = String::from_utf8_lossy(&output.stderr)
        .chars()
        .take(3000)
        .collect();
    assert!(output.status.success(), "{line}: {complaints}");
}

/// As strict C11 and C++11, for this machine and for Windows.
pub fn assert_compiles_as_c(source: &str) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.c"), source).unwrap();
    for (compiler, standard) in STANDARDS {
        let flags = format!("{standard} {STRICT} all.c");
        succeeds(folder.path(), &format!("{compiler} {flags}"));
        if let Some(clang) = &*CLANG {
            succeeds(folder.path(), &format!("{clang} {WINDOWS} {flags}"));
        }
    }
}

pub fn assert_compiles(source: impl Fn(Language) -> String, rust_flags: &str) {
    assert_compiles_as_c(&source(Language::C));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("all.rs"), source(Language::Rust)).unwrap();
    std::fs::write(folder.path().join("all.py"), source(Language::Python)).unwrap();
    succeeds(
        folder.path(),
        &format!("rustc -D warnings --emit metadata {rust_flags} all.rs"),
    );
    succeeds(folder.path(), "python3 -W error all.py");
}
