//! What the page and its workers send each other.
//!
//! Jobs and events travel as MessagePack, which keeps 64-bit numbers whole. After a job's events, the worker sends a
//! plain number: the bytes of memory that it now holds.

use js_sys::Uint8Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bytes::{Error, Result};
use crate::scan::SourceId;

/// A job, with a handle to each file that it reads.
#[derive(Serialize, Deserialize)]
pub struct Order {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub job: Uint8Array,
    pub sources: Vec<Handle>,
}

#[derive(Serialize, Deserialize)]
pub struct Handle {
    pub id: SourceId,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub blob: web_sys::Blob,
}

pub fn encode(message: &impl Serialize) -> Result<Uint8Array> {
    Ok(rmp_serde::to_vec_named(message).map_err(Error::unreadable)?.as_slice().into())
}

pub fn decode<T: DeserializeOwned>(bytes: &Uint8Array) -> Result<T> {
    let mismatch = |error| Error::unreadable(format_args!("the page and its worker differ; reload the page ({error})"));
    rmp_serde::from_slice(&bytes.to_vec()).map_err(mismatch)
}
