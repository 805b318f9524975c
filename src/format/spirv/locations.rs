//! The scalars and vectors that an input or output puts in its locations.

use super::members::scalar;
use super::program::Program;
use super::types::{MatrixLayout, Shape, Type};
use crate::bytes::Result;
use crate::model::StageVectors;

/// A larger variable gets no vectors. GPUs have 32 or 64 locations.
const MOST_VECTORS: usize = 256;

/// How often a block's member occurs, and how many locations apart.
#[derive(Clone, Copy)]
pub struct Repeat {
    pub count: u64,
    pub stride: u64,
}

impl Repeat {
    pub const ONCE: Self = Self {
        count: 1,
        stride: 0,
    };
}

/// Empty if a length is not known, or if the type holds anything but numbers.
pub fn vectors(
    program: &Program<'_>,
    content: &Type,
    repeat: Option<Repeat>,
) -> Result<Vec<StageVectors>> {
    let mut each = Vec::new();
    let outcome = repeat.and_then(|repeat| {
        add(content, &mut each)?;
        repeat_all(&mut each, repeat)
    });
    program.spend_on_many(each.len())?;
    if outcome.is_none() {
        return Ok(Vec::new());
    }
    each.dedup_by(|next, run| {
        let continues = next.scalar == run.scalar && next.after.is_none();
        run.count += u32::from(continues);
        continues
    });
    each.shrink_to_fit();
    Ok(each)
}

/// Each call adds a vector or fails, which bounds the work.
fn add(content: &Type, each: &mut Vec<StageVectors>) -> Option<()> {
    match &content.shape {
        Shape::Array(array) => {
            let length = array.length.filter(|&length| length > 0)?;
            (0..length).try_for_each(|_| add(&array.element, each))
        }
        Shape::Struct(structure) if !structure.fields.is_empty() => {
            let mut fields = structure.fields.iter();
            fields.try_for_each(|field| add(&field.content, each))
        }
        Shape::Matrix { columns, .. } => (0..*columns).try_for_each(|_| add_one(content, each)),
        _ => add_one(content, each),
    }
}

fn add_one(content: &Type, each: &mut Vec<StageVectors>) -> Option<()> {
    let vector = StageVectors {
        scalar: scalar(content, MatrixLayout::default())?,
        count: 1,
        after: None,
    };
    (each.len() < MOST_VECTORS).then(|| each.push(vector))
}

fn repeat_all(each: &mut Vec<StageVectors>, repeat: Repeat) -> Option<()> {
    let own_count = each.len();
    let own_locations: u32 = each.iter().map(|vector| vector.locations_each()).sum();
    for _ in 1..repeat.count {
        let start = each.len();
        if start + own_count > MOST_VECTORS {
            return None;
        }
        let others = u32::try_from(repeat.stride)
            .ok()?
            .checked_sub(own_locations)?;
        each.extend_from_within(..own_count);
        each.get_mut(start)?.after = (others > 0).then_some(others);
    }
    Some(())
}
