//! What changed between two builds, worst first.

#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod allow;
mod change;
mod declarations;
mod gather;
mod kernel;
mod libraries;
mod lines;
mod matching;
mod pair;
mod producers;
mod renames;
mod side_by_side;
mod sides;
mod subject;
mod targets;

use std::cmp::Reverse;
use std::task::{Context, Poll, Waker};

use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use change::{Change, ChangeKind, Effect};
pub use lines::{Line, Note, Standing};
pub use producers::producers;
pub use side_by_side::{Figure, LayoutPair, MarkedMap, SideBySide, find_kernels};
pub use sides::{Side, Sides};
pub use subject::{Bond, ChangeSubject};

use self::gather::Gatherer;
use self::libraries::Libraries;
use self::targets::Targets;
use crate::answers::catalog::{Catalog, KernelId, Name};
use crate::answers::outline::Outline;
use crate::container::scan::UnitId;
use crate::text::{counted, grouped};

/// The two builds to compare. Each module has either outlines or a fingerprint.
#[derive(Clone, Copy)]
pub struct Builds<'a> {
    pub old: &'a Catalog,
    pub new: &'a Catalog,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ChangedItem {
    pub subject: ChangeSubject,
    /// Worst first, and never empty.
    pub changes: Vec<Change>,
    /// Equal for the entries about one template of one library.
    template: Option<usize>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Comparison {
    pub entries: Vec<ChangedItem>,
    /// Kernels that both builds have, and how many of those are the same.
    pub pairs: usize,
    pub unchanged: usize,
    /// Old kernels that may live on under another name, and so were not compared.
    pub untraced: usize,
    /// Pairs whose code is read on one side alone, as against a report without it.
    pub without_code: usize,
    /// No kernel or template occurs on both sides.
    pub is_unrelated: bool,
    /// Either build has its code in several files, so that each entry must name its own.
    pub has_several_files: bool,
    /// The units that must be read with outlines before this comparison is whole. A kernel of each
    /// is paired with one that has other bytes.
    pub lacks_outlines: Sides<FxHashSet<UnitId>>,
}

impl ChangedItem {
    pub fn fails(&self) -> bool {
        self.changes.iter().any(Change::fails)
    }
}

impl Comparison {
    pub fn fails(&self) -> bool {
        self.entries.iter().any(ChangedItem::fails)
    }

    pub fn regressions(&self) -> usize {
        self.entries.iter().filter(|entry| entry.fails()).count()
    }

    /// The answer in one or two sentences.
    pub fn verdict(&self) -> String {
        if self.is_unrelated {
            return "The two inputs have nothing in common: no kernel's name occurs in both."
                .into();
        }
        let mut same = format!(
            "{} of {} the same.",
            grouped(self.unchanged as u64),
            counted(self.pairs as u64, "paired kernel")
        );
        if self.untraced > 0 {
            let kernels = counted(self.untraced as u64, "kernel");
            same += &format!(" {kernels} of renamed templates could not be paired and compared.");
        }
        if self.without_code > 0 {
            let kernels = counted(self.without_code as u64, "kernel");
            same += &format!(
                " Capabilities were not compared for {kernels}, whose code one side lacks."
            );
        }
        let failures = self.regressions() as u64;
        match (failures, self.entries.len() as u64 - failures) {
            (0, 0) => format!("No changes: {same}"),
            (0, others) => format!("No regressions; {}; {same}", counted(others, "change")),
            (_, others) => format!(
                "{}; {}; {same}",
                counted(failures, "regression"),
                counted(others, "other change")
            ),
        }
    }

    /// How many entries fail for each reason.
    pub fn failures(&self) -> Vec<(ChangeKind, usize)> {
        let count = |kind| {
            let fails_for_kind = |change: &Change| change.fails() && change.kind == kind;
            self.entries
                .iter()
                .filter(|entry| entry.changes.iter().any(fails_for_kind))
                .count()
        };
        ChangeKind::ALL
            .iter()
            .map(|&kind| (kind, count(kind)))
            .filter(|(_, count)| *count > 0)
            .collect()
    }

    fn sort(&mut self) {
        for entry in &mut self.entries {
            sort_changes(&mut entry.changes);
        }
        self.entries.sort_by_cached_key(|entry| {
            let worst = &entry.changes[0];
            let tier = worst.kind.tier();
            let peers = entry
                .changes
                .iter()
                .filter(|change| change.kind.tier() == tier && change.effect == worst.effect);
            let weight = peers.map(Change::weight).max();
            let is_target = matches!(entry.subject, ChangeSubject::Target { .. });
            (
                !worst.fails(),
                !is_target,
                worst.effect,
                tier,
                Reverse(weight),
            )
        });
    }
}

fn sort_changes(changes: &mut [Change]) {
    changes.sort_by_key(|change| (!change.fails(), change.kind));
}

impl<'a> Builds<'a> {
    pub fn catalog(self, side: Side) -> &'a Catalog {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    pub fn compare(self) -> Comparison {
        let work = std::pin::pin!(self.compare_pausing(&async || ()));
        let Poll::Ready(comparison) = work.poll(&mut Context::from_waker(Waker::noop())) else {
            unreachable!("it waits for nothing")
        };
        comparison
    }

    /// Calls `pause` often, so that a page can answer meanwhile.
    pub async fn compare_pausing(self, pause: &impl AsyncFn()) -> Comparison {
        let libraries = Libraries::of(self);
        let targets = Targets::of(self, &libraries);
        let pairing = pair::pair(self, &libraries, &targets, pause).await;
        let mut gatherer = Gatherer::new(self, &libraries, &targets);
        gatherer.add_targets();
        let unchanged = gatherer.add_pairs(&pairing, pause).await;
        gatherer.add_unpaired(&pairing, pause).await;
        let bonds = pairing.pairs.iter().map(|(_, bond)| *bond);
        let both_have_kernels = !self.old.kernels().is_empty() && !self.new.kernels().is_empty();
        let is_related =
            !pairing.pairs.is_empty() || pairing.shares_a_name || self.shares_a_template();
        let pairs = pairing.pairs.iter().map(|(pair, _)| *pair);
        let differing = pairs
            .filter(|&pair| !self.have_same_bytes(pair))
            .collect_vec();
        let mut comparison = Comparison {
            entries: gatherer.entries,
            pairs: bonds.filter(|&bond| bond != Bond::Substitute).count(),
            unchanged,
            untraced: pairing.untraced.iter().unique().count(),
            without_code: self.count_without_code(&differing),
            is_unrelated: both_have_kernels && !is_related && pairing.untraced.is_empty(),
            has_several_files: libraries.has_several_files,
            lacks_outlines: Sides::from_fn(|side| self.units_without_outlines(side, &differing)),
        };
        comparison.sort();
        comparison
    }

    fn have_same_bytes(self, kernels: Sides<KernelId>) -> bool {
        let old = self.old.fingerprint(kernels.old);
        old.is_some() && old == self.new.fingerprint(kernels.new)
    }

    fn units_without_outlines(self, side: Side, pairs: &[Sides<KernelId>]) -> FxHashSet<UnitId> {
        let catalog = self.catalog(side);
        let kernels = pairs.iter().map(|pair| pair[side]);
        let lacking = kernels.filter(|&kernel| catalog.outline(kernel).is_none());
        lacking
            .map(|kernel| catalog.module_of(kernel).unit.clone())
            .collect()
    }

    fn count_without_code(self, pairs: &[Sides<KernelId>]) -> usize {
        let is_one_sided = |kernels: &&Sides<KernelId>| {
            let has_code = |side| {
                self.catalog(side).kernels()[kernels[side]]
                    .row
                    .code
                    .is_some()
            };
            has_code(Side::Old) != has_code(Side::New)
        };
        pairs.iter().filter(is_one_sided).count()
    }

    fn shares_a_template(self) -> bool {
        let names = |side| self.catalog(side).names().iter().map(Name::template);
        let old: FxHashSet<_> = names(Side::Old).collect();
        names(Side::New).any(|template| old.contains(template))
    }

    /// Compares only two kernels that the user has chosen, as if they were one.
    pub fn compare_chosen(self, kernels: Sides<KernelId>) -> Comparison {
        let bond = Bond::Chosen;
        let entry = ChangedItem {
            subject: ChangeSubject::Pair {
                kernels,
                also: Vec::new(),
                bond,
            },
            changes: self.changes(kernels, bond),
            template: None,
        };
        let is_same = entry.changes.is_empty();
        let mut comparison = Comparison {
            entries: if is_same { Vec::new() } else { vec![entry] },
            pairs: 1,
            unchanged: is_same.into(),
            without_code: self.count_without_code(&[kernels]),
            ..Comparison::default()
        };
        comparison.sort();
        comparison
    }

    fn changes(self, kernels: Sides<KernelId>, bond: Bond) -> Vec<Change> {
        let mut changes = Vec::new();
        if !self.have_same_bytes(kernels) {
            let unread = Outline::default();
            let outlines = self.outlines(kernels);
            let outlines = outlines.unwrap_or(Sides::from_fn(|_| &unread));
            let rows = Sides::from_fn(|side| &self.catalog(side).kernels()[kernels[side]].row);
            changes = kernel::changes(outlines, rows);
        }
        bond.qualify(&mut changes);
        changes
    }

    /// `None` unless both kernels have one.
    fn outlines(self, kernels: Sides<KernelId>) -> Option<Sides<&'a Outline>> {
        Some(Sides {
            old: self.old.outline(kernels.old)?,
            new: self.new.outline(kernels.new)?,
        })
    }
}
