//! IGC's kinds of kernel argument, in the order in which it places them.

use itertools::Itertools;

use self::Scope::{Automatic, Declared, EachImage, EachPointer, EachSampler, Kernel};
use super::{Order, Rules};
use crate::arch::intel_devices::Device;
use crate::model::{AddressSpace, Arg, ArgKind};

#[derive(Debug)]
pub struct Kind {
    /// IGC's name, without `IMPLICIT_`.
    pub name: &'static str,
    pub scope: Scope,
    /// The name of its slot: zebin's, or else that of its patch token.
    pub slot: Option<&'static str>,
    /// Its data parameter, without `DATA_PARAMETER_`.
    pub token: Option<&'static str>,
    /// The size and the alignment are absent where they are those of a pointer.
    size: Option<u64>,
    align: Option<u64>,
    exists: fn(Rules, &Device) -> bool,
}

/// How many of a kind there can be, and who decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The hardware and the local IDs decide. The text says how.
    Automatic(&'static str),
    Declared,
    Kernel,
    EachPointer,
    EachImage,
    EachSampler,
}

/// What follows `IMAGE_` and `BINDLESS_IMAGE_`, in IGC's order.
pub const IMAGE_SHAPES: [&str; 16] = [
    "1D",
    "1D_BUFFER",
    "2D",
    "2D_DEPTH",
    "2D_MSAA",
    "2D_MSAA_DEPTH",
    "3D",
    "CUBE",
    "CUBE_DEPTH",
    "1D_ARRAY",
    "2D_ARRAY",
    "2D_DEPTH_ARRAY",
    "2D_MSAA_ARRAY",
    "2D_MSAA_DEPTH_ARRAY",
    "CUBE_ARRAY",
    "CUBE_DEPTH_ARRAY",
];

pub const HEADER: &str = "PAYLOAD_HEADER";
pub const STACK_ID: &str = "RT_STACK_ID";
const PER_THREAD: [&str; 3] = ["R1", STACK_ID, "LOCAL_IDS"];

const fn kind(name: &'static str, scope: Scope) -> Kind {
    Kind {
        name,
        scope,
        slot: None,
        token: None,
        size: None,
        align: None,
        exists: |_, _| true,
    }
}

const fn pointer(name: &'static str, slot: &'static str) -> Kind {
    Kind {
        slot: Some(slot),
        ..kind(name, Kernel)
    }
}

const fn dwords(name: &'static str, slot: &'static str, count: u64) -> Kind {
    pointer(name, slot).sized(4 * count, 4)
}

/// A dword whose data parameter has IGC's own name for it.
const fn plain(name: &'static str, slot: &'static str) -> Kind {
    dwords(name, slot, 1).token(name)
}

impl Kind {
    const fn sized(self, size: u64, align: u64) -> Self {
        Self {
            size: Some(size),
            ..self.aligned(align)
        }
    }

    const fn aligned(self, align: u64) -> Self {
        Self {
            align: Some(align),
            ..self
        }
    }

    const fn token(self, token: &'static str) -> Self {
        Self {
            token: Some(token),
            ..self
        }
    }

    const fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    const fn only(self, exists: fn(Rules, &Device) -> bool) -> Self {
        Self { exists, ..self }
    }

    pub fn size_and_align(&self, pointer_size: u64) -> (u64, u64) {
        (
            self.size.unwrap_or(pointer_size),
            self.align.unwrap_or(pointer_size),
        )
    }

    /// For each possible instance of this kind, the argument that it belongs to, or `None` if it
    /// belongs to the kernel. Empty for a kind that the user cannot switch on or off.
    pub fn owners(&self, args: &[Arg]) -> Vec<Option<usize>> {
        if self.scope == Kernel {
            return vec![None];
        }
        let is_owner = |arg: &Arg| match self.scope {
            EachPointer => {
                arg.kind == Some(ArgKind::Pipe)
                    || matches!(
                        arg.address_space,
                        Some(AddressSpace::Global | AddressSpace::Constant)
                    )
            }
            EachImage => arg.kind == Some(ArgKind::Image),
            EachSampler => arg.kind == Some(ArgKind::Sampler),
            Automatic(_) | Declared | Kernel => false,
        };
        args.iter().positions(is_owner).map(Some).collect()
    }

    pub fn is_per_thread(&self) -> bool {
        PER_THREAD.contains(&self.name)
    }

    /// By IGC's name or its slot's, in any case.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim().to_ascii_uppercase().replace('-', "_");
        let by_slot = |kind: &&Self| {
            kind.slot
                .is_some_and(|slot| slot.eq_ignore_ascii_case(&name))
        };
        let by_name = |kind: &&Self| kind.name == name.strip_prefix("IMPLICIT_").unwrap_or(&name);
        KINDS
            .iter()
            .find(by_name)
            .or_else(|| KINDS.iter().find(by_slot))
    }
}

fn in_igc_1(rules: Rules, _: &Device) -> bool {
    rules == Rules::One
}

fn in_igc_2(rules: Rules, _: &Device) -> bool {
    rules == Rules::Two
}

fn has_no_header(rules: Rules, device: &Device) -> bool {
    !has_header(rules, device)
}

fn has_header(rules: Rules, device: &Device) -> bool {
    rules == Rules::One || inline_size(device).is_none()
}

fn in_igc_2_on_xe3p(rules: Rules, device: &Device) -> bool {
    rules == Rules::Two && device.core.name == "xe3p"
}

/// The bytes of inline data, on a device whose kernels load their own payload.
pub fn inline_size(device: &Device) -> Option<u64> {
    match device.core.name {
        "gen8" | "gen9" | "gen11" | "gen12lp" => None,
        "xe-hpc" => Some(0),
        "xe3p" => Some(64),
        _ => Some(32),
    }
}

/// The INDIRECT order of IGC 1.x, with the later kinds where 2.x has them.
pub const KINDS: &[Kind] = &[
    kind(
        "R0",
        Automatic("always present: the thread header, with the work-group ID"),
    ),
    kind(
        "R1",
        Automatic("a placeholder, added when the INDIRECT order has no other per-thread data"),
    ),
    pointer(STACK_ID, "rt_stack_id").token(STACK_ID),
    kind(
        "LOCAL_IDS",
        Automatic("one for each dimension that is passed"),
    )
    .token("LOCAL_ID"),
    dwords("RUNTIME_VALUE", "runtime_value", 1),
    pointer("INDIRECT_DATA_POINTER", "indirect_data_pointer")
        .sized(8, 32)
        .only(in_igc_2_on_xe3p),
    pointer("SCRATCH_POINTER", "scratch_pointer")
        .sized(8, 8)
        .only(in_igc_2_on_xe3p),
    kind(HEADER, Kernel).sized(32, 32).only(has_header),
    dwords("GLOBAL_OFFSET", "global_id_offset", 3)
        .token("GLOBAL_WORK_OFFSET")
        .only(has_no_header),
    dwords("ENQUEUED_LOCAL_WORK_SIZE", "enqueued_local_size", 3)
        .token("ENQUEUED_LOCAL_WORK_SIZE")
        .only(in_igc_2),
    kind("PTR_LOCAL", Declared),
    kind("PTR_GLOBAL", Declared),
    kind("PTR_CONSTANT", Declared),
    kind("PTR_DEVICE_QUEUE", Declared),
    kind("CONSTANT_REG", Declared),
    pointer("CONSTANT_BASE", "const_base"),
    pointer("GLOBAL_BASE", "global_base"),
    pointer("PRIVATE_BASE", "private_base_stateless"),
    pointer("PRINTF_BUFFER", "printf_buffer"),
    pointer("SYNC_BUFFER", "sync_buffer"),
    pointer("RT_GLOBAL_BUFFER", "rt_global_buffer").aligned(32),
    plain("BUFFER_OFFSET", "buffer_offset").scope(EachPointer),
    dwords("WORK_DIM", "work_dimensions", 1).token("WORK_DIMENSIONS"),
    dwords("NUM_GROUPS", "group_count", 3).token("NUM_WORK_GROUPS"),
    dwords("GLOBAL_SIZE", "global_size", 3).token("GLOBAL_WORK_SIZE"),
    dwords("LOCAL_SIZE", "local_size", 3).token("LOCAL_WORK_SIZE"),
    plain("STAGE_IN_GRID_ORIGIN", "stage_in_grid_origin").sized(12, 32),
    plain("STAGE_IN_GRID_SIZE", "stage_in_grid_size").sized(12, 32),
    dwords("ENQUEUED_LOCAL_WORK_SIZE", "enqueued_local_size", 3)
        .token("ENQUEUED_LOCAL_WORK_SIZE")
        .only(in_igc_1),
    dwords("REGION_GROUP_SIZE", "region_group_size", 3).only(in_igc_2),
    dwords("REGION_GROUP_WG_COUNT", "region_group_wg_count", 1).only(in_igc_2),
    pointer("REGION_GROUP_BARRIER_BUFFER", "region_group_barrier_buffer").only(in_igc_2),
    kind("BINDLESS_OFFSET", EachPointer).sized(4, 4),
    pointer("ARG_BUFFER", "implicit_arg_buffer").token("IMPL_ARG_BUFFER"),
    pointer("ASSERT_BUFFER", "assert_buffer")
        .aligned(32)
        .only(in_igc_2),
    plain("IMAGE_HEIGHT", "image_height").scope(EachImage),
    plain("IMAGE_WIDTH", "image_width").scope(EachImage),
    plain("IMAGE_DEPTH", "image_depth").scope(EachImage),
    plain("IMAGE_NUM_MIP_LEVELS", "image_num_mip_levels").scope(EachImage),
    plain("IMAGE_CHANNEL_DATA_TYPE", "image_channel_data_type").scope(EachImage),
    plain("IMAGE_CHANNEL_ORDER", "image_channel_order").scope(EachImage),
    plain("IMAGE_SRGB_CHANNEL_ORDER", "image_srgb_channel_order")
        .scope(EachImage)
        .only(in_igc_1),
    plain("IMAGE_ARRAY_SIZE", "image_array_size").scope(EachImage),
    plain("IMAGE_NUM_SAMPLES", "image_num_samples").scope(EachImage),
    plain("SAMPLER_ADDRESS", "sampler_address")
        .token("SAMPLER_ADDRESS_MODE")
        .scope(EachSampler),
    plain("SAMPLER_NORMALIZED", "sampler_normalized")
        .token("SAMPLER_NORMALIZED_COORDS")
        .scope(EachSampler),
    plain("SAMPLER_SNAP_WA", "sampler_snap_wa")
        .token("SAMPLER_COORDINATE_SNAP_WA_REQUIRED")
        .scope(EachSampler),
    pointer("INLINE_SAMPLER", "inline_sampler")
        .sized(8, 8)
        .only(in_igc_2),
    plain("FLAT_IMAGE_BASEOFFSET", "flat_image_baseoffset")
        .sized(8, 8)
        .scope(EachImage)
        .only(in_igc_1),
    plain("FLAT_IMAGE_HEIGHT", "flat_image_height")
        .scope(EachImage)
        .only(in_igc_1),
    plain("FLAT_IMAGE_WIDTH", "flat_image_width")
        .scope(EachImage)
        .only(in_igc_1),
    plain("FLAT_IMAGE_PITCH", "flat_image_pitch")
        .scope(EachImage)
        .only(in_igc_1),
    plain("VME_MB_BLOCK_TYPE", "vme_mb_block_type"),
    plain("VME_SUBPIXEL_MODE", "vme_subpixel_mode"),
    plain("VME_SAD_ADJUST_MODE", "vme_sad_adjust_mode"),
    plain("VME_SEARCH_PATH_TYPE", "vme_search_path_type"),
    // These two are patch tokens of their own, not data parameters.
    pointer(
        "DEVICE_ENQUEUE_DEFAULT_DEVICE_QUEUE",
        "allocate_stateless_default_device_queue_surface",
    ),
    pointer(
        "DEVICE_ENQUEUE_EVENT_POOL",
        "allocate_stateless_event_pool_surface",
    ),
    dwords("DEVICE_ENQUEUE_MAX_WORKGROUP_SIZE", "max_workgroup_size", 1)
        .token("MAX_WORKGROUP_SIZE"),
    dwords("DEVICE_ENQUEUE_PARENT_EVENT", "parent_event", 1).token("PARENT_EVENT"),
    dwords(
        "DEVICE_ENQUEUE_PREFERED_WORKGROUP_MULTIPLE",
        "preferred_workgroup_multiple",
        1,
    )
    .token("PREFERRED_WORKGROUP_MULTIPLE"),
    dwords("DEVICE_ENQUEUE_DATA_PARAMETER_OBJECT_ID", "object_id", 1).token("OBJECT_ID"),
    dwords(
        "DEVICE_ENQUEUE_DISPATCHER_SIMD_SIZE",
        "child_block_simd_size",
        1,
    )
    .token("CHILD_BLOCK_SIMD_SIZE"),
    pointer(
        "LOCAL_MEMORY_STATELESS_WINDOW_START_ADDRESS",
        "local_memory_stateless_window_start_address",
    )
    .token("LOCAL_MEMORY_STATELESS_WINDOW_START_ADDRESS"),
    plain(
        "LOCAL_MEMORY_STATELESS_WINDOW_SIZE",
        "local_memory_stateless_window_size",
    ),
    plain(
        "PRIVATE_MEMORY_STATELESS_SIZE",
        "private_memory_stateless_size",
    ),
    pointer("BUFFER_SIZE", "buffer_size")
        .sized(8, 8)
        .scope(EachPointer)
        .only(in_igc_2),
    kind("STRUCT", Declared),
    kind("SAMPLER", Declared),
    kind("IMAGE", Declared),
    kind("BINDLESS_SAMPLER", EachSampler).sized(8, 8),
    kind("BINDLESS_IMAGE", EachImage).sized(8, 8),
];

/// The kinds that this compiler has for this device, first to last.
pub fn in_order(rules: Rules, device: &Device, order: Order) -> Vec<&'static Kind> {
    let mut kinds: Vec<_> = KINDS
        .iter()
        .filter(|kind| (kind.exists)(rules, device))
        .collect();
    if order == Order::Curbe {
        let is_late = |kind: &mut &Kind| kind.is_per_thread() || kind.name == "ARG_BUFFER";
        let late: Vec<_> = kinds.extract_if(.., is_late).collect();
        let place = kinds
            .iter()
            .position(|kind| kind.name == "STRUCT")
            .unwrap_or(kinds.len());
        kinds.splice(place..place, late);
    }
    kinds
}
