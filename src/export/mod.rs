//! Text made from the model, written piece by piece so that no whole report is ever held.

pub mod csv;
pub mod file_name;
pub mod json;
mod layout;
pub mod link;
pub mod markdown;
pub mod svg;
pub mod table;

use serde::{Deserialize, Serialize};

use crate::analysis::filter::Filter;
use crate::bytes::{Region, Result};
use crate::format::Depth;
use crate::job::Exported;
use crate::model::Module;
use crate::rewrite::Rewrite;

/// A document to which each module contributes a piece.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub kind: ExportKind,
    /// Only the kernels that pass this filter, and only the modules that have one.
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ExportKind {
    Json,
    /// Arguments and buffers as text.
    Layouts,
    /// Each module itself, as a [`ModuleFile`].
    Files,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModuleFile {
    /// Other modules can have the same.
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Export {
    pub const REPORT: Self = Self { kind: ExportKind::Json, filter: String::new() };

    pub fn depth(&self) -> Depth {
        match self.kind {
            ExportKind::Json => Depth::Report,
            ExportKind::Layouts => Depth::Layouts,
            ExportKind::Files => Depth::Rows,
        }
    }

    pub fn write(&self, mut module: Module, data: Region<'_>, part: &mut Exported) -> Result<()> {
        let out = &mut part.bytes;
        if let Some(filter) = Filter::parse(&self.filter).ok().filter(|filter| !filter.is_empty()) {
            module.keep_kernels(&filter.select(&module));
            if module.kernels.is_empty() {
                return Ok(());
            }
        }
        match self.kind {
            ExportKind::Json => json::write_module(&module, out),
            ExportKind::Layouts => layout::write_module(&module, out),
            ExportKind::Files => {
                let bytes = Rewrite::Copy.apply(&module, data)?;
                part.files.push(ModuleFile { name: file_name::file_name(&module), bytes });
            }
        }
        Ok(())
    }
}
