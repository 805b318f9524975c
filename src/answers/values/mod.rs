//! A dump's bytes as the values that the GPU will see, with hints at what looks wrong. They follow
//! from a [`ByteMap`] alone, and so are the same for every vendor.

mod gaps;
mod hints;
mod number;
mod span;
mod type_names;
mod walk;

use std::ops::Range;

use itertools::Itertools;

use self::number::Number;
use self::span::Span;
use self::walk::Walk;
use super::layout::{ByteMap, Cell, ROW_BYTES, Role};
use crate::bytes::Result;
use crate::text::grouped;

/// A cell of the grid shows at most this many values.
const MOST_IN_A_CELL: usize = 16;

/// One number, or a run of bytes without a type.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    /// An index into the map's `fields`.
    pub field: usize,
    /// In full, as the source spells it: `lights[2].dir.y`.
    pub name: String,
    /// The vector, row or column that it is a component of.
    pub vector: Option<String>,
    pub offset: u64,
    /// For a bit-field, all the bytes that it touches.
    pub size: u64,
    pub text: String,
    /// Another reading, where the file leaves the type open.
    pub aside: Option<String>,
    /// Why it looks wrong.
    pub hint: Option<String>,
    content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Content {
    Number(Number, u64),
    BitField,
    Bytes,
    /// Padding that is not zero. Other padding has no value.
    Padding,
}

impl Value {
    pub fn is_padding(&self) -> bool {
        self.content == Content::Padding
    }

    /// Whether its text is its bytes in hex, one by one.
    pub fn is_bytes(&self) -> bool {
        matches!(self.content, Content::Bytes | Content::Padding)
    }

    fn bytes(&self) -> Range<u64> {
        self.offset..self.offset + self.size
    }

    /// The byte in whose cell it is drawn. A bit-field can start in the cell of the one before.
    fn anchor(&self) -> u64 {
        match self.content {
            Content::BitField => self.offset + self.size - 1,
            _ => self.offset,
        }
    }
}

/// A vector's components, or else one value.
#[derive(Clone, Copy)]
pub struct Line<'a>(pub &'a [Value]);

impl<'a> Line<'a> {
    pub fn first(self) -> &'a Value {
        &self.0[0]
    }

    pub fn name(self) -> &'a str {
        self.first().vector.as_ref().unwrap_or(&self.first().name)
    }

    pub fn has_hint(self) -> bool {
        self.0.iter().any(|value| value.hint.is_some())
    }

    pub fn asides(self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter_map(|value| value.aside.as_deref())
    }

    /// `1, 2, 3`
    pub fn text(self) -> String {
        self.0.iter().map(|value| &value.text).join(", ")
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    /// By rising offset, but the components of a vector stay together. Bytes that the dump lacks
    /// have none.
    pub list: Vec<Value>,
    /// Why the dump's length looks wrong.
    pub length_hint: Option<String>,
    /// Sentences on how the dump was laid over the map, and on what is left out.
    pub notes: Vec<String>,
    /// Where the argument starts on the grid, if the driver places them.
    pub origin: u64,
    span: Span,
    /// Indices into `list`, by [`Value::anchor`].
    by_anchor: Vec<usize>,
    /// For each field, where its lines are in `list`.
    lines_by_field: Vec<Vec<Range<usize>>>,
}

impl Values {
    /// `start` names the member or offset at which the dump starts, if that is not the map's start.
    pub fn of(map: &ByteMap, bytes: &[u8], start: Option<&str>) -> Result<Self> {
        let mut notes = Vec::new();
        let span = Span::of(map, bytes, start, &mut notes)?;
        let mut walk = Walk::over(map, &span);
        if walk.is_cut_short {
            notes.push(format!(
                "Only the first {} values are shown and checked. Start the dump later for others.",
                grouped(walk.values.len() as u64)
            ));
        } else {
            walk.values.extend(gaps::values(map, &span, &walk.owners));
        }
        let length_hint = span.judge_length(map, walk.first_missing.as_ref(), &mut notes);
        let mut list = by_offset(&walk.values);
        hints::add(map, &span, &walk.owners, &mut list);
        notes.extend(unknown_types_note(map, &list));

        let mut by_anchor: Vec<_> = (0..list.len()).collect();
        by_anchor.sort_by_key(|&index| list[index].anchor());
        let mut lines_by_field = vec![Vec::new(); map.fields.len()];
        let mut start = 0;
        for line in lines(&list) {
            lines_by_field[line.first().field].push(start..start + line.0.len());
            start += line.0.len();
        }
        Ok(Self {
            list,
            length_hint,
            notes,
            origin: span.origin,
            span,
            by_anchor,
            lines_by_field,
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        lines(&self.list)
    }

    /// A field in an array has a line for each element.
    pub fn lines_of(&self, field: usize) -> impl ExactSizeIterator<Item = Line<'_>> {
        let ranges = self
            .lines_by_field
            .get(field)
            .map_or(&[][..], Vec::as_slice);
        ranges.iter().map(|range| Line(&self.list[range.clone()]))
    }

    /// Each value that looks wrong, with its hint.
    pub fn hints(&self) -> impl Iterator<Item = (&Value, &str)> {
        let values = self.list.iter();
        values.filter_map(|value| Some((value, value.hint.as_deref()?)))
    }

    /// The line of this field that holds the byte.
    pub fn line_at(&self, field: usize, offset: u64) -> Option<Line<'_>> {
        let holds = |value: &Value| value.bytes().contains(&offset);
        self.lines_of(field).find(|line| line.0.iter().any(holds))
    }

    /// What the part of a cell in these rows of the grid shows, and whether any of it looks wrong.
    pub fn in_cell(&self, map: &ByteMap, cell: &Cell, rows: Range<u64>) -> (String, bool) {
        let bytes = cell.offset.max(rows.start)..cell.end().min(rows.end);
        let own = self.lines_of(cell.field).next().map(Line::first);
        let family = map.family(cell.field);
        let is_one_run = self.lines_of(cell.field).len() == 1 && family.len() == 1;
        if cell.role.is_gap() || (is_one_run && own.is_some_and(Value::is_bytes)) {
            return self.bytes_in_cell(cell, bytes);
        }
        let is_shared = own.is_some_and(|own| own.content == Content::BitField);
        let values = self.anchored_in(bytes.clone()).filter(|value| {
            family.contains(&value.field) || (is_shared && value.content == Content::BitField)
        });
        let (padding, values): (Vec<_>, Vec<_>) = values.partition(|value| value.is_padding());
        let shown = values.iter().take(MOST_IN_A_CELL);
        let mut text = shown.map(|value| cut_bytes(value)).join(", ");
        if !values.is_empty() && bytes.start < self.span.start {
            text.insert_str(0, "…, ");
        }
        if values.len() > MOST_IN_A_CELL || (!values.is_empty() && bytes.end > self.span.end()) {
            text += ", …";
        }
        let looks_wrong = !padding.is_empty() || values.iter().any(|value| value.hint.is_some());
        (text, looks_wrong)
    }

    fn bytes_in_cell(&self, cell: &Cell, bytes: Range<u64>) -> (String, bool) {
        let mut values = self.anchored_in(cell.offset..cell.end());
        let Some(value) = values.find(|value| value.field == cell.field) else {
            return Default::default();
        };
        let row_end = bytes.end.min(bytes.start.saturating_add(ROW_BYTES));
        let shown = self.span.clipped(bytes.start..row_end);
        let mut text = number::hex_bytes(shown);
        if row_end < bytes.end && !shown.is_empty() {
            text += " …";
        }
        (text, value.hint.is_some())
    }

    fn anchored_in(&self, bytes: Range<u64>) -> impl Iterator<Item = &Value> {
        let is_before = |&index: &usize| self.list[index].anchor() < bytes.start;
        let later = &self.by_anchor[self.by_anchor.partition_point(is_before)..];
        let values = later.iter().map(|&index| &self.list[index]);
        values.take_while(move |value| value.anchor() < bytes.end)
    }
}

/// The value's text, with no more than a row of bytes.
pub fn cut_bytes(value: &Value) -> String {
    match value.text.get(..3 * ROW_BYTES as usize) {
        Some(row) if value.is_bytes() => format!("{row}…"),
        _ => value.text.clone(),
    }
}

fn lines(values: &[Value]) -> impl Iterator<Item = Line<'_>> {
    let in_one_vector = |left: &Value, right: &Value| {
        left.vector.is_some() && left.vector == right.vector && left.field == right.field
    };
    values.chunk_by(in_one_vector).map(Line)
}

fn by_offset(values: &[Value]) -> Vec<Value> {
    let lines = lines(values).sorted_by_key(|line| line.first().offset);
    lines.flat_map(|line| line.0).cloned().collect()
}

fn unknown_types_note(map: &ByteMap, values: &[Value]) -> Option<String> {
    let is_untyped = |value: &Value| {
        let is_declared = map.fields[value.field].role != Role::Hidden;
        is_declared
            && matches!(
                value.content,
                Content::Bytes | Content::Number(Number::Bits, _)
            )
    };
    let note = "Where the file records no type, a value is shown in hex: as one little-endian \
                number, or as bytes in memory order.";
    values.iter().any(is_untyped).then(|| note.into())
}
