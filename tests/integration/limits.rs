//! Hostile inputs are refused by a limit that is named, and failures of the system leave nothing
//! half done.

use std::process::Command;

use kernscope::bytes::limits::{self, Limit};
use serde_json::{Value, json};

use crate::containers::tar;
use crate::support::{Run, corpus, kernscope, read, report, temporary_file};

const BUNDLE: &str = "amdhsa/containers/ccob3-zstd.hipfb";
const GIB: u64 = 1 << 30;

/// One frame of repeated zeros (RFC 8878), with a window of 2 to the power of `window`.
fn zstd_zeros(size: u64, window: u8) -> Vec<u8> {
    const BLOCK_SIZE: u32 = 128 << 10;
    const RLE_BLOCK: u32 = 1;
    // Three bytes of header, and then the zero that is repeated.
    let block =
        |is_last: bool| (BLOCK_SIZE << 3 | RLE_BLOCK << 1 | u32::from(is_last)).to_le_bytes();
    let block_count = (size / u64::from(BLOCK_SIZE)) as usize;
    let blocks = block(false).repeat(block_count - 1);
    [
        &b"\x28\xb5\x2f\xfd\x00"[..],
        &[(window - 10) << 3],
        &blocks,
        &block(true),
    ]
    .concat()
}

fn compressed_bundle(stream: &[u8], stated_size: u64) -> Vec<u8> {
    let fields = [32 + stream.len() as u64, stated_size, 0].map(u64::to_le_bytes);
    [b"CCOB\x03\0\x01\0", fields.as_flattened(), stream].concat()
}

/// A bundle that states 1 GiB. Its first block is invalid, so that the test unpacks nothing.
fn false_gibibyte() -> Vec<u8> {
    compressed_bundle(
        &[&b"\x28\xb5\x2f\xfd\x00\x50"[..], &[0xff; 40_000]].concat(),
        GIB,
    )
}

fn of_report(module: Value) -> Run {
    report(
        json!({"schema": 1, "modules": [module]})
            .to_string()
            .as_bytes(),
    )
}

fn modules(run: &Run) -> usize {
    run.json()["modules"].as_array().unwrap().len()
}

#[track_caller]
fn assert_refused(run: &Run, limit: Limit) {
    run.assert_exits_saying(1, &limit.exceeded().to_string());
}

#[test]
fn the_manual_lists_every_limit() {
    let manual = include_str!("../../docs/limits.md");
    let in_bold = manual.split("**").skip(1).step_by(2);
    let is_amount = |text: &&str| text.starts_with(|first: char| first.is_ascii_digit());
    let mut listed: Vec<_> = in_bold.filter(is_amount).collect();
    let mut expected: Vec<_> = limits::ALL.iter().map(|limit| limit.amount()).collect();
    listed.sort_unstable();
    expected.sort_unstable();
    assert_eq!(listed, expected);
}

#[test]
fn a_bundle_that_is_huge_or_misstates_its_size_costs_only_itself() {
    let sound = read(BUNDLE);
    let small = zstd_zeros(1 << 20, 20);
    let between = |bundle: Vec<u8>| report(&[&sound[..], &bundle, &sound].concat());
    let run = between(compressed_bundle(&zstd_zeros(8 * GIB, 20), 8 * GIB));
    assert_refused(&run, limits::HELD_BYTES);
    assert_eq!(modules(&run), 4);
    for stated in [0, 1000, (1 << 20) + 1, GIB] {
        let run = between(compressed_bundle(&small, stated));
        assert!(
            run.stderr.contains("damaged: cannot unpack") && modules(&run) == 4,
            "{stated}: {}",
            run.stderr
        );
    }
}

#[test]
fn many_entries_cannot_multiply_what_is_unpacked() {
    assert_refused(&report(&false_gibibyte().repeat(3)), limits::UNIT_UNPACKED);
    assert_refused(&report(&false_gibibyte().repeat(30)), limits::INPUT_RATIO);
    assert_refused(
        &report(&tar(&[("a", &false_gibibyte()[..]); 30])),
        limits::NESTED_RATIO,
    );
}

#[test]
fn a_stream_cannot_claim_a_huge_window() {
    assert_refused(&report(&zstd_zeros(1 << 20, 30)), limits::STREAM_WINDOW);
}

#[test]
fn deeply_nested_messagepack_is_refused() {
    let mut file = read("amdhsa/args-v5-gfx1100.hsaco");
    let value = memchr::memmem::find(&file, b"\xaeamdhsa.kernels").unwrap();
    file[value + 1] = b'x';
    file[value + 15..][..2000].fill(0x91);
    let saved = temporary_file(file);
    assert_refused(
        &kernscope(["metadata".as_ref(), saved.path()]),
        limits::METADATA_DEPTH,
    );
}

#[test]
fn a_report_is_held_to_the_limits_of_a_binary() {
    let with_arg = |arg: Value, slots: usize| {
        let payload =
            json!({"size": 8, "slots": vec![json!({"offset": 0, "size": 8, "arg": 0}); slots]});
        let kernel = json!({"name": "k", "args": [arg], "payload": payload});
        of_report(json!({"format": "cubin", "offset": 0, "size": 0, "kernels": [kernel]}))
    };
    let array = json!({"offset": 0, "dimensions": vec![json!({"length": 2, "stride": 8}); 5000]});
    assert_refused(
        &with_arg(json!({"members": [array]}), 1),
        limits::TYPE_DEPTH,
    );
    assert_refused(
        &with_arg(json!({"members": vec![json!({"offset": 0}); 2000]}), 2000),
        limits::UNIT_FINDINGS,
    );
    let path = vec![json!({"kind": "member", "name": "a", "offset": 0, "size": 0}); 5000];
    assert_refused(&of_report(json!({"path": path})), limits::CONTAINER_DEPTH);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" extract "$1" -o "$2""#;
    let mut shell = Command::new("sh");
    let output = shell
        .args(["-c", script, env!("CARGO_BIN_EXE_kernscope")])
        .arg(corpus(BUNDLE))
        .arg(folder.path())
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && String::from_utf8_lossy(&output.stderr).contains("cannot write"),
        "{output:?}"
    );
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_only_whole_files() {
    let folder = tempfile::tempdir().unwrap();
    let module = read("nvidia/large-sm_70-cuda124.cubin");
    let input = folder.path().join("many.tar");
    let output = folder.path().join("o".repeat(200));
    std::fs::write(&input, tar(&[("k", &module[..]); 500])).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernscope"));
    // The list of files is longer than a pipe holds, and nobody reads it, so the command cannot end
    // by itself.
    let mut child = command
        .arg("extract")
        .arg(input)
        .arg("-o")
        .arg(&output)
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let has_file = || {
        output
            .read_dir()
            .is_ok_and(|mut files| files.next().is_some())
    };
    while child.try_wait().unwrap().is_none() && !has_file() {}
    Command::new("sh")
        .args(["-c", "kill -INT $0", &child.id().to_string()])
        .status()
        .unwrap();
    let status = child.wait().unwrap();
    assert_eq!(
        std::os::unix::process::ExitStatusExt::signal(&status),
        Some(signal_hook::consts::SIGINT)
    );
    let files: Vec<_> = output
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let is_whole = |path: &std::path::PathBuf| {
        path.extension().is_some() && std::fs::read(path).unwrap() == module
    };
    assert!(!files.is_empty() && files.iter().all(is_whole), "{files:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_can_have_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder
        .path()
        .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff\x1b[2J\n.bin"));
    std::fs::write(&file, read(BUNDLE)).unwrap();
    for input in [&file, folder.path()] {
        let run = kernscope(["--layout".as_ref(), input]);
        assert!(
            run.status == 0 && run.stdout.contains("2 modules") && !run.stdout.contains('\x1b'),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_name_that_would_blow_up_the_demangler_stays_mangled() {
    let doubling: String = ('0'..='9')
        .chain('A'..='Z')
        .map(|number| format!("S_IS{number}_S{number}_E"))
        .collect();
    let shown = |tail: &str| {
        let file = temporary_file(format!(
            ".version 8.0 .target sm_80 .entry _Z1f{tail}() {{}}"
        ));
        kernscope([file.path()]).stdout
    };
    for tail in [
        doubling,
        "S_I".repeat(60),
        "SaI1N".repeat(60),
        "S_I1N".repeat(60),
        "P".repeat(60_000) + "i",
    ] {
        assert!(shown(&format!("1AIiiE{tail}")).contains("_Z1f1A"));
    }
    let deep = shown(&format!(
        "IN1n1AI{}i{}Evv",
        "NS1_I".repeat(19),
        "EE".repeat(20)
    ));
    assert_eq!(deep.matches("n::A<").count(), 20, "{deep}");
}
