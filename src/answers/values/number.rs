//! What a field's bytes mean, and their text.

use itertools::Itertools;

use super::hints::{as_plain_float, as_small_integer};
use super::type_names::Named;
use crate::answers::layout::{Extent, Field, Role};
use crate::model::{Scalar, ScalarKind};
use crate::text::float::FloatFormat;

/// Hidden arguments of these sizes are counts, sizes and offsets: one, or one for each dimension.
const HIDDEN_INTEGERS: [(u64, u64); 4] = [(1, 1), (2, 1), (4, 1), (4, 3)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed,
    Unsigned,
    Float(FloatFormat),
    Bool,
    Pointer,
    /// The width is known and the meaning is not.
    Bits,
}

/// The numbers in one element of a field.
#[derive(Clone, Copy)]
pub struct Numbers {
    pub number: Number,
    /// Of one component.
    pub size: u64,
    pub count: u64,
    /// The file leaves the sign, or the format of a 16-bit float, open.
    pub is_assumed: bool,
}

impl Numbers {
    /// `None` for bytes that are no number. `outer` is the float that a struct around them wraps.
    pub fn of(field: &Field, extent: &Extent, outer: Option<Self>) -> Option<Self> {
        let size = extent.element_size;
        let named = Named::of(&field.type_name);
        let by_name = named.and_then(|named| named.filling(size));
        let recorded = extent
            .scalar
            .and_then(|scalar| Self::recorded(scalar, named));
        let recorded = recorded.filter(|numbers| extent.bits.is_some() || numbers.fills(size));
        let is_typed = |numbers: &Self| numbers.number != Number::Bits;
        let one = |number| size.is_power_of_two().then(|| Self::new(number, size, 1));
        let by_role = match field.role {
            Role::Pointer if size >= 4 => one(Number::Pointer),
            Role::Hidden => HIDDEN_INTEGERS
                .into_iter()
                .find(|(each, count)| each * count == size)
                .map(|(each, count)| Self::new(Number::Unsigned, each, count)),
            _ => None,
        };
        let is_pointer = field.role == Role::Pointer;
        let numbers = outer
            .filter(|outer| outer.size == size)
            .or(by_role.filter(|_| is_pointer))
            .or(recorded.filter(is_typed))
            .or(by_name.map(|numbers| Self {
                // OpenCL's SPIR-V calls every integer signed.
                is_assumed: recorded.is_some() && numbers.number == Number::Signed,
                ..numbers
            }))
            .or(recorded)
            .or(by_role)
            .or(one(Number::Bits));
        numbers.filter(|numbers| (1..=8).contains(&numbers.size))
    }

    pub fn new(number: Number, size: u64, count: u64) -> Self {
        Self {
            number,
            size,
            count,
            is_assumed: false,
        }
    }

    fn recorded(scalar: Scalar, named: Option<Named>) -> Option<Self> {
        let size = u64::from(scalar.size);
        // The model has the width of a float, and only the name tells formats of one width apart.
        let named_float = named.filter(|named| named.is_float() && named.size == size);
        let number = match (scalar.kind, named_float) {
            (ScalarKind::Pointer, _) => Number::Pointer,
            (_, Some(named)) => named.number,
            (ScalarKind::Signed, _) => Number::Signed,
            (ScalarKind::Unsigned, _) => Number::Unsigned,
            (ScalarKind::Float, _) => {
                FloatFormat::of_size(size).map_or(Number::Bits, Number::Float)
            }
            (ScalarKind::Bool, _) => Number::Bool,
            (ScalarKind::Bits, _) => Number::Bits,
        };
        let is_assumed = match number {
            Number::Float(_) => size == 2 && named_float.is_none(),
            _ => false,
        };
        (size > 0).then_some(Self {
            number,
            size,
            count: scalar.components.into(),
            is_assumed,
        })
    }

    /// A vector of 3 components can be as large as one of 4.
    pub fn fills(self, size: u64) -> bool {
        self.size * self.count == size || (self.count == 3 && self.size * 4 == size)
    }

    /// Another reading of the bits, where the type is open.
    pub fn aside(self, bits: u64, has_type_name: bool) -> Option<String> {
        let signed = signed(bits, 8 * self.size);
        match self.number {
            _ if bits == 0 => None,
            Number::Bits => {
                let float = || {
                    Some(format!(
                        "{} if a {}",
                        as_plain_float(bits, self.size)?,
                        float_name(self.size)
                    ))
                };
                let integer = as_small_integer(bits, self.size);
                integer
                    .map(|integer| format!("{integer} if an integer"))
                    .or_else(float)
            }
            // PTX calls every integer unsigned.
            Number::Unsigned if !has_type_name && signed < 0 => Some(format!("{signed} if signed")),
            Number::Signed if self.is_assumed && signed < 0 => Some(format!("{bits} if unsigned")),
            Number::Float(_) if self.is_assumed => {
                Some(format!("{} if a bfloat16", FloatFormat::BF16.text(bits)))
            }
            _ => None,
        }
    }
}

impl Number {
    /// `width` counts bits.
    pub fn text(self, bits: u64, width: u64) -> String {
        match (self, bits) {
            (Self::Signed, _) => signed(bits, width).to_string(),
            (Self::Float(format), _) => format.text(bits),
            (Self::Bool, 0) => "false".into(),
            (Self::Bool, 1) => "true".into(),
            (Self::Unsigned | Self::Bool, _) => bits.to_string(),
            // A narrower pointer is an offset, for which 0 is as good as any.
            (Self::Pointer, 0) if width == 64 => "null".into(),
            (Self::Pointer, _) => format!("{bits:#x}"),
            (Self::Bits, _) => format!("0x{bits:00$x}", width.div_ceil(4) as usize),
        }
    }
}

pub fn float_name(size: u64) -> &'static str {
    if size == 8 { "double" } else { "float" }
}

/// The two's complement number in the low `width` bits.
pub fn signed(bits: u64, width: u64) -> i64 {
    let unused = 64 - width.clamp(1, 64);
    (bits << unused).cast_signed() >> unused
}

/// The little-endian number in up to 16 bytes.
pub fn little_endian(bytes: &[u8]) -> u128 {
    let from_last = bytes.iter().rev();
    from_last.fold(0, |number, &byte| number << 8 | u128::from(byte))
}

/// `00 00 c0 3f`
pub fn hex_bytes(bytes: &[u8]) -> String {
    bytes.iter().map(|&byte| hex::encode([byte])).join(" ")
}
