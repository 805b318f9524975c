//! What each key of SASS is. Keys change their meaning, so each generation has a table of its own.

use std::sync::LazyLock;

use super::word::KEY_COUNT;
use crate::arch::table::records;
use crate::format::code::nvidia::Row;

#[derive(Clone, Copy, PartialEq)]
pub enum Generation {
    /// sm_70 to sm_89.
    Volta,
    Hopper,
    Blackwell,
}

pub struct Isa {
    pub(super) generation: Generation,
    /// By key.
    pub(super) opcodes: Vec<Opcode>,
}

#[derive(Clone, Copy, Default)]
pub struct Opcode {
    /// The other fields are all empty, as they are for most instructions.
    pub is_plain: bool,
    pub class: Class,
    pub constant: Option<Constant>,
    /// It can write outside the stack.
    pub writes: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Class {
    #[default]
    Unknown,
    Other,
    Call,
    StackLoad,
    StackStore,
    /// A plain load or store in shared memory.
    Shared,
    /// It always uses this row.
    Uses(Row),
    /// Its other bits tell which rows it uses.
    Typed(Typed),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Typed {
    Hmma,
    Imma,
    Qmma,
    Omma,
    Hgmma,
    /// Any other multiply by a warpgroup.
    Gmma(Row),
    TensorMemoryMma,
    HalfAdd,
    HalfFma,
    HalfCompare,
    OtherHalf,
    PackFloats,
    Atomic,
    SharedAtomic,
}

/// How an instruction names its place in a constant bank.
#[derive(Clone, Copy, PartialEq)]
pub enum Constant {
    Operand32,
    Operand64,
    /// The source of a conversion, whose type is in other bits.
    Converted,
    TextureHandle,
    Ldc,
    Uldc,
    IndexedUldc,
    Ldcu,
    /// A load whose fields are not known.
    Unknown,
}

static VOLTA: LazyLock<Isa> = LazyLock::new(|| Isa::read(Generation::Volta, "sm_70 to sm_89"));
static HOPPER: LazyLock<Isa> = LazyLock::new(|| Isa::read(Generation::Hopper, "sm_90"));
static BLACKWELL: LazyLock<Isa> =
    LazyLock::new(|| Isa::read(Generation::Blackwell, "sm_100 to sm_121"));

impl Isa {
    pub fn of(sm: u32) -> Option<&'static LazyLock<Self>> {
        match sm {
            70..=89 => Some(&VOLTA),
            90 => Some(&HOPPER),
            100..=121 => Some(&BLACKWELL),
            _ => None,
        }
    }

    fn read(generation: Generation, column: &str) -> Self {
        let mut opcodes = vec![Opcode::default(); KEY_COUNT];
        for record in records(include_str!("../data/sass-opcodes.txt")) {
            for entry in record.text(column).split_whitespace() {
                let digits = entry.trim_end_matches('*');
                if let Ok(key) = usize::from_str_radix(digits, 16)
                    && let Some(opcode) = opcodes.get_mut(key)
                {
                    *opcode = Opcode::new(record.text("name"), key, entry.ends_with('*'));
                }
            }
        }
        Self {
            generation,
            opcodes,
        }
    }
}

impl Opcode {
    fn new(name: &str, key: usize, reads_bank: bool) -> Self {
        let class = class(name);
        let writes = writes(name);
        Self {
            is_plain: matches!(class, Class::Other | Class::Shared) && !reads_bank && !writes,
            class,
            constant: reads_bank.then(|| constant(name, key)),
            writes,
        }
    }
}

fn class(name: &str) -> Class {
    if let Some(typed) = typed(name) {
        return Class::Typed(typed);
    }
    Class::Uses(match name {
        "CALL" => return Class::Call,
        "LDL" => return Class::StackLoad,
        "STL" => return Class::StackStore,
        "LDS" | "STS" => return Class::Shared,
        "DMMA" => Row::MmaF64,
        "BMMA" => Row::MmaB1,
        "LDTM" | "STTM" => Row::Tcgen05,
        "LDSM" => Row::Ldmatrix,
        "STSM" => Row::Stmatrix,
        "DADD" | "DMUL" | "DFMA" | "DSETP" => Row::Fp64Arithmetic,
        "IDP" => Row::Dp4a,
        "MATCH" => Row::WarpMatch,
        "REDUX" | "CREDUX" => Row::WarpReduce,
        "SYNCS" | "ARRIVES" => Row::Mbarrier,
        "STAS" | "REDAS" => Row::Clusters,
        "USETMAXREG" => Row::Setmaxnreg,
        "LDGSTS" => Row::AsyncCopy,
        "UTMALDG" | "UTMASTG" | "UTMAREDG" | "UTMAPF" => Row::BulkCopy,
        _ if name.starts_with("UBLK") => Row::BulkCopy,
        _ if name.starts_with("UCGABAR") => Row::Clusters,
        _ if name.starts_with("UTC") => Row::Tcgen05,
        _ => return Class::Other,
    })
}

fn typed(name: &str) -> Option<Typed> {
    Some(match name {
        "HMMA" => Typed::Hmma,
        "IMMA" => Typed::Imma,
        "QMMA" => Typed::Qmma,
        "OMMA" => Typed::Omma,
        "HGMMA" => Typed::Hgmma,
        "IGMMA" => Typed::Gmma(Row::MmaInt8),
        "QGMMA" => Typed::Gmma(Row::MmaFp8),
        "BGMMA" => Typed::Gmma(Row::MmaB1),
        "UTCxMMA" => Typed::TensorMemoryMma,
        "HADD2" => Typed::HalfAdd,
        "HFMA2" => Typed::HalfFma,
        "HSET2" | "HSETP2" => Typed::HalfCompare,
        "HMUL2" | "HMNMX2" => Typed::OtherHalf,
        "F2FP" => Typed::PackFloats,
        "ATOM" | "ATOMG" | "RED" | "REDG" => Typed::Atomic,
        "ATOMS" => Typed::SharedAtomic,
        _ => return None,
    })
}

fn writes(name: &str) -> bool {
    #[rustfmt::skip]
    const STARTS: [&str; 16] = [
        "ARRIVES", "ATOM", "CCTL", "LDGSTS", "RED", "ST", "SUATOM", "SURED", "SUST", "SYNCS",
        "UBLK", "UCCTL", "UGETNEXTWORKID", "UMEMSET", "UTC", "UTMA",
    ];
    !matches!(name, "STL" | "REDUX" | "CCTLL") && STARTS.iter().any(|start| name.starts_with(start))
}

fn constant(name: &str, key: usize) -> Constant {
    match (name, key) {
        ("LDC", 0xb82) => Constant::Ldc,
        ("ULDC", 0xab9) => Constant::Uldc,
        ("ULDC", 0x1abb) => Constant::IndexedUldc,
        ("LDCU", 0x17ac) => Constant::Ldcu,
        ("LDC" | "ULDC" | "LDCU", _) => Constant::Unknown,
        // These keys of IMAD are its wide and high forms, with the addend in the bank.
        ("DADD" | "DMUL" | "DFMA" | "DSETP", _) | ("IMAD", 0x625 | 0x627) => Constant::Operand64,
        ("F2F" | "F2I" | "I2F" | "FRND", _) => Constant::Converted,
        ("TEX" | "TLD" | "TLD4" | "TMML" | "TXD" | "TXQ", _) => Constant::TextureHandle,
        _ if name.starts_with("SU") => Constant::TextureHandle,
        _ => Constant::Operand32,
    }
}
