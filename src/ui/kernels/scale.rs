//! Which lines of the virtual table to draw, and where.

use std::ops::Range;

use web_sys::Element;

/// In pixels, as `--row` in the style sheet.
pub const ROW_HEIGHT: usize = 28;
/// Rows are drawn in groups of this many: few enough for one frame.
pub const GROUP_ROWS: usize = 4;
/// Groups drawn beyond each end of the view, since a browser scrolls before it sends the event.
const SPARE_GROUPS: usize = 2;
/// Browsers cap an element's height. Past this, a pixel of scrolling stands for more than a pixel
/// of rows.
const MAX_HEIGHT: usize = 15_000_000;

/// Maps between rows and scroll positions.
#[derive(Clone, Copy)]
pub struct ScrollScale {
    rows: usize,
    pub rows_in_view: usize,
}

impl ScrollScale {
    /// The view is taken to be as tall as the window.
    pub fn in_window(rows: usize) -> Self {
        let height = gloo::utils::window().inner_height().unwrap_or_default();
        let height = height.as_f64().unwrap_or(0.0) as usize;
        Self {
            rows,
            rows_in_view: height / ROW_HEIGHT + 1,
        }
    }

    pub fn height(self) -> usize {
        (self.rows * ROW_HEIGHT).min(MAX_HEIGHT)
    }

    fn pixels_per_row(self) -> f64 {
        if self.height() < MAX_HEIGHT {
            return ROW_HEIGHT as f64;
        }
        let view_height = self.rows_in_view * ROW_HEIGHT;
        (MAX_HEIGHT - view_height) as f64 / self.last_top_row() as f64
    }

    /// The row at the top of the view when it is scrolled to the end.
    pub fn last_top_row(self) -> usize {
        self.rows.saturating_sub(self.rows_in_view)
    }

    /// The rows to draw: whole groups that cover the view, and spare ones on both sides.
    pub fn drawn_rows(self, top_row: usize) -> Range<usize> {
        let first_group = (top_row / GROUP_ROWS).saturating_sub(SPARE_GROUPS);
        let end = top_row + self.rows_in_view + (1 + SPARE_GROUPS) * GROUP_ROWS;
        first_group * GROUP_ROWS..end.next_multiple_of(GROUP_ROWS).min(self.rows)
    }

    pub fn row_at(self, scroll: i32) -> usize {
        let row = (f64::from(scroll) / self.pixels_per_row()) as usize;
        row.min(self.last_top_row())
    }

    pub fn scroll_to(self, row: usize) -> i32 {
        (row as f64 * self.pixels_per_row()).ceil() as i32
    }
}

/// Scrolls no further than it takes to show the row.
pub fn reveal(viewport: &Element, row: usize, scale: ScrollScale) {
    let whole_rows = (viewport.client_height() as usize / ROW_HEIGHT)
        .saturating_sub(1)
        .max(1);
    let least = scale.scroll_to((row + 1).saturating_sub(whole_rows));
    let most = scale.scroll_to(row);
    viewport.set_scroll_top(viewport.scroll_top().clamp(least, most));
}
