//! Reads GPU binaries: argument layouts, constant-buffer maps and capabilities, for AMD, NVIDIA,
//! Intel and SPIR-V.
//!
//! [`native::Opened`] reads files and folders on all cores. Its catalog has a row for each kernel,
//! and [`native::Opened::each_module`] gives the whole [`model`], one module at a time, however
//! large the input is.
//!
//! ```no_run
#![doc = include_str!("../examples/arguments.rs")]
//! ```

// Each module imports only from those above it. Those that parse untrusted bytes must not be able
// to panic.

// The vocabulary: text, bytes, the vendor-neutral model, and what is known about GPUs.
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod text;

#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod bytes;

#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod dump;

pub mod model;

pub mod arch;

// From bytes to the model.
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod format;

#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod container;

// From the model to answers, and from answers to text.
pub mod answers;

pub mod export;

// Dividing the work among workers.
pub mod session;

// The shells: the command, and the page with the JavaScript API.
#[cfg(not(target_family = "wasm"))]
pub mod native;

#[cfg(not(target_family = "wasm"))]
pub mod cli;

#[cfg(feature = "web")]
pub mod web;

#[cfg(feature = "web")]
pub mod ui;
