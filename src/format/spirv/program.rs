//! An index of a module, made in one pass: where each id is defined, and the declarations by kind.

use std::borrow::Cow;
use std::cell::Cell;

use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Capability, MemoryModel, Op, OpenclStd100Op, StorageClass};

use super::decorations::{Decorated, Decorations};
use super::grammar;
use super::ids::IdTable;
use super::stream::{HEADER_WORDS, Id, Instruction, MAGIC, Stream};
use super::types::Dialect;
use crate::bytes::{Result, limits};

/// This many bytes or steps count as one item against [`limits::SPIRV_ITEMS`].
const SMALL_PER_ITEM: usize = 64;

pub struct Program<'a> {
    pub stream: &'a Stream<'a>,
    definitions: IdTable,
    names: IdTable,
    member_names: FxHashMap<Decorated, usize>,
    sets: FxHashMap<Id, InstructionSet>,
    items_spent: Cell<u64>,
    pub decorations: Decorations,
    /// Capabilities, extensions, imports, the memory model and what tells of the source.
    pub preamble: Vec<Instruction<'a>>,
    /// Whether the memory model is OpenCL's, under which no layout is recorded.
    pub is_opencl: bool,
    pub pointer_size: u64,
    pub entry_points: Vec<EntryPoint<'a>>,
    /// Execution modes, by the entry point's function.
    pub modes: FxHashMap<Id, Vec<Instruction<'a>>>,
    pub strings: Vec<Instruction<'a>>,
    pub pointer_types: Vec<Instruction<'a>>,
    /// Specialisation constants, their operations, and every composite constant.
    pub constants: Vec<Instruction<'a>>,
    /// Only the variables outside functions.
    pub variables: Vec<Instruction<'a>>,
    pub functions: Vec<Instruction<'a>>,
    pub calls: Vec<Instruction<'a>>,
    /// Calls of OpenCL's `printf` and of `debugPrintf`.
    pub prints: Vec<Instruction<'a>>,
    pub clspv_notes: Vec<Instruction<'a>>,
    pub compare_exchanges: Vec<Instruction<'a>>,
}

#[derive(Clone, Copy)]
pub struct EntryPoint<'a> {
    pub instruction: Instruction<'a>,
}

/// A variable outside functions.
#[derive(Clone, Copy)]
pub struct Global {
    pub id: Id,
    pub storage: Option<StorageClass>,
    /// The type of what it holds, which an untyped variable may leave unsaid.
    pub content: Option<Id>,
    pub initializer: Option<Id>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum InstructionSet {
    OpenCl,
    DebugPrintf,
    DebugInformation,
    Clspv,
}

impl InstructionSet {
    fn named(name: &str) -> Option<Self> {
        match name {
            "OpenCL.std" => Some(Self::OpenCl),
            "NonSemantic.DebugPrintf" => Some(Self::DebugPrintf),
            _ if name.starts_with("NonSemantic.ClspvReflection.") => Some(Self::Clspv),
            _ => name.contains("Debug").then_some(Self::DebugInformation),
        }
    }
}

impl<'a> Program<'a> {
    pub fn new(stream: &'a Stream<'a>) -> Result<Self> {
        let mut program = Self::empty(stream);
        let mut end = HEADER_WORDS;
        let mut is_in_function = false;
        for instruction in stream.instructions(HEADER_WORDS) {
            match instruction.op() {
                // The magic number of a second module reads as an unknown opcode.
                Op::Nop if stream.words().get(instruction.position) == Some(&MAGIC) => break,
                Op::Function => {
                    is_in_function = true;
                    program.functions.push(instruction);
                }
                Op::FunctionEnd => is_in_function = false,
                Op::FunctionCall => program.calls.push(instruction),
                Op::ExtInst => program.add_extended(instruction),
                Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                    program.compare_exchanges.push(instruction)
                }
                _ if is_in_function => (),
                _ => program.declare(instruction),
            }
            if let Some(id) = instruction.result() {
                program.definitions.insert(id, instruction.position);
            }
            end = instruction.end();
        }
        stream.check_end(end)?;
        if is_in_function {
            return Err(stream.damaged(end, "cut short inside a function"));
        }
        if program.declared(Op::MemoryModel).next().is_none() {
            return Err(stream.damaged(end, "the module ends without OpMemoryModel"));
        }
        Ok(program)
    }

    fn empty(stream: &'a Stream<'a>) -> Self {
        Self {
            stream,
            definitions: IdTable::new(stream),
            names: IdTable::new(stream),
            member_names: FxHashMap::default(),
            sets: FxHashMap::default(),
            items_spent: Cell::new(0),
            decorations: Decorations::default(),
            preamble: Vec::new(),
            is_opencl: false,
            pointer_size: 8,
            entry_points: Vec::new(),
            modes: FxHashMap::default(),
            strings: Vec::new(),
            pointer_types: Vec::new(),
            constants: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            calls: Vec::new(),
            prints: Vec::new(),
            clspv_notes: Vec::new(),
            compare_exchanges: Vec::new(),
        }
    }

    fn declare(&mut self, instruction: Instruction<'a>) {
        let first = instruction.id(0);
        match instruction.op() {
            Op::Name => self.names.insert(first, instruction.position),
            Op::MemberName => {
                self.member_names
                    .entry(Decorated::member_in(instruction))
                    .or_insert(instruction.position);
            }
            Op::Decorate
            | Op::DecorateId
            | Op::MemberDecorate
            | Op::GroupDecorate
            | Op::GroupMemberDecorate => {
                self.decorations.add(instruction);
            }
            Op::Capability
            | Op::Extension
            | Op::Source
            | Op::SourceExtension
            | Op::ModuleProcessed => {
                self.preamble.push(instruction);
            }
            Op::ExtInstImport => {
                if let Some(set) = InstructionSet::named(&instruction.text(1)) {
                    self.sets.insert(first, set);
                }
                self.preamble.push(instruction);
            }
            Op::MemoryModel => {
                let is_32_bit = first == AddressingModel::Physical32 as u32;
                self.pointer_size = if is_32_bit { 4 } else { 8 };
                self.is_opencl = instruction.literal(1) == Some(MemoryModel::OpenCL as u32);
                self.preamble.push(instruction);
            }
            Op::EntryPoint => self.entry_points.push(EntryPoint { instruction }),
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes.entry(first).or_default().push(instruction)
            }
            Op::String => self.strings.push(instruction),
            Op::TypePointer => self.pointer_types.push(instruction),
            Op::SpecConstantTrue
            | Op::SpecConstantFalse
            | Op::SpecConstant
            | Op::SpecConstantOp
            | Op::SpecConstantComposite
            | Op::ConstantComposite => self.constants.push(instruction),
            Op::Variable | Op::UntypedVariableKHR => self.variables.push(instruction),
            _ => (),
        }
    }

    fn add_extended(&mut self, instruction: Instruction<'a>) {
        if self.is_print(instruction) {
            self.prints.push(instruction);
        } else if self.instruction_set(instruction) == Some(InstructionSet::Clspv) {
            self.clspv_notes.push(instruction);
        }
    }

    /// Whether an `OpExtInst` is OpenCL's `printf` or a `debugPrintf`.
    pub fn is_print(&self, instruction: Instruction<'_>) -> bool {
        match self.instruction_set(instruction) {
            Some(InstructionSet::OpenCl) => instruction.id(3) == OpenclStd100Op::printf as u32,
            set => set == Some(InstructionSet::DebugPrintf),
        }
    }

    pub fn dialect(&self) -> Dialect {
        if self.is_opencl {
            Dialect::OpenCl
        } else {
            Dialect::Shader
        }
    }

    /// The set that an `OpExtInst` belongs to.
    pub fn instruction_set(&self, instruction: Instruction<'_>) -> Option<InstructionSet> {
        self.sets.get(&instruction.id(2)).copied()
    }

    /// The instructions of the preamble that have this opcode.
    pub fn declared(&self, op: Op) -> impl Iterator<Item = Instruction<'a>> {
        self.preamble
            .iter()
            .copied()
            .filter(move |instruction| instruction.op() == op)
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.declared(Op::Capability)
            .any(|declared| declared.id(0) == capability as u32)
    }

    pub fn definition(&self, id: Id) -> Option<Instruction<'a>> {
        self.stream.instruction(self.definitions.get(id)?)
    }

    pub fn defined_as(&self, id: Id, op: Op) -> Option<Instruction<'a>> {
        self.definition(id)
            .filter(|instruction| instruction.op() == op)
    }

    pub fn name(&self, target: impl Into<Decorated>) -> Option<Cow<'a, str>> {
        let target = target.into();
        let (position, text_operand) = match target.member {
            None => (self.names.get(target.id)?, 1),
            Some(_) => (*self.member_names.get(&target)?, 2),
        };
        let name = self.text(self.stream.instruction(position)?, text_operand);
        (!name.is_empty()).then_some(name)
    }

    pub fn owned_name(&self, target: impl Into<Decorated>) -> Option<String> {
        self.name(target).map(Cow::into_owned)
    }

    pub fn string(&self, id: Id) -> Option<Cow<'a, str>> {
        Some(self.text(self.defined_as(id, Op::String)?, 1))
    }

    /// Counts the text's length towards the limit, since one string can be asked for many times.
    fn text(&self, instruction: Instruction<'a>, index: usize) -> Cow<'a, str> {
        let text = instruction.text(index);
        self.items_spent
            .update(|spent| spent.saturating_add((text.len() / SMALL_PER_ITEM) as u64));
        text
    }

    /// Counts work towards [`limits::SPIRV_ITEMS`]. Parts of a module can be shared, so its
    /// description could otherwise grow with the square of its size.
    pub fn spend(&self, items: usize) -> Result<()> {
        self.items_spent
            .update(|spent| spent.saturating_add(items as u64));
        limits::SPIRV_ITEMS.check(self.items_spent.get())
    }

    /// Like [`Self::spend`], for cheap things such as bytes of text or edges of the call graph.
    pub fn spend_on_many(&self, count: usize) -> Result<()> {
        self.spend(count / SMALL_PER_ITEM)
    }

    pub fn global(&self, variable: Instruction<'_>) -> Global {
        let (content, initializer) = if variable.op() == Op::UntypedVariableKHR {
            (variable.literal(3), variable.literal(4))
        } else {
            let pointer = self.defined_as(variable.id(0), Op::TypePointer);
            (pointer.map(|pointer| pointer.id(2)), variable.literal(3))
        };
        Global {
            id: variable.id(1),
            storage: variable.literal(2).and_then(StorageClass::from_u32),
            content,
            initializer,
        }
    }

    pub fn globals(&self) -> impl Iterator<Item = Global> {
        self.variables.iter().map(|&variable| self.global(variable))
    }

    /// The parameters and code that follow an `OpFunction`.
    pub fn body(
        &self,
        function: Instruction<'_>,
    ) -> impl Iterator<Item = Instruction<'a>> + use<'a> {
        let is_inside = |instruction: &Instruction<'_>| {
            !matches!(instruction.op(), Op::FunctionEnd | Op::Function)
        };
        self.stream
            .instructions(function.end())
            .take_while(is_inside)
    }

    /// Visits the ids that an instruction works on. Debug information works on none.
    #[inline]
    pub fn each_operand(&self, instruction: Instruction<'_>, visit: impl FnMut(Id)) {
        let (operands, first) = match instruction.op() {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {
                match self.instruction_set(instruction) {
                    Some(InstructionSet::DebugInformation) => return,
                    Some(InstructionSet::OpenCl) => {
                        (grammar::opencl_operands(instruction.id(3)), 4)
                    }
                    _ => (grammar::ANY_IDS, 4),
                }
            }
            Op::SpecConstantOp => {
                // Skip the result's type and id, which the inner operation does not repeat.
                let inner = grammar::of_opcode(instruction.id(2));
                let operands = inner.and_then(|inner| inner.operands.get(2..));
                (operands.unwrap_or(grammar::ANY_IDS), 3)
            }
            _ => match instruction.grammar {
                Some(grammar) => (grammar.operands, 0),
                None => (grammar::ANY_IDS, 0),
            },
        };
        grammar::each_id(operands, instruction.words_from(first), visit);
    }
}

impl<'a> EntryPoint<'a> {
    pub fn model(self) -> u32 {
        self.instruction.id(0)
    }

    pub fn function(self) -> Id {
        self.instruction.id(1)
    }

    pub fn name(self) -> Cow<'a, str> {
        self.instruction.text(2)
    }

    pub fn interface(self) -> impl Iterator<Item = Id> + use<'a> {
        self.instruction
            .numbers_from(self.instruction.after_text(2))
    }
}
