//! Inside a web worker: running each job that the page sends.

use js_sys::{Array, ArrayBuffer, WebAssembly};
use rustc_hash::FxHashMap;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, FileReaderSync};

use super::js::{blob_of, blob_of_bytes, js_error, slice_of};
use super::protocol::{self, JobMessage, ReplyBatch, SourceBlob, WorkerMessage};
use super::source::BlobSource;
use crate::bytes::{Error, ErrorKind, Result, Shared, Source};
use crate::container::scan::SourceId;
use crate::session::jobs::{AnyJob, Job, JobRunner, Sources};

/// A message costs the page as much as a hundred rows do, so replies are gathered until they have
/// this size.
const MESSAGE_BYTES: usize = 256 << 10;
/// A job's files up to this size are fetched in one read, which costs half as much as a read for
/// each.
const SMALL_FILE_BYTES: f64 = 256.0 * 1024.0;
const NO_ROOM: &str = "the browser has no room for more unpacked data, which a private window \
    limits to about 2 GB; use a normal window or the command, or unpack the file and drop its folder";

/// Runs the job in one message from the page.
///
/// An error that is thrown from here reaches the page as the worker's `error` event, as a trap
/// does.
pub fn serve(message: JsValue) -> Result<()> {
    let message: JobMessage = protocol::from_js(message)?;
    let job: AnyJob = protocol::decode(&message.job)?;
    let outcome = job.run_with(PostingRunner {
        files: JobFiles::new(message.sources),
        sends_each_reply: message.sends_each_reply,
    });
    let memory: WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
    let buffer: ArrayBuffer = memory.buffer().unchecked_into();
    let memory_bytes = buffer.byte_length();
    post(&WorkerMessage::Finished {
        outcome: protocol::encode(&outcome)?,
        memory_bytes,
    })
}

/// Runs a job and posts its replies to the page.
struct PostingRunner {
    files: JobFiles,
    sends_each_reply: bool,
}

impl JobRunner for PostingRunner {
    type Output = Result<()>;

    fn run<J: Job>(self, job: J) -> Result<()> {
        let mut unsent = ReplyBatch::default();
        let mut send = |reply: J::Reply| -> Result<()> {
            unsent.push(&reply)?;
            if self.sends_each_reply || J::is_urgent(&reply) || unsent.size() > MESSAGE_BYTES {
                post_replies(&mut unsent)?;
            }
            Ok(())
        };
        let mut sending = Ok(());
        let outcome = job.run(&self.files, &mut |reply| {
            if sending.is_ok() {
                sending = send(reply);
            }
        });
        sending?;
        post_replies(&mut unsent)?;
        outcome
    }
}

fn post_replies(unsent: &mut ReplyBatch) -> Result<()> {
    if unsent.size() == 0 {
        return Ok(());
    }
    post(&WorkerMessage::Replies(unsent.take()?))
}

fn post(message: &WorkerMessage) -> Result<()> {
    let transferred = match message {
        WorkerMessage::Replies(bytes) => Array::of1(&bytes.buffer()),
        WorkerMessage::Append(_) | WorkerMessage::Finished { .. } => Array::new(),
    };
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope
        .post_message_with_transfer(&protocol::to_js(message)?, &transferred)
        .map_err(js_error)
}

/// The files that came with one job.
struct JobFiles {
    blobs: Vec<SourceBlob>,
    small_files: FxHashMap<SourceId, Vec<u8>>,
}

impl JobFiles {
    fn new(blobs: Vec<SourceBlob>) -> Self {
        let small: Vec<_> = blobs
            .iter()
            .filter(|file| file.blob.size() <= SMALL_FILE_BYTES)
            .collect();
        // If the joint read fails, reading each file alone tells which one is at fault.
        let small_files = if small.len() > 1 {
            read_together(&small).unwrap_or_default()
        } else {
            FxHashMap::default()
        };
        Self { blobs, small_files }
    }
}

fn read_together(files: &[&SourceBlob]) -> Result<FxHashMap<SourceId, Vec<u8>>> {
    let blobs: Array = files.iter().map(|file| &file.blob).collect();
    let joined = BlobSource::open(&blob_of(&blobs)?)?;
    joined.prefetch(0, joined.size());
    let mut contents = FxHashMap::default();
    let mut offset = 0;
    for file in files {
        let mut bytes = vec![0; file.blob.size() as usize];
        joined.read_at(offset, &mut bytes)?;
        offset += bytes.len() as u64;
        contents.insert(file.id, bytes);
    }
    Ok(contents)
}

impl Sources for JobFiles {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        if let Some(bytes) = self.small_files.get(&id) {
            return Ok(Box::new(Shared(bytes)));
        }
        match self.blobs.iter().find(|file| file.id == id) {
            Some(file) => Ok(Box::new(BlobSource::open(&file.blob)?)),
            None => Err(Error::unreadable("the file is closed")),
        }
    }

    fn append(&self, id: SourceId, bytes: &[u8]) -> Result<()> {
        let blob = blob_of_bytes(bytes)?;
        // A browser that has no room still gives a blob, which only fails when it is read.
        let first_byte = slice_of(&blob, 0, 1)?;
        let reader = FileReaderSync::new().map_err(js_error)?;
        if reader.read_as_array_buffer(&first_byte).is_err() {
            return Err(Error::new(ErrorKind::Limit, NO_ROOM));
        }
        post(&WorkerMessage::Append(SourceBlob { id, blob }))
    }
}
