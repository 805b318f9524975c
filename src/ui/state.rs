//! What components share: the open input, and the actions that need the root.

use std::rc::Rc;

use web_sys::Blob;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::samples::Sample;
use super::waits::{Wait, Waits};
use crate::bytes::Result;
use crate::web::document::Document;
use crate::web::input::PickedInput;
use crate::web::{blob_of_bytes, download};

/// A large value as a prop: yew compares props on each render, so this compares by pointer.
pub struct Ptr<T: ?Sized>(pub Rc<T>);

impl<T> Ptr<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T: ?Sized> Ptr<T> {
    pub fn to_rc(&self) -> Rc<T> {
        self.0.clone()
    }
}

impl<T: ?Sized> Clone for Ptr<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T: ?Sized> PartialEq for Ptr<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: ?Sized> std::ops::Deref for Ptr<T> {
    type Target = Rc<T>;

    fn deref(&self) -> &Rc<T> {
        &self.0
    }
}

/// A document as it stood at one redraw.
#[derive(Clone, PartialEq)]
pub struct OpenDocument {
    pub document: Ptr<Document>,
    pub revision: u32,
    pub is_settled: bool,
}

impl std::ops::Deref for OpenDocument {
    type Target = Rc<Document>;

    fn deref(&self) -> &Rc<Document> {
        &self.document
    }
}

#[derive(Properties, PartialEq)]
pub struct DocumentProps {
    pub open: OpenDocument,
}

/// For a view that also works without a file.
#[derive(Properties, PartialEq)]
pub struct OptionalDocumentProps {
    pub open: Option<OpenDocument>,
}

/// What any component can ask of the root, which provides this as a context.
#[derive(Clone, PartialEq)]
pub struct Actions {
    pub open: Callback<PickedInput>,
    pub open_sample: Callback<&'static Sample>,
    /// Shows what went wrong with something that the user asked for.
    pub show_error: Callback<String>,
    pub waits: Ptr<Waits>,
}

#[hook]
pub fn use_actions() -> Actions {
    use_context().expect("the root provides it")
}

impl Actions {
    /// Runs `work` in the background. A failure is shown as "Cannot `what`: why".
    pub fn attempt(&self, what: &'static str, work: impl Future<Output = Result<()>> + 'static) {
        let show_error = self.show_error.clone();
        spawn_local(async move {
            if let Err(error) = work.await {
                show_error.emit(format!("Cannot {what}: {error}"));
            }
        });
    }

    /// Like [`Self::attempt`], for work that the user waits for and can cancel.
    pub fn wait_for(
        &self,
        wait: Wait,
        what: &'static str,
        work: impl Future<Output = Result<()>> + 'static,
    ) {
        let waits = self.waits.clone();
        self.attempt(what, async move {
            waits.run(wait, work).await.unwrap_or(Ok(()))
        });
    }

    /// Opens the input once `picked` gives one, unless the user has chosen another by then.
    pub fn open_later(&self, picked: impl Future<Output = Result<Option<PickedInput>>> + 'static) {
        let open = self.open.clone();
        self.wait_for(Wait::Input, "open that", async move {
            if let Some(picked) = picked.await? {
                open.emit(picked);
            }
            Ok(())
        });
    }

    /// Downloads what `content` gives, unless it is cancelled.
    pub fn save(
        &self,
        name: String,
        content: impl Future<Output = Option<Result<Blob>>> + 'static,
    ) {
        self.wait_for(Wait::Save, "save that", async move {
            match content.await {
                Some(blob) => download::save(&name, &blob?),
                None => Ok(()),
            }
        });
    }

    pub fn save_bytes(&self, name: String, bytes: impl Future<Output = Result<Vec<u8>>> + 'static) {
        self.save(name, async {
            Some(bytes.await.and_then(|bytes| blob_of_bytes(&bytes)))
        });
    }
}
