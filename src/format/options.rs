//! The choices of how much to read.

use serde::{Deserialize, Serialize};

/// Which costly parts of a module to read. Every choice gives the same kernels, with their
/// arguments, payloads, resources and remarks, and the same diagnostics about them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadOptions {
    /// Without this, opening an input only finds its units, for a later pass to read.
    pub kernels: bool,
    /// The names, types and members that DWARF gives to arguments, and the members of SPIR-V's
    /// inner structs.
    pub names: bool,
    /// What lies outside the metadata: constant banks, data sections, and the list of user SGPRs
    /// in a kernel descriptor.
    pub constant_data: bool,
    /// The notes and types that only the file can give, and that the report therefore holds.
    pub notes: bool,
    /// All that [`Module::explain`](crate::model::Module::explain) derives from the model.
    pub explanations: bool,
    /// Keep each kernel's layouts in the catalog, in the form that a comparison needs.
    pub outlines: bool,
    /// Read each kernel's instructions, to give it either `code` or `code_unread`.
    pub code: bool,
    /// Give names, notes, code and explanations to this kernel alone, and add the vendor's own
    /// facts about it and its module.
    pub one_kernel: Option<usize>,
}

impl ReadOptions {
    /// For a command that visits every module afterwards, and so needs no catalog.
    pub const UNITS: Self = Self {
        kernels: false,
        names: false,
        constant_data: false,
        notes: false,
        explanations: false,
        outlines: false,
        code: false,
        one_kernel: None,
    };
    /// What the kernel table needs.
    pub const ROWS: Self = Self {
        kernels: true,
        ..Self::UNITS
    };
    /// What findings and "will it run" need.
    pub const ROWS_WITH_CODE: Self = Self::ROWS.with_code(true);
    /// All that the JSON report holds.
    pub const REPORT: Self = Self {
        names: true,
        constant_data: true,
        notes: true,
        ..Self::ROWS
    };
    /// What drawing every layout needs.
    pub const LAYOUTS: Self = Self {
        explanations: true,
        ..Self::REPORT
    };
    /// What a comparison needs.
    pub const OUTLINES: Self = Self {
        outlines: true,
        code: true,
        notes: false,
        ..Self::REPORT
    };

    /// What the page shows of the kernel with this index in its module.
    pub fn detail(kernel: usize) -> Self {
        Self {
            one_kernel: Some(kernel),
            code: true,
            ..Self::LAYOUTS
        }
    }

    pub const fn with_code(self, code: bool) -> Self {
        Self { code, ..self }
    }

    /// Whether the kernel with this index is among those that the costly parts are wanted for.
    pub fn covers(self, kernel: usize) -> bool {
        self.one_kernel.is_none_or(|chosen| chosen == kernel)
    }

    pub fn wants_code(self, kernel: usize) -> bool {
        self.code && self.covers(kernel)
    }

    pub fn wants_notes(self, kernel: usize) -> bool {
        self.notes && self.covers(kernel)
    }
}
