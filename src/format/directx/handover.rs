//! What a stage states about the patches, primitives or payload that it takes and gives.

use super::container::{Container, Program, words};
use crate::bytes::Result;
use crate::model::{Handover, Text};

// The opcodes of DXBC's declarations.
const INPUT_PRIMITIVE: u32 = 93;
const INPUT_CONTROL_POINTS: u32 = 147;
const OUTPUT_CONTROL_POINTS: u32 = 148;
const DOMAIN: u32 = 149;
const OUTPUT_PRIMITIVE: u32 = 151;

/// Takes in one of DXBC's instructions, whose first word holds the value.
pub fn declare(handover: &mut Handover, opcode: u32, token: u32) {
    let value = (token >> 11) & 0x3f;
    match opcode {
        INPUT_PRIMITIVE => handover.input_primitive = input_primitive(value),
        INPUT_CONTROL_POINTS => handover.input_control_points = Some(value),
        OUTPUT_CONTROL_POINTS => handover.output_control_points = Some(value),
        DOMAIN => handover.domain = domain(value),
        OUTPUT_PRIMITIVE => handover.output_primitive = output_primitive(value),
        _ => {}
    }
}

/// From the union that starts DXIL's `PSVRuntimeInfo0`.
pub fn of_dxil(container: &Container<'_>, program: &Program<'_>) -> Result<Handover> {
    let mut handover = Handover::default();
    let Some(mut part) = container.part(b"PSV0") else {
        return Ok(handover);
    };
    let [_size, first, second, third, fourth] = words(&mut part)?;
    match program.stage() {
        Some("tess_control") => {
            handover.input_control_points = Some(first);
            handover.output_control_points = Some(second);
            handover.domain = domain(third);
            handover.output_primitive = output_primitive(fourth);
        }
        Some("tess_evaluation") => {
            handover.input_control_points = Some(first);
            handover.domain = domain(third);
        }
        Some("geometry") => handover.input_primitive = input_primitive(first),
        Some("task") => handover.payload_size = Some(first),
        Some("mesh") => handover.payload_size = Some(third),
        _ => {}
    }
    Ok(handover)
}

/// By `D3D_TESSELLATOR_DOMAIN`.
fn domain(number: u32) -> Option<Text> {
    let word = match number {
        1 => "isoline",
        2 => "tri",
        3 => "quad",
        _ => return None,
    };
    Some(word.into())
}

/// By `D3D_TESSELLATOR_OUTPUT_PRIMITIVE`, without a triangle's winding.
fn output_primitive(number: u32) -> Option<Text> {
    let word = match number {
        1 => "point",
        2 => "line",
        3 | 4 => "triangle",
        _ => return None,
    };
    Some(word.into())
}

/// By `D3D_PRIMITIVE`.
fn input_primitive(number: u32) -> Option<Text> {
    let word = match number {
        1 => "point",
        2 => "line",
        3 => "triangle",
        6 => "lineadj",
        7 => "triangleadj",
        8..=39 => "patch",
        _ => return None,
    };
    Some(word.into())
}
