//! What the user waits for besides the reading of an open input. The top bar shows it, with Cancel.

use std::cell::RefCell;

use futures::future::{AbortHandle, abortable};
use yew::prelude::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Wait {
    /// A folder is listed, a file is downloaded, or a member is taken out of its archive.
    #[default]
    Input,
    HostFile,
    Dump,
    Comparison,
    Save,
}

impl Wait {
    fn label(self) -> &'static str {
        match self {
            Self::Input => "Opening",
            Self::HostFile => "Reading the host file",
            Self::Dump => "Reading the dump",
            Self::Comparison => "Comparing",
            Self::Save => "Saving",
        }
    }
}

#[derive(Default)]
pub struct Waits {
    running: RefCell<Vec<(Wait, AbortHandle)>>,
    onchange: Callback<()>,
}

impl Waits {
    pub fn new(onchange: Callback<()>) -> Self {
        Self {
            running: RefCell::default(),
            onchange,
        }
    }

    /// `None` if the user cancels the work, or chooses something else in its place.
    pub async fn run<T>(&self, wait: Wait, work: impl Future<Output = T>) -> Option<T> {
        // Every file that the user asks for is saved, but only the last one chosen is read.
        if wait != Wait::Save {
            self.end(|other, _| other == wait);
        }
        let (work, handle) = abortable(work);
        self.running.borrow_mut().push((wait, handle.clone()));
        self.onchange.emit(());
        let outcome = work.await.ok();
        handle.abort();
        self.end(|_, other| other.is_aborted());
        outcome
    }

    pub fn cancel(&self) {
        self.end(|_, _| true);
    }

    /// Names the newest of the running waits.
    pub fn label(&self) -> Option<&'static str> {
        self.running.borrow().last().map(|(wait, _)| wait.label())
    }

    fn end(&self, is_chosen: impl Fn(Wait, &AbortHandle) -> bool) {
        self.running
            .borrow_mut()
            .extract_if(.., |(wait, handle)| is_chosen(*wait, handle))
            .for_each(|(_, handle)| handle.abort());
        self.onchange.emit(());
    }
}
