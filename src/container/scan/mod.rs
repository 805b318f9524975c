//! From bytes to modules: the one detection by content, and the walk through containers.

mod footprint;
mod reported;
mod split;
mod unit;
mod unpack_budget;
mod walk;

pub use footprint::Footprint;
pub use split::split;
pub use unit::{Resumption, SidecarFile, SourceId, Unit, UnitId, share};
pub use walk::{Visitor, place, walk};

use crate::bytes::{Budget, Error, ErrorKind, Region, Result, limits};
use crate::container::{
    Bookmark, CONTAINERS, Child, Children, Container, Expect, HEAD_SIZE, HOSTS, OTHER, report,
    sidecar,
};
use crate::model::{Diagnostic, Format, Log, Severity, Skipped, Step, StepKind};

enum Content {
    Empty,
    Container(&'static Container),
    Module(Format),
    Reported,
    Spelled,
}

fn detect(child: &Child, data: Region<'_>) -> Result<Content> {
    match child.expect {
        Expect::Reported => return Ok(Content::Reported),
        Expect::Spelled => return Ok(Content::Spelled),
        Expect::Format(format) => return Ok(Content::Module(format)),
        Expect::Anything | Expect::Input | Expect::Code => {}
    }
    let head = data.clipped(0, HEAD_SIZE).all()?;
    let matches = |container: &&Container| (container.matches)(head, data);
    if child.expect == Expect::Input && matches(&&report::CONTAINER) {
        return Ok(Content::Container(&report::CONTAINER));
    }
    if let Some(container) = CONTAINERS.iter().find(matches) {
        return Ok(Content::Container(container));
    }
    if let Some(format) = Format::detect(head, data) {
        return Ok(Content::Module(format));
    }
    if let Some(host) = HOSTS.iter().find(matches) {
        return Ok(Content::Container(host));
    }
    if child.expect == Expect::Code {
        let message =
            "GPU code should start here, but the bytes are in no format that kernscope knows";
        return Err(data.damaged(0, message));
    }
    if head.is_empty() {
        return Ok(Content::Empty);
    }
    Ok(Content::Container(&OTHER))
}

/// Where the outermost compressed data on a path starts. Nothing inside it has a file offset.
fn packed_at(path: &[Step]) -> Option<u64> {
    path.iter()
        .find(|step| step.compression.is_some())
        .map(|step| step.offset)
}

/// Says what went wrong at the end of `path`, and where.
pub fn diagnose(severity: Severity, path: Vec<Step>, error: &Error) -> Diagnostic {
    let verdict = match (severity, error.kind()) {
        (Severity::Error, ErrorKind::Damaged) => "damaged: ",
        (Severity::Error, ErrorKind::Unsupported) => "not supported: ",
        (Severity::Error, ErrorKind::Limit) => "refused: ",
        (Severity::Error, ErrorKind::Unreadable) => "unreadable: ",
        (Severity::Error, ErrorKind::Usage | ErrorKind::Unwritable | ErrorKind::ClosedPipe)
        | (Severity::Warning, _) => "",
    };
    let inner_start = path
        .last()
        .filter(|step| step.kind != StepKind::File)
        .map(|step| step.offset);
    let (message, offset) = match (packed_at(&path), error.offset()) {
        (Some(start), Some(inner)) => (
            format!("{verdict}{error} (byte {inner} of the unpacked data)"),
            Some(start),
        ),
        (start, exact) => (format!("{verdict}{error}"), start.or(exact).or(inner_start)),
    };
    Diagnostic {
        severity,
        message,
        offset,
        path,
        ..Diagnostic::default()
    }
}

/// The warning about a part that may hold GPU code, and is not read.
pub fn diagnose_unread(path: Vec<Step>, warning: &Error) -> Diagnostic {
    Diagnostic {
        unread: true,
        ..diagnose(Severity::Warning, path, warning)
    }
}

/// Whether a listing may pause, and where it starts.
#[derive(Clone, Copy)]
enum Pace<'a> {
    AllAtOnce,
    InStretches(Option<&'a Resumption>),
}

/// Runs a container, handing on its children as they come and logging the rest. Tells where to go
/// on, if it has paused.
fn list(
    container: &Container,
    parent: &Child,
    pace: Pace<'_>,
    data: Region<'_>,
    log: &mut Log,
    findings: &mut Budget,
    found: &mut dyn FnMut(Child),
) -> Option<Resumption> {
    let earlier = match pace {
        Pace::InStretches(resumption) => resumption,
        Pace::AllAtOnce => None,
    };
    let mut listing = Listing {
        parent,
        pace,
        paused_at: None,
        log,
        findings,
        found,
        held: Vec::new(),
        refusal: None,
        count: earlier.map_or(0, |earlier| earlier.listed),
        unclaimed: data.size(),
        description: container.name.into(),
    };
    let outcome = data.scoped(|data| (container.children)(data, &mut listing));
    sidecar::attach_to_members(&mut listing.held, data);
    for member in listing.held {
        (listing.found)(member);
    }
    let outcome = listing.refusal.map_or(outcome, Err);
    if let Err(error) = outcome {
        listing
            .log
            .diagnostics
            .push(diagnose(Severity::Error, parent.path.clone(), &error));
    } else if let Some(bookmark) = listing.paused_at {
        return Some(Resumption {
            bookmark,
            listed: listing.count,
        });
    } else if listing.count == 0 {
        listing.log.skipped.push(Skipped {
            path: parent.path.clone(),
            reason: listing.description,
        });
    }
    None
}

struct Listing<'a> {
    parent: &'a Child,
    pace: Pace<'a>,
    paused_at: Option<Bookmark>,
    log: &'a mut Log,
    findings: &'a mut Budget,
    found: &'a mut dyn FnMut(Child),
    /// Members that may be a binary or its sidecar. They are paired when the list is complete.
    held: Vec<Child>,
    /// The limit that ended the list.
    refusal: Option<Error>,
    /// The children and problems so far.
    count: u64,
    /// The container's size less that of its children so far. Overlapping children are refused,
    /// because they could multiply the work at each level.
    unclaimed: u64,
    description: String,
}

impl Listing<'_> {
    /// Makes one more finding, unless it or an earlier one is past a limit.
    fn admit<T: Footprint>(&mut self, make: impl FnOnce(&Child) -> T) -> Option<T> {
        if self.refusal.is_some() {
            return None;
        }
        let finding = make(self.parent);
        let outcome = limits::MEMBERS
            .check(self.count)
            .and_then(|()| self.findings.spend(finding.footprint()));
        if let Err(error) = outcome {
            self.refusal = Some(error);
            return None;
        }
        Some(finding)
    }

    /// `path` leads from the container to the problem, and `diagnose` is given the whole path.
    fn report(&mut self, path: Vec<Step>, diagnose: impl FnOnce(Vec<Step>) -> Diagnostic) {
        self.count += 1;
        let diagnostic = self.admit(|parent| diagnose([parent.path.clone(), path].concat()));
        self.log.diagnostics.extend(diagnostic);
    }
}

impl Children for Listing<'_> {
    fn push(&mut self, child: Child) {
        // A module that lists itself, with no step, shares its bytes with those that it holds.
        let claim = if child.path.is_empty() { 0 } else { child.size };
        let Some(unclaimed) = self.unclaimed.checked_sub(claim) else {
            return self.error(
                child.path,
                Error::damaged("it overlaps other parts of its container"),
            );
        };
        self.unclaimed = unclaimed;
        self.count += 1;
        let is_member = child
            .path
            .last()
            .is_some_and(|step| step.kind == StepKind::Member);
        match self.admit(|parent| child.under(parent)) {
            Some(child) if is_member && sidecar::may_pair(child.name()) => self.held.push(child),
            Some(child) => (self.found)(child),
            None => {}
        }
    }

    fn error(&mut self, path: Vec<Step>, error: Error) {
        self.report(path, |path| diagnose(Severity::Error, path, &error));
    }

    fn warn(&mut self, path: Vec<Step>, warning: Error) {
        self.report(path, |path| diagnose_unread(path, &warning));
    }

    fn moved_to_kpack(&mut self, library: String, sources: Option<u64>, warning: Error) {
        self.report(Vec::new(), |path| Diagnostic {
            kpack_library: Some(library),
            kpack_sources: sources,
            ..diagnose_unread(path, &warning)
        });
    }

    fn recorded(&mut self, log: Log) {
        self.count += (log.diagnostics.len() + log.skipped.len()) as u64;
        if let Some(log) = self.admit(|_| log) {
            self.log.append(log);
        }
    }

    fn describe(&mut self, what: &str) {
        self.description = what.into();
    }

    fn is_bundle(&self) -> bool {
        self.parent
            .path
            .last()
            .is_some_and(|step| step.kind == StepKind::Bundle)
    }

    fn bookmark(&self) -> Option<&Bookmark> {
        match self.pace {
            Pace::InStretches(earlier) => Some(&earlier?.bookmark),
            Pace::AllAtOnce => None,
        }
    }

    fn takes_pauses(&self) -> bool {
        matches!(self.pace, Pace::InStretches(_))
    }

    fn pause(&mut self, at: Bookmark) {
        self.paused_at = Some(at);
    }
}
