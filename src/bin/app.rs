//! The page and its workers: one wasm, so that what both need is fetched and compiled once.

use kernscope::{ui, web};
use wasm_bindgen::prelude::*;

fn main() {
    web::log_panics();
    if web_sys::window().is_some() {
        ui::start();
    }
}

/// In a worker: runs one job that the page has sent.
#[wasm_bindgen]
pub fn serve(order: JsValue) -> Result<(), JsValue> {
    web::worker::serve(order)
}
