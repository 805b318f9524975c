//! An input that is open in the page: its files, its session, and the work that runs for it.

use std::cell::{Cell, Ref, RefCell};
use std::rc::{Rc, Weak};

use futures::channel::mpsc;
use futures::future::{AbortHandle, Either, abortable, select};
use futures::stream::{self, FuturesUnordered};
use futures::{Stream, StreamExt};
use gloo::timers::future::TimeoutFuture;
use js_sys::Array;
use web_sys::Blob;

use super::input::Picked;
use super::pool::Pool;
use super::protocol::Handle;
use super::{blob_of, blob_of_bytes};
use crate::bytes::{Error, Result};
use crate::export::Export;
use crate::job::{Event, Job};
use crate::scan::Unit;
use crate::session::{Assembly, Goal, Input, InputFile, Session};

/// Folding and sorting all rows takes time from the workers, so it waits for this many times the rows, or this long.
const REVISE_GROWTH: usize = 8;
const REVISE_MS: f64 = 1500.0;
/// Making a blob is a call to another process, so an export makes few.
const BLOB_SIZE: usize = 2 << 20;
/// Long enough for a frame to be drawn.
const SETTLE_PAUSE_MS: u32 = 20;

/// Long work that the progress bar shows and Cancel ends.
struct Activity {
    label: &'static str,
    /// Absent while reading, when the session knows better.
    progress: Option<f64>,
    abort: AbortHandle,
}

pub struct Document {
    pub input: Input,
    session: RefCell<Session>,
    sources: RefCell<Vec<Blob>>,
    activity: RefCell<Option<Activity>>,
    is_settled: Cell<bool>,
    revision: Cell<u32>,
    /// When the revision last rose, and how many kernels there were.
    revised: Cell<(f64, usize)>,
    on_change: Box<dyn Fn(News)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    /// More of the same. It comes very often.
    Progress,
    /// Work has begun or ended, or the first rows have come.
    Turn,
}

impl Document {
    /// Starts reading at once.
    pub fn open(picked: Picked, goal: Goal, on_change: impl Fn(News) + 'static) -> Rc<Self> {
        let files = picked.files.iter().map(|(name, blob)| InputFile { name: name.clone(), size: blob.size() as u64 });
        let input = Input { name: picked.name, is_collection: picked.is_collection, files: files.collect() };
        let document = Rc::new(Self {
            session: Session::new(std::slice::from_ref(&input), goal).into(),
            input,
            sources: RefCell::new(picked.files.into_iter().map(|(_, blob)| blob).collect()),
            activity: RefCell::default(),
            is_settled: Cell::new(false),
            revision: Cell::new(0),
            revised: Cell::new((js_sys::Date::now(), 0)),
            on_change: Box::new(on_change),
        });
        let reader = document.clone();
        let reading = document.begin("Reading", None, async move {
            reader.survey().await;
            reader.revise();
        });
        let reader = Rc::downgrade(&document);
        wasm_bindgen_futures::spawn_local(async move {
            if reading.await.is_some() && goal == Goal::Rows {
                Self::settle(reader).await;
            }
        });
        document
    }

    /// Works out what the first click and the first keystroke would otherwise wait for, each in a task of its own.
    async fn settle(document: Weak<Self>) {
        let steps: [fn(&Self); 5] = [
            |document| _ = document.session().catalog.coverage(),
            |document| _ = document.session().catalog.across(),
            |document| document.session().catalog.names().iter().for_each(|name| _ = name.searchable()),
            |document| {
                document.is_settled.set(true);
                (document.on_change)(News::Turn);
            },
            |document| _ = document.session().catalog.sizes(),
        ];
        for step in steps {
            TimeoutFuture::new(SETTLE_PAUSE_MS).await;
            document.upgrade().as_deref().into_iter().for_each(step);
        }
    }

    /// Whether what needs the whole input has been worked out, and so can be asked for at no cost.
    pub fn is_settled(&self) -> bool {
        self.is_settled.get()
    }

    pub fn file(&self, number: usize) -> Blob {
        self.sources.borrow()[number].clone()
    }

    /// The same input, to be opened again.
    pub fn picked(&self) -> Picked {
        let files = self.input.files.iter().map(|file| file.name.clone()).zip(self.sources.borrow().clone()).collect();
        Picked { name: self.input.name.clone(), is_collection: self.input.is_collection, files }
    }

    pub fn session(&self) -> Ref<'_, Session> {
        self.session.borrow()
    }

    /// Rises when the session has changed enough for the views to be worked out again.
    pub fn revision(&self) -> u32 {
        self.revision.get()
    }

    /// What is running, and how far it has come.
    pub fn activity(&self) -> Option<(&'static str, f64)> {
        let activity = self.activity.borrow();
        activity
            .as_ref()
            .map(|activity| (activity.label, activity.progress.unwrap_or_else(|| self.session().progress())))
    }

    /// Whether reading was cancelled, so that only a part of the input is known.
    pub fn is_stopped(&self) -> bool {
        self.activity.borrow().is_none() && !self.session().is_done()
    }

    pub fn cancel(&self) {
        if let Some(activity) = self.activity.take() {
            activity.abort.abort();
            if activity.progress.is_none() {
                self.revise();
            }
        }
        Pool::clicks().shrink();
    }

    /// Runs one short job, and gives its last event.
    pub async fn ask(&self, job: &Job) -> Result<Event> {
        last_event(&Pool::clicks(), job, self.handles(job)).await
    }

    /// Reads every unit again and gathers the document. `None` if the user cancels it.
    pub async fn export(self: &Rc<Self>, export: &Export) -> Option<Result<Blob>> {
        let jobs = self.session().export_jobs(export);
        let work = async {
            let (mut assembly, start) = Assembly::start(&self.session(), export);
            let (parts, mut pending, mut has_errors) = (Array::new(), start.into_bytes(), false);
            let mut events = std::pin::pin!(self.run_in_order(jobs));
            while let Some(event) = events.next().await {
                if let Event::Exported(part) = event {
                    pending.extend_from_slice(assembly.add(&part));
                    if pending.len() > BLOB_SIZE {
                        parts.push(&blob_of_bytes(&pending)?.into());
                        pending.clear();
                    }
                    // What the export has lost must show on the page too.
                    if part.log.has_error() {
                        self.session.borrow_mut().ledger.record(part.unit, part.modules, part.log);
                        has_errors = true;
                    }
                }
            }
            if has_errors {
                self.revise();
            }
            parts.push(&blob_of_bytes(&pending)?.into());
            parts.push(&assembly.end().1.into());
            blob_of(&parts)
        };
        self.begin("Exporting", Some(0.0), work).await
    }

    /// Shows the progress bar while `work` runs, in place of any other activity. `None` if it is cancelled.
    pub fn begin<T, F: Future<Output = T>>(
        self: &Rc<Self>,
        label: &'static str,
        progress: Option<f64>,
        work: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        self.cancel();
        let (work, abort) = abortable(work);
        self.activity.replace(Some(Activity { label, progress, abort }));
        // A small file has its rows sooner than an empty table could be drawn.
        (self.on_change)(if progress.is_some() { News::Turn } else { News::Progress });
        let document = self.clone();
        async move {
            let outcome = work.await.ok();
            if outcome.is_some() {
                document.activity.take();
            }
            Pool::bulk().shrink();
            (document.on_change)(News::Turn);
            outcome
        }
    }

    /// Runs jobs on all workers, and gives their events in the order of the jobs.
    pub fn run_in_order(&self, jobs: Vec<Job>) -> impl Stream<Item = Event> {
        let total = jobs.len() as f64;
        let answers = stream::iter(jobs).map(|job| self.gather(job)).buffered(2 * Pool::bulk().size);
        answers.enumerate().flat_map(move |(done, events)| {
            if let Some(Activity { progress: Some(progress), .. }) = &mut *self.activity.borrow_mut() {
                *progress = (done + 1) as f64 / total;
            }
            (self.on_change)(News::Progress);
            stream::iter(events)
        })
    }

    async fn gather(&self, job: Job) -> Vec<Event> {
        let (mut events, mut rest) = (Vec::new(), Some(job));
        while let Some(job) = rest.take() {
            let before = events.len();
            if let Err(error) = self.run(&Pool::bulk(), &job, &mut |event| events.push(event)).await {
                let (event, remainder) = job.after_failure(events.len() - before, error);
                events.push(event);
                rest = remainder;
            }
        }
        events
    }

    async fn run(&self, pool: &Rc<Pool>, job: &Job, accept: &mut dyn FnMut(Event)) -> Result<()> {
        pool.run(job, self.handles(job), accept).await
    }

    fn handles(&self, job: &Job) -> Vec<Handle> {
        job.sources().into_iter().map(|id| Handle { id, blob: self.file(id) }).collect()
    }

    fn update(&self, change: impl FnOnce(&mut Session)) {
        let has_names = || self.session().catalog.names().first().is_some_and(|name| name.demangled.is_some());
        let had_names = has_names();
        change(&mut self.session.borrow_mut());
        let ((then, kernels_then), kernels) = (self.revised.get(), self.session().catalog.kernels().len());
        let is_first = (kernels_then == 0 && kernels > 0) || has_names() != had_names;
        if is_first || kernels > REVISE_GROWTH * kernels_then || js_sys::Date::now() - then > REVISE_MS {
            self.revise();
        }
        (self.on_change)(if is_first { News::Turn } else { News::Progress });
    }

    fn revise(&self) {
        self.revision.set(self.revision.get() + 1);
        self.revised.set((js_sys::Date::now(), self.session().catalog.kernels().len()));
    }

    async fn survey(&self) {
        let (wake, mut woken) = mpsc::unbounded();
        let mut running = FuturesUnordered::new();
        loop {
            while running.len() < Pool::bulk().size {
                let Some(job) = self.session.borrow_mut().next_job() else { break };
                running.push(self.survey_job(job, &wake));
            }
            // A job that is still running can find work for the idle workers.
            if let Either::Left((None, _)) = select(running.next(), woken.next()).await {
                return;
            }
        }
    }

    async fn survey_job(&self, job: Job, wake: &mpsc::UnboundedSender<()>) {
        let mut accept = |event| {
            self.update(|session| session.accept(event));
            wake.unbounded_send(()).ok();
        };
        let outcome = match &job {
            Job::Unpack(unit) => self.unpack(&job, unit).await,
            _ => self.run(&Pool::bulk(), &job, &mut accept).await,
        };
        self.update(|session| session.finish(&job, outcome.err()));
    }

    async fn unpack(&self, job: &Job, unit: &Unit) -> Result<()> {
        let (pieces, outcome) = Pool::bulk().unpack(job, self.handles(job)).await;
        if Session::keeps_unpacked(unit, &outcome) {
            let blob = blob_of(&pieces)?;
            let (source, size) = (self.sources.borrow().len(), blob.size() as u64);
            self.sources.borrow_mut().push(blob);
            self.update(|session| session.accept_unpacked(unit, source, size));
        }
        outcome
    }
}

/// Runs a job whose source 0 is a file that belongs to no document. It can be slow, so clicks do not wait for it.
pub async fn ask_about(blob: Blob, job: &Job) -> Result<Event> {
    last_event(&Pool::bulk(), job, vec![Handle { id: 0, blob }]).await
}

async fn last_event(pool: &Rc<Pool>, job: &Job, sources: Vec<Handle>) -> Result<Event> {
    let mut answer = None;
    pool.run(job, sources, &mut |event| answer = Some(event)).await?;
    answer.ok_or_else(|| Error::unreadable("there was no answer"))
}
