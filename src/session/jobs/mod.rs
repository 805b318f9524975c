//! The work that a web worker or a thread can be given. Each job has its own type of reply.

mod fingerprint;
mod queries;
mod span;
mod survey;
mod tasks;
mod units;
mod unpack;
mod visit;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use fingerprint::Fingerprint;
pub use queries::{CheckStruct, Demangle, ModuleAddress, ReadDetail, ReadSignature, RewriteModule};
pub use span::{Appetite, MOST_FETCHED_BYTES, Span};
pub use survey::{Survey, SurveyReply};
pub use tasks::{
    ExtractModules, FindBlocks, FindLayouts, FoundLayout, ModuleFile, ReadCode, WholeModules,
};
pub use unpack::{ConfirmHostCode, Unpack, UnpackedPiece};
pub use visit::{ModuleTask, Visit, Visited};

use crate::bytes::{Result, Source};
use crate::container::scan::SourceId;
use crate::export::Export;

/// A shell's files, by number: the inputs first, then what was unpacked from them.
pub trait Sources {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>>;

    /// Adds unpacked bytes to the end of a source. The first call for an `id` makes that source.
    fn append(&self, id: SourceId, bytes: &[u8]) -> Result<()>;

    /// As [`append`](Self::append), with zeros that need take no room.
    fn append_zeros(&self, id: SourceId, count: usize) -> Result<()> {
        self.append(id, &vec![0; count])
    }
}

/// Work that gives any number of replies. Run again, it gives the same replies in the same order.
pub trait Job: Clone + Send + Into<AnyJob> + 'static {
    type Reply: Serialize + DeserializeOwned + Send + 'static;

    /// The sources that it reads, each once.
    fn sources(&self) -> Vec<SourceId>;

    /// What it will read in full. A shell for which a read is costly fetches these beforehand.
    fn spans(&self) -> Vec<Span> {
        Vec::new()
    }

    /// The replies that come before an error are sound.
    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(Self::Reply)) -> Result<()>;

    /// Whether it reads several units, so that a crash must be blamed on one of them.
    fn is_batch(&self) -> bool {
        false
    }

    /// Whether it unpacks a large entry into memory. Such jobs take turns.
    fn is_large(&self) -> bool {
        false
    }

    /// Whether other workers may be waiting for this reply, so that it must not be held back.
    fn is_urgent(_reply: &Self::Reply) -> bool {
        false
    }
}

/// A job with exactly one reply.
pub trait Query: Clone + Send + Into<AnyJob> + 'static {
    type Answer: Serialize + DeserializeOwned + Send + 'static;

    /// The sources that it reads, each once.
    fn sources(&self) -> Vec<SourceId>;

    fn answer(&self, sources: &dyn Sources) -> Result<Self::Answer>;
}

impl<Q: Query> Job for Q {
    type Reply = Q::Answer;

    fn sources(&self) -> Vec<SourceId> {
        Query::sources(self)
    }

    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(Q::Answer)) -> Result<()> {
        self.answer(sources).map(reply)
    }
}

/// Takes a job of any type out of an [`AnyJob`].
pub trait JobRunner {
    type Output;

    fn run<J: Job>(self, job: J) -> Self::Output;
}

macro_rules! any_job {
    ($($variant:ident($job:ty),)*) => {
        /// A job on its way to a web worker, which cannot know its type beforehand.
        #[derive(Serialize, Deserialize)]
        pub enum AnyJob {
            $($variant(Box<$job>),)*
        }

        impl AnyJob {
            pub fn spans(&self) -> Vec<Span> {
                match self {
                    $(Self::$variant(job) => job.spans(),)*
                }
            }

            pub fn run_with<R: JobRunner>(self, runner: R) -> R::Output {
                match self {
                    $(Self::$variant(job) => runner.run(*job),)*
                }
            }
        }

        $(impl From<$job> for AnyJob {
            fn from(job: $job) -> Self {
                Self::$variant(Box::new(job))
            }
        })*
    };
}

any_job! {
    Survey(Survey),
    Unpack(Unpack),
    ConfirmHostCode(ConfirmHostCode),
    Demangle(Demangle),
    Fingerprint(Fingerprint),
    ReadDetail(ReadDetail),
    ReadSignature(ReadSignature),
    RewriteModule(RewriteModule),
    CheckStruct(CheckStruct),
    Export(Visit<Export>),
    ExtractModules(Visit<ExtractModules>),
    FindBlocks(Visit<FindBlocks>),
    FindLayouts(Visit<FindLayouts>),
    ReadCode(Visit<ReadCode>),
    WholeModules(Visit<WholeModules>),
}
