//! The decorations that bear on layouts and interfaces, with groups applied.

use rustc_hash::FxHashMap;
use spirv::{Decoration, FunctionParameterAttribute, Op};

use super::stream::{Id, Instruction};

/// No other is kept, which also bounds the cost of applying a group.
const KEPT: [Decoration; 25] = [
    Decoration::Offset,
    Decoration::Alignment,
    Decoration::FuncParamAttr,
    Decoration::AlignmentId,
    Decoration::ArrayStride,
    Decoration::Binding,
    Decoration::Block,
    Decoration::BlockMatchTextureQCOM,
    Decoration::BufferBlock,
    Decoration::BuiltIn,
    Decoration::CPacked,
    Decoration::Component,
    Decoration::DescriptorSet,
    Decoration::InputAttachmentIndex,
    Decoration::Location,
    Decoration::MatrixStride,
    Decoration::NonWritable,
    Decoration::Patch,
    Decoration::PerPrimitiveEXT,
    Decoration::PerVertexKHR,
    Decoration::Restrict,
    Decoration::RowMajor,
    Decoration::SpecId,
    Decoration::Volatile,
    Decoration::WeightTextureQCOM,
];

/// What a decoration or a name is attached to: an id, or one member of a struct.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Decorated {
    pub id: Id,
    pub member: Option<u32>,
}

impl Decorated {
    pub fn member(structure: Id, index: u32) -> Self {
        Self {
            id: structure,
            member: Some(index),
        }
    }

    /// The target of an `OpMemberDecorate` or an `OpMemberName`.
    pub fn member_in(instruction: Instruction<'_>) -> Self {
        Self {
            id: instruction.id(0),
            member: instruction.literal(1),
        }
    }
}

impl From<Id> for Decorated {
    fn from(id: Id) -> Self {
        Self { id, member: None }
    }
}

/// Holds each decoration's first operand. For `FuncParamAttr`, which repeats, it holds a bit for
/// each attribute.
#[derive(Default)]
pub struct Decorations(FxHashMap<(Decorated, Decoration), u32>);

impl Decorations {
    pub fn get(&self, target: impl Into<Decorated>, decoration: Decoration) -> Option<u32> {
        debug_assert!(KEPT.contains(&decoration));
        self.0.get(&(target.into(), decoration)).copied()
    }

    pub fn has(&self, target: impl Into<Decorated>, decoration: Decoration) -> bool {
        self.get(target, decoration).is_some()
    }

    pub fn has_attribute(&self, parameter: Id, attribute: FunctionParameterAttribute) -> bool {
        self.get(parameter, Decoration::FuncParamAttr)
            .is_some_and(|bits| bits & attribute_bit(attribute as u32) != 0)
    }

    pub fn add(&mut self, instruction: Instruction<'_>) {
        let first = instruction.id(0);
        match instruction.op() {
            Op::MemberDecorate => self.add_one(Decorated::member_in(instruction), instruction, 2),
            Op::GroupDecorate => {
                for id in instruction.numbers_from(1) {
                    self.apply_group(first, id.into());
                }
            }
            Op::GroupMemberDecorate => {
                let (pairs, _) = instruction.words_from(1).as_chunks::<2>();
                for pair in pairs {
                    let [id, member] = pair.map(u32::from_le_bytes);
                    self.apply_group(first, Decorated::member(id, member));
                }
            }
            _ => self.add_one(first.into(), instruction, 1),
        }
    }

    /// `index` is the operand that holds the decoration's number.
    fn add_one(&mut self, target: Decorated, instruction: Instruction<'_>, index: usize) {
        let number = instruction.literal(index);
        let Some(&decoration) = KEPT.iter().find(|&&kept| Some(kept as u32) == number) else {
            return;
        };
        let operand = instruction.id(index + 1);
        let value = match decoration {
            Decoration::FuncParamAttr => attribute_bit(operand),
            _ => operand,
        };
        self.set(target, decoration, value);
    }

    fn apply_group(&mut self, group: Id, target: Decorated) {
        for decoration in KEPT {
            if let Some(value) = self.get(group, decoration) {
                self.set(target, decoration, value);
            }
        }
    }

    fn set(&mut self, target: Decorated, decoration: Decoration, value: u32) {
        let slot = self.0.entry((target, decoration)).or_insert(value);
        if decoration == Decoration::FuncParamAttr {
            *slot |= value;
        }
    }
}

fn attribute_bit(attribute: u32) -> u32 {
    1_u32.checked_shl(attribute).unwrap_or(0)
}
