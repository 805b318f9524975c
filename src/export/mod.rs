//! Text made from the model, written piece by piece so that no whole report is ever held.

pub mod comparison;
pub mod csv;
pub mod file_name;
pub mod host;
pub mod json;
mod layout;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod link;
pub mod markdown;
pub mod svg;
pub mod table;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::analysis::block::Block;
use crate::analysis::filter::Filter;
use crate::bytes::{Region, Result};
use crate::format::Depth;
use crate::model::Log;
use crate::model::{Module, Severity};
use crate::predict::intel;
use crate::rewrite::Rewrite;
use crate::scan::UnitId;

/// A document to which each module contributes a piece.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Export {
    pub kind: ExportKind,
    /// Only the kernels that pass this filter, and only the modules that have one.
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum ExportKind {
    Json,
    /// Arguments and buffers as text.
    Layouts,
    /// Each module itself, as a [`ModuleFile`].
    Files,
    /// The payloads and buffers that have this name, or all, each as a [`Block`].
    Blocks {
        name: Option<String>,
    },
    /// The modules whose Intel payloads can be predicted, with those payloads, as JSON or as layouts.
    Prediction {
        settings: intel::Settings,
        as_text: bool,
    },
}

#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct ModuleFile {
    /// Other modules can have the same.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// One unit's part of an export.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct Exported {
    pub unit: UnitId,
    /// How many modules the unit holds, whether or not a filter let them through.
    pub modules: usize,
    pub log: Log,
    pub bytes: Vec<u8>,
    pub files: Vec<ModuleFile>,
    pub blocks: Vec<Block>,
}

impl Export {
    pub const REPORT: Self = Self { kind: ExportKind::Json, filter: String::new() };

    pub fn is_json(&self) -> bool {
        matches!(self.kind, ExportKind::Json | ExportKind::Prediction { as_text: false, .. })
    }

    pub fn depth(&self) -> Depth {
        match self.kind {
            ExportKind::Json => Depth::Report,
            ExportKind::Layouts | ExportKind::Blocks { .. } => Depth::Layouts,
            ExportKind::Prediction { as_text, .. } => {
                if as_text {
                    Depth::Layouts
                } else {
                    Depth::Report
                }
            }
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
            ExportKind::Prediction { ref settings, as_text } => {
                let Some(errors) = intel::add_predictions(&mut module, data, settings) else { return Ok(()) };
                let diagnose = |error| crate::scan::diagnose(Severity::Error, module.path.clone(), error);
                part.log.diagnostics.extend(errors.iter().map(diagnose));
                (if as_text { layout::write_module } else { json::write_module })(&module, out);
            }
            ExportKind::Blocks { ref name } => part.blocks.extend(Block::of_module(&module, name.as_deref())),
            ExportKind::Files => {
                let bytes = Rewrite::Copy.apply(&module, data)?;
                part.files.push(ModuleFile { name: file_name::file_name(&module), bytes });
            }
        }
        Ok(())
    }
}
