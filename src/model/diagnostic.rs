//! What could not be read, and what was passed over.

use super::{Step, path_text};

words! {
    #[derive(Default)]
    Severity {
        #[default]
        Error = "error",
        Warning = "warning",
    }
}

records! {
    #[derive(Default)]
    pub struct Diagnostic {
        pub severity: Severity,
        pub message: String,
        /// The offset in the file. For compressed data, it is where that data starts.
        pub offset: Option<u64>,
        pub path: Vec<Step>,
        /// A warning about a part that may bear on an answer, and was not read.
        pub unread: bool,
        /// The name under which a kpack archive would hold the code that is missed here.
        pub kpack_library: Option<String>,
        /// How many source files of that library have GPU code.
        pub kpack_sources: Option<u64>,
    }

    /// A file or archive member that holds no GPU code.
    #[derive(Default)]
    pub struct Skipped {
        pub path: Vec<Step>,
        /// What the file is, worded to follow "it is".
        pub reason: String,
    }

    /// What reading an input gives besides modules.
    #[derive(Default)]
    pub struct Log {
        pub diagnostics: Vec<Diagnostic>,
        pub skipped: Vec<Skipped>,
        /// What was read is an exported report, whose own size says nothing about its modules.
        pub is_of_report: bool,
        /// The bytes of the files that hold the modules. Of the units' logs, only a report's has
        /// it.
        pub input_size: Option<u64>,
        /// The keys that the kpack archives hold, one for each source file of a library.
        pub kpack_keys: Vec<String>,
    }
}

impl Log {
    pub fn append(&mut self, mut other: Log) {
        self.diagnostics.append(&mut other.diagnostics);
        self.skipped.append(&mut other.skipped);
        self.kpack_keys.append(&mut other.kpack_keys);
        self.is_of_report |= other.is_of_report;
        self.input_size = self.input_size.or(other.input_size);
    }

    pub fn has_error(&self) -> bool {
        self.diagnostics
            .iter()
            .any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Whether some of the input is damaged or was passed over, so that no check can pass.
    pub fn is_partial(&self) -> bool {
        self.has_error() || self.diagnostics.iter().any(|diagnostic| diagnostic.unread)
    }
}

impl Diagnostic {
    /// The containers and the offset, or nothing if the whole input is meant.
    pub fn place(&self) -> String {
        let path = path_text(&self.path);
        match self.offset {
            None => path,
            Some(offset) if path.is_empty() => format!("at byte {offset}"),
            Some(offset) => format!("{path}, at byte {offset}"),
        }
    }
}
