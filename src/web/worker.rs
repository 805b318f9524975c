//! Inside a worker: run each job that the page sends.

use js_sys::{Array, Uint8Array, WebAssembly};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

use super::protocol::{Handle, Order, decode, encode};
use super::source::BlobSource;
use crate::bytes::{Error, Result, Source};
use crate::job::{self, Event, Sources};
use crate::scan::SourceId;

impl Sources for Vec<Handle> {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        let handle =
            self.iter().find(|handle| handle.id == id).ok_or_else(|| Error::unreadable("the file is closed"))?;
        Ok(Box::new(BlobSource::open(&handle.blob)?))
    }
}

/// An error thrown from here reaches the page as the worker's `error` event, as a trap does.
pub fn serve(order: JsValue) -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let Order { job, sources } = serde_wasm_bindgen::from_value(order)?;
    let mut outcome = Ok(());
    let mut emit = |event: Event| {
        let post = |bytes: Uint8Array| scope.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()));
        if let Err(error) = encode(&event).map_err(|error| error.to_string().into()).and_then(post) {
            outcome = Err(error);
        }
    };
    match decode(&job) {
        Ok(job) => job::run(&job, &sources, &mut emit),
        Err(error) => emit(Event::Failed(error)),
    }
    outcome?;
    let memory = wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>().buffer();
    scope.post_message(&memory.unchecked_into::<js_sys::ArrayBuffer>().byte_length().into())
}
