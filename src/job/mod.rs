//! The work that a web worker, a thread or a test can be given, and what comes back.

mod run;

pub use crate::export::Exported;
pub use crate::model::Detail;
pub use run::{Sources, each_module, run};

use borsh::{BorshDeserialize, BorshSerialize};

use crate::analysis::name::Demangled;
use crate::analysis::row::Summary;
use crate::bytes::Error;
use crate::export::Export;
use crate::model::{Log, Step};
use crate::order::Order;
use crate::predict::intel::Signature;
use crate::rewrite::Rewrite;
use crate::scan::{SourceId, Unit, UnitId};
use crate::struct_check::{Answer, Question};

/// What a survey is to leave in the catalog.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Goal {
    /// Nothing: finding the units is all that an export needs.
    Units,
    #[default]
    Rows,
    /// Rows, and each kernel's layouts in the form that a comparison needs.
    Outlines,
}

#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Job {
    /// Splits each unit, or else reads what the goal asks of it. Gives `Found`, and for each unit `Split` or `Read`.
    Survey { units: Vec<Unit>, goal: Goal },
    /// Gives a large compressed file as `Bytes`, for the shell to gather into a new source.
    Unpack(Unit),
    /// Gives `Names`. `first` is the catalog's number for the first name.
    Demangle { first: usize, names: Vec<String> },
    /// Gives `Detail`.
    Detail { module: ModuleAddress, kernel: usize },
    /// Gives `Signature`, for a SPIR-V kernel whose payload is to be predicted.
    Signature { module: ModuleAddress, kernel: usize },
    /// Gives `StructCheck`. Source 0 is the host's file, which is not one of the inputs.
    CheckStruct(Box<Question>),
    /// Gives `Exported` for each unit.
    Export { units: Vec<Unit>, export: Export },
    /// Gives `Bytes`.
    Rewrite { module: ModuleAddress, rewrite: Rewrite },
}

#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub enum Event {
    Found(Vec<Unit>),
    Split {
        unit: UnitId,
        log: Log,
    },
    Read {
        unit: UnitId,
        modules: Vec<Summary>,
        log: Log,
    },
    Names {
        first: usize,
        names: Vec<Option<Demangled>>,
    },
    Detail(Box<Detail>),
    Signature(Box<Signature>),
    StructCheck(Box<Answer>),
    Exported(Exported),
    Bytes(Vec<u8>),
    /// The job ends here, unfinished.
    Failed(Error),
}

/// All that is needed to read one module again.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub struct ModuleAddress {
    pub unit: Unit,
    pub path: Vec<Step>,
}

impl Exported {
    fn empty(unit: &Unit, log: Log) -> Self {
        Self { unit: unit.id.clone(), modules: 0, log, bytes: Vec::new(), files: Vec::new(), blocks: Vec::new() }
    }
}

impl Job {
    pub fn units(&self) -> &[Unit] {
        match self {
            Self::Survey { units, .. } | Self::Export { units, .. } => units,
            Self::Unpack(unit) => std::slice::from_ref(unit),
            Self::Detail { module, .. } | Self::Signature { module, .. } | Self::Rewrite { module, .. } => {
                std::slice::from_ref(&module.unit)
            }
            Self::Demangle { .. } | Self::CheckStruct(_) => &[],
        }
    }

    /// For a job that failed after `answered` events: the event to give in its place, and what is left to run.
    pub fn after_failure(self, answered: usize, error: Error) -> (Event, Option<Self>) {
        match self {
            Self::Export { mut units, export } if answered < units.len() => {
                let rest = units.split_off(answered + 1);
                let lost = &units[answered];
                let part = Exported::empty(lost, lost.failure(&error));
                (Event::Exported(part), (!rest.is_empty()).then_some(Self::Export { units: rest, export }))
            }
            _ => (Event::Failed(error), None),
        }
    }

    /// The sources that the job reads, each once.
    pub fn sources(&self) -> Vec<SourceId> {
        let companions = self.units().iter().filter_map(|unit| Some(unit.companion.as_ref()?.source));
        let mut sources: Vec<_> = self.units().iter().map(|unit| unit.source).chain(companions).collect();
        sources.order();
        sources.dedup();
        sources
    }
}
