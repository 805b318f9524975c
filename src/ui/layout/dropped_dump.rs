//! Dumps that come as files. One that is dropped anywhere on the page goes to the layout on view,
//! and does not take the place of the open input.

use yew::prelude::*;

use crate::bytes::{Error, Result, limits};
use crate::container::is_recognised;
use crate::dump::Dump;
use crate::ui::drafts::Drafts;
use crate::ui::state::Ptr;
use crate::web::bytes_of;
use crate::web::input::PickedInput;

/// The key under which the drafts offer the [`DumpTaker`].
pub const TAKER: &str = "taker of dumps";
/// Outside the box, a larger file is an input. This holds any constant buffer, also as text.
const LARGEST_STRAY_BYTES: f64 = (1 << 20) as f64;

pub struct DumpFile {
    pub name: String,
    pub data: Vec<u8>,
}

/// The layout on view.
pub struct DumpTaker {
    /// Its box for a dump is shown.
    pub is_open: bool,
    pub size: Option<u64>,
    pub ondump: Callback<Ptr<DumpFile>>,
}

pub async fn read_file(picked: &PickedInput) -> Result<DumpFile> {
    let [(name, file)] = picked.files.as_slice() else {
        return Err(Error::usage("a dump is one file"));
    };
    limits::DUMP_BYTES.check(file.size() as u64)?;
    Ok(DumpFile {
        name: name.clone(),
        data: bytes_of(file).await?,
    })
}

/// Hands the input to the layout on view if it is a dump, and tells whether it was one.
pub async fn take_as_dump(drafts: &Drafts, picked: &PickedInput) -> bool {
    let taker = || drafts.offered::<DumpTaker>(TAKER);
    let is_small = |(_, file): &(_, web_sys::Blob)| file.size() <= LARGEST_STRAY_BYTES;
    if taker().is_none() || picked.is_collection || !picked.files.iter().all(is_small) {
        return false;
    }
    let Ok(file) = read_file(picked).await else {
        return false;
    };
    // The view may have changed during the reading.
    let (Some(taker), Ok(dump)) = (taker(), Dump::read(&file.data, None)) else {
        return false;
    };
    // Any file can be read as raw bytes, so those need more evidence.
    let is_expected = taker.is_open || taker.size == Some(dump.bytes.len() as u64);
    let is_dump = !is_recognised(&file.data) && (is_expected || !dump.is_raw);
    if is_dump {
        taker.ondump.emit(Ptr::new(file));
    }
    is_dump
}
