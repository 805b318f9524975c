//! What the fields of a kernel descriptor mean. The order of each list of modes is that of the
//! enumerations in LLVM's `AMDHSAKernelDescriptor.h`.

pub const REGISTER_MEANING: &str = "A hardware register, whose bits hold fields of this list";

const ROUNDING_MODES: [&str; 4] = [
    "Rounds to the nearest even value",
    "Rounds toward +infinity",
    "Rounds toward -infinity",
    "Rounds toward zero",
];
const DENORMAL_MODES: [&str; 4] = [
    "Flushes denormal inputs and results to zero",
    "Flushes denormal results to zero, and keeps denormal inputs",
    "Flushes denormal inputs to zero, and keeps denormal results",
    "Keeps denormal inputs and results",
];
const WORK_ITEM_IDS: [&str; 3] = [
    "The wave gets the work-item ID in x",
    "The wave gets the work-item IDs in x and y",
    "The wave gets the work-item IDs in x, y and z",
];

/// `key` is a field of [`crate::model::Descriptor`].
pub fn meaning(key: &str, value: u64) -> Option<&'static str> {
    let by_value = |meanings: &[&'static str]| meanings.get(usize::try_from(value).ok()?).copied();
    match key {
        "float_round_mode_32" | "float_round_mode_16_64" => by_value(&ROUNDING_MODES),
        "float_denorm_mode_32" | "float_denorm_mode_16_64" => by_value(&DENORMAL_MODES),
        "system_vgpr_workitem_id" => by_value(&WORK_ITEM_IDS),
        "wavefront_size32" => by_value(&["The bit for wave32 is not set", "Runs in wave32 mode"]),
        "workgroup_processor_mode" => by_value(&[
            "CU mode: a workgroup runs on one compute unit",
            "WGP mode: a workgroup can use both compute units of a workgroup processor",
        ]),
        "tg_split" => by_value(&[
            "A workgroup's waves run on one compute unit",
            "A workgroup's waves can run on different compute units",
        ]),
        "enable_private_segment" => by_value(&[
            "No scratch memory is set up",
            "Scratch memory is set up for each wave",
        ]),
        "uses_dynamic_stack" => by_value(&[
            "The stack is not marked as dynamic",
            "The stack can outgrow private_segment_fixed_size",
        ]),
        _ => quantity(key),
    }
}

fn quantity(key: &str) -> Option<&'static str> {
    Some(match key {
        "group_segment_fixed_size" => "Bytes of static LDS per workgroup",
        "private_segment_fixed_size" => "Bytes of scratch memory per work-item",
        "kernarg_size" => "Bytes of kernel arguments; 0 can mean that it is not stated",
        "next_free_vgpr" => "VGPRs per work-item, rounded up to the descriptor's granule",
        "next_free_sgpr" => "SGPRs per wave, rounded up to the descriptor's granule",
        "accum_offset" => "Where the AGPRs start in the unified register file",
        "system_sgpr_workgroup_id_x" => "Whether the wave gets the workgroup ID in x",
        "system_sgpr_workgroup_id_y" => "Whether the wave gets the workgroup ID in y",
        "system_sgpr_workgroup_id_z" => "Whether the wave gets the workgroup ID in z",
        "system_sgpr_workgroup_info" => "Whether the wave gets an SGPR of workgroup information",
        "user_sgpr_count" => "SGPRs that the launch fills, from s0 on; see User SGPRs",
        "user_sgpr_kernarg_preload_length" => "Dwords of arguments that are preloaded into SGPRs",
        "user_sgpr_kernarg_preload_offset" => "The first dword of the arguments that is preloaded",
        _ => return None,
    })
}
