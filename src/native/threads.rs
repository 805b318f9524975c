//! Running jobs on every core.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};
use std::thread;

use super::Files;
use crate::bytes::{Error, Result};
use crate::job::{self, Event, Job};
use crate::scan::Unit;
use crate::session::Session;

/// Room for the deepest names and types that the limits allow.
const STACK_SIZE: usize = 32 << 20;
/// Each thread holds one unit, so more threads cost memory.
const MOST_THREADS: usize = 16;

fn spawn_each<'scope>(scope: &'scope thread::Scope<'scope, '_>, work: &'scope (impl Fn() + Sync)) {
    for _ in 0..thread_count() {
        // Fewer threads than cores still finish the work.
        thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).ok();
    }
}

fn thread_count() -> usize {
    thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS))
}

/// A panic is our fault, but it should cost one unit and not the run.
pub fn run_guarded(job: &Job, files: &Files, emit: &mut dyn FnMut(Event)) -> Result<()> {
    let mut outcome = Ok(());
    let run = AssertUnwindSafe(|| {
        job::run(job, files, &mut |event| match event {
            Event::Failed(error) => outcome = Err(error),
            event => emit(event),
        });
    });
    catch_unwind(run).map_err(|_| Error::unreadable("kernscope failed on this data; please report it")).and(outcome)
}

pub fn survey(session: Session, files: &Files, progress: &(dyn Fn(&Session) + Sync)) -> Session {
    let (session, changed) = (Mutex::new(session), Condvar::new());
    let lock = || session.lock().unwrap_or_else(PoisonError::into_inner);
    let next_job = || {
        let mut session = lock();
        loop {
            match session.next_job() {
                None if !session.is_done() => session = changed.wait(session).unwrap_or_else(PoisonError::into_inner),
                job => return job,
            }
        }
    };
    let work = || {
        while let Some(job) = next_job() {
            let outcome = match &job {
                Job::Unpack(unit) => unpack(&job, unit, files, &lock),
                _ => run_guarded(&job, files, &mut |event| {
                    lock().accept(event);
                    changed.notify_all();
                }),
            };
            let mut session = lock();
            session.finish(&job, outcome.err());
            progress(&session);
            changed.notify_all();
        }
    };
    thread::scope(|scope| spawn_each(scope, &work));
    session.into_inner().unwrap_or_else(PoisonError::into_inner)
}

fn unpack<S>(job: &Job, unit: &Unit, files: &Files, lock: &impl Fn() -> S) -> Result<()>
where
    S: std::ops::DerefMut<Target = Session>,
{
    let no_room = |error| Error::unreadable(error).context("cannot write a temporary file");
    let mut file = tempfile::tempfile().map_err(no_room)?;
    let (mut size, mut written) = (0, Ok(()));
    let outcome = run_guarded(job, files, &mut |event| {
        if let (Event::Bytes(bytes), Ok(())) = (event, &written) {
            written = file.write_all(&bytes);
            size += bytes.len() as u64;
        }
    });
    written.map_err(no_room)?;
    if Session::keeps_unpacked(unit, &outcome) {
        lock().accept_unpacked(unit, files.add_temporary(file, size), size);
    }
    outcome
}

/// Only a few jobs run ahead of `accept`, so memory stays bounded however slowly the output is taken.
pub fn run_in_order(jobs: &[Job], files: &Files, mut accept: impl FnMut(Event) -> io::Result<()>) -> io::Result<()> {
    let (ticket_sender, tickets) = mpsc::sync_channel(2 * thread_count());
    let queue = Mutex::new((jobs.iter(), Some(ticket_sender)));
    let next_job = || {
        let (jobs, tickets) = &mut *queue.lock().unwrap_or_else(PoisonError::into_inner);
        let (answer, ticket) = mpsc::channel();
        let job = jobs.next().filter(|_| tickets.as_ref().is_some_and(|tickets| tickets.send(ticket).is_ok()));
        if job.is_none() {
            *tickets = None;
        }
        Some((job?, answer))
    };
    let work = || {
        while let Some((job, answer)) = next_job() {
            let mut rest = Some(job.clone());
            while let Some(job) = rest.take() {
                let mut answered = 0;
                let mut send = |event| {
                    answered += 1;
                    answer.send(event).ok();
                };
                if let Err(error) = run_guarded(&job, files, &mut send) {
                    let (event, remainder) = job.after_failure(answered, error);
                    answer.send(event).ok();
                    rest = remainder;
                }
            }
        }
    };
    thread::scope(|scope| {
        spawn_each(scope, &work);
        tickets.into_iter().flatten().try_for_each(&mut accept)
    })
}
