//! Direct3D's link between two stages. They share an array of registers, so an input needs an
//! output of the same semantic in the same register and components.

use super::Stop;
use super::interface::{Connection, Link};
use super::problem::{Problems, Seriousness};
use crate::answers::vulkan::Stage;
use crate::model::StageVariable;

/// The system supplies these if the stage before does not write them.
const SUPPLIED: [&str; 10] = [
    "SV_PrimitiveID",
    "SV_IsFrontFace",
    "SV_SampleIndex",
    "SV_Coverage",
    "SV_InnerCoverage",
    "SV_ViewID",
    "SV_Barycentrics",
    "SV_ShadingRate",
    "SV_RenderTargetArrayIndex",
    "SV_ViewportArrayIndex",
];
/// A signature has 32 registers of four components. The bound is for damaged files.
const MOST_ELEMENTS: usize = 1024;
const SAME_ORDER: &str = "Direct3D links by register: declare the same members in the same order in \
    both. A stage may leave out only the last ones.";

pub(super) fn link(from: &Stop<'_>, to: &Stop<'_>, problems: &mut Problems) -> Link {
    let mut outputs: Vec<_> = from.kernel.outputs.iter().collect();
    let mut inputs: Vec<_> = to.kernel.inputs.iter().collect();
    if matches!(from.stage, Stage::TessellationControl | Stage::Mesh) {
        outputs.extend(&from.kernel.patch_constants);
    }
    if to.stage == Stage::TessellationEvaluation {
        inputs.extend(&to.kernel.patch_constants);
    }
    if outputs.len().max(inputs.len()) > MOST_ELEMENTS {
        problems.skip(format!("the inputs of {}, which are too many", to.title));
        outputs.clear();
        inputs.clear();
    }
    if outputs.iter().any(|output| output.stream.is_some()) {
        outputs.retain(|output| output.stream.is_none());
        problems.skip(format!("the streams of {} after the first", from.title));
    }
    if from.module.format != to.module.format {
        let text = format!(
            "{} is {}, and {} is {}. Direct3D 11 takes no DXIL, and Direct3D 12 may refuse the mix: \
             build all stages with one compiler.",
            from.title,
            from.module.format.title(),
            to.title,
            to.module.format.title()
        );
        problems.add(Seriousness::Caution, "stages", &text);
    }

    let mut connections = Vec::new();
    for &input in &inputs {
        let output = outputs
            .iter()
            .copied()
            .find(|output| feeds(output, input, from));
        let is_supplied = SUPPLIED.iter().any(|name| has_name(input, name));
        if output.is_none() && (is_supplied || input.location.is_none()) {
            continue;
        }
        let mark = problems.mark();
        if let Some((level, text)) = judge(input, output, from, to) {
            problems.add(level, &input.label(), &text);
        }
        connections.extend(connection(output, Some(input), problems.worst_since(mark)));
    }
    for &output in &outputs {
        // The rasteriser or the tessellator takes a system value.
        let is_system_value = output.label().to_ascii_uppercase().starts_with("SV_");
        if !is_system_value && !inputs.iter().any(|input| feeds(output, input, from)) {
            let text = format!(
                "{} has the output {}, which {} does not take.",
                from.title,
                declaration(output),
                to.title
            );
            problems.add(Seriousness::Note, &output.label(), &text);
            connections.extend(connection(Some(output), None, Some(Seriousness::Note)));
        }
    }
    connections.sort_by_key(|connection| (connection.location, connection.component));
    Link {
        from: from.stage,
        to: to.stage,
        connections,
    }
}

fn has_name(variable: &StageVariable, name: &str) -> bool {
    let own = variable.name.as_deref();
    own.is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// A pixel shader does not say which of its inputs a mesh shader gives for each primitive.
fn feeds(output: &StageVariable, input: &StageVariable, from: &Stop<'_>) -> bool {
    has_name(output, input.name.as_deref().unwrap_or_default())
        && output.semantic_index == input.semantic_index
        && (output.rate == input.rate || from.stage == Stage::Mesh)
}

fn judge(
    input: &StageVariable,
    output: Option<&StageVariable>,
    from: &Stop<'_>,
    to: &Stop<'_>,
) -> Option<(Seriousness, String)> {
    let takes = format!("{} takes {}", to.title, placed(input));
    let Some(output) = output else {
        let text = format!(
            "{takes}, and {} has no output of that semantic.",
            from.title
        );
        return Some((Seriousness::Fault, text));
    };
    let kind = |variable: &StageVariable| variable.vectors.first().map(|run| run.scalar.kind);
    let is_elsewhere = (output.location, output.component) != (input.location, input.component);
    // A mesh shader's outputs are matched by their semantics alone.
    let (level, reason) = if is_elsewhere && from.stage != Stage::Mesh {
        (Seriousness::Fault, SAME_ORDER)
    } else if input.components > output.components {
        (Seriousness::Fault, "The input has more components.")
    } else if kind(input) != kind(output) {
        (Seriousness::Fault, "The types of their components differ.")
    } else if scalar_name(input) != scalar_name(output) {
        (Seriousness::Caution, "Their precisions differ.")
    } else if output.unused {
        (
            Seriousness::Caution,
            "The output is never written, so the input's value is undefined.",
        )
    } else {
        return None;
    };
    let gives = format!("{} gives {}", from.title, placed(output));
    Some((level, format!("{takes}, and {gives}. {reason}")))
}

/// `float` for `float3`.
fn scalar_name(variable: &StageVariable) -> Option<&str> {
    let type_name = variable.type_name.as_deref()?;
    Some(type_name.trim_end_matches(['2', '3', '4']))
}

/// `float2 TEXCOORD1`
fn declaration(variable: &StageVariable) -> String {
    match &variable.type_name {
        Some(type_name) => format!("{type_name} {}", variable.label()),
        None => variable.label(),
    }
}

/// `float2 TEXCOORD1 in register 1.zw`
fn placed(variable: &StageVariable) -> String {
    match variable.register() {
        Some(register) => format!("{} in register {register}", declaration(variable)),
        None => declaration(variable),
    }
}

fn connection(
    output: Option<&StageVariable>,
    input: Option<&StageVariable>,
    level: Option<Seriousness>,
) -> Option<Connection> {
    let either = input.or(output)?;
    Some(Connection {
        location: either.location?,
        component: either.component.unwrap_or(0),
        outputs: Vec::from_iter(output.map(declaration)),
        input: input.map(declaration),
        level,
    })
}
