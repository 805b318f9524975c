//! Finding a member by its name, and a name by its offset.

use kernscope::answers::block::Block;
use kernscope::answers::layout::ByteMap;
use kernscope::export::link::SharedLayout;
use kernscope::model::{Member, Module};

use crate::support::{corpus, kernscope, samples};

const HIP_SAMPLE: &str = "../../www/samples/hip-kernels-gfx90a.hsaco";

fn modules(file: &std::path::Path) -> Vec<Module> {
    let report = kernscope(["--json".as_ref(), file.as_os_str()]).json();
    serde_json::from_value(report["modules"].clone()).unwrap()
}

fn arguments(file: &str, name: &str) -> ByteMap {
    let module = modules(&corpus(file)).remove(0);
    let mut kernels = module.kernels.iter();
    ByteMap::of_arguments(kernels.find(|kernel| kernel.name.contains(name)).unwrap())
}

fn frame() -> ByteMap {
    let module = modules(&corpus("layouts/mat.spv")).remove(0);
    let mut buffers = module.constant_buffers.iter();
    ByteMap::of_buffer(buffers.find(|buffer| buffer.title() == "frame").unwrap())
}

fn said(map: &ByteMap, text: &str) -> String {
    match map.look_up(text) {
        Ok(found) => format!("{} {}", found.offset, found.name),
        Err(error) => error.to_string(),
    }
}

#[test]
fn an_exact_name_wins_over_one_that_ends_with_it() {
    let gemm = arguments("layouts/find.hsaco", "gemm");
    assert_eq!(said(&gemm, "n"), "24 n");
    assert_eq!(said(&gemm, "b"), "40 b");
    let shade = arguments("layouts/find.hsaco", "shade");
    assert_eq!(said(&shade, "size"), "332 p.size");
    assert_eq!(said(&shade, "P->W;"), "340 p.w");
    assert_eq!(
        said(&shade, "lights[15].pos[2]"),
        "312 scene.lights[15].pos[2]"
    );
    assert_eq!(said(&shade, "lights[16]"), "scene.lights has 16 elements");
}

#[test]
fn any_element_of_a_long_array_is_found_both_ways_and_also_in_a_link() {
    let layout = SharedLayout {
        dump: None,
        title: String::new(),
        note: None,
        predicted: false,
        map: frame(),
    };
    let linked = SharedLayout::from_link(&layout.to_link().unwrap()).unwrap();
    for text in ["lights[5].range", "frame.lights[5].range", "124"] {
        assert_eq!(said(&linked.map, text), "124 lights[5].range");
    }
    assert_eq!(said(&linked.map, "28"), "28 padding");
    assert_eq!(said(&linked.map, "eye.z"), "24 eye.z");
    assert!(linked.map.look_up("eye.time").is_err());
}

#[test]
fn bit_fields_are_found_at_their_first_byte_and_inherited_members_without_their_base() {
    let step = arguments(HIP_SAMPLE, "step");
    assert_eq!(said(&step, "flags.bias"), "48 flags.bias");
    assert_eq!(said(&step, "flags.wrap"), "48 flags.wrap");
    assert_eq!(said(&step, "48"), "48 flags.mode, flags.wrap, flags.bias");
    assert_eq!(said(&step, "49"), "49 flags.bias");
    let shapes = arguments(HIP_SAMPLE, "shapes");
    assert_eq!(said(&shapes, "derived.id"), "8 derived.id");
    assert_eq!(said(&shapes, "2"), "2 word.i, word.f, word.bytes[2]");
}

/// The full name and offset of each innermost member, in the last element of every array.
fn leaves(members: &[Member], outer: &str, base: u64, all: &mut Vec<(String, u64)>) {
    for (index, member) in members.iter().enumerate() {
        let own = member.name.clone().unwrap_or(format!("member {index}"));
        let mut name = format!("{outer}{own}");
        let mut offset = base + member.offset;
        for dimension in &member.dimensions {
            let Some(last) = dimension.length.unwrap_or(100_000).checked_sub(1) else {
                return;
            };
            name += &format!("[{last}]");
            offset += last * dimension.stride;
        }
        if !member.members.is_empty() {
            leaves(&member.members, &format!("{name}."), offset, all);
        } else if member.size != Some(0) {
            all.push((name, offset));
        }
    }
}

#[test]
fn every_member_of_every_sample_is_found_by_its_name_and_by_its_offset() {
    let mut checked = 0;
    for module in samples().iter().flat_map(|sample| modules(sample)) {
        let kernels = || module.kernels.iter();
        let own_buffers = kernels().flat_map(|kernel| &kernel.constant_buffers);
        let buffers = own_buffers.chain(&module.constant_buffers);
        let of_buffers = buffers.map(|buffer| (ByteMap::of_buffer(buffer), buffer.members.clone()));
        let with_slots = kernels().filter(|kernel| {
            kernel
                .payload
                .as_ref()
                .is_some_and(|payload| !payload.slots.is_empty())
        });
        let of_payloads = with_slots.map(|kernel| {
            let block = Block::of_kernel(kernel).remove(0);
            (ByteMap::of_arguments(kernel), block.content.members)
        });
        for (map, members) in of_buffers.chain(of_payloads) {
            let mut all = Vec::new();
            leaves(&members, "", 0, &mut all);
            for (name, offset) in &all {
                let by_name = map
                    .look_up(name)
                    .unwrap_or_else(|error| panic!("{name}: {error}"));
                // A few hidden arguments share a name.
                let first = all.iter().find(|(other, _)| other == name).unwrap();
                assert_eq!(by_name.offset, first.1, "{name}");
                let by_offset = said(&map, &offset.to_string());
                assert!(by_offset.contains(&by_name.name), "{name}: {by_offset}");
                assert_eq!(map.look_up(&by_name.name).unwrap(), by_name);
                checked += 1;
            }
        }
    }
    assert!(checked > 4000, "{checked}");
}
