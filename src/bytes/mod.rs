//! Reading untrusted bytes: ranged sources, a checked cursor, ELF tables and decompression.

mod budget;
mod cache;
pub mod elf;
mod error;
pub mod limits;
mod reader;
mod region;
mod source;
pub mod unpack;

pub use budget::Budget;
pub use cache::BlockCache;
pub use error::{Error, ErrorKind, Result};
pub use reader::{Reader, text_until_nul};
pub use region::{Region, RegionStream};
pub use source::{Fetched, Piece, Shared, Source};
