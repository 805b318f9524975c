//! Input files and folders, temporary files, and output that never replaces an input.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use walkdir::WalkDir;

use crate::bytes::limits::{self, Limit};
use crate::bytes::{BlockCache, Error, Result, Shared, Source};
use crate::job::Sources;
use crate::scan::SourceId;
use crate::session::{Input, InputFile};

const SMALLEST_BLOCK: u64 = 8 << 10;

/// Inputs are opened when needed, as a folder can hold more files than a process may have open.
#[derive(Default)]
pub struct Files(RwLock<Vec<Entry>>);

enum Entry {
    Path(PathBuf),
    Temporary(Arc<OpenFile>),
    Unreadable(Error),
}

struct OpenFile {
    file: File,
    size: u64,
}

impl Files {
    pub fn list(paths: &[impl AsRef<Path>]) -> (Self, Vec<Input>) {
        let files = Self::default();
        let inputs = paths.iter().map(|path| files.add_input(path.as_ref())).collect();
        (files, inputs)
    }

    pub fn add_temporary(&self, file: File, size: u64) -> SourceId {
        self.add(Entry::Temporary(Arc::new(OpenFile { file, size })))
    }

    /// Whether writing to `path` would replace an input.
    pub fn is_input(&self, path: &Path) -> bool {
        let entries = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let Ok(output) = path.canonicalize() else { return false };
        entries.iter().any(|entry| matches!(entry, Entry::Path(path) if path.canonicalize().is_ok_and(|p| p == output)))
    }

    fn add(&self, entry: Entry) -> SourceId {
        let mut entries = self.0.write().unwrap_or_else(PoisonError::into_inner);
        entries.push(entry);
        entries.len() - 1
    }

    fn add_input(&self, path: &Path) -> Input {
        let name = path.to_string_lossy().into_owned();
        if !path.is_dir() {
            return Input { files: vec![self.add_file(name.clone(), path)], name, is_collection: false };
        }
        // Named as a browser names a dropped folder's files, so that both give the same report.
        let folder = path.canonicalize().ok().and_then(|path| path.file_name().map(PathBuf::from)).unwrap_or_default();
        let name_of = |file: &Path| {
            let relative = folder.join(file.strip_prefix(path).unwrap_or(file));
            relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
        };
        // A link counts only if it leads to a file that is not listed anyway: a library's links would count it thrice.
        let (root, mut linked) = (path.canonicalize().unwrap_or_default(), rustc_hash::FxHashSet::default());
        let mut is_new = |link: &Path| {
            link.canonicalize().is_ok_and(|to| to.is_file() && !to.starts_with(&root) && linked.insert(to))
        };
        let found = WalkDir::new(path).sort_by_file_name().into_iter().filter_map(|entry| match entry {
            Ok(entry) if entry.path_is_symlink() => is_new(entry.path()).then(|| entry.into_path()),
            Ok(entry) => entry.file_type().is_file().then(|| entry.into_path()),
            Err(error) => error.path().map(Path::to_owned),
        });
        let mut found: Vec<_> = found.map(|file| (name_of(&file), file)).collect();
        found.sort();
        let files = found.into_iter().map(|(name, file)| self.add_file(name, &file)).collect();
        Input { name, is_collection: true, files }
    }

    fn add_file(&self, name: String, path: &Path) -> InputFile {
        let entry_and_size = std::fs::metadata(path).and_then(|metadata| {
            if metadata.is_file() {
                return Ok((Entry::Path(path.to_owned()), metadata.len()));
            }
            // A pipe cannot be read in ranges.
            let mut copy = tempfile::tempfile()?;
            let size = copy_limited(path, &mut copy, limits::PIPED_BYTES)?;
            Ok((Entry::Temporary(Arc::new(OpenFile { file: copy, size })), size))
        });
        let (entry, size) = entry_and_size.unwrap_or_else(|error| (Entry::Unreadable(Error::unreadable(error)), 0));
        self.add(entry);
        InputFile { name, size }
    }
}

impl Sources for Files {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>> {
        let file = match &self.0.read().unwrap_or_else(PoisonError::into_inner)[id] {
            Entry::Path(path) => {
                let file = File::open(path).map_err(Error::unreadable)?;
                Arc::new(OpenFile { size: file.metadata().map_err(Error::unreadable)?.len(), file })
            }
            Entry::Temporary(file) => file.clone(),
            Entry::Unreadable(error) => return Err(error.clone()),
        };
        Ok(Box::new(BlockCache::new(Shared(file), SMALLEST_BLOCK)))
    }
}

impl Source for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        positioned_io::ReadAt::read_exact_at(&self.file, offset, buffer).map_err(Error::unreadable)
    }
}

/// A pipe or a device may never end.
pub fn copy_limited(path: &Path, out: &mut impl Write, limit: Limit) -> io::Result<u64> {
    let size = io::copy(&mut io::Read::take(File::open(path)?, limit.most + 1), out)?;
    limit.check(size).map(|()| size).map_err(io::Error::other)
}

/// Writes a whole file or nothing: it gets its name only once it is complete.
pub fn write_new(path: &Path, bytes: &[u8], inputs: &Files) -> io::Result<()> {
    if inputs.is_input(path) {
        return Err(io::Error::other("it is an input, and inputs are never overwritten"));
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut file = tempfile::Builder::new().prefix(".kernscope").make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
