//! A byte map as a self-contained SVG picture. Lengths are in pixels.

use std::fmt::Write;

use itertools::Itertools;

use crate::answers::layout::{Band, ByteMap, Piece, ROW_BYTES, Role};
use crate::text::{counted, printable};

const MARGIN: u64 = 16;
const GRID_LEFT: u64 = 80;
const BYTE_WIDTH: u64 = 56;
const LANE_HEIGHT: u64 = 31;
const MARK_HEIGHT: u64 = 16;
const LINE_HEIGHT: u64 = 18;
const MOST_TITLE_LINES: usize = 4;
/// So much of a cut title's end is kept, since it names the target and the buffer.
const TITLE_END_CHARACTERS: usize = 60;
const CHARACTER_WIDTH: u64 = 7;
const WIDTH: u64 = GRID_LEFT + ROW_BYTES * BYTE_WIDTH + MARGIN;
const MOST_BANDS: usize = 1000;
/// The space between neighbouring boxes.
const BOX_GAP: u64 = 3;
/// From the top of a lane to the baseline of its text.
const LANE_BASELINE: u64 = 18;
const BOLD: &str = r#"font-weight="bold""#;
const GREY: &str = r##"fill="#5b6578""##;
const FONT: &str =
    r##"font-family="ui-monospace, Menlo, Consolas, monospace" font-size="11.5" fill="#1a2130""##;
const HATCH: &str = concat!(
    r#"<pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" "#,
    r#"patternTransform="rotate(45)">"#,
    r##"<path d="M0 0V6" stroke="#c4cad5" stroke-width="2"/></pattern>"##,
);

pub fn layout(title: &str, map: &ByteMap) -> String {
    let mut body = String::new();
    let grid_top = draw_heading(&mut body, title, map);
    for column in 0..ROW_BYTES {
        let left = column_left(column);
        let digit = format!("{column:x}");
        draw_text(&mut body, left, grid_top - 6, GREY, &digit, BYTE_WIDTH);
    }
    let mut bands = map.bands();
    let mut bottom = grid_top;
    for band in bands.by_ref().take(MOST_BANDS) {
        bottom = draw_band(&mut body, map, &band, bottom);
    }
    let left_out = bands.count();
    if left_out > 0 {
        bottom += LANE_HEIGHT;
        let note = format!("{} left out", counted(left_out as u64, "more row"));
        draw_text(&mut body, GRID_LEFT, bottom - 12, GREY, &note, WIDTH);
    }
    let height = bottom + MARGIN;
    let size = format!(r#"width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}""#);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT}>
<title>{}</title>
<defs>{HATCH}</defs>
<rect width="100%" height="100%" fill="#fff"/>
{body}</svg>
"##,
        escaped(title)
    )
}

/// Draws the title, the totals and the colours' names. Returns the grid's upper edge.
fn draw_heading(body: &mut String, title: &str, map: &ByteMap) -> u64 {
    let mut baseline = 24;
    for line in title_lines(title) {
        draw_text(body, MARGIN, baseline, BOLD, &line, WIDTH);
        baseline += LINE_HEIGHT;
    }
    let summary = map.summary().unwrap_or_default();
    draw_text(body, MARGIN, baseline, GREY, &summary, WIDTH);
    baseline += LINE_HEIGHT;
    let is_drawn = |role: &&Role| map.cells.iter().any(|cell| cell.role == **role);
    for (index, &role) in (0..).zip(Role::ALL.iter().filter(is_drawn)) {
        let left = MARGIN + index * 2 * BYTE_WIDTH;
        draw_box(body, role, [left, baseline - 10], [11, 11]);
        draw_text(body, left + 17, baseline, GREY, role.word(), WIDTH);
    }
    baseline + 30
}

/// A title starts with the kernel's name, so one that is too long loses its middle.
fn title_lines(title: &str) -> Vec<String> {
    let line_length = ((WIDTH - 2 * MARGIN) / CHARACTER_WIDTH) as usize;
    let most = MOST_TITLE_LINES * line_length;
    let mut characters = title.chars().collect_vec();
    if characters.len() > most {
        let middle = most - TITLE_END_CHARACTERS - 1..characters.len() - TITLE_END_CHARACTERS;
        characters.splice(middle, ['…']);
    }
    let lines = characters.chunks(line_length);
    lines.map(String::from_iter).collect()
}

fn column_left(column: u64) -> u64 {
    GRID_LEFT + column * BYTE_WIDTH
}

/// Returns the band's lower edge.
fn draw_band(body: &mut String, map: &ByteMap, band: &Band, mut top: u64) -> u64 {
    for mark in &band.marks {
        let left = column_left(mark.column);
        let label = format!("▏{}", mark.text);
        draw_text(body, left, top + 11, GREY, &label, mark.width * BYTE_WIDTH);
    }
    if !band.marks.is_empty() {
        top += MARK_HEIGHT;
    }
    let offset = map.offset_text(band.offset);
    draw_text(body, MARGIN, top + LANE_BASELINE, GREY, &offset, WIDTH);
    for lane in &band.lanes {
        for piece in lane {
            draw_piece(body, map, band, piece, top);
        }
        top += LANE_HEIGHT;
    }
    top
}

fn draw_box(body: &mut String, role: Role, [left, top]: [u64; 2], [width, height]: [u64; 2]) {
    let (fill, edge) = match role {
        Role::Value => ("#d5f0df", "#3f9e63"),
        Role::Pointer => ("#d6e5fc", "#5088e0"),
        Role::Array => ("#d0eff2", "#2e97a5"),
        Role::Matrix => ("#fdebd0", "#d08a2c"),
        Role::Hidden => ("#ebe3fa", "#9370dc"),
        Role::Padding => ("url(#hatch)", "#c4cad5"),
        Role::Reserved | Role::Unnamed => ("none", "#c4cad5"),
    };
    let dashes = if role.is_gap() {
        r#" stroke-dasharray="3 2""#
    } else {
        ""
    };
    write!(
        body,
        r#"<rect x="{left}" y="{top}" width="{width}" height="{height}" "#
    )
    .ok();
    writeln!(body, r#"rx="3" fill="{fill}" stroke="{edge}"{dashes}/>"#).ok();
}

fn draw_piece(body: &mut String, map: &ByteMap, band: &Band, piece: &Piece, top: u64) {
    let role = map.cells[piece.cell].role;
    let left = column_left(piece.column);
    let width = piece.width * BYTE_WIDTH - BOX_GAP;
    draw_box(body, role, [left, top], [width, LANE_HEIGHT - BOX_GAP]);
    let style = if role.is_gap() { GREY } else { "" };
    let label = map.label(band, piece);
    let baseline = top + LANE_BASELINE;
    let room = width - 8;
    let is_too_long = label.chars().count() as u64 > room / CHARACTER_WIDTH;
    // Bit-fields share a cell, and are easier to read on two lines than cut.
    if is_too_long && let Some((first, rest)) = label.split_once(", ") {
        draw_text(body, left + 5, baseline - 6, style, first, room);
        draw_text(body, left + 5, baseline + 6, style, rest, room);
    } else {
        draw_text(body, left + 5, baseline, style, &label, room);
    }
}

/// Text that is wider than `room` loses its start, as it does on the page.
fn draw_text(body: &mut String, left: u64, baseline: u64, style: &str, text: &str, room: u64) {
    if text.is_empty() {
        return;
    }
    let most_characters = (room / CHARACTER_WIDTH) as usize;
    let excess = text.chars().count().saturating_sub(most_characters);
    let shown = if excess == 0 {
        escaped(text)
    } else {
        let end: String = text.chars().skip(excess + 1).collect();
        format!("…{}", escaped(&end))
    };
    writeln!(
        body,
        r#"<text x="{left}" y="{baseline}" {style}>{shown}</text>"#
    )
    .ok();
}

fn escaped(text: &str) -> String {
    // XML forbids U+FFFE and U+FFFF, even as character references.
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
