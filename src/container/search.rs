//! GPU code that other data holds as plain bytes, at any alignment.

use std::ops::Range;

use super::finder::{Finder, Match, SearchBudget};
use super::series::Series;
use super::stretch::{Position, Stretch};
use super::{Child, Children, Hint, bundle, fatbin, package, ptx_string};
use crate::bytes::elf::{self, Elf};
use crate::bytes::{Region, Result};
use crate::format::{Measure, Signature};
use crate::model::{Format, StepKind};

const WRAPPERS: [&Series; 3] = [&fatbin::SERIES, &bundle::SERIES, &package::SERIES];

/// What a magic number may be the start of.
#[derive(Clone, Copy)]
enum Candidate {
    Elf,
    Module(Measure),
    Ptx,
    Wrapper(&'static Series),
}

impl Candidate {
    /// Every magic number that is searched for.
    fn all() -> Vec<(&'static [u8], Self)> {
        let mut all = vec![(elf::MAGIC, Self::Elf), (ptx_string::MAGIC, Self::Ptx)];
        for format in Format::ALL {
            match format.facts().signature {
                Signature::Magic { bytes, measure } => all.push((bytes, Self::Module(measure))),
                Signature::Elf | Signature::None => {}
            }
        }
        for series in WRAPPERS {
            for &magic in series.magics {
                all.push((magic, Self::Wrapper(series)));
            }
        }
        all
    }

    /// The range of what has its magic number at `offset`, or `None` if that is there by chance.
    /// The data before `earliest` belongs to something else.
    fn locate(
        self,
        data: Region<'_>,
        earliest: u64,
        offset: u64,
        budget: &SearchBudget,
    ) -> Option<Range<u64>> {
        let rest = data.tail(offset);
        let size = match self {
            Self::Elf => elf_size(rest, budget),
            Self::Module(measure) => measure(rest, &|bytes| budget.spend(bytes)),
            Self::Wrapper(series) => series.measure(rest, budget),
            Self::Ptx => return ptx_string::around(data, earliest, offset, budget),
        };
        Some(offset..offset + size?)
    }
}

/// `label` names what lies at an offset of the whole data. Tells how far it has come.
pub fn search(
    data: Region<'_>,
    stretch: Stretch,
    budget: &SearchBudget,
    label: &dyn Fn(u64) -> Option<String>,
    out: &mut dyn Children,
) -> Result<Position> {
    let candidates = Candidate::all();
    let magics = candidates.iter().map(|(magic, _)| *magic).collect();
    let mut finder = Finder::new(data, magics, budget).before(stretch.end);
    let mut last_end = stretch.from.last_end;
    while let Some(Match { offset, magic }) = finder.next(last_end.max(stretch.from.offset))? {
        let Some((_, candidate)) = candidates.get(magic) else {
            continue;
        };
        let Some(range) = data.scoped(|data| candidate.locate(data, last_end, offset, budget))
        else {
            continue;
        };
        let found = data.clipped(range.start, range.end - range.start);
        let name = format!("at {:#x}", found.start());
        let hint = Hint {
            label: label(found.start()),
            ..Hint::default()
        };
        out.push(Child::new(StepKind::Embedded, name, found).hinted(hint));
        last_end = range.end;
    }
    // A candidate that ran out of budget looks like a false match, so report the limit here.
    budget.check()?;
    Ok(Position {
        offset: last_end.max(stretch.end),
        last_end,
        wrappers: 0,
    })
}

fn elf_size(data: Region<'_>, budget: &SearchBudget) -> Option<u64> {
    let header = elf::Header::parse(&data.array::<64>(0).ok()?)?;
    if header.table_end > data.size() || !super::is_known(data) {
        return None;
    }
    let size = elf_extent(data);
    // A false match with so good a header is rare but costly: its tables can cover all the data.
    let cost = if size.is_some() { 0 } else { data.size() / 16 };
    budget.spend(cost).ok()?;
    size
}

fn elf_extent(data: Region<'_>) -> Option<u64> {
    let elf = Elf::parse_unnamed(data).ok()?;
    let header = elf.header;
    let mut end = elf.table_end().max(header.segment_table_end);
    for section in &elf.sections {
        // A section that starts before the table ends before it too. Its stated size is ignored,
        // since that of a shared memory section counts bytes that are not in the file.
        if section.kind != elf::SHT_NOBITS && section.offset >= header.table_end {
            end = end.max(section.offset.saturating_add(section.size));
        }
    }
    for segment in elf.segments().ok()? {
        end = end.max(segment.offset.saturating_add(segment.file_size));
    }
    (end <= data.size()).then_some(end)
}
