//! Turning a block's members into structs and unions: strides, matrices, tails, bit-fields and
//! overlaps.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use rustc_hash::FxHashMap;

use super::aggregate::{Aggregate, Base, Field, Reference, Shape, Type};
use super::bit_fields::{bit_storage, is_bit_field, shares_a_byte};
use super::names::{Scope, identifier};
use super::sizes::add_size_constants;
use crate::answers::block::{Block, BlockKind};
use crate::answers::extent::{data_size, element_size, is_tail, levels};
use crate::bytes::limits;
use crate::model::{Dimension, Member};

#[derive(Default)]
pub struct Planner {
    scope: Scope,
    /// The names that each aggregate got, by its fingerprint.
    known: FxHashMap<u64, Reference>,
    /// The types that the current plan has declared so far.
    fresh: Vec<Aggregate>,
}

/// The types for one block. It leaves out those that an earlier plan has.
pub struct Plan {
    /// The same for one kernel's or buffer's layout on all targets that share it.
    pub fingerprint: u64,
    pub name: Option<String>,
    /// The inner types, each after the types that it contains.
    pub parts: Vec<Aggregate>,
    /// The type of the block itself.
    pub whole: Option<Aggregate>,
    pub notes: Vec<String>,
}

/// A member, or a part of one, that is to become a field.
#[derive(Clone, Copy)]
struct Placement<'a> {
    member: &'a Member,
    name: &'a str,
    offset: u64,
    /// The bytes up to the next member. HLSL and C++ may put that member into this one's trailing
    /// padding, so the room can be less than this member's size.
    room: u64,
}

fn fingerprint(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Planner {
    pub fn plan(&mut self, block: &Block) -> Plan {
        let content = &block.content;
        let pushed_end = block.push_range.as_ref().map(|range| range.end);
        let stated_size = content.size.max(pushed_end).unwrap_or(0);
        let size = stated_size.max(data_size(content, &[]));
        if let Some(note) = reason_to_skip(content, size) {
            let notes = if block.notes.is_empty() {
                vec![note]
            } else {
                Vec::new()
            };
            return Plan {
                fingerprint: fingerprint(&block.title),
                name: None,
                parts: Vec::new(),
                whole: None,
                notes,
            };
        }
        let stem = identifier(content.name.as_deref().unwrap_or_default());
        let mut aggregate = self.aggregate(&stem, &content.members, size, Some(block.kind));
        add_size_constants(&mut aggregate, block, size);
        let key = fingerprint((&block.title, &aggregate));
        let is_new = !self.known.contains_key(&key);
        let name = self.name(key, aggregate).name;
        let whole = if is_new { self.fresh.pop() } else { None };
        Plan {
            fingerprint: key,
            name: Some(name),
            parts: std::mem::take(&mut self.fresh),
            whole,
            notes: Vec::new(),
        }
    }

    /// Returns the unique names of a type, and declares the type if its fingerprint is new.
    fn name(&mut self, key: u64, mut aggregate: Aggregate) -> Reference {
        if let Some(reference) = self.known.get(&key) {
            return reference.clone();
        }
        let name = self.scope.claim(&aggregate.name);
        aggregate.checksum = aggregate.layout_checksum();
        // The number that makes an inner name unique depends on what else is in the file.
        let stem = if aggregate.is_inner {
            &aggregate.name
        } else {
            &name
        };
        aggregate.full_name = format!("{}_{:08x}", stem.trim_end_matches('_'), aggregate.checksum);
        for constant in &mut aggregate.constants {
            constant.name = self.scope.claim(&format!("{name}_{}", constant.name));
        }
        aggregate.name = name.clone();
        let reference = Reference {
            name,
            full_name: aggregate.full_name.clone(),
            is_union: aggregate.is_union,
            size: aggregate.size,
        };
        self.fresh.push(aggregate);
        self.known.insert(key, reference.clone());
        reference
    }

    fn declare(&mut self, mut aggregate: Aggregate) -> Type {
        aggregate.is_inner = true;
        aggregate.name = identifier(&aggregate.name);
        let Aggregate { size, align, .. } = aggregate;
        Type {
            base: Base::Aggregate(self.name(fingerprint(&aggregate), aggregate)),
            lengths: Vec::new(),
            size,
            align,
        }
    }

    /// Plans a struct or union. `outermost` is the block's kind if this is the type of the whole
    /// block, and `None` for an inner type.
    fn aggregate(
        &mut self,
        name: &str,
        members: &[Member],
        size: u64,
        outermost: Option<BlockKind>,
    ) -> Aggregate {
        let mut members: Vec<_> = members.iter().enumerate().collect();
        members.sort_by_key(|(_, member)| member.offset);
        let mut fields = Vec::new();
        let mut notes = Vec::new();
        let mut constants = Vec::new();
        let mut end = 0;
        // A group is one member, or a run of bit-fields that share bytes.
        let mut groups = members
            .chunk_by(|(_, one), (_, next)| shares_a_byte(one, next))
            .peekable();
        while let Some(group) = groups.next() {
            let (index, member) = group[0];
            let next_member = groups.peek().and_then(|group| group.first());
            let next_offset = next_member.map(|(_, member)| member.offset);
            let own_name = member_name(member, index);
            let ends_block = outermost.is_some() && next_offset.is_none() && member.offset >= end;
            // A run-time array can be a field only at the very end of the block.
            let can_be_field = if is_tail(member) {
                ends_block
            } else {
                data_size(member, &levels(member)) > 0
            };
            if is_bit_field(member) {
                fields.push(bit_storage(group, &mut constants));
            } else if can_be_field {
                let room = next_offset.unwrap_or(size).saturating_sub(member.offset);
                let placement = Placement {
                    member,
                    name: &own_name,
                    offset: member.offset,
                    room,
                };
                self.place(placement, &levels(member), &mut fields);
            } else {
                notes.push(format!(
                    "{own_name}, at {}, has no bytes of known size and is left out.",
                    member.offset
                ));
            }
            end = fields.last().map_or(0, Field::end).max(end);
        }
        let may_grow = outermost.is_some_and(|kind| kind != BlockKind::Argument);
        Aggregate {
            notes,
            constants,
            ..self.assemble(name, fields, size, may_grow)
        }
    }

    /// Gives the fields unique names, resolves their overlaps and pads them to `size`.
    fn assemble(
        &mut self,
        name: &str,
        mut fields: Vec<Field>,
        size: u64,
        may_grow: bool,
    ) -> Aggregate {
        if fields.is_empty() {
            fields.push(Field::new("bytes", 0, Type::bytes(size)));
        }
        let mut scope = Scope::default();
        for field in &mut fields {
            field.name = scope.claim(&field.name);
        }
        fields.sort_by_key(|field| field.offset);
        let is_union = fields.len() > 1 && fields.iter().all(|field| field.offset == 0);
        if !is_union {
            fields = self.without_overlaps(name, fields, &mut scope);
        }
        Aggregate::padded(name, fields, size, Shape { is_union, may_grow })
    }

    /// Adds the field for a member.
    /// An array whose last element has no room for its padding becomes two fields.
    fn place(&mut self, placement: Placement<'_>, levels: &[Dimension], fields: &mut Vec<Field>) {
        let Placement {
            member,
            name,
            offset,
            room,
        } = placement;
        let field_of = |content| Field {
            comment: comment(member),
            ..Field::new(name, offset, content)
        };
        let data_fits = data_size(member, levels) <= room;
        let Some((&Dimension { length, stride }, inner)) = levels.split_first() else {
            let mut size = element_size(member);
            if data_fits {
                size = size.min(room);
            }
            fields.push(field_of(self.element(placement, size)));
            return;
        };
        let length = length.unwrap_or(0);
        let only_padding_overflows = data_fits && length.saturating_mul(stride) > room;
        if !only_padding_overflows {
            fields.push(field_of(self.array(placement, levels)));
            return;
        }

        let bytes_before_last = (length - 1).saturating_mul(stride);
        if bytes_before_last > 0 {
            let mut shortened = vec![Dimension {
                length: Some(length - 1),
                stride,
            }];
            shortened.extend(inner);
            fields.push(field_of(self.array(placement, &shortened)));
        }
        let last = Placement {
            member,
            name: &format!("{name}_last"),
            offset: offset.saturating_add(bytes_before_last),
            room: room.saturating_sub(bytes_before_last),
        };
        self.place(last, inner, fields);
    }

    fn array(&mut self, placement: Placement<'_>, levels: &[Dimension]) -> Type {
        let Some((&Dimension { length, stride }, inner)) = levels.split_first() else {
            return self.element(placement, element_size(placement.member));
        };
        let is_struct = inner.is_empty() && !placement.member.members.is_empty();
        let element = if is_struct && stride > 0 {
            self.element(placement, stride)
        } else {
            self.array(placement, inner)
        };
        let length = length.unwrap_or(0);
        if element.size > stride || element.size == 0 {
            return match length {
                0 => Type::bytes(stride.max(1)).repeated(0),
                _ => Type::bytes(data_size(placement.member, levels)),
            };
        }
        if element.size == stride {
            return element.repeated(length);
        }
        // The stride is larger than the element, so a struct around the element holds the padding.
        let name = format!("{}_element", placement.name);
        let fields = vec![Field::new("value", 0, element)];
        let padded = Aggregate::padded(&name, fields, stride, Shape::INNER_STRUCT);
        self.declare(padded).repeated(length)
    }

    fn element(&mut self, placement: Placement<'_>, size: u64) -> Type {
        let member = placement.member;
        let size = size.max(data_size(member, &[]));
        if !member.members.is_empty() && size > 0 {
            let aggregate = self.aggregate(
                &type_name(member, placement.name),
                &member.members,
                size,
                None,
            );
            return self.declare(aggregate);
        }
        let number = member
            .scalar
            .map(Type::of_scalar)
            .filter(|number| (1..=size).contains(&number.size));
        number.unwrap_or_else(|| Type::opaque(size, placement.offset))
    }

    /// Puts each run of fields that overlap into a union.
    fn without_overlaps(
        &mut self,
        owner: &str,
        fields: Vec<Field>,
        scope: &mut Scope,
    ) -> Vec<Field> {
        let mut fields = fields.into_iter().peekable();
        let mut apart = Vec::new();
        while let Some(first) = fields.next() {
            let start = first.offset;
            let mut end = first.end();
            let mut run = vec![first];
            while let Some(field) = fields.next_if(|field| field.offset < end) {
                end = end.max(field.end());
                run.push(field);
            }
            if let [first, second, ..] = &run[..] {
                let name = scope.claim(&format!("{}_or_{}", first.name, second.name));
                let choices = run
                    .into_iter()
                    .map(|field| self.counted_from(start, field))
                    .collect();
                let union_name = format!("{owner}_{name}");
                let union =
                    Aggregate::padded(&union_name, choices, end - start, Shape::INNER_UNION);
                run = vec![Field::new(name, start, self.declare(union))];
            }
            apart.extend(run);
        }
        apart
    }

    /// A union's field starts at 0, so one that starts later needs a struct around it.
    fn counted_from(&mut self, start: u64, mut field: Field) -> Field {
        field.offset -= start;
        if field.offset == 0 {
            return field;
        }
        let name = field.name.clone();
        let type_name = format!("{name}_shifted");
        let shifted = Aggregate::padded(&type_name, vec![field], 0, Shape::INNER_STRUCT);
        Field::new(name, 0, self.declare(shifted))
    }
}

/// Why a block gets no type, if it is too large or empty.
fn reason_to_skip(content: &Member, size: u64) -> Option<String> {
    if let Err(error) = limits::HOST_STRUCT_BYTES.check(largest_part(content).max(size)) {
        return Some(format!("Left out: it is {error}."));
    }
    if size == 0 && !content.members.iter().any(is_tail) {
        return Some("There are no bytes to fill.".into());
    }
    None
}

/// The most bytes that any type within the member could take.
fn largest_part(member: &Member) -> u64 {
    let spans = levels(member).into_iter().map(|level| {
        level
            .stride
            .saturating_mul(level.length.unwrap_or(1).max(1))
    });
    spans
        .chain(member.members.iter().map(largest_part))
        .fold(element_size(member), u64::max)
        .saturating_add(member.offset)
}

pub(super) fn member_name(member: &Member, index: usize) -> String {
    member
        .name
        .clone()
        .unwrap_or_else(|| format!("member{index}"))
}

/// The name for a member's struct. It starts with a capital or ends in `_type`, so that it does
/// not clash with the functions and types of libraries.
fn type_name(member: &Member, field: &str) -> String {
    let spelled = member
        .type_name
        .as_deref()
        .and_then(|name| name.split('[').next())
        .filter(|name| !name.is_empty());
    let mut bare = spelled.unwrap_or(field);
    for keyword in ["const ", "struct ", "union "] {
        bare = bare.trim_start_matches(keyword);
    }
    let name = identifier(bare);
    if name.starts_with(|first: char| first.is_ascii_uppercase()) {
        name
    } else {
        name + "_type"
    }
}

fn comment(member: &Member) -> String {
    let order = member.row_major.map(|by_rows| {
        if by_rows {
            "row by row"
        } else {
            "column by column"
        }
    });
    let parts = [
        member.implicit.then_some("hidden"),
        member.type_name.as_deref(),
        order,
        member.note.as_deref(),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}
