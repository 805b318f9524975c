//! `kernscope values`, on bytes that a compiler and Python's `struct` wrote from known values.

use std::collections::BTreeMap;

use kernscope::answers::layout::ByteMap;
use kernscope::answers::values::Values;
use kernscope::format::ReadOptions;
use kernscope::native::Opened;

use crate::support::{Run, corpus, kernscope, read, samples, temporary_file};

const BLEND: [&str; 2] = ["dumps/launch/blend.hsaco", "blend"];
const SHADER: &str = "dumps/launch/scene.spv";

fn run(arguments: &[&str], dump: impl AsRef<[u8]>) -> Run {
    let file = temporary_file(dump);
    let path = file.path().to_str().unwrap();
    kernscope([&["values"], arguments, &[path]].concat())
}

/// Each entry of a list in the JSON, by its name.
fn entries(arguments: &[&str], dump: &[u8], list: &str, key: &str) -> BTreeMap<String, String> {
    let run = run(&[arguments, &["--json"]].concat(), dump);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let json = run.json();
    let entries = json[list].as_array().unwrap().iter();
    entries
        .map(|entry| (text(&entry["name"]), text(&entry[key])))
        .collect()
}

fn hints(arguments: &[&str], dump: &[u8]) -> BTreeMap<String, String> {
    entries(arguments, dump, "hints", "text")
}

/// Also asserts that nothing looks wrong.
#[track_caller]
fn assert_values(arguments: &[&str], dump: &[u8], expected: &[(&str, &str)]) {
    let values = entries(arguments, dump, "values", "value");
    for &(name, value) in expected {
        assert_eq!(
            values.get(name).map(String::as_str),
            Some(value),
            "{name} in {values:?}"
        );
    }
    assert_eq!(hints(arguments, dump), BTreeMap::new());
}

fn blend_with(offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut dump = read("dumps/launch/blend.bin");
    dump[offset..offset + bytes.len()].copy_from_slice(bytes);
    dump
}

#[test]
fn arguments_have_the_values_that_the_host_wrote() {
    let expected = [
        ("out", "0x7f3a44000000"),
        ("unused", "null"),
        ("n", "-4096"),
        ("scale", "0.1"),
        ("tail", "-2.5e-7"),
        ("p.id", "-7"),
        ("p.dir.y", "-0.5"),
        ("p.gain", "65504"),
        ("p.bias", "-1.5"),
        ("p.wrapped.__x", "0.25"),
        ("p.mode", "5"),
        ("p.shift", "-33"),
        ("p.wide", "1000000"),
        ("p.wrap", "true"),
        ("p.tolerance", "1e-12"),
        ("p.seed", "-9007199254740993"),
        ("p.levels[1][2]", "200"),
        ("p.lights[9].range", "12.5"),
        ("p.lights[9].kind", "-3"),
        ("p.code", "17"),
        ("p.enabled", "true"),
    ];
    assert_values(&BLEND, &read("dumps/launch/blend.bin"), &expected);
}

#[test]
fn bytes_without_a_type_are_shown_in_hex() {
    let stripped = ["dumps/launch/blend-stripped.hsaco", "blend"];
    let dump = read("dumps/launch/blend.bin");
    assert_values(
        &stripped,
        &dump,
        &[("arg 0", "0x7f3a44000000"), ("arg 3", "0x3dcccccd")],
    );
    assert!(hints(&stripped, &blend_with(0, &[1]))["arg 0"].contains("misaligned, unless"));
    run(&stripped, dump).assert_prints(&["records no type", "0.1 if a float", "f9 ff 00 00"]);
}

#[test]
fn blocks_have_their_matrices_strides_tails_and_ranges() {
    let scene = [
        ("eye.z", "3"),
        ("by_columns[1][2]", "22"),
        ("by_columns[0][1]", "11"),
        ("by_rows[1][2]", "22"),
        ("by_rows[0][1]", "11"),
        ("weights[11]", "2.75"),
        ("size.y", "-1080"),
    ];
    assert_values(&[SHADER, "scene"], &read("dumps/launch/scene.bin"), &scene);
    assert_values(
        &[SHADER, "0:1"],
        &read("dumps/launch/cloud.bin"),
        &[("points[2].y", "8")],
    );
    assert_values(
        &[SHADER, "push"],
        &read("dumps/launch/push.bin"),
        &[("shift.y", "-8")],
    );
    let excerpt = [SHADER, "scene", "--start", "weights[3]"];
    assert_values(&excerpt, &9_f32.to_le_bytes(), &[("weights[3]", "9")]);
}

#[test]
fn types_that_only_a_name_gives_are_decoded() {
    let mut intel = vec![0; 64];
    intel[0x28..0x2c].copy_from_slice(&(-5_i32).to_le_bytes());
    intel[0x2c..0x30].copy_from_slice(&2.5_f32.to_le_bytes());
    let saxpy = ["intel/basic.mtl.26.bindless.zebin", "saxpy"];
    assert_values(&saxpy, &intel, &[("n", "-5"), ("a", "2.5")]);

    let floats = [1_f32, 2.0, 3.0, 4.0].map(f32::to_le_bytes).concat();
    let vector = [
        "nvidia/params-sm_90-cuda132.cubin",
        "by_value",
        "--start",
        "arg 5",
    ];
    assert_values(&vector, &floats, &[("arg 5.x", "1"), ("arg 5.w", "4")]);
}

#[test]
fn each_mistake_of_a_launcher_gets_its_hint() {
    let address = 0x7f3a_4600_1000_u64.to_le_bytes();
    let cases: [(usize, &[u8], &str, &str); 13] = [
        (0x00, &[0; 8], "out", "null, and the code reads it"),
        (
            0x00,
            &128_u64.to_le_bytes(),
            "out",
            "too low for an address",
        ),
        (0x20, &[4], "in", "aligned to 8"),
        (0x10, &1.5_f32.to_le_bytes(), "n", "As a float, it is 1.5"),
        (
            0x14,
            &4096_i32.to_le_bytes(),
            "scale",
            "denormal, which a GPU may flush to 0. As an integer, it is 4096",
        ),
        (0x14, &f32::NAN.to_le_bytes(), "scale", "NaN"),
        (
            0x18,
            &0.125_f64.to_le_bytes(),
            "tail",
            "With the padding after it, it is the double 0.125",
        ),
        (0x18, &0.1_f64.to_le_bytes(), "tail", "it is the double 0.1"),
        (
            0x1c,
            &[&address[..], &[0; 4]].concat(),
            "in",
            "0x7f3a46001000",
        ),
        (
            0x48,
            &[0.5_f32, 0.0].map(f32::to_le_bytes).concat(),
            "p.tolerance",
            "the float 0.5",
        ),
        (
            0x50,
            &[640_i32, 480].map(i32::to_le_bytes).concat(),
            "p.seed",
            "640 and 480",
        ),
        (0xb4, &[7], "p.enabled", "0 or 1"),
        (0xae, &[1], "padding", "not zero"),
    ];
    for (offset, bytes, name, words) in cases {
        let hints = hints(&BLEND, &blend_with(offset, bytes));
        assert!(
            hints.get(name).is_some_and(|hint| hint.contains(words)),
            "{words}: {hints:?}"
        );
    }
    // The code never reads this pointer, and infinity and large sizes are in ordinary use.
    assert_values(&BLEND, &blend_with(0x08, &[1]), &[("unused", "0x1")]);
    assert_values(
        &BLEND,
        &blend_with(0x14, &f32::NEG_INFINITY.to_le_bytes()),
        &[("scale", "-inf")],
    );
    assert_values(
        &BLEND,
        &blend_with(0x10, &(1_i32 << 30).to_le_bytes()),
        &[("n", "1073741824")],
    );
}

#[test]
fn a_struct_that_is_packed_too_tightly_is_found_in_the_padding() {
    let mut dump = [0.75_f32, 1.0, 2.0, 3.0].map(f32::to_le_bytes).concat();
    dump.resize(312, 0);
    let hints = hints(&[SHADER, "scene"], &dump);
    assert!(
        hints["padding"].contains("As floats, it holds 1, 2, 3"),
        "{hints:?}"
    );
    assert!(hints["eye.x"].contains("At 0x04"), "{hints:?}");
}

#[test]
fn a_dump_of_another_length_says_what_it_lacks() {
    let dump = read("dumps/launch/blend.bin");
    let values = entries(&BLEND, &dump[..0x16], "values", "value");
    assert_eq!(Vec::from_iter(values.keys()), ["n", "out", "unused"]);
    assert!(hints(&BLEND, &dump[..0x16])[""].ends_with("too short: it lacks scale."));
    assert!(hints(&BLEND, &[&dump[..], &[0; 16]].concat())[""].contains("16 bytes too long"));
    let cloud = read("dumps/launch/cloud.bin");
    assert!(hints(&[SHADER, "cloud"], &cloud[..56])[""].contains("lacks points[2].z"));

    // A HIP launcher passes only the declared arguments.
    let declared = 0x7f00_0000_1000_u64.to_le_bytes();
    let declared = [&declared[..], &declared, &[0; 24], &declared].concat();
    let gemm = ["layouts/find.hsaco", "gemm"];
    assert_values(&gemm, &declared, &[("b", "0x7f0000001000")]);
    run(&gemm, declared).assert_prints(&["The rest are hidden arguments"]);
}

#[test]
fn an_ambiguous_dump_says_so_and_takes_a_choice() {
    let push = [SHADER, "push"];
    run(&push, "0000003f 000000c1").assert_prints(&["byte order is ambiguous", "--as bytes"]);
    let in_order = [SHADER, "push", "--as", "bytes"];
    assert_values(
        &in_order,
        b"0000003f 000000c1",
        &[("shift.x", "0.5"), ("shift.y", "-8")],
    );
}

#[test]
fn what_cannot_be_answered_says_what_to_do() {
    run(&BLEND, "00 01\n02 zz\n").assert_exits_saying(1, "line 2: “zz” is not hex");
    run(&BLEND, "33s?").assert_exits_saying(1, "--as raw");
    run(&BLEND, "").assert_exits_saying(1, "no bytes");
    run(&[SHADER, "scen"], "00").assert_exits_saying(2, "the nearest: scene");
    run(&[SHADER, "main"], "00").assert_exits_saying(2, "scene, cloud and push");
    run(&[SHADER, "scene", "--start", "nose"], "00").assert_exits_saying(2, "the start, nose");
    let unplaced = ["intel/predict-values.spv", "reorder"];
    run(&unplaced, "00").assert_exits_saying(2, "--start");
}

#[test]
fn builds_that_differ_are_chosen_by_a_filter() {
    let dump = read("dumps/launch/blend.bin");
    run(&["dumps/launch", "blend"], &dump).assert_exits_saying(2, "several layouts");
    run(
        &["dumps/launch", "blend", "--filter", "path:stripped"],
        &dump,
    )
    .assert_prints(&["arg 0"]);
}

/// Whatever the vendor, zeros look right, and a value's name leads back to its bytes.
#[test]
fn every_layout_of_the_corpus_takes_a_dump() {
    let mut count = 0;
    let mut check = |map: ByteMap| {
        let Some(size @ 1..4096) = map.size else {
            return;
        };
        let values = Values::of(&map, &vec![0; size as usize], None).unwrap();
        assert_eq!(
            (values.hints().next(), &values.length_hint),
            (None, &None),
            "{map:?}"
        );
        let is_unique = |name| map.fields.iter().filter(|field| field.name == name).count() == 1;
        for value in values.list.iter().take(40) {
            let field = &map.fields[value.field];
            // A lookup knows only the components that the file records, not those of a type's name.
            let extent = field.extent.as_ref().unwrap();
            let is_known = value.vector.is_none() || extent.components.is_some();
            if !field.role.is_gap() && is_known && is_unique(field.name.as_str()) {
                let found = map.look_up(&value.name).map(|found| found.offset);
                assert_eq!(found, Ok(value.offset), "{}", value.name);
                count += 1;
            }
        }
    };
    for path in samples()
        .into_iter()
        .chain([corpus(BLEND[0]), corpus(SHADER)])
    {
        Opened::new(&[path], ReadOptions::UNITS).each_module(|module| {
            module
                .kernels
                .iter()
                .map(ByteMap::of_arguments)
                .for_each(&mut check);
            module
                .constant_buffers
                .iter()
                .map(ByteMap::of_buffer)
                .for_each(&mut check);
        });
    }
    assert!(count > 5000, "{count}");
}

#[test]
fn an_arrays_element_is_printed_with_its_own_type() {
    let launch = [
        "dumps/launch/blend.hsaco",
        "blend",
        "dumps/launch/blend.bin",
    ];
    let run = kernscope([&["values"][..], &launch].concat());
    let row = run
        .stdout
        .lines()
        .find(|line| line.contains("levels[1][2]"));
    let words: Vec<_> = row.unwrap().split_whitespace().collect();
    assert_eq!(words[2..5], ["unsigned", "char", "200"]);
}

#[test]
fn a_hint_finds_a_narrower_integer_and_a_double_for_the_last_float() {
    let halves = [4_u32.to_le_bytes(), 1.5_f32.to_le_bytes()].concat();
    let found = hints(&BLEND, &blend_with(0x50, &halves));
    assert!(found["p.seed"].contains("it is 4 and 1.5"), "{found:?}");

    let ptx = temporary_file(".version 8.0\n.target sm_80\n.entry k(.param .f32 beta) {}\n");
    let found = hints(&[ptx.path().to_str().unwrap(), "k"], &0.1_f64.to_le_bytes());
    assert!(found["beta"].contains("the double 0.1"), "{found:?}");
}
