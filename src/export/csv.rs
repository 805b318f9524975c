//! The kernel table as CSV: a record for each kernel of each module.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::Itertools;

use crate::answers::catalog::{Catalog, KernelId, ModuleEntry, Table};
use crate::answers::code::CodeSummary;
use crate::answers::row::Column;
use crate::model::path_text;
use crate::text::printable;

const TEXT_COLUMNS: [&str; 8] = [
    "name",
    "demangled",
    "target",
    "format",
    "label",
    "path",
    "offset",
    "stage",
];
/// It follows the others once the code has been read.
const USES: &str = "uses";
/// It names those whose numbers hold at the specialisation constants' defaults.
const AT_DEFAULTS: &str = "at_defaults";

pub fn write(catalog: &Catalog, table: &Table, mut out: impl Write) -> io::Result<()> {
    write_header(catalog.is_code_read(), &mut out)?;
    Records::new(catalog).write(catalog, table.kernels(), out)
}

pub fn write_header(has_code: bool, mut out: impl Write) -> io::Result<()> {
    let number_columns = Column::ALL.iter().map(|column| column.word());
    let headings = TEXT_COLUMNS.into_iter().chain(number_columns);
    out.write_all(&quoted(
        headings
            .chain([AT_DEFAULTS])
            .chain(has_code.then_some(USES)),
    ))?;
    out.write_all(b"\n")
}

/// The text fields of each name and each module. They are quoted once, since many kernels share
/// them, and quoting them for every record takes a third of the command's time.
pub struct Records {
    names: Vec<Vec<u8>>,
    modules: Vec<Vec<u8>>,
    has_code: bool,
}

impl Records {
    pub fn new(catalog: &Catalog) -> Self {
        let names = catalog.names().iter();
        Self {
            names: names
                .map(|name| quoted([&name.mangled, name.short()]))
                .collect(),
            modules: catalog.modules().iter().map(module_fields).collect(),
            has_code: catalog.is_code_read(),
        }
    }

    pub fn write(
        &self,
        catalog: &Catalog,
        kernels: impl Iterator<Item = KernelId>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let mut record = Vec::new();
        let mut digits = itoa::Buffer::new();
        for kernel in kernels {
            let kernel = &catalog.kernels()[kernel];
            record.clear();
            record.extend(&self.names[kernel.name]);
            record.push(b',');
            record.extend(&self.modules[kernel.module]);
            record.push(b',');
            if let Some(stage) = kernel
                .row
                .stage
                .as_deref()
                .filter(|stage| !stage.is_empty())
            {
                record.extend(quoted([stage]));
            }
            for &column in Column::ALL {
                record.push(b',');
                if let Some(value) = kernel.row.values.get(column) {
                    record.extend(digits.format(value).as_bytes());
                }
            }
            let specialized = Column::ALL
                .iter()
                .filter(|&&column| kernel.row.values.is_specialized(column));
            write!(record, ",{}", specialized.format(" "))?;
            if self.has_code {
                write!(
                    record,
                    ",{}",
                    kernel
                        .row
                        .code
                        .iter()
                        .flat_map(CodeSummary::words)
                        .format(" ")
                )?;
            }
            record.push(b'\n');
            out.write_all(&record)?;
        }
        Ok(())
    }
}

fn module_fields(entry: &ModuleEntry) -> Vec<u8> {
    let module = &entry.module;
    quoted([
        module.target.as_deref().unwrap_or_default(),
        module.format.word(),
        module.label.as_deref().unwrap_or_default(),
        &path_text(&module.path),
        &module.offset.to_string(),
    ])
}

/// Some neighbouring fields of a record, with commas between them.
fn quoted<'a>(fields: impl IntoIterator<Item = &'a str>) -> Vec<u8> {
    const BUFFER_BYTES: usize = 512;
    let mut text = Vec::new();
    let mut builder = csv::WriterBuilder::new();
    let mut writer = builder.buffer_capacity(BUFFER_BYTES).from_writer(&mut text);
    let record: csv::StringRecord = fields.into_iter().map(without_formula).collect();
    // Writing to memory cannot fail.
    writer.write_byte_record(record.as_byte_record()).ok();
    drop(writer);
    text.pop_if(|last| *last == b'\n');
    text
}

/// A spreadsheet would run a cell that starts like a formula, so such a cell gets a leading
/// apostrophe.
fn without_formula(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{text}").into()
    } else {
        text
    }
}
