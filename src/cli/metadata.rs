//! `kernscope metadata FILE`: an AMD code object's notes as JSON, or a copy of it with other notes.

use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::one_module::{in_file, rewrite, save};
use super::shell::{self, Status};
use crate::bytes::{Error, Result};
use crate::format::ReadOptions;
use crate::format::rewrite::Rewrite;

#[derive(clap::Args)]
pub struct Metadata {
    /// A code object of version 3 or later, or a PAL pipeline
    file: PathBuf,
    /// Replace the notes with those of this JSON file
    #[arg(long, value_name = "JSON", requires = "output")]
    set: Option<PathBuf>,
    /// Where to write the new code object
    #[arg(short, long, value_name = "OUT", requires = "set")]
    output: Option<PathBuf>,
    /// Changes nothing: the answer is JSON with or without it
    #[arg(long, conflicts_with = "set")]
    json: bool,
}

impl Metadata {
    pub fn run(self) -> Result<Status> {
        let inputs = [self.file.clone()];
        let opened = shell::open(&inputs, ReadOptions::ROWS);
        if opened.session.catalog.modules().is_empty() {
            return Ok(shell::conclude(&opened.session.log(), &inputs));
        }
        let (Some(json), Some(output)) = (&self.set, &self.output) else {
            let text = rewrite(&opened, Rewrite::ReadMetadata).map_err(in_file(&self.file))?;
            shell::print(|out| out.write_all(&text))?;
            return Ok(shell::conclude(&opened.session.log(), &inputs));
        };
        if is_same_file(output, json) {
            let error = Error::unsupported("it is an input, and inputs are never overwritten");
            return Err(error.context(output.display()));
        }
        let edit = Rewrite::SetMetadata(read_text(json).map_err(in_file(json))?);
        let written = rewrite(&opened, edit).map_err(in_file(&self.file))?;
        save(&opened, &written, output)
    }
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    match (first.canonicalize(), second.canonicalize()) {
        (Ok(first), Ok(second)) => first == second,
        _ => false,
    }
}

/// Reads UTF-8, or UTF-16 if a byte-order mark says so.
fn read_text(path: &Path) -> Result<String> {
    let bytes = shell::read_whole(path).map_err(Error::unreadable)?;
    let (text, _, is_lossy) = UTF_8.decode(&bytes);
    if is_lossy || text.contains('\0') {
        return Err(Error::unsupported(
            "the text is neither UTF-8, nor UTF-16 with a byte-order mark",
        ));
    }
    Ok(text.into_owned())
}
