//! What reading the code adds to the filter, findings, layouts, verdicts and comparisons. The
//! samples' sources say what each kernel does.

use std::path::Path;

use crate::support::{Run, folder, kernscope, selected, temporary_file};

const HOPPER: &str = "code/nvidia/hopper-sm_90a.cubin";
const STUBS: &str = "code/stubs/stubs-sm_75.cubin";
const UNUSED: &str = "code/nvidia/unused-sm_120.cubin";
const INTEL: &str = "intel/basic.skl.22.zebin";

const STORE: &str = "ld.param.u64 %rd1, [out]; st.global.f32 [%rd1], %f1;";
const MULTIPLY: &str = "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 \
    {%f1, %f2, %f3, %f4}, {%r1, %r2}, {%r3}, {%f1, %f2, %f3, %f4};";

fn sorted(input: &str, filter: &str) -> Vec<String> {
    let mut names = selected(input, filter);
    names.sort();
    names
}

fn gemm(body: &str) -> tempfile::NamedTempFile {
    temporary_file(format!(
        ".version 8.0\n.target sm_80\n.address_size 64\n.entry gemm(.param .u64 out) {{\n\
         .reg .f32 %f<5>; .reg .b32 %r<4>; .reg .b64 %rd<2>;\n{body}\nret;\n}}\n"
    ))
}

fn diff(old: &Path, new: &Path) -> Run {
    kernscope([Path::new("diff"), old, new])
}

#[test]
fn uses_takes_the_matrix_units_of_any_vendor_a_row_or_a_spirv_capability() {
    let multiplying = [
        "brain_floats",
        "bytes",
        "eight_bit_floats",
        "halves",
        "in_a_loop",
        "tensor_floats",
    ];
    assert_eq!(sorted(HOPPER, "uses:tensor"), multiplying);
    assert_eq!(
        sorted("code/amd/units-gfx90a.hsaco", "uses:tensor"),
        ["mfma_bf16", "mfma_f16_twice", "mfma_f64", "mfma_old_bf16"]
    );
    for filter in ["uses:bulk_copy", "USES:TMA"] {
        assert_eq!(sorted(HOPPER, filter), ["bulk_store", "tensor_load"]);
    }
    for filter in ["uses:tensor", "uses:CooperativeMatrixKHR"] {
        assert_eq!(selected("spirv/vulkan/tensor.spv", filter).len(), 1);
        assert_eq!(selected("code/spirv/members.spv", filter).len(), 0);
    }
    kernscope([HOPPER, "--filter", "uses:bulk_cpy"]).assert_exits_saying(2, "bulk_copy");
}

#[test]
fn code_that_is_not_read_is_named() {
    kernscope([INTEL, "--filter", "uses:tensor"]).assert_exits_saying(0, "is not read");
    kernscope(["findings", INTEL]).assert_prints(&["is not read, so stubs"]);
    assert!(!kernscope(["findings", HOPPER]).stdout.contains("not read"));
}

#[test]
fn unread_arguments_are_marked_and_found() {
    assert_eq!(
        sorted(UNUSED, "is:unread"),
        ["handles", "unused_parameter", "vectors", "widths"]
    );
    let layout = kernscope(["--layout", "--code", "--filter", "unused_parameter", UNUSED]).stdout;
    let arguments = layout.lines().filter(|line| line.contains("  arg "));
    let is_unread: Vec<_> = arguments.map(|line| line.contains("never read")).collect();
    assert_eq!(is_unread, [false, true, false, true], "{layout}");
    kernscope(["findings", "code/spirv/members.spv"])
        .assert_prints(&["never reads unused_flags, unused_gain and unused_eye"]);
    kernscope(["--layout", "--code", "code/spirv/members.spv"])
        .assert_prints(&["what is never read may be an output"]);
}

#[test]
fn a_constant_that_only_a_pointer_in_the_data_leads_to_may_be_read() {
    for build in ["sm_80.cubin", "sm_120-unlinked.cubin", "sm_80.ptx"] {
        let layout = kernscope([
            "--layout",
            "--code",
            &format!("code/pointers/pointers-{build}"),
        ])
        .stdout;
        assert!(layout.contains(" gather\n"), "{layout}");
        assert!(layout.contains("holds a pointer to it"), "{layout}");
        let mut lines = layout.lines();
        assert!(
            !lines.any(|line| line.contains(" table") && line.contains("never read")),
            "{layout}"
        );
    }
}

#[test]
fn a_read_of_undeclared_bytes_is_a_finding_but_no_compiler_makes_one() {
    assert_eq!(
        selected("code/amd/assembly-gfx942.hsaco", "is:undeclared-read"),
        ["past_its_arguments"]
    );
    for folder in ["code/random", "code/nvidia", "code/stubs", "triton"] {
        assert_eq!(selected(folder, "is:undeclared-read"), [""; 0]);
    }
}

#[test]
fn spills_in_a_cubin_are_told_from_other_local_memory() {
    let cubin = "code/nvidia/spills-sm_75.cubin";
    assert_eq!(selected(cubin, "is:spills"), ["spills"]);
    assert_eq!(selected(cubin, "spill_bytes=168"), ["spills"]);
}

#[test]
fn a_stub_has_no_occupancy_and_is_counted_apart() {
    let stubs = selected(STUBS, "is:stub");
    assert_eq!(stubs.len(), 6);
    assert!(stubs.iter().all(|name| name.starts_with("stub_")));
    assert_eq!(selected(STUBS, "is:stub occupancy>=0"), [""; 0]);

    let run = kernscope(["runs-on", "--json", "T4", STUBS]);
    let answer = run.json();
    assert_eq!(run.status, 0);
    assert_eq!(answer["verdict"], "built");
    assert_eq!(answer["libraries"][0]["stubs"], 6);
    assert_eq!(answer["libraries"][0]["native"], 6);
    kernscope(["runs-on", "all", STUBS]).assert_prints(&["50% of kernels are stubs"]);
    kernscope(["runs-on", "A100", gemm("").path().to_str().unwrap()])
        .assert_prints(&["Built for sm_80: the one kernel is a stub."]);
}

#[test]
fn a_stub_is_a_risk_only_if_its_template_works_elsewhere_and_not_here() {
    let entry = |name: &str, body: &str| {
        format!(".entry {name}(.param .u64 out) {{ .reg .f32 %f<2>; .reg .b64 %rd<2>; {body} }}\n")
    };
    let build = |target: &str, flash: &str| {
        let entries = [
            entry("_Z4copyILi4EEvPf", STORE),
            entry("_Z4copyILi8EEvPf", "ret;"),
            entry("check", "trap;"),
            entry("_Z5flashILi4EEvPf", flash),
            entry("_Z5flashILi8EEvPf", flash),
        ];
        format!(".version 8.0\n.target {target}\n{}", entries.concat()).into_bytes()
    };
    let builds = folder(&[
        ("turing.ptx", build("sm_75", "trap;")),
        ("ampere.ptx", build("sm_80", STORE)),
    ]);
    let path = builds.path().to_str().unwrap();
    assert_eq!(selected(path, "is:only-stubs"), ["flash<4>", "flash<8>"]);
    kernscope(["findings", path]).assert_prints(&[
        "risk: Only stubs on a target, 2 kernels in 1 template",
        "note: Stub, 6 kernels in 3 templates",
    ]);
    kernscope(["runs-on", "T4", path]).assert_prints(&["flash<…> (2 kernels)"]);
}

#[test]
fn losing_the_tensor_cores_or_all_work_fails_the_gate() {
    let fast = gemm(&format!("{MULTIPLY}{STORE}"));
    let plain = gemm(STORE);
    let lost = diff(fast.path(), plain.path());
    lost.assert_prints(&["FAIL", "no longer uses the matrix units"]);
    assert_eq!(lost.status, 3);
    assert_eq!(diff(plain.path(), fast.path()).status, 0);

    let emptied = diff(plain.path(), gemm("trap;").path());
    emptied.assert_prints(&["is now a stub"]);
    assert_eq!(emptied.status, 3);

    let allow_list = temporary_file("capability gemm");
    let [old, new, allowed] = [&fast, &plain, &allow_list].map(|file| file.path());
    let run = kernscope([Path::new("diff"), old, new, Path::new("--allow"), allowed]);
    assert_eq!(run.status, 0);
}

#[test]
fn a_baseline_without_code_says_what_is_not_compared() {
    let fast = gemm(&format!("{MULTIPLY}{STORE}"));
    let plain = gemm(STORE);
    let fast = fast.path().to_str().unwrap();
    let bare = temporary_file(kernscope(["--json", fast]).stdout);
    let run = diff(bare.path(), plain.path());
    run.assert_prints(&["Capabilities were not compared for 1 kernel"]);
    assert_eq!(run.status, 0);

    let whole = temporary_file(kernscope(["--json", "--code", fast]).stdout);
    assert_eq!(diff(whole.path(), plain.path()).status, 3);
}
