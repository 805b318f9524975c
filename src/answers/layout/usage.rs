//! Which of a map's bytes the kernel's code reads.

use std::ops::Range;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{ByteMap, Cell, Field};
use crate::answers::code::marked_members;
use crate::model::{Buffer, BufferKind, ByteUse, Kernel, Reads};

/// The reads of one stretch of the map: all of it or, where the driver places the arguments, one
/// argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    /// Where it starts in the map. Its reads count from there.
    pub start: u64,
    pub reads: Reads,
    /// The code may store here, which no read shows.
    pub is_writable: bool,
    /// The reads are the members that the compiler marks as used, and not the code's loads.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_member: bool,
}

const WRITES_NOT_FOLLOWED: &str =
    "Writes are not followed, so what is never read may be an output.";

const BY_MEMBER: &str = "The compiler marks whole members for the whole module: one counts as read \
    if any code reads a part of it.";

impl ByteUse {
    pub fn text(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::PartlyRead => "partly read",
            Self::MayBeRead => "may be read",
            Self::NeverRead => "never read",
        }
    }
}

impl ByteMap {
    /// For a map of this kernel's arguments.
    pub(super) fn add_argument_reads(&mut self, kernel: &Kernel) {
        let Some(code) = &kernel.code else { return };
        let stretch = |(start, reads): (u64, &Reads)| Stretch {
            start,
            reads: reads.clone(),
            is_writable: false,
            is_by_member: false,
        };
        if self.origins.is_empty() {
            self.usage
                .extend(code.payload.iter().map(|reads| stretch((0, reads))));
            return;
        }
        // Only an argument with a size has a place on the grid.
        let arguments = kernel.args.iter().zip(&code.arg_reads);
        let placed = arguments.filter_map(|(arg, reads)| arg.size.map(|_| reads));
        self.usage = self
            .origins
            .iter()
            .copied()
            .zip(placed)
            .map(stretch)
            .collect();
    }

    /// A buffer's map, with what this kernel reads of it.
    pub fn of_buffer_read_by(buffer: &Buffer, kernel: Option<&Kernel>) -> Self {
        let reads = kernel.and_then(|kernel| kernel.code.as_ref()?.reads_of_buffer(buffer));
        let is_by_member = reads.is_none();
        let reads = reads.or_else(|| marked_members(buffer));
        let stretch = |reads| Stretch {
            start: 0,
            reads,
            is_writable: buffer.kind == BufferKind::Storage,
            is_by_member,
        };
        Self {
            usage: Vec::from_iter(reads.map(stretch)),
            ..Self::of_buffer(buffer)
        }
    }

    fn stretch_at(&self, offset: u64) -> Option<&Stretch> {
        let after = self
            .usage
            .partition_point(|stretch| stretch.start <= offset);
        self.usage.get(after.checked_sub(1)?)
    }

    /// `None` if the code was not read.
    pub fn use_of(&self, bytes: Range<u64>) -> Option<ByteUse> {
        let Stretch { start, reads, .. } = self.stretch_at(bytes.start)?;
        Some(reads.use_of(bytes.start - start..bytes.end.saturating_sub(*start)))
    }

    /// The loaded runs that touch these bytes, cut to them.
    pub fn reads_within(&self, bytes: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let stretch = self.stretch_at(bytes.start);
        stretch
            .into_iter()
            .flat_map(move |Stretch { start, reads, .. }| {
                let in_map = move |&[offset, size]: &[u64; 2]| {
                    let first = start.saturating_add(offset);
                    first..first.saturating_add(size)
                };
                let first = reads
                    .reads
                    .partition_point(|read| in_map(read).end <= bytes.start);
                let runs = reads.reads[first..].iter().map(in_map);
                runs.take_while(move |run| run.start < bytes.end)
                    .map(move |run| run.start.max(bytes.start)..run.end.min(bytes.end))
            })
    }

    /// For each field, what the code does with it. A gap has no answer, and neither has a member of
    /// an array that is read somewhere, since the field describes only the first element.
    pub fn field_uses(&self) -> Vec<Option<ByteUse>> {
        let mut uses = vec![None; self.fields.len()];
        let mut field = 0;
        while !self.usage.is_empty() && field < self.fields.len() {
            field = self.fill_uses(field, &mut uses);
        }
        uses
    }

    /// Each field's note, led by its use.
    pub fn notes_with_uses(&self) -> impl Iterator<Item = String> {
        let note = |(field, used): (&Field, Option<ByteUse>)| {
            let note = Some(field.note.as_str()).filter(|note| !note.is_empty());
            used.map(ByteUse::text).into_iter().chain(note).join("; ")
        };
        self.fields.iter().zip(self.field_uses()).map(note)
    }

    /// Fills in the field and its members, and gives the index that follows them.
    fn fill_uses(&self, index: usize, uses: &mut [Option<ByteUse>]) -> usize {
        let field = &self.fields[index];
        let family = self.family(index);
        let is_array = field
            .extent
            .as_ref()
            .is_some_and(|extent| !extent.dimensions.is_empty());
        // The padding between a matrix's vectors is in its family too.
        let has_members = family
            .clone()
            .skip(1)
            .any(|member| !self.fields[member].role.is_gap());
        if has_members && !is_array {
            let mut member = index + 1;
            let mut members = Vec::new();
            while member < family.end {
                members.push(member);
                member = self.fill_uses(member, uses);
            }
            uses[index] = joined(members.into_iter().filter_map(|member| uses[member]));
            return family.end;
        }
        let Some(offset) = field.offset.filter(|_| !field.role.is_gap()) else {
            return family.end;
        };
        // A run-time array has no end.
        let is_endless = is_array && self.size.is_some_and(|size| offset >= size);
        let size = field.size.filter(|&size| size > 0 && !is_endless);
        let end = match size {
            Some(size) => offset.saturating_add(size),
            None if is_array => u64::MAX,
            None => return family.end,
        };
        uses[index] = self.use_of(offset..end);
        if uses[index] != Some(ByteUse::PartlyRead) {
            for member in family.clone().skip(1) {
                uses[member] = uses[index].filter(|_| !self.fields[member].role.is_gap());
            }
        }
        family.end
    }

    /// What the code does with the bytes of a cell in one row of the grid. A cell past the size
    /// stands for every element of a run-time array.
    pub fn use_of_cell(&self, cell: &Cell, row: Range<u64>) -> Option<ByteUse> {
        if cell.role.is_gap() {
            return None;
        }
        let own = self.use_of(cell.offset.max(row.start)..cell.end().min(row.end))?;
        match self.size.filter(|&size| cell.offset >= size) {
            Some(tail) if own == ByteUse::NeverRead => {
                self.use_of(tail..u64::MAX).filter(|&whole| whole == own)
            }
            _ => Some(own),
        }
    }

    /// The declared and hidden bytes by their use. Bytes that overlap count once.
    pub fn use_totals(&self) -> Vec<(ByteUse, u64)> {
        let mut totals =
            [ByteUse::Read, ByteUse::MayBeRead, ByteUse::NeverRead].map(|kind| (kind, 0));
        let mut counted_to = 0;
        for cell in self.cells.iter().filter(|cell| !cell.role.is_gap()) {
            let end = cell.end().min(self.size.unwrap_or(u64::MAX));
            let bytes = cell.offset.max(counted_to)..end;
            counted_to = counted_to.max(end);
            let Some(stretch) = self.stretch_at(bytes.start).filter(|_| !bytes.is_empty()) else {
                continue;
            };
            let filled = (bytes.end - bytes.start).saturating_sub(cell.padding);
            let read: u64 = self
                .reads_within(bytes)
                .map(|run| run.end.saturating_sub(run.start))
                .fold(0, u64::saturating_add);
            let [loaded, unsure, never] = &mut totals;
            let rest = if stretch.reads.reads_more {
                unsure
            } else {
                never
            };
            loaded.1 += read.min(filled);
            rest.1 += filled.saturating_sub(read);
        }
        totals.into_iter().filter(|&(_, bytes)| bytes > 0).collect()
    }

    /// Why some bytes may be in use although no load names them.
    pub fn doubt(&self) -> Option<String> {
        let has = |wanted: ByteUse| {
            self.use_totals().iter().any(|&(kind, _)| kind == wanted)
                || self.field_uses().contains(&Some(wanted))
        };
        if has(ByteUse::MayBeRead) {
            let stretches = self.usage.iter();
            let reasons = stretches.filter_map(|stretch| stretch.reads.reads_more_reason.as_ref());
            return Some(reasons.unique().join(" ")).filter(|text| !text.is_empty());
        }
        if self.usage.iter().any(|stretch| stretch.is_by_member) {
            return Some(BY_MEMBER.into());
        }
        let is_writable = self.usage.iter().any(|stretch| stretch.is_writable);
        (is_writable && has(ByteUse::NeverRead)).then(|| WRITES_NOT_FOLLOWED.into())
    }
}

/// The use of a struct, from those of its members.
fn joined(mut members: impl Iterator<Item = ByteUse>) -> Option<ByteUse> {
    let first = members.next()?;
    let is_alike = members.all(|member| member == first);
    Some(if is_alike { first } else { ByteUse::PartlyRead })
}
