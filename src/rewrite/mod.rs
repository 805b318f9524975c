//! Changes to a module, from bytes to bytes. They go through the raw layers, since the model drops what it does not show.

mod metadata;

use serde::{Deserialize, Serialize};

use crate::bytes::{Region, Result};
use crate::model::Module;

/// What to make of one module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rewrite {
    /// The module itself, unpacked.
    Copy,
    /// An AMD code object's MessagePack notes, as a JSON array with one object for each.
    ReadMetadata,
    /// The code object with the notes of this JSON text.
    SetMetadata(String),
}

impl Rewrite {
    pub fn apply(&self, module: &Module, data: Region<'_>) -> Result<Vec<u8>> {
        match self {
            Self::Copy => Ok(data.all()?.to_vec()),
            Self::ReadMetadata => metadata::read(module, data.all()?).map(String::into_bytes),
            Self::SetMetadata(json) => metadata::write(module, data.all()?, json),
        }
    }
}
