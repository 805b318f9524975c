//! `RDEF`: fxc's record of the bindings, and of each buffer's variables and their types.

use rustc_hash::FxHashMap;

use super::Contents;
use super::container::{Program, records, unless_all_ones, words};
use super::hlsl::{Number, Packing, Shape};
use super::resource::{Allowance, Kind, Resource};
use crate::bytes::{Error, Reader, Result, limits};
use crate::format::Context;
use crate::model::{Member, RegisterClass};

/// By `D3D_SRV_DIMENSION`, from 2.
const TEXTURES: [&str; 9] = [
    "1d",
    "1darray",
    "2d",
    "2darray",
    "2dms",
    "2dmsarray",
    "3d",
    "cube",
    "cubearray",
];
/// From shader model 5, the header has the size of each kind of record here.
const SIZES_OFFSET: u64 = 36;
const TYPE_NAME_OFFSET: u64 = 32;
const IS_USED: u32 = 2;
const STRUCT: u16 = 5;

const PATCH_CONSTANT_DOUBT: &str = "fxc does not mark what only a hull shader's patch-constant \
    function reads, so an unmarked member may be in use.";

struct RecordSizes {
    buffer: u32,
    binding: u32,
    variable: u32,
    member: u32,
}

struct Reflection<'a> {
    part: Reader<'a>,
    sizes: RecordSizes,
    has_type_names: bool,
    allowance: Allowance,
}

/// The record of each buffer, by its `D3D_CBUFFER_TYPE` and its name.
type Buffers<'a> = FxHashMap<(u32, String), Reader<'a>>;

pub fn read(
    part: Reader<'_>,
    program: &Program<'_>,
    context: &mut Context<'_>,
) -> Result<Contents> {
    let mut header = part;
    let buffer_table = words(&mut header)?;
    let binding_table = words(&mut header)?;
    let [_version, _flags, producer] = words(&mut header)?;
    let is_model_5 = program.model >= (5, 0);
    let [buffer, binding, variable, _type, member] = match is_model_5 {
        true => words(&mut part.ahead(SIZES_OFFSET)?)?,
        false => [24, 32, 24, 16, 12],
    };
    let mut reflection = Reflection {
        part,
        sizes: RecordSizes {
            buffer,
            binding,
            variable,
            member,
        },
        has_type_names: is_model_5,
        allowance: Allowance::new(),
    };
    let buffers = reflection.buffers(buffer_table)?;
    let mut resources = Vec::new();
    for record in records(part, "bindings", binding_table, reflection.sizes.binding)? {
        let mut resource = reflection.binding(record)?;
        if let Err(error) = reflection.add_layout(&mut resource, &buffers) {
            let name = resource.name.as_deref().unwrap_or("a buffer");
            context.error(error.context(format_args!("the members of {name}")));
        }
        if program.stage() == Some("tess_control") && resource.kind != Kind::Structured {
            resource.unused_doubt = Some(PATCH_CONSTANT_DOUBT.into());
        }
        resources.push(resource);
    }
    Ok(Contents {
        producer: reflection.name(producer)?,
        kernels: Vec::new(),
        resources,
    })
}

/// `layers` for `layers[2]`.
fn without_index(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

impl<'a> Reflection<'a> {
    fn name(&mut self, offset: u32) -> Result<Option<String>> {
        self.allowance.name_at(self.part, offset)
    }

    /// The elements of an array of buffers are alike, so any one stands for all.
    fn buffers(&mut self, table: [u32; 2]) -> Result<Buffers<'a>> {
        let mut buffers = Buffers::default();
        for record in records(self.part, "buffers", table, self.sizes.buffer)? {
            self.allowance.claim_item()?;
            let [name, _, _, _, _, buffer_type] = words(&mut record.ahead(0)?)?;
            let name = self.name(name)?.unwrap_or_default();
            let stem = without_index(&name).to_owned();
            buffers.entry((buffer_type, stem)).or_insert(record);
            buffers.insert((buffer_type, name), record);
        }
        Ok(buffers)
    }

    fn binding(&mut self, mut record: Reader<'_>) -> Result<Resource> {
        use RegisterClass::{ConstantBuffer, Sampler, ShaderResource, UnorderedAccess};
        self.allowance.claim_item()?;
        let [name, input_type, _, dimension, stride, register, count, _] = words(&mut record)?;
        let space = if record.is_empty() { 0 } else { record.u32()? };
        let typed = match dimension {
            0 => Kind::Unknown,
            1 => Kind::Typed,
            _ => Kind::Texture(TEXTURES.get(dimension as usize - 2).copied()),
        };
        // By `D3D_SHADER_INPUT_TYPE`.
        let (class, kind) = match input_type {
            0 => (ConstantBuffer, Kind::ConstantBuffer),
            1 => (ShaderResource, Kind::TextureBuffer),
            2 => (ShaderResource, typed),
            3 => (Sampler, Kind::Sampler),
            4 => (UnorderedAccess, typed),
            5 => (ShaderResource, Kind::Structured),
            6 | 9..=11 => (UnorderedAccess, Kind::Structured),
            7 => (ShaderResource, Kind::Raw),
            8 => (UnorderedAccess, Kind::Raw),
            _ => return Err(record.damaged(format_args!("no binding has the type {input_type}"))),
        };
        Ok(Resource {
            name: self.name(name)?,
            count: unless_all_ones(count).filter(|&count| count > 0),
            size: (kind == Kind::Structured).then_some(stride.into()),
            ..Resource::new(class, kind, space, register)
        })
    }

    fn add_layout(&mut self, resource: &mut Resource, buffers: &Buffers<'_>) -> Result<()> {
        let (buffer_type, packing) = match resource.kind {
            Kind::ConstantBuffer => (0, Packing::Registers),
            Kind::TextureBuffer => (1, Packing::Registers),
            Kind::Structured => (3, Packing::Tight),
            _ => return Ok(()),
        };
        let name = resource.name.as_deref().unwrap_or_default();
        let mut names = [name, without_index(name)].into_iter();
        let Some(record) = names.find_map(|name| buffers.get(&(buffer_type, name.into()))) else {
            return Ok(());
        };
        let [_, count, variables, size] = words(&mut record.ahead(0)?)?;
        resource.size = Some(size.into());
        let mut members = Vec::new();
        let table = [count, variables];
        for record in records(self.part, "variables", table, self.sizes.variable)? {
            members.extend(self.variable(record, without_index(name), packing)?);
        }
        resource.members = members;
        Ok(())
    }

    fn variable(
        &mut self,
        mut record: Reader<'_>,
        buffer_name: &str,
        packing: Packing,
    ) -> Result<Option<Member>> {
        let [name, offset, size, flags, content] = words(&mut record)?;
        let name = self.name(name)?;
        let Some((mut member, length)) = self.element(content, packing, 0)? else {
            return Ok(None);
        };
        // The struct of `ConstantBuffer<T> x[N]` is recorded as an array of one.
        let is_whole_buffer = length == 1 && name.as_deref() == Some(buffer_name);
        if length > 0 && !is_whole_buffer {
            member = packing.array(member, length);
        }
        let computed = member.size.unwrap_or(0);
        if computed > size.into() {
            let name = name.unwrap_or_default();
            let message = format!("{name} has {size} bytes, but its type needs {computed}");
            return Err(Error::damaged(message).at(record.offset()));
        }
        Ok(Some(Member {
            name,
            offset: offset.into(),
            used: (packing == Packing::Registers).then_some(flags & IS_USED != 0),
            ..member
        }))
    }

    /// The type at this offset without its array, and the array's length or 0. `None` for what
    /// takes no bytes: a resource, or a struct of nothing else.
    fn element(&mut self, at: u32, packing: Packing, depth: u64) -> Result<Option<(Member, u64)>> {
        limits::TYPE_DEPTH.check(depth)?;
        self.allowance.claim_item()?;
        let start = self.part.ahead(at.into())?;
        let mut record = start;
        let class = record.u16()?;
        let scalar = record.u16()?;
        let rows = record.u16()?;
        let columns = record.u16()?;
        let length = record.u16()?.into();
        let member_table = [record.u16()?.into(), record.u32()?];
        if class == STRUCT {
            let name_offset = match self.has_type_names {
                true => start.ahead(TYPE_NAME_OFFSET)?.u32()?,
                false => 0,
            };
            let type_name = match name_offset {
                0 => None,
                _ => self.name(name_offset)?,
            };
            let members = self.members(member_table, packing, depth)?;
            let structure = packing.structure(type_name, members);
            return Ok(structure.map(|structure| (structure, length)));
        }
        // By `D3D_SHADER_VARIABLE_CLASS`.
        let shape = match class {
            0 => Shape::Scalar,
            1 => Shape::Vector(columns as u8),
            2 | 3 => Shape::Matrix {
                rows: rows as u8,
                columns: columns as u8,
                is_row_major: class == 2,
            },
            _ => return Ok(None),
        };
        match number(scalar).filter(|_| (1..=4).contains(&rows) && (1..=4).contains(&columns)) {
            Some(number) => Ok(Some((packing.numeric(number, shape), length))),
            None => Err(start.damaged(format_args!(
                "HLSL has no {rows} × {columns} numbers of type {scalar}"
            ))),
        }
    }

    fn members(&mut self, table: [u32; 2], packing: Packing, depth: u64) -> Result<Vec<Member>> {
        let mut members = Vec::new();
        for mut record in records(self.part, "members", table, self.sizes.member)? {
            let [name, content, offset] = words(&mut record)?;
            let member = match self.element(content, packing, depth + 1)? {
                Some((element, 0)) => element,
                Some((element, length)) => packing.array(element, length),
                None => continue,
            };
            members.push(Member {
                name: self.name(name)?,
                offset: offset.into(),
                ..member
            });
        }
        Ok(members)
    }
}

/// By `D3D_SHADER_VARIABLE_TYPE`.
fn number(scalar: u16) -> Option<Number> {
    Some(match scalar {
        1 => Number::BOOL,
        2 => Number::INT,
        3 => Number::FLOAT,
        19 => Number::UINT,
        39 => Number::DOUBLE,
        53 => Number::MIN10FLOAT,
        54 => Number::MIN16FLOAT,
        55 => Number::MIN12INT,
        56 => Number::MIN16INT,
        57 => Number::MIN16UINT,
        _ => return None,
    })
}
