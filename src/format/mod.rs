//! One reader for each format of the report: a raw layer in the vendor's words, and its mapping to
//! the model.

pub mod amdgpu;
pub mod amdhsa;
pub(crate) mod amdil;
mod amdpal;
mod bitcode;
mod code;
mod context;
mod cubin;
mod cuda;
pub mod declarations;
mod directx;
pub mod dwarf;
mod explain;
pub mod host_types;
mod intel;
pub mod msgpack;
pub mod names;
mod older_report;
mod options;
pub mod parameters;
pub mod patchtokens;
mod ptx;
pub mod rewrite;
pub(crate) mod spirv;
mod table;
mod tile_ir;
pub mod triton;
pub mod variables;
pub mod yaml;
pub mod zebin;

pub use context::Context;
pub use explain::Explainer;
pub use options::ReadOptions;
pub use table::{FormatFacts, Loader, Measure, Recognition, Signature};
