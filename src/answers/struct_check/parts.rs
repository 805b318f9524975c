//! The parts of a layout that a host's struct can stand for.

use crate::answers::block::{Block, BlockKind};
use crate::answers::extent::{element_size, is_base, is_tail};
use crate::model::Member;

/// Limited because each part is scored against every struct of the host.
const MOST_PARTS: usize = 200;

/// A block, or a struct within one.
pub struct Part {
    pub block: Block,
    /// The index of the part that holds it.
    pub parent: Option<usize>,
    /// Hosts fill it alone. It is a block, an argument, the element of a run-time array, or all
    /// that such a part holds.
    pub stands_alone: bool,
}

/// The blocks, then the structs within them, outermost first.
pub fn parts(blocks: &[Block]) -> Vec<Part> {
    let whole = |block: &Block| Part {
        block: block.clone(),
        parent: None,
        stands_alone: true,
    };
    let with_bytes = blocks.iter().filter(|block| block.has_bytes());
    let mut parts: Vec<_> = with_bytes.map(whole).collect();
    let mut next = 0;
    while next < parts.len() && parts.len() < MOST_PARTS {
        let inner = parts[next].inner_structs(next);
        parts.extend(inner);
        next += 1;
    }
    parts
}

impl Part {
    /// A part for each struct that is a member of this one, whose own index is `index`.
    fn inner_structs(&self, index: usize) -> Vec<Self> {
        let is_payload = self.block.kind == BlockKind::Payload;
        let members = &self.block.content.members;
        let is_struct = |member: &Member| {
            let is_untyped_argument = is_payload && member.scalar.is_none() && !member.implicit;
            let is_vector = member.scalar.is_some_and(|scalar| scalar.components > 1);
            let is_struct = !member.members.is_empty() && !is_base(member);
            is_struct || is_untyped_argument || (is_vector && is_tail(member) && members.len() == 1)
        };
        let structs = members.iter().enumerate();
        let structs = structs.filter(|(_, member)| is_struct(member));
        let part = |(place, member): (usize, &Member)| Self {
            block: self.block_of(member, place),
            parent: Some(index),
            stands_alone: self.stands_alone
                && (is_payload || is_tail(member) || members.len() == 1),
        };
        structs.take(MOST_PARTS).map(part).collect()
    }

    fn block_of(&self, member: &Member, place: usize) -> Block {
        let outer = &self.block;
        let name = member.name.clone();
        let mut label = name.unwrap_or_else(|| format!("member {place}"));
        if self.parent.is_some() || outer.kind == BlockKind::Argument {
            label = format!("{}.{label}", outer.label);
        }
        let stride = member.dimensions.last().map(|innermost| innermost.stride);
        let is_whole_element = outer.stride.is_some() && member.size == outer.stride;
        let needs_exact_size =
            outer.kind == BlockKind::Payload || stride.is_some() || is_whole_element;
        let mut content = Member {
            offset: 0,
            size: Some(stride.unwrap_or_else(|| element_size(member))),
            dimensions: Vec::new(),
            ..member.clone()
        };
        // A vector or matrix is compared as the one member of a struct that is a stride long.
        if content.scalar.is_some() && content.members.is_empty() {
            content = Member {
                size: content.size,
                members: vec![Member {
                    name: Some("each element".into()),
                    ..content
                }],
                ..Member::default()
            };
        }
        Block {
            kind: if needs_exact_size {
                BlockKind::Argument
            } else {
                BlockKind::Buffer
            },
            label,
            packing: outer.packing.clone(),
            content,
            ..Block::default()
        }
    }
}
