//! The files of an input folder.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rustc_hash::FxHashSet;
use walkdir::WalkDir;

#[derive(Default)]
pub struct Listing {
    /// Each file's name and path, sorted by name. The names are those that a browser gives the
    /// files of a dropped folder, so that the page and the command give the same report.
    pub files: Vec<(String, PathBuf)>,
    /// The name of each link that is not followed, and why.
    pub broken_links: Vec<(String, &'static str)>,
}

/// A library often has several links to it or to its folder. So each file is listed once: under its
/// own name if that lies in the folder, and otherwise under that of the first link.
pub fn list(folder: &Path) -> Listing {
    let real_folder = folder.canonicalize().unwrap_or_default();
    let folder_name = PathBuf::from(real_folder.file_name().unwrap_or_default());
    let name_of = |path: &Path| {
        let relative = folder_name.join(path.strip_prefix(folder).unwrap_or(path));
        relative.iter().map(|part| part.to_string_lossy()).join("/")
    };
    let mut walk = Walk::default();
    let mut broken_links = Vec::new();
    walk.add(folder, &real_folder);
    while let Some(link) = walk.links.pop_front() {
        match link.canonicalize() {
            Err(_) => broken_links.push((name_of(&link), "it is a link to nothing")),
            Ok(target) if target != real_folder && real_folder.starts_with(&target) => {
                broken_links.push((name_of(&link), "it is a link to a folder above the input"));
            }
            Ok(target) => walk.add(&link, &target),
        }
    }
    let named = walk.files.into_iter().map(|path| (name_of(&path), path));
    Listing {
        files: named.sorted().collect(),
        broken_links,
    }
}

#[derive(Default)]
struct Walk {
    files: Vec<PathBuf>,
    links: VecDeque<PathBuf>,
    /// The real paths of the files and folders that have been met.
    seen: FxHashSet<PathBuf>,
}

impl Walk {
    /// `root` is a file, a folder or a link to either, and `real_root` its path without links.
    fn add(&mut self, root: &Path, real_root: &Path) {
        if !real_root.is_dir() {
            if real_root.is_file() && self.seen.insert(real_root.into()) {
                self.files.push(root.into());
            }
            return;
        }
        let is_new = |entry: &walkdir::DirEntry| {
            let inside = entry.path().strip_prefix(root).unwrap_or(entry.path());
            self.seen.insert(real_root.join(inside))
        };
        let entries = WalkDir::new(root).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(is_new) {
            match entry {
                Ok(entry) if entry.depth() == 0 => {}
                Ok(entry) if entry.path_is_symlink() => self.links.push_back(entry.into_path()),
                Ok(entry) if entry.file_type().is_file() => self.files.push(entry.into_path()),
                Ok(_) => {}
                // It is listed, so that opening it reports the error.
                Err(error) => self.files.extend(error.path().map(Path::to_owned)),
            }
        }
    }
}
