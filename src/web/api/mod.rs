//! The JavaScript API: the same session and driver as the page's, run in the caller's thread.
//!
//! Damage is not thrown: it is in each answer's diagnostics.

mod input;
mod node;
mod questions;
mod report;

use serde::de::DeserializeOwned;
use wasm_bindgen::JsValue;

pub use self::node::{FileSystem, use_node};
pub use self::questions::{diff, findings, runs_on, size};
pub use self::report::inspect;
use crate::bytes::{Error, Result};

fn options_from<T: DeserializeOwned + Default>(options: JsValue) -> Result<T> {
    // `inputs.map(inspect)` passes an index here.
    if !options.is_object() {
        return Ok(T::default());
    }
    serde_wasm_bindgen::from_value(options)
        .map_err(|error| Error::usage(error).context("the options"))
}
