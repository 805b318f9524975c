//! Changes to a module, from bytes to bytes. They go through the raw layers, since the model drops what it does not show.

use serde::{Deserialize, Serialize};

use crate::bytes::{Region, Result};
use crate::model::Module;

/// What to make of one module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Rewrite {
    /// The module itself, unpacked.
    Copy,
}

impl Rewrite {
    pub fn apply(&self, _module: &Module, data: Region<'_>) -> Result<Vec<u8>> {
        match self {
            Self::Copy => Ok(data.all()?.to_vec()),
        }
    }
}
