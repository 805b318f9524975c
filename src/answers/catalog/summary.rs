//! One sentence on what an input is, and for which GPUs it was built.

use itertools::Itertools;

use super::{Catalog, ModuleEntry};
use crate::answers::portability::api;
use crate::arch::cuda_releases::CudaRelease;
use crate::arch::gpu::{Gpu, Vendor};
use crate::arch::spirv::Api;
use crate::model::{Module, StepKind};
use crate::text::{counted, listed};

/// What people call a file that has this ending, with or without a version after it.
const KINDS_BY_ENDING: [(&str, &str); 11] = [
    ("whl", "A Python wheel"),
    ("deb", "A Debian package"),
    ("rpm", "An RPM package"),
    ("conda", "A conda package"),
    ("so", "A shared library"),
    ("dll", "A Windows library"),
    ("exe", "A Windows program"),
    ("a", "A static library"),
    ("lib", "A static library"),
    ("o", "An object file"),
    ("obj", "An object file"),
];
const LOOSE_FILES: &str = "A set of files";
/// A run of more architectures than this is given by its ends.
const MOST_LISTED: usize = 2;
const MOST_UNKNOWN_TARGETS: usize = 6;

pub struct Summary {
    /// `A Python wheel with GPU code in 3 files`
    pub what: String,
    /// `, built for NVIDIA Turing to Blackwell by CUDA 13.0.`
    pub built_for: String,
}

impl Catalog {
    /// `None` without modules.
    pub fn summary(&self, input_name: &str) -> Option<Summary> {
        let first = &self.modules[*self.file_order().first()?].module;
        let mut what = kind_of_input(input_name, first);
        let files = self.modules.iter().map(ModuleEntry::library_key).unique();
        match (files.count(), self.modules[0].library_key()) {
            (1, (_, [])) => {}
            (count, _) if what == LOOSE_FILES => {
                what = counted(count as u64, "file") + " with GPU code";
            }
            (count, _) => what += &format!(" with GPU code in {}", counted(count as u64, "file")),
        }
        let modules = || self.modules.iter().map(|entry| &entry.module);
        let vendors = Vendor::ALL.iter().filter_map(|&vendor| {
            let own = modules().filter(|module| module.vendor() == Some(vendor));
            vendor_clause(vendor, &own.collect_vec())
        });
        let portable = modules().filter(|module| module.vendor().is_none());
        let direct3d = |module: &Module| (!module.device_needs.is_empty()).then_some(Api::Direct3D);
        let apis = portable.filter_map(|module| api(module).or(direct3d(module)));
        let apis = apis.unique().sorted();
        let clauses = vendors.chain(apis.map(|api| format!("for {}", api.word())));
        let built_for = match clauses.collect_vec().as_slice() {
            [] => ".".into(),
            clauses => format!(", built {}.", clauses.join("; ")),
        };
        Some(Summary { what, built_for })
    }
}

/// The content decides, and the name only chooses among the kinds that the content allows.
fn kind_of_input(name: &str, first: &Module) -> String {
    let name = name.to_lowercase();
    let mut endings = name.rsplit('.').filter(|&part| part != "json");
    let ending = endings.find(|part| part.parse::<u32>().is_err());
    let known = KINDS_BY_ENDING
        .iter()
        .find(|(known, _)| ending == Some(known));
    let by_name = known.map(|(_, kind)| *kind);
    let outermost = first.path.iter().find(|step| step.kind != StepKind::Stream);
    let kind = match outermost.map(|step| step.kind) {
        None | Some(StepKind::Stream) => {
            return format!("A single module ({})", first.format.title());
        }
        Some(StepKind::File) => LOOSE_FILES,
        Some(StepKind::Member) => by_name.unwrap_or("An archive"),
        Some(StepKind::Section) => by_name.unwrap_or("A program or library"),
        Some(StepKind::Embedded) => by_name.unwrap_or("A file with GPU code inside"),
        Some(StepKind::Entry) if first.kpack_key.is_some() => "A kpack archive",
        Some(StepKind::Bundle | StepKind::Entry) => match first.vendor() {
            Some(Vendor::Nvidia) => "A CUDA fatbin",
            Some(Vendor::Intel) => "An Intel fat binary",
            Some(Vendor::Amd) | None => "An offload bundle",
        },
    };
    kind.into()
}

/// `for NVIDIA Turing to Blackwell by CUDA 13.0`
fn vendor_clause(vendor: Vendor, modules: &[&Module]) -> Option<String> {
    if modules.is_empty() {
        return None;
    }
    let mut clause = format!("for {vendor} {}", architectures(modules.iter().copied()));
    let toolkits = modules
        .iter()
        .filter_map(|module| CudaRelease::parse(module.toolkit_version.as_deref()?));
    match toolkits.minmax().into_option() {
        Some((oldest, newest)) if oldest == newest => clause += &format!(" by {oldest}"),
        Some((oldest, newest)) => clause += &format!(" by {oldest} to {newest}"),
        None => {}
    }
    Some(clause)
}

/// `Turing to Blackwell` or `CDNA 2, CDNA 3 and RDNA 3`. A range leaves no architecture out.
fn architectures<'a>(modules: impl Iterator<Item = &'a Module>) -> String {
    let mut built = Vec::new();
    let mut unknown = Vec::new();
    for module in modules.unique_by(|module| (&module.target, &module.ip_version)) {
        match Gpu::of_module(module).filter(|gpu| !gpu.architecture.is_empty()) {
            Some(gpu) => built.push(gpu.architecture),
            None => unknown.extend(module.target.as_ref().map(ToString::to_string)),
        }
    }
    let known = Gpu::all().iter().map(|gpu| gpu.architecture);
    let known = known.filter(|name| !name.is_empty()).unique().collect_vec();
    let series = |name: &'static str| name.split_once(' ').map(|(series, _)| series);
    let is_run = |&one: &&'static str, &next: &&'static str| {
        built.contains(&one) && built.contains(&next) && series(one) == series(next)
    };
    let mut parts = Vec::new();
    for run in known.chunk_by(is_run).filter(|run| built.contains(&run[0])) {
        match run {
            [first, .., last] if run.len() > MOST_LISTED => {
                parts.push(format!("{first} to {last}"))
            }
            _ => parts.extend(run.iter().map(ToString::to_string)),
        }
    }
    if unknown.len() > MOST_UNKNOWN_TARGETS {
        unknown = vec![counted(unknown.len() as u64, "other target")];
    }
    parts.extend(unknown);
    if parts.is_empty() {
        return "GPUs".into();
    }
    listed(&parts)
}
