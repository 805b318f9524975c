//! The one wasm. The page, its workers and the JavaScript package each call their own function of
//! it.

use kernscope::ui;
use kernscope::web::{self, api};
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
pub async fn serve(message: JsValue) -> Result<(), JsError> {
    Ok(web::worker::serve(message).await?)
}

// The rest is the JavaScript package, which www/api/index.d.ts describes.

#[wasm_bindgen(js_name = useNode)]
pub fn use_node(files: api::FileSystem, temporary_folder: String) {
    api::use_node(files, temporary_folder);
}

#[wasm_bindgen]
pub async fn inspect(input: JsValue, options: JsValue) -> Result<JsValue, JsError> {
    Ok(api::inspect(input, options).await?)
}

#[wasm_bindgen(js_name = runsOn)]
pub async fn runs_on(gpu: JsValue, input: JsValue, options: JsValue) -> Result<JsValue, JsError> {
    Ok(api::runs_on(gpu, input, options).await?)
}

#[wasm_bindgen]
pub async fn findings(input: JsValue) -> Result<JsValue, JsError> {
    Ok(api::findings(input).await?)
}

#[wasm_bindgen]
pub async fn diff(old: JsValue, new: JsValue, options: JsValue) -> Result<JsValue, JsError> {
    Ok(api::diff(old, new, options).await?)
}

#[wasm_bindgen]
pub async fn size(input: JsValue, options: JsValue) -> Result<JsValue, JsError> {
    Ok(api::size(input, options).await?)
}
