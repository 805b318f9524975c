//! The byte maps of the model's payloads, argument lists and buffers.

use super::build::{ByteMapBuilder, MemberWithRole, Position};
use super::{ByteMap, Field, ROW_BYTES, Role};
use crate::model::{
    Access, Arg, ArgKind, Buffer, BufferKind, Dimension, Kernel, Member, Payload, Scalar,
    ScalarKind, Slot, Span,
};

const WORD_BYTES: u8 = 4;
const ADDRESS: Scalar = Scalar {
    kind: ScalarKind::Pointer,
    size: 8,
    components: 1,
};

fn outermost(offset: u64, limit: u64) -> Position<'static> {
    Position {
        offset,
        limit,
        depth: 0,
        path: "",
    }
}

impl ByteMap {
    /// The kernel's payload or, where the file records none, each argument's own bytes.
    pub fn of_arguments(kernel: &Kernel) -> Self {
        let mut map = Self::of_declared_arguments(kernel);
        map.add_argument_reads(kernel);
        map
    }

    fn of_declared_arguments(kernel: &Kernel) -> Self {
        let payload = match &kernel.payload {
            Some(payload) if !payload.slots.is_empty() || kernel.args.is_empty() => payload,
            _ => return Self::of_unplaced(&kernel.args),
        };
        let mut has_slot = vec![false; kernel.args.len()];
        for slot in &payload.slots {
            if slot.implicit.is_none()
                && let Some(index) = slot.arg
                && index < has_slot.len()
            {
                has_slot[index] = true;
            }
        }
        let mut map = Self::of_payload(payload, &kernel.args);
        for (index, arg) in kernel.args.iter().enumerate() {
            if !has_slot[index] {
                map.fields.push(unplaced(index, arg));
            }
        }
        map
    }

    pub fn of_payload(payload: &Payload, args: &[Arg]) -> Self {
        let members: Vec<_> = payload
            .slots
            .iter()
            .map(|slot| slot_member(slot, args))
            .collect();
        let mut builder = ByteMapBuilder::new(Some(payload.size));
        builder.reserved = &payload.reserved;
        if payload.slots.is_empty() {
            builder.unnamed_note = Some("the file does not say what these bytes hold");
        }
        let placed = members
            .iter()
            .map(|(member, role)| MemberWithRole {
                member,
                role: Some(*role),
            })
            .collect();
        let end = builder.members(placed, outermost(0, payload.size));
        builder.gap(end..payload.size, 0, payload.gap_note.as_deref(), || {
            "the size is rounded up".into()
        });
        let inline = payload.inline_size.map(|offset| Span {
            offset,
            size: 0,
            note: Some("end of the inline data".into()),
        });
        ByteMap {
            bank: payload
                .bank
                .map(|(notation, number)| (notation, number, payload.base.unwrap_or(0))),
            marks: payload.marks.iter().cloned().chain(inline).collect(),
            ..builder.finish()
        }
    }

    pub fn of_buffer(buffer: &Buffer) -> Self {
        if let Some(array) = as_run_time_array(buffer) {
            return Self::of_buffer(&array);
        }
        let addresses = buffer.addresses.iter().map(|address| Member {
            name: Some(format!("&{}", address.symbol)),
            offset: address.offset,
            size: Some(ADDRESS.size.into()),
            scalar: Some(ADDRESS),
            note: Some("an address, filled in on load".into()),
            ..Member::default()
        });
        // A data buffer without members is one variable, unless it is a section.
        let is_variable = |name: &&String| {
            buffer.kind == BufferKind::Data && buffer.members.is_empty() && !name.starts_with('.')
        };
        let whole = buffer.name.as_ref().filter(is_variable).map(|name| Member {
            name: Some(name.clone()),
            size: buffer.size,
            ..Member::default()
        });
        let implied: Vec<_> = addresses.chain(whole).collect();
        let mut builder = ByteMapBuilder::new(buffer.padded_size());
        if buffer.members.is_empty()
            || matches!(
                buffer.kind,
                BufferKind::Bank | BufferKind::Hardware | BufferKind::Software | BufferKind::Data
            )
        {
            let note = buffer.gap_note.as_deref();
            builder.unnamed_note = Some(note.unwrap_or("no symbol names these bytes"));
        }
        let size = buffer.padded_size().unwrap_or(0);
        let placed = buffer
            .members
            .iter()
            .chain(&implied)
            .map(|member| MemberWithRole { member, role: None })
            .collect();
        let end = builder.members(placed, outermost(0, size));
        builder.gap(end..size, 0, buffer.gap_note.as_deref(), || {
            match buffer.array_stride {
                Some(stride) => format!("the pointer's stride is {stride}"),
                None => "the size is rounded up".into(),
            }
        });
        ByteMap {
            size_is_minimum: buffer.size_is_minimum,
            bank: buffer
                .bank()
                .map(|(notation, number)| (notation, number, 0)),
            ..builder.finish()
        }
    }

    /// For arguments that the driver places. Each starts a new row of the grid.
    fn of_unplaced(args: &[Arg]) -> Self {
        let mut builder = ByteMapBuilder::new(None);
        let mut start = 0_u64;
        for (index, arg) in args.iter().enumerate() {
            let Some(size) = arg.size else {
                builder.map.fields.push(unplaced(index, arg));
                continue;
            };
            let placed = MemberWithRole {
                member: &arg_member(index, arg),
                role: Some(role_of(arg)),
            };
            let end = builder.members(vec![placed], outermost(start, start.saturating_add(size)));
            builder.map.origins.push(start);
            start = end.checked_next_multiple_of(ROW_BYTES).unwrap_or(end);
        }
        builder.finish()
    }
}

/// A structured buffer describes one element, and holds any number of them.
fn as_run_time_array(buffer: &Buffer) -> Option<Buffer> {
    let stride = buffer
        .array_stride
        .filter(|_| buffer.kind == BufferKind::Storage)?;
    let mut element = match buffer.members.as_slice() {
        [element] => element.clone(),
        [] => Member {
            name: Some("element".into()),
            size: Some(stride),
            ..Member::default()
        },
        _ => return None,
    };
    element.element_size = element.element_size.or(element.size.take());
    element.dimensions.insert(
        0,
        Dimension {
            length: None,
            stride,
        },
    );
    Some(Buffer {
        kind: buffer.kind,
        size: Some(0),
        members: vec![element],
        ..Buffer::default()
    })
}

fn name_of(index: usize, arg: &Arg) -> String {
    arg.name.clone().unwrap_or_else(|| format!("arg {index}"))
}

fn role_of(arg: &Arg) -> Role {
    if arg.kind.is_none_or(|kind| kind == ArgKind::Value) {
        Role::Value
    } else {
        Role::Pointer
    }
}

/// The table's row for an argument that has no offset.
fn unplaced(index: usize, arg: &Arg) -> Field {
    Field {
        depth: 0,
        offset: None,
        size: arg.size,
        name: name_of(index, arg),
        type_name: arg.type_name.clone().unwrap_or_default(),
        note: describe(arg),
        role: role_of(arg),
        extent: None,
    }
}

pub fn arg_member(index: usize, arg: &Arg) -> Member {
    Member {
        name: Some(name_of(index, arg)),
        type_name: arg.type_name.clone(),
        size: arg.size,
        scalar: arg.scalar,
        members: arg.members.clone(),
        note: Some(describe(arg))
            .filter(|note| !note.is_empty())
            .map(Into::into),
        ..Member::default()
    }
}

/// A payload's slots, each with the type of what a host writes there.
pub fn host_members(payload: &Payload, args: &[Arg]) -> Vec<Member> {
    let mut members = Vec::with_capacity(payload.slots.len());
    for slot in &payload.slots {
        let (mut member, role) = slot_member(slot, args);
        member.implicit = role == Role::Hidden;
        if member.scalar.is_none()
            && !member.implicit
            && let Some(arg) = slot.arg.and_then(|index| args.get(index))
        {
            member.scalar = inferred_scalar(arg, slot);
        }
        members.push(member);
    }
    members
}

/// The type of a slot whose argument records none.
fn inferred_scalar(arg: &Arg, slot: &Slot) -> Option<Scalar> {
    let size = u8::try_from(slot.filled.unwrap_or(slot.size)).unwrap_or(0);
    if arg.kind == Some(ArgKind::Pointer) && size <= ADDRESS.size {
        return Some(Scalar { size, ..ADDRESS });
    }
    // A slot that is filled past its argument's size has each element widened to a word.
    let is_widened = slot.filled? > arg.size? && size >= WORD_BYTES;
    is_widened.then_some(Scalar {
        kind: ScalarKind::Bits,
        size: WORD_BYTES,
        components: size / WORD_BYTES,
    })
}

fn slot_member(slot: &Slot, args: &[Arg]) -> (Member, Role) {
    let arg = slot.arg.and_then(|index| Some((index, args.get(index)?)));
    let (mut member, role) = match (arg, &slot.implicit) {
        (Some((index, arg)), None) => (arg_part(index, arg, slot), role_of(arg)),
        (arg, implicit) => {
            let owner = arg
                .map(|(index, arg)| format!("{}: ", name_of(index, arg)))
                .unwrap_or_default();
            let name = format!("{owner}{}", implicit.as_deref().unwrap_or("unknown"));
            let member = Member {
                name: Some(name),
                ..Member::default()
            };
            (member, Role::Hidden)
        }
    };
    let align = arg
        .and_then(|(_, arg)| arg.align)
        .filter(|&align| align > 1 && slot.offset.is_multiple_of(align));
    let aligned = align.map(|align| {
        format!(
            "{} is aligned to {align}",
            member.name.as_deref().unwrap_or_default()
        )
    });
    let notes: Vec<_> = [&member.note, &slot.addressing, &slot.note]
        .into_iter()
        .flatten()
        .map(|note| &**note)
        .collect();
    member.note = (!notes.is_empty()).then(|| notes.join("; ").into());
    member.gap_note = slot.gap_note.clone().or(aligned.map(Into::into));
    member.offset = slot.offset;
    member.size = Some(slot.filled.unwrap_or(slot.size));
    (member, role)
}

/// All of the argument or, for a struct that travels in pieces, the piece in this slot.
fn arg_part(index: usize, arg: &Arg, slot: &Slot) -> Member {
    let start = slot.source_offset.unwrap_or(0);
    if slot.source_offset.is_none() || (start == 0 && arg.size.is_none_or(|size| size <= slot.size))
    {
        return arg_member(index, arg);
    }
    let name = name_of(index, arg);
    let last = start.saturating_add(slot.size).saturating_sub(1);
    let exact = arg
        .members
        .iter()
        .find(|member| member.offset == start && member.size == Some(slot.size));
    let part_name = match exact.and_then(|member| member.name.as_ref()) {
        Some(member) => format!("{name}.{member}"),
        None => format!("{name}+{start}"),
    };
    let bytes = if last == start {
        format!("byte {start}")
    } else {
        format!("bytes {start} to {last}")
    };
    Member {
        name: Some(part_name),
        type_name: exact
            .map_or(&arg.type_name, |member| &member.type_name)
            .clone(),
        scalar: exact
            .filter(|member| member.dimensions.is_empty())
            .and_then(|member| member.scalar),
        note: Some(format!("{bytes} of {name}").into()),
        ..Member::default()
    }
}

fn describe(arg: &Arg) -> String {
    let mut parts = Vec::new();
    match (arg.kind, arg.address_space) {
        (Some(ArgKind::Value), _) => parts.push("by value".into()),
        (Some(ArgKind::Pointer), Some(space)) => parts.push(format!("{space} pointer")),
        (Some(kind), _) => parts.push(kind.to_string()),
        (None, _) => {}
    }
    if let Some(access) = arg.access {
        parts.push(access.word().replace('_', "-"));
    }
    for qualifier in &arg.qualifiers {
        parts.push(qualifier.word().replace('_', " "));
    }
    if let Some(access) = arg.actual_access {
        let actual_use = match access {
            Access::ReadOnly => "only read",
            Access::WriteOnly => "only written",
            Access::ReadWrite => "read and written",
        };
        parts.push(actual_use.into());
    }
    if let Some(align) = arg.align
        && arg.size != Some(align)
    {
        parts.push(format!("aligned to {align}"));
    }
    if let Some(align @ 2..) = arg.pointee_align {
        parts.push(format!("data aligned to {align}"));
    }
    if let Some(mapping) = &arg.mapping {
        parts.push(format!("passed as {}", mapping.passed_as.replace('_', " ")));
        let numbers = [
            ("set", mapping.set),
            ("binding", mapping.binding),
            ("specialisation id", mapping.spec_id),
        ];
        for (what, number) in numbers {
            if let Some(number) = number {
                parts.push(format!("{what} {number}"));
            }
        }
        if let Some(offset) = mapping.offset {
            parts.push(format!("offset {offset}"));
        }
    }
    if let Some(note) = &arg.note {
        parts.push(note.to_string());
    }
    parts.join(", ")
}
