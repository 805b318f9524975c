//! What the subcommands share that rewrite the one module of a file.

use std::path::Path;

use super::shell::{self, Failure, Status};
use crate::bytes::{Error, Result};
use crate::job::{Event, Job};
use crate::native::Opened;
use crate::rewrite::Rewrite;
use crate::text::counted;

pub fn about(path: &Path) -> impl FnOnce(Error) -> Failure {
    move |error| Failure::Input(error.context(path.display()).to_string())
}

pub fn rewrite(opened: &Opened, rewrite: Rewrite) -> Result<Vec<u8>> {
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

pub fn save(opened: &Opened, module: &[u8], output: &Path) -> Result<Status, Failure> {
    shell::write_new(output, module, &opened.files)?;
    if opened.session.catalog.modules().iter().any(|entry| !entry.module.path.is_empty()) {
        shell::say(&format!("{} is the module alone, without the container around it", output.display()));
    }
    Ok(Status::Done)
}
