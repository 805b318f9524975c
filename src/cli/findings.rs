//! `kernscope findings`: what can make a launch fail, read wrong or run slowly, grouped by kind.

use std::path::PathBuf;

use super::shell::{self, Status};
use crate::bytes::Result;
use crate::format::ReadOptions;

#[derive(clap::Args)]
pub struct Findings {
    /// Files or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Findings {
    pub fn run(self) -> Result<Status> {
        let opened = shell::open(&self.inputs, ReadOptions::ROWS_WITH_CODE);
        let log = opened.session.log();
        if self.json {
            shell::print_json(&opened.findings().json(&log))?;
        } else if !opened.session.catalog.modules().is_empty() {
            let report = opened.findings();
            shell::print(|out| report.write_text(out))?;
        }
        Ok(shell::conclude(&log, &self.inputs))
    }
}
