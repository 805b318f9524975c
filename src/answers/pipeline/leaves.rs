//! The scalars, vectors and matrices in a block, found by arithmetic so that an array's length
//! costs nothing.

use std::ops::Range;

use super::names;
use crate::answers::extent::data_size;
use crate::model::{Member, Scalar};

/// An array's second element shows its stride, and the later ones add nothing.
const ELEMENTS_TO_TRY: u64 = 2;
const MOST_STEPS: usize = 2_000_000;

/// The work that is left for comparing blocks.
pub struct Steps(usize);

/// The steps have run out.
pub struct TooLarge;

impl Default for Steps {
    fn default() -> Self {
        Self(MOST_STEPS)
    }
}

impl Steps {
    pub fn take(&mut self, count: usize) -> Result<(), TooLarge> {
        self.0 = self.0.saturating_sub(count);
        if self.0 == 0 { Err(TooLarge) } else { Ok(()) }
    }
}

/// A member that is no struct or, in an array, one element of it.
#[derive(Clone)]
pub struct Leaf<'a> {
    /// `lights[1].color`. Absent if a member on the way has no name.
    pub path: Option<String>,
    /// From the start of the block.
    pub offset: u64,
    pub member: &'a Member,
    /// The innermost array around it.
    pub array: Option<Array>,
}

#[derive(Clone, Copy)]
pub struct Array {
    /// From the start of the block.
    pub offset: u64,
    pub stride: u64,
    pub has_structs: bool,
}

impl<'a> Leaf<'a> {
    /// The bytes of each vector: one, or several in a matrix.
    pub fn vectors(&self) -> impl Iterator<Item = Range<u64>> + use<> {
        const MOST_VECTORS: u64 = 4;
        let size = data_size(self.member, &[]);
        let stride = self.member.matrix_stride.unwrap_or(0);
        let offset = self.offset;
        let count = self.member.matrix_vectors.unwrap_or(1).min(MOST_VECTORS);
        (0..count).map(move |index| {
            let start = offset.saturating_add(index.saturating_mul(stride));
            start..start.saturating_add(size)
        })
    }

    /// The offset of each number.
    pub fn numbers(&self) -> impl Iterator<Item = u64> + use<> {
        const MOST_COMPONENTS: usize = 16;
        let size = usize::from(self.scalar().size).max(1);
        self.vectors()
            .flat_map(move |bytes| bytes.step_by(size).take(MOST_COMPONENTS))
    }

    pub fn scalar(&self) -> Scalar {
        self.member.scalar.unwrap_or_default()
    }

    pub fn is_filler(&self) -> bool {
        self.member.name.as_deref().is_some_and(names::is_filler)
    }

    /// Its type without array lengths.
    pub fn type_name(&self) -> &'a str {
        let whole = self.member.type_name.as_deref().unwrap_or("a member");
        whole.split('[').next().unwrap_or(whole)
    }

    /// `vec3 lights[1].color`
    pub fn declaration(&self) -> String {
        match &self.path {
            Some(path) => format!("{} {path}", self.type_name()),
            None => self.type_name().into(),
        }
    }

    /// `outer` is the enclosing struct, unless that is the block.
    fn new(member: &'a Member, outer: Option<&Self>) -> Self {
        let name = member
            .name
            .as_deref()
            .filter(|name| !names::is_generated(name));
        let path = match outer {
            Some(outer) => outer
                .path
                .as_ref()
                .zip(name)
                .map(|(outer, name)| format!("{outer}.{name}")),
            None => name.map(String::from),
        };
        Self {
            path,
            offset: outer
                .map_or(0, |outer| outer.offset)
                .saturating_add(member.offset),
            member,
            array: outer.and_then(|outer| outer.array),
        }
    }

    fn element(&self, index: u64, stride: u64) -> Self {
        Self {
            path: self.path.as_ref().map(|path| format!("{path}[{index}]")),
            offset: self.offset.saturating_add(index.saturating_mul(stride)),
            member: self.member,
            array: Some(Array {
                offset: self.offset,
                stride,
                has_structs: !self.member.members.is_empty(),
            }),
        }
    }

    /// A long path costs more to copy.
    fn cost(&self) -> usize {
        8 + self.path.as_ref().map_or(0, String::len) / 8
    }
}

/// Every leaf of a block, but of each array only the first elements.
pub fn samples<'a>(members: &'a [Member], steps: &mut Steps) -> Result<Vec<Leaf<'a>>, TooLarge> {
    let mut leaves = Vec::new();
    // Each comes with the number of its dimensions that have an index already.
    let mut waiting: Vec<_> = members
        .iter()
        .rev()
        .map(|member| (Leaf::new(member, None), 0))
        .collect();
    while let Some((leaf, depth)) = waiting.pop() {
        let member = leaf.member;
        steps.take(leaf.cost().saturating_mul(1 + member.members.len()))?;
        if let Some(dimension) = member.dimensions.get(depth) {
            let count = dimension
                .length
                .map_or(ELEMENTS_TO_TRY, |length| length.min(ELEMENTS_TO_TRY));
            waiting.extend(
                (0..count)
                    .rev()
                    .map(|index| (leaf.element(index, dimension.stride), depth + 1)),
            );
        } else if member.members.is_empty() {
            leaves.push(leaf);
        } else {
            let inner = member.members.iter().rev();
            waiting.extend(inner.map(|inner| (Leaf::new(inner, Some(&leaf)), 0)));
        }
    }
    Ok(leaves)
}

/// The leaf that has data in this byte of the block.
pub fn at<'a>(
    block: &'a [Member],
    offset: u64,
    steps: &mut Steps,
) -> Result<Option<Leaf<'a>>, TooLarge> {
    let mut members = block;
    let mut outer: Option<Leaf<'a>> = None;
    loop {
        steps.take(members.len() / 8 + outer.as_ref().map_or(1, Leaf::cost))?;
        let base = outer.as_ref().map_or(0, |outer| outer.offset);
        let before = members
            .iter()
            .filter(|member| base.saturating_add(member.offset) <= offset);
        let Some(member) = before.max_by_key(|member| member.offset) else {
            return Ok(None);
        };
        let mut leaf = Leaf::new(member, outer.as_ref());
        for dimension in &member.dimensions {
            steps.take(leaf.cost())?;
            let index = (offset - leaf.offset)
                .checked_div(dimension.stride)
                .unwrap_or(0);
            if dimension.length.is_some_and(|length| index >= length) {
                return Ok(None);
            }
            leaf = leaf.element(index, dimension.stride);
        }
        if member.members.is_empty() {
            let has_data = leaf.vectors().any(|bytes| bytes.contains(&offset));
            return Ok(has_data.then_some(leaf));
        }
        members = &member.members;
        outer = Some(leaf);
    }
}
