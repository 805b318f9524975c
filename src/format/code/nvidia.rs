//! What the readers of SASS and PTX share: the rows that code can use, and the driver's functions.

use super::function::Rows;
pub use crate::arch::rows::NvidiaRow as Row;

/// A kernel that calls no others can still be a stub.
pub const PRINTING_FUNCTIONS: [&str; 2] = ["vprintf", "__assertfail"];

pub const POINTED_TO: &str =
    "The module's data holds a pointer to it, and loads through that are not followed.";

impl Row {
    #[inline]
    pub fn bit(self) -> Rows {
        1 << self as u32
    }

    /// This row's bit if the condition holds, and else no row.
    #[inline]
    pub fn when(self, condition: bool) -> Rows {
        Rows::from(condition) << self as u32
    }
}

pub fn row_names() -> impl Iterator<Item = &'static str> {
    Row::ALL.iter().map(|row| row.word())
}
