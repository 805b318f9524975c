//! The JSON report: one line for each module, then the diagnostics.

use serde_json::{Value, json};

use crate::model::{Log, Module, SCHEMA};

/// Starts each module's piece, and is dropped from the first.
pub const SEPARATOR: &[u8] = b",";

pub fn start() -> String {
    format!("{{\"schema\":{SCHEMA},\"modules\":[")
}

pub(super) fn write_module(module: &Module, out: &mut Vec<u8>) {
    out.extend(SEPARATOR);
    out.push(b'\n');
    // Plain data written to memory cannot fail.
    serde_json::to_writer(out, module).ok();
}

pub fn end(log: &Log, input_size: Option<u64>) -> String {
    let diagnostics = serde_json::to_string(&log.diagnostics).unwrap_or_default();
    let skipped = serde_json::to_string(&log.skipped).unwrap_or_default();
    let size = input_size
        .map(|size| format!(",\n\"input_size\":{size}"))
        .unwrap_or_default();
    format!("\n],\n\"diagnostics\":{diagnostics},\n\"skipped\":{skipped}{size}}}\n")
}

/// Adds what went wrong to an answer, since a script may never see standard error.
pub(super) fn with_diagnostics(mut answer: Value, log: &Log) -> Value {
    if log.is_partial() {
        answer["partial"] = true.into();
    }
    if !log.diagnostics.is_empty() {
        answer["diagnostics"] = json!(log.diagnostics);
    }
    answer
}
