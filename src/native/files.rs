//! The command's sources: input files, the files of input folders, and temporary files for unpacked
//! data.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::folder;
use crate::bytes::limits::{self, Limit};
use crate::bytes::{BlockCache, Error, Result, Source};
use crate::container::scan::SourceId;
use crate::session::jobs::Sources;
use crate::session::{Input, InputFile};

const STANDARD_INPUT: &str = "-";
const SMALLEST_BLOCK: u64 = 8 << 10;

#[derive(Default)]
pub struct Files {
    inputs: Vec<InputSource>,
    /// The name of each link in a folder that is not followed, and why.
    pub(super) broken_links: Vec<(String, &'static str)>,
    /// The inputs' paths without links, once an output needs them.
    real_paths: OnceLock<FxHashSet<PathBuf>>,
    unpacked: Mutex<FxHashMap<SourceId, Arc<File>>>,
}

enum InputSource {
    /// It is opened when needed, as a folder can hold more files than a process may have open.
    Path(PathBuf),
    /// A temporary copy of a pipe, which cannot be read in ranges.
    Copy(Arc<File>),
    Unreadable(Error),
}

struct OpenFile {
    file: Arc<File>,
    size: u64,
}

impl Files {
    /// Each path is a file or a folder.
    pub fn list(paths: &[impl AsRef<Path>]) -> (Self, Vec<Input>) {
        let mut files = Self::default();
        let inputs = paths
            .iter()
            .map(|path| files.add_input(path.as_ref()))
            .collect();
        (files, inputs)
    }

    /// Whether writing to `path` would replace an input.
    pub fn is_input(&self, path: &Path) -> bool {
        let real_path = |input: &InputSource| match input {
            InputSource::Path(path) => path.canonicalize().ok(),
            // This leads to the file that the shell has redirected, if it has.
            InputSource::Copy(_) => Path::new("/dev/stdin").canonicalize().ok(),
            InputSource::Unreadable(_) => None,
        };
        let real_paths = || self.inputs.iter().filter_map(real_path).collect();
        path.canonicalize()
            .is_ok_and(|output| self.real_paths.get_or_init(real_paths).contains(&output))
    }

    pub(super) fn discard(&self, id: SourceId) {
        self.unpacked().remove(&id);
    }

    pub(super) fn discard_all(&self) {
        self.unpacked().clear();
    }

    fn unpacked(&self) -> MutexGuard<'_, FxHashMap<SourceId, Arc<File>>> {
        self.unpacked.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add_input(&mut self, path: &Path) -> Input {
        let name = path.to_string_lossy().into_owned();
        let is_collection = path.is_dir();
        let listed = if is_collection {
            let listing = folder::list(path);
            self.broken_links.extend(listing.broken_links);
            listing.files
        } else {
            vec![(name.clone(), path.to_owned())]
        };
        let files = listed
            .into_iter()
            .map(|(name, path)| self.add_file(name, path))
            .collect();
        Input {
            name,
            is_collection,
            files,
        }
    }

    fn add_file(&mut self, name: String, path: PathBuf) -> InputFile {
        let (source, size) = match input_source(path) {
            Ok(source_and_size) => source_and_size,
            Err(error) => (InputSource::Unreadable(Error::unreadable(error)), 0),
        };
        self.inputs.push(source);
        InputFile { name, size }
    }

    fn temporary_file(&self, id: SourceId) -> io::Result<Arc<File>> {
        let mut unpacked = self.unpacked();
        if let Some(file) = unpacked.get(&id) {
            return Ok(file.clone());
        }
        let file = Arc::new(tempfile::tempfile()?);
        unpacked.insert(id, file.clone());
        Ok(file)
    }
}

impl Sources for Files {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        let file = match self.inputs.get(id) {
            Some(InputSource::Path(path)) => Arc::new(File::open(path).map_err(Error::unreadable)?),
            Some(InputSource::Copy(file)) => file.clone(),
            Some(InputSource::Unreadable(error)) => return Err(error.clone()),
            None => self
                .unpacked()
                .get(&id)
                .cloned()
                .ok_or_else(|| Error::unreadable("the file is closed"))?,
        };
        let size = file.metadata().map_err(Error::unreadable)?.len();
        Ok(Box::new(BlockCache::new(
            OpenFile { file, size },
            SMALLEST_BLOCK,
        )))
    }

    fn append(&self, id: SourceId, bytes: &[u8]) -> Result<()> {
        self.temporary_file(id)
            .and_then(|mut file| file.write_all(bytes))
            .map_err(cannot_write)
    }

    fn append_zeros(&self, id: SourceId, count: usize) -> Result<()> {
        let leave_hole = |mut file: Arc<File>| {
            let end = file.seek(SeekFrom::End(count as i64))?;
            file.set_len(end)
        };
        self.temporary_file(id)
            .and_then(leave_hole)
            .map_err(cannot_write)
    }
}

fn cannot_write(error: io::Error) -> Error {
    Error::unreadable(error).context("cannot write a temporary file")
}

impl Source for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        positioned_io::ReadAt::read_exact_at(&*self.file, offset, buffer).map_err(Error::unreadable)
    }
}

fn input_source(path: PathBuf) -> io::Result<(InputSource, u64)> {
    if path != Path::new(STANDARD_INPUT) && path.metadata()?.is_file() {
        let size = path.metadata()?.len();
        return Ok((InputSource::Path(path), size));
    }
    let mut copy = tempfile::tempfile()?;
    let size = copy_limited(&path, &mut copy, limits::PIPED_BYTES)?;
    Ok((InputSource::Copy(Arc::new(copy)), size))
}

/// Copies a file, or fails past the limit, since a pipe or a device may never end.
pub fn copy_limited(path: &Path, out: &mut impl Write, limit: Limit) -> io::Result<u64> {
    let file: Box<dyn Read> = if path == Path::new(STANDARD_INPUT) {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path)?)
    };
    let size = io::copy(&mut file.take(limit.most + 1), out)?;
    limit.check(size).map_err(io::Error::other)?;
    Ok(size)
}
