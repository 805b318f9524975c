//! The page's workers. Dropping a running job's future ends its worker, which is how work is cancelled.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use borsh::BorshDeserialize;
use futures::channel::{mpsc, oneshot};
use futures::future::{LocalBoxFuture, Shared};
use futures::{FutureExt, StreamExt};
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, ErrorEvent, MessageEvent, Url, WorkerOptions, WorkerType};

use super::protocol::{Handle, Order, Reply, encode};
use super::{fetch, js_error};
use crate::bytes::{Error, Result};
use crate::job::{Event, Goal, Job};

const MOST_WORKERS: usize = 8;
const WARM_WORKERS: usize = 3;
/// Wasm memory never shrinks, so a worker that has grown past this is replaced.
const RETIRE_ABOVE: f64 = 256.0 * 1024.0 * 1024.0;
/// Once all work is done, only workers below this size are kept.
const KEEP_BELOW: f64 = 48.0 * 1024.0 * 1024.0;
const BOOT_SCRIPT: &str = include_str!("../../www/worker-boot.js");

thread_local! {
    /// Loaded once, so that new workers also start offline.
    static SCRIPT_URL: Shared<LocalBoxFuture<'static, Result<String>>> = load_script().boxed_local().shared();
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

/// A worker that starts from a blob is bound by the page's content security policy. One from a URL is not.
async fn load_script() -> Result<String> {
    let tag = gloo::utils::document().query_selector("script[data-js]").map_err(js_error)?;
    let bindings = fetch(&tag.and_then(|tag| tag.get_attribute("data-js")).unwrap_or_default()).await?;
    let options = BlobPropertyBag::new();
    options.set_type("text/javascript");
    let script = Blob::new_with_blob_sequence_and_options(&Array::of2(&bindings, &BOOT_SCRIPT.into()), &options);
    script.and_then(|script| Url::create_object_url_with_blob(&script)).map_err(js_error)
}

struct Worker {
    inner: web_sys::Worker,
    inbox: mpsc::UnboundedReceiver<Result<JsValue>>,
    memory: f64,
    _listeners: [EventListener; 2],
}

impl Worker {
    async fn start() -> Result<Self> {
        let script = SCRIPT_URL.with(Shared::clone).await.map_err(|error| error.context("cannot start a worker"))?;
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let inner = web_sys::Worker::new_with_options(&script, &options).map_err(js_error)?;
        inner.post_message(&wasm_bindgen::module()).map_err(js_error)?;
        let (sender, inbox) = mpsc::unbounded();
        let listen = |name, read: fn(&web_sys::Event) -> Result<JsValue>| {
            let sender = sender.clone();
            EventListener::new_with_options(
                &inner,
                name,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    // Or else a worker's error would also be raised as the page's own.
                    event.prevent_default();
                    sender.unbounded_send(read(event)).ok();
                },
            )
        };
        let listeners = [
            listen("message", |event| Ok(event.unchecked_ref::<MessageEvent>().data())),
            listen("error", |event| {
                let reason = event.dyn_ref::<ErrorEvent>().map_or("it could not start".into(), ErrorEvent::message);
                Err(Error::unreadable(format_args!(
                    "the worker stopped, from lack of memory or a fault of ours ({reason})"
                )))
            }),
        ];
        Ok(Self { inner, inbox, memory: 0.0, _listeners: listeners })
    }

    /// The outer error means that the worker is lost; the inner one, only that the job failed.
    async fn run(&mut self, order: &Order, accept: &mut dyn FnMut(Reply)) -> Result<Result<()>> {
        self.inner.post_message(&serde_wasm_bindgen::to_value(order).map_err(Error::unreadable)?).map_err(js_error)?;
        let mut outcome = Ok(());
        while let Some(message) = self.inbox.next().await.transpose()? {
            if let Some(memory) = message.as_f64() {
                self.memory = memory;
                break;
            }
            if message.is_instance_of::<Blob>() {
                accept(Reply::Piece(message.unchecked_into()));
                continue;
            }
            let bytes = message.unchecked_into::<Uint8Array>().to_vec();
            let mut rest = bytes.as_slice();
            while !rest.is_empty() {
                match Event::deserialize(&mut rest)? {
                    Event::Failed(error) => outcome = Err(error),
                    event => accept(Reply::Event(event)),
                }
            }
        }
        Ok(outcome)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.inner.terminate();
    }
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
