//! What a module says of itself, in the specification's words.

use itertools::Itertools;
use spirv::{
    AddressingModel, ExecutionMode, ExecutionModel, MemoryModel, NonsemanticClspvreflectionOp, Op,
    SourceLanguage,
};

use super::Describer;
use super::clspv::FIRST_OPERAND;
use super::grammar::label;
use super::program::EntryPoint;
use super::stream::{Id, Instruction};
use crate::model::Fact;

/// Tools by their numbers in the registry `spir-v.xml`, under the names that their users know.
const GENERATORS: [(u32, &str); 24] = [
    (4, "NVIDIA"),
    (5, "Arm"),
    (6, "llvm-spirv"),
    (7, "spirv-as"),
    (8, "glslang"),
    (9, "Qualcomm"),
    (10, "AMD"),
    (11, "Intel"),
    (12, "Imagination"),
    (13, "shaderc"),
    (14, "DXC"),
    (15, "rspirv"),
    (16, "Mesa"),
    (17, "spirv-link"),
    (18, "vkd3d"),
    (21, "clspv"),
    (22, "MLIR"),
    (23, "Tint"),
    (24, "ANGLE"),
    (27, "Rust GPU"),
    (NAGA, "naga"),
    (40, "Slang"),
    (41, "Zig"),
    (43, "LLVM SPIR-V back end"),
];
const NAGA: u32 = 28;
/// Lists of facts, and each operand's text, are cut off here.
const MOST_SHOWN: usize = 256;

pub fn producer(generator: u32) -> Option<String> {
    // naga writes its number in the half that is meant for the version.
    let (tool, version) = if generator == NAGA {
        (NAGA, 0)
    } else {
        (generator >> 16, generator & 0xffff)
    };
    let name = match GENERATORS.iter().find(|(number, _)| *number == tool) {
        Some(&(_, name)) => name.to_owned(),
        None if tool == 0 => return None,
        None => format!("generator {tool}"),
    };
    Some(if version == 0 {
        name
    } else {
        format!("{name} (generator version {version})")
    })
}

pub fn version(word: u32) -> String {
    let [_, major, minor, _] = word.to_be_bytes();
    format!("{major}.{minor}")
}

impl Describer<'_> {
    pub(super) fn module_facts(&self) -> Vec<Fact> {
        let program = self.program;
        let stream = program.stream;
        let byte_order = if stream.is_big_endian {
            "big-endian"
        } else {
            "little-endian"
        };
        let header = vec![
            Fact::new("Version", version(stream.version)),
            Fact::new("Generator", format!("{:#010x}", stream.generator)),
            Fact::new("Bound", stream.bound),
            Fact::new("Byte order", byte_order),
        ];
        let preamble = program
            .preamble
            .iter()
            .flat_map(|&instruction| self.preamble_facts(instruction));
        let clspv = program.clspv_notes.iter().map(|&note| {
            Fact::new(
                label(note.id(3), NonsemanticClspvreflectionOp::from_u32),
                self.operands(note, FIRST_OPERAND),
            )
        });
        let mut facts = vec![Fact::group("Header", header)];
        facts.extend(shown(preamble));
        facts.push(Fact::new("Functions", program.functions.len()));
        if !program.clspv_notes.is_empty() {
            facts.push(Fact::group("ClspvReflection", shown(clspv)));
        }
        facts
    }

    fn preamble_facts(&self, instruction: Instruction<'_>) -> Vec<Fact> {
        let first = instruction.id(0);
        let second = instruction.id(1);
        match instruction.op() {
            Op::MemoryModel => vec![
                Fact::new("Addressing model", label(first, AddressingModel::from_u32)),
                Fact::new("Memory model", label(second, MemoryModel::from_u32)),
            ],
            Op::Source => {
                let language = label(first, SourceLanguage::from_u32);
                let mut facts = vec![Fact::new("Source language", format!("{language} {second}"))];
                if let Some(file) = self.program.string(instruction.id(2)) {
                    facts.push(Fact::new("Source file", file));
                }
                facts
            }
            Op::ExtInstImport => vec![Fact::new("Import", instruction.text(1))],
            Op::SourceExtension => vec![Fact::new("Source extension", instruction.text(0))],
            Op::ModuleProcessed => vec![Fact::new("Processed", instruction.text(0))],
            _ => Vec::new(),
        }
    }

    pub(super) fn kernel_facts(
        &self,
        entry_point: EntryPoint<'_>,
        modes: &[Instruction<'_>],
    ) -> Vec<Fact> {
        let mode_fact = |&mode: &Instruction<'_>| {
            let operands = match mode.op() {
                Op::ExecutionModeId => self.operands(mode, 2),
                _ => mode.numbers_from(2).join(" "),
            };
            let value = (!operands.is_empty()).then_some(operands);
            Fact {
                label: label(mode.id(1), ExecutionMode::from_u32),
                value,
                ..Fact::default()
            }
        };
        let mut facts = vec![
            Fact::new(
                "Execution model",
                label(entry_point.model(), ExecutionModel::from_u32),
            ),
            Fact::new("Function", format!("%{}", entry_point.function())),
        ];
        if !modes.is_empty() {
            facts.push(Fact::group(
                "Execution modes",
                shown(modes.iter().map(mode_fact)),
            ));
        }
        facts
    }

    /// Spells the ids from operand `first` on. A constant or a string is shown by its value.
    fn operands(&self, instruction: Instruction<'_>, first: usize) -> String {
        let operand = |id: Id| match (self.types.constants.scalar(id), self.program.string(id)) {
            (Some(constant), _) => constant.number.text(constant.bits),
            (_, Some(text)) if text.len() > MOST_SHOWN => {
                format!("(a string of {} bytes)", text.len())
            }
            (_, Some(text)) => format!("{text:?}"),
            _ => format!("%{id}"),
        };
        instruction
            .numbers_from(first)
            .take(MOST_SHOWN)
            .map(operand)
            .join(" ")
    }
}

/// The first [`MOST_SHOWN`] facts, and one that says so if there are more.
fn shown(mut facts: impl Iterator<Item = Fact>) -> Vec<Fact> {
    let mut shown: Vec<_> = facts.by_ref().take(MOST_SHOWN).collect();
    if facts.next().is_some() {
        shown.push(Fact::new(
            "…",
            format!("only the first {MOST_SHOWN} are listed"),
        ));
    }
    shown
}
