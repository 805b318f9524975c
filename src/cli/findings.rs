//! `kernscope findings`: what can make a launch fail, read wrong or run slowly, grouped by kind.

use std::io::{self, Write};
use std::path::PathBuf;

use super::shell::{self, Status};
use crate::answers::catalog::{FindingTally, KernelId};
use crate::answers::findings::Finding;
use crate::bytes::Result;
use crate::format::ReadOptions;
use crate::native::Opened;
use crate::text::{counted, printable};

const EXAMPLES_PER_KIND: usize = 3;

#[derive(clap::Args)]
pub struct Findings {
    /// Files or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

impl Findings {
    pub fn run(self) -> Result<Status> {
        let opened = shell::open(&self.inputs, ReadOptions::ROWS.with_code(true));
        if !opened.session.catalog.modules().is_empty() {
            shell::print(|out| write(&opened, out))?;
        }
        Ok(shell::conclude(&opened.session.log(), &self.inputs))
    }
}

fn write(opened: &Opened, out: &mut dyn Write) -> io::Result<()> {
    let catalog = &opened.session.catalog;
    let tallies = FindingTally::all(catalog, EXAMPLES_PER_KIND);
    for tally in &tallies {
        let finding = tally.finding;
        let kernels = tally.extent();
        writeln!(
            out,
            "{}: {}, {kernels} (--filter {})",
            finding.level(),
            finding.title(),
            finding.filter()
        )?;
        let mut previous = String::new();
        for &kernel in &tally.worst {
            let text = sentence(opened, kernel, finding)
                .unwrap_or_else(|error| format!("Cannot read it: {error}"));
            writeln!(out, "  {}", printable(&catalog.describe(kernel)))?;
            if text == previous {
                writeln!(out, "    The same.")?;
            } else {
                writeln!(out, "    {}", printable(&text))?;
            }
            previous = text;
        }
        writeln!(out)?;
    }
    if let Some(sentence) = catalog.code_tally().unsought_findings() {
        writeln!(out, "{sentence}")?;
    }
    let kinds = if tallies.is_empty() {
        "no findings".into()
    } else {
        counted(tallies.len() as u64, "kind") + " of finding"
    };
    writeln!(out, "{}; {kinds}", catalog.totals())
}

fn sentence(opened: &Opened, kernel: KernelId, finding: Finding) -> Result<String> {
    let catalog = &opened.session.catalog;
    let module = catalog.kernels()[kernel].module;
    let query = opened.session.detail_query(module, Some(kernel))?;
    let detail = opened.ask(&query)?;
    catalog
        .cross_module_findings()
        .sentence(catalog, kernel, &detail, finding)
}
