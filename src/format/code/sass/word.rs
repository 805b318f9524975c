//! The fields of one instruction. NVIDIA documents none: they come from nvdisasm's listings.

use super::table::{Constant, Generation, Typed};
use crate::format::code::function::Rows;
use crate::format::code::nvidia::Row;

pub const KEY_COUNT: usize = 0x2000;
/// The register that reads as zero, and that discards what is written to it.
const RZ: u64 = 255;
/// The uniform register that does so, up to sm_90.
const URZ: u64 = 63;
/// The predicate that is always true.
const PT: u64 = 7;

#[derive(Clone, Copy)]
pub struct Word(u128);

/// What an instruction reads of a constant bank.
pub struct BankRead {
    pub bank: usize,
    pub offset: u64,
    pub size: u64,
    /// The register that adds to the offset.
    pub index: Option<u64>,
}

impl Word {
    #[inline]
    pub fn new(bytes: [u8; 16]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }

    /// The bits from `first` to `last`, both included.
    #[inline]
    pub fn bits(self, first: u32, last: u32) -> u64 {
        (self.0 >> first) as u64 & ((2 << (last - first)) - 1)
    }

    #[inline]
    fn has(self, bit: u32) -> bool {
        self.bits(bit, bit) == 1
    }

    /// What tells one opcode, with the kinds of its operands, from all others.
    #[inline]
    pub fn key(self) -> usize {
        (self.bits(0, 11) | self.bits(91, 91) << 12) as usize
    }

    pub fn destination(self) -> u64 {
        self.bits(16, 23)
    }

    pub fn source(self) -> u64 {
        self.bits(24, 31)
    }

    pub fn is_unconditional(self) -> bool {
        self.bits(12, 15) == PT
    }

    /// The bytes that a load or store moves.
    pub fn access_size(self) -> Option<u64> {
        [1, 1, 2, 2, 4, 8, 16]
            .get(self.bits(73, 75) as usize)
            .copied()
    }

    /// `None` for a form that could read any bank.
    #[inline]
    pub fn bank_read(self, constant: Constant) -> Option<BankRead> {
        let mut offset = self.bits(38, 53);
        let mut index = None;
        let size = match constant {
            Constant::Operand32 => 4,
            Constant::Operand64 => 8,
            Constant::Converted if self.bits(84, 85) == 3 => 8,
            Constant::Converted => 4,
            Constant::TextureHandle => {
                offset = 4 * self.bits(40, 53);
                4
            }
            // In these modes the index can choose the bank.
            Constant::Ldc if self.bits(78, 79) != 0 => return None,
            Constant::Ldc => {
                index = Some(self.source()).filter(|&register| register != RZ);
                self.access_size()?
            }
            Constant::Uldc => self.access_size()?,
            Constant::IndexedUldc => {
                index = Some(self.bits(24, 29)).filter(|&register| register != URZ);
                self.access_size()?
            }
            Constant::Ldcu => {
                offset = self.bits(37, 53);
                index = Some(self.source()).filter(|&register| register != RZ);
                self.access_size()?
            }
            Constant::Unknown => return None,
        };
        Some(BankRead {
            bank: self.bits(54, 58) as usize,
            offset,
            size,
            index,
        })
    }

    #[inline]
    pub fn rows(self, typed: Typed, generation: Generation) -> Rows {
        let half_arithmetic = |bf16_bit| {
            let is_bf16 = self.has(bf16_bit);
            Row::Bf16Arithmetic.when(is_bf16) | Row::Fp16Arithmetic.when(!is_bf16)
        };
        let sparse = |bit| Row::MmaSparse.when(self.has(bit));
        match typed {
            // Volta's form multiplies only halves.
            Typed::Hmma if self.key() == 0x236 => Row::MmaF16.bit(),
            Typed::Hmma => float_mma(self.bits(82, 83)) | sparse(73),
            Typed::Imma if self.has(83) => Row::MmaInt4.bit() | sparse(72),
            Typed::Imma => Row::MmaInt8.bit() | sparse(72),
            Typed::Qmma if self.key() == 0x27a && self.bits(82, 85) == 0 => {
                Row::MmaFp8.bit() | sparse(80)
            }
            Typed::Qmma | Typed::Omma => Row::MmaF8f6f4.bit() | sparse(80),
            // Without a destination it only ends a group of multiplies.
            Typed::Hgmma | Typed::Gmma(_) if self.destination() == RZ => 0,
            Typed::Hgmma => Row::Wgmma.bit() | float_mma(self.bits(76, 77)) | sparse(73),
            Typed::Gmma(row) => Row::Wgmma.bit() | row.bit() | sparse(73),
            Typed::TensorMemoryMma => Row::Tcgen05.bit() | self.tensor_memory_kind().bit(),
            // The first only widens a half, and the second only loads a number.
            Typed::HalfAdd if self.has(78) => 0,
            Typed::HalfFma if self.source() == RZ => 0,
            Typed::HalfAdd | Typed::HalfFma | Typed::OtherHalf => half_arithmetic(85),
            Typed::HalfCompare => half_arithmetic(65),
            Typed::PackFloats => Row::Fp4Convert.when(
                generation == Generation::Blackwell && self.bits(85, 87) == 1 && self.has(76),
            ),
            Typed::Atomic => Row::Fp64AtomicAdd.when(self.adds_doubles(generation)),
            Typed::SharedAtomic => {
                Row::Mbarrier.when(self.key() == 0x1f8c && self.bits(87, 90) == 9)
            }
        }
    }

    fn tensor_memory_kind(self) -> Row {
        match self.bits(72, 73) {
            _ if self.has(63) => Row::Tcgen05Fp4,
            0 => Row::Tcgen05F16,
            1 => Row::Tcgen05Int8,
            _ => Row::Tcgen05F8f6f4,
        }
    }

    fn adds_doubles(self, generation: Generation) -> bool {
        let operation = self.bits(0, 8);
        if generation == Generation::Volta {
            matches!(operation, 0x18a | 0x18e | 0x1a8) && self.bits(73, 75) == 6
        } else {
            matches!(operation, 0x1a2 | 0x1a3 | 0x1a6) && self.bits(73, 76) == 15
        }
    }
}

fn float_mma(input_type: u64) -> Rows {
    match input_type {
        0 => Row::MmaF16.bit(),
        1 => Row::MmaBf16.bit(),
        _ => Row::MmaTf32.bit(),
    }
}
