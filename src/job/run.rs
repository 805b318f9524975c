//! Carrying out one job.

use std::borrow::Cow;

use super::{Detail, Event, Exported, Goal, Job, ModuleAddress};
use crate::analysis::name::Demangled;
use crate::analysis::row::Summary;
use crate::bytes::{Error, Region, Result, Source};
use crate::container::triton;
use crate::export::Export;
use crate::format::Depth;
use crate::format::dwarf::HostTypes;
use crate::model::{Log, Module};
use crate::predict::intel::spirv::signatures;
use crate::scan::{self, SourceId, Unit, Visitor};
use crate::struct_check::{Answer, Question};

/// Units are announced once they weigh this much, so that other workers start while the split goes on.
const ANNOUNCE_WEIGHT: u64 = 4 << 20;
/// Plain units up to this size are read in one piece.
const READ_WHOLE: u64 = 256 << 10;

/// Opens a shell's files by number.
pub trait Sources {
    fn open(&self, id: SourceId) -> Result<Box<dyn Source + '_>>;
}

/// All that a worker, a thread or a test calls.
pub fn run(job: &Job, sources: &dyn Sources, emit: &mut dyn FnMut(Event)) {
    let outcome = match job {
        Job::Survey { units, goal } => {
            each_unit(units, sources, |unit, source| survey(unit, source, *goal, emit));
            Ok(())
        }
        Job::Export { units, export } => {
            each_unit(units, sources, |unit, source| emit(Event::Exported(export_unit(unit, source, export))));
            Ok(())
        }
        Job::Demangle { first, names } => {
            emit(Event::Names { first: *first, names: names.iter().map(|name| Demangled::of(name)).collect() });
            Ok(())
        }
        Job::CheckStruct(question) => check_struct(question, sources).map(|it| emit(Event::StructCheck(Box::new(it)))),
        Job::Unpack(unit) => unpack(unit, sources, emit),
        Job::Detail { module, kernel } => with_module(module, Depth::Kernel(*kernel), sources, |mut module, _| {
            let chosen = std::mem::take(&mut module.kernels).into_iter().nth(*kernel);
            Ok(Detail { module, index: *kernel, kernel: chosen })
        })
        .map(|detail| emit(Event::Detail(Box::new(detail)))),
        Job::Signature { module, kernel } => with_module(module, Depth::Kernel(*kernel), sources, |module, data| {
            let signature = signatures(&module, data, |index| index == *kernel)?.pop();
            signature.ok_or_else(|| Error::unsupported("it is not an OpenCL or SYCL kernel in SPIR-V"))
        })
        .map(|(_, signature)| emit(Event::Signature(Box::new(signature)))),
        Job::Rewrite { module, rewrite } => {
            with_module(module, Depth::Report, sources, |module, data| rewrite.apply(&module, data))
                .map(|bytes| emit(Event::Bytes(bytes)))
        }
    };
    if let Err(error) = outcome {
        emit(Event::Failed(error));
    }
}

/// Reads one unit's modules on this thread, for a caller that wants them as values.
pub fn each_module(unit: &Unit, sources: &dyn Sources, depth: Depth, visit: &mut dyn FnMut(Module)) -> Log {
    let mut log = Log::default();
    each_unit(std::slice::from_ref(unit), sources, |unit, source| {
        log = match source {
            Ok(source) => {
                scan::walk(unit, source, Visitor { depth, only: None, module: &mut |module, _| visit(module) })
            }
            Err(error) => unit.failure(&error),
        }
    });
    log
}

/// Opens each source once, and fetches neighbouring small units in one read.
fn each_unit(units: &[Unit], sources: &dyn Sources, mut visit: impl FnMut(&Unit, Result<Region<'_>>)) {
    let is_read_whole = |unit: &Unit| unit.child.packing.is_some() || unit.child.size <= READ_WHOLE;
    let adjoins = |unit: &Unit, next: &Unit| {
        let gap = next.child.offset.checked_sub(unit.child.offset + unit.child.size);
        is_read_whole(unit) && is_read_whole(next) && gap.is_some_and(|gap| gap < READ_WHOLE)
    };
    for same_source in units.chunk_by(|unit, next| unit.source == next.source) {
        let source = sources.open(same_source[0].source);
        for neighbours in same_source.chunk_by(adjoins) {
            let (first, last) = (&neighbours[0], &neighbours[neighbours.len() - 1].child);
            if let (Ok(source), true) = (&source, is_read_whole(first)) {
                source.prefetch(first.child.offset, last.offset + last.size - first.child.offset);
            }
            for unit in neighbours {
                match &source {
                    Ok(source) => Region::of_source(&**source, |whole| visit(&joined(unit, sources), Ok(whole))),
                    Err(error) => visit(unit, Err(error.clone())),
                }
            }
        }
    }
}

/// The unit with the facts of its companion in its hint.
fn joined<'a>(unit: &'a Unit, sources: &dyn Sources) -> Cow<'a, Unit> {
    let mut joined = Cow::Borrowed(unit);
    if let Some(json) = &unit.companion {
        joined.to_mut().child.hint.triton = match sources.open(json.source) {
            Ok(source) => Region::of_source(&*source, |whole| triton::Metadata::read(&json.child, Ok(whole))),
            Err(error) => triton::Metadata::read(&json.child, Err(error)),
        };
    }
    joined
}

fn survey(unit: &Unit, source: Result<Region<'_>>, goal: Goal, emit: &mut dyn FnMut(Event)) {
    let source = match source {
        Ok(source) => source,
        Err(error) => return emit(Event::Split { unit: unit.id.clone(), log: unit.failure(&error) }),
    };
    let (mut found, mut weight) = (Vec::new(), 0_u64);
    let split = scan::split(unit, source, &mut |child| {
        weight = weight.saturating_add(child.weight());
        found.push(child);
        if weight >= ANNOUNCE_WEIGHT {
            weight = 0;
            emit(Event::Found(std::mem::take(&mut found)));
        }
    });
    if let Some(log) = split {
        emit(Event::Found(found));
        return emit(Event::Split { unit: unit.id.clone(), log });
    }
    let mut modules = Vec::new();
    let depth = if goal == Goal::Outlines { Depth::Report } else { Depth::Rows };
    let mut module = |module, _: Region<'_>| modules.push(Summary::of(module, goal == Goal::Outlines));
    let visitor = Visitor { depth, only: None, module: &mut module };
    let log = if goal == Goal::Units { Log::default() } else { scan::walk(unit, source, visitor) };
    emit(Event::Read { unit: unit.id.clone(), modules, log });
}

fn export_unit(unit: &Unit, source: Result<Region<'_>>, export: &Export) -> Exported {
    let mut part = Exported::empty(unit, Log::default());
    let mut write = |module: Module, data: Region<'_>| {
        part.modules += 1;
        if let Err(error) = export.write(module, data, &mut part) {
            part.log.append(unit.failure(&error));
        }
    };
    let log = match source {
        Ok(source) => scan::walk(unit, source, Visitor { depth: export.depth(), only: None, module: &mut write }),
        Err(error) => unit.failure(&error),
    };
    part.log.append(log);
    part
}

fn unpack(unit: &Unit, sources: &dyn Sources, emit: &mut dyn FnMut(Event)) -> Result<()> {
    let packing = unit.child.packing.ok_or_else(|| Error::unsupported("the data is not compressed"))?;
    Region::of_source(&*sources.open(unit.source)?, |source| {
        packing.stream(unit.stored(source)?, &mut |piece| {
            emit(Event::Bytes(piece));
            Ok(())
        })
    })
}

fn check_struct(question: &Question, sources: &dyn Sources) -> Result<Answer> {
    let answer = Region::of_source(&*sources.open(0)?, |data| HostTypes::read(data, |host| question.answer(host)))?;
    answer.map_err(Error::unsupported)
}

fn with_module<T>(
    address: &ModuleAddress,
    depth: Depth,
    sources: &dyn Sources,
    mut visit: impl FnMut(Module, Region<'_>) -> Result<T>,
) -> Result<T> {
    let mut outcome = None;
    let mut module = |module: Module, data: Region<'_>| outcome = Some(visit(module, data));
    let log = Region::of_source(&*sources.open(address.unit.source)?, |source| {
        scan::walk(
            &joined(&address.unit, sources),
            source,
            Visitor { depth, only: Some(&address.path), module: &mut module },
        )
    });
    let reason = log.diagnostics.last().map_or("the module is no longer there", |diagnostic| &diagnostic.message);
    outcome.unwrap_or_else(|| Err(Error::unreadable(reason)))
}
