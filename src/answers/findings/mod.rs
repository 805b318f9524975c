//! Findings: what a file shows about a kernel that can make a launch fail, read wrong or run
//! slowly.

mod evidence;
mod words;

pub use evidence::Evidence;
pub use words::statements;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::row::Column;
use crate::bytes::{Error, Result};
use crate::model::words;

words! {
    /// Declared worst first, which is the order of output. Its word follows `is:` in a filter.
    Finding {
        CannotLaunch = "cannot-launch",
        CompilerFault = "compiler-fault",
        Disagreement = "disagreement",
        Misaligned = "misaligned",
        Missing = "missing",
        OnlyStubs = "only-stubs",
        UndeclaredRead = "undeclared-read",
        LargeArguments = "large-arguments",
        LargePushConstants = "large-push-constants",
        Hostcall = "hostcall",
        DynamicStack = "dynamic-stack",
        Spills = "spills",
        Scratch = "scratch",
        Stub = "stub",
        SharedOptIn = "shared-opt-in",
        LayoutDiffers = "layout-differs",
        BlockLimit = "block-limit",
        Padding = "padding",
        Unread = "unread",
    }
}

words! {
    /// What is at stake.
    Level {
        Fault = "fault",
        /// It depends on the device or on the launch.
        Risk = "risk",
        Cost = "cost",
        /// It matters only to the author of a launcher.
        Note = "note",
    }
}

/// Other words that people know a finding by.
const ALIASES: &[(&str, Finding)] = &[
    ("unlaunchable", Finding::CannotLaunch),
    ("mismatch", Finding::Disagreement),
    ("unaligned", Finding::Misaligned),
    ("gaps", Finding::Missing),
    ("over-limit", Finding::LargeArguments),
    ("over-limit", Finding::LargePushConstants),
    ("push-constants", Finding::LargePushConstants),
    ("pcie-atomics", Finding::Hostcall),
    ("atomics", Finding::Hostcall),
    ("opt-in", Finding::SharedOptIn),
    ("recursion", Finding::DynamicStack),
    ("spilling", Finding::Spills),
    ("spilled", Finding::Spills),
    ("reorderable", Finding::Padding),
    ("unused", Finding::Unread),
    ("padded", Finding::Padding),
];

impl Finding {
    pub fn title(self) -> &'static str {
        match self {
            Self::CannotLaunch => "Cannot launch",
            Self::CompilerFault => "Compiler fault",
            Self::Disagreement => "Records disagree",
            Self::Misaligned => "Misaligned slot",
            Self::LayoutDiffers => "Layout differs by target",
            Self::Missing => "Missing on some targets",
            Self::LargeArguments => "Arguments over a limit",
            Self::LargePushConstants => "Push constants over a limit",
            Self::Hostcall => "Needs hostcall",
            Self::SharedOptIn => "Needs shared memory opt-in",
            Self::DynamicStack => "Dynamic stack",
            Self::BlockLimit => "Registers limit the block size",
            Self::Spills => "Spills",
            Self::Scratch => "Scratch memory",
            Self::UndeclaredRead => "Reads undeclared bytes",
            Self::OnlyStubs => "Only stubs on a target",
            Self::Stub => "Stub",
            Self::Unread => "Arguments or members never read",
            Self::Padding => "Reordering saves bytes",
        }
    }

    pub fn level(self) -> Level {
        match self {
            Self::CannotLaunch | Self::CompilerFault | Self::Disagreement | Self::Misaligned => {
                Level::Fault
            }
            Self::Missing
            | Self::OnlyStubs
            | Self::UndeclaredRead
            | Self::LargeArguments
            | Self::LargePushConstants
            | Self::Hostcall
            | Self::DynamicStack => Level::Risk,
            Self::Spills | Self::Scratch => Level::Cost,
            Self::Stub
            | Self::SharedOptIn
            | Self::LayoutDiffers
            | Self::BlockLimit
            | Self::Padding
            | Self::Unread => Level::Note,
        }
    }

    /// The term that selects the kernels which have it.
    pub fn filter(self) -> String {
        format!("is:{self}")
    }

    /// The columns whose values tell how bad a case is.
    pub fn measures(self) -> &'static [Column] {
        match self {
            Self::CannotLaunch | Self::SharedOptIn => &[Column::DynamicShared],
            Self::LargeArguments | Self::Padding => &[Column::ArgBytes],
            Self::LargePushConstants => &[Column::PushBytes],
            Self::BlockLimit => &[Column::Registers, Column::Vgprs],
            Self::Spills => &[Column::Spills, Column::SpillBytes],
            Self::Scratch => &[Column::Scratch],
            _ => &[],
        }
    }
}

/// A set of findings, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings(u32);

impl Findings {
    /// Those that only a comparison of modules shows. A row never holds them.
    pub const CROSS_MODULE: Self = Self(
        1 << Finding::LayoutDiffers as u32
            | 1 << Finding::Missing as u32
            | 1 << Finding::OnlyStubs as u32,
    );

    /// Those for which the code must be read.
    pub const OF_CODE: Self = Self(
        1 << Finding::Stub as u32
            | 1 << Finding::OnlyStubs as u32
            | 1 << Finding::Unread as u32
            | 1 << Finding::UndeclaredRead as u32,
    );

    /// Reads `spills`, `dynamic_stack,hostcall` or `any`. The start of a word is enough.
    pub fn named(text: &str) -> Result<Self> {
        let mut all = Self::default();
        for typed in text.split(',') {
            all = all.with(Self::starting_with(typed)?);
        }
        Ok(all)
    }

    /// The findings whose word or alias starts with what was typed.
    fn starting_with(typed: &str) -> Result<Self> {
        let letters = |word: &str| word.replace(['-', '_', ' '], "");
        let start = letters(typed);
        // A third of all kernels leave an argument unread, so that is no news.
        if matches!(typed, "any" | "") {
            let all = Finding::ALL.iter().copied();
            return Ok(all.filter(|&finding| finding != Finding::Unread).collect());
        }
        let words = Finding::ALL
            .iter()
            .map(|&finding| (finding.word(), finding));
        let named: Self = words
            .chain(ALIASES.iter().copied())
            .filter(|(word, _)| letters(word).starts_with(&start))
            .map(|(_, finding)| finding)
            .collect();
        if named == Self::default() {
            let words = Finding::ALL.iter().join(", ");
            return Err(Error::usage(format_args!(
                "there is no finding \"{typed}\". Use any, or one of: {words}"
            )));
        }
        Ok(named)
    }

    pub fn has(self, finding: Finding) -> bool {
        self.0 & (1 << finding as u32) != 0
    }

    /// Whether the two sets have a finding in common.
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn is_within(self, other: Self) -> bool {
        self.with(other) == other
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Worst first.
    pub fn iter(self) -> impl Iterator<Item = Finding> {
        Finding::ALL
            .iter()
            .copied()
            .filter(move |&finding| self.has(finding))
    }
}

impl FromIterator<Finding> for Findings {
    fn from_iter<I: IntoIterator<Item = Finding>>(findings: I) -> Self {
        let mut bits = 0;
        for finding in findings {
            bits |= 1 << finding as u32;
        }
        Self(bits)
    }
}
