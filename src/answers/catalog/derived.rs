//! Answers that take every kernel to work out. Each is made when first wanted, and kept until the
//! catalog changes.
//!
//! A view can hold on to one while more is being read.

use std::sync::{Arc, OnceLock};

use super::coverage::Coverage;
use super::runs_on::{Choices, Generation, generations};
use super::{Catalog, CodeTally, CrossModuleFindings, KernelId, Sizes, Templates};
use crate::answers::naming::version_free_hash;

#[derive(Default)]
pub struct Derived {
    folded: OnceLock<Arc<[Vec<KernelId>]>>,
    templates: OnceLock<Templates>,
    choices: OnceLock<Arc<Choices>>,
    coverage: OnceLock<Arc<Coverage>>,
    cross_module_findings: OnceLock<CrossModuleFindings>,
    sizes: OnceLock<Sizes>,
    code_tally: OnceLock<CodeTally>,
    /// For an input that was read whole, and for one that was not.
    generations: [OnceLock<Vec<Generation>>; 2],
    version_free_names: OnceLock<Vec<u64>>,
}

/// A copy of a catalog is made to be changed, so it starts without these answers.
impl Clone for Derived {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Derived {
    /// Drops what depends on the kernels' code.
    pub fn forget_code(&mut self) {
        self.code_tally.take();
        self.cross_module_findings.take();
        self.coverage.take();
        self.sizes.take();
        self.generations = Default::default();
    }

    /// Drops what depends on demangled names.
    pub fn forget_names(&mut self) {
        self.templates.take();
        self.cross_module_findings.take();
        self.sizes.take();
        self.generations = Default::default();
        self.version_free_names.take();
    }
}

impl Catalog {
    /// Every kernel once, in groups whose members share a name and differ in target, in file order.
    pub fn fold(&self) -> &Arc<[Vec<KernelId>]> {
        self.derived.folded.get_or_init(|| self.fold_anew())
    }

    pub fn templates(&self) -> &Templates {
        self.derived.templates.get_or_init(|| Templates::new(self))
    }

    pub fn choices(&self) -> &Arc<Choices> {
        self.derived
            .choices
            .get_or_init(|| Choices::new(self).into())
    }

    pub fn coverage(&self) -> &Arc<Coverage> {
        self.derived
            .coverage
            .get_or_init(|| Coverage::new(self).into())
    }

    /// The findings that compare modules.
    pub fn cross_module_findings(&self) -> &CrossModuleFindings {
        self.derived
            .cross_module_findings
            .get_or_init(|| CrossModuleFindings::new(self))
    }

    /// The verdict for each generation of the input's vendors.
    pub fn generations(&self, is_partial: bool) -> &[Generation] {
        self.derived.generations[usize::from(is_partial)]
            .get_or_init(|| generations(self, is_partial))
    }

    /// For each name, a hash that stays the same when only a library's version changes.
    pub fn version_free_names(&self) -> &[u64] {
        let hashes = || {
            self.names()
                .iter()
                .map(|name| version_free_hash(name.short()))
                .collect()
        };
        self.derived.version_free_names.get_or_init(hashes)
    }

    pub fn code_tally(&self) -> &CodeTally {
        self.derived
            .code_tally
            .get_or_init(|| self.code_tally_anew())
    }

    pub fn sizes(&self) -> &Sizes {
        self.derived.sizes.get_or_init(|| Sizes::new(self))
    }
}
