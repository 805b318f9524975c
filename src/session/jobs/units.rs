//! Fetching the bytes of a job's units.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Sources, Span};
use crate::bytes::{Region, Result, Source};
use crate::container::scan::{SidecarFile, SourceId, Unit};
use crate::container::sidecar;

/// A shell that fetches nothing beforehand still gets neighbours of up to this size in one read.
const SMALL_UNIT_BYTES: u64 = 512 << 10;

/// The sources that hold these units and their sidecars, each once.
pub fn sources_of(units: &[Unit]) -> Vec<SourceId> {
    let own = units.iter().map(|unit| unit.source);
    let of_sidecars = units
        .iter()
        .flat_map(|unit| &unit.sidecar_files)
        .map(|file| file.source);
    own.chain(of_sidecars).unique().collect()
}

/// Calls `visit` for each unit with its whole source, or with the reason why that cannot be opened.
pub fn each_unit(
    units: &[Unit],
    sources: &dyn Sources,
    mut visit: impl FnMut(&Unit, Result<Region<'_>>),
) {
    for same_source in units.chunk_by(|unit, next| unit.source == next.source) {
        let source = match sources.open(same_source[0].source) {
            Ok(source) => source,
            Err(error) => {
                for unit in same_source {
                    visit(unit, Err(error.clone()));
                }
                continue;
            }
        };
        for neighbours in same_source.chunk_by(share_a_read) {
            prefetch(&*source, neighbours);
            for unit in neighbours {
                let unit = with_sidecars(unit, sources);
                Region::of_source(&*source, |whole| visit(&unit, Ok(whole)));
            }
        }
    }
}

/// The unit with those of its sidecars read that are input files of their own.
pub fn with_sidecars<'a>(unit: &'a Unit, sources: &dyn Sources) -> Cow<'a, Unit> {
    if unit.sidecar_files.is_empty() {
        return Cow::Borrowed(unit);
    }
    let read = |file: &SidecarFile| match sources.open(file.source) {
        Ok(source) => Region::of_source(&*source, |whole| sidecar::read(&file.child, Ok(whole))),
        Err(error) => sidecar::read(&file.child, Err(error)),
    };
    let mut unit = unit.clone();
    unit.child.hint.sidecars = unit.sidecar_files.iter().filter_map(read).collect();
    Cow::Owned(unit)
}

fn is_small(unit: &Unit) -> bool {
    unit.child.size <= SMALL_UNIT_BYTES
}

fn share_a_read(unit: &Unit, next: &Unit) -> bool {
    is_small(unit) && is_small(next) && Span::of(unit).joined(Span::of(next)).is_some()
}

fn prefetch(source: &dyn Source, neighbours: &[Unit]) {
    let first = &neighbours[0];
    let last = &neighbours[neighbours.len() - 1];
    if is_small(first) {
        source.prefetch(first.child.offset, Span::of(last).end - first.child.offset);
    }
}
