//! What only a terminal gets: a line of progress, and tables that fit.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use terminal_size::{Width, terminal_size_of};

use crate::session::Session;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(250);
const CLEAR_LINE: &str = "\r\x1b[K";

struct Progress {
    /// How far the reading has come.
    extent: String,
    /// The extent costs time to work out, so it is asked for only after each drawing.
    wants_extent: bool,
    is_shown: bool,
    is_over: bool,
}

static PROGRESS: Mutex<Progress> = Mutex::new(Progress {
    extent: String::new(),
    wants_extent: false,
    is_shown: false,
    is_over: false,
});

impl Progress {
    fn lock() -> MutexGuard<'static, Self> {
        PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn draw(&mut self, elapsed: Duration) {
        let line = format!("Reading for {} s{}", elapsed.as_secs(), self.extent);
        write!(io::stderr(), "{CLEAR_LINE}{line}").ok();
        self.is_shown = true;
        self.wants_extent = true;
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            write!(io::stderr(), "{CLEAR_LINE}").ok();
        }
    }
}

/// The number of columns, if standard output is a terminal.
pub fn width() -> Option<usize> {
    let (Width(columns), _) = terminal_size_of(io::stdout())?;
    Some(columns.into())
}

/// A thread of its own draws the line, since one job can run for long without a reply.
pub fn start_progress() {
    static START: Once = Once::new();
    let started = Instant::now();
    let draw_until_over = move || {
        loop {
            thread::sleep(PROGRESS_INTERVAL);
            let mut progress = Progress::lock();
            if progress.is_over {
                return;
            }
            progress.draw(started.elapsed());
        }
    };
    if io::stderr().is_terminal() {
        START.call_once(|| drop(thread::Builder::new().spawn(draw_until_over)));
    }
}

pub fn update_progress(session: &Session, share: &dyn Fn() -> f64) {
    let mut progress = Progress::lock();
    if !std::mem::take(&mut progress.wants_extent) {
        return;
    }
    progress.extent = format!(": {:.0}%", 100.0 * share());
    if !session.catalog.modules().is_empty() {
        progress.extent += &format!(", {}", session.catalog.totals());
    }
}

pub fn end_progress() {
    let mut progress = Progress::lock();
    progress.clear();
    progress.is_over = true;
}

/// Output shares the screen with the line of progress, through a pipe to a pager too.
pub fn prepare_for_output() {
    let goes_to_a_file = fs::metadata("/dev/stdout").is_ok_and(|output| output.is_file());
    if !goes_to_a_file {
        end_progress();
    }
}

/// Prints a line on standard error, where it replaces the line of progress.
pub fn print_message(line: &str) {
    let mut progress = Progress::lock();
    progress.clear();
    writeln!(io::stderr(), "{line}").ok();
}
