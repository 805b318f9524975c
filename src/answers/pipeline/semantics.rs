//! Direct3D's link between two stages. They share an array of registers, so an input needs an
//! output of the same semantic in the same register and components. Numbers in comments are
//! sections of Direct3D 11.3's functional specification.

use super::Stop;
use super::interface::{Connection, Link};
use super::problem::{Problems, Seriousness};
use crate::answers::vulkan::Stage;
use crate::model::StageVariable;

/// The inputs that need no output. dxc's table of semantics (`DxilSigPoint.inl`) has them as
/// generated or outside the registers. The last is from the variable-rate shading specification.
const SUPPLIED: [&str; 8] = [
    PRIMITIVE_ID,
    "SV_IsFrontFace",
    "SV_SampleIndex",
    "SV_Coverage",
    "SV_InnerCoverage",
    "SV_ViewID",
    "SV_Barycentrics",
    "SV_ShadingRate",
];
const PRIMITIVE_ID: &str = "SV_PrimitiveID";
/// Without an output, the rasteriser takes 0 (15.8.1 and 15.15). What an input gets is not stated.
const WITH_DEFAULT: [&str; 2] = ["SV_RenderTargetArrayIndex", "SV_ViewportArrayIndex"];
/// A signature has 32 registers of four components. The bound is for damaged files.
const MOST_ELEMENTS: usize = 1024;
const SAME_ORDER: &str = "Direct3D links by register: declare the same members in the same order in \
    both. A stage may leave out only the last ones.";
const SAME_PATCH: &str = "Direct3D may refuse these two stages unless their signatures are the same \
    (HS_DS_SIGNATURE_MISMATCH), so use the same structs in both.";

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
    } else if to.stage == Stage::Fragment {
        require_position(from, problems);
    }
    if from.module.format != to.module.format {
        let text = format!(
            "{} is {}, and {} is {}. No pipeline can have both: build all stages with one compiler.",
            from.title,
            from.module.format.title(),
            to.title,
            to.module.format.title()
        );
        problems.add(Seriousness::Fault, "stages", &text);
    }

    let mut connections = Vec::new();
    for &input in &inputs {
        let output = outputs
            .iter()
            .copied()
            .find(|output| feeds(output, input, from));
        if output.is_none() && (is_supplied(input, from) || input.location.is_none()) {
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
            let (level, text) = match from.stage {
                Stage::TessellationControl => {
                    (Seriousness::Caution, format!("{text} {SAME_PATCH}"))
                }
                _ => (Seriousness::Note, text),
            };
            problems.add(level, &output.label(), &text);
            connections.extend(connection(Some(output), None, Some(level)));
        }
    }
    connections.sort_by_key(|connection| (connection.location, connection.component));
    Link {
        place_title: "Register",
        from: from.stage,
        to: to.stage,
        connections,
    }
}

/// Direct3D 12 refuses the pipeline with `POSITION_NOT_PRESENT`.
fn require_position(from: &Stop<'_>, problems: &mut Problems) {
    let mut outputs = from.kernel.outputs.iter();
    if !outputs.any(|output| has_name(output, "SV_Position")) {
        let text = format!(
            "{} has no output SV_Position, which the rasteriser needs.",
            from.title
        );
        problems.add(Seriousness::Fault, "SV_Position", &text);
    }
}

/// A stage that makes its own primitives must number them too (4.4.4, and the mesh shader
/// specification).
fn is_supplied(input: &StageVariable, from: &Stop<'_>) -> bool {
    let makes_primitives = matches!(from.stage, Stage::Geometry | Stage::Mesh);
    SUPPLIED.iter().any(|name| has_name(input, name))
        && !(makes_primitives && has_name(input, PRIMITIVE_ID))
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
        if WITH_DEFAULT.iter().any(|name| has_name(input, name)) {
            let advice = "Direct3D does not say what it then reads, so write it.";
            return Some((Seriousness::Caution, format!("{text} {advice}")));
        }
        return Some((Seriousness::Fault, text));
    };
    let kind = |variable: &StageVariable| variable.vectors.first().map(|run| run.scalar.kind);
    let is_elsewhere = (output.location, output.component) != (input.location, input.component);
    // A mesh shader's outputs are matched by their semantics alone ("Signature Linkage" in its
    // specification). Two compilers pack one struct differently, and their mix is a fault already.
    let is_by_register = from.stage != Stage::Mesh && from.module.format == to.module.format;
    let (level, reason) = if is_elsewhere && is_by_register {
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
