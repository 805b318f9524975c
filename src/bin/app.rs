//! The one wasm. The page, its workers and the JavaScript package each call their own function of
//! it.

use kernscope::{ui, web};
use wasm_bindgen::prelude::*;

fn main() {
    web::log_panics();
}

/// In the page: draws the app.
#[wasm_bindgen(js_name = startPage)]
pub fn start_page() {
    ui::start();
}

/// In a worker: runs one job that the page has sent.
#[wasm_bindgen]
pub fn serve(message: JsValue) -> Result<(), JsError> {
    Ok(web::worker::serve(message)?)
}

/// In the JavaScript package: gives the report of one file, as plain objects.
#[wasm_bindgen]
pub async fn inspect(input: JsValue, code: bool) -> Result<JsValue, JsError> {
    Ok(web::api::inspect(input, code).await?)
}
