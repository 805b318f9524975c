//! The browser's side of things: files, workers and downloads. With `ui`, the only code that knows the browser.

pub mod address;
pub mod document;
pub mod download;
mod files;
mod hired;
pub mod input;
pub mod member;
pub mod pace;
mod pool;
mod protocol;
pub mod worker;

pub use pool::warm_up;

use web_sys::{Blob, RequestCache, RequestInit, Response};

use crate::bytes::{Error, Result};
use crate::js::{js_error, settled};

/// Gets a file, never from a cache without asking the server first.
pub async fn fetch(url: &str) -> Result<Blob> {
    let options = RequestInit::new();
    options.set_cache(RequestCache::NoCache);
    let request = settled::<Response>(gloo::utils::window().fetch_with_str_and_init(url, &options));
    // The browser does not tell which.
    let unreachable =
        |_| Error::unreadable(format_args!("{url} cannot be reached, or its host does not allow it (CORS)"));
    let response = request.await.map_err(unreachable)?;
    if !response.ok() {
        return Err(Error::unreadable(format_args!("{url}: the server answered {}", response.status())));
    }
    settled(response.blob().map_err(js_error)?).await
}

/// One blob of these parts, without copying those that are blobs already.
pub fn blob_of(parts: &js_sys::Array) -> Result<Blob> {
    Blob::new_with_blob_sequence(parts).map_err(js_error)
}

pub fn blob_of_bytes(bytes: &[u8]) -> Result<Blob> {
    blob_of(&js_sys::Array::of1(&js_sys::Uint8Array::from(bytes)))
}
