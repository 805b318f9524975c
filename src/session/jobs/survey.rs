//! The job that opens an input: it splits large containers into units, and reads the other units
//! into rows.

use serde::{Deserialize, Serialize};

use super::units::{each_unit, sources_of};
use super::{Appetite, Job, Sources, Span};
use crate::answers::row::ModuleSummary;
use crate::bytes::{Budget, Region, Result, limits};
use crate::container::scan::{self, SourceId, Unit, UnitId, Visitor};
use crate::format::ReadOptions;
use crate::model::Log;

/// New units are announced whenever they add up to this many bytes, so that other workers start
/// during the split.
const ANNOUNCE_BYTES: u64 = 4 << 20;
/// A job reads so many unpacked bytes of what lies in its stretch, and leaves the rest to others.
const MOST_KEPT_BYTES: u64 = 192 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Survey {
    pub units: Vec<Unit>,
    pub options: ReadOptions,
}

/// Each unit, and each that the job keeps, ends with `Split` or `Read`.
#[derive(Debug, Serialize, Deserialize)]
pub enum SurveyReply {
    /// Some of the units inside the container that is being split, for other jobs to read.
    Found(Vec<Unit>),
    /// Those that this job reads next, since it has their bytes.
    Kept(Vec<Unit>),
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

/// What a job may keep for itself.
struct Keep {
    within: Option<Span>,
    unpacked: Budget,
}

impl Job for Survey {
    type Reply = SurveyReply;

    fn sources(&self) -> Vec<SourceId> {
        sources_of(&self.units)
    }

    fn spans(&self) -> Vec<Span> {
        Appetite::of(self.options).spans(&self.units)
    }

    fn run(&self, sources: &dyn Sources, reply: &mut dyn FnMut(SurveyReply)) -> Result<()> {
        each_unit(&self.units, sources, |unit, source| match source {
            Ok(source) => self.survey(unit, source, &mut Keep::for_unit(unit), reply),
            Err(error) => reply(SurveyReply::Split {
                unit: unit.id.clone(),
                log: unit.failure(&error),
            }),
        });
        Ok(())
    }

    fn is_batch(&self) -> bool {
        self.units.len() > 1 || self.units.iter().any(|unit| unit.resumption.is_some())
    }

    fn is_large(&self) -> bool {
        self.units.iter().any(Unit::is_large)
    }

    fn is_urgent(reply: &SurveyReply) -> bool {
        matches!(reply, SurveyReply::Found(_))
    }
}

impl Survey {
    fn survey(
        &self,
        unit: &Unit,
        source: Region<'_>,
        keep: &mut Keep,
        reply: &mut dyn FnMut(SurveyReply),
    ) {
        let mut kept = Vec::new();
        let mut found = Vec::new();
        let mut found_bytes = 0_u64;
        let mut sort = |child: Unit| {
            if keep.takes(&child) {
                return kept.push(child);
            }
            found_bytes = found_bytes.saturating_add(child.weight());
            found.push(child);
            if found_bytes >= ANNOUNCE_BYTES {
                found_bytes = 0;
                reply(SurveyReply::Found(std::mem::take(&mut found)));
            }
        };
        let Some(log) = scan::split(unit, source, &mut sort) else {
            return reply(self.read(unit, source));
        };
        if !found.is_empty() {
            reply(SurveyReply::Found(found));
        }
        reply(SurveyReply::Kept(kept.clone()));
        reply(SurveyReply::Split {
            unit: unit.id.clone(),
            log,
        });
        for child in &kept {
            self.survey(child, source, keep, reply);
        }
    }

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

impl Keep {
    fn for_unit(unit: &Unit) -> Self {
        Self {
            within: Span::of_stretch(unit),
            unpacked: Budget::of(MOST_KEPT_BYTES, limits::UNIT_UNPACKED),
        }
    }

    fn takes(&mut self, unit: &Unit) -> bool {
        let is_at_hand = self
            .within
            .is_some_and(|stretch| stretch.contains(Span::of(unit)));
        let is_plain = unit.resumption.is_none() && !unit.is_stream();
        is_at_hand && is_plain && self.unpacked.claim(unit.stated_size()).is_ok()
    }
}
