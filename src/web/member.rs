//! Taking one file out of an archive, so that it can be an input of its own.

use web_sys::Blob;

use super::input::PickedInput;
use super::js::slice_of;
use super::workers::PageWorkers;
use crate::bytes::Result;
use crate::bytes::unpack::{Codec, Packing};
use crate::container::Child;
use crate::container::scan::{SourceId, Unit, UnitId};
use crate::model::Step;
use crate::session::driver::Workers;
use crate::session::jobs::Unpack;

/// The ids that the archive and the unpacked member have among the workers' sources.
const PACKED: SourceId = 0;
const UNPACKED: SourceId = 1;

/// What lies at the end of `path` in `file`.
pub async fn take_out(mut file: Blob, path: &[Step]) -> Result<PickedInput> {
    for (index, step) in path.iter().enumerate() {
        // Offsets count from the nearest unpacked data, so an uncompressed layer on the way changes
        // nothing.
        if let Some(codec) = step.compression.as_deref().and_then(Codec::named) {
            file = unpacked(file, step, codec).await?;
        } else if index + 1 == path.len() {
            let end = step.offset + step.size;
            file = slice_of(&file, step.offset, end)?;
        }
    }
    let name = path
        .last()
        .map(|step| step.name.clone())
        .unwrap_or_default();
    Ok(PickedInput::lone(name, file))
}

async fn unpacked(file: Blob, step: &Step, codec: Codec) -> Result<Blob> {
    let packing = Some(Packing::new(codec, step.unpacked_size));
    let child = Child {
        offset: step.offset,
        size: step.size,
        packing,
        ..Child::default()
    };
    let unit = Unit {
        id: UnitId::of_file(0),
        source: PACKED,
        child,
        unpack_allowance: 0,
        sidecar_files: Vec::new(),
        resumption: None,
    };
    let job = Unpack {
        unit,
        into: UNPACKED,
        skips_host_code: false,
    };
    let workers = PageWorkers::new(vec![file]);
    workers.run(&job, &mut drop).await?;
    workers.blob(job.into)
}
