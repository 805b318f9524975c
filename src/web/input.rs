//! Files and folders as the user hands them over.

use futures::future::join_all;
use itertools::Itertools;
use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry,
    FileSystemFileEntry,
};

use super::address::is_remote;
use super::js::{await_promise, bytes_of, copy_of, fetch, slice_of};
use super::pace::Pace;
use crate::bytes::{Error, Result};
use crate::text::counted;

/// A browser hands over all the files that were asked for in a single task, at 0.3 ms each. Asking
/// for a few at a time keeps the page responsive.
const FILES_AT_ONCE: usize = 24;

/// The largest input of which [`PickedInput::copied`] makes a copy.
pub const MOST_COPIED_BYTES: u64 = 64_000_000;
const MOST_COPIED_FILES: usize = 2000;

/// One input, not yet read.
#[derive(Clone, PartialEq)]
pub struct PickedInput {
    pub name: String,
    pub is_collection: bool,
    /// Each file with its path, sorted by path as the command lists a folder.
    pub files: Vec<(String, Blob)>,
}

impl PickedInput {
    /// `chosen_names` are the names of the things that the user chose, which may be folders.
    async fn new(mut chosen_names: Vec<String>, mut files: Vec<(String, Blob)>) -> Option<Self> {
        let pace = Pace::start();
        for (_, file) in &files {
            // The first call for a file's size blocks the page while the browser asks the disk.
            // It is made here, where the work can pause between files.
            file.size();
            pace.pause().await;
        }
        files.sort_by(|(left, _), (right, _)| left.cmp(right));
        chosen_names.dedup();
        let name = if chosen_names.len() > 1 {
            counted(files.len() as u64, "file")
        } else {
            chosen_names.pop()?
        };
        let is_lone_file = matches!(files.as_slice(), [(only, _)] if *only == name);
        Some(Self {
            is_collection: !is_lone_file,
            name,
            files,
        })
    }

    /// From a file input, which may be cleared before the answer comes. `None` if nothing was
    /// chosen.
    pub fn from_list(list: Option<FileList>) -> impl Future<Output = Option<Self>> {
        let list = if is_remote() { None } else { list };
        let files: Vec<(String, Blob)> = (0..)
            .map_while(|index| list.as_ref()?.get(index))
            .map(|file| (path_of(&file), file.into()))
            .collect();
        let chosen_names = files
            .iter()
            .map(|(path, _)| top_name(path).into())
            .collect();
        Self::new(chosen_names, files)
    }

    /// Must be called during the drop event, though its answer can be awaited later.
    pub fn from_drop(
        transfer: &DataTransfer,
    ) -> impl Future<Output = Result<Option<Self>>> + use<> {
        let items = transfer.items();
        let entries: Vec<_> = (0..items.length())
            .filter_map(|index| items.get(index)?.webkit_get_as_entry().ok()?)
            .collect();
        let plain_files = Self::from_list(transfer.files());
        async move {
            if is_remote() {
                return Err(Error::unsupported(
                    "this page can reach other hosts, so it takes no files of yours",
                ));
            }
            if !entries.iter().any(FileSystemEntry::is_directory) {
                return Ok(plain_files.await);
            }
            let chosen_names = entries.iter().map(FileSystemEntry::name).collect();
            let files = files_under(entries).await?;
            Ok(Self::new(chosen_names, files).await)
        }
    }

    pub async fn from_url(name: String, url: &str) -> Result<Self> {
        Ok(Self::lone(name, fetch(url).await?))
    }

    pub fn lone(name: String, file: Blob) -> Self {
        Self {
            files: vec![(name.clone(), file)],
            name,
            is_collection: false,
        }
    }

    /// What the user chose, by name. A rebuilt file has the same as the one before.
    pub fn chosen_names(&self) -> String {
        let names = self.files.iter().map(|(path, _)| top_name(path));
        names.dedup().join(", ")
    }

    /// Whether the files have the same paths, sizes and dates.
    pub fn is_same_build(&self, other: &Self) -> bool {
        let stamp = |(path, file): &(String, Blob)| (path.clone(), file.size(), modified(file));
        let stamps = self.files.iter().map(stamp);
        stamps.eq(other.files.iter().map(stamp))
    }

    /// A browser refuses to read a file that was overwritten after the user chose it.
    pub async fn is_readable(&self) -> bool {
        let first_byte = async |file| bytes_of(&slice_of(file, 0, 1)?).await;
        for batch in self.files.chunks(FILES_AT_ONCE) {
            let reads = join_all(batch.iter().map(|(_, file)| first_byte(file))).await;
            if reads.iter().any(Result::is_err) {
                return false;
            }
        }
        true
    }

    /// A copy that outlives the next build. `None` if the input is too large, or cannot be read.
    pub async fn copied(mut self) -> Option<Self> {
        let bytes: f64 = self.files.iter().map(|(_, file)| file.size()).sum();
        if bytes as u64 > MOST_COPIED_BYTES || self.files.len() > MOST_COPIED_FILES {
            return None;
        }
        for (_, file) in &mut self.files {
            *file = copy_of(file).await.ok()?;
        }
        Some(self)
    }

    /// The two files or folders that the user chose together, in the order of `files`.
    pub fn split_in_two(&self) -> Option<[Self; 2]> {
        // Files from different folders can have one name, so only a folder's files belong together.
        let in_one_folder = |(left, _): &(String, Blob), (right, _): &(String, Blob)| {
            left.contains('/') && top_name(left) == top_name(right)
        };
        let parts: [_; 2] = self.files.chunk_by(in_one_folder).collect_array()?;
        Some(parts.map(|files| {
            let (path, _) = &files[0];
            Self {
                name: top_name(path).into(),
                is_collection: path.contains('/'),
                files: files.to_vec(),
            }
        }))
    }

    /// When the newest of the files was written, in milliseconds.
    pub fn last_modified(&self) -> Option<u64> {
        let dates = self.files.iter().filter_map(|(_, file)| modified(file));
        dates.max()
    }
}

fn modified(file: &Blob) -> Option<u64> {
    Some(file.dyn_ref::<File>()?.last_modified() as u64)
}

/// The name of the chosen file or folder that this path starts with.
fn top_name(path: &str) -> &str {
    path.split_once('/').map_or(path, |(folder, _)| folder)
}

/// The file's path in the chosen folder, or else its name.
fn path_of(file: &File) -> String {
    let path = Reflect::get(file, &"webkitRelativePath".into()).unwrap_or_default();
    match path.as_string() {
        Some(path) if !path.is_empty() => path,
        _ => file.name(),
    }
}

/// Every file among these entries and in their folders, at any depth.
async fn files_under(mut entries: Vec<FileSystemEntry>) -> Result<Vec<(String, Blob)>> {
    let mut files = Vec::new();
    while let Some(entry) = entries.pop() {
        if !entry.is_directory() {
            files.push(entry);
            continue;
        }
        // Each call gives only some of a folder's entries.
        let reader = entry
            .unchecked_ref::<FileSystemDirectoryEntry>()
            .create_reader();
        loop {
            let batch = promise_of(|done, failed| {
                reader.read_entries_with_callback_and_callback(done, failed)
            });
            let batch: Array = await_promise(batch)
                .await
                .map_err(|error| error.context(entry.full_path()))?;
            if batch.length() == 0 {
                break;
            }
            entries.extend(batch.iter().map(JsCast::unchecked_into));
        }
    }
    let mut opened = Vec::new();
    for batch in files.chunks(FILES_AT_ONCE) {
        opened.extend(join_all(batch.iter().map(file_of)).await);
    }
    opened.into_iter().collect()
}

async fn file_of(entry: &FileSystemEntry) -> Result<(String, Blob)> {
    let path = entry.full_path().trim_start_matches('/').to_owned();
    let file = promise_of(|done, failed| {
        entry
            .unchecked_ref::<FileSystemFileEntry>()
            .file_with_callback_and_callback(done, failed);
        Ok(())
    });
    let blob = await_promise(file)
        .await
        .map_err(|error| error.context(&path))?;
    Ok((path, blob))
}

/// Wraps a call that takes one callback for success and one for failure.
fn promise_of(start: impl Fn(&Function, &Function) -> Result<(), JsValue>) -> Promise {
    Promise::new(&mut |done, failed| {
        if let Err(error) = start(&done, &failed) {
            failed.call1(&JsValue::NULL, &error).ok();
        }
    })
}
