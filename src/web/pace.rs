//! Long work on the page's own thread, in pieces between which the page answers.

use std::cell::Cell;

use gloo::timers::future::TimeoutFuture;

const PIECE_MS: f64 = 25.0;

pub struct Pace(Cell<f64>);

impl Pace {
    pub fn start() -> Self {
        Self(js_sys::Date::now().into())
    }

    /// Waits only if the work has run for long.
    pub async fn pause(&self) {
        if js_sys::Date::now() - self.0.get() > PIECE_MS {
            TimeoutFuture::new(0).await;
            self.0.set(js_sys::Date::now());
        }
    }
}
