//! The sentences that follow the headline. Code stands between backticks.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::headline::driver_of;
use super::origin::kpack_source;
use super::{Answer, Doubt, Library, SetAside, Verdict};
use crate::answers::catalog::Catalog;
use crate::arch::device::Device;
use crate::arch::gpu::Vendor;
use crate::model::Module;
use crate::text::{counted, listed};

const HOW_TO_CHECK_SHADERS: &str = "To check the shaders, give the file that `vulkaninfo --json` \
    writes in place of the GPU's name.";

pub(super) const GAPS_BY_DESIGN: &str = "None of its targets has all of its kernels, so it most likely picks them by GPU, as cuBLAS does.";
const GAPS_MAY_NOT_MATTER: &str =
    "A program that picks its kernels by GPU may never meet these gaps.";

impl Answer {
    /// What follows the headline: the driver, the error that the user would meet, and what to do.
    pub fn notes(&self, catalog: &Catalog) -> Vec<String> {
        let mut notes = Vec::new();
        notes.extend(self.driver_note());
        let lacks_code = self.counts().missing > 0
            || self
                .deciding()
                .any(|library| library.verdict == Verdict::NotBuilt);
        if let Some(device) = self
            .gpu
            .device
            .as_ref()
            .filter(|_| lacks_code && !self.is_partial)
        {
            notes.push(remedy(device));
        }
        if self.verdict == Verdict::Gaps && !self.launches_nothing() {
            let is_by_design = self.has_gaps_by_design(catalog);
            notes.push(
                if is_by_design {
                    GAPS_BY_DESIGN
                } else {
                    GAPS_MAY_NOT_MATTER
                }
                .into(),
            );
        }
        if let stubs @ 1.. = self.counts().stubs {
            notes.push(format!(
                "It has {} for this GPU. A stub loads, but writes nothing to memory. Either its \
                 body is left out for this GPU, or it is meant only to wait or to check.",
                counted(stubs, "stub")
            ));
        }
        let has_unchecked_shaders = self
            .deciding()
            .any(|library| library.doubts.contains(&Doubt::VulkanFeatures));
        if has_unchecked_shaders && self.gpu.vulkan.is_none() {
            notes.push(HOW_TO_CHECK_SHADERS.into());
        }
        let alternatives = self
            .libraries
            .iter()
            .filter(|library| matches!(library.set_aside, Some(SetAside::Alternative(_))))
            .count();
        if alternatives > 0 {
            let serving = self
                .deciding()
                .filter(|library| library.verdict != Verdict::NotBuilt);
            let names: Vec<_> = serving.map(Library::file_name).take(6).collect();
            notes.push(format!(
                "Its libraries include alternatives with the same kernels, and {alternatives} of \
                 them {} not built for this GPU. The program must load one that is: {}.",
                if alternatives == 1 { "is" } else { "are" },
                listed(&names)
            ));
        }
        notes.extend(self.kpack_note(catalog));
        notes.extend(self.unjudged_notes(catalog));
        notes
    }

    /// The loader tries the archive for the GPU's exact mode first. Older ones stopped there.
    fn kpack_note(&self, catalog: &Catalog) -> Option<String> {
        let processor = self.gpu.device.as_ref()?.processor.processor();
        let packed = |module: &Module| kpack_source(module).and(module.target.clone());
        let mut targets = catalog
            .modules()
            .iter()
            .filter_map(|entry| packed(&entry.module));
        if !targets.any(|target| target.processor() == processor && target.modes().is_any_stated())
        {
            return None;
        }
        let kernels = self.deciding().flat_map(|library| &library.kernels);
        let served = kernels.filter(|kernel| kernel.outcome.rule.has_code());
        let mut chosen =
            served.filter_map(|kernel| packed(&catalog.modules()[kernel.outcome.module].module));
        chosen.any(|target| !target.modes().is_any_stated()).then(|| {
            "Some of its code is only in the plain kpack archive, and not in those for a mode. \
             ROCm's loader from before August 2026 misses that code, and fails with `hipErrorInvalidImage`."
                .into()
        })
    }

    fn unjudged_notes(&self, catalog: &Catalog) -> Vec<String> {
        let choices = catalog.choices();
        let mut notes = Vec::new();
        if choices.unjudged_bitcode > 0 {
            let modules = counted(choices.unjudged_bitcode as u64, "module");
            notes.push(format!(
                "Not judged: {modules} of bitcode or link-time IR, which only a linker takes."
            ));
        }
        // Libraries that hold nothing else are listed apart.
        let own_vendor = self.gpu.device.as_ref().map(|device| device.vendor);
        let judged: FxHashSet<_> = self
            .libraries
            .iter()
            .map(|library| &*library.name)
            .collect();
        let foreign = choices.all.iter().filter(|choice| {
            choice
                .vendor
                .is_some_and(|vendor| Some(vendor) != own_vendor)
                && judged.contains(choices.library_name(choice.library))
        });
        let kernels: usize = foreign.map(|choice| choice.kernels.len()).sum();
        if kernels > 0 {
            let kernels = counted(kernels as u64, "kernel");
            notes.push(format!("Not judged: {kernels} for other vendors' GPUs."));
        }
        notes
    }

    pub(super) fn has_gaps_by_design(&self, catalog: &Catalog) -> bool {
        let mut with_gaps = self.deciding().filter(|library| {
            library.verdict != Verdict::Built && library.verdict != Verdict::Unchecked
        });
        let is_by_design = |library: &Library| {
            let index = catalog.choices().all[library.kernels[0].choice].library;
            library.verdict == Verdict::Gaps
                && library.counts.cannot_launch == 0
                && catalog.coverage().has_gaps_on_every_target(index)
        };
        with_gaps.all(is_by_design)
    }

    /// Alternative libraries can need different drivers, and a program loads only one of them.
    fn driver_note(&self) -> Option<String> {
        let releases = self.deciding().filter_map(|library| library.oldest_cuda);
        let (oldest, newest) = releases.minmax().into_option()?;
        if oldest == newest {
            return Some(format!("It needs {}.", driver_of(newest)));
        }
        Some(format!(
            "Some of its libraries need {}, and others {}.",
            driver_of(newest),
            driver_of(oldest)
        ))
    }
}

fn remedy(device: &Device) -> String {
    let (error, flag) = match device.vendor {
        // The texts are those of `hip_error.cpp`.
        Vendor::Amd => (
            "\"invalid device function\", \"device kernel image is invalid\" or \"no kernel image \
             is available\"",
            format!("--offload-arch={device}"),
        ),
        Vendor::Nvidia => {
            let sm = device.processor.sm().unwrap_or_default();
            (
                "\"no kernel image is available\" (209)",
                format!("-gencode arch=compute_{sm},code=sm_{sm}"),
            )
        }
        Vendor::Intel => ("CL_INVALID_BINARY", format!("ocloc -device {device}")),
    };
    format!("Using a kernel without code fails with {error}. Build its source with `{flag}`.")
}
