//! The result of comparing two structs, and its headline.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::model::words;
use crate::text::{counted, grouped, listed_briefly};

words! {
    Verdict {
        /// Every byte was checked, and agrees.
        Matches = "matches",
        /// Nothing differs, but something could not be checked.
        Unchecked = "unchecked",
        Differs = "differs",
    }
}

words! {
    /// Why a member could not be checked.
    Doubt {
        /// Its offset and size agree, and the GPU's file records no type.
        Untyped = "untyped",
        /// One side does not say what lies within it.
        Opaque = "opaque",
        /// It lines up with a member of another name, perhaps by chance.
        ByPosition = "by_position",
        /// The host has nothing for it, which is right only if it is padding.
        LeftOut = "left_out",
        /// Its type differs, which does no harm if it is padding.
        Padding = "padding",
        /// The host's array holds the padding between its elements as more elements.
        Spread = "spread",
        /// It is a pointer's stride, which an old report lacks.
        Unrecorded = "unrecorded",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub gpu: Side,
    pub host: Side,
    /// Each member before its own members.
    pub rows: Vec<Row>,
    pub first_difference: Option<Difference>,
    pub unchecked: Vec<Unchecked>,
    /// Sentences without which a match would claim too much.
    pub provisos: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub depth: usize,
    pub gpu: Option<Side>,
    pub host: Option<Side>,
    pub verdict: Verdict,
    /// The verdict's reason, in a few words.
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Side {
    pub name: String,
    pub type_name: String,
    /// From the start of the outermost struct.
    pub offset: u64,
    pub size: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    pub what: String,
    /// Why, and what to do.
    pub rule: String,
}

/// A member of the GPU's that could not be checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unchecked {
    pub name: String,
    /// In all the elements of any arrays around it.
    pub bytes: u64,
    pub doubt: Doubt,
}

impl Doubt {
    pub fn brief(self) -> &'static str {
        match self {
            Self::Untyped => "same size, type unknown",
            Self::Opaque => "contents not checked",
            Self::ByPosition => "paired by position only",
            Self::LeftOut => "not on the host; padding?",
            Self::Padding => "type differs; padding?",
            Self::Spread => "longer on the host",
            Self::Unrecorded => "not recorded",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Untyped => {
                "Where the GPU's file records no type, only offsets and sizes are compared. \
                 Build it with -g to compare types too."
            }
            Self::Opaque => {
                "The contents of a member can be compared only if both sides declare them. \
                 Build a kernel with -g, and use the GPU's own types on the host."
            }
            Self::ByPosition => {
                "The host has other names, and more members, another grouping or another order, so \
                 one may stand in another's place. Use the GPU's names, and call padding pad."
            }
            Self::Spread => {
                "The GPU's array has padding after each element, so its second element is not the \
                 host's second. Give the host's elements that stride, or index them by it."
            }
            Self::Unrecorded => "Export the report again from the binary.",
            Self::LeftOut | Self::Padding => {
                "The GPU declares a member that is named like padding. If the code reads it, \
                 give the host the same member."
            }
        }
    }
}

impl Comparison {
    pub fn verdict(&self) -> Verdict {
        if self.first_difference.is_some() {
            Verdict::Differs
        } else if self.unchecked.is_empty() {
            Verdict::Matches
        } else {
            Verdict::Unchecked
        }
    }

    /// The bytes that may lie in the wrong place. An untyped member is in the right one.
    pub fn unchecked_bytes(&self) -> u64 {
        let bytes = self.unplaced().map(|unchecked| unchecked.bytes);
        bytes.fold(0, u64::saturating_add)
    }

    fn unplaced(&self) -> impl Iterator<Item = &Unchecked> {
        let is_unplaced = |unchecked: &&Unchecked| unchecked.doubt != Doubt::Untyped;
        self.unchecked.iter().filter(is_unplaced)
    }

    pub fn headline(&self) -> String {
        let host = &self.host.name;
        let gpu = match self.gpu.name.as_str() {
            "arguments" => "the kernel's arguments",
            "per-thread data" => "the kernel's per-thread data",
            name => name,
        };
        if let Some(difference) = &self.first_difference {
            return format!("{host} does not match {gpu}: {}.", difference.what);
        }
        let verdict = if self.unchecked.is_empty() {
            format!("{host} matches {gpu}.")
        } else if self.unplaced().next().is_none() {
            let names = named(self.unchecked.iter());
            format!("{host} matches {gpu} in offsets and sizes. No type is recorded for {names}.")
        } else {
            let bytes = self.unchecked_bytes();
            let share = match self.gpu.size {
                _ if bytes == 0 => "this".into(),
                Some(size) if size >= bytes => {
                    format!("{} of its {}", grouped(bytes), counted(size, "byte"))
                }
                _ => counted(bytes, "byte"),
            };
            let names = named(self.unplaced());
            format!(
                "No difference was found between {host} and {gpu}, \
                 but {share} could not be checked: {names}."
            )
        };
        [&verdict].into_iter().chain(&self.provisos).join(" ")
    }

    /// The sentences that follow the headline.
    pub fn explanations(&self) -> Vec<&str> {
        let mut sentences = Vec::new();
        match &self.first_difference {
            Some(difference) => sentences.push(difference.rule.as_str()),
            None => {
                let doubts = self.unplaced().map(|unchecked| unchecked.doubt);
                for advice in doubts.map(Doubt::advice).unique() {
                    sentences.push(advice);
                }
                if sentences.is_empty() && !self.unchecked.is_empty() {
                    sentences.push(Doubt::Untyped.advice());
                }
            }
        }
        sentences.extend(self.notes.iter().map(String::as_str));
        sentences
    }
}

fn named<'a>(members: impl Iterator<Item = &'a Unchecked>) -> String {
    listed_briefly(members.map(|unchecked| unchecked.name.clone()).collect())
}
