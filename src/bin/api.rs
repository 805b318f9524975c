//! The JavaScript API.

use kernscope::js;
use wasm_bindgen::prelude::*;

fn main() {
    js::log_panics();
}

/// The report of one file, as plain objects.
#[wasm_bindgen]
pub async fn inspect(input: JsValue) -> Result<JsValue, JsError> {
    Ok(js::api::inspect(input).await?)
}
