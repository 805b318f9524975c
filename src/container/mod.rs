//! Wrappers around GPU code. A container only lists its children; the scan unpacks and identifies them.

mod child;

pub use child::{Child, Children, Expect, Hint};

use crate::bytes::{Region, Result};

pub struct Container {
    /// What a file of this kind is, to follow "it is": "a zip archive".
    pub name: &'static str,
    /// Decides by content. `head` is the first 4 KiB of the data, or all of it if that is less.
    pub matches: fn(head: &[u8], data: Region<'_>) -> bool,
    /// An error ends the list; the children given before it are still read.
    pub children: fn(Region<'_>, &mut dyn Children) -> Result<()>,
}

/// Tried in order, before any format.
pub const CONTAINERS: &[Container] = &[];

/// CPU programs. Tried after every format, since most GPU formats are ELF files too.
pub const HOSTS: &[Container] = &[];

/// Takes a file that nothing else matches.
pub const OTHER: Container =
    Container { name: "not in a format that kernscope knows", matches: |_, _| true, children: |_, _| Ok(()) };
