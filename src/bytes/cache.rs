//! A bounded cache that turns many small reads into few large ones.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::{Result, Source};

const MOST_BLOCKS: usize = 4;
/// As a multiple of the smallest block. A larger read takes so long, next to the fixed cost of a
/// call, that merging reads gains nothing.
const LARGEST_BLOCK: u64 = 128;
/// As a multiple of the smallest block. Reading through a smaller gap costs less than a call does.
const CHEAP_GAP: u64 = 4;

/// Reads in blocks, because one read of a browser's `File` costs the same for 64 bytes and 64 KiB.
pub struct BlockCache<S> {
    source: S,
    smallest_block: u64,
    /// The size of the largest read since the size of a block was last estimated from it.
    largest_read: Cell<u64>,
    /// Most recently used first.
    blocks: RefCell<VecDeque<Block>>,
}

#[derive(Default)]
struct Block {
    start: u64,
    size: usize,
    /// Its first `size` bytes are valid. It is reused and never shrinks, so it is seldom zeroed.
    storage: Vec<u8>,
}

impl Block {
    fn end(&self) -> u64 {
        self.start + self.size as u64
    }

    fn bytes_from(&self, offset: u64) -> Option<&[u8]> {
        let skip = usize::try_from(offset.checked_sub(self.start)?).ok()?;
        self.storage
            .get(skip..self.size)
            .filter(|rest| !rest.is_empty())
    }
}

impl<S: Source> BlockCache<S> {
    pub fn new(source: S, smallest_block: u64) -> Self {
        Self {
            source,
            smallest_block,
            largest_read: Cell::new(0),
            blocks: RefCell::default(),
        }
    }

    /// Fills the start of `buffer` from the block that holds `offset`, if any does.
    /// Returns the part that is still unfilled.
    fn copy_cached<'b>(&self, offset: u64, buffer: &'b mut [u8]) -> &'b mut [u8] {
        let mut blocks = self.blocks.borrow_mut();
        let hit = blocks
            .iter()
            .position(|block| block.bytes_from(offset).is_some());
        let Some(block) = hit.and_then(|index| blocks.remove(index)) else {
            return buffer;
        };
        let cached = block.bytes_from(offset).unwrap_or_default();
        let count = cached.len().min(buffer.len());
        let (copied, _) = cached.split_at(count);
        let (filled, rest) = buffer.split_at_mut(count);
        filled.copy_from_slice(copied);
        blocks.push_front(block);
        rest
    }

    /// How much to load for a miss at `offset`.
    ///
    /// The size doubles while each miss lies just after the last block, as in a walk over packed
    /// headers. Otherwise it leaves room for another read as large as the recent ones, because a
    /// module's section table lies just before the next module's notes.
    fn block_size(&self, offset: u64) -> u64 {
        let largest_read = self.largest_read.take();
        // After a large read, the gap is likely a module's code, which nothing needs.
        let widest_gap = if largest_read < self.smallest_block {
            CHEAP_GAP * self.smallest_block
        } else {
            self.smallest_block
        };
        let is_just_after = |block: &Block| {
            let gap = offset.checked_sub(block.end());
            gap.is_some_and(|gap| gap < widest_gap)
        };
        let size = match self.blocks.borrow().front() {
            Some(last) if is_just_after(last) => 2 * last.size as u64,
            _ => largest_read + self.smallest_block / 4,
        };
        size.clamp(self.smallest_block, self.best_read_size())
    }

    fn load(&self, start: u64, size: u64) -> Result<()> {
        let mut blocks = self.blocks.borrow_mut();
        let evicted = if blocks.len() < MOST_BLOCKS {
            None
        } else {
            blocks.pop_back()
        };
        let mut storage = evicted.unwrap_or_default().storage;
        let size = size.min(self.source.size().saturating_sub(start)) as usize;
        if storage.len() < size {
            // Freed first, so that both buffers are never held at once.
            drop(storage);
            storage = vec![0; size];
        }
        let (content, _) = storage.split_at_mut(size);
        self.source.read_at(start, content)?;
        blocks.push_front(Block {
            start,
            size,
            storage,
        });
        Ok(())
    }
}

impl<S: Source> Source for BlockCache<S> {
    fn size(&self) -> u64 {
        self.source.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let end = offset.saturating_add(buffer.len() as u64);
        let wanted = buffer.len() as u64;
        let rest = self.copy_cached(offset, buffer);
        self.largest_read.set(self.largest_read.get().max(wanted));
        if rest.is_empty() {
            return Ok(());
        }
        let offset = end - rest.len() as u64;
        if wanted >= self.smallest_block || end > self.size() {
            return self.source.read_at(offset, rest);
        }
        let size = self.block_size(offset);
        self.load(offset, size)?;
        self.copy_cached(offset, rest);
        Ok(())
    }

    fn best_read_size(&self) -> u64 {
        LARGEST_BLOCK * self.smallest_block
    }

    fn prefetch(&self, offset: u64, size: u64) {
        if size > self.best_read_size() {
            return;
        }
        let end = offset.saturating_add(size);
        let holds_range = |block: &Block| block.start <= offset && end <= block.end();
        let is_cached = self.blocks.borrow().iter().any(holds_range);
        if !is_cached {
            // If this fails, the read that needs these bytes fails too, and reports it.
            self.load(offset, size.max(self.smallest_block)).ok();
        }
    }
}
