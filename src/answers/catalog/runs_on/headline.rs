//! The answer in one sentence, for the page and the command alike. Code stands between backticks.

use itertools::Itertools;

use super::reasons::built_for;
use super::{Answer, Doubt, Library, SetAside, Status, Verdict};
use crate::answers::catalog::Catalog;
use crate::arch::cuda_releases::CudaRelease;
use crate::text::{counted, grouped};

impl Verdict {
    pub fn title(self) -> &'static str {
        match self {
            Self::Built => "Built",
            Self::Unchecked => "Unchecked",
            Self::Gaps => "With gaps",
            Self::NotBuilt => "Not built",
        }
    }

    /// It stands beside the title, so that colour never carries the meaning alone.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Built => "✓",
            Self::Unchecked => "?",
            Self::Gaps => "!",
            Self::NotBuilt => "✕",
        }
    }
}

impl Status {
    /// Such as `3 missing`.
    pub fn counted(self, kernels: u64) -> String {
        match self {
            Self::Stub => counted(kernels, self.word()),
            _ => format!("{} {self}", grouped(kernels)),
        }
    }

    pub fn sign(self) -> &'static str {
        match self {
            Self::Native => "✓",
            Self::CompiledOnLoad => "◐",
            Self::NotPromised => "?",
            Self::Stub => "○",
            Self::ForOtherGpus => "–",
            Self::CannotLaunch => "!",
            Self::Missing => "✕",
        }
    }
}

impl Library {
    /// Whether it has gaps only because most of its kernels are for other GPUs.
    fn has_only_gaps_for_others(&self) -> bool {
        self.verdict == Verdict::Gaps && self.counts.missing + self.counts.cannot_launch == 0
    }

    /// Such as `3 missing, 120 native; driver 570 or later`.
    pub fn tally(&self) -> String {
        let present = Status::ALL
            .iter()
            .filter(|&&status| self.counts.of(status) > 0);
        let counts = present
            .map(|&status| status.counted(self.counts.of(status)))
            .join(", ");
        match self.oldest_cuda {
            Some(release) => format!("{counts}; {}", driver_of(release)),
            None => counts,
        }
    }
}

/// Such as `driver 570 or later`.
pub(super) fn driver_of(release: CudaRelease) -> String {
    match release.driver() {
        Some(driver) => format!("driver {driver} or later"),
        None => format!("a driver for {release} or later"),
    }
}

/// Such as `1 of 3 kernels is`, `all 3 kernels are` or `the one kernel is`.
fn share(part: u64, whole: u64, [singular, plural]: [&str; 2]) -> String {
    let verb = if part == 1 { singular } else { plural };
    match whole {
        1 => format!("the one kernel {verb}"),
        _ if part == whole => format!("all {} {verb}", counted(whole, "kernel")),
        _ => format!("{} of {} {verb}", grouped(part), counted(whole, "kernel")),
    }
}

impl Answer {
    /// The verdict, with what it rests on and what could not be checked.
    pub fn headline(&self, catalog: &Catalog) -> String {
        let gpu = &self.gpu;
        let (verdict, mut clauses) = match self.verdict {
            Verdict::Built => (format!("Built for {gpu}"), self.served_clauses()),
            Verdict::Gaps if self.launches_nothing() => {
                (format!("It cannot run on {gpu}"), self.gap_clauses())
            }
            Verdict::Gaps => (format!("Built for {gpu}, with gaps"), self.gap_clauses()),
            Verdict::Unchecked => (format!("Unchecked on {gpu}"), Vec::new()),
            Verdict::NotBuilt => (
                format!("Not built for {gpu}"),
                vec![self.what_is_built(catalog)],
            ),
        };
        clauses.extend(self.doubt_clauses());
        let counts = self.counts();
        let is_among_gaps = self.deciding().any(Library::has_only_gaps_for_others);
        if counts.for_other_gpus > 0 && self.verdict != Verdict::NotBuilt && !is_among_gaps {
            clauses.push(format!(
                "{} for other GPUs",
                share(counts.for_other_gpus, counts.kernels, ["is", "are"])
            ));
        }
        format!("{verdict}: {}.", clauses.join("; "))
    }

    pub(super) fn launches_nothing(&self) -> bool {
        let counts = self.counts();
        counts.cannot_launch == counts.with_code()
    }

    fn served_clauses(&self) -> Vec<String> {
        let counts = self.counts();
        let mut clauses = Vec::new();
        if counts.native > 0 {
            clauses.push(format!(
                "{} native code",
                share(counts.native, counts.kernels, ["has", "have"])
            ));
        }
        if counts.compiled_on_load > 0 {
            clauses.push(format!(
                "{} compiled on load",
                share(counts.compiled_on_load, counts.kernels, ["is", "are"])
            ));
        }
        if counts.stubs > 0 {
            clauses.push(share(
                counts.stubs,
                counts.kernels,
                ["is a stub", "are stubs"],
            ));
        }
        clauses
    }

    fn gap_clauses(&self) -> Vec<String> {
        let counts = self.counts();
        let mut clauses = Vec::new();
        let not_built: Vec<_> = self
            .deciding()
            .filter(|library| library.verdict == Verdict::NotBuilt)
            .collect();
        match not_built.as_slice() {
            [] => {}
            [only] => clauses.push(format!("nothing in {} is built for it", only.name)),
            several => clauses.push(format!(
                "{} of {} libraries are not built for it",
                several.len(),
                self.deciding().count()
            )),
        }
        if counts.missing > 0 {
            clauses.push(format!(
                "{} missing",
                share(counts.missing, counts.kernels, ["is", "are"])
            ));
        }
        if counts.cannot_launch > 0 {
            clauses.push(format!(
                "{} launch",
                share(counts.cannot_launch, counts.kernels, ["cannot", "cannot"])
            ));
        }
        let mut mostly_for_others = self
            .deciding()
            .filter(|library| library.has_only_gaps_for_others());
        if let Some(library) = mostly_for_others.next() {
            let share = share(
                library.counts.for_other_gpus,
                library.counts.kernels,
                ["is", "are"],
            );
            clauses.push(match (library.name.as_str(), mostly_for_others.count()) {
                ("", _) => format!("{share} for other GPUs"),
                (name, 0) => format!("in {name}, {share} for other GPUs"),
                (_, more) => format!("in {} libraries, most kernels are for other GPUs", more + 1),
            });
        }
        clauses
    }

    fn doubt_clauses(&self) -> Vec<String> {
        let counts = self.counts();
        let has = |doubt| {
            self.deciding()
                .any(|library| library.doubts.contains(&doubt))
        };
        let mut clauses = Vec::new();
        if self.is_partial {
            clauses.push("not all of the input was read".into());
            if counts.with_code() == 0 {
                clauses.push("what was read has no code for it".into());
            } else if counts.missing > 0 && self.verdict == Verdict::Unchecked {
                let missing = share(counts.missing, counts.kernels, ["is", "are"]);
                clauses.push(format!("so far, {missing} missing"));
            }
        }
        if self.gpu.device.is_none() && self.libraries.is_empty() && !self.other_vendors.is_empty()
        {
            clauses.push(
                "the code is for a vendor's GPUs, and this device is not known as one".into(),
            );
        }
        if has(Doubt::VulkanFeatures) {
            clauses.push(match self.gpu.vulkan {
                Some(_) => {
                    "some shaders need things that the device's description does not tell".into()
                }
                None => "the Vulkan features that its shaders need were not checked".into(),
            });
        }
        if has(Doubt::OpenGl) {
            clauses.push("it has shaders for OpenGL, whose drivers are not checked".into());
        }
        if has(Doubt::Direct3D) {
            clauses.push("the Direct3D features that its shaders need were not checked".into());
        }
        if has(Doubt::NotPromised) {
            clauses.push(format!(
                "{} not promised to run",
                share(counts.not_promised, counts.kernels, ["is", "are"])
            ));
        }
        if has(Doubt::OldCodeObject) {
            clauses.push(
                "it has code objects older than version 4, which current HIP does not load".into(),
            );
        }
        clauses
    }

    fn what_is_built(&self, catalog: &Catalog) -> String {
        if self.libraries.is_empty() {
            return match &self.gpu.device {
                Some(device) => format!("the input has no kernels for {} GPUs", device.vendor),
                None => "the input has no kernels".into(),
            };
        }
        if self.serves_only_shaders(catalog) {
            return "its kernels are for another vendor's GPUs, and only its shaders can run"
                .into();
        }
        let kernels = self.libraries.iter().flat_map(|library| &library.kernels);
        let choices = kernels.map(|kernel| kernel.choice).dedup();
        let modules =
            choices.flat_map(|choice| catalog.choices().all[choice].modules.iter().copied());
        let with_kernels = modules.filter(|&module| !catalog.modules()[module].kernels.is_empty());
        format!("it has code only for {}", built_for(catalog, with_kernels))
    }

    /// Why a library does not count towards the verdict.
    pub fn why_set_aside(&self, library: &Library) -> Option<String> {
        Some(match library.set_aside? {
            SetAside::Alternative(other) => {
                format!("an alternative to {}", self.libraries[other].file_name())
            }
            SetAside::Specialised => "meant for certain GPUs alone".into(),
        })
    }
}
