//! Inside a web worker: the files that came with one job, and the data that it unpacks.

use std::cell::{Cell, RefCell};

use js_sys::Array;
use wasm_bindgen::JsCast;
use web_sys::{Blob, FileReaderSync};

use super::js::{blob_of, blob_of_bytes, js_error, read_into, slice_of};
use super::protocol::{SourceBlob, WorkerMessage};
use super::source::BlobSource;
use super::worker::post;
use crate::bytes::{Error, ErrorKind, Fetched, Piece, Result, Source};
use crate::container::scan::SourceId;
use crate::session::jobs::{MOST_FETCHED_BYTES, Sources, Span};

/// A blob of this size costs a third less for each byte than one of 4 MiB.
const BLOB_BYTES: usize = 16 << 20;
const NO_ROOM: &str = "the browser has no room for more unpacked data, which a private window \
    limits to about 2 GB; use a normal window or the command, or unpack the file and drop its folder";

thread_local! {
    /// Passed from one job to the next, since fresh pages cost more than reading does.
    static SPARE_BUFFER: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub struct JobFiles {
    blobs: Vec<SourceBlob>,
    /// The spans that lie end to end at the start of `buffer`.
    fetched: Vec<Span>,
    buffer: Vec<u8>,
    unsent: RefCell<Unsent>,
    zeros: RefCell<Option<Blob>>,
}

/// Unpacked bytes that have not yet gone to the page.
#[derive(Default)]
struct Unsent {
    source: SourceId,
    bytes: Vec<u8>,
}

impl JobFiles {
    /// Reads the spans in one go. What that does not get is read later, piece by piece.
    pub async fn fetch(blobs: Vec<SourceBlob>, mut spans: Vec<Span>) -> Self {
        let mut files = Self {
            blobs,
            fetched: Vec::new(),
            buffer: SPARE_BUFFER.take(),
            unsent: RefCell::default(),
            zeros: RefCell::default(),
        };
        let mut total = 0;
        spans.retain(|span| {
            let fits = total + span.size() <= MOST_FETCHED_BYTES;
            total += if fits { span.size() } else { 0 };
            fits
        });
        if total > 0 && files.read(&spans, total as usize).await.is_ok() {
            files.fetched = spans;
        }
        files
    }

    async fn read(&mut self, spans: &[Span], total: usize) -> Result<()> {
        let slices = Array::new();
        for span in spans {
            let blob = self.blob(span.source)?;
            let is_whole = span.start == 0 && span.end as f64 == blob.size();
            // Each slice costs a call to the browser's own process.
            let slice = if is_whole {
                blob.clone()
            } else {
                slice_of(blob, span.start, span.end)?
            };
            slices.push(&slice);
        }
        if self.buffer.len() < total {
            self.buffer = Vec::new();
            self.buffer = vec![0; total.next_power_of_two().min(MOST_FETCHED_BYTES as usize)];
        }
        let joined = match slices.length() {
            1 => slices.get(0).unchecked_into(),
            _ => blob_of(&slices)?,
        };
        read_into(&joined, &mut self.buffer[..total]).await
    }

    fn blob(&self, id: SourceId) -> Result<&Blob> {
        let file = self.blobs.iter().find(|file| file.id == id);
        let file = file.ok_or_else(|| Error::unreadable("the file is closed"))?;
        Ok(&file.blob)
    }

    fn pieces_of(&self, id: SourceId) -> Vec<Piece<'_>> {
        let mut pieces = Vec::new();
        let mut rest = self.buffer.as_slice();
        for span in &self.fetched {
            let (bytes, after) = rest.split_at(span.size() as usize);
            rest = after;
            if span.source == id {
                let start = span.start;
                pieces.push(Piece { start, bytes });
            }
        }
        pieces
    }

    /// Sends the page what has been appended.
    pub fn flush(&self) -> Result<()> {
        let mut unsent = self.unsent.borrow_mut();
        if unsent.bytes.is_empty() {
            return Ok(());
        }
        let blob = blob_of_bytes(&unsent.bytes)?;
        unsent.bytes.clear();
        // A browser that has no room still gives a blob, which only fails when it is read.
        let first_byte = slice_of(&blob, 0, 1)?;
        let reader = FileReaderSync::new().map_err(js_error)?;
        if reader.read_as_array_buffer(&first_byte).is_err() {
            return Err(Error::new(ErrorKind::Limit, NO_ROOM));
        }
        let id = unsent.source;
        post(&WorkerMessage::Append(SourceBlob { id, blob }))
    }
}

impl Drop for JobFiles {
    fn drop(&mut self) {
        SPARE_BUFFER.set(std::mem::take(&mut self.buffer));
    }
}

impl Sources for JobFiles {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        Ok(Box::new(Fetched {
            source: BlobSource::open(self.blob(id)?)?,
            pieces: self.pieces_of(id),
        }))
    }

    fn append(&self, id: SourceId, bytes: &[u8]) -> Result<()> {
        if self.unsent.borrow().bytes.len() + bytes.len() > BLOB_BYTES {
            self.flush()?;
        }
        let mut unsent = self.unsent.borrow_mut();
        let room = BLOB_BYTES - unsent.bytes.len();
        unsent.source = id;
        unsent.bytes.reserve_exact(room);
        unsent.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// One blob stands for every run of zeros of its size.
    fn append_zeros(&self, id: SourceId, count: usize) -> Result<()> {
        self.flush()?;
        let known = self.zeros.borrow().clone();
        let blob = match known.filter(|zeros| zeros.size() == count as f64) {
            Some(zeros) => zeros,
            None => blob_of_bytes(&vec![0; count])?,
        };
        self.zeros.replace(Some(blob.clone()));
        post(&WorkerMessage::Append(SourceBlob { id, blob }))
    }
}
