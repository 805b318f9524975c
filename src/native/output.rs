//! Writing a file without ever replacing an input or leaving half of it.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use super::Files;

/// As [`write_new`], for a path that the user has named. A device or a pipe is written to, a link
/// stays a link, and `-` is standard output.
pub fn write_named(path: &Path, bytes: &[u8], inputs: &Files) -> io::Result<()> {
    if path == Path::new("-") {
        return io::stdout()
            .write_all(bytes)
            .and_then(|()| io::stdout().flush());
    }
    match path.canonicalize() {
        Ok(real_path) if real_path.is_file() => write_new(&real_path, bytes, inputs),
        _ if path.symlink_metadata().is_ok() => std::fs::write(path, bytes),
        _ => write_new(path, bytes, inputs),
    }
}

/// Writes a whole file or nothing: it gets its name only once it is complete.
pub fn write_new(path: &Path, bytes: &[u8], inputs: &Files) -> io::Result<()> {
    if inputs.is_input(path) {
        return Err(io::Error::other(
            "it is an input, and inputs are never overwritten",
        ));
    }
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    let mut file = tempfile::Builder::new()
        .prefix(".kernscope")
        .make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
