//! The view's state, kept in the URL fragment so that Back, Forward and links work.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::hooks::typed;
use crate::answers::catalog::{Catalog, KernelId};
use crate::web::address::history_state;
use gloo::events::EventListener;
use wasm_bindgen::JsValue;
use yew::prelude::*;

pub const VIEW: &str = "view";
pub const FILTER: &str = "q";
pub const SORT: &str = "sort";
pub const MODULE: &str = "module";
pub const KERNEL: &str = "kernel";
pub const TAB: &str = "tab";
pub const BUFFER: &str = "buffer";
/// A whole layout, as `export::link` packs it.
pub const LAYOUT: &str = "layout";
/// Set while the panel "Check my struct" is open.
pub const CHECK: &str = "check";
/// The GPU that the user has named in the Capabilities view.
pub const GPU: &str = "gpu";

/// The route's values that name one kernel.
pub struct KernelLocation {
    /// The value of [`MODULE`].
    pub module: String,
    /// The value of [`KERNEL`]: the kernel's index in its module.
    pub index: String,
}

impl KernelLocation {
    pub fn of(catalog: &Catalog, kernel: KernelId) -> Self {
        let module = catalog.module_of(kernel);
        Self {
            module: module.key(),
            index: (kernel - module.kernels.start).to_string(),
        }
    }
}

/// The keys and values of a URL fragment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route(Rc<BTreeMap<String, String>>);

impl Route {
    pub fn current() -> Self {
        let fragment = gloo::utils::window().location().hash().unwrap_or_default();
        let pairs = form_urlencoded::parse(fragment.trim_start_matches('#').as_bytes());
        Self(Rc::new(pairs.into_owned().collect()))
    }

    /// Empty if the key is not set.
    pub fn get(&self, key: &str) -> &str {
        self.0.get(key).map_or("", String::as_str)
    }

    /// An empty value removes its key.
    pub fn with(&self, changes: &[(&str, &str)]) -> Self {
        let mut values = BTreeMap::clone(&self.0);
        for &(key, value) in changes {
            values.insert(key.into(), value.into());
        }
        values.retain(|_, value| !value.is_empty());
        Self(Rc::new(values))
    }

    /// This route without any key but these.
    pub fn only(&self, keys: &[&str]) -> Self {
        let mut values = BTreeMap::clone(&self.0);
        values.retain(|key, _| keys.contains(&key.as_str()));
        Self(Rc::new(values))
    }

    /// This route with another kernel chosen.
    pub fn with_kernel(&self, catalog: &Catalog, kernel: KernelId) -> Self {
        let location = KernelLocation::of(catalog, kernel);
        self.with(&[(MODULE, &location.module), (KERNEL, &location.index)])
    }

    /// The chosen kernel's index in its module. It is the first unless the route names another.
    pub fn kernel_index(&self) -> usize {
        self.get(KERNEL).parse().unwrap_or(0)
    }

    pub fn href(&self) -> String {
        let mut fragment = form_urlencoded::Serializer::new(String::new());
        fragment.extend_pairs(self.0.iter());
        format!("#{}", fragment.finish())
    }
}

/// The route, with the means to change it.
#[derive(Clone, PartialEq)]
pub struct Navigator(UseStateHandle<Route>);

impl std::ops::Deref for Navigator {
    type Target = Route;

    fn deref(&self) -> &Route {
        &self.0
    }
}

impl Navigator {
    /// Changes the route in a new history entry, which Back undoes.
    pub fn go(&self, changes: &[(&str, &str)]) {
        self.change(changes, |url| {
            gloo::utils::history().push_state_with_url(&history_state(), "", Some(url))
        });
    }

    /// Changes the route in the current history entry. For small changes, such as a keystroke.
    pub fn amend(&self, changes: &[(&str, &str)]) {
        self.change(changes, |url| {
            gloo::utils::history().replace_state_with_url(&history_state(), "", Some(url))
        });
    }

    /// Shows a whole other route, in the current history entry.
    pub fn replace(&self, route: Route) {
        gloo::utils::history()
            .replace_state_with_url(&history_state(), "", Some(&route.href()))
            .ok();
        self.0.set(route);
    }

    /// A handler that sets one key to the value that it is given.
    pub fn setter<V: AsRef<str>>(&self, key: &'static str) -> Callback<V> {
        let navigator = self.clone();
        Callback::from(move |value: V| navigator.go(&[(key, value.as_ref())]))
    }

    /// A handler that keeps a text field's content under `key`.
    pub fn text_setter(&self, key: &'static str) -> Callback<InputEvent> {
        let navigator = self.clone();
        Callback::from(move |event: InputEvent| navigator.amend(&[(key, &typed(&event))]))
    }

    fn change(&self, changes: &[(&str, &str)], record: impl Fn(&str) -> Result<(), JsValue>) {
        let route = Route::current().with(changes);
        if route != Route::current() {
            // Browsers refuse very many changes in a row; the view still follows.
            record(&route.href()).ok();
        }
        self.0.set(route);
    }
}

/// For the root alone; other components use [`use_navigator`].
#[hook]
pub fn use_root_navigator() -> Navigator {
    let route = use_state_eq(Route::current);
    let setter = route.setter();
    use_effect_with((), |()| {
        let listener = EventListener::new(&gloo::utils::window(), "popstate", move |_| {
            setter.set(Route::current())
        });
        || drop(listener)
    });
    Navigator(route)
}

#[hook]
pub fn use_navigator() -> Navigator {
    use_context().expect("the root provides it")
}
