//! Turning nested members into the fields and cells of a byte map.

use super::member::{alignment_reason, describe, extent_of, role_of};
use super::{ByteMap, Cell, Extent, Field, Role};
use crate::answers::extent::major_order;
use crate::answers::extent::{is_anonymous, is_base};
use crate::model::{Dimension, Member, Span};
use crate::text::{counted, shortened};

/// Longer arrays show their first element, and the rest folded.
const MOST_ELEMENTS: u64 = 8;
/// Past this many cells every array is folded, so that nested arrays cannot multiply them.
const CELL_BUDGET: usize = 512;

/// A member to place. Without a role, the role follows from its type.
pub struct MemberWithRole<'a> {
    pub member: &'a Member,
    pub role: Option<Role>,
}

/// Where a member is being placed.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub offset: u64,
    /// Trailing padding stops here: HLSL and C++ put the next member into it.
    pub limit: u64,
    pub depth: usize,
    /// The full name, from the outermost member.
    pub path: &'a str,
}

pub struct ByteMapBuilder<'a> {
    pub map: ByteMap,
    pub reserved: &'a [Span],
    /// If present, gaps between outermost members are unnamed bytes with this note, not padding.
    pub unnamed_note: Option<&'a str>,
}

impl ByteMapBuilder<'_> {
    pub fn new(size: Option<u64>) -> Self {
        Self {
            map: ByteMap {
                size,
                ..ByteMap::default()
            },
            reserved: &[],
            unnamed_note: None,
        }
    }

    pub fn finish(mut self) -> ByteMap {
        self.map.cells.retain(|cell| cell.size > 0);
        // Data before gaps, so that a union's padding never hides a sibling's bytes from the
        // totals.
        self.map
            .cells
            .sort_by_key(|cell| (cell.offset, cell.role.is_gap()));
        self.map
    }

    /// Places the members of one struct and the gaps between them. Returns where their bytes end.
    pub fn members(&mut self, mut members: Vec<MemberWithRole<'_>>, position: Position<'_>) -> u64 {
        members.sort_by_key(|placed| placed.member.offset);
        let mut end = position.offset;
        // The name of the member that reaches `end`.
        let mut furthest = String::new();
        for (index, MemberWithRole { member, role }) in members.iter().enumerate() {
            let offset = position.offset.saturating_add(member.offset);
            let name = member
                .name
                .clone()
                .unwrap_or_else(|| format!("member {index}"));
            if offset > end {
                let inferred = || alignment_reason(&name, member, end - position.offset);
                self.gap(
                    end..offset,
                    position.depth,
                    member.gap_note.as_deref(),
                    inferred,
                );
            }
            // Source code reaches what is in a base or an anonymous union without naming that.
            let is_unwritten = is_base(member) || is_anonymous(member);
            let path = match (position.path, &member.name) {
                ("", _) => name.clone(),
                (outer, _) if is_unwritten && !member.members.is_empty() => outer.into(),
                (outer, Some(name)) => format!("{outer}.{name}"),
                (outer, None) => format!("{outer}.{index}"),
            };
            // Every cell of the member repeats the path, so its length is limited.
            let path = shortened(&path);
            let limit = match members.get(index + 1) {
                Some(next) => position.offset.saturating_add(next.member.offset),
                None => position.limit,
            };
            let own = Position {
                offset,
                limit,
                depth: position.depth,
                path: &path,
            };
            let role = role.unwrap_or_else(|| role_of(member));
            let field = self.field(member, &name, role, own);
            let own_end = match member.bit_size {
                Some(bits) => self.bit_field(field, member.bit_offset.unwrap_or(0), bits, own, end),
                None => self.array(member, &member.dimensions, field, own),
            };
            let overlaps = offset < end && own_end > offset && member.bit_size.is_none();
            if overlaps && !member.is_overlap_noted {
                self.add_note(field, &format!("overlaps {furthest}"));
            }
            if own_end > end {
                end = own_end;
                furthest = shortened(&name);
            }
        }
        end
    }

    /// Adds a gap, split where some of it is reserved. Its note is `stated`, or else inferred.
    pub fn gap(
        &mut self,
        bytes: std::ops::Range<u64>,
        depth: usize,
        stated: Option<&str>,
        infer: impl Fn() -> String,
    ) {
        let (role, usual_note) = match self.unnamed_note {
            Some(note) if depth == 0 => (Role::Unnamed, Some(note)),
            _ => (Role::Padding, None),
        };
        let reserved = if depth == 0 { self.reserved } else { &[] };
        let mut start = bytes.start;
        while start < bytes.end {
            let span = reserved
                .iter()
                .find(|span| span.offset <= start && start - span.offset < span.size);
            let end = match span {
                Some(span) => span.offset.saturating_add(span.size),
                None => {
                    let starts = reserved.iter().map(|span| span.offset);
                    starts
                        .filter(|&offset| offset > start)
                        .min()
                        .unwrap_or(u64::MAX)
                }
            };
            let end = end.min(bytes.end);
            let (role, note) = match span {
                Some(span) => (
                    Role::Reserved,
                    shortened(span.note.as_deref().unwrap_or_default()),
                ),
                None => (role, stated.or(usual_note).map_or_else(&infer, shortened)),
            };
            self.map.fields.push(Field {
                depth,
                offset: Some(start),
                size: Some(end - start),
                name: role.word().to_owned(),
                type_name: String::new(),
                note,
                role,
                extent: Some(Extent {
                    element_size: end - start,
                    ..Extent::default()
                }),
            });
            self.cell(self.map.fields.len() - 1, start, end - start, role.word());
            start = end;
        }
    }

    /// Adds a row to the table, and returns its index.
    fn field(&mut self, member: &Member, name: &str, role: Role, position: Position<'_>) -> usize {
        self.map.fields.push(Field {
            depth: position.depth,
            offset: Some(position.offset),
            size: member.size,
            name: name.to_owned(),
            type_name: member.type_name.clone().unwrap_or_default(),
            note: describe(member),
            role,
            extent: Some(extent_of(member)),
        });
        self.map.fields.len() - 1
    }

    fn add_note(&mut self, field: usize, text: &str) {
        let note = &mut self.map.fields[field].note;
        *note = if note.is_empty() {
            text.into()
        } else {
            format!("{text}; {note}")
        };
    }

    /// Adds a cell to the grid, and returns where it ends.
    fn cell(&mut self, field: usize, offset: u64, size: u64, label: &str) -> u64 {
        let role = self.map.fields[field].role;
        self.map.cells.push(Cell {
            offset,
            size,
            padding: 0,
            label: label.into(),
            role,
            field,
        });
        offset.saturating_add(size)
    }

    /// Bit-fields that share a byte share its cell. Earlier members end at `taken`.
    fn bit_field(
        &mut self,
        field: usize,
        first_bit: u64,
        bits: u64,
        position: Position<'_>,
        taken: u64,
    ) -> u64 {
        self.add_note(
            field,
            &format!("{} from bit {first_bit}", counted(bits, "bit")),
        );
        let start = position.offset.max(taken);
        let end = position
            .offset
            .saturating_add(first_bit.saturating_add(bits).div_ceil(8));
        if start >= end
            && let Some(previous) = self.map.cells.last_mut()
        {
            previous.label += &format!(", {}", self.map.fields[field].name);
        } else {
            self.cell(field, start, end.saturating_sub(start), position.path);
        }
        end
    }

    fn array(
        &mut self,
        member: &Member,
        dimensions: &[Dimension],
        field: usize,
        position: Position<'_>,
    ) -> u64 {
        let Some((&dimension, inner)) = dimensions.split_first() else {
            return self.element(member, field, position);
        };
        if let Some(size) = dense_size(member, dimensions) {
            let lengths: String = dimensions
                .iter()
                .filter_map(|level| Some(format!("[{}]", level.length?)))
                .collect();
            return self.cell(
                field,
                position.offset,
                size,
                &format!("{}{lengths}", position.path),
            );
        }
        let name = |index: &str| format!("{}[{index}]", position.path);
        self.repeat(
            member,
            dimension,
            field,
            position,
            &name,
            &|builder, position| builder.array(member, inner, field, position),
        )
    }

    fn element(&mut self, member: &Member, field: usize, position: Position<'_>) -> u64 {
        let size = if member.dimensions.is_empty() {
            member.size
        } else {
            member.element_size
        };
        if let (Some(stride), Some(vectors), Some(scalar)) =
            (member.matrix_stride, member.matrix_vectors, member.scalar)
        {
            let kind = major_order(member);
            let name = |index: &str| format!("{}, {kind} {index}", position.path);
            let size = u64::from(scalar.size) * u64::from(scalar.components);
            let vector = |builder: &mut Self, position: Position<'_>| {
                builder.cell(field, position.offset, size, position.path)
            };
            let dimension = Dimension {
                length: Some(vectors),
                stride,
            };
            return self.repeat(member, dimension, field, position, &name, &vector);
        }
        if member.members.is_empty() {
            return self.cell(field, position.offset, size.unwrap_or(0), position.path);
        }
        self.structure(member, size, field, position)
    }

    fn structure(
        &mut self,
        member: &Member,
        size: Option<u64>,
        field: usize,
        position: Position<'_>,
    ) -> u64 {
        // The members of a hidden struct are hidden too.
        let role = (self.map.fields[field].role == Role::Hidden).then_some(Role::Hidden);
        let limit = position
            .limit
            .min(position.offset.saturating_add(size.unwrap_or(0)));
        let members = member
            .members
            .iter()
            .map(|member| MemberWithRole { member, role })
            .collect();
        let inner = Position {
            limit,
            depth: position.depth + 1,
            ..position
        };
        let end = self.members(members, inner);
        let stated = if member.dimensions.is_empty() {
            member.stride_note.as_deref()
        } else {
            None
        };
        self.gap(end..limit, position.depth + 1, stated, || {
            "the struct's size is a multiple of its alignment".into()
        });
        end.max(limit)
    }

    /// Places the first element, which alone enters the table, and copies its cells to the others.
    /// `name` gives an element's label from its index, and `place` adds one element.
    fn repeat(
        &mut self,
        member: &Member,
        Dimension { length, stride }: Dimension,
        field: usize,
        position: Position<'_>,
        name: &dyn Fn(&str) -> String,
        place: &dyn Fn(&mut Self, Position<'_>) -> u64,
    ) -> u64 {
        if length == Some(0) {
            return position.offset;
        }
        let first_cell = self.map.cells.len();
        let first_name = name("0");
        let start_of = |index: u64| position.offset.saturating_add(stride.saturating_mul(index));
        let first_position = Position {
            limit: start_of(1),
            path: &first_name,
            ..position
        };
        let first_end = place(self, first_position);
        let stated = member.stride_note.as_deref();
        let inferred = || format!("the stride is {stride}");
        // The next member can lie right behind a lone element.
        let padded_end = match length {
            Some(1) => start_of(1).min(position.limit),
            _ => start_of(1),
        };
        self.gap(first_end..padded_end, position.depth + 1, stated, inferred);
        let first = self.map.cells[first_cell..].to_vec();
        let data_size = first
            .iter()
            .filter(|cell| !cell.role.is_gap())
            .map(|cell| cell.end() - position.offset)
            .max()
            .unwrap_or(0);
        let Some(length) = length else {
            // A run-time array has one more cell, which stands for all further elements.
            self.map.tail_stride = Some(stride);
            return self.cell(field, start_of(1), stride, &name("1 …"));
        };
        // The last element's padding counts only as far as the next member leaves room for it.
        let end = start_of(length - 1)
            .saturating_add(data_size)
            .max(start_of(length).min(position.limit));
        let is_shown_in_full = length <= MOST_ELEMENTS
            && self.map.cells.len() + first.len() * (length as usize - 1) <= CELL_BUDGET;
        if is_shown_in_full {
            for index in 1..length {
                let own_name = name(&index.to_string());
                self.map.cells.extend(first.iter().map(|cell| Cell {
                    offset: start_of(index).saturating_add(cell.offset - position.offset),
                    label: cell.label.replacen(&first_name, &own_name, 1),
                    ..cell.clone()
                }));
            }
        } else if length > 1 {
            // One cell stands for all elements after the first.
            let size = end.saturating_sub(start_of(1));
            let used = data_bytes(&first).saturating_mul(length - 1);
            self.map.cells.push(Cell {
                offset: start_of(1),
                size,
                padding: size.saturating_sub(used),
                label: name(&format!("1 … {}", length - 1)),
                role: self.map.fields[field].role,
                field,
            });
        }
        clip(&mut self.map.cells[first_cell..], end);
        end
    }
}

/// The size of an array of plain numbers without gaps, which is drawn as one run.
fn dense_size(member: &Member, dimensions: &[Dimension]) -> Option<u64> {
    if !member.members.is_empty() || member.matrix_stride.is_some() {
        return None;
    }
    let innermost_stride = dimensions.last().map(|innermost| innermost.stride);
    let mut size = member.element_size.or(innermost_stride)?;
    for dimension in dimensions.iter().rev() {
        if dimension.stride != size {
            return None;
        }
        size = size.checked_mul(dimension.length?)?;
    }
    Some(size)
}

/// Shortens the cells that reach past `end`.
fn clip(cells: &mut [Cell], end: u64) {
    for cell in cells {
        cell.size = cell.size.min(end.saturating_sub(cell.offset));
        cell.padding = cell.padding.min(cell.size);
    }
}

/// The bytes of these cells that are neither a gap nor padding.
fn data_bytes(cells: &[Cell]) -> u64 {
    cells
        .iter()
        .filter(|cell| !cell.role.is_gap())
        .map(|cell| cell.size - cell.padding)
        .fold(0, u64::saturating_add)
}
