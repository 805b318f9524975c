//! A kernel's spilled bytes. A record lists the spill instructions, so no other code is read.

use itertools::Itertools;

use super::header;
use super::records::{self, InfoRecord};
use crate::bytes::elf::{Elf, Section};
use crate::format::code::sass::{Isa, Spill};
use crate::model::Resources;

/// The kind of annotation that marks a spill or a refill.
const SPILL: u32 = 1;
/// From this CUDA release on, a kernel without the record has no spills.
const FIRST_RECORDING_RELEASE: u64 = 126;

#[derive(Default)]
pub struct SpillRecords<'a> {
    annotations: Vec<InfoRecord<'a>>,
    release: Option<u64>,
}

impl<'a> SpillRecords<'a> {
    /// Keeps the record if it bears on spills.
    pub fn note(&mut self, record: InfoRecord<'a>) {
        match record.attribute {
            records::ANNOTATIONS => self.annotations.push(record),
            records::CUDA_API_VERSION => self.release = record.value().ok(),
            _ => {}
        }
    }

    /// Leaves the counts absent where the records do not tell them.
    pub fn count(&self, elf: &Elf<'_>, code: &Section<'_>, resources: &mut Resources) {
        if let Some(spilled) = self.spilled(elf, code) {
            resources.spill_store_bytes = Some(spilled.store_bytes);
            resources.spill_load_bytes = Some(spilled.load_bytes);
        }
    }

    fn spilled(&self, elf: &Elf<'_>, code: &Section<'_>) -> Option<Spilled> {
        let isa = Isa::of(header::sm(&elf.header))?;
        if self.annotations.is_empty() && self.release? < FIRST_RECORDING_RELEASE {
            return None;
        }
        let mut spilled = Spilled::default();
        for record in &self.annotations {
            let code = elf.content(code).ok()?;
            for (kind, offset) in record.numbers().tuples() {
                // Another kind may have another length, so nothing after it can be trusted.
                if kind != SPILL {
                    return None;
                }
                match isa.spill(code.array(offset.into()).ok()?)? {
                    Spill::Store(bytes) => spilled.store_bytes += bytes,
                    Spill::Load(bytes) => spilled.load_bytes += bytes,
                    // ptxas leaves these out of its figures too.
                    Spill::InSharedMemory => {}
                }
            }
        }
        Some(spilled)
    }
}

#[derive(Default)]
struct Spilled {
    store_bytes: u64,
    load_bytes: u64,
}
