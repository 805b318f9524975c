//! One opened input: which jobs are still to be run for it, and what they have found.
//!
//! Every shell drives the same loop: take [`Session::next_job`], run it anywhere, pass its events to
//! [`Session::accept`], and end it with [`Session::finish`].

mod assembly;
mod ledger;

use std::collections::BTreeMap;

pub use assembly::Assembly;
pub use ledger::Ledger;

pub use crate::job::Goal;

use crate::bytes::{Budget, Error, ErrorKind, limits};
use crate::catalog::{Catalog, KernelId};
use crate::container::{Child, Expect, triton};
use crate::export::Export;
use crate::format::Depth;
use crate::job::{self, Event, Job, ModuleAddress, Sources};
use crate::model::{Log, Module, Severity, Step, StepKind};
use crate::scan::{Companion, SourceId, Unit, UnitId, share};
use crate::text::shortened;

/// A job's units weigh about this much, unless one alone is heavier.
const BATCH_WEIGHT: u64 = 16 << 20;
const BATCH_UNITS: usize = 256;
/// A plain module this large is read only in part, so it counts for no more.
const PARTIAL_READ_WEIGHT: u64 = 1 << 20;

/// A file, or a folder or several files taken as one.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: String,
    pub is_collection: bool,
    /// In the order of the shell's sources.
    pub files: Vec<InputFile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputFile {
    pub name: String,
    pub size: u64,
}

impl Input {
    pub fn size(&self) -> u64 {
        self.files.iter().fold(0, |sum, file| sum.saturating_add(file.size))
    }

    fn total_size(inputs: &[Self]) -> u64 {
        inputs.iter().map(Self::size).fold(0, u64::saturating_add)
    }
}

pub struct Session {
    pub catalog: Catalog,
    pub ledger: Ledger,
    goal: Goal,
    waiting: BTreeMap<UnitId, Unit>,
    running: BTreeMap<UnitId, Unit>,
    /// The units that hold modules and not other units.
    leaves: BTreeMap<UnitId, Unit>,
    /// For the units and streams. What lies deeper draws on each unit's allowance.
    unpacked: Budget,
    /// Halves of the batches of names that a worker failed on.
    retries: Vec<Job>,
    jobs_running: usize,
    jobs_started: u32,
}

impl Session {
    pub fn new(inputs: &[Input], goal: Goal) -> Self {
        let total = Input::total_size(inputs);
        let nested = Budget::in_proportion(total, limits::NESTED_RATIO).left();
        let mut session = Self {
            catalog: Catalog::default(),
            ledger: Ledger::new(inputs),
            goal,
            waiting: BTreeMap::new(),
            running: BTreeMap::new(),
            leaves: BTreeMap::new(),
            unpacked: Budget::in_proportion(total, limits::INPUT_RATIO),
            retries: Vec::new(),
            jobs_running: 0,
            jobs_started: 0,
        };
        // A lone file's name stays out of its paths, so that its report does not depend on what it is called.
        let is_named = !matches!(inputs, [Input { is_collection: false, .. }]);
        let files = inputs.iter().flat_map(|input| input.files.iter().map(|file| (file, input.is_collection)));
        let mut units = Vec::new();
        for (index, (file, is_one_of_many)) in files.enumerate() {
            let expect = if is_one_of_many { Expect::Anything } else { Expect::Input };
            let step = Step { kind: StepKind::File, name: file.name.clone(), size: file.size, ..Step::default() };
            let child = Child {
                path: is_named.then_some(step).into_iter().collect(),
                size: file.size,
                expect,
                ..Child::default()
            };
            let (id, allowance) = (UnitId { file: index, places: Vec::new() }, share(nested, file.size, total));
            units.push(Unit { id, source: index, child, allowance, companion: None });
        }
        for (binary, json) in triton::pairs(names_by_tree(inputs)) {
            units[binary].companion = Some(Box::new(Companion { source: json, child: units[json].child.clone() }));
            // It has its use, so it is no error that it holds no code.
            session.ledger.record(units[json].id.clone(), 1, Log::default());
        }
        units.into_iter().for_each(|unit| session.add(unit));
        session
    }

    /// `None` when nothing can start now. More may come while other jobs run.
    pub fn next_job(&mut self) -> Option<Job> {
        let names = self.retries.pop().or_else(|| {
            self.catalog.next_demangling(self.waiting.is_empty()).map(|(first, names)| Job::Demangle { first, names })
        });
        let job = names.or_else(|| self.next_batch())?;
        self.jobs_running += 1;
        Some(job)
    }

    pub fn accept(&mut self, event: Event) {
        match event {
            Event::Found(units) => units.into_iter().for_each(|unit| self.admit(unit)),
            Event::Split { unit, log } => {
                self.running.remove(&unit);
                self.ledger.record(unit, 0, log);
            }
            Event::Read { modules, .. } if !self.ledger.admits(modules.as_slice()) => {}
            Event::Read { unit, modules, log } => {
                self.ledger.record(unit.clone(), modules.len(), log);
                self.catalog.add(&unit, modules);
                self.leaves.extend(self.running.remove_entry(&unit));
            }
            Event::Names { names, .. } if !self.ledger.admits(names.as_slice()) => {}
            Event::Names { first, names } => self.catalog.set_demangled(first, names),
            Event::Detail(_)
            | Event::Signature(_)
            | Event::StructCheck(_)
            | Event::Exported(_)
            | Event::Bytes(_)
            | Event::Failed(_) => {}
        }
    }

    /// Whether the bytes of a [`Job::Unpack`] are sound. A stream of unstated size is, up to any damage.
    pub fn keeps_unpacked(unit: &Unit, outcome: &Result<(), Error>) -> bool {
        let is_sized = unit.child.packing.is_some_and(|packing| packing.size.is_some());
        outcome.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Damaged && !is_sized)
    }

    /// Takes the source into which the shell gathered the bytes of a [`Job::Unpack`].
    pub fn accept_unpacked(&mut self, unit: &Unit, source: SourceId, size: u64) {
        self.spend_unpacked(size.saturating_sub(unit.stated_size()));
        if size > 0 {
            self.add(Unit {
                id: unit.id.child(0, 0),
                source,
                child: unit.child.clone().unpacked(size),
                companion: None,
                ..*unit
            });
        }
    }

    /// Ends a job. A failure costs the first unit that has no answer yet; the others are queued again.
    pub fn finish(&mut self, job: &Job, mut failure: Option<Error>) {
        self.jobs_running -= 1;
        match (job, &failure) {
            (Job::Demangle { first, names }, Some(error)) => self.retry_names(*first, names, error),
            // It got at least this far before it was refused.
            (Job::Unpack(unit), Some(error)) if error.kind() == ErrorKind::Limit && unit.stated_size() == 0 => {
                self.spend_unpacked(limits::STREAM_RATIO_FROM.most);
            }
            _ => {}
        }
        for unit in job.units() {
            let Some(unit) = self.running.remove(&unit.id) else { continue };
            if let Some(error) = failure.take() {
                self.ledger.record(unit.id.clone(), 0, unit.failure(&error));
            } else if !unit.is_stream() {
                self.add(unit);
            }
        }
        if self.ledger.is_refused() {
            self.waiting.clear();
        }
    }

    pub fn is_done(&self) -> bool {
        let has_names = !self.retries.is_empty() || self.catalog.has_names_to_demangle();
        self.jobs_running == 0 && self.waiting.is_empty() && !has_names
    }

    /// The share of the known work that is done. It can fall as more work is found.
    pub fn progress(&self) -> f64 {
        let weight = |units: &BTreeMap<_, Unit>| units.values().map(|unit| unit.child.size as f64).sum::<f64>();
        let done = weight(&self.leaves);
        done / (done + weight(&self.waiting) + weight(&self.running)).max(1.0)
    }

    /// All diagnostics so far, in file order. Once the session is done, an input without modules has an error.
    pub fn log(&self) -> Log {
        self.ledger.log(self.is_done())
    }

    pub fn address(&self, module: usize) -> Option<ModuleAddress> {
        let entry = self.catalog.modules().get(module)?;
        Some(ModuleAddress { unit: self.leaves.get(&entry.unit)?.clone(), path: entry.module.path.clone() })
    }

    /// Reads every module in full, in file order, on this thread. Gives the diagnostics of that reading.
    pub fn each_module(&self, sources: &dyn Sources, visit: &mut dyn FnMut(Module)) -> Log {
        let mut ledger = self.ledger.clone();
        for unit in self.leaves.values() {
            let mut modules = 0;
            let log = job::each_module(unit, sources, Depth::Report, &mut |module| {
                modules += 1;
                visit(module);
            });
            ledger.record(unit.id.clone(), modules, log);
        }
        ledger.log(true)
    }

    /// The job that reads a module again, with one of its kernels in full.
    pub fn detail_job(&self, module: usize, kernel: Option<KernelId>) -> Result<Job, Error> {
        let address = self.address(module).ok_or_else(|| Error::unreadable("the module is not known"))?;
        let kernel = kernel.map_or(0, |kernel| kernel - self.catalog.modules()[module].kernels.start);
        Ok(Job::Detail { module: address, kernel })
    }

    /// The jobs that read every unit again, in file order.
    pub fn export_jobs(&self, export: &Export) -> Vec<Job> {
        let mut units = self.leaves.values().cloned().peekable();
        let batches = std::iter::from_fn(|| {
            let mut batch = Batch::new(BATCH_WEIGHT / 4);
            while let Some(unit) = units.next_if(|unit| batch.takes(unit)) {
                batch.push(unit);
            }
            Some(batch.units).filter(|units| !units.is_empty())
        });
        batches.map(|units| Job::Export { units, export: export.clone() }).collect()
    }

    fn admit(&mut self, unit: Unit) {
        if self.ledger.is_refused() || !self.ledger.admits(&unit.child) {
            return;
        }
        match self.unpacked.claim(unit.stated_size()) {
            Ok(()) => self.add(unit),
            Err(error) => self.ledger.record(unit.id.clone(), 0, unit.failure(&error)),
        }
    }

    fn spend_unpacked(&mut self, size: u64) {
        if let Err(error) = self.unpacked.spend(size) {
            self.ledger.refuse_rest(&error);
        }
    }

    /// Halves the batch until the name at fault stands alone.
    fn retry_names(&mut self, first: usize, names: &[String], error: &Error) {
        if let [name] = names {
            let context = format!("the name {} is shown mangled", shortened(name));
            return self.ledger.note(Severity::Warning, &error.clone().context(context));
        }
        let (head, tail) = names.split_at(names.len() / 2);
        let halves = [(first + head.len(), tail), (first, head)];
        self.retries.extend(halves.map(|(first, names)| Job::Demangle { first, names: names.into() }));
    }

    fn add(&mut self, unit: Unit) {
        let needs_survey = self.goal != Goal::Units || unit.may_split() || unit.is_stream();
        if needs_survey { &mut self.waiting } else { &mut self.leaves }.insert(unit.id.clone(), unit);
    }

    fn next_batch(&mut self) -> Option<Job> {
        // The first batches are small, so that the first rows come at once.
        let ramp = 5_u32.saturating_sub(self.jobs_started / 2);
        // Larger reads cost less for each byte, but the last batches must be small to keep every worker busy.
        let backlog = (self.waiting.len() / BATCH_UNITS).clamp(1, 4) as u64;
        let mut batch = Batch::new((backlog * BATCH_WEIGHT) >> ramp);
        while let Some(entry) = self.waiting.first_entry().filter(|entry| batch.takes(entry.get())) {
            let unit = entry.remove();
            self.running.insert(unit.id.clone(), unit.clone());
            batch.push(unit);
        }
        let job = match batch.units.first()? {
            unit if unit.is_stream() => Job::Unpack(unit.clone()),
            _ => Job::Survey { units: batch.units, goal: self.goal },
        };
        self.jobs_started += 1;
        Some(job)
    }
}

/// Each file's name, with a number that files share if they can lie side by side. Two folders can have one name.
fn names_by_tree(inputs: &[Input]) -> impl Iterator<Item = (usize, &str)> {
    inputs.iter().enumerate().flat_map(|(index, input)| {
        let tree = if input.is_collection { index } else { usize::MAX };
        input.files.iter().map(move |file| (tree, file.name.as_str()))
    })
}

struct Batch {
    units: Vec<Unit>,
    room: u64,
}

impl Batch {
    fn new(room: u64) -> Self {
        Self { units: Vec::new(), room }
    }

    fn cost(unit: &Unit) -> u64 {
        match unit.child.packing {
            Some(_) if unit.is_stream() => u64::MAX,
            Some(_) => unit.weight(),
            None if unit.weight() > BATCH_WEIGHT => unit.weight(),
            None => unit.weight().min(PARTIAL_READ_WEIGHT),
        }
    }

    fn takes(&self, unit: &Unit) -> bool {
        self.units.is_empty() || (self.units.len() < BATCH_UNITS && Self::cost(unit) < self.room)
    }

    fn push(&mut self, unit: Unit) {
        self.room = self.room.saturating_sub(Self::cost(&unit));
        self.units.push(unit);
    }
}
