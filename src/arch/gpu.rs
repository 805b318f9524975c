//! The tables of known GPUs, and finding a GPU in them.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use super::cores::Core;
use super::intel_devices;
use super::table::{Record, records};
use crate::model::{Module, Target, words};

words! {
    Vendor {
        Amd = "AMD",
        Nvidia = "NVIDIA",
        Intel = "Intel",
    }
}

impl Vendor {
    /// Only AMD's and NVIDIA's targets tell their vendor by their spelling.
    pub fn of_target(target: &Target) -> Option<Self> {
        if target.starts_with("gfx") || target.contains("amdgcn") {
            Some(Self::Amd)
        } else {
            target.sm().map(|_| Self::Nvidia)
        }
    }

    fn table(self) -> &'static str {
        match self {
            Self::Amd => include_str!("data/amd-gpus.txt"),
            Self::Nvidia => include_str!("data/nvidia-gpus.txt"),
            Self::Intel => include_str!("data/intel-gpus.txt"),
        }
    }
}

/// A line of a table of GPUs, whose opening comment explains the fields.
#[derive(Debug, PartialEq)]
pub struct Gpu {
    pub vendor: Vendor,
    pub target: Target,
    pub architecture: &'static str,
    /// The best known come first.
    pub products: Vec<&'static str>,
    pub family: &'static str,
    pub is_tegra: bool,
    pub ip: &'static str,
    pub core: Option<Core>,
}

static GPUS: LazyLock<Vec<Gpu>> = LazyLock::new(|| {
    let mut gpus = Vec::new();
    for &vendor in Vendor::ALL {
        for record in records(vendor.table()) {
            gpus.push(Gpu::read(vendor, &record));
        }
    }
    gpus
});

static BY_TARGET: LazyLock<FxHashMap<&str, &Gpu>> =
    LazyLock::new(|| GPUS.iter().map(|gpu| (gpu.target.as_str(), gpu)).collect());

/// Sorts targets as the tables have them, so that `sm_90` comes before `sm_100`. Others come last.
pub fn table_order(target: &Target) -> usize {
    GPUS.iter()
        .position(|gpu| gpu.target.as_str() == target.processor())
        .unwrap_or(usize::MAX)
}

/// The `12.55` of `12.55.8`.
pub fn ip_release(module: &Module) -> Option<&str> {
    Some(module.ip_version.as_deref()?.rsplit_once('.')?.0)
}

impl Gpu {
    pub fn all() -> &'static [Self] {
        &GPUS
    }

    pub fn of_target(target: &Target) -> Option<&'static Self> {
        BY_TARGET.get(target.processor()).copied()
    }

    /// The GPU of a target that one of the tables spells out.
    pub fn named(target: &str) -> Option<&'static Self> {
        Self::of_target(&target.into())
    }

    /// The GPU that a module was built for. Where an Intel binary names only a family, it is the
    /// first GPU of that family.
    pub fn of_module(module: &Module) -> Option<&'static Self> {
        let target = module.target.as_ref()?;
        if let Some(gpu) = Self::of_target(target).filter(|gpu| gpu.vendor != Vendor::Intel) {
            return Some(gpu);
        }
        let intel_gpus = || GPUS.iter().filter(|gpu| gpu.vendor == Vendor::Intel);
        let by_ip = intel_gpus().find(|gpu| Some(gpu.ip) == ip_release(module));
        by_ip.or_else(|| {
            intel_gpus().find(|gpu| gpu.family == target.as_str() || gpu.has_intel_core(target))
        })
    }

    /// The most bytes of arguments that any toolkit lets a kernel have, where the vendor documents
    /// a limit.
    pub fn most_argument_bytes(&self) -> Option<u64> {
        self.target
            .sm()
            .map(|sm| if sm >= 70 { 32_764 } else { 4096 })
    }

    /// A patch-token binary's target is only the name of a core.
    pub fn has_intel_core(&self, name: &str) -> bool {
        intel_devices::Core::of_target(self.family).is_some_and(|core| core.name == name)
    }

    /// Its best known product, or else its target.
    pub fn short_name(&self) -> &str {
        self.products.first().copied().unwrap_or(&self.target)
    }

    /// `CDNA 2: MI210, MI250`
    pub fn description(&self, most_products: usize) -> String {
        let products = self.products[..most_products.min(self.products.len())].join(", ");
        if products.is_empty() {
            self.architecture.into()
        } else {
            format!("{}: {products}", self.architecture)
        }
    }

    fn read(vendor: Vendor, record: &Record) -> Self {
        let target = Target::from(record.text("target"));
        Self {
            vendor,
            architecture: record.text("architecture"),
            products: record.text("products").split_terminator(", ").collect(),
            family: record.text("family"),
            is_tegra: record.text("tegra") == "yes",
            ip: record.text("ip"),
            core: Core::read(vendor, &target, record),
            target,
        }
    }
}
