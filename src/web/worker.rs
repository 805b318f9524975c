//! Inside a worker: run each job that the page sends.

use borsh::BorshSerialize;
use js_sys::{Array, Uint8Array, WebAssembly};
use wasm_bindgen::{JsCast, JsError, JsValue};
use web_sys::DedicatedWorkerGlobalScope;

use super::files::Files;
use super::protocol::{Order, decode};
use crate::job::{self, Event};

/// A message costs the page as much as a hundred rows do, so events gather until they have this size.
const MESSAGE_SIZE: usize = 256 << 10;

/// An error thrown from here reaches the page as the worker's `error` event, as a trap does.
pub fn serve(order: JsValue) -> Result<(), JsValue> {
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let Order { job, sources, is_careful } = serde_wasm_bindgen::from_value(order)?;
    let (mut pending, mut outcome) = (Vec::new(), Ok(()));
    let post = |pending: &mut Vec<u8>| {
        let bytes = Uint8Array::from(pending.as_slice());
        pending.clear();
        scope.post_message_with_transfer(&bytes, &Array::of1(&bytes.buffer()))
    };
    job::run(&decode(&job).map_err(JsError::from)?, &Files::new(sources), &mut |event| {
        let mut sent = event.serialize(&mut pending).map_err(|error| JsError::from(error).into());
        // Idle workers wait for what is found.
        if is_careful || pending.len() > MESSAGE_SIZE || matches!(event, Event::Found(_)) {
            sent = sent.and_then(|()| post(&mut pending));
        }
        outcome = std::mem::replace(&mut outcome, Ok(())).and(sent);
    });
    outcome.and_then(|()| post(&mut pending))?;
    let memory = wasm_bindgen::memory().unchecked_into::<WebAssembly::Memory>().buffer();
    scope.post_message(&memory.unchecked_into::<js_sys::ArrayBuffer>().byte_length().into())
}
