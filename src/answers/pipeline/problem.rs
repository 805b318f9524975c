//! What the check has to say, and how much each thing matters.

use itertools::Itertools;
use serde::Serialize;

use crate::model::words;

words! {
    /// Worst first.
    Seriousness {
        /// The specification forbids it.
        Fault = "fault",
        /// The pipeline can be made, but a stage almost surely reads the wrong data.
        Mismatch = "mismatch",
        /// It works under a condition, or until a small change.
        Caution = "caution",
        /// It is harmless.
        Note = "note",
    }
}

impl Seriousness {
    pub fn fails(self) -> bool {
        self <= Self::Mismatch
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Problem {
    pub level: Seriousness,
    /// `Location 1`, `Set 0, binding 2`, `Push constants`
    pub place: String,
    pub text: String,
}

#[derive(Default)]
pub struct Problems {
    found: Vec<Problem>,
    unchecked: Vec<String>,
}

impl Problems {
    pub fn add(&mut self, level: Seriousness, place: &str, text: &str) {
        self.found.push(Problem {
            level,
            place: capitalised(place),
            text: capitalised(text),
        });
    }

    /// Names something that was not compared.
    pub fn skip(&mut self, what: impl Into<String>) {
        self.unchecked.push(what.into());
    }

    /// Where the next problem will go, for [`worst_since`](Self::worst_since).
    pub fn mark(&self) -> usize {
        self.found.len()
    }

    pub fn worst_since(&self, mark: usize) -> Option<Seriousness> {
        self.found
            .iter()
            .skip(mark)
            .map(|problem| problem.level)
            .min()
    }

    /// The problems, worst first, and what was not compared.
    pub fn finish(self) -> (Vec<Problem>, Vec<String>) {
        let found = self.found.into_iter().unique();
        let found = found.sorted_by_key(|problem| problem.level).collect();
        (found, self.unchecked.into_iter().unique().collect())
    }
}

fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
