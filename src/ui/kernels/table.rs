//! The virtual table: only the rows in view exist.

use web_sys::Element;
use yew::prelude::*;

use super::rows::Columns;
use crate::catalog::{KernelId, Sort, SortKey, Table};
use crate::ui::hooks::{use_style, use_window_event};
use crate::ui::state::{Open, Ptr};

/// As `--row` in the style sheet.
const ROW_HEIGHT: usize = 28;
/// Rows are drawn in steps of this many, so that most scroll events change nothing.
const STEP: usize = 8;
/// Browsers cap an element's height. Past this, a pixel of scrolling stands for more than a pixel of rows.
const TALLEST: usize = 15_000_000;

#[derive(Properties, PartialEq)]
pub struct TableProps {
    pub open: Open,
    pub table: Ptr<Table>,
    pub columns: Ptr<Columns>,
    pub sort: Option<Sort>,
    /// The chosen row.
    pub row: Option<usize>,
    /// With whether Back should undo the choice.
    pub onselect: Callback<(KernelId, bool)>,
    pub onsort: Callback<String>,
}

/// Maps between rows and scroll positions.
#[derive(Clone, Copy)]
struct Scale {
    rows: usize,
    rows_in_view: usize,
}

impl Scale {
    fn height(self) -> usize {
        (self.rows * ROW_HEIGHT).min(TALLEST)
    }

    fn pixels_per_row(self) -> f64 {
        let (view, hidden) = (self.rows_in_view * ROW_HEIGHT, self.rows.saturating_sub(self.rows_in_view));
        if self.height() < TALLEST { ROW_HEIGHT as f64 } else { (TALLEST - view) as f64 / hidden as f64 }
    }

    fn row_at(self, scroll: i32) -> usize {
        ((f64::from(scroll) / self.pixels_per_row()) as usize).min(self.rows.saturating_sub(self.rows_in_view))
    }

    fn scroll_to(self, row: usize) -> i32 {
        (row as f64 * self.pixels_per_row()).ceil() as i32
    }
}

#[component]
pub fn KernelTable(props: &TableProps) -> Html {
    let (viewport, table) = (use_node_ref(), &props.table);
    let redraw = use_force_update();
    use_window_event("resize", move |_: &Event| redraw.force_update());
    let window_height = gloo::utils::window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
    let scale = Scale { rows: table.len(), rows_in_view: window_height as usize / ROW_HEIGHT + 1 };

    let step = use_state_eq(|| 0);
    let top_row = (*step * STEP).min(table.len().saturating_sub(scale.rows_in_view));
    let shown = top_row.saturating_sub(STEP)..(top_row + scale.rows_in_view + 2 * STEP).min(table.len());
    let shift = scale.scroll_to(top_row) - ((top_row - shown.start) * ROW_HEIGHT) as i32;
    let sizes =
        [("--height", scale.height() as i32), ("--shift", shift)].map(|(name, pixels)| (name, format!("{pixels}px")));
    use_style(&viewport, sizes.into_iter().chain([("--columns", props.columns.template())]).collect());
    use_effect_with((viewport.clone(), props.row, props.sort), move |(viewport, row, _)| {
        viewport.cast().into_iter().for_each(|viewport| reveal(&viewport, row.unwrap_or(0), scale));
    });
    let onscroll =
        move |event: Event| step.set(scale.row_at(event.target_unchecked_into::<Element>().scroll_top()) / STEP);

    let onkeydown = {
        let (table, row, onselect) = (table.clone(), props.row.unwrap_or(0), props.onselect.clone());
        move |event: KeyboardEvent| {
            let page = scale.rows_in_view * 2 / 3;
            let next = match event.key().as_str() {
                "ArrowDown" => row + 1,
                "ArrowUp" => row.saturating_sub(1),
                "PageDown" => row + page,
                "PageUp" => row.saturating_sub(page),
                "Home" => 0,
                "End" => usize::MAX,
                _ => return,
            };
            event.prevent_default();
            if let Some(last) = table.len().checked_sub(1) {
                onselect.emit((table.row(next.min(last))[0], false));
            }
        }
    };
    let session = props.open.session();
    let row = |index: usize| {
        let kernels = table.row(index);
        let first = kernels[0];
        html! {
            <div key={index} role="row" id={row_id(index)} aria-rowindex={(index + 2).to_string()}
                aria-selected={(props.row == Some(index)).to_string()} onclick={props.onselect.reform(move |_| (first, true))}>
                {props.columns.cells(&session.catalog, kernels)}
            </div>
        }
    };
    html! {
        <div ref={viewport} class="kernels" role="grid" aria-label="Kernels" tabindex="0" aria-rowcount={(table.len() + 1).to_string()}
            aria-activedescendant={props.row.filter(|row| shown.contains(row)).map(row_id)} {onscroll} {onkeydown}>
            <div role="row" class="headings" aria-rowindex="1">
                {for props.columns.all.iter().map(|&(key, title, meaning, _)| heading(props, key, title, meaning))}
            </div>
            <div class="extent" role="presentation"><div role="rowgroup">{for shown.clone().map(row)}</div></div>
        </div>
    }
}

fn row_id(index: usize) -> String {
    format!("kernel-row-{index}")
}

/// Scrolls no further than it takes to show the row.
fn reveal(viewport: &Element, row: usize, scale: Scale) {
    let whole_rows = (viewport.client_height() as usize / ROW_HEIGHT).saturating_sub(1).max(1);
    let range = scale.scroll_to((row + 1).saturating_sub(whole_rows))..=scale.scroll_to(row);
    viewport.set_scroll_top(viewport.scroll_top().clamp(*range.start(), *range.end()));
}

/// A click sorts numbers largest first and text A to Z; the next reverses that; the third restores the file's order.
fn heading(props: &TableProps, key: SortKey, title: &'static str, meaning: &str) -> Html {
    let is_number = matches!(key, SortKey::Column(_));
    let descending = props.sort.filter(|sort| sort.key == key).map(|sort| sort.descending);
    let next = descending.map_or(Some(is_number), |descending| (descending == is_number).then_some(!descending));
    let next = next.map(|descending| Sort { key, descending }.to_string()).unwrap_or_default();
    let hint = match key {
        SortKey::Column(column) => format!("{meaning}. Filter with {column}>N"),
        _ => meaning.to_owned(),
    };
    html! {
        <div role="columnheader" class={classes!(is_number.then_some("number"))} title={hint}
            aria-sort={descending.map(|descending| if descending { "descending" } else { "ascending" })}
            onclick={props.onsort.reform(move |_| next.clone())}>
            <button>{title}</button>
        </div>
    }
}
