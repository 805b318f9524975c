//! The page's side of the driver: running jobs in a pool of web workers, on the blobs of one input.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::{OptionFuture, try_join_all};
use web_sys::Blob;

use super::blobs::Blobs;
use super::pool::Pool;
use super::protocol::{self, JobMessage, SourceBlob, WorkerMessage};
use crate::bytes::Result;
use crate::container::scan::SourceId;
use crate::session::driver::{self, Workers};
use crate::session::jobs::{AnyJob, Demangle, Job};

/// How many of the bulk workers start before there is a file.
const WARM_WORKERS: usize = 3;

/// Starts the first workers, so that the first file does not wait for them.
pub async fn warm_up() -> Result<()> {
    let bulk = PageWorkers::new(Vec::new());
    let clicks = bulk.for_clicks();
    let empty_job = Demangle {
        first: 0,
        names: Vec::new(),
    };
    let to_start = std::iter::repeat_n(&bulk, bulk.count().min(WARM_WORKERS)).chain([&clicks]);
    try_join_all(to_start.map(|workers| driver::ask(workers, &empty_job))).await?;
    Ok(())
}

pub struct PageWorkers {
    pool: Rc<Pool>,
    sources: Rc<RefCell<Blobs>>,
    is_background: bool,
}

impl PageWorkers {
    /// The bulk workers, with these files as the first sources.
    pub fn new(files: Vec<Blob>) -> Self {
        Self {
            pool: Pool::bulk(),
            sources: Rc::new(RefCell::new(Blobs::new(files))),
            is_background: false,
        }
    }

    /// The worker for short jobs, with the same sources.
    pub fn for_clicks(&self) -> Self {
        Self {
            pool: Pool::clicks(),
            sources: self.sources.clone(),
            is_background: false,
        }
    }

    /// The same workers, for jobs that give way to the work that the user is waiting for.
    pub fn for_background(&self) -> Self {
        Self {
            pool: self.pool.clone(),
            sources: self.sources.clone(),
            is_background: true,
        }
    }

    /// Takes on the data that has been unpacked from another copy of the same files.
    pub fn share_unpacked(&self, other: &Self) {
        self.sources
            .borrow_mut()
            .add_missing(&other.sources.borrow());
    }

    pub fn blob(&self, id: SourceId) -> Result<Blob> {
        self.sources.borrow_mut().get(id)
    }

    fn message_for<J: Job>(&self, job: &J) -> Result<JobMessage> {
        let mut sources = Vec::new();
        for id in job.sources() {
            sources.push(SourceBlob {
                id,
                blob: self.blob(id)?,
            });
        }
        let any_job: AnyJob = job.clone().into();
        Ok(JobMessage {
            job: protocol::encode(&any_job)?,
            sources,
            sends_each_reply: !job.is_batch(),
        })
    }

    /// The outer error means that the worker is lost. The inner one means only that the job failed.
    async fn run_once<J: Job>(
        &self,
        message: &JobMessage,
        accept: &mut dyn FnMut(J::Reply),
    ) -> Result<Result<()>> {
        let mut worker = self.pool.take().await?;
        worker.send(message)?;
        loop {
            match worker.receive().await? {
                WorkerMessage::Replies(replies) => {
                    for reply in protocol::decode::<Vec<J::Reply>>(&replies)? {
                        accept(reply);
                    }
                }
                WorkerMessage::Append(part) => {
                    self.sources.borrow_mut().append(part.id, part.blob);
                }
                WorkerMessage::Finished {
                    outcome,
                    memory_bytes,
                } => {
                    worker.memory_bytes = memory_bytes;
                    self.pool.give_back(worker);
                    return protocol::decode(&outcome);
                }
            }
        }
    }
}

impl Workers for PageWorkers {
    fn count(&self) -> usize {
        self.pool.size
    }

    async fn run<J: Job>(&self, job: &J, accept: &mut dyn FnMut(J::Reply)) -> Result<()> {
        if self.is_background {
            self.pool.give_way().await;
        }
        let mut message = self.message_for(job)?;
        let _turn =
            OptionFuture::from(job.is_large().then(|| self.pool.turn_at_large_entry())).await;
        let _permit = self.pool.permit().await;
        let mut accepted = 0_usize;
        let mut count_and_accept = |reply| {
            accepted += 1;
            accept(reply);
        };
        let first_try = self.run_once::<J>(&message, &mut count_and_accept).await;
        if first_try.is_ok() || message.sends_each_reply {
            return first_try?;
        }
        // The replies that the worker had gathered were lost with it, so it is not known which unit
        // it crashed on. Run the job again reply by reply, and skip those that were accepted.
        message.sends_each_reply = true;
        let mut accept_new = |reply| match accepted.checked_sub(1) {
            Some(still_to_skip) => accepted = still_to_skip,
            None => accept(reply),
        };
        self.run_once::<J>(&message, &mut accept_new).await?
    }

    fn discard(&self, source: SourceId) {
        self.sources.borrow_mut().discard(source);
    }
}
