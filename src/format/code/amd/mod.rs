//! AMD's machine code from gfx8 to gfx12. Arguments are loaded through a pointer in SGPRs, so the
//! reader follows that pointer through the control flow.

mod decode;
mod flow;
mod registers;
mod table;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use self::decode::Decoder;
use self::flow::Flow;
use self::registers::{Base, Registers, Value};
use self::table::Table;
use super::function::{CALL_NOT_FOLLOWED, CallGraph, PAYLOAD, Summary, Work};
use super::{Outcome, Unread};
use crate::bytes::elf::{Elf, STT_FUNC, Symbol};
use crate::bytes::{Error, Result};
use crate::format::amdgpu::EntryPoints;
use crate::model::IsaVersion;

/// Before gfx12, firmware that has preloaded arguments enters the kernel this many bytes in.
const ENTRY_AFTER_PRELOAD: i32 = 256;

/// How the hardware starts a kernel. The pointers are the numbers of SGPRs.
#[derive(Clone, Copy)]
pub struct Launch {
    pub has_scratch_resource: bool,
    pub dispatch_pointer: Option<u32>,
    pub kernarg_pointer: Option<u32>,
    /// The `[offset, size]` of the arguments that arrive in SGPRs.
    pub preloaded: Option<[u64; 2]>,
    pub is_wave64: bool,
}

/// A section's index and a symbol's value.
type Place = (usize, u64);

/// A function, with all that its reading depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Callee {
    place: Place,
    is_wave64: bool,
    has_scratch_resource: bool,
}

pub struct CodeReader<'a> {
    functions: Functions<'a>,
    isa: Option<IsaVersion>,
    graph: CallGraph<Callee>,
}

struct Functions<'a> {
    elf: &'a Elf<'a>,
    entry_points: &'a EntryPoints<'a>,
    /// Read only for a call or a symbol without a size.
    by_place: OnceCell<BTreeMap<Place, Symbol<'a>>>,
}

impl<'a> CodeReader<'a> {
    pub fn new(
        elf: &'a Elf<'a>,
        entry_points: &'a EntryPoints<'a>,
        isa: Option<IsaVersion>,
    ) -> Self {
        Self {
            functions: Functions {
                elf,
                entry_points,
                by_place: OnceCell::new(),
            },
            isa,
            graph: CallGraph::new(elf.data.size()),
        }
    }

    pub fn read(&mut self, symbol: Option<Symbol<'_>>, launch: Option<Launch>) -> Outcome {
        let table = self.isa.and_then(Table::of).ok_or(Unread::because(
            "Machine code is read only for the processors from gfx8 to gfx12 that LLVM 22 knows.",
        ))?;
        let launch = launch.ok_or(Unread::because(
            "Machine code is read only with a kernel descriptor of code object version 3 or later.",
        ))?;
        let symbol = symbol.ok_or(Unread::because("No symbol marks the kernel's code."))?;
        let kernel = Callee {
            place: (symbol.section, symbol.value),
            is_wave64: launch.is_wave64,
            has_scratch_resource: launch.has_scratch_resource,
        };
        let functions = &self.functions;
        let mut summary = self.graph.with_callees(kernel, |function, work| {
            if function == kernel {
                return functions.summary(table, function, &symbol, Some(launch), work);
            }
            match functions.by_place().get(&function.place) {
                Some(symbol) => functions.summary(table, function, symbol, None, work),
                None => {
                    let mut unknown = Summary::new();
                    unknown.mark_partial(CALL_NOT_FOLLOWED);
                    Ok(unknown)
                }
            }
        })?;
        summary.space(PAYLOAD).ranges.extend(launch.preloaded);
        Ok(summary.into_code(table.row_names.iter().copied()))
    }
}

impl<'a> Functions<'a> {
    fn by_place(&self) -> &BTreeMap<Place, Symbol<'a>> {
        self.by_place.get_or_init(|| {
            let mut symbols = self.elf.symbols().unwrap_or_default();
            // Of the functions at one place, the largest comes last and so is kept.
            symbols.sort_by_key(|symbol| symbol.size);
            symbols
                .into_iter()
                .filter(|symbol| symbol.kind == STT_FUNC)
                .map(|symbol| ((symbol.section, symbol.value), symbol))
                .collect()
        })
    }

    /// A function in assembly often has no size. It then reaches to the next, or to its section's
    /// end.
    fn size(&self, symbol: &Symbol<'_>) -> Option<u64> {
        if symbol.size > 0 {
            return Some(symbol.size);
        }
        // A function that is only `unreachable` is truly empty, and starts where the next one does.
        let largest = self.by_place().get(&(symbol.section, symbol.value));
        if largest.is_some_and(|largest| largest.size > 0) {
            return Some(0);
        }
        let later = (symbol.section, symbol.value.checked_add(1)?)..=(symbol.section, u64::MAX);
        if let Some((_, next)) = self.by_place().range(later).next() {
            return Some(next.value - symbol.value);
        }
        let (section, offset) = self.elf.place_of(symbol)?;
        section.size.checked_sub(offset)
    }

    /// `launch` is absent for a function that is called.
    fn summary(
        &self,
        table: &'static Table,
        function: Callee,
        symbol: &Symbol<'_>,
        launch: Option<Launch>,
        work: &mut Work,
    ) -> Result<Summary<Callee>> {
        let size = self.size(symbol);
        let size = size.ok_or_else(|| Error::damaged("a function's symbol has no size"))?;
        let code = self.entry_points.content(self.elf, symbol, size)?;
        work.read(size)?;
        let decoder = Decoder {
            table,
            is_wave64: function.is_wave64,
        };
        let mut summary = Summary::new();
        let decoded = code.scoped(|code| decoder.decode(code.all()?, &mut summary))?;

        let registers = first_registers(function, launch);
        let mut flow = Flow::new(&decoded, launch.is_some(), registers);
        if table.major < 12 && launch.is_some_and(|launch| launch.preloaded.is_some()) {
            flow.enter(ENTRY_AFTER_PRELOAD, &registers);
        }
        let findings = flow.run(work)?;
        *summary.space(PAYLOAD) = findings.kernarg;
        summary.scratch_loads += findings.stack_loads;
        summary.scratch_stores += findings.stack_stores;
        summary.has_effects |= decoded.buffer_stores > findings.stack_stores;
        summary.partial = findings.partial.map(Into::into);
        for distance in findings.callees {
            let address = symbol.value.wrapping_add_signed(distance.into());
            summary.callees.push(Callee {
                place: (symbol.section, address),
                ..function
            });
        }
        Ok(summary)
    }
}

fn first_registers(function: Callee, launch: Option<Launch>) -> Registers {
    let mut registers = Registers::default();
    // The descriptor and the calling convention both put the resource first.
    if function.has_scratch_resource {
        registers.set(0, Value::Scratch);
    }
    if let Some(register) = launch.and_then(|launch| launch.dispatch_pointer) {
        registers.set(register as u8, Value::at(Base::Dispatch, 0));
    }
    if let Some(register) = launch.and_then(|launch| launch.kernarg_pointer) {
        registers.set(register as u8, Value::at(Base::Kernarg, 0));
    }
    registers
}
