//! The floating-point formats of GPUs, and their values as text.

/// Outside this range, a number is written with an exponent.
const PLAIN_RANGE: std::ops::Range<f64> = 1e-5..1e16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatFormat {
    exponent_width: i32,
    fraction_width: i32,
    has_infinity: bool,
}

impl FloatFormat {
    pub const FP64: Self = Self::with_infinity(11, 52);
    pub const FP32: Self = Self::with_infinity(8, 23);
    pub const FP16: Self = Self::with_infinity(5, 10);
    pub const BF16: Self = Self::with_infinity(8, 7);
    pub const E5M2: Self = Self::with_infinity(5, 2);
    pub const E4M3: Self = Self {
        exponent_width: 4,
        fraction_width: 3,
        has_infinity: false,
    };

    const fn with_infinity(exponent_width: i32, fraction_width: i32) -> Self {
        Self {
            exponent_width,
            fraction_width,
            has_infinity: true,
        }
    }

    /// IEEE 754's format of this many bytes.
    pub fn of_size(size: u64) -> Option<Self> {
        match size {
            2 => Some(Self::FP16),
            4 => Some(Self::FP32),
            8 => Some(Self::FP64),
            _ => None,
        }
    }

    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::FP64 => f64::from_bits(bits),
            Self::FP32 => f32::from_bits(bits as u32).into(),
            _ => self.decode_small(bits),
        }
    }

    pub fn is_denormal(self, bits: u64) -> bool {
        let magnitude = bits & ((1 << (self.exponent_width + self.fraction_width)) - 1);
        magnitude != 0 && magnitude >> self.fraction_width == 0
    }

    /// The fewest digits that give the value back. Narrower formats get those of a float.
    pub fn text(self, bits: u64) -> String {
        let value = self.decode(bits);
        let is_plain = value == 0.0 || PLAIN_RANGE.contains(&value.abs());
        match (self == Self::FP64, is_plain) {
            (true, true) => format!("{value}"),
            (true, false) => format!("{value:e}"),
            (false, true) => format!("{}", value as f32),
            (false, false) => format!("{:e}", value as f32),
        }
    }

    /// For the formats that Rust has no type for.
    fn decode_small(self, bits: u64) -> f64 {
        let max_exponent = (1 << self.exponent_width) - 1;
        let max_fraction = (1 << self.fraction_width) - 1;
        let bias = max_exponent / 2;
        let exponent = (bits as i32 >> self.fraction_width) & max_exponent;
        let fraction = bits as i32 & max_fraction;
        let is_negative = (bits >> (self.exponent_width + self.fraction_width)) & 1 == 1;
        let scaled = |significand: i32, exponent: i32| {
            f64::from(significand) * 2_f64.powi(exponent - bias - self.fraction_width)
        };
        let magnitude = if exponent == 0 {
            scaled(fraction, 1)
        } else if exponent == max_exponent && self.has_infinity && fraction == 0 {
            f64::INFINITY
        } else if exponent == max_exponent && (self.has_infinity || fraction == max_fraction) {
            f64::NAN
        } else {
            let leading_one = max_fraction + 1;
            scaled(leading_one + fraction, exponent)
        };
        if is_negative { -magnitude } else { magnitude }
    }
}
