//! Findings of a whole input: those that compare a kernel's targets, and all of them folded by
//! kind.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::findings::{Finding, Findings, statements};
use crate::bytes::{Error, Result};
use crate::model::Detail;
use crate::text::{counted, listed};

/// A library of fewer kernels is too small to tell a design from a mistake.
const LEAST_KERNELS_OF_A_DESIGN: usize = 100;
const ONLY_STUBS: &str = "On this target, no kernel of this name writes to memory, so a launch \
    gives no result: the program must choose other kernels on such a GPU.";

/// The findings that compare a kernel's targets. [`Catalog::cross_module_findings`] caches them.
#[derive(Default)]
pub struct CrossModuleFindings {
    /// For each kernel, an index into `gaps`.
    gap_of: Vec<Option<u32>>,
    gaps: Vec<Gap>,
    /// For each kernel whose layout depends on the target, an index into `groups`.
    group_of: FxHashMap<KernelId, usize>,
    groups: Vec<Vec<KernelId>>,
    /// The stubs whose template works only on other targets.
    only_stubs: FxHashSet<KernelId>,
}

/// The targets for which a kernel has no code, although its library has.
struct Gap {
    targets: String,
    /// Most kernels of its library have gaps, or all of its targets have.
    is_usual: bool,
}

/// The kernels that have one kind of finding.
#[derive(Clone, Debug, PartialEq)]
pub struct FindingTally {
    pub finding: Finding,
    pub count: usize,
    pub templates: usize,
    /// The worst cases, each of another template.
    pub worst: Vec<KernelId>,
}

impl CrossModuleFindings {
    pub fn new(catalog: &Catalog) -> Self {
        let mut findings = Self {
            gap_of: vec![None; catalog.kernels().len()],
            ..Self::default()
        };
        if catalog.variants().len() > 1 {
            findings.find_gaps(catalog);
            findings.find_other_layouts(catalog);
        }
        findings.find_only_stubs(catalog);
        findings
    }

    /// Libraries instantiate more than they launch, and a kernel that only asserts is a stub
    /// everywhere. So a stub is a risk only if its template works on another target, and not here.
    fn find_only_stubs(&mut self, catalog: &Catalog) {
        let linked = (0..catalog.kernels().len())
            .filter(|&kernel| !catalog.module_of(kernel).module.unlinked_copy);
        let (stubs, others): (Vec<_>, Vec<_>) =
            linked.partition(|&kernel| catalog.kernels()[kernel].row.is_hollow());
        if stubs.is_empty() {
            return;
        }
        let family = |kernel: KernelId| {
            let template = catalog.templates().id_of(kernel);
            (template, catalog.module_of(kernel).variant)
        };
        let working: FxHashSet<_> = others.into_iter().map(family).collect();
        let templates: FxHashSet<_> = working.iter().map(|&(template, _)| template).collect();
        let works_only_elsewhere = |&stub: &KernelId| {
            let (template, variant) = family(stub);
            templates.contains(&template) && !working.contains(&(template, variant))
        };
        self.only_stubs = stubs.into_iter().filter(works_only_elsewhere).collect();
    }

    /// Compares layouts only within one vendor, since no launcher serves two vendors.
    fn find_other_layouts(&mut self, catalog: &Catalog) {
        let module = |kernel: &KernelId| &catalog.module_of(*kernel).module;
        for group in catalog.fold().iter() {
            if !catalog.layouts_differ(group) {
                continue;
            }
            let mut group = group.clone();
            group.retain(|kernel| module(kernel).format.facts().is_packed_by_launcher);
            group.sort_by_key(|kernel| module(kernel).vendor());
            let by_vendor =
                group.chunk_by(|left, right| module(left).vendor() == module(right).vendor());
            for builds in by_vendor.filter(|builds| catalog.layouts_differ(builds)) {
                self.group_of
                    .extend(builds.iter().map(|&kernel| (kernel, self.groups.len())));
                self.groups.push(builds.to_vec());
            }
        }
    }

    fn find_gaps(&mut self, catalog: &Catalog) {
        let choices = catalog.choices();
        let coverage = catalog.coverage();
        let mut kernel_counts = vec![0; choices.libraries.len()];
        let mut gap_counts = vec![0; choices.libraries.len()];
        for line in &coverage.lines {
            kernel_counts[line.library] += 1;
            gap_counts[line.library] += usize::from(line.gaps > 0);
        }
        let mut gap_of_line = vec![None; choices.kernels.len()];
        // Kernels of one library that lack the same devices share one `Gap`.
        let mut known_gaps = FxHashMap::default();
        let mut has_usual_gaps = FxHashMap::default();
        for line in coverage.lines_with_gaps() {
            let missing = coverage.missing(line);
            let devices: Vec<_> = missing.iter().copied().map(std::ptr::from_ref).collect();
            let gap = known_gaps
                .entry((line.library, devices))
                .or_insert_with(|| {
                    let names: Vec<_> = missing.iter().map(ToString::to_string).collect();
                    let kernels = kernel_counts[line.library];
                    let is_usual = *has_usual_gaps.entry(line.library).or_insert_with(|| {
                        kernels >= LEAST_KERNELS_OF_A_DESIGN
                            && (2 * gap_counts[line.library] > kernels
                                || coverage.has_gaps_on_every_target(line.library))
                    });
                    self.gaps.push(Gap {
                        targets: listed(&names),
                        is_usual,
                    });
                    self.gaps.len() as u32 - 1
                });
            gap_of_line[line.index] = Some(*gap);
        }
        for (kernel, line) in choices.builds(catalog) {
            self.gap_of[kernel] = gap_of_line[line];
        }
    }

    pub fn findings(&self, kernel: KernelId) -> Findings {
        let missing = self.gap_of[kernel].map(|_| Finding::Missing);
        let layout_differs = self.group_of.get(&kernel).map(|_| Finding::LayoutDiffers);
        let only_stubs = self.only_stubs.get(&kernel).map(|_| Finding::OnlyStubs);
        [missing, layout_differs, only_stubs]
            .into_iter()
            .flatten()
            .collect()
    }

    /// All that is found about a kernel, worst first.
    pub fn statements(
        &self,
        catalog: &Catalog,
        kernel: KernelId,
        detail: &Detail,
    ) -> Vec<(Finding, String)> {
        let detailed = detail.kernel.as_ref().map(|kernel| (detail.index, kernel));
        let mut all = statements(&detail.module, detailed);
        if let Some(gap) = self.gap_of[kernel] {
            all.push((Finding::Missing, self.gaps[gap as usize].sentence()));
        }
        if let Some(&group) = self.group_of.get(&kernel) {
            let sentence = other_layouts(catalog, kernel, &self.groups[group]);
            all.push((Finding::LayoutDiffers, sentence));
        }
        if self.only_stubs.contains(&kernel) {
            all.push((Finding::OnlyStubs, ONLY_STUBS.into()));
        }
        all.sort_by_key(|(finding, _)| *finding);
        all
    }

    /// The statement of one finding that the kernel's row has.
    pub fn sentence(
        &self,
        catalog: &Catalog,
        kernel: KernelId,
        detail: &Detail,
        finding: Finding,
    ) -> Result<String> {
        let found = self
            .statements(catalog, kernel, detail)
            .into_iter()
            .find(|(stated, _)| *stated == finding);
        found
            .map(|(_, text)| text)
            .ok_or_else(|| Error::unreadable("the file has changed"))
    }
}

impl Gap {
    fn sentence(&self) -> String {
        let advice = if self.is_usual {
            "this library has such gaps throughout, so it probably picks its kernels by GPU"
        } else {
            "build its source for every target, unless the program picks its kernels by GPU"
        };
        format!(
            "Unlike others of its library it has no code for {}, so a launch there fails: \
             {advice}.",
            self.targets
        )
    }
}

fn other_layouts(catalog: &Catalog, kernel: KernelId, group: &[KernelId]) -> String {
    let layout = |kernel: KernelId| catalog.kernels()[kernel].row.layout;
    let others = group
        .iter()
        .filter(|&&other| layout(other).is_some_and(|other| Some(other) != layout(kernel)));
    let targets: Vec<_> = others
        .filter_map(|&other| Some(catalog.variant_of(other)?.to_string()))
        .collect();
    format!(
        "Its arguments have other offsets or sizes on {}. A launcher that packs them into one \
         buffer must do so for each target; passing them one by one always works.",
        listed(&targets)
    )
}

impl FindingTally {
    /// One for each kind that some kernel has, worst first.
    pub fn all(catalog: &Catalog, most_cases: usize) -> Vec<Self> {
        let cross_module = catalog.cross_module_findings();
        let mut cases: BTreeMap<Finding, Vec<KernelId>> = BTreeMap::new();
        for kernel in catalog.kernels_in_file_order() {
            let own = catalog.kernels()[kernel].row.findings;
            for finding in own.with(cross_module.findings(kernel)).iter() {
                cases.entry(finding).or_default().push(kernel);
            }
        }
        cases
            .into_iter()
            .map(|(finding, kernels)| Self::new(catalog, finding, kernels, most_cases))
            .collect()
    }

    /// `1,906 kernels in 41 templates`
    pub fn extent(&self) -> String {
        let kernels = counted(self.count as u64, "kernel");
        if self.templates == self.count {
            return kernels;
        }
        format!(
            "{kernels} in {}",
            counted(self.templates as u64, "template")
        )
    }

    fn new(
        catalog: &Catalog,
        finding: Finding,
        mut kernels: Vec<KernelId>,
        most_cases: usize,
    ) -> Self {
        let count = kernels.len();
        let templates = catalog.template_count(kernels.iter().copied());
        let entry = |kernel: KernelId| &catalog.kernels()[kernel];
        let measure = |kernel| {
            finding
                .measures()
                .iter()
                .find_map(|&column| entry(kernel).row.values.get(column))
        };
        let identity = |kernel| catalog.templates().id_of(kernel);
        let mut worst = Vec::new();
        while let Some(&next) = kernels
            .iter()
            .min_by_key(|&&kernel| Reverse(measure(kernel)))
        {
            worst.push(next);
            if worst.len() == most_cases {
                break;
            }
            kernels.retain(|&other| identity(other) != identity(next));
        }
        Self {
            finding,
            count,
            templates,
            worst,
        }
    }
}
