//! The two builds that are being compared, and their comparison.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use yew::prelude::*;

use super::changes::Choices;
use crate::answers::compare::{Builds, Comparison, Sides};
use crate::ui::state::Ptr;
use crate::web::comparing::{DocumentPair, SideInput};
use crate::web::document::{Document, Update};
use crate::web::input::PickedInput;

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

/// The root keeps it while other views are shown.
pub struct BuildPair {
    documents: DocumentPair,
    comparison: OnceCell<Comparison>,
    pub(super) choices: RefCell<Choices>,
}

impl BuildPair {
    pub fn open(inputs: [SideInput; 2], on_update: impl Fn(Update) + 'static) -> Self {
        Self::of(DocumentPair::open(inputs, on_update))
    }

    pub fn swapped(&self) -> Self {
        Self::of(self.documents.swapped())
    }

    fn of(documents: DocumentPair) -> Self {
        Self {
            documents,
            comparison: OnceCell::new(),
            choices: RefCell::default(),
        }
    }

    /// The old, then the new.
    pub fn sides(&self) -> &[Rc<Document>; 2] {
        &self.documents.sides
    }

    pub fn documents(&self) -> Sides<Ptr<Document>> {
        let [old, new] = self.sides().clone().map(Ptr);
        Sides { old, new }
    }

    pub fn names(&self) -> [&str; 2] {
        self.sides().each_ref().map(|side| side.input.name.as_str())
    }

    pub fn is_read(&self) -> bool {
        self.documents.is_read()
    }

    pub fn is_compared(&self) -> bool {
        self.comparison.get().is_some()
    }

    /// Works out the comparison. Call it only once both sides have been read.
    pub async fn compare(self: Rc<Self>) {
        if !self.is_compared() {
            self.comparison.set(self.documents.compare().await).ok();
        }
    }

    /// Lends both catalogs and their comparison. Call it only once they have been compared.
    pub fn with_comparison<T>(&self, show: impl FnOnce(Builds<'_>, &Comparison) -> T) -> T {
        let [old, new] = self.sides().each_ref().map(|side| side.session());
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
