//! An index of one function: its parameters, its callees, and the instructions that use each id.

use itertools::Itertools;
use spirv::{Op, StorageClass};

use crate::format::spirv::program::{InstructionSet, Program};
use crate::format::spirv::stream::{Id, Instruction};

#[derive(Default)]
pub struct Function {
    pub parameters: Vec<Id>,
    /// Only a function that is imported has none.
    pub instructions: u64,
    /// Each function that it names. Cooperative matrices take functions without calling them.
    pub callees: Vec<Id>,
    pub calls_through_pointer: bool,
    /// It can write outside its own variables.
    pub has_effects: bool,
    /// Each id that is an operand, with the position of the instruction. Sorted.
    uses: Vec<(Id, u32)>,
}

impl Function {
    pub fn read(
        program: &Program<'_>,
        definition: Instruction<'_>,
        is_function: impl Fn(Id) -> bool,
    ) -> Self {
        let mut function = Self::default();
        for instruction in program.body(definition) {
            match instruction.op() {
                Op::FunctionParameter => function.parameters.push(instruction.id(1)),
                Op::Label | Op::Line | Op::NoLine => {}
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR
                    if program.instruction_set(instruction)
                        == Some(InstructionSet::DebugInformation) => {}
                op => {
                    function.instructions += 1;
                    function.calls_through_pointer |= op == Op::FunctionPointerCallINTEL;
                    function.has_effects =
                        function.has_effects || has_effects(program, instruction);
                    let position = instruction.position as u32;
                    program.each_operand(instruction, |id| function.uses.push((id, position)));
                }
            }
        }
        function.uses.sort_unstable();
        function.uses.dedup();
        function.callees = function.used_ids().filter(|&id| is_function(id)).collect();
        function
    }

    pub fn used_ids(&self) -> impl Iterator<Item = Id> {
        self.uses.iter().map(|&(id, _)| id).dedup()
    }

    /// The positions of the instructions that have this id as an operand.
    pub fn users(&self, id: Id) -> impl Iterator<Item = usize> {
        let first = self.uses.partition_point(|&(used, _)| used < id);
        let uses = self.uses.get(first..).unwrap_or_default().iter();
        uses.take_while(move |&&(used, _)| used == id)
            .map(|&(_, position)| position as usize)
    }
}

/// The type of a value, if that is a pointer.
pub fn pointer_type<'a>(program: &Program<'a>, value: Id) -> Option<Instruction<'a>> {
    let value_type = program.definition(program.definition(value)?.id(0))?;
    matches!(value_type.op(), Op::TypePointer | Op::TypeUntypedPointerKHR).then_some(value_type)
}

/// When in doubt it says yes, so that no working kernel is taken for a stub.
fn has_effects(program: &Program<'_>, instruction: Instruction<'_>) -> bool {
    let storage = |id| pointer_type(program, id).map(|pointer| pointer.id(1));
    let is_own = |class: u32| {
        class == StorageClass::Function as u32 || class == StorageClass::Private as u32
    };
    let Some(grammar) = instruction.grammar else {
        return true;
    };
    match grammar.opcode {
        Op::Store | Op::CopyMemory | Op::CopyMemorySized => {
            !storage(instruction.id(0)).is_some_and(is_own)
        }
        Op::Branch
        | Op::BranchConditional
        | Op::Switch
        | Op::SelectionMerge
        | Op::LoopMerge
        | Op::Return
        | Op::ReturnValue
        | Op::Unreachable
        | Op::ControlBarrier
        | Op::MemoryBarrier
        | Op::LifetimeStart
        | Op::LifetimeStop
        | Op::Load
        | Op::AccessChain
        | Op::InBoundsAccessChain
        | Op::PtrAccessChain
        | Op::InBoundsPtrAccessChain
        | Op::Bitcast
        | Op::Select
        | Op::Phi
        | Op::FunctionCall => false,
        Op::ExtInst if program.is_print(instruction) => false,
        _ if instruction.result().is_none() => true,
        _ => {
            let has_hidden_target = ["Pipe", "Enqueue", "Call"];
            let mut may_write = has_hidden_target
                .iter()
                .any(|word| grammar.opname.contains(word));
            program.each_operand(instruction, |id| {
                may_write |= storage(id).is_some_and(|class| !is_own(class));
            });
            may_write
        }
    }
}
