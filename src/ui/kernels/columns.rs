//! The kernel table's columns: those that matter first, and the rest to their right.

use itertools::Itertools;

use crate::answers::catalog::{Catalog, SortKey};
use crate::answers::row::Column;
use crate::text::grouped;

/// Widths are in pixels. This is that of one character of the monospaced font.
const CHARACTER_WIDTH: f64 = 7.3;
const CELL_PADDING: usize = 10;
/// The name's indent, and its arrow.
const NAME_PADDING: usize = 36;
/// Room for the fade at the edge, which shows that there are more columns.
const EDGE_WIDTH: usize = 16;
const NAME_CHARACTERS: std::ops::RangeInclusive<usize> = 16..=54;
/// In a narrow table the name keeps this much, and the figures give way.
const LEAST_NAME_WIDTH: usize = 250;
/// Room for two tags.
const USES_WIDTH: usize = 100;
/// Text starts further in than a number ends.
const TARGET_INDENT: usize = 8;
const MOST_TARGET_CHARACTERS: usize = 14;

/// These stay in view beside the name, where the input has them.
const LEADING: [Column; 8] = [
    Column::PushBytes,
    Column::Bindings,
    Column::Vgprs,
    Column::Registers,
    Column::Spills,
    Column::SpillBytes,
    Column::Occupancy,
    Column::Code,
];

#[derive(PartialEq)]
pub struct TableColumn {
    pub key: SortKey,
    pub heading: &'static str,
    pub meaning: &'static str,
    /// In pixels.
    width: usize,
}

/// The columns that this input has values for.
#[derive(PartialEq)]
pub struct Columns {
    /// The name comes first.
    pub all: Vec<TableColumn>,
    /// How many of them should show without scrolling sideways.
    leading_count: usize,
}

impl Columns {
    pub fn of(catalog: &Catalog, is_by_template: bool) -> Self {
        let mut all = vec![name_column(catalog)];
        if is_by_template {
            all.push(TableColumn {
                key: SortKey::Count,
                heading: "Count",
                meaning: "The template's instances",
                width: column_width("Count", grouped(catalog.fold().len() as u64).len() - 1),
            });
        }
        all.push(TableColumn {
            key: SortKey::Uses,
            heading: "Uses",
            meaning: "What its code uses. Filter with uses:tensor, uses:fp64 or is:stub",
            width: USES_WIDTH,
        });
        let mut recorded = catalog.columns();
        // Zero spills are worth showing. Zero AGPRs or barriers everywhere are not.
        recorded.retain(|&(column, largest)| {
            largest > 0 || !matches!(column, Column::Agprs | Column::Barriers)
        });
        let place = |column| LEADING.iter().position(|&leading| leading == column);
        recorded.sort_by_key(|&(column, _)| place(column).unwrap_or(LEADING.len()));
        let leading_figures = recorded.partition_point(|&(column, _)| place(column).is_some());
        let (leading, others) = recorded.split_at(leading_figures);
        // Where most rows have several targets, their number is not worth the room.
        let is_mostly_folded = catalog.kernels().len() >= 2 * catalog.fold().len();
        let mut target = target_column(catalog);
        all.extend(target.take_if(|_| !is_mostly_folded));
        all.extend(leading.iter().copied().map(number_column));
        let leading_count = all.len();
        all.extend(target);
        all.extend(others.iter().copied().map(number_column));
        Self { all, leading_count }
    }

    pub fn wanted_width(&self) -> usize {
        total_width(&self.all) + EDGE_WIDTH + CELL_PADDING
    }

    /// The value of `grid-template-columns`. The name takes what the leading columns leave.
    pub fn template(&self) -> String {
        let widest = self.all[0].width;
        let least = widest.min(LEAST_NAME_WIDTH);
        let taken = total_width(&self.all[1..self.leading_count]) + EDGE_WIDTH;
        let name = format!("minmax(clamp({least}px, 100cqw - {taken}px, {widest}px), 1fr)");
        let track = |column: &TableColumn| format!("{}px", column.width);
        let others = self.all[1..].iter().map(track).join(" ");
        format!("{name} {others} {EDGE_WIDTH}px")
    }
}

fn total_width(columns: &[TableColumn]) -> usize {
    columns.iter().map(|column| column.width).sum()
}

/// The width that fits both the heading and this many characters.
fn column_width(heading: &str, characters: usize) -> usize {
    (heading.len().max(characters) as f64 * CHARACTER_WIDTH) as usize + CELL_PADDING
}

fn number_column((column, largest): (Column, u64)) -> TableColumn {
    let (heading, meaning) = column.description();
    let characters = match column {
        Column::Code => "99.9 MB".len(),
        // One more is for the sign of a bound.
        _ => grouped(largest).len() + 1,
    };
    TableColumn {
        key: SortKey::Column(column),
        heading,
        meaning,
        width: column_width(heading, characters),
    }
}

fn name_column(catalog: &Catalog) -> TableColumn {
    let names = catalog.names().iter();
    let longest_name = names.map(|name| name.short().len()).max().unwrap_or(0);
    let places = catalog.modules().iter().filter_map(|module| module.place());
    let longest_place = places.map(|place| place.len() + 1).max().unwrap_or(0);
    let characters =
        (longest_name + longest_place).clamp(*NAME_CHARACTERS.start(), *NAME_CHARACTERS.end());
    TableColumn {
        key: SortKey::Function,
        heading: "Kernel",
        meaning: "Its function, the arguments that differ from its siblings', and its namespace",
        width: column_width("", characters) + NAME_PADDING,
    }
}

/// `None` if the input records neither targets nor shader stages.
fn target_column(catalog: &Catalog) -> Option<TableColumn> {
    let variants = catalog.variants();
    let variant_lengths = variants.iter().map(|variant| variant.to_string().len());
    let stage_lengths = catalog
        .kernels()
        .iter()
        .filter_map(|kernel| kernel.row.stage.as_ref())
        .map(|stage| stage.len());
    let longest = variant_lengths.chain(stage_lengths).max()?;
    let least = if variants.len() > 1 {
        "10 targets".len()
    } else {
        0
    };
    let heading = if variants.is_empty() {
        "Stage"
    } else {
        "Target"
    };
    Some(TableColumn {
        key: SortKey::Target,
        heading,
        meaning: "What it was built for",
        width: column_width(heading, longest.clamp(least, MOST_TARGET_CHARACTERS)) + TARGET_INDENT,
    })
}
