//! What the page and its workers send each other.
//!
//! Both sides run the same wasm, so jobs and events need no field names. They travel as Borsh, which takes a fraction
//! of serde's code and time. A message holds any number of events. After the last, the worker sends a plain number: the bytes of memory that it holds.

use borsh::{BorshDeserialize, BorshSerialize};
use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};

use crate::bytes::{Error, Result};
use crate::job::Event;
use crate::scan::SourceId;

/// A job, with a handle to each file that it reads.
#[derive(Serialize, Deserialize)]
pub struct Order {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub job: Uint8Array,
    pub sources: Vec<Handle>,
    /// Each event is sent at once, so that a trap can be blamed on the right unit.
    pub is_careful: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Handle {
    pub id: SourceId,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub blob: web_sys::Blob,
}

/// What the page takes from a worker's messages.
pub enum Reply {
    Event(Event),
    /// Of a [`Job::Unpack`](crate::job::Job::Unpack). It comes as a blob, which the page need not copy.
    Piece(web_sys::Blob),
}

pub fn encode(message: &impl BorshSerialize) -> Result<Uint8Array> {
    Ok(borsh::to_vec(message).map_err(Error::unreadable)?.as_slice().into())
}

pub fn decode<T: BorshDeserialize>(bytes: &Uint8Array) -> Result<T> {
    borsh::from_slice(&bytes.to_vec()).map_err(Error::unreadable)
}
