//! "Will it run on this GPU?", kernel by kernel, library by library, and for the whole input.

mod allow;
mod alternatives;
mod choices;
mod generations;
mod groups;
mod headline;
mod judge;
mod library;
mod limits;
mod notes;
mod origin;
mod reasons;
mod rule;

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

pub use self::allow::{AllowedGaps, Gate};
pub use self::choices::{Choice, Choices};
pub use self::generations::Generation;
pub(super) use self::generations::generations;
pub use self::groups::Group;
pub use self::judge::{Judge, Outcome};
pub use self::library::{Counts, Doubt, JudgedKernel, Library, SetAside};
pub(super) use self::origin::library_path;
pub use self::rule::Rule;
use crate::answers::catalog::Catalog;
use crate::answers::vulkan::Profile;
use crate::arch::device::Device;
use crate::arch::gpu::Vendor;
use crate::bytes::{Error, Result};
use crate::model::Module;
use crate::model::words;

words! {
    /// For a library or a package. The words are those of the JSON.
    Verdict {
        Built = "built",
        Unchecked = "unchecked",
        Gaps = "gaps",
        NotBuilt = "not_built",
    }
}

words! {
    /// For one kernel. Lists show them in this order.
    Status {
        Missing = "missing",
        CannotLaunch = "cannot launch",
        NotPromised = "not promised",
        Stub = "stub",
        ForOtherGpus = "for other GPUs",
        CompiledOnLoad = "compiled on load",
        Native = "native",
    }
}

/// The GPU in question: one that the user named, a Vulkan device's own description, or both.
#[derive(Clone, Debug, PartialEq)]
pub struct AskedGpu {
    pub device: Option<Device>,
    pub vulkan: Option<Arc<Profile>>,
}

pub struct Answer {
    pub gpu: AskedGpu,
    pub verdict: Verdict,
    /// Those with kernels for the GPU's vendor, in file order.
    pub libraries: Vec<Library>,
    /// Those with code for other vendors only.
    pub other_vendors: Vec<(String, Vendor)>,
    /// Not all of the input was read.
    pub is_partial: bool,
}

impl AskedGpu {
    /// In place of a GPU, this asks for the verdict on each generation.
    pub const ALL: &str = "all";

    /// Takes a name, the listing of a tool such as `rocminfo`, or the JSON of `vulkaninfo`.
    pub fn described(text: &str) -> Result<Self> {
        if text.trim_start().starts_with('{') {
            return Ok(Self::of_profile(Profile::parse(text.as_bytes())?.into()));
        }
        Ok(Device::named(text).map_err(Error::usage)?.into())
    }

    /// The device's name tells which GPU it is, unless it is a driver for the CPU or is not known.
    pub fn of_profile(profile: Arc<Profile>) -> Self {
        Self {
            device: Device::named(profile.device_name()).ok(),
            vulkan: Some(profile),
        }
    }
}

impl From<Device> for AskedGpu {
    fn from(device: Device) -> Self {
        Self {
            device: Some(device),
            vulkan: None,
        }
    }
}

impl fmt::Display for AskedGpu {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.vulkan, &self.device) {
            (Some(profile), _) => out.write_str(profile.device_name()),
            (None, Some(device)) => device.fmt(out),
            (None, None) => out.write_str("an unknown GPU"),
        }
    }
}

impl Answer {
    pub fn new(catalog: &Catalog, gpu: AskedGpu, is_partial: bool) -> Self {
        let choices = catalog.choices();
        let judged = judge_all(catalog, &gpu);
        let other_vendors = choices
            .all
            .iter()
            .filter(|choice| judged[choice.library].is_empty() && !choice.kernels.is_empty())
            .filter_map(|choice| Some((choice.library, choice.vendor?)))
            .unique()
            .map(|(library, vendor)| (choices.library_name(library).to_owned(), vendor))
            .collect();

        let mut libraries = Vec::new();
        for (index, kernels) in judged
            .into_iter()
            .enumerate()
            .filter(|(_, kernels)| !kernels.is_empty())
        {
            libraries.push(Library::new(
                choices.library_name(index),
                kernels,
                catalog,
                gpu.device.as_ref(),
            ));
        }
        let is_served = libraries
            .iter()
            .any(|library| library.verdict != Verdict::NotBuilt);
        if is_served {
            set_aside_specialised(&mut libraries, catalog);
            alternatives::set_aside(&mut libraries, catalog);
        }

        let mut answer = Self {
            gpu,
            verdict: Verdict::NotBuilt,
            libraries,
            other_vendors,
            is_partial,
        };
        let is_served = is_served && !answer.serves_only_shaders(catalog);
        answer.verdict = answer.package_verdict(is_served);
        answer
    }

    /// Whether the input's kernels are all for other vendors. A shader beside them does not make up
    /// for that.
    fn serves_only_shaders(&self, catalog: &Catalog) -> bool {
        let Some(device) = &self.gpu.device else {
            return false;
        };
        let with_kernels = catalog
            .modules()
            .iter()
            .filter(|entry| !entry.kernels.is_empty());
        let modules = with_kernels.map(|entry| &entry.module);
        let is_foreign = |module: &Module| module.format.facts().vendor.is_some();
        !self.libraries.is_empty()
            && modules.clone().any(is_foreign)
            && modules
                .into_iter()
                .all(|module| module.vendor() != Some(device.vendor))
    }

    /// The libraries that decide the verdict.
    pub fn deciding(&self) -> impl Iterator<Item = &Library> + Clone {
        self.libraries
            .iter()
            .filter(|library| library.set_aside.is_none())
    }

    /// The libraries' indices. Those that decide the verdict come first, and of them the worst.
    pub fn worst_first(&self) -> Vec<usize> {
        let place = |library: &Library| match library.verdict {
            _ if library.set_aside.is_some() => 4,
            Verdict::NotBuilt => 0,
            Verdict::Gaps => 1,
            Verdict::Unchecked => 2,
            Verdict::Built => 3,
        };
        (0..self.libraries.len())
            .sorted_by_key(|&index| place(&self.libraries[index]))
            .collect()
    }

    /// Over the libraries that decide the verdict.
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for library in self.deciding() {
            for &status in Status::ALL {
                counts.add(status, library.counts.of(status));
            }
        }
        counts
    }

    fn package_verdict(&self, is_served: bool) -> Verdict {
        let any = |verdict| self.deciding().any(|library| library.verdict == verdict);
        // Without a known GPU, nothing can be said of the vendors' own code.
        let has_unjudged_code = self.gpu.device.is_none() && !self.other_vendors.is_empty();
        // The code that seems to be missing may lie in the part that was not read.
        if self.is_partial && self.counts().cannot_launch == 0 {
            Verdict::Unchecked
        } else if !is_served && !has_unjudged_code {
            Verdict::NotBuilt
        } else if any(Verdict::Gaps) || any(Verdict::NotBuilt) {
            Verdict::Gaps
        } else if any(Verdict::Unchecked) || !is_served {
            Verdict::Unchecked
        } else {
            Verdict::Built
        }
    }
}

/// For each library, its kernels for the GPU's vendor.
fn judge_all(catalog: &Catalog, gpu: &AskedGpu) -> Vec<Vec<JudgedKernel>> {
    let choices = catalog.choices();
    let judge = Judge::new(catalog, gpu);
    let mut judged = vec![Vec::new(); choices.libraries.len()];
    for (index, choice) in choices.all.iter().enumerate() {
        let kernels = &choices.kernels[choice.kernels.clone()];
        for (outcome, &kernel) in judge.outcomes(choice).into_iter().zip(kernels) {
            judged[choice.library].push(JudgedKernel {
                kernel,
                choice: index,
                outcome,
            });
        }
    }
    judged
}

fn set_aside_specialised(libraries: &mut [Library], catalog: &Catalog) {
    for library in libraries
        .iter_mut()
        .filter(|library| library.verdict == Verdict::NotBuilt)
    {
        let mut choices = library.kernels.iter().map(|kernel| kernel.choice).dedup();
        if choices.all(|choice| catalog.choices().all[choice].is_specialised(catalog)) {
            library.set_aside = Some(SetAside::Specialised);
        }
    }
}
