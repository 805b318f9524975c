//! The verdict on one library.

use super::judge::{Excuse, Outcome};
use super::{Rule, Status, Verdict};
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::row::Column;
use crate::arch::cuda_releases::CudaRelease;
use crate::arch::device::Device;
use crate::arch::spirv::is_for_opengl;
use crate::bytes::unpack::Codec;
use crate::format::Loader;
use crate::model::{Module, StepKind};

/// Current HIP loads no older code object: see `getElfIsaNameFromElfHeader` in comgr.
const OLDEST_CODE_OBJECT: u32 = 4;

pub struct Library {
    /// Empty for an input that is only one library.
    pub name: String,
    pub verdict: Verdict,
    pub counts: Counts,
    pub kernels: Vec<JudgedKernel>,
    /// Fewer of its kernels have code than are specialised or self-loaded for other GPUs.
    pub is_mostly_for_others: bool,
    /// What the verdict rests on that could not be checked.
    pub doubts: Vec<Doubt>,
    /// The oldest release of CUDA whose driver runs it on this GPU.
    pub oldest_cuda: Option<CudaRelease>,
    /// Why it does not count towards its package's verdict, if it does not.
    pub set_aside: Option<SetAside>,
}

#[derive(Clone, Copy)]
pub struct JudgedKernel {
    /// `None` stands for the unlisted kernels of bitcode.
    pub kernel: Option<KernelId>,
    /// An index into the catalog's choices.
    pub choice: usize,
    pub outcome: Outcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    VulkanFeatures,
    OpenGl,
    Direct3D,
    NotPromised,
    OldCodeObject,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetAside {
    /// The library with this index has mostly the same kernels, and serves the GPU.
    Alternative(usize),
    /// It has only `a` and `f` targets, as an optional module for Hopper has.
    Specialised,
}

/// How many kernels have each status.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub kernels: u64,
    pub native: u64,
    pub compiled_on_load: u64,
    pub not_promised: u64,
    /// Left out of JSON at 0, which would claim too much for code that is not read.
    #[serde(skip_serializing_if = "is_zero")]
    pub stubs: u64,
    pub for_other_gpus: u64,
    pub missing: u64,
    pub cannot_launch: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Counts {
    pub fn of(&self, status: Status) -> u64 {
        let mut counts = *self;
        *counts.counter(status)
    }

    pub fn add(&mut self, status: Status, kernels: u64) {
        self.kernels += kernels;
        *self.counter(status) += kernels;
    }

    pub fn with_code(&self) -> u64 {
        self.kernels - self.for_other_gpus - self.missing
    }

    fn counter(&mut self, status: Status) -> &mut u64 {
        match status {
            Status::Native => &mut self.native,
            Status::CompiledOnLoad => &mut self.compiled_on_load,
            Status::NotPromised => &mut self.not_promised,
            Status::Stub => &mut self.stubs,
            Status::ForOtherGpus => &mut self.for_other_gpus,
            Status::Missing => &mut self.missing,
            Status::CannotLaunch => &mut self.cannot_launch,
        }
    }
}

impl JudgedKernel {
    /// Whether the program must itself know to leave it alone on this GPU.
    fn is_built_for_others(&self) -> bool {
        matches!(
            self.outcome.excuse,
            Some(Excuse::Specialised | Excuse::SelfLoaded)
        )
    }
}

impl Library {
    pub(super) fn new(
        name: &str,
        kernels: Vec<JudgedKernel>,
        catalog: &Catalog,
        device: Option<&Device>,
    ) -> Self {
        let mut counts = Counts::default();
        for kernel in &kernels {
            counts.add(kernel.outcome.status(), 1);
        }
        let built_for_others = kernels
            .iter()
            .filter(|kernel| kernel.is_built_for_others())
            .count() as u64;
        let with_code = kernels
            .iter()
            .filter(|kernel| kernel.outcome.rule.has_code());
        // A shader that any GPU can take says nothing about the vendor's own code beside it.
        let is_vendors_own =
            |kernel: &&JudgedKernel| catalog.choices().all[kernel.choice].vendor.is_some();
        let served = with_code.clone().filter(is_vendors_own).count() as u64;
        let is_mostly_for_others = built_for_others > served;

        let mut used_modules: Vec<_> = with_code
            .clone()
            .map(|kernel| kernel.outcome.module)
            .collect();
        used_modules.dedup();
        let used_modules = used_modules
            .iter()
            .map(|&module| &catalog.modules()[module].module);

        let mut doubts = Vec::new();
        let is_unchecked_vulkan = |kernel: &JudgedKernel| {
            let module = &catalog.modules()[kernel.outcome.module].module;
            kernel.outcome.rule == Rule::UncheckedShader
                && module.loader() == Loader::SpirvCompiler
                && !is_for_opengl(module)
        };
        if kernels.iter().any(is_unchecked_vulkan) {
            doubts.push(Doubt::VulkanFeatures);
        }
        if used_modules.clone().any(is_for_opengl) {
            doubts.push(Doubt::OpenGl);
        }
        if used_modules
            .clone()
            .any(|module| module.loader() == Loader::Direct3D)
        {
            doubts.push(Doubt::Direct3D);
        }
        if counts.not_promised > 0 {
            doubts.push(Doubt::NotPromised);
        }
        if used_modules.clone().any(is_old_code_object) {
            doubts.push(Doubt::OldCodeObject);
        }

        let verdict = if counts.with_code() == 0 {
            Verdict::NotBuilt
        } else if counts.missing > 0 || counts.cannot_launch > 0 || is_mostly_for_others {
            Verdict::Gaps
        } else if !doubts.is_empty() {
            Verdict::Unchecked
        } else {
            Verdict::Built
        };
        let builds: Vec<_> = with_code
            .filter_map(|kernel| kernel.outcome.build)
            .collect();
        let argument_bytes = catalog.figure(&builds, Column::ArgBytes).unwrap_or(0);
        let oldest_cuda =
            device.and_then(|device| oldest_cuda(used_modules, argument_bytes, device));
        Self {
            name: name.into(),
            verdict,
            counts,
            kernels,
            is_mostly_for_others,
            doubts,
            oldest_cuda,
            set_aside: None,
        }
    }

    /// The name without its folders.
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// Whether this kernel of the library is one of the reasons why the package has gaps.
    pub fn is_gap(&self, kernel: &JudgedKernel) -> bool {
        if self.set_aside.is_some() {
            return false;
        }
        match kernel.outcome.status() {
            Status::Missing | Status::CannotLaunch => true,
            Status::ForOtherGpus if self.verdict == Verdict::NotBuilt => true,
            Status::ForOtherGpus => self.is_mostly_for_others && kernel.is_built_for_others(),
            Status::Native | Status::CompiledOnLoad | Status::NotPromised | Status::Stub => false,
        }
    }
}

pub(super) fn is_old_code_object(module: &Module) -> bool {
    module
        .code_object_version
        .is_some_and(|version| version < OLDEST_CODE_OBJECT)
}

/// The driver must know both the code and the GPU. A Tegra's driver has other numbers.
fn oldest_cuda<'a>(
    modules: impl Iterator<Item = &'a Module>,
    most_argument_bytes: u64,
    device: &Device,
) -> Option<CudaRelease> {
    if device.gpu.is_some_and(|gpu| gpu.is_tegra) {
        return None;
    }
    let of_code = modules.filter_map(cuda_needed_by).max()?;
    let of_gpu = device.processor.sm().and_then(CudaRelease::of_sm);
    let of_arguments = CudaRelease::of_argument_bytes(most_argument_bytes);
    of_gpu.max(of_arguments).max(Some(of_code))
}

fn cuda_needed_by(module: &Module) -> Option<CudaRelease> {
    let of_version = match module.loader() {
        Loader::CudaDriver => module
            .toolkit_version
            .as_deref()
            .and_then(CudaRelease::parse)
            .map(CudaRelease::oldest_for_cubins),
        Loader::CudaCompiler => module.ptx_version.as_deref().and_then(CudaRelease::of_ptx),
        Loader::CudaTileCompiler => module
            .tile_ir_version
            .as_deref()
            .and_then(CudaRelease::parse),
        Loader::AmdRuntime
        | Loader::IntelRuntime
        | Loader::SpirvCompiler
        | Loader::Direct3D
        | Loader::Linker => {
            return None;
        }
    };
    // The driver unpacks a fatbin's entry. Any other layer of zstd is the user's to remove.
    let entry = module
        .path
        .last()
        .filter(|step| step.kind == StepKind::Entry);
    let codec = entry.and_then(|entry| Codec::named(entry.compression.as_deref()?));
    let of_packing = (codec == Some(Codec::Zstd)).then_some(CudaRelease::OF_ZSTD);
    of_version.max(of_packing)
}
