//! The page's workers. Dropping a running job's future ends its worker, which is how work is cancelled.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures::channel::oneshot;
use js_sys::Array;

use super::hired::Worker;
use super::protocol::{Handle, Order, Reply, encode};
use crate::bytes::Result;
use crate::job::{Event, Goal, Job};

const MOST_WORKERS: usize = 8;
const WARM_WORKERS: usize = 3;
/// Wasm memory never shrinks, so a worker that has grown past this is replaced.
const RETIRE_ABOVE: f64 = 256.0 * 1024.0 * 1024.0;
/// Once all work is done, only workers below this size are kept.
const KEEP_BELOW: f64 = 48.0 * 1024.0 * 1024.0;

thread_local! {
    static BULK: Rc<Pool> = {
        let cores = gloo::utils::window().navigator().hardware_concurrency() as usize;
        // A worker that waits for the browser to read leaves its core free for one more.
        Pool::new((cores + 1).min(MOST_WORKERS))
    };
    static CLICKS: Rc<Pool> = Pool::new(1);
}

/// Starts the first workers, so that the first file does not wait for them.
pub async fn warm_up() -> Result<()> {
    let start = async |pool: Rc<Pool>| {
        pool.run(&Job::Survey { units: Vec::new(), goal: Goal::Units }, Vec::new(), &mut drop).await
    };
    let pools = std::iter::repeat_n(Pool::bulk(), Pool::bulk().size.min(WARM_WORKERS)).chain([Pool::clicks()]);
    futures::future::try_join_all(pools.map(start)).await.map(drop)
}

pub struct Pool {
    pub size: usize,
    idle: RefCell<Vec<Worker>>,
    busy: Cell<usize>,
    waiting: RefCell<VecDeque<oneshot::Sender<Turn>>>,
}

/// The right to use one worker. Dropping it passes it to the next job in line.
struct Turn(Rc<Pool>);

impl Drop for Turn {
    fn drop(&mut self) {
        let pool = &self.0;
        let next = std::iter::from_fn(|| pool.waiting.borrow_mut().pop_front()).find(|next| !next.is_canceled());
        match next {
            Some(next) => drop(next.send(Turn(pool.clone()))),
            None => pool.busy.set(pool.busy.get() - 1),
        }
    }
}

impl Pool {
    fn new(size: usize) -> Rc<Self> {
        Rc::new(Self { size, idle: RefCell::default(), busy: Cell::new(0), waiting: RefCell::default() })
    }

    /// For reading whole inputs.
    pub fn bulk() -> Rc<Self> {
        BULK.with(Rc::clone)
    }

    /// One worker of its own, so that a click never waits behind a library.
    pub fn clicks() -> Rc<Self> {
        CLICKS.with(Rc::clone)
    }

    pub async fn run(self: &Rc<Self>, job: &Job, sources: Vec<Handle>, accept: &mut dyn FnMut(Event)) -> Result<()> {
        let mut accept_event = |reply| {
            if let Reply::Event(event) = reply {
                accept(event);
            }
        };
        self.exchange(job, sources, &mut accept_event).await
    }

    /// Runs a [`Job::Unpack`], and gives its pieces, also those before a failure.
    pub async fn unpack(self: &Rc<Self>, job: &Job, sources: Vec<Handle>) -> (Array, Result<()>) {
        let pieces = Array::new();
        let mut gather = |reply| {
            if let Reply::Piece(piece) = reply {
                pieces.push(&piece);
            }
        };
        let outcome = self.exchange(job, sources, &mut gather).await;
        (pieces, outcome)
    }

    async fn exchange(self: &Rc<Self>, job: &Job, sources: Vec<Handle>, accept: &mut dyn FnMut(Reply)) -> Result<()> {
        let mut order = Order { job: encode(job)?, sources, is_careful: job.units().len() < 2 };
        let (_turn, mut accepted) = (self.turn().await, 0);
        loop {
            // A job gives the same events each time.
            let mut seen = 0;
            let mut accept_new = |reply| {
                seen += 1;
                if seen > accepted {
                    accepted = seen;
                    accept(reply);
                }
            };
            match self.attempt(&order, &mut accept_new).await {
                // The events that the worker had gathered were lost with it.
                Err(_) if !order.is_careful => order.is_careful = true,
                outcome => return outcome?,
            }
        }
    }

    async fn attempt(&self, order: &Order, accept: &mut dyn FnMut(Reply)) -> Result<Result<()>> {
        let idle = self.idle.borrow_mut().pop();
        let mut worker = match idle {
            Some(worker) => worker,
            None => Worker::start().await?,
        };
        let outcome = worker.run(order, accept).await?;
        if worker.memory < RETIRE_ABOVE {
            self.idle.borrow_mut().push(worker);
        }
        Ok(outcome)
    }

    /// Gives back the memory of workers that a large file has made grow.
    pub fn shrink(&self) {
        self.idle.borrow_mut().retain(|worker| worker.memory < KEEP_BELOW);
    }

    async fn turn(self: &Rc<Self>) -> Option<Turn> {
        if self.busy.get() < self.size {
            self.busy.set(self.busy.get() + 1);
            return Some(Turn(self.clone()));
        }
        let (sender, turn) = oneshot::channel();
        self.waiting.borrow_mut().push_back(sender);
        turn.await.ok()
    }
}
