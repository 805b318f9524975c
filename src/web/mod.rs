//! The browser's side of things: files, workers, downloads and the JavaScript API. Only this module
//! and `ui` know the browser.

pub mod address;
pub mod api;
pub mod blob_writer;
mod blobs;
pub mod comparing;
pub mod document;
pub mod download;
pub mod input;
mod job_files;
mod js;
pub mod member;
pub mod pace;
mod pool;
mod protocol;
mod source;
pub mod worker;
mod worker_handle;
mod workers;

pub use js::{blob_of_bytes, bytes_of, fetch, slice_of};
pub use workers::warm_up;

/// Wasm cannot unwind, so the console is the only place for a panic's message.
pub fn log_panics() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into())
    }));
}
