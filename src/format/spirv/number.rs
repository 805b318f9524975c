//! Scalar types, and the values of their bits.

use serde_json::Value;
use spirv::{FPEncoding, Op};

use super::program::Program;
use super::stream::Id;
use crate::model::ScalarKind;
use crate::text::float::FloatFormat;

#[derive(Clone, Copy)]
pub struct Number {
    /// `Bits` for OpenCL's integers, which have no sign.
    pub kind: ScalarKind,
    pub width: u32,
    /// The `FPEncoding` of a float that is not one of IEEE 754's.
    pub encoding: Option<u32>,
}

impl Number {
    pub fn of_type(program: &Program<'_>, id: Id) -> Option<Self> {
        let declaration = program.definition(id)?;
        let kind = match declaration.op() {
            Op::TypeBool => ScalarKind::Bool,
            Op::TypeInt if declaration.literal(2) == Some(1) => ScalarKind::Signed,
            Op::TypeInt if program.is_opencl => ScalarKind::Bits,
            Op::TypeInt => ScalarKind::Unsigned,
            Op::TypeFloat => ScalarKind::Float,
            _ => return None,
        };
        let width = match kind {
            ScalarKind::Bool if program.is_opencl => 8,
            // Vulkan counts a bool in workgroup memory as 32 bits.
            ScalarKind::Bool => 32,
            _ => declaration.id(1),
        };
        let encoding = match kind {
            ScalarKind::Float => declaration.literal(2),
            _ => None,
        };
        (width > 0).then_some(Self {
            kind,
            width,
            encoding,
        })
    }

    pub fn size(self) -> u64 {
        u64::from(self.width).div_ceil(8).next_power_of_two()
    }

    fn unused_bits(self) -> u32 {
        u64::BITS.saturating_sub(self.width)
    }

    /// Clears the bits beyond the type's width.
    pub fn wrap(self, bits: u64) -> u64 {
        bits << self.unused_bits() >> self.unused_bits()
    }

    pub fn signed(self, bits: u64) -> i64 {
        (bits << self.unused_bits()).cast_signed() >> self.unused_bits()
    }

    /// The value as JSON. It is a string if JSON has no such number, or the encoding is unknown.
    pub fn json(self, bits: u64) -> Value {
        match (self.kind, self.float(bits)) {
            (ScalarKind::Bool, _) => (bits != 0).into(),
            (ScalarKind::Signed, _) => self.signed(bits).into(),
            (ScalarKind::Float, Some(float)) if float.is_finite() => float.into(),
            (ScalarKind::Float, Some(float)) => float.to_string().into(),
            (ScalarKind::Float, None) => format!("{bits:#x}").into(),
            _ => bits.into(),
        }
    }

    /// The value as text. A float gets the fewest digits that parse back to it.
    pub fn text(self, bits: u64) -> String {
        match self.json(bits) {
            Value::String(text) => text,
            _ if self.kind == ScalarKind::Float && self.width == 32 => {
                format!("{:?}", f32::from_bits(bits as u32))
            }
            value => value.to_string(),
        }
    }

    fn float(self, bits: u64) -> Option<f64> {
        Some(
            match (self.width, self.encoding.map(FPEncoding::from_u32)) {
                (64, None) => f64::from_bits(bits),
                (32, None) => f32::from_bits(bits as u32).into(),
                (16, None) => FloatFormat::FP16.decode(bits),
                (16, Some(Some(FPEncoding::BFloat16KHR))) => FloatFormat::BF16.decode(bits),
                (8, Some(Some(FPEncoding::Float8E5M2EXT))) => FloatFormat::E5M2.decode(bits),
                (8, Some(Some(FPEncoding::Float8E4M3EXT))) => FloatFormat::E4M3.decode(bits),
                _ => return None,
            },
        )
    }
}
