//! What the page's own address asks for: a hosted file, the embedded look, or the page for other
//! hosts' files.

use wasm_bindgen::JsValue;
use web_sys::Url;

use crate::bytes::{Error, Result};

fn parameter(name: &str) -> Option<String> {
    let query = gloo::utils::window().location().search().ok()?;
    let mut pairs = form_urlencoded::parse(query.trim_start_matches('?').as_bytes());
    pairs
        .find(|(key, _)| key == name)
        .map(|(_, value)| value.into_owned())
}

/// Whether the page shows one kernel or the matrix alone, for an iframe.
pub fn is_embedded() -> bool {
    parameter("embed").is_some_and(|value| value != "0" && value != "false")
}

/// `remote.html` may fetch from any host, so it must never be given a local file.
pub fn is_remote() -> bool {
    gloo::utils::body().has_attribute("data-remote")
}

pub struct HostedFile {
    pub url: String,
    pub name: String,
    /// Absent for a file of this site.
    pub other_host: Option<String>,
}

/// The file that `?url=` names, or an error if that is no web address. `None` without `?url=`.
pub fn hosted_file() -> Option<Result<HostedFile>> {
    let text = parameter("url")?;
    let location = gloo::utils::window().location();
    let url = match Url::new_with_base(text.trim(), &location.href().ok()?) {
        Ok(url) if url.protocol().starts_with("http") => url,
        _ => {
            return Some(Err(Error::usage(format_args!(
                "\"{text}\" is not the address of a file on the web"
            ))));
        }
    };
    let path = url.pathname();
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_this_site = Ok(url.origin()) == location.origin();
    Some(Ok(HostedFile {
        url: url.href(),
        name: js_sys::decode_uri_component(name).map_or_else(|_| name.into(), String::from),
        other_host: (!is_this_site).then(|| url.host()),
    }))
}

/// Takes `?url=` out of the current history entry, once the page shows something else.
pub fn forget_hosted_file() {
    if parameter("url").is_none() {
        return;
    }
    let location = gloo::utils::window().location();
    let path = location.pathname().unwrap_or_default();
    let query = if is_embedded() { "?embed" } else { "" };
    let fragment = location.hash().unwrap_or_default();
    let address = format!("{path}{query}{fragment}");
    gloo::utils::history()
        .replace_state_with_url(&history_state(), "", Some(&address))
        .ok();
}

/// What the current history entry holds beside its address. A reload keeps it, and a link does not.
pub fn history_state() -> JsValue {
    gloo::utils::history().state().unwrap_or(JsValue::NULL)
}

/// Whether a page is shown whole, or cut down for an iframe.
#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Whole,
    Embedded,
}

impl Look {
    pub fn current() -> Self {
        if is_embedded() {
            Self::Embedded
        } else {
            Self::Whole
        }
    }
}

/// The address of the current view and hosted file on one of the site's two pages.
pub fn link(page: &str, look: Look) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    if let Some(url) = parameter("url") {
        query.append_pair("url", &url);
    }
    if look == Look::Embedded {
        query.append_key_only("embed");
    }
    let fragment = gloo::utils::window().location().hash().unwrap_or_default();
    format!("{page}?{}{fragment}", query.finish())
}
