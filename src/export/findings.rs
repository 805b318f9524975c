//! An input's findings by kind, for a terminal and as JSON.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::{Value, json};

use super::json::with_diagnostics;
use crate::answers::catalog::{Catalog, FindingTally, KernelId};
use crate::model::Log;
use crate::text::{counted, printable};

pub struct FindingsReport<'a> {
    pub catalog: &'a Catalog,
    /// Worst first.
    pub kinds: Vec<ExplainedFinding>,
}

pub struct ExplainedFinding {
    pub tally: FindingTally,
    /// Each of the tally's worst cases, with what is found about it.
    pub examples: Vec<(KernelId, String)>,
}

impl FindingsReport<'_> {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        for kind in &self.kinds {
            self.write_kind(kind, out)?;
        }
        if let Some(sentence) = self.catalog.code_tally().unsought_findings() {
            writeln!(out, "{sentence}")?;
        }
        let kinds = if self.kinds.is_empty() {
            "no findings".into()
        } else {
            counted(self.kinds.len() as u64, "kind") + " of finding"
        };
        writeln!(out, "{}; {kinds}", self.catalog.totals())
    }

    fn write_kind(&self, kind: &ExplainedFinding, out: &mut dyn Write) -> io::Result<()> {
        let finding = kind.tally.finding;
        writeln!(
            out,
            "{}: {}, {} (--filter {})",
            finding.level(),
            finding.title(),
            kind.tally.extent(),
            finding.filter()
        )?;
        let mut previous = "";
        for (kernel, text) in &kind.examples {
            writeln!(out, "  {}", printable(&self.catalog.describe(*kernel)))?;
            if text == previous {
                writeln!(out, "    The same.")?;
            } else {
                writeln!(out, "    {}", printable(text))?;
            }
            previous = text;
        }
        writeln!(out)
    }

    pub fn json(&self, log: &Log) -> Value {
        let kinds = self.kinds.iter().map(|kind| self.kind_json(kind));
        let unsought = self.catalog.code_tally().unsought_findings();
        let answer = json!({
            "modules": self.catalog.modules().len(),
            "kernels": self.catalog.kernels().len(),
            "findings": kinds.collect_vec(),
            "notes": unsought.as_slice(),
        });
        with_diagnostics(answer, log)
    }

    fn kind_json(&self, kind: &ExplainedFinding) -> Value {
        let example_json = |(kernel, text): &(KernelId, String)| {
            let mut example = json!({
                "name": &*self.catalog.name_of(*kernel).mangled,
                "title": self.catalog.describe(*kernel),
                "text": text,
            });
            if let Some(target) = &self.catalog.module_of(*kernel).module.target {
                example["target"] = json!(target);
            }
            example
        };
        let finding = kind.tally.finding;
        json!({
            "kind": finding.word(),
            "level": finding.level().word(),
            "title": finding.title(),
            "filter": finding.filter(),
            "kernels": kind.tally.count,
            "templates": kind.tally.templates,
            "examples": kind.examples.iter().map(example_json).collect_vec(),
        })
    }
}
