//! "Will it run" as text for a terminal, and as JSON.

mod generations;
mod json;
mod text;

pub use generations::{write_generations, write_generations_json};

use std::io::{self, Write};

use crate::answers::catalog::Catalog;
use crate::answers::catalog::runs_on::{Answer, Gate, Library, Status, Verdict};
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

pub struct RunsOnReport<'a> {
    pub catalog: &'a Catalog,
    pub answer: &'a Answer,
    /// Present if the user gave an allow list.
    pub gate: Option<&'a Gate>,
    pub naming: Naming,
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

impl RunsOnReport<'_> {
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
