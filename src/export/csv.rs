//! The kernel table as CSV: a record for each kernel of each module.

use std::borrow::Cow;
use std::io::{self, Write};

use crate::analysis::row::Column;
use crate::catalog::{Catalog, Table};
use crate::model::path_text;
use crate::text::printable;

const TEXT_COLUMNS: [&str; 8] = ["name", "demangled", "target", "format", "stage", "label", "path", "offset"];

pub fn write(catalog: &Catalog, table: &Table, out: impl Write) -> io::Result<()> {
    write_records(catalog, table, out).map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    })
}

fn write_records(catalog: &Catalog, table: &Table, out: impl Write) -> csv::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
    writer.write_record(TEXT_COLUMNS.into_iter().chain(Column::ALL.iter().map(|column| column.word())))?;
    let names: Vec<_> = catalog.names().iter().map(|name| [inert(&name.mangled), inert(name.short())]).collect();
    let paths: Vec<_> = catalog.modules().iter().map(|entry| path_text(&entry.module.path)).collect();
    let mut record = csv::ByteRecord::new();
    for id in table.kernels() {
        let (kernel, module) = (&catalog.kernels()[id], &catalog.module_of(id).module);
        let (stage, path) = (kernel.row.stage.as_deref(), Some(paths[kernel.module].as_str()));
        let texts = [module.target.as_deref(), Some(module.format.word()), stage, module.label.as_deref(), path];
        record.clear();
        names[kernel.name].iter().for_each(|name| record.push_field(name.as_bytes()));
        texts.iter().for_each(|text| record.push_field(inert(text.unwrap_or_default()).as_bytes()));
        let values = Column::ALL.iter().map(|&column| kernel.row.values.get(column));
        for value in std::iter::once(Some(module.offset)).chain(values) {
            let mut digits = itoa::Buffer::new();
            record.push_field(value.map_or("", |value| digits.format(value)).as_bytes());
        }
        writer.write_byte_record(&record)?;
    }
    Ok(writer.flush()?)
}

/// A spreadsheet would run a cell that starts like a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}").into() } else { text }
}
