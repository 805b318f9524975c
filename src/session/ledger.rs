//! The logs of all units, and the verdict on an input that yields nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Input;
use crate::model::{Diagnostic, Log, Severity, Step};
use crate::scan::UnitId;
use crate::text::counted;

#[derive(Clone, Default)]
pub struct Ledger {
    /// Each input's name and files.
    inputs: Vec<(String, Range<usize>)>,
    /// By file.
    has_modules: Vec<bool>,
    logs: BTreeMap<UnitId, Log>,
}

impl Ledger {
    pub fn new(inputs: &[Input]) -> Self {
        let mut ledger = Self::default();
        for input in inputs {
            let files = ledger.has_modules.len()..ledger.has_modules.len() + input.files.len();
            ledger.has_modules.resize(files.end, false);
            ledger.inputs.push((input.name.clone(), files));
        }
        ledger
    }

    /// Replaces what an earlier reading of the unit recorded.
    pub fn record(&mut self, unit: UnitId, modules: usize, log: Log) {
        self.has_modules[unit.file] |= modules > 0;
        if log == Log::default() {
            self.logs.remove(&unit);
        } else {
            self.logs.insert(unit, log);
        }
    }

    pub fn log(&self, is_complete: bool) -> Log {
        let mut whole = Log::default();
        let start_of = |file| UnitId { file, places: Vec::new() };
        for (name, files) in &self.inputs {
            let mut log = Log::default();
            self.logs.range(start_of(files.start)..start_of(files.end)).for_each(|(_, part)| log.append(part.clone()));
            if is_complete && !self.has_modules[files.clone()].contains(&true) && !log.has_error() {
                let path = (self.inputs.len() > 1).then(|| Step { name: name.clone(), ..Step::default() });
                explain_emptiness(&mut log, path.into_iter().collect());
            }
            whole.append(log);
        }
        whole
    }
}

fn explain_emptiness(log: &mut Log, path: Vec<Step>) {
    // A warning here says where the code went, which is a better answer than that there is none.
    if let Some(warning) = log.diagnostics.first_mut() {
        warning.severity = Severity::Error;
        return;
    }
    let message = match log.skipped.as_slice() {
        [] => "no GPU code: it holds no files".into(),
        [only] if only.path.len() <= path.len() => format!("no GPU code: the file is {}", only.reason),
        [only] => format!("no GPU code: the only file in it is {}", only.reason),
        several => format!("no GPU code in any of its {}", counted(several.len() as u64, "file")),
    };
    log.diagnostics.push(Diagnostic { severity: Severity::Error, message, offset: None, path });
}
