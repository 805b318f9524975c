//! The constants that tell a host how many bytes to pass.

use super::aggregate::{Aggregate, Constant};
use crate::answers::block::Block;
use crate::answers::extent::is_tail;

/// Adds constants for the sizes that the host needs and the block's type does not tell.
pub fn add_size_constants(aggregate: &mut Aggregate, block: &Block, size: u64) {
    if let Some(declared) = block.declared_size() {
        aggregate.constants.push(Constant {
            name: "DECLARED_SIZE".into(),
            value: declared,
            meaning: "what a launch passes: the runtime adds the hidden arguments",
        });
    }
    let tail = block.content.members.iter().find(|member| is_tail(member));
    if let Some(stride) = tail.and_then(|tail| tail.array_stride) {
        aggregate.constants.push(Constant {
            name: "STRIDE".into(),
            value: stride,
            meaning: "for each element of the run-time array",
        });
    }
    if let Some(stride) = block.stride.filter(|_| tail.is_none()) {
        aggregate.constants.push(Constant {
            name: "STRIDE".into(),
            value: stride,
            meaning: "for each element of an array behind a pointer",
        });
    }
    if let Some(range) = &block.push_range {
        aggregate.constants.push(Constant {
            name: "PUSH_OFFSET".into(),
            value: range.start,
            meaning: "for vkCmdPushConstants: the values start this far into the struct too",
        });
        aggregate.constants.push(Constant {
            name: "PUSH_SIZE".into(),
            value: range.end - range.start,
            meaning: "the size of that range",
        });
    }
    if aggregate.size != size {
        aggregate.constants.push(Constant {
            name: "SIZE".into(),
            value: size,
            meaning: "the exact size: pass this, and not the size of the type",
        });
    }
}
