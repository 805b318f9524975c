//! `kernscope size`: what an input is, and where its bytes go, as the Overview tells it.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::shell::{self, Status};
use super::terminal;
use crate::answers::catalog::Breakdown;
use crate::bytes::Result;
use crate::export::size::SizeReport;
use crate::format::ReadOptions;

#[derive(clap::Args)]
pub struct Size {
    /// Files or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// What a line stands for [default: template, where the input records code sizes]
    #[arg(long, ignore_case = true, value_parser = breakdown_parser())]
    by: Option<Breakdown>,
    /// Print every line, and not only the largest
    #[arg(long)]
    all: bool,
    /// Print the figures as JSON, with every line
    #[arg(long)]
    json: bool,
}

fn breakdown_parser() -> impl TypedValueParser<Value = Breakdown> {
    let words = Breakdown::ALL.iter().map(|breakdown| breakdown.word());
    PossibleValuesParser::new(words)
        .try_map(|word| Breakdown::from_word(&word.to_lowercase()).ok_or("no such breakdown"))
}

impl Size {
    pub fn run(self) -> Result<Status> {
        let opened = shell::open(&self.inputs, ReadOptions::ROWS);
        let catalog = &opened.session.catalog;
        let log = opened.session.log();
        if self.json || !catalog.modules().is_empty() {
            let report = SizeReport::new(catalog, &log, self.by);
            shell::print(|out| self.write(&report, out))?;
        }
        Ok(shell::conclude(&log, &self.inputs))
    }

    fn write(&self, report: &SizeReport<'_>, out: &mut dyn Write) -> io::Result<()> {
        if self.json {
            return writeln!(out, "{:#}", report.json());
        }
        let name = self.inputs[0].to_string_lossy();
        report.write_text(&name, self.all, terminal::width(), out)
    }
}
