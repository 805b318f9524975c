//! `kernscope diff`, allow lists, and reports as inputs. The numbers are llvm-readelf's and
//! spirv-cross's.

use std::io::Write;
use std::path::Path;

use serde_json::Value;

use crate::support::{
    Run, corpus, folder, kernscope, patched, read, report, samples, temporary_file, utf16, zipped,
};

const OLD: &str = "builds/old.hipfb";
const NEW: &str = "builds/new.hipfb";
const STORED_REPORT: &str = "../stored/report-1.json";
const STORED_LIST: &str = "../stored/allow-list-1.txt";

fn failures(run: &Run) -> Vec<&str> {
    run.stdout
        .lines()
        .filter_map(|line| line.strip_prefix("FAIL  "))
        .collect()
}

fn with_list(list: &[u8]) -> Run {
    let file = temporary_file(list);
    kernscope(["diff", OLD, NEW, "--allow", file.path().to_str().unwrap()])
}

#[test]
fn regressions_are_listed_worst_first_and_fail() {
    let run = kernscope(["diff", OLD, NEW]);
    assert_eq!(run.status, 3);
    let expected = [
        "all kernels [gfx906]: target lost, with 7 kernels",
        "dropped [gfx1100]: kernel lost",
        "ninth [gfx1100]: argument 8 added at 0x30; argument bytes 48 → 52",
        "retyped [gfx1100]: argument 1 changed from a value to a pointer",
        "weights [gfx1100]: variable resized from 16 to 32 bytes",
        // 1,536 registers in granules of 24 hold 12 of 16 waves.
        "crowded [gfx1100]: occupancy % 100 → 75; VGPRs 10 → 114",
        "spilling [gfx1100]: scratch bytes 0 → 92; spilled VGPRs 0 → 22; VGPRs 46 → 24",
    ];
    assert_eq!(failures(&run).len(), expected.len(), "{}", run.stdout);
    for (line, start) in failures(&run).iter().zip(expected) {
        assert!(line.starts_with(start), "{line}");
    }
    assert!(
        run.stdout
            .contains("\n      roomier [gfx1100]: VGPRs 6 → 14"),
        "more registers alone pass"
    );
    assert!(
        run.stdout
            .starts_with("old: builds/old.hipfb (2 modules, 14 kernels; Debian clang version 22")
    );
    assert!(
        !run.stdout.contains("same ["),
        "only what changed is listed"
    );
}

#[test]
fn improvements_and_gains_are_listed_and_pass() {
    let run = kernscope(["diff", NEW, OLD]);
    for line in [
        "spilling [gfx1100]: scratch bytes 92 → 0",
        "crowded [gfx1100]: occupancy % 75 → 100",
        "all kernels [gfx906]: target gained",
    ] {
        assert!(
            run.stdout.contains(&format!("\n      {line}")),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_blocks_members_are_compared_by_name() {
    let run = kernscope(["diff", "builds/old.spv", "builds/new.spv"]);
    let expected = "main: params resized from 8 to 32 bytes; params.origin added at 0x10; \
                    params.bias moved from 0x4 to 0x1c";
    assert_eq!((run.status, failures(&run)), (3, vec![expected]));
    assert!(
        kernscope(["diff", "builds/old.spv", "builds/new.spv", "--markdown"])
            .stdout
            .contains("| **fails** | `main` |")
    );
}

#[test]
fn names_that_one_build_lacks_are_no_change() {
    let run = kernscope([
        "diff",
        "spirv/vulkan/layouts.spv",
        "spirv/vulkan/layouts.stripped.spv",
    ]);
    assert!(
        run.status == 0
            && run
                .stdout
                .contains("main: now uses SPIR-V 1.3; no longer uses SPIR-V 1.5\n"),
        "{}",
        run.stdout
    );
}

#[test]
fn shaders_that_are_all_named_main_pair_by_their_files() {
    let folders = [["old", "old", "new"], ["old", "new", "new"]].map(|contents| {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in ["a", "b", "c"].iter().zip(contents) {
            std::fs::copy(
                corpus(&format!("builds/{content}.spv")),
                folder.path().join(name),
            )
            .unwrap();
        }
        folder
    });
    std::fs::remove_file(folders[1].path().join("a")).unwrap();
    let run = kernscope(["diff".as_ref(), folders[0].path(), folders[1].path()]);
    let lines = failures(&run);
    assert!(
        lines.len() == 2
            && lines[0].ends_with("/a: kernel lost")
            && lines[1].contains("/b: params resized"),
        "{lines:?}"
    );
}

#[test]
fn modules_that_both_builds_have_are_still_compared_where_they_pair_with_others() {
    let [old, new] = ["builds/old.spv", "builds/new.spv"].map(read);
    let before = folder(&[("a.spv", old.clone()), ("b.spv", new.clone())]);
    let swapped = folder(&[("a.spv", new), ("b.spv", old)]);
    let run = kernscope(["diff".as_ref(), before.path(), swapped.path()]);
    run.assert_prints(&[
        "params.bias moved from 0x4 to 0x1c",
        "moved from 0x1c to 0x4",
    ]);
}

#[test]
fn builds_that_share_modules_compare_as_their_reports_do() {
    let inputs: Vec<_> = samples().into_iter().step_by(7).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut build = || {
        let mut content = || std::fs::read(random.choice(&inputs).unwrap()).unwrap();
        ["a", "b", "c"].map(|name| (name, content()))
    };
    for _ in 0..12 {
        let old = build();
        let mut new = build();
        new[0].1 = old[0].1.clone();
        new[1].1 = old[2].1.clone();
        let [old, new] = [old, new].map(|files| temporary_file(zipped(&files)));
        let exported = [&old, &new].map(|build| {
            let run = kernscope(["--json".as_ref(), "--code".as_ref(), build.path()]);
            temporary_file(run.stdout)
        });
        let lines = |old: &Path, new: &Path| {
            let flags = ["diff", "--all", "--json"].map(Path::new);
            kernscope([&flags[..], &[old, new]].concat()).json()["lines"].take()
        };
        assert_eq!(
            lines(old.path(), new.path()),
            lines(exported[0].path(), exported[1].path())
        );
    }
}

fn diff_of(old: &[u8], new: &[u8]) -> Run {
    let old = temporary_file(old);
    let new = temporary_file(new);
    kernscope(["diff".as_ref(), old.path(), new.path()])
}

#[test]
fn hashes_and_versions_in_names_are_no_change() {
    let ptx = |name: &str| {
        format!(".version 8.0\n.target sm_80\n.entry {name}(.param .u32 n) {{ ret; }}\n")
            .into_bytes()
    };
    let pairs = [
        [
            "_ZN3cub17CUB_200700_800_NS5EmptyEi",
            "_ZN3cub17CUB_200800_800_NS5EmptyEi",
        ],
        [
            "_ZN20_GLOBAL__N__1a2b3c4d1kEi",
            "_ZN20_GLOBAL__N__9f8e7d6c1kEi",
        ],
    ];
    for [old, new] in pairs {
        let run = diff_of(&ptx(old), &ptx(new));
        assert!(
            run.status == 0 && run.stdout.contains("No changes: 1 of 1"),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_generic_target_is_compared_with_the_one_it_replaces() {
    let run = kernscope([
        "diff",
        "amdhsa/kernels-v5-gfx942.hsaco",
        "amdhsa/scale-v6-gfx9-4-generic.hsaco",
    ]);
    assert!(
        run.stdout
            .contains("target replaced by gfx9-4-generic:xnack-"),
        "{}",
        run.stdout
    );
    assert!(
        run.stdout
            .contains("FAIL  saxpy [gfx942:sramecc+:xnack+]: kernel lost"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_types_spelling_passes_and_its_class_does_not() {
    let old = read("amdhsa/args-v5-gfx1100.hsaco");
    let run = diff_of(&old, &patched(old.clone(), b"index_t", b"count_t"));
    assert!(
        run.status == 0 && run.stdout.contains("was index_t and is count_t"),
        "{}",
        run.stdout
    );
    let run = diff_of(&old, &patched(old.clone(), b"\xa4half", b"\xa4long"));
    assert!(
        run.status == 3 && run.stdout.contains("changed from half to long"),
        "{}",
        run.stdout
    );
}

#[test]
fn a_repeated_kernel_that_is_stored_less_often_is_not_lost() {
    let file = temporary_file(read(NEW).repeat(2));
    let run = kernscope(["diff".as_ref(), file.path(), NEW.as_ref()]);
    assert!(
        run.status == 0 && run.stdout.contains("ninth [gfx1100]: stored fewer times"),
        "{}",
        run.stdout
    );
}

#[test]
fn unrelated_inputs_say_so_and_damage_outranks_a_failed_check() {
    let run = kernscope(["diff", "builds/old.spv", NEW]);
    assert!(
        run.status == 3 && run.stdout.contains("nothing in common"),
        "{}",
        run.stdout
    );
    assert_eq!(
        kernscope(["diff", OLD, "amdhsa/broken/truncated.hipfb"]).status,
        1
    );
}

#[test]
fn a_stored_allow_list_passes_the_gate_however_it_is_saved() {
    let list = String::from_utf8(read(STORED_LIST)).unwrap();
    let shouted = list
        .replace("spills,scratch", "Spills , SCRATCH")
        .replace('\n', "\r\n");
    for bytes in [
        list.clone().into_bytes(),
        format!("\u{feff}{shouted}").into_bytes(),
        utf16(&list),
    ] {
        let run = with_list(&bytes);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{}", run.stdout);
        assert!(run.stdout.contains("kernel lost (allowed)"));
    }
}

#[test]
fn a_long_report_in_utf_16_keeps_every_character() {
    // The text is also shifted by one code unit, so that some surrogate pair straddles the end of
    // each piece that is decoded.
    let name = format!("{0}x{0}", "𝛼".repeat(20_000));
    let mut written = report(&read(NEW)).json();
    written["modules"][0]["kernels"][0]["name"] = name.as_str().into();
    let text = format!("\u{feff}{written}");
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for lead in ["\u{feff}", "\u{feff} "] {
            let bytes: Vec<_> = text
                .replacen('\u{feff}', lead, 1)
                .encode_utf16()
                .flat_map(order)
                .collect();
            assert!(report(&bytes).json()["modules"][0]["kernels"][0]["name"] == name);
        }
    }
}

#[test]
fn an_exception_covers_only_its_kind_kernel_and_target() {
    let run = with_list(b"spills spilling\noccupancy@gfx906 crowded\n* nin\n");
    assert_eq!((run.status, failures(&run).len()), (3, 7));
    assert!(
        run.stderr
            .contains("line 2 of the allow list was not needed")
            && !run.stderr.contains("line 1")
    );
    let run = with_list(b"\nspill gemm*\n");
    run.assert_exits_saying(2, "line 2: \"spill\" is no kind");
}

#[test]
fn a_stored_report_stands_for_its_file_however_it_is_saved() {
    let expected = kernscope(["diff", OLD, NEW]);
    let stored: Value = serde_json::from_slice(&read(STORED_REPORT)).unwrap();
    let sorted =
        serde_json::json!({ "diagnostics": [], "modules": stored["modules"], "schema": 1 });
    let pretty = format!("{sorted:#}").replace('\n', "\r\n");
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(&read(STORED_REPORT)).unwrap();
    for bytes in [
        read(STORED_REPORT),
        format!("\u{feff}{pretty}").into_bytes(),
        utf16(&pretty),
        zipped.finish().unwrap(),
    ] {
        let file = temporary_file(bytes);
        let run = kernscope(["diff".as_ref(), file.path(), NEW.as_ref()]);
        assert_eq!(
            (run.status, failures(&run)),
            (3, failures(&expected)),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn every_report_opens_whole() {
    for sample in samples() {
        let first = kernscope(["--json".as_ref(), sample.as_os_str()]);
        let second = report(first.stdout.as_bytes());
        assert_eq!(second.status, first.status, "{sample:?}");
        assert!(
            second.stdout.replace("\"from_report\":true,", "") == first.stdout,
            "{sample:?}"
        );
    }
}

#[test]
fn a_damaged_or_newer_report_names_the_cause() {
    let stored = String::from_utf8(read(STORED_REPORT)).unwrap();
    let cases = [
        (stored[..stored.len() * 3 / 4].to_owned(), "cut short"),
        (
            stored.replacen("\"schema\":1", "\"schema\":2", 1),
            "schema 2",
        ),
        (
            stored.replacen("\"vgprs\":", "\"vgprs\":\"x\",\"y\":", 1),
            "invalid type",
        ),
    ];
    for (text, cause) in cases {
        let run = report(text.as_bytes());
        run.assert_exits_saying(1, cause);
    }
}

#[test]
fn a_report_is_never_taken_for_the_code_itself() {
    let folder = tempfile::tempdir().unwrap();
    let run = kernscope([
        "extract".as_ref(),
        corpus(STORED_REPORT).as_path(),
        "-o".as_ref(),
        folder.path(),
    ]);
    run.assert_exits_saying(1, "open the binary itself");
    for name in [OLD, STORED_REPORT] {
        std::fs::copy(
            corpus(name),
            folder.path().join(corpus(name).file_name().unwrap()),
        )
        .unwrap();
    }
    assert!(
        kernscope([folder.path()])
            .stdout
            .ends_with("2 modules, 14 kernels\n")
    );
}
