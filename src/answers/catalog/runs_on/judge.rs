//! Making the loader's choice for every kernel, on one GPU.

use std::cell::OnceCell;
use std::cmp::Reverse;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::origin::Origin;
use super::{AskedGpu, Choice, Rule, Status, limits};
use crate::answers::catalog::{Catalog, KernelId, NameId};
use crate::answers::vulkan::{self, Fit};
use crate::arch::device::Device;
use crate::format::Loader;
use crate::model::{Modes, Module, Target};

/// How one kernel fares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcome {
    pub rule: Rule,
    /// The module that runs or, if none does, that came closest.
    pub module: usize,
    /// The build of the kernel that was judged. `None` if the module lacks it or lists no kernels.
    pub build: Option<KernelId>,
    /// For a kernel without code: the evidence that it is meant for other GPUs, if there is any.
    pub excuse: Option<Excuse>,
    /// The build writes nothing to memory.
    pub is_stub: bool,
}

/// Why the lack of code is no fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Excuse {
    /// The loader takes this GPU's build of the source file, and the compiler left the kernel out.
    LeftOut,
    /// Its source is built only for `a` or `f` targets.
    Specialised,
    /// The program loads it itself, and so can choose by GPU.
    SelfLoaded,
}

impl Outcome {
    fn new(rule: Rule, module: usize) -> Self {
        Self {
            rule,
            module,
            build: None,
            excuse: None,
            is_stub: false,
        }
    }

    pub fn status(&self) -> Status {
        match (self.rule.status(), self.excuse) {
            _ if self.is_stub && self.rule.is_promised() => Status::Stub,
            (Some(status), _) => status,
            (None, Some(_)) => Status::ForOtherGpus,
            (None, None) => Status::Missing,
        }
    }
}

pub struct Judge<'a> {
    catalog: &'a Catalog,
    gpu: &'a AskedGpu,
    /// For each library, the kernels that the driver can get by linking it again.
    relinked: Vec<OnceCell<FxHashMap<NameId, KernelId>>>,
}

impl<'a> Judge<'a> {
    pub fn new(catalog: &'a Catalog, gpu: &'a AskedGpu) -> Self {
        let relinked = vec![OnceCell::new(); catalog.choices().libraries.len()];
        Self {
            catalog,
            gpu,
            relinked,
        }
    }

    /// One for each kernel of the choice, or nothing if the choice is for another vendor.
    pub fn outcomes(&self, choice: &Choice) -> Vec<Outcome> {
        let device = self.gpu.device.as_ref();
        match choice.vendor {
            _ if choice.kernels.is_empty() => Vec::new(),
            None => self.for_any_vendor(choice),
            Some(vendor) => match device.filter(|device| device.vendor == vendor) {
                Some(device) => self.for_device(choice, device),
                None => Vec::new(),
            },
        }
    }

    fn module(&self, index: usize) -> &'a Module {
        &self.catalog.modules()[index].module
    }

    /// Vulkan shaders, and bitcode without a target.
    fn for_any_vendor(&self, choice: &Choice) -> Vec<Outcome> {
        let kernels = &self.catalog.choices().kernels[choice.kernels.clone()];
        let outcome = |&kernel: &Option<KernelId>| {
            let Some(kernel) = kernel else {
                return Outcome::new(Rule::NeedsLinking, choice.modules[0]);
            };
            let rule = match self.gpu.check_shader(self.catalog, kernel).fit {
                Fit::Fits => Rule::Shader,
                Fit::Unchecked => Rule::UncheckedShader,
                Fit::Refused => Rule::RefusedShader,
            };
            Outcome {
                build: Some(kernel),
                ..Outcome::new(rule, self.catalog.kernels()[kernel].module)
            }
        };
        kernels.iter().map(outcome).collect()
    }

    fn for_device(&self, choice: &Choice, device: &Device) -> Vec<Outcome> {
        let mut targets = choice
            .modules
            .iter()
            .filter_map(|&module| self.module(module).target.as_ref());
        let has_modes = targets.any(|target| target.modes().is_any_stated());
        let modes = if has_modes {
            device.modes.completions()
        } else {
            vec![device.modes]
        };
        let mut outcomes = modes
            .into_iter()
            .map(|modes| self.in_mode(choice, device, modes))
            .reduce(|all, more| {
                std::iter::zip(all, more)
                    .map(|(one, other)| in_either_mode(one, other))
                    .collect()
            })
            .unwrap_or_default();

        let is_specialised = choice.is_specialised(self.catalog);
        let kernels = &self.catalog.choices().kernels[choice.kernels.clone()];
        // Neighbouring kernels mostly share their module, and a module's origin takes time to find.
        let mut last_origin = None;
        for (outcome, kernel) in outcomes.iter_mut().zip(kernels) {
            if outcome.rule.has_code() {
                continue;
            }
            if outcome.rule == Rule::NotInChosenBuild {
                outcome.excuse = Some(Excuse::LeftOut);
            } else if let Some(build) =
                kernel.and_then(|kernel| self.relinked_build(choice.library, kernel, device))
            {
                *outcome = Outcome {
                    build: Some(build),
                    ..Outcome::new(Rule::Relinked, self.catalog.kernels()[build].module)
                };
            } else if is_specialised {
                outcome.excuse = Some(Excuse::Specialised);
            } else {
                let origin = match last_origin {
                    Some((module, origin)) if module == outcome.module => origin,
                    _ => Origin::of(self.module(outcome.module)),
                };
                last_origin = Some((outcome.module, origin));
                outcome.excuse = (origin != Origin::Registered).then_some(Excuse::SelfLoaded);
            }
        }
        outcomes
    }

    fn in_mode(&self, choice: &Choice, device: &Device, modes: Modes) -> Vec<Outcome> {
        let mut builds: Vec<_> = choice
            .modules
            .iter()
            .map(|&module| Outcome::new(Rule::of(self.module(module), device, modes), module))
            .collect();
        builds.sort_by_key(|build| self.preference(build));
        let best = builds[0];
        if choice.is_one_source && !best.rule.has_code() {
            return vec![best; choice.kernels.len()];
        }
        // The driver loads Tile IR apart from the other kernels of the source file.
        let is_tile_ir =
            |build: &Outcome| self.module(build.module).loader() == Loader::CudaTileCompiler;
        if choice.is_one_source && best.rule.is_promised() && !is_tile_ir(&best) {
            builds.retain(|build| {
                self.preference(build) == self.preference(&best) || is_tile_ir(build)
            });
        }
        let mut outcomes = vec![None; choice.kernels.len()];
        for build in builds {
            // Bitcode lists no kernels, so it is taken to have them all.
            if self.module(build.module).loader() == Loader::Linker {
                return outcomes
                    .into_iter()
                    .map(|known| known.unwrap_or(build))
                    .collect();
            }
            self.add_kernels(build, device, &mut outcomes);
        }
        let left_out = Outcome::new(Rule::NotInChosenBuild, best.module);
        outcomes
            .into_iter()
            .map(|known| known.unwrap_or(left_out))
            .collect()
    }

    /// Lower is better. Among equals, NVIDIA's driver takes the code for the latest target.
    fn preference(&self, build: &Outcome) -> (u8, Reverse<Option<u32>>) {
        let sm = self
            .module(build.module)
            .target
            .as_ref()
            .and_then(Target::sm);
        (build.rule.rank(), Reverse(sm))
    }

    /// Gives the module's kernels their outcomes, unless a better module has done so.
    fn add_kernels(&self, build: Outcome, device: &Device, outcomes: &mut [Option<Outcome>]) {
        let entry = &self.catalog.modules()[build.module];
        let choices = self.catalog.choices();
        for kernel in entry.kernels.clone() {
            let known = &mut outcomes[choices.place_of(kernel)];
            // A kernel can have several builds for one target, as in a Triton cache. Each is
            // judged.
            let is_judged =
                known.is_none_or(|known| self.preference(&known) == self.preference(&build));
            if !is_judged {
                continue;
            }
            let row = &self.catalog.kernels()[kernel].row;
            let outcome = Outcome {
                build: Some(kernel),
                is_stub: row.is_hollow(),
                ..build
            };
            if build.rule.has_code() && limits::excess(&entry.module, row, device).is_some() {
                *known = Some(Outcome {
                    rule: Rule::OverLimit,
                    ..outcome
                });
            } else {
                known.get_or_insert(outcome);
            }
        }
    }

    fn relinked_build(
        &self,
        library: usize,
        kernel: KernelId,
        device: &Device,
    ) -> Option<KernelId> {
        let builds =
            self.relinked[library].get_or_init(|| self.relink(library, device).unwrap_or_default());
        builds.get(&self.catalog.kernels()[kernel].name).copied()
    }

    /// If no linked cubin fits, the driver compiles each input of the device linker and links them
    /// again. It fails if any input lacks code for the GPU: see "JIT Linking Support" in nvcc's
    /// manual.
    fn relink(&self, library: usize, device: &Device) -> Option<FxHashMap<NameId, KernelId>> {
        let mut builds = FxHashMap::default();
        for fatbin in &self.catalog.choices().libraries[library].linker_inputs {
            let usable = fatbin
                .iter()
                .filter(|&&module| self.module(module).loader() != Loader::Linker);
            let best = usable
                .map(|&module| {
                    Outcome::new(
                        Rule::once_linked(self.module(module), device, device.modes),
                        module,
                    )
                })
                .filter(|build| build.rule.is_promised())
                .min_by_key(|build| self.preference(build))?;
            for kernel in self.catalog.modules()[best.module].kernels.clone() {
                builds.insert(self.catalog.kernels()[kernel].name, kernel);
            }
        }
        Some(builds)
    }
}

impl AskedGpu {
    pub(super) fn check_shader(&self, catalog: &Catalog, kernel: KernelId) -> vulkan::ShaderCheck {
        let module = &catalog.module_of(kernel).module;
        if !module.device_needs.is_empty() {
            let needs = module.device_needs.iter();
            let mut needs = needs.map(|need| format!("`{}` ({})", need.feature, need.query));
            return vulkan::ShaderCheck {
                fit: Fit::Unchecked,
                reason: format!("Ask the device for: {}.", needs.join("; ")),
            };
        }
        let row = &catalog.kernels()[kernel].row;
        vulkan::check(module, row, self.vulkan.as_deref(), self.device.as_ref())
    }
}

/// A kernel's outcome on a GPU that can be in either of two modes.
fn in_either_mode(one: Outcome, other: Outcome) -> Outcome {
    let (better, worse) = if one.rule.rank() <= other.rule.rank() {
        (one, other)
    } else {
        (other, one)
    };
    match (better.rule.has_code(), worse.rule.has_code()) {
        (true, true) => worse,
        (true, false) if better.rule.is_promised() => Outcome {
            rule: Rule::NeedsMode,
            ..better
        },
        _ => better,
    }
}
