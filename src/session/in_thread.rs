//! Workers for a caller that has no threads, such as the JavaScript API or a fuzzer.

use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::driver::Workers;
use super::jobs::{Job, Sources};
use crate::bytes::{Error, Result, Shared, Source};
use crate::container::scan::SourceId;

/// Runs each job in the caller's thread, on one input file.
pub struct InThread {
    input: Box<dyn Source>,
    new_store: NewStore,
    unpacked: RefCell<FxHashMap<SourceId, Rc<dyn Appendable>>>,
}

/// Makes an empty source for unpacked data.
pub type NewStore = fn() -> Result<Rc<dyn Appendable>>;

/// A source that can grow.
pub trait Appendable: Source {
    fn append(&mut self, bytes: &[u8]) -> Result<()>;
}

impl Appendable for Vec<u8> {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.extend_from_slice(bytes);
        Ok(())
    }
}

impl InThread {
    /// Keeps unpacked data in memory.
    pub fn new(input: Box<dyn Source>) -> Self {
        Self::with_store(input, || Ok(Rc::new(Vec::new())))
    }

    pub fn with_store(input: Box<dyn Source>, new_store: NewStore) -> Self {
        Self {
            input,
            new_store,
            unpacked: RefCell::default(),
        }
    }
}

impl Sources for InThread {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        if id == 0 {
            return Ok(Box::new(Shared(&*self.input)));
        }
        match self.unpacked.borrow().get(&id) {
            Some(store) => Ok(Box::new(Shared(store.clone()))),
            None => Err(Error::unreadable("the file is closed")),
        }
    }

    fn append(&self, id: SourceId, bytes: &[u8]) -> Result<()> {
        let mut unpacked = self.unpacked.borrow_mut();
        let store = match unpacked.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert((self.new_store)()?),
        };
        let store = Rc::get_mut(store).expect("nothing reads a source while it grows");
        store.append(bytes)
    }
}

impl Workers for InThread {
    fn count(&self) -> usize {
        1
    }

    async fn run<J: Job>(&self, job: &J, accept: &mut dyn FnMut(J::Reply)) -> Result<()> {
        job.run(self, accept)
    }

    fn discard(&self, source: SourceId) {
        self.unpacked.borrow_mut().remove(&source);
    }
}
