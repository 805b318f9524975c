//! Cutting a byte map into the rows of the 16-byte grid.

use super::ByteMap;

pub const ROW_BYTES: u64 = 16;
/// Deeper overlaps share the last lane.
const MOST_LANES: usize = 8;

/// One row of the grid or, where nothing starts or ends in them, many rows folded into one.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub offset: u64,
    pub size: u64,
    /// More than one where cells overlap.
    pub lanes: Vec<Vec<Piece>>,
    /// Indices of the marks that start in this band.
    pub marks: Vec<usize>,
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
        let edges = self.cells.iter().flat_map(|cell| [cell.offset, cell.end()]);
        let edges = edges.chain(self.marks.iter().map(|mark| mark.offset));
        let row_start = |edge: u64| edge - edge % ROW_BYTES;
        let mut cuts: Vec<_> =
            edges.flat_map(|edge| [row_start(edge), row_start(edge.saturating_add(ROW_BYTES - 1))]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let (mut open, mut next_cell) = (Vec::new(), 0);
        (1..cuts.len()).filter_map(move |index| {
            let (start, end) = (cuts[index - 1], cuts[index]);
            open.retain(|&cell: &usize| self.cells[cell].end() > start);
            while self.cells.get(next_cell).is_some_and(|cell| cell.offset < end) {
                open.push(next_cell);
                next_cell += 1;
            }
            (!open.is_empty()).then(|| self.band(start, end, &open))
        })
    }

    fn band(&self, start: u64, end: u64, cells: &[usize]) -> Band {
        let mut lanes: Vec<Vec<Piece>> = Vec::new();
        for &index in cells {
            let cell = &self.cells[index];
            let column = cell.offset.saturating_sub(start);
            let width = (cell.end() - start).min(ROW_BYTES) - column;
            let is_free = |lane: &Vec<Piece>| lane.last().is_none_or(|last| last.column + last.width <= column);
            let lane = lanes.iter().position(is_free).unwrap_or(lanes.len()).min(MOST_LANES - 1);
            lanes.resize(lanes.len().max(lane + 1), Vec::new());
            lanes[lane].push(Piece { cell: index, column, width, continues: cell.offset < start });
        }
        let marks = (0..self.marks.len()).filter(|&mark| (start..end).contains(&self.marks[mark].offset)).collect();
        Band { offset: start, size: end - start, lanes, marks }
    }
}
