//! The vendor-neutral description of GPU code. Serialised, it is the JSON report.
//!
//! What a file does not record is `None` or empty, and is left out of the report. Sizes and offsets
//! are bytes.
//! Fields named `note`, `gap_note` and `marks` explain things to people. A report has only the
//! notes that [`Module::explain`] cannot derive from its other fields, and no `actions` or `facts`.

/// Declares report types: absent values are not written, and read back as absent.
macro_rules! records {
    ($($record:item)*) => {$(
        #[serde_with::apply(
            Option => #[serde(default, skip_serializing_if = "Option::is_none")],
            Vec => #[serde(default, skip_serializing_if = "Vec::is_empty")],
            bool => #[serde(default, skip_serializing_if = "std::ops::Not::not")],
        )]
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        $record
    )*};
}

/// Declares an enumeration whose variants each have one fixed word, in the report and in the views.
macro_rules! words {
    (
        $(#[$doc:meta])*
        $name:ident { $($(#[$attribute:meta])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$attribute])* #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.word() == word)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(self.word())
            }
        }
    };
}
pub(crate) use words;

mod amd;
mod buffer;
mod code;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
pub mod demangle;
mod diagnostic;
mod kernel;
mod module;
mod payload;
mod register;
mod shader;
mod target;

pub use amd::*;
pub use buffer::*;
pub use code::*;
pub use diagnostic::*;
pub use kernel::*;
pub use module::*;
pub use payload::*;
pub use register::*;
pub use shader::*;
pub use target::*;

/// The report's version. It rises only when a key changes its meaning or goes away.
pub const SCHEMA: u32 = 1;

/// Rises when a module gains keys that a view relies on, so that a key which an older report lacks
/// is not taken for a fact.
pub const REVISION: u32 = 3;

/// Text that is usually one of our own constants, and so usually costs no allocation.
pub type Text = std::borrow::Cow<'static, str>;
