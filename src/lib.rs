//! Reads GPU binaries: argument layouts, constant-buffer maps and capabilities, for AMD, NVIDIA, Intel and SPIR-V.

//!
//! [`native::Opened`] reads files and folders on all cores. Its catalog has a row for each kernel, and
//! [`native::Opened::each_module`] gives the whole [`model`], one module at a time, however large the input is.
//!
//! ```no_run
#![doc = include_str!("../examples/arguments.rs")]
//! ```

pub mod analysis;
pub mod arch;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod bytes;
pub mod catalog;
#[cfg(not(target_family = "wasm"))]
pub mod cli;
pub mod compare;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod container;
pub mod export;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod format;
pub mod job;
#[cfg(feature = "api")]
pub mod js;
pub mod model;
#[cfg(not(target_family = "wasm"))]
pub mod native;
mod order;
pub mod predict;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod rewrite;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod scan;
pub mod session;
pub mod struct_check;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod text;
#[cfg(feature = "web")]
pub mod ui;
#[cfg(feature = "web")]
pub mod web;
