//! An entry point as a kernel: its stage, its execution modes and its workgroup memory.

use spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, Op};

use super::Describer;
use super::interface::InterfaceUsers;
use super::packing::Rule;
use super::program::{EntryPoint, Global};
use super::stream::{Id, Instruction};
use super::types::{MatrixLayout, Type};
use crate::bytes::{Result, limits};
use crate::model::{Kernel, Severity, Text, Variable};

const HINT_COMPONENTS: [&str; 7] = ["char", "short", "int", "long", "half", "float", "double"];

impl Describer<'_> {
    pub(super) fn kernels(&self) -> Result<Vec<Kernel>> {
        limits::KERNELS.check(self.program.entry_points.len() as u64)?;
        let built_in_size = self.built_in_workgroup_size();
        let users = self.interface_users()?;
        let entry_points = self.program.entry_points.iter().enumerate();
        entry_points
            .map(|(index, &entry_point)| self.kernel(index, entry_point, built_in_size, &users))
            .collect()
    }

    /// The composite constant that is decorated as the `WorkgroupSize` built-in.
    fn built_in_workgroup_size(&self) -> Option<Instruction<'_>> {
        let decorations = &self.program.decorations;
        let is_size = |&id: &Id| {
            decorations.get(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32)
        };
        let mut ids = self.program.constants.iter().map(|constant| constant.id(1));
        self.types.constants.composite(ids.find(is_size)?)
    }

    fn kernel(
        &self,
        index: usize,
        entry_point: EntryPoint<'_>,
        built_in_size: Option<Instruction<'_>>,
        users: &InterfaceUsers,
    ) -> Result<Kernel> {
        let mut kernel = Kernel {
            name: entry_point.name().into_owned(),
            stage: Some(stage(entry_point.model())),
            ..Kernel::default()
        };
        let modes = self
            .program
            .modes
            .get(&entry_point.function())
            .map_or(&[][..], Vec::as_slice);
        self.program.spend(modes.len())?;
        for &mode in modes {
            self.apply_mode(mode, &mut kernel);
        }
        // The built-in overrides the modes.
        if let Some(size) = built_in_size
            && has_workgroups(entry_point.model())
        {
            self.require_size([2, 3, 4].map(|index| size.id(index)), &mut kernel);
        }
        match self
            .program
            .defined_as(entry_point.function(), Op::Function)
        {
            None => {
                let name = &kernel.name;
                let reason = format!(
                    "the function of entry point {name} is missing; is the module cut short?"
                );
                let error = self
                    .program
                    .stream
                    .damaged(entry_point.instruction.position, reason);
                self.problems.borrow_mut().push((Severity::Error, error));
            }
            Some(function) if self.program.is_opencl => {
                kernel.args =
                    self.arguments(function, &kernel.name, self.options.wants_notes(index))?;
            }
            Some(_) => self.add_interface(index, entry_point, users, &mut kernel)?,
        }
        if self.options.one_kernel == Some(index) {
            kernel.facts = self.kernel_facts(entry_point, modes);
        }
        Ok(kernel)
    }

    fn apply_mode(&self, mode: Instruction<'_>, kernel: &mut Kernel) {
        let operands = [2, 3, 4].map(|index| mode.literal(index));
        let literals = all_three(operands.map(|operand| operand.map(u64::from)));
        let ids = operands.map(Option::unwrap_or_default);
        match mode.literal(1).and_then(ExecutionMode::from_u32) {
            Some(ExecutionMode::LocalSize) => kernel.required_workgroup_size = literals,
            Some(ExecutionMode::LocalSizeId) => self.require_size(ids, kernel),
            Some(ExecutionMode::LocalSizeHint) => kernel.workgroup_size_hint = literals,
            Some(ExecutionMode::LocalSizeHintId) => {
                kernel.workgroup_size_hint = self.size_of_ids(ids)
            }
            Some(ExecutionMode::MaxWorkgroupSizeINTEL) => {
                kernel.max_workgroup_size =
                    literals.and_then(|[width, height, depth]| (width * height).checked_mul(depth));
            }
            Some(ExecutionMode::SubgroupSize) => {
                kernel.resources.subgroup_size = mode.literal(2).map(u64::from)
            }
            Some(ExecutionMode::VecTypeHint) => {
                kernel.vec_type_hint = mode.literal(2).and_then(vector_hint)
            }
            _ => (),
        }
    }

    pub(super) fn size_of_ids(&self, ids: [Id; 3]) -> Option<[u64; 3]> {
        all_three(ids.map(|id| self.types.constants.value(id)))
    }

    fn require_size(&self, ids: [Id; 3], kernel: &mut Kernel) {
        let spec_ids = ids.map(|id| self.program.decorations.get(id, Decoration::SpecId));
        kernel.required_workgroup_size = self.size_of_ids(ids);
        kernel.workgroup_size_spec_ids = spec_ids.iter().any(Option::is_some).then_some(spec_ids);
        let is_computed = |id: Id| {
            let constant = self.types.constants.scalar(id);
            constant.is_some_and(|constant| constant.is_specialized)
                && !self.program.decorations.has(id, Decoration::SpecId)
        };
        kernel.workgroup_size_computed = ids.into_iter().any(is_computed);
    }

    pub(super) fn add_workgroup_variable(
        &self,
        global: Global,
        users: &[usize],
        kernels: &mut [Kernel],
    ) -> Result<()> {
        let content = global.content.and_then(|id| self.resolve(id));
        let content = content.as_deref();
        let size = content.and_then(|content| self.workgroup_variable_size(content));
        // Under SPV_KHR_workgroup_memory_explicit_layout, all blocks start at the same address.
        let is_block = global
            .content
            .is_some_and(|id| self.program.decorations.has(id, Decoration::Block));
        let variable = Variable {
            name: self.program.owned_name(global.id),
            aliased: (is_block || self.may_lay_out_shared).then_some(is_block),
            type_name: content.map(|content| self.type_name(content)),
            size,
            specialized: content.is_some_and(|content| content.is_specialized),
        };
        let text_size: usize = variable
            .name
            .iter()
            .chain(&variable.type_name)
            .map(String::len)
            .sum();
        for &user in users {
            self.program.spend_on_many(text_size)?;
            if let Some(kernel) = kernels.get_mut(user) {
                kernel.workgroup_variables.push(variable.clone());
            }
        }
        Ok(())
    }

    fn workgroup_variable_size(&self, content: &Type) -> Option<u64> {
        let matrix = MatrixLayout::default();
        if self.program.is_opencl || self.program.decorations.has(content.id, Decoration::Block) {
            return content.size(matrix, self.program.dialect());
        }
        // The driver chooses the layout. Vulkan gives std430's size as the upper bound.
        Some(Rule::Std430.extent(content, matrix)?.size)
    }
}

fn all_three([x, y, z]: [Option<u64>; 3]) -> Option<[u64; 3]> {
    Some([x?, y?, z?])
}

/// The low half of a `VecTypeHint` is the component's type, and the high half their number.
fn vector_hint(hint: u32) -> Option<String> {
    let component = HINT_COMPONENTS.get((hint & 0xffff) as usize)?;
    Some(match hint >> 16 {
        0 | 1 => (*component).to_owned(),
        count => format!("{component}{count}"),
    })
}

fn has_workgroups(model: u32) -> bool {
    use ExecutionModel::{GLCompute, MeshEXT, MeshNV, TaskEXT, TaskNV};
    matches!(
        ExecutionModel::from_u32(model),
        Some(GLCompute | TaskNV | TaskEXT | MeshNV | MeshEXT)
    )
}

fn stage(model: u32) -> Text {
    let Some(known) = ExecutionModel::from_u32(model) else {
        return format!("model_{model}").into();
    };
    Text::Borrowed(match known {
        ExecutionModel::Vertex => "vertex",
        ExecutionModel::TessellationControl => "tess_control",
        ExecutionModel::TessellationEvaluation => "tess_evaluation",
        ExecutionModel::Geometry => "geometry",
        ExecutionModel::Fragment => "fragment",
        ExecutionModel::GLCompute => "compute",
        ExecutionModel::Kernel => "kernel",
        ExecutionModel::TaskNV | ExecutionModel::TaskEXT => "task",
        ExecutionModel::MeshNV | ExecutionModel::MeshEXT => "mesh",
        ExecutionModel::RayGenerationKHR => "ray_generation",
        ExecutionModel::IntersectionKHR => "intersection",
        ExecutionModel::AnyHitKHR => "any_hit",
        ExecutionModel::ClosestHitKHR => "closest_hit",
        ExecutionModel::MissKHR => "miss",
        ExecutionModel::CallableKHR => "callable",
    })
}
