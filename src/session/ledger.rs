//! The logs of all units, and the verdict on an input that yields nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Input;
use crate::bytes::{Budget, Error, limits};
use crate::model::{Diagnostic, Log, Severity, Step};
use crate::scan::{Footprint, UnitId, diagnose};
use crate::text::counted;

#[derive(Clone)]
pub struct Ledger {
    /// Each input's name and files.
    inputs: Vec<(String, Range<usize>)>,
    /// By file.
    has_modules: Vec<bool>,
    logs: BTreeMap<UnitId, Log>,
    /// About all inputs together.
    general: Vec<Diagnostic>,
    findings: Budget,
    is_refused: bool,
}

impl Ledger {
    pub fn new(inputs: &[Input]) -> Self {
        let findings = limits::INPUT_FINDINGS.most.saturating_add(Input::total_size(inputs));
        let mut ledger = Self {
            inputs: Vec::new(),
            has_modules: Vec::new(),
            logs: BTreeMap::new(),
            general: Vec::new(),
            findings: Budget::of(findings, limits::INPUT_FINDINGS),
            is_refused: false,
        };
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
        self.findings.refund(self.logs.remove(&unit).footprint());
        if log != Log::default() && self.admits(&log) {
            self.logs.insert(unit, log);
        }
    }

    /// Whether there is room to keep this. Once there is not, the rest of the input is refused.
    pub fn admits(&mut self, finding: &(impl Footprint + ?Sized)) -> bool {
        let outcome = self.findings.spend(finding.footprint());
        outcome.inspect_err(|error| self.refuse_rest(error)).is_ok()
    }

    pub fn refuse_rest(&mut self, limit: &Error) {
        if !std::mem::replace(&mut self.is_refused, true) {
            self.note(Severity::Error, &limit.clone().context("the rest of the input is left out"));
        }
    }

    pub fn is_refused(&self) -> bool {
        self.is_refused
    }

    pub fn note(&mut self, severity: Severity, error: &Error) {
        self.general.push(diagnose(severity, Vec::new(), error));
    }

    pub fn log(&self, is_complete: bool) -> Log {
        let mut whole = Log { diagnostics: self.general.clone(), ..Log::default() };
        let start_of = |file| UnitId { file, places: Vec::new() };
        for (name, files) in &self.inputs {
            let mut log = Log::default();
            self.logs.range(start_of(files.start)..start_of(files.end)).for_each(|(_, part)| log.append(part.clone()));
            if is_complete && !self.is_refused && !self.has_modules[files.clone()].contains(&true) && !log.has_error() {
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
