//! Markdown for an issue or a review. Text from a file never becomes markup.

use std::borrow::Borrow;

use itertools::Itertools;

use crate::answers::catalog::{Catalog, Table};
use crate::answers::layout::{ByteMap, Field};
use crate::answers::row::Column;
use crate::model::{Module, path_text};
use crate::text::{counted, grouped, listed, printable};

/// An issue holds about 65,000 characters.
const MOST_ROWS: usize = 200;
const MOST_NAMED_SOURCES: usize = 3;
const DEEPEST_INDENT: usize = 16;

/// A code span, whatever backticks the text holds.
pub fn code(text: &str) -> String {
    if text.trim().is_empty() {
        return String::new();
    }
    let backtick_runs = text.split(|character| character != '`');
    let longest_run = backtick_runs.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let space = if longest_run > 0 { " " } else { "" };
    // Renderers disagree on a backslash before a bar, so that pair is spelled out.
    let text = printable(text)
        .replace("\\|", "\\u{5c}|")
        .replace('|', "\\|");
    format!("{fence}{space}{text}{space}{fence}")
}

/// Running text, which may quote a file.
pub fn plain(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '$' | '!' => {
            format!("\\{character}")
        }
        // These start mentions, references and bare links even behind a backslash; a word joiner
        // stops them.
        '@' | '#' | '/' => format!("{character}&#8288;"),
        _ => character.into(),
    };
    printable(text)
        .chars()
        .map(escape)
        .collect::<String>()
        .replace("www.", "www&#8288;.")
}

/// The cells are Markdown already. A heading that starts with `#` marks a column of numbers.
pub fn table(headings: &[&str], rows: impl ExactSizeIterator<Item = Vec<String>>) -> String {
    let mut titles = Vec::new();
    let mut alignments = Vec::new();
    for heading in headings {
        titles.push(heading.trim_start_matches('#'));
        alignments.push(if heading.starts_with('#') {
            "--:"
        } else {
            "---"
        });
    }
    let mut text = table_line(&titles);
    text += &table_line(&alignments);
    let left_out = rows.len().saturating_sub(MOST_ROWS);
    for row in rows.take(MOST_ROWS) {
        text += &table_line(&row);
    }
    if left_out > 0 {
        text += &format!("\n{} left out.\n", counted(left_out as u64, "more row"));
    }
    text
}

fn table_line(cells: &[impl Borrow<str>]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// Where an answer comes from, so that its reader can find it again.
#[derive(Clone, PartialEq)]
pub struct Provenance {
    input_name: String,
    paths: Vec<String>,
    compilers: Vec<String>,
}

impl Provenance {
    pub fn of<'a>(input_name: &str, modules: impl IntoIterator<Item = &'a Module>) -> Self {
        let modules: Vec<_> = modules.into_iter().collect();
        let paths = modules.iter().map(|module| path_text(&module.path));
        let compilers = modules.iter().filter_map(|module| module.compiler());
        Self {
            input_name: input_name.into(),
            paths: paths.filter(|path| !path.is_empty()).unique().collect(),
            compilers: compilers.unique().collect(),
        }
    }

    /// The paragraph that follows a table.
    pub fn paragraph(&self) -> String {
        let mut text = format!("\nFrom {}", code(&self.input_name));
        if !self.paths.is_empty() {
            text += &format!(", at {}", first_few(&self.paths));
        }
        // The table's rows are read without AMD's `.comment`, so a missing name proves nothing.
        if !self.compilers.is_empty() {
            text += &format!(". Built by {}", first_few(&self.compilers));
        }
        text + ".\n"
    }
}

fn first_few(names: &[String]) -> String {
    let named = names.iter().take(MOST_NAMED_SOURCES);
    let mut items: Vec<_> = named.map(|name| code(name)).collect();
    if names.len() > items.len() {
        items.push(counted((names.len() - items.len()) as u64, "other"));
    }
    listed(&items)
}

pub fn layout(title: &str, map: &ByteMap) -> String {
    let row = |field: &Field| {
        let name = if field.role.is_gap() {
            format!("*{}*", plain(&field.name))
        } else {
            code(&field.name)
        };
        let offset = field.offset.map(|offset| {
            map.bank_text(offset)
                .unwrap_or_else(|| map.offset_text(offset))
        });
        vec![
            code(&offset.unwrap_or_default()),
            field.size.map(grouped).unwrap_or_default(),
            "&emsp;".repeat(field.depth.min(DEEPEST_INDENT)) + &name,
            code(&field.type_name),
            plain(&field.note),
        ]
    };
    let fields = table(
        &["#Offset", "#Size", "Name", "Type", "Notes"],
        map.fields.iter().map(row),
    );
    let title = code(title);
    match map.summary() {
        Some(summary) => format!("{title}: {summary}\n\n{fields}"),
        None => format!("{title}\n\n{fields}"),
    }
}

/// A row for each kernel and target.
pub fn kernels(input_name: &str, catalog: &Catalog, shown: &Table) -> String {
    let kernels: Vec<_> = shown.kernels().collect();
    let columns: Vec<_> = Column::ALL
        .iter()
        .copied()
        .filter(|&column| catalog.range(&kernels, column).is_some())
        .collect();
    let titles: Vec<_> = columns
        .iter()
        .map(|column| format!("#{}", column.description().0))
        .collect();
    let mut headings = vec!["Kernel", "Target"];
    headings.extend(titles.iter().map(String::as_str));
    let row = |&kernel: &usize| {
        let target = match catalog.variant_of(kernel) {
            Some(variant) => code(&variant.to_string()),
            None => code(catalog.module_of(kernel).place().unwrap_or_default()),
        };
        let mut cells = vec![code(catalog.name_of(kernel).short()), target];
        let values = &catalog.kernels()[kernel].row.values;
        for &column in &columns {
            let mut cell = values.get(column).map(grouped).unwrap_or_default();
            if values.is_specialized(column) {
                cell += " by default";
            }
            cells.push(cell);
        }
        cells
    };
    let entries = kernels
        .iter()
        .map(|&kernel| catalog.kernels()[kernel].module);
    let modules = entries
        .unique()
        .map(|index| &catalog.modules()[index].module);
    table(&headings, kernels.iter().map(row)) + &Provenance::of(input_name, modules).paragraph()
}
