//! The answer for one GPU as JSON.

use serde::Serialize;
use serde_json::{Value, json};

use super::{MOST_GROUPS, Naming, RunsOnReport, is_worth_naming};
use crate::answers::catalog::TemplateKernels;
use crate::answers::catalog::runs_on::{Counts, Group, Library, Verdict};
use crate::export::json::with_diagnostics;

const MOST_TEMPLATES: usize = 20;

impl RunsOnReport<'_> {
    pub fn json(&self) -> Value {
        let answer = &self.answer;
        let gate = self.has_allow_list.then_some(&self.gate);
        let other_vendors = answer
            .other_vendors
            .iter()
            .map(|(path, vendor)| OtherVendorJson {
                path,
                vendor: vendor.word(),
            });
        let document = AnswerJson {
            target: answer.gpu.to_string(),
            verdict: answer.verdict,
            headline: answer.headline(self.catalog),
            notes: answer.notes(self.catalog),
            passes: self.gate.passes && !answer.is_partial,
            allowed_gaps: gate.map(|gate| gate.allowed),
            open_gaps: gate.map(|gate| gate.open.len()),
            libraries: answer
                .libraries
                .iter()
                .map(|library| self.library_json(library))
                .collect(),
            other_vendors: other_vendors.collect(),
        };
        with_diagnostics(json!(document), self.log)
    }

    fn library_json<'a>(&'a self, library: &'a Library) -> LibraryJson<'a> {
        let mut groups = Vec::new();
        if self.naming != Naming::None && self.is_explained(library) {
            let all = library.groups(self.catalog, &self.answer.gpu);
            groups.extend(
                all.into_iter()
                    .take(self.at_most(MOST_GROUPS))
                    .map(|group| self.group_json(group)),
            );
        }
        LibraryJson {
            path: &library.name,
            verdict: library.verdict,
            counts: library.counts,
            oldest_driver: library.oldest_cuda.and_then(|release| release.driver()),
            set_aside: self.answer.why_set_aside(library),
            groups,
        }
    }

    fn group_json(&self, group: Group) -> GroupJson<'_> {
        let named = if is_worth_naming(group.status) {
            group.kernels
        } else {
            Vec::new()
        };
        let template_json = |template: TemplateKernels| {
            let names = template
                .kernels
                .iter()
                .map(|&kernel| &*self.catalog.name_of(kernel).mangled);
            let names = if self.naming == Naming::EveryKernel {
                names.collect()
            } else {
                Vec::new()
            };
            TemplateJson {
                kernels: template.kernels.len(),
                template: template.name,
                names,
            }
        };
        let templates = self
            .catalog
            .by_template(named)
            .into_iter()
            .take(self.at_most(MOST_TEMPLATES));
        GroupJson {
            status: group.status.word().to_lowercase().replace(' ', "_"),
            kernels: group.count,
            reason: group.reason,
            templates: templates.map(template_json).collect(),
        }
    }
}

#[derive(Serialize)]
struct AnswerJson<'a> {
    target: String,
    verdict: Verdict,
    headline: String,
    notes: Vec<String>,
    passes: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed_gaps: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    open_gaps: Option<usize>,
    libraries: Vec<LibraryJson<'a>>,
    other_vendors: Vec<OtherVendorJson<'a>>,
}

#[derive(Serialize)]
struct LibraryJson<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    path: &'a str,
    verdict: Verdict,
    #[serde(flatten)]
    counts: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    oldest_driver: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    set_aside: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    groups: Vec<GroupJson<'a>>,
}

#[derive(Serialize)]
struct GroupJson<'a> {
    /// The same word as the library's key for its count.
    status: String,
    kernels: u64,
    reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    templates: Vec<TemplateJson<'a>>,
}

#[derive(Serialize)]
struct TemplateJson<'a> {
    template: String,
    kernels: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    names: Vec<&'a str>,
}

#[derive(Serialize)]
struct OtherVendorJson<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    path: &'a str,
    vendor: &'static str,
}
