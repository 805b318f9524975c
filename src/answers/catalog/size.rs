//! Where the bytes go: by template, target, library, module and kernel, and into copies of one
//! kernel.

use std::cmp::Reverse;
use std::hash::Hash;
use std::ops::AddAssign;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Catalog, KernelId, ModuleEntry, Subset};
use crate::answers::row::Column;
use crate::model::words;
use crate::text::{byte_size, counted};

words! {
    /// What one line of sizes stands for.
    Breakdown {
        Template = "template",
        Target = "target",
        Library = "library",
        Module = "module",
        Kernel = "kernel",
        Duplicates = "duplicates",
    }
}

impl Breakdown {
    pub fn title(self) -> &'static str {
        match self {
            Self::Template => "Template",
            Self::Target => "Target",
            Self::Library => "Library",
            Self::Module => "Module",
            Self::Kernel => "Kernel",
            Self::Duplicates => "Duplicates",
        }
    }

    /// What [`Amount::bytes`] counts.
    pub fn measure(self) -> &'static str {
        match self {
            Self::Template | Self::Kernel => "Machine code",
            Self::Target | Self::Library | Self::Module => "Unpacked",
            Self::Duplicates => "Repeated code",
        }
    }

    /// Only whole modules have a size in the input.
    pub fn has_stored_sizes(self) -> bool {
        matches!(self, Self::Target | Self::Library | Self::Module)
    }

    /// Why it has no lines, in an input that has modules.
    pub fn why_empty(self, catalog: &Catalog) -> &'static str {
        if self == Self::Duplicates && catalog.has_column(Column::Code) {
            "No kernel is stored twice."
        } else {
            "These modules record no code size for a kernel."
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub kernels: u64,
    /// Without compression.
    pub bytes: u64,
    /// As the input holds them.
    pub stored: u64,
    /// Some are compressed together with other data, and so `stored` is an estimate.
    pub is_estimate: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SizeLine {
    pub subset: Subset,
    pub amount: Amount,
}

pub struct Sizes {
    pub total: Amount,
    /// In file order.
    modules: Vec<(usize, Amount)>,
    lines: [OnceLock<Vec<SizeLine>>; Breakdown::ALL.len()],
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.kernels += other.kernels;
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.stored = self.stored.saturating_add(other.stored);
        self.is_estimate |= other.is_estimate;
    }
}

impl Amount {
    /// `339 MB`, or `≈ 339 MB` for an estimate.
    pub fn stored_text(&self) -> String {
        let sign = if self.is_estimate { "≈ " } else { "" };
        format!("{sign}{}", byte_size(self.stored))
    }
}

impl Sizes {
    pub(super) fn new(catalog: &Catalog) -> Self {
        let order = catalog.file_order();
        let mut total = Amount::default();
        let mut modules: Vec<(usize, Amount)> = Vec::new();
        for (&index, stored) in order.iter().zip(catalog.stored_sizes(&order)) {
            let entry = &catalog.modules[index];
            let mut amount = Amount {
                kernels: entry.kernels.len() as u64,
                bytes: entry.module.size,
                stored,
                is_estimate: entry.module.stored_size.is_none(),
            };
            // A module inside the one before it, such as a zebin's SPIR-V, takes no further room.
            let previous = modules.last().map(|&(outer, _)| &catalog.modules[outer]);
            let is_nested = previous.is_some_and(|outer| outer.holds(entry));
            modules.push((index, amount));
            if is_nested {
                amount.bytes = 0;
                amount.stored = 0;
            }
            total += amount;
        }
        Self {
            total,
            modules,
            lines: Default::default(),
        }
    }
}

impl ModuleEntry {
    fn holds(&self, inner: &Self) -> bool {
        let depth = self.module.path.len();
        let is_deeper = inner.unit.file == self.unit.file && inner.module.path.len() > depth;
        is_deeper && inner.module.path.starts_with(&self.module.path)
    }
}

impl Catalog {
    /// The breakdown that tells most about this input.
    pub fn usual_breakdown(&self) -> Breakdown {
        if self.has_column(Column::Code) {
            Breakdown::Template
        } else if self.variants.is_empty() {
            Breakdown::Module
        } else {
            Breakdown::Target
        }
    }

    /// The largest first.
    pub fn size_lines(&self, breakdown: Breakdown) -> &[SizeLine] {
        self.sizes().lines[breakdown as usize].get_or_init(|| {
            let mut lines = self.unsorted_size_lines(breakdown);
            lines.retain(|line| line.amount.bytes > 0);
            lines.sort_by_key(|line| Reverse(line.amount.bytes));
            lines
        })
    }

    fn unsorted_size_lines(&self, breakdown: Breakdown) -> Vec<SizeLine> {
        let modules = self.sizes().modules.iter().copied();
        let kernels = self
            .kernels_in_file_order()
            .map(|kernel| (kernel, self.code_amount(kernel)));
        let entry = |module: usize| &self.modules[module];
        match breakdown {
            Breakdown::Target => {
                sum_by(modules, Subset::Target, |module| entry(module).target_key())
            }
            Breakdown::Library => sum_by(modules, Subset::Library, |module| {
                entry(module).library_key()
            }),
            Breakdown::Module => sum_by(modules, Subset::Module, |module| module),
            Breakdown::Template => sum_by(kernels, Subset::Template, |kernel| {
                self.templates().id_of(kernel)
            }),
            Breakdown::Kernel => sum_by(kernels, Subset::Name, |kernel| self.kernels[kernel].name),
            Breakdown::Duplicates => {
                let mut lines = sum_by(kernels, Subset::Copies, |kernel| self.copy_key(kernel));
                // The first copy is needed, so only the others count.
                for SizeLine { amount, .. } in &mut lines {
                    amount.bytes -= amount.bytes / amount.kernels;
                }
                lines
            }
        }
    }

    fn code_amount(&self, kernel: KernelId) -> Amount {
        let code = self.kernels[kernel].row.values.get(Column::Code);
        Amount {
            kernels: 1,
            bytes: code.unwrap_or(0),
            ..Amount::default()
        }
    }

    /// `GPU code takes about 339 MB of its 547 MB, and unpacks to 5.7 GB.`
    pub fn size_sentence(&self, input_size: Option<u64>) -> String {
        let total = self.sizes().total;
        let about = if total.is_estimate { "about " } else { "" };
        let mut text = format!("GPU code takes {about}{}", byte_size(total.stored));
        match input_size {
            Some(input_size) => text += &format!(" of its {}", byte_size(input_size)),
            None => text += " of an input whose size the report does not record",
        }
        if total.bytes != total.stored {
            text += &format!(", and unpacks to {}", byte_size(total.bytes));
        }
        text + "."
    }

    /// What the lines of [`Breakdown::Duplicates`] add up to.
    pub fn duplicates_sentence(&self) -> String {
        let lines = self.size_lines(Breakdown::Duplicates).iter();
        let bytes = lines.clone().map(|line| line.amount.bytes);
        let repeats = lines.map(|line| line.amount.kernels - 1).sum();
        format!(
            "{} of machine code is in {} of a kernel with the same name, target, code size and \
             resources.",
            byte_size(bytes.fold(0, u64::saturating_add)),
            counted(repeats, "repeat")
        )
    }
}

/// Sums the parts that have the same key, in the order in which each key first occurs. A part is a
/// kernel or a module, and the first of each key is its subset's example.
fn sum_by<K: Hash + Eq>(
    parts: impl Iterator<Item = (usize, Amount)>,
    subset: fn(usize) -> Subset,
    key: impl Fn(usize) -> K,
) -> Vec<SizeLine> {
    let mut lines = Vec::new();
    let mut places = FxHashMap::default();
    for (part, amount) in parts {
        let place = *places.entry(key(part)).or_insert_with(|| {
            lines.push(SizeLine {
                subset: subset(part),
                amount: Amount::default(),
            });
            lines.len() - 1
        });
        lines[place].amount += amount;
    }
    lines
}
