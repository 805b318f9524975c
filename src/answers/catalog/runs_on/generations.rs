//! The verdict for each generation of the input's vendors, for a user who has named no GPU.

use itertools::Itertools;

use super::headline::driver_of;
use super::notes::GAPS_BY_DESIGN;
use super::{Answer, Doubt, Verdict};
use crate::answers::catalog::Catalog;
use crate::arch::device::Device;
use crate::arch::gpu::{Gpu, Vendor};
use crate::text::{counted, grouped};

const MOST_PRODUCTS: usize = 3;
/// Sound libraries have many stubs, PyTorch up to a fifth, which would only alarm beside a verdict.
const NOTABLE_STUB_PERCENT: u64 = 25;

/// GPUs of one architecture that fare alike, or neighbouring architectures that do.
#[derive(Clone, Debug, PartialEq)]
pub struct Generation {
    /// Oldest first, and never empty.
    pub gpus: Vec<&'static Gpu>,
    pub verdict: Verdict,
    /// A few words more, or none.
    pub detail: String,
    /// Other GPUs of its architecture fare differently.
    is_part: bool,
    has_gaps_by_design: bool,
}

impl Generation {
    pub fn vendor(&self) -> Vendor {
        self.gpus[0].vendor
    }

    /// Such as `Ampere` or `Kepler to Volta`.
    pub fn title(&self) -> String {
        let architectures: Vec<_> = self
            .gpus
            .iter()
            .map(|gpu| gpu.architecture)
            .dedup()
            .collect();
        match architectures.as_slice() {
            [only] if self.is_part && self.verdict == Verdict::NotBuilt => format!("Other {only}"),
            [first, _, .., last] => format!("{first} to {last}"),
            few => few.join(", "),
        }
    }

    /// The best known products: of its targets or, if it has several architectures, of the latest.
    pub fn products(&self) -> String {
        let mut examples: Vec<_> = self
            .gpus
            .iter()
            .unique_by(|gpu| gpu.architecture)
            .tail(MOST_PRODUCTS)
            .collect();
        if examples.len() == 1 {
            examples = self.gpus.iter().take(MOST_PRODUCTS).collect();
        }
        examples.into_iter().map(|gpu| gpu.short_name()).join(", ")
    }

    /// The GPU to show when the user asks for more: the first of its latest architecture.
    pub fn example(&self) -> &'static Gpu {
        let latest = self.gpus[self.gpus.len() - 1];
        let mut gpus = self.gpus.iter();
        gpus.find(|gpu| gpu.architecture == latest.architecture)
            .unwrap_or(&latest)
    }

    /// The sentence that follows all of an input's generations, if they need one.
    pub fn note(all: &[Self]) -> Option<&'static str> {
        let is_by_design = all.iter().any(|generation| generation.has_gaps_by_design);
        is_by_design.then_some(GAPS_BY_DESIGN)
    }

    pub fn targets(&self) -> String {
        self.gpus.iter().map(|gpu| &gpu.target).join(", ")
    }
}

/// By vendor, and oldest first.
pub fn generations(catalog: &Catalog, is_partial: bool) -> Vec<Generation> {
    let with_kernels = catalog
        .choices()
        .all
        .iter()
        .filter(|choice| !choice.kernels.is_empty());
    let vendors: Vec<_> = with_kernels
        .filter_map(|choice| choice.vendor)
        .unique()
        .collect();
    let mut generations: Vec<Generation> = Vec::new();
    let is_shown = |gpu: &&Gpu| vendors.contains(&gpu.vendor) && stands_for_generation(gpu);
    for gpu in Gpu::all().iter().filter(is_shown) {
        let answer = Answer::new(catalog, Device::of_gpu(gpu).into(), is_partial);
        // Few inputs are built for a Tegra or a GPU that is not sold yet, so that is no news.
        if (gpu.is_tegra || gpu.products.is_empty()) && answer.counts().native == 0 {
            continue;
        }
        let detail = detail(&answer, catalog);
        let fares_alike = |other: &&mut Generation| {
            other.gpus[0].architecture == gpu.architecture
                && other.verdict == answer.verdict
                && other.detail == detail
        };
        match generations.iter_mut().find(fares_alike) {
            Some(generation) => generation.gpus.push(gpu),
            None => generations.push(Generation {
                gpus: vec![gpu],
                verdict: answer.verdict,
                detail,
                is_part: false,
                has_gaps_by_design: answer.verdict == Verdict::Gaps
                    && answer.has_gaps_by_design(catalog),
            }),
        }
    }
    let cards_by_architecture = generations
        .iter()
        .counts_by(|generation| generation.gpus[0].architecture);
    for generation in &mut generations {
        generation.is_part = cards_by_architecture[generation.gpus[0].architecture] > 1;
    }
    // The cards of several vendors would fill the screen.
    let joins_built = vendors.len() > 1;
    generations
        .into_iter()
        .coalesce(|one, next| join_alike(one, next, joins_built))
        .collect()
}

/// A GPU without products does so only for an architecture that has none.
fn stands_for_generation(gpu: &Gpu) -> bool {
    let is_product_alike =
        |other: &Gpu| other.architecture == gpu.architecture && !other.products.is_empty();
    let is_own_architecture = !gpu.architecture.is_empty() && !gpu.target.is_generic();
    !gpu.products.is_empty() || (is_own_architecture && !Gpu::all().iter().any(is_product_alike))
}

fn join_alike(
    mut one: Generation,
    next: Generation,
    joins_built: bool,
) -> Result<Generation, (Generation, Generation)> {
    let is_joinable = match one.verdict {
        Verdict::NotBuilt => true,
        Verdict::Built => joins_built && series(&one) == series(&next),
        Verdict::Gaps | Verdict::Unchecked => false,
    };
    let is_alike =
        one.vendor() == next.vendor() && one.verdict == next.verdict && one.detail == next.detail;
    if !is_joinable || !is_alike || one.is_part || next.is_part {
        return Err((one, next));
    }
    one.gpus.extend(next.gpus);
    Ok(one)
}

/// The `CDNA` of `CDNA 3`.
fn series(generation: &Generation) -> Option<&'static str> {
    let (series, _) = generation.gpus[0].architecture.split_once(' ')?;
    Some(series)
}

fn detail(answer: &Answer, catalog: &Catalog) -> String {
    let counts = answer.counts();
    match answer.verdict {
        Verdict::NotBuilt => "no code that loads".into(),
        Verdict::Gaps if answer.launches_nothing() => "no kernel can launch".into(),
        Verdict::Unchecked if answer.is_partial => "only partly read".into(),
        Verdict::Gaps => {
            let gaps = answer.deciding().flat_map(|library| {
                library
                    .kernels
                    .iter()
                    .filter(|kernel| library.is_gap(kernel))
            });
            let kernels: Vec<_> = gaps.filter_map(|judged| judged.kernel).collect();
            let templates = catalog.template_count(kernels.iter().copied());
            if templates == kernels.len() {
                return format!("in {}", counted(kernels.len() as u64, "kernel"));
            }
            format!(
                "in {} kernels of {}",
                grouped(kernels.len() as u64),
                counted(templates as u64, "template")
            )
        }
        Verdict::Unchecked => match answer.deciding().find_map(|library| library.doubts.first()) {
            Some(Doubt::VulkanFeatures) => "needs Vulkan features".into(),
            Some(Doubt::OpenGl) => "for OpenGL".into(),
            Some(Doubt::Direct3D) => "needs Direct3D features".into(),
            Some(Doubt::NotPromised) => {
                format!("{} not promised", counted(counts.not_promised, "kernel"))
            }
            Some(Doubt::OldCodeObject) => "too old for current HIP".into(),
            None => String::new(),
        },
        Verdict::Built => {
            let stub_percent = 100 * counts.stubs / counts.kernels.max(1);
            let stubs = (stub_percent >= NOTABLE_STUB_PERCENT)
                .then(|| format!("{stub_percent}% of kernels are stubs"));
            // Of alternative libraries, which are equally large, a native one is the one to use.
            let counts = answer.deciding().map(|library| library.counts);
            let largest = counts.max_by_key(|counts| (counts.kernels, counts.native));
            let compiled = largest
                .filter(|counts| counts.compiled_on_load > counts.native)
                .map(|_| "compiled on load".into());
            let mut releases = answer.deciding().filter_map(|library| library.oldest_cuda);
            let driver = releases.all_equal_value().ok().map(driver_of);
            [stubs, compiled, driver].into_iter().flatten().join("; ")
        }
    }
}
