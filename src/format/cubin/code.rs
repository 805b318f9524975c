//! Finds a kernel's instructions for the SASS reader, with their relocations and driver calls.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::header;
use super::kernel::Function;
use super::records::{self, records};
use super::sections::{self, Bank};
use crate::bytes::elf::{Elf, SHT_REL, SHT_RELA, STT_FUNC, Section, Symbol};
use crate::bytes::{Error, Result};
use crate::format::code::function::{CallGraph, PAYLOAD, Summary, Work};
use crate::format::code::sass::{DriverArea, INSTRUCTION_BYTES, Isa, Link, Links};
use crate::format::code::{Outcome, Unread, nvidia};
use crate::model::{Buffer, Code, Kernel};

pub struct CodeReader<'a> {
    functions: Functions<'a>,
    shared_banks: &'a [Bank<'a>],
    /// The banks into which a pointer in the module's data leads.
    pointed_to: BTreeSet<u32>,
    driver_area: DriverArea,
    graph: CallGraph<usize>,
}

/// The module's code sections. Both maps are by the index of such a section.
struct Functions<'a> {
    elf: &'a Elf<'a>,
    symbols: &'a [Symbol<'a>],
    relocations: FxHashMap<usize, Vec<&'a Section<'a>>>,
    info: FxHashMap<usize, &'a Section<'a>>,
}

impl<'a> CodeReader<'a> {
    pub fn new(elf: &'a Elf<'a>, symbols: &'a [Symbol<'a>], shared_banks: &'a [Bank<'a>]) -> Self {
        let mut relocations: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut info = FxHashMap::default();
        for section in &elf.sections {
            let owner = section.info as usize;
            if matches!(section.kind, SHT_REL | SHT_RELA) && section.name.starts_with(".rel") {
                relocations.entry(owner).or_default().push(section);
            } else if section.name.starts_with(".nv.info.") {
                info.insert(owner, section);
            }
        }
        let functions = Functions {
            elf,
            symbols,
            relocations,
            info,
        };
        Self {
            pointed_to: functions.banks_that_data_points_to(),
            functions,
            shared_banks,
            driver_area: DriverArea::new(header::sm(&elf.header)),
            graph: CallGraph::new(elf.data.size()),
        }
    }

    pub fn read(&mut self, function: &Function<'_>, kernel: &Kernel) -> Outcome {
        let sm = header::sm(&self.functions.elf.header);
        let isa = Isa::of(sm).ok_or(Unread::because(
            "Machine code is read only from sm_70 to sm_121.",
        ))?;
        let functions = &self.functions;
        let mut summary = self
            .graph
            .with_callees(function.code_index, |index, work| {
                functions.summary(isa, index, work)
            })?;
        self.driver_area
            .keep_parameters(&mut summary, kernel.payload.as_ref());
        for &bank in &self.pointed_to {
            summary.space(bank as usize).lose(nvidia::POINTED_TO);
        }

        let listed = function.sections.banks.iter().chain(self.shared_banks);
        self.graph.work.step(self.shared_banks.len())?;
        let mut slots: BTreeSet<_> = listed.map(|bank| bank.slot as usize).collect();
        slots.extend(summary.spaces());
        slots.remove(&PAYLOAD);
        let mut buffer_reads = Vec::new();
        for slot in slots {
            let bank = Buffer {
                slot: Some(slot as u32),
                ..Buffer::default()
            };
            if let Some(entry) = summary.buffer_reads(slot, &bank) {
                self.graph.work.list(&bank)?;
                buffer_reads.push(entry);
            }
        }
        Ok(Code {
            buffer_reads: Some(buffer_reads),
            spill_store_bytes: kernel.resources.spill_store_bytes,
            spill_load_bytes: kernel.resources.spill_load_bytes,
            ..summary.into_code(nvidia::row_names())
        })
    }
}

impl Functions<'_> {
    fn summary(&self, isa: &Isa, index: usize, work: &mut Work) -> Result<Summary<usize>> {
        let section = self.elf.sections.get(index);
        let section = section.ok_or_else(|| Error::damaged("a function has no section"))?;
        let code = self.elf.content(section)?;
        work.read(code.size())?;
        if code.size() == 0 || !code.size().is_multiple_of(INSTRUCTION_BYTES) {
            return Err(code.damaged(0, "its section does not hold whole instructions"));
        }
        let mut links = Links::default();
        for table in self.relocations.get(&index).into_iter().flatten() {
            work.read(table.size)?;
            for relocation in self.elf.relocations(table)? {
                let link = self.link_to(relocation.symbol);
                links.insert(relocation.offset / INSTRUCTION_BYTES, link);
            }
        }
        if let Some(info) = self.info.get(&index) {
            work.read(info.size)?;
            self.add_driver_calls(info, &mut links)?;
        }
        code.scoped(|code| Ok(isa.summarize(code.all()?, &links)))
    }

    fn banks_that_data_points_to(&self) -> BTreeSet<u32> {
        let is_data = |section: &Section<'_>| {
            section.name.starts_with(".nv.global") || sections::bank_slot(&section.name).is_some()
        };
        let mut banks = BTreeSet::new();
        // Tables that overlap could otherwise be read over and over.
        let mut bytes_left = self.elf.data.size();
        for (&owner, tables) in &self.relocations {
            if !self.elf.sections.get(owner).is_some_and(is_data) {
                continue;
            }
            for table in tables {
                let Some(left) = bytes_left.checked_sub(table.size) else {
                    continue;
                };
                bytes_left = left;
                for relocation in self.elf.relocations(table).into_iter().flatten() {
                    if let Link::Bank(bank) = self.link_to(relocation.symbol) {
                        banks.insert(bank);
                    }
                }
            }
        }
        banks
    }

    fn link_to(&self, symbol: usize) -> Link {
        let Some(symbol) = self.symbols.get(symbol) else {
            return Link::Other;
        };
        let Some((section, _)) = self.elf.place_of(symbol) else {
            return if only_prints(symbol) {
                Link::Driver { only_prints: true }
            } else {
                Link::Undefined
            };
        };
        if symbol.kind == STT_FUNC {
            return Link::Function(symbol.section);
        }
        sections::bank_slot(&section.name).map_or(Link::Other, Link::Bank)
    }

    /// No record says which of the driver's functions a call goes to, only which the code needs.
    fn add_driver_calls(&self, info: &Section<'_>, links: &mut Links) -> Result<()> {
        let mut offsets = Vec::new();
        let mut needed = Vec::new();
        for record in records(self.elf.content(info)?)? {
            let record = record?;
            match record.attribute {
                records::SYSCALL_OFFSETS => offsets.extend(record.numbers()),
                records::EXTERNS => needed.extend(record.numbers()),
                _ => {}
            }
        }
        let prints = |&symbol: &u32| self.symbols.get(symbol as usize).is_some_and(only_prints);
        let only_prints = !needed.is_empty() && needed.iter().all(prints);
        for offset in offsets {
            let instruction = u64::from(offset) / INSTRUCTION_BYTES;
            links
                .entry(instruction)
                .or_insert(Link::Driver { only_prints });
        }
        Ok(())
    }
}

fn only_prints(symbol: &Symbol<'_>) -> bool {
    nvidia::PRINTING_FUNCTIONS.iter().any(|name| {
        let rest = symbol.name.strip_prefix(name.as_bytes());
        rest.is_some_and(|rest| rest.first() == Some(&0))
    })
}
