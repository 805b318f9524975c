//! Whether the shaders of one pipeline agree: on what each passes to the next, on their bindings,
//! and on their push constants.

mod bindings;
mod blocks;
mod choice;
mod handover;
mod interface;
mod leaves;
mod names;
mod problem;
mod push;
mod registers;
mod semantics;
mod slots;

use itertools::Itertools;
use serde::Serialize;

pub use self::bindings::MergedBinding;
pub use self::choice::{
    Candidate, can_share, candidates, evident_pipeline, left_out, pipeline_around, position,
};
pub use self::interface::{Connection, Link};
use self::problem::Problems;
pub use self::problem::{Problem, Seriousness};
pub use self::push::PushRange;
use crate::answers::vulkan::Stage;
use crate::bytes::{Error, Result};
use crate::model::{Detail, Kernel, Log, Module, Severity, words};
use crate::text::{counted, listed};

/// The first revision of the model that has the shapes of inputs and outputs.
const NEEDED_REVISION: u32 = 3;
/// Only ray tracing has more than five.
pub const MOST_SHADERS: usize = 64;

/// One entry point, read in full.
pub struct Shader<'a> {
    pub candidate: &'a Candidate,
    pub detail: &'a Detail,
}

/// A shader as the parts of the check see it.
struct Stop<'a> {
    stage: Stage,
    /// `the vertex shader`, with its name if the stage has others.
    title: String,
    module: &'a Module,
    kernel: &'a Kernel,
    /// The kernel's index in its module.
    index: usize,
}

words! {
    Verdict {
        Agree = "agree",
        /// What was compared agrees, but not all could be.
        Unchecked = "unchecked",
        Disagree = "disagree",
        /// The shaders have nothing in common, so their agreeing would say nothing.
        NotCompared = "not_compared",
    }
}

#[derive(Debug, Serialize)]
pub struct Pipeline {
    /// In the order in which they run.
    pub shaders: Vec<Candidate>,
    /// Worst first.
    pub problems: Vec<Problem>,
    /// What was not compared, each worded to follow "Not checked:".
    pub unchecked: Vec<String>,
    pub links: Vec<Link>,
    pub bindings: Vec<MergedBinding>,
    pub push_constants: Vec<PushRange>,
    #[serde(skip)]
    has_compared: bool,
}

impl Pipeline {
    /// `log` is that of the input, and `is_stopped` says that its reading was cancelled. It is an
    /// error if these shaders are no pipeline, or if one is damaged.
    pub fn check(mut shaders: Vec<Shader<'_>>, log: &Log, is_stopped: bool) -> Result<Self> {
        shaders.sort_by_key(|shader| choice::position(shader.candidate.stage));
        let chosen: Vec<_> = shaders
            .iter()
            .map(|shader| shader.candidate.clone())
            .collect();
        Self::accept(&chosen)?;
        let stops: Vec<_> = shaders
            .iter()
            .map(|shader| Stop::of(shader, &chosen, log))
            .try_collect()?;

        if !stops.iter().map(Stop::has_registers).all_equal() {
            return Err(Error::usage(
                "no pipeline has both SPIR-V and DirectX shaders",
            ));
        }
        let mut problems = Problems::default();
        if is_stopped || log.has_error() {
            problems.skip("the part of the input that could not be read");
        }
        let links = interface::links(&stops, &mut problems);
        let bindings = match stops.iter().any(Stop::has_registers) {
            true => registers::merge(&stops, &mut problems),
            false => bindings::merge(&stops, &mut problems),
        };
        let push_constants = push::ranges(&stops, &mut problems);
        let (problems, unchecked) = problems.finish();
        let has_compared = !links.is_empty()
            || !problems.is_empty()
            || bindings.iter().any(|binding| binding.is_shared)
            || push_constants
                .iter()
                .map(|range| range.stages.len())
                .sum::<usize>()
                > 1;
        Ok(Self {
            shaders: chosen,
            problems,
            unchecked,
            links,
            bindings,
            push_constants,
            has_compared,
        })
    }

    /// Fails unless one pipeline could have all these shaders. It needs no more than the catalog.
    pub fn accept(shaders: &[Candidate]) -> Result<()> {
        choice::objection(shaders).map_or(Ok(()), |reason| Err(Error::usage(reason)))
    }

    pub fn worst(&self) -> Option<Seriousness> {
        self.problems.first().map(|problem| problem.level)
    }

    pub fn verdict(&self) -> Verdict {
        if self.worst().is_some_and(Seriousness::fails) {
            Verdict::Disagree
        } else if !self.has_compared {
            Verdict::NotCompared
        } else if self.unchecked.is_empty() {
            Verdict::Agree
        } else {
            Verdict::Unchecked
        }
    }

    /// `The vertex and fragment shaders disagree: 2 faults and 1 mismatch.`
    pub fn headline(&self) -> String {
        let stages = self.shaders.iter().map(|shader| shader.stage.title());
        let stages = listed(&stages.dedup().collect::<Vec<_>>());
        let levels = self.problems.iter().map(|problem| problem.level);
        let counts: Vec<_> = levels
            .filter(|&level| level != Seriousness::Note)
            .dedup_with_count()
            .map(|(count, level)| match level {
                Seriousness::Mismatch if count > 1 => format!("{count} mismatches"),
                _ => counted(count as u64, level.word()),
            })
            .collect();
        let counts = listed(&counts);
        let opening = match self.verdict() {
            Verdict::Disagree => return format!("The {stages} shaders disagree: {counts}."),
            Verdict::NotCompared => {
                return format!(
                    "Nothing could be compared: the {stages} shaders share no binding, push constant or location."
                );
            }
            Verdict::Agree => format!("The {stages} shaders agree"),
            Verdict::Unchecked => format!("The {stages} shaders agree as far as they were checked"),
        };
        if counts.is_empty() {
            format!("{opening}.")
        } else {
            format!("{opening}, with {counts}.")
        }
    }
}

impl<'a> Stop<'a> {
    /// Whether Direct3D's rules hold for it, and not Vulkan's.
    fn has_registers(&self) -> bool {
        self.module.format.facts().has_registers
    }

    fn of(shader: &Shader<'a>, chosen: &[Candidate], log: &Log) -> Result<Self> {
        let Candidate { stage, name, .. } = shader.candidate;
        let module = &shader.detail.module;
        if module.revision < Some(NEEDED_REVISION) {
            return Err(Error::unsupported(format_args!(
                "{name} comes from the report of an older kernscope, which lacks the shapes of \
                 inputs and outputs; export it again from the binary"
            )));
        }
        // What is left of it would seem to lack inputs and outputs that it has.
        let mut errors = log
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == Severity::Error);
        if errors.any(|error| error.path == module.path) {
            return Err(Error::unreadable(format_args!(
                "{name} could not be read in full"
            )));
        }
        let kernel = shader.detail.kernel.as_ref();
        let kernel =
            kernel.ok_or_else(|| Error::unreadable(format_args!("{name} is no longer there")))?;
        let mut title = format!("the {} shader", stage.title());
        if chosen.iter().filter(|other| other.stage == *stage).count() > 1 {
            title += &format!(" {name}");
        }
        Ok(Self {
            stage: *stage,
            title,
            module,
            kernel,
            index: shader.detail.index,
        })
    }
}
