//! The one driver of the page, the command and the JavaScript API. It hands jobs to [`Workers`] and
//! takes their replies. A shell only says where jobs run and where bytes are kept.

use std::cell::RefCell;
use std::io::Write;
use std::ops::Range;

use futures::channel::mpsc;
use futures::future::{Either, select};
use futures::stream::{self, FuturesUnordered, StreamExt};
use serde_bytes::ByteBuf;

use super::jobs::{
    Appetite, ConfirmHostCode, Job, ModuleTask, Query, SurveyReply, Unpack, UnpackedPiece, Visit,
    Visited,
};
use super::logs::UnitLogs;
use super::{OpeningJob, Session, batch};
use crate::bytes::{Error, Result};
use crate::container::scan::{SourceId, Unit, UnitId};
use crate::export::{DocumentWriter, Export};
use crate::model::Log;

/// Where a shell's jobs run: on threads, in web workers, or in the caller's own thread.
pub trait Workers {
    /// How many jobs to keep started at once.
    fn count(&self) -> usize;

    /// Hands each reply to `accept` as it comes. A crash of the worker is an error like any other.
    fn run<J: Job>(
        &self,
        job: &J,
        accept: &mut dyn FnMut(J::Reply),
    ) -> impl Future<Output = Result<()>>;

    /// Frees a source that an [`Unpack`] job has made, if there is one.
    fn discard(&self, source: SourceId);
}

pub async fn ask<Q: Query>(workers: &impl Workers, query: &Q) -> Result<Q::Answer> {
    let mut answer = None;
    workers
        .run(query, &mut |reply| answer = Some(reply))
        .await?;
    answer.ok_or_else(|| Error::unreadable("the worker gave no answer"))
}

/// Runs the session's jobs until the whole input is open. `on_change` is called after each change
/// to the session.
pub async fn open(session: &RefCell<Session>, workers: &impl Workers, on_change: &dyn Fn()) {
    let (wake, mut woken) = mpsc::unbounded();
    let changed = || {
        on_change();
        wake.unbounded_send(()).ok();
    };
    let mut running = FuturesUnordered::new();
    loop {
        while running.len() < workers.count() {
            let Some(job) = session.borrow_mut().next_job() else {
                break;
            };
            running.push(run_opening_job(job, session, workers, &changed));
        }
        // A job that is still running can find work for idle workers, so any change ends the wait.
        if let Either::Left((None, _)) = select(running.next(), woken.next()).await {
            return;
        }
    }
}

async fn run_opening_job(
    job: OpeningJob,
    session: &RefCell<Session>,
    workers: &impl Workers,
    changed: &dyn Fn(),
) {
    match job {
        OpeningJob::Survey(survey) => {
            // Backwards, since the units that a job keeps are read before those that it was given.
            let mut backwards = ids_backwards(&survey.units);
            let mut accept = |reply| {
                if let SurveyReply::Kept(units) = &reply {
                    backwards.extend(ids_backwards(units));
                }
                session.borrow_mut().accept(reply);
                changed();
            };
            let outcome = workers.run(&survey, &mut accept).await;
            let units = backwards.into_iter().rev();
            session.borrow_mut().finish_survey(units, outcome);
        }
        OpeningJob::Unpack(job) => {
            let (size, outcome) = unpack(workers, &job).await;
            let is_kept = session.borrow_mut().finish_unpack(&job, size, outcome);
            if !is_kept {
                workers.discard(job.into);
            }
        }
        OpeningJob::Demangle(job) => {
            let outcome = ask(workers, &job).await;
            session.borrow_mut().finish_demangle(job, outcome);
        }
    }
    changed();
}

fn ids_backwards(units: &[Unit]) -> Vec<UnitId> {
    units.iter().rev().map(|unit| unit.id.clone()).collect()
}

/// Also tells how many bytes were unpacked, since those before an error can still be of use.
async fn unpack(workers: &impl Workers, job: &Unpack) -> (u64, Result<()>) {
    let mut job = job.clone();
    loop {
        let mut size = 0;
        let mut skipped: Option<Range<u64>> = None;
        let mut count = |piece: UnpackedPiece| {
            if piece.is_skipped {
                skipped.get_or_insert(size..size).end += piece.size;
            }
            size += piece.size;
        };
        let outcome = workers.run(&job, &mut count).await;
        let Some(range) = skipped else {
            return (size, outcome);
        };
        let source = job.into;
        if ask(workers, &ConfirmHostCode { source, range }).await == Ok(true) {
            return (size, outcome);
        }
        workers.discard(source);
        job.skips_host_code = false;
    }
}

/// One more reading of an open input, which does a task with every module.
pub struct Pass<T> {
    task: T,
    jobs: Vec<Visit<T>>,
    logs: UnitLogs,
}

impl<T: ModuleTask> Pass<T>
where
    Visit<T>: Job<Reply = Visited<T::Output>>,
{
    pub fn new(session: &Session, task: T) -> Self {
        let appetite = Appetite::of(task.options());
        let batches = batch::divide(session.leaves.values(), T::BATCH_BYTES, appetite);
        let jobs = batches
            .into_iter()
            .map(|units| Visit {
                units,
                task: task.clone(),
            })
            .collect();
        Self {
            task,
            jobs,
            logs: session.logs.clone(),
        }
    }

    /// Hands each unit's result to `take` in file order, with the share of the work that is done.
    /// Gives the diagnostics of this reading, unless `take` ends it with an error.
    pub async fn run<E>(
        mut self,
        workers: &impl Workers,
        mut take: impl FnMut(Visited<T::Output>, f64) -> Result<(), E>,
    ) -> Result<Log, E> {
        let job_count = self.jobs.len();
        // Only a few jobs run ahead of `take`, so memory stays bounded however slowly the output is
        // written.
        let jobs = stream::iter(self.jobs).map(|job| Self::visit_all(workers, job));
        let mut results = std::pin::pin!(jobs.buffered(2 * workers.count()));
        let mut jobs_done = 0;
        while let Some(units) = results.next().await {
            jobs_done += 1;
            for visited in units {
                self.logs.record(
                    visited.unit.clone(),
                    visited.module_count,
                    visited.log.clone(),
                );
                take(visited, jobs_done as f64 / job_count as f64)?;
            }
        }
        Ok(self.logs.joined(true))
    }

    /// A failure costs the first unit that has no result yet. The job then runs again with the
    /// units after it.
    async fn visit_all(workers: &impl Workers, mut job: Visit<T>) -> Vec<Visited<T::Output>> {
        let mut results = Vec::new();
        while !job.units.is_empty() {
            let earlier = results.len();
            let outcome = workers
                .run(&job, &mut |visited| results.push(visited))
                .await;
            if let (Err(error), Some(unit)) = (outcome, job.units.get(results.len() - earlier)) {
                results.push(Visited::failed(unit, &error));
            }
            job.units.drain(..results.len() - earlier);
        }
        results
    }
}

impl Pass<Export> {
    /// Writes the whole document. `on_part` sees each unit's part, with the share of the work that
    /// is done.
    pub async fn write(
        self,
        workers: &impl Workers,
        out: impl Write,
        mut on_part: impl FnMut(Visited<ByteBuf>, f64),
    ) -> std::io::Result<Log> {
        let mut document = DocumentWriter::start(&self.task, out)?;
        let write_part = |part: Visited<ByteBuf>, progress| -> std::io::Result<()> {
            let written = document.add(&part.output);
            on_part(part, progress);
            written
        };
        let log = self.run(workers, write_part).await?;
        document.end(&log)?;
        Ok(log)
    }
}
