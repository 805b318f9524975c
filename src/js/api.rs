//! The JavaScript API: the same session as the page's, run on the caller's thread.

use js_sys::{Array, ArrayBuffer, Reflect, Uint8Array};
use serde::Serialize;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use super::source::{BlobSource, Chunks};
use super::{js_error, settled};
use crate::bytes::{Error, Result, Shared, Source};

use crate::job::{self, Event, Job, Sources};
use crate::model::SCHEMA;
use crate::model::{Diagnostic, Skipped};
use crate::scan::SourceId;
use crate::session::{Goal, Input, InputFile, Session};

const CHUNK_SIZE: usize = 64 << 20;

#[derive(Serialize)]
struct Report {
    schema: u32,
    /// Keeps the key's place. Each module becomes an object as soon as it is read.
    modules: (),
    diagnostics: Vec<Diagnostic>,
    skipped: Vec<Skipped>,
}

impl Sources for Vec<Box<dyn Source>> {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        Ok(Box::new(Shared(&*self[id])))
    }
}

/// Damage is not thrown: it is in the report's diagnostics.
pub async fn inspect(input: JsValue) -> Result<JsValue> {
    let mut sources = vec![source_of(input).await?];
    let session = survey(&mut sources);
    let mut modules = Vec::new();
    let log = session.each_module(&sources, &mut |module| modules.push(plain_object(&module)));
    let modules = modules.into_iter().collect::<Result<Array>>()?;
    let report =
        plain_object(&Report { schema: SCHEMA, modules: (), diagnostics: log.diagnostics, skipped: log.skipped })?;
    Reflect::set(&report, &"modules".into(), &modules).map_err(js_error)?;
    Ok(report)
}

fn plain_object(value: &impl Serialize) -> Result<JsValue> {
    // An engine parses JSON several times as fast as wasm can set properties one by one.
    js_sys::JSON::parse(&serde_json::to_string(value).map_err(Error::unreadable)?).map_err(js_error)
}

async fn source_of(input: JsValue) -> Result<Box<dyn Source>> {
    let mut chunks = Chunks::default();
    let field = |name: &str| Reflect::get(&input, &name.into()).unwrap_or_default();
    if ArrayBuffer::is_view(&input) {
        let [offset, length] = ["byteOffset", "byteLength"].map(|name| field(name).as_f64().unwrap_or(0.0) as u32);
        chunks.push(Uint8Array::new_with_byte_offset_and_length(&field("buffer"), offset, length));
    } else if input.is_instance_of::<ArrayBuffer>() {
        chunks.push(Uint8Array::new(&input));
    } else if let Some(blob) = input.dyn_ref::<Blob>() {
        if let Ok(source) = BlobSource::open(blob) {
            return Ok(Box::new(source));
        }
        // Only a worker can read a blob in ranges without waiting.
        for start in (0..blob.size() as u64).step_by(CHUNK_SIZE).map(|start| start as f64) {
            let slice = blob.slice_with_f64_and_f64(start, start + CHUNK_SIZE as f64).map_err(js_error)?;
            chunks.push(Uint8Array::new(&settled(slice.array_buffer()).await?));
        }
    } else {
        return Err(Error::unsupported("inspect takes a Uint8Array, an ArrayBuffer, a Blob or a File"));
    }
    Ok(Box::new(chunks))
}

fn survey(sources: &mut Vec<Box<dyn Source>>) -> Session {
    let file = InputFile { name: String::new(), size: sources[0].size() };
    let mut session =
        Session::new(&[Input { name: String::new(), is_collection: false, files: vec![file] }], Goal::Units);
    while let Some(job) = session.next_job() {
        let (mut unpacked, mut outcome) = (Chunks::default(), Ok(()));
        job::run(&job, sources, &mut |event| match event {
            Event::Bytes(bytes) => unpacked.push(bytes.as_slice().into()),
            Event::Failed(error) => outcome = Err(error),
            event => session.accept(event),
        });
        if let Job::Unpack(unit) = &job
            && Session::keeps_unpacked(unit, &outcome)
        {
            session.accept_unpacked(unit, sources.len(), unpacked.size());
            sources.push(Box::new(unpacked));
        }
        session.finish(&job, outcome.err());
    }
    session
}
