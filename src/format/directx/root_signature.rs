//! `RTS0`: the root signature, and where a shader does not fit it.

use super::container::{records, unless_all_ones, words};
use super::hlsl::end_of;
use super::resource::Allowance;
use crate::bytes::{Error, Reader, Result};
use crate::model::{
    Binding, Buffer, DescriptorRange, Module, RegisterClass, Remark, RootParameter,
    RootParameterKind, RootSignature, RootSource, StaticSampler, Text,
};

/// By `D3D12_SHADER_VISIBILITY`, each with its `DENY_…_SHADER_ROOT_ACCESS` flag.
const VISIBILITIES: [(&str, u32); 8] = [
    ("all", 0),
    ("vertex", 0x2),
    ("tess_control", 0x4),
    ("tess_evaluation", 0x8),
    ("geometry", 0x10),
    ("fragment", 0x20),
    ("task", 0x100),
    ("mesh", 0x200),
];
/// By `D3D12_DESCRIPTOR_RANGE_TYPE`.
pub const CLASSES: [RegisterClass; 4] = [
    RegisterClass::ShaderResource,
    RegisterClass::UnorderedAccess,
    RegisterClass::ConstantBuffer,
    RegisterClass::Sampler,
];
const PARAMETER_SIZE: u32 = 12;
/// Where a static sampler's register, space and visibility are.
const SAMPLER_PLACE: u64 = 40;
/// Each binding is held against every range, and no true shader has this many of both.
const MOST_COMPARISONS: usize = 10_000_000;

pub fn read(part: Reader<'_>) -> Result<RootSignature> {
    let [
        version,
        parameter_count,
        parameters,
        sampler_count,
        samplers,
        flags,
    ] = words(&mut part.ahead(0)?)?;
    let (range_size, sampler_size) = match version {
        1 => (20, 52),
        2 => (24, 52),
        3 => (24, 56),
        _ => {
            let message = format!("version {version} is not known");
            return Err(Error::unsupported(message).at(part.offset()));
        }
    };
    let denied = VISIBILITIES.iter().filter(|(_, flag)| flags & flag != 0);
    let mut signature = RootSignature {
        version: format!("1.{}", version - 1),
        denied_stages: denied.map(|&(stage, _)| stage.into()).collect(),
        parameters: Vec::new(),
        static_samplers: Vec::new(),
    };
    let mut allowance = Allowance::new();
    let table = [parameter_count, parameters];
    for record in records(part, "parameters", table, PARAMETER_SIZE)? {
        allowance.claim_item()?;
        let parameter = parameter(part, record, range_size, &mut allowance)?;
        signature.parameters.push(parameter);
    }
    for record in records(part, "samplers", [sampler_count, samplers], sampler_size)? {
        let [binding, set, stages] = words(&mut record.ahead(SAMPLER_PLACE)?)?;
        signature.static_samplers.push(StaticSampler {
            visibility: visibility(stages, record)?,
            set,
            binding,
        });
    }
    Ok(signature)
}

fn visibility(number: u32, record: Reader<'_>) -> Result<Text> {
    match VISIBILITIES.get(number as usize) {
        Some(&(stage, _)) => Ok(stage.into()),
        None => Err(record.damaged(format_args!("no stage has the number {number}"))),
    }
}

fn parameter(
    part: Reader<'_>,
    mut record: Reader<'_>,
    range_size: u32,
    allowance: &mut Allowance,
) -> Result<RootParameter> {
    let [kind, stages, body] = words(&mut record)?;
    let mut body = part.ahead(body.into())?;
    let mut parameter = RootParameter {
        visibility: visibility(stages, record)?,
        ..RootParameter::default()
    };
    let (kind, class) = match kind {
        0 => {
            for range in records(part, "ranges", words(&mut body)?, range_size)? {
                allowance.claim_item()?;
                parameter.ranges.push(descriptor_range(range, range_size)?);
            }
            return Ok(parameter);
        }
        1 => (RootParameterKind::Constants, RegisterClass::ConstantBuffer),
        2 => (RootParameterKind::Descriptor, RegisterClass::ConstantBuffer),
        3 => (RootParameterKind::Descriptor, RegisterClass::ShaderResource),
        4 => (
            RootParameterKind::Descriptor,
            RegisterClass::UnorderedAccess,
        ),
        _ => return Err(record.damaged(format_args!("no parameter has the type {kind}"))),
    };
    parameter.kind = kind;
    parameter.register_class = Some(class);
    parameter.binding = Some(body.u32()?);
    parameter.set = Some(body.u32()?);
    if kind == RootParameterKind::Constants {
        parameter.size = Some(4 * u64::from(body.u32()?));
    }
    Ok(parameter)
}

fn descriptor_range(record: Reader<'_>, size: u32) -> Result<DescriptorRange> {
    let [class, count, binding, set] = words(&mut record.ahead(0)?)?;
    let Some(&register_class) = CLASSES.get(class as usize) else {
        return Err(record.damaged(format_args!("no range has the type {class}")));
    };
    Ok(DescriptorRange {
        register_class,
        set,
        binding,
        count: unless_all_ones(count),
        offset: unless_all_ones(record.ahead(u64::from(size) - 4)?.u32()?),
    })
}

/// Says where the shader binds something that its root signature does not give it.
pub fn add_remarks(module: &mut Module) {
    let (Some(signature), [kernel]) = (&module.root_signature, module.kernels.as_slice()) else {
        return;
    };
    let entries = signature.entries().count() + module.constant_buffers.len();
    if entries.saturating_mul(module.bindings.len()) > MOST_COMPARISONS {
        let text = "The root signature is too large to hold against the bindings.";
        return module.remarks.push(Remark::note(text));
    }
    let stage = kernel.stage.as_deref().unwrap_or_default();
    for binding in &module.bindings {
        let Some(point) = binding.point() else {
            continue;
        };
        let title = match &binding.name {
            Some(name) => format!("{name} ({point})"),
            None => point.to_string(),
        };
        let mut buffers = module.constant_buffers.iter();
        let buffer = buffers.find(|buffer| buffer.point() == Some(point));
        module.remarks.extend(match signature.source_of(binding, stage) {
            Some(source) => misfit(signature, source, binding, buffer, &title),
            None => Some(Remark::disagreement(format!(
                "The shader binds {title}, which its root signature does not give this stage in \
                 full. Direct3D 12 refuses such a pipeline."
            ))),
        });
    }
}

fn misfit(
    signature: &RootSignature,
    source: RootSource,
    binding: &Binding,
    buffer: Option<&Buffer>,
    title: &str,
) -> Option<Remark> {
    let RootSource::Parameter(index, kind) = source else {
        return None;
    };
    let needs_table = matches!(
        &*binding.kind,
        "texture" | "typed_buffer" | "feedback_texture"
    );
    if kind == RootParameterKind::Descriptor && needs_table {
        return Some(Remark::disagreement(format!(
            "The root signature gives {title} as a root descriptor, but a {} needs a table.",
            binding.kind.replace('_', " ")
        )));
    }
    let given = signature.parameters.get(index)?.size?;
    let used = buffer?.members.iter();
    let used = used.filter(|member| member.used == Some(true));
    let end = used.map(end_of).max().filter(|&end| end > given)?;
    Some(Remark::note(format!(
        "The root constants for {title} are {given} bytes, and the members in use reach to {end}. \
         What the shader reads past the constants is undefined."
    )))
}
