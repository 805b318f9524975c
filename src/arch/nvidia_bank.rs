//! NVIDIA's constant bank 0: where a kernel's parameters start, and what the driver keeps below
//! them.

/// Parameters that take more bytes than this are recorded, and on some targets placed, in
/// another way.
const LARGEST_SMALL_PAYLOAD: u64 = 4352;

/// Targets that lay the bank out alike.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Generation {
    Maxwell,
    Volta,
    Hopper,
    Blackwell,
}

impl Generation {
    /// Its place among the offsets in [`DRIVER_VALUES`].
    fn column(self) -> usize {
        match self {
            Self::Maxwell => 0,
            Self::Volta => 1,
            Self::Hopper => 2,
            Self::Blackwell => 3,
        }
    }
}

/// A value that compiled code was seen to read from the bank. NVIDIA promises none of them.
pub struct DriverValue {
    pub name: &'static str,
    pub offset: u64,
    pub size: u64,
    /// In a cluster, code reads it 0xa0 bytes lower for each unit of `SR_CgaSize`.
    pub moves_with_cluster: bool,
}

/// The names of the generic addresses of bank 3 and of the parameters.
pub const CONSTANT_WINDOW: &str = "constant memory window";
pub const PARAMETER_WINDOW: &str = "__grid_constant__ window";

/// A name, a size, and an offset for each [`Generation`].
const DRIVER_VALUES: &[(&str, u64, [Option<u64>; 4])] = &[
    (
        "blockDim",
        12,
        [Some(0x08), Some(0x00), Some(0x00), Some(0x360)],
    ),
    (
        "gridDim",
        12,
        [Some(0x14), Some(0x0c), Some(0x0c), Some(0x370)],
    ),
    (
        "initial stack pointer",
        4,
        [Some(0x20), Some(0x28), Some(0x28), Some(0x37c)],
    ),
    (
        "%dynamic_smem_size",
        4,
        [Some(0xfc), Some(0x2c), Some(0x2c), Some(0x2ac)],
    ),
    (
        "%gridid",
        8,
        [Some(0x28), Some(0x30), Some(0x30), Some(0x140)],
    ),
    (
        "shared memory window, low half",
        4,
        [Some(0x00), None, None, None],
    ),
    (
        "local memory window, low half",
        4,
        [Some(0x04), None, None, None],
    ),
    ("shared memory window", 8, [None, Some(0x18), None, None]),
    (
        "local memory window",
        8,
        [None, Some(0x20), Some(0x20), Some(0x2f8)],
    ),
    (
        CONSTANT_WINDOW,
        8,
        [Some(0xd0), Some(0x50), Some(0xd0), Some(0x120)],
    ),
    (
        PARAMETER_WINDOW,
        8,
        [None, Some(0x40), Some(0x198), Some(0x348)],
    ),
    (
        "%envreg0, %envreg1",
        8,
        [Some(0x30), Some(0x88), Some(0x40), Some(0x250)],
    ),
    (
        "%envreg31",
        4,
        [Some(0xac), Some(0x104), Some(0xbc), Some(0x10c)],
    ),
    ("%nsmid", 4, [None, Some(0x10c), Some(0x10c), Some(0x2d0)]),
    (
        "upper bound of %aggr_smem_size",
        4,
        [None, None, Some(0x13c), Some(0x2bc)],
    ),
    (
        "%is_explicit_cluster",
        4,
        [None, None, Some(0x140), Some(0x36c)],
    ),
    (
        "blocks per cluster",
        12,
        [None, None, Some(0x144), Some(0x2a0)],
    ),
    (
        "clusters per grid",
        12,
        [None, None, Some(0x15c), Some(0x2c0)],
    ),
    (
        "blocks per cluster in all",
        4,
        [None, None, Some(0x188), Some(0x2cc)],
    ),
];

const DRIVER_VALUES_FROM_SM_80: &[(&str, u64, [Option<u64>; 4])] = &[
    (
        "global memory descriptor",
        8,
        [None, Some(0x118), Some(0x208), Some(0x358)],
    ),
    (
        "reserved shared size",
        4,
        [None, Some(0x114), Some(0x114), Some(0x16c)],
    ),
    (
        "%reserved_smem_offset_end",
        4,
        [None, Some(0x120), Some(0x68), Some(0x278)],
    ),
    (
        "%current_graph_exec",
        8,
        [None, Some(0x130), Some(0x190), Some(0x2e8)],
    ),
];

pub const MOVING_WITH_CLUSTER: std::ops::Range<u64> = 0x250..0x2d0;

/// What the system takes of each block's shared memory, from sm_80 on.
pub const RESERVED_SHARED_BYTES: u64 = 1024;

/// The kernel's own part of a cubin's shared size, where that includes the reserved bytes. It does
/// so from sm_90 on, once the cubin is linked.
pub fn declared_shared_bytes(sm: u32, is_relocatable: bool, recorded: u64) -> Option<u64> {
    recorded
        .checked_sub(RESERVED_SHARED_BYTES)
        .filter(|_| sm >= 90 && !is_relocatable)
}

fn generation(sm: u32) -> Option<Generation> {
    match sm {
        50..=62 => Some(Generation::Maxwell),
        70..=89 => Some(Generation::Volta),
        90 => Some(Generation::Hopper),
        100..=121 => Some(Generation::Blackwell),
        _ => None,
    }
}

/// What ptxas adds to a parameter's offset before it aligns it. That is the parameters' base on
/// some targets, and 0 on the others.
pub fn alignment_origin(sm: u32, payload_size: u64) -> u64 {
    match generation(sm) {
        Some(Generation::Volta) if payload_size <= LARGEST_SMALL_PAYLOAD => 0x160,
        Some(Generation::Hopper) => 0x210,
        _ => 0,
    }
}

/// By rising offset. Empty for a target that was never observed.
pub fn driver_values(sm: u32) -> Vec<DriverValue> {
    let Some(generation) = generation(sm) else {
        return Vec::new();
    };
    let rows = DRIVER_VALUES
        .iter()
        .chain(DRIVER_VALUES_FROM_SM_80.iter().filter(|_| sm >= 80));
    let value = |&(name, size, offsets): &(_, _, [Option<u64>; 4])| {
        let offset = offsets[generation.column()]?;
        let moves_with_cluster =
            generation == Generation::Blackwell && MOVING_WITH_CLUSTER.contains(&offset);
        Some(DriverValue {
            name,
            offset,
            size,
            moves_with_cluster,
        })
    };
    let mut values: Vec<_> = rows.filter_map(value).collect();
    values.sort_by_key(|value| value.offset);
    values
}

/// The `[offset, size]` of values that [`driver_values`] leaves out, and that are no addresses of a
/// bank: all 32 `%envreg` words, and on sm_90 three more that describe the cluster.
pub fn other_plain_values(sm: u32) -> &'static [[u64; 2]] {
    match generation(sm) {
        Some(Generation::Volta) => &[[0x88, 128]],
        Some(Generation::Hopper) => &[[0x40, 128], [0x150, 12]],
        Some(Generation::Blackwell) => &[[0xd0, 64], [0x250, 64]],
        _ => &[],
    }
}
