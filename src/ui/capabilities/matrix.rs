//! One vendor's capability matrix: the choice of columns and rows, and the table itself.

use std::cmp::Reverse;

use itertools::Itertools;
use yew::prelude::*;

use super::parts::{target_heading, with_code};
use crate::arch::matrix::{Capability, Cell, GpuCell, GpuColumn, Matrix};
use crate::model::Target;
use crate::text::grouped;
use crate::ui::route::Navigator;
use crate::ui::widgets::nothing;

/// The route's key for the columns: targets with commas between them, [`ALL`] or [`NONE`].
/// Unset, it means the [`UsualColumns`].
pub const COLUMNS: &str = "columns";
const ALL: &str = "all";
const NONE: &str = "none";
/// The route's keys for two checkboxes.
const ONLY_DIFFERING: &str = "differ";
const SHOWS_HOW: &str = "how";
/// A matrix with more GPUs starts with only one of each architecture.
const MOST_USUAL_COLUMNS: usize = 40;
/// So many columns are in view in a window of 1,280 pixels.
const COLUMNS_IN_VIEW: usize = 7;

/// The columns that are shown until the user picks others.
struct UsualColumns {
    /// The label of the checkbox that limits the table to them.
    label: &'static str,
    /// Empty means all.
    targets: Vec<&'static str>,
}

impl UsualColumns {
    fn of(all_columns: &[GpuColumn], own_targets: &[&str]) -> Self {
        let gpus = all_columns.iter().map(|column| column.gpu);
        let own: Vec<_> = gpus
            .clone()
            .map(|gpu| gpu.target.as_str())
            .filter(|target| own_targets.contains(target))
            .collect();
        if !own.is_empty() || all_columns.len() <= MOST_USUAL_COLUMNS {
            return Self {
                label: "Only this file's targets",
                targets: own,
            };
        }
        let targets = gpus
            .filter(|gpu| !gpu.products.is_empty())
            .unique_by(|gpu| gpu.architecture)
            .map(|gpu| gpu.target.as_str())
            .collect();
        Self {
            label: "Only one target of each architecture",
            targets,
        }
    }
}

/// The part of a matrix that is on show.
struct Excerpt {
    matrix: &'static Matrix,
    columns: Vec<GpuColumn>,
    rows: Vec<&'static Capability>,
}

impl Excerpt {
    fn new(
        matrix: &'static Matrix,
        columns: Vec<GpuColumn>,
        filter: &str,
        navigator: &Navigator,
    ) -> Self {
        let mut rows: Vec<_> = matrix
            .capabilities
            .iter()
            .filter(|row| row.matches(filter))
            .collect();
        if !navigator.get(ONLY_DIFFERING).is_empty() {
            rows.retain(|row| {
                let best = |&column: &GpuColumn| matrix.gpu_cell(row, column).best;
                !columns.iter().map(best).all_equal()
            });
        }
        let mut excerpt = Self {
            matrix,
            columns,
            rows,
        };
        if !filter.trim().is_empty() && excerpt.columns.len() > COLUMNS_IN_VIEW {
            excerpt.put_yeses_first();
        }
        excerpt
    }

    /// Whoever filters the rows looks for the GPUs that have them. Those are mostly the newest,
    /// whose columns would be out of view.
    fn put_yeses_first(&mut self) {
        self.columns.sort_by_key(|&column| {
            let is_yes =
                |row: &&&Capability| self.matrix.gpu_cell(row, column).best == Cell::Flag(true);
            Reverse(self.rows.iter().filter(is_yes).count())
        });
    }
}

pub fn vendor_matrix(
    matrix: &'static Matrix,
    own_targets: &[&str],
    filter: &str,
    navigator: &Navigator,
) -> Html {
    let all_columns = matrix.gpu_columns();
    let usual = UsualColumns::of(&all_columns, own_targets);
    let picked = navigator.get(COLUMNS);
    let only_usual = picked.is_empty() && !usual.targets.is_empty();
    let is_shown = |column: &GpuColumn| {
        let target = column.gpu.target.as_str();
        match picked {
            "" | ALL => !only_usual || usual.targets.contains(&target),
            _ => picked
                .split(',')
                .any(|picked| Target::from(picked).processor() == target),
        }
    };
    let columns = all_columns.iter().copied().filter(is_shown).collect();
    let excerpt = Excerpt::new(matrix, columns, filter, navigator);

    let usual_checkbox = || {
        let toggled = if only_usual { ALL } else { "" };
        let onchange = navigator.setter(COLUMNS).reform(move |_| toggled);
        checkbox(usual.label, only_usual, onchange)
    };
    let legend = format!(
        "✓ yes · – no · ? unknown, or does not apply · from {}",
        matrix.tools
    );
    html! {
        <>
            <div class="toolbar options">
                if !usual.targets.is_empty() {
                    {usual_checkbox()}
                }
                {flag_checkbox("Only rows that differ", ONLY_DIFFERING, navigator)}
                {flag_checkbox("Show each row’s evidence", SHOWS_HOW, navigator)}
                <span class="quiet push">{legend}</span>
            </div>
            {column_picker(&all_columns, &excerpt.columns, navigator)}
            if excerpt.rows.is_empty() || excerpt.columns.is_empty() {
                {nothing("No capability matches. Clear the filter, or pick more columns.")}
            } else {
                {table(&excerpt, filter, navigator)}
            }
        </>
    }
}

fn checkbox(label: &str, checked: bool, onchange: Callback<Event>) -> Html {
    html! {
        <label class="unbroken">
            <input type="checkbox" {checked} {onchange} />
            {label}
        </label>
    }
}

/// A checkbox that is ticked while the route has `key`.
fn flag_checkbox(label: &str, key: &'static str, navigator: &Navigator) -> Html {
    let is_on = !navigator.get(key).is_empty();
    let toggled = if is_on { "" } else { "1" };
    checkbox(label, is_on, navigator.setter(key).reform(move |_| toggled))
}

fn column_picker(all_columns: &[GpuColumn], shown: &[GpuColumn], navigator: &Navigator) -> Html {
    let gpu_checkbox = |column: &GpuColumn| {
        let mut toggled = all_columns
            .iter()
            .filter(|other| shown.contains(other) != (*other == column))
            .map(|other| other.gpu.target.as_str())
            .join(",");
        if toggled.is_empty() {
            toggled = NONE.into();
        }
        let label = format!("{} {}", column.gpu.target, column.gpu.description(1));
        let onchange = navigator.setter(COLUMNS).reform(move |_| toggled.clone());
        checkbox(&label, shown.contains(column), onchange)
    };
    let button = |label: &str, value: &'static str| {
        let onclick = navigator.setter(COLUMNS).reform(move |_| value);
        html! { <button class="button" {onclick}>{label}</button> }
    };
    let summary = format!("Pick columns ({} of {})", shown.len(), all_columns.len());
    html! {
        <details class="picker">
            <summary>{summary}</summary>
            <div class="choices">{button("All", ALL)}{button("None", NONE)}</div>
            <div class="targets">{for all_columns.iter().map(gpu_checkbox)}</div>
        </details>
    }
}

fn table(excerpt: &Excerpt, filter: &str, navigator: &Navigator) -> Html {
    let Excerpt {
        matrix,
        columns,
        rows,
    } = excerpt;
    let shows_how = !navigator.get(SHOWS_HOW).is_empty();
    let row = |row: &&Capability| {
        html! {
            <tr>
                <th scope="row" title={row.how.replace('`', "")}>
                    {row.title}
                    {" "}
                    <span class="code quiet">{row.name}</span>
                    if shows_how {
                        <div class="how quiet">{with_code(row.how)}</div>
                    }
                </th>
                {for columns.iter().map(|&column| cell(matrix.gpu_cell(row, column)))}
            </tr>
        }
    };
    // A new key makes a new element, so that each filter starts scrolled to the first column.
    html! {
        <div key={filter} class="pinned" tabindex="0" role="group" aria-label="Capability matrix">
            <table>
                <thead>
                    <tr>
                        <th>{"Capability"}</th>
                        for column in columns {
                            {target_heading(&column.gpu.target, Some(column.gpu))}
                        }
                    </tr>
                </thead>
                for group in rows.chunk_by(|row, next| row.group == next.group) {
                    <tbody>
                        <tr class="group">
                            <th scope="rowgroup">{group[0].group}</th>
                            <th colspan={columns.len().to_string()} />
                        </tr>
                        {for group.iter().map(row)}
                    </tbody>
                }
            </table>
        </div>
    }
}

fn cell(cell: GpuCell) -> Html {
    let (class, label) = match cell.best {
        Cell::Flag(true) => ("good", Some("yes")),
        Cell::Flag(false) => ("quiet", Some("no")),
        Cell::Unknown => ("costly", Some("unknown")),
        Cell::Number(_) | Cell::Text(_) => ("code", None),
    };
    let Some(needed) = cell.needs else {
        return html! { <td {class} aria-label={label}>{sign(cell.best)}</td> };
    };
    let label = label.map(|label| format!("{label}, with {}", needed.target));
    html! {
        <td {class} aria-label={label}>
            {sign(cell.best)}
            <div class="needs">{" with "}<span class="code">{needed.target}</span></div>
            if let Cell::Number(_) = needed.without {
                <div class="needs">{" otherwise "}{sign(needed.without)}</div>
            }
        </td>
    }
}

fn sign(cell: Cell) -> String {
    match cell {
        Cell::Flag(true) => "✓".into(),
        Cell::Flag(false) => "–".into(),
        Cell::Unknown => "?".into(),
        Cell::Number(number) => grouped(number),
        Cell::Text(text) => text.into(),
    }
}
