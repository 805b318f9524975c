//! What an entry of a comparison is about, and what to call that.

use itertools::Itertools;

use super::libraries::file_of;
use super::{Builds, Change, ChangeKind, Effect, Side, Sides};
use crate::answers::catalog::{KernelId, ModuleEntry, Variant};
use crate::answers::naming::version_in;
use crate::model::demangle::Demangled;

/// A longer name gives way to its function and the arguments that set it apart.
const LONGEST_WHOLE_NAME: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub enum ChangeSubject {
    /// A target that these modules have, and the other build's same libraries lack.
    Target {
        side: Side,
        variant: Variant,
        modules: Vec<usize>,
    },
    /// A file that only one build has.
    File { side: Side, kernels: Vec<KernelId> },
    /// Old instances of one template, of which some are lost.
    Template(Vec<KernelId>),
    /// One kernel's builds, for one target or several, that only one side has.
    Unpaired { side: Side, kernels: Vec<KernelId> },
    /// A variable of a bank or data section, with a kernel of each of its modules.
    Variable {
        name: String,
        beside: Sides<KernelId>,
    },
    /// With the new kernel's builds for other targets that changed in just the same way.
    Pair {
        kernels: Sides<KernelId>,
        also: Vec<KernelId>,
        bond: Bond,
    },
}

/// Why two kernels are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bond {
    /// Their names differ at most in a hash or a version.
    SameName,
    /// Their template's names have changed, and the same arguments set both apart.
    Renamed,
    /// Only their parameters differ; or the one is all that its template lost, and the other all
    /// that it gained.
    Substitute,
    /// The user has paired them.
    Chosen,
}

impl Bond {
    /// Adds what the bond itself means, and takes from the gate what it excuses.
    pub(super) fn qualify(self, changes: &mut Vec<Change>) {
        let own = match self {
            Self::SameName | Self::Chosen => return,
            Self::Renamed => Change::said(ChangeKind::Renamed, Effect::Neutral, "renamed"),
            Self::Substitute => {
                let text = "kernel lost, and compared with the one that was gained";
                Change::said(ChangeKind::Lost, Effect::Worse, text)
            }
        };
        // A caller of the new name was built for the new interface. A substitute is another kernel.
        for change in changes.iter_mut() {
            change.is_gated &= self == Self::Renamed && !change.kind.is_of_interface();
        }
        changes.push(own);
    }
}

impl ChangeSubject {
    /// The kernel that it is about, if it is about one: the new one where there are both.
    pub fn kernel(&self) -> Option<(Side, KernelId)> {
        match self {
            Self::Unpaired { side, kernels } => Some((*side, kernels[0])),
            Self::Pair { kernels, .. } => Some((Side::New, kernels.new)),
            _ => None,
        }
    }
}

impl<'a> Builds<'a> {
    /// Every kernel that the subject covers. Of pairs, the new ones.
    pub fn kernels(self, subject: &ChangeSubject) -> (Side, Vec<KernelId>) {
        match subject {
            ChangeSubject::Target { side, .. } => {
                let modules = self.modules(subject).into_iter();
                (
                    *side,
                    modules.flat_map(|entry| entry.kernels.clone()).collect(),
                )
            }
            ChangeSubject::File { side, kernels } | ChangeSubject::Unpaired { side, kernels } => {
                (*side, kernels.clone())
            }
            ChangeSubject::Template(kernels) => (Side::Old, kernels.clone()),
            ChangeSubject::Variable { beside, .. } => (Side::New, vec![beside.new]),
            ChangeSubject::Pair { kernels, also, .. } => {
                (Side::New, [&[kernels.new], &also[..]].concat())
            }
        }
    }

    fn modules(self, subject: &ChangeSubject) -> Vec<&'a ModuleEntry> {
        if let ChangeSubject::Target { side, modules, .. } = subject {
            let all = self.catalog(*side).modules();
            return modules.iter().map(|&module| &all[module]).collect();
        }
        let (side, kernels) = self.kernels(subject);
        let catalog = self.catalog(side);
        let modules = kernels.into_iter().map(|kernel| catalog.module_of(kernel));
        modules.collect()
    }

    /// Unless `is_whole`, a name that is long or holds a version is abridged.
    pub fn name(self, subject: &ChangeSubject, is_whole: bool) -> String {
        let name = |side, kernel| self.kernel_name(side, kernel, is_whole);
        match subject {
            ChangeSubject::Target { .. } | ChangeSubject::File { .. } => "all kernels".into(),
            ChangeSubject::Template(kernels) => self.old.shared_name(kernels),
            ChangeSubject::Variable { name, .. } => {
                Demangled::of(name).map_or_else(|| name.clone(), |name| name.signature)
            }
            ChangeSubject::Unpaired { side, kernels } => name(*side, kernels[0]),
            ChangeSubject::Pair { kernels, bond, .. } => {
                let new = name(Side::New, kernels.new);
                match bond {
                    Bond::SameName => new,
                    _ => [name(Side::Old, kernels.old), new]
                        .iter()
                        .dedup()
                        .join(" → "),
                }
            }
        }
    }

    pub fn kernel_name(self, side: Side, kernel: KernelId, is_whole: bool) -> String {
        let catalog = self.catalog(side);
        let name = catalog.name_of(kernel).short();
        if !is_whole && (name.len() > LONGEST_WHOLE_NAME || version_in(name).is_some()) {
            return catalog.brief_name(kernel);
        }
        let place = catalog.module_of(kernel).place();
        [name].into_iter().chain(place).join(" ")
    }

    /// Sorted, and each once.
    pub fn targets<'s>(self, subject: &'s ChangeSubject) -> Vec<&'s Variant>
    where
        'a: 's,
    {
        if let ChangeSubject::Target { variant, .. } = subject {
            return vec![variant];
        }
        let (side, kernels) = self.kernels(subject);
        let catalog = self.catalog(side);
        let variants = kernels
            .iter()
            .filter_map(|&kernel| catalog.variant_of(kernel));
        variants.sorted().dedup().collect()
    }

    /// The files that hold the subject, unless its name says so already, as a shader's does.
    pub fn files(self, subject: &ChangeSubject) -> Vec<String> {
        let is_named = |entry: &&ModuleEntry| {
            subject.kernel().is_some() && entry.variant.is_none() && entry.module.label.is_none()
        };
        let modules = self.modules(subject).into_iter();
        let files = modules.filter(|entry| !is_named(entry)).map(file_of);
        let files = files.filter(|file| !file.is_empty()).unique();
        files.map(|file| file.join(" > ")).collect()
    }
}
