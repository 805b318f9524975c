//! The two builds that are being compared, and their comparison.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use yew::prelude::*;

use super::changes::Choices;
use crate::answers::compare::{Builds, Comparison, Sides};
use crate::format::ReadOptions;
use crate::ui::state::Ptr;
use crate::web::document::{Document, Update};
use crate::web::input::PickedInput;
use crate::web::pace::Pace;

/// The state and actions of the Compare view. The root provides it.
#[derive(Clone, PartialEq)]
pub struct CompareContext {
    pub pair: Option<Ptr<BuildPair>>,
    pub is_busy: bool,
    /// Compares the open input, as the old build, with another.
    pub onpick: Callback<PickedInput>,
    pub onpair: Callback<[PickedInput; 2]>,
    pub onswap: Callback<()>,
}

/// Two inputs, each read again in the depth that a comparison needs. The root keeps it while other
/// views are shown.
pub struct BuildPair {
    /// The old, then the new.
    pub sides: [Rc<Document>; 2],
    comparison: OnceCell<Comparison>,
    pub(super) choices: RefCell<Choices>,
}

impl BuildPair {
    pub fn open(inputs: [PickedInput; 2], on_update: impl Fn(Update) + 'static) -> Self {
        let on_update = Rc::new(on_update);
        let open = |picked| {
            let on_update = on_update.clone();
            Document::open(picked, ReadOptions::OUTLINES, move |update| {
                on_update(update)
            })
        };
        Self {
            sides: inputs.map(open),
            comparison: OnceCell::new(),
            choices: RefCell::default(),
        }
    }

    pub fn swapped(&self) -> Self {
        let [old, new] = self.sides.clone();
        Self {
            sides: [new, old],
            comparison: OnceCell::new(),
            choices: RefCell::default(),
        }
    }

    pub fn documents(&self) -> Sides<Ptr<Document>> {
        let [old, new] = self.sides.clone().map(Ptr);
        Sides { old, new }
    }

    pub fn names(&self) -> [&str; 2] {
        self.sides.each_ref().map(|side| side.input.name.as_str())
    }

    pub fn is_read(&self) -> bool {
        self.sides.iter().all(|side| side.session().is_done())
    }

    pub fn is_compared(&self) -> bool {
        self.comparison.get().is_some()
    }

    /// Works out the comparison. Call it only once both sides have been read.
    #[expect(
        clippy::await_holding_refcell_ref,
        reason = "nothing changes a session that is done"
    )]
    pub async fn compare(self: Rc<Self>) {
        if self.is_compared() {
            return;
        }
        let old = self.sides[0].session();
        let new = self.sides[1].session();
        let builds = Builds {
            old: &old.catalog,
            new: &new.catalog,
        };
        let pace = Pace::start();
        let comparison = builds.compare_pausing(&async || pace.pause().await).await;
        self.comparison.set(comparison).ok();
    }

    /// Lends both catalogs and their comparison. Call it only once they have been compared.
    pub fn with_comparison<T>(&self, show: impl FnOnce(Builds<'_>, &Comparison) -> T) -> T {
        let [old, new] = self.sides.each_ref().map(|side| side.session());
        let builds = Builds {
            old: &old.catalog,
            new: &new.catalog,
        };
        show(
            builds,
            self.comparison.get().expect("the view waits for it"),
        )
    }
}
