//! Gathering a comparison's entries: whole targets, paired kernels and unpaired kernels.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::libraries::Libraries;
use super::matching::Numbers;
use super::pair::{Pairing, Shortfall};
use super::renames::Family;
use super::targets::{Targets, is_covered, linked_variant};
use super::{
    Builds, Change, ChangeKind, ChangeSubject, ChangedItem, Effect, Side, Sides, declarations,
};
use crate::answers::catalog::{KernelId, Variant};
use crate::text::{counted, grouped, listed};

/// How many earlier entries of a kernel are searched for one with the same changes.
const MOST_TARGETS: usize = 32;
const PAIRS_BETWEEN_PAUSES: usize = 256;

pub struct Gatherer<'a> {
    builds: Builds<'a>,
    libraries: &'a Libraries,
    targets: &'a Targets<'a>,
    families: Numbers<Family<'a>>,
    pub entries: Vec<ChangedItem>,
}

impl<'a> Gatherer<'a> {
    pub fn new(builds: Builds<'a>, libraries: &'a Libraries, targets: &'a Targets<'a>) -> Self {
        Self {
            builds,
            libraries,
            targets,
            families: Numbers::default(),
            entries: Vec::new(),
        }
    }

    fn add(&mut self, subject: ChangeSubject, changes: Vec<Change>) {
        let kernel = match &subject {
            ChangeSubject::Template(kernels) => Some((Side::Old, kernels[0])),
            subject => subject.kernel(),
        };
        let template = kernel.map(|(side, kernel)| {
            let library = self.library(side, kernel);
            let family = Family::of(self.builds.catalog(side), kernel, library);
            self.families.of(family)
        });
        self.entries.push(ChangedItem {
            subject,
            changes,
            template,
        });
    }

    fn library(&self, side: Side, kernel: KernelId) -> usize {
        let module = self.builds.catalog(side).kernels()[kernel].module;
        self.libraries.homes[side][module].library
    }

    /// The other build's targets that stand for the module's. `None` if it has no target.
    fn counterparts(&self, side: Side, module: usize) -> Option<(&'a Variant, Vec<&'a Variant>)> {
        let variant = linked_variant(self.builds.catalog(side), module)?;
        let library = self.libraries.homes[side][module].library;
        let pairs = self.targets.pairs_of(side, library, variant);
        Some((
            variant,
            pairs.iter().map(|pair| pair[side.other()]).collect(),
        ))
    }

    /// Adds an entry for each target that the whole, or some of its libraries, lost or gained.
    pub fn add_targets(&mut self) {
        for side in Side::BOTH {
            let catalog = self.builds.catalog(side);
            let mut by_fate: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for module in catalog.file_order() {
                if let Some(fate) = self.counterparts(side, module) {
                    by_fate.entry(fate).or_default().push(module);
                }
            }
            for ((variant, counterparts), modules) in by_fate {
                let entries = modules.iter().map(|&module| &catalog.modules()[module]);
                let kernels = entries.map(|entry| entry.kernels.len() as u64).sum();
                let is_elsewhere = self
                    .builds
                    .catalog(side.other())
                    .number_of(variant)
                    .is_some();
                if kernels == 0 && is_elsewhere {
                    continue;
                }
                if let Some(change) = target_change(side, variant, &counterparts, kernels) {
                    let subject = ChangeSubject::Target {
                        side,
                        variant: variant.clone(),
                        modules,
                    };
                    self.add(subject, vec![change]);
                }
            }
        }
    }

    /// Adds the pairs that changed, and their modules' variables. Returns how many did not change.
    pub async fn add_pairs(&mut self, pairing: &Pairing, pause: &impl AsyncFn()) -> usize {
        let Builds { old, new } = self.builds;
        let mut seen_modules = FxHashSet::default();
        let mut entries_by_name: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        let mut unchanged = 0;
        for (index, &(kernels, bond)) in pairing.pairs.iter().enumerate() {
            if index % PAIRS_BETWEEN_PAUSES == 0 {
                pause().await;
            }
            let old_kernel = &old.kernels()[kernels.old];
            let new_kernel = &new.kernels()[kernels.new];
            let has_variables = self.builds.outlines(kernels).is_some();
            if has_variables && seen_modules.insert((old_kernel.module, new_kernel.module)) {
                self.add_variables(kernels);
            }
            let changes = self.builds.changes(kernels, bond);
            if changes.is_empty() {
                unchanged += 1;
                continue;
            }
            // The targets of one kernel that changed in the same way share an entry.
            let place = new.module_of(kernels.new).place();
            let library = self.library(Side::New, kernels.new);
            let key = (old_kernel.name, new_kernel.name, place, library);
            let namesakes = entries_by_name.entry(key).or_default();
            let mut recent = namesakes.iter().rev().take(MOST_TARGETS);
            if let Some(&twin) = recent.find(|&&other| self.entries[other].changes == changes)
                && let ChangeSubject::Pair { also, .. } = &mut self.entries[twin].subject
                && new.variant_of(kernels.new).is_some()
            {
                also.push(kernels.new);
                continue;
            }
            namesakes.push(self.entries.len());
            let subject = ChangeSubject::Pair {
                kernels,
                also: Vec::new(),
                bond,
            };
            self.add(subject, changes);
        }
        unchanged
    }

    /// Adds the variables that differ between the modules of these two kernels.
    fn add_variables(&mut self, beside: Sides<KernelId>) {
        let old = &self.builds.old.module_of(beside.old).variables;
        let new = &self.builds.new.module_of(beside.new).variables;
        for variable in declarations::variables(old, new) {
            let name = variable.title;
            let subject = ChangeSubject::Variable { name, beside };
            self.add(subject, variable.differences.changes);
        }
    }

    pub async fn add_unpaired(&mut self, pairing: &Pairing, pause: &impl AsyncFn()) {
        use ChangeKind::{Copies, Gained, Lost, Untraced};
        use Effect::{Neutral, Worse};
        let lost = self.add_files(Side::Old, &pairing.unpaired.old);
        let gained = self.add_files(Side::New, &pairing.unpaired.new);
        let untraced = "no counterpart found among the template's new names";
        let lists = [
            (&lost, Side::Old, Lost, Worse, "kernel lost"),
            (&gained, Side::New, Gained, Neutral, "kernel gained"),
            (&pairing.untraced, Side::Old, Untraced, Neutral, untraced),
            (
                &pairing.copies.old,
                Side::Old,
                Copies,
                Neutral,
                "stored fewer times",
            ),
            (
                &pairing.copies.new,
                Side::New,
                Copies,
                Neutral,
                "stored more times",
            ),
        ];
        for (kernels, side, kind, effect, text) in lists {
            pause().await;
            for kernels in self.group_by_name(side, kernels) {
                let subject = ChangeSubject::Unpaired { side, kernels };
                self.add(subject, vec![Change::said(kind, effect, text)]);
            }
        }
        for shortfall in &pairing.shortfalls {
            let subject = ChangeSubject::Template(shortfall.untraced.clone());
            self.add(subject, vec![shortfall_change(shortfall)]);
        }
    }

    /// Adds an entry for each file of several kernels that only one build has. Gives the unpaired
    /// kernels that still need an entry.
    fn add_files(&mut self, side: Side, unpaired: &[KernelId]) -> Vec<KernelId> {
        let catalog = self.builds.catalog(side);
        let homes = &self.libraries.homes;
        let in_other: FxHashSet<_> = homes[side.other()]
            .iter()
            .map(|home| home.library)
            .collect();
        let mut totals: FxHashMap<usize, usize> = FxHashMap::default();
        let mut has_entry = Vec::new();
        for (module, entry) in catalog.modules().iter().enumerate() {
            // A target that only this build has is an entry already.
            let fate = self.counterparts(side, module);
            has_entry.push(fate.is_some_and(|(_, others)| others.is_empty()));
            if !has_entry[module] && !entry.module.unlinked_copy {
                *totals.entry(homes[side][module].library).or_default() += entry.kernels.len();
            }
        }
        let mut by_library: IndexMap<_, Vec<_>> = IndexMap::new();
        for &kernel in unpaired {
            if !has_entry[catalog.kernels()[kernel].module] {
                let library = self.library(side, kernel);
                by_library.entry(library).or_default().push(kernel);
            }
        }
        let mut rest = Vec::new();
        for (library, kernels) in by_library {
            let is_whole = !in_other.contains(&library) && kernels.len() == totals[&library];
            let mut names = kernels.iter().map(|&kernel| catalog.title_of(kernel));
            if is_whole && !names.all_equal() {
                let change = file_change(side, kernels.len() as u64);
                self.add(ChangeSubject::File { side, kernels }, vec![change]);
            } else {
                rest.extend(kernels);
            }
        }
        rest
    }

    /// Groups the builds of each kernel, in the order in which the kernels first occur.
    fn group_by_name(&self, side: Side, kernels: &[KernelId]) -> Vec<Vec<KernelId>> {
        let catalog = self.builds.catalog(side);
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for &kernel in kernels {
            let name = catalog.kernels()[kernel].name;
            let place = catalog.module_of(kernel).place();
            let key = (name, place, self.library(side, kernel));
            groups.entry(key).or_default().push(kernel);
        }
        groups.into_values().collect()
    }
}

/// `None` for a target that stayed, and for a new one that replaces an old one.
fn target_change(side: Side, own: &Variant, others: &[&Variant], kernels: u64) -> Option<Change> {
    let kernels = counted(kernels, "kernel");
    let (kind, effect, text) = match (side, others) {
        (Side::Old, []) => {
            let text = format!("target lost, with {kernels}");
            (ChangeKind::Target, Effect::Worse, text)
        }
        (Side::New, []) => {
            let text = format!("target gained, with {kernels}");
            (ChangeKind::Gained, Effect::Better, text)
        }
        (Side::Old, others) if others != [own] => {
            let names = listed(&others.iter().map(ToString::to_string).collect_vec());
            if is_covered(&own.target, others) {
                let text = format!("target replaced by {names}, so no GPU is lost");
                (ChangeKind::Target, Effect::Neutral, text)
            } else {
                let text = format!("target replaced by {names}");
                (ChangeKind::Target, Effect::Worse, text)
            }
        }
        _ => return None,
    };
    Some(Change::said(kind, effect, text))
}

fn file_change(side: Side, kernels: u64) -> Change {
    let (kind, effect) = match side {
        Side::Old => (ChangeKind::Lost, Effect::Worse),
        Side::New => (ChangeKind::Gained, Effect::Neutral),
    };
    let text = format!("file {kind}, with {}", counted(kernels, "kernel"));
    Change::said(kind, effect, text)
}

fn shortfall_change(shortfall: &Shortfall) -> Change {
    let Sides { old, new } = shortfall.instances.map(|count| count as u64);
    let text = format!(
        "at least {} lost, as {} old names gave way to {}",
        counted(old - new, "instance"),
        grouped(old),
        counted(new, "new one"),
    );
    Change::said(ChangeKind::Lost, Effect::Worse, text)
}
