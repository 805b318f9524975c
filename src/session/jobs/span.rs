//! Which bytes of its units a job reads in full, and so can have fetched in large pieces.

use crate::container::Expect;
use crate::container::scan::{SourceId, Unit};
use crate::format::ReadOptions;

/// No job has more than this fetched beforehand, since its worker keeps the buffer.
pub const MOST_FETCHED_BYTES: u64 = 24 << 20;
/// Reading through a smaller gap costs less than another read does.
const CHEAP_GAP: u64 = 256 << 10;
/// A listing looks a little past the end of its stretch.
const STRETCH_MARGIN: u64 = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub source: SourceId,
    pub start: u64,
    pub end: u64,
}

/// How much of an uncompressed module a job needs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Appetite {
    /// Its tables and metadata, which lie in one or two places.
    Tables,
    /// Its code or DWARF too.
    Most,
    All,
}

impl Span {
    pub fn of(unit: &Unit) -> Self {
        Self {
            source: unit.source,
            start: unit.child.offset,
            end: unit.child.offset.saturating_add(unit.child.size),
        }
    }

    /// The stretch that the unit is to list, if it is the rest of a container.
    pub fn of_stretch(unit: &Unit) -> Option<Self> {
        let range = &unit.resumption.as_ref()?.bookmark.range;
        Some(Self {
            source: unit.source,
            start: range.start,
            end: (range.end + STRETCH_MARGIN).min(Self::of(unit).end),
        })
    }

    pub fn size(self) -> u64 {
        self.end.saturating_sub(self.start)
    }

    pub fn contains(self, other: Self) -> bool {
        self.source == other.source && self.start <= other.start && other.end <= self.end
    }

    /// One span for both, if `next` follows closely.
    pub fn joined(self, next: Self) -> Option<Self> {
        let gap = next.start.checked_sub(self.end)?;
        (self.source == next.source && gap < CHEAP_GAP).then_some(Self {
            end: next.end,
            ..self
        })
    }
}

impl Appetite {
    pub fn of(options: ReadOptions) -> Self {
        if options.code || options.names {
            Self::Most
        } else {
            Self::Tables
        }
    }

    /// What is best fetched for this unit in one piece. `None` if its reader should ask for what it
    /// needs.
    pub fn span(self, unit: &Unit) -> Option<Span> {
        // A larger file may be a container, of which only the headers are wanted for now.
        let is_file = matches!(unit.child.expect, Expect::Anything | Expect::Input);
        let whole_up_to = match self {
            Self::All => u64::MAX,
            Self::Most if !is_file => 4 << 20,
            Self::Most | Self::Tables => 1 << 20,
        };
        let is_whole = unit.child.packing.is_some() || unit.child.size <= whole_up_to;
        let span = Span::of_stretch(unit).or_else(|| is_whole.then(|| Span::of(unit)));
        span.filter(|span| span.size() <= MOST_FETCHED_BYTES)
    }

    pub fn spans(self, units: &[Unit]) -> Vec<Span> {
        let mut spans: Vec<Span> = Vec::new();
        for span in units.iter().filter_map(|unit| self.span(unit)) {
            match spans.last_mut() {
                Some(last) if let Some(both) = last.joined(span) => *last = both,
                _ => spans.push(span),
            }
        }
        spans
    }
}
