//! JavaScript's values as inputs and outputs: the API, and what the page's workers share with it.

pub mod api;
pub(crate) mod source;

use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;

use crate::bytes::{Error, Result};

/// Wasm cannot unwind, so the console is the only place for a panic's message.
pub fn log_panics() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// Words for something that JavaScript threw.
pub(crate) fn js_error(thrown: JsValue) -> Error {
    match thrown.dyn_ref::<js_sys::Error>() {
        Some(error) if error.name() == "NotReadableError" || error.name() == "NotFoundError" => {
            Error::unreadable("the file was changed or removed after it was opened; open it again")
        }
        Some(error) => Error::unreadable(String::from(error.message())),
        None => Error::unreadable(format_args!("{thrown:?}")),
    }
}

pub(crate) async fn settled<T: JsCast>(promise: impl Into<JsValue>) -> Result<T> {
    Ok(JsFuture::from(promise.into().unchecked_into::<js_sys::Promise>()).await.map_err(js_error)?.unchecked_into())
}
