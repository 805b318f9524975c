//! The JavaScript API.

use kernscope::web;
use wasm_bindgen::prelude::*;

fn main() {
    web::log_panics();
}

/// The report of one file, as plain objects.
#[wasm_bindgen]
pub async fn inspect(input: JsValue) -> Result<JsValue, JsError> {
    Ok(web::api::inspect(input).await?)
}
