//! Plain functions from the model to answers, the same for every vendor.

pub mod block;

pub mod extent;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod filter;
pub mod findings;
pub mod layout;
#[deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
pub mod name;
pub mod occupancy;
pub mod outline;
pub mod portability;
pub mod row;
