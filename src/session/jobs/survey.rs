//! The job that opens an input: it splits large containers into units, and reads the other units
//! into rows.

use serde::{Deserialize, Serialize};

use super::units::{each_unit, sources_of};
use super::{Job, Sources};
use crate::answers::row::ModuleSummary;
use crate::bytes::{Region, Result};
use crate::container::scan::{self, SourceId, Unit, UnitId, Visitor};
use crate::format::ReadOptions;
use crate::model::Log;

/// New units are announced whenever they add up to this many bytes, so that other workers start
/// during the split.
const ANNOUNCE_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub units: Vec<Unit>,
    pub options: ReadOptions,
}

/// Each unit ends with `Split` or `Read`.
#[derive(Debug, Serialize, Deserialize)]
pub enum SurveyReply {
    /// Some of the units inside the container that is being split.
    Found(Vec<Unit>),
    Split {
        unit: UnitId,
        log: Log,
    },
    Read {
        unit: UnitId,
        modules: Vec<ModuleSummary>,
        log: Log,
    },
}

impl Job for Survey {
    type Reply = SurveyReply;

    fn sources(&self) -> Vec<SourceId> {
        sources_of(&self.units)
    }

    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(SurveyReply)) -> Result<()> {
        each_unit(&self.units, sources, |unit, source| {
            let outcome = match source {
                Ok(source) => split(unit, source, reply).unwrap_or_else(|| self.read(unit, source)),
                Err(error) => SurveyReply::Split {
                    unit: unit.id.clone(),
                    log: unit.failure(&error),
                },
            };
            reply(outcome);
        });
        Ok(())
    }

    fn is_batch(&self) -> bool {
        self.units.len() > 1
    }

    fn is_large(&self) -> bool {
        self.units.iter().any(Unit::is_large)
    }

    fn is_urgent(reply: &SurveyReply) -> bool {
        matches!(reply, SurveyReply::Found(_))
    }
}

impl Survey {
    fn read(&self, unit: &Unit, source: Region<'_>) -> SurveyReply {
        let mut modules = Vec::new();
        let mut log = Log::default();
        if self.options.kernels {
            let mut summarise = |module, _: Region<'_>| {
                modules.push(ModuleSummary::of(module, self.options.outlines))
            };
            log = scan::walk(
                unit,
                source,
                Visitor {
                    options: self.options,
                    only: None,
                    module: &mut summarise,
                },
            );
        }
        SurveyReply::Read {
            unit: unit.id.clone(),
            modules,
            log,
        }
    }
}

/// Announces the units inside this one, and gives its last reply. `None` if it is to be read whole.
fn split(
    unit: &Unit,
    source: Region<'_>,
    reply: &mut dyn FnMut(SurveyReply),
) -> Option<SurveyReply> {
    let mut found = Vec::new();
    let mut found_bytes = 0_u64;
    let log = scan::split(unit, source, &mut |child| {
        found_bytes = found_bytes.saturating_add(child.weight());
        found.push(child);
        if found_bytes >= ANNOUNCE_BYTES {
            found_bytes = 0;
            reply(SurveyReply::Found(std::mem::take(&mut found)));
        }
    })?;
    reply(SurveyReply::Found(found));
    Some(SurveyReply::Split {
        unit: unit.id.clone(),
        log,
    })
}
