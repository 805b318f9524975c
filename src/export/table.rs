//! The kernel table for a terminal. Names come last, since they can be very long.

use std::io::{self, Write};

use itertools::Itertools;

use crate::answers::catalog::{Catalog, Table};
use crate::answers::code::CodeSummary;
use crate::answers::row::{AT_DEFAULTS_MARK, AT_DEFAULTS_MEANING};
use crate::text::printable;

/// Longer targets push the rest of their line aside and do not widen the column.
const WIDEST_TARGET: usize = 64;

pub fn write(catalog: &Catalog, table: &Table, mut out: impl Write) -> io::Result<()> {
    if table.is_empty() {
        return Ok(());
    }
    let targets: Vec<_> = catalog
        .variants()
        .iter()
        .map(|variant| printable(&variant.to_string()).into_owned())
        .collect();
    let target = |kernel| match catalog.module_of(kernel).variant {
        Some(variant) => targets[variant].as_str().into(),
        None => {
            let stage = catalog.kernels()[kernel].row.stage.as_deref();
            let profile = catalog.module_of(kernel).module.target.as_deref();
            printable(profile.or(stage).unwrap_or("-"))
        }
    };
    let target_width = table
        .kernels()
        .map(|kernel| target(kernel).len())
        .max()
        .unwrap_or(0)
        .clamp("target".len(), WIDEST_TARGET);
    let values = |kernel: usize| &catalog.kernels()[kernel].row.values;
    let has_marks = table
        .kernels()
        .any(|kernel| values(kernel).has_specialized());
    let mut columns = Vec::new();
    for (column, largest_value) in catalog.columns() {
        let longest = largest_value.to_string().len() + usize::from(has_marks);
        let width = column.word().len().max(longest);
        columns.push((column, width));
    }

    write!(out, "{:target_width$}", "target")?;
    for (column, width) in &columns {
        write!(out, "  {column:>width$}")?;
    }
    writeln!(out, "  kernel")?;
    for kernel in table.kernels() {
        write!(out, "{:target_width$}", target(kernel))?;
        for &(column, width) in &columns {
            let mark = values(kernel).mark(column);
            let number_width = width - mark.len();
            match values(kernel).get(column) {
                Some(value) => write!(out, "  {value:>number_width$}{mark}")?,
                None => write!(out, "  {:>width$}", "-")?,
            }
        }
        write!(out, "  {}", printable(catalog.name_of(kernel).short()))?;
        if let Some(place) = catalog.module_of(kernel).place() {
            write!(out, "  [{}]", printable(place))?;
        }
        let code = &catalog.kernels()[kernel].row.code;
        match code.iter().flat_map(CodeSummary::words).join(" ").as_str() {
            "" => writeln!(out)?,
            words => writeln!(out, "  ({words})")?,
        }
    }
    if has_marks {
        writeln!(out, "{AT_DEFAULTS_MARK} {AT_DEFAULTS_MEANING}.")?;
    }
    Ok(())
}
