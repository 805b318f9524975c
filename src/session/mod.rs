//! One open input: which units are still to be read, and what the others held.
//!
//! A [`Session`] only keeps the books. The [`driver`] takes its [`jobs`] to a shell's workers and
//! brings the replies.

mod batch;
pub mod comparing;
pub mod driver;
mod findings;
mod in_thread;
mod input;
pub mod jobs;
mod logs;
mod queue;

use std::collections::BTreeMap;

pub use in_thread::{Appendable, InThread, NewStore};
pub use input::{Input, InputFile};

use self::batch::Batch;
use self::jobs::{Appetite, Demangle, ModuleAddress, ReadDetail, Survey, SurveyReply, Unpack};
use self::logs::UnitLogs;
use self::queue::Queue;
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::row::ModuleSummary;
use crate::bytes::{Budget, Error, ErrorKind, Result, limits};
use crate::container::scan::{SourceId, Unit, UnitId};
use crate::format::ReadOptions;
use crate::model::{Log, Severity};
use crate::model::{Step, demangle::Demangled};
use crate::text::shortened;

#[derive(Clone)]
pub struct Session {
    pub catalog: Catalog,
    pub logs: UnitLogs,
    options: ReadOptions,
    waiting: Queue,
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
            waiting: Queue::default(),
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
        let bytes = |unit: &Unit| unit.bytes_left() as f64;
        let done: f64 = self.leaves.values().map(bytes).sum();
        let pending = self.waiting.units().chain(self.running.values());
        done / (done + pending.map(bytes).sum::<f64>()).max(1.0)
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

    /// Queues some of the units that hold modules, for the driver to read with these options.
    fn read_again(&mut self, options: ReadOptions, is_wanted: impl Fn(&Self, &UnitId) -> bool) {
        let leaves = self.leaves.keys();
        let wanted: Vec<_> = leaves.filter(|id| is_wanted(self, id)).cloned().collect();
        for id in wanted {
            if let Some(unit) = self.leaves.remove(&id) {
                self.waiting.push(unit);
            }
        }
        self.options = options;
        if options.code && self.leaves.is_empty() {
            self.catalog.mark_code_as_read();
        }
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
        let mut batch = Batch::new(self.next_batch_bytes(), Appetite::of(self.options));
        while let Some(unit) = self.waiting.pop_if(|unit| batch.has_room_for(unit)) {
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
                skips_host_code: true,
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
        let backlog = (self.waiting.units().len() / batch::MOST_UNITS).clamp(1, 4) as u64;
        // The first batches are small, so that the first rows come at once.
        let halvings = 5_u32.saturating_sub(self.batches_started / 2);
        (backlog * batch::USUAL_BYTES) >> halvings
    }

    fn accept(&mut self, reply: SurveyReply) {
        match reply {
            SurveyReply::Found(units) => {
                for unit in units {
                    if self.admit(&unit) {
                        self.enqueue(unit);
                    }
                }
            }
            SurveyReply::Kept(units) => {
                for unit in units {
                    if self.admit(&unit) {
                        self.running.insert(unit.id.clone(), unit);
                    }
                }
            }
            SurveyReply::Split { unit, log } => {
                self.running.remove(&unit);
                self.logs.record(unit, 0, log);
            }
            SurveyReply::Read { unit, modules, log } => {
                if let Some(unit) = self.running.remove(&unit) {
                    self.accept_modules(unit, modules, log);
                }
            }
        }
    }

    fn accept_modules(&mut self, unit: Unit, modules: Vec<ModuleSummary>, log: Log) {
        let is_known = self.catalog.modules_of(&unit.id).is_some();
        if !is_known && !self.logs.reserve(modules.as_slice()) {
            return;
        }
        self.logs.record(unit.id.clone(), modules.len(), log);
        if is_known {
            self.catalog.deepen(&unit.id, modules);
        } else if self.options.kernels {
            self.catalog.add(&unit.id, modules);
        }
        self.leaves.insert(unit.id.clone(), unit);
    }

    /// A failure costs the first unit that has no reply yet. The units after it are queued again.
    fn finish_survey(&mut self, units: impl Iterator<Item = UnitId>, outcome: Result<()>) {
        let mut failure = outcome.err();
        for unit in units {
            let Some(unanswered) = self.running.remove(&unit) else {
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
            self.waiting = Queue::default();
        }
    }

    /// Whether the limits allow a unit that was found in a container.
    fn admit(&mut self, unit: &Unit) -> bool {
        if self.logs.is_refused() || !self.logs.reserve(&unit.child) {
            return false;
        }
        let claim = self.unpack_budget.claim(unit.stated_size());
        if let Err(error) = &claim {
            self.has_run_out = true;
            self.record_failure(unit, error);
        }
        claim.is_ok()
    }

    fn enqueue(&mut self, unit: Unit) {
        if self.options.kernels || unit.may_split() || unit.is_stream() {
            self.waiting.push(unit);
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
