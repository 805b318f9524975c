//! Which input the route's choices were made for, so that they never apply to another.
//!
//! Each history entry holds that input's name as its state. So the name survives a reload, and is
//! no part of an address that the user shares.

use wasm_bindgen::JsValue;

use super::pipeline;
use super::planners::keys::{DEBUG, PLANNER, SIGNATURE};
use super::route::{self, Navigator, Route};
use crate::answers::predict::amdil::List;
use crate::web::address::{forget_hosted_file, history_state};

/// The keys that are about the user, and not about an input. All others go with their input.
const KEPT: [&str; 4] = [route::VIEW, route::GPU, PLANNER, SIGNATURE];

#[derive(Clone, PartialEq)]
pub enum Owner {
    /// The route came from a link, and is meant for whichever input is opened first.
    Link,
    /// The user made the choices while nothing was open.
    NoInput,
    Input(String),
}

impl Owner {
    pub fn current() -> Self {
        match history_state().as_string() {
            None => Self::Link,
            Some(name) if name.is_empty() => Self::NoInput,
            Some(name) => Self::Input(name),
        }
    }

    /// Makes this the owner of the current history entry.
    pub fn claim(&self) {
        let state = match self {
            Self::Link => JsValue::NULL,
            Self::NoInput => "".into(),
            Self::Input(name) => name.into(),
        };
        gloo::utils::history().replace_state(&state, "").ok();
    }

    /// What remains of the current route when it passes to this owner.
    pub fn inherited_route(&self) -> Route {
        let route = Route::current();
        match Self::current() {
            Self::Link => route,
            former if former == *self => route,
            // Without an input, these sizes can only have been typed.
            Self::NoInput => {
                let sizes = List::ALL.iter().map(|list| list.word());
                route.only(&sizes.chain([DEBUG]).chain(KEPT).collect::<Vec<_>>())
            }
            Self::Input(_) => kept_route(),
        }
    }

    /// Shows `route` as this owner's, in a new history entry unless it is the current route.
    pub fn go(&self, navigator: &Navigator, route: Route) {
        if route != Route::current() {
            gloo::utils::history().push_state(&JsValue::NULL, "").ok();
        }
        self.claim();
        navigator.replace(route);
    }

    /// Back or Forward can reach an entry of an earlier input while this one stays open.
    pub fn take_over_entry(&self, navigator: &Navigator) {
        let former = Self::current();
        // A layout in the address needs no input, so it is still right.
        let layout = Route::current().get(route::LAYOUT).to_owned();
        let route = self.inherited_route().with(&[(route::LAYOUT, &layout)]);
        if former != Self::Link && former != *self {
            forget_hosted_file();
        }
        self.claim();
        navigator.replace(route);
    }
}

/// The current route, without the choices that belong to an input.
pub fn kept_route() -> Route {
    let kept = Route::current().only(&KEPT);
    // Only some inputs have this view.
    match kept.get(route::VIEW) {
        pipeline::VIEW => kept.with(&[(route::VIEW, "")]),
        _ => kept,
    }
}

/// A page that starts without a route has no link to honour.
pub fn claim_first_entry() {
    if Owner::current() == Owner::Link && Route::current() == Route::default() {
        Owner::NoInput.claim();
    }
}
