//! Bit-fields, which a host struct holds as plain integers.

use super::aggregate::{Constant, Field, Type};
use super::plan::member_name;
use crate::answers::extent::data_size;
use crate::model::Member;

pub fn is_bit_field(member: &Member) -> bool {
    member.bit_size.is_some_and(|bits| bits > 0)
}

pub fn shares_a_byte(one: &Member, next: &Member) -> bool {
    is_bit_field(one)
        && is_bit_field(next)
        && next.offset < one.offset.saturating_add(data_size(one, &[]))
}

/// Turns a run of bit-fields into one integer, with constants for each shift and width. Compilers
/// lay out bit-fields differently, and none can assert where they lie.
pub fn bit_storage(group: &[(usize, &Member)], constants: &mut Vec<Constant>) -> Field {
    let (_, first) = group[0];
    let start = first.offset;
    let mut size = 0;
    let mut names = Vec::new();
    for &(index, member) in group {
        let name = member_name(member, index);
        let shift = (member.offset - start)
            .saturating_mul(8)
            .saturating_add(member.bit_offset.unwrap_or(0));
        let width = member.bit_size.unwrap_or(0);
        constants.push(Constant {
            name: format!("{name}_SHIFT"),
            value: shift,
            meaning: "",
        });
        constants.push(Constant {
            name: format!("{name}_BITS"),
            value: width,
            meaning: "",
        });
        size = size.max(shift.saturating_add(width).div_ceil(8));
        names.push(name);
    }
    let name = format!("{}_bits", names.join("_"));
    Field {
        comment: format!("bit-fields: {}", names.join(", ")),
        ..Field::new(name, start, Type::opaque(size, start))
    }
}
