//! What every subcommand shares: opening inputs, the two output streams and the exit status.

use std::io::{self, BufWriter, Write};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::terminal;
use crate::answers::filter::Filter;
use crate::bytes::{Error, ErrorKind, Result, limits};
use crate::format::ReadOptions;
use crate::model::{Log, StepKind};
use crate::native::{self, Opened};
use crate::text::printable;

const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Error = 1,
    Usage = 2,
    CheckFailed = 3,
}

/// Prints why a subcommand stopped early, and gives the status that this calls for.
pub fn report(error: Error) -> Status {
    let status = match error.kind() {
        ErrorKind::ClosedPipe => return Status::Done,
        ErrorKind::Usage => Status::Usage,
        ErrorKind::Damaged
        | ErrorKind::Unsupported
        | ErrorKind::Limit
        | ErrorKind::Unreadable
        | ErrorKind::Unwritable => Status::Error,
    };
    say(&format!("error: {error}"));
    status
}

/// Prints one line on standard error.
pub fn say(message: &str) {
    terminal::print_message(&printable(message));
}

/// Runs `write` on standard output, buffered. A closed pipe is no failure, so that piping into
/// `head` hides neither damage nor a failed check.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    match write_out(write) {
        Err(error) if error.kind() == ErrorKind::ClosedPipe => Ok(()),
        outcome => outcome,
    }
}

pub fn print_json(answer: &serde_json::Value) -> Result<()> {
    print(|out| writeln!(out, "{answer}"))
}

/// As [`print`], for output that is written while the input is read again. A closed pipe ends that
/// reading, and the damage that it has found until then is reported.
pub fn print_while_reading<T>(
    opened: &Opened,
    paths: &[PathBuf],
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> Result<T> {
    write_out(write).map_err(|error| {
        let is_closed = error.kind() == ErrorKind::ClosedPipe;
        if is_closed && conclude(&opened.log_so_far(), paths) == Status::Error {
            return Error::damaged("the output was closed early, so there may be more damage");
        }
        error
    })
}

fn write_out<T>(write: impl FnOnce(&mut dyn Write) -> io::Result<T>) -> Result<T> {
    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    terminal::prepare_for_output();
    let value = write(&mut out).map_err(Error::unwritable)?;
    out.flush().map_err(Error::unwritable)?;
    Ok(value)
}

/// Reads a whole text file, up to the limit on such files.
pub fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    native::copy_limited(path, &mut bytes, limits::TEXT_BYTES)?;
    Ok(bytes)
}

/// The flags through which SIGINT and SIGTERM are put off while a file is written.
struct Signals {
    /// While this is set, a signal ends the process at once.
    is_idle: Arc<AtomicBool>,
    /// The number of the last signal that arrived, or 0.
    pending: Arc<AtomicUsize>,
}

impl Signals {
    fn register() -> Self {
        let is_idle = Arc::new(AtomicBool::new(true));
        let pending = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            // A failure here is harmless: at worst, an interrupt leaves a temporary file behind.
            signal_hook::flag::register_conditional_default(signal, is_idle.clone()).ok();
            signal_hook::flag::register_usize(signal, pending.clone(), signal as usize).ok();
        }
        Self { is_idle, pending }
    }
}

/// An interrupt waits for `write`, so that no temporary file is left.
pub fn uninterrupted(write: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    static SIGNALS: LazyLock<Signals> = LazyLock::new(Signals::register);
    SIGNALS.is_idle.store(false, Ordering::SeqCst);
    let outcome = write();
    SIGNALS.is_idle.store(true, Ordering::SeqCst);
    match SIGNALS.pending.load(Ordering::SeqCst) {
        0 => outcome,
        signal => signal_hook::low_level::emulate_default_handler(signal as i32),
    }
}

/// Opens the inputs, and shows progress if standard error is a terminal.
pub fn open(paths: &[PathBuf], options: ReadOptions) -> ManuallyDrop<Opened> {
    terminal::start_progress();
    // Freeing a large catalog piece by piece would only delay the exit.
    ManuallyDrop::new(Opened::with_progress(
        paths,
        options,
        terminal::update_progress,
    ))
}

/// As [`open`], and refuses a mistaken filter before anything is written. Output that streams
/// needs no rows, so they are read for it only if a term is in doubt.
pub fn open_filtered(
    paths: &[PathBuf],
    mut options: ReadOptions,
    filter: &Filter,
) -> Result<ManuallyDrop<Opened>> {
    options.code |= filter.needs_code();
    options.kernels |= filter.doubts().next().is_some();
    let opened = open(paths, options);
    if !options.kernels {
        return Ok(opened);
    }
    let catalog = &opened.session.catalog;
    catalog.check_filter(filter)?;
    if let Some(reason) = catalog.blind_spot(filter) {
        say(&format!("warning: {reason}"));
    }
    Ok(opened)
}

/// Prints the diagnostics, and gives the status that they call for.
pub fn conclude(log: &Log, paths: &[PathBuf]) -> Status {
    // When the input is one file, the paths in diagnostics leave its name out.
    let only_input = match paths {
        [path] => Some(path.to_string_lossy().into_owned()),
        _ => None,
    };
    for diagnostic in &log.diagnostics {
        let outermost = diagnostic.path.first();
        let names_file = outermost.is_some_and(|step| step.kind == StepKind::File);
        let place = diagnostic.place();
        let mut parts: Vec<&str> = Vec::new();
        if !names_file {
            parts.extend(only_input.as_deref());
        }
        parts.push(&place);
        parts.push(&diagnostic.message);
        parts.retain(|part| !part.is_empty());
        say(&format!("{}: {}", diagnostic.severity, parts.join(": ")));
    }
    if log.has_error() {
        Status::Error
    } else {
        Status::Done
    }
}

/// As [`conclude`], for a check, which does not pass on what it could not read.
pub fn conclude_check(log: &Log, paths: &[PathBuf]) -> Status {
    let status = conclude(log, paths);
    if status == Status::Done && log.is_partial() {
        say("error: the check is not complete, since that part of the input was not read");
        return Status::Error;
    }
    status
}
