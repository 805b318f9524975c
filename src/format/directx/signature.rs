//! The signatures: a stage's inputs, outputs and patch constants, by semantic and register.

use super::container::{Container, Tag, records, unless_all_ones, words};
use super::hlsl::{Number, Shape};
use super::resource::Allowance;
use crate::bytes::{Reader, Result};
use crate::format::Context;
use crate::model::{Kernel, Rate, StageVariable, StageVectors};

const PLAIN_RECORD: u32 = 24;
const WITH_STREAM: u32 = 28;
const WITH_PRECISION: u32 = 32;

/// The parts that can hold each signature, with the size of their records.
type Parts = &'static [(&'static Tag, u32)];
const INPUTS: Parts = &[(b"ISG1", WITH_PRECISION), (b"ISGN", PLAIN_RECORD)];
const OUTPUTS: Parts = &[
    (b"OSG1", WITH_PRECISION),
    (b"OSG5", WITH_STREAM),
    (b"OSGN", PLAIN_RECORD),
];
const PATCH_CONSTANTS: Parts = &[(b"PSG1", WITH_PRECISION), (b"PCSG", PLAIN_RECORD)];

pub fn add_all(container: &Container<'_>, kernel: &mut Kernel, context: &mut Context<'_>) {
    let mut allowance = Allowance::new();
    let mut signature = |parts: Parts, name: &str, is_output: bool| {
        let found = parts
            .iter()
            .find_map(|&(tag, size)| Some((container.part(tag)?, size)));
        let variables = found.map(|(part, size)| read(part, size, is_output, &mut allowance));
        context.or_report(variables.unwrap_or(Ok(Vec::new())), name)
    };
    kernel.inputs = signature(INPUTS, "the inputs", false);
    kernel.outputs = signature(OUTPUTS, "the outputs", true);
    let stage = kernel.stage.as_deref();
    let is_output = stage != Some("tess_evaluation");
    kernel.patch_constants = signature(PATCH_CONSTANTS, "the patch constants", is_output);
    for variable in &mut kernel.patch_constants {
        variable.rate = Some(match stage {
            Some("mesh") => Rate::Primitive,
            _ => Rate::Patch,
        });
    }
}

fn read(
    part: Reader<'_>,
    record_size: u32,
    is_output: bool,
    allowance: &mut Allowance,
) -> Result<Vec<StageVariable>> {
    let table = words(&mut part.ahead(0)?)?;
    let mut variables = Vec::new();
    for mut record in records(part, "elements", table, record_size)? {
        allowance.claim_item()?;
        let stream = match record_size {
            PLAIN_RECORD => 0,
            _ => record.u32()?,
        };
        let [name, index, _system_value, scalar, register, masks] = words(&mut record)?;
        // For an output, the second mask has the components that are never written.
        let [mask, second_mask, ..] = masks.to_le_bytes();
        let precision = match record_size {
            WITH_PRECISION => record.u32()?,
            _ => 0,
        };
        let components = mask.count_ones() as u8;
        let shape = match components {
            1 => Shape::Scalar,
            _ => Shape::Vector(components),
        };
        let number = number(scalar, precision).filter(|_| mask != 0);
        let location = unless_all_ones(register);
        variables.push(StageVariable {
            name: allowance.name_at(part, name)?,
            semantic_index: Some(index),
            type_name: number.map(|number| shape.spell(number)),
            location,
            component: location
                .filter(|_| mask != 0)
                .map(|_| mask.trailing_zeros()),
            components: (mask != 0).then_some(components.into()),
            stream: (stream != 0).then_some(stream),
            vectors: Vec::from_iter(number.map(|number| StageVectors {
                scalar: number.times(components),
                count: 1,
                after: None,
            })),
            unused: is_output && mask != 0 && second_mask & mask == mask,
            ..StageVariable::default()
        });
    }
    Ok(variables)
}

/// From `DxilProgramSigCompType` and `D3D_MIN_PRECISION`.
fn number(scalar: u32, precision: u32) -> Option<Number> {
    Some(match (precision, scalar) {
        (1, _) => Number::MIN16FLOAT,
        (2, _) => Number::MIN10FLOAT,
        (4, _) => Number::MIN16INT,
        (5, _) => Number::MIN16UINT,
        (_, 1) => Number::UINT,
        (_, 2) => Number::INT,
        (_, 3) => Number::FLOAT,
        (_, 4) => Number::UINT16,
        (_, 5) => Number::INT16,
        (_, 6) => Number::HALF,
        (_, 7) => Number::UINT64,
        (_, 8) => Number::INT64,
        (_, 9) => Number::DOUBLE,
        _ => return None,
    })
}
