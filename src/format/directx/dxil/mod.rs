//! DXIL: the resources and entry points in the metadata of its bitcode.

mod bitstream;
mod ir;
mod members;
mod runtime;

use self::ir::{Ir, Node};
use self::members::Annotations;
use super::Contents;
use super::container::{Container, Program, stage_of, unless_all_ones, words};
use super::resource::{Allowance, Kind, Resource, TEXTURES};
use super::root_signature::CLASSES;
use crate::bytes::{Error, Reader, Result, limits};
use crate::format::Context;
use crate::model::{Kernel, RegisterClass};

/// Where `DXIL` stands in a part. The bitcode's offset counts from there.
const BITCODE_HEADER: u64 = 8;

// The tags of an entry point.
const GROUP_SIZE: u32 = 4;
const RAY_PAYLOAD_SIZE: u32 = 6;
const RAY_ATTRIBUTE_SIZE: u32 = 7;
const SHADER_KIND: u32 = 8;
const MESH_STATE: u32 = 9;
const AMPLIFICATION_STATE: u32 = 10;
const WAVE_SIZE: u32 = 11;
const WAVE_SIZE_RANGE: u32 = 23;

/// The tag of a structured buffer.
const STRIDE: u32 = 1;

/// Damaged bitcode costs what only it has: the next part that holds any is read in its place, and
/// at last the runtime's own tables.
pub fn read(
    container: &Container<'_>,
    program: &Program<'_>,
    context: &mut Context<'_>,
) -> Contents {
    let mut contents = None;
    for (name, part) in container.bitcode_parts() {
        match read_part(part, program, context) {
            Ok(read) => {
                contents = Some(read);
                break;
            }
            Err(error) => {
                let lost = format!("the names and members in the bitcode ({name}) are lost");
                context.error(error.context(lost).at(part.offset()));
            }
        }
    }
    let has_bitcode = contents.is_some();
    let mut contents = contents.unwrap_or_default();
    let outcome = match (program.is_library(), has_bitcode) {
        (true, _) => runtime::add_functions(container, &mut contents, has_bitcode),
        (false, false) => runtime::add_pipeline_state(container, program, &mut contents),
        (false, true) => Ok(()),
    };
    context.or_report(outcome, "the runtime's tables");
    contents
}

fn read_part(
    part: Reader<'_>,
    program: &Program<'_>,
    context: &mut Context<'_>,
) -> Result<Contents> {
    let header = part.ahead(BITCODE_HEADER)?;
    let [_magic, _version, offset, size] = words(&mut header.ahead(0)?)?;
    let ir = Ir::read(header.ahead(offset.into())?.split(size.into())?)?;
    let mut allowance = Allowance::new();
    let kernels = kernels(&ir, program, &mut allowance)?;
    let annotations = Annotations::of(&ir);
    let mut resources = Vec::new();
    for lists in ir.named("dx.resources").take(1) {
        for (class, list) in CLASSES.into_iter().zip(lists.items()) {
            for record in list.items() {
                let mut resource = resource(class, record, &mut allowance)?;
                if let Err(error) = add_layout(&mut resource, record, &annotations, &mut allowance)
                {
                    let name = resource.name.as_deref().unwrap_or("a buffer");
                    let error = error.context(format_args!("the members of {name}"));
                    context.error(error.at(part.offset()));
                }
                resources.push(resource);
            }
        }
    }
    let producer = ir.named("llvm.ident").find_map(|node| node.at(0).text());
    Ok(Contents {
        producer: producer.map(Into::into),
        kernels,
        resources,
    })
}

/// By `DXIL::ResourceKind`.
fn kind_of(shape: u32) -> Kind {
    match shape {
        1..=9 => Kind::Texture(TEXTURES.get(shape as usize - 1).copied()),
        10 => Kind::Typed,
        11 => Kind::Raw,
        12 => Kind::Structured,
        13 => Kind::ConstantBuffer,
        14 => Kind::Sampler,
        15 => Kind::TextureBuffer,
        16 => Kind::AccelerationStructure,
        17 | 18 => Kind::FeedbackTexture,
        _ => Kind::Unknown,
    }
}

fn resource(class: RegisterClass, record: Node<'_>, allowance: &mut Allowance) -> Result<Resource> {
    allowance.claim_item()?;
    let space = record.at(3).required("a resource's space")?;
    let register = record.at(4).required("a resource's register")?;
    let count = record.at(5).required("a resource's count")?;
    let (kind, size) = match class {
        RegisterClass::Sampler => (Kind::Sampler, None),
        RegisterClass::ConstantBuffer => (Kind::ConstantBuffer, record.at(6).number()),
        RegisterClass::ShaderResource | RegisterClass::UnorderedAccess => {
            let kind = kind_of(record.at(6).required("a resource's shape")?);
            let tags = record.items().next_back();
            let stride = tags.and_then(|tags| tags.tagged(STRIDE)?.number());
            (kind, stride.filter(|_| kind == Kind::Structured))
        }
    };
    Ok(Resource {
        name: allowance.name(record.at(2).text().unwrap_or_default())?,
        count: unless_all_ones(count),
        size: size.map(Into::into),
        ..Resource::new(class, kind, space, register)
    })
}

fn add_layout(
    resource: &mut Resource,
    record: Node<'_>,
    annotations: &Annotations<'_>,
    allowance: &mut Allowance,
) -> Result<()> {
    let Some(content) = annotations.struct_of(record.at(1))? else {
        return Ok(());
    };
    match resource.kind {
        Kind::ConstantBuffer | Kind::TextureBuffer => {
            resource.size = resource.size.or(annotations.size(content));
            resource.members = annotations.variables(content, allowance)?;
        }
        Kind::Structured => {
            let Some(element) = annotations.element(content, allowance)? else {
                return Ok(());
            };
            // The offsets are worked out, and the stride is the one check on them.
            if let Some((size, stride)) = element.size.zip(resource.size)
                && size != stride
            {
                return Err(Error::unsupported(format_args!(
                    "they add up to {size} bytes, but the stride is {stride}"
                )));
            }
            resource.members = vec![element];
        }
        _ => {}
    }
    Ok(())
}

fn kernels(ir: &Ir, program: &Program<'_>, allowance: &mut Allowance) -> Result<Vec<Kernel>> {
    let mut kernels = Vec::new();
    for entry in ir.named("dx.entryPoints") {
        // A library's nameless entry only lists its resources.
        let name = allowance.name(entry.at(1).text().unwrap_or_default())?;
        let mut kernel = match name {
            Some(name) => Kernel {
                name,
                ..Kernel::default()
            },
            None if program.is_library() => continue,
            None => program.unnamed_kernel(),
        };
        let tags = entry.at(4);
        add_properties(&mut kernel, tags);
        kernel.stage = match tags.tagged(SHADER_KIND).and_then(Node::number) {
            Some(kind) => stage_of(kind).map(Into::into),
            None => program.stage().map(Into::into),
        };
        kernel.resources.shared_bytes = program.has_workgroups().then(|| ir.shared_bytes());
        kernels.push(kernel);
        limits::KERNELS.check(kernels.len() as u64)?;
        if !program.is_library() {
            return Ok(kernels);
        }
    }
    match program.is_library() {
        true => Ok(kernels),
        false => Err(Error::damaged("it lists no entry point")),
    }
}

fn add_properties(kernel: &mut Kernel, tags: Node<'_>) {
    let number = |node: Node<'_>| node.number().map(u64::from);
    let state = tags.tagged(MESH_STATE).or(tags.tagged(AMPLIFICATION_STATE));
    let group = tags.tagged(GROUP_SIZE).or(state.map(|state| state.at(0)));
    kernel.required_workgroup_size = group.and_then(|group| {
        let [x, y, z] = [0, 1, 2].map(|axis| number(group.at(axis)));
        Some([x?, y?, z?])
    });
    kernel.ray_payload_size = tags.tagged(RAY_PAYLOAD_SIZE).and_then(number);
    kernel.ray_attribute_size = tags.tagged(RAY_ATTRIBUTE_SIZE).and_then(number);
    if let Some(wave) = tags.tagged(WAVE_SIZE_RANGE).or(tags.tagged(WAVE_SIZE)) {
        let least = number(wave.at(0));
        match number(wave.at(1)) {
            Some(most @ 1..) => kernel.subgroup_size_range = least.map(|least| [least, most]),
            _ => kernel.resources.subgroup_size = least,
        }
    }
}
