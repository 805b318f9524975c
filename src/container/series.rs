//! Wrappers that lie end to end, one for each source file. A damaged one costs only itself.

use super::finder::{Finder, Match, SearchBudget};
use super::stretch::{Position, Stretch};
use super::{Child, Children, Nested};
use crate::bytes::{Error, Region, Result};
use crate::model::{Step, StepKind};

/// A kind of wrapper whose size follows from its own headers.
pub struct Series {
    pub noun: &'static str,
    pub magics: &'static [&'static [u8]],
    /// Reads the wrapper at the start of the data, and gives its size. Parts given before an error
    /// are whole.
    pub read: fn(Region<'_>, &SearchBudget, &mut Parts) -> Result<u64>,
}

/// What one wrapper holds. A child without a path is the whole wrapper, compressed.
#[derive(Default)]
pub struct Parts {
    pub children: Vec<Child>,
    pub errors: Vec<(Vec<Step>, Error)>,
    pub warnings: Vec<(Vec<Step>, Error)>,
}

impl Series {
    pub fn starts(&self, head: &[u8]) -> bool {
        self.magics.iter().any(|magic| head.starts_with(magic))
    }

    /// The size of the wrapper at the start of the data, if it holds at least one whole entry.
    pub fn measure(&self, data: Region<'_>, budget: &SearchBudget) -> Option<u64> {
        let (parts, outcome) = self.parts(data, budget);
        let whole_until = parts
            .children
            .iter()
            .map(|child| child.offset + child.size - data.start())
            .max()?;
        Some(outcome.unwrap_or(whole_until))
    }

    pub fn list(&self, data: Region<'_>, out: &mut dyn Children) -> Result<()> {
        self.list_stretch(data, Stretch::WHOLE, &SearchBudget::new(data), out)?;
        Ok(())
    }

    /// Tells how far it has come.
    pub fn list_stretch(
        &self,
        data: Region<'_>,
        stretch: Stretch,
        budget: &SearchBudget,
        out: &mut dyn Children,
    ) -> Result<Position> {
        let mut finder = Finder::new(data, self.magics.to_vec(), budget);
        let mut start = skip_zeros(data, stretch.from.offset, budget)?;
        let mut number = stretch.from.wrappers;
        while start < data.size().min(stretch.end) {
            number += 1;
            let (mut parts, outcome) = self.parts(data.tail(start), budget);
            let stated_end = outcome.as_ref().map_or(data.size(), |size| start + size);
            let mut next = skip_zeros(data, stated_end, budget)?;
            let is_followed = next == data.size() || self.starts_at(data, next);
            let damage = match outcome {
                Err(error) => Some(error),
                Ok(_) if is_followed => None,
                Ok(_) => Some(self.missing(data, next)),
            };
            if let Some(damage) = damage {
                // The stated size may be what is wrong, so the next wrapper may start before it
                // ends.
                next = self.next_intact(data, &mut finder, start + 1, budget)?;
                parts
                    .children
                    .retain(|child| child.offset + child.size <= data.start() + next);
                parts.errors.push((Vec::new(), damage));
            }
            let own = data.clipped(start, stated_end.min(next) - start);
            parts.hand_over(
                Step::new(StepKind::Bundle, format!("{} {number}", self.noun), own),
                out,
            );
            start = next;
        }
        Ok(Position {
            offset: start,
            last_end: start,
            wrappers: number,
        })
    }

    fn parts(&self, data: Region<'_>, budget: &SearchBudget) -> (Parts, Result<u64>) {
        let mut parts = Parts::default();
        if !self.starts_at(data, 0) {
            return (parts, Err(self.missing(data, 0)));
        }
        let outcome = data.scoped(|data| (self.read)(data, budget, &mut parts));
        (parts, outcome)
    }

    fn starts_at(&self, data: Region<'_>, offset: u64) -> bool {
        data.scoped(|data| {
            self.magics
                .iter()
                .any(|magic| data.bytes(offset, magic.len() as u64) == Ok(magic))
        })
    }

    fn missing(&self, data: Region<'_>, offset: u64) -> Error {
        data.damaged(
            offset,
            format_args!("no {} starts where the next one should", self.noun),
        )
    }

    fn next_intact(
        &self,
        data: Region<'_>,
        finder: &mut Finder<'_>,
        from: u64,
        budget: &SearchBudget,
    ) -> Result<u64> {
        while let Some(Match { offset, .. }) = finder.next(from)? {
            if self.measure(data.tail(offset), budget).is_some() {
                return Ok(offset);
            }
        }
        Ok(data.size())
    }
}

impl Parts {
    pub fn append(&mut self, other: Self) {
        self.children.extend(other.children);
        self.errors.extend(other.errors);
        self.warnings.extend(other.warnings);
    }

    fn hand_over(self, step: Step, out: &mut dyn Children) {
        // A compressed bundle got its step before it was unpacked, and needs no second one.
        let steps = if out.is_bundle() {
            Vec::new()
        } else {
            vec![step]
        };
        let mut out = Nested::new(out, steps);
        for child in self.children {
            out.push(child);
        }
        for (path, error) in self.errors {
            out.error(path, error);
        }
        for (path, warning) in self.warnings {
            out.warn(path, warning);
        }
    }
}

/// Where the padding from `offset` on ends.
fn skip_zeros(data: Region<'_>, mut offset: u64, budget: &SearchBudget) -> Result<u64> {
    let mut window = [0; 512];
    while offset < data.size() {
        let part = data.clipped(offset, window.len() as u64);
        let (window, _) = window.split_at_mut(part.size() as usize);
        part.copy_to(0, window)?;
        if let Some(place) = window.iter().position(|&byte| byte != 0) {
            return Ok(offset + place as u64);
        }
        budget.spend(part.size())?;
        offset += part.size();
    }
    Ok(data.size())
}
