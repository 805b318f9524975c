//! The numbers that a type's name stands for. Many formats record only the name, and CUDA's and
//! HIP's narrow floats are structs.

use super::number::{Number, Numbers};
use crate::text::float::FloatFormat;

const QUALIFIERS: [&str; 9] = [
    "const",
    "volatile",
    "restrict",
    "__restrict",
    "__restrict__",
    "struct",
    "__global",
    "__constant",
    "__private",
];
const POINTER_BYTES: u64 = 8;

/// Names with commas between them, their number and its size. A length can follow each, as in
/// `float4` or `f16vec2`.
const NAMES: &[(&str, Number, u64)] = &[
    ("bool", Number::Bool, 1),
    ("char,signed char,int8_t", Number::Signed, 1),
    ("uchar,unsigned char,uint8_t", Number::Unsigned, 1),
    ("short,int16_t", Number::Signed, 2),
    ("ushort,unsigned short,uint16_t", Number::Unsigned, 2),
    ("int,int32_t", Number::Signed, 4),
    (
        "uint,unsigned,unsigned int,uint32_t,dim",
        Number::Unsigned,
        4,
    ),
    (
        "long,long long,longlong,int64_t,ptrdiff_t",
        Number::Signed,
        8,
    ),
    (
        "ulong,unsigned long,unsigned long long,ulonglong,uint64_t,size_t",
        Number::Unsigned,
        8,
    ),
    ("float", Number::Float(FloatFormat::FP32), 4),
    ("double", Number::Float(FloatFormat::FP64), 8),
    (
        "half,__half,_Float16,__fp16,Half,half_t,float16_t,f16",
        Number::Float(FloatFormat::FP16),
        2,
    ),
    (
        "__bf16,__nv_bfloat16,__hip_bfloat16,hip_bfloat16,BFloat16,bfloat16,bfloat16_t,bf16",
        Number::Float(FloatFormat::BF16),
        2,
    ),
    (
        "__nv_fp8_e4m3,__hip_fp8_e4m3,Float8_e4m3fn,float_e4m3_t,floate4m3_t,fe4m3",
        Number::Float(FloatFormat::E4M3),
        1,
    ),
    (
        "__nv_fp8_e5m2,__hip_fp8_e5m2,Float8_e5m2,float_e5m2_t,floate5m2_t,fe5m2",
        Number::Float(FloatFormat::E5M2),
        1,
    ),
];

#[derive(Clone, Copy)]
pub struct Named {
    pub number: Number,
    /// Of one component.
    pub size: u64,
    count: u64,
}

impl Named {
    /// For an array, the type of its elements.
    pub fn of(type_name: &str) -> Option<Self> {
        let element = type_name.split('[').next()?;
        let words = element.split_whitespace();
        let words: Vec<_> = words.filter(|word| !QUALIFIERS.contains(word)).collect();
        let name = words.join(" ");
        if name.ends_with('*') {
            return Some(Self {
                number: Number::Pointer,
                size: POINTER_BYTES,
                count: 1,
            });
        }
        if let Some(arguments) = name.strip_prefix("HIP_vector_type<") {
            let (component, count) = arguments.split_once(", ")?;
            let count = vector_length(count.trim_end_matches(['u', 'U', '>']))?;
            return Self::plain(component).map(|named| Self { count, ..named });
        }
        Self::plain(name.rsplit("::").next().filter(|_| !name.contains('<'))?)
    }

    fn plain(name: &str) -> Option<Self> {
        NAMES.iter().find_map(|&(stems, number, size)| {
            let mut suffixes = stems.split(',').filter_map(|stem| name.strip_prefix(stem));
            let count = suffixes.find_map(vector_length)?;
            Some(Self {
                number,
                size,
                count,
            })
        })
    }

    pub fn is_float(self) -> bool {
        matches!(self.number, Number::Float(_))
    }

    /// The numbers in this many bytes: all of the type, or some of a vector that travels in pieces.
    pub fn filling(self, size: u64) -> Option<Numbers> {
        let whole = Numbers::new(self.number, self.size, self.count);
        if whole.fills(size) {
            return Some(whole);
        }
        let is_piece = size > 0 && size < self.size * self.count && size.is_multiple_of(self.size);
        is_piece.then(|| Numbers::new(self.number, self.size, size / self.size))
    }
}

/// From what follows the name of a vector's component. A matrix counts as its columns' vectors.
fn vector_length(suffix: &str) -> Option<u64> {
    let suffix = suffix.strip_prefix("vec").unwrap_or(suffix);
    let suffix = match suffix.strip_prefix("mat") {
        Some(sides) => sides.rsplit('x').next()?,
        None => suffix,
    };
    match suffix {
        "" => Some(1),
        "1" | "2" | "3" | "4" | "8" | "16" => suffix.parse().ok(),
        _ => None,
    }
}

/// The least alignment that any of these languages gives to what the pointer points to.
pub fn pointee_alignment(pointer_type: &str) -> Option<u64> {
    let (pointee, _) = pointer_type.rsplit_once('*')?;
    let Named { size, count, .. } = Named::of(pointee)?;
    // CUDA aligns a vector of 3 as its component, and none to more than 16.
    Some(if count == 3 {
        size
    } else {
        (size * count).min(16)
    })
}
