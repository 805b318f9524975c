//! What Direct3D's stages must agree on beside their signatures. "The specification" is Direct3D
//! 11.3's functional specification.

use super::Stop;
use super::problem::{Problems, Seriousness};
use crate::answers::vulkan::Stage;
use crate::model::Handover;
use crate::text::counted;

/// `stops` are in the order in which they run.
pub(super) fn check(stops: &[Stop<'_>], problems: &mut Problems) {
    let stop = |stage| stops.iter().find(|stop| stop.stage == stage);
    let Some(hull) = stop(Stage::TessellationControl) else {
        return;
    };
    if let Some(domain) = stop(Stage::TessellationEvaluation) {
        compare_patches(hull, domain, problems);
    }
    if let Some(geometry) = stop(Stage::Geometry) {
        compare_primitives(hull, geometry, problems);
    }
}

fn stated<'a>(stop: &Stop<'a>) -> Option<&'a Handover> {
    stop.kernel.handover.as_deref()
}

/// The specification's 22.3.16 rules out conflicting declarations.
fn compare_patches(hull: &Stop<'_>, domain: &Stop<'_>, problems: &mut Problems) {
    let Some((given, taken)) = stated(hull).zip(stated(domain)) else {
        return problems.skip("the domain and the number of control points");
    };
    if let Some((given, taken)) = given.domain.as_ref().zip(taken.domain.as_ref())
        && given != taken
    {
        let text = format!(
            "{} has the domain {given}, and {} has {taken}. Give both the same [domain].",
            hull.title, domain.title
        );
        problems.add(Seriousness::Fault, "domain", &text);
    }
    match given.output_control_points.zip(taken.input_control_points) {
        Some((given, taken)) if given == taken => {}
        None | Some((_, 0)) => problems.skip(format!(
            "the number of control points, which {} does not state",
            domain.title
        )),
        Some((given, taken)) => {
            let text = format!(
                "{} gives {}, and {} takes {taken}. Give [outputcontrolpoints] and the OutputPatch \
                 the same number.",
                hull.title,
                counted(given.into(), "control point"),
                domain.title
            );
            problems.add(Seriousness::Fault, "control points", &text);
        }
    }
}

/// The tessellator makes single primitives, without adjacency (the specification's 8.15).
fn compare_primitives(hull: &Stop<'_>, geometry: &Stop<'_>, problems: &mut Problems) {
    let given = stated(hull).and_then(|own| own.output_primitive.as_ref());
    let taken = stated(geometry).and_then(|own| own.input_primitive.as_ref());
    let Some((given, taken)) = given.zip(taken) else {
        return problems.skip(format!("the primitive that {} takes", geometry.title));
    };
    if given != taken {
        let text = format!(
            "{} has the output topology {given}, and {} takes the primitive {taken}. Make them the \
             same.",
            hull.title, geometry.title
        );
        problems.add(Seriousness::Fault, "primitives", &text);
    }
}

/// The runtime compares the sizes ("Mesh Payload" in Direct3D's mesh shader specification).
pub(super) fn compare_payloads(task: &Stop<'_>, mesh: &Stop<'_>, problems: &mut Problems) {
    let size = |stop| stated(stop)?.payload_size.filter(|&size| size > 0);
    match size(task).zip(size(mesh)) {
        None => problems.skip("the payload that the task shader gives the mesh shader"),
        Some((given, taken)) if given == taken => {
            problems.skip("the members of the mesh shader's payload, whose size agrees");
        }
        Some((given, taken)) => {
            let text = format!(
                "{} gives a payload of {}, and {} takes one of {taken}. Use one struct in both.",
                task.title,
                counted(given.into(), "byte"),
                mesh.title
            );
            problems.add(Seriousness::Fault, "payload", &text);
        }
    }
}
