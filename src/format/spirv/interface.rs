//! The inputs and outputs of a shader stage.

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use super::decorations::Decorated;
use super::grammar::label;
use super::locations::{self, Repeat};
use super::program::{EntryPoint, Global};
use super::spelling::array_suffix;
use super::stream::Id;
use super::types::{Shape, Struct, Type};
use super::{Describer, calls};
use crate::bytes::Result;
use crate::model::{Kernel, Rate, StageVariable};

/// A location holds four components of 32 bits.
const LOCATION_SIZE: u64 = 16;

/// For each input and output but the lone built-ins, the entry points whose code names it.
pub type InterfaceUsers = FxHashMap<Id, Vec<usize>>;

impl Describer<'_> {
    pub(super) fn interface_users(&self) -> Result<InterfaceUsers> {
        let is_wanted = |global: &Global| {
            matches!(
                global.storage,
                Some(StorageClass::Input | StorageClass::Output)
            ) && !self.program.decorations.has(global.id, Decoration::BuiltIn)
        };
        let globals = self.program.globals().filter(is_wanted);
        let ids: Vec<_> = globals.map(|global| global.id).collect();
        let users = calls::users(self.program, &ids)?;
        Ok(ids.into_iter().zip(users).collect())
    }

    pub(super) fn add_interface(
        &self,
        index: usize,
        entry_point: EntryPoint<'_>,
        users: &InterfaceUsers,
        kernel: &mut Kernel,
    ) -> Result<()> {
        for id in entry_point.interface() {
            let Some(variable) = self.program.defined_as(id, Op::Variable) else {
                continue;
            };
            let global = self.program.global(variable);
            let variables = match global.storage {
                Some(StorageClass::Input) => &mut kernel.inputs,
                Some(StorageClass::Output) => &mut kernel.outputs,
                _ => continue,
            };
            let is_unnamed = |users: &Vec<usize>| users.binary_search(&index).is_err();
            let unused = global.initializer.is_none() && users.get(&id).is_some_and(is_unnamed);
            for variable in self.stage_variables(global, entry_point.model())? {
                variables.push(StageVariable { unused, ..variable });
            }
        }
        // Built-ins have no location, and go last.
        for variables in [&mut kernel.inputs, &mut kernel.outputs] {
            variables.sort_by_key(|variable| {
                (
                    variable.location.is_none(),
                    variable.location,
                    variable.component,
                )
            });
        }
        Ok(())
    }

    fn stage_variables(&self, global: Global, model: u32) -> Result<Vec<StageVariable>> {
        let Some(content) = global.content.and_then(|id| self.resolve(id)) else {
            return Ok(Vec::new());
        };
        let mut whole = self.stage_variable(global.id.into(), &content)?;
        let one_value = match content.as_array() {
            Some(array) if self.is_arrayed(global, model, &content) => &array.element,
            _ => &content,
        };
        whole.specialized = one_value.is_specialized;
        let element = content.innermost();
        let is_block = self.program.decorations.has(element.id, Decoration::Block);
        if let Some(block) = element.as_struct().filter(|_| is_block) {
            let repeat = self.repeat(one_value)?;
            return self.block_variables(&whole, &array_suffix(&content), block, repeat);
        }
        if whole.built_in.is_none() {
            whole.vectors = locations::vectors(self.program, one_value, Some(Repeat::ONCE))?;
        }
        Ok(vec![whole])
    }

    /// Whether the outermost array has an element for each vertex or primitive. Those elements all
    /// have the same locations.
    fn is_arrayed(&self, global: Global, model: u32, content: &Type) -> bool {
        let decorations = &self.program.decorations;
        let has = |decoration| {
            let mut fields = content.innermost().fields().iter();
            decorations.has(global.id, decoration)
                || fields.any(|field| decorations.has(field.member, decoration))
        };
        let is_input = global.storage == Some(StorageClass::Input);
        match ExecutionModel::from_u32(model) {
            Some(ExecutionModel::TessellationControl) => !has(Decoration::Patch),
            Some(ExecutionModel::TessellationEvaluation) => is_input && !has(Decoration::Patch),
            Some(ExecutionModel::Geometry) => is_input,
            Some(ExecutionModel::MeshEXT | ExecutionModel::MeshNV) => !is_input,
            Some(ExecutionModel::Fragment) => has(Decoration::PerVertexKHR),
            _ => false,
        }
    }

    /// How a block's members repeat in an array of such blocks. `None` if a length is not known.
    fn repeat(&self, blocks: &Type) -> Result<Option<Repeat>> {
        if blocks.as_array().is_none() {
            return Ok(Some(Repeat::ONCE));
        }
        let stride = self.location_count(blocks.innermost())?;
        let known = blocks.element_count().zip(stride);
        Ok(known.map(|(count, stride)| Repeat { count, stride }))
    }

    /// A variable for each member. A member without a location follows the one before it.
    fn block_variables(
        &self,
        whole: &StageVariable,
        suffix: &str,
        block: &Struct,
        repeat: Option<Repeat>,
    ) -> Result<Vec<StageVariable>> {
        let mut next_location = whole.location;
        let mut variables = Vec::new();
        for (index, field) in block.fields.iter().enumerate() {
            let mut variable = self.stage_variable(field.member, &field.content)?;
            variable.in_block = true;
            variable.rate = variable.rate.or(whole.rate);
            if let Some(instance) = &whole.name {
                self.program.spend_on_many(instance.len())?;
                let member = variable.name.unwrap_or_else(|| format!("_m{index}"));
                variable.name = Some(format!("{instance}{suffix}.{member}"));
            }
            if variable.built_in.is_none() {
                variable.location = variable.location.or(next_location);
                variable.vectors = locations::vectors(self.program, &field.content, repeat)?;
                variable.specialized = whole.specialized;
                let count = self
                    .location_count(&field.content)?
                    .and_then(|count| u32::try_from(count).ok());
                next_location = variable
                    .location
                    .zip(count)
                    .and_then(|(first, count)| first.checked_add(count));
            }
            variables.push(variable);
        }
        Ok(variables)
    }

    fn stage_variable(&self, target: Decorated, content: &Type) -> Result<StageVariable> {
        self.program.spend(1)?;
        let recorded = |decoration| self.program.decorations.get(target, decoration);
        let rate = match recorded(Decoration::Patch) {
            Some(_) => Some(Rate::Patch),
            None => recorded(Decoration::PerPrimitiveEXT).map(|_| Rate::Primitive),
        };
        Ok(StageVariable {
            name: self.program.owned_name(target),
            type_name: Some(self.type_name(content)),
            location: recorded(Decoration::Location),
            component: recorded(Decoration::Component),
            built_in: recorded(Decoration::BuiltIn)
                .map(|number| label(number, BuiltIn::from_u32).into()),
            rate,
            ..StageVariable::default()
        })
    }

    fn location_count(&self, content: &Type) -> Result<Option<u64>> {
        self.program.spend(1)?;
        let of_vector =
            |size: u64, components: u64| size.saturating_mul(components).div_ceil(LOCATION_SIZE);
        Ok(match &content.shape {
            Shape::Vector(number, count) => Some(of_vector(number.size(), *count)),
            Shape::Matrix {
                number,
                rows,
                columns,
            } => of_vector(number.size(), *rows).checked_mul(*columns),
            Shape::Array(array) => self
                .location_count(&array.element)?
                .and_then(|each| each.checked_mul(array.length?)),
            Shape::Struct(structure) => {
                let mut total = Some(0);
                for field in &structure.fields {
                    let count = self.location_count(&field.content)?;
                    total = total.and_then(|total| count?.checked_add(total));
                }
                total
            }
            _ => Some(1),
        })
    }
}
