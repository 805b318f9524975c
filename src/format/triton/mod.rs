//! Triton's caches, where files beside each binary hold what it does not record.

mod launch;
mod signature;

use serde::{Deserialize, Serialize};

use self::launch::LaunchFacts;
use self::signature::Signature;
use super::ReadOptions;
use crate::bytes::limits::{self, Limit};
use crate::bytes::{Error, Result};
use crate::model::Module;
use crate::text::shortened;

const ENDINGS: [(&str, FileRole); 5] = [
    ("cubin", FileRole::Binary),
    ("hsaco", FileRole::Binary),
    ("ptx", FileRole::Binary),
    ("json", FileRole::Json),
    ("ttir", FileRole::Ir),
];

/// What a file of a cache is, going by its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileRole {
    Binary,
    Json,
    Ir,
}

/// A file that is Triton's, or too damaged to tell.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Metadata {
    file: String,
    content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Content {
    Json(Result<LaunchFacts>),
    Ir(Result<Signature>),
}

/// The name without its ending, which a binary and the files beside it share.
/// `None` for any other file.
pub fn file_role(name: &str) -> Option<(&str, FileRole)> {
    let (stem, ending) = name.rsplit_once('.')?;
    let mut endings = ENDINGS.iter();
    let &(_, role) = endings.find(|(known, _)| ending.eq_ignore_ascii_case(known))?;
    Some((stem, role))
}

fn is_ir(file: &str) -> bool {
    matches!(file_role(file), Some((_, FileRole::Ir)))
}

impl Metadata {
    pub fn size_limit(file: &str) -> Limit {
        if is_ir(file) {
            limits::TRITON_IR
        } else {
            limits::TRITON_JSON
        }
    }

    /// `None` if the file is sound JSON, but not Triton's.
    pub fn parse(file: &str, bytes: Result<Vec<u8>>) -> Option<Self> {
        let brief = |error: Error| Error::damaged(shortened(&error.to_string()));
        let content = if is_ir(file) {
            Content::Ir(
                bytes
                    .and_then(|bytes| Signature::parse(&bytes))
                    .map_err(brief),
            )
        } else {
            let facts = bytes.and_then(|bytes| LaunchFacts::parse(&bytes));
            Content::Json(facts.transpose()?.map_err(brief))
        };
        Some(Self {
            file: file.into(),
            content,
        })
    }

    /// No check depends on such a file, so one that is damaged fails none.
    pub fn holds_only_names(&self) -> bool {
        matches!(self.content, Content::Ir(_))
    }

    /// Adds the facts to the kernel that they describe. An error leaves the module as it was.
    pub fn apply(&self, module: &mut Module, options: ReadOptions) -> Result<()> {
        let (outcome, loss) = match self.content.clone() {
            Content::Json(facts) => (
                facts.and_then(|facts| facts.apply(module, options)),
                "dynamic shared memory is not known",
            ),
            Content::Ir(signature) => (
                signature.and_then(|signature| signature.apply(module)),
                "argument names are missing",
            ),
        };
        let file = &self.file;
        outcome.map_err(|error| error.context(format_args!("{loss}, as {file} is not usable")))
    }
}
