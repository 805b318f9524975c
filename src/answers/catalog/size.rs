//! Where the bytes go: by target, module, template and kernel, and into copies of one kernel.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::{Catalog, KernelId};
use crate::answers::row::Column;
use crate::model::{Format, Module};

/// The modules of one target, or one module.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModuleBytes {
    /// The first of them.
    pub module: usize,
    pub modules: u64,
    pub kernels: u64,
    pub unpacked: u64,
    pub stored: u64,
    /// Some of them are compressed together with other data, and count by their share of it.
    pub is_estimate: bool,
}

/// The machine code of some kernels.
#[derive(Clone, Debug, PartialEq)]
pub struct CodeBytes {
    /// The first of them.
    pub kernel: KernelId,
    pub count: u64,
    pub bytes: u64,
}

/// Each list has the largest first.
#[derive(Debug, PartialEq)]
pub struct Sizes {
    pub total: ModuleBytes,
    pub targets: Vec<ModuleBytes>,
    pub modules: Vec<ModuleBytes>,
    /// Over all instances and targets.
    pub templates: Vec<CodeBytes>,
    /// Over all targets and copies.
    pub kernels: Vec<CodeBytes>,
    /// Kernels that recur with the same name, target, code size and resources. The first of each is
    /// not counted.
    pub duplicates: Vec<CodeBytes>,
}

impl ModuleBytes {
    fn of(index: usize, module: &Module, kernels: usize) -> Self {
        let compression_ratios = module
            .path
            .iter()
            .filter_map(|step| Some(step.size as f64 / step.unpacked_size?.max(1) as f64));
        let stored = module
            .stored_size
            .unwrap_or_else(|| (module.size as f64 * compression_ratios.product::<f64>()) as u64);
        let is_estimate = module.stored_size.is_none();
        Self {
            module: index,
            modules: 1,
            kernels: kernels as u64,
            unpacked: module.size,
            stored,
            is_estimate,
        }
    }

    fn add(&mut self, other: &Self) {
        self.modules += other.modules;
        self.kernels += other.kernels;
        self.unpacked = self.unpacked.saturating_add(other.unpacked);
        self.stored = self.stored.saturating_add(other.stored);
        self.is_estimate |= other.is_estimate;
    }
}

impl Catalog {
    pub(super) fn sizes_anew(&self) -> Sizes {
        let mut modules = Vec::with_capacity(self.modules.len());
        for index in self.file_order() {
            let entry = &self.modules[index];
            modules.push(ModuleBytes::of(index, &entry.module, entry.kernels.len()));
        }
        let total = self.total_bytes(&modules);
        let mut targets = self.bytes_by_target(&modules);
        for list in [&mut targets, &mut modules] {
            list.sort_by_key(|bytes| (Reverse(bytes.unpacked), &self.modules[bytes.module].unit));
        }

        let mut duplicates = self.code_by_copy();
        let mut kernels = sum_by(duplicates.iter().cloned(), |kernel| {
            self.kernels[kernel].name
        });
        let mut templates = sum_by(kernels.iter().cloned(), |kernel| {
            self.templates().id_of(kernel)
        });
        duplicates.retain(|copies| copies.count > 1);
        // The first copy is needed, so only the others count.
        for copies in &mut duplicates {
            copies.bytes -= copies.bytes / copies.count;
            copies.count -= 1;
        }
        for list in [&mut templates, &mut kernels, &mut duplicates] {
            list.sort_by_key(|code| Reverse(code.bytes));
        }
        Sizes {
            total,
            targets,
            modules,
            templates,
            kernels,
            duplicates,
        }
    }

    /// `modules` are in file order.
    fn total_bytes(&self, modules: &[ModuleBytes]) -> ModuleBytes {
        let mut total = ModuleBytes::default();
        let mut previous = None;
        for bytes in modules {
            // A module inside the one before it, such as a zebin's SPIR-V, takes no further room.
            let is_nested = previous.is_some_and(|outer| self.holds(outer, bytes.module));
            if !is_nested {
                total.add(bytes);
            }
            previous = Some(bytes.module);
        }
        total
    }

    fn bytes_by_target(&self, modules: &[ModuleBytes]) -> Vec<ModuleBytes> {
        let mut targets: FxHashMap<(Option<usize>, Format), ModuleBytes> = FxHashMap::default();
        for bytes in modules {
            let entry = &self.modules[bytes.module];
            let empty = ModuleBytes {
                module: bytes.module,
                ..ModuleBytes::default()
            };
            let key = (entry.variant, entry.module.format);
            targets.entry(key).or_insert(empty).add(bytes);
        }
        targets.into_values().collect()
    }

    /// Sums the code of kernels that have the same name, variant and numbers.
    fn code_by_copy(&self) -> Vec<CodeBytes> {
        let each_kernel = self.kernels_in_file_order().filter_map(|kernel| {
            let bytes = self.code_size(kernel)?;
            Some(CodeBytes {
                kernel,
                count: 1,
                bytes,
            })
        });
        sum_by(each_kernel, |kernel| {
            let entry = &self.kernels[kernel];
            (
                entry.name,
                self.module_of(kernel).variant,
                &entry.row.values,
            )
        })
    }

    fn code_size(&self, kernel: KernelId) -> Option<u64> {
        self.kernels[kernel].row.values.get(Column::Code)
    }

    fn holds(&self, outer: usize, inner: usize) -> bool {
        let outer = &self.modules[outer].module.path;
        let inner = &self.modules[inner].module.path;
        inner.len() > outer.len() && inner.starts_with(outer)
    }
}

/// Sums the parts that have the same key, in the order in which each key first occurs.
fn sum_by<K: Hash + Eq>(
    parts: impl Iterator<Item = CodeBytes>,
    key: impl Fn(KernelId) -> K,
) -> Vec<CodeBytes> {
    let mut sums = Vec::new();
    let mut places = FxHashMap::default();
    for part in parts {
        let place = *places.entry(key(part.kernel)).or_insert_with(|| {
            sums.push(CodeBytes {
                count: 0,
                bytes: 0,
                ..part
            });
            sums.len() - 1
        });
        sums[place].count += part.count;
        sums[place].bytes = sums[place].bytes.saturating_add(part.bytes);
    }
    sums
}
