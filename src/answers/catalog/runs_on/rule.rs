//! The loaders' rules: whether one module is code for one GPU.

use super::Status;
use super::origin::section_of;
use crate::arch::device::Device;
use crate::arch::gpu::{Gpu, Vendor, ip_release};
use crate::arch::matrix::{Cell, Matrix};
use crate::container::SectionUse;
use crate::format::Loader;
use crate::model::{Modes, Module, Scope, Target};

/// The start of the IP version that a binary was built for, and the other devices that take it.
/// The source is `compatibilityMapping` in compute-runtime's `platforms.h`. It holds one way only.
const INTEL_COMPATIBLE: &[(&str, &[&str])] = &[
    ("12.55.8", &["12.56", "12.57"]),
    ("12.70.4", &["12.71"]),
    ("20.1.", &["20.2", "20.4"]),
    ("30.0.4", &["30.1", "30.3", "30.4", "30.5"]),
];
/// The newest version that Intel's runtime takes (`device_caps.cpp` in compute-runtime).
pub(super) const NEWEST_INTEL_SPIRV: &str = "1.5";
/// No older GPU runs Tile IR.
const FIRST_SM_WITH_TILES: u32 = 80;

/// What decides whether a kernel has code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    SameTarget,
    CompatibleDevice,
    GenericTarget,
    EarlierMinor,
    SameFamily,
    Ptx,
    TileIr,
    /// The driver links the library again from the inputs that it keeps.
    Relinked,
    Spirv,
    /// A Vulkan shader that asks for nothing which the device lacks.
    Shader,
    /// A shader whose needs could not all be held against the device.
    UncheckedShader,
    /// It runs in some of the modes that the user has not stated.
    NeedsMode,
    Tegra,
    RelatedDevice,
    TileIrForLaterGpu,
    NeedsDoubles,
    NeedsLinking,
    /// The code loads, but the kernel is past one of the GPU's limits.
    OverLimit,
    /// A Vulkan shader that needs something which the device lacks.
    RefusedShader,
    /// The build that the loader takes lacks this kernel.
    NotInChosenBuild,
    OtherMode,
    NearTarget,
    OnlyItsOwnTarget,
    SpirvTooNew,
    OtherTarget,
}

impl Rule {
    /// `None` if there is no code.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::SameTarget
            | Self::CompatibleDevice
            | Self::GenericTarget
            | Self::EarlierMinor
            | Self::SameFamily => Some(Status::Native),
            Self::Ptx
            | Self::TileIr
            | Self::Relinked
            | Self::Spirv
            | Self::Shader
            | Self::UncheckedShader => Some(Status::CompiledOnLoad),
            Self::NeedsMode
            | Self::Tegra
            | Self::RelatedDevice
            | Self::TileIrForLaterGpu
            | Self::NeedsDoubles
            | Self::NeedsLinking => Some(Status::NotPromised),
            Self::OverLimit | Self::RefusedShader => Some(Status::CannotLaunch),
            Self::NotInChosenBuild
            | Self::OtherMode
            | Self::NearTarget
            | Self::OnlyItsOwnTarget
            | Self::SpirvTooNew
            | Self::OtherTarget => None,
        }
    }

    pub fn has_code(self) -> bool {
        self.status().is_some()
    }

    /// Whether the vendor promises that the loader takes this code.
    pub fn is_promised(self) -> bool {
        matches!(self.status(), Some(Status::Native | Status::CompiledOnLoad))
    }

    /// A loader prefers the build with the lower rank. Of builds that fail, the lower came closer.
    pub fn rank(self) -> u8 {
        match self {
            Self::SameTarget => 0,
            Self::CompatibleDevice
            | Self::GenericTarget
            | Self::EarlierMinor
            | Self::SameFamily => 1,
            Self::Ptx | Self::Spirv | Self::Shader | Self::UncheckedShader => 2,
            Self::TileIr | Self::Relinked => 3,
            Self::NeedsMode => 4,
            Self::Tegra | Self::RelatedDevice | Self::TileIrForLaterGpu => 5,
            Self::NeedsDoubles | Self::NeedsLinking => 6,
            Self::OverLimit | Self::RefusedShader => 7,
            Self::NotInChosenBuild => 8,
            Self::OtherMode | Self::SpirvTooNew => 9,
            Self::NearTarget | Self::OnlyItsOwnTarget => 10,
            Self::OtherTarget => 11,
        }
    }

    /// For a module of the device's vendor, with the device in these modes.
    pub fn of(module: &Module, device: &Device, modes: Modes) -> Self {
        let rule = Self::once_linked(module, device, modes);
        if rule.has_code() && needs_linking(module) {
            Self::NeedsLinking
        } else {
            rule
        }
    }

    /// As [`of`](Self::of), for a module that a linker is going to take.
    pub fn once_linked(module: &Module, device: &Device, modes: Modes) -> Self {
        match (module.loader(), &module.target) {
            (Loader::AmdRuntime, Some(target)) => of_amd(target, device, modes),
            (Loader::CudaDriver, Some(target)) => of_cubin(target, device),
            (Loader::CudaCompiler, Some(target)) => of_ptx(target, device),
            (Loader::IntelRuntime, Some(target)) => of_intel(module, target, device),
            (
                Loader::AmdRuntime
                | Loader::CudaDriver
                | Loader::CudaCompiler
                | Loader::IntelRuntime,
                None,
            ) => Self::OtherTarget,
            (Loader::CudaTileCompiler, target) => of_tile_ir(target.as_ref(), device),
            (Loader::SpirvCompiler, _) => of_spirv(module, device),
            (Loader::Direct3D, _) => Self::UncheckedShader,
            (Loader::Linker, target) => of_bitcode(target.as_ref(), device, modes),
        }
    }
}

fn needs_linking(module: &Module) -> bool {
    // cuBLASLt has cubins that are marked relocatable, and yet lie among the code that runs.
    let is_loaded = module.loader() == Loader::CudaDriver
        && section_of(module).is_some_and(|section| section != SectionUse::LinkerInputs);
    module.loader() == Loader::Linker || (module.relocatable && !is_loaded)
}

fn of_bitcode(target: Option<&Target>, device: &Device, modes: Modes) -> Rule {
    let known_target = target.filter(|target| Gpu::of_target(target).is_some());
    match (device.vendor, known_target) {
        (Vendor::Amd, Some(target)) => of_amd(target, device, modes),
        (Vendor::Nvidia, Some(target)) => of_ptx(target, device),
        (Vendor::Intel, _) | (_, None) => Rule::NeedsLinking,
    }
}

fn of_spirv(module: &Module, device: &Device) -> Rule {
    // Both parts of a version of SPIR-V have one digit, so versions compare as text.
    let is_too_new = module.spirv_version.as_deref() > Some(NEWEST_INTEL_SPIRV);
    let lacks_doubles =
        Matrix::of(device.vendor).cell(&device.processor, "fp64") == Cell::Flag(false);
    if device.vendor == Vendor::Intel && is_too_new {
        Rule::SpirvTooNew
    } else if lacks_doubles && module.capabilities.iter().any(|name| name == "Float64") {
        Rule::NeedsDoubles
    } else {
        Rule::Spirv
    }
}

fn of_amd(target: &Target, device: &Device, modes: Modes) -> Rule {
    let is_same = target.processor() == device.processor.as_str();
    let includes_device = device
        .gpu
        .is_some_and(|gpu| gpu.family == target.processor());
    // From gfx10 on, processors that differ only in their stepping have the same instructions.
    let series = |target: &Target| {
        let version = target
            .amd_version()
            .filter(|version| version.major >= 10 && !target.is_generic())?;
        Some((version.major, version.minor))
    };
    match (is_same || includes_device, target.modes().agree(modes)) {
        (true, true) if is_same => Rule::SameTarget,
        (true, true) => Rule::GenericTarget,
        (true, false) => Rule::OtherMode,
        (false, _) if series(target).is_some() && series(target) == series(&device.processor) => {
            Rule::NearTarget
        }
        (false, _) => Rule::OtherTarget,
    }
}

/// How the NVIDIA target that code was built for relates to the GPU.
struct Kinship {
    is_same: bool,
    is_gpu_older: bool,
    is_same_major: bool,
    is_same_family: bool,
    has_tegra: bool,
}

impl Kinship {
    fn of(target: &Target, device: &Device) -> Option<Self> {
        let built = target.sm()?;
        let actual = device.processor.sm()?;
        let built_gpu = Gpu::of_target(target);
        let family = |gpu: Option<&Gpu>| {
            gpu.map(|gpu| gpu.family)
                .filter(|family| !family.is_empty())
        };
        Some(Self {
            is_same: built == actual,
            is_gpu_older: actual < built,
            is_same_major: built / 10 == actual / 10,
            is_same_family: family(built_gpu).is_some() && family(built_gpu) == family(device.gpu),
            has_tegra: built_gpu
                .into_iter()
                .chain(device.gpu)
                .any(|gpu| gpu.is_tegra),
        })
    }

    /// One chip has two numbers: sm_101 became sm_110.
    fn is_renamed_tegra(&self) -> bool {
        self.is_same_family && self.has_tegra
    }
}

fn of_cubin(target: &Target, device: &Device) -> Rule {
    let Some(kinship) = Kinship::of(target, device) else {
        return Rule::OtherTarget;
    };
    match target.scope() {
        _ if kinship.is_same => Rule::SameTarget,
        _ if kinship.is_renamed_tegra() => Rule::Tegra,
        _ if kinship.is_gpu_older || !kinship.is_same_major => Rule::OtherTarget,
        Scope::Family if kinship.is_same_family => Rule::SameFamily,
        Scope::Family | Scope::Architecture => Rule::OnlyItsOwnTarget,
        Scope::Baseline if kinship.has_tegra => Rule::Tegra,
        Scope::Baseline => Rule::EarlierMinor,
    }
}

fn of_ptx(target: &Target, device: &Device) -> Rule {
    let Some(kinship) = Kinship::of(target, device) else {
        return Rule::OtherTarget;
    };
    match target.scope() {
        _ if kinship.is_same => Rule::Ptx,
        Scope::Baseline if !kinship.is_gpu_older => Rule::Ptx,
        Scope::Family if kinship.is_same_family && !kinship.is_gpu_older => Rule::Ptx,
        _ if kinship.is_renamed_tegra() => Rule::Tegra,
        _ if kinship.is_gpu_older => Rule::OtherTarget,
        _ => Rule::OnlyItsOwnTarget,
    }
}

/// Tile IR itself names no GPU. Only a fatbin's entry does.
fn of_tile_ir(target: Option<&Target>, device: &Device) -> Rule {
    let actual = device.processor.sm();
    if actual < Some(FIRST_SM_WITH_TILES) {
        Rule::OtherTarget
    } else if actual < target.and_then(Target::sm) {
        Rule::TileIrForLaterGpu
    } else {
        Rule::TileIr
    }
}

fn of_intel(module: &Module, target: &Target, device: &Device) -> Rule {
    let Some(gpu) = device.gpu else {
        return if *target == device.processor {
            Rule::SameTarget
        } else {
            Rule::OtherTarget
        };
    };
    let is_same_family = target.as_str() == gpu.family;
    if let Some(ip_version) = &module.ip_version {
        let takes_it = |(built, devices): &(&str, &[&str])| {
            ip_version.starts_with(built) && devices.contains(&gpu.ip)
        };
        return if ip_release(module) == Some(gpu.ip) {
            Rule::SameTarget
        } else if INTEL_COMPATIBLE.iter().any(takes_it) {
            Rule::CompatibleDevice
        } else if is_same_family && device.is_family {
            Rule::RelatedDevice
        } else {
            Rule::OtherTarget
        };
    }
    // The binary names only a family or a core.
    let has_siblings = || {
        Gpu::all()
            .iter()
            .any(|other| other.family == gpu.family && other != gpu)
    };
    if is_same_family && (device.is_family || !has_siblings()) {
        Rule::SameTarget
    } else if is_same_family || gpu.has_intel_core(target) {
        Rule::RelatedDevice
    } else {
        Rule::OtherTarget
    }
}
