//! Documents to which each module adds a part, so that no whole report is ever held.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::{json, layout};
use crate::answers::filter::Filter;
use crate::answers::predict::intel;
use crate::answers::user_names::NameRequest;
use crate::bytes::Region;
use crate::container::scan::diagnose;
use crate::format::ReadOptions;
use crate::model::{Log, Module, Severity};

/// Which document to write.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    pub kind: ExportKind,
    /// Only the kernels that pass this filter are written, and only the modules that have one.
    pub filter: Filter,
    /// Write only the modules whose Intel payloads can be predicted, with those payloads.
    pub prediction: Option<intel::Settings>,
    /// Read each kernel's code too.
    pub code: bool,
    /// The user's declarations, which name the bytes that they fit.
    pub names: Option<NameRequest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExportKind {
    /// The report.
    Json,
    /// Each kernel's arguments and buffers, as text for a terminal.
    Layouts,
}

impl Export {
    /// Every kernel, as the file records it.
    pub fn new(kind: ExportKind) -> Self {
        Self {
            kind,
            filter: Filter::default(),
            prediction: None,
            code: false,
            names: None,
        }
    }

    pub fn read_options(&self) -> ReadOptions {
        let options = match self.kind {
            ExportKind::Json => ReadOptions::REPORT,
            ExportKind::Layouts => ReadOptions::LAYOUTS,
        };
        options.with_code(self.code || self.filter.needs_code())
    }

    /// Adds the module's part to `out`. `data` is the module's own bytes.
    pub fn write_module(&self, module: Module, data: Region<'_>, out: &mut Vec<u8>, log: &mut Log) {
        let Some(mut module) = self.filter.narrow(module) else {
            return;
        };
        if let Some(settings) = &self.prediction {
            let Some(errors) = intel::add_predictions(&mut module, data, settings) else {
                return;
            };
            for error in errors {
                let diagnostic = diagnose(Severity::Error, module.path.clone(), &error);
                log.diagnostics.push(diagnostic);
            }
        }
        if let Some(request) = &self.names
            && let Err(error) = request.apply(&mut module)
        {
            let diagnostic = diagnose(Severity::Error, module.path.clone(), &error);
            log.diagnostics.push(diagnostic);
        }
        match self.kind {
            ExportKind::Json => json::write_module(&module, out),
            ExportKind::Layouts => layout::write_module(&module, out),
        }
    }
}

/// Joins the parts that [`Export::write_module`] gives into one document.
pub struct DocumentWriter<W> {
    out: W,
    kind: ExportKind,
    has_modules: bool,
    /// No module of the input is left out.
    is_whole: bool,
}

impl<W: Write> DocumentWriter<W> {
    pub fn start(export: &Export, mut out: W) -> io::Result<Self> {
        if export.kind == ExportKind::Json {
            out.write_all(json::start().as_bytes())?;
        }
        Ok(Self {
            out,
            kind: export.kind,
            has_modules: false,
            is_whole: export.filter.is_empty() && export.prediction.is_none(),
        })
    }

    /// Parts must come in file order.
    pub fn add(&mut self, mut part: &[u8]) -> io::Result<()> {
        if self.kind == ExportKind::Json && !self.has_modules {
            part = part.strip_prefix(json::SEPARATOR).unwrap_or(part);
        }
        self.has_modules |= !part.is_empty();
        self.out.write_all(part)
    }

    pub fn end(mut self, log: &Log) -> io::Result<()> {
        if self.kind == ExportKind::Json {
            // With only some of the modules, the input's size would give a wrong share of GPU code.
            let input_size = log.input_size.filter(|_| self.is_whole);
            self.out.write_all(json::end(log, input_size).as_bytes())?;
        }
        Ok(())
    }
}
