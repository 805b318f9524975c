//! `inspect`: the whole report, as objects.

use js_sys::{Array, Reflect};
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use super::input::Opened;
use super::options_from;
use crate::bytes::{Error, Result};
use crate::format::ReadOptions;
use crate::model::{Diagnostic, SCHEMA, Skipped};
use crate::session::driver::Pass;
use crate::session::jobs::{Visited, WholeModules};
use crate::web::js::js_error;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Options {
    code: bool,
}

#[derive(Serialize)]
struct Report {
    schema: u32,
    /// A placeholder that fixes the order of the keys. The modules are put in afterwards, since
    /// each becomes a JavaScript object as soon as it is read.
    modules: (),
    diagnostics: Vec<Diagnostic>,
    skipped: Vec<Skipped>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_size: Option<u64>,
}

pub async fn inspect(input: JsValue, options: JsValue) -> Result<JsValue> {
    let options: Options = options_from(options)?;
    let opened = Opened::new(&input, ReadOptions::UNITS).await?;
    let modules = Array::new();
    let pass = Pass::new(
        &opened.session.borrow(),
        WholeModules { code: options.code },
    );
    let add_modules = |visited: Visited<Vec<_>>, _progress| -> Result<()> {
        for module in visited.output {
            modules.push(&plain_object(&module)?);
        }
        Ok(())
    };
    let log = pass.run(&opened.workers, add_modules).await?;
    let report = plain_object(&Report {
        schema: SCHEMA,
        modules: (),
        diagnostics: log.diagnostics,
        skipped: log.skipped,
        input_size: log.input_size,
    })?;
    Reflect::set(&report, &"modules".into(), &modules).map_err(js_error)?;
    Ok(report)
}

/// An engine parses JSON several times as fast as wasm can set properties one by one.
fn plain_object(value: &impl Serialize) -> Result<JsValue> {
    let json = serde_json::to_string(value).map_err(Error::unreadable)?;
    js_sys::JSON::parse(&json).map_err(js_error)
}
