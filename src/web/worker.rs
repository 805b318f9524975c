//! Inside a worker: run each job that the page sends.

use borsh::BorshSerialize;
use js_sys::{Array, Uint8Array, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

use super::files::Files;
use super::protocol::{Order, decode};
use super::{blob_of_bytes, js_error};
use crate::bytes::Result;
use crate::job::{self, Event, Job};

/// A message costs the page as much as a hundred rows do, so events gather until they have this size.
const MESSAGE_SIZE: usize = 256 << 10;

struct Outbox {
    scope: DedicatedWorkerGlobalScope,
    pending: Vec<u8>,
}

impl Outbox {
    fn add(&mut self, event: &Event, is_urgent: bool) -> Result<()> {
        event.serialize(&mut self.pending)?;
        if is_urgent || self.pending.len() > MESSAGE_SIZE { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let bytes = Uint8Array::from(self.pending.as_slice());
        self.pending.clear();
        self.scope.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer())).map_err(js_error)
    }

    fn post(&self, message: &JsValue) -> Result<()> {
        self.scope.post_message(message).map_err(js_error)
    }
}

/// An error thrown from here reaches the page as the worker's `error` event, as a trap does.
pub fn serve(order: JsValue) -> Result<()> {
    let Order { job, sources, is_careful } = serde_wasm_bindgen::from_value(order).map_err(|it| js_error(it.into()))?;
    let job: Job = decode(&job)?;
    let (mut outbox, mut outcome) = (Outbox { scope: js_sys::global().unchecked_into(), pending: Vec::new() }, Ok(()));
    job::run(&job, &Files::new(sources), &mut |event| {
        let sent = match (&job, &event) {
            (Job::Unpack(_), Event::Bytes(bytes)) => blob_of_bytes(bytes).and_then(|piece| outbox.post(&piece)),
            // Idle workers wait for what is found.
            _ => outbox.add(&event, is_careful || matches!(event, Event::Found(_))),
        };
        if sent.is_err() {
            outcome = sent;
        }
    });
    outcome.and_then(|()| outbox.flush())?;
    let memory = wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>().buffer();
    outbox.post(&memory.unchecked_into::<js_sys::ArrayBuffer>().byte_length().into())
}
