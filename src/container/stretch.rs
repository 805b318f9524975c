//! Listing a large section a stretch at a time.
//!
//! Fatbins lie close together and a search looks at every byte, so listing either takes all of its
//! bytes. The worker that has fetched a stretch therefore also reads what lies in it, while the
//! next worker goes on from a [`Bookmark`].

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A smaller section is listed in one go.
const SMALLEST_DIVIDED: u64 = 4 << 20;
/// So that the first rows come at once, and a section of middling size still keeps several cores
/// busy, stretches start at this size and grow.
const SHORTEST: u64 = 1 << 20;
const GROWTH_DIVISOR: u64 = 4;

/// How far the listing of a section has come. Offsets count from the section's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    /// All that starts before this offset has been listed.
    pub offset: u64,
    /// Where the last thing that was listed ends.
    pub last_end: u64,
    /// How many wrappers have been listed.
    pub wrappers: u64,
}

/// The part of a section to list: what starts at `from` or later, but before `end`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub from: Position,
    pub end: u64,
}

/// Where the listing of a host goes on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The section's place in the order in which sections are listed.
    pub section: usize,
    pub stretch: Stretch,
    /// The stretch's bytes in the file.
    pub range: Range<u64>,
    /// What has been spent of the host's budget for searches.
    pub examined: u64,
}

impl Stretch {
    pub const WHOLE: Self = Self {
        from: Position {
            offset: 0,
            last_end: 0,
            wrappers: 0,
        },
        end: u64::MAX,
    };

    /// `None` if a section of this size is not worth dividing.
    pub fn starting_at(from: Position, section_size: u64, longest: u64) -> Option<Self> {
        let length = (from.offset / GROWTH_DIVISOR).max(SHORTEST).min(longest);
        Self::with_length(from, section_size, length)
    }

    pub fn with_length(from: Position, section_size: u64, length: u64) -> Option<Self> {
        let end = from.offset.saturating_add(length).min(section_size);
        let is_wanted = section_size >= SMALLEST_DIVIDED && from.offset < section_size;
        is_wanted.then_some(Self { from, end })
    }
}
