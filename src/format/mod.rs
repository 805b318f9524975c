//! One reader for each format of the report: a raw layer in the vendor's words, and its mapping to the model.

pub mod amdgpu;
pub mod amdhsa;
pub(crate) mod amdil;
mod amdpal;
mod bitcode;
mod context;
mod cubin;
mod cuda;
pub mod dwarf;
mod intel;
pub mod msgpack;
mod names;
mod parameters;
pub mod patchtokens;
mod ptx;
pub(crate) mod spirv;
pub mod variables;
pub mod yaml;
mod yaml_input;
pub mod zebin;

pub use context::{Context, Depth};

use crate::bytes::{Region, Result};
use crate::model::{Format, Module};

pub struct FormatReader {
    pub format: Format,
    /// Decides by content. `head` is the first 4 KiB of the data, or all of it if that is less.
    pub matches: fn(head: &[u8], data: Region<'_>) -> bool,
    /// The scan fills in the module's format, place and sizes, and the container's target if the module has none.
    pub read: fn(Region<'_>, &mut Context<'_>) -> Result<Module>,
}

/// Tried in order.
pub const FORMATS: &[FormatReader] = &[
    // Binary formats with a magic number.
    amdhsa::READER,
    amdpal::READER,
    cubin::READER,
    zebin::READER,
    patchtokens::READER,
    spirv::READER,
    bitcode::READER,
    // Text.
    ptx::READER,
    // Last, as two of its flavors have no magic number.
    amdil::READER,
];
