//! What is kept of an input: a small row for each kernel, and each name once.

mod code;
pub mod coverage;
mod derived;
mod findings;
mod fold;
mod lines;
mod names;
mod outlines;
pub mod requirements;
pub mod runs_on;
mod size;
mod stored;
mod subset;
mod summary;
mod table;
mod templates;
mod tree;

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub use code::{CodeTally, RowTally, UnitCode};
use derived::Derived;
pub use findings::{CrossModuleFindings, FindingTally};
pub use lines::{Line, Lines};
pub use names::{Name, NameId};
pub use size::{Amount, Breakdown, SizeLine, Sizes};
pub use subset::Subset;
pub use table::{Sort, SortKey, Table};
pub use templates::{TemplateId, TemplateKernels, Templates};
pub use tree::Node;

use crate::answers::outline::{Declaration, Outline};
use crate::answers::row::{Column, ModuleSummary, Row, Values};
use crate::container::scan::UnitId;
use crate::model::demangle::Demangled;
use crate::model::{Format, Module, Step, StepKind, Target};
use crate::text::counted;

/// An index into [`Catalog::kernels`]. It follows the order of arrival, so it is not for links or
/// reports.
pub type KernelId = usize;

#[derive(Clone)]
pub struct ModuleEntry {
    pub unit: UnitId,
    /// Without kernels or buffers.
    pub module: Module,
    /// An index into [`Catalog::variants`].
    pub variant: Option<usize>,
    pub kernels: Range<KernelId>,
    /// Empty unless outlines were asked for.
    pub variables: Vec<Declaration>,
    /// A hash of its bytes, if the other build of a comparison has the same.
    pub fingerprint: Option<u64>,
}

impl ModuleEntry {
    /// Names the module in a link: its file's number, then the offset of each container on the way.
    pub fn key(&self) -> String {
        self.key_numbers()
            .map(|number| format!("{number:x}"))
            .join("-")
    }

    fn key_numbers(&self) -> impl Iterator<Item = u64> {
        std::iter::once(self.unit.file as u64)
            .chain(self.module.path.iter().map(|step| step.offset))
    }

    /// The module's label or, if it has no target, its file or section. This distinguishes
    /// kernels of the same name: most shaders are called `main`.
    pub fn place(&self) -> Option<&str> {
        match (&self.module.label, self.variant) {
            (Some(label), _) => Some(label),
            (None, Some(_)) => None,
            (None, None) => Some(&self.module.naming_step()?.name),
        }
    }
}

#[derive(Clone)]
pub struct KernelEntry {
    pub name: NameId,
    pub module: usize,
    pub row: Row,
}

/// One way in which kernels were built: machine code and PTX for the same target are two.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variant {
    pub target: Target,
    pub format: Format,
    pub unlinked_copy: bool,
}

impl std::fmt::Display for Variant {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.target)?;
        if !self.format.facts().loader.takes_machine_code() {
            write!(out, " {}", self.format.title())?;
        }
        if self.unlinked_copy {
            out.write_str(" (unlinked)")
        } else {
            Ok(())
        }
    }
}

#[derive(Clone, Default)]
pub struct Catalog {
    modules: Vec<ModuleEntry>,
    modules_by_unit: FxHashMap<UnitId, Range<usize>>,
    kernels: Vec<KernelEntry>,
    names: names::Names,
    /// By kernel, as far as the last that has one.
    outlines: Vec<Option<Arc<Outline>>>,
    distinct_outlines: FxHashSet<Arc<Outline>>,
    variants: Vec<Variant>,
    variant_numbers: FxHashMap<Variant, usize>,
    /// The largest value in each column, for those that some kernel has.
    largest: Values,
    is_code_read: bool,
    derived: Derived,
}

impl Catalog {
    pub const COUNTS_MEANING: &str = "A kernel counts once for each module that holds it. \
        Its builds for different targets are one distinct kernel, with one row.";

    /// `is_code_read` tells whether the rows will come with their code.
    pub fn new(is_code_read: bool) -> Self {
        Self {
            is_code_read,
            ..Self::default()
        }
    }

    pub fn add(&mut self, unit: &UnitId, summaries: Vec<ModuleSummary>) {
        self.derived = Derived::default();
        let first_module = self.modules.len();
        for summary in summaries {
            let first = self.kernels.len();
            for (name, row) in summary.kernels {
                self.add_kernel(name, row);
            }
            let variant = self.intern_variant(&summary.module);
            self.modules.push(ModuleEntry {
                unit: unit.clone(),
                module: summary.module,
                variant,
                kernels: first..self.kernels.len(),
                variables: Vec::new(),
                fingerprint: None,
            });
            if let Some(outlines) = summary.outlines {
                self.set_outlines(self.modules.len() - 1, outlines);
            }
        }
        let modules = first_module..self.modules.len();
        self.modules_by_unit.insert(unit.clone(), modules);
    }

    /// The indices of the unit's modules. `None` if it has not been read.
    pub fn modules_of(&self, unit: &UnitId) -> Option<Range<usize>> {
        self.modules_by_unit.get(unit).cloned()
    }

    /// As [`modules_of`](Self::modules_of), if a second reading, which found these numbers of
    /// kernels, agrees with the first.
    fn modules_read_again(
        &self,
        unit: &UnitId,
        kernel_counts: impl Iterator<Item = usize>,
    ) -> Option<Range<usize>> {
        let modules = self.modules_of(unit)?;
        let entries = self.modules[modules.clone()].iter();
        let known_counts = entries.map(|entry| entry.kernels.len());
        known_counts.eq(kernel_counts).then_some(modules)
    }

    /// Adds a kernel of the module that will be pushed next.
    fn add_kernel(&mut self, name: String, row: Row) {
        for &column in Column::ALL {
            if let Some(largest) = row.values.get(column).max(self.largest.get(column)) {
                self.largest.set(column, largest);
            }
        }
        self.kernels.push(KernelEntry {
            name: self.names.intern(name),
            module: self.modules.len(),
            row,
        });
    }

    fn intern_variant(&mut self, module: &Module) -> Option<usize> {
        let variant = Variant {
            target: module.build_target()?.clone(),
            format: module.format,
            unlinked_copy: module.unlinked_copy,
        };
        if let Some(number) = self.number_of(&variant) {
            return Some(number);
        }
        let number = self.variants.len();
        self.variants.push(variant.clone());
        self.variant_numbers.insert(variant, number);
        Some(number)
    }

    /// Its index in [`variants`](Self::variants).
    pub fn number_of(&self, variant: &Variant) -> Option<usize> {
        self.variant_numbers.get(variant).copied()
    }

    /// In the order of arrival; see [`file_order`](Self::file_order).
    pub fn modules(&self) -> &[ModuleEntry] {
        &self.modules
    }

    pub fn kernels(&self) -> &[KernelEntry] {
        &self.kernels
    }

    pub fn names(&self) -> &[Name] {
        self.names.all()
    }

    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    pub fn name_of(&self, kernel: KernelId) -> &Name {
        &self.names()[self.kernels[kernel].name]
    }

    pub fn module_of(&self, kernel: KernelId) -> &ModuleEntry {
        &self.modules[self.kernels[kernel].module]
    }

    pub fn variant_of(&self, kernel: KernelId) -> Option<&Variant> {
        self.module_of(kernel)
            .variant
            .map(|variant| &self.variants[variant])
    }

    /// The variants that these kernels have, in the order of arrival.
    pub fn variants_among(&self, kernels: &[KernelId]) -> Vec<&Variant> {
        let numbers = kernels
            .iter()
            .filter_map(|&kernel| self.module_of(kernel).variant);
        let numbers: FxHashSet<_> = numbers.collect();
        numbers
            .into_iter()
            .sorted()
            .map(|number| &self.variants[number])
            .collect()
    }

    /// The kernel's name, followed by its variant and its place or file.
    pub fn describe(&self, kernel: KernelId) -> String {
        let name = self.brief_name(kernel);
        let variant = self.variant_of(kernel).map(ToString::to_string);
        let entry = self.module_of(kernel);
        let is_file = |step: &&Step| matches!(step.kind, StepKind::File | StepKind::Member);
        let file = entry.module.path.iter().rfind(is_file);
        let place = entry.place().or(file.map(|step| step.name.as_str()));
        let place = place.filter(|&place| place != self.title_of(kernel));
        [Some(name.as_str()), variant.as_deref(), place]
            .into_iter()
            .flatten()
            .join(", ")
    }

    /// Every kernel, in the order of the report.
    fn kernels_in_file_order(&self) -> impl Iterator<Item = KernelId> {
        self.file_order()
            .into_iter()
            .flat_map(|module| self.modules[module].kernels.clone())
    }

    /// The inverse of [`ModuleEntry::key`].
    pub fn module_by_key(&self, key: &str) -> Option<usize> {
        let numbers: Vec<_> = key
            .split('-')
            .map(|number| u64::from_str_radix(number, 16).ok())
            .collect::<Option<_>>()?;
        self.modules
            .iter()
            .position(|entry| entry.key_numbers().eq(numbers.iter().copied()))
    }

    /// The modules' indices in the order of the report.
    pub fn file_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.modules.len()).collect();
        order.sort_by_key(|&module| &self.modules[module].unit);
        order
    }

    /// Each archive member that holds modules: the number of its file, and its path. In file order.
    pub fn members(&self) -> Vec<(usize, &[Step])> {
        let mut members = Vec::new();
        for module in self.file_order() {
            let entry = &self.modules[module];
            if entry.module.from_report {
                continue;
            }
            let path = &entry.module.path;
            if let Some(last) = path.iter().rposition(|step| step.kind == StepKind::Member) {
                members.push((entry.unit.file, &path[..=last]));
            }
        }
        members.dedup();
        members
    }

    /// The columns that some kernel has, each with its largest value.
    pub fn columns(&self) -> Vec<(Column, u64)> {
        Column::ALL
            .iter()
            .filter_map(|&column| Some((column, self.largest.get(column)?)))
            .collect()
    }

    pub fn has_column(&self, column: Column) -> bool {
        self.largest.get(column).is_some()
    }

    /// `777 modules, 88,137 kernels`
    pub fn totals(&self) -> String {
        format!(
            "{}, {}",
            counted(self.modules.len() as u64, "module"),
            counted(self.kernels.len() as u64, "kernel")
        )
    }

    /// A batch of new names, with the first one's number. Unless `is_idle`, it waits until enough
    /// have gathered.
    pub fn next_demangling(&mut self, is_idle: bool) -> Option<(NameId, Vec<String>)> {
        self.names.next_batch(is_idle)
    }

    pub fn has_names_to_demangle(&self) -> bool {
        self.names.has_waiting()
    }

    pub fn set_demangled(&mut self, first: usize, names: Vec<Option<Demangled>>) {
        self.derived.forget_names();
        self.names.set_demangled(first, names);
    }
}
