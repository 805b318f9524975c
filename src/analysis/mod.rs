//! Plain functions from the model to answers, the same for every vendor.

pub mod block;
pub mod coverage;
pub mod extent;
pub mod filter;
pub mod layout;
pub mod name;
pub mod occupancy;
pub mod outline;
pub mod portability;
pub mod row;
pub mod runs_on;
pub mod struct_check;
