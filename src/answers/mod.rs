//! Plain functions from the model to answers, the same for every vendor. They return data, and the
//! shells show it.

// About one kernel or buffer.
pub mod block;
pub mod extent;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod filter;
pub mod findings;
pub mod layout;
pub mod named_layout;
pub mod naming;
pub mod occupancy;
pub mod outline;
pub mod portability;
pub mod row;
pub mod values;
pub mod vulkan;
pub mod workgroup;

// About all the kernels of an input.
pub mod catalog;

// About two things side by side: two builds, a host's struct and a layout, a signature and a
// compiler's rules.
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod allow;
pub mod code;
pub mod compare;
pub mod pipeline;
pub mod predict;
pub mod struct_check;
pub mod user_names;
