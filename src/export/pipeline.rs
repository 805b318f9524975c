//! The pipeline check as text and JSON, and its merged layout as a table.

use std::io::{self, Write};

use itertools::Itertools;
use serde::Serialize;

use super::markdown;
use crate::answers::pipeline::{MergedBinding, Pipeline, PushRange, Verdict};
use crate::answers::row::{AT_DEFAULTS_MARK, AT_DEFAULTS_MEANING};
use crate::answers::vulkan::Stage;
use crate::text::printable;

/// A heading that starts with `#` marks a column of numbers.
const BINDING_HEADINGS: [&str; 7] = [
    "#Set",
    "#Binding",
    "Descriptor type",
    "#Count",
    "#Bytes",
    "Stages",
    "Name",
];
const REGISTER_HEADINGS: [&str; 7] = [
    "#Space",
    "#Register",
    "Kind",
    "#Count",
    "#Bytes",
    "Stages",
    "Name",
];
pub const PUSH_HEADINGS: [&str; 3] = ["#Offset", "#Size", "Stages"];

#[derive(Serialize)]
struct Json<'a> {
    /// Whether the check passes.
    agrees: bool,
    verdict: Verdict,
    headline: String,
    #[serde(flatten)]
    pipeline: &'a Pipeline,
}

/// The title and the headings of the table of bindings, in the words of the pipeline's API.
pub fn binding_table(pipeline: &Pipeline) -> (&'static str, [&'static str; 7]) {
    match pipeline
        .bindings
        .iter()
        .any(|binding| binding.register_class.is_some())
    {
        true => ("Registers", REGISTER_HEADINGS),
        false => ("Descriptor sets", BINDING_HEADINGS),
    }
}

/// A row of the [`binding_table`].
pub fn binding_cells(binding: &MergedBinding) -> Vec<String> {
    let number = match (&binding.namespace, binding.register_class) {
        (Some(namespace), _) => format!("{namespace} {}", binding.binding),
        (None, Some(class)) => format!("{class}{}", binding.binding),
        (None, None) => binding.binding.to_string(),
    };
    let mark = if binding.specialized {
        AT_DEFAULTS_MARK
    } else {
        ""
    };
    vec![
        binding.set.to_string(),
        number,
        binding.kinds.join(" or ").replace('_', " "),
        binding
            .count
            .map_or("set at run time".into(), |count| format!("{count}{mark}")),
        binding
            .size
            .filter(|&size| size > 0)
            .map(|size| size.to_string())
            .unwrap_or_default(),
        stage_list(&binding.stages),
        binding.names.join(", "),
    ]
}

/// The cells under [`PUSH_HEADINGS`].
pub fn push_cells(range: &PushRange) -> Vec<String> {
    vec![
        range.offset.to_string(),
        range.size.to_string(),
        stage_list(&range.stages),
    ]
}

fn stage_list(stages: &[Stage]) -> String {
    match stages {
        [] => "unused".into(),
        _ => stages.iter().map(|stage| stage.title()).join(", "),
    }
}

/// What explains the marks in the table of bindings, if it has any.
pub fn footnote(pipeline: &Pipeline) -> Option<String> {
    let has_marks = pipeline
        .bindings
        .iter()
        .any(|binding| binding.specialized && binding.count.is_some());
    has_marks.then(|| format!("{AT_DEFAULTS_MARK} {AT_DEFAULTS_MEANING}."))
}

/// The descriptor sets, then the push-constant ranges.
pub fn layout_markdown(pipeline: &Pipeline) -> String {
    let escaped = |cells: Vec<String>| cells.iter().map(|cell| markdown::plain(cell)).collect();
    let mut parts = Vec::new();
    if !pipeline.bindings.is_empty() {
        parts.push(markdown::table(
            &binding_table(pipeline).1,
            pipeline.bindings.iter().map(binding_cells).map(escaped),
        ));
    }
    parts.extend(footnote(pipeline).map(|text| markdown::plain(&text) + "\n"));
    if !pipeline.push_constants.is_empty() {
        parts.push("Push constants:\n".into());
        parts.push(markdown::table(
            &PUSH_HEADINGS,
            pipeline.push_constants.iter().map(push_cells).map(escaped),
        ));
    }
    parts.join("\n")
}

pub fn write_json(pipeline: &Pipeline, has_error: bool, out: &mut dyn Write) -> io::Result<()> {
    let verdict = pipeline.verdict();
    let json = Json {
        agrees: matches!(verdict, Verdict::Agree | Verdict::Unchecked) && !has_error,
        verdict,
        headline: pipeline.headline(),
        pipeline,
    };
    serde_json::to_writer_pretty(&mut *out, &json)?;
    writeln!(out)
}

pub fn write_text(pipeline: &Pipeline, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", pipeline.headline())?;
    for shader in &pipeline.shaders {
        writeln!(
            out,
            "  {}: {}",
            shader.stage.title(),
            printable(&shader.name)
        )?;
    }
    for what in &pipeline.unchecked {
        writeln!(out, "Not checked: {}.", printable(what))?;
    }
    for problem in &pipeline.problems {
        writeln!(out, "\n{}: {}", problem.level, printable(&problem.place))?;
        writeln!(out, "  {}", printable(&problem.text))?;
    }
    let (title, headings) = binding_table(pipeline);
    write_table(
        title,
        &headings,
        pipeline.bindings.iter().map(binding_cells),
        out,
    )?;
    if let Some(text) = footnote(pipeline) {
        writeln!(out, "{text}")?;
    }
    write_table(
        "Push constants",
        &PUSH_HEADINGS,
        pipeline.push_constants.iter().map(push_cells),
        out,
    )
}

fn write_table(
    title: &str,
    headings: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    out: &mut dyn Write,
) -> io::Result<()> {
    /// Longer cells push the rest of their line aside and do not widen the column.
    const WIDEST_COLUMN: usize = 60;
    let mut lines = vec![
        headings
            .iter()
            .map(|heading| heading.trim_start_matches('#').to_lowercase())
            .collect(),
    ];
    lines.extend(rows);
    if lines.len() == 1 {
        return Ok(());
    }
    let width = |column: usize| {
        lines
            .iter()
            .map(|cells: &Vec<String>| cells[column].len())
            .max()
            .unwrap_or(0)
            .min(WIDEST_COLUMN)
    };
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    writeln!(out, "\n{title}")?;
    for cells in &lines {
        let mut line = String::new();
        for ((cell, heading), &width) in cells.iter().zip(headings).zip(&widths) {
            let cell = printable(cell);
            line += &if heading.starts_with('#') {
                format!("  {cell:>width$}")
            } else {
                format!("  {cell:width$}")
            };
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
