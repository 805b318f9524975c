//! A named set of kernels. Every count that links to the table counts one of these, so the number
//! and the table cannot disagree.

use std::fmt::Write;

use super::requirements::requirements;
use super::runs_on::{Answer, library_path};
use super::{Catalog, KernelId, ModuleEntry, NameId};
use crate::answers::portability::GUARANTEES;
use crate::answers::row::Values;
use crate::model::{Format, Step, path_text};

/// Most are given by an example: a kernel, or the index of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subset {
    Template(KernelId),
    Name(KernelId),
    /// Those with the same name, target, code size and resources.
    Copies(KernelId),
    Target(usize),
    Library(usize),
    Module(usize),
    /// Those below the first `depth` steps of the module's path.
    Inside {
        module: usize,
        depth: usize,
    },
    /// An index into the input's [`requirements`].
    Requirement(usize),
    /// An index into [`GUARANTEES`].
    OverGuarantee(usize),
    /// Indices into an [`Answer`]'s libraries, and into that library's groups.
    Verdict {
        library: usize,
        group: usize,
    },
}

impl Subset {
    /// The form for a link, such as `template:0-4000.3`. It holds no text from the file.
    pub fn key(self, catalog: &Catalog) -> String {
        let module_key = |module: usize| catalog.modules[module].key();
        let kernel_key = |kernel: KernelId| {
            let entry = catalog.module_of(kernel);
            format!("{}.{}", entry.key(), kernel - entry.kernels.start)
        };
        match self {
            Self::Template(kernel) => format!("template:{}", kernel_key(kernel)),
            Self::Name(kernel) => format!("name:{}", kernel_key(kernel)),
            Self::Copies(kernel) => format!("copies:{}", kernel_key(kernel)),
            Self::Target(module) => format!("target:{}", module_key(module)),
            Self::Library(module) => format!("library:{}", module_key(module)),
            Self::Module(module) => format!("module:{}", module_key(module)),
            Self::Inside { module, depth } => format!("inside:{}.{depth}", module_key(module)),
            Self::Requirement(index) => format!("requirement:{index}"),
            Self::OverGuarantee(index) => format!("over:{index}"),
            Self::Verdict { library, group } => format!("verdict:{library}.{group}"),
        }
    }

    /// The inverse of [`key`](Self::key). `None` if the input has no such thing.
    pub fn from_key(key: &str, catalog: &Catalog) -> Option<Self> {
        let (kind, rest) = key.split_once(':')?;
        let (first, second) = rest.split_once('.').unwrap_or((rest, ""));
        let module = || catalog.module_by_key(first);
        let kernel = || {
            catalog.modules[module()?]
                .kernels
                .clone()
                .nth(second.parse().ok()?)
        };
        Some(match kind {
            "template" => Self::Template(kernel()?),
            "name" => Self::Name(kernel()?),
            "copies" => Self::Copies(kernel()?),
            "target" => Self::Target(module()?),
            "library" => Self::Library(module()?),
            "module" => Self::Module(module()?),
            "inside" => Self::Inside {
                module: module()?,
                depth: second.parse().ok()?,
            },
            "requirement" => Self::Requirement(first.parse().ok()?),
            "over" => Self::OverGuarantee(first.parse().ok()?),
            "verdict" => Self::Verdict {
                library: first.parse().ok()?,
                group: second.parse().ok()?,
            },
            _ => return None,
        })
    }

    /// Its kernels. `answer` is the verdict for the user's GPU, if one is named.
    pub fn kernels(self, catalog: &Catalog, answer: Option<&Answer>) -> Option<Vec<KernelId>> {
        Some(match self {
            Self::Template(example) => {
                catalog.kernels_like(example, |kernel| catalog.templates().id_of(kernel))
            }
            Self::Name(example) => {
                catalog.kernels_like(example, |kernel| catalog.kernels[kernel].name)
            }
            Self::Copies(example) => {
                catalog.kernels_like(example, |kernel| catalog.copy_key(kernel))
            }
            Self::Target(example) => catalog.modules_like(example, ModuleEntry::target_key),
            Self::Library(example) => catalog.modules_like(example, ModuleEntry::library_key),
            Self::Module(module) => catalog.modules[module].kernels.clone().collect(),
            Self::Inside { module, depth } => {
                catalog.modules[module].branch_key(depth)?;
                catalog.modules_like(module, |entry| entry.branch_key(depth))
            }
            Self::Requirement(index) => requirements(catalog).get(index)?.kernels(catalog),
            Self::OverGuarantee(index) => GUARANTEES.get(index)?.exceeded_by(catalog),
            Self::Verdict { library, group } => {
                let answer = answer?;
                let groups = answer.libraries.get(library)?.groups(catalog, &answer.gpu);
                groups.into_iter().nth(group)?.kernels
            }
        })
    }

    /// What its kernels have in common.
    pub fn title(self, catalog: &Catalog, answer: Option<&Answer>) -> Option<String> {
        Some(match self {
            Self::Template(kernel) => catalog.template_title(kernel),
            Self::Name(kernel) => catalog.brief_name(kernel),
            Self::Copies(kernel) => {
                let mut title = catalog.brief_name(kernel);
                if let Some(variant) = catalog.variant_of(kernel) {
                    write!(title, " for {variant}").ok();
                }
                title
            }
            Self::Target(module) => {
                let entry = &catalog.modules[module];
                match entry.variant {
                    Some(variant) => catalog.variants[variant].to_string(),
                    None => entry.module.format.title().into(),
                }
            }
            Self::Library(module) => place_title(library_path(&catalog.modules[module].module)),
            Self::Module(module) => {
                let module = &catalog.modules[module].module;
                let label = module.label.clone().filter(|label| !label.is_empty());
                label.unwrap_or_else(|| place_title(&module.path))
            }
            Self::Inside { module, depth } => {
                place_title(catalog.modules[module].module.path.get(..depth)?)
            }
            Self::Requirement(index) => format!("Needs {}", requirements(catalog).get(index)?.name),
            Self::OverGuarantee(index) => format!("Over the least {}", GUARANTEES.get(index)?.name),
            Self::Verdict { library, group } => {
                let answer = answer?;
                let groups = answer.libraries.get(library)?.groups(catalog, &answer.gpu);
                format!("On {}: {}", answer.gpu, groups.get(group)?.status)
            }
        })
    }
}

fn place_title(path: &[Step]) -> String {
    if path.is_empty() {
        "The whole input".into()
    } else {
        path_text(path)
    }
}

impl ModuleEntry {
    /// Modules without a target are told apart by their format.
    pub(super) fn target_key(&self) -> (Option<usize>, Format) {
        (self.variant, self.module.format)
    }

    pub(super) fn library_key(&self) -> (usize, &[Step]) {
        (self.unit.file, library_path(&self.module))
    }

    /// Names the container that lies `depth` steps down the module's path.
    pub(super) fn branch_key(&self, depth: usize) -> Option<(usize, &[Step])> {
        // The root holds every file.
        let file = if depth == 0 { 0 } else { self.unit.file };
        Some((file, self.module.path.get(..depth)?))
    }
}

impl Catalog {
    pub(super) fn copy_key(&self, kernel: KernelId) -> (NameId, Option<usize>, &Values) {
        let entry = &self.kernels[kernel];
        (
            entry.name,
            self.module_of(kernel).variant,
            &entry.row.values,
        )
    }

    fn kernels_like<K: Eq>(&self, example: KernelId, key: impl Fn(KernelId) -> K) -> Vec<KernelId> {
        let wanted = key(example);
        (0..self.kernels.len())
            .filter(|&kernel| key(kernel) == wanted)
            .collect()
    }

    /// The kernels of the modules that have the same key as the example.
    fn modules_like<'a, K: Eq>(
        &'a self,
        example: usize,
        key: impl Fn(&'a ModuleEntry) -> K,
    ) -> Vec<KernelId> {
        let wanted = key(&self.modules[example]);
        let alike = self.modules.iter().filter(|entry| key(entry) == wanted);
        alike.flat_map(|entry| entry.kernels.clone()).collect()
    }
}
