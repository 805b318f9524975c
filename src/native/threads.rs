//! The command's workers: a thread for each core.

use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use futures::executor::ThreadPool;

use super::Files;
use crate::bytes::{Error, Result};
use crate::container::scan::SourceId;
use crate::session::driver::Workers;
use crate::session::jobs::Job;

/// Enough for the deepest names and types that the limits allow.
const STACK_SIZE: usize = 32 << 20;
/// Each thread holds one unit, so more threads cost memory.
const MOST_THREADS: usize = 16;
/// The address space that a thread may need: its stack, the allocator's arena and one unit.
#[cfg(unix)]
const ADDRESS_BYTES_PER_THREAD: u64 = 256 << 20;

static ASKED_COUNT: OnceLock<NonZeroUsize> = OnceLock::new();

/// Sets the number of threads for all inputs that this process opens. Only the first call counts.
pub fn use_threads(count: NonZeroUsize) {
    ASKED_COUNT.set(count).ok();
}

fn wanted_count() -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let count = ASKED_COUNT
        .get()
        .map_or_else(|| cores().min(MOST_THREADS), |count| count.get());
    count.min(most_in_address_space())
}

/// How many threads fit under `ulimit -v`.
#[cfg(unix)]
fn most_in_address_space() -> usize {
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
    limit.map_or(usize::MAX, |bytes| {
        (bytes / ADDRESS_BYTES_PER_THREAD) as usize
    })
}

#[cfg(not(unix))]
fn most_in_address_space() -> usize {
    usize::MAX
}

pub struct Threads {
    pub files: Arc<Files>,
    /// If the system refuses to start them, the calling thread does the work.
    pool: Option<ThreadPool>,
    /// How many jobs to keep started.
    pub jobs_at_once: usize,
}

impl Threads {
    pub fn new(files: Files) -> Self {
        let count = wanted_count();
        let start = || {
            ThreadPool::builder()
                .pool_size(count)
                .stack_size(STACK_SIZE)
                .create()
                .ok()
        };
        let pool = (count > 0).then(start).flatten();
        Self {
            files: Arc::new(files),
            // With one job more, a thread which finishes need not wait for the driver.
            jobs_at_once: if pool.is_some() { count + 1 } else { 1 },
            pool,
        }
    }
}

impl Workers for Threads {
    fn count(&self) -> usize {
        self.jobs_at_once
    }

    async fn run<J: Job>(&self, job: &J, accept: &mut dyn FnMut(J::Reply)) -> Result<()> {
        let (send_reply, mut replies) = mpsc::unbounded();
        let (send_outcome, outcome) = oneshot::channel();
        let job = job.clone();
        let files = self.files.clone();
        let work = async move {
            // Sending fails only when the driver has stopped, and then nobody wants the result.
            let run = || job.run(&*files, &mut |reply| _ = send_reply.unbounded_send(reply));
            // A panic is our fault, but it should cost one unit and not the whole run.
            if let Ok(outcome) = catch_unwind(AssertUnwindSafe(run)) {
                send_outcome.send(outcome).ok();
            }
        };
        match &self.pool {
            Some(pool) => pool.spawn_ok(work),
            None => work.await,
        }
        while let Some(reply) = replies.next().await {
            accept(reply);
        }
        outcome
            .await
            .map_err(|_| Error::unreadable("kernscope failed on this data; please report it"))?
    }

    fn discard(&self, source: SourceId) {
        self.files.discard(source);
    }
}
