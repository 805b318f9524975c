//! From bytes to instructions: their lengths, their counts, and the SGPRs that they name.

use super::table::{A, B, D, Family, Opcode, R, Role, Table, Unit, Width};
use crate::bytes::{Error, Result};
use crate::format::code::function::{Rows, Summary};

// Values of a source field that announce more bytes.
const LITERAL: u32 = 255;
const LITERAL_64: u32 = 254;
const DPP: u32 = 250;
const SDWA: u32 = 249;
const DPP8: [u32; 2] = [233, 234];
/// The longest instruction is a VOPD3 pair or a VOP3, each with a constant.
const MOST_DWORDS: usize = 5;

/// A bit for each SGPR.
pub type Sgprs = u128;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Operand {
    Sgpr(u8),
    /// The low 32 bits of a constant.
    Number(i32),
    #[default]
    Other,
}

#[derive(Clone, Copy, Default)]
pub struct Instruction {
    pub sources: Sgprs,
    pub results: Sgprs,
    /// Where it starts and ends in its function.
    pub start: u32,
    pub end: u32,
    pub role: Role,
    pub destination: Operand,
    /// How many registers the destination has.
    pub width: u32,
    /// Of a scalar load, these are the base and all that is added to it. Of a buffer access, the
    /// first is the resource. A relative branch has its distance in dwords as the second.
    pub operands: [Operand; 2],
}

pub struct Decoded {
    /// Only those that have a role or name an SGPR.
    pub instructions: Vec<Instruction>,
    /// For each dword, whether an instruction starts there.
    pub starts: Vec<bool>,
    pub buffer_stores: u64,
}

#[derive(Clone, Copy)]
pub struct Decoder {
    pub table: &'static Table,
    pub is_wave64: bool,
}

/// An instruction while it is being decoded.
#[derive(Default)]
struct Parts {
    instruction: Instruction,
    bytes: usize,
    rows: Rows,
    repeated_rows: Rows,
    writes: bool,
}

impl Decoder {
    /// Adds to `summary` all that needs no control flow.
    pub fn decode<Callee>(self, code: &[u8], summary: &mut Summary<Callee>) -> Result<Decoded> {
        let (words, _) = code.as_chunks();
        let mut decoded = Decoded {
            instructions: Vec::new(),
            starts: vec![false; words.len()],
            buffer_stores: 0,
        };
        let mut start = 0;
        let mut prefix_rows = 0;
        while let Some(is_start) = decoded.starts.get_mut(start / 4) {
            *is_start = true;
            let dwords = std::array::from_fn(|index| {
                let word = words.get(start / 4 + index);
                word.copied().map_or(0, u32::from_le_bytes)
            });
            let mut parts = self.parts(&dwords).ok_or_else(|| unknown(dwords, start))?;
            parts.instruction.start = start as u32;
            start += parts.bytes;
            parts.instruction.end = start as u32;
            if parts.instruction.role == Role::Prefix {
                prefix_rows = parts.rows;
            } else {
                summary.instructions += 1;
                summary.count_uses(parts.rows | std::mem::take(&mut prefix_rows));
                summary.count_uses(parts.repeated_rows);
            }
            summary.has_effects |= parts.writes;
            decoded.add(parts.instruction, summary);
        }
        if start != code.len() {
            return Err(Error::damaged("its last instruction is cut short"));
        }
        Ok(decoded)
    }

    #[inline]
    fn parts(self, dwords: &[u32; MOST_DWORDS]) -> Option<Parts> {
        let Some(family) = self.table.family(dwords[0]) else {
            return self.opaque(dwords[0]);
        };
        let mut parts = Parts::default();
        self.add_operation(family, dwords, &mut parts)?;
        if let Some(partner) = &family.partner {
            self.add_operation(partner, dwords, &mut parts)?;
        }
        Some(parts)
    }

    /// Images, exports and interpolation have no table, and need only a length.
    fn opaque(self, dword: u32) -> Option<Parts> {
        let bytes = match (self.table.major, dword >> 26, dword >> 24) {
            (8 | 9, 0b11_0101, _) | (10, 0b11_0010, _) | (11.., _, 0b1100_1110) => 4,
            (8 | 9, 0b11_0001 | 0b11_1100, _) | (10.., 0b11_1110, _) | (11.., _, 0b1100_1101) => 8,
            (10, 0b11_1100, _) => 8 + 4 * (dword >> 1 & 3),
            (11, 0b11_1100, _) => 8 + 4 * (dword & 1),
            (12, 0b11_0100 | 0b11_1001, _) => 12,
            _ => return None,
        };
        let mut parts = Parts {
            bytes: bytes as usize,
            writes: true,
            ..Parts::default()
        };
        parts.instruction.role = Role::Opaque;
        Some(parts)
    }

    #[inline]
    fn add_operation(
        self,
        family: &Family,
        dwords: &[u32; MOST_DWORDS],
        parts: &mut Parts,
    ) -> Option<()> {
        let opcode = family.opcodes.get(family.opcode.of(dwords) as usize)?;
        let opcode = opcode.as_ref()?;
        let has_literals = matches!(family.unit, Unit::ScalarAlu | Unit::VectorAlu);
        let mut extra_bytes = usize::from(opcode.constant_bytes);
        let instruction = &mut parts.instruction;
        for ((field, &source), &result) in family
            .fields
            .iter()
            .zip(&opcode.sources)
            .zip(&opcode.results)
        {
            if source != Width::Absent {
                let value = field.of(dwords);
                instruction.sources |= self.sgprs(value, source);
                if has_literals && value == LITERAL {
                    extra_bytes = extra_bytes.max(4);
                } else if has_literals && value == LITERAL_64 && self.table.is_gfx125x {
                    extra_bytes = 8;
                }
            }
            if result != Width::Absent {
                instruction.results |= self.sgprs(field.of(dwords), result);
            }
        }
        match family.unit {
            Unit::VectorAlu => {
                extra_bytes += self.vector_suffix(family, opcode, dwords, instruction)
            }
            Unit::ScalarMemory => {
                let index = self.index_register(dwords);
                instruction.sources |=
                    index.map_or(0, |index| self.sgprs(index, Width::Registers(1)));
            }
            Unit::ScalarAlu | Unit::Other => {}
        }
        if opcode.role != Role::Other {
            self.add_operands(family, opcode, dwords, instruction);
        }
        parts.bytes = parts.bytes.max(family.bytes + extra_bytes);
        parts.writes |= opcode.writes;
        parts.add_rows(opcode, dwords[0]);
        Some(())
    }

    #[inline]
    fn sgprs(self, first: u32, width: Width) -> Sgprs {
        if first >= self.table.sgpr_count() {
            return 0;
        }
        let registers: Sgprs = (1 << self.register_count(width)) - 1;
        registers << first
    }

    fn register_count(self, width: Width) -> u32 {
        match width {
            Width::Absent => 0,
            Width::Registers(count) => count.into(),
            Width::LaneMask => 1 + u32::from(self.is_wave64),
        }
    }

    /// Gives the bytes of a DPP or SDWA dword, and adds the SGPRs that the latter names.
    #[inline]
    fn vector_suffix(
        self,
        family: &Family,
        opcode: &Opcode,
        dwords: &[u32; MOST_DWORDS],
        instruction: &mut Instruction,
    ) -> usize {
        let major = self.table.major;
        let first_source = family.fields[A].of(dwords);
        if first_source == DPP || (major >= 10 && DPP8.contains(&first_source)) {
            return 4;
        }
        if first_source != SDWA || major > 10 {
            return 0;
        }
        let has = |bit: u32| major >= 9 && dwords[1] >> bit & 1 == 1;
        if has(23) && opcode.sources[A] != Width::Absent {
            instruction.sources |= self.sgprs(dwords[1] & 0xff, Width::Registers(1));
        }
        if has(31) {
            instruction.sources |= self.sgprs(family.fields[B].of(dwords), Width::Registers(1));
        }
        // From gfx10 on, `v_cmpx` writes no SGPR. Its opcodes have this bit.
        let is_cmpx = major >= 10 && family.opcode.of(dwords) & 0x10 != 0;
        if has(15) && family.name == "VOPC" && !is_cmpx {
            instruction.results |= self.sgprs(dwords[1] >> 8 & 0x7f, Width::LaneMask);
        }
        4
    }

    /// The register that a scalar memory access adds to its base.
    fn index_register(self, dwords: &[u32; MOST_DWORDS]) -> Option<u32> {
        let has = |bit: u32| dwords[0] >> bit & 1 == 1;
        let high_field = dwords[1] >> 25;
        match self.table.major {
            9 if has(14) => Some(high_field),
            8 | 9 => (!has(17)).then_some(dwords[1] & 0x7f),
            10 => (high_field != 125).then_some(high_field),
            _ => (high_field != 124).then_some(high_field),
        }
    }

    /// What a scalar load adds to its base.
    fn load_offset(self, dwords: &[u32; MOST_DWORDS]) -> Operand {
        let signed = |bits: u32| (dwords[1] << (32 - bits)) as i32 >> (32 - bits);
        match self.table.major {
            _ if self.index_register(dwords).is_some() => Operand::Other,
            8 => Operand::Number(signed(21) & 0xf_ffff),
            9..=11 => Operand::Number(signed(21)),
            _ => Operand::Number(signed(24)),
        }
    }

    fn add_operands(
        self,
        family: &Family,
        opcode: &Opcode,
        dwords: &[u32; MOST_DWORDS],
        instruction: &mut Instruction,
    ) {
        let operand = |value: u32| match value {
            _ if value < self.table.sgpr_count() => Operand::Sgpr(value as u8),
            128..=192 => Operand::Number(value as i32 - 128),
            193..=208 => Operand::Number(192 - value as i32),
            LITERAL | LITERAL_64 => Operand::Number(dwords[1] as i32),
            _ => Operand::Other,
        };
        let values = family.fields.map(|field| field.of(dwords));
        let low_half = Operand::Number((dwords[0] as i16).into());
        instruction.role = opcode.role;
        instruction.destination = operand(values[D]);
        instruction.width = self.register_count(opcode.results[D]);
        instruction.operands = match opcode.role {
            Role::Load | Role::LoadByte | Role::LoadShort => {
                [operand(values[A]), self.load_offset(dwords)]
            }
            Role::AddInPlace => [operand(values[D]), low_half],
            Role::Jump | Role::Branch | Role::Call => [Operand::Other, low_half],
            Role::BufferLoad | Role::BufferStore => [operand(values[R]), Operand::Other],
            _ => [operand(values[A]), operand(values[B])],
        };
    }
}

impl Parts {
    fn add_rows(&mut self, opcode: &Opcode, first_dword: u32) {
        // Each half of a pair counts, so rows that both use go into a set of their own.
        self.repeated_rows = self.rows & opcode.rows;
        self.rows |= opcode.rows;
        if let Some((bit, rows)) = opcode.to_lds
            && first_dword >> bit & 1 == 1
        {
            self.rows |= rows;
            self.writes = true;
        }
    }
}

impl Decoded {
    #[inline]
    fn add<Callee>(&mut self, instruction: Instruction, summary: &mut Summary<Callee>) {
        match instruction.role {
            Role::ScratchLoad => summary.scratch_loads += 1,
            Role::ScratchStore => summary.scratch_stores += 1,
            Role::BufferStore => self.buffer_stores += 1,
            Role::Other if instruction.sources | instruction.results == 0 => return,
            _ => {}
        }
        self.instructions.push(instruction);
    }
}

#[cold]
fn unknown(dwords: [u32; MOST_DWORDS], start: usize) -> Error {
    Error::unsupported(format_args!(
        "{:#010x}, {start} bytes into a function, is no instruction that LLVM 22 knows",
        dwords[0]
    ))
}
