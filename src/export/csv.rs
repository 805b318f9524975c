//! The kernel table as CSV: a record for each kernel of each module.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::analysis::row::Column;
use crate::catalog::{Catalog, KernelId, ModuleEntry, Table};
use crate::model::{Text, path_text};
use crate::order::distinct;
use crate::text::printable;

const TEXT_COLUMNS: [&str; 8] = ["name", "demangled", "target", "format", "label", "path", "offset", "stage"];

pub fn write(catalog: &Catalog, table: &Table, mut out: impl Write) -> io::Result<()> {
    out.write_all(header().as_bytes())?;
    Records::new(catalog).write(catalog, table.kernels(), out)
}

pub fn header() -> String {
    let numbers = Column::ALL.iter().map(|column| column.word());
    TEXT_COLUMNS.into_iter().chain(numbers).collect::<Vec<_>>().join(",") + "\n"
}

/// Names, modules and stages repeat, so each is quoted once.
pub struct Records {
    names: Quoted,
    modules: Quoted,
    stages: Quoted,
    /// Sorted, as `stages` is.
    stage_names: Vec<Text>,
}

impl Records {
    pub fn new(catalog: &Catalog) -> Self {
        let names = Quoted::new(catalog.names().iter().map(|name| [&name.mangled, name.short()].map(Cow::from)));
        let modules = Quoted::new(catalog.modules().iter().map(|ModuleEntry { module, .. }| {
            let [target, label] = [&module.target, &module.label].map(|it| it.as_deref().unwrap_or_default().into());
            let (path, offset) = (path_text(&module.path), module.offset.to_string());
            [target, module.format.word().into(), label, path.into(), offset.into()]
        }));
        let stage_names = distinct(catalog.kernels().iter().flat_map(|kernel| &kernel.row.stage));
        let stages = Quoted::new(stage_names.iter().map(|stage| [Cow::from(&***stage)]));
        Self { names, modules, stages, stage_names: stage_names.into_iter().cloned().collect() }
    }

    pub fn write(
        &self,
        catalog: &Catalog,
        kernels: impl Iterator<Item = KernelId>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let (mut line, mut digits) = (Vec::new(), itoa::Buffer::new());
        for kernel in kernels.map(|kernel| &catalog.kernels()[kernel]) {
            line.clear();
            line.extend_from_slice(self.names.get(kernel.name));
            line.extend_from_slice(self.modules.get(kernel.module));
            let stage = kernel.row.stage.as_ref().and_then(|stage| self.stage_names.binary_search(stage).ok());
            line.extend_from_slice(stage.map_or(b",", |stage| self.stages.get(stage)));
            for value in Column::ALL.iter().map(|&column| kernel.row.values.get(column)) {
                line.extend_from_slice(value.map_or("", |value| digits.format(value)).as_bytes());
                line.push(b',');
            }
            line.pop();
            line.push(b'\n');
            out.write_all(&line)?;
        }
        Ok(())
    }
}

/// Runs of fields, each ready to be followed by more.
struct Quoted {
    text: Vec<u8>,
    starts: Vec<usize>,
}

impl Quoted {
    fn new<'a, const N: usize>(runs: impl Iterator<Item = [Cow<'a, str>; N]>) -> Self {
        let (dialect, mut quoted) = (csv_core::Writer::new(), Self { text: Vec::new(), starts: vec![0] });
        for run in runs {
            run.iter().for_each(|field| quoted.push(inert(field).as_bytes(), &dialect));
            quoted.starts.push(quoted.text.len());
        }
        quoted
    }

    /// The library's `field` would link a parser of floats, which is 1% of the page.
    fn push(&mut self, field: &[u8], dialect: &csv_core::Writer) {
        if field.iter().any(|&byte| dialect.is_special_byte(byte)) {
            let mut escaped = vec![0; 2 * field.len()];
            let (_, _, size) = csv_core::quote(field, &mut escaped, b'"', b'"', true);
            [b"\"", &escaped[..size], b"\""].iter().for_each(|part| self.text.extend_from_slice(part));
        } else {
            self.text.extend_from_slice(field);
        }
        self.text.push(b',');
    }

    fn get(&self, run: usize) -> &[u8] {
        &self.text[self.starts[run]..self.starts[run + 1]]
    }
}

/// A spreadsheet would run a cell that starts like a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}
