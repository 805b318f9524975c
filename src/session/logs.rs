//! The diagnostics of all units, and the error for an input that yields no module.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use itertools::Itertools;

use super::input::{Input, total_size};
use crate::bytes::{Budget, Error, limits};
use crate::container::scan::{Footprint, UnitId, diagnose, diagnose_unread};
use crate::model::{Diagnostic, Log, Severity, Skipped, Step, kpack_library};
use crate::text::counted;

#[derive(Clone)]
pub struct UnitLogs {
    inputs: Vec<InputFiles>,
    /// For each file: whether it holds a module, or is a sidecar and so is not expected to.
    is_useful: Vec<bool>,
    file_sizes: Vec<u64>,
    logs: BTreeMap<UnitId, Log>,
    /// Diagnostics about all inputs together.
    general: Vec<Diagnostic>,
    /// The memory that the session may still spend on rows, paths and messages.
    memory: Budget,
    /// A limit was passed, so the rest of the input is left out.
    is_refused: bool,
}

#[derive(Clone)]
struct InputFiles {
    name: String,
    files: Range<usize>,
}

impl UnitLogs {
    pub fn new(inputs: &[Input]) -> Self {
        let mut numbered = Vec::new();
        let mut file_count = 0;
        for input in inputs {
            let files = file_count..file_count + input.files.len();
            file_count = files.end;
            numbered.push(InputFiles {
                name: input.name.clone(),
                files,
            });
        }
        let memory = limits::INPUT_FINDINGS
            .most
            .saturating_add(total_size(inputs));
        let files = inputs.iter().flat_map(|input| &input.files);
        Self {
            inputs: numbered,
            is_useful: vec![false; file_count],
            file_sizes: files.map(|file| file.size).collect(),
            logs: BTreeMap::new(),
            general: Vec::new(),
            memory: Budget::of(memory, limits::INPUT_FINDINGS),
            is_refused: false,
        }
    }

    /// It is no error that this file holds no GPU code.
    pub fn mark_as_sidecar(&mut self, file: usize) {
        self.is_useful[file] = true;
    }

    /// Replaces what an earlier reading of the unit recorded.
    pub fn record(&mut self, unit: UnitId, module_count: usize, log: Log) {
        self.is_useful[unit.file] |= module_count > 0;
        let earlier = self.logs.remove(&unit);
        self.memory.refund(earlier.footprint());
        if log != Log::default() && self.reserve(&log) {
            self.logs.insert(unit, log);
        }
    }

    /// Whether the unit was read without a message of any kind.
    pub fn is_clean(&self, unit: &UnitId) -> bool {
        !self.logs.contains_key(unit)
    }

    /// Takes the memory to keep this value. If there is too little, gives `false` and refuses the
    /// rest of the input.
    pub fn reserve(&mut self, value: &(impl Footprint + ?Sized)) -> bool {
        let outcome = self.memory.spend(value.footprint());
        if let Err(limit) = &outcome {
            self.refuse_rest(limit);
        }
        outcome.is_ok()
    }

    pub fn refuse_rest(&mut self, limit: &Error) {
        if !self.is_refused {
            self.is_refused = true;
            self.add_general(
                Severity::Error,
                &limit.clone().context("the rest of the input is left out"),
            );
        }
    }

    pub fn is_refused(&self) -> bool {
        self.is_refused
    }

    pub fn add_general(&mut self, severity: Severity, error: &Error) {
        self.general.push(diagnose(severity, Vec::new(), error));
    }

    /// Names a file that the shell could not list among the input's.
    pub fn add_unread_file(&mut self, name: String, reason: &Error) {
        let file = Step {
            name,
            ..Step::default()
        };
        self.general.push(diagnose_unread(vec![file], reason));
    }

    /// All logs in file order. If reading `is_complete`, each input without a module gets an error
    /// that says why.
    pub fn joined(&self, is_complete: bool) -> Log {
        let mut whole = Log {
            diagnostics: self.general.clone(),
            ..Log::default()
        };
        let logs = self.logs.values();
        let keys = logs.flat_map(|log| &log.kpack_keys).unique();
        let in_kpacks = keys.counts_by(|key| kpack_library(key));
        for input in &self.inputs {
            let mut log = Log::default();
            let units = UnitId::of_file(input.files.start)..UnitId::of_file(input.files.end);
            for (_, unit_log) in self.logs.range(units) {
                log.append(unit_log.clone());
            }
            let has_split_library = excuse_split_libraries(&mut log, &in_kpacks);
            let is_empty =
                !self.is_useful[input.files.clone()].contains(&true) && !has_split_library;
            if is_complete && is_empty && !self.is_refused && !log.has_error() {
                let step = Step {
                    name: input.name.clone(),
                    ..Step::default()
                };
                let path = if self.inputs.len() > 1 {
                    vec![step]
                } else {
                    Vec::new()
                };
                explain_emptiness(&mut log, path);
            }
            whole.append(log);
        }
        Log {
            input_size: self.input_size(),
            ..whole
        }
    }

    /// The bytes of all files, where a report counts as the input that it describes.
    /// `None` if a report does not record that input's size.
    pub fn input_size(&self) -> Option<u64> {
        let mut sizes = self.file_sizes.clone();
        for (unit, log) in &self.logs {
            if log.is_of_report {
                sizes[unit.file] = log.input_size?;
            }
        }
        Some(sizes.into_iter().fold(0, u64::saturating_add))
    }
}

/// Takes back the warnings about libraries whose code all lies in the kpack archives, and tells
/// whether there were any. `in_kpacks` counts the source files that those hold of each library.
fn excuse_split_libraries(log: &mut Log, in_kpacks: &HashMap<&str, usize>) -> bool {
    let is_served = |warning: &mut Diagnostic| {
        let library = warning.kpack_library.as_deref();
        let Some(&found) = library.and_then(|library| in_kpacks.get(library)) else {
            return false;
        };
        let Some(all) = warning.kpack_sources.filter(|&all| all > found as u64) else {
            return true;
        };
        warning.message = format!(
            "the archives here hold only {found} of its {}: {}",
            counted(all, "source file"),
            warning.message
        );
        false
    };
    let earlier = log.skipped.len();
    let served = log.diagnostics.extract_if(.., is_served);
    log.skipped.extend(served.map(|warning| Skipped {
        path: warning.path,
        reason: "a library whose GPU code is listed at its kpack archives".into(),
    }));
    log.skipped.len() > earlier
}

/// What to do, if most of the files are of one kind that has advice after a semicolon.
fn usual_advice(files: &[Skipped]) -> Option<String> {
    let counts = files.iter().counts_by(|file| &file.reason);
    let (reason, _) = counts
        .into_iter()
        .find(|(_, count)| 2 * count > files.len())?;
    let has_advice = reason.contains("; ");
    has_advice.then(|| format!(": the usual one is {reason}"))
}

fn explain_emptiness(log: &mut Log, path: Vec<Step>) {
    // A warning here says where the code went, which is a better answer than that there is none.
    if let Some(warning) = log.diagnostics.first_mut() {
        warning.severity = Severity::Error;
        return;
    }
    let message = match log.skipped.as_slice() {
        [] => "no GPU code: it holds no files".into(),
        [only] if only.path.len() <= path.len() => {
            format!("no GPU code: the file is {}", only.reason)
        }
        [only] => format!("no GPU code: the only file in it is {}", only.reason),
        several => format!(
            "no GPU code in any of its {}{}",
            counted(several.len() as u64, "file"),
            usual_advice(several).unwrap_or_default()
        ),
    };
    log.diagnostics.push(Diagnostic {
        severity: Severity::Error,
        message,
        path,
        ..Diagnostic::default()
    });
}
