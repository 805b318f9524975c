//! `kernscope size`, which gives the Overview's first sentence and its figures.

use std::io::Write;

use crate::support::{folder, kernscope, read, temporary_file};

const LIBRARY: &str = "amdhsa/containers/libthree-bundles.so";

#[test]
fn it_says_what_the_file_is_and_for_which_gpus() {
    let cases = [
        (LIBRARY, "A shared library, built for AMD "),
        (
            "nvidia/params-sm_90-cuda132.cubin",
            "A single module (cubin), built for NVIDIA Hopper by CUDA 13.2.",
        ),
        ("spirv/vulkan", " files with GPU code, built for "),
    ];
    for (input, start) in cases {
        kernscope(["size", input]).assert_prints(&[start]);
    }
}

#[test]
fn the_lines_add_up_to_the_modules_of_the_report() {
    let report = kernscope(["--json", LIBRARY]).json();
    let sum = |list: &serde_json::Value, key: &str| -> u64 {
        let items = list.as_array().unwrap().iter();
        items.map(|item| item[key].as_u64().unwrap()).sum()
    };
    let bytes = sum(&report["modules"], "size");
    for breakdown in ["target", "Library", "module"] {
        let sizes = kernscope(["size", "--json", "--by", breakdown, LIBRARY]).json();
        assert_eq!(sizes["input_bytes"], read(LIBRARY).len());
        assert_eq!(sizes["gpu_bytes"], bytes);
        assert_eq!(sum(&sizes["lines"], "bytes"), bytes);
    }
    kernscope(["size", LIBRARY]).assert_prints(&["scale<…>"]);
    kernscope(["size", "--by", "colour", LIBRARY]).assert_exits_saying(2, "template");
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The file as a whole shrinks to a hundredth, and none of that comes from its GPU code.
#[test]
fn code_that_is_already_compressed_does_not_shrink_with_its_file() {
    let bundle = read("amdhsa/containers/ccob3-zstd.hipfb");
    let padded = [&[1][..], &vec![0; (1 << 20) - 1], &bundle].concat();
    let file = temporary_file(gzipped(&padded));
    let sizes = kernscope(["size".as_ref(), "--json".as_ref(), file.path()]).json();
    let share = sizes["gpu_bytes"].as_f64().unwrap() / bundle.len() as f64;
    assert!((0.8..=1.0).contains(&share), "{share}");
    assert_eq!(sizes["gpu_bytes_is_estimate"], true);

    let saved = kernscope(["--json".as_ref(), file.path()]).stdout;
    let saved = folder(&[("report.json", saved.into())]);
    let report = saved.path().join("report.json");
    let reopened = kernscope(["size".as_ref(), "--json".as_ref(), report.as_path()]).json();
    assert_eq!(reopened["gpu_bytes"], sizes["gpu_bytes"]);
}
