//! The packing rule behind each gap, and what a stripped shader lacks.

use super::hlsl::{Packing, REGISTER, end_of, round_up, widest_scalar};
use crate::model::{Buffer, BufferKind, Member, Module, Text};
use crate::text::shortened;

const NO_MEMBERS: &str = "The file does not list its members: it was stripped of its reflection \
    data. Open a build without -Qstrip_reflect, or its debug file.";
const LOST_MEMBERS: &str = "Its members could not be read: see the file's errors.";
const ONLY_READ_SIZE: &str = "The size reaches to the last register that the code reads, and the \
    buffer may be larger.";

pub fn explain(module: &mut Module) {
    module.constant_buffers.iter_mut().for_each(explain_buffer);
}

fn explain_buffer(buffer: &mut Buffer) {
    if buffer.members.is_empty() {
        buffer.gap_note = Some("the file does not say what these bytes hold".into());
        let reason = match buffer.members_lost {
            true => LOST_MEMBERS,
            false => NO_MEMBERS,
        };
        buffer.note = Some(match buffer.size_is_minimum {
            true => format!("{reason} {ONLY_READ_SIZE}").into(),
            false => reason.into(),
        });
        return;
    }
    let packing = match buffer.kind {
        BufferKind::Uniform => Packing::Registers,
        _ => Packing::Tight,
    };
    if packing == Packing::Registers {
        buffer.gap_note = Some("a constant buffer takes whole 16-byte registers".into());
    }
    explain_members(&mut buffer.members, packing);
}

fn explain_members(members: &mut [Member], packing: Packing) {
    let mut by_offset: Vec<_> = members.iter_mut().collect();
    by_offset.sort_by_key(|member| member.offset);
    let mut end = 0;
    // The array, matrix or struct that ends there, in a register that it does not fill.
    let mut open_aggregate: Option<String> = None;
    for member in by_offset {
        if member.offset > end {
            member.gap_note = Some(gap_reason(member, end, packing));
        }
        if let Some(name) = open_aggregate.take()
            && (end..round_up(end, REGISTER)).contains(&member.offset)
        {
            member.note = Some(format!("fits in the last register of {name}").into());
        }
        member.stride_note = stride_reason(member, packing);
        member.is_indexed_by_row = member.matrix_stride.is_some();
        explain_members(&mut member.members, packing);
        end = end.max(end_of(member));
        if packing == Packing::Registers && aggregate(member).is_some() {
            open_aggregate = member.name.as_deref().map(shortened);
        }
    }
}

/// What starts a register of its own in a constant buffer.
fn aggregate(member: &Member) -> Option<&'static str> {
    if !member.dimensions.is_empty() {
        Some("an array")
    } else if !member.members.is_empty() {
        Some("a struct")
    } else {
        member.matrix_stride.map(|_| "a matrix")
    }
}

/// Why a member lies where it does, after data that ends at `end`.
fn gap_reason(member: &Member, end: u64, packing: Packing) -> Text {
    let align = widest_scalar(member);
    let aligned = round_up(end, align);
    let type_name = shortened(member.type_name.as_deref().unwrap_or("a member"));
    if packing == Packing::Registers && member.offset == round_up(end, REGISTER) {
        if let Some(what) = aggregate(member) {
            return format!("{what} starts a new 16-byte register").into();
        }
        let crosses = member.size > Some(REGISTER - aligned % REGISTER);
        if aligned < member.offset && crosses {
            return format!("{type_name} would cross a 16-byte register, so it starts the next")
                .into();
        }
    }
    if member.offset == aligned {
        format!("{type_name} is aligned to {align}").into()
    } else if member.used.is_some() {
        // Only a buffer's own members can be placed by hand.
        "packoffset or register places it there".into()
    } else {
        "the compiler's offset, which no packing rule explains".into()
    }
}

fn stride_reason(member: &Member, packing: Packing) -> Option<Text> {
    let is_array = !member.dimensions.is_empty();
    let vector = match member.row_major {
        Some(true) => Some("row"),
        Some(false) => Some("column"),
        None => None,
    };
    Some(match (packing, is_array, vector) {
        (Packing::Registers, _, Some(vector)) => {
            format!("each {vector} of a matrix starts a new 16-byte register").into()
        }
        (Packing::Registers, true, None) => {
            "each element of an array starts a new 16-byte register".into()
        }
        (Packing::Tight, false, None) if !member.members.is_empty() => {
            let align = widest_scalar(member);
            format!("a struct's size is a multiple of its widest scalar, {align}").into()
        }
        _ => return None,
    })
}
