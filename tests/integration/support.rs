//! Running the command as a user does.

use std::ffi::OsStr;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use kernscope::format::ReadOptions;
use kernscope::model::{Detail, Fact};
use kernscope::native::Opened;
use kernscope::session::jobs::ReadDetail;
use serde_json::Value;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn kernscope(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let output = Command::new(env!("CARGO_BIN_EXE_kernscope"))
        .args(arguments)
        .current_dir(corpus(""))
        .output()
        .unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(!stderr.contains("panicked"), "{stderr}");
    Run {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

impl Run {
    #[track_caller]
    pub fn assert_prints(&self, parts: &[&str]) {
        for part in parts {
            assert!(
                self.stdout.contains(part),
                "no {part:?} in:\n{}{}",
                self.stdout,
                self.stderr
            );
        }
    }

    /// Asserts the exit status, and that standard error has these words.
    #[track_caller]
    pub fn assert_exits_saying(&self, status: i32, words: &str) {
        assert_eq!(self.status, status, "expected {words:?}: {}", self.stderr);
        assert!(
            self.stderr.contains(words),
            "no {words:?} in:\n{}",
            self.stderr
        );
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

/// The names that a filter leaves in the table, without what their code uses.
#[track_caller]
pub fn selected(input: &str, filter: &str) -> Vec<String> {
    let run = kernscope([input, "--filter", filter]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let lines: Vec<_> = run.stdout.lines().collect();
    let rows = lines.get(1..lines.len() - 1).unwrap_or_default();
    let name = |row: &&str| {
        let mut cells = row.rsplit("  ");
        cells.find(|cell| !cell.starts_with('(')).unwrap().into()
    };
    rows.iter().map(name).collect()
}

/// A path in the corpus. The command runs there, so its arguments can use `name` as it is.
pub fn corpus(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/corpus")
        .join(name)
}

/// Every file of the corpus that has a vendor's answer beside it.
pub fn samples() -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(corpus(""))
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path());
    files
        .filter_map(|path| {
            path.to_str()?
                .strip_suffix(".expected.json")
                .map(PathBuf::from)
        })
        .collect()
}

pub fn read(name: &str) -> Vec<u8> {
    std::fs::read(corpus(name)).unwrap()
}

/// A temporary file with these bytes.
pub fn temporary_file(bytes: impl AsRef<[u8]>) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

/// A temporary folder with these files.
pub fn folder(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

pub fn zipped(members: &[(&str, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(*name, options).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// UTF-16 with a byte-order mark, as Windows PowerShell saves text.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

/// Replaces the first `old` with `new`, which must have the same length.
pub fn patched(mut bytes: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = memchr::memmem::find(&bytes, old).unwrap();
    bytes[at..at + old.len()].copy_from_slice(new);
    bytes
}

/// Runs `--json` on a file with these bytes.
pub fn report(bytes: &[u8]) -> Run {
    let file = temporary_file(bytes);
    kernscope(["--json".as_ref(), file.path()])
}

/// A kernel of the first module, as the page shows it.
pub fn detail(file: &Path, kernel: usize) -> Detail {
    let opened = Opened::new(&[file], ReadOptions::ROWS);
    let module = opened.session.address(0).unwrap();
    opened.ask(&ReadDetail { module, kernel }).unwrap()
}

pub fn fact<'a>(facts: &'a [Fact], path: &[&str]) -> &'a Fact {
    let found = facts
        .iter()
        .find(|fact| fact.label == path[0])
        .unwrap_or_else(|| panic!("no {path:?} in {facts:?}"));
    if path.len() == 1 {
        found
    } else {
        fact(&found.children, &path[1..])
    }
}
