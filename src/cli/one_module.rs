//! Helpers for the subcommands that rewrite a file's only module.

use std::path::Path;

use super::shell::{self, Status};
use super::terminal;
use crate::bytes::{Error, Result};
use crate::format::rewrite::Rewrite;
use crate::native::{Opened, write_named};
use crate::session::jobs::RewriteModule;
use crate::text::counted;

/// For `map_err`: puts the file's path in front of an error.
pub fn in_file(path: &Path) -> impl FnOnce(Error) -> Error {
    move |error| error.context(path.display())
}

pub fn rewrite(opened: &Opened, rewrite: Rewrite) -> Result<Vec<u8>> {
    let count = opened.session.catalog.modules().len();
    if count != 1 {
        let modules = counted(count as u64, "module");
        return Err(Error::unsupported(format_args!(
            "it holds {modules}; save the one that you want with `kernscope extract`"
        )));
    }
    let module = opened.session.address(0)?;
    Ok(opened.ask(&RewriteModule { module, rewrite })?.into_vec())
}

pub fn save(opened: &Opened, module: &[u8], output: &Path) -> Result<Status> {
    // The output can be the terminal.
    terminal::end_progress();
    let write = || write_named(output, module, opened.files());
    // Opening a pipe waits for its reader, and must stay open to an interrupt.
    let is_special = output.metadata().is_ok_and(|file| !file.is_file());
    let written = if is_special {
        write()
    } else {
        shell::uninterrupted(write)
    };
    written.map_err(Error::unwritable)?;
    let modules = opened.session.catalog.modules();
    if modules.iter().any(|entry| !entry.module.path.is_empty()) {
        shell::say(&format!(
            "{} is the module alone, without the container around it",
            output.display()
        ));
    }
    Ok(Status::Done)
}
