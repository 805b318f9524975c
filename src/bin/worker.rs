//! The parsers as wasm: the program of the page's workers, and the JavaScript API.

use kernscope::web;
use wasm_bindgen::prelude::*;

fn main() {
    web::log_panics();
}

/// Runs one job that the page has sent.
#[wasm_bindgen]
pub fn serve(order: JsValue) -> Result<(), JsValue> {
    web::worker::serve(order)
}

/// The report of one file, as plain objects.
#[wasm_bindgen]
pub async fn inspect(input: JsValue) -> Result<JsValue, JsError> {
    Ok(web::api::inspect(input).await?)
}
