//! Going through a host's sections, with a pause before each stretch of a large one.

use super::{Host, LINKED_FATBINS, Section, SectionReader};
use crate::bytes::{Region, Result};
use crate::container::stretch::{Position, Stretch};
use crate::container::{Bookmark, Children, Nested, fatbin};
use crate::model::{Step, StepKind};

/// This many bytes of fatbins unpack in about 0.1 s. More would keep the other workers waiting at
/// the end.
const FATBIN_STRETCH: u64 = 8 << 20;
const SEARCH_STRETCH: u64 = 16 << 20;

impl Host<'_> {
    pub(super) fn list(&self, out: &mut dyn Children) -> Result<()> {
        let bookmark = out.bookmark().cloned();
        let mut resumed = bookmark.as_ref().map(|bookmark| bookmark.stretch);
        let first_section = bookmark.as_ref().map_or(0, |bookmark| bookmark.section);
        self.budget
            .spend(bookmark.map_or(0, |bookmark| bookmark.examined))?;
        for (index, (section, reader)) in self.in_order().enumerate().skip(first_section) {
            self.budget.check()?;
            let (offset, size) = section.range.unwrap_or_default();
            let content = self.data.clipped(offset, size);
            let may_pause = out.takes_pauses();
            let stretch_from = |from| self.stretch(reader, content, from).filter(|_| may_pause);
            let next = match (resumed.take(), stretch_from(Position::default())) {
                (Some(stretch), _) => self
                    .list_section(section, reader, stretch, out)
                    .and_then(stretch_from),
                (None, Some(first)) => Some(first),
                (None, None) => {
                    self.list_section(section, reader, Stretch::WHOLE, out);
                    None
                }
            };
            if let Some(stretch) = next {
                out.pause(Bookmark {
                    section: index,
                    stretch,
                    range: content.start() + stretch.from.offset..content.start() + stretch.end,
                    examined: self.budget.spent(),
                });
                break;
            }
        }
        Ok(())
    }

    /// The named sections come first: their modules can be read while the search goes on.
    fn in_order(&self) -> impl Iterator<Item = (&Section<'_>, SectionReader)> {
        let named = self
            .sections
            .iter()
            .filter_map(|section| Some((section, section.reader()?)));
        let others = self
            .sections
            .iter()
            .filter(|section| section.is_data && section.reader().is_none())
            .map(|section| (section, SectionReader::Search));
        named.chain(others)
    }

    /// `None` if the section is to be listed whole, or nothing is left of it.
    fn stretch(
        &self,
        reader: SectionReader,
        content: Region<'_>,
        from: Position,
    ) -> Option<Stretch> {
        match reader {
            SectionReader::Whole(_) => None,
            SectionReader::Fatbins { .. } => {
                Stretch::starting_at(from, content.size(), FATBIN_STRETCH)
            }
            SectionReader::Search => {
                // Each stretch in which something is found reads the symbols anew.
                let length = SEARCH_STRETCH.max(self.symbol_bytes.saturating_mul(2));
                Stretch::with_length(from, content.size(), length)
            }
        }
    }

    /// Tells where the section goes on. `None` if an error ends it, or it is listed whole.
    fn list_section(
        &self,
        section: &Section<'_>,
        reader: SectionReader,
        stretch: Stretch,
        out: &mut dyn Children,
    ) -> Option<Position> {
        let (offset, size) = section.range.unwrap_or_default();
        let clipped = self.data.clipped(offset, size);
        let step = Step::new(StepKind::Section, &section.name, clipped);
        let mut out = Nested::new(out, vec![step]);
        // Only the first stretch reports that the section is cut short.
        let content = |out: &mut Nested<'_>| match stretch.from.offset {
            0 => self.content(section, out),
            _ => clipped,
        };
        let outcome = match reader {
            SectionReader::Whole(read) => read(self, section, &mut out).map(|()| None),
            SectionReader::Fatbins { are_linked } => {
                out.outer.hint.unlinked_copy = !are_linked && self.has_section(LINKED_FATBINS);
                fatbin::SERIES
                    .list_stretch(content(&mut out), stretch, &self.budget, &mut out)
                    .map(Some)
            }
            SectionReader::Search => self
                .search_stretch(content(&mut out), stretch, &mut out)
                .map(Some),
        };
        outcome.unwrap_or_else(|error| {
            out.error(Vec::new(), error);
            None
        })
    }
}
