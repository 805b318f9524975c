//! Files in Node, read in ranges. Node's script hands over its `fs` module, which a browser lacks.

use std::cell::OnceCell;

use wasm_bindgen::prelude::*;

use crate::bytes::{BlockCache, Error, Result, Source};
use crate::session::Appendable;
use crate::web::js::js_error;
use crate::web::source::shortened_file;

const SMALLEST_BLOCK: u64 = 16 << 10;

#[wasm_bindgen]
extern "C" {
    /// `node:fs`
    #[derive(Clone)]
    pub type FileSystem;
    type Stats;

    #[wasm_bindgen(method, catch, js_name = openSync)]
    fn open(this: &FileSystem, path: &str, flags: &str) -> Result<i32, JsValue>;
    #[wasm_bindgen(method, catch, js_name = closeSync)]
    fn close(this: &FileSystem, file: i32) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = statSync)]
    fn stat(this: &FileSystem, path: &str) -> Result<Stats, JsValue>;
    #[wasm_bindgen(method, catch, js_name = readSync)]
    fn read(
        this: &FileSystem,
        file: i32,
        buffer: &mut [u8],
        offset: usize,
        length: usize,
        position: f64,
    ) -> Result<usize, JsValue>;
    #[wasm_bindgen(method, catch, js_name = appendFileSync)]
    fn append(this: &FileSystem, file: i32, bytes: &[u8]) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = mkdtempSync)]
    fn make_folder(this: &FileSystem, prefix: &str) -> Result<String, JsValue>;
    #[wasm_bindgen(method, catch, js_name = unlinkSync)]
    fn remove_file(this: &FileSystem, path: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(method, catch, js_name = rmdirSync)]
    fn remove_folder(this: &FileSystem, path: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(method, getter)]
    fn size(this: &Stats) -> f64;
    #[wasm_bindgen(method, js_name = isFile)]
    fn is_file(this: &Stats) -> bool;
}

#[derive(Clone)]
struct Node {
    files: FileSystem,
    temporary_folder: String,
}

thread_local! {
    static NODE: OnceCell<Node> = const { OnceCell::new() };
}

pub fn use_node(files: FileSystem, temporary_folder: String) {
    let node = Node {
        files,
        temporary_folder,
    };
    NODE.with(|slot| slot.set(node).ok());
}

pub fn is_available() -> bool {
    node().is_ok()
}

fn node() -> Result<Node> {
    let node = NODE.with(|slot| slot.get().cloned());
    node.ok_or_else(|| Error::usage("only Node has files"))
}

pub struct NodeFile {
    files: FileSystem,
    descriptor: i32,
    size: u64,
}

impl NodeFile {
    pub fn open(path: &str) -> Result<Self> {
        let files = node()?.files;
        let stats = files.stat(path).map_err(js_error)?;
        if !stats.is_file() {
            return Err(Error::usage(
                "this is no plain file; the command takes folders and pipes",
            ));
        }
        Ok(Self {
            descriptor: files.open(path, "r").map_err(js_error)?,
            size: stats.size() as u64,
            files,
        })
    }

    /// It has no name, so it goes away when it is closed or the process ends.
    pub fn temporary() -> Result<Self> {
        let node = node()?;
        let create = || {
            let prefix = format!("{}/kernscope-", node.temporary_folder);
            let folder = node.files.make_folder(&prefix)?;
            let path = format!("{folder}/data");
            let descriptor = node.files.open(&path, "a+")?;
            node.files.remove_file(&path)?;
            // Older versions of Windows keep the folder while the file is open.
            node.files.remove_folder(&folder).ok();
            Ok(descriptor)
        };
        Ok(Self {
            descriptor: create().map_err(cannot_write)?,
            size: 0,
            files: node.files,
        })
    }

    pub fn cached(self) -> BlockCache<Self> {
        BlockCache::new(self, SMALLEST_BLOCK)
    }
}

fn cannot_write(thrown: JsValue) -> Error {
    js_error(thrown).context("cannot write a temporary file")
}

impl Source for NodeFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        while !buffer.is_empty() {
            let length = buffer.len();
            let count = self
                .files
                .read(self.descriptor, buffer, 0, length, offset as f64)
                .map_err(js_error)?;
            if count == 0 {
                return Err(shortened_file(offset));
            }
            buffer = &mut buffer[count..];
            offset += count as u64;
        }
        Ok(())
    }
}

impl Appendable for NodeFile {
    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.files
            .append(self.descriptor, bytes)
            .map_err(cannot_write)?;
        self.size += bytes.len() as u64;
        Ok(())
    }
}

impl Drop for NodeFile {
    fn drop(&mut self) {
        self.files.close(self.descriptor).ok();
    }
}
