//! The JSON report: one line for each module, then the diagnostics.

use crate::model::{Log, Module};

/// Rises only when a key changes its meaning or goes away.
pub const SCHEMA: u32 = 1;

/// Each module's piece starts with a comma, which [`Report`] drops from the first.
pub(super) fn write_module(module: &Module, out: &mut Vec<u8>) {
    out.extend(b",\n");
    // Plain data written to memory cannot fail.
    serde_json::to_writer(out, module).ok();
}

/// Joins the units' pieces, which must come in file order.
#[derive(Default)]
pub struct Report {
    has_modules: bool,
}

impl Report {
    pub fn start() -> String {
        format!("{{\"schema\":{SCHEMA},\"modules\":[")
    }

    pub fn piece<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let is_first = !self.has_modules && !bytes.is_empty();
        self.has_modules |= is_first;
        &bytes[usize::from(is_first)..]
    }

    pub fn end(log: &Log) -> String {
        let (diagnostics, skipped) = (serde_json::json!(log.diagnostics), serde_json::json!(log.skipped));
        format!("\n],\n\"diagnostics\":{diagnostics},\n\"skipped\":{skipped}}}\n")
    }
}
