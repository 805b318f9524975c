//! Text made from the model, written piece by piece so that no whole report is ever held.

pub mod comparison;
pub mod csv;
mod document;
pub mod file_name;
pub mod findings;
pub mod host;
mod json;
mod layout;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod link;
pub mod markdown;
pub mod pipeline;
pub mod runs_on;
pub mod size;
pub mod struct_check;
pub mod svg;
pub mod table;
pub mod values;

pub use document::{DocumentWriter, Export, ExportKind};
