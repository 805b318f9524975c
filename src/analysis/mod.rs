//! Plain functions from the model to answers, the same for every vendor.

pub mod filter;
pub mod layout;
pub mod name;
pub mod row;
