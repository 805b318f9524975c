//! The four verdicts of `runs-on`, on libraries and packages that are made from the samples.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::made_libraries::{bundle, fatbin, host, library};
use crate::support::{Run, folder, kernscope, patched, read, utf16};

/// Five kernels, for sm_80.
const PORTABLE: &str = "nvidia/spaces-sm_80.ptx";
const HOPPER: &str = "nvidia/hopper-sm_90a.ptx";
const COUNTS: [&str; 7] = [
    "native",
    "compiled_on_load",
    "not_promised",
    "stubs",
    "for_other_gpus",
    "missing",
    "cannot_launch",
];

fn run(gpu: &str, package: &TempDir, flags: &[&str]) -> Run {
    kernscope([&["runs-on", gpu, package.path().to_str().unwrap()], flags].concat())
}

/// The JSON, which must agree with the text in status and headline, and whose counts must add up.
#[track_caller]
fn answer(gpu: &str, input: &str, verdict: &str) -> Value {
    let text = kernscope(["runs-on", gpu, input]);
    let run = kernscope(["runs-on", "--json", gpu, input]);
    let answer = run.json();
    assert_eq!(answer["verdict"], verdict, "{}", text.stdout);
    let status = if matches!(verdict, "built" | "unchecked") {
        0
    } else {
        3
    };
    assert_eq!([run.status, text.status], [status; 2]);
    assert!(
        text.stdout
            .lines()
            .next()
            .unwrap()
            .ends_with(answer["headline"].as_str().unwrap())
    );
    for library in answer["libraries"].as_array().unwrap() {
        let sum: u64 = COUNTS.iter().filter_map(|key| library[key].as_u64()).sum();
        assert_eq!(library["kernels"], sum);
    }
    answer
}

#[track_caller]
fn answer_of(gpu: &str, files: &[(&str, Vec<u8>)], verdict: &str) -> Value {
    answer(gpu, folder(files).path().to_str().unwrap(), verdict)
}

/// The counts of the first library that are not 0.
fn counts(answer: &Value) -> Value {
    let library = &answer["libraries"][0];
    let counts = COUNTS
        .iter()
        .map(|&key| (key.to_owned(), library[key].clone()));
    Value::Object(
        counts
            .filter(|(_, count)| count.as_u64() > Some(0))
            .collect(),
    )
}

fn verdicts(answer: &Value) -> Vec<&str> {
    let libraries = answer["libraries"].as_array().unwrap();
    libraries
        .iter()
        .map(|library| library["verdict"].as_str().unwrap())
        .collect()
}

#[test]
fn only_a_registered_source_without_a_build_is_missing() {
    let usual = fatbin("75", &["a", "b", "c"]);
    let later = fatbin("100", &["late"]);

    let registered = library(&[usual.clone(), later.clone()]);
    let missing = answer_of("sm_89", &[("lib.so", registered)], "gaps");
    assert_eq!(
        counts(&missing),
        json!({"compiled_on_load": 3, "missing": 1})
    );

    let self_loading = host(&[(".nv_fatbin", usual.clone()), (".rodata", later)]);
    let specialised = library(&[usual, fatbin("90a", &["hopper"])]);
    for file in [self_loading, specialised] {
        let built = answer_of("sm_89", &[("lib.so", file)], "built");
        assert_eq!(
            counts(&built),
            json!({"compiled_on_load": 3, "for_other_gpus": 1})
        );
        assert!(
            built["headline"]
                .as_str()
                .unwrap()
                .contains("1 of 4 kernels is for other GPUs")
        );
    }
}

#[test]
fn a_kernel_that_the_compiler_left_out_is_for_other_gpus() {
    let builds = [
        ("gfx942", read("verdicts/loose/a-gfx942.hsaco")),
        ("gfx950", read("verdicts/loose/b-gfx950.hsaco")),
    ];
    let package = folder(&[("lib.so", host(&[(".hip_fatbin", bundle(&builds))]))]);
    let path = package.path().to_str().unwrap();
    assert_eq!(
        counts(&answer("MI300X", path, "built")),
        json!({"native": 8, "for_other_gpus": 1})
    );
    assert_eq!(
        counts(&answer("MI210", path, "not_built")),
        json!({"missing": 9})
    );
    kernscope([path, "--filter", "is:missing"]).assert_prints(&["; 0 matching"]);
}

#[test]
fn loose_modules_are_one_library_and_each_kernel_names_its_own_builds() {
    let answer = answer("MI300X", "verdicts/loose", "built");
    assert_eq!(counts(&answer), json!({"native": 8, "for_other_gpus": 1}));
    let reason = answer["libraries"][0]["groups"][0]["reason"]
        .as_str()
        .unwrap();
    assert!(reason.ends_with("It is built for gfx950."), "{reason}");
}

#[test]
fn a_library_that_is_mostly_for_other_gpus_has_gaps() {
    let fatbins = [fatbin("75", &["a"]), fatbin("90a", &["b", "c"])];
    answer_of("sm_89", &[("lib.so", library(&fatbins))], "gaps");
    let even = [fatbin("75", &["a", "d"]), fatbin("90a", &["b", "c"])];
    answer_of("sm_89", &[("lib.so", library(&even))], "built");
}

#[test]
fn alternatives_are_known_by_the_kernels_that_they_share() {
    let old = library(&[fatbin("75", &["a", "b", "c"])]);
    let alternative = library(&[fatbin("100", &["a", "b", "new"])]);
    let answer = answer_of(
        "sm_89",
        &[("1.so", old.clone()), ("2.so", alternative)],
        "built",
    );
    assert_eq!(verdicts(&answer), ["built", "not_built"]);
    assert_eq!(
        answer["libraries"][1]["set_aside"],
        "an alternative to 1.so"
    );

    let unrelated = library(&[fatbin("100", &["a", "x", "y"])]);
    let answer = answer_of("sm_89", &[("1.so", old), ("2.so", unrelated)], "gaps");
    assert!(!answer.to_string().contains("alternative"));
}

#[test]
fn a_versioned_namespace_does_not_hide_an_alternative() {
    let old = library(&[fatbin("75", &["_ZN3cub13CUB_200700_NS4sortEv"])]);
    let new = library(&[fatbin("100", &["_ZN3cub13CUB_300001_NS4sortEv"])]);
    answer_of("sm_89", &[("1.so", old), ("2.so", new)], "built");
}

#[test]
fn a_package_sets_aside_other_vendors_and_optional_modules_but_not_its_loose_files() {
    let main = ("a.so", library(&[fatbin("75", &["a"])]));
    let optional = ("b.so", library(&[fatbin("90a", &["hopper"])]));
    let amd = ("c.so", read("amdhsa/containers/libthree-bundles.so"));
    let answer = answer_of("sm_89", &[main.clone(), optional.clone(), amd], "built");
    assert_eq!(answer["other_vendors"][0]["vendor"], "AMD");
    answer_of("sm_89", &[optional], "not_built");
    answer_of("sm_89", &[main.clone(), ("k.ptx", read(HOPPER))], "built");
    answer_of("sm_75", &[main, ("k.ptx", read(PORTABLE))], "gaps");
}

#[test]
fn a_library_of_bitcode_beside_real_code_decides_nothing() {
    let files = [
        ("a.so", library(&[fatbin("75", &["a"])])),
        ("libdevice.bc", b"BC\xc0\xde\0\0\0\0".to_vec()),
    ];
    let built = answer_of("sm_89", &files, "built");
    assert!(
        built["notes"]
            .to_string()
            .contains("Not judged: 1 module of bitcode")
    );
    answer_of("sm_61", &files, "not_built");
    answer_of("sm_61", &files[1..], "unchecked");
}

#[test]
fn gaps_on_every_target_are_called_likely_by_design() {
    let source = |target: &'static str, file| bundle(&[(target, read(file))]);
    let for_one_gpu_each = [
        source("gfx942", "verdicts/loose/a-gfx942.hsaco"),
        source("gfx950", "verdicts/loose/b-gfx950.hsaco"),
    ];
    let picking = answer_of(
        "MI300X",
        &[(
            "lib.so",
            host(&[(".hip_fatbin", for_one_gpu_each.concat())]),
        )],
        "gaps",
    );
    assert!(
        picking["notes"]
            .to_string()
            .contains("most likely picks them by GPU")
    );
    let forgetful = answer(
        "MI355X",
        "amdhsa/containers/executable-mixed-compression",
        "gaps",
    );
    assert!(!forgetful["notes"].to_string().contains("most likely"));
}

#[test]
fn gaps_are_told_by_template_and_every_name_is_one_flag_away() {
    let instances: Vec<_> = (100..900)
        .map(|size| format!("_Z4tileILi{size}EEvv"))
        .collect();
    let instances: Vec<_> = instances.iter().map(String::as_str).collect();
    let package = folder(&[(
        "lib.so",
        library(&[fatbin("75", &["a"]), fatbin("100", &instances)]),
    )]);
    let usual = run("sm_89", &package, &[]);
    usual.assert_prints(&["800 of 801 kernels are missing", "tile<…> (800 kernels)"]);
    assert!(usual.stdout.lines().count() < 12, "{}", usual.stdout);
    run("sm_89", &package, &["--all"]).assert_prints(&["tile<100>\n", "tile<899>\n"]);
    assert!(
        !run("sm_89", &package, &["--summary"])
            .stdout
            .contains("tile<")
    );
}

#[test]
fn an_allow_list_passes_only_if_it_names_every_gap() {
    let fatbins = [
        fatbin("75", &["a"]),
        fatbin("100", &["_Z4tileILi1EEvv", "late"]),
    ];
    let package = folder(&[("lib.so", library(&fatbins))]);
    let status = |gpu, list: Vec<u8>| {
        let lists = folder(&[("allow", list)]);
        run(
            gpu,
            &package,
            &["--allow", lists.path().join("allow").to_str().unwrap()],
        )
        .status
    };
    for list in [
        "tile<*>\nlate",
        "tile # the template\r\nmissing@sm_89 l*",
        "*",
        "lib.so",
    ] {
        assert_eq!(status("sm_89", list.into()), 0, "{list}");
    }
    assert_eq!(status("sm_89", utf16("tile\r\nlate\r\n")), 0);
    for list in [
        "late",
        "tile\nmissing@sm_80 late",
        "tile\ncannot-launch late",
        "",
    ] {
        assert_eq!(status("sm_89", list.into()), 3, "{list}");
    }
    assert_eq!(status("sm_61", "*".into()), 3);
}

#[test]
fn kernels_past_a_limit_cannot_launch() {
    let cases = [
        (
            "Arc A770",
            "verdicts/big-arguments.spv",
            "3,008 bytes of arguments, and dg2-g10 allows 2,048",
        ),
        (
            "B200",
            "verdicts/triton-tmem",
            "1,024 columns of tensor memory, and sm_100 allows 512",
        ),
    ];
    for (gpu, input, reason) in cases {
        let answer = answer(gpu, input, "gaps");
        assert_eq!(counts(&answer), json!({"cannot_launch": 1}));
        assert!(answer.to_string().contains(reason), "{answer}");
    }
}

#[test]
fn each_build_of_a_triton_kernel_is_judged() {
    let binary = read("verdicts/triton-tmem/mm.cubin");
    let too_large = read("verdicts/triton-tmem/mm.json");
    let fitting = patched(
        too_large.clone(),
        b"\"tmem_size\": 1024",
        b"\"tmem_size\":  512",
    );
    let cache = |first: &Vec<u8>, second: &Vec<u8>| {
        [
            ("a.cubin", binary.clone()),
            ("a.json", first.clone()),
            ("b.cubin", binary.clone()),
            ("b.json", second.clone()),
        ]
    };
    answer_of("B200", &cache(&fitting, &fitting), "built");
    answer_of("B200", &cache(&fitting, &too_large), "gaps");
    answer_of("B200", &cache(&too_large, &fitting), "gaps");
}

#[test]
fn what_cannot_be_checked_is_in_the_headline() {
    let cases = [
        (
            "MI210",
            "verdicts/not-promised.whl",
            "all 18 kernels are not promised",
        ),
        (
            "RX 580",
            "amdhsa/args-v2-gfx803.hsaco",
            "older than version 4",
        ),
        (
            "gfx906",
            "amdhsa/args-v3-gfx906.hsaco",
            "older than version 4",
        ),
        ("GTX 750", "spirv/vulkan/layouts.spv", "Vulkan features"),
    ];
    for (gpu, input, doubt) in cases {
        let answer = answer(gpu, input, "unchecked");
        assert!(
            answer["headline"].as_str().unwrap().contains(doubt),
            "{answer}"
        );
    }
    answer("gfx90a:xnack-", "verdicts/not-promised.whl", "built");
}

#[test]
fn the_oldest_driver_knows_the_toolkit_the_packing_and_the_gpu() {
    let cases = [
        ("A100", "nvidia/resources-sm_80-cuda129.cubin", 525),
        ("A100", "verdicts/cuda129-size.fatbin", 550),
        ("A100", PORTABLE, 525),
        ("RTX 5090", PORTABLE, 570),
        ("RTX 5090", "nvidia/params-sm_120-cuda132.cubin", 580),
    ];
    for (gpu, input, driver) in cases {
        assert_eq!(
            answer(gpu, input, "built")["libraries"][0]["oldest_driver"],
            driver,
            "{gpu}, {input}"
        );
    }
}

#[test]
fn openmp_takes_one_image_among_all_packages() {
    for gpu in ["MI250X", "gfx1100"] {
        assert_eq!(
            counts(&answer(gpu, "verdicts/libomp2.so", "built")),
            json!({"native": 1})
        );
    }
    answer("MI300X", "verdicts/libomp2.so", "not_built");
    kernscope(["verdicts/libomp2.so", "--filter", "is:missing"]).assert_prints(&["; 0 matching"]);
}

#[test]
fn the_driver_links_again_only_if_every_input_has_code() {
    let relinked = answer("H100", "verdicts/rdc-program", "built");
    assert_eq!(counts(&relinked), json!({"compiled_on_load": 1}));
    answer("T4", "verdicts/rdc-program", "not_built");

    let linked = fatbin("90a", &["main"]);
    let with_inputs = |inputs: &[Vec<u8>]| {
        host(&[
            (".nv_fatbin", linked.clone()),
            ("__nv_relfatbin", inputs.concat()),
        ])
    };
    answer_of(
        "sm_89",
        &[("program", with_inputs(&[fatbin("80", &["main"])]))],
        "built",
    );
    let one_too_new = with_inputs(&[fatbin("80", &["main"]), fatbin("90", &[])]);
    answer_of("sm_89", &[("program", one_too_new)], "not_built");
}

#[test]
fn tile_ir_is_a_module_that_the_driver_compiles() {
    let report = kernscope(["--json", "verdicts/tile.fatbin"]).json();
    let [cubin, tiles] = &report["modules"].as_array().unwrap()[..] else {
        panic!("{report}")
    };
    assert_eq!(cubin["target"], "sm_100a");
    assert_eq!(tiles["format"], "tileir");
    assert_eq!(tiles["kernels"][0]["name"], "bump");
    assert_eq!(report["diagnostics"], json!([]));
    kernscope(["--layout", "verdicts/tile.fatbin"]).assert_prints(&["its arguments are not read"]);

    let on = |gpu, verdict| counts(&answer(gpu, "verdicts/tile.fatbin", verdict));
    assert_eq!(on("B200", "built"), json!({"native": 1}));
    assert_eq!(on("B300", "built"), json!({"compiled_on_load": 1}));
    assert_eq!(on("RTX 5090", "built"), json!({"compiled_on_load": 1}));
    on("T4", "not_built");
}

#[test]
fn intel_takes_compatible_devices_one_way_and_spirv_up_to_1_5() {
    assert_eq!(
        counts(&answer("Arc 140V", "verdicts/bmg.zebin", "built")),
        json!({"native": 4})
    );
    answer("ptl-h", "verdicts/bmg.zebin", "not_built");

    let mut module = read("intel/predict-values.spv");
    let minor_version = 5;
    module[minor_version] = 5;
    answer_of("Arc B580", &[("k.spv", module.clone())], "built");
    module[minor_version] = 6;
    answer_of("Arc B580", &[("k.spv", module)], "not_built");
}

#[test]
fn a_new_generic_target_includes_its_processors() {
    assert_eq!(
        counts(&answer(
            "gfx1250",
            "verdicts/gfx12-5-generic.hsaco",
            "built"
        )),
        json!({"native": 1})
    );
}

#[test]
fn each_generation_has_the_verdict_of_its_gpus() {
    for input in [
        "verdicts/rdc-program",
        "amdhsa/containers/executable-mixed-compression",
        "verdicts/bmg.zebin",
    ] {
        let overview = kernscope(["runs-on", "all", "--json", input]).json();
        let generations = overview["generations"].as_array().unwrap();
        assert!(generations.len() > 1);
        for generation in generations {
            for target in generation["targets"].as_array().unwrap() {
                answer(
                    target.as_str().unwrap(),
                    input,
                    generation["verdict"].as_str().unwrap(),
                );
            }
        }
    }
}

#[test]
fn a_shader_beside_code_for_other_gpus_does_not_pass_the_check() {
    let inputs = [
        "verdicts/cuda129-size.fatbin",
        "verdicts/spec512.spv",
        "verdicts/bmg.zebin",
    ];
    let run = kernscope([&["runs-on", "H100"][..], &inputs].concat());
    run.assert_prints(&["with gaps", "for other vendors' GPUs"]);
    assert_eq!(run.status, 3);
}

#[test]
fn a_damaged_input_is_never_called_not_built() {
    let whole = read("verdicts/lds-gfx950.hsaco");
    let input = folder(&[("cut.hsaco", whole[..200].to_vec())]);
    let run = kernscope([
        "runs-on",
        "--json",
        "gfx950",
        input.path().to_str().unwrap(),
    ]);
    assert_eq!(
        (run.status, &run.json()["verdict"]),
        (1, &json!("unchecked"))
    );
}

#[test]
fn an_allow_list_can_name_a_lone_library_and_a_product() {
    let fatbins = [fatbin("80", &["old"]), fatbin("90", &["new"])];
    for (line, status) in [
        ("lib.so", 0),
        ("missing@A100 new", 0),
        ("missing@A40 new", 3),
    ] {
        let files = folder(&[("lib.so", library(&fatbins)), ("allow", line.into())]);
        let path = |name: &str| files.path().join(name).to_str().unwrap().to_owned();
        let run = kernscope([
            "runs-on",
            "--allow",
            &path("allow"),
            "sm_80",
            &path("lib.so"),
        ]);
        assert_eq!(run.status, status, "{line}");
    }
}

#[test]
fn a_generation_without_products_is_listed_where_it_is_built() {
    let run = kernscope(["runs-on", "all", "verdicts/gfx12-5-generic.hsaco"]);
    run.assert_prints(&["GFX12.5 (gfx1250", "✓ Built"]);
}
