//! `kernscope runs-on` and coverage, against the loaders' documented rules.

use kernscope::native::Opened;

use crate::support::{corpus, folder, kernscope, patched, read};

#[track_caller]
fn check(gpu: &str, input: &str, status: i32, parts: &[&str]) -> String {
    let run = kernscope(["runs-on", gpu, input]);
    let text = run.stdout + &run.stderr;
    assert_eq!(run.status, status, "{gpu}, {input}: {text}");
    parts.iter().for_each(|part| {
        assert!(
            text.contains(part),
            "{gpu}, {input}: no \"{part}\" in {text}"
        )
    });
    text
}

#[test]
fn cubins_and_ptx_follow_the_drivers_rules() {
    let cases = [
        (
            "8.9",
            "resources-sm_80-cuda129.cubin",
            0,
            "native: A cubin for sm_80 runs on later GPUs",
        ),
        (
            "9.0",
            "resources-sm_80-cuda129.cubin",
            3,
            "-gencode arch=compute_90,code=sm_90",
        ),
        (
            "8.0",
            "linked-recursive-sm_86-cuda132.cubin",
            3,
            "no kernel image is available",
        ),
        (
            "Jetson Orin",
            "resources-sm_80-cuda129.cubin",
            0,
            "not promised",
        ),
        ("12.1", "params-sm_120-cuda132.cubin", 0, "native"),
        ("12.1", "params-sm_120f.ptx", 0, "compiled on load"),
        (
            "10.3",
            "plain.fatbin",
            0,
            "native: Code for sm_100f runs on the later GPUs of its family",
        ),
        ("11.0", "plain.fatbin", 3, "Not built"),
        (
            "10.3",
            "hopper-sm_100a-cuda129.cubin",
            3,
            "sm_100a runs on that GPU alone",
        ),
        (
            "10.0",
            "hopper-sm_90a.ptx",
            3,
            "sm_90a runs on that GPU alone",
        ),
        ("9.0", "hopper-sm_90a.ptx", 0, "compiled on load"),
        ("7.5", "spaces-sm_80.ptx", 3, "Not built"),
        (
            "H100",
            "rdc_main-sm_90-cuda132.cubin",
            0,
            "only after it has been linked",
        ),
        // Its only PTX is in the copy that was kept for the linker.
        ("H100", "librdc.so", 0, "`__nv_relfatbin`"),
    ];
    for (gpu, file, status, part) in cases {
        check(gpu, &format!("nvidia/{file}"), status, &[part]);
    }
}

#[test]
fn ptx_names_the_oldest_driver_that_compiles_it() {
    let newer = patched(
        read("nvidia/spaces-sm_80.ptx"),
        b".version 8.0",
        b".version 9.2",
    );
    let folder = folder(&[("new.ptx", newer)]);
    let parts = [
        "compiled on load",
        "PTX 9.2 needs a driver for CUDA 13.2",
        "unsupported toolchain",
    ];
    check("RTX 5090", folder.path().to_str().unwrap(), 0, &parts);
}

#[test]
fn each_library_of_a_package_has_its_own_verdict() {
    let names = [
        ("new.so", "nvidia/libtwo.so"),
        ("old.so", "nvidia/librdc.so"),
        ("hip.a", "amdhsa/containers/libstatic.a"),
    ];
    let folder = folder(&names.map(|(name, file)| (name, read(file))));
    let parts = [
        "new.so: built; 3 native",
        "old.so: built; 1 compiled on load",
        "hip.a: code for AMD GPUs only",
    ];
    check("DGX Spark", folder.path().to_str().unwrap(), 0, &parts);
    check(
        "MI300X",
        "nvidia/libtwo.so",
        3,
        &["no kernels for AMD GPUs"],
    );
}

#[test]
fn hip_chooses_within_each_bundle() {
    let file = "amdhsa/containers/executable-mixed-compression";
    let parts = [
        "Built for gfx950, with gaps: 1 of 3 kernels is missing",
        "    fill\n",
        "invalid device function",
        "--offload-arch=gfx950",
    ];
    assert!(!check("MI355X", file, 3, &parts).contains("scale<"));
    check(
        "RX 7900 XTX",
        file,
        0,
        &[
            "all 3 kernels have native code",
            "v6 needs ROCm 6.3",
            "-mcode-object-version=5",
        ],
    );

    let opened = Opened::new(&[corpus(file)], kernscope::format::ReadOptions::ROWS);
    let catalog = &opened.session.catalog;
    let coverage = catalog.coverage();
    let [gap] = coverage.lines_with_gaps() else {
        panic!("one kernel has a gap")
    };
    assert_eq!(
        (catalog.name_of(gap.kernel).short(), coverage.lines.len()),
        ("fill", 3)
    );
    assert_eq!(
        coverage
            .missing(gap)
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>(),
        ["gfx950"]
    );
}

#[test]
fn amd_targets_match_by_processor_generic_target_and_mode() {
    let cases = [
        (
            "RX 9070 XT",
            "bundle.hipfb",
            0,
            "native: The generic target gfx12-generic includes gfx1201",
        ),
        ("gfx1250", "bundle.hipfb", 3, "Not built"),
        ("MI210", "bundle.hipfb", 0, "native: Built for gfx90a."),
        (
            "MI210",
            "libthree-bundles.so",
            0,
            "not promised: It runs only as `gfx90a:xnack-`",
        ),
        ("gfx90a:xnack-", "libthree-bundles.so", 0, "3 native"),
        (
            "gfx90a:xnack+",
            "libthree-bundles.so",
            3,
            "does not load in the mode `gfx90a:xnack+`",
        ),
        ("gfx1201", "bundle-spirv.hipfb", 0, "compiled on load"),
        ("gfx1100", "host-rdc.o", 0, "only after it has been linked"),
    ];
    for (gpu, file, status, part) in cases {
        check(gpu, &format!("amdhsa/containers/{file}"), status, &[part]);
    }
}

#[test]
fn loose_code_objects_are_one_library_and_a_near_target_is_only_a_hint() {
    let folder = folder(&[
        ("a.co", read("amdhsa/args-v5-gfx1100.hsaco")),
        ("b.co", read("amdhsa/args-v3-gfx906.hsaco")),
    ]);
    let path = folder.path().to_str().unwrap();
    check(
        "RX 7900",
        path,
        0,
        &["Built for gfx1100: 5 of 7 kernels have native code; 2 of 7 kernels are stubs"],
    );
    check(
        "Radeon 780M",
        path,
        3,
        &[
            "Not built for gfx1103",
            "The nearest is gfx1100",
            "may hang",
        ],
    );
}

#[test]
fn intel_needs_the_same_device_or_spirv() {
    check("Arc A770", "intel/sycl.aot.so", 0, &["2 native"]);
    check("Arc B580", "intel/sycl.aot.so", 0, &["2 compiled on load"]);
    check(
        "Arc A770",
        "intel/basic.skl.22.zebin",
        0,
        &["compiled on load"],
    );
    check(
        "Arc A770",
        "intel/basic.skl.22.gen",
        3,
        &["ocloc -device dg2-g10"],
    );
    check("HD 620", "intel/basic.skl.22.gen", 0, &["not promised"]);
}

#[test]
fn a_module_with_doubles_is_not_promised_to_a_device_without() {
    // `Int64` is capability 11, and `Float64` is 10.
    let with_doubles = patched(
        read("intel/predict-values.spv"),
        b"\x11\0\x02\0\x0b\0\0\0",
        b"\x11\0\x02\0\x0a\0\0\0",
    );
    let folder = folder(&[("k.spv", with_doubles)]);
    let path = folder.path().to_str().unwrap();
    check(
        "Arc A770",
        path,
        0,
        &["not promised", "Float64", "whole module fails"],
    );
    check("pvc", path, 0, &["compiled on load"]);
}

#[test]
fn an_unknown_name_and_a_damaged_input_have_their_own_statuses() {
    check(
        "rtx4099",
        "nvidia/libtwo.so",
        2,
        &["The nearest names: RTX 4090"],
    );
    check(
        "7.0",
        "nvidia/truncated.fatbin",
        1,
        &["not all of the input was read"],
    );
}
