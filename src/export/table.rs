//! The kernel table for a terminal. Names come last, since they can be very long.

use std::borrow::Cow;
use std::io::{self, Write};

use itertools::Itertools;

use crate::answers::catalog::{Catalog, KernelId, SortKey, Table};
use crate::answers::code::CodeSummary;
use crate::answers::naming::cut_in_the_middle;
use crate::answers::row::{AT_DEFAULTS_MARK, AT_DEFAULTS_MEANING, Column};
use crate::text::{listed, printable};

/// Longer targets push the rest of their line aside and do not widen the column.
const WIDEST_TARGET: usize = 64;
const GAP: usize = 2;
/// Columns are left out until names have this share of a terminal.
const NAME_PERCENT: usize = 40;
/// On a terminal that has less room than this for a name, lines wrap.
const SHORTEST_NAME: usize = 12;

/// `width` is the terminal's, if the table goes to one.
pub fn write(
    catalog: &Catalog,
    table: &Table,
    width: Option<usize>,
    mut out: impl Write,
) -> io::Result<()> {
    if table.is_empty() {
        return Ok(());
    }
    let mut format = RowFormat::new(catalog, table);
    let left_out = width.map_or_else(Vec::new, |width| format.fit(table, width));
    format.write_headings(&mut out)?;
    let mut is_shortened = false;
    for kernel in table.kernels() {
        format.write_figures(kernel, &mut out)?;
        let mut name = format.name(kernel);
        if let Some(room) = format.name_room.filter(|&room| name.chars().count() > room) {
            name = format.brief_name(kernel, room);
            is_shortened = true;
        }
        writeln!(out, "  {name}")?;
    }
    if format.has_marks {
        writeln!(out, "{AT_DEFAULTS_MARK} {AT_DEFAULTS_MEANING}.")?;
    }
    if !left_out.is_empty() {
        writeln!(out, "No room for {}.", listed(&left_out))?;
    }
    if is_shortened || !left_out.is_empty() {
        writeln!(out, "A pipe or --csv gives every column and whole names.")?;
    }
    Ok(())
}

/// The text, cut to the room that a terminal has for it.
pub(super) fn fitted(text: &str, room: Option<usize>) -> Cow<'_, str> {
    match room {
        Some(room) => cut_in_the_middle(text, room.max(SHORTEST_NAME)).into(),
        None => text.into(),
    }
}

struct RowFormat<'a> {
    catalog: &'a Catalog,
    /// For each of the catalog's variants.
    targets: Vec<String>,
    target_width: usize,
    /// Each with its width, the most useful first.
    columns: Vec<(Column, usize)>,
    has_marks: bool,
    name_room: Option<usize>,
}

impl<'a> RowFormat<'a> {
    fn new(catalog: &'a Catalog, table: &Table) -> Self {
        let is_marked = |kernel: KernelId| catalog.kernels()[kernel].row.values.has_specialized();
        let has_marks = table.kernels().any(is_marked);
        let with_width = |(column, largest_value): (Column, u64)| {
            let longest = largest_value.to_string().len() + usize::from(has_marks);
            (column, column.word().len().max(longest))
        };
        let variants = catalog.variants().iter();
        let mut format = Self {
            catalog,
            targets: variants
                .map(|variant| printable(&variant.to_string()).into_owned())
                .collect(),
            target_width: 0,
            columns: catalog.columns().into_iter().map(with_width).collect(),
            has_marks,
            name_room: None,
        };
        let widest = table.kernels().map(|kernel| format.target(kernel).len());
        format.target_width = widest
            .max()
            .unwrap_or(0)
            .clamp("target".len(), WIDEST_TARGET);
        format
    }

    /// Makes room for the names, and gives the columns that had to go.
    fn fit(&mut self, table: &Table, width: usize) -> Vec<&'static str> {
        let lengths = table.kernels().map(|kernel| self.name(kernel).len());
        let wanted = lengths.max().unwrap_or(0).min(width * NAME_PERCENT / 100);
        let mut room = width.saturating_sub(self.target_width + GAP);
        let mut left_out = Vec::new();
        let sorted_by = table.sort.map(|sort| sort.key);
        self.columns.retain(|&(column, column_width)| {
            // The column that the table is sorted by stays, or the order would make no sense.
            let is_kept =
                room >= wanted + column_width + GAP || sorted_by == Some(SortKey::Column(column));
            if is_kept {
                room = room.saturating_sub(column_width + GAP);
            } else {
                left_out.push(column.word());
            }
            is_kept
        });
        self.name_room = Some(room);
        left_out
    }

    fn target(&self, kernel: KernelId) -> Cow<'_, str> {
        let entry = self.catalog.module_of(kernel);
        if let Some(variant) = entry.variant {
            return self.targets[variant].as_str().into();
        }
        let stage = self.catalog.kernels()[kernel].row.stage.as_deref();
        printable(entry.module.target.as_deref().or(stage).unwrap_or("-"))
    }

    fn write_headings(&self, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{:1$}", "target", self.target_width)?;
        for (column, width) in &self.columns {
            write!(out, "  {column:>width$}")?;
        }
        writeln!(out, "  kernel")
    }

    fn write_figures(&self, kernel: KernelId, out: &mut impl Write) -> io::Result<()> {
        write!(out, "{:1$}", self.target(kernel), self.target_width)?;
        let values = &self.catalog.kernels()[kernel].row.values;
        for &(column, width) in &self.columns {
            let mark = values.mark(column);
            let number_width = width - mark.len();
            match values.get(column) {
                Some(value) => write!(out, "  {value:>number_width$}{mark}")?,
                None => write!(out, "  {:>width$}", "-")?,
            }
        }
        Ok(())
    }

    fn name(&self, kernel: KernelId) -> String {
        let mut name = printable(self.catalog.name_of(kernel).short()).into_owned();
        if let Some(place) = self.catalog.module_of(kernel).place() {
            name += &format!("  [{}]", printable(place));
        }
        name + &self.uses(kernel)
    }

    /// As the page's table has it: with only the arguments that differ from its siblings'.
    fn brief_name(&self, kernel: KernelId, room: usize) -> String {
        let name = self.catalog.brief_name(kernel) + &self.uses(kernel);
        fitted(&printable(&name), Some(room)).into_owned()
    }

    fn uses(&self, kernel: KernelId) -> String {
        let code = &self.catalog.kernels()[kernel].row.code;
        match code.iter().flat_map(CodeSummary::words).join(" ").as_str() {
            "" => String::new(),
            words => format!("  ({words})"),
        }
    }
}
