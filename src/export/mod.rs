//! Text made from the model, written piece by piece so that no whole report is ever held.

pub mod csv;
pub mod file_name;
pub mod json;
pub mod table;

use serde::{Deserialize, Serialize};

use crate::analysis::filter::Filter;
use crate::format::Depth;
use crate::model::Module;

/// A document to which each module contributes a piece.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub kind: ExportKind,
    /// Only the kernels that pass this filter, and only the modules that have one.
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExportKind {
    /// See [`json::Report`].
    Json,
}

impl Export {
    pub const REPORT: Self = Self { kind: ExportKind::Json, filter: String::new() };

    pub fn depth(&self) -> Depth {
        match self.kind {
            ExportKind::Json => Depth::Report,
        }
    }

    pub fn write(&self, mut module: Module, out: &mut Vec<u8>) {
        if let Some(filter) = Filter::parse(&self.filter).ok().filter(|filter| !filter.is_empty()) {
            module.keep_kernels(&filter.select(&module));
            if module.kernels.is_empty() {
                return;
            }
        }
        match self.kind {
            ExportKind::Json => json::write_module(&module, out),
        }
    }
}
