//! Finding magic numbers in data of any size, with a bound on the work that false ones can cause.

use std::cell::Cell;
use std::cmp::Reverse;

use memchr::memmem;

use crate::bytes::{Region, Result, limits};

/// Small enough to stay in the processor's cache while each magic is sought.
const CHUNK_SIZE: u64 = 128 << 10;
/// Smaller data gets the budget of data of this size.
const SMALLEST_BUDGET: u64 = 1 << 20;
/// What looking at one match counts as, in bytes.
const MATCH_COST: u64 = 32;

/// Counts the bytes examined, so that candidates which overlap cannot make a search quadratic.
pub struct SearchBudget {
    spent: Cell<u64>,
    size: u64,
}

impl SearchBudget {
    pub fn new(data: Region<'_>) -> Self {
        Self {
            spent: Cell::new(0),
            size: data.size().max(SMALLEST_BUDGET),
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub fn spend(&self, bytes: u64) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(bytes));
        self.check()
    }

    /// Fails if the budget is used up.
    pub fn check(&self) -> Result<()> {
        limits::SEARCH_PASSES.check(self.spent.get() / self.size)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Match {
    pub offset: u64,
    /// An index into the finder's magics.
    pub magic: usize,
}

pub struct Finder<'a> {
    data: Region<'a>,
    magics: Vec<&'a [u8]>,
    budget: &'a SearchBudget,
    buffer: Vec<u8>,
    /// No match is sought that starts at this offset or later.
    end: u64,
    /// Every match that starts before this offset is in `matches`, or was passed.
    searched: u64,
    /// The data has been prefetched up to this offset.
    fetched: u64,
    /// The last match comes first, so that the next one can be popped.
    matches: Vec<Match>,
}

impl<'a> Finder<'a> {
    pub fn new(data: Region<'a>, magics: Vec<&'a [u8]>, budget: &'a SearchBudget) -> Self {
        Self {
            data,
            magics,
            budget,
            buffer: Vec::new(),
            end: data.size(),
            searched: 0,
            fetched: 0,
            matches: Vec::new(),
        }
    }

    pub fn before(self, end: u64) -> Self {
        Self {
            end: end.min(self.end),
            ..self
        }
    }

    /// The next match at or after `from`. No match is given twice.
    pub fn next(&mut self, from: u64) -> Result<Option<Match>> {
        loop {
            match self.matches.pop() {
                Some(found) if found.offset < from => {}
                Some(found) => {
                    self.budget.spend(MATCH_COST)?;
                    return Ok(Some(found));
                }
                None if self.searched.max(from) >= self.end => return Ok(None),
                None => self.search_chunk(self.searched.max(from))?,
            }
        }
    }

    fn search_chunk(&mut self, start: u64) -> Result<()> {
        let overlap = self
            .magics
            .iter()
            .map(|magic| magic.len() as u64)
            .max()
            .unwrap_or(0);
        let size = CHUNK_SIZE.min(self.end - start);
        let part = self.data.clipped(start, size + overlap);
        self.budget.spend(part.size())?;
        if start + size > self.fetched {
            let ahead = self.data.best_read_size().min(self.end - start + overlap);
            self.data.clipped(start, ahead).prefetch();
            self.fetched = start + ahead.saturating_sub(overlap);
        }
        let chunk = part.all_through(&mut self.buffer)?;
        for (index, magic) in self.magics.iter().enumerate() {
            for place in memmem::find_iter(chunk, magic) {
                // A match that starts in the overlap belongs to the next chunk.
                if (place as u64) < size {
                    self.matches.push(Match {
                        offset: start + place as u64,
                        magic: index,
                    });
                }
            }
        }
        self.matches.sort_by_key(|&found| Reverse(found));
        self.searched = start + size;
        Ok(())
    }
}
