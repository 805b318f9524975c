//! Which of an input's shaders can form a pipeline.

use itertools::Itertools;
use serde::Serialize;

use super::MOST_SHADERS;
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::vulkan::Stage;
use crate::model::{Log, StepKind};
use crate::text::{counted, listed};

/// How many shaders or files a sentence names.
const MOST_NAMES: usize = 4;

/// A shader that can be a stage of a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    #[serde(skip)]
    pub kernel: KernelId,
    pub stage: Stage,
    /// Its file, with the entry point unless that is `main`.
    pub name: String,
    pub entry_point: String,
    /// The file, archive member or symbol that holds its module.
    pub file: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Vertices,
    Meshes,
    Rays,
}

/// `None` for the fragment stage, which follows either vertices or meshes.
fn family(stage: Stage) -> Option<Family> {
    match stage {
        Stage::Fragment => None,
        Stage::Task | Stage::Mesh => Some(Family::Meshes),
        _ if stage.is_ray_tracing() => Some(Family::Rays),
        _ => Some(Family::Vertices),
    }
}

/// Whether one pipeline can have both stages.
pub fn can_share(first: Stage, second: Stage) -> bool {
    match (family(first), family(second)) {
        (Some(first), Some(second)) => first == second,
        (first, second) => first.or(second) != Some(Family::Rays),
    }
}

/// Sorts stages in the order in which they run.
pub fn position(stage: Stage) -> impl Ord {
    (stage.is_ray_tracing(), stage == Stage::Fragment, stage)
}

/// In file order. A compute shader is a pipeline by itself, and machine code records no inputs and
/// outputs, so neither is among them.
pub fn candidates(catalog: &Catalog) -> Vec<Candidate> {
    let modules = catalog
        .file_order()
        .into_iter()
        .map(|module| &catalog.modules()[module]);
    let portable = modules.filter(|entry| !entry.module.format.facts().loader.takes_machine_code());
    let kernels = portable.flat_map(|entry| entry.kernels.clone());
    kernels
        .filter_map(|kernel| candidate(catalog, kernel))
        .collect()
}

fn candidate(catalog: &Catalog, kernel: KernelId) -> Option<Candidate> {
    let stage = Stage::from_word(catalog.kernels()[kernel].row.stage.as_deref()?)?;
    if stage == Stage::Compute {
        return None;
    }
    let module = &catalog.module_of(kernel).module;
    let entry_point = catalog.name_of(kernel).mangled.to_string();
    let file = module.label.clone().or_else(|| {
        let last = module
            .path
            .iter()
            .rfind(|step| step.kind != StepKind::Stream)?;
        Some(match last.kind {
            StepKind::File | StepKind::Member => last.name.clone(),
            _ => format!("{} at {:#x}", last.name, last.offset),
        })
    });
    let name = match &file {
        Some(file) if entry_point == "main" => file.clone(),
        Some(file) => format!("{entry_point} in {file}"),
        None => entry_point.clone(),
    };
    Some(Candidate {
        kernel,
        stage,
        name,
        entry_point,
        file,
    })
}

/// A sentence on what the input holds besides its candidates.
pub fn left_out(catalog: &Catalog, log: &Log) -> Option<String> {
    let others = catalog.kernels().len() - candidates(catalog).len();
    let mut parts = Vec::new();
    if others > 0 {
        let kernels = counted(others as u64, "kernel");
        parts.push(format!("{kernels} for compute or in machine code"));
    }
    if !log.skipped.is_empty() {
        let files = counted(log.skipped.len() as u64, "file");
        let paths = log.skipped.iter().filter_map(|skipped| skipped.path.last());
        let names = first_few(paths.map(|step| step.name.as_str()));
        parts.push(format!("{files} without GPU code ({names})"));
    }
    (!parts.is_empty()).then(|| format!("Left out: {}.", listed(&parts)))
}

fn first_few<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.take(MOST_NAMES + 1).collect();
    if let Some(last) = names.get_mut(MOST_NAMES) {
        *last = "others";
    }
    listed(&names)
}

/// Why these shaders are not one pipeline.
pub fn objection(shaders: &[Candidate]) -> Option<String> {
    if let [only] = shaders {
        let title = only.stage.title();
        return Some(format!(
            "there is only the {title} shader, and a check needs two stages or more"
        ));
    }
    if shaders.is_empty() {
        return Some("there is no graphics or ray-tracing shader".into());
    }
    let stages: Vec<_> = shaders.iter().map(|shader| shader.stage).unique().collect();
    let are_apart = |&(first, second): &(&Stage, &Stage)| !can_share(*first, *second);
    for &stage in stages.iter().filter(|stage| !stage.is_ray_tracing()) {
        let of_stage = shaders.iter().filter(|shader| shader.stage == stage);
        let count = of_stage.clone().count();
        if count > 1 {
            let count = counted(count as u64, &format!("{} shader", stage.title()));
            let names = first_few(of_stage.map(|shader| shader.name.as_str()));
            return Some(format!(
                "there are {count} ({names}), and a pipeline has one"
            ));
        }
    }
    if let Some((first, second)) = stages.iter().tuple_combinations().find(are_apart) {
        let first = first.title();
        let second = second.title();
        return Some(format!(
            "no pipeline has both the {first} and the {second} stage"
        ));
    }
    (shaders.len() > MOST_SHADERS)
        .then(|| format!("at most {MOST_SHADERS} shaders are checked together"))
}

/// All the candidates, if they leave nothing to choose.
pub fn evident_pipeline(candidates: &[Candidate]) -> Option<&[Candidate]> {
    let has_stages = !candidates.iter().map(|shader| shader.stage).all_equal();
    (has_stages && objection(candidates).is_none()).then_some(candidates)
}

/// The shader with those of its module or, failing that, of files named like its own:
/// `sky.vert.spv` brings `sky.frag.spv`. It stays alone unless they are one pipeline.
pub fn pipeline_around(
    catalog: &Catalog,
    candidates: &[Candidate],
    first: &Candidate,
) -> Vec<Candidate> {
    let module = |shader: &Candidate| catalog.kernels()[shader.kernel].module;
    let relatives = |is_related: &dyn Fn(&Candidate) -> bool| {
        let related: Vec<_> = candidates
            .iter()
            .filter(|other| is_related(other))
            .cloned()
            .collect();
        evident_pipeline(&related).map(<[_]>::to_vec)
    };
    relatives(&|other| module(other) == module(first))
        .or_else(|| relatives(&|other| stem(other) == stem(first)))
        .unwrap_or_else(|| vec![first.clone()])
}

/// The path up to the first dot of the file's name.
fn stem(shader: &Candidate) -> Option<&str> {
    let path = shader.file.as_deref()?;
    let name_start = path.rfind(['/', '\\']).unwrap_or(0);
    let length = path[name_start..].find('.')?;
    Some(&path[..name_start + length])
}
