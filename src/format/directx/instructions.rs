//! The declarations among DXBC's instructions: the group, and the bindings of a stripped shader.

use super::container::{Program, words};
use super::handover;
use super::hlsl::REGISTER;
use super::resource::{Allowance, Kind, Resource, TEXTURES};
use crate::bytes::{Reader, Result};
use crate::model::{Handover, Kernel, RegisterClass};

const CUSTOM_DATA: u32 = 53;
const TYPED_RESOURCE: u32 = 88;
const CONSTANT_BUFFER: u32 = 89;
const SAMPLER: u32 = 90;
const THREAD_GROUP: u32 = 155;
const TYPED_UAV: u32 = 156;
const RAW_UAV: u32 = 157;
const STRUCTURED_UAV: u32 = 158;
const RAW_SHARED: u32 = 159;
const STRUCTURED_SHARED: u32 = 160;
const RAW_RESOURCE: u32 = 161;
const STRUCTURED_RESOURCE: u32 = 162;

/// The return type "mixed" for all four components, which only a `tbuffer` has.
const MIXED: u32 = 0x6666;

/// Gives the kernel its group's size and shared memory, and returns the resources without names.
pub fn read(program: &Program<'_>, kernel: &mut Kernel) -> Result<Vec<Resource>> {
    let mut part = program.part;
    let [_version, length] = words(&mut part)?;
    let mut code = part.split(4 * u64::from(length).saturating_sub(2))?;
    let mut allowance = Allowance::new();
    let mut resources = Vec::new();
    let mut shared_bytes = 0_u64;
    let mut stated = Handover::default();
    while !code.is_empty() {
        let (token, mut operands) = next_instruction(&mut code)?;
        handover::declare(&mut stated, opcode(token), token);
        match opcode(token) {
            THREAD_GROUP => {
                kernel.required_workgroup_size = Some(words(&mut operands)?.map(u64::from));
            }
            RAW_SHARED => {
                let [_, _, bytes] = words(&mut operands)?;
                shared_bytes = shared_bytes.saturating_add(bytes.into());
            }
            STRUCTURED_SHARED => {
                let [_, _, stride, count] = words(&mut operands)?;
                shared_bytes = shared_bytes.saturating_add(u64::from(stride) * u64::from(count));
            }
            _ => {
                if let Some(resource) = declared(token, operands, program.model >= (5, 1))? {
                    allowance.claim_item()?;
                    resources.push(resource);
                }
            }
        }
    }
    kernel.resources.shared_bytes = program.has_workgroups().then_some(shared_bytes);
    kernel.set_handover(stated);
    Ok(resources)
}

fn opcode(token: u32) -> u32 {
    token & 0x7ff
}

/// The first word, and the words after it.
fn next_instruction<'a>(code: &mut Reader<'a>) -> Result<(u32, Reader<'a>)> {
    let token = code.u32()?;
    let length = match opcode(token) {
        CUSTOM_DATA => code.ahead(0)?.u32()?,
        _ => (token >> 24) & 0x7f,
    };
    match length.checked_sub(1) {
        Some(rest) => Ok((token, code.split(4 * u64::from(rest))?)),
        None => Err(code.damaged("an instruction has no length")),
    }
}

fn declared(token: u32, mut operands: Reader<'_>, has_spaces: bool) -> Result<Option<Resource>> {
    use RegisterClass::{ConstantBuffer, Sampler, ShaderResource, UnorderedAccess};
    let typed = match (token >> 11) & 0x1f {
        0 => Kind::Unknown,
        1 => Kind::Typed,
        dimension => Kind::Texture(TEXTURES.get(dimension as usize - 2).copied()),
    };
    let (class, kind) = match opcode(token) {
        CONSTANT_BUFFER => (ConstantBuffer, Kind::ConstantBuffer),
        SAMPLER => (Sampler, Kind::Sampler),
        TYPED_RESOURCE => (ShaderResource, typed),
        RAW_RESOURCE => (ShaderResource, Kind::Raw),
        STRUCTURED_RESOURCE => (ShaderResource, Kind::Structured),
        TYPED_UAV => (UnorderedAccess, typed),
        RAW_UAV => (UnorderedAccess, Kind::Raw),
        STRUCTURED_UAV => (UnorderedAccess, Kind::Structured),
        _ => return Ok(None),
    };
    let [_operand, register] = words(&mut operands)?;
    let [first, last] = match has_spaces {
        true => words(&mut operands)?,
        false => [register; 2],
    };
    let extra = match kind {
        Kind::Sampler | Kind::Raw => 0,
        _ => operands.u32()?,
    };
    let space = if has_spaces { operands.u32()? } else { 0 };
    let mut resource = Resource::new(class, kind, space, first).up_to(last);
    match kind {
        Kind::ConstantBuffer if extra > 0 => {
            resource.size = Some(u64::from(extra) * REGISTER);
            resource.size_is_minimum = true;
        }
        Kind::Structured => resource.size = Some(extra.into()),
        Kind::Typed if extra == MIXED => resource.kind = Kind::TextureBuffer,
        _ => {}
    }
    Ok(Some(resource))
}
