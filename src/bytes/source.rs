//! Where bytes come from.

use super::{Error, Result};

/// A file that is read in ranges and never held whole.
pub trait Source {
    fn size(&self) -> u64;

    /// Fills all of `buffer` from `offset`.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Says that all of this range is about to be read, so one large read can replace many small ones.
    fn prefetch(&self, _offset: u64, _size: u64) {}
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let bytes = usize::try_from(offset).ok().and_then(|start| self.get(start..)?.get(..buffer.len()));
        buffer.copy_from_slice(bytes.ok_or_else(|| Error::unreadable("read past the end").at(offset))?);
        Ok(())
    }
}

impl<S: Source + ?Sized> Source for std::sync::Arc<S> {
    fn size(&self) -> u64 {
        (**self).size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        (**self).read_at(offset, buffer)
    }
}
