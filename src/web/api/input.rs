//! Whatever JavaScript passes as an input, opened in the caller's thread.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{ArrayBuffer, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, File};

use super::node::{self, NodeFile};
use crate::bytes::{Error, Result, Source};
use crate::format::ReadOptions;
use crate::session::comparing::Build;
use crate::session::{Appendable, InThread, Input, Session, driver};
use crate::web::js::{await_promise, slice_of};
use crate::web::source::{BlobSource, Chunks};

const CHUNK_BYTES: usize = 16 << 20;

pub struct Opened {
    /// The path or the file's name, or nothing for bare bytes.
    pub name: String,
    pub session: RefCell<Session>,
    pub workers: InThread,
}

impl Opened {
    pub async fn new(input: &JsValue, options: ReadOptions) -> Result<Self> {
        let source = source_of(input).await?;
        let file_name = || Some(input.dyn_ref::<File>()?.name());
        let name = input.as_string().or_else(file_name).unwrap_or_default();
        let inputs = [Input::of_file(&name, source.size())];
        let session = RefCell::new(Session::new(&inputs, options));
        let workers = InThread::with_store(source, new_store);
        driver::open(&session, &workers, &|| ()).await;
        Ok(Self {
            name,
            session,
            workers,
        })
    }

    pub fn as_build(&self) -> Build<'_, InThread> {
        Build {
            session: &self.session,
            workers: &self.workers,
            on_change: &|| (),
        }
    }
}

/// Unpacked data stays outside the wasm memory, which holds at most 4 GiB and never shrinks.
fn new_store() -> Result<Rc<dyn Appendable>> {
    if node::is_available() {
        Ok(Rc::new(NodeFile::temporary()?))
    } else {
        Ok(Rc::new(Chunks::default()))
    }
}

async fn source_of(input: &JsValue) -> Result<Box<dyn Source>> {
    if let Some(path) = input.as_string().filter(|_| node::is_available()) {
        let file = NodeFile::open(&path).map_err(|error| error.context(&path))?;
        return Ok(Box::new(file.cached()));
    }
    if let Some(blob) = input.dyn_ref::<Blob>() {
        return source_of_blob(blob).await;
    }
    let bytes = if ArrayBuffer::is_view(input) {
        bytes_of_view(input)
    } else if input.is_instance_of::<ArrayBuffer>() {
        Uint8Array::new(input)
    } else {
        return Err(Error::usage(
            "an input is a Uint8Array, an ArrayBuffer, a Blob, a File or, in Node, a path",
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

/// Only a browser's worker can read a blob in ranges without waiting, so elsewhere it is copied.
async fn source_of_blob(blob: &Blob) -> Result<Box<dyn Source>> {
    if let Ok(source) = BlobSource::open(blob) {
        return Ok(Box::new(source));
    }
    if node::is_available() && blob.size() > CHUNK_BYTES as f64 {
        let mut file = NodeFile::temporary()?;
        each_chunk(blob, |chunk| file.append(&chunk.to_vec())).await?;
        return Ok(Box::new(file.cached()));
    }
    let mut chunks = Chunks::default();
    let keep = |chunk| {
        chunks.push(chunk);
        Ok(())
    };
    each_chunk(blob, keep).await?;
    Ok(Box::new(chunks))
}

async fn each_chunk(blob: &Blob, mut take: impl FnMut(Uint8Array) -> Result<()>) -> Result<()> {
    for start in (0..blob.size() as u64).step_by(CHUNK_BYTES) {
        let end = (start + CHUNK_BYTES as u64).min(blob.size() as u64);
        let contents = await_promise(slice_of(blob, start, end)?.array_buffer()).await?;
        take(Uint8Array::new(&contents))?;
    }
    Ok(())
}
