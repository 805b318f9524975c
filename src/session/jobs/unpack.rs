//! The job that decompresses a large file into a source of its own, which can then be read in
//! ranges.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Job, Query, Sources};
use crate::bytes::{Error, Region, Result};
use crate::container::scan::{SourceId, Unit};
use crate::container::{holds_only_host_code, host_code};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unpack {
    pub unit: Unit,
    /// The source to make.
    pub into: SourceId,
    /// Store zeros in place of the CPU's code, which is much of a library and is never read. Only
    /// the section table, at the file's end, can [confirm](ConfirmHostCode) where that lies.
    pub skips_host_code: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct UnpackedPiece {
    pub size: u64,
    /// Zeros were stored in its place.
    pub is_skipped: bool,
}

impl Job for Unpack {
    type Reply = UnpackedPiece;

    fn sources(&self) -> Vec<SourceId> {
        vec![self.unit.source]
    }

    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(UnpackedPiece)) -> Result<()> {
        let Some(packing) = self.unit.child.packing else {
            return Err(Error::unsupported("the data is not compressed"));
        };
        let source = sources.open(self.unit.source)?;
        let mut offset = 0;
        let mut code = 0..0;
        let mut store = |piece: &[u8]| {
            if offset == 0 && self.skips_host_code {
                code = host_code(piece).unwrap_or_default();
            }
            let size = piece.len() as u64;
            let is_skipped = code.contains(&offset) && offset + size <= code.end;
            if is_skipped {
                sources.append_zeros(self.into, piece.len())?;
            } else {
                sources.append(self.into, piece)?;
            }
            offset += size;
            reply(UnpackedPiece { size, is_skipped });
            Ok(())
        };
        Region::of_source(&*source, |whole| {
            packing.stream(self.unit.stored(whole)?, &mut store)
        })
    }
}

/// Tells whether the range that an [`Unpack`] job has skipped held nothing but the CPU's code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ConfirmHostCode {
    pub source: SourceId,
    pub range: Range<u64>,
}

impl Query for ConfirmHostCode {
    type Answer = bool;

    fn sources(&self) -> Vec<SourceId> {
        vec![self.source]
    }

    fn answer(&self, sources: &dyn Sources) -> Result<bool> {
        let source = sources.open(self.source)?;
        Ok(Region::of_source(&*source, |data| {
            holds_only_host_code(data, &self.range)
        }))
    }
}
