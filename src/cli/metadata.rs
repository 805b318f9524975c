//! `kernscope metadata FILE`: an AMD code object's notes as JSON, or a copy of it with other notes.

use std::path::{Path, PathBuf};

use super::shell::{self, Failure, Status};
use crate::bytes::{Error, Result, decode_text};
use crate::job::{Event, Job};
use crate::native::{Opened, write_new};
use crate::rewrite::Rewrite;
use crate::text::counted;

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
}

impl Metadata {
    pub fn run(self) -> Result<Status, Failure> {
        let inputs = [self.file.clone()];
        let opened = shell::open(&inputs, true);
        let Some(only) = opened.session.catalog.modules().first() else {
            return Ok(shell::conclude(&opened.session.log(), &inputs));
        };
        let Some((json, output)) = self.set.as_ref().zip(self.output.as_ref()) else {
            let text = rewrite(&opened, Rewrite::ReadMetadata).map_err(about(&self.file))?;
            shell::print(|out| out.write_all(&text))?;
            return Ok(shell::conclude(&opened.session.log(), &inputs));
        };
        if output.canonicalize().is_ok_and(|output| json.canonicalize().is_ok_and(|json| json == output)) {
            return Err(about(output)(Error::unsupported("it is an input, and inputs are never overwritten")));
        }
        let edit = Rewrite::SetMetadata(read_text(json).map_err(about(json))?);
        let written = rewrite(&opened, edit).map_err(about(&self.file))?;
        write_new(output, &written, &opened.files)?;
        if !only.module.path.is_empty() {
            shell::say(&format!("{} is the code object alone, without the container around it", output.display()));
        }
        Ok(Status::Done)
    }
}

fn about(path: &Path) -> impl FnOnce(Error) -> Failure {
    move |error| Failure::Input(error.context(path.display()).to_string())
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).map_err(Error::unreadable)?;
    let (text, is_lossy) = decode_text(&bytes);
    if is_lossy || text.contains('\0') {
        return Err(Error::unsupported("the text is neither UTF-8, nor UTF-16 with a byte-order mark"));
    }
    Ok(text.into_owned())
}

fn rewrite(opened: &Opened, rewrite: Rewrite) -> Result<Vec<u8>> {
    let count = opened.session.catalog.modules().len();
    let module = opened.session.address(0).filter(|_| count == 1).ok_or_else(|| {
        let modules = counted(count as u64, "module");
        Error::unsupported(format_args!("it holds {modules}; save the one that you want with `kernscope extract`"))
    })?;
    match opened.ask(&Job::Rewrite { module, rewrite })? {
        Event::Bytes(bytes) => Ok(bytes),
        Event::Failed(error) => Err(error),
        _ => Err(Error::unreadable("there was no answer")),
    }
}
