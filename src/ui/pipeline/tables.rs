//! What each stage passes on, and the layout that serves all stages.

use yew::prelude::*;

use super::badge;
use crate::answers::pipeline::{Connection, Link, Pipeline, Seriousness};
use crate::export::pipeline::{
    PUSH_HEADINGS, binding_cells, binding_table, footnote, layout_markdown, push_cells,
};
use crate::text::counted;
use crate::ui::widgets::{CopyButton, code_cell, titled_table};

/// Only a damaged or made-up shader has more.
const MOST_ROWS: usize = 1000;
const RESULT: &str = "Check";

pub fn link(link: &Link) -> Html {
    let from = link.from.title();
    let to = link.to.title();
    let output = format!("Output of {from}");
    let input = format!("Input of {to}");
    let rows = link.connections.iter().map(connection_row);
    table(
        &format!("From {from} to {to}"),
        &[&format!("#{}", link.place_title), &output, &input],
        rows,
    )
}

fn connection_row(connection: &Connection) -> Html {
    let place = match connection.component {
        0 => connection.location.to_string(),
        component => format!("{}, component {component}", connection.location),
    };
    let variable = |text: String| match text.as_str() {
        "" => html! { <td class="quiet">{"none"}</td> },
        text => code_cell(Some(text)),
    };
    html! {
        <tr>
            <td class="number">{place}</td>
            {variable(connection.outputs.join(", "))}
            {variable(connection.input.clone().unwrap_or_default())}
            {result_cell(connection.level, !connection.outputs.is_empty())}
        </tr>
    }
}

pub fn layout(pipeline: &Pipeline) -> Html {
    if pipeline.bindings.is_empty() && pipeline.push_constants.is_empty() {
        return html! { <p class="block quiet">{"These shaders have no bindings or push constants."}</p> };
    }
    let (title, headings) = binding_table(pipeline);
    let bindings = pipeline.bindings.iter();
    let bindings = bindings.map(|binding| row(&headings, binding_cells(binding), binding.level));
    let ranges = pipeline.push_constants.iter();
    let ranges = ranges.map(|range| row(&PUSH_HEADINGS, push_cells(range), range.level));
    let markdown = layout_markdown(pipeline);
    html! {
        <div class="stage-layout">
            <CopyButton label="Copy as a table" text={move |()| Ok(markdown.clone())} />
            {table(title, &headings, bindings)}
            if let Some(text) = footnote(pipeline) {
                <p class="block quiet">{text}</p>
            }
            {table("Push constants", &PUSH_HEADINGS, ranges)}
        </div>
    }
}

fn table(title: &str, headings: &[&str], rows: impl ExactSizeIterator<Item = Html>) -> Html {
    let hidden = rows.len().saturating_sub(MOST_ROWS);
    html! {
        <>
            {titled_table(title, &[headings, &[RESULT]].concat(), rows.take(MOST_ROWS))}
            if hidden > 0 {
                <p class="block quiet">{format!("{} left out.", counted(hidden as u64, "more row"))}</p>
            }
        </>
    }
}

fn row(headings: &[&str], cells: Vec<String>, level: Option<Seriousness>) -> Html {
    let cell = |(heading, text): (&&str, String)| {
        html! { <td class={classes!(heading.starts_with('#').then_some("number"))}>{text}</td> }
    };
    html! { <tr>{for headings.iter().zip(cells).map(cell)}{result_cell(level, false)}</tr> }
}

fn result_cell(level: Option<Seriousness>, is_checked: bool) -> Html {
    match level {
        Some(level) => html! { <td>{badge(level)}</td> },
        None if is_checked => html! { <td class="good">{"✓ agrees"}</td> },
        None => html! { <td /> },
    }
}
