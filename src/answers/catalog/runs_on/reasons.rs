//! Why a kernel fares as it does, in sentences. Code stands between backticks.

use itertools::Itertools;

use super::judge::Excuse;
use super::library::is_old_code_object;
use super::limits::{self, Excess, Resource};
use super::rule::NEWEST_INTEL_SPIRV;
use super::{AskedGpu, JudgedKernel, Rule, Status};
use crate::answers::catalog::Catalog;
use crate::arch::cuda_releases::CudaRelease;
use crate::arch::device::Device;
use crate::arch::gpu::{Vendor, table_order};
use crate::model::{Module, Scope, Target};
use crate::text::{grouped, listed};

const MOST_TARGETS_NAMED: usize = 24;

/// If `names_builds`, the reason for a kernel without code ends with the targets that it has.
pub fn reason(
    catalog: &Catalog,
    judged: &JudgedKernel,
    gpu: &AskedGpu,
    names_builds: bool,
) -> String {
    let outcome = judged.outcome;
    let module = &catalog.modules()[outcome.module].module;
    let device = match (&gpu.device, module.vendor(), outcome.build) {
        (Some(device), Some(_), _) => device,
        (_, _, Some(shader)) => return gpu.check_shader(catalog, shader).reason,
        _ => return needs_linking(module),
    };
    if outcome.status() == Status::Stub {
        let target = built_for(catalog, std::iter::once(outcome.module));
        return format!("The code for {target} loads, but writes nothing to memory.");
    }
    let mut sentences = Vec::new();
    match outcome.excuse {
        Some(Excuse::Specialised) => {
            sentences.push("The source is built for certain GPUs alone.".into())
        }
        Some(Excuse::SelfLoaded) => {
            sentences.push("The program loads this code itself, so it can choose by GPU.".into())
        }
        Some(Excuse::LeftOut) | None => {}
    }
    let has_hint = matches!(
        outcome.rule,
        Rule::NearTarget | Rule::OtherMode | Rule::SpirvTooNew | Rule::OnlyItsOwnTarget
    );
    if sentences.is_empty() || has_hint {
        sentences.push(explain(catalog, judged, device));
    }
    if outcome.rule.has_code() {
        sentences.extend(runtime_needed(module));
    } else if names_builds && outcome.rule != Rule::NotInChosenBuild {
        let choice = &catalog.choices().all[judged.choice];
        // Among loose modules, the other files' targets say nothing about this kernel.
        let modules = if choice.is_one_source {
            &choice.modules[..]
        } else {
            std::slice::from_ref(&outcome.module)
        };
        sentences.push(format!(
            "It is built for {}.",
            built_for(catalog, modules.iter().copied())
        ));
    }
    sentences.join(" ")
}

fn explain(catalog: &Catalog, judged: &JudgedKernel, device: &Device) -> String {
    let module = &catalog.modules()[judged.outcome.module].module;
    let unnamed = Target::from(module.format.title());
    let target = module.target.as_ref().unwrap_or(&unnamed);
    let ip_version = module
        .ip_version
        .as_ref()
        .map(|ip| format!(" with IP version {ip}"))
        .unwrap_or_default();
    match judged.outcome.rule {
        Rule::SameTarget if target.modes().is_any_stated() => {
            format!("Built for {}.", target.processor())
        }
        Rule::SameTarget => format!("Built for {target}."),
        Rule::CompatibleDevice => {
            format!("Built for {target}{ip_version}, which Intel's runtime also takes on {device}.")
        }
        Rule::GenericTarget => {
            format!("The generic target {target} includes {}.", device.processor)
        }
        Rule::EarlierMinor => {
            format!("A cubin for {target} runs on later GPUs of the same major version.")
        }
        Rule::SameFamily => format!("Code for {target} runs on the later GPUs of its family."),
        Rule::Ptx => format!("No cubin fits, so the driver compiles the PTX for {target}."),
        Rule::TileIr => "The driver compiles the Tile IR.".into(),
        Rule::Relinked => format!(
            "No linked cubin fits, so the driver links the {} for {target} that `__nv_relfatbin` \
             keeps.",
            module.format.title()
        ),
        Rule::Spirv | Rule::Shader | Rule::UncheckedShader | Rule::RefusedShader => format!(
            "The runtime compiles {} for it.",
            module.format_with_version()
        ),
        Rule::NeedsMode => format!(
            "It runs only as `{}{}`; rocminfo prints a GPU's mode.",
            device.processor,
            target.modes()
        ),
        Rule::Tegra => format!(
            "NVIDIA does not promise that code for {target} runs on {device}: one is a Tegra."
        ),
        Rule::RelatedDevice => format!(
            "Built for {target}{ip_version}. Only code for the very same device is sure to load \
             on {device}."
        ),
        Rule::TileIrForLaterGpu => {
            format!("The fatbin lists its Tile IR for {target}, which is later than {device}.")
        }
        Rule::NeedsDoubles => format!(
            "The module declares `Float64`, and {device} has no doubles. Unless the driver \
             emulates them, the whole module fails, even kernels that use none."
        ),
        Rule::NeedsLinking => needs_linking(module),
        Rule::OverLimit => {
            let row = judged
                .outcome
                .build
                .map(|build| &catalog.kernels()[build].row);
            let excess = row.and_then(|row| limits::excess(module, row, device));
            excess
                .map(|excess| over_limit(excess, device))
                .unwrap_or_default()
        }
        Rule::NotInChosenBuild => format!(
            "The source is built for {target}, and the compiler left these out of that build."
        ),
        Rule::OtherMode => format!("Code for `{target}` does not load in the mode `{device}`."),
        Rule::NearTarget => near_target(target),
        Rule::OnlyItsOwnTarget if target.scope() == Scope::Architecture => {
            format!("Code for {target} runs on that GPU alone.")
        }
        Rule::OnlyItsOwnTarget => format!("Code for {target} runs only within its family."),
        Rule::SpirvTooNew => format!(
            "Intel's runtime takes SPIR-V up to {NEWEST_INTEL_SPIRV}, and this is {}.",
            module.format_with_version()
        ),
        Rule::OtherTarget => match device.vendor {
            Vendor::Amd => {
                format!("No build is for {device} or for a generic target that includes it.")
            }
            Vendor::Nvidia => format!("No cubin fits {device}, and there is no PTX that does."),
            Vendor::Intel => {
                format!("No build is for {device}, and there is no SPIR-V to compile.")
            }
        },
    }
}

fn needs_linking(module: &Module) -> String {
    format!(
        "This {} runs only after it has been linked.",
        module.format.title()
    )
}

fn near_target(target: &Target) -> String {
    let version = target
        .amd_version()
        .map(|version| format!("{}.{}.{}", version.major, version.minor, version.stepping));
    format!(
        "Code loads only on its own processor. The nearest is {}: `HSA_OVERRIDE_GFX_VERSION={}` \
         passes the GPU off as that, which may work or may hang it.",
        target.processor(),
        version.unwrap_or_default()
    )
}

fn over_limit(excess: Excess, device: &Device) -> String {
    const SMALLER_TILES: &str = "Use smaller tiles or fewer pipeline stages.";
    let (what, remedy) = match excess.resource {
        Resource::SharedBytes => ("bytes of shared memory", SMALLER_TILES),
        Resource::TensorMemoryColumns => ("columns of tensor memory", SMALLER_TILES),
        Resource::ArgumentBytes => ("bytes of arguments", "Pass large structs through a buffer."),
        Resource::Threads => (
            "threads in a block, at its number of registers",
            "Use a smaller block or fewer registers.",
        ),
    };
    format!(
        "A build of it needs {} {what}, and {device} allows {}. {remedy}",
        grouped(excess.needed),
        grouped(excess.most)
    )
}

/// What the module's version asks of the driver or runtime.
fn runtime_needed(module: &Module) -> Option<String> {
    if let Some(ptx) = &module.ptx_version {
        let release = CudaRelease::of_ptx(ptx)?;
        return Some(format!(
            "PTX {ptx} needs a driver for {release} or later; an older one fails with \
             \"unsupported toolchain\" (222)."
        ));
    }
    match module.code_object_version? {
        version if is_old_code_object(module) => Some(format!(
            "Current HIP refuses a code object of version {version}: it loads only versions 4 to 6."
        )),
        5 => Some("Code object v5 needs ROCm 5 or later.".into()),
        6 => Some(
            "Code object v6 needs ROCm 6.3 or later; `-mcode-object-version=5` suits older ones."
                .into(),
        ),
        _ => None,
    }
}

/// The targets of these modules, as a list in a sentence.
pub fn built_for(catalog: &Catalog, modules: impl Iterator<Item = usize>) -> String {
    let variants = modules
        .filter_map(|module| catalog.modules()[module].variant)
        .unique();
    let mut names: Vec<_> = variants
        .map(|variant| &catalog.variants()[variant])
        .map(|variant| (table_order(&variant.target), variant.to_string()))
        .sorted()
        .map(|(_, name)| name)
        .collect();
    if names.len() > MOST_TARGETS_NAMED {
        let more = names.split_off(MOST_TARGETS_NAMED).len();
        names.push(format!("{more} more"));
    }
    if names.is_empty() {
        "no named target".into()
    } else {
        listed(&names)
    }
}
