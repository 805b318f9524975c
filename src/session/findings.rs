//! An input's findings. The catalog has their kinds, and each example is read again for its words.

use super::Session;
use super::driver::{self, Workers};
use crate::answers::catalog::{FindingTally, KernelId};
use crate::answers::findings::Finding;
use crate::bytes::Result;
use crate::export::findings::{ExplainedFinding, FindingsReport};

const EXAMPLES_PER_KIND: usize = 3;

impl Session {
    pub async fn findings(&self, workers: &impl Workers) -> FindingsReport<'_> {
        let mut kinds = Vec::new();
        for tally in FindingTally::all(&self.catalog, EXAMPLES_PER_KIND) {
            let mut examples = Vec::new();
            for &kernel in &tally.worst {
                let sentence = self.sentence(workers, kernel, tally.finding).await;
                let text = sentence.unwrap_or_else(|error| format!("Cannot read it: {error}"));
                examples.push((kernel, text));
            }
            kinds.push(ExplainedFinding { tally, examples });
        }
        FindingsReport {
            catalog: &self.catalog,
            kinds,
        }
    }

    async fn sentence(
        &self,
        workers: &impl Workers,
        kernel: KernelId,
        finding: Finding,
    ) -> Result<String> {
        let catalog = &self.catalog;
        let query = self.detail_query(catalog.kernels()[kernel].module, Some(kernel))?;
        let detail = driver::ask(workers, &query).await?;
        catalog
            .cross_module_findings()
            .sentence(catalog, kernel, &detail, finding)
    }
}
