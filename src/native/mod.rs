//! Files on disk and threads: what the command and Rust programs use in place of the page's workers.

mod files;
mod threads;

use std::io::{self, Write};
use std::path::Path;

pub use files::{Files, write_new};

use crate::bytes::{Error, Result};
use crate::export::json::Report;
use crate::export::{Export, ExportKind};
use crate::job::{Event, Exported, Job};
use crate::model::Log;
use crate::session::Session;

/// Inputs that have been surveyed.
pub struct Opened {
    pub files: Files,
    pub session: Session,
}

impl Opened {
    /// Each path is a file or a folder. Without `wants_rows` the catalog stays empty, which is enough for an export.
    pub fn new(paths: &[impl AsRef<Path>], wants_rows: bool, progress: &(dyn Fn(&Session) + Sync)) -> Self {
        let (files, inputs) = Files::list(paths);
        let session = threads::survey(Session::new(&inputs, wants_rows), &files, progress);
        Self { files, session }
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
    pub fn export(&self, export: &Export, mut out: impl Write) -> io::Result<Log> {
        let mut report = (export.kind == ExportKind::Json).then(Report::default);
        if report.is_some() {
            out.write_all(Report::start().as_bytes())?;
        }
        let log = self.export_parts(export, |part| {
            out.write_all(report.as_mut().map_or(&part.bytes, |report| report.piece(&part.bytes)))
        })?;
        if report.is_some() {
            out.write_all(Report::end(&log).as_bytes())?;
        }
        Ok(log)
    }

    /// Reads every unit again, and hands on its part of the export in file order. Gives the diagnostics.
    pub fn export_parts(&self, export: &Export, mut take: impl FnMut(&Exported) -> io::Result<()>) -> io::Result<Log> {
        let mut ledger = self.session.ledger.clone();
        self.run_in_order(&self.session.export_jobs(export), |event| match event {
            Event::Exported(part) => take(&part).map(|()| ledger.record(part.unit, part.modules, part.log)),
            _ => Ok(()),
        })?;
        Ok(ledger.log(true))
    }
}
