//! A window on a file or on unpacked data.

use std::io;

use elsa::FrozenVec;

use super::{Error, Piece, Reader, Result, Source, limits};

/// Owns what was read from a [`Source`] until its scope ends, so that parsers work on plain slices.
type Arena = FrozenVec<Vec<u8>>;

/// Small enough to stay in the processor's cache.
const PIECE_IN_MEMORY: u64 = 256 << 10;

/// Offsets passed to a region count from its start. Offsets in its errors count from the start of
/// the whole data.
#[derive(Clone, Copy)]
pub struct Region<'a> {
    backing: Backing<'a>,
    start: u64,
    size: u64,
}

#[derive(Clone, Copy)]
enum Backing<'a> {
    Memory(&'a [u8]),
    Ranged(&'a dyn Source, &'a Arena, Piece<'a>),
}

impl<'a> From<&'a [u8]> for Region<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self {
            backing: Backing::Memory(bytes),
            start: 0,
            size: bytes.len() as u64,
        }
    }
}

impl<'a> Region<'a> {
    /// Runs `read` on the whole of `source`.
    pub fn of_source<T>(source: &dyn Source, read: impl FnOnce(Region<'_>) -> T) -> T {
        read(Region {
            backing: Backing::Ranged(source, &Arena::new(), Piece::default()),
            start: 0,
            size: source.size(),
        })
    }

    /// Runs `read`, then frees the memory that its calls of [`bytes`](Self::bytes) allocated.
    pub fn scoped<T>(self, read: impl FnOnce(Region<'_>) -> T) -> T {
        match self.backing {
            Backing::Memory(_) => read(self),
            Backing::Ranged(source, _, held) => read(Region {
                backing: Backing::Ranged(source, &Arena::new(), held),
                ..self
            }),
        }
    }

    /// Where the region lies in the whole data.
    pub fn start(self) -> u64 {
        self.start
    }

    pub fn size(self) -> u64 {
        self.size
    }

    pub fn slice(self, offset: u64, size: u64) -> Result<Self> {
        match offset.checked_add(size) {
            Some(end) if end <= self.size => Ok(Self {
                start: self.start + offset,
                size,
                ..self
            }),
            _ => {
                let message = format!(
                    "cut short: needs {size} bytes at byte {offset}, but has only {} in all",
                    self.size
                );
                Err(self.damaged(offset.min(self.size), message))
            }
        }
    }

    /// The part of this range that the region holds.
    pub fn clipped(self, offset: u64, size: u64) -> Self {
        let offset = offset.min(self.size);
        Self {
            start: self.start + offset,
            size: size.min(self.size - offset),
            ..self
        }
    }

    /// The rest of the region, from `offset` on.
    pub fn tail(self, offset: u64) -> Self {
        self.clipped(offset, u64::MAX)
    }

    /// The bytes stay in memory until the enclosing [`scoped`](Self::scoped) ends.
    pub fn bytes(self, offset: u64, size: u64) -> Result<&'a [u8]> {
        let part = self.slice(offset, size)?;
        match (part.in_memory(), self.backing) {
            (None, Backing::Ranged(source, arena, _)) => {
                limits::HELD_BYTES.check(size)?;
                let mut bytes = vec![0; size as usize];
                source.read_at(part.start, &mut bytes)?;
                Ok(arena.push_get(bytes))
            }
            (bytes, _) => Ok(bytes.unwrap_or_default()),
        }
    }

    /// All of the region, if that takes no read.
    fn in_memory(self) -> Option<&'a [u8]> {
        match self.backing {
            Backing::Memory(bytes) => Piece { start: 0, bytes }.get(self.start, self.size),
            Backing::Ranged(source, _, held) => held
                .get(self.start, self.size)
                .or_else(|| source.lend(self.start, self.size)),
        }
    }

    /// As [`all`](Self::all), but what must be read goes into a buffer that the caller uses again.
    pub fn all_through<'b>(self, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]>
    where
        'a: 'b,
    {
        if let Some(bytes) = self.in_memory() {
            return Ok(bytes);
        }
        limits::HELD_BYTES.check(self.size)?;
        let size = self.size as usize;
        if buffer.len() < size {
            // Freed first, so that both buffers are never held at once.
            *buffer = Vec::new();
            *buffer = vec![0; size];
        }
        let (bytes, _) = buffer.split_at_mut(size);
        self.copy_to(0, bytes)?;
        Ok(bytes)
    }

    /// See [`Source::best_read_size`].
    pub fn best_read_size(self) -> u64 {
        match self.backing {
            Backing::Memory(_) => PIECE_IN_MEMORY,
            Backing::Ranged(source, ..) => source.best_read_size(),
        }
    }

    pub fn all(self) -> Result<&'a [u8]> {
        self.bytes(0, self.size)
    }

    /// Reads this range once, and returns the same region with the range in memory. Later calls of
    /// [`bytes`](Self::bytes) within the range need no read.
    pub fn holding(self, offset: u64, size: u64) -> Result<Self> {
        let Backing::Ranged(source, arena, _) = self.backing else {
            return Ok(self);
        };
        let part = self.clipped(offset, size);
        let held = Piece {
            start: part.start,
            bytes: part.all()?,
        };
        Ok(Self {
            backing: Backing::Ranged(source, arena, held),
            ..self
        })
    }

    /// See [`Source::prefetch`].
    pub fn prefetch(self) {
        if let Backing::Ranged(source, ..) = self.backing {
            source.prefetch(self.start, self.size);
        }
    }

    /// Fills `buffer` from `offset`. Unlike [`bytes`](Self::bytes), it keeps nothing in memory.
    pub fn copy_to(self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let size = buffer.len() as u64;
        match self.backing {
            Backing::Memory(_) => buffer.copy_from_slice(self.bytes(offset, size)?),
            Backing::Ranged(source, ..) => {
                let start = self.slice(offset, size)?.start;
                source.read_at(start, buffer)?;
            }
        }
        Ok(())
    }

    pub fn array<const N: usize>(self, offset: u64) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.copy_to(offset, &mut bytes)?;
        Ok(bytes)
    }

    /// A cursor over the whole region.
    pub fn reader(self) -> Result<Reader<'a>> {
        Ok(Reader::new(self.all()?, self.start))
    }

    /// For libraries that want `Read + Seek`. It keeps nothing.
    pub fn stream(self) -> RegionStream<'a> {
        RegionStream {
            region: self,
            position: 0,
        }
    }

    pub fn damaged(self, offset: u64, message: impl std::fmt::Display) -> Error {
        Error::damaged(message).at(self.start.saturating_add(offset))
    }
}

impl<'a> object::ReadRef<'a> for Region<'a> {
    fn len(self) -> Result<u64, ()> {
        Ok(self.size)
    }

    fn read_bytes_at(self, offset: u64, size: u64) -> Result<&'a [u8], ()> {
        self.bytes(offset, size).map_err(drop)
    }

    fn read_bytes_at_until(
        self,
        range: std::ops::Range<u64>,
        delimiter: u8,
    ) -> Result<&'a [u8], ()> {
        let rest = self.clipped(range.start, range.end.saturating_sub(range.start));
        // What is read stays in memory and most names are short, so a small window is tried first.
        for window in [64, crate::text::PLACE_NAME_BYTES] {
            let bytes = rest.clipped(0, window).all().map_err(drop)?;
            if let Some(end) = memchr::memchr(delimiter, bytes) {
                return bytes.get(..end).ok_or(());
            }
        }
        Err(())
    }
}

pub struct RegionStream<'a> {
    region: Region<'a>,
    position: u64,
}

impl io::Read for RegionStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let part = self.region.clipped(self.position, buffer.len() as u64);
        let (filled, _) = buffer.split_at_mut(part.size as usize);
        part.copy_to(0, filled).map_err(io::Error::other)?;
        self.position += part.size;
        Ok(part.size as usize)
    }
}

impl io::Seek for RegionStream<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        let position = match to {
            io::SeekFrom::Start(offset) => Some(offset),
            io::SeekFrom::End(step) => self.region.size.checked_add_signed(step),
            io::SeekFrom::Current(step) => self.position.checked_add_signed(step),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
