//! Reading one unit to the bottom: unpack, detect, and descend or read.

use super::unpack_budget::UnpackBudget;
use super::{
    Content, Footprint, Pace, Unit, detect, diagnose, diagnose_unread, list, packed_at, reported,
};
use crate::bytes::{Budget, Error, Region, Result, limits};
use crate::container::{Child, Container, Expect};
use crate::dump::Dump;
use crate::format::{Context, ReadOptions};
use crate::model::{Diagnostic, Format, Log, Module, Severity, Skipped, Step};

pub struct Visitor<'a> {
    pub options: ReadOptions,
    /// Reads only the module at the end of this path.
    pub only: Option<&'a [Step]>,
    /// Takes each module with its own unpacked bytes, in file order.
    pub module: &'a mut dyn FnMut(Module, Region<'_>),
}

pub fn walk(unit: &Unit, source: Region<'_>, visitor: Visitor<'_>) -> Log {
    let mut walk = Walk {
        visitor,
        log: Log::default(),
        unpack_budget: UnpackBudget::new(unit),
        findings: Budget::new(limits::UNIT_FINDINGS),
        is_full: false,
    };
    walk.enter(&unit.child, source, unit.id.places.len() as u64);
    walk.log
}

struct Walk<'a> {
    visitor: Visitor<'a>,
    log: Log,
    unpack_budget: UnpackBudget,
    findings: Budget,
    /// Whether the findings have reached their limit, which is reported only once.
    is_full: bool,
}

impl Walk<'_> {
    /// `whole` is the file or unpacked data that the child's offset counts from.
    fn enter(&mut self, child: &Child, whole: Region<'_>, level: u64) {
        let held = self.unpack_budget.held;
        if let Err(error) = whole.scoped(|whole| self.open(child, whole, level)) {
            self.report(Severity::Error, child, &error);
        }
        self.unpack_budget.held = held;
    }

    fn open(&mut self, child: &Child, whole: Region<'_>, level: u64) -> Result<()> {
        limits::CONTAINER_DEPTH.check(level)?;
        let stored = whole.slice(child.offset, child.size)?;
        let Some(packing) = child.packing else {
            return self.identify(child, whole, stored, level);
        };
        let unpacked = packing.unpack(stored, &mut |bytes| self.unpack_budget.claim(bytes))?;
        let data = Region::from(unpacked.bytes());
        if let Some(damage) = &unpacked.damage {
            self.report(Severity::Error, child, damage);
        }
        self.identify(&child.clone().unpacked(data.size()), data, data, level)
    }

    fn identify(
        &mut self,
        child: &Child,
        whole: Region<'_>,
        data: Region<'_>,
        level: u64,
    ) -> Result<()> {
        if !child.parts.is_empty() {
            let only = self.visitor.only;
            let parts = child.parts.iter().map(|part| part.clone().under(child));
            for part in parts.filter(|part| only.is_none_or(|wanted| leads_to(&part.path, wanted)))
            {
                self.enter(&part, whole, level + 1);
            }
            return Ok(());
        }
        match detect(child, data)? {
            Content::Empty => self.log.skipped.push(Skipped {
                path: child.path.clone(),
                reason: "empty".into(),
            }),
            Content::Module(_) | Content::Reported if !self.is_wanted(child) => {}
            Content::Reported => {
                let mut module = reported::read(data)
                    .map_err(|error| error.at(data.start()).context("the report"))?;
                module.path = child.path.clone();
                self.hand_over(child, module, data)?;
            }
            Content::Spelled => {
                let bytes = Dump::read(data.all()?, None)?.bytes;
                self.unpack_budget.claim(bytes.len() as u64)?;
                let data = Region::from(bytes.as_slice());
                let code = child.clone().unpacked(data.size()).expecting(Expect::Code);
                self.identify(&code, data, data, level)?;
            }
            Content::Module(format) => self.read(format, child, data)?,
            Content::Container(container) => {
                for inner in self.children(container, child, data) {
                    if self.is_full {
                        break;
                    }
                    self.enter(&inner, whole, level + 1);
                }
            }
        }
        Ok(())
    }

    /// The path to the one wanted module can lead through another, as with a zebin's SPIR-V.
    fn is_wanted(&self, module: &Child) -> bool {
        self.visitor
            .only
            .is_none_or(|wanted| wanted.len() == module.path.len())
    }

    /// The children that are to be entered, by rising offset.
    fn children(&mut self, container: &Container, parent: &Child, data: Region<'_>) -> Vec<Child> {
        let only = self.visitor.only;
        let mut children = Vec::new();
        let mut keep = |child: Child| {
            if only.is_none_or(|wanted| leads_to(&child.path, wanted)) {
                children.push(child);
            }
        };
        list(
            container,
            parent,
            Pace::AllAtOnce,
            data,
            &mut self.log,
            &mut self.findings,
            &mut keep,
        );
        children.sort_by_key(|child| child.offset);
        children
    }

    fn read(&mut self, format: Format, child: &Child, data: Region<'_>) -> Result<()> {
        let mut context = Context::new(self.visitor.options, child.hint.target.as_ref());
        let outcome = (format.facts().read)(data, &mut context);
        for (severity, problem) in context.problems {
            self.report(severity, child, &problem.context(format.title()));
        }
        let module = outcome.map_err(|error| error.context(format.title()))?;
        let mut module = Module {
            target: module.target.or_else(|| child.hint.target.clone()),
            size: data.size(),
            label: child.hint.label.clone(),
            kpack_key: child.hint.kpack_key.clone(),
            unlinked_copy: child.hint.unlinked_copy,
            ..module
        };
        place(&mut module, child);
        for sidecar in &child.hint.sidecars {
            match sidecar.apply(&mut module, self.visitor.options) {
                Ok(()) => {}
                Err(error) if sidecar.holds_only_names() => {
                    self.report(Severity::Warning, child, &error);
                }
                Err(error) => self.record(child, diagnose_unread(child.path.clone(), &error)),
            }
        }
        self.hand_over(child, module, data)
    }

    fn hand_over(&mut self, child: &Child, mut module: Module, data: Region<'_>) -> Result<()> {
        module.mark_unread_code(self.visitor.options);
        module.explain(self.visitor.options);
        // Making a kernel's row takes a look at every buffer, so the product is limited.
        limits::KERNEL_BUFFER_PAIRS
            .check(module.kernels.len() as u64 * module.constant_buffers.len() as u64)?;
        if self.admits(child, &module) {
            (self.visitor.module)(module, data);
        }
        Ok(())
    }

    fn admits(&mut self, child: &Child, finding: &impl Footprint) -> bool {
        if let Err(error) = self.findings.spend(finding.footprint())
            && !self.is_full
        {
            self.log
                .diagnostics
                .push(diagnose(Severity::Error, child.path.clone(), &error));
            self.is_full = true;
        }
        !self.is_full
    }

    fn report(&mut self, severity: Severity, child: &Child, error: &Error) {
        self.record(child, diagnose(severity, child.path.clone(), error));
    }

    fn record(&mut self, child: &Child, diagnostic: Diagnostic) {
        if self.admits(child, &diagnostic) {
            self.log.diagnostics.push(diagnostic);
        }
    }
}

fn leads_to(path: &[Step], wanted: &[Step]) -> bool {
    path.len() <= wanted.len()
        && path
            .iter()
            .zip(wanted)
            .all(|(step, wanted)| step.offset == wanted.offset && step.name == wanted.name)
}

/// Notes where the module lies, which its own bytes do not say.
pub fn place(module: &mut Module, child: &Child) {
    module.path = child.path.clone();
    module.offset = packed_at(&child.path).unwrap_or(child.offset);
    module.stored_size = stored_size(&child.path, module.size);
}

/// The bytes that a module takes in the file. `None` if it was compressed together with other data.
fn stored_size(path: &[Step], size: u64) -> Option<u64> {
    match path.split_last() {
        Some((_, outer)) if packed_at(outer).is_some() => None,
        Some((last, _)) if last.compression.is_some() => Some(last.size),
        _ => Some(size),
    }
}
