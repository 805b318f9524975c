//! What a host program relies on in a kernel, in a form that two builds can be compared by.

use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::extent::major_order;
use super::workgroup::WorkgroupSize;
use crate::model::{
    Arg, ArgKind, BindPoint, Binding, Buffer, BufferKind, Format, Kernel, Member, Module,
    NameOrigin, Scalar, ScalarKind, SpecConstant, words,
};

/// Limits a module's capabilities and specialisation constants, as every kernel gets a copy.
const MOST_PROPERTIES: usize = 256;

words! {
    /// What a type is, in terms that do not depend on where its name came from.
    TypeClass {
        /// Passed by value; nothing more is known.
        Value = "a value",
        Integer = "an integer",
        Float = "floating-point",
        Pointer = "a pointer",
        Handle = "an image, sampler, pipe or queue",
    }
}

/// An argument, a buffer, or a member of either. What is absent on one side is not compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Declaration {
    pub facts: Facts,
    pub members: Vec<Declaration>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Facts {
    pub name: Option<String>,
    pub offset: Option<u64>,
    pub size: Option<u64>,
    pub class: Option<TypeClass>,
    pub type_name: Option<String>,
    /// Strides, bit positions, or where it is bound.
    pub shape: Option<String>,
    pub pointee_stride: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Outline {
    pub args: Vec<Declaration>,
    /// Type names are comparable only if they have the same origin.
    pub names_from: Option<NameOrigin>,
    /// Its [blocks](blocks_of), then the other descriptors that it uses.
    pub buffers: Vec<Declaration>,
    /// What else a host must know, in words and sorted. A change here never fails the gate.
    pub properties: Vec<String>,
    /// Kept apart from `sgpr_spills`, so that fewer of one cannot hide more of the other.
    pub vgpr_spills: Option<u64>,
    pub sgpr_spills: Option<u64>,
    pub dynamic_stack: Option<bool>,
    /// The workgroup size that a launch must have, unless the application can specialise it.
    pub required_size: Option<[u64; 3]>,
    pub cluster_size: Option<[u64; 3]>,
    /// Its format would record a launch bound, and it has none.
    pub is_unbounded: bool,
}

/// All that a comparison needs from one module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outlines {
    /// Each once, since many kernels share one.
    distinct: Vec<Outline>,
    /// For each kernel, an index into `distinct`.
    by_kernel: Vec<usize>,
    /// The variables of its banks and data sections.
    pub variables: Vec<Declaration>,
}

impl Outlines {
    pub fn of(module: &Module) -> Self {
        let mut numbers = rustc_hash::FxHashMap::default();
        let mut by_kernel = Vec::with_capacity(module.kernels.len());
        for (index, kernel) in module.kernels.iter().enumerate() {
            let next = numbers.len();
            let outline = Outline::of(module, index, kernel);
            by_kernel.push(*numbers.entry(outline).or_insert(next));
        }
        let mut distinct: Vec<_> = numbers.into_iter().collect();
        distinct.sort_by_key(|(_, number)| *number);
        let variables = variables_of(module).map(|(_, variable)| variable).collect();
        Self {
            distinct: distinct.into_iter().map(|(outline, _)| outline).collect(),
            by_kernel,
            variables,
        }
    }

    /// Returns an outline for each kernel, and the variables. `share` interns an outline.
    pub fn unpack(
        self,
        share: impl FnMut(Outline) -> Arc<Outline>,
    ) -> (Vec<Arc<Outline>>, Vec<Declaration>) {
        let distinct: Vec<_> = self.distinct.into_iter().map(share).collect();
        (
            self.by_kernel
                .iter()
                .map(|&number| distinct[number].clone())
                .collect(),
            self.variables,
        )
    }
}

impl Outline {
    /// `index` is the kernel's place in the module.
    pub fn of(module: &Module, index: usize, kernel: &Kernel) -> Self {
        let mut args: Vec<_> = kernel.args.iter().map(argument).collect();
        // Last first, so that an argument in pieces keeps the offset of its first.
        let slots = kernel
            .payload
            .iter()
            .flat_map(|payload| payload.slots.iter().rev());
        for slot in slots.filter(|slot| slot.implicit.is_none()) {
            if let Some(Declaration { facts, .. }) = slot.arg.and_then(|arg| args.get_mut(arg)) {
                facts.offset = Some(slot.offset);
                if facts.size.is_none() && slot.source_offset.is_none() {
                    facts.size = Some(slot.size);
                }
            }
        }
        let is_other =
            |binding: &&Binding| !binding.has_block() && binding.used_by.contains(&index);
        let resources = &kernel.resources;
        Self {
            args,
            names_from: kernel.names_from,
            buffers: blocks_of(module, index)
                .map(block)
                .chain(module.bindings.iter().filter(is_other).map(descriptor))
                .collect(),
            properties: properties(module, kernel),
            vgpr_spills: resources.vgpr_spills,
            sgpr_spills: resources.sgpr_spills,
            dynamic_stack: dynamic_stack(module, kernel),
            required_size: WorkgroupSize::of(kernel)
                .filter(|size| !size.is_specialized())
                .map(|size| size.extent),
            cluster_size: kernel.cluster_size,
            is_unbounded: kernel.max_workgroup_size.is_none()
                && matches!(module.format, Format::Cubin | Format::Ptx | Format::Spirv),
        }
    }
}

/// Cubins and zebins mark only the kernels that have a dynamic stack. AMD's code objects before
/// version 5 may have one without a mark.
fn dynamic_stack(module: &Module, kernel: &Kernel) -> Option<bool> {
    let resources = &kernel.resources;
    let would_be_marked =
        matches!(module.format, Format::Cubin | Format::Zebin) && resources.scratch_bytes.is_some();
    resources.dynamic_stack.or(would_be_marked.then_some(false))
}

/// The blocks that the module's kernel of this index uses.
pub fn blocks_of(module: &Module, kernel: usize) -> impl Iterator<Item = &Buffer> {
    let buffers = module.constant_buffers.iter();
    buffers.filter(move |buffer| is_block(buffer) && buffer.is_used_by(kernel))
}

/// The variables of the module's banks and data sections, each with its buffer.
pub fn variables_of(module: &Module) -> impl Iterator<Item = (&Buffer, Declaration)> {
    let buffers = module.constant_buffers.iter();
    buffers
        .filter(|buffer| !is_block(buffer))
        .flat_map(|buffer| std::iter::repeat(buffer).zip(variables(buffer)))
}

fn properties(module: &Module, kernel: &Kernel) -> Vec<String> {
    let mut properties = Vec::new();
    if let Some(size) = WorkgroupSize::of(kernel).filter(|size| size.is_specialized()) {
        let [x, y, z] = size.extent;
        properties.push(format!("has workgroups of {x} × {y} × {z} by default"));
    }
    for _ in module.spirv_version.iter().chain(&module.ptx_version) {
        properties.push(format!("uses {}", module.format_with_version()));
    }
    let needs = module.device_needs.iter().map(|need| &need.feature);
    for name in module
        .capabilities
        .iter()
        .chain(needs)
        .unique()
        .take(MOST_PROPERTIES)
    {
        properties.push(format!("needs {name}"));
    }
    for constant in module.spec_constants.iter().take(MOST_PROPERTIES) {
        let type_name = constant.type_name.as_deref().unwrap_or_default();
        let SpecConstant { default, id, .. } = constant;
        properties.push(format!(
            "has {type_name} = {default} as specialisation constant {id}"
        ));
    }
    for (direction, variables) in [
        ("input", &kernel.inputs),
        ("output", &kernel.outputs),
        ("patch constant", &kernel.patch_constants),
    ] {
        for variable in variables {
            if let Some(location) = variable.location {
                let type_name = variable.type_name.as_deref().unwrap_or_default();
                let place = match variable.register() {
                    Some(register) => format!("{} in register {register}", variable.label()),
                    None => location.to_string(),
                };
                properties.push(format!("has {type_name} as {direction} {place}"));
            }
        }
    }
    let root = module.root_signature.iter();
    for entry in root.flat_map(|root| root.entries()).take(MOST_PROPERTIES) {
        let source = entry.source;
        let registers = entry.registers();
        properties.push(format!(
            "has {source} for {registers} in its root signature"
        ));
    }
    for uniform in module.uniforms.iter().take(MOST_PROPERTIES) {
        if let Some(location) = uniform.location {
            let type_name = uniform.type_name.as_deref().unwrap_or_default();
            properties.push(format!("has {type_name} as uniform {location}"));
        }
    }
    properties.sort();
    properties
}

/// For a format that records OpenCL's name for a type, and no more.
fn class_by_name(type_name: &str) -> Option<TypeClass> {
    match type_name
        .trim_end_matches(|letter: char| letter.is_ascii_digit())
        .trim_start_matches('u')
    {
        "half" | "float" | "double" => Some(TypeClass::Float),
        "char" | "short" | "int" | "long" => Some(TypeClass::Integer),
        _ => None,
    }
}

fn is_block(buffer: &Buffer) -> bool {
    use BufferKind::{PushConstant, Reference, ShaderRecord, Storage, Uniform};
    matches!(
        buffer.kind,
        Uniform | Storage | PushConstant | ShaderRecord | Reference
    )
}

fn class(scalar: Scalar) -> Option<TypeClass> {
    match scalar.kind {
        ScalarKind::Signed | ScalarKind::Unsigned | ScalarKind::Bool => Some(TypeClass::Integer),
        ScalarKind::Float => Some(TypeClass::Float),
        ScalarKind::Pointer => Some(TypeClass::Pointer),
        ScalarKind::Bits => None,
    }
}

fn argument(arg: &Arg) -> Declaration {
    let class = match arg.kind {
        // PTX spells an unmarked pointer as an integer.
        None => arg
            .scalar
            .and_then(class)
            .filter(|&class| class != TypeClass::Integer || arg.size < Some(8)),
        Some(ArgKind::Value) => arg
            .scalar
            .and_then(class)
            .or_else(|| class_by_name(arg.type_name.as_deref()?))
            .or(Some(TypeClass::Value)),
        Some(ArgKind::Pointer) => Some(TypeClass::Pointer),
        Some(_) => Some(TypeClass::Handle),
    };
    let mapping = arg.mapping.as_ref();
    let shape = match mapping {
        Some(mapping) => Some(binding_text(
            &mapping.passed_as,
            BindPoint::of(None, mapping.set, mapping.binding),
        )),
        None if class == Some(TypeClass::Handle) => arg.access.map(|access| access.to_string()),
        None => None,
    };
    let offset = mapping.and_then(|mapping| mapping.offset);
    let facts = Facts {
        name: arg.name.clone(),
        offset,
        size: arg.size,
        class,
        type_name: arg.type_name.clone(),
        shape,
        pointee_stride: None,
    };
    Declaration {
        facts,
        members: arg.members.iter().map(member).collect(),
    }
}

fn member(member: &Member) -> Declaration {
    let mut shape = Vec::new();
    for dimension in &member.dimensions {
        shape.push(format!("stride {}", dimension.stride));
    }
    if let Some(stride) = member.matrix_stride {
        shape.push(format!(
            "{}-major with stride {stride}",
            major_order(member)
        ));
    }
    if let Some(bits) = member.bit_size {
        shape.push(format!(
            "{bits} bits from bit {}",
            member.bit_offset.unwrap_or(0)
        ));
    }
    let facts = Facts {
        name: member.name.clone(),
        offset: Some(member.offset),
        size: member.size,
        class: member.scalar.and_then(class),
        type_name: None,
        shape: Some(shape.join(", ")),
        pointee_stride: member.pointee_stride,
    };
    Declaration {
        facts,
        members: member.members.iter().map(self::member).collect(),
    }
}

fn binding_text(kind: &str, point: Option<BindPoint>) -> String {
    let kind = kind.replace('_', " ");
    match point {
        Some(point) => format!("{kind} at {point}"),
        None => kind,
    }
}

fn block(buffer: &Buffer) -> Declaration {
    let facts = Facts {
        name: buffer.name.clone().or_else(|| buffer.type_name.clone()),
        size: buffer.size.filter(|_| !buffer.size_is_minimum),
        shape: Some(binding_text(&buffer.kind_title(), buffer.point())),
        ..Facts::default()
    };
    Declaration {
        facts,
        members: buffer.members.iter().map(member).collect(),
    }
}

fn descriptor(binding: &Binding) -> Declaration {
    let mut shape = binding_text(&binding.kind, binding.point());
    if let Some(count) = binding.count
        && count != 1
    {
        shape += &format!(" ({count})");
    }
    if let Some(type_name) = binding
        .type_name
        .as_deref()
        .or(binding.dimension.as_deref())
    {
        shape += &format!(", {type_name}");
    }
    let facts = Facts {
        name: binding.name.clone(),
        shape: Some(shape),
        ..Facts::default()
    };
    Declaration {
        facts,
        members: Vec::new(),
    }
}

/// The variables that the source declares in a bank or a data section.
fn variables(buffer: &Buffer) -> Vec<Declaration> {
    let declared = buffer.members.iter().filter(|member| !member.implicit);
    let mut variables: Vec<_> = declared.map(member).collect();
    if buffer.kind == BufferKind::Data {
        let is_one_variable = match variables.as_slice() {
            [] => true,
            [only] => only.facts.name.is_none(),
            _ => false,
        };
        if is_one_variable {
            let facts = Facts {
                name: buffer.name.clone(),
                size: buffer.size,
                ..Facts::default()
            };
            variables = vec![Declaration {
                facts,
                members: Vec::new(),
            }];
        }
        // A data section also holds other things, so an offset in it means nothing to a host.
        for variable in &mut variables {
            variable.facts.offset = None;
        }
    }
    variables.retain(|variable| variable.facts.name.as_deref().is_some_and(is_from_source));
    variables
}

/// Compilers name their own literals and tables with a leading `.`, `$` or `__`.
fn is_from_source(name: &str) -> bool {
    !name.starts_with(['.', '$']) && !name.starts_with("__")
}
