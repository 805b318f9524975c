//! AMD code objects of the HSA ABI, versions 2 to 6, and AMDGPU ELF files of ABIs that have no
//! metadata.

mod builder;
pub mod descriptor;
mod descriptor_meanings;
pub mod hidden;
mod layout;
mod messagepack_note;
pub mod printf;
pub mod record;
mod remarks;
mod user_sgprs;
mod yaml_note;

use builder::ModuleBuilder;

use super::amdgpu::{self, CodeObject, EntryPoints};
use super::{Context, Explainer, names, variables};
use crate::arch::amd_processors::Processor;
use crate::bytes::elf::Elf;
use crate::bytes::{Error, Region, Result};
use crate::model::{Buffer, Format, Kernel, Module, Remark};

const NEWEST_VERSION: u32 = 6;

pub const EXPLAINER: Explainer = Explainer {
    kernel: explain_kernel,
    module: explain_data_buffers,
};

pub fn matches(head: &[u8], _: Region<'_>) -> bool {
    amdgpu::abi(head).is_some_and(|abi| abi != amdgpu::ABI_PAL)
}

pub fn read(data: Region<'_>, context: &mut Context<'_>) -> Result<Module> {
    let object = CodeObject::open(data, context)?;
    let has_metadata = object.notes(amdgpu::METADATA_NOTE).next().is_some();
    let entry_points = if has_metadata {
        EntryPoints::read_exported(&object.elf)
    } else {
        EntryPoints::read(&object.elf)
    };
    let entry_points = entry_points.unwrap_or_else(|error| {
        context.error(error);
        EntryPoints::default()
    });
    let module = describe(&object, context);
    let mut builder = ModuleBuilder::new(module, &object, &entry_points, context);
    for note in &object.notes {
        let outcome = match (note.owner, note.kind) {
            amdgpu::METADATA_NOTE => messagepack_note::read(note, &mut builder),
            amdgpu::YAML_NOTE => yaml_note::read(note, &mut builder),
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            let error = error.context("the metadata note").at(note.offset);
            builder.context.error(error);
        }
    }
    let mut module = builder.finish();
    names::add_from_debug_info(&object.elf, &mut module.kernels, context);
    if context.options.constant_data {
        let buffers = data_buffers(&object.elf);
        module.constant_buffers = context.or_report(buffers, "variables");
    }
    Ok(module)
}

/// The module without its kernels and tables.
fn describe(object: &CodeObject<'_>, context: &mut Context<'_>) -> Module {
    let mut module = object.module(Format::AmdHsa, context.options);
    let is_known = Processor::numbered(object.elf.header.flags as u8).is_some();
    let stated = if is_known {
        None
    } else {
        object
            .notes(amdgpu::METADATA_NOTE)
            .find_map(messagepack_note::stated_target)
    };
    module.target = object.target(stated.as_deref(), context);
    match module.code_object_version {
        None => {
            if object.elf.header.os_abi == amdgpu::ABI_MESA {
                module.flavor = Some("mesa".into());
            }
            module.remarks.push(Remark::note(
                "This code is not for the HSA ABI, so HIP and ROCm cannot load it.",
            ));
        }
        Some(version) if version > NEWEST_VERSION => {
            let message = format_args!(
                "version {version} is not known, and is read as version {NEWEST_VERSION}"
            );
            context.warn(Error::unsupported(message).at(object.elf.data.start()));
        }
        Some(_) => {}
    }
    module
}

fn data_buffers(elf: &Elf<'_>) -> Result<Vec<Buffer>> {
    let is_variable = |name: &str| {
        !(name.ends_with(".kd")
            || name.ends_with(".runtime_handle")
            || name.starts_with("__hip_cuid_"))
    };
    let mut members = variables::by_section(elf, &elf.symbols()?, is_variable)?;
    let mut buffers = Vec::new();
    for (index, section) in elf.sections.iter().enumerate() {
        if section_note(&section.name).is_some()
            && let Some(members) = members.remove(&index)
        {
            buffers.push(variables::data_buffer(section, members));
        }
    }
    Ok(buffers)
}

fn explain_kernel(kernel: &mut Kernel, module: &Module) {
    layout::explain(kernel, module);
    names::add_from_mangled_name(kernel);
}

fn explain_data_buffers(module: &mut Module) {
    for buffer in &mut module.constant_buffers {
        let note = buffer.name.as_deref().and_then(section_note);
        buffer.note = note.map(Into::into);
        buffer.gap_note = Some("Alignment, kernel descriptors or data that has no symbol.".into());
    }
}

/// `None` for a section that holds no variables.
fn section_note(name: &str) -> Option<&'static str> {
    DATA_SECTIONS
        .into_iter()
        .find(|(prefix, _)| name.starts_with(prefix))
        .map(|(_, note)| note)
}

/// The start of each data section's name, and the note that explains it.
const DATA_SECTIONS: [(&str, &str); 3] = [
    (
        ".rodata",
        "Variables that kernels only read: constants and, with newer compilers, __constant__ \
         variables.",
    ),
    (
        ".data",
        "Variables with an initial value: __device__ ones and, with older compilers, \
         __constant__ ones too.",
    ),
    (
        ".bss",
        "Variables that start as zeros: __device__ ones and, with older compilers, __constant__ \
         ones too.",
    ),
];
