//! An input as its loaders see it: libraries, and in them the sets of builds among which a loader
//! chooses. None of this depends on the GPU.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::origin::{Origin, kpack_source, library_path, source_path};
use crate::answers::catalog::{Catalog, KernelId};
use crate::arch::gpu::Vendor;
use crate::format::Loader;
use crate::model::{Module, Scope, Step, kpack_library, path_text};

/// Builds of the same kernels.
pub struct Choice {
    /// An index into [`Choices::libraries`].
    pub library: usize,
    /// `None` if any vendor's GPU can take it.
    pub vendor: Option<Vendor>,
    /// Indices into the catalog's modules.
    pub modules: Vec<usize>,
    /// A span of [`Choices::kernels`].
    pub kernels: Range<usize>,
    /// The builds are of one source file, and the loader takes one target for all of its kernels.
    /// Otherwise, the program can take each kernel from another module.
    pub is_one_source: bool,
}

#[derive(Default)]
pub struct LibraryFiles {
    /// Empty for a lone file, and for the loose modules of an input, which count as one library.
    pub path: String,
    /// The inputs of NVIDIA's device linker that the library keeps: the modules of each fatbin.
    pub linker_inputs: Vec<Vec<usize>>,
}

#[derive(Default)]
pub struct Choices {
    pub libraries: Vec<LibraryFiles>,
    pub all: Vec<Choice>,
    /// Each kernel of each choice once. `None` stands for the unlisted kernels of bitcode.
    pub kernels: Vec<Option<KernelId>>,
    /// Bitcode and link-time IR that lies beside other code and is not registered, such as
    /// `libdevice.10.bc`. It is for the program's own linker, and so is not judged.
    pub unjudged_bitcode: usize,
    /// For each of the catalog's kernels, its place among those of its choice.
    places: Vec<usize>,
}

impl Choice {
    /// Whether every build is for an `a` or `f` target, and so is meant for certain GPUs alone.
    pub fn is_specialised(&self, catalog: &Catalog) -> bool {
        self.modules.iter().all(|&module| {
            let target = catalog.modules()[module].module.target.as_ref();
            target.is_some_and(|target| target.scope() != Scope::Baseline)
        })
    }
}

impl Choices {
    pub fn new(catalog: &Catalog) -> Self {
        let module = |index: usize| &catalog.modules()[index].module;
        let mut grouping = Grouping::default();
        let order = catalog.file_order();
        for builds in order.chunk_by(|&one, &next| are_of_one_source(module(one), module(next))) {
            grouping.add(module(builds[0]), builds);
        }
        let mut choices = grouping.choices;
        if !catalog.kernels().is_empty() {
            choices.leave_out_bitcode(catalog);
        }
        choices.list_kernels(catalog);
        choices
    }

    /// The place of one of the catalog's kernels among the kernels of its choice.
    pub fn place_of(&self, kernel: KernelId) -> usize {
        self.places[kernel]
    }

    /// Each kernel of the catalog that can run, with its index in [`kernels`](Self::kernels).
    pub fn builds<'a>(
        &'a self,
        catalog: &'a Catalog,
    ) -> impl Iterator<Item = (KernelId, usize)> + 'a {
        self.all.iter().flat_map(move |choice| {
            let kernels = choice
                .modules
                .iter()
                .flat_map(|&module| catalog.modules()[module].kernels.clone());
            kernels.map(|kernel| (kernel, choice.kernels.start + self.places[kernel]))
        })
    }

    /// What to call a library. It is empty for an input that is only one.
    pub fn library_name(&self, library: usize) -> &str {
        match self.libraries[library].path.as_str() {
            "" if self.libraries.len() > 1 => "loose modules",
            path => path,
        }
    }

    fn add_library(&mut self, path: String) -> usize {
        self.libraries.push(LibraryFiles {
            path,
            linker_inputs: Vec::new(),
        });
        self.libraries.len() - 1
    }

    fn add_choice(&mut self, library: usize, vendor: Option<Vendor>, is_one_source: bool) -> usize {
        self.all.push(Choice {
            library,
            vendor,
            modules: Vec::new(),
            kernels: 0..0,
            is_one_source,
        });
        self.all.len() - 1
    }

    fn leave_out_bitcode(&mut self, catalog: &Catalog) {
        let is_for_own_linker = |&index: &usize| {
            let module = &catalog.modules()[index].module;
            module.loader() == Loader::Linker && Origin::of(module) != Origin::Registered
        };
        let has_only_such = |choice: &mut Choice| choice.modules.iter().all(is_for_own_linker);
        let left_out = self.all.extract_if(.., has_only_such);
        self.unjudged_bitcode = left_out.map(|choice| choice.modules.len()).sum();
    }

    fn list_kernels(&mut self, catalog: &Catalog) {
        self.places = vec![0; catalog.kernels().len()];
        let mut latest_by_name = vec![None; catalog.names().len()];
        for choice in &mut self.all {
            let start = self.kernels.len();
            let entries = choice
                .modules
                .iter()
                .map(|&module| &catalog.modules()[module]);
            for kernel in entries.clone().flat_map(|entry| entry.kernels.clone()) {
                let latest = &mut latest_by_name[catalog.kernels()[kernel].name];
                let index = match *latest {
                    // A shader's entry points can share a name, so only vendors' kernels are
                    // joined.
                    Some(index) if index >= start && choice.vendor.is_some() => index,
                    _ => {
                        self.kernels.push(Some(kernel));
                        self.kernels.len() - 1
                    }
                };
                *latest = Some(index);
                self.places[kernel] = index - start;
            }
            let has_bitcode = entries
                .clone()
                .any(|entry| entry.module.loader() == Loader::Linker);
            if self.kernels.len() == start && has_bitcode {
                self.kernels.push(None);
            }
            choice.kernels = start..self.kernels.len();
        }
    }
}

fn are_of_one_source(module: &Module, next: &Module) -> bool {
    let source = source_path(module);
    source.is_some() && source == source_path(next) && module.vendor() == next.vendor()
}

/// Sorts modules into libraries and choices.
#[derive(Default)]
struct Grouping<'a> {
    choices: Choices,
    libraries: FxHashMap<&'a [Step], usize>,
    /// For each library and vendor, the choice that holds the modules which pair by kernel name.
    pools: FxHashMap<(usize, Vendor), usize>,
    /// The builds of a library that was split lie in many archives, and go by their keys.
    kpack_libraries: FxHashMap<&'a str, usize>,
    kpack_sources: FxHashMap<&'a str, usize>,
}

impl<'a> Grouping<'a> {
    /// `builds` are the modules of one source file, or one module alone.
    fn add(&mut self, first: &'a Module, builds: &[usize]) {
        if let Some(key) = kpack_source(first) {
            let choice = self.kpack_choice(key);
            self.choices.all[choice].modules.extend(builds);
            return;
        }
        let is_loose = Origin::of(first) == Origin::Loose;
        let library = self.library(if is_loose { &[] } else { library_path(first) });
        if first.unlinked_copy {
            self.choices.libraries[library]
                .linker_inputs
                .push(builds.to_vec());
            return;
        }
        let vendor = first.vendor();
        // Libraries such as rocBLAS keep a file for each target, which is a bundle of one.
        let is_bundle = source_path(first).is_some() && !(is_loose && builds.len() == 1);
        // Intel's runtimes fall back on SPIR-V that lies anywhere in the library.
        let is_one_source = is_bundle && vendor != Some(Vendor::Intel);
        let next = self.choices.all.len();
        let index = match vendor {
            Some(vendor) if !is_one_source => *self.pools.entry((library, vendor)).or_insert(next),
            _ => next,
        };
        if index == next {
            self.choices.add_choice(library, vendor, is_one_source);
        }
        self.choices.all[index].modules.extend(builds);
    }

    fn library(&mut self, path: &'a [Step]) -> usize {
        let add = || self.choices.add_library(path_text(path));
        *self.libraries.entry(path).or_insert_with(add)
    }

    fn kpack_choice(&mut self, key: &'a str) -> usize {
        let name = kpack_library(key);
        let add_library = || self.choices.add_library(name.into());
        let library = *self.kpack_libraries.entry(name).or_insert_with(add_library);
        let add_choice = || self.choices.add_choice(library, Some(Vendor::Amd), true);
        *self.kpack_sources.entry(key).or_insert_with(add_choice)
    }
}
