//! Grouping units into jobs that cost about the same.

use super::jobs::{Appetite, Span};
use crate::container::scan::Unit;

/// The bytes that a job of the usual size reads.
pub const USUAL_BYTES: u64 = 16 << 20;
pub const MOST_UNITS: usize = 256;
/// A reader fetches only the tables and metadata of an uncompressed module, so one counts for no
/// more than this.
const PARTIAL_READ_BYTES: u64 = 512 << 10;

pub struct Batch {
    pub units: Vec<Unit>,
    appetite: Appetite,
    bytes_left: u64,
    fetched_bytes: u64,
}

impl Batch {
    pub fn new(bytes: u64, appetite: Appetite) -> Self {
        Self {
            units: Vec::new(),
            appetite,
            bytes_left: bytes,
            fetched_bytes: 0,
        }
    }

    /// An empty batch takes a unit of any size.
    pub fn has_room_for(&self, unit: &Unit) -> bool {
        let fits = self.units.len() < MOST_UNITS
            && self.cost(unit) < self.bytes_left
            && self.fetched_bytes + self.fetched(unit) <= USUAL_BYTES;
        self.units.is_empty() || fits
    }

    pub fn push(&mut self, unit: Unit) {
        self.bytes_left = self.bytes_left.saturating_sub(self.cost(&unit));
        self.fetched_bytes += self.fetched(&unit);
        self.units.push(unit);
    }

    fn fetched(&self, unit: &Unit) -> u64 {
        self.appetite.span(unit).map_or(0, Span::size)
    }

    fn cost(&self, unit: &Unit) -> u64 {
        if unit.is_stream() || unit.resumption.is_some() {
            // It needs a job of its own.
            u64::MAX
        } else if self.appetite == Appetite::All {
            unit.child.size
        } else if unit.child.packing.is_some() || unit.weight() > USUAL_BYTES {
            unit.weight()
        } else {
            unit.weight().min(PARTIAL_READ_BYTES)
        }
    }
}

/// Divides the units among jobs of about this many bytes, in order.
pub fn divide<'a>(
    units: impl Iterator<Item = &'a Unit>,
    bytes: u64,
    appetite: Appetite,
) -> Vec<Vec<Unit>> {
    let mut batches = Vec::new();
    let mut units = units.peekable();
    while units.peek().is_some() {
        let mut batch = Batch::new(bytes, appetite);
        while let Some(unit) = units.next_if(|unit| batch.has_room_for(unit)) {
            batch.push(unit.clone());
        }
        batches.push(batch.units);
    }
    batches
}
