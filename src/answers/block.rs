//! Each payload and buffer as the one struct that a host must fill.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::layout::{arg_member, host_members};
use crate::model::demangle::Demangled;
use crate::model::{
    Arg, ArgKind, BindPoint, Buffer, BufferKind, Kernel, Member, Module, Payload, Target, Text,
};

const REGISTER_BYTES: u64 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    Payload,
    /// A struct that is passed by value, or is an array's element, and so must have the very same
    /// size on the host.
    Argument,
    #[default]
    Buffer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub kind: BlockKind,
    /// The name of its kernel or buffer, by which a user selects it.
    pub owner: String,
    /// Distinguishes it from the other blocks of the same owner.
    pub label: String,
    pub title: String,
    pub target: Option<Target>,
    pub notes: Vec<String>,
    /// The packing rules that give these offsets.
    pub packing: Vec<Text>,
    /// The bytes that `vkCmdPushConstants` takes, if these are push constants.
    pub push_range: Option<Range<u64>>,
    /// The stride of a pointer that indexes an array of this struct.
    pub stride: Option<u64>,
    /// A pointer may index an array of this struct, but the report is too old to hold its stride.
    pub is_stride_unknown: bool,
    /// The sizes that a host's struct may have, where the file gives only a rounded or least one.
    pub fitting_sizes: Option<Range<u64>>,
    /// The compiler has put the arguments in another order than the source's.
    pub is_reordered: bool,
    /// The file names none of its arguments or members.
    pub lacks_names: bool,
    /// The struct itself. Its name becomes the name of the generated host type.
    pub content: Member,
}

impl Block {
    /// All of a module's blocks, or those of the kernels and buffers that have this name.
    pub fn of_module(module: &Module, name: Option<&str>) -> Vec<Self> {
        let is_wanted = |buffer: &Buffer| name.is_none_or(|name| names_buffer(name, buffer));
        let mut blocks = Vec::new();
        // A shader has no payload, so naming it selects the buffers that it uses.
        let mut named_shaders = Vec::new();
        for (index, kernel) in module.kernels.iter().enumerate() {
            let is_named = name.is_none_or(|name| names_kernel(name, kernel));
            if is_named {
                blocks.extend(Self::of_kernel(kernel));
            }
            let is_named_shader = is_named && kernel.payload.is_none();
            if is_named_shader {
                named_shaders.push(index);
            }
            for buffer in &kernel.constant_buffers {
                if is_named_shader || is_wanted(buffer) {
                    blocks.push(Self::of_buffer(buffer).within(&KernelTitle::of(kernel)));
                }
            }
        }
        for (buffer, number) in numbered_by_title(&module.constant_buffers) {
            if is_wanted(buffer) || named_shaders.iter().any(|&index| buffer.is_used_by(index)) {
                blocks.push(Self::of_shared_buffer(module, buffer, number));
            }
        }
        for block in &mut blocks {
            block.target.clone_from(&module.target);
        }
        blocks
    }

    /// The payload, then each struct that the payload does not hold in one piece.
    pub fn of_kernel(kernel: &Kernel) -> Vec<Self> {
        let args = &kernel.args;
        let payload = kernel
            .payload
            .as_ref()
            .filter(|payload| !payload.slots.is_empty() || args.is_empty());
        let mut blocks = Vec::new();
        if let Some(payload) = payload {
            blocks.push(Self::of_payload(payload, kernel, "args", "Arguments"));
        } else if args.iter().any(|arg| arg.mapping.is_none()) {
            blocks.push(Self {
                kind: BlockKind::Payload,
                label: "arguments".into(),
                title: "Arguments".into(),
                notes: vec!["The driver places them: set each by its index.".into()],
                ..Self::default()
            });
        }
        let is_whole = held_in_one_slot(payload, args);
        for (index, arg) in args.iter().enumerate() {
            if !is_whole[index] && is_struct(arg) {
                blocks.push(Self::of_argument(arg_member(index, arg)));
            }
        }
        if let Some(payload) = &kernel.thread_payload {
            blocks.push(Self::of_payload(
                payload,
                kernel,
                "thread",
                "Per-thread data",
            ));
        }
        let title = KernelTitle::of(kernel);
        blocks
            .into_iter()
            .map(|block| Self {
                owner: title.short.clone(),
                ..block.within(&title)
            })
            .collect()
    }

    /// One buffer of a module or of its kernels, under the name that it has among all of them.
    pub fn of_buffer_in(module: &Module, buffer: &Buffer) -> Self {
        let mut numbered = numbered_by_title(&module.constant_buffers);
        let found = numbered.find(|&(other, _)| std::ptr::eq(other, buffer));
        Self::of_shared_buffer(module, buffer, found.map_or(1, |(_, number)| number))
    }

    fn of_shared_buffer(module: &Module, buffer: &Buffer, number: usize) -> Self {
        let mut block = Self::of_buffer(buffer).numbered(number);
        if module.revision.is_none() && buffer.kind == BufferKind::Reference {
            block.is_stride_unknown = true;
            let note = "This old report lacks the stride, which can be more than the size.";
            block.notes.push(note.into());
        }
        block
    }

    pub fn of_buffer(buffer: &Buffer) -> Self {
        let is_nameless = buffer.name.is_none() && buffer.type_name.is_none();
        let owner = match binding(buffer) {
            Some(binding) if is_nameless => binding,
            _ => buffer.title(),
        };
        let mut notes = Vec::new();
        if buffer.specialized {
            notes.push("The size is the one at the specialisation constants' defaults.".into());
        }
        if buffer.size_is_minimum {
            notes.push("The size reaches only as far as the code reads.".into());
        }
        Self {
            kind: match buffer.array_stride {
                Some(_) => BlockKind::Argument,
                None => BlockKind::Buffer,
            },
            owner,
            label: buffer.title(),
            title: buffer.description(),
            target: None,
            notes,
            packing: buffer.packing.clone(),
            push_range: buffer.vulkan_push_range(),
            stride: buffer.array_stride,
            is_stride_unknown: false,
            fitting_sizes: fitting_sizes(buffer),
            is_reordered: false,
            lacks_names: are_nameless(&buffer.members) || fitting_sizes(buffer).is_some(),
            content: Member {
                name: Some(format!("{}_buffer", buffer.title())),
                type_name: buffer.type_name.clone(),
                size: buffer.padded_size(),
                members: buffer.members.clone(),
                ..Member::default()
            },
        }
    }

    fn of_argument(content: Member) -> Self {
        let label = content.name.clone().unwrap_or_default();
        Self {
            kind: BlockKind::Argument,
            title: format!("Argument {label}"),
            label,
            content,
            ..Self::default()
        }
    }

    fn of_payload(payload: &Payload, kernel: &Kernel, name: &str, title: &str) -> Self {
        let args = &kernel.args;
        let mut notes = Vec::new();
        if payload.predicted {
            notes.push("This layout is a prediction: the file does not record it.".into());
        }
        let declared = payload.slots.iter().filter(|slot| slot.implicit.is_none());
        Self {
            kind: BlockKind::Payload,
            lacks_names: !args.is_empty()
                && (0..args.len()).all(|index| kernel.lacks_name_for(index)),
            is_reordered: !declared.is_sorted_by_key(|slot| slot.arg),
            label: title.to_lowercase(),
            title: title.into(),
            notes,
            content: Member {
                name: Some(name.into()),
                size: Some(payload.size),
                members: host_members(payload, args),
                ..Member::default()
            },
            ..Self::default()
        }
    }

    /// Buffers that share a title get types of different names, even when each is copied alone.
    fn numbered(mut self, number: usize) -> Self {
        if number > 1 {
            self.content.name = self.content.name.map(|name| format!("{name}_{number}"));
        }
        self
    }

    fn within(mut self, kernel: &KernelTitle) -> Self {
        self.title = format!("{} of {}", self.title, kernel.full);
        self.content.name = self
            .content
            .name
            .map(|name| format!("{}_{name}", kernel.plain()));
        self
    }

    /// Where its range of push constants starts. 0 for any other block.
    pub fn start(&self) -> u64 {
        self.push_range.as_ref().map_or(0, |range| range.start)
    }

    pub fn has_bytes(&self) -> bool {
        self.content.size > Some(0) || !self.content.members.is_empty()
    }

    /// Where the declared arguments end, if only hidden ones follow them.
    pub fn declared_size(&self) -> Option<u64> {
        let members = &self.content.members;
        let declared = members.iter().filter(|member| !member.implicit);
        let end = declared
            .map(|member| member.offset.saturating_add(member.size.unwrap_or(0)))
            .max()?;
        let first_hidden = members
            .iter()
            .filter(|member| member.implicit)
            .map(|member| member.offset)
            .min()?;
        (self.kind == BlockKind::Payload && first_hidden >= end).then_some(end)
    }
}

/// A stripped constant buffer has only a number of registers, the last of which may be partly used.
pub(super) fn fitting_sizes(buffer: &Buffer) -> Option<Range<u64>> {
    let is_stripped = buffer.kind == BufferKind::Uniform && buffer.members.is_empty();
    let size = buffer
        .size
        .filter(|_| is_stripped && buffer.register_class.is_some())?;
    let end = if buffer.size_is_minimum {
        u64::MAX
    } else {
        size.saturating_add(1)
    };
    Some(size.saturating_sub(REGISTER_BYTES - 1)..end)
}

/// Each buffer with its number among those of the same title, from 1.
fn numbered_by_title(buffers: &[Buffer]) -> impl Iterator<Item = (&Buffer, usize)> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    buffers.iter().map(move |buffer| {
        let count = counts.entry(buffer.title()).or_default();
        *count += 1;
        (buffer, *count)
    })
}

/// A kernel's demangled name, without and with its parameters.
struct KernelTitle {
    short: String,
    full: String,
}

impl KernelTitle {
    fn of(kernel: &Kernel) -> Self {
        match Demangled::of(&kernel.name) {
            Some(name) => Self {
                short: name.short().into(),
                full: name.signature,
            },
            None => Self {
                short: kernel.name.clone(),
                full: kernel.name.clone(),
            },
        }
    }

    fn plain(&self) -> &str {
        plain_name(&self.short)
    }
}

/// The name without namespaces and template arguments.
pub fn plain_name(name: &str) -> &str {
    let name = name.split('<').next().unwrap_or(name);
    name.rsplit("::").next().unwrap_or(name)
}

/// Compares two names, ignoring white space.
pub fn is_same_name(typed: &str, name: &str) -> bool {
    let is_visible = |letter: &char| !letter.is_whitespace();
    typed
        .chars()
        .filter(is_visible)
        .eq(name.chars().filter(is_visible))
}

/// For each argument, whether a single slot holds all of it.
fn held_in_one_slot(payload: Option<&Payload>, args: &[Arg]) -> Vec<bool> {
    let mut is_whole = vec![false; args.len()];
    let Some(payload) = payload else {
        return is_whole;
    };
    for slot in &payload.slots {
        if slot.implicit.is_none()
            && let Some(index) = slot.arg
            && let Some(arg) = args.get(index)
        {
            is_whole[index] |=
                slot.source_offset.is_none() || arg.size.is_none_or(|size| size <= slot.size);
        }
    }
    is_whole
}

fn are_nameless(members: &[Member]) -> bool {
    !members.is_empty() && members.iter().all(|member| member.name.is_none())
}

fn is_struct(arg: &Arg) -> bool {
    !arg.members.is_empty()
        || (arg.kind == Some(ArgKind::Value) && arg.scalar.is_none() && arg.size > Some(8))
}

pub(super) fn names_kernel(typed: &str, kernel: &Kernel) -> bool {
    let title = KernelTitle::of(kernel);
    let without_template = title.short.split('<').next();
    let without_return_type = title.full.strip_prefix("void ");
    let names = [&kernel.name, &title.full, &title.short, title.plain()];
    names
        .into_iter()
        .chain(without_template)
        .chain(without_return_type)
        .any(|name| is_same_name(typed, name))
}

/// `SET:BINDING`, or a register
fn binding(buffer: &Buffer) -> Option<String> {
    buffer.point().map(BindPoint::short)
}

pub(super) fn names_buffer(typed: &str, buffer: &Buffer) -> bool {
    let title = buffer.title();
    let binding = binding(buffer);
    let bank = buffer.bank_name();
    let names = [
        Some(&*title),
        bank.as_deref(),
        (buffer.kind == BufferKind::PushConstant).then_some("push constant"),
        binding.as_deref(),
        buffer.name.as_deref(),
        buffer.type_name.as_deref(),
    ];
    names
        .into_iter()
        .flatten()
        .any(|name| is_same_name(typed, name))
}
