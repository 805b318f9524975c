//! DirectX shaders: fxc's DXBC and dxc's DXIL, which share one container.

// Either compiler's.
mod container;
mod handover;
mod hlsl;
mod notes;
mod resource;
mod root_signature;
mod signature;

// fxc's.
mod instructions;
mod reflection;

// dxc's.
mod dxil;

use self::container::{Container, Program};
pub use self::container::{MAGIC, measure};
use self::resource::Resource;
use super::{Context, Explainer};
use crate::arch::direct3d;
use crate::bytes::{Region, Result};
use crate::model::{Fact, Format, Kernel, Module, Remark, Severity};

pub const EXPLAINER: Explainer = Explainer {
    module: notes::explain,
    ..Explainer::NONE
};

/// The checksums that are no hash, by the byte that fills them. From proposal INF-0004 of
/// Microsoft's hlsl-specs, "Validator Hashing".
const UNSIGNED: [(u8, &str); 3] = [
    (
        0,
        "Its checksum is zero, so no validator has signed it. Direct3D 12 refuses it, at least \
         without developer mode and experimental shader models. Build it without -Vd.",
    ),
    (
        1,
        "Its checksum is the mark BYPASS, which Direct3D 12 takes from Agility SDK 1.615 on.",
    ),
    (
        2,
        "Its checksum is the mark PREVIEW_BYPASS, so Direct3D 12 runs it only with developer mode \
         and experimental shader models.",
    ),
];

pub fn is_dxbc(head: &[u8], data: Region<'_>) -> bool {
    container::format_of(head, data) == Some(Format::Dxbc)
}

pub fn is_dxil(head: &[u8], data: Region<'_>) -> bool {
    container::format_of(head, data) == Some(Format::Dxil)
}

/// What one compiler's own parts say.
#[derive(Default)]
struct Contents {
    producer: Option<String>,
    kernels: Vec<Kernel>,
    resources: Vec<Resource>,
}

pub fn read(data: Region<'_>, context: &mut Context<'_>) -> Result<Module> {
    let container = Container::read(data, context)?;
    let mut module = Module::new(Format::Dxbc);
    if let Some(program) = container.program()? {
        module.format = program.format;
        module.target = Some(program.target().into());
        add_program(&container, &program, &mut module, context);
    }
    if let Some(part) = container.part(b"RTS0") {
        let signature = root_signature::read(part).map(|signature| Some(Box::new(signature)));
        module.root_signature = context.or_report(signature, "the root signature");
        root_signature::add_remarks(&mut module);
    }
    for (byte, text) in UNSIGNED {
        if module.format == Format::Dxil && container.checksum == [byte; 16] {
            module.remarks.push(Remark::note(text));
        }
    }
    if context.options.one_kernel.is_some() {
        module.facts = vec![Fact::group("Parts", container.facts())];
    }
    Ok(module)
}

fn add_program(
    container: &Container<'_>,
    program: &Program<'_>,
    module: &mut Module,
    context: &mut Context<'_>,
) {
    let contents = match program.format {
        Format::Dxil => dxil::read(container, program, context),
        _ => read_dxbc(container, program, context),
    };
    let mut problems = context.problems.iter();
    let is_damaged = problems.any(|(severity, _)| *severity == Severity::Error);
    module.producer = contents.producer;
    module.kernels = contents.kernels;
    if let ([kernel], false) = (module.kernels.as_mut_slice(), program.is_library()) {
        kernel.code_size = Some(program.part.rest().len() as u64);
        signature::add_all(container, kernel, context);
        if program.format == Format::Dxil {
            let handover = handover::of_dxil(container, program);
            kernel.set_handover(context.or_report(handover, "the pipeline state (PSV0)"));
        }
    }
    for resource in contents.resources {
        resource.add_to(module);
    }
    for buffer in &mut module.constant_buffers {
        buffer.members_lost = is_damaged && buffer.members.is_empty();
    }
    if let Some(mut part) = container.part(b"SFI0") {
        let flags = context.or_report(part.u64(), "the feature flags");
        module.capabilities = direct3d::flag_names(flags);
    }
    module.device_needs = direct3d::needs(module, program.model);
}

fn read_dxbc(
    container: &Container<'_>,
    program: &Program<'_>,
    context: &mut Context<'_>,
) -> Contents {
    let mut kernel = program.unnamed_kernel();
    let declared = instructions::read(program, &mut kernel);
    let declared = context.or_report(declared, "the instructions");
    let mut contents = Contents {
        producer: None,
        kernels: vec![kernel],
        resources: declared,
    };
    if let Some(part) = container.part(b"RDEF") {
        match reflection::read(part, program, context) {
            Ok(reflected) => {
                contents.producer = reflected.producer;
                contents.resources = reflected.resources;
            }
            Err(error) => context.error(error.context("the names and members (RDEF) are lost")),
        }
    }
    contents
}
