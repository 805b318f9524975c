//! Going through every element of every field, and decoding those that the dump has.

use std::ops::Range;

use super::gaps::Owners;
use super::number::{Number, Numbers, hex_bytes, little_endian};
use super::span::Span;
use super::type_names::Named;
use super::{Content, Value};
use crate::answers::layout::{ByteMap, Extent, Field, Level, Trail};

/// More than the floats in the largest constant buffer.
pub const MOST_VALUES: usize = 65_536;
/// Bounds the work on arrays whose elements give no values.
const MOST_STEPS: usize = 64 * MOST_VALUES;
const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// A value that the dump does not reach.
pub struct Missing {
    pub name: String,
    offset: u64,
}

pub struct Walk<'a> {
    map: &'a ByteMap,
    span: &'a Span,
    steps: usize,
    pub values: Vec<Value>,
    pub owners: Owners,
    pub first_missing: Option<Missing>,
    /// There were more than [`MOST_VALUES`].
    pub is_cut_short: bool,
}

/// A field, with all that is the same for each of its elements.
struct Member<'a> {
    index: usize,
    field: &'a Field,
    extent: &'a Extent,
    /// Of its first element.
    offset: u64,
    members: Range<usize>,
    numbers: Option<Numbers>,
}

/// One row or column of a matrix.
struct MatrixVector<'a> {
    matrix: &'a str,
    index: u64,
}

impl<'a> Walk<'a> {
    pub fn over(map: &'a ByteMap, span: &'a Span) -> Self {
        let mut walk = Self {
            map,
            span,
            steps: 0,
            values: Vec::new(),
            owners: Owners::new(span),
            first_missing: None,
            is_cut_short: false,
        };
        walk.fields(0..map.fields.len(), &Trail::default(), None);
        walk
    }

    /// Counts work, and tells whether to go on.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        self.is_cut_short |= self.steps > MOST_STEPS || self.values.len() >= MOST_VALUES;
        !self.is_cut_short
    }

    /// `wrapped` is the float that the struct around the fields stands for, as `__half` does.
    fn fields(&mut self, fields: Range<usize>, outer: &Trail, wrapped: Option<Numbers>) {
        self.steps += fields.len();
        let map = self.map;
        for (index, field) in map
            .siblings(fields)
            .filter(|(_, field)| !field.role.is_gap())
        {
            let (Some(offset), Some(extent)) = (field.offset, &field.extent) else {
                continue;
            };
            // A matrix and an array have their padding for members.
            let members = map.members_of(index);
            let is_struct = map.fields[members.clone()]
                .iter()
                .any(|inner| !inner.role.is_gap());
            let numbers = if is_struct {
                let named = Named::of(&field.type_name);
                let float = named.filter(|named| named.is_float() && named.size <= 2);
                float
                    .map(|float| Numbers::new(float.number, float.size, 1))
                    .or(wrapped)
            } else {
                Numbers::of(field, extent, wrapped)
            };
            let member = Member {
                index,
                field,
                extent,
                offset,
                members: if is_struct { members } else { 0..0 },
                numbers,
            };
            let levels: Vec<_> = extent.levels().take(u64::BITS as usize).collect();
            self.elements(&member, &levels, outer.to(field), None);
        }
    }

    fn elements(
        &mut self,
        member: &Member<'_>,
        levels: &[Level],
        trail: Trail,
        vector: Option<MatrixVector<'_>>,
    ) {
        if !self.spend(1 + trail.long_name.len() / 16) {
            return;
        }
        let start = member.offset.saturating_add(trail.shift);
        let Some((&level, inner)) = levels.split_first() else {
            if member.members.is_empty() {
                self.leaf(member, start, &trail.name, vector);
            } else {
                self.fields(member.members.clone(), &trail, member.numbers);
            }
            return;
        };
        let skipped = self.span.start.saturating_sub(start);
        let first = skipped.checked_div(level.stride).unwrap_or(0);
        for index in first..level.length.unwrap_or(u64::MAX) {
            let mut element = trail.clone();
            element.enter(level, index);
            let is_past_dump = member.offset.saturating_add(element.shift) >= self.span.end();
            // The first element past the dump is missing, unless the length is set at run time.
            if !is_past_dump || level.length.is_some() {
                let vector = level.vector.map(|_| MatrixVector {
                    matrix: &trail.name,
                    index,
                });
                self.elements(member, inner, element, vector);
            }
            if is_past_dump || level.stride == 0 || self.is_cut_short {
                break;
            }
        }
    }

    fn leaf(
        &mut self,
        member: &Member<'_>,
        offset: u64,
        name: &str,
        vector: Option<MatrixVector<'_>>,
    ) {
        let whole = Value {
            field: member.index,
            name: name.into(),
            vector: None,
            offset,
            size: member.extent.element_size,
            text: String::new(),
            aside: None,
            hint: None,
            content: Content::Bytes,
        };
        self.owners.add(self.span, offset, whole.size);
        match (member.extent.bits, member.numbers) {
            _ if whole.size == 0 => {}
            (Some([first, width]), numbers) => self.bit_field(whole, first, width, numbers),
            (None, None) => self.bytes(whole),
            (None, Some(numbers)) if numbers.count == 1 => self.number(whole, member, numbers),
            (None, Some(numbers)) => {
                // Of a vector that the dump has in part, each component stands by its own name.
                let is_whole = self
                    .span
                    .get(offset, numbers.size * numbers.count)
                    .is_some();
                for index in 0..numbers.count {
                    let component = Value {
                        name: component_name(
                            member.extent,
                            name,
                            vector.as_ref(),
                            index,
                            numbers.count,
                        ),
                        vector: is_whole.then(|| name.into()),
                        offset: offset.saturating_add(index * numbers.size),
                        ..whole.clone()
                    };
                    self.number(component, member, numbers);
                }
            }
        }
    }

    fn number(&mut self, value: Value, member: &Member<'_>, numbers: Numbers) {
        let Some(bits) = self.span.number(value.offset, numbers.size) else {
            return self.miss(value.name, value.offset);
        };
        let has_type_name = !member.field.type_name.is_empty();
        self.values.push(Value {
            size: numbers.size,
            text: numbers.number.text(bits, 8 * numbers.size),
            aside: numbers.aside(bits, has_type_name),
            content: Content::Number(numbers.number, bits),
            ..value
        });
    }

    fn bit_field(&mut self, value: Value, first: u64, width: u64, numbers: Option<Numbers>) {
        if width == 0 {
            return;
        }
        if width > 64 || first > 64 || value.size > 16 {
            return self.bytes(value);
        }
        let Some(bytes) = self.span.get(value.offset, value.size) else {
            return self.miss(value.name, value.offset);
        };
        let bits = (little_endian(bytes) >> first) & ((1 << width) - 1);
        let number = numbers.map(|numbers| numbers.number);
        let is_integer =
            |number: &Number| matches!(number, Number::Signed | Number::Unsigned | Number::Bool);
        let number = number.filter(is_integer).unwrap_or(Number::Bits);
        self.values.push(Value {
            text: number.text(bits as u64, width),
            content: Content::BitField,
            ..value
        });
    }

    /// Bytes without a type are shown as far as the dump has them.
    fn bytes(&mut self, value: Value) {
        let end = value.offset.saturating_add(value.size);
        if end > self.span.end() {
            self.miss(value.name.clone(), value.offset.max(self.span.end()));
        }
        let present = self.span.within(value.offset..end);
        if present.is_empty() {
            return;
        }
        let size = present.end - present.start;
        // Members can overlap, so their bytes can add up to far more than the dump.
        self.steps += size as usize / 16;
        let name = match present.start - value.offset {
            0 => value.name.clone(),
            skipped => format!("{}+{skipped}", value.name),
        };
        self.values.push(Value {
            name,
            offset: present.start,
            size,
            text: hex_bytes(self.span.clipped(present)),
            ..value
        });
    }

    fn miss(&mut self, name: String, offset: u64) {
        let is_wanted = offset >= self.span.start && self.span.limit.is_none_or(|end| offset < end);
        let earlier = self.first_missing.as_ref();
        if is_wanted && earlier.is_none_or(|earlier| offset < earlier.offset) {
            self.first_missing = Some(Missing { name, offset });
        }
    }
}

/// As in GLSL, a matrix is indexed by column and then by row, however it is stored.
fn component_name(
    extent: &Extent,
    name: &str,
    vector: Option<&MatrixVector<'_>>,
    component: u64,
    count: u64,
) -> String {
    match vector {
        Some(MatrixVector { matrix, index }) if extent.row_major => {
            format!("{matrix}[{component}][{index}]")
        }
        Some(MatrixVector { matrix, index }) => format!("{matrix}[{index}][{component}]"),
        None if count <= 4 => format!("{name}.{}", COMPONENTS[component as usize]),
        None => format!("{name}[{component}]"),
    }
}
