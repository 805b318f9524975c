//! The 16-byte grid.

use yew::prelude::*;

use super::highlight::HighlightProps;
use crate::answers::layout::{Band, ByteMap, Mark, Piece, ROW_BYTES};
use crate::model::ByteUse;
use crate::text::counted;
use crate::ui::widgets::use_paging;

const BANDS_AT_ONCE: usize = 96;
/// Bit-fields that share a wider cell than this fit on one line.
const MOST_BIT_FIELD_BYTES: u64 = 4;

#[component]
pub fn Grid(props: &HighlightProps) -> Html {
    let map = &props.map;
    let bands = use_memo(map.clone(), |map| map.bands().collect::<Vec<_>>());
    let (shown, more) = use_paging(bands.len(), BANDS_AT_ONCE);
    // The chosen field is drawn even if paging has not reached it.
    let holds_chosen = |band: &Band| {
        band.lanes
            .iter()
            .flatten()
            .any(|piece| props.chosen.contains(&map.cells[piece.cell].field))
    };
    let beyond = bands[shown..]
        .iter()
        .filter(|band| holds_chosen(band))
        .take(BANDS_AT_ONCE);
    let drawn = bands[..shown].iter().chain(beyond);
    html! {
        if !bands.is_empty() {
            // Keyboard and screen reader users get the same from the table below.
            <div class="bytes" aria-hidden="true" onmouseleave={props.onhover.reform(|_| None)}>
                <div class="ruler">
                    for column in 0..ROW_BYTES {
                        <span>{map.column_text(column)}</span>
                    }
                </div>
                {for drawn.map(|band| draw_band(props, band))}
            </div>
            {more}
        }
    }
}

fn draw_band(props: &HighlightProps, band: &Band) -> Html {
    let map = &props.map;
    let mark = |mark: &Mark| {
        let class = format!("mark from-{} span-{}", mark.column, mark.width);
        html! { <div {class} title={mark.text.clone()}>{&mark.text}</div> }
    };
    html! {
        <>
            if !band.marks.is_empty() {
                <div class="marks">{for band.marks.iter().map(mark)}</div>
            }
            <div class={classes!("band", map.origins.contains(&band.offset).then_some("origin"))}>
                <span class="offset">{map.row_text(band.offset)}</span>
                <div>
                    for lane in &band.lanes {
                        <div class="lane">
                            {for lane.iter().map(|piece| draw_piece(props, band, piece))}
                        </div>
                    }
                </div>
            </div>
        </>
    }
}

fn draw_piece(props: &HighlightProps, band: &Band, piece: &Piece) -> Html {
    let map = &props.map;
    let cell = &map.cells[piece.cell];
    let field = cell.field;
    let is_marked = map.marks.iter().any(|mark| {
        mark.offset < cell.end()
            && cell.offset < mark.offset.saturating_add(mark.size)
            && mark.size > 0
    });
    let is_tail = map.size.is_some_and(|size| cell.offset >= size);
    let used = map.use_of_cell(cell, band.offset..band.offset.saturating_add(band.size));
    let label = map.label(band, piece);
    let class = classes!(
        "cell",
        cell.role.word(),
        format!("from-{}", piece.column),
        format!("span-{}", piece.width),
        (piece.width == 1 || piece.width <= MOST_BIT_FIELD_BYTES && label.contains(", "))
            .then_some("wrapped"),
        is_marked.then_some("marked"),
        is_tail.then_some("beyond"),
        used.map(use_class),
        props.classes(field),
    );
    let title = format!(
        "{}: {} at {}\n{}\n{}",
        cell.label,
        counted(cell.size, "byte"),
        map.offset_text(cell.offset),
        map.fields[field].note,
        used.map_or("", ByteUse::text)
    );
    html! {
        <>
        <div
            {class}
            {title}
            onclick={props.onchoose.reform(move |_| field)}
            onmouseenter={props.onhover.reform(move |_| Some(field))}
        >
            <bdi dir="ltr">{label}</bdi>
        </div>
        if used == Some(ByteUse::PartlyRead) {
            {for (piece.column..piece.column + piece.width).filter_map(|column| veil(map, band, column))}
        }
        </>
    }
}

/// Fades one byte of a cell that is only partly read, unless it is one of the read ones.
fn veil(map: &ByteMap, band: &Band, column: u64) -> Option<Html> {
    let offset = band.offset.saturating_add(column);
    let used = map.use_of(offset..offset.saturating_add(1))?;
    let class = classes!("veil", use_class(used), format!("from-{column}"));
    (used != ByteUse::Read).then(|| html! { <div {class} /> })
}

pub fn use_class(used: ByteUse) -> &'static str {
    match used {
        ByteUse::Read => "read",
        ByteUse::PartlyRead => "partly-read",
        ByteUse::MayBeRead => "may-be-read",
        ByteUse::NeverRead => "never-read",
    }
}
