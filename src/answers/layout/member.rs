//! What the table says of one member: its extent, its role, its note and the reason for its place.

use itertools::Itertools;

use super::{Extent, Role};
use crate::answers::extent::{data_size, element_size, is_anonymous, is_base, major_order};
use crate::model::{Dimension, Member, ScalarKind};

/// The largest alignment that is offered as the reason for a gap is 2 to this power.
const LARGEST_ALIGNMENT_POWER: u32 = 12;

pub fn extent_of(member: &Member) -> Extent {
    let vector = member.scalar.filter(|scalar| scalar.components > 1);
    Extent {
        dimensions: member.dimensions.clone(),
        vectors: member.matrix_stride.map(|stride| Dimension {
            length: member.matrix_vectors,
            stride,
        }),
        row_major: member.row_major == Some(true),
        is_indexed_by_row: member.is_indexed_by_row,
        components: vector.map(|scalar| Dimension {
            length: Some(scalar.components.into()),
            stride: scalar.size.into(),
        }),
        element_size: match member.bit_size {
            Some(_) => data_size(member, &[]),
            None => element_size(member),
        },
        is_unwritten: is_base(member) || is_anonymous(member),
        scalar: member.scalar,
        bits: member
            .bit_size
            .map(|width| [member.bit_offset.unwrap_or(0), width]),
    }
}

pub fn role_of(member: &Member) -> Role {
    let is_pointer = member
        .scalar
        .is_some_and(|scalar| scalar.kind == ScalarKind::Pointer);
    if member.implicit {
        Role::Hidden
    } else if member.matrix_stride.is_some() {
        Role::Matrix
    } else if is_pointer {
        Role::Pointer
    } else if !member.dimensions.is_empty() {
        Role::Array
    } else {
        Role::Value
    }
}

pub fn describe(member: &Member) -> String {
    let mut parts = Vec::new();
    if let Some(note) = &member.note {
        parts.push(note.to_string());
    }
    if member.dimensions.iter().any(|level| level.length.is_none()) {
        parts.push("length set at run time".into());
    }
    if !member.dimensions.is_empty() {
        let mut strides = member.dimensions.iter().map(|level| level.stride);
        parts.push(format!("stride {}", strides.join(", then ")));
    }
    if let Some(stride) = member.matrix_stride {
        let order = major_order(member);
        parts.push(format!("{order}-major, {order}s {stride} bytes apart"));
    }
    if member.specialized {
        parts.push("size depends on specialisation".into());
    }
    if let Some(target) = &member.points_to {
        parts.push(format!("points to {target}"));
    }
    if let Some(stride) = member.pointee_stride {
        parts.push(format!("indexed with stride {stride}"));
    }
    parts.join("; ")
}

/// The alignment that would put `member` where it is, after bytes that end at `end`.
pub fn alignment_reason(name: &str, member: &Member, end: u64) -> String {
    let explains = |align: &u64| end.checked_next_multiple_of(*align) == Some(member.offset);
    let scalar = member.scalar.map(|scalar| u64::from(scalar.size));
    let natural = scalar.or(member
        .size
        .filter(|size| size.is_power_of_two() && *size <= 8));
    if let Some(align) = natural.filter(explains) {
        return format!("{name} is aligned to {align}");
    }
    let mut alignments = (1..=LARGEST_ALIGNMENT_POWER).map(|power| 1 << power);
    match alignments.find(explains) {
        Some(align) => format!("{name} starts at a multiple of {align}"),
        None => format!("no alignment explains it: {name} has an explicit offset"),
    }
}
