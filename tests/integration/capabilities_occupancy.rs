//! Occupancy against HIP, llc and cuda_occupancy.h, and the advice that goes with it.

use itertools::Itertools;
use kernscope::answers::occupancy::{Demand, Launch};
use kernscope::answers::row::Row;
use kernscope::arch::cores::Design;
use kernscope::model::{Descriptor, Format, Kernel, Module, Resources};
use serde_json::Value;

use crate::support::{kernscope, read, temporary_file};

fn rows(name: &str) -> Vec<Value> {
    let table: Value = serde_json::from_slice(&read(&format!("capabilities/{name}.json"))).unwrap();
    table["rows"].as_array().unwrap().clone()
}

fn number(row: &Value, key: &str) -> u64 {
    row[key].as_u64().unwrap()
}

fn kernel_demand(format: Format, target: &str, kernel: &Kernel) -> Demand {
    // Until it is linked, a cubin's shared size is the kernel's own.
    let module = Module {
        target: Some(target.into()),
        relocatable: true,
        ..Module::new(format)
    };
    Demand::of(&module, &Row::of(&module, 0, kernel)).unwrap()
}

fn demand(format: Format, target: &str, resources: Resources) -> Demand {
    let kernel = Kernel {
        resources,
        ..Kernel::default()
    };
    kernel_demand(format, target, &kernel)
}

fn cubin(target: &str, registers: u64) -> Demand {
    let resources = Resources {
        registers: Some(registers),
        ..Resources::default()
    };
    demand(Format::Cubin, target, resources)
}

fn zebin(target: &str, registers: u64, shared_kib: u64) -> Demand {
    let resources = Resources {
        registers: Some(registers),
        shared_bytes: Some(shared_kib << 10),
        subgroup_size: Some(16),
        ..Resources::default()
    };
    demand(Format::Zebin, target, resources)
}

/// The kernel of a row of AMD's tables.
fn amd_demand(row: &Value) -> Demand {
    let resources = Resources {
        vgprs: row["vgprs"].as_u64(),
        sgprs: row["sgprs"].as_u64(),
        shared_bytes: row["lds"].as_u64(),
        subgroup_size: row["wave_size"].as_u64(),
        compute_unit_mode: row["compute_unit_mode"] == true,
        ..Resources::default()
    };
    demand(Format::AmdHsa, row["target"].as_str().unwrap(), resources)
}

/// A kernel for gfx942 whose metadata counts 16 SGPRs and `vgprs`.
fn described(vgprs: u64, next_free_vgpr: u32, next_free_sgpr: u32) -> Demand {
    let kernel = Kernel {
        resources: Resources {
            vgprs: Some(vgprs),
            sgprs: Some(16),
            subgroup_size: Some(64),
            ..Resources::default()
        },
        descriptor: Some(Descriptor {
            next_free_vgpr: Some(next_free_vgpr),
            next_free_sgpr: Some(next_free_sgpr),
            ..Descriptor::default()
        }),
        ..Kernel::default()
    };
    kernel_demand(Format::AmdHsa, "gfx942", &kernel)
}

fn launch(group_size: u64) -> Launch {
    Launch {
        group_size,
        dynamic_shared_bytes: 0,
    }
}

/// The occupancy in the command's table, for the first kernel that `filter` leaves.
fn listed_occupancy(file: &str, filter: &str) -> String {
    let run = kernscope(["--filter", filter, file]);
    let (headings, fields) = run.stdout.lines().next_tuple().unwrap();
    let mut columns = headings.split_whitespace().zip(fields.split_whitespace());
    let (_, percent) = columns.find(|&(name, _)| name == "occupancy").unwrap();
    percent.into()
}

#[test]
fn the_table_and_a_reopened_report_have_what_the_hardware_allocates() {
    for (file, kernel, percent) in [
        ("triton-waves", "add", "25"),
        ("tensile-gfx942.hsaco", "Cijk", "13"),
        ("lds-gfx950.hsaco", "lds32k", "50"),
        ("whole-gfx942.hsaco", "big", "38"),
        ("whole-gfx942.hsaco", "shared>0", "50"),
        ("bar-sm_103.cubin", "eight_barriers", "50"),
        ("ptl-128grf.zebin", "lookup", "80"),
        ("ptl-128grf.zebin", "registers<96", "100"),
        ("pvc-slm24k.zebin", "transpose", "31"),
    ] {
        let file = format!("verdicts/{file}");
        assert_eq!(listed_occupancy(&file, kernel), percent, "{file}");
        let report = temporary_file(kernscope(["--json", &file]).stdout);
        let reopened = listed_occupancy(report.path().to_str().unwrap(), kernel);
        assert_eq!(reopened, percent, "the report of {file}");
    }
}

#[test]
fn workgroups_are_those_that_hip_reports() {
    let rows = rows("hip-occupancy");
    assert_eq!(rows.len(), 568);
    for row in rows {
        let demand = amd_demand(&row);
        let size = number(&row, "workgroup_size");
        let Design::Amd(unit) = demand.core.design else {
            panic!("{row}");
        };
        // HIP does not know that workgroups of several waves each need one of the barriers.
        let most = if size > demand.lanes {
            unit.groups
        } else {
            u64::MAX
        };
        let groups = demand.at(launch(size)).unwrap().groups;
        assert_eq!(groups, number(&row, "blocks").min(most), "{row}");
    }
}

#[test]
fn waves_are_those_that_llc_reports_unless_hip_gives_fewer() {
    let (below, agreeing): (Vec<_>, Vec<_>) = rows("hip-occupancy")
        .into_iter()
        .partition(|row| row["below_llc"].is_string());
    let reasons = below.iter().counts_by(|row| row["below_llc"].as_str());
    let expected = [
        (Some("rounded LDS"), 22),
        (Some("rounded SGPRs"), 3),
        (Some("whole workgroups"), 22),
    ];
    assert_eq!(reasons, expected.into());

    // HIP does not run on GFX7. There, llc is the check wherever the LDS needs no rounding.
    let without_hip = rows("amd-occupancy")
        .into_iter()
        .filter(|row| row["target"] == "gfx700" && number(row, "lds").is_multiple_of(512));
    for row in agreeing.into_iter().chain(without_hip) {
        let demand = amd_demand(&row);
        let size = number(&row, "workgroup_size");
        let waves = demand.at(launch(size)).unwrap().groups * size.div_ceil(demand.lanes);
        let simds = if demand.compute_unit_mode { 2 } else { 4 };
        assert_eq!(waves.div_ceil(simds), row["waves_per_simd"], "{row}");
    }
}

#[test]
fn blocks_are_those_that_cuda_occupancy_h_reports() {
    let rows = [rows("nvidia-occupancy"), rows("nvidia-barriers")].concat();
    assert_eq!(rows.len(), 365);
    for row in rows {
        let resources = Resources {
            registers: row["registers"].as_u64(),
            shared_bytes: row["shared"].as_u64(),
            barriers: row["barriers"].as_u64(),
            ..Resources::default()
        };
        let demand = demand(Format::Cubin, row["target"].as_str().unwrap(), resources);
        let occupancy = demand.at(launch(number(&row, "block_size")));
        let blocks = occupancy.map_or(0, |occupancy| occupancy.groups);
        assert_eq!(blocks, row["blocks_per_sm"], "{row}");
    }
}

#[test]
fn the_descriptor_overrules_the_metadata_and_that_is_said() {
    assert_eq!(
        described(6, 176, 16).descriptor_note().unwrap(),
        "The metadata counts 6 VGPRs, but the hardware allocates the 176 that the descriptor asks \
         for."
    );
    assert_eq!(
        described(6, 8, 104).verdict(launch(256)),
        "7 waves per SIMD (88%), limited by SGPRs."
    );
    assert_eq!(described(98, 104, 16).descriptor_note(), None);
}

#[test]
fn a_launch_with_too_many_registers_is_explained() {
    let demand = cubin("sm_86", 156);
    let refusal = demand.verdict(launch(512));
    for part in ["79,872", "65,536", "too many resources"] {
        assert!(refusal.contains(part), "{refusal}");
    }
    assert!(demand.at(launch(256)).is_ok());
    assert_eq!(demand.largest_group(0), Some(384));
}

#[test]
fn dynamic_shared_memory_counts_against_the_opt_in_limit() {
    let with = |dynamic_shared_bytes| Launch {
        dynamic_shared_bytes,
        ..launch(128)
    };
    let demand = cubin("sm_89", 32);
    let refusal = demand.verdict(with(131_072));
    assert!(refusal.contains("131,072 bytes of shared memory, and a block can have 101,376"));
    assert_eq!(
        demand.verdict(with(101_376)),
        "1 block per SM (8%), limited by shared memory."
    );
    assert!(demand.condition(with(101_376)).is_some());
    assert!(demand.condition(with(1024)).is_none());
}

#[test]
fn the_next_step_is_the_least_change_that_helps() {
    let amd = described(98, 104, 16);
    assert_eq!(
        amd.verdict(launch(256)),
        "4 waves per SIMD (50%), limited by VGPRs."
    );
    assert_eq!(
        amd.next_step(launch(256)).unwrap(),
        "2 fewer VGPRs would give 5 waves."
    );
    // A fifth wave on each SIMD would not hold another workgroup of 7 waves.
    assert_eq!(
        amd.verdict(launch(448)),
        "3.5 waves per SIMD (44%), limited by VGPRs."
    );
    assert_eq!(
        amd.next_step(launch(448)).unwrap(),
        "18 fewer VGPRs would give 5.25 waves."
    );
    assert_eq!(
        cubin("sm_86", 16).next_step(launch(1024)).unwrap(),
        "A block of 768 would give 100%."
    );
    assert_eq!(cubin("sm_86", 16).next_step(launch(256)), None);
}

/// The threads are those of `calculateAvailableThreadCount` in compute-runtime.
#[test]
fn intel_has_fewer_threads_at_more_registers() {
    let percent = |target, registers| {
        let demand = zebin(target, registers, 0);
        assert!(demand.terms().is_estimate);
        demand.at(launch(16)).unwrap().percent
    };
    for target in ["ptl", "nvl", "nvl-p"] {
        let percents = [96, 128, 160, 192, 256].map(|registers| percent(target, registers));
        assert_eq!(percents, [100, 80, 60, 50, 40], "{target}");
    }
    assert_eq!([percent("pvc", 128), percent("pvc", 256)], [100, 50]);
    assert_eq!([percent("cri", 256), percent("cri", 512)], [100, 50]);
}

/// The sizes are those of `alignSlmSizePerThreadGroup` in compute-runtime.
#[test]
fn intel_rounds_slm_up_to_the_sizes_of_its_generation() {
    for (target, kib, groups) in [
        ("dg2", 17, 128 / 32),
        ("pvc", 17, 128 / 24),
        ("bmg", 9, 128 / 16),
        ("ptl", 24, 128 / 24),
        ("nvl-p", 9, 192 / 9),
        ("nvl-p", 33, 192 / 48),
        ("cri", 65, 384 / 96),
    ] {
        let occupancy = zebin(target, 128, kib).at(launch(16)).unwrap();
        assert_eq!(occupancy.groups, groups, "{kib} KiB on {target}");
    }
}

#[test]
fn the_table_assumes_the_bounded_block_size() {
    // 10 blocks of 192 threads fill 60 of 64 warps. The other kernels fill the SM at 256.
    let file = "nvidia/resources-sm_90-cuda132.cubin";
    assert_eq!(listed_occupancy(file, "calls"), "94");
    kernscope(["--filter", "occupancy<100", file]).assert_prints(&["calls", "1 matching"]);
}

#[test]
fn no_amount_from_a_file_or_a_user_overflows() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut amount = || {
        if random.bool() {
            random.u64(..300)
        } else {
            u64::MAX >> random.u32(..64)
        }
    };
    for _ in 0..300 {
        for (format, target) in [
            (Format::AmdHsa, "gfx1100"),
            (Format::AmdHsa, "gfx942"),
            (Format::Cubin, "sm_90"),
            (Format::Zebin, "dg2"),
        ] {
            let resources = Resources {
                registers: Some(amount()),
                sgprs: Some(amount()),
                shared_bytes: Some(amount()),
                barriers: Some(amount()),
                subgroup_size: Some(amount().max(1)),
                ..Resources::default()
            };
            let demand = demand(format, target, resources);
            let launch = Launch {
                group_size: amount(),
                dynamic_shared_bytes: amount(),
            };
            let is_refused = demand.verdict(launch).starts_with("It cannot launch");
            let has_advice = demand.next_step(launch).is_some();
            match demand.at(launch) {
                Ok(occupancy) => assert!(!is_refused && occupancy.percent <= 100),
                Err(_) => assert!(is_refused && !has_advice),
            }
        }
    }
}
