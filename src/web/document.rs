//! An input that is open in the page: its files, its session, and the work that runs for it.

use std::cell::{Cell, Ref, RefCell};
use std::convert::Infallible;
use std::rc::{Rc, Weak};

use futures::FutureExt;
use futures::future::{AbortHandle, abortable, join};
use gloo::timers::future::TimeoutFuture;
use serde_bytes::ByteBuf;
use web_sys::Blob;

use super::blob_writer::BlobWriter;
use super::input::PickedInput;
use super::pool::Pool;
use super::workers::PageWorkers;
use crate::answers::catalog::FindingTally;
use crate::answers::struct_check::{Answer, Question};
use crate::bytes::Result;
use crate::export::Export;
use crate::format::ReadOptions;
use crate::session::driver::{self, Pass};
use crate::session::jobs::{CheckStruct, Query, ReadCode, Visited};
use crate::session::{Input, InputFile, Session};

/// Folding and sorting all rows takes time from the workers. So while an input is read, the views
/// are brought up to date only when the rows have grown by this factor, or after this many
/// milliseconds.
const REFRESH_GROWTH: usize = 8;
const REFRESH_MS: f64 = 1500.0;
/// Long enough for a frame to be drawn.
const FRAME_MS: u32 = 20;

pub struct Document {
    pub input: Input,
    files: Vec<Blob>,
    pub(super) workers: PageWorkers,
    pub(super) session: RefCell<Session>,
    activity: RefCell<Option<Activity>>,
    /// Reading the code, which goes on quietly once the rows are there.
    code_reading: RefCell<Option<CodeReading>>,
    is_code_stopped: Cell<bool>,
    is_settled: Cell<bool>,
    revision: Cell<Revision>,
    on_update: Box<dyn Fn(Update)>,
}

/// What the document tells the page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    /// The running work has come further. This comes very often, so the page may wait before it
    /// draws.
    Progress,
    /// Work has begun or ended, or the first rows have come. The page should draw at once.
    Milestone,
}

/// What the progress bar shows.
#[derive(Clone, Copy, PartialEq)]
pub struct Progress {
    pub label: &'static str,
    /// How much of the work is done, from 0 to 1.
    pub share: f64,
}

/// Long work that the progress bar shows and Cancel ends.
struct Activity {
    task: Task,
    abort: AbortHandle,
}

struct CodeReading {
    /// From 0 to 1.
    progress: f64,
    abort: AbortHandle,
}

#[derive(Clone, Copy)]
pub(super) enum Task {
    Reading,
    Exporting { progress: f64 },
}

/// The state of the session when the views were last told to work out their content again.
#[derive(Clone, Copy, Default)]
struct Revision {
    number: u32,
    time_ms: f64,
    kernel_count: usize,
    has_demangled_names: bool,
}

impl Document {
    /// Starts reading at once.
    pub fn open(picked: PickedInput, on_update: impl Fn(Update) + 'static) -> Rc<Self> {
        let document = Rc::new(Self::new(picked, ReadOptions::ROWS, on_update));
        let reading = document.begin(Task::Reading, document.clone().read());
        let weak_document = Rc::downgrade(&document);
        wasm_bindgen_futures::spawn_local(async move {
            if reading.await.is_some() {
                join(
                    Self::read_code(weak_document.clone()),
                    Self::settle(weak_document),
                )
                .await;
            }
        });
        document
    }

    pub(super) fn new(
        picked: PickedInput,
        options: ReadOptions,
        on_update: impl Fn(Update) + 'static,
    ) -> Self {
        let input_files = picked.files.iter().map(|(name, blob)| InputFile {
            name: name.clone(),
            size: blob.size() as u64,
        });
        let input = Input {
            name: picked.name,
            is_collection: picked.is_collection,
            files: input_files.collect(),
        };
        let files: Vec<_> = picked.files.into_iter().map(|(_, blob)| blob).collect();
        Self {
            session: Session::new(std::slice::from_ref(&input), options).into(),
            input,
            workers: PageWorkers::new(files.clone()),
            files,
            activity: RefCell::default(),
            code_reading: RefCell::default(),
            is_code_stopped: Cell::new(false),
            is_settled: Cell::new(false),
            revision: Cell::new(Revision {
                time_ms: js_sys::Date::now(),
                ..Revision::default()
            }),
            on_update: Box::new(on_update),
        }
    }

    async fn read(self: Rc<Self>) {
        driver::open(&self.session, &self.workers, &|| self.session_changed()).await;
        self.new_revision();
    }

    /// Reads the input again for its code, and adds that to the catalog in one step.
    async fn read_code(document: Weak<Self>) -> Option<()> {
        let document = document.upgrade()?;
        let pass = Pass::new(&document.session(), ReadCode);
        let mut units = Vec::new();
        let take = |visited: Visited<_>, progress| {
            units.push((visited.unit, visited.output));
            if let Some(reading) = &mut *document.code_reading.borrow_mut() {
                reading.progress = progress;
            }
            (document.on_update)(Update::Progress);
            Ok::<_, Infallible>(())
        };
        let workers = document.workers.for_background();
        let (work, abort) = abortable(pass.run(&workers, take));
        document.code_reading.replace(Some(CodeReading {
            progress: 0.0,
            abort,
        }));
        (document.on_update)(Update::Milestone);
        let is_whole = work.await.is_ok();
        Pool::bulk().shrink();
        if is_whole {
            document.session.borrow_mut().catalog.add_code(units);
            Self::settle(Rc::downgrade(&document)).await;
            // A click on Stop since then came too late.
            document.is_code_stopped.set(false);
            document.new_revision();
        }
        document.code_reading.take();
        (document.on_update)(Update::Milestone);
        Some(())
    }

    /// How far the reading of the code has come, while it runs.
    pub fn code_progress(&self) -> Option<f64> {
        Some(self.code_reading.borrow().as_ref()?.progress)
    }

    /// Whether the user has stopped the reading of the code.
    pub fn is_code_stopped(&self) -> bool {
        self.is_code_stopped.get()
    }

    pub fn resume_reading_code(self: &Rc<Self>) {
        if self.is_code_stopped.replace(false) {
            let reading = Self::read_code(Rc::downgrade(self));
            wasm_bindgen_futures::spawn_local(reading.map(drop));
        }
    }

    pub fn stop_reading_code(&self) {
        if let Some(reading) = self.code_reading.take() {
            self.is_code_stopped.set(true);
            reading.abort.abort();
        }
    }

    /// Fills the catalog's caches, which the first click or keystroke would otherwise wait for.
    /// The page can draw a frame before each step.
    async fn settle(document: Weak<Self>) {
        let steps: [fn(&Self); 7] = [
            |document| _ = document.session().catalog.coverage(),
            |document| _ = document.session().catalog.cross_module_findings(),
            |document| {
                for name in document.session().catalog.names() {
                    name.searchable();
                }
            },
            |document| {
                document.is_settled.set(true);
                (document.on_update)(Update::Milestone);
            },
            |document| _ = document.session().catalog.sizes(),
            |document| {
                let session = document.session();
                session.catalog.generations(session.is_partial());
            },
            |document| {
                let catalog = &document.session().catalog;
                for tally in FindingTally::all(catalog, 1) {
                    catalog.label_of(tally.worst[0]);
                }
            },
        ];
        for step in steps {
            TimeoutFuture::new(FRAME_MS).await;
            let Some(document) = document.upgrade() else {
                return;
            };
            step(&document);
        }
    }

    /// Whether the answers that need the whole input have been worked out, and so can be asked for
    /// at no cost.
    pub fn is_settled(&self) -> bool {
        self.is_settled.get()
    }

    pub fn file(&self, number: usize) -> Blob {
        self.files[number].clone()
    }

    /// The same input, to be opened again.
    pub fn picked(&self) -> PickedInput {
        let names = self.input.files.iter().map(|file| file.name.clone());
        PickedInput {
            name: self.input.name.clone(),
            is_collection: self.input.is_collection,
            files: names.zip(self.files.clone()).collect(),
        }
    }

    pub fn session(&self) -> Ref<'_, Session> {
        self.session.borrow()
    }

    /// Rises when the session has changed enough for the views to be worked out again.
    pub fn revision(&self) -> u32 {
        self.revision.get().number
    }

    /// `None` while nothing is running.
    pub fn progress(&self) -> Option<Progress> {
        let progress = match self.activity.borrow().as_ref()?.task {
            Task::Reading => Progress {
                label: "Reading",
                share: self.session().progress(),
            },
            Task::Exporting { progress } => Progress {
                label: "Exporting",
                share: progress,
            },
        };
        Some(progress)
    }

    /// Whether reading was cancelled, so that only a part of the input is known.
    pub fn is_stopped(&self) -> bool {
        self.activity.borrow().is_none() && !self.session().is_done()
    }

    pub fn cancel(&self) {
        if let Some(activity) = self.activity.take() {
            activity.abort.abort();
            if matches!(activity.task, Task::Reading) {
                self.new_revision();
            }
        }
        Pool::clicks().shrink();
    }

    /// Runs one short job.
    pub async fn ask<Q: Query>(&self, query: &Q) -> Result<Q::Answer> {
        driver::ask(&self.workers.for_clicks(), query).await
    }

    /// Reads every module again and writes the export into a blob. `None` if the user cancels it.
    pub async fn export(self: &Rc<Self>, export: Export) -> Option<Result<Blob>> {
        let pass = Pass::new(&self.session(), export);
        let work = async {
            let mut out = BlobWriter::default();
            let on_part = |part, progress| self.part_exported(part, progress);
            let log = pass.write(&self.workers, &mut out, on_part).await?;
            if log.has_error() {
                self.new_revision();
            }
            out.finish()
        };
        self.begin(Task::Exporting { progress: 0.0 }, work).await
    }

    fn part_exported(&self, part: Visited<ByteBuf>, progress: f64) {
        // What the export has lost must show on the page too.
        if part.log.has_error() {
            self.session
                .borrow_mut()
                .logs
                .record(part.unit, part.module_count, part.log);
        }
        if let Some(activity) = &mut *self.activity.borrow_mut() {
            activity.task = Task::Exporting { progress };
        }
        (self.on_update)(Update::Progress);
    }

    /// Shows the progress bar while `work` runs, in place of any other activity. `None` if it is
    /// cancelled.
    pub(super) fn begin<T, F: Future<Output = T>>(
        self: &Rc<Self>,
        task: Task,
        work: F,
    ) -> impl Future<Output = Option<T>> + use<T, F> {
        self.cancel();
        let (work, abort) = abortable(work);
        self.activity.replace(Some(Activity { task, abort }));
        (self.on_update)(Update::Milestone);
        let document = self.clone();
        async move {
            let _right_of_way = Pool::bulk().right_of_way();
            let outcome = work.await.ok();
            if outcome.is_some() {
                document.activity.take();
            }
            Pool::bulk().shrink();
            (document.on_update)(Update::Milestone);
            outcome
        }
    }

    pub(super) fn session_changed(&self) {
        let shown = self.revision.get();
        let now = self.next_revision();
        let has_first_rows = shown.kernel_count == 0 && now.kernel_count > 0;
        let has_first_names = !shown.has_demangled_names && now.has_demangled_names;
        let is_milestone = has_first_rows || has_first_names;
        let has_grown = now.kernel_count > REFRESH_GROWTH * shown.kernel_count;
        if is_milestone || has_grown || now.time_ms - shown.time_ms > REFRESH_MS {
            self.revision.set(now);
        }
        let update = if is_milestone {
            Update::Milestone
        } else {
            Update::Progress
        };
        (self.on_update)(update);
    }

    pub(super) fn new_revision(&self) {
        self.revision.set(self.next_revision());
    }

    fn next_revision(&self) -> Revision {
        let catalog = &self.session().catalog;
        Revision {
            number: self.revision() + 1,
            time_ms: js_sys::Date::now(),
            kernel_count: catalog.kernels().len(),
            has_demangled_names: catalog
                .names()
                .first()
                .is_some_and(|name| name.demangled.is_some()),
        }
    }
}

/// Compares a struct in a host file with a GPU layout. The file belongs to no document, and its
/// DWARF can be large, so this uses a bulk worker and not the one for clicks.
pub async fn check_struct(host_file: Blob, question: Question) -> Result<Answer> {
    let workers = PageWorkers::new(vec![host_file]);
    let query = CheckStruct {
        host_file: 0,
        question,
    };
    driver::ask(&workers, &query).await
}
