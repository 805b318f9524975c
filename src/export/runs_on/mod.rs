//! "Will it run" as text for a terminal, and as JSON.

mod generations;
mod json;
mod text;

pub use generations::{generations_json, write_generations};

use std::io::{self, Write};

use crate::answers::catalog::Catalog;
use crate::answers::catalog::runs_on::{
    AllowedGaps, Answer, AskedGpu, Gate, Library, Status, Verdict,
};
use crate::model::Log;
use crate::text::printable;

/// For one library. It keeps the usual answer to about a screenful.
const MOST_GROUPS: usize = 8;

/// How many kernels to name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    None,
    LargestTemplates,
    EveryKernel,
}

pub struct RunsOnQuestion<'a> {
    pub gpu: AskedGpu,
    pub allow_list: Option<AllowedGaps>,
    /// What the allow list calls a library that is the whole input.
    pub input_name: &'a str,
    pub naming: Naming,
}

pub struct RunsOnReport<'a> {
    catalog: &'a Catalog,
    log: &'a Log,
    answer: Answer,
    pub gate: Gate,
    has_allow_list: bool,
    naming: Naming,
}

/// Writes lines in which text from a file cannot drive the terminal.
fn line(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}

/// Kernels that launch and do their work need no list.
fn is_worth_naming(status: Status) -> bool {
    matches!(
        status,
        Status::Missing | Status::CannotLaunch | Status::Stub | Status::ForOtherGpus
    )
}

impl<'a> RunsOnReport<'a> {
    pub fn new(catalog: &'a Catalog, log: &'a Log, question: RunsOnQuestion<'_>) -> Self {
        let answer = Answer::new(catalog, question.gpu, log.is_partial());
        let has_allow_list = question.allow_list.is_some();
        let allow_list = question.allow_list.unwrap_or_default();
        Self {
            catalog,
            log,
            gate: allow_list.gate(&answer, catalog, question.input_name),
            answer,
            has_allow_list,
            naming: question.naming,
        }
    }

    fn at_most(&self, usual: usize) -> usize {
        if self.naming == Naming::EveryKernel {
            usize::MAX
        } else {
            usual
        }
    }

    fn is_explained(&self, library: &Library) -> bool {
        let is_plain = library.set_aside.is_some()
            || library.counts.native == library.counts.kernels && library.verdict == Verdict::Built;
        !is_plain || self.answer.libraries.len() == 1 || self.naming == Naming::EveryKernel
    }
}
