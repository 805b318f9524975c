//! A report is its binary: both give the same views. An older report says what it lacks.

use std::path::Path;

use kernscope::format::ReadOptions;
use kernscope::model::{Action, Detail};
use kernscope::native::Opened;
use kernscope::session::jobs::ReadDetail;
use tempfile::NamedTempFile;

use crate::support::{corpus, kernscope, read, temporary_file};

const WHOLE_CORPUS: &str = ".";
/// Reports of the same five files, before and after modules had a `revision`.
const FIRST_REPORT: &str = "../stored/report-1-formats.json";
const SECOND_REPORT: &str = "../stored/report-2.json";

fn export(input: &str) -> NamedTempFile {
    temporary_file(kernscope(["--json", input]).stdout)
}

/// Runs a command whose input comes between `before` and `after`, by both routes.
#[track_caller]
fn assert_same_answer(before: &[&str], [input, report]: [&str; 2], after: &[&str]) {
    let [expected, actual] =
        [input, report].map(|file| kernscope([before, &[file], after].concat()));
    assert_ne!(expected.stdout, "", "{before:?}: {}", expected.stderr);
    for (expected, actual) in expected.stdout.lines().zip(actual.stdout.lines()) {
        assert_eq!(actual, expected, "{before:?}");
    }
    assert_eq!(actual.stdout.len(), expected.stdout.len(), "{before:?}");
    assert_eq!(actual.status, expected.status, "{before:?}");
}

/// The text with each run of spaces as one, so that the widths of columns do not matter.
fn layouts(input: &str) -> String {
    let run = kernscope(["--layout", input]);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let words: Vec<_> = run
        .stdout
        .split(' ')
        .filter(|word| !word.is_empty())
        .collect();
    words.join(" ")
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

fn input_size(inputs: &[&Path]) -> Option<u64> {
    let opened = Opened::new(inputs, ReadOptions::ROWS);
    opened.session.logs.input_size()
}

/// What the page shows of a kernel, without what only the binary's bytes can give.
fn detail_without_raw_records(opened: &Opened, module: usize, kernel: usize) -> Detail {
    let module = opened.session.address(module).unwrap();
    let mut detail = opened.ask(&ReadDetail { module, kernel }).unwrap();
    detail.module.from_report = false;
    detail.module.facts.clear();
    detail
        .module
        .actions
        .retain(|&action| action == Action::PlanBuffers);
    if let Some(kernel) = &mut detail.kernel {
        kernel.facts.clear();
    }
    detail
}

#[test]
fn every_command_answers_alike_for_the_corpus_and_its_report() {
    let report = export(WHOLE_CORPUS);
    let routes = [WHOLE_CORPUS, report.path().to_str().unwrap()];
    for command in ["--layout", "--csv", "struct"] {
        assert_same_answer(&[command], routes, &[]);
    }
}

#[test]
fn the_answers_that_need_code_are_alike_for_a_report_that_has_it() {
    let report = temporary_file(kernscope(["--json", "--code", WHOLE_CORPUS]).stdout);
    let routes = [WHOLE_CORPUS, report.path().to_str().unwrap()];
    let commands: [&[&str]; 6] = [
        &["--layout", "--code"],
        &["--csv", "--code"],
        &["findings"],
        &["runs-on", "--all", "gfx942"],
        &["runs-on", "--all", "sm_90"],
        &["runs-on", "--json", "dg2"],
    ];
    for command in commands {
        assert_same_answer(command, routes, &[]);
    }
}

#[test]
fn the_page_gets_the_same_rows_and_details_from_the_corpus_and_its_report() {
    let folder = corpus("");
    // A detail has its kernel's code.
    let report = temporary_file(kernscope(["--json", "--code", folder.to_str().unwrap()]).stdout);
    let options = ReadOptions::ROWS.with_code(true);
    let binaries = Opened::new(&[&folder], options);
    let reopened = Opened::new(&[report.path()], options);
    let [expected, actual] = [&binaries, &reopened].map(|opened| &opened.session.catalog);
    assert_eq!(actual.totals(), expected.totals());
    assert_eq!(actual.sizes().total, expected.sizes().total);
    assert_eq!(
        reopened.session.logs.input_size(),
        binaries.session.logs.input_size()
    );
    for (module, twin) in expected.file_order().into_iter().zip(actual.file_order()) {
        let kernels = expected.modules()[module].kernels.clone();
        let twins = actual.modules()[twin].kernels.clone();
        // A module without kernels has a detail too.
        for index in 0..kernels.len().max(1) {
            assert_eq!(
                detail_without_raw_records(&reopened, twin, index),
                detail_without_raw_records(&binaries, module, index)
            );
        }
        for (kernel, twin) in kernels.zip(twins) {
            assert_eq!(actual.kernels()[twin].row, expected.kernels()[kernel].row);
        }
    }
}

#[test]
fn a_struct_is_checked_alike_against_a_report() {
    let checks = [
        ("spirv/vulkan/layouts.spv", "u140", "blocks-gcc", "Std140"),
        ("spirv/vulkan/layouts.spv", "u140", "blocks-gcc", "Scalar"),
        (
            "nvidia/params-sm_90-cuda132.cubin",
            "padded",
            "launch-clang.o",
            "SaxpyArgs",
        ),
        (
            "amdhsa/kernels-v5-gfx942.hsaco",
            "saxpy",
            "launch-clang.o",
            "SaxpyArgs",
        ),
    ];
    for (input, name, host, host_struct) in checks {
        let report = export(input);
        let routes = [input, report.path().to_str().unwrap()];
        let rest = [name, &format!("host/{host}"), "--struct", host_struct];
        assert_same_answer(&["check-struct"], routes, &rest);
        assert_same_answer(&["check-struct", "--json"], routes, &rest);
    }
}

#[test]
fn a_stored_report_gives_types_banks_sizes_and_reasons() {
    let text = layouts(SECOND_REPORT);
    assert_has(
        &text,
        &[
            "c[0x0][0x218] 8 arg 1 double by value",
            "c[0x0][0x0] 12 blockDim",
            "cb1[0].x 4 dst",
            "= 0.0625, 0.25, 0.375, 0.25, 0.0625",
            "binding table entry 0",
            "c float4* constant pointer",
            "std140 aligns a vec3 to 16",
        ],
    );
    assert!(!text.contains("report"), "{text}");
}

#[test]
fn an_older_report_derives_what_it_can_and_names_what_it_lacks() {
    let text = layouts(FIRST_REPORT);
    assert_has(
        &text,
        &[
            "c[0x0][0x218] 8 arg 1 double by value",
            "c[0x0][0x0] 12 blockDim",
            "cb1[5].x 12 gain",
            "0x14 12 padding the report does not record why",
            "binding 11; the size is its slot's: the report does not record how much",
            "cb0[8].x 32 unnamed Not known: the report does not record the width of a pointer",
            "older kernscope, and lacks the entries of the binding and sampler tables",
        ],
    );
    let (_, shader) = text.split_once("gaps.spv\n").unwrap();
    for guess in ["multiple of", "aligned to", "explicit offset"] {
        assert!(!shader.contains(guess), "{guess:?} in:\n{shader}");
    }
    // Exporting it again adds no fact, so it must stay an older report.
    let again = export(FIRST_REPORT);
    assert_eq!(layouts(again.path().to_str().unwrap()), text);
    assert_eq!(input_size(&[again.path()]), None);
}

#[test]
fn a_report_has_the_size_of_its_input_or_none() {
    let library = "amdhsa/containers/libthree-bundles.so";
    let size = read(library).len() as u64;
    let report = export(library);
    assert_eq!(input_size(&[report.path()]), Some(size));
    assert_eq!(
        input_size(&[report.path(), &corpus(library)]),
        Some(2 * size)
    );
    assert_eq!(input_size(&[&corpus(FIRST_REPORT)]), None);
    let filtered = kernscope(["--json", "--filter", "target:gfx1100", library]);
    assert_eq!(input_size(&[temporary_file(filtered.stdout).path()]), None);
}

#[test]
fn a_prediction_asks_for_the_binary() {
    let run = kernscope(["predict", "--device", "dg2", SECOND_REPORT]);
    run.assert_exits_saying(1, "open the binary itself");
}
