//! About how many bytes of memory a finding takes, the same on every platform.
//!
//! A few stored bytes can stand for a long path or a deep type any number of times, so findings are
//! limited by size.

use crate::container::Child;
use crate::model::demangle::Demangled;
use crate::model::{
    Arg, Buffer, Code, Diagnostic, Kernel, Log, Member, Module, Reads, Skipped, Step, Target, Text,
};

// Rough sizes of the structs themselves, without the text and lists that they own.
const SMALL_RECORD: u64 = 100;
const RECORD: u64 = 200;
const LARGE_RECORD: u64 = 600;
/// A path is held by its unit, by the log and by the report.
const PATH_COPIES: u64 = 3;

pub trait Footprint {
    fn footprint(&self) -> u64;
}

impl<T: Footprint> Footprint for [T] {
    fn footprint(&self) -> u64 {
        self.iter().map(T::footprint).sum()
    }
}

impl<T: Footprint> Footprint for Option<T> {
    fn footprint(&self) -> u64 {
        self.as_slice().footprint()
    }
}

impl Footprint for String {
    fn footprint(&self) -> u64 {
        self.len() as u64
    }
}

impl Footprint for Text {
    fn footprint(&self) -> u64 {
        self.len() as u64
    }
}

impl Footprint for Target {
    fn footprint(&self) -> u64 {
        self.len() as u64
    }
}

impl Footprint for Step {
    fn footprint(&self) -> u64 {
        PATH_COPIES * (SMALL_RECORD + self.name.footprint())
    }
}

impl Footprint for Child {
    fn footprint(&self) -> u64 {
        LARGE_RECORD
            + self.path.footprint()
            + self.hint.target.footprint()
            + self.hint.label.footprint()
            + self.hint.kpack_key.footprint()
            + self.parts.footprint()
    }
}

impl Footprint for Diagnostic {
    fn footprint(&self) -> u64 {
        SMALL_RECORD + self.path.footprint() + self.message.footprint()
    }
}

impl Footprint for Skipped {
    fn footprint(&self) -> u64 {
        SMALL_RECORD + self.path.footprint() + self.reason.footprint()
    }
}

impl Footprint for Log {
    fn footprint(&self) -> u64 {
        self.diagnostics.footprint() + self.skipped.footprint() + self.kpack_keys.footprint()
    }
}

impl Footprint for Member {
    fn footprint(&self) -> u64 {
        let names = self.name.footprint() + self.type_name.footprint();
        let notes =
            self.note.footprint() + self.gap_note.footprint() + self.stride_note.footprint();
        RECORD + names + notes + self.members.footprint()
    }
}

impl Footprint for Arg {
    fn footprint(&self) -> u64 {
        let names = self.name.footprint() + self.type_name.footprint() + self.ir_type.footprint();
        RECORD + names + self.note.footprint() + self.members.footprint()
    }
}

impl Footprint for Buffer {
    fn footprint(&self) -> u64 {
        RECORD + self.name.footprint() + self.members.footprint()
    }
}

impl Footprint for Reads {
    fn footprint(&self) -> u64 {
        SMALL_RECORD + size_of_val(self.reads.as_slice()) as u64
    }
}

impl Footprint for Code {
    fn footprint(&self) -> u64 {
        let buffers = self.buffer_reads.iter().flatten();
        let buffers: u64 = buffers
            .map(|buffer| buffer.name.footprint() + buffer.bytes.footprint())
            .sum();
        RECORD + self.payload.footprint() + self.arg_reads.footprint() + buffers
    }
}

impl Footprint for Kernel {
    /// The payload's byte map repeats an argument for each slot that starts at its first byte.
    fn footprint(&self) -> u64 {
        let args: Vec<_> = self.args.iter().map(Arg::footprint).collect();
        let slots = self
            .payload
            .iter()
            .chain(&self.thread_payload)
            .flat_map(|payload| &payload.slots);
        let repeats = slots
            .filter(|slot| slot.source_offset.unwrap_or(0) == 0)
            .filter_map(|slot| args.get(slot.arg?));
        let declared: u64 = args.iter().sum();
        let args = declared.max(repeats.sum());
        let code = self.code.as_deref().map_or(0, Code::footprint);
        LARGE_RECORD + self.name.footprint() + args + code + self.constant_buffers.footprint()
    }
}

impl Footprint for Module {
    fn footprint(&self) -> u64 {
        let own = LARGE_RECORD
            + self.path.footprint()
            + self.target.footprint()
            + self.producer.footprint();
        own + self.kernels.footprint() + self.constant_buffers.footprint()
    }
}

impl Footprint for Demangled {
    fn footprint(&self) -> u64 {
        self.signature.footprint()
    }
}
