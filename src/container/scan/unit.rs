//! A unit: a piece of an input that can be read alone, by any worker, any number of times.

use serde::{Deserialize, Serialize};

use crate::bytes::unpack::LARGE_BYTES;
use crate::bytes::{Error, Region, Result, limits};
use crate::container::{Bookmark, Child};
use crate::model::{Log, Severity, StepKind};

/// Smaller containers are read whole: handing out their pieces would cost more than it saves.
const SPLIT_ABOVE: u64 = 1 << 20;
/// A compressed file that unpacks to more becomes a source of its own, to be read in ranges.
const STREAM_ABOVE: u64 = 16 << 20;
/// The same threshold for the compressed size, where the unpacked size is not stated.
const STREAM_STORED_ABOVE: u64 = SPLIT_ABOVE / 16;

/// An index into the shell's list of files: the inputs first, then what was unpacked from them.
pub type SourceId = usize;

/// A position, never an order of arrival, so that one worker and eight give the same report.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UnitId {
    pub file: usize,
    /// For each container entered: the child's offset, then its number to break ties.
    pub places: Vec<(u64, u64)>,
}

impl UnitId {
    /// The unit that is a whole input file.
    pub fn of_file(file: usize) -> Self {
        Self {
            file,
            places: Vec::new(),
        }
    }

    pub fn child(&self, offset: u64, number: u64) -> Self {
        Self {
            file: self.file,
            places: self
                .places
                .iter()
                .copied()
                .chain([(offset, number)])
                .collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub id: UnitId,
    pub source: SourceId,
    pub child: Child,
    /// The most bytes that the compressed data inside this unit may unpack to: its share of the
    /// input's limit.
    pub unpack_allowance: u64,
    pub sidecar_files: Vec<SidecarFile>,
    /// Present if the unit stands for the rest of a container whose listing has paused.
    pub resumption: Option<Box<Resumption>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resumption {
    pub bookmark: Bookmark,
    /// The children and problems that the listing has reported so far.
    pub listed: u64,
}

/// Where a unit's [sidecar](crate::container::sidecar) lies, if that is another input file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SidecarFile {
    pub source: SourceId,
    pub child: Child,
}

impl Unit {
    /// The content of this compressed unit, once it has been unpacked into a source of its own.
    pub fn unpacked_into(&self, source: SourceId, size: u64) -> Self {
        Self {
            id: self.id.child(0, 0),
            source,
            child: self.child.clone().unpacked(size),
            unpack_allowance: self.unpack_allowance,
            sidecar_files: Vec::new(),
            resumption: None,
        }
    }

    /// The id that the children's ids extend, which is the same in every stretch.
    pub(super) fn container_id(&self) -> UnitId {
        let mut id = self.id.clone();
        if self.resumption.is_some() {
            id.places.pop();
        }
        id
    }

    /// Its id comes before those of the children, which all lie after the host's header. So it is
    /// taken up first, and its messages keep their order.
    pub(super) fn resumed_at(&self, rest: Resumption) -> Self {
        let number = match (&self.resumption, self.id.places.last()) {
            (Some(_), Some(&(_, number))) => number + 1,
            // No child has so high a number.
            _ => 2 * limits::MEMBERS.most,
        };
        Self {
            id: self.container_id().child(0, number),
            sidecar_files: Vec::new(),
            resumption: Some(rest.into()),
            ..self.clone()
        }
    }

    /// The stored bytes that are still to be listed or read, as far as the unit can tell.
    pub fn bytes_left(&self) -> u64 {
        let done = self.resumption.as_ref();
        let done = done.map_or(0, |rest| rest.bookmark.stretch.from.offset);
        self.child.size.saturating_sub(done)
    }

    /// The part of the allowance that falls to `size` of this unit's bytes.
    pub fn allowance_for(&self, size: u64) -> u64 {
        share(self.unpack_allowance, size, self.child.size)
    }

    /// The size that its container says it unpacks to, or 0.
    pub fn stated_size(&self) -> u64 {
        self.child
            .packing
            .and_then(|packing| packing.size)
            .unwrap_or(0)
    }

    /// Whether it unpacks to so much that only one worker at a time should hold such a unit.
    pub fn is_large(&self) -> bool {
        self.stated_size() > LARGE_BYTES
    }

    /// Whether the unit is to be split, should it prove to be a container.
    pub fn may_split(&self) -> bool {
        self.child.packing.is_none() && self.child.size > SPLIT_ABOVE
    }

    /// Whether the unit is to become a source of its own.
    pub fn is_stream(&self) -> bool {
        let is_file = self
            .child
            .path
            .last()
            .is_some_and(|step| matches!(step.kind, StepKind::Member | StepKind::Stream));
        let Some(packing) = self.child.packing else {
            return false;
        };
        let is_large = match packing.size {
            Some(unpacked_size) => unpacked_size > STREAM_ABOVE,
            None => self.child.size > STREAM_STORED_ABOVE,
        };
        is_file && is_large
    }

    /// The bytes that reading it may touch, as a measure of its cost.
    pub fn weight(&self) -> u64 {
        self.child
            .packing
            .and_then(|packing| packing.size)
            .unwrap_or(self.child.size)
    }

    pub fn stored<'a>(&self, source: Region<'a>) -> Result<Region<'a>> {
        source.slice(self.child.offset, self.child.size)
    }

    /// The log of this unit when all of it is lost.
    pub fn failure(&self, error: &Error) -> Log {
        Log {
            diagnostics: vec![super::diagnose(
                Severity::Error,
                self.child.path.clone(),
                error,
            )],
            ..Log::default()
        }
    }
}

/// `amount` times `part` over `whole`.
pub fn share(amount: u64, part: u64, whole: u64) -> u64 {
    let share = u128::from(amount) * u128::from(part) / u128::from(whole.max(1));
    u64::try_from(share).unwrap_or(u64::MAX)
}
