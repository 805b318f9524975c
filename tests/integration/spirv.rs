//! What SPIR-V modules show beyond the vendors' tools. The expected values follow from the sources
//! and the specifications.

use kernscope::model::{Action, Buffer, BufferKind, Detail, Fact, Member, Module, RemarkKind};
use serde_json::json;

use crate::spirv_words;
use crate::support::{self, corpus, kernscope};

fn detail(name: &str) -> Detail {
    support::detail(&corpus(&format!("spirv/{name}.spv")), 0)
}

fn module(name: &str) -> Module {
    detail(name).module
}

fn block<'a>(module: &'a Module, name: &str) -> &'a Buffer {
    module
        .constant_buffers
        .iter()
        .find(|buffer| buffer.name.as_deref() == Some(name))
        .unwrap()
}

fn member<'a>(buffer: &'a Buffer, name: &str) -> &'a Member {
    buffer
        .members
        .iter()
        .find(|member| member.name.as_deref() == Some(name))
        .unwrap()
}

fn names(members: &[Member]) -> Vec<&str> {
    members
        .iter()
        .map(|member| member.name.as_deref().unwrap_or(""))
        .collect()
}

#[test]
fn std140_says_which_rule_made_each_gap() {
    let module = module("vulkan/gaps");
    let [eye, fade, weights] =
        ["eye", "fade", "weights"].map(|name| member(block(&module, "scene"), name));
    assert_eq!(
        (eye.offset, eye.gap_note.as_deref()),
        (32, Some("std140 aligns a vec3 to 16"))
    );
    assert_eq!(
        (fade.offset, fade.note.as_deref()),
        (44, Some("fits in the tail of eye"))
    );
    assert_eq!(
        (
            weights.type_name.as_deref(),
            weights.size,
            weights.element_size
        ),
        (Some("float[5]"), Some(80), Some(4))
    );
    assert_eq!(
        weights.stride_note.as_deref(),
        Some("std140 aligns each array element to 16")
    );
}

#[test]
fn a_storage_block_has_a_stride_for_each_dimension_and_a_tail() {
    let module = module("vulkan/gaps");
    let grid = block(&module, "grid");
    let dimensions = |name| {
        member(grid, name)
            .dimensions
            .iter()
            .map(|dimension| (dimension.length, dimension.stride))
            .collect::<Vec<_>>()
    };
    assert_eq!(dimensions("s1"), [(Some(2), 48), (Some(3), 16)]);
    assert_eq!(dimensions("rest"), [(None, 16)]);
    assert_eq!(
        (member(grid, "s2").offset, grid.size, grid.writable),
        (96, Some(112), Some(true))
    );
    assert_eq!(
        member(grid, "rest").gap_note.as_deref(),
        Some("std140 rounds the size of s2 up to a multiple of 16")
    );
}

#[test]
fn a_block_fits_the_rules_that_give_its_offsets() {
    let layouts = module("vulkan/layouts");
    for (name, rule) in [("u140", "std140"), ("s430", "std430"), ("tight", "scalar")] {
        assert_eq!(block(&layouts, name).packing, [rule]);
    }
    let matrices = module("vulkan/matrices");
    assert!(block(&matrices, "Matrices").packing.is_empty());
    assert_eq!(
        member(block(&matrices, "Matrices"), "late")
            .gap_note
            .as_deref(),
        Some("an explicit offset")
    );
    let rows = member(block(&matrices, "Matrices"), "rows");
    assert_eq!(
        (rows.type_name.as_deref(), rows.matrix_vectors),
        (Some("mat2x3"), Some(3))
    );
    assert_eq!(rows.scalar.unwrap().components, 2);
}

#[test]
fn only_directx_puts_a_float_in_the_last_row_of_a_matrix() {
    assert_eq!(
        block(&module("vulkan/tail"), "Tail").packing,
        ["std140", "std430"]
    );
    let mut words = spirv_words::read("vulkan/tail");
    // OpMemberDecorate _ 1 Offset 48
    let offset = words
        .windows(3)
        .position(|operands| operands == [1, 35, 48])
        .unwrap()
        + 2;
    words[offset] = 44;
    let module = support::detail(spirv_words::saved(&words).path(), 0).module;
    assert_eq!(block(&module, "Tail").packing, ["DirectX"]);
    assert_eq!(
        member(block(&module, "Tail"), "f").note.as_deref(),
        Some("fits in the tail of m")
    );
}

#[test]
fn sizes_that_depend_on_specialisation_say_so() {
    let tile = &detail("vulkan/gaps").kernel.unwrap().workgroup_variables[0];
    assert_eq!(
        (tile.type_name.as_deref(), tile.size, tile.specialized),
        (Some("float[56]"), Some(224), true)
    );
    let module = module("vulkan/arrays.builtin_size");
    assert!(block(&module, "filt").specialized && !block(&module, "particles").specialized);
    let specialized = module.bindings.iter().filter(|binding| binding.specialized);
    assert_eq!(
        specialized
            .map(|binding| binding.type_name.as_deref())
            .collect::<Vec<_>>(),
        [Some("sampler2D[5]")]
    );
    let note = member(block(&module, "overlap"), "next").note.as_deref();
    assert_eq!(
        note,
        Some("overlaps grown, whose length is a specialisation constant")
    );
}

#[test]
fn references_lead_to_buffers_of_their_own() {
    let module = module("vulkan/references");
    assert_eq!(
        member(block(&module, "push"), "root").points_to.as_deref(),
        Some("Node")
    );
    let node = block(&module, "Node");
    assert_eq!((node.kind, node.size), (BufferKind::Reference, Some(24)));
    assert_eq!(member(node, "left").points_to, node.type_name);
}

#[test]
fn a_shader_record_and_a_debug_format_are_listed() {
    let module = module("vulkan/record");
    let record = block(&module, "record");
    assert_eq!(
        (record.kind, names(&record.members)),
        (BufferKind::ShaderRecord, vec!["material", "tint"])
    );
    assert_eq!(module.printf[0].format, "material %u");
}

#[test]
fn members_of_an_interface_block_take_the_next_locations() {
    let report = kernscope(["--json", "spirv/vulkan/interface.spv"]).json();
    let kernel = &report["modules"][0]["kernels"][0];
    assert_eq!(
        kernel["inputs"][0],
        json!({"name": "packed_ids", "type_name": "uvec2", "location": 0, "component": 2,
            "vectors": [{"scalar": {"kind": "unsigned", "size": 4, "components": 2}, "count": 1}]})
    );
    let locations: Vec<_> = (0..4)
        .map(|index| &kernel["outputs"][index]["location"])
        .collect();
    assert_eq!(locations, [1, 4, 6, 8]);
    assert_eq!(
        kernel["outputs"][4],
        json!({"name": "gl_Position", "type_name": "vec4", "built_in": "Position", "in_block": true})
    );
}

#[test]
fn a_kernel_struct_explains_its_padding() {
    let kernel = detail("opencl/groups").kernel.unwrap();
    let packed = &kernel.args[2];
    let padded = &kernel.args[3];
    assert!(
        packed.note.is_none()
            && packed
                .members
                .iter()
                .all(|member| member.gap_note.is_none())
    );
    assert_eq!(
        padded.members[1].gap_note.as_deref(),
        Some("OpenCL C aligns a long to 8")
    );
    assert_eq!(
        padded.note.as_deref(),
        Some("OpenCL C rounds a struct's size up to its alignment, 8")
    );
}

#[test]
fn a_type_name_is_derived_for_the_view_but_not_for_the_report() {
    let path = "spirv/opencl/pointers.llvm15.32bit.spv";
    assert!(
        kernscope(["--json", path]).json()["modules"][0]["kernels"][0]["args"][0]["type_name"]
            .is_null()
    );
    assert_eq!(
        detail("opencl/pointers.llvm15.32bit").kernel.unwrap().args[0]
            .type_name
            .as_deref(),
        Some("float*")
    );
}

#[test]
fn small_constants_show_their_values() {
    let module = module("opencl/constants.llvm15");
    assert_eq!(
        block(&module, "weights").note.as_deref(),
        Some("= {1.0, 4.0, 6.0, 4.0, 1.0}")
    );
    assert_eq!(
        block(&module, ".str.2").note.as_deref(),
        Some(r#"= "text""#)
    );
}

#[test]
fn clspv_blocks_are_named_after_their_arguments() {
    let mapped = module("clspv/mapped");
    let pushed: Vec<_> = mapped
        .constant_buffers
        .iter()
        .filter(|buffer| buffer.kind == BufferKind::PushConstant)
        .collect();
    assert_eq!(
        pushed
            .iter()
            .map(|buffer| buffer.used_by.clone().unwrap())
            .collect::<Vec<_>>(),
        [[0], [1]]
    );
    assert_eq!(
        names(&pushed[0].members[0].members)[..6],
        ["factor", "", "", "", "region", "region+4"]
    );
    let bindings: Vec<_> = mapped
        .bindings
        .iter()
        .map(|binding| binding.name.as_deref().unwrap())
        .collect();
    assert_eq!(bindings, ["data", "table", "from", "to", "how"]);

    let implicit = module("clspv/implicit");
    let members = &implicit.constant_buffers[0].members;
    assert_eq!(
        (names(members), members[0].implicit, members[1].implicit),
        (vec!["global_offset", "step"], true, false)
    );
    assert_eq!(block(&implicit, "constant_data").size, Some(14));
    assert_eq!(
        (
            implicit.printf[0].id,
            implicit.printf[0].arg_sizes.as_deref()
        ),
        (Some(1), Some(&[4][..]))
    );
}

#[test]
fn facts_are_in_the_specifications_words() {
    let detail = detail("vulkan/arrays.local_size_id");
    assert!(
        detail
            .module
            .facts
            .contains(&Fact::new("Memory model", "GLSL450"))
    );
    let modes = Fact::group("Execution modes", vec![Fact::new("LocalSizeId", "64 2 1")]);
    assert!(detail.kernel.unwrap().facts.contains(&modes));
}

#[test]
fn only_a_faulty_cast_is_flagged() {
    let faulty = module("repair/local");
    let sound = module("repair/sound_cast");
    assert_eq!(
        (
            faulty.remarks[0].kind,
            faulty.actions.contains(&Action::Repair)
        ),
        (RemarkKind::CompilerFault, true)
    );
    assert!(sound.remarks.is_empty() && !sound.actions.contains(&Action::Repair));
}
