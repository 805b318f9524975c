//! The open input's shaders, those that are chosen, and their check.

use std::rc::Rc;

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::pipeline::{
    Candidate, MOST_SHADERS, Pipeline, Shader, candidates, evident_pipeline,
};
use crate::bytes::Result;
use crate::ui::hooks::use_answer;
use crate::ui::queries::read_detail;
use crate::ui::route::{KernelLocation, use_navigator};
use crate::ui::state::{OpenDocument, Ptr};
use crate::web::document::Document;

/// The route's key for the shaders that the user has chosen.
pub const STAGES: &str = "stages";
/// The value of [`STAGES`] once the user has taken out every shader.
const NO_STAGES: &str = "none";

pub struct Shaders {
    pub all: Ptr<Vec<Candidate>>,
    /// Whether there are two stages or more.
    pub has_stages: bool,
    /// Whether they leave nothing to choose.
    pub is_one_pipeline: bool,
}

/// There are none until the input has been read, since a part of it could pass for a pipeline.
#[hook]
pub fn use_shaders(open: Option<OpenDocument>) -> Rc<Shaders> {
    let is_over = |open: &OpenDocument| open.session().is_done() || open.is_stopped();
    use_memo(open.filter(is_over), |open| {
        let all = open
            .as_ref()
            .map(|open| candidates(&open.session().catalog));
        let all = all.unwrap_or_default();
        Shaders {
            has_stages: !all.iter().map(|shader| shader.stage).all_equal(),
            is_one_pipeline: evident_pipeline(&all).is_some(),
            all: Ptr::new(all),
        }
    })
}

/// The shaders that the route names, or else those of the only pipeline.
#[hook]
pub fn use_chosen(open: &OpenDocument, shaders: &Shaders) -> Vec<Candidate> {
    let navigator = use_navigator();
    let keys = navigator.get(STAGES);
    if keys.is_empty() && shaders.is_one_pipeline {
        return shaders.all.to_vec();
    }
    let session = open.session();
    let kernels = keys
        .split(',')
        .take(MOST_SHADERS)
        .filter_map(|key| kernel_by_key(&session.catalog, key));
    let find = |kernel| shaders.all.iter().find(|shader| shader.kernel == kernel);
    kernels.unique().filter_map(find).cloned().collect()
}

/// The value of [`STAGES`] for these shaders.
pub fn keys_of(catalog: &Catalog, shaders: &[Candidate]) -> String {
    let key = |shader: &Candidate| {
        let location = KernelLocation::of(catalog, shader.kernel);
        format!("{}.{}", location.module, location.index)
    };
    match shaders {
        [] => NO_STAGES.into(),
        _ => shaders.iter().map(key).join(","),
    }
}

fn kernel_by_key(catalog: &Catalog, key: &str) -> Option<KernelId> {
    let (module, index) = key.split_once('.')?;
    let entry = &catalog.modules()[catalog.module_by_key(module)?];
    entry.kernels.clone().nth(index.parse().ok()?)
}

/// `None` until there is an answer for these very shaders.
#[hook]
pub fn use_check(open: &OpenDocument, chosen: &[Candidate]) -> Option<Rc<Result<Pipeline>>> {
    let document = open.document.to_rc();
    let answer = use_answer(chosen.to_vec(), move |chosen| {
        let chosen = chosen.clone();
        async move { Rc::new(check(document, &chosen).await) }
    });
    let (asked, pipeline) = answer.as_deref()?;
    (asked == chosen).then(|| pipeline.clone())
}

async fn check(document: Rc<Document>, chosen: &[Candidate]) -> Result<Pipeline> {
    Pipeline::accept(chosen)?;
    let mut details = Vec::new();
    for shader in chosen {
        let module = document.session().catalog.kernels()[shader.kernel].module;
        details.push(read_detail(document.clone(), module, Some(shader.kernel)).await?);
    }
    let shaders = chosen
        .iter()
        .zip(&details)
        .map(|(candidate, detail)| Shader { candidate, detail });
    let log = document.session().log();
    Pipeline::check(shaders.collect(), &log, document.is_stopped())
}
