//! Findings through the command: each kind with its numbers, its filter, and silence where there is
//! no evidence.

use kernscope::answers::findings::{Finding, statements};
use kernscope::model::{Arg, Format, Kernel, Module, Resources};

use crate::support::{Run, folder, kernscope, read, selected};

const HANDWRITTEN: &str = "findings/handwritten.hsaco";
const WIDE: &str = "findings/wide.hsaco";
const PRESSURE: &str = "amdhsa/pressure-v4-gfx908.hsaco";
const PRINTING: &str = "amdhsa/newer-v6-gfx1250.hsaco";
const PROGRAM: &str = "amdhsa/containers/executable-mixed-compression";

/// The names of the kernels for which the vendor's tool gave an answer that `holds`.
fn expected(input: &str, holds: impl Fn(&serde_json::Value) -> bool) -> Vec<String> {
    let report: serde_json::Value =
        serde_json::from_slice(&read(&format!("{input}.expected.json"))).unwrap();
    let kernels = report["modules"][0]["kernels"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|kernel| holds(kernel));
    kernels
        .map(|kernel| kernel["name"].as_str().unwrap().into())
        .collect()
}

fn reported(input: &str, filter: &str) -> Vec<String> {
    let report = kernscope([input, "--json", "--filter", filter]).json();
    let kernels = report["modules"][0]["kernels"]
        .as_array()
        .into_iter()
        .flatten();
    kernels
        .map(|kernel| kernel["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn the_json_counts_what_each_finding_s_filter_lists() {
    for input in [HANDWRITTEN, WIDE, PRESSURE, PRINTING] {
        let answer = kernscope(["findings", input, "--json"]).json();
        let findings = answer["findings"].as_array().unwrap();
        assert!(!findings.is_empty(), "{input}");
        for finding in findings {
            let listed = reported(input, finding["filter"].as_str().unwrap());
            assert_eq!(finding["kernels"], listed.len(), "{finding}");
            let example = finding["examples"][0]["name"].as_str().unwrap();
            assert!(listed.iter().any(|name| name == example), "{finding}");
        }
    }
}

fn ptx_layout(sm: u32, parameters: &str) -> Run {
    let text = format!(
        ".version 8.1\n.target sm_{sm}\n.address_size 64\n\
         .visible .entry k({parameters})\n{{ ret; }}\n"
    );
    kernscope([
        "--layout".as_ref(),
        folder(&[("k.ptx", text.into())]).path(),
    ])
}

fn found(format: Format, target: &str, kernel: &Kernel) -> Vec<(Finding, String)> {
    statements(
        &Module {
            target: Some(target.into()),
            ..Module::new(format)
        },
        Some((0, kernel)),
    )
}

/// Asserts that there is exactly one finding, of this kind and with these words.
#[track_caller]
fn assert_only(findings: &[(Finding, String)], expected: Finding, words: &str) {
    let [(finding, text)] = findings else {
        panic!("expected one finding: {findings:?}");
    };
    assert_eq!(*finding, expected, "{text}");
    assert!(text.contains(words), "{text}");
}

#[test]
fn spills_scratch_and_a_dynamic_stack_are_three_facts() {
    let is_set = |value: &serde_json::Value| *value == true || value.as_u64() > Some(0);
    let facts: [(_, &[_]); 3] = [
        ("is:spills", &["vgpr_spills", "sgpr_spills"]),
        ("is:scratch", &["scratch_bytes"]),
        ("has:Dynamic_Stack", &["dynamic_stack"]),
    ];
    let input = "amdhsa/pressure-v6-gfx950.hsaco";
    for (filter, keys) in facts {
        let names = expected(input, |kernel| {
            keys.iter().any(|key| is_set(&kernel["resources"][key]))
        });
        assert!(!names.is_empty(), "{filter}");
        assert_eq!(reported(input, filter), names, "{filter}");
    }
    kernscope(["findings", PRESSURE])
        .assert_prints(&["It spills 16 VGPRs and 18 SGPRs", "(--filter is:spills)"]);
}

#[test]
fn a_spill_into_other_registers_is_said_to_use_no_memory() {
    let resources = Resources {
        sgpr_spills: Some(5),
        scratch_bytes: Some(0),
        ..Resources::default()
    };
    let all = found(
        Format::AmdHsa,
        "gfx942",
        &Kernel {
            resources,
            ..Kernel::default()
        },
    );
    assert_only(&all, Finding::Spills, "5 SGPRs into other registers");
}

#[test]
fn hostcall_is_found_by_the_words_that_people_type() {
    let names = expected(PRINTING, |kernel| {
        kernel["payload"]
            .to_string()
            .contains("hidden_hostcall_buffer")
    });
    assert!(!names.is_empty());
    for filter in [
        "is:hostcall",
        "needs:hostcall",
        "Needs hostcall",
        "needs: PCIe-atomics",
        "is:misaligned,hostcall",
    ] {
        assert_eq!(reported(PRINTING, filter), names, "{filter}");
    }
    assert!(
        reported(PRINTING, "-is:hostcall")
            .iter()
            .all(|name| !names.contains(name))
    );
    kernscope(["findings", PRINTING])
        .assert_prints(&["risk: Needs hostcall", "without PCIe atomics"]);
    assert_eq!(
        selected("amdhsa/buffered-printf-v5-gfx90a.hsaco", "is:hostcall"),
        [""; 0]
    );
}

#[test]
fn handwritten_metadata_keeps_its_offsets_and_its_faults_come_first() {
    let run = kernscope(["findings", HANDWRITTEN]);
    assert!(
        run.stdout.starts_with("fault: Records disagree, 1 kernel"),
        "{}",
        run.stdout
    );
    run.assert_prints(&[
        "The metadata gives 8 bytes of arguments, but the descriptor gives 16.",
        "The offset of hidden_block_count_x (4 bytes at 201) is not a multiple of its size.",
    ]);
    assert_eq!(selected(HANDWRITTEN, "is:misaligned"), ["odd_block"]);
    let report = kernscope(["--json", HANDWRITTEN]).json();
    let slots = report["modules"][0]["kernels"][0]["payload"]["slots"]
        .as_array()
        .unwrap();
    assert_eq!(
        slots.iter().map(|slot| &slot["offset"]).collect::<Vec<_>>(),
        [0, 201, 213]
    );
}

#[test]
fn reordering_is_suggested_only_where_it_saves_bytes() {
    assert_eq!(selected(WIDE, "is:padding"), ["wide", "loose"]);
    kernscope([WIDE, "--layout", "-f", "loose"])
        .assert_prints(&["note: Padding takes 14 of its 32 bytes", "take 18."]);
}

#[test]
fn a_struct_with_an_i128_has_the_devices_size_and_offset() {
    let report = kernscope(["--json", WIDE]).json();
    let argument = &report["modules"][0]["kernels"][0]["args"][1];
    assert_eq!(
        [&argument["size"], &argument["members"][1]["offset"]],
        [32, 16]
    );
    kernscope([WIDE, "--layout", "-f", "wide"]).assert_prints(&["aligned to 16"]);
}

#[test]
fn ptx_shows_the_declared_alignment_and_the_exact_launch_size() {
    let run = ptx_layout(80, ".param .u32 a, .param .align 8 .b8 b[64]");
    run.assert_prints(&[
        "predicted: 72 bytes (68 declared, 4 padding)",
        "aligned to 8",
    ]);
    ptx_layout(80, ".param .u64 a, .param .u16 b").assert_prints(&["predicted: 10 bytes"]);
}

#[test]
fn arguments_are_held_against_each_targets_limit() {
    let parameters = ".param .u32 a, .param .align 16 .b8 b[4544], .param .u32 c, .param .u64 d";
    let total = "4,576 bytes (4,560 declared, 16 padding)";
    ptx_layout(61, parameters).assert_prints(&[&format!("take {total} and sm_61 allows 4,096")]);
    assert!(!ptx_layout(80, parameters).stdout.contains("risk:"));
    ptx_layout(80, ".param .align 8 .b8 a[32768]").assert_prints(&["sm_80 allows 32,764"]);
    assert!(
        !ptx_layout(61, ".param .align 8 .b8 a[4096]")
            .stdout
            .contains("risk:")
    );

    let kernel = Kernel {
        args: vec![Arg {
            size: Some(3000),
            ..Arg::default()
        }],
        ..Kernel::default()
    };
    assert!(
        found(Format::Zebin, "pvc", &kernel)[0]
            .1
            .contains("3,000 bytes and Intel's runtime states a limit of 2,048")
    );
}

#[test]
fn registers_limit_the_block_unless_its_bound_already_does() {
    let resources = Resources {
        registers: Some(156),
        ..Resources::default()
    };
    let kernel = Kernel {
        resources,
        ..Kernel::default()
    };
    let free = found(Format::Cubin, "sm_80", &kernel);
    assert_only(&free, Finding::BlockLimit, "more than 384 threads");
    assert_eq!(
        found(
            Format::Cubin,
            "sm_80",
            &Kernel {
                max_workgroup_size: Some(256),
                ..kernel.clone()
            }
        ),
        []
    );
    let required = found(
        Format::Cubin,
        "sm_80",
        &Kernel {
            required_workgroup_size: Some([512, 1, 1]),
            ..kernel
        },
    );
    assert_only(&required, Finding::CannotLaunch, "79,872");
}

#[test]
fn push_constants_are_checked_for_a_whole_folder() {
    let shaders = folder(&[
        ("large.spv", read("capabilities/demanding.spv")),
        ("small.spv", read("spirv/vulkan/layouts.spv")),
    ]);
    let run = kernscope(["findings".as_ref(), shaders.path()]);
    run.assert_prints(&[
        "over a limit, 1 kernel",
        "large.spv",
        "take 132 bytes and Vulkan guarantees 128",
    ]);
    let risks = run.stdout.split("note: ").next().unwrap();
    assert!(!risks.contains("small.spv"));
}

#[test]
fn findings_that_compare_targets_filter_the_table_and_are_refused_elsewhere() {
    assert_eq!(selected(PROGRAM, "is:missing"), ["fill", "fill"]);
    kernscope(["findings", PROGRAM]).assert_prints(&["no code for gfx950"]);
    let hoppers = [
        "nvidia/hopper-sm_90a-cuda132.cubin",
        "nvidia/hopper-sm_103a-cuda132.cubin",
    ];
    kernscope(["findings", hoppers[0], hoppers[1]])
        .assert_prints(&["other offsets or sizes on sm_103a"]);
    for output in ["--json", "--layout"] {
        let run = kernscope([PROGRAM, output, "--filter", "is:missing"]);
        assert!(
            run.status == 2 && run.stdout.is_empty() && run.stderr.contains("--csv"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn sound_code_has_no_findings_and_a_wrong_word_lists_the_right_ones() {
    for input in [
        "amdhsa/scale-v5-gfx940.hsaco",
        "intel/fat.22.ar",
        "nvidia/texture-sm_87-cuda132.cubin",
    ] {
        kernscope(["findings", input]).assert_prints(&["; no findings"]);
    }
    let run = kernscope([PRESSURE, "--filter", "is:slow"]);
    assert!(
        run.status == 2
            && run.stderr.contains("no finding \"slow\"")
            && run.stderr.contains("dynamic-stack")
    );
}

#[test]
fn every_finding_of_every_sample_has_its_sentence() {
    let run = kernscope(["findings", "."]);
    run.assert_prints(&["fault: Compiler fault", "cost: Scratch"]);
    assert!(!run.stdout.contains("Cannot read it"), "{}", run.stdout);
}

#[test]
fn a_member_that_one_stage_never_reads_is_not_called_free_to_leave_out() {
    let run = kernscope(["findings", "dumps/launch/scene.spv"]);
    run.assert_prints(&["never reads", "Another stage or shader"]);
    assert!(!run.stdout.contains("any value"), "{}", run.stdout);
}
