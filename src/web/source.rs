//! JavaScript's blobs and byte arrays as sources. Their bytes enter wasm memory only as they are
//! read.

use js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};

use super::js::{js_error, slice_of};
use crate::bytes::{BlockCache, Error, Result, Source};
use crate::session::Appendable;

/// A read costs about as much for this many bytes as for one.
const SMALLEST_BLOCK: u64 = 64 << 10;

/// Only workers can read a blob without waiting.
pub struct BlobSource {
    blob: Blob,
    size: u64,
    reader: FileReaderSync,
}

impl BlobSource {
    pub fn open(blob: &Blob) -> Result<BlockCache<Self>> {
        let source = Self {
            blob: blob.clone(),
            size: blob.size() as u64,
            reader: FileReaderSync::new().map_err(js_error)?,
        };
        Ok(BlockCache::new(source, SMALLEST_BLOCK))
    }
}

impl Source for BlobSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let end = offset + buffer.len() as u64;
        let slice = slice_of(&self.blob, offset, end)?;
        let contents = self.reader.read_as_array_buffer(&slice).map_err(js_error)?;
        let bytes = Uint8Array::new(&contents);
        if bytes.length() as usize != buffer.len() {
            return Err(shortened_file(offset));
        }
        bytes.copy_to(buffer);
        Ok(())
    }
}

pub fn shortened_file(offset: u64) -> Error {
    Error::unreadable("the file has become shorter since it was opened").at(offset)
}

/// Byte arrays, read as if they lay end to end.
#[derive(Default)]
pub struct Chunks {
    /// Each array with the offset at which it starts.
    chunks: Vec<(u64, Uint8Array)>,
}

impl Chunks {
    pub fn push(&mut self, chunk: Uint8Array) {
        self.chunks.push((self.size(), chunk));
    }
}

impl Appendable for Chunks {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.push(bytes.into());
        Ok(())
    }
}

impl Source for Chunks {
    fn size(&self) -> u64 {
        self.chunks
            .last()
            .map_or(0, |(start, chunk)| start + u64::from(chunk.length()))
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        let first = self
            .chunks
            .partition_point(|(start, _)| *start <= offset)
            .saturating_sub(1);
        for (start, chunk) in &self.chunks[first..] {
            let from = (offset - start) as u32;
            let part = chunk.subarray(from, from.saturating_add(buffer.len() as u32));
            let (filled, rest) = buffer.split_at_mut(part.length() as usize);
            part.copy_to(filled);
            offset += filled.len() as u64;
            buffer = rest;
            if buffer.is_empty() {
                return Ok(());
            }
        }
        if buffer.is_empty() {
            Ok(())
        } else {
            Err(Error::unreadable("read past the end").at(offset))
        }
    }
}
