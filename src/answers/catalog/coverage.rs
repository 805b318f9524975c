//! Kernels by targets: for which of its library's targets each kernel has code.

use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::runs_on::{AskedGpu, Judge, Rule, Status};
use super::{Catalog, KernelId};
use crate::arch::device::Device;
use crate::arch::gpu::table_order;

/// More than any real input has. It bounds the work, which grows with targets times kernels.
const MOST_TARGETS: usize = 128;

pub struct Coverage {
    /// The devices that the input was built for.
    pub devices: Vec<Device>,
    /// How many further devices were left out.
    pub left_out: usize,
    /// Those with most gaps first.
    pub lines: Vec<Line>,
    /// By kernel of the choices, then by device.
    cells: Vec<Option<CoverageCell>>,
}

pub struct Line {
    pub kernel: KernelId,
    /// An index into the libraries of [`Catalog::choices`].
    pub library: usize,
    /// On how many of its library's targets it is missing.
    pub gaps: usize,
    /// An index into the kernels of [`Catalog::choices`].
    pub index: usize,
}

/// How one kernel fares on one target. It is small, since there can be millions.
#[derive(Clone, Copy)]
pub struct CoverageCell {
    pub status: Status,
    pub rule: Rule,
    /// The index of the module that runs or, if none does, that came closest.
    pub module: u32,
}

impl Coverage {
    pub fn new(catalog: &Catalog) -> Self {
        let choices = catalog.choices();
        let mut targets = Targets::of(catalog);
        let left_out = targets.devices.len().saturating_sub(MOST_TARGETS);
        targets.devices.truncate(MOST_TARGETS);

        let width = targets.devices.len();
        let mut cells = vec![None; width * choices.kernels.len()];
        let mut gaps = vec![0; choices.kernels.len()];
        let vendors_choices = choices.all.iter().filter(|choice| choice.vendor.is_some());
        for (column, device) in targets.devices.iter().enumerate() {
            let gpu = AskedGpu::from(device.clone());
            let judge = Judge::new(catalog, &gpu);
            let name = device.to_string();
            for choice in vendors_choices
                .clone()
                .filter(|choice| targets.by_library[choice.library].contains(&name))
            {
                for (index, outcome) in choice.kernels.clone().zip(judge.outcomes(choice)) {
                    let status = outcome.status();
                    cells[index * width + column] = Some(CoverageCell {
                        status,
                        rule: outcome.rule,
                        module: outcome.module as u32,
                    });
                    gaps[index] += usize::from(status == Status::Missing);
                }
            }
        }

        let mut lines = Vec::new();
        for choice in vendors_choices {
            for index in choice.kernels.clone() {
                if let Some(kernel) = choices.kernels[index] {
                    lines.push(Line {
                        kernel,
                        library: choice.library,
                        gaps: gaps[index],
                        index,
                    });
                }
            }
        }
        lines.sort_by_key(|line| Reverse(line.gaps));
        Self {
            devices: targets.devices,
            left_out,
            lines,
            cells,
        }
    }

    /// One for each device. `None` where the kernel's library was not built for it.
    pub fn cells(&self, line: &Line) -> &[Option<CoverageCell>] {
        let width = self.devices.len();
        &self.cells[line.index * width..][..width]
    }

    /// Groups these lines by library and template, in the order of each group's first line.
    pub fn by_template(&self, catalog: &Catalog, lines: Vec<usize>) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut numbers = FxHashMap::default();
        for index in lines {
            let line = &self.lines[index];
            let key = (line.library, catalog.templates().id_of(line.kernel));
            let number = *numbers.entry(key).or_insert(groups.len());
            groups.resize_with(numbers.len(), Vec::new);
            groups[number].push(index);
        }
        groups
    }

    /// For each device, the worst outcome among these lines, and whether all of them have it.
    pub fn worst_cells(
        &self,
        lines: &[usize],
    ) -> impl Iterator<Item = (Option<CoverageCell>, bool)> {
        let rank = |cell: &CoverageCell| (cell.status, cell.rule == Rule::SameTarget);
        (0..self.devices.len()).map(move |device| {
            let cells = lines
                .iter()
                .filter_map(|&line| self.cells(&self.lines[line])[device]);
            let is_for_all = cells.clone().map(|cell| rank(&cell)).all_equal();
            (cells.min_by_key(rank), is_for_all)
        })
    }

    /// The targets of its library on which the kernel is missing.
    pub fn missing(&self, line: &Line) -> Vec<&Device> {
        let columns = self.devices.iter().zip(self.cells(line));
        columns
            .filter(|(_, cell)| cell.is_some_and(|cell| cell.status == Status::Missing))
            .map(|(device, _)| device)
            .collect()
    }

    /// Whether some kernel of the library is missing on each target that the library has.
    pub fn has_gaps_on_every_target(&self, library: usize) -> bool {
        let mut has_gap = vec![None; self.devices.len()];
        for line in self
            .lines_with_gaps()
            .iter()
            .filter(|line| line.library == library)
        {
            for (has_gap, cell) in has_gap.iter_mut().zip(self.cells(line)) {
                *has_gap = (*has_gap).max(cell.map(|cell| cell.status == Status::Missing));
            }
        }
        has_gap.contains(&Some(true)) && !has_gap.contains(&Some(false))
    }

    pub fn lines_with_gaps(&self) -> &[Line] {
        &self.lines[..self.lines.partition_point(|line| line.gaps > 0)]
    }
}

struct Targets {
    /// Every device that some kernel was built for, in the order of the tables.
    devices: Vec<Device>,
    /// The names of each library's devices.
    by_library: Vec<FxHashSet<String>>,
}

impl Targets {
    fn of(catalog: &Catalog) -> Self {
        let choices = catalog.choices();
        let mut devices = Vec::new();
        let mut seen = FxHashSet::default();
        let mut by_library = vec![FxHashSet::default(); choices.libraries.len()];
        for choice in &choices.all {
            let Some(vendor) = choice.vendor else {
                continue;
            };
            let entries = choice
                .modules
                .iter()
                .map(|&module| &catalog.modules()[module]);
            let with_kernels = entries.filter(|entry| !entry.kernels.is_empty());
            for device in with_kernels.filter_map(|entry| Device::of_module(&entry.module, vendor))
            {
                let name = device.to_string();
                by_library[choice.library].insert(name.clone());
                if seen.insert(name) {
                    devices.push(device);
                }
            }
        }
        devices.sort_by_key(|device| table_order(&device.processor));
        Self {
            devices,
            by_library,
        }
    }
}
