//! Cutting a byte map into the rows of the 16-byte grid.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{ByteMap, Role};
use crate::text::counted;

pub const ROW_BYTES: u64 = 16;
/// The grid shows at most this many overlapping cells. The table shows all.
const MOST_LANES: usize = 8;
const NARROW_BYTES: u64 = 2;
const MOST_CELLS_IN_A_BAND: usize = MOST_LANES * ROW_BYTES as usize;

/// One row of the grid or, where nothing starts or ends in them, many rows folded into one.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub offset: u64,
    pub size: u64,
    /// More than one where cells overlap.
    pub lanes: Vec<Vec<Piece>>,
    pub marks: Vec<Mark>,
}

/// The joined notes of the marks at one byte. Its width reaches to the next mark.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub column: u64,
    pub width: u64,
    pub text: String,
}

/// The part of a cell that lies in one band.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub cell: usize,
    pub column: u64,
    pub width: u64,
    /// The cell began in an earlier band.
    pub continues: bool,
}

impl ByteMap {
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        let mut notes: BTreeMap<u64, Vec<&str>> = BTreeMap::new();
        for mark in &self.marks {
            notes
                .entry(mark.offset)
                .or_default()
                .extend(mark.note.as_deref());
        }
        // The cells that reach into the current band.
        let mut open: Vec<usize> = Vec::new();
        let mut next_cell = 0;
        self.cuts()
            .into_iter()
            .tuple_windows()
            .filter_map(move |(start, end)| {
                open.retain(|&cell| self.cells[cell].end() > start);
                while let Some(cell) = self.cells.get(next_cell)
                    && cell.offset < end
                {
                    if open.len() < MOST_CELLS_IN_A_BAND {
                        open.push(next_cell);
                    }
                    next_cell += 1;
                }
                if open.is_empty() {
                    return None;
                }
                Some(Band {
                    offset: start,
                    size: end - start,
                    lanes: self.lanes(start, &open),
                    marks: marks(&notes, start, end),
                })
            })
    }

    /// Where bands begin and end: the row boundaries around each edge of a cell, a mark or a read.
    fn cuts(&self) -> Vec<u64> {
        let cell_edges = self.cells.iter().flat_map(|cell| [cell.offset, cell.end()]);
        let mark_edges = self.marks.iter().map(|mark| mark.offset);
        // A long array unfolds where the code starts or stops reading it.
        let declared = self.cells.iter().filter(|cell| !cell.role.is_gap());
        let reads = declared.flat_map(|cell| self.reads_within(cell.offset..cell.end()));
        let read_edges = reads.flat_map(|run| [run.start, run.end]);
        let row_start = |edge: u64| edge - edge % ROW_BYTES;
        let mut cuts = Vec::new();
        for edge in cell_edges.chain(mark_edges).chain(read_edges) {
            cuts.push(row_start(edge));
            cuts.push(row_start(edge.saturating_add(ROW_BYTES - 1)));
        }
        cuts.sort();
        cuts.dedup();
        cuts
    }

    pub fn label(&self, band: &Band, piece: &Piece) -> String {
        let cell = &self.cells[piece.cell];
        let is_folded = band.size > ROW_BYTES;
        let name = match cell.role {
            Role::Padding if !is_folded => "",
            // The colour already shows that it is hidden, and a cell has little room.
            Role::Hidden => cell.label.trim_start_matches("hidden_"),
            // A byte or two have room for a member's own name, but not for the path to it.
            _ if piece.width <= NARROW_BYTES => own_name(&cell.label),
            _ => &cell.label,
        };
        let lead = if piece.continues && !name.is_empty() {
            "↳ "
        } else {
            ""
        };
        if is_folded {
            format!("{lead}{name} ⋯ {}", counted(band.size, "byte"))
        } else {
            format!("{lead}{name}")
        }
    }

    fn lanes(&self, start: u64, cells: &[usize]) -> Vec<Vec<Piece>> {
        let mut lanes: Vec<Vec<Piece>> = Vec::new();
        for &index in cells {
            let cell = &self.cells[index];
            let column = cell.offset.saturating_sub(start);
            let width = (cell.end() - start).min(ROW_BYTES).saturating_sub(column);
            let piece = Piece {
                cell: index,
                column,
                width,
                continues: cell.offset < start,
            };
            let is_free = |lane: &Vec<Piece>| {
                lane.last()
                    .is_none_or(|last| last.column + last.width <= column)
            };
            match lanes.iter().position(is_free) {
                Some(lane) => lanes[lane].push(piece),
                None if lanes.len() < MOST_LANES => lanes.push(vec![piece]),
                None => {}
            }
        }
        lanes
    }
}

/// `mode, wrap` for the bit-fields `flags.mode, wrap`.
fn own_name(label: &str) -> &str {
    label.rsplit_once('.').map_or(label, |(_, name)| name)
}

fn marks(notes: &BTreeMap<u64, Vec<&str>>, start: u64, end: u64) -> Vec<Mark> {
    let mut marks = Vec::new();
    let mut next_column = ROW_BYTES;
    for (offset, texts) in notes.range(start..end).rev() {
        let column = offset - start;
        marks.push(Mark {
            column,
            width: next_column - column,
            text: texts.join("; "),
        });
        next_column = column;
    }
    marks.reverse();
    marks
}
