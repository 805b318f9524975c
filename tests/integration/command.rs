//! `kernscope INPUT...`: the table, the filter, CSV and the exit status.

use std::io::Read;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{corpus, kernscope, patched, read, report, temporary_file};

const LIBRARY: &str = "amdhsa/containers/libthree-bundles.so";
const PRESSURE: &str = "amdhsa/pressure-v6-gfx950.hsaco";

fn records(arguments: &[&str]) -> Vec<std::collections::HashMap<String, String>> {
    let run = kernscope([&["--csv"], arguments].concat());
    assert_eq!(run.status, 0, "{}", run.stderr);
    csv::Reader::from_reader(run.stdout.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn matches(file: &str, filter: &str) -> Vec<String> {
    records(&[file, "--filter", filter])
        .iter()
        .map(|record| format!("{} {}", record["demangled"], record["target"]))
        .collect()
}

#[test]
fn csv_holds_the_vendors_numbers() {
    let expected: Value =
        serde_json::from_slice(&read(&format!("{PRESSURE}.expected.json"))).unwrap();
    let kernels = expected["modules"][0]["kernels"].as_array().unwrap();
    let records = records(&[PRESSURE]);
    assert_eq!(records.len(), kernels.len());
    for kernel in kernels {
        let record = records
            .iter()
            .find(|record| record["name"] == kernel["name"])
            .unwrap();
        for (column, key) in [
            ("vgprs", "vgprs"),
            ("agprs", "agprs"),
            ("scratch", "scratch_bytes"),
        ] {
            assert_eq!(record[column], kernel["resources"][key].to_string());
        }
        assert_eq!(record["arg_bytes"], kernel["payload"]["size"].to_string());
        assert_eq!(
            record["registers"], "",
            "what a file does not record is absent, not 0"
        );
    }
}

#[test]
fn filters_take_names_targets_and_numbers_as_people_type_them() {
    for filter in [
        "scale<double> target:gfx11",
        "  SCALE<Double   Target : GFX1100 ",
        "_Z5scaleId -target:gfx90a",
    ] {
        assert_eq!(
            matches(LIBRARY, filter),
            ["scale<double> gfx1100"],
            "{filter}"
        );
    }
    for filter in [
        "arg_bytes<100 target:xnack-",
        "bytes <= 0xc arch=gfx90a:xnack-",
        "args=2 lanes!=32",
        "\"fill\" wave:64",
    ] {
        assert_eq!(matches(LIBRARY, filter), ["fill gfx90a:xnack-"], "{filter}");
    }
    assert_eq!(
        matches(LIBRARY, "\"double*, double\"").len(),
        2,
        "parameter types are part of the demangled name"
    );
    assert!(
        matches(LIBRARY, "registers<1k").is_empty(),
        "an absent number passes no comparison"
    );
}

#[test]
fn a_filter_that_means_nothing_is_wrong_usage() {
    for (filter, cause) in [
        ("vgrps>128", "no filter \"vgrps\""),
        ("vgprs>many", "needs a number"),
    ] {
        let run = kernscope([LIBRARY, "--filter", filter]);
        run.assert_exits_saying(2, cause);
    }
}

#[test]
fn the_filter_applies_to_the_report_too() {
    let report = kernscope([LIBRARY, "--json", "--filter", "fill target:gfx1100"]).json();
    assert_eq!(report["modules"].as_array().unwrap().len(), 1);
    assert_eq!(report["modules"][0]["kernels"][0]["name"], "fill");
}

#[test]
fn sorting_puts_the_largest_first() {
    let counts: Vec<u64> = records(&[PRESSURE, "--sort", "-vgprs"])
        .iter()
        .map(|record| record["vgprs"].parse().unwrap())
        .collect();
    assert!(
        counts.is_sorted_by(|count, next| count >= next) && counts.first() > counts.last(),
        "{counts:?}"
    );
}

#[test]
fn the_table_ends_with_totals_and_layouts_follow_it() {
    let run = kernscope([LIBRARY, "--layout", "--filter", "fill target:gfx1100"]);
    let lines: Vec<_> = run
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert!(
        lines[1].starts_with("gfx1100") && lines[1].ends_with("fill"),
        "{lines:?}"
    );
    assert_eq!(lines[2], "6 modules, 6 kernels; 1 matching");
    assert!(
        lines.contains(&"arguments: 12 bytes (9 declared, 3 padding)".into()),
        "{lines:?}"
    );
    assert!(lines.contains(&"0x40 16 pattern".into()), "{lines:?}");
}

#[test]
fn an_empty_a_foreign_and_a_cut_file_each_say_which_they_are() {
    let cut = read("amdhsa/args-v5-gfx1100.hsaco")[..4000].to_vec();
    for (bytes, words) in [
        (Vec::new(), "empty"),
        (b"some notes\n".to_vec(), "no GPU code"),
        (cut, "cut short"),
    ] {
        let run = report(&bytes);
        assert_eq!(run.status, 1);
        assert!(
            run.json()["diagnostics"][0]["message"]
                .as_str()
                .unwrap()
                .contains(words),
            "{}",
            run.stdout
        );
        assert!(run.stderr.contains(words), "{}", run.stderr);
    }
}

#[test]
fn a_filter_on_what_the_input_does_not_record_says_so() {
    assert!(
        kernscope([LIBRARY, "--filter", "regs>1"])
            .stderr
            .contains("does not record registers")
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_in_a_folder_counts_once() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(corpus(PRESSURE), folder.path().join("own")).unwrap();
    for (link, target) in [
        ("a", corpus(LIBRARY)),
        ("b", corpus(LIBRARY)),
        ("c", "own".into()),
        ("d", "gone".into()),
    ] {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    let run = kernscope([folder.path()]);
    assert!(
        run.status == 0 && run.stdout.ends_with("7 modules, 10 kernels\n"),
        "{}{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn a_missing_input_costs_only_itself() {
    let run = kernscope([LIBRARY, "no-such-file"]);
    assert_eq!(run.status, 1);
    assert!(
        run.stdout.contains("6 modules") && run.stderr.contains("no-such-file: unreadable"),
        "{}",
        run.stderr
    );
}

#[test]
fn names_stay_text_in_a_terminal_and_in_a_spreadsheet() {
    let file = temporary_file(patched(
        read("spirv/opencl/structs.llvm15.spv"),
        b"aligned",
        b"=\x1b[2J\n,",
    ));
    let path = file.path().to_str().unwrap();
    let shown = kernscope([path, "--layout"]).stdout;
    assert!(
        !shown.contains('\x1b') && shown.contains("=\\u{1b}[2J"),
        "{shown}"
    );
    assert!(
        records(&[path])
            .iter()
            .any(|record| record["name"].starts_with("'=\\u{1b}[2J"))
    );
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kernscope"));
    let mut child = command
        .arg("--json")
        .arg(corpus("code"))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), output.stderr.as_slice()),
        (Some(0), &b""[..])
    );
}
