//! A comparison of two builds, for a terminal, as Markdown or as JSON.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::{Value, json};

use super::json::with_diagnostics;
use super::markdown;
use crate::answers::compare::{
    Builds, Comparison, LayoutPair, Line, MarkedMap, Note, Side, SideBySide, Sides, Standing,
    producers,
};
use crate::model::Log;
use crate::text::{counted, grouped, printable};

/// A longer row of the old layout pushes the new one aside, and does not widen the column.
const WIDEST_LAYOUT: usize = 72;

pub struct ComparisonReport<'a> {
    pub builds: Builds<'a>,
    /// What the old and the new input are called.
    pub names: [&'a str; 2],
    pub comparison: &'a Comparison,
    /// No template is summed up, and no name abridged.
    pub lists_all: bool,
}

impl ComparisonReport<'_> {
    fn lines(&self) -> impl ExactSizeIterator<Item = Line> {
        self.comparison.lines(self.builds, self.lists_all)
    }

    /// For each side: `old` or `new`, its name, and what it holds.
    fn headings(&self) -> impl Iterator<Item = (String, &str, String)> {
        Side::BOTH.into_iter().zip(self.names).map(|(side, name)| {
            let catalog = self.builds.catalog(side);
            let contents = format!("{}; {}", catalog.totals(), producers(catalog));
            (side.title().to_lowercase(), name, contents)
        })
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        for (side, name, contents) in self.headings() {
            writeln!(
                out,
                "{side}: {} ({})",
                printable(name),
                printable(&contents)
            )?;
        }
        let mut summed_up = 0;
        for line in self.lines() {
            summed_up += u64::from(line.entries > 1);
            writeln!(out, "{}", printable(&line_text(&line)))?;
        }
        if summed_up > 0 {
            let lines = counted(summed_up, "line");
            writeln!(
                out,
                "Templates are summed up in {lines}; --all lists every kernel."
            )?;
        }
        writeln!(out, "{}", self.comparison.verdict())
    }

    pub fn as_markdown(&self) -> String {
        let mut text = format!("**{}**\n\n", self.comparison.verdict());
        for (side, name, contents) in self.headings() {
            let name = markdown::code(name);
            text += &format!("- {side}: {name} ({})\n", markdown::plain(&contents));
        }
        text.push('\n');
        if !self.comparison.entries.is_empty() {
            let headings = ["Gate", "Kernel", "Target", "Changes"];
            text += &markdown::table(&headings, self.lines().map(markdown_row));
        }
        text
    }

    pub fn json(&self, logs: &Sides<Log>) -> Value {
        let comparison = self.comparison;
        let build = |side, name: &str| {
            let catalog = self.builds.catalog(side);
            let contents = json!({
                "name": name,
                "modules": catalog.modules().len(),
                "kernels": catalog.kernels().len(),
                "compilers": producers(catalog),
            });
            with_diagnostics(contents, &logs[side])
        };
        let is_partial = logs.old.is_partial() || logs.new.is_partial();
        json!({
            "passes": !is_partial && !comparison.fails(),
            "old": build(Side::Old, self.names[0]),
            "new": build(Side::New, self.names[1]),
            "verdict": comparison.verdict(),
            "regressions": comparison.regressions(),
            "paired": comparison.pairs,
            "unchanged": comparison.unchanged,
            "not_compared": comparison.untraced,
            "lines": self.lines().map(line_json).collect_vec(),
        })
    }
}

fn notes_text(line: &Line) -> String {
    line.notes.iter().map(|note| &note.text).join("; ")
}

fn line_text(line: &Line) -> String {
    let (mark, ending) = match line.standing {
        Standing::Fails => ("FAIL", ""),
        Standing::Passes => ("", ""),
        Standing::Better => ("", " (better)"),
    };
    let mut text = format!("{mark:4}  {}", line.name);
    if !line.targets.is_empty() {
        text += &format!(" [{}]", line.targets.join(", "));
    }
    if !line.files.is_empty() {
        text += &format!(" in {}", line.files_text());
    }
    format!("{text}: {}{ending}", notes_text(line))
}

fn markdown_row(line: Line) -> Vec<String> {
    let gate = match line.standing {
        Standing::Fails => "**fails**",
        standing => standing.word(),
    };
    let mut name = markdown::code(&line.name);
    if !line.files.is_empty() {
        name += &format!(" in {}", markdown::code(&line.files_text()));
    }
    vec![
        gate.into(),
        name,
        markdown::code(&line.targets.join(", ")),
        markdown::plain(&notes_text(&line)),
    ]
}

fn line_json(line: Line) -> Value {
    let note_json = |Note { text, change }: &Note| {
        let mut note = json!({
            "kind": change.kind,
            "effect": change.effect,
            "fails": change.fails(),
            "text": text,
        });
        if change.is_allowed {
            note["allowed"] = true.into();
        }
        // The numbers of a template's line would be those of only one instance.
        let numbers = change.numbers.filter(|_| line.entries == 1);
        for (key, number) in numbers
            .iter()
            .flat_map(|own| [("old", own.old), ("new", own.new)])
        {
            if let Some(number) = number {
                note[key] = number.into();
            }
        }
        note
    };
    json!({
        "gate": line.standing,
        "name": line.name,
        "targets": line.targets,
        "files": line.files,
        "entries": line.entries,
        "regressions": line.regressions,
        "changes": line.notes.iter().map(note_json).collect_vec(),
    })
}

/// The figures and layouts of two kernels in two columns. A star marks what differs.
pub fn write_side_by_side(both: &SideBySide, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n  {:14} {:>12} {:>12}", "", "old", "new")?;
    for figure in &both.figures {
        let mark = if figure.effect.is_some() { '*' } else { ' ' };
        let values = figure.values.map(|value| value.map_or("-".into(), grouped));
        writeln!(
            out,
            "{mark} {:14} {:>12} {:>12}",
            figure.column, values.old, values.new
        )?;
    }
    for layout in &both.layouts {
        write_layouts(layout, out)?;
    }
    Ok(())
}

fn write_layouts(layout: &LayoutPair, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out)?;
    let rows = layout.maps.as_ref().map(|map| match map {
        Some(map) => layout_rows(map),
        None => vec!["  absent".into()],
    });
    let widest = rows.old.iter().map(|row| row.chars().count()).max();
    let width = widest.unwrap_or(0).min(WIDEST_LAYOUT);
    for row in rows.old.into_iter().zip_longest(rows.new) {
        let (old, new) = row.or_default();
        writeln!(out, "{}", format!("{old:width$}  |  {new}").trim_end())?;
    }
    Ok(())
}

fn layout_rows(marked: &MarkedMap) -> Vec<String> {
    let MarkedMap {
        title,
        map,
        changed,
    } = marked;
    let mut rows = vec![printable(title).into_owned()];
    rows.extend(map.size_text().map(|size| format!("  {size}")));
    for (index, field) in map.fields.iter().enumerate() {
        let mark = changed.binary_search(&index).map_or(' ', |_| '*');
        let offset = field
            .offset
            .map_or("-".into(), |offset| map.offset_text(offset));
        let size = field.size.map_or("-".into(), grouped);
        let indent = "  ".repeat(field.depth);
        let row = format!(
            "{mark} {offset:>6} {size:>5}  {indent}{} {}",
            field.name, field.type_name
        );
        rows.push(printable(row.trim_end()).into_owned());
    }
    rows
}
