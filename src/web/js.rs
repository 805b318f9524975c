//! Calls into JavaScript that the rest of this module shares: promises, errors, blobs and `fetch`.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Blob, ReadableStreamByobReader, ReadableStreamReadResult, RequestCache,
    RequestInit, Response,
};

use crate::bytes::{Error, Result};

/// Ends its request when it is dropped. A browser would otherwise download all of a file that
/// nobody waits for any more.
struct Request(AbortController);

impl Drop for Request {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Gets a file, never from a cache without asking the server first.
pub async fn fetch(url: &str) -> Result<Blob> {
    let running = Request(AbortController::new().map_err(js_error)?);
    let options = RequestInit::new();
    options.set_signal(Some(&running.0.signal()));
    options.set_cache(RequestCache::NoCache);
    let request = gloo::utils::window().fetch_with_str_and_init(url, &options);
    let Ok(response) = await_promise::<Response>(request).await else {
        // The browser does not tell which of the two it was.
        return Err(Error::unreadable(format_args!(
            "{url} cannot be reached, or its host does not allow it (CORS)"
        )));
    };
    if !response.ok() {
        let status = response.status();
        return Err(Error::unreadable(format_args!(
            "{url}: the server answered {status}"
        )));
    }
    await_promise(response.blob().map_err(js_error)?).await
}

/// One blob of these parts, without copying those that are blobs already.
pub fn blob_of(parts: &js_sys::Array) -> Result<Blob> {
    Blob::new_with_blob_sequence(parts).map_err(js_error)
}

#[wasm_bindgen]
extern "C" {
    /// The array holds a view of the wasm memory, which is good until that next grows.
    #[wasm_bindgen(js_namespace = Array, js_name = of)]
    fn array_of_view(bytes: &[u8]) -> js_sys::Array;
}

pub fn blob_of_bytes(bytes: &[u8]) -> Result<Blob> {
    blob_of(&array_of_view(bytes))
}

/// Fills `buffer` with all of the blob, through one small array that is used again and again. That
/// takes half the time of any other way. A browser without byte streams gives an error.
pub async fn read_into(blob: &Blob, mut buffer: &mut [u8]) -> Result<()> {
    const ARRAY_BYTES: u32 = 512 << 10;
    // Chromium collects a stream that only a waiting read refers to, so the reader is held here.
    let reader = ReadableStreamByobReader::new(&blob.stream()).map_err(js_error)?;
    let mut array = Uint8Array::new_with_length(ARRAY_BYTES.min(buffer.len() as u32));
    while !buffer.is_empty() {
        let read = reader.read_with_array_buffer_view(&array);
        let result: ReadableStreamReadResult = await_promise(read).await?;
        if result.get_done() == Some(true) {
            return Err(Error::unreadable("the file ends early"));
        }
        let piece: Uint8Array = result.get_value().unchecked_into();
        let (filled, rest) = buffer.split_at_mut(piece.length() as usize);
        piece.copy_to(filled);
        buffer = rest;
        array = Uint8Array::new(&piece.buffer());
    }
    Ok(())
}

/// The bytes from `start` up to `end`, without a copy.
pub fn slice_of(blob: &Blob, start: u64, end: u64) -> Result<Blob> {
    blob.slice_with_f64_and_f64(start as f64, end as f64)
        .map_err(js_error)
}

/// Turns something that JavaScript threw into our error.
pub fn js_error(thrown: JsValue) -> Error {
    match thrown.dyn_ref::<js_sys::Error>() {
        Some(error) if error.name() == "NotReadableError" || error.name() == "NotFoundError" => {
            Error::unreadable("the file was changed or removed after it was opened; open it again")
        }
        Some(error) => Error::unreadable(String::from(error.message())),
        None => Error::unreadable(format_args!("{thrown:?}")),
    }
}

/// The promise's value, which is taken to be a `T` without a check.
pub async fn await_promise<T: JsCast>(promise: impl Into<JsValue>) -> Result<T> {
    let promise: js_sys::Promise = promise.into().unchecked_into();
    let value = JsFuture::from(promise).await.map_err(js_error)?;
    Ok(value.unchecked_into())
}

/// A blob that the browser holds itself, and so stays as it is when the file on the disk changes.
/// Its bytes never enter wasm memory.
pub async fn copy_of(blob: &Blob) -> Result<Blob> {
    let buffer: JsValue = await_promise(blob.array_buffer()).await?;
    blob_of(&js_sys::Array::of1(&buffer))
}

/// Reads all of a small blob.
pub async fn bytes_of(blob: &Blob) -> Result<Vec<u8>> {
    let buffer: JsValue = await_promise(blob.array_buffer()).await?;
    Ok(Uint8Array::new(&buffer).to_vec())
}
