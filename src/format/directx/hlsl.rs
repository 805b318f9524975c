//! HLSL's types as the model's members. Neither compiler records strides or inner sizes, so they
//! follow from the packing rules.

use crate::model::{Dimension, Member, Scalar, ScalarKind};

/// The bytes of one of a constant buffer's registers.
pub const REGISTER: u64 = 16;
/// The one member of a structured buffer.
pub const ELEMENT: &str = "$Element";

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    /// Of constant and texture buffers.
    Registers,
    /// Of structured buffers.
    Tight,
}

/// A scalar type: its name, its kind, and its bytes in a buffer.
#[derive(Clone, Copy)]
pub struct Number(pub &'static str, pub ScalarKind, pub u8);

impl Number {
    pub const BOOL: Self = Self("bool", ScalarKind::Bool, 4);
    pub const INT: Self = Self("int", ScalarKind::Signed, 4);
    pub const UINT: Self = Self("uint", ScalarKind::Unsigned, 4);
    pub const FLOAT: Self = Self("float", ScalarKind::Float, 4);
    pub const DOUBLE: Self = Self("double", ScalarKind::Float, 8);
    pub const INT16: Self = Self("int16_t", ScalarKind::Signed, 2);
    pub const UINT16: Self = Self("uint16_t", ScalarKind::Unsigned, 2);
    pub const HALF: Self = Self("half", ScalarKind::Float, 2);
    pub const INT64: Self = Self("int64_t", ScalarKind::Signed, 8);
    pub const UINT64: Self = Self("uint64_t", ScalarKind::Unsigned, 8);
    pub const MIN16INT: Self = Self("min16int", ScalarKind::Signed, 4);
    pub const MIN16UINT: Self = Self("min16uint", ScalarKind::Unsigned, 4);
    pub const MIN16FLOAT: Self = Self("min16float", ScalarKind::Float, 4);
    pub const MIN12INT: Self = Self("min12int", ScalarKind::Signed, 4);
    pub const MIN10FLOAT: Self = Self("min10float", ScalarKind::Float, 4);

    pub fn times(self, components: u8) -> Scalar {
        Scalar {
            kind: self.1,
            size: self.2,
            components,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
    Scalar,
    Vector(u8),
    Matrix {
        rows: u8,
        columns: u8,
        is_row_major: bool,
    },
}

impl Shape {
    pub fn spell(self, number: Number) -> String {
        let name = number.0;
        match self {
            Self::Scalar => name.into(),
            Self::Vector(length) => format!("{name}{length}"),
            Self::Matrix { rows, columns, .. } => format!("{name}{rows}x{columns}"),
        }
    }
}

impl Packing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Registers => "cbuffer packing",
            Self::Tight => "structured-buffer packing",
        }
    }

    /// The stride and the whole size of `count` things in a row. The last one is not padded.
    fn repeated(self, size: u64, count: u64) -> (u64, u64) {
        let stride = match self {
            Self::Registers => round_up(size, REGISTER),
            Self::Tight => size,
        };
        let before_last = stride.saturating_mul(count.saturating_sub(1));
        (stride, before_last.saturating_add(size))
    }

    pub fn numeric(self, number: Number, shape: Shape) -> Member {
        let (components, matrix) = match shape {
            Shape::Scalar => (1, None),
            Shape::Vector(length) => (length, None),
            Shape::Matrix {
                rows,
                columns,
                is_row_major: true,
            } => (columns, Some((rows, true))),
            Shape::Matrix { rows, columns, .. } => (rows, Some((columns, false))),
        };
        let vector_size = u64::from(number.2) * u64::from(components);
        let mut member = Member {
            type_name: Some(shape.spell(number)),
            size: Some(vector_size),
            scalar: Some(number.times(components)),
            ..Member::default()
        };
        if let Some((vectors, is_row_major)) = matrix {
            let (stride, size) = self.repeated(vector_size, vectors.into());
            member.size = Some(size);
            member.matrix_stride = Some(stride);
            member.matrix_vectors = Some(vectors.into());
            member.row_major = Some(is_row_major);
        }
        member
    }

    /// `None` for a struct that takes no bytes.
    pub fn structure(self, type_name: Option<String>, members: Vec<Member>) -> Option<Member> {
        let last_end = members.iter().map(end_of).max()?;
        let mut member = Member {
            type_name,
            members,
            ..Member::default()
        };
        member.size = Some(match self {
            Self::Registers => last_end,
            Self::Tight => round_up(last_end, widest_scalar(&member)),
        });
        Some(member)
    }

    pub fn array(self, element: Member, length: u64) -> Member {
        let (stride, size) = self.repeated(element.size.unwrap_or(0), length);
        Member {
            type_name: element.type_name.map(|name| format!("{name}[{length}]")),
            size: Some(size),
            element_size: element.size,
            array_stride: Some(stride),
            dimensions: vec![Dimension {
                length: Some(length),
                stride,
            }],
            ..element
        }
    }
}

pub fn round_up(size: u64, step: u64) -> u64 {
    size.checked_next_multiple_of(step).unwrap_or(size)
}

/// A bit-field ends with the word that holds it.
pub fn end_of(member: &Member) -> u64 {
    match member.bit_size {
        Some(_) => round_up(member.offset.saturating_add(1), widest_scalar(member)),
        None => member.offset.saturating_add(member.size.unwrap_or(0)),
    }
}

/// The alignment of a member, wherever no rule about registers applies.
pub fn widest_scalar(member: &Member) -> u64 {
    let own = member.scalar.map_or(1, |scalar| scalar.size.into());
    member.members.iter().map(widest_scalar).fold(own, u64::max)
}
