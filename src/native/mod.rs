//! Files on disk and threads: what the command and Rust programs use in place of the page's
//! workers.

mod files;
mod folder;
mod output;
mod threads;

use std::cell::RefCell;
use std::convert::Infallible;
use std::io::{self, Write};
use std::path::Path;

use futures::executor::block_on;

pub use self::files::{Files, copy_limited};
pub use self::output::{write_named, write_new};
use self::threads::Threads;
pub use self::threads::use_threads;
use crate::answers::compare::{Comparison, Sides};
use crate::bytes::{Error, Result};
use crate::export::Export;
use crate::export::findings::FindingsReport;
use crate::format::ReadOptions;
use crate::model::{Log, Module};
use crate::session::Session;
use crate::session::comparing::{self, Build};
use crate::session::driver::{self, Pass};
use crate::session::jobs::{Job, ModuleTask, Query, Visit, Visited, WholeModules};

/// Called often during a long reading, with a function for the share of it that is done.
pub type Progress = fn(&Session, &dyn Fn() -> f64);

/// Files and folders that have been opened.
pub struct Opened {
    pub session: Session,
    threads: Threads,
    progress: Progress,
    /// A reading that is cut short gives no log, so its errors are kept here.
    found_by_passes: RefCell<Log>,
}

/// What writing an export has found.
pub struct Exported {
    pub log: Log,
    /// Whether any module had something to add to the document.
    pub has_content: bool,
}

impl Opened {
    /// Each path is a file or a folder.
    pub fn new(paths: &[impl AsRef<Path>], options: ReadOptions) -> Self {
        Self::with_progress(paths, options, |_, _| ())
    }

    /// As [`new`](Self::new), and calls `progress` whenever more has been read, now or later.
    pub fn with_progress(
        paths: &[impl AsRef<Path>],
        options: ReadOptions,
        progress: Progress,
    ) -> Self {
        let (files, inputs) = Files::list(paths);
        let mut threads = Threads::new(files);
        let open = |threads: &Threads| {
            let session = RefCell::new(Session::new(&inputs, options));
            block_on(driver::open(&session, threads, &|| {
                tell(progress, &session)
            }));
            session.into_inner()
        };
        let mut session = open(&threads);
        // Which parts fit under a limit on the whole input depends on the order of the jobs.
        if session.is_past_a_limit() && threads.jobs_at_once > 1 {
            drop(session);
            threads.files.discard_all();
            threads.jobs_at_once = 1;
            session = open(&threads);
        }
        for (name, reason) in &threads.files.broken_links {
            let reason = Error::unreadable(reason).context("passed over");
            session.logs.add_unread_file(name.clone(), &reason);
        }
        Self {
            session,
            threads,
            progress,
            found_by_passes: RefCell::default(),
        }
    }

    /// The diagnostics of the opening, and of any later reading as far as it has come.
    pub fn log_so_far(&self) -> Log {
        let mut log = self.session.log_so_far();
        if !log.has_error() {
            log.append(self.found_by_passes.borrow().clone());
        }
        log
    }

    fn note(&self, log: Log) {
        if log.has_error() {
            self.found_by_passes.borrow_mut().append(log);
        }
    }

    pub fn files(&self) -> &Files {
        &self.threads.files
    }

    pub fn ask<Q: Query>(&self, query: &Q) -> Result<Q::Answer> {
        block_on(driver::ask(&self.threads, query))
    }

    /// The input must have been opened with its code.
    pub fn findings(&self) -> FindingsReport<'_> {
        block_on(self.session.findings(&self.threads))
    }

    /// Reads both builds as deeply as their comparison needs. They may have been opened with any
    /// options.
    pub fn compare(builds: Sides<&mut Self>) -> Comparison {
        let Sides { old, new } = builds;
        let sessions = Sides {
            old: RefCell::new(old.take_session()),
            new: RefCell::new(new.take_session()),
        };
        let builds = Sides {
            old: Build {
                session: &sessions.old,
                workers: &old.threads,
                on_change: &|| tell(old.progress, &sessions.old),
            },
            new: Build {
                session: &sessions.new,
                workers: &new.threads,
                on_change: &|| tell(new.progress, &sessions.new),
            },
        };
        let comparison = block_on(comparing::read_and_compare(&builds));
        old.session = sessions.old.into_inner();
        new.session = sessions.new.into_inner();
        comparison
    }

    fn take_session(&mut self) -> Session {
        std::mem::replace(&mut self.session, Session::new(&[], ReadOptions::UNITS))
    }

    /// Does a task with every module, on all cores, and hands each unit's output to `take` in file
    /// order.
    /// Gives the diagnostics of that reading.
    pub fn visit<T: ModuleTask, E>(
        &self,
        task: T,
        mut take: impl FnMut(T::Output) -> Result<(), E>,
    ) -> Result<Log, E>
    where
        Visit<T>: Job<Reply = Visited<T::Output>>,
    {
        let pass = Pass::new(&self.session, task);
        block_on(pass.run(&self.threads, |visited, share| {
            (self.progress)(&self.session, &|| share);
            self.note(visited.log);
            take(visited.output)
        }))
    }

    /// Reads every module in full, in file order. Gives the diagnostics of that reading.
    pub fn each_module(&self, mut visit: impl FnMut(Module)) -> Log {
        let Ok(log) = self.visit(WholeModules { code: false }, |modules| {
            modules.into_iter().for_each(&mut visit);
            Ok::<_, Infallible>(())
        });
        log
    }

    /// Reads every module again and writes the document.
    pub fn export(&self, export: Export, out: impl Write) -> io::Result<Exported> {
        let mut has_content = false;
        let pass = Pass::new(&self.session, export);
        let log = block_on(pass.write(&self.threads, out, |part, share| {
            (self.progress)(&self.session, &|| share);
            has_content |= !part.output.is_empty();
            self.note(part.log);
        }))?;
        Ok(Exported { log, has_content })
    }
}

fn tell(progress: Progress, session: &RefCell<Session>) {
    let session = session.borrow();
    progress(&session, &|| session.progress());
}
