//! The files that came with one job.

use js_sys::Array;

use super::blob_of;
use super::protocol::Handle;
use crate::bytes::{Error, Result, Shared, Source};
use crate::job::Sources;
use crate::js::source::BlobSource;
use crate::scan::SourceId;

const SMALL_FILE: f64 = 256.0 * 1024.0;

pub struct Files {
    handles: Vec<Handle>,
    /// The small ones, which one read of them all has fetched at half the cost.
    fetched: Vec<(SourceId, Vec<u8>)>,
}

impl Files {
    pub fn new(handles: Vec<Handle>) -> Self {
        let small: Vec<_> = handles.iter().filter(|handle| handle.blob.size() <= SMALL_FILE).collect();
        // If one cannot be read, reading each alone tells which.
        let fetched = if small.len() > 1 { fetch_together(&small).unwrap_or_default() } else { Vec::new() };
        Self { handles, fetched }
    }
}

fn fetch_together(files: &[&Handle]) -> Result<Vec<(SourceId, Vec<u8>)>> {
    let joined = BlobSource::open(&blob_of(&files.iter().map(|file| &file.blob).collect::<Array>())?)?;
    let (mut start, size) = (0, joined.size());
    joined.prefetch(0, size);
    let cut = |file: &&Handle| {
        let mut bytes = vec![0; file.blob.size() as usize];
        joined.read_at(start, &mut bytes)?;
        start += bytes.len() as u64;
        Ok((file.id, bytes))
    };
    files.iter().map(cut).collect()
}

impl Sources for Files {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        if let Some((_, bytes)) = self.fetched.iter().find(|(own, _)| *own == id) {
            return Ok(Box::new(Shared(bytes)));
        }
        let handle = self.handles.iter().find(|handle| handle.id == id);
        Ok(Box::new(BlobSource::open(&handle.ok_or_else(|| Error::unreadable("the file is closed"))?.blob)?))
    }
}
