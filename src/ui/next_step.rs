//! What the user can do about an input that gave no GPU code, or only a part of it.

use crate::model::{Log, Severity};

const CUT_SHORT: &str =
    "Download or copy the file again, and compare its size with the original’s.";
const EMPTY: &str = "Check that the build or the download finished, and open it again.";
const HOST_CODE: &str = "The kernels may be in another library: open the whole package or folder. \
    If the program compiles them at run time, open its cache, such as ~/.triton/cache.";
const OTHER: &str = "Open a compiled GPU binary, such as a .cubin, .hsaco or .spv file, or a \
    library or wheel that holds one. The Kernels tab has samples.";

/// What the errors say of such inputs.
const HOST_WORDS: [&str; 4] = ["a host ", "a Windows ", "a Mach-O ", "any of its"];
const EMPTY_WORDS: [&str; 2] = ["is empty", "holds no files"];

/// `None` if the errors already say what to do, or if nothing can be done.
pub fn next_step(log: &Log, has_modules: bool) -> Option<&'static str> {
    let errors = log
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error);
    let mentions = |word: &str| errors.clone().any(|error| error.message.contains(word));
    if mentions("cut short") {
        Some(CUT_SHORT)
    } else if has_modules || !mentions("no GPU code") || mentions("; ") {
        // A message gives its own advice after a semicolon.
        None
    } else if EMPTY_WORDS.into_iter().any(mentions) {
        Some(EMPTY)
    } else if HOST_WORDS.into_iter().any(mentions) {
        Some(HOST_CODE)
    } else {
        Some(OTHER)
    }
}
