//! The JavaScript API: the same session and driver as the page's, run in the caller's thread.

use std::cell::RefCell;

use js_sys::{Array, ArrayBuffer, Reflect, Uint8Array};
use serde::Serialize;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::js::{await_promise, js_error, slice_of};
use super::source::{BlobSource, Chunks};
use crate::bytes::{Error, Result, Source};
use crate::format::ReadOptions;
use crate::model::{Diagnostic, SCHEMA, Skipped};
use crate::session::driver::{self, Pass};
use crate::session::jobs::{Visited, WholeModules};
use crate::session::{InThread, Input, Session};

const CHUNK_BYTES: usize = 64 << 20;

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

/// Damage is not thrown: it is in the report's diagnostics.
pub async fn inspect(input: JsValue, code: bool) -> Result<JsValue> {
    let source = source_of(input).await?;
    let inputs = [Input::of_file("", source.size())];
    let session = RefCell::new(Session::new(&inputs, ReadOptions::UNITS));
    // Unpacked data stays outside the wasm memory, which holds at most 4 GiB and never shrinks.
    let workers = InThread::<Chunks>::new(source);
    driver::open(&session, &workers, &|| ()).await;

    let modules = Array::new();
    let pass = Pass::new(&session.into_inner(), WholeModules { code });
    let add_modules = |visited: Visited<Vec<_>>, _progress| -> Result<()> {
        for module in visited.output {
            modules.push(&plain_object(&module)?);
        }
        Ok(())
    };
    let log = pass.run(&workers, add_modules).await?;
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

async fn source_of(input: JsValue) -> Result<Box<dyn Source>> {
    if let Some(blob) = input.dyn_ref::<Blob>() {
        return source_of_blob(blob).await;
    }
    let bytes = if ArrayBuffer::is_view(&input) {
        bytes_of_view(&input)
    } else if input.is_instance_of::<ArrayBuffer>() {
        Uint8Array::new(&input)
    } else {
        return Err(Error::usage(
            "inspect takes a Uint8Array, an ArrayBuffer, a Blob or a File",
        ));
    };
    let mut chunks = Chunks::default();
    chunks.push(bytes);
    Ok(Box::new(chunks))
}

/// The bytes under any typed array or `DataView`, without a copy.
fn bytes_of_view(view: &JsValue) -> Uint8Array {
    let field = |name: &str| Reflect::get(view, &name.into()).unwrap_or_default();
    let number = |name: &str| field(name).as_f64().unwrap_or(0.0) as u32;
    Uint8Array::new_with_byte_offset_and_length(
        &field("buffer"),
        number("byteOffset"),
        number("byteLength"),
    )
}

async fn source_of_blob(blob: &Blob) -> Result<Box<dyn Source>> {
    if let Ok(source) = BlobSource::open(blob) {
        return Ok(Box::new(source));
    }
    // Only a worker can read a blob in ranges without waiting, so elsewhere it is read whole.
    let mut chunks = Chunks::default();
    for start in (0..blob.size() as u64).step_by(CHUNK_BYTES) {
        let end = start + CHUNK_BYTES as u64;
        let slice = slice_of(blob, start, end)?;
        let contents = await_promise(slice.array_buffer()).await?;
        chunks.push(Uint8Array::new(&contents));
    }
    Ok(Box::new(chunks))
}
