//! What a module's path tells about how it reaches the GPU.

use crate::container::{SectionUse, section_use};
use crate::model::{Module, Step, StepKind};

const OBJECT_FILES: [&str; 2] = [".o", ".obj"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It lies in a section that the compiler's start-up code registers with the runtime.
    Registered,
    /// It is an array among a host program's data, which the program loads itself.
    Embedded,
    /// It is a file with no host code around it, which a program loads itself.
    Loose,
}

impl Origin {
    pub fn of(module: &Module) -> Self {
        if kpack_source(module).is_some() {
            return Self::Registered;
        }
        let mut origin = Self::Loose;
        for step in &module.path[library_path(module).len()..] {
            match use_of(step) {
                Some(
                    SectionUse::Runtime | SectionUse::OffloadPackages | SectionUse::LinkerInputs,
                ) => {
                    return Self::Registered;
                }
                Some(SectionUse::Data) => origin = Self::Embedded,
                None if step.kind == StepKind::Embedded => origin = Self::Embedded,
                Some(SectionUse::InsideGpuBinary) | None => {}
            }
        }
        origin
    }
}

/// The key of a source file that ROCm's runtime looks up in kpack archives. A library that opens
/// an archive itself uses keys without a number.
pub fn kpack_source(module: &Module) -> Option<&str> {
    module.kpack_key.as_deref().filter(|key| key.contains('#'))
}

fn use_of(step: &Step) -> Option<SectionUse> {
    (step.kind == StepKind::Section).then(|| section_use(&step.name))
}

/// The use of the innermost section around the module.
pub fn section_of(module: &Module) -> Option<SectionUse> {
    module.path.iter().rev().find_map(use_of)
}

/// The path of the file that holds the module. The objects of a static library belong to that
/// library.
pub fn library_path(module: &Module) -> &[Step] {
    let is_library = |step: &Step| match step.kind {
        StepKind::Member => !OBJECT_FILES
            .iter()
            .any(|ending| step.name.ends_with(ending)),
        kind => kind == StepKind::File,
    };
    let length = module
        .path
        .iter()
        .rposition(is_library)
        .map_or(0, |last| last + 1);
    &module.path[..length]
}

/// The path of the container that holds the builds of the module's source file, if there is one.
pub fn source_path(module: &Module) -> Option<&[Step]> {
    // Clang writes a package for each target, and the runtime takes one image among all of them.
    let packages = module
        .path
        .iter()
        .rposition(|step| use_of(step) == Some(SectionUse::OffloadPackages));
    let bundle = || {
        module
            .path
            .iter()
            .rposition(|step| step.kind == StepKind::Bundle)
    };
    Some(&module.path[..=packages.or_else(bundle)?])
}
