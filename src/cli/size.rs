//! `kernscope size`: what an input is, and where its bytes go, as the Overview tells it.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::shell::{self, Status};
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
        let session = &opened.session;
        let catalog = &session.catalog;
        let report = SizeReport {
            catalog,
            input_size: session.logs.input_size(),
            breakdown: self.by.unwrap_or_else(|| catalog.usual_breakdown()),
        };
        if !catalog.modules().is_empty() {
            shell::print(|out| self.write(&report, out))?;
        }
        Ok(shell::conclude(&session.log(), &self.inputs))
    }

    fn write(&self, report: &SizeReport<'_>, out: &mut dyn Write) -> io::Result<()> {
        if self.json {
            return writeln!(out, "{:#}", report.json());
        }
        report.write_text(&self.inputs[0].to_string_lossy(), self.all, out)
    }
}
