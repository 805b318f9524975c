//! Small parts that the sections of the Capabilities view share.

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::catalog::Catalog;
use crate::answers::catalog::runs_on::{Status, Verdict};
use crate::arch::gpu::Gpu;
use crate::text::typed::{bare, folded};

pub fn verdict_class(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Built => "built",
        Verdict::Unchecked => "unchecked",
        Verdict::Gaps => "gaps",
        Verdict::NotBuilt => "not-built",
    }
}

pub fn status_class(status: Status) -> &'static str {
    match status {
        Status::Native | Status::CompiledOnLoad => "good",
        Status::ForOtherGpus => "quiet",
        Status::NotPromised | Status::Stub => "costly",
        Status::CannotLaunch | Status::Missing => "bad",
    }
}

/// The heading of a table's column for one target.
pub fn target_heading(target: &str, gpu: Option<&Gpu>) -> Html {
    html! {
        <th scope="col" title={gpu.map(|gpu| gpu.description(usize::MAX))}>
            <div class="code">{target}</div>
            <div>{gpu.map(|gpu| gpu.architecture)}</div>
            <div>{gpu.and_then(|gpu| gpu.products.first().copied())}</div>
        </th>
    }
}

/// Whether `text` contains every word of `filter`, ignoring case.
pub fn has_words(text: &str, filter: &str) -> bool {
    let text = folded(text);
    let filter = bare(filter);
    filter.split_whitespace().all(|word| text.contains(word))
}

/// Draws what stands between backticks as code.
pub fn with_code(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 0 {
            html! { {part} }
        } else {
            html! { <span class="code">{part}</span> }
        }
    };
    text.split('`').enumerate().map(part).collect()
}

/// The GPUs that the input has code for.
pub fn file_gpus(catalog: &Catalog) -> Vec<&'static Gpu> {
    catalog
        .modules()
        .iter()
        .filter_map(|entry| Gpu::of_module(&entry.module))
        .unique_by(|gpu| gpu.target.as_str())
        .collect()
}
