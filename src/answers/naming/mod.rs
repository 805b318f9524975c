//! One idea of a kernel's name, for every view: its function first, its namespace quiet, and for
//! each instance of a template only the arguments that differ from its siblings'.

mod label;
mod place;
mod template;
mod words;
mod wrapper;

pub use label::{Label, Sibling, cut_in_the_middle, labels};
pub use template::{TemplateName, version_free_hash, version_in};
pub use words::without_namespaces;
pub use wrapper::core_of;

/// No row or link shows more of a name than this; the rest would only cost layout time.
const SHOWN_BYTES: usize = 300;

/// The start of a name that may be kilobytes long.
pub fn clipped(name: &str) -> &str {
    &name[..name.floor_char_boundary(SHOWN_BYTES)]
}
