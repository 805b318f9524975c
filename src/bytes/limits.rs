//! Every bound on what a file may ask for. Each lies well above what real libraries need.

use super::{Error, ErrorKind, Result};

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// What is counted, to follow "the limit of N".
    pub what: &'static str,
    pub most: u64,
}

impl Limit {
    pub fn check(self, value: u64) -> Result<()> {
        if value <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    pub fn exceeded(self) -> Error {
        Error::new(ErrorKind::Limit, format_args!("past the limit of {} {}", self.most, self.what))
    }
}

pub const CONTAINER_DEPTH: Limit = Limit { what: "nested containers", most: 32 };
pub const MEMBERS: Limit = Limit { what: "members in one container", most: 1_000_000 };
pub const BUNDLE_ENTRIES: Limit = Limit { what: "entries in one bundle or package", most: 4096 };
pub const SEARCH_PASSES: Limit = Limit { what: "passes over data full of false starts of GPU code", most: 16 };
pub const HELD_BYTES: Limit = Limit { what: "bytes in one module or compressed entry", most: GIB };
pub const UNIT_UNPACKED: Limit = Limit { what: "bytes unpacked from one entry and all inside it", most: 2 * GIB };
pub const STREAM_UNPACKED: Limit = Limit { what: "bytes unpacked from one archive or member", most: 32 * GIB };
pub const STREAM_RATIO: Limit = Limit { what: "times its stored size for a compressed stream", most: 200 };
/// Streams this small may exceed [`STREAM_RATIO`]: padding compresses very well.
pub const STREAM_RATIO_FROM: u64 = 256 * MIB;

pub const METADATA_DEPTH: Limit = Limit { what: "levels of nested metadata", most: 64 };
pub const METADATA_VALUES: Limit = Limit { what: "values in one tree of metadata", most: 4_000_000 };
pub const KERNELS: Limit = Limit { what: "kernels in one module", most: 250_000 };
pub const ARGUMENTS: Limit = Limit { what: "arguments of one kernel", most: 65_536 };
pub const UNDESCRIBED_ARGUMENTS: Limit = Limit { what: "arguments that a module only skips over", most: 100_000 };
pub const PREDICTED_BYTES: Limit = Limit { what: "bytes of structs in a predicted payload", most: 65_536 };
pub const PIPELINES: Limit = Limit { what: "pipelines in one module", most: 4096 };
pub const PIPELINE_STAGES: Limit = Limit { what: "hardware stages in one pipeline", most: 16 };
pub const SYMBOL_NAME_BYTES: Limit = Limit { what: "bytes of symbol names in one module", most: 256 * MIB };
pub const TYPE_DEPTH: Limit = Limit { what: "levels of nested types", most: 64 };
pub const EXPANDED_MEMBERS: Limit = Limit { what: "struct members in one module", most: 500_000 };
pub const PARAMETER_MEMBERS: Limit = Limit { what: "struct members in the parameters of one function", most: 50_000 };
pub const DWARF_ENTRIES: Limit = Limit { what: "types, members and functions in DWARF", most: 8_000_000 };
pub const DWARF_DENSITY: Limit = Limit { what: "attributes for each byte of DWARF", most: 4 };
pub const HOST_STRUCT_BYTES: Limit = Limit { what: "bytes in a host struct", most: 1024 * GIB };
pub const PLANNED_ITEMS: Limit = Limit { what: "sizes in one list of the planner", most: 4096 };
pub const SPIRV_ITEMS: Limit = Limit { what: "arguments, members, uses and names in one module", most: 2_000_000 };

/// Longer names of members, sections and host symbols are shortened: each is copied for all that lies under it.
pub const PLACE_NAME_BYTES: u64 = 512;
pub const NAME_BYTES: Limit = Limit { what: "bytes in one name", most: 64 << 10 };
pub const LINK_BYTES: Limit = Limit { what: "bytes of layout in one link", most: 4 * MIB };
