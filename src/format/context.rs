//! What a format's reader is asked for, and where it leaves its complaints.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::bytes::{Error, Result};
use crate::model::Severity;

/// How much of a module is wanted. Every depth gives the same kernels and the same diagnostics for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Depth {
    /// What the kernel table needs: arguments, payloads, resources, remarks and any struct-like buffers.
    Rows,
    /// All of the JSON report.
    Report,
    /// The report, with notes that explain every layout.
    Layouts,
    /// One kernel with its notes, and the facts and actions of it and its module.
    Kernel(usize),
}

impl Depth {
    /// Whether costly parts of the report, such as DWARF names, are wanted for this kernel.
    pub fn reports(self, kernel: usize) -> bool {
        self == Self::Report || self.explains(kernel)
    }

    /// Whether notes and marks are wanted for this kernel.
    pub fn explains(self, kernel: usize) -> bool {
        self == Self::Layouts || self == Self::Kernel(kernel)
    }

    /// Whether notes are wanted for the module's own buffers.
    pub fn explains_module(self) -> bool {
        matches!(self, Self::Layouts | Self::Kernel(_))
    }

    /// The kernel whose facts are wanted, along with its module's facts and actions.
    pub fn focus(self) -> Option<usize> {
        match self {
            Self::Kernel(kernel) => Some(kernel),
            _ => None,
        }
    }
}

pub struct Context<'a> {
    pub depth: Depth,
    /// The target that the container states.
    pub target: Option<&'a str>,
    pub problems: Vec<(Severity, Error)>,
}

impl<'a> Context<'a> {
    pub fn new(depth: Depth, target: Option<&'a str>) -> Self {
        Self { depth, target, problems: Vec::new() }
    }

    /// Reports damage that costs a part of the module, such as one kernel.
    pub fn error(&mut self, error: Error) {
        self.problems.push((Severity::Error, error));
    }

    /// For a part whose loss leaves the rest sound.
    pub fn or_report<T: Default>(&mut self, part: Result<T>, name: &str) -> T {
        part.map_err(|error| self.error(error.context(name))).unwrap_or_default()
    }

    /// Reports something that was passed over or is not known.
    pub fn warn(&mut self, warning: Error) {
        self.problems.push((Severity::Warning, warning));
    }
}
