//! A kernel's fixed-size summary: all that is kept of it once its module has been read.

use std::hash::{Hash, Hasher};

use itertools::Itertools;
use rustc_hash::FxHasher;
use serde::{Deserialize, Serialize};
use serde_tuple::{Deserialize_tuple, Serialize_tuple};

use super::code::CodeSummary;
use super::findings::{Evidence, Findings};
use super::occupancy::Allocation;
use super::outline::Outlines;
use super::vulkan::ShaderNeeds;
use super::workgroup::{SharedMemory, WorkgroupSize};
use crate::arch::spirv::is_for_opengl;
use crate::container::scan::Footprint;
use crate::model::{Buffer, BufferKind, Kernel, Module, Text, words};

/// Follows a number that an application can change by specialisation.
pub const AT_DEFAULTS_MARK: &str = "*";
pub const AT_DEFAULTS_MEANING: &str =
    "At the defaults of the specialisation constants; the application may set others";

words! {
    /// A number that the table shows. Its word is its name in filters and CSV.
    /// The most useful columns come first.
    Column {
        Args = "args",
        ArgBytes = "arg_bytes",
        PushBytes = "push_bytes",
        Bindings = "bindings",
        Occupancy = "occupancy",
        Vgprs = "vgprs",
        Registers = "registers",
        Spills = "spills",
        SpillBytes = "spill_bytes",
        Scratch = "scratch",
        Shared = "shared",
        DynamicShared = "dynamic_shared",
        Sgprs = "sgprs",
        Agprs = "agprs",
        Subgroup = "subgroup",
        Workgroup = "workgroup",
        MaxWorkgroup = "max_workgroup",
        Barriers = "barriers",
        Code = "code",
    }
}

impl Column {
    /// The heading, and what the number means.
    pub fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::Args => ("Args", "Declared arguments"),
            Self::ArgBytes => (
                "Bytes",
                "Bytes that a launch writes, hidden arguments included",
            ),
            Self::PushBytes => ("Push", "Bytes of push constants"),
            Self::Bindings => ("Bindings", "Descriptor bindings that it uses"),
            Self::Occupancy => (
                "Occ %",
                "Occupancy at its required or bounded block size, else at 256; \
                 an estimate on Intel",
            ),
            Self::Vgprs => ("VGPRs", "Vector registers for each lane"),
            Self::Agprs => (
                "AGPRs",
                "Accumulation registers; from gfx90a on, the VGPR count includes them",
            ),
            Self::Sgprs => ("SGPRs", "Scalar registers for each wave"),
            Self::Registers => ("Regs", "Registers for each thread"),
            Self::Shared => (
                "Shared",
                "Bytes of static shared memory (LDS, SLM); in SPIR-V, of its declared variables",
            ),
            Self::DynamicShared => (
                "Dynamic",
                "Bytes of dynamic shared memory, from Triton's JSON",
            ),
            Self::Scratch => ("Scratch", "Bytes of private or stack memory"),
            Self::Spills => ("Spills", "Spilled vector and scalar registers"),
            Self::SpillBytes => ("Spill bytes", "Bytes of spilled registers"),
            Self::Subgroup => ("Lanes", "Wave, warp or SIMD width"),
            Self::Workgroup => ("Group", "Work-items in the required workgroup"),
            Self::MaxWorkgroup => (
                "Max group",
                "Work-items in the largest workgroup that it was built for",
            ),
            Self::Barriers => ("Barriers", "Barriers that it uses"),
            Self::Code => ("Code", "Bytes of machine code"),
        }
    }

    /// The end of a range that a reader should see: the most of a cost, the least of occupancy.
    pub fn worst(self, (least, most): (u64, u64)) -> u64 {
        if self == Self::Occupancy { least } else { most }
    }

    /// `index` is the kernel's place in the module.
    fn of(self, module: &Module, index: usize, kernel: &Kernel) -> Option<u64> {
        let resources = &kernel.resources;
        let is_shader = kernel.args.is_empty()
            && kernel
                .stage
                .as_deref()
                .is_some_and(|stage| stage != "kernel");
        match self {
            Self::Args => (!is_shader && !kernel.args_unread).then_some(kernel.args.len() as u64),
            Self::ArgBytes => kernel.payload.as_ref().map(|payload| payload.size),
            Self::PushBytes => push_constants(module, index)
                .filter_map(|buffer| buffer.size)
                .max(),
            Self::Bindings => {
                (!module.bindings.is_empty()).then(|| binding_count(module, index, kernel) as u64)
            }
            // It follows from the other columns.
            Self::Occupancy => None,
            Self::Vgprs => resources.vgprs,
            Self::Agprs => resources.agprs,
            Self::Sgprs => resources.sgprs,
            Self::Registers => resources.registers,
            Self::Shared => resources
                .shared_bytes
                .or_else(|| SharedMemory::of(module, kernel)?.bytes),
            Self::DynamicShared => resources.dynamic_shared_bytes,
            Self::Scratch => resources.scratch_bytes,
            Self::Spills => resources
                .vgpr_spills
                .into_iter()
                .chain(resources.sgpr_spills)
                .reduce(u64::saturating_add),
            Self::SpillBytes => resources.spill_bytes.or(resources.spill_store_bytes),
            Self::Subgroup => resources.subgroup_size,
            Self::Workgroup => WorkgroupSize::of(kernel).map(WorkgroupSize::invocations),
            Self::MaxWorkgroup => kernel.max_workgroup_size,
            Self::Barriers => resources.barriers,
            Self::Code => kernel.code_size,
        }
    }

    /// Whether the number holds only at the specialisation constants' defaults.
    fn is_specialized(self, module: &Module, index: usize, kernel: &Kernel) -> bool {
        match self {
            Self::PushBytes => push_constants(module, index).any(|buffer| buffer.specialized),
            Self::Shared => {
                SharedMemory::of(module, kernel).is_some_and(|shared| shared.is_specialized)
            }
            Self::Workgroup => WorkgroupSize::of(kernel).is_some_and(WorkgroupSize::is_specialized),
            _ => false,
        }
    }
}

fn push_constants(module: &Module, kernel_index: usize) -> impl Iterator<Item = &Buffer> {
    let buffers = module.constant_buffers.iter();
    buffers.filter(move |buffer| {
        buffer.kind == BufferKind::PushConstant && buffer.is_used_by(kernel_index)
    })
}

/// Direct3D and OpenGL number each class of resource apart.
fn binding_count(module: &Module, kernel_index: usize, kernel: &Kernel) -> usize {
    let bindings = module.bindings.iter();
    let used = bindings.filter(|binding| binding.used_by.contains(&kernel_index));
    if module
        .bindings
        .iter()
        .any(|binding| binding.register_class.is_some())
    {
        return used.count();
    }
    if !is_for_opengl(module) {
        return kernel.used_bindings.len();
    }
    used.unique_by(|binding| (&binding.kind, binding.binding))
        .count()
}

/// One optional number for each [`Column`], in half the memory that `Option`s would take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize_tuple, Deserialize_tuple)]
pub struct Values {
    /// A bit for each column that has a number.
    present: u32,
    /// A bit for each number that holds only at the specialisation constants' defaults.
    specialized: u32,
    numbers: [u64; Column::ALL.len()],
}

impl Values {
    pub fn get(&self, column: Column) -> Option<u64> {
        let is_present = self.present & (1 << column as usize) != 0;
        is_present.then_some(self.numbers[column as usize])
    }

    pub fn is_specialized(&self, column: Column) -> bool {
        self.specialized & (1 << column as usize) != 0
    }

    pub fn has_specialized(&self) -> bool {
        self.specialized != 0
    }

    /// What follows the number in a table: [`AT_DEFAULTS_MARK`], or nothing.
    pub fn mark(&self, column: Column) -> &'static str {
        if self.is_specialized(column) {
            AT_DEFAULTS_MARK
        } else {
            ""
        }
    }

    fn remove(&mut self, column: Column) {
        self.present &= !(1 << column as usize);
        self.numbers[column as usize] = 0;
    }

    pub fn set(&mut self, column: Column, value: u64) {
        self.present |= 1 << column as usize;
        self.numbers[column as usize] = value;
    }
}

/// A worker sends one for each kernel, so a row and its parts travel without their fields' names.
#[derive(Clone, Debug, PartialEq, Serialize_tuple, Deserialize_tuple)]
pub struct Row {
    pub stage: Option<Text>,
    /// Its name only stands in for one.
    pub is_unnamed: bool,
    pub values: Values,
    /// Equal for two kernels whose declared arguments have the same offsets and sizes.
    pub layout: Option<u32>,
    /// The sum of the declared arguments' sizes.
    pub declared_bytes: u32,
    pub tensor_memory_columns: Option<u32>,
    pub allocation: Allocation,
    /// Present for a Vulkan shader.
    pub shader: Option<Box<ShaderNeeds>>,
    /// The findings that need no comparison with other modules.
    pub findings: Findings,
    /// Absent until the code has been read, and for code that cannot be.
    pub code: Option<CodeSummary>,
}

impl Row {
    pub fn of(module: &Module, index: usize, kernel: &Kernel) -> Self {
        let mut values = Values::default();
        for &column in Column::ALL {
            if let Some(value) = column.of(module, index, kernel) {
                values.set(column, value);
                let is_specialized = column.is_specialized(module, index, kernel);
                values.specialized |= u32::from(is_specialized) << column as usize;
            }
        }
        let layout = kernel.payload.as_ref().map(|payload| {
            let mut hasher = FxHasher::default();
            let declared = payload.slots.iter().filter(|slot| slot.implicit.is_none());
            for slot in declared {
                (slot.arg, slot.offset, slot.size).hash(&mut hasher);
            }
            hasher.finish() as u32
        });
        let declared_bytes = kernel
            .args
            .iter()
            .filter_map(|arg| arg.size)
            .fold(0, u64::saturating_add);
        let mut row = Self {
            stage: kernel.stage.clone(),
            is_unnamed: kernel.unnamed,
            values,
            layout,
            declared_bytes: declared_bytes.try_into().unwrap_or(u32::MAX),
            tensor_memory_columns: kernel.resources.tensor_memory_columns,
            allocation: Allocation::of(kernel),
            shader: ShaderNeeds::of(module, index, kernel),
            findings: Findings::default(),
            code: None,
        };
        let evidence = Evidence::new(module, index, kernel, &row);
        let demand = evidence.demand;
        row.findings = evidence.findings();
        if let Some(demand) = demand {
            row.values.set(Column::Occupancy, demand.usual_percent());
        }
        row.set_code(CodeSummary::of(module, index, kernel));
        row
    }

    pub fn set_code(&mut self, code: Option<CodeSummary>) {
        self.code = code;
        if let Some(code) = code {
            self.findings = self.findings.with(code.findings);
        }
        if self.is_stub() {
            self.values.remove(Column::Occupancy);
        }
    }

    pub fn is_stub(&self) -> bool {
        self.code.is_some_and(|code| code.is_stub())
    }

    /// Whether it is a stub in place of real work. One without arguments is meant to do nothing, as
    /// CUB's `EmptyKernel` is.
    pub fn is_hollow(&self) -> bool {
        self.is_stub() && self.values.get(Column::Args) != Some(0)
    }
}

/// What the catalog keeps of a module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleSummary {
    /// Without its kernels, buffers and other lists that can be read again.
    pub module: Module,
    pub kernels: Vec<(String, Row)>,
    pub outlines: Option<Outlines>,
}

impl ModuleSummary {
    pub fn of(mut module: Module, has_outlines: bool) -> Self {
        let outlines = has_outlines.then(|| Outlines::of(&module));
        let taken = std::mem::take(&mut module.kernels);
        let mut kernels = Vec::with_capacity(taken.len());
        for (index, kernel) in taken.into_iter().enumerate() {
            let row = Row::of(&module, index, &kernel);
            kernels.push((kernel.name, row));
        }
        Self {
            module: Module {
                constant_buffers: Vec::new(),
                bindings: Vec::new(),
                root_signature: None,
                uniforms: Vec::new(),
                spec_constants: Vec::new(),
                printf: Vec::new(),
                ..module
            },
            kernels,
            outlines,
        }
    }
}

impl Footprint for ModuleSummary {
    fn footprint(&self) -> u64 {
        const ROW_BYTES: u64 = 240;
        let rows: u64 = self
            .kernels
            .iter()
            .map(|(name, _)| ROW_BYTES + name.footprint())
            .sum();
        self.module.footprint() + rows
    }
}
