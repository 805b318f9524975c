//! What the input's code uses, once it has been read.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Catalog, KernelId};
use crate::answers::code::{CodeSummary, UsedRow, Uses};
use crate::arch::gpu::Gpu;
use crate::container::scan::UnitId;
use crate::text::counted;

/// For each module of a unit, the code of each of its kernels.
pub type UnitCode = Vec<Vec<Option<CodeSummary>>>;

/// The kernels that use one row of the matrix.
pub struct RowTally {
    pub row: UsedRow,
    pub kernels: u64,
    /// The GPUs whose code uses it. They have it, whatever their cell says.
    pub users: Vec<&'static Gpu>,
}

#[derive(Default)]
pub struct CodeTally {
    /// In the order of the matrices.
    pub rows: Vec<RowTally>,
    pub tensor_kernels: u64,
    pub read: u64,
    unread: u64,
    partial: u64,
}

impl Catalog {
    /// Adds what a second reading has found. A unit that now reads otherwise stays without code.
    pub fn add_code(&mut self, units: Vec<(UnitId, UnitCode)>) {
        for (unit, code) in &units {
            let Some(modules) = self.modules_read_again(unit, code.iter().map(Vec::len)) else {
                continue;
            };
            let entries = &self.modules[modules];
            let kernels = entries.iter().flat_map(|entry| entry.kernels.clone());
            for (kernel, summary) in kernels.zip(code.iter().flatten()) {
                self.kernels[kernel].row.set_code(*summary);
            }
        }
        self.mark_code_as_read();
    }

    pub fn mark_code_as_read(&mut self) {
        self.is_code_read = true;
        self.derived.forget_code();
    }

    /// Whether every kernel's code that can be read has been.
    pub fn is_code_read(&self) -> bool {
        self.is_code_read
    }

    /// What any of these kernels uses. `None` if the code of none is read.
    pub fn code_of(&self, kernels: &[KernelId]) -> Option<CodeSummary> {
        let summaries = kernels
            .iter()
            .filter_map(|&kernel| self.kernels[kernel].row.code);
        summaries.reduce(CodeSummary::with)
    }

    pub(super) fn code_tally_anew(&self) -> CodeTally {
        let mut tally = CodeTally::default();
        // Few sets of rows occur, so each is taken apart only once.
        let mut kernels_by_set: FxHashMap<(Uses, Option<usize>), (u64, usize)> = Default::default();
        for entry in &self.kernels {
            let Some(code) = &entry.row.code else {
                tally.unread += 1;
                continue;
            };
            tally.read += 1;
            tally.partial += u64::from(code.is_partial);
            tally.tensor_kernels += u64::from(code.is_tensor);
            let key = (code.uses, self.modules[entry.module].variant);
            kernels_by_set.entry(key).or_insert((0, entry.module)).0 += 1;
        }
        for &row in UsedRow::all() {
            let sets = kernels_by_set.iter().filter(|((uses, _), _)| uses.has(row));
            let gpus = sets
                .clone()
                .filter_map(|(_, &(_, module))| Gpu::of_module(&self.modules[module].module));
            tally.rows.push(RowTally {
                row,
                kernels: sets.map(|(_, (kernels, _))| kernels).sum(),
                users: gpus.unique_by(|gpu| &gpu.target).collect(),
            });
        }
        tally.rows.retain(|row| row.kernels > 0);
        tally
    }
}

impl CodeTally {
    /// A sentence on the findings that could not be looked for, if there are any.
    pub fn unsought_findings(&self) -> Option<String> {
        (self.unread > 0).then(|| {
            format!(
                "The code of {} is not read, so stubs and unread bytes are not looked for there, \
                 beyond what a compiler has marked.",
                counted(self.unread, "kernel")
            )
        })
    }

    /// What the counts leave out, if anything.
    pub fn caveat(&self) -> Option<String> {
        let unread = format!("the code of {} is not read", counted(self.unread, "kernel"));
        let partial = format!(
            "the code of {} is only partly followed",
            counted(self.partial, "kernel")
        );
        let causes = [(self.unread, unread), (self.partial, partial)];
        let mut causes = causes
            .into_iter()
            .filter(|(kernels, _)| *kernels > 0)
            .peekable();
        causes.peek()?;
        Some(causes.map(|(_, cause)| cause).join(", and "))
    }
}
