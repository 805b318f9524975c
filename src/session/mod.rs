//! One open input: which units are still to be read, and what the others held.
//!
//! A [`Session`] only keeps the books. The [`driver`] takes its [`jobs`] to a shell's workers and
//! brings the replies.

mod batch;
pub mod driver;
mod in_thread;
mod input;
pub mod jobs;
mod logs;

use std::collections::BTreeMap;

pub use in_thread::{Appendable, InThread};
pub use input::{Input, InputFile};

use self::batch::Batch;
use self::jobs::{Demangle, ModuleAddress, ReadDetail, Survey, SurveyReply, Unpack};
use self::logs::UnitLogs;
use crate::answers::catalog::{Catalog, KernelId};
use crate::bytes::{Budget, Error, ErrorKind, Result, limits};
use crate::container::scan::{SourceId, Unit, UnitId};
use crate::format::ReadOptions;
use crate::model::{Log, Severity};
use crate::model::{Step, demangle::Demangled};
use crate::text::shortened;

pub struct Session {
    pub catalog: Catalog,
    pub logs: UnitLogs,
    options: ReadOptions,
    waiting: BTreeMap<UnitId, Unit>,
    running: BTreeMap<UnitId, Unit>,
    /// The units that hold modules and not other units. A later pass reads these again.
    leaves: BTreeMap<UnitId, Unit>,
    /// The bytes that compressed units may still unpack to. Data compressed inside a unit counts
    /// against that unit.
    unpack_budget: Budget,
    /// A unit was left out because the budget was used up.
    has_run_out: bool,
    /// The number for the next source that is unpacked.
    next_source: SourceId,
    /// Halves of the batches of names that a worker crashed on.
    names_to_retry: Vec<Demangle>,
    jobs_running: usize,
    batches_started: u32,
}

/// A job that is part of opening an input.
enum OpeningJob {
    Survey(Survey),
    Unpack(Box<Unpack>),
    Demangle(Demangle),
}

impl Session {
    pub fn new(inputs: &[Input], options: ReadOptions) -> Self {
        let units = input::file_units(inputs);
        let mut session = Self {
            catalog: Catalog::new(options.code),
            logs: UnitLogs::new(inputs),
            options,
            waiting: BTreeMap::new(),
            running: BTreeMap::new(),
            leaves: BTreeMap::new(),
            unpack_budget: Budget::in_proportion(input::total_size(inputs), limits::INPUT_RATIO),
            has_run_out: false,
            next_source: units.len(),
            names_to_retry: Vec::new(),
            jobs_running: 0,
            batches_started: 0,
        };
        for unit in units {
            for sidecar in &unit.sidecar_files {
                session.logs.mark_as_sidecar(sidecar.source);
            }
            session.enqueue(unit);
        }
        session
    }

    pub fn is_done(&self) -> bool {
        let has_names = !self.names_to_retry.is_empty() || self.catalog.has_names_to_demangle();
        self.jobs_running == 0 && self.waiting.is_empty() && !has_names
    }

    /// The share of the known work that is done. It can fall as more work is found.
    pub fn progress(&self) -> f64 {
        let bytes_of = |units: &BTreeMap<_, Unit>| {
            units
                .values()
                .map(|unit| unit.child.size as f64)
                .sum::<f64>()
        };
        let done = bytes_of(&self.leaves);
        let all = done + bytes_of(&self.waiting) + bytes_of(&self.running);
        done / all.max(1.0)
    }

    /// All diagnostics so far, in file order. Once the session is done, an input without modules
    /// has an error.
    pub fn log(&self) -> Log {
        self.logs.joined(self.is_done())
    }

    /// As [`Self::log`], but calls no input empty, since a later pass may still find code in it.
    pub fn log_so_far(&self) -> Log {
        self.logs.joined(false)
    }

    /// Whether some of the input is not known, because it is unread or damaged.
    pub fn is_partial(&self) -> bool {
        !self.is_done() || self.log().is_partial()
    }

    /// Whether a limit on the whole input has left some of it out.
    pub fn is_past_a_limit(&self) -> bool {
        self.has_run_out || self.logs.is_refused()
    }

    /// Where the catalog's module with this index lies.
    pub fn address(&self, module: usize) -> Result<ModuleAddress> {
        let entry = self
            .catalog
            .modules()
            .get(module)
            .ok_or_else(unknown_module)?;
        self.address_in(&entry.unit, &entry.module.path)
    }

    /// The address of a module that a pass has met, which the catalog need not have.
    pub fn address_in(&self, unit: &UnitId, path: &[Step]) -> Result<ModuleAddress> {
        Ok(ModuleAddress {
            unit: self.leaves.get(unit).ok_or_else(unknown_module)?.clone(),
            path: path.into(),
        })
    }

    /// The query that reads a module again, with one of its kernels in full.
    pub fn detail_query(&self, module: usize, kernel: Option<KernelId>) -> Result<ReadDetail> {
        let address = self.address(module)?;
        let first_kernel = self.catalog.modules()[module].kernels.start;
        let kernel = kernel.map_or(0, |kernel| kernel - first_kernel);
        Ok(ReadDetail {
            module: address,
            kernel,
        })
    }

    /// Every unit that holds modules, in file order. The batches are small, since their output
    /// waits in memory.
    fn batches_for_a_pass(&self) -> Vec<Vec<Unit>> {
        let mut batches = Vec::new();
        let mut units = self.leaves.values().peekable();
        while units.peek().is_some() {
            let mut batch = Batch::new(batch::USUAL_BYTES / 4);
            while let Some(unit) = units.next_if(|unit| batch.has_room_for(unit)) {
                batch.push(unit.clone());
            }
            batches.push(batch.units);
        }
        batches
    }

    /// `None` when nothing can start now. More may come while other jobs run.
    fn next_job(&mut self) -> Option<OpeningJob> {
        let job = match self.next_names() {
            Some(names) => OpeningJob::Demangle(names),
            None => self.next_units()?,
        };
        self.jobs_running += 1;
        Some(job)
    }

    fn next_names(&mut self) -> Option<Demangle> {
        self.names_to_retry.pop().or_else(|| {
            let (first, names) = self.catalog.next_demangling(self.waiting.is_empty())?;
            Some(Demangle { first, names })
        })
    }

    fn next_units(&mut self) -> Option<OpeningJob> {
        let mut batch = Batch::new(self.next_batch_bytes());
        while let Some(entry) = self.waiting.first_entry()
            && batch.has_room_for(entry.get())
        {
            let unit = entry.remove();
            self.running.insert(unit.id.clone(), unit.clone());
            batch.push(unit);
        }
        let first = batch.units.first()?;
        self.batches_started += 1;
        if first.is_stream() {
            let into = self.next_source;
            self.next_source += 1;
            return Some(OpeningJob::Unpack(Box::new(Unpack {
                unit: first.clone(),
                into,
            })));
        }
        Some(OpeningJob::Survey(Survey {
            units: batch.units,
            options: self.options,
        }))
    }

    fn next_batch_bytes(&self) -> u64 {
        // Larger reads cost less for each byte, but the last batches must be small to keep every
        // worker busy.
        let backlog = (self.waiting.len() / batch::MOST_UNITS).clamp(1, 4) as u64;
        // The first batches are small, so that the first rows come at once.
        let halvings = 5_u32.saturating_sub(self.batches_started / 2);
        (backlog * batch::USUAL_BYTES) >> halvings
    }

    fn accept(&mut self, reply: SurveyReply) {
        match reply {
            SurveyReply::Found(units) => {
                for unit in units {
                    self.admit(unit);
                }
            }
            SurveyReply::Split { unit, log } => {
                self.running.remove(&unit);
                self.logs.record(unit, 0, log);
            }
            SurveyReply::Read { unit, modules, log } => {
                if self.logs.reserve(modules.as_slice()) {
                    self.logs.record(unit.clone(), modules.len(), log);
                    self.catalog.add(&unit, modules);
                    self.leaves.extend(self.running.remove_entry(&unit));
                }
            }
        }
    }

    /// A failure costs the first unit that has no reply yet. The units after it are queued again.
    fn finish_survey(&mut self, job: &Survey, outcome: Result<()>) {
        let mut failure = outcome.err();
        for unit in &job.units {
            let Some(unanswered) = self.running.remove(&unit.id) else {
                continue;
            };
            match failure.take() {
                Some(error) => self.record_failure(&unanswered, &error),
                None => self.enqueue(unanswered),
            }
        }
        self.finish_job();
    }

    /// Tells whether the new source, of `size` bytes, is of use.
    fn finish_unpack(&mut self, job: &Unpack, size: u64, outcome: Result<()>) -> bool {
        let unit = &job.unit;
        let is_size_stated = unit
            .child
            .packing
            .is_some_and(|packing| packing.size.is_some());
        let failure = outcome.as_ref().err().map(Error::kind);
        // A stream of unstated size is sound up to the damage, as a tar.gz that was cut short is.
        let is_sound =
            failure.is_none() || (failure == Some(ErrorKind::Damaged) && !is_size_stated);
        if is_sound {
            self.spend_unpacked(size.saturating_sub(unit.stated_size()));
        } else if failure == Some(ErrorKind::Limit) && unit.stated_size() == 0 {
            // No stream is refused before it has unpacked to this much.
            self.spend_unpacked(limits::STREAM_RATIO_FROM.most);
        }
        let is_kept = is_sound && size > 0;
        if is_kept {
            self.enqueue(unit.unpacked_into(job.into, size));
        }
        self.running.remove(&unit.id);
        if let Err(error) = outcome {
            self.record_failure(unit, &error);
        }
        self.finish_job();
        is_kept
    }

    fn finish_demangle(&mut self, job: Demangle, outcome: Result<Vec<Option<Demangled>>>) {
        match outcome {
            Ok(names) if self.logs.reserve(names.as_slice()) => {
                self.catalog.set_demangled(job.first, names)
            }
            Ok(_) => {}
            Err(error) => self.retry_names(job, error),
        }
        self.finish_job();
    }

    /// Halves the batch until the name at fault stands alone.
    fn retry_names(&mut self, mut job: Demangle, error: Error) {
        if let [name] = job.names.as_slice() {
            let warning = error.context(format_args!(
                "the name {} is shown mangled",
                shortened(name)
            ));
            self.logs.add_general(Severity::Warning, &warning);
            return;
        }
        let half = job.names.len() / 2;
        let second_half = Demangle {
            first: job.first + half,
            names: job.names.split_off(half),
        };
        self.names_to_retry.extend([second_half, job]);
    }

    fn finish_job(&mut self) {
        self.jobs_running -= 1;
        if self.logs.is_refused() {
            self.waiting.clear();
        }
    }

    /// Queues a unit that was found in a container, if the limits allow it.
    fn admit(&mut self, unit: Unit) {
        if self.logs.is_refused() || !self.logs.reserve(&unit.child) {
            return;
        }
        match self.unpack_budget.claim(unit.stated_size()) {
            Ok(()) => self.enqueue(unit),
            Err(error) => {
                self.has_run_out = true;
                self.record_failure(&unit, &error);
            }
        }
    }

    fn enqueue(&mut self, unit: Unit) {
        if self.options.kernels || unit.may_split() || unit.is_stream() {
            self.waiting.insert(unit.id.clone(), unit);
        } else {
            self.leaves.insert(unit.id.clone(), unit);
        }
    }

    fn record_failure(&mut self, unit: &Unit, error: &Error) {
        self.logs.record(unit.id.clone(), 0, unit.failure(error));
    }

    fn spend_unpacked(&mut self, size: u64) {
        if let Err(error) = self.unpack_budget.spend(size) {
            self.logs.refuse_rest(&error);
        }
    }
}

fn unknown_module() -> Error {
    Error::unreadable("the module is not known")
}
