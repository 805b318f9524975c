//! The page's web workers: how many there are, who may use one, and when one is replaced.

use std::cell::RefCell;
use std::rc::Rc;

use async_lock::{Semaphore, SemaphoreGuard};
use gloo::timers::future::TimeoutFuture;

use super::worker_handle::WorkerHandle;
use crate::bytes::Result;

const MOST_WORKERS: usize = 8;
/// Wasm memory never shrinks, so a worker that has grown past this is replaced.
const REPLACE_ABOVE_BYTES: u32 = 256 << 20;
/// Once all work is done, only workers below this size are kept.
const KEEP_BELOW_BYTES: u32 = 48 << 20;
const BACKGROUND_RETRY_MS: u32 = 50;

thread_local! {
    static BULK: Rc<Pool> = {
        let cores = gloo::utils::window().navigator().hardware_concurrency() as usize;
        // A worker that waits for the browser to read leaves its core free for one more.
        Pool::new((cores + 1).min(MOST_WORKERS))
    };
    static CLICKS: Rc<Pool> = Pool::new(1);
}

pub struct Pool {
    pub size: usize,
    idle: RefCell<Vec<WorkerHandle>>,
    permits: Semaphore,
    /// Workers share no memory, so it is here that they take turns at large entries.
    large_entry: Semaphore,
    /// Its clones stand for the work that the user is waiting for.
    right_of_way: RightOfWay,
}

/// No background job starts while one of these is held.
#[derive(Clone, Default)]
pub struct RightOfWay(Rc<()>);

impl Pool {
    fn new(size: usize) -> Rc<Self> {
        Rc::new(Self {
            size,
            idle: RefCell::default(),
            permits: Semaphore::new(size),
            large_entry: Semaphore::new(1),
            right_of_way: RightOfWay::default(),
        })
    }

    /// The workers that read whole inputs.
    pub fn bulk() -> Rc<Self> {
        BULK.with(Rc::clone)
    }

    /// One worker of its own, so that a click never waits behind a library.
    pub fn clicks() -> Rc<Self> {
        CLICKS.with(Rc::clone)
    }

    pub fn right_of_way(&self) -> RightOfWay {
        self.right_of_way.clone()
    }

    /// Waits until nobody has the right of way.
    pub async fn give_way(&self) {
        while Rc::strong_count(&self.right_of_way.0) > 1 {
            TimeoutFuture::new(BACKGROUND_RETRY_MS).await;
        }
    }

    /// Waits for the right to use one worker.
    pub async fn permit(&self) -> SemaphoreGuard<'_> {
        self.permits.acquire().await
    }

    /// Waits until no other worker holds a large entry.
    pub async fn turn_at_large_entry(&self) -> SemaphoreGuard<'_> {
        self.large_entry.acquire().await
    }

    /// An idle worker, or a new one. Dropping it ends it, which is how a running job is cancelled.
    pub async fn take(&self) -> Result<WorkerHandle> {
        let idle = self.idle.borrow_mut().pop();
        match idle {
            Some(worker) => Ok(worker),
            None => WorkerHandle::start().await,
        }
    }

    /// Takes back a worker that has finished its job.
    pub fn give_back(&self, worker: WorkerHandle) {
        if worker.memory_bytes < REPLACE_ABOVE_BYTES {
            self.idle.borrow_mut().push(worker);
        }
    }

    pub fn end_idle_workers(&self) {
        self.idle.borrow_mut().clear();
    }

    /// Frees the memory of workers that a large file has made grow.
    pub fn shrink(&self) {
        self.idle
            .borrow_mut()
            .retain(|worker| worker.memory_bytes < KEEP_BELOW_BYTES);
    }
}
