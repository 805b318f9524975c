//! The two sides of a comparison in the page.

use std::cell::Cell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::join;

use super::document::{Document, Task, Update};
use super::input::PickedInput;
use super::pace::Pace;
use super::workers::PageWorkers;
use crate::answers::compare::{Comparison, Sides};
use crate::format::ReadOptions;
use crate::session::comparing::{self, Build};

/// An input to compare.
pub struct SideInput {
    pub picked: PickedInput,
    /// A document that has read the same bytes to the end.
    pub known: Option<Rc<Document>>,
}

#[derive(Clone)]
pub struct DocumentPair {
    /// The old, then the new.
    pub sides: [Rc<Document>; 2],
    is_read: Rc<Cell<bool>>,
}

impl DocumentPair {
    /// Starts reading at once.
    pub fn open(inputs: [SideInput; 2], on_update: impl Fn(Update) + 'static) -> Self {
        let on_update = Rc::new(on_update);
        let document = |input: SideInput| {
            let on_update = on_update.clone();
            let on_update = move |update| on_update(update);
            let document = Document::new(input.picked, ReadOptions::UNITS, on_update);
            if let Some(known) = input.known {
                document.session.replace(known.session().clone());
                document.workers.share_unpacked(&known.workers);
            }
            Rc::new(document)
        };
        let pair = Self {
            sides: inputs.map(document),
            is_read: Rc::default(),
        };
        // Each side shows the one reading as its own activity.
        let reading = pair.clone().read().shared();
        let [old, new] = &pair.sides;
        let old_activity = old.begin(Task::Reading, reading.clone());
        let new_activity = new.begin(Task::Reading, reading);
        wasm_bindgen_futures::spawn_local(join(old_activity, new_activity).map(drop));
        pair
    }

    pub fn swapped(&self) -> Self {
        let mut swapped = self.clone();
        swapped.sides.reverse();
        swapped
    }

    /// Whether both sides have been read, and nothing was cancelled.
    pub fn is_read(&self) -> bool {
        self.is_read.get()
    }

    async fn read(self) {
        let pace = Pace::start();
        let pause = async || pace.pause().await;
        self.with_builds(async |builds| comparing::read(builds, &pause).await)
            .await;
        self.is_read.set(true);
        for side in &self.sides {
            side.new_revision();
        }
    }

    /// Call it only once both sides have been read.
    pub async fn compare(&self) -> Comparison {
        let pace = Pace::start();
        let pause = async || pace.pause().await;
        self.with_builds(async |builds| comparing::compare(builds, &pause).await)
            .await
    }

    async fn with_builds<T>(&self, work: impl AsyncFn(&Sides<Build<'_, PageWorkers>>) -> T) -> T {
        let [old, new] = &self.sides;
        let builds = Sides {
            old: Build {
                session: &old.session,
                workers: &old.workers,
                on_change: &|| old.session_changed(),
            },
            new: Build {
                session: &new.session,
                workers: &new.workers,
                on_change: &|| new.session_changed(),
            },
        };
        work(&builds).await
    }
}
