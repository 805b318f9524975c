//! The encodings and opcodes of one target, from the tables that `scripts/amd_opcodes.py` writes.

use std::sync::{LazyLock, OnceLock};

use crate::arch::table::{Record, records};
use crate::format::code::function::Rows;
use crate::model::{IsaVersion, words};

/// The names of an instruction's fields: `a` to `c` are sources, `d` and `e` results, and `r` is a
/// base address or a resource.
const FIELD_NAMES: &str = "abcder";
pub const A: usize = 0;
pub const B: usize = 1;
pub const D: usize = 3;
pub const R: usize = 5;
/// This many of an instruction's highest bits narrow down its family.
const TOP_BITS: u32 = 9;

words! {
    /// What an instruction does, as far as the reader must know.
    #[derive(Default)]
    Role {
        #[default]
        Other = "",
        Copy = "copy",
        Add = "add",
        /// Adds its low 16 bits to `d`.
        AddInPlace = "add_in_place",
        LoadByte = "load_byte",
        LoadShort = "load_short",
        /// A scalar load of as many dwords as `d` names.
        Load = "load",
        Prefetch = "prefetch",
        GetPc = "get_pc",
        SetPc = "set_pc",
        AddPc = "add_pc",
        SwapPc = "swap_pc",
        /// It and the next two have their distance in their low 16 bits.
        Call = "call",
        Jump = "jump",
        Branch = "branch",
        /// May go on, or go where the reader cannot follow.
        Leave = "leave",
        End = "end",
        /// May read any SGPR.
        Opaque = "opaque",
        /// Makes one instruction with the next.
        Prefix = "prefix",
        ScratchLoad = "scratch_load",
        ScratchStore = "scratch_store",
        BufferLoad = "buffer_load",
        BufferStore = "buffer_store",
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Width {
    #[default]
    Absent,
    Registers(u8),
    /// One SGPR in waves of 32, and two in waves of 64.
    LaneMask,
}

#[derive(Clone, Copy, Default)]
pub struct Opcode {
    /// The bytes of a constant that always follows the instruction.
    pub constant_bytes: u8,
    pub role: Role,
    /// It writes outside the stack. That is left open for a buffer store.
    pub writes: bool,
    /// By field, where that can name SGPRs.
    pub sources: [Width; FIELD_NAMES.len()],
    pub results: [Width; FIELD_NAMES.len()],
    pub rows: Rows,
    /// The bit that sends a load to LDS, and the rows that it then uses.
    pub to_lds: Option<(u32, Rows)>,
}

/// No field crosses from one dword to the next.
#[derive(Clone, Copy, Default)]
pub struct Field {
    first_bit: u32,
    bits: u32,
    scale: u32,
}

/// What may follow the family's own bytes, and how it names registers beyond its fields.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    ScalarAlu,
    VectorAlu,
    ScalarMemory,
    Other,
}

pub struct Family {
    pub name: &'static str,
    mask: u32,
    value: u32,
    pub unit: Unit,
    pub bytes: usize,
    pub opcode: Field,
    pub fields: [Field; FIELD_NAMES.len()],
    /// By number.
    pub opcodes: Vec<Option<Opcode>>,
    /// The second half of a VOPD pair.
    pub partner: Option<Box<Family>>,
}

pub struct Table {
    pub major: u32,
    pub is_gfx125x: bool,
    families: Vec<Family>,
    /// By an instruction's top bits, the families that it may be of, the widest mask first.
    candidates: Vec<Vec<usize>>,
    pub row_names: Vec<&'static str>,
}

/// Each table is made when it is first needed.
static TABLES: LazyLock<Vec<(&str, OnceLock<Table>)>> = LazyLock::new(|| {
    let targets = records(include_str!("../data/amd-targets.txt"));
    let unmade = |target: &Record| (target.text("name"), OnceLock::new());
    targets.iter().map(unmade).collect()
});

/// The target whose table has all the opcodes of this processor. A generic target has stepping 0.
fn covering_target(isa: IsaVersion) -> Option<&'static str> {
    Some(match (isa.major, isa.minor, isa.stepping) {
        (8, _, _) => "gfx803",
        (9, 0, 0 | 2 | 9 | 0xc) => "gfx900",
        (9, 0, 4 | 6) => "gfx906",
        (9, 0, 8) => "gfx908",
        (9, 0, 0xa) => "gfx90a",
        (9, 4, _) => "gfx942",
        (9, 5, 0) => "gfx950",
        (10, 1, _) => "gfx1011",
        (10, 3, _) => "gfx1030",
        (11, 0 | 5, _) => "gfx1150",
        (12, 0, _) => "gfx1200",
        (12, 5, _) => "gfx1251",
        _ => return None,
    })
}

impl Table {
    pub fn of(isa: IsaVersion) -> Option<&'static Self> {
        let target = covering_target(isa)?;
        let index = TABLES.iter().position(|(name, _)| *name == target)?;
        let (_, table) = TABLES.get(index)?;
        Some(table.get_or_init(|| Self::read(index, isa)))
    }

    fn read(target: usize, isa: IsaVersion) -> Self {
        let of_target = |text| {
            let is_for_target =
                move |record: &Record| numbers(record.text("targets")).any(|own| own == target);
            records(text).into_iter().filter(is_for_target)
        };
        let mut families: Vec<_> = of_target(include_str!("../data/amd-families.txt"))
            .map(|record| Family::read(&record))
            .collect();
        let mut row_names = Vec::new();
        for record in of_target(include_str!("../data/amd-opcodes.txt")) {
            let opcode = Opcode::read(&record, &mut row_names);
            let name = record.text("family");
            if let Some(family) = families.iter_mut().find(|family| family.name == name) {
                family.add(opcode, record.text("opcodes"));
            }
        }
        join_pairs(&mut families);
        families.sort_by_key(|family| family.mask.count_zeros());
        let candidates = (0..1 << TOP_BITS).map(|top| {
            let fitting = families.iter().enumerate();
            let fitting = fitting.filter(|(_, family)| family.fits_top(top));
            fitting.map(|(index, _)| index).collect()
        });
        Self {
            major: isa.major,
            is_gfx125x: (isa.major, isa.minor) == (12, 5),
            candidates: candidates.collect(),
            families,
            row_names,
        }
    }

    #[inline]
    pub fn family(&self, first_dword: u32) -> Option<&Family> {
        let top = first_dword >> (u32::BITS - TOP_BITS);
        self.candidates
            .get(top as usize)?
            .iter()
            .filter_map(|&index| self.families.get(index))
            .find(|family| first_dword & family.mask == family.value)
    }

    /// The registers from this number on are special ones, such as `vcc`.
    pub fn sgpr_count(&self) -> u32 {
        if self.major < 10 { 102 } else { 106 }
    }
}

/// Makes each family whose name ends in Y the partner of the one that ends in X.
fn join_pairs(families: &mut Vec<Family>) {
    let seconds: Vec<_> = families
        .extract_if(.., |family| family.name.ends_with('Y'))
        .collect();
    for second in seconds {
        if let Some(first) = families.iter_mut().find(|own| own.value == second.value) {
            first.partner = Some(Box::new(second));
        }
    }
}

impl Family {
    fn read(record: &Record) -> Self {
        let name = record.text("family");
        let hexadecimal = |heading| u32::from_str_radix(record.text(heading), 16).unwrap_or(0);
        let opcode = Field::read(record.text("opcode"));
        Self {
            name,
            mask: hexadecimal("mask"),
            value: hexadecimal("value"),
            unit: match name {
                "SMEM" => Unit::ScalarMemory,
                _ if name.starts_with("SOP") => Unit::ScalarAlu,
                _ if name.starts_with("VOP") => Unit::VectorAlu,
                _ => Unit::Other,
            },
            bytes: record.number("bytes").unwrap_or(4) as usize,
            opcode,
            fields: by_field(record.text("fields"), |text| {
                Field::read(text.trim_start_matches(':'))
            }),
            opcodes: vec![None; 1 << opcode.bits],
            partner: None,
        }
    }

    fn add(&mut self, opcode: Opcode, opcode_numbers: &str) {
        for number in numbers(opcode_numbers) {
            if let Some(slot) = self.opcodes.get_mut(number) {
                *slot = Some(opcode);
            }
        }
    }

    fn fits_top(&self, top: u32) -> bool {
        let shift = u32::BITS - TOP_BITS;
        top & (self.mask >> shift) == self.value >> shift
    }
}

impl Field {
    /// Reads `48+5*4`.
    fn read(text: &str) -> Self {
        let mut parts = text.split(['+', '*']).map(|part| part.parse().unwrap_or(0));
        Self {
            first_bit: parts.next().unwrap_or(0),
            bits: parts.next().unwrap_or(0),
            scale: parts.next().unwrap_or(0),
        }
    }

    #[inline]
    pub fn of(self, dwords: &[u32]) -> u32 {
        let dword = dwords.get((self.first_bit / 32) as usize).unwrap_or(&0);
        (dword >> (self.first_bit % 32) & ((1 << self.bits) - 1)) * self.scale
    }
}

impl Opcode {
    fn read(record: &Record, row_names: &mut Vec<&'static str>) -> Self {
        let width = |text: &str| text.parse().map_or(Width::LaneMask, Width::Registers);
        let to_lds = record.text("to_lds").split_once(' ');
        Self {
            constant_bytes: record.number("constant").unwrap_or(0) as u8,
            role: Role::from_word(record.text("role")).unwrap_or(Role::Opaque),
            writes: record.text("writes") == "yes",
            sources: by_field(record.text("sources"), width),
            results: by_field(record.text("results"), width),
            rows: rows(record.text("rows"), row_names),
            to_lds: to_lds
                .and_then(|(bit, names)| Some((bit.parse().ok()?, rows(names, row_names)))),
        }
    }
}

/// Reads a list whose items each start with a field's name.
fn by_field<T: Copy + Default>(list: &str, read: impl Fn(&str) -> T) -> [T; FIELD_NAMES.len()] {
    let mut values = [T::default(); _];
    for (name, value) in FIELD_NAMES.chars().zip(&mut values) {
        if let Some(text) = list.split(' ').find_map(|item| item.strip_prefix(name)) {
            *value = read(text);
        }
    }
    values
}

/// Gives the bits of the named rows, and adds to `row_names` those that are new.
fn rows(names: &'static str, row_names: &mut Vec<&'static str>) -> Rows {
    let mut rows = 0;
    for name in names.split_whitespace() {
        let index = row_names.iter().position(|own| *own == name);
        let index = index.unwrap_or_else(|| {
            row_names.push(name);
            row_names.len() - 1
        });
        rows |= 1 << index;
    }
    rows
}

/// Reads `3 8-11`.
fn numbers(runs: &str) -> impl Iterator<Item = usize> {
    let run = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    runs.split(' ').filter_map(run).flatten()
}
