//! The blobs of one input: its files, and the data that is unpacked from them.

use gloo::timers::callback::Timeout;
use js_sys::{Array, ArrayBuffer};
use rustc_hash::FxHashMap;
use web_sys::Blob;

use super::js::blob_of;
use super::pool::Pool;
use crate::bytes::{Error, Result};
use crate::container::scan::SourceId;

/// Less unpacked data than this can wait for the browser's next collection of garbage.
const WORTH_RELEASING_BYTES: f64 = (32 << 20) as f64;
/// V8 collects its garbage when this much is newly held outside its heap. The pages are never
/// touched, so they cost no memory.
const COLLECTOR_BAIT_BYTES: u32 = 256 << 20;

pub struct Blobs {
    /// A file has one part. Unpacked data has many, which are joined when it is first read.
    parts: FxHashMap<SourceId, Vec<Blob>>,
    unpacked_bytes: f64,
}

impl Blobs {
    /// The files are the first sources.
    pub fn new(files: Vec<Blob>) -> Self {
        Self {
            parts: files
                .into_iter()
                .map(|file| vec![file])
                .enumerate()
                .collect(),
            unpacked_bytes: 0.0,
        }
    }

    pub fn get(&mut self, id: SourceId) -> Result<Blob> {
        let parts = self.parts.get_mut(&id);
        let parts = parts.ok_or_else(|| Error::unreadable("the file is closed"))?;
        if parts.len() > 1 {
            *parts = vec![blob_of(&parts.iter().collect::<Array>())?];
        }
        Ok(parts[0].clone())
    }

    pub fn add_missing(&mut self, other: &Self) {
        for (&id, parts) in &other.parts {
            self.parts.entry(id).or_insert_with(|| parts.clone());
        }
    }

    pub fn append(&mut self, id: SourceId, part: Blob) {
        self.unpacked_bytes += part.size();
        self.parts.entry(id).or_default().push(part);
    }

    pub fn discard(&mut self, id: SourceId) {
        let parts = self.parts.remove(&id).unwrap_or_default();
        let bytes = parts.iter().map(Blob::size).sum();
        self.unpacked_bytes -= bytes;
        release(bytes);
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        release(self.unpacked_bytes);
    }
}

/// A blob cannot be closed. The browser's own process keeps its bytes until the page and each
/// worker have collected their handles, and those look too small to be worth collecting.
fn release(bytes: f64) {
    if bytes < WORTH_RELEASING_BYTES {
        return;
    }
    Pool::bulk().end_idle_workers();
    Pool::clicks().end_idle_workers();
    // By then, the caller has let go of the handles.
    Timeout::new(0, || {
        ArrayBuffer::new(COLLECTOR_BAIT_BYTES);
        ArrayBuffer::new(COLLECTOR_BAIT_BYTES);
    })
    .forget();
}
