//! The capability tables against the vendors' compilers.

use kernscope::answers::catalog::requirements::requirements;
use kernscope::answers::portability::{GUARANTEES, Guarantee};
use kernscope::arch::amd_processors::PROCESSORS;
use kernscope::arch::cores::Design;
use kernscope::arch::gpu::{Gpu, Vendor};
use kernscope::arch::matrix::{Capability, Cell, Matrix};
use kernscope::arch::spirv::Api;
use kernscope::native::Opened;
use serde_json::{Map, Value};

use crate::support::{corpus, kernscope, read};

fn answers(name: &str) -> Map<String, Value> {
    let mut table: Map<_, _> =
        serde_json::from_slice(&read(&format!("capabilities/{name}.json"))).unwrap();
    table.retain(|key, _| !key.starts_with('_'));
    table
}

#[test]
fn the_matrix_has_the_compilers_cells_and_no_others() {
    let expected: Map<_, _> = ["amd", "nvidia", "intel"]
        .into_iter()
        .flat_map(answers)
        .collect();
    let cell_count: usize = expected
        .values()
        .map(|cells| cells.as_object().unwrap().len())
        .sum();
    assert_eq!(cell_count, 6468);
    let actual = kernscope(["capabilities"]).json();
    for (target, cells) in &expected {
        assert_eq!(&actual[target], cells, "{target}");
    }
    assert_eq!(actual.as_object().unwrap().len(), expected.len());
}

#[test]
fn the_tables_of_gpus_agree_with_themselves_and_with_the_compilers() {
    for (target, cells) in ["amd", "nvidia", "intel"].into_iter().flat_map(answers) {
        let gpu = Gpu::named(&target).unwrap();
        let core = gpu.core.unwrap();
        match core.design {
            Design::Amd(_) => assert_eq!(cells["MaxLdsSize"], core.group_shared_bytes, "{target}"),
            Design::Nvidia(sm) => {
                assert_eq!(cells["max_threads_per_sm"], 32 * sm.warps, "{target}");
                assert_eq!(cells["max_blocks_per_sm"], sm.blocks, "{target}");
            }
            Design::Intel(_) => {
                let version = cells["ip_version"].as_str().unwrap();
                assert!(version.starts_with(&format!("{}.", gpu.ip)), "{target}");
            }
        }
    }
}

#[test]
fn every_amd_processor_since_gcn_has_a_row_and_its_family_has_one() {
    for processor in PROCESSORS {
        if processor.name.starts_with("gfx") {
            let gpu = Gpu::named(processor.name).expect(processor.name);
            assert!(gpu.family.is_empty() || Gpu::named(gpu.family).is_some());
        }
    }
    assert_eq!(Gpu::named("gfx1250").unwrap().family, "gfx12-5-generic");
}

fn rows_matching(vendor: Vendor, filter: &str) -> Vec<&'static Capability> {
    let rows = Matrix::of(vendor).capabilities.iter();
    rows.filter(|row| row.matches(filter)).collect()
}

#[test]
fn a_gpus_column_names_the_target_that_a_capability_needs() {
    let matrix = Matrix::of(Vendor::Nvidia);
    let columns = matrix.gpu_columns();
    for (target, name, has_it, needs) in [
        ("sm_120", "mma_f8f6f4", true, Some("sm_120a")),
        ("sm_90", "wgmma", true, Some("sm_90a")),
        ("sm_120", "wgmma", false, None),
        ("sm_90", "bulk_copy", true, None),
    ] {
        let column = columns
            .iter()
            .find(|column| column.gpu.target.as_str() == target);
        let cell = matrix.gpu_cell(rows_matching(Vendor::Nvidia, name)[0], *column.unwrap());
        assert_eq!(cell.best, Cell::Flag(has_it), "{name} on {target}");
        assert_eq!(cell.needs.map(|needed| needed.target), needs);
    }
}

#[test]
fn gfx1250_has_an_answer_in_every_row_about_fp8() {
    let table = kernscope(["capabilities", "gfx1250"]).json();
    assert_eq!(table["gfx1250"]["HasWMMA_f32_16x16x64_f8"], true);
    for row in rows_matching(Vendor::Amd, "FP8") {
        assert!(table["gfx1250"][row.name].is_boolean(), "{}", row.name);
    }
}

#[test]
fn the_filter_matches_the_starts_of_words() {
    for (vendor, filter, expected) in [
        (Vendor::Nvidia, "TMA", &["bulk_copy"][..]),
        (Vendor::Nvidia, " (tma) ", &["bulk_copy"]),
        (Vendor::Nvidia, "setmax", &["setmaxnreg"]),
        (
            Vendor::Nvidia,
            "FP4",
            &[
                "mma_f8f6f4",
                "tcgen05",
                "tcgen05_f8f6f4",
                "tcgen05_fp4",
                "fp4_convert",
            ],
        ),
        (Vendor::Amd, "ldssize", &["MaxLdsSize"]),
        (Vendor::Amd, "16×16×64", &["HasWMMA_f32_16x16x64_f8"]),
        (Vendor::Intel, "é", &[]),
    ] {
        let rows = rows_matching(vendor, filter);
        let names: Vec<_> = rows.iter().map(|row| row.name).collect();
        assert_eq!(names, expected, "{filter}");
    }
}

#[test]
fn arguments_have_cudas_documented_limits() {
    let limits = ["sm_61", "sm_70", "gfx942"]
        .map(|target| Gpu::named(target).unwrap().most_argument_bytes());
    assert_eq!(limits, [Some(4096), Some(32_764), None]);
}

#[test]
fn spirv_is_held_against_what_enables_it_and_what_is_guaranteed() {
    let files = [
        "capabilities/demanding.spv",
        "spirv/vulkan/matrices.spv",
        "spirv/opencl/groups.spv",
    ]
    .map(corpus);
    let opened = Opened::new(&files, kernscope::format::ReadOptions::ROWS);
    let catalog = &opened.session.catalog;
    let needed = requirements(catalog);
    let users = |name, api| {
        needed
            .iter()
            .find(|it| (it.name.as_str(), it.api) == (name, api))
            .unwrap()
            .modules
            .len()
    };
    assert_eq!(
        [
            users("Float16", Api::Vulkan),
            users("Shader", Api::Vulkan),
            users("Kernel", Api::OpenCl)
        ],
        [1, 2, 1]
    );
    assert!(Api::Vulkan.choices("Float16")[0].starts_with("shaderFloat16 (Vulkan 1.2"));
    assert_eq!(Api::OpenCl.choices("Float16"), ["cl_khr_fp16"]);
    assert_eq!(Api::Vulkan.choices("1.6"), ["Vulkan 1.3"]);
    assert!(
        Api::Vulkan.choices("CooperativeMatrixReductionsEXT")[0]
            .starts_with("cooperativeMatrixReductions")
    );
    assert!(Api::Vulkan.choices("Kernel").is_empty());

    let above = |it: &Guarantee| {
        it.uses(catalog)
            .map(|used| used.1)
            .filter(|&n| n > it.minimum)
            .collect::<Vec<_>>()
    };
    assert_eq!(GUARANTEES.each_ref().map(above), [[132], [256]]);
}
