//! The units that wait for a worker, in the order in which they are best read.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::container::scan::{Unit, UnitId};
use crate::model::StepKind;

/// A compressed entry that unpacks to more than this is worth a worker's whole attention.
const HUGE_ENTRY_BYTES: u64 = 16 << 20;
const SMALL_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// The rest of a listing, which gives the other workers their work.
    Listing,
    /// Largest first, so that each fits into the buffer of the one before, and none ends the
    /// reading alone.
    HugeEntry(Reverse<u64>),
    Usual,
    /// A package has thousands of headers and scripts, and its GPU code is in the few large files.
    SmallFile,
}

#[derive(Clone, Default)]
pub struct Queue {
    units: BTreeMap<(Rank, UnitId), Unit>,
}

impl Queue {
    pub fn push(&mut self, unit: Unit) {
        self.units.insert((rank(&unit), unit.id.clone()), unit);
    }

    pub fn pop_if(&mut self, is_wanted: impl Fn(&Unit) -> bool) -> Option<Unit> {
        let first = self.units.first_entry()?;
        is_wanted(first.get()).then(|| first.remove())
    }

    pub fn units(&self) -> impl ExactSizeIterator<Item = &Unit> {
        self.units.values()
    }

    pub fn is_empty(&self) -> bool {
        self.units.is_empty()
    }
}

fn rank(unit: &Unit) -> Rank {
    let last_step = unit.child.path.last();
    let is_file =
        last_step.is_some_and(|step| matches!(step.kind, StepKind::File | StepKind::Member));
    if unit.resumption.is_some() {
        Rank::Listing
    } else if is_file && unit.weight() <= SMALL_FILE_BYTES {
        Rank::SmallFile
    } else if !is_file && !unit.is_stream() && unit.stated_size() > HUGE_ENTRY_BYTES {
        Rank::HugeEntry(Reverse(unit.stated_size()))
    } else {
        Rank::Usual
    }
}
