//! Every bound on what a file may ask for. Each lies well above what real libraries need.
//!
//! `docs/limits.md` has each amount in bold, and a test compares those with [`ALL`].

use super::{Error, ErrorKind, Result};
use crate::text::grouped;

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
        if value <= self.most {
            Ok(())
        } else {
            Err(self.exceeded())
        }
    }

    pub fn exceeded(self) -> Error {
        Error::new(
            ErrorKind::Limit,
            format_args!("past the limit of {} {}", self.amount(), self.what),
        )
    }

    /// `4,096`, `256 MiB`
    pub fn amount(self) -> String {
        if self.most.is_multiple_of(GIB) {
            format!("{} GiB", self.most / GIB)
        } else if self.most.is_multiple_of(MIB) {
            format!("{} MiB", self.most / MIB)
        } else {
            grouped(self.most)
        }
    }
}

macro_rules! limits {
    ($($name:ident = $most:expr, $what:literal;)*) => {
        $(pub const $name: Limit = Limit { what: $what, most: $most };)*
        pub const ALL: &[Limit] = &[$($name),*];
    };
}

limits! {
    CONTAINER_DEPTH = 32, "nested containers";
    MEMBERS = 1_000_000, "members in one container";
    BUNDLE_ENTRIES = 4096, "entries in one bundle or package";
    SEARCH_PASSES = 16, "passes over data full of false starts of GPU code";
    HELD_BYTES = GIB, "in one module or compressed entry";
    UNIT_UNPACKED = 2 * GIB, "unpacked from one entry and all inside it";
    STREAM_UNPACKED = 32 * GIB, "unpacked from one archive or member";
    STREAM_RATIO = 200, "times its stored size for a compressed stream";
    STREAM_RATIO_FROM = GIB, "that a stream may unpack to at any ratio";
    STREAM_WINDOW = 256 * MIB, "in the window of a zstd or xz stream";
    INPUT_RATIO = 200, "times the input's size for all that it unpacks to";
    NESTED_RATIO = 1100, "times its share of the input for what an entry holds compressed";
    INPUT_RATIO_FROM = 4 * GIB, "that an input may unpack to beyond those two ratios";
    UNIT_FINDINGS = 512 * MIB, "of paths, kernels, types and messages from one entry";
    INPUT_FINDINGS = 512 * MIB, "of paths, rows and messages beyond the input's own size";
    PIPED_BYTES = 4 * GIB, "from a pipe or device";
    TEXT_BYTES = 256 * MIB, "in an allow list, a file of metadata or a kpack table";
    DUMP_BYTES = 16 * MIB, "in a dump of values, and behind the repeat marks of any dump";
    REPORTED_BYTES = 256 * MIB, "of JSON for one module of a report";

    METADATA_DEPTH = 64, "levels of nested metadata";
    METADATA_VALUES = 4_000_000, "values in one tree of metadata";
    KERNELS = 250_000, "kernels in one module";
    KERNEL_BUFFER_PAIRS = 1_000_000_000, "kernels times buffers in one module";
    CODE_PASSES = 64, "passes over a module to read its kernels' code";
    ARGUMENTS = 65_536, "arguments of one kernel";
    RESERVED_SPANS = 256, "reserved spans in one payload";
    UNDESCRIBED_ARGUMENTS = 100_000, "arguments that a module only skips over";
    PREDICTED_BYTES = 65_536, "bytes of structs in a predicted payload";
    PIPELINES = 4096, "pipelines in one module";
    PIPELINE_STAGES = 16, "hardware stages in one pipeline";
    SYMBOL_NAME_BYTES = 256 * MIB, "of symbol names in one module";
    TYPE_DEPTH = 64, "levels of nested types";
    EXPANDED_MEMBERS = 500_000, "struct members in one module";
    PARAMETER_MEMBERS = 50_000, "struct members in the parameters of one function";
    DWARF_ENTRIES = 8_000_000, "types, members and functions in DWARF";
    DWARF_DENSITY = 4, "attributes for each byte of DWARF";
    HOST_STRUCT_BYTES = 1024 * GIB, "in a host struct";
    DECLARATION_BYTES = 2 * MIB, "of C or C++ declarations";
    MACRO_TOKENS = 4_000_000, "tokens that declarations expand to";
    DECLARATION_STEPS = 20_000_000, "steps to read declarations";
    PLANNED_ITEMS = 4096, "sizes in one list of the planner";
    TRITON_JSON = MIB, "in Triton's JSON file";
    TRITON_IR = 16 * MIB, "in Triton's IR file";
    SPIRV_ITEMS = 2_000_000, "arguments, members, uses and names in one module";
    NAME_BYTES = 64 << 10, "bytes in one name";
    LINK_BYTES = 4 * MIB, "of layout in one link";
}
