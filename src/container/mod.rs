//! Wrappers around GPU code. A container only lists its children; [`scan`] unpacks and identifies
//! them.

mod archive;
mod bundle;
mod child;
mod fatbin;
mod finder;
mod host;
mod intel;
mod kpack;
mod other;
mod package;
mod ptx_string;
mod qt;
pub mod report;
mod rpm;
pub mod scan;
mod search;
mod series;
pub mod sidecar;
mod spelled;
mod stretch;
mod zip;

pub use child::{Child, Children, Expect, Hint, Nested};
pub use host::elf::{holds_only_host_code, host_code};
pub use host::{SectionUse, section_use};
pub use other::OTHER;
pub use stretch::Bookmark;

use crate::bytes::{Region, Result};
use crate::model::Format;

/// How much of the data a `matches` function is shown.
pub const HEAD_SIZE: u64 = 4096;

pub struct Container {
    /// What a file of this kind is, to follow "it is": "a zip archive".
    pub name: &'static str,
    /// Decides by content. `head` is the first 4 KiB of the data, or all of it if that is less.
    pub matches: fn(head: &[u8], data: Region<'_>) -> bool,
    /// An error ends the list; the children given before it are still read.
    pub children: fn(Region<'_>, &mut dyn Children) -> Result<()>,
}

/// Tried in order, before any format.
pub const CONTAINERS: &[Container] = &[
    // First, as a tar archive starts with a file's name, which can look like any magic.
    archive::TAR,
    bundle::CONTAINER,
    package::CONTAINER,
    fatbin::CONTAINER,
    intel::OPENCL_ELF,
    intel::ZEBIN,
    intel::FAT_BINARY,
    archive::AR,
    zip::CONTAINER,
    archive::COMPRESSED,
    kpack::CONTAINER,
    rpm::RPM,
    rpm::CPIO,
    qt::CONTAINER,
];

/// CPU programs. Tried after every format, since most GPU formats are ELF files too.
pub const HOSTS: &[Container] = &[
    zip::SELF_EXTRACTING,
    host::elf::CONTAINER,
    host::windows::CONTAINER,
];

/// Whether the data starts with a module or a container, and not with a host file.
fn is_known(data: Region<'_>) -> bool {
    let Ok(head) = data.clipped(0, HEAD_SIZE).all() else {
        return false;
    };
    Format::detect(head, data).is_some()
        || CONTAINERS
            .iter()
            .any(|container| (container.matches)(head, data))
}

/// Whether the data is GPU code, a wrapper of it or a host file, or spells out GPU code as numbers.
pub fn is_recognised(bytes: &[u8]) -> bool {
    let data = Region::from(bytes);
    let head = bytes.get(..HEAD_SIZE as usize).unwrap_or(bytes);
    if is_known(data) || HOSTS.iter().any(|host| (host.matches)(head, data)) {
        return true;
    }
    let mut spells_code = false;
    spelled::list(data, &mut |_| spells_code = true).ok();
    spells_code
}
