//! Taking one file out of an archive, so that it can be an input of its own.

use web_sys::Blob;

use super::input::Picked;
use super::pool::Pool;
use super::protocol::Handle;
use super::{blob_of, js_error};
use crate::bytes::Result;
use crate::bytes::unpack::{Codec, Packing};
use crate::container::Child;
use crate::job::Job;
use crate::model::Step;
use crate::scan::{Unit, UnitId};

/// What lies at the end of `path` in `file`.
pub async fn take_out(mut file: Blob, path: &[Step]) -> Result<Picked> {
    for (index, step) in path.iter().enumerate() {
        // Offsets count from the nearest unpacked data, so a plain layer on the way changes nothing.
        if let Some(codec) = step.compression.as_deref().and_then(Codec::named) {
            file = unpacked(file, step, codec).await?;
        } else if index + 1 == path.len() {
            let (start, end) = (step.offset as f64, (step.offset + step.size) as f64);
            file = file.slice_with_f64_and_f64(start, end).map_err(js_error)?;
        }
    }
    Ok(Picked::lone(path.last().map(|step| step.name.clone()).unwrap_or_default(), file))
}

async fn unpacked(blob: Blob, step: &Step, codec: Codec) -> Result<Blob> {
    let packing = Some(Packing::new(codec, step.unpacked_size));
    let child = Child { offset: step.offset, size: step.size, packing, ..Child::default() };
    let unit = Unit { id: UnitId { file: 0, places: Vec::new() }, source: 0, child, allowance: 0, companion: None };
    let (pieces, outcome) = Pool::bulk().unpack(&Job::Unpack(unit), vec![Handle { id: 0, blob }]).await;
    outcome.and_then(|()| blob_of(&pieces))
}
