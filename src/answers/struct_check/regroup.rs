//! Making two members comparable where the sides divide the same data differently.

use itertools::Itertools;

use super::members::wrapped;
use super::shape::Mismatch;
use crate::answers::extent::{data_end, data_size, element_size, is_tail, levels};
use crate::model::{Dimension, Member};

/// Several members as one struct without a name. A single one stays as it is.
pub fn joined(members: &[Member]) -> Member {
    if let [only] = members {
        return only.clone();
    }
    let offset = members.first().map_or(0, |first| first.offset);
    let end = members.iter().map(data_end).max().unwrap_or(offset);
    let mut type_names = members.iter().filter_map(|part| part.type_name.as_deref());
    let parts = members.iter().map(|part| Member {
        offset: part.offset.saturating_sub(offset),
        ..part.clone()
    });
    Member {
        type_name: Some(type_names.join(", ")),
        offset,
        size: Some(end.saturating_sub(offset)),
        members: parts.collect(),
        ..Member::default()
    }
}

/// The GPU's array, cut where each of the host's members starts. `None` if there is only one, or
/// if one starts within an element.
pub fn sliced(array: &Member, parts: &[Member]) -> Option<Vec<Member>> {
    sliced_by_elements(array, parts).or_else(|| sliced_by_elements(&vectors_of(array)?, parts))
}

fn sliced_by_elements(array: &Member, parts: &[Member]) -> Option<Vec<Member>> {
    let outermost = array.dimensions.first().filter(|_| parts.len() > 1)?;
    let mut bounds = Vec::new();
    for part in parts {
        let offset = part.offset.checked_sub(array.offset)?;
        if offset.checked_rem(outermost.stride)? != 0 {
            return None;
        }
        bounds.push(offset / outermost.stride);
    }
    bounds.push(outermost.length?);
    let name = array.name.as_deref().unwrap_or_default();
    let slice = |((first, end), part): ((u64, u64), &Member)| {
        let length = end.checked_sub(first)?;
        Some(Member {
            name: Some(match length {
                1 => format!("{name}[{first}]"),
                _ => format!("{name}[{first} to {}]", end.saturating_sub(1)),
            }),
            offset: part.offset,
            ..with_length(array, length)
        })
    };
    let ranges = bounds.into_iter().tuple_windows();
    ranges.zip(parts).map(slice).collect()
}

/// A matrix, or an array of them without gaps, as one array of rows or columns.
fn vectors_of(matrix: &Member) -> Option<Member> {
    let stride = matrix.matrix_stride?;
    let mut length = matrix.matrix_vectors?;
    for level in matrix.dimensions.iter().rev() {
        if length.checked_mul(stride)? != level.stride {
            return None;
        }
        length = length.checked_mul(level.length?)?;
    }
    let name = match (&matrix.name, matrix.dimensions.is_empty()) {
        (Some(name), false) => Some(format!("vectors of {name}")),
        (name, _) => name.clone(),
    };
    Some(Member {
        name,
        dimensions: vec![Dimension {
            length: Some(length),
            stride,
        }],
        element_size: Some(element_size(matrix)),
        matrix_stride: None,
        matrix_vectors: None,
        ..matrix.clone()
    })
}

/// One element of a run-time array, and what stands for it on the host.
pub struct TailElements {
    pub gpu: Member,
    pub host: Member,
    pub mismatch: Option<Mismatch>,
}

/// The host's array may have any length. `None` unless the GPU's member is a run-time array.
pub fn elements_of_tail(gpu: &Member, host: &Member) -> Option<TailElements> {
    let gpu_stride = gpu.dimensions.first().filter(|_| is_tail(gpu))?.stride;
    let element = with_length(gpu, 1);
    let host = array_within(host).unwrap_or_else(|| host.clone());
    let host_stride = match host.dimensions.first() {
        Some(outermost) => outermost.stride,
        None => host.size.unwrap_or(0),
    };
    // Elements without padding may be one flat array of numbers on the host.
    let is_dense = data_size(&element, &levels(&element)) == gpu_stride;
    let is_flat = host.members.is_empty() && host.dimensions.len() == 1;
    let host_length = match gpu_stride.checked_rem(host_stride) {
        Some(0) if is_dense && is_flat => gpu_stride / host_stride,
        _ => 1,
    };
    let stride = Mismatch::Stride {
        gpu: gpu_stride,
        host: host_stride,
    };
    Some(TailElements {
        gpu: element,
        host: with_length(&host, host_length),
        mismatch: (host_stride * host_length != gpu_stride).then_some(stride),
    })
}

/// The member if it is an array, or the array that it wraps, as `std::array` does.
fn array_within(member: &Member) -> Option<Member> {
    if !member.dimensions.is_empty() {
        return Some(member.clone());
    }
    let only = wrapped(member).into_iter().exactly_one().ok()?;
    array_within(&only)
}

/// The array with another outermost length. A length of 1 gives its element.
fn with_length(array: &Member, length: u64) -> Member {
    let mut member = array.clone();
    let Some(outermost) = member.dimensions.first_mut() else {
        return member;
    };
    outermost.length = Some(length);
    member.size = Some(length.saturating_mul(outermost.stride));
    if length == 1 {
        member.dimensions.remove(0);
    }
    if member.dimensions.is_empty() && member.matrix_stride.is_none() {
        member.size = Some(element_size(array));
    }
    member
}
