//! A library's kernels in groups that fare alike.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{AskedGpu, JudgedKernel, Library, Rule, Status, reasons};
use crate::answers::catalog::{Catalog, KernelId};

/// Reasons name the targets that were built, so a library can have very many. Past this number,
/// further kernels are grouped by their rule alone.
const MOST_DETAILED_REASONS: usize = 64;

/// Kernels that have the same status, for the same reason.
pub struct Group {
    pub status: Status,
    pub reason: String,
    /// With the unlisted kernels of bitcode, which count as one.
    pub count: u64,
    pub kernels: Vec<KernelId>,
}

impl Library {
    /// In the order of [`Status::ALL`], and then the largest first.
    pub fn groups(&self, catalog: &Catalog, gpu: &AskedGpu) -> Vec<Group> {
        let mut groups: Vec<Group> = Vec::new();
        let mut numbers = FxHashMap::default();
        for run in self.kernels.chunk_by(share_a_reason) {
            let status = run[0].outcome.status();
            let reason =
                reasons::reason(catalog, &run[0], gpu, groups.len() < MOST_DETAILED_REASONS);
            let number = *numbers
                .entry((status, reason.clone()))
                .or_insert(groups.len());
            if number == groups.len() {
                groups.push(Group {
                    status,
                    reason,
                    count: 0,
                    kernels: Vec::new(),
                });
            }
            groups[number].count += run.len() as u64;
            groups[number].kernels.extend(
                run.iter()
                    .filter_map(|judged| judged.outcome.build.or(judged.kernel)),
            );
        }
        groups.sort_by_key(|group| (group.status, Reverse(group.count)));
        groups
    }
}

fn share_a_reason(one: &JudgedKernel, next: &JudgedKernel) -> bool {
    let key = |judged: &JudgedKernel| {
        (
            judged.outcome.rule,
            judged.outcome.module,
            judged.outcome.excuse,
            judged.outcome.is_stub,
        )
    };
    let is_about_the_kernel = matches!(
        one.outcome.rule,
        Rule::OverLimit | Rule::Shader | Rule::UncheckedShader | Rule::RefusedShader
    );
    key(one) == key(next) && !is_about_the_kernel
}
