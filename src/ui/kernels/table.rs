//! The virtual table: only the rows in view exist.

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use super::cells::cells;
use super::columns::{Columns, TableColumn};
use super::listing::Listing;
use super::scale::{GROUP_ROWS, ROW_HEIGHT, ScrollScale, reveal};
use crate::answers::catalog::{Line, Sort, SortKey};
use crate::ui::hooks::{use_style, use_window_event};
use crate::ui::state::{OpenDocument, Ptr};

/// This many rows are taken to be in view without scrolling.
pub const TOP_ROWS: usize = 8;

/// What the user does with a line.
pub struct LinePick {
    pub line: Line,
    /// Whether its template is to open or to close, if either.
    pub opens: Option<bool>,
    /// False for a key.
    pub is_click: bool,
}

#[derive(Properties, PartialEq)]
pub struct KernelTableProps {
    pub open: OpenDocument,
    pub listing: Listing,
    pub columns: Ptr<Columns>,
    /// The table's chosen row.
    pub row: Option<usize>,
    pub onpick: Callback<LinePick>,
    pub onsort: Callback<String>,
}

#[component]
pub fn KernelTable(props: &KernelTableProps) -> Html {
    let lines = &props.listing.lines;
    let chosen = props.row.and_then(|row| lines.position_of(row));
    let viewport = use_node_ref();
    let extent = use_node_ref();
    let redraw = use_force_update();
    use_window_event("resize", move |_: &Event| redraw.force_update());
    let scale = ScrollScale::in_window(lines.all.len());

    let top_group = use_state_eq(|| 0);
    let top_row = (*top_group * GROUP_ROWS).min(scale.last_top_row());
    let drawn = scale.drawn_rows(top_row);
    use_style(&viewport, vec![("--columns", props.columns.template())]);
    use_style(&extent, vec![("height", format!("{}px", scale.height()))]);
    use_revealed_line(&viewport, props, scale);
    let onscroll = move |event: Event| {
        let viewport: Element = event.target_unchecked_into();
        top_group.set(scale.row_at(viewport.scroll_top()) / GROUP_ROWS);
        // Pinning the names slows each frame, so it is done only while scrolled sideways.
        let is_shifted = viewport.scroll_left() > 0;
        viewport
            .toggle_attribute_with_force("data-shifted", is_shifted)
            .ok();
    };

    let group = |first: usize| {
        let rows = first..(first + GROUP_ROWS).min(lines.all.len());
        let top = scale.scroll_to(top_row) + (first as i32 - top_row as i32) * ROW_HEIGHT as i32;
        let chosen = chosen.filter(|row| rows.contains(row));
        html! {
            <RowGroup
                key={first}
                open={props.open.clone()}
                listing={props.listing.clone()}
                columns={props.columns.clone()}
                {rows}
                {top}
                {chosen}
                onpick={props.onpick.clone()}
            />
        }
    };
    let active_row = chosen.filter(|row| drawn.contains(row));
    html! {
        <div
            ref={viewport}
            class={classes!("kernels", props.listing.grouping.is_by_template.then_some("by-template"))}
            role="grid"
            aria-label="Kernels"
            tabindex="0"
            aria-rowcount={(lines.all.len() + 1).to_string()}
            aria-activedescendant={active_row.map(row_id)}
            {onscroll}
            onkeydown={key_handler(props, chosen.unwrap_or(0), scale)}
        >
            <div role="row" class="headings" aria-rowindex="1">
                {for props.columns.all.iter().map(|column| heading(props, column))}
            </div>
            <div ref={extent} class="extent" role="presentation">
                {for drawn.step_by(GROUP_ROWS).map(group)}
            </div>
        </div>
    }
}

/// Scrolls to the chosen line when another is chosen, or the user asks for another table. Opening
/// a template elsewhere leaves the view where it is.
#[hook]
fn use_revealed_line(viewport: &NodeRef, props: &KernelTableProps, scale: ScrollScale) {
    let is_first_render = use_mut_ref(|| true);
    let Listing { lines, request, .. } = props.listing.clone();
    let triggers = (viewport.clone(), props.row, request);
    use_effect_with(triggers, move |(viewport, row, _)| {
        let line = row.and_then(|row| lines.position_of(row)).unwrap_or(0);
        // Asking for the position lays the page out, which would hold up the chosen kernel.
        if is_first_render.replace(false) && line < TOP_ROWS {
            return;
        }
        if let Some(viewport) = viewport.cast() {
            reveal(&viewport, line, scale);
        }
    });
}

fn key_handler(
    props: &KernelTableProps,
    chosen: usize,
    scale: ScrollScale,
) -> Callback<KeyboardEvent> {
    let lines = props.listing.lines.clone();
    let onpick = props.onpick.clone();
    Callback::from(move |event: KeyboardEvent| {
        let page = scale.rows_in_view * 2 / 3;
        if let Some(pick) = pick_for_key(&event.key(), &lines.all, chosen, page) {
            event.prevent_default();
            onpick.emit(pick);
        }
    })
}

/// Up, Down and the paging keys move the choice. Right opens a template, and Left closes it.
fn pick_for_key(key: &str, lines: &[Line], chosen: usize, page: usize) -> Option<LinePick> {
    let last = lines.len().checked_sub(1)?;
    let current = *lines.get(chosen)?;
    // The heading of an open template is passed over, and the first instance is always below it.
    let at_or_below = |index: usize| lines[index.min(last)..].iter().find(|line| !line.is_open());
    let at_or_above = |index: usize| {
        let above = lines[..=index].iter().rfind(|line| !line.is_open());
        above.or_else(|| at_or_below(0))
    };
    let (line, opens) = match (key, current) {
        ("ArrowRight" | "Enter", Line::Template { .. }) => (&current, Some(true)),
        ("ArrowLeft", Line::Instance(_)) => (&current, Some(false)),
        ("ArrowDown", _) => (at_or_below(chosen + 1)?, None),
        ("PageDown", _) => (at_or_below(chosen + page)?, None),
        ("End", _) => (at_or_below(last)?, None),
        ("ArrowUp", _) => (at_or_above(chosen.saturating_sub(1))?, None),
        ("PageUp", _) => (at_or_above(chosen.saturating_sub(page))?, None),
        ("Home", _) => (at_or_below(0)?, None),
        _ => return None,
    };
    Some(LinePick {
        line: *line,
        opens,
        is_click: false,
    })
}

#[derive(Properties, PartialEq)]
struct RowGroupProps {
    open: OpenDocument,
    listing: Listing,
    columns: Ptr<Columns>,
    rows: Range<usize>,
    /// In pixels.
    top: i32,
    chosen: Option<usize>,
    onpick: Callback<LinePick>,
}

/// Scrolling adds and removes whole groups, and neither yew nor the browser touches the others.
#[component]
fn RowGroup(props: &RowGroupProps) -> Html {
    let group = use_node_ref();
    let session = props.open.session();
    use_style(&group, vec![("top", format!("{}px", props.top))]);
    let row = |index: usize| {
        let line = props.listing.lines.all[index];
        let opens = matches!(line, Line::Template { .. }).then_some(!line.is_open());
        let onclick = props.onpick.reform(move |_| LinePick {
            line,
            opens,
            is_click: true,
        });
        // ARIA counts rows from 1, and the headings are the first.
        let row_number = index + 2;
        html! {
            <div
                role="row"
                id={row_id(index)}
                aria-rowindex={row_number.to_string()}
                aria-selected={(props.chosen == Some(index)).to_string()}
                {onclick}
            >
                {cells(&session.catalog, &props.columns, &props.listing, line)}
            </div>
        }
    };
    html! { <div ref={group} role="rowgroup">{for props.rows.clone().map(row)}</div> }
}

fn row_id(index: usize) -> String {
    format!("kernel-row-{index}")
}

/// A click sorts numbers largest first and text A to Z. The next click reverses that, and the third
/// restores the file's order.
fn heading(props: &KernelTableProps, column: &TableColumn) -> Html {
    let key = column.key;
    let is_number = matches!(key, SortKey::Column(_) | SortKey::Count);
    let descending = is_number || key == SortKey::Uses;
    let current = props.listing.sort.filter(|sort| sort.key == key);
    let first_sort = Sort { key, descending };
    let next_sort = match current {
        None => first_sort.to_string(),
        Some(sort) if sort == first_sort => Sort {
            key,
            descending: !descending,
        }
        .to_string(),
        Some(_) => String::new(),
    };
    let direction = current.map(|sort| {
        if sort.descending {
            "descending"
        } else {
            "ascending"
        }
    });
    let hint = match key {
        SortKey::Column(filter_key) => format!("{}. Filter with {filter_key}>N", column.meaning),
        _ => column.meaning.to_owned(),
    };
    html! {
        <div
            role="columnheader"
            class={classes!(is_number.then_some("number"))}
            title={hint}
            aria-sort={direction}
            onclick={props.onsort.reform(move |_| next_sort.clone())}
        >
            <button>{column.heading}</button>
        </div>
    }
}
