//! What a kernel's instructions do: the bytes that they read, and the capabilities that they use.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Buffer, BufferKind, Text};

records! {
    /// Counts are static, and take in each function that the kernel calls once.
    #[derive(Default)]
    pub struct Code {
        pub instructions: u64,
        /// How many instructions need each row of the vendor's capability matrix. SPIR-V has none.
        pub uses: Option<BTreeMap<Text, u64>>,
        pub scratch_loads: Option<u64>,
        pub scratch_stores: Option<u64>,
        /// Counts from the payload's start. AMD's loads can reach past its end.
        #[serde_with(skip_apply)]
        #[serde(flatten)]
        pub payload: Option<Reads>,
        /// Absent where buffers are not followed. [`Code::reads_of_buffer`] knows which are.
        #[serde_with(skip_apply)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub buffer_reads: Option<Vec<BufferReads>>,
        /// OpenCL's SPIR-V has no payload, so each argument has its own, counted from its start.
        pub arg_reads: Vec<Reads>,
        /// As in the kernel's [`Resources`](super::Resources).
        pub spill_store_bytes: Option<u64>,
        pub spill_load_bytes: Option<u64>,
        /// No instruction can write outside the stack, or call anything but the driver's `printf`
        /// or `assert`.
        pub stub: bool,
        /// A sentence on why the counts are lower bounds.
        pub partial: Option<Text>,
    }

    /// The bytes of one payload, buffer or argument that instructions load.
    #[derive(Default)]
    pub struct Reads {
        /// The `[offset, size]` of what is loaded at constant offsets, merged and rising.
        #[serde_with(skip_apply)]
        pub reads: Vec<[u64; 2]>,
        /// Other bytes may be read too.
        #[serde_with(skip_apply)]
        pub reads_more: bool,
        /// A sentence on why they may.
        pub reads_more_reason: Option<Text>,
    }

    /// The keys that name the buffer are those of its [`Buffer`].
    #[derive(Default)]
    pub struct BufferReads {
        pub slot: Option<u32>,
        pub name: Option<String>,
        pub set: Option<u32>,
        pub binding: Option<u32>,
        #[serde(flatten)]
        pub bytes: Reads,
    }
}

/// What the code does with a run of bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteUse {
    Read,
    /// Some of the bytes are loaded. That is no fault: code often needs half of a 64-bit integer.
    PartlyRead,
    /// No load names them, but [`Reads::reads_more_reason`] says how one could reach them.
    MayBeRead,
    NeverRead,
}

impl Reads {
    /// `ranges` are `[offset, size]`, in any order, and may overlap.
    pub fn new(mut ranges: Vec<[u64; 2]>, reads_more_reason: Option<Text>) -> Self {
        ranges.retain(|&[_, size]| size > 0);
        ranges.sort_unstable();
        ranges.dedup_by(|&mut [offset, size], [start, merged_size]| {
            let touches = offset <= start.saturating_add(*merged_size);
            if touches {
                *merged_size = (*merged_size).max(offset.saturating_add(size) - *start);
            }
            touches
        });
        Self {
            reads: ranges,
            reads_more: reads_more_reason.is_some(),
            reads_more_reason,
        }
    }

    pub fn use_of(&self, bytes: Range<u64>) -> ByteUse {
        let end_of = |&[offset, size]: &[u64; 2]| offset.saturating_add(size);
        let first = self
            .reads
            .partition_point(|read| end_of(read) <= bytes.start);
        match self.reads.get(first) {
            Some(read @ &[offset, _]) if offset <= bytes.start && bytes.end <= end_of(read) => {
                ByteUse::Read
            }
            Some(&[offset, _]) if offset < bytes.end => ByteUse::PartlyRead,
            _ if self.reads_more => ByteUse::MayBeRead,
            _ => ByteUse::NeverRead,
        }
    }
}

impl Code {
    /// What the code reads of one of its kernel's or module's buffers, or `None` if that is not
    /// followed. Of NVIDIA's bank 0 only the payload is.
    pub fn reads_of_buffer(&self, buffer: &Buffer) -> Option<Reads> {
        let is_followed = match buffer.kind {
            BufferKind::Uniform | BufferKind::Storage | BufferKind::PushConstant => true,
            BufferKind::Bank => buffer.slot != Some(0),
            // PTX's `.const` variables are followed, and a shader's constant data is not.
            BufferKind::Data => self.payload.is_some(),
            _ => false,
        };
        let entries = self.buffer_reads.as_ref().filter(|_| is_followed)?;
        // Blocks without names can share a binding. Each then gets the reads of all.
        let mut ranges = Vec::new();
        let mut reason = None;
        for entry in entries.iter().filter(|entry| entry.is_of(buffer)) {
            ranges.extend(&entry.bytes.reads);
            if entry.bytes.reads_more {
                reason = Some(entry.bytes.reads_more_reason.clone().unwrap_or_default());
            }
        }
        Some(Reads::new(ranges, reason))
    }
}

impl BufferReads {
    pub fn new(buffer: &Buffer, bytes: Reads) -> Self {
        Self {
            slot: buffer.slot,
            name: buffer.name.clone(),
            set: buffer.set,
            binding: buffer.binding,
            bytes,
        }
    }

    fn is_of(&self, buffer: &Buffer) -> bool {
        self.slot == buffer.slot
            && self.name == buffer.name
            && self.set == buffer.set
            && self.binding == buffer.binding
    }
}
