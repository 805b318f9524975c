//! The command never succeeds on work that it has not done.

use std::io::Read;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{corpus, folder, kernscope, read};

const COMMAND: &str = env!("CARGO_BIN_EXE_kernscope");
const LIBRARY: &str = "amdhsa/containers/libthree-bundles.so";
const SHADER: &str = "spirv/vulkan/gaps.spv";
const TRITON: &str = "triton/cache/double-sm_86/double";

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn the_answer_is_the_same_with_any_number_of_threads_or_none() {
    let expected = kernscope(["--json", LIBRARY]).stdout;
    for count in ["1", "5"] {
        assert_eq!(
            kernscope(["--json", "--threads", count, LIBRARY]).stdout,
            expected
        );
    }
    assert_eq!(
        kernscope(["runs-on", "--threads", "1", "MI210", LIBRARY]).status,
        0
    );
    let without_room = Command::new("sh")
        .args(["-c", "ulimit -v 120000; exec \"$0\" --json \"$1\"", COMMAND])
        .arg(corpus(LIBRARY))
        .output()
        .unwrap();
    assert_eq!(without_room.stdout, expected.as_bytes());
}

#[test]
fn a_closed_pipe_hides_no_damage() {
    for flag in ["--csv", "--json", "--layout"] {
        let mut child = Command::new(COMMAND)
            .arg(flag)
            .args(["nvidia/truncated.cubin", "code", "amdhsa"].map(corpus))
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{flag}");
        assert!(String::from_utf8_lossy(&output.stderr).contains("truncated.cubin"));
    }
}

#[test]
fn an_output_that_is_a_link_or_a_pipe_is_written_to() {
    let files = folder(&[("old", b"old".into()), ("in.spv", read(SHADER))]);
    let path = |name| files.path().join(name);
    for (link, target) in [("link", "old"), ("dangling", "new")] {
        symlink(target, path(link)).unwrap();
        assert_eq!(
            kernscope(["repair", SHADER, "-o", text(&path(link))]).status,
            0
        );
        assert!(path(link).is_symlink());
        assert_eq!(std::fs::read(path(target)).unwrap(), read(SHADER));
    }
    symlink("in.spv", path("to input")).unwrap();
    kernscope([
        "repair",
        text(&path("in.spv")),
        "-o",
        text(&path("to input")),
    ])
    .assert_exits_saying(1, "never overwritten");

    let mut piped = Command::new(COMMAND);
    piped.args(["repair", text(&corpus(SHADER)), "-o", "/dev/stdout"]);
    assert_eq!(piped.output().unwrap().stdout, read(SHADER));
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_on_standard_input_is_not_overwritten() {
    let input = folder(&[("in.spv", read(SHADER))]);
    let path = input.path().join("in.spv");
    let repair = |output: &str| {
        let file = std::fs::File::open(&path).unwrap();
        Command::new(COMMAND)
            .args(["repair", "-", "-o", output])
            .stdin(file)
            .output()
            .unwrap()
    };
    assert_eq!(repair(text(&path)).status.code(), Some(1));
    assert_eq!(repair("-").stdout, read(SHADER));
}

#[test]
fn a_link_to_a_folder_is_followed_once() {
    let real = folder(&[("libdemo.so", read(LIBRARY))]);
    let input = folder(&[]);
    for name in ["lib", "lib64"] {
        symlink(real.path(), input.path().join(name)).unwrap();
    }
    symlink(input.path(), real.path().join("back")).unwrap();
    symlink("lib/libdemo.so", input.path().join("a.so")).unwrap();
    let run = kernscope([input.path()]);
    run.assert_prints(&["6 modules, 6 kernels"]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn no_check_passes_on_an_input_with_a_part_that_was_not_read() {
    let json = read(&format!("{TRITON}.json"));
    let huge = [&json[..], &[b' '; 2 << 20]].concat();
    let unread: [(&str, &[u8]); 5] = [
        (
            "driver.run",
            b"#!/bin/sh\ntail -n +3 $0 | tar xz; exit\n\x1f\x8b\x08\0",
        ),
        ("more.7z", b"7z\xbc\xaf\x27\x1c"),
        ("k.json", &json[..json.len() / 2]),
        ("k.json", &huge),
        ("gone.so", b""),
    ];
    for (name, bytes) in unread {
        let input = folder(&[("k.cubin", read(&format!("{TRITON}.cubin")))]);
        match bytes {
            [] => symlink("nothing", input.path().join(name)).unwrap(),
            _ => std::fs::write(input.path().join(name), bytes).unwrap(),
        }
        let input = text(input.path());
        kernscope([input]).assert_exits_saying(0, name);
        let verdict = kernscope(["runs-on", "--json", "8.6", input]);
        verdict.assert_exits_saying(1, "the check is not complete");
        assert_eq!(verdict.json()["verdict"], "unchecked");
        kernscope(["diff", input, input]).assert_exits_saying(1, name);
        kernscope([
            "check-struct",
            input,
            "double",
            "host/launch-clang.o",
            "--struct",
            "SaxpyArgs",
        ])
        .assert_exits_saying(1, "the check is not complete");
    }
}

#[test]
fn a_shader_does_not_make_another_vendor_s_library_run() {
    let run = kernscope(["runs-on", "RTX 5090", LIBRARY, SHADER]);
    run.assert_prints(&["Not built for sm_120", "code for AMD GPUs only"]);
    assert_eq!(run.status, 3);
    assert_eq!(kernscope(["runs-on", "MI210", LIBRARY, SHADER]).status, 0);
}
