//! What AMD code objects show beyond their reports: reserved bytes, notes, remarks, and how far
//! damage reaches.

use std::path::Path;

use kernscope::model::{Action, Detail, RemarkKind};
use serde_json::{Value, json};

use crate::support::{corpus, fact, kernscope, patched, read, report, samples};

pub fn sample(name: &str) -> Vec<u8> {
    read(&format!("amdhsa/{name}"))
}

fn module(name: &str) -> Value {
    report(&sample(name)).json()["modules"][0].take()
}

fn detail(name: &str, kernel: usize) -> Detail {
    crate::support::detail(&corpus("amdhsa").join(name), kernel)
}

#[test]
fn the_hidden_block_is_reserved_and_explained() {
    let payload = detail("scale-v5-gfx940.hsaco", 0)
        .kernel
        .unwrap()
        .payload
        .unwrap();
    assert_eq!(
        payload
            .reserved
            .iter()
            .map(|span| (span.offset, span.size))
            .collect::<Vec<_>>(),
        [(24, 256)]
    );
    let slot = payload
        .slots
        .iter()
        .find(|slot| slot.implicit.as_deref() == Some("hidden_group_size_x"))
        .unwrap();
    assert!(
        slot.note
            .as_ref()
            .unwrap()
            .ends_with("(blockDim.x). The launcher must fill it if it is read.")
    );
}

#[test]
fn every_hidden_argument_of_every_version_has_a_meaning() {
    for name in [
        "implicit-v5-gfx803.o",
        "enqueue-v4-gfx1010.o",
        "printf-v2-gfx900-xnack.o",
    ] {
        let payload = detail(name, 0).kernel.unwrap().payload.unwrap();
        let notes: Vec<_> = payload
            .slots
            .iter()
            .filter_map(|slot| slot.note.as_deref())
            .collect();
        assert!(
            notes.len() >= 7 && !notes.iter().any(|note| note.contains("does not know")),
            "{name}: {notes:?}"
        );
    }
}

#[test]
fn preloaded_arguments_are_marked_with_their_registers() {
    let payload = detail("descriptor/preload-gfx942.hsaco", 0)
        .kernel
        .unwrap()
        .payload
        .unwrap();
    let marks: Vec<_> = payload
        .marks
        .iter()
        .map(|mark| (mark.offset, mark.size, mark.note.as_deref().unwrap()))
        .collect();
    assert_eq!(
        marks[..2],
        [(0, 8, "preloaded: s[2:3]"), (8, 4, "preloaded: s4")]
    );
    assert_eq!(marks.last(), Some(&(36, 4, "preloaded: s11")));
    assert!(payload.note.unwrap().contains("address in s[0:1]"));
}

#[test]
fn disagreements_give_both_values() {
    let remarks = detail("descriptor/assembly-gfx942.hsaco", 0)
        .kernel
        .unwrap()
        .remarks;
    assert!(
        remarks
            .iter()
            .all(|remark| remark.kind == RemarkKind::Disagreement)
    );
    let expected = [
        "The metadata gives 0 bytes of LDS, but the descriptor gives 2048.",
        "The metadata gives 512 VGPRs, but the descriptor asks for only 16.",
        "The metadata gives 96 SGPRs, but the descriptor asks for only 16.",
    ];
    assert_eq!(
        remarks
            .iter()
            .map(|remark| &remark.text)
            .collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn compiled_kernels_agree_with_their_descriptors() {
    let is_compiled = |path: &&Path| {
        path.starts_with(corpus("amdhsa")) && !path.ends_with("assembly-gfx942.hsaco")
    };
    for path in samples()
        .iter()
        .map(|path| path.as_path())
        .filter(is_compiled)
    {
        assert!(
            !kernscope(["--json".as_ref(), path])
                .stdout
                .contains("disagreement"),
            "{}",
            path.display()
        );
    }
}

#[test]
fn slots_outside_the_segment_or_on_each_other_are_remarked_on() {
    let file = patched(
        sample("descriptor/assembly-gfx942.hsaco"),
        b".offset\x20",
        b".offset\x26",
    );
    let stdout = report(&patched(file, b".offset\x10", b".offset\x0c")).stdout;
    assert!(
        stdout.contains("has 40 bytes, but argument 2 (4 bytes at 38) ends past that"),
        "{stdout}"
    );
    assert!(stdout.contains("argument 1 (8 bytes at 8) overlaps argument 3 (8 bytes at 12)"));
    assert!(
        stdout.contains("The offset of argument 3 (8 bytes at 12) is not a multiple of its size")
    );
}

#[test]
fn facts_hold_the_vendors_own_keys() {
    let Detail { module, kernel, .. } = detail("descriptor/assembly-gfx942.hsaco", 0);
    let value = |facts, path| fact(facts, path).value.as_deref().unwrap();
    let facts = kernel.unwrap().facts;
    assert_eq!(
        value(&facts, &["Metadata", ".args", "0", ".value_type"]),
        "f32"
    );
    assert_eq!(value(&facts, &["Kernel descriptor", "accum_offset"]), "12");
    assert_eq!(
        value(&facts, &["User SGPRs", "s[0:1]"]),
        "kernarg_segment_ptr"
    );
    assert_eq!(
        value(&module.facts, &["Metadata note", "amdhsa.version"]),
        "[1, 0]"
    );
    assert_eq!(module.actions, [Action::EditMetadata]);

    let old = detail("printf-v2-gfx900-xnack.o", 0);
    assert_eq!(
        value(
            &old.kernel.as_ref().unwrap().facts,
            &["Metadata", "Language"]
        ),
        "OpenCL C"
    );
    assert_eq!(old.module.actions, []);

    let pal = detail("pal/graphics-2.6-gfx900.elf", 1).kernel.unwrap();
    assert_eq!(value(&pal.facts, &["Pipeline", ".type"]), "VsPs");
    assert_eq!(
        pal.user_data[3].note.as_deref(),
        Some("The draw's vertex offset.")
    );
}

#[test]
fn a_file_without_sections_still_has_descriptors() {
    let kernel = module("scale-v6-gfx1201-no-sections.hsaco")["kernels"][0].take();
    assert_eq!(
        kernel["descriptor"]["kernarg_size"],
        kernel["payload"]["size"]
    );
    assert!(kernel["code_size"].as_u64() > Some(0));
}

#[test]
fn a_value_of_the_wrong_type_costs_only_its_kernels_metadata() {
    let run = report(&patched(
        sample("scale-v5-gfx940.hsaco"),
        b".size\x08",
        b".size\xc3",
    ));
    assert_eq!(run.status, 1);
    assert!(
        run.stderr
            .contains("kernel 0: .args: argument 0: .size: should be a whole number"),
        "{}",
        run.stderr
    );
    let kernels = run.json()["modules"][0]["kernels"].take();
    assert_eq!(kernels[0], module("scale-v5-gfx940.hsaco")["kernels"][1]);
    assert_eq!(
        (&kernels[1]["args"], &kernels[1]["payload"]["size"]),
        (&json!([]), &json!(280))
    );
}

#[test]
fn unknown_kinds_and_processors_are_kept() {
    let mut file = patched(sample("args-v5-gfx1100.hsaco"), b"by_value", b"hidden_z");
    file[48] = 0xfe; // The processor, in the low byte of `e_flags`.
    let run = report(&file);
    assert_eq!(
        (run.status, &run.json()["modules"][0]["target"]),
        (0, &json!("gfx1100"))
    );
    assert!(
        run.stderr.contains("processor 0xfe is not known") && run.stdout.contains("\"hidden_z\"")
    );
}

#[test]
fn code_for_other_abis_lists_its_entry_points() {
    let mut file = sample("pal/compute-legacy-gfx803.elf");
    file[7] = 66; // `EI_OSABI` becomes `ELFOSABI_AMDGPU_MESA3D`.
    let module = report(&file).json()["modules"][0].take();
    assert_eq!([&module["target"], &module["flavor"]], ["gfx803", "mesa"]);
    assert_eq!(
        (
            &module["kernels"][0]["name"],
            &module["kernels"][0]["code_size"]
        ),
        (&json!("_amdgpu_cs_main"), &json!(88))
    );
    assert!(module.get("code_object_version").is_none());
}
