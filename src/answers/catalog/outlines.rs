//! What a comparison adds to a catalog: the outlines of modules that differ, and the fingerprints
//! of those that do not.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::{Catalog, KernelId};
use crate::answers::outline::{Outline, Outlines};
use crate::answers::row::ModuleSummary;
use crate::container::scan::UnitId;

impl Catalog {
    /// `None` unless its module was read with outlines.
    pub fn outline(&self, kernel: KernelId) -> Option<&Outline> {
        self.outlines.get(kernel)?.as_deref()
    }

    /// Takes the rows and outlines of a unit that was read again. A unit that now reads otherwise
    /// stays as it is.
    pub fn deepen(&mut self, unit: &UnitId, summaries: Vec<ModuleSummary>) {
        let kernel_counts = summaries.iter().map(|summary| summary.kernels.len());
        let Some(modules) = self.modules_read_again(unit, kernel_counts) else {
            return;
        };
        self.derived.forget_code();
        for (module, summary) in modules.zip(summaries) {
            let kernels = self.modules[module].kernels.clone();
            for (kernel, (_, row)) in kernels.zip(summary.kernels) {
                self.kernels[kernel].row = row;
            }
            if let Some(outlines) = summary.outlines {
                self.set_outlines(module, outlines);
            }
        }
    }

    pub(super) fn set_outlines(&mut self, module: usize, outlines: Outlines) {
        let (outlines, variables) = outlines.unpack(|outline| self.intern_outline(outline));
        let entry = &mut self.modules[module];
        entry.variables = variables;
        self.outlines.resize(self.kernels.len(), None);
        for (kernel, outline) in entry.kernels.clone().zip(outlines) {
            self.outlines[kernel] = Some(outline);
        }
    }

    fn intern_outline(&mut self, outline: Outline) -> Arc<Outline> {
        if let Some(known) = self.distinct_outlines.get(&outline) {
            return known.clone();
        }
        let outline = Arc::new(outline);
        self.distinct_outlines.insert(outline.clone());
        outline
    }

    /// Notes the hash of a unit's bytes in each of its modules.
    pub fn set_fingerprint(&mut self, unit: &UnitId, fingerprint: u64) {
        let modules = self.modules_of(unit).unwrap_or_default();
        for (place, entry) in self.modules[modules].iter_mut().enumerate() {
            entry.fingerprint = Some(FxBuildHasher.hash_one((fingerprint, place)));
        }
    }

    /// Equal for two kernels that have the same place in modules of the same bytes.
    pub fn fingerprint(&self, kernel: KernelId) -> Option<(u64, usize)> {
        let entry = self.module_of(kernel);
        Some((entry.fingerprint?, kernel - entry.kernels.start))
    }

    /// The module with its rows, for another catalog to add.
    pub fn copy_of(&self, module: usize) -> ModuleSummary {
        let entry = &self.modules[module];
        let named_row = |kernel| {
            let name = self.name_of(kernel).mangled.to_string();
            (name, self.kernels[kernel].row.clone())
        };
        ModuleSummary {
            module: entry.module.clone(),
            kernels: entry.kernels.clone().map(named_row).collect(),
            outlines: None,
        }
    }
}
