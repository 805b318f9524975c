//! The job that hashes units as they are stored, so that a comparison can pass over those that
//! both builds have.

use std::hash::Hasher;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::units::{each_unit, sources_of};
use super::{Appetite, Job, Sources, Span};
use crate::bytes::{Error, Region, Result};
use crate::container::scan::{SourceId, Unit, UnitId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fingerprint {
    pub units: Vec<Unit>,
}

impl Job for Fingerprint {
    /// A unit that cannot be read gets no reply.
    type Reply = (UnitId, u64);

    fn sources(&self) -> Vec<SourceId> {
        sources_of(&self.units)
    }

    fn spans(&self) -> Vec<Span> {
        Appetite::All.spans(&self.units)
    }

    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(Self::Reply)) -> Result<()> {
        let mut buffer = Vec::new();
        each_unit(&self.units, sources, |unit, source| {
            if let Ok(hash) = source.and_then(|source| fingerprint(unit, source, &mut buffer)) {
                reply((unit.id.clone(), hash));
            }
        });
        Ok(())
    }

    fn is_batch(&self) -> bool {
        self.units.len() > 1
    }
}

/// Covers all that a reader is given: the bytes, and what the containers say about them.
fn fingerprint(unit: &Unit, source: Region<'_>, buffer: &mut Vec<u8>) -> Result<u64> {
    let child = &unit.child;
    let circumstances = (child.packing, child.expect, &child.hint, &child.parts);
    let mut hasher = XxHash64::default();
    hasher.write(&rmp_serde::to_vec(&circumstances).map_err(Error::unreadable)?);
    let stored = unit.stored(source)?;
    let piece_size = stored.best_read_size();
    for start in (0..stored.size()).step_by(piece_size as usize) {
        hasher.write(stored.clipped(start, piece_size).all_through(buffer)?);
    }
    Ok(hasher.finish())
}
