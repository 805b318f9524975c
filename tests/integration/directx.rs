//! DirectX shaders through every answer. `corpus.rs` holds their reports against the compilers'.

use fastrand::Rng;
use kernscope::answers::layout::ByteMap;
use serde_json::{Value, json};

use crate::support::{Run, corpus, detail, folder, kernscope, read, report, temporary_file};

const PACKING: [&str; 3] = [
    "directx/packing.vs_4_0.dxbc",
    "directx/packing.vs_5_0.dxbc",
    "directx/packing.vs_6_0.dxil",
];

fn map(file: &str, name: &str) -> ByteMap {
    let detail = detail(&corpus(file), 0);
    let mut buffers = detail.module.constant_buffers.iter();
    let buffer = buffers.find(|buffer| buffer.title() == name).unwrap();
    ByteMap::of_buffer_read_by(buffer, detail.kernel.as_ref())
}

fn note(map: &ByteMap, offset: u64, name: &str) -> String {
    let mut rows = map.fields.iter().zip(map.notes_with_uses());
    let row = rows.find(|(field, _)| field.offset == Some(offset) && field.name == name);
    row.unwrap().1
}

/// Runs `command FILE NAME OTHER`, where the other file has this content.
fn with_file(command: &str, file: &str, name: &str, content: impl AsRef<[u8]>) -> Run {
    let other = temporary_file(content);
    kernscope([command, file, name, other.path().to_str().unwrap()])
}

/// Where the data of the part starts, and its size.
fn part(bytes: &[u8], tag: &[u8]) -> (usize, usize) {
    let word = |at: usize| u32::from_le_bytes(*bytes[at..].first_chunk().unwrap()) as usize;
    let mut starts = (0..word(28)).map(|index| word(32 + 4 * index));
    let start = starts.find(|&at| bytes[at..].starts_with(tag)).unwrap();
    (start + 8, word(start + 4))
}

fn places(module: &Value) -> Vec<String> {
    let bindings = module["bindings"].as_array().unwrap().iter();
    let keys = [
        "register_class",
        "set",
        "binding",
        "kind",
        "count",
        "dimension",
    ];
    let place = |binding: &Value| json!(keys.map(|key| &binding[key])).to_string();
    let mut places: Vec<_> = bindings.map(place).collect();
    places.sort();
    places
}

#[test]
fn each_gap_has_its_packing_rule_and_unused_members_are_marked() {
    for file in PACKING {
        let frame = map(file, "Frame");
        for (offset, name, words) in [
            (24, "padding", "float3 would cross a 16-byte register"),
            (52, "padding", "each element of an array starts a new"),
            (
                84,
                "after_weights",
                "never read; fits in the last register of weights",
            ),
            (88, "padding", "a matrix starts a new"),
            (160, "by_columns", "never read"),
            (192, "by_rows", "read; row-major"),
            (644, "padding", "whole 16-byte registers"),
        ] {
            let note = note(&frame, offset, name);
            assert!(note.contains(words), "{file}: {note}");
        }
        assert!(note(&map(file, "Placed"), 16, "padding").contains("packoffset"));
    }
}

#[test]
fn what_only_a_patch_constant_function_reads_is_not_called_unread() {
    assert_eq!(
        note(&map("directx/stages.dll", "Detail"), 0, "level"),
        "may be read"
    );
}

#[test]
fn the_finding_and_the_filter_go_by_the_same_marks_as_the_grid() {
    for file in PACKING {
        kernscope(["findings", file]).assert_prints(&["Its code never reads", "after_weights"]);
        kernscope(["--filter", "is:unread", file]).assert_prints(&["vs_"]);
        kernscope(["--filter=-is:unread", file]).assert_prints(&["0 matching"]);
    }
    // fxc's marks for a hull shader are in doubt, and a stripped shader has none.
    for (file, filter) in [
        ("directx/stages.dll", "is:unread hs_5_0"),
        ("directx/resources.cs_6_0.stripped.dxil", "is:unread"),
    ] {
        kernscope(["--filter", filter, file]).assert_prints(&["0 matching"]);
    }
}

#[test]
fn buffers_have_their_kinds_in_hlsl() {
    kernscope(["--layout", "directx/resources.cs_6_6.dxil"])
        .assert_prints(&["Step, constant buffer, b1", "particles, structured buffer"]);
}

#[test]
fn a_struct_of_the_right_size_names_a_stripped_buffer() {
    let layout = |file: &str, floats: usize, choice: &[&str]| {
        let text = temporary_file(format!(
            "struct Step {{ float dt; float rest[{floats}]; }};"
        ));
        let arguments = ["--layout", file, "--names", text.path().to_str().unwrap()];
        kernscope(arguments.iter().chain(choice))
    };
    let least = "directx/resources.cs_5_0.stripped.dxbc";
    let exact = "directx/resources.cs_6_0.stripped.dxil";
    let named = ["dt", "from your text", "confirms only that its size fits"];
    layout(exact, 14, &[]).assert_prints(&named);
    layout(least, 14, &[]).assert_prints(&named);
    layout(least, 400, &["--struct", "Step"]).assert_prints(&named);
    for run in [
        layout(least, 400, &[]),
        layout(exact, 400, &["--struct", "Step"]),
    ] {
        run.assert_prints(&["Your text names nothing here. No struct"]);
        assert!(!run.stdout.contains("from your text"), "{}", run.stdout);
    }
}

#[test]
fn a_checksum_that_is_no_hash_is_explained() {
    for (byte, words) in [
        (0, "no validator"),
        (1, "mark BYPASS"),
        (2, "mark PREVIEW_BYPASS"),
    ] {
        let mut bytes = read(PACKING[2]);
        bytes[4..20].fill(byte);
        report(&bytes).assert_prints(&[words]);
    }
    assert!(!report(&read(PACKING[2])).stdout.contains("checksum"));
}

#[test]
fn damage_is_told_in_the_right_words() {
    let mut bytes = read(PACKING[2]);
    let (start, size) = part(&bytes, b"STAT");
    report(&bytes[..start + 100]).assert_prints(&["DXIL: cut short"]);

    bytes[start + 40..start + size].fill(0xff);
    let file = temporary_file(bytes);
    let run = kernscope(["--layout".as_ref(), file.path()]);
    run.assert_prints(&["Its members could not be read"]);
    assert!(!run.stdout.contains("stripped"), "{}", run.stdout);
}

#[test]
fn lookup_takes_registers_and_indexes_matrices_by_row() {
    for file in PACKING {
        let frame = map(file, "Frame");
        let found = |text| frame.look_up(text).unwrap();
        assert_eq!(found("cb0[5].y").name, "after_weights");
        assert_eq!(found("cb0[4].x").name, "weights[1]");
        // `view` is at 96 and stored by columns, and `by_rows` at 192.
        assert_eq!(found("view[1][2]").offset, 96 + 2 * 16 + 4);
        assert_eq!(found("by_rows[2][1]").offset, 192 + 2 * 16 + 4);
        assert!(frame.look_up("cb3[0].x").is_err());
    }
}

#[test]
fn a_generated_struct_passes_the_check() {
    for (file, name) in [
        ("directx/packing.vs_5_0.dxbc", "Frame"),
        ("directx/packing.vs_6_0.dxil", "Frame"),
        ("directx/packing.vs_6_0.dxil", "cb3"),
        ("directx/resources.cs_5_0.dxbc", "particles"),
        ("directx/resources.cs_6_6.dxil", "u0"),
        ("directx/spaces.ps_6_1.dxil", "b4,space1"),
        ("directx/widths.cs_6_6.dxil", "Widths"),
        ("directx/bones.vs_5_0.dxbc", "Skin"),
    ] {
        let header = kernscope(["struct", file, name]).stdout;
        let run = with_file("check-struct", file, name, header);
        assert_eq!(run.status, 0, "{name}: {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn a_pasted_struct_is_held_to_the_packing_rules() {
    let step =
        "struct Step { float dt; double horizon; unsigned count; double origin[3]; float tail; };";
    let run = with_file("check-struct", "directx/resources.cs_5_0.dxbc", "b1", step);
    run.assert_prints(&[
        "origin is at 32 on the GPU and at 24",
        "would cross a 16-byte register",
    ]);

    let pair = "struct alignas(32) Pair { float first; double second; float third; };";
    let run = with_file(
        "check-struct",
        "directx/resources.cs_6_6.dxil",
        "results",
        pair,
    );
    run.assert_prints(&["24 bytes on the GPU and 32"]);
}

#[test]
fn a_stripped_buffer_refuses_only_sizes_that_cannot_be_right() {
    let is_refused = |file: &str, floats: usize| {
        let host = temporary_file(format!("struct Step {{ float all[{floats}]; }};"));
        let host = host.path().to_str().unwrap();
        let run = kernscope(["check-struct", file, "b1", host, "--struct", "Step"]);
        run.stdout.contains("does not match")
    };
    let least = "directx/resources.cs_5_0.stripped.dxbc";
    let exact = "directx/resources.cs_6_0.stripped.dxil";
    assert_eq!(
        [12, 15, 40].map(|n| is_refused(least, n)),
        [true, false, false]
    );
    assert_eq!(
        [12, 15, 40].map(|n| is_refused(exact, n)),
        [true, false, true]
    );
    kernscope(["--layout", least]).assert_prints(&["at least 64 bytes (64 unnamed)", "stripped"]);
}

#[test]
fn values_shows_every_element_of_a_structured_buffer() {
    let floats = (0..6).flat_map(|value| (value as f32 + 0.5).to_le_bytes());
    let dump: Vec<_> = floats.collect();
    let run = with_file("values", "directx/resources.cs_6_6.dxil", "forces", dump);
    run.assert_prints(&["$Element[1]", "3.5, 4.5, 5.5"]);
    assert!(!run.stdout.contains("too long"), "{}", run.stdout);
}

#[test]
fn stages_link_by_semantic_and_register() {
    let run = kernscope(["check-pipeline", PACKING[1], "directx/linked.fits.dxbc"]);
    run.assert_prints(&["shaders agree.", "vertex, fragment  Placed", "Material"]);
    assert_eq!(run.status, 0);

    let run = kernscope(["check-pipeline", PACKING[2], "directx/linked.skips.dxil"]);
    run.assert_prints(&[
        "2 faults",
        "in register 0.xy",
        "in register 1.xy",
        "no output of that",
    ]);
    assert_eq!(run.status, 3);

    let run = kernscope(["check-pipeline", PACKING[2], "pipelines/plain/frag.spv"]);
    assert!(
        run.stderr.contains("both SPIR-V and DirectX"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_root_signature_makes_a_register_one_buffer() {
    let stages = ["directx/linked.place.dxil", "directx/linked.paint.dxil"];
    let run = kernscope(["check-pipeline", stages[0], stages[1]]);
    run.assert_prints(&["1 mismatch", "shift is at offset 0"]);
    kernscope(["--layout", stages[1]])
        .assert_prints(&["are 16 bytes, and the members in use reach to 32"]);

    let without_root = |file: &str| {
        let mut bytes = read(file);
        let (start, _) = part(&bytes, b"RTS0");
        bytes[start - 8..start - 4].copy_from_slice(b"PRIV");
        bytes
    };
    let loose = folder(&[
        ("a", without_root(stages[0])),
        ("b", without_root(stages[1])),
    ]);
    let run = kernscope(["check-pipeline".as_ref(), loose.path()]);
    run.assert_prints(&["1 caution", "if the application binds one buffer"]);
}

#[test]
fn different_root_signatures_work_if_the_application_passes_one() {
    let mut bytes = read("directx/linked.place.dxil");
    let (start, size) = part(&bytes, b"RTS0");
    // The part ends with the number of constants.
    bytes[start + size - 4] += 4;
    let stages = folder(&[("a", bytes), ("b", read("directx/linked.paint.dxil"))]);
    let run = kernscope(["check-pipeline".as_ref(), stages.path()]);
    run.assert_prints(&["caution: Root signature", "as far as they were checked"]);
    assert_eq!(run.status, 0);
}

#[test]
fn a_binding_that_the_root_signature_lacks_is_a_finding() {
    let mut bytes = read("directx/linked.place.dxil");
    let (start, size) = part(&bytes, b"RTS0");
    // The part ends with the constants' register, space and count.
    bytes[start + size - 12] = 7;
    let file = temporary_file(bytes);
    kernscope(["--layout".as_ref(), file.path()])
        .assert_prints(&["fault: The shader binds Draw (b1)"]);
}

#[test]
fn will_it_run_is_unchecked_with_the_needs() {
    kernscope(["runs-on", "RTX 4090", "directx/mesh.ms_6_5.dxil"]).assert_prints(&[
        "Unchecked",
        "HighestShaderModel >= 6.5",
        "OPTIONS7.MeshShaderTier",
    ]);
}

#[test]
fn compare_pairs_a_shader_across_compilers_and_stripping() {
    let run = kernscope(["diff", PACKING[1], PACKING[2]]);
    run.assert_prints(&["Shader model 6.0"]);
    assert_eq!(run.status, 0, "{}", run.stdout);

    let whole = "directx/resources.cs_5_0.dxbc";
    kernscope(["diff", whole, "directx/resources.cs_5_0.stripped.dxbc"])
        .assert_prints(&["No changes"]);
}

#[test]
fn shaders_in_a_row_are_all_found_and_extracted_as_they_were() {
    let shaders = [read(PACKING[2]), read(PACKING[0])];
    let file = temporary_file(shaders.concat());
    let out = folder(&[]);
    let run = kernscope(["extract".as_ref(), file.path(), "-o".as_ref(), out.path()]);
    let saved: Vec<_> = run
        .stdout
        .lines()
        .map(|path| std::fs::read(path).unwrap())
        .collect();
    assert_eq!(saved, shaders);
}

#[test]
fn damaged_bitcode_costs_the_names_and_not_the_shader() {
    let mut bytes = read("directx/resources.cs_6_6.dxil");
    let whole = report(&bytes).json()["modules"][0].take();
    for tag in [b"STAT", b"DXIL"] {
        let (start, size) = part(&bytes, tag);
        bytes[start + 40..start + size].fill(0xff);
        let run = report(&bytes);
        assert_eq!(run.status, 1);
        let module = &run.json()["modules"][0];
        assert_eq!(places(module), places(&whole));
        assert_eq!(module["bindings"][0]["name"], Value::Null);
        assert_eq!(
            module["kernels"][0]["required_workgroup_size"],
            json!([8, 4, 3])
        );
        assert_eq!(module["capabilities"], whole["capabilities"]);
    }
}

#[test]
fn a_count_in_the_bitstream_is_not_trusted() {
    // A module block whose first record claims 2⁴⁰ operands.
    let claim = [
        0x42, 0x43, 0xc0, 0xde, 0x21, 0x0c, 0, 0, 4, 0, 0, 0, 0x0b, 0x40, 0x10, 0x04, 0x41, 0x10,
        0x04, 0x03, 0, 0, 0, 0, 0, 0, 0, 0,
    ];
    let mut bytes = read(PACKING[2]);
    let (start, _) = part(&bytes, b"STAT");
    bytes[start + 24..][..claim.len()].copy_from_slice(&claim);
    let run = report(&bytes);
    assert!(
        run.stdout.contains("the bitcode is cut short"),
        "{}",
        run.stdout
    );
    assert_eq!(run.json()["modules"][0]["kernels"][0]["name"], "transform");
}

/// The general mutation test favours a file's two ends, and these parts lie between them.
#[test]
fn changed_parts_never_panic() {
    let mut random = Rng::with_seed(24);
    for (file, tag) in [
        ("directx/widths.cs_6_6.dxil", b"STAT"),
        ("directx/rays.lib_6_6.dxil", b"STAT"),
        ("directx/rays.lib_6_6.dxil", b"RDAT"),
        ("directx/resources.cs_5_0.dxbc", b"RDEF"),
        ("directx/spaces.ps_5_1.stripped.dxbc", b"SHEX"),
        ("directx/spaces.ps_6_1.dxil", b"RTS0"),
    ] {
        let original = read(file);
        let (start, size) = part(&original, tag);
        for _ in 0..10 * crate::mutation::rounds() {
            let mut bytes = original.clone();
            for _ in 0..random.usize(1..4) {
                bytes[start + random.usize(..size)] ^= 1 << random.u8(..8);
            }
            crate::mutation::exercise::read(&bytes);
        }
    }
}
