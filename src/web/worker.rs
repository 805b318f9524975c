//! Inside a web worker: running each job that the page sends.

use js_sys::{Array, ArrayBuffer, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

use super::job_files::JobFiles;
use super::js::js_error;
use super::protocol::{self, JobMessage, ReplyBatch, WorkerMessage};
use crate::bytes::Result;
use crate::session::jobs::{AnyJob, Job, JobRunner};

/// A message costs the page as much as a hundred rows do, so replies are gathered until they have
/// this size.
const MESSAGE_BYTES: usize = 256 << 10;

/// Runs the job in one message from the page.
///
/// An error that is thrown from here reaches the page as the worker's `error` event, as a trap
/// does.
pub async fn serve(message: JsValue) -> Result<()> {
    let message: JobMessage = protocol::from_js(message)?;
    let job: AnyJob = protocol::decode(&message.job)?;
    let files = JobFiles::fetch(message.sources, job.spans()).await;
    let outcome = job.run_with(PostingRunner {
        files,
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
        self.files.flush()?;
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

pub(super) fn post(message: &WorkerMessage) -> Result<()> {
    let transferred = match message {
        WorkerMessage::Replies(bytes) => Array::of1(&bytes.buffer()),
        WorkerMessage::Append(_) | WorkerMessage::Finished { .. } => Array::new(),
    };
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    scope
        .post_message_with_transfer(&protocol::to_js(message)?, &transferred)
        .map_err(js_error)
}
