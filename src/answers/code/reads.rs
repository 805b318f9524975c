//! A kernel's loads, held against what it declares.

use std::ops::Range;

use crate::answers::extent::{data_size, is_tail, levels};
use crate::model::{
    Buffer, BufferKind, ByteUse, Code, Kernel, Member, Module, Payload, Reads, Slot,
};

/// Compilers widen a load of 12 bytes to 16, and of a byte or two to 4. So a load can reach past
/// its argument, but never by this much.
const WIDENED_TO: u64 = 16;

/// The declared arguments, and the members of uniform blocks and push constants, that are surely
/// never read. `index` is the kernel's place in the module.
pub fn unread_names<'a>(
    module: &'a Module,
    index: usize,
    kernel: &'a Kernel,
) -> impl Iterator<Item = String> + 'a {
    let code = kernel.code.as_deref();
    let arguments = code.into_iter().flat_map(move |code| {
        (0..kernel.args.len()).filter(move |&arg| is_argument_unread(kernel, code, arg))
    });
    let arguments = arguments.map(|arg| {
        kernel.args[arg]
            .name
            .clone()
            .unwrap_or_else(|| format!("arg {arg}"))
    });
    let blocks = module.constant_buffers.iter().filter(move |buffer| {
        matches!(buffer.kind, BufferKind::Uniform | BufferKind::PushConstant)
    });
    let members = blocks.filter_map(move |block| {
        let loads = code.and_then(|code| code.reads_of_buffer(block));
        let reads = loads.or_else(|| marked_members(block))?;
        block
            .is_used_by(index)
            .then(|| unread_members(block, reads))
    });
    arguments.chain(members.flatten())
}

/// The members that the compiler marks as used. `None` if it has marked none either way.
pub fn marked_members(buffer: &Buffer) -> Option<Reads> {
    let mut ranges = Vec::new();
    for member in &buffer.members {
        if member.used? {
            ranges.push([member.offset, data_size(member, &levels(member))]);
        }
    }
    (!buffer.members.is_empty()).then(|| Reads::new(ranges, buffer.unused_doubt.clone()))
}

fn is_argument_unread(kernel: &Kernel, code: &Code, arg: usize) -> bool {
    if let Some(own) = code.arg_reads.get(arg) {
        return own.use_of(0..u64::MAX) == ByteUse::NeverRead;
    }
    let Some((payload, reads)) = kernel.payload.as_ref().zip(code.payload.as_ref()) else {
        return false;
    };
    let is_own = |slot: &&Slot| slot.arg == Some(arg) && slot.size > 0;
    let mut slots = payload.slots.iter().filter(is_own).peekable();
    slots.peek().is_some()
        && slots.all(|slot| reads.use_of(bytes(slot.offset, slot.size)) == ByteUse::NeverRead)
}

fn unread_members(block: &Buffer, reads: Reads) -> impl Iterator<Item = String> {
    let is_unread = move |member: &Member| {
        let size = member.size.filter(|_| !is_tail(member));
        let range = bytes(member.offset, size.unwrap_or(u64::MAX));
        reads.use_of(range) == ByteUse::NeverRead
    };
    let members = block.members.iter().enumerate();
    let name =
        |(index, member): (usize, &Member)| match (&member.name, block.set.zip(block.binding)) {
            (Some(name), _) => name.clone(),
            (None, Some((set, binding))) => {
                format!("member {index} (set {set}, binding {binding})")
            }
            (None, None) => format!("member {index} of the {} block", block.title()),
        };
    members
        .filter(move |(_, member)| is_unread(member))
        .map(name)
}

/// The runs of loaded bytes that nothing declares, and that no widened load explains.
pub fn undeclared_reads(kernel: &Kernel) -> impl Iterator<Item = Range<u64>> {
    let reads = kernel.code.as_ref().and_then(|code| code.payload.as_ref());
    // Without slots, the file does not say what a payload's bytes hold.
    let payload = kernel.payload.as_ref();
    let payload = payload.filter(|payload| !payload.slots.is_empty() || payload.size == 0);
    payload.zip(reads).into_iter().flat_map(|(payload, reads)| {
        let loaded = reads.reads.iter();
        loaded.filter_map(|&[offset, size]| undeclared_part(payload, bytes(offset, size)))
    })
}

fn undeclared_part(payload: &Payload, read: Range<u64>) -> Option<Range<u64>> {
    let slots = payload
        .slots
        .iter()
        .map(|slot| bytes(slot.offset, slot.size));
    let reserved = payload
        .reserved
        .iter()
        .map(|span| bytes(span.offset, span.size));
    let touched = slots
        .chain(reserved)
        .filter(|declared| declared.start < read.end && read.start < declared.end);
    let Some(declared_end) = touched.map(|declared| declared.end).max() else {
        return Some(read);
    };
    // A widened load need not start at a multiple of its size.
    let widened_end = declared_end.saturating_add(WIDENED_TO - 1);
    (read.end > widened_end).then_some(declared_end..read.end)
}

fn bytes(offset: u64, size: u64) -> Range<u64> {
    offset..offset.saturating_add(size)
}
