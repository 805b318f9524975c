//! What the user has typed or picked for the open input, and is not in the route. It outlives the
//! tab that shows it, and goes with the input.

use std::any::Any;
use std::cell::RefCell;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use yew::prelude::*;

use super::state::Ptr;

/// The key of the host file in "Check my struct". One file usually serves many kernels and buffers.
pub const HOST_FILE: &str = "host file";

/// The root provides this as a context, in a [`Ptr`].
#[derive(Default)]
pub struct Drafts(RefCell<FxHashMap<String, Box<dyn Any>>>);

impl Drafts {
    pub fn get<T: Clone + 'static>(&self, key: &str) -> Option<T> {
        self.0.borrow().get(key)?.downcast_ref().cloned()
    }

    pub fn set<T: 'static>(&self, key: String, value: T) {
        self.0.borrow_mut().insert(key, Box::new(value));
    }

    /// What a component that is on view offers under this key, with [`use_offer`].
    pub fn offered<T: 'static>(&self, key: &str) -> Option<Rc<T>> {
        self.get::<Weak<T>>(key)?.upgrade()
    }
}

/// Like `use_state`, but it starts with the value that it last had under this key.
#[hook]
pub fn use_draft<T>(key: String) -> UseStateHandle<T>
where
    T: Clone + Default + PartialEq + 'static,
{
    let drafts = use_context::<Ptr<Drafts>>().map_or_else(Rc::default, |drafts| drafts.to_rc());
    let state = use_state_eq(|| drafts.get(&key).unwrap_or_default());
    use_effect_with(T::clone(&state), move |value| {
        drafts.set(key, value.clone())
    });
    state
}

/// What is kept under a key that can change while the component stays, and its setter.
#[hook]
pub fn use_draft_of<T: Clone + 'static>(key: String) -> (Option<T>, Callback<T>) {
    let drafts = use_context::<Ptr<Drafts>>().map_or_else(Rc::default, |drafts| drafts.to_rc());
    let redraw = use_force_update();
    let value = drafts.get(&key);
    let set = move |value| {
        drafts.set(key.clone(), value);
        redraw.force_update();
    };
    (value, set.into())
}

/// Lets the root find the value for as long as the component is shown.
#[hook]
pub fn use_offer<T: 'static>(key: &'static str, value: Option<T>) {
    let drafts = use_context::<Ptr<Drafts>>();
    use_effect(move || {
        let value = value.map(Rc::new);
        if let Some((drafts, value)) = drafts.zip(value.as_ref()) {
            drafts.set(key.into(), Rc::downgrade(value));
        }
        || drop(value)
    });
}
