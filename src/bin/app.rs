//! The page and its workers: one wasm, so that what both need is fetched and compiled once.

use kernscope::{js, ui, web};
use wasm_bindgen::prelude::*;

fn main() {
    js::log_panics();
    if web_sys::window().is_some() {
        ui::start();
    }
}

/// In a worker: runs one job that the page has sent.
#[wasm_bindgen]
pub fn serve(order: JsValue) -> Result<(), JsError> {
    Ok(web::worker::serve(order)?)
}
