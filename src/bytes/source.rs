//! Where bytes come from.

use super::{Error, Result};

/// A file that is read in ranges and never held whole.
pub trait Source {
    fn size(&self) -> u64;

    /// Fills all of `buffer` from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Says that all of this range is about to be read, so one large read can replace many small
    /// ones.
    fn prefetch(&self, _offset: u64, _size: u64) {}

    /// The range without a copy, if it is in memory.
    fn lend(&self, _offset: u64, _size: u64) -> Option<&[u8]> {
        None
    }

    /// How much to ask for at a time, when all of a long range is wanted.
    fn best_read_size(&self) -> u64 {
        1 << 20
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let Some(bytes) = self.lend(offset, buffer.len() as u64) else {
            return Err(Error::unreadable("read past the end").at(offset));
        };
        buffer.copy_from_slice(bytes);
        Ok(())
    }

    fn lend(&self, offset: u64, size: u64) -> Option<&[u8]> {
        Piece::at_start(self).get(offset, size)
    }
}

/// A part of a source that is in memory.
#[derive(Clone, Copy, Default)]
pub struct Piece<'a> {
    pub start: u64,
    pub bytes: &'a [u8],
}

impl<'a> Piece<'a> {
    fn at_start(bytes: &'a [u8]) -> Self {
        Self { start: 0, bytes }
    }

    /// `start` counts from the start of the source.
    pub(super) fn get(self, start: u64, size: u64) -> Option<&'a [u8]> {
        let skip = usize::try_from(start.checked_sub(self.start)?).ok()?;
        let size = usize::try_from(size).ok()?;
        self.bytes.get(skip..)?.get(..size)
    }
}

/// A source of which some pieces were read beforehand.
pub struct Fetched<'a, S> {
    pub source: S,
    pub pieces: Vec<Piece<'a>>,
}

impl<S: Source> Source for Fetched<'_, S> {
    fn size(&self) -> u64 {
        self.source.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        match self.lend(offset, buffer.len() as u64) {
            Some(bytes) => buffer.copy_from_slice(bytes),
            None => self.source.read_at(offset, buffer)?,
        }
        Ok(())
    }

    fn prefetch(&self, offset: u64, size: u64) {
        if self.lend(offset, size).is_none() {
            self.source.prefetch(offset, size);
        }
    }

    fn lend(&self, offset: u64, size: u64) -> Option<&[u8]> {
        self.pieces.iter().find_map(|piece| piece.get(offset, size))
    }

    fn best_read_size(&self) -> u64 {
        self.source.best_read_size()
    }
}

/// Shares one source among several readers.
pub struct Shared<P>(pub P);

impl<P: std::ops::Deref<Target: Source>> Source for Shared<P> {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.0.read_at(offset, buffer)
    }

    fn prefetch(&self, offset: u64, size: u64) {
        self.0.prefetch(offset, size);
    }

    fn lend(&self, offset: u64, size: u64) -> Option<&[u8]> {
        self.0.lend(offset, size)
    }

    fn best_read_size(&self) -> u64 {
        self.0.best_read_size()
    }
}
