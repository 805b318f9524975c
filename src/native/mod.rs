//! Files on disk and threads: what the command and Rust programs use in place of the page's workers.

mod files;
mod threads;

use std::io::{self, Write};
use std::path::Path;

pub use files::{Files, copy_limited, write_new};

use crate::bytes::{Error, Result};
use crate::export::Export;
use crate::job::{Event, Exported, Job};
use crate::model::{Log, Module};
use crate::session::{Assembly, Goal, Session};

/// Inputs that have been surveyed.
pub struct Opened {
    pub files: Files,
    pub session: Session,
}

impl Opened {
    /// Each path is a file or a folder.
    pub fn new(paths: &[impl AsRef<Path>], goal: Goal, progress: &(dyn Fn(&Session) + Sync)) -> Self {
        let (files, inputs) = Files::list(paths);
        let session = threads::survey(Session::new(&inputs, goal), &files, progress);
        Self { files, session }
    }

    /// Reads every module in full, in file order, on this thread. Gives the diagnostics of that reading.
    pub fn each_module(&self, mut visit: impl FnMut(Module)) -> Log {
        self.session.each_module(&self.files, &mut visit)
    }

    /// Runs one job on this thread, and gives its last event.
    pub fn ask(&self, job: &Job) -> Result<Event> {
        let mut answer = None;
        threads::run_guarded(job, &self.files, &mut |event| answer = Some(event))?;
        answer.ok_or_else(|| Error::unreadable("there was no answer"))
    }

    /// Runs jobs on all cores, and hands on their events in the order of the jobs.
    pub fn run_in_order(&self, jobs: &[Job], accept: impl FnMut(Event) -> io::Result<()>) -> io::Result<()> {
        threads::run_in_order(jobs, &self.files, accept)
    }

    /// Reads every unit again and writes the document. Gives the diagnostics of that reading.
    pub fn export(&self, export: &Export, out: impl Write) -> io::Result<Log> {
        self.export_parts(export, out, |_| Ok(()))
    }

    /// As [`export`](Self::export), and hands each unit's part to `take`, in file order.
    pub fn export_parts(
        &self,
        export: &Export,
        mut out: impl Write,
        mut take: impl FnMut(&Exported) -> io::Result<()>,
    ) -> io::Result<Log> {
        let (mut assembly, start) = Assembly::start(&self.session, export);
        out.write_all(start.as_bytes())?;
        self.run_in_order(&self.session.export_jobs(export), |event| match event {
            Event::Exported(part) => out.write_all(assembly.add(&part)).and_then(|()| take(&part)),
            _ => Ok(()),
        })?;
        let (log, end) = assembly.end();
        out.write_all(end.as_bytes()).map(|()| log)
    }
}
