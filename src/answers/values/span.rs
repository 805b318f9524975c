//! Where a dump lies on a map, and whether its length fits.

use std::ops::Range;

use super::number::little_endian;
use super::walk::Walk;
use crate::answers::layout::{ByteMap, Role};
use crate::bytes::{Error, Result};
use crate::text::{counted, grouped};

/// A host rounds the size of its struct up to one of these.
const HOST_ALIGNMENTS: [u64; 3] = [4, 8, 16];

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Where the dump's first byte lies on the map.
    pub start: u64,
    /// Those of the dump's bytes that the map describes.
    bytes: Vec<u8>,
    /// Where the argument starts, if the driver places them.
    pub origin: u64,
    /// Where the map ends, or that argument. A run-time array has no end.
    pub limit: Option<u64>,
    dump_size: u64,
    is_rest_zero: bool,
    /// The first 4 bytes that the dump has too many.
    pub extra_word: Option<u32>,
    /// The user said where it starts, so it need not reach the end.
    is_excerpt: bool,
}

impl Span {
    pub fn of(
        map: &ByteMap,
        dump: &[u8],
        start: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let dump_size = dump.len() as u64;
        let start_text = start.map(str::trim).filter(|text| !text.is_empty());
        let start = match start_text {
            Some(text) => {
                let found = map.look_up(text);
                found
                    .map_err(|error| error.context(format_args!("the start, {text}")))?
                    .offset
            }
            None => usual_start(map, dump_size, notes)?,
        };
        if start
            .checked_add(dump_size)
            .is_none_or(|end| end > u64::MAX / 2)
        {
            return Err(Error::usage("the start is too large"));
        }
        let origin = map
            .origins
            .iter()
            .rfind(|&&origin| origin <= start)
            .copied();
        let limit = match origin {
            Some(origin) => {
                let mut arguments = map.fields.iter();
                let argument = arguments.find(|field| field.offset == Some(origin));
                argument.and_then(|field| origin.checked_add(field.size?))
            }
            None => map
                .size
                .filter(|_| map.tail_stride.is_none() && !map.size_is_minimum),
        };
        let described = limit.map_or(dump_size, |limit| limit.saturating_sub(start));
        let (bytes, rest) = dump.split_at(described.min(dump_size) as usize);
        Ok(Self {
            start,
            bytes: bytes.into(),
            origin: origin.unwrap_or(0),
            limit,
            dump_size,
            is_rest_zero: rest.iter().all(|&byte| byte == 0),
            extra_word: rest.first_chunk().copied().map(u32::from_le_bytes),
            is_excerpt: start_text.is_some() && origin != Some(start),
        })
    }

    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// The part of the range that the dump has.
    pub fn within(&self, range: Range<u64>) -> Range<u64> {
        let start = range.start.clamp(self.start, self.end());
        start..range.end.clamp(start, self.end())
    }

    /// As [`within`](Self::within), counted from the dump's first byte.
    pub fn indices(&self, range: Range<u64>) -> Range<usize> {
        let range = self.within(range);
        (range.start - self.start) as usize..(range.end - self.start) as usize
    }

    pub fn clipped(&self, range: Range<u64>) -> &[u8] {
        &self.bytes[self.indices(range)]
    }

    /// `None` unless the dump has all of these bytes.
    pub fn get(&self, offset: u64, size: u64) -> Option<&[u8]> {
        let bytes = self.clipped(offset..offset.saturating_add(size));
        (bytes.len() as u64 == size).then_some(bytes)
    }

    /// The little-endian number in up to 8 bytes.
    pub fn number(&self, offset: u64, size: u64) -> Option<u64> {
        self.get(offset, size)
            .map(|bytes| little_endian(bytes) as u64)
    }

    /// A hint if the length looks wrong. A difference that does no harm gets a note.
    pub fn judge_length(
        &self,
        map: &ByteMap,
        walk: &Walk<'_>,
        notes: &mut Vec<String>,
    ) -> Option<String> {
        let missing = walk.first_missing.as_ref();
        let dump = counted(self.dump_size, "byte");
        let Some(limit) = self.limit else {
            let missing = missing.filter(|_| !self.is_excerpt)?;
            return Some(format!("The dump has {dump}, and lacks {}.", missing.name));
        };
        let expected = limit.saturating_sub(self.start);
        let sizes = format!("The dump has {dump}, and the layout {}", grouped(expected));
        if self.dump_size > expected {
            let extra = counted(self.dump_size - expected, "byte");
            let rounds = |alignment| expected.next_multiple_of(alignment) == self.dump_size;
            if self.is_rest_zero && HOST_ALIGNMENTS.into_iter().any(rounds) {
                notes.push(format!(
                    "{sizes}. The rest is zero, and rounds the size up."
                ));
                return None;
            }
            return Some(format!("{sizes}, so it is {extra} too long."));
        }
        if self.dump_size == expected || self.is_excerpt {
            return None;
        }
        let lacking = || {
            let cells = map.cells.iter();
            cells.filter(|cell| cell.end() > self.end() && cell.offset < limit)
        };
        let is_data = |role| !matches!(role, Role::Padding | Role::Reserved);
        let has_hidden = map
            .cells
            .iter()
            .any(|cell| cell.role == Role::Hidden && cell.offset < self.end());
        let lacks_only_hidden =
            lacking().all(|cell| cell.role == Role::Hidden || !is_data(cell.role));
        match missing {
            Some(_) if lacks_only_hidden && !has_hidden => {
                notes.push(format!(
                    "{sizes}. The rest are hidden arguments, which a runtime adds."
                ));
                None
            }
            Some(missing) => Some(format!(
                "{sizes}, so it is too short: it lacks {}.",
                missing.name
            )),
            None if walk.is_cut_short || lacking().any(|cell| cell.role == Role::Unnamed) => {
                Some(format!("{sizes}, so it is too short."))
            }
            None => {
                notes.push(format!("{sizes}. The rest holds no value."));
                None
            }
        }
    }
}

fn usual_start(map: &ByteMap, dump_size: u64, notes: &mut Vec<String>) -> Result<u64> {
    if map.origins.len() > 1 || (map.cells.is_empty() && map.size.is_none()) {
        return Err(Error::usage(
            "the driver places these arguments, so the file records no offsets for a dump of all of \
             them; give the bytes of one, and name it as the start",
        ));
    }
    // A range of push constants need not start at 0, and a host holds only the range.
    let lead = map.cells.first().filter(|cell| cell.role == Role::Padding);
    let is_all_after = |start: &u64| map.size == start.checked_add(dump_size);
    let Some(start) = lead.map(|gap| gap.end()).filter(is_all_after) else {
        return Ok(0);
    };
    notes.push(format!(
        "The dump is as long as the bytes from the first member on, so it was laid at {}.",
        map.offset_text(start)
    ));
    Ok(start)
}
