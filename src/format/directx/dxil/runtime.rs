//! The tables that Direct3D's runtime reads in place of the bitcode: `RDAT` for a library, and
//! `PSV0` for any other shader.

use rustc_hash::FxHashMap;

use super::kind_of;
use crate::bytes::{Reader, Result, limits};
use crate::format::directx::Contents;
use crate::format::directx::container::{
    Container, Program, records, stage_of, unless_all_ones, words,
};
use crate::format::directx::resource::{Allowance, Kind, Resource};
use crate::model::{Kernel, RegisterClass};

// The pieces of `RDAT`.
const STRINGS: u32 = 1;
const INDEX_LISTS: u32 = 2;
const RESOURCES: u32 = 3;
const FUNCTIONS: u32 = 4;
const RESOURCE_NAME_OFFSET: u64 = 24;

/// Where `PSVRuntimeInfo2` has the group's size.
const GROUP_SIZE_OFFSET: u64 = 36;

/// A function of a library.
struct Function {
    mangled_name: String,
    name: String,
    kind: u32,
    /// The names of its resources, sorted.
    uses: Vec<String>,
}

/// Gives a library's entry points their plain names and their resources. Without bitcode, the
/// entry points come from here.
pub fn add_functions(
    container: &Container<'_>,
    contents: &mut Contents,
    has_bitcode: bool,
) -> Result<()> {
    // Until the table says otherwise, no entry point is known to use anything.
    for resource in &mut contents.resources {
        resource.users = Some(Vec::new());
    }
    let Some(part) = container.part(b"RDAT") else {
        return Ok(());
    };
    let mut functions = FxHashMap::default();
    for function in read_functions(part)? {
        if let (false, Some(stage)) = (has_bitcode, stage_of(function.kind)) {
            contents.kernels.push(Kernel {
                name: function.mangled_name.clone(),
                stage: Some(stage.into()),
                ..Kernel::default()
            });
            limits::KERNELS.check(contents.kernels.len() as u64)?;
        }
        functions.insert(function.mangled_name.clone(), function);
    }
    let mut users: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (index, kernel) in contents.kernels.iter_mut().enumerate() {
        let Some(function) = functions.remove(&kernel.name) else {
            continue;
        };
        for name in &function.uses {
            users.entry(name.clone()).or_default().push(index);
        }
        kernel.name = function.name;
        kernel.uses = function.uses;
    }
    for resource in &mut contents.resources {
        let own = resource.name.as_ref().and_then(|name| users.remove(name));
        resource.users = Some(own.unwrap_or_default());
    }
    Ok(())
}

fn read_functions(part: Reader<'_>) -> Result<Vec<Function>> {
    let [_version, count] = words(&mut part.ahead(0)?)?;
    let mut pieces = FxHashMap::default();
    for mut offset in records(part, "pieces", [count, 8], 4)? {
        let mut piece = part.ahead(offset.u32()?.into())?;
        let [kind, size] = words(&mut piece)?;
        pieces.insert(kind, piece.split(size.into())?);
    }
    let piece = |kind| {
        pieces
            .get(&kind)
            .copied()
            .unwrap_or(Reader::new(&[], part.offset()))
    };
    let strings = piece(STRINGS);
    let resources = rows(piece(RESOURCES))?;
    let mut allowance = Allowance::new();
    let mut functions = Vec::new();
    for mut row in rows(piece(FUNCTIONS))? {
        let [mangled_name, name, list, _dependencies, kind] = words(&mut row)?;
        let mut uses = Vec::new();
        if let Some(list) = unless_all_ones(list) {
            let mut list = piece(INDEX_LISTS).ahead(4 * u64::from(list))?;
            for _ in 0..list.u32()? {
                allowance.claim_item()?;
                let resource = resources.get(list.u32()? as usize);
                let resource = resource.ok_or_else(|| list.damaged("a resource is missing"))?;
                let name = resource.ahead(RESOURCE_NAME_OFFSET)?.u32()?;
                uses.extend(allowance.name_at(strings, name)?);
            }
        }
        uses.sort();
        uses.dedup();
        functions.push(Function {
            mangled_name: allowance
                .name_at(strings, mangled_name)?
                .unwrap_or_default(),
            name: allowance.name_at(strings, name)?.unwrap_or_default(),
            kind,
            uses,
        });
    }
    Ok(functions)
}

/// A table is a count, a stride and the rows.
fn rows(table: Reader<'_>) -> Result<Vec<Reader<'_>>> {
    if table.is_empty() {
        return Ok(Vec::new());
    }
    let [count, stride] = words(&mut table.ahead(0)?)?;
    limits::KERNELS.check(count.into())?;
    Ok(records(table, "rows", [count, 8], stride)?.collect())
}

/// What is left of a shader whose bitcode is damaged: its group, and bindings without names.
pub fn add_pipeline_state(
    container: &Container<'_>,
    program: &Program<'_>,
    contents: &mut Contents,
) -> Result<()> {
    contents.kernels = vec![program.unnamed_kernel()];
    let Some(mut part) = container.part(b"PSV0") else {
        return Ok(());
    };
    let info_size = part.u32()?;
    let info = part.split(info_size.into())?;
    let group = info.ahead(GROUP_SIZE_OFFSET);
    let group = group.and_then(|mut group| words(&mut group)).ok();
    for kernel in &mut contents.kernels {
        let group = group.filter(|group| program.has_workgroups() && !group.contains(&0));
        kernel.required_workgroup_size = group.map(|group| group.map(u64::from));
    }
    let count = part.u32()?;
    if count == 0 {
        return Ok(());
    }
    limits::EXPANDED_MEMBERS.check(count.into())?;
    let record_size = part.u32()?;
    for record in records(part, "bindings", [count, 0], record_size)? {
        contents.resources.push(binding(record)?);
    }
    Ok(())
}

fn binding(mut record: Reader<'_>) -> Result<Resource> {
    use RegisterClass::{ConstantBuffer, Sampler, ShaderResource, UnorderedAccess};
    let [resource_type, space, first, last] = words(&mut record)?;
    // Older records have no shape, which alone tells a texture from a typed buffer.
    let shape = record.u32().map_or(Kind::Unknown, kind_of);
    // By `PSVResourceType`.
    let (class, kind) = match resource_type {
        1 => (Sampler, Kind::Sampler),
        2 => (ConstantBuffer, Kind::ConstantBuffer),
        3..=5 => (ShaderResource, shape),
        6..=9 => (UnorderedAccess, shape),
        _ => return Err(record.damaged(format_args!("no binding has the type {resource_type}"))),
    };
    Ok(Resource::new(class, kind, space, first).up_to(last))
}
