//! Each stage's inputs against the outputs of the stage before it.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::problem::{Problems, Seriousness};
use super::slots::{Placed, Side, Slot};
use super::{Stop, handover, names, semantics};
use crate::answers::vulkan::Stage;
use crate::model::{Rate, Scalar, ScalarKind, StageVariable};
use crate::text::listed;

const AT_DEFAULTS: &str =
    "That holds at the defaults of the specialisation constants; the application may set others.";

/// What one stage passes to the next.
#[derive(Debug, Serialize)]
pub struct Link {
    pub from: Stage,
    pub to: Stage,
    pub connections: Vec<Connection>,
    /// What the API calls a connection's `location`.
    #[serde(skip)]
    pub place_title: &'static str,
}

/// An input with the outputs that feed it, or an output that feeds none.
#[derive(Debug, Serialize)]
pub struct Connection {
    pub location: u32,
    pub component: u32,
    /// Each as its declaration, such as `vec3 normal`.
    pub outputs: Vec<String>,
    pub input: Option<String>,
    /// That of its worst problem.
    pub level: Option<Seriousness>,
}

/// `stops` are in the order in which they run.
pub(super) fn links(stops: &[Stop<'_>], problems: &mut Problems) -> Vec<Link> {
    let (Some(first), Some(last)) = (stops.first(), stops.last()) else {
        return Vec::new();
    };
    if first.stage.is_ray_tracing() {
        problems.skip("the payloads and attributes of rays");
        return Vec::new();
    }
    if !matches!(first.stage, Stage::Vertex | Stage::Task | Stage::Mesh) {
        problems.skip(format!(
            "the inputs of {}, since the stage before it is not given",
            first.title
        ));
    }
    if matches!(last.stage, Stage::TessellationControl) {
        problems.skip(format!(
            "the outputs of {}, since the stage after it is not given",
            last.title
        ));
    }
    if first.has_registers() {
        handover::check(stops, problems);
    }
    let mut links = Vec::new();
    for (from, to) in stops.iter().tuple_windows() {
        if let Some(missing) = stage_between(from.stage, to.stage) {
            let text = format!(
                "a pipeline needs a {} shader between {} and {}, and none is given.",
                missing.title(),
                from.title,
                to.title
            );
            problems.add(Seriousness::Fault, "stages", &text);
        } else if from.stage == Stage::Task {
            handover::compare_payloads(from, to, problems);
        } else if from.has_registers() {
            links.push(semantics::link(from, to, problems));
        } else {
            links.push(Boundary::new(from, to).link(problems));
        }
    }
    links
}

fn stage_between(from: Stage, to: Stage) -> Option<Stage> {
    match (from, to) {
        (Stage::TessellationControl, Stage::TessellationEvaluation)
        | (Stage::Task, Stage::Mesh) => None,
        (Stage::TessellationControl, _) => Some(Stage::TessellationEvaluation),
        (_, Stage::TessellationEvaluation) => Some(Stage::TessellationControl),
        (Stage::Task, _) => Some(Stage::Mesh),
        _ => None,
    }
}

/// Two stages, one right after the other.
struct Boundary<'a> {
    from: &'a Stop<'a>,
    to: &'a Stop<'a>,
    outputs: Side<'a>,
    inputs: Side<'a>,
    output_places: Places,
    input_places: Places,
}

/// Where each variable starts, by the core of its name. Names that repeat are left out.
type Places = FxHashMap<String, Slot>;

impl<'a> Boundary<'a> {
    fn new(from: &'a Stop<'a>, to: &'a Stop<'a>) -> Self {
        let outputs = Side::of(&from.kernel.outputs);
        let inputs = Side::of(&to.kernel.inputs);
        Self {
            from,
            to,
            output_places: places(&outputs),
            input_places: places(&inputs),
            outputs,
            inputs,
        }
    }

    fn link(&self, problems: &mut Problems) -> Link {
        for (stop, side) in [(self.from, &self.outputs), (self.to, &self.inputs)] {
            for variable in &side.unplaced {
                let variable = declaration(variable);
                problems.skip(format!(
                    "{variable} in {}, whose locations are not known",
                    stop.title
                ));
            }
        }
        let mut connections = Vec::new();
        let mut read_outputs = FxHashSet::default();
        for input in &self.inputs.placed {
            let occupants = input
                .slots
                .iter()
                .filter_map(|&(slot, _)| self.outputs.at(slot, input.variable.rate));
            let indices: Vec<_> = occupants.map(|occupant| occupant.index).unique().collect();
            let sources: Vec<_> = indices
                .iter()
                .map(|&index| &self.outputs.placed[index])
                .collect();
            let mark = problems.mark();
            self.judge(input, &sources, problems);
            connections.push(Connection::new(
                input.start,
                &sources,
                Some(input),
                problems.worst_since(mark),
            ));
            read_outputs.extend(indices);
        }
        let outputs = self.outputs.placed.iter().enumerate();
        for (_, output) in outputs.filter(|(index, _)| !read_outputs.contains(index)) {
            let text = format!(
                "{} has the output {}, which {} does not take.",
                self.from.title,
                declaration(output.variable),
                self.to.title
            );
            problems.add(Seriousness::Note, &output.start.to_string(), &text);
            connections.push(Connection::new(
                output.start,
                &[output],
                None,
                Some(Seriousness::Note),
            ));
        }
        connections.sort_by_key(|connection| (connection.location, connection.component));
        self.compare_built_in_blocks(problems);
        Link {
            place_title: "Location",
            from: self.from.stage,
            to: self.to.stage,
            connections,
        }
    }

    fn judge(&self, input: &Placed<'_>, sources: &[&Placed<'_>], problems: &mut Problems) {
        let place = input.start.to_string();
        let given: Vec<_> = sources
            .iter()
            .map(|source| declaration(source.variable))
            .collect();
        let given = if given.is_empty() {
            "has no output there".into()
        } else {
            format!("gives {}", listed(&given))
        };
        let facts = format!(
            "{} takes {}, and {} {given}.",
            self.to.title,
            declaration(input.variable),
            self.from.title
        );
        let elsewhere = self.namesake_elsewhere(input, sources);
        let Some((level, reason)) = self
            .breach(input, sources)
            .or_else(|| self.doubt(input, sources, elsewhere))
        else {
            return;
        };
        let mut sentences = vec![facts, reason];
        if level == Seriousness::Fault {
            let mut involved = sources.iter().chain([&input]);
            if involved.any(|placed| placed.variable.specialized) {
                sentences.push(AT_DEFAULTS.into());
            } else if input.variable.unused {
                sentences.push(
                    "Vulkan forbids that even though the input is never read: remove it.".into(),
                );
            }
        }
        if let Some(slot) = elsewhere {
            sentences.push(format!("The output of that name is at {slot}."));
        }
        sentences.retain(|sentence| !sentence.is_empty());
        problems.add(level, &place, &sentences.join(" "));
    }

    /// The first slot of the input that no output fills.
    fn lacks_slot(&self, input: &Placed<'_>) -> Option<Slot> {
        let mut slots = input.slots.iter().map(|&(slot, _)| slot);
        slots.find(|&slot| self.outputs.at(slot, input.variable.rate).is_none())
    }

    /// What Vulkan forbids: VUID-RuntimeSpirv-OpEntryPoint-07754 and 08743, and OpVariable-08746.
    fn breach(&self, input: &Placed<'_>, sources: &[&Placed<'_>]) -> Option<(Seriousness, String)> {
        let rate = input.variable.rate;
        let other_number = input.slots.iter().find_map(|&(slot, taken)| {
            let given = self.outputs.at(slot, rate)?.vector;
            let differs = (given.kind, given.size) != (taken.kind, taken.size);
            differs.then(|| format!("At {slot}, {} is read as {}.", number(given), number(taken)))
        });
        let other_rate = sources
            .iter()
            .map(|source| source.variable.rate)
            .find(|&given| given != rate)
            .map(|given| {
                format!(
                    "The output is per {}, and the input per {}.",
                    rate_word(given),
                    rate_word(rate)
                )
            });
        // An output whose place is not known could be the one that fills it.
        let hole = self
            .lacks_slot(input)
            .filter(|_| self.outputs.unplaced.is_empty())
            .map(|slot| match sources {
                [] => String::new(),
                _ => format!("Nothing is given for {slot}."),
            });
        Some((Seriousness::Fault, other_number.or(other_rate).or(hole)?))
    }

    /// What is worth a word about an input whose every component is given.
    fn doubt(
        &self,
        input: &Placed<'_>,
        sources: &[&Placed<'_>],
        elsewhere: Option<Slot>,
    ) -> Option<(Seriousness, String)> {
        let first = sources.first()?.variable;
        let taken = input.variable;
        let is_longer = |&(slot, vector): &(Slot, Scalar)| {
            let given = self.outputs.at(slot, taken.rate);
            vector.components > 1
                && given.is_some_and(|given| given.vector.components > vector.components)
        };
        let is_taken_elsewhere =
            core_name(first).is_some_and(|name| self.input_places.contains_key(&name));
        let (level, reason) = if elsewhere.is_some() && is_taken_elsewhere && !taken.unused {
            (
                Seriousness::Mismatch,
                "The types fit, but the names say that the locations are mixed up.",
            )
        } else if elsewhere.is_some() && !taken.unused {
            (
                Seriousness::Caution,
                "The types fit, but the names suggest another output.",
            )
        } else if sources.iter().any(|source| source.variable.unused) && !taken.unused {
            (
                Seriousness::Caution,
                "The output is never written, so the input's value is undefined.",
            )
        } else if input.slots.iter().any(is_longer) {
            (
                Seriousness::Caution,
                "A longer output vector needs the feature maintenance4, which every Vulkan 1.3 device has but the application must enable.",
            )
        } else if first.in_block != taken.in_block {
            (
                Seriousness::Caution,
                "Only one of them is in a block, which older validation layers refuse.",
            )
        } else if first.vectors != taken.vectors {
            (
                Seriousness::Note,
                "The shapes differ, but each component is given with the right type.",
            )
        } else {
            return None;
        };
        Some((level, reason.into()))
    }

    /// Where the output with the input's name is, if it does not feed the input.
    fn namesake_elsewhere(&self, input: &Placed<'_>, sources: &[&Placed<'_>]) -> Option<Slot> {
        let name = core_name(input.variable).filter(|name| self.input_places.contains_key(name))?;
        let &slot = self.output_places.get(&name)?;
        sources
            .iter()
            .all(|source| source.start != slot)
            .then_some(slot)
    }

    /// The rasteriser gives the fragment stage its built-ins, so that stage is exempt.
    fn compare_built_in_blocks(&self, problems: &mut Problems) {
        let given = built_in_block(&self.from.kernel.outputs);
        let taken = built_in_block(&self.to.kernel.inputs);
        if self.to.stage == Stage::Fragment
            || given.is_empty()
            || taken.is_empty()
            || given == taken
        {
            return;
        }
        let text = format!(
            "{} takes a block of {}, and {} gives one of {}. Declare the same built-ins in both.",
            self.to.title,
            listed(&taken),
            self.from.title,
            listed(&given)
        );
        problems.add(Seriousness::Fault, "built-in block", &text);
    }
}

impl Connection {
    fn new(
        start: Slot,
        outputs: &[&Placed<'_>],
        input: Option<&Placed<'_>>,
        level: Option<Seriousness>,
    ) -> Self {
        Self {
            location: start.location,
            component: start.component,
            outputs: outputs
                .iter()
                .map(|output| declaration(output.variable))
                .collect(),
            input: input.map(|input| declaration(input.variable)),
            level,
        }
    }
}

fn places(side: &Side<'_>) -> Places {
    let named = side
        .placed
        .iter()
        .filter_map(|placed| Some((core_name(placed.variable)?, placed.start)));
    let by_name = named.into_group_map().into_iter();
    by_name
        .filter_map(|(name, slots)| Some((name, slots.into_iter().exactly_one().ok()?)))
        .collect()
}

fn core_name(variable: &StageVariable) -> Option<String> {
    names::core(variable.name.as_deref()?)
}

fn built_in_block(variables: &[StageVariable]) -> Vec<&str> {
    let members = variables.iter().filter(|variable| variable.in_block);
    members
        .filter_map(|member| member.built_in.as_deref())
        .collect()
}

/// `vec3 normal`
fn declaration(variable: &StageVariable) -> String {
    let parts = [&variable.type_name, &variable.name];
    parts.into_iter().flatten().join(" ")
}

fn rate_word(rate: Option<Rate>) -> &'static str {
    rate.map_or("vertex", Rate::word)
}

/// `a 32-bit float`
fn number(vector: Scalar) -> String {
    let kind = match vector.kind {
        ScalarKind::Signed => "signed integer",
        ScalarKind::Unsigned => "unsigned integer",
        other => other.word(),
    };
    let article = if vector.size == 1 { "an" } else { "a" };
    format!("{article} {}-bit {kind}", u32::from(vector.size) * 8)
}
