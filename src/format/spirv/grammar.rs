//! The operand lists of the SPIR-V grammar, indexed by opcode, and names for its enumerations.

use std::fmt::Debug;
use std::sync::LazyLock;

use rspirv::grammar::{
    BaseInstruction, ExtendedInstruction, INSTRUCTION_TABLE, LogicalOperand, OPENCL_STD_100_INSTRUCTION_TABLE,
    OperandKind, OperandQuantifier,
};
use spirv::MemoryAccess;

use super::stream::{Id, Word};

pub type Grammar = rspirv::grammar::Instruction<'static>;
type ByOpcode<T> = LazyLock<Vec<Option<&'static T>>>;

static CORE: ByOpcode<Grammar> = LazyLock::new(|| by_opcode(INSTRUCTION_TABLE.iter()));
static OPENCL: ByOpcode<ExtendedInstruction<'static>> =
    LazyLock::new(|| by_opcode(OPENCL_STD_100_INSTRUCTION_TABLE.iter()));

/// For operands whose grammar is not known: any of them may be an id.
pub const ANY_IDS: &[LogicalOperand] =
    &[LogicalOperand { kind: OperandKind::IdRef, quantifier: OperandQuantifier::ZeroOrMore }];

/// The bits that each bring one more operand.
const ACCESS_WITH_OPERAND: MemoryAccess = MemoryAccess::ALIGNED
    .union(MemoryAccess::MAKE_POINTER_AVAILABLE)
    .union(MemoryAccess::MAKE_POINTER_VISIBLE)
    .union(MemoryAccess::ALIAS_SCOPE_INTEL_MASK)
    .union(MemoryAccess::NO_ALIAS_INTEL_MASK);

/// rspirv's own lookup is a linear search.
fn by_opcode<Op: Copy + Into<u32>>(
    entries: impl Iterator<Item = &'static BaseInstruction<'static, Op>>,
) -> Vec<Option<&'static BaseInstruction<'static, Op>>> {
    let mut table = Vec::new();
    for entry in entries {
        let index = entry.opcode.into() as usize;
        table.resize(table.len().max(index + 1), None);
        if let Some(slot) = table.get_mut(index) {
            *slot = Some(entry);
        }
    }
    table
}

#[inline]
pub fn core(opcode: u16) -> Option<&'static Grammar> {
    *CORE.get(usize::from(opcode))?
}

pub fn opencl_operands(number: u32) -> &'static [LogicalOperand] {
    OPENCL.get(number as usize).copied().flatten().map_or(ANY_IDS, |entry| entry.operands)
}

#[inline]
pub fn result_index(grammar: &Grammar) -> Option<usize> {
    match grammar.operands.first()?.kind {
        OperandKind::IdResultType => Some(1),
        OperandKind::IdResult => Some(0),
        _ => None,
    }
}

/// Visits the operands that name a value, a variable or a function.
#[inline]
pub fn each_id(operands: &[LogicalOperand], words: &[Word], mut visit: impl FnMut(Id)) {
    use OperandKind as Kind;
    let mut words = words.iter().copied().map(u32::from_le_bytes);
    for operand in operands {
        let Some(word) = words.next() else { return };
        match operand.kind {
            Kind::IdRef | Kind::PairIdRefIdRef if operand.quantifier == OperandQuantifier::ZeroOrMore => {
                visit(word);
                return words.for_each(visit);
            }
            Kind::IdRef => visit(word),
            Kind::ImageOperands | Kind::TensorAddressingOperands => return words.for_each(visit),
            Kind::MemoryAccess => {
                words.by_ref().take((word & ACCESS_WITH_OPERAND.bits()).count_ones() as usize).for_each(drop);
            }
            Kind::LiteralString => return,
            _ => (),
        }
    }
}

/// The specification's name for a number, or the number itself if it is newer than the grammar.
pub fn label<T: Debug>(number: u32, decode: fn(u32) -> Option<T>) -> String {
    decode(number).map_or_else(|| number.to_string(), |known| format!("{known:?}"))
}
