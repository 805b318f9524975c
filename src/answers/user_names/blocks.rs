//! Naming a stripped shader's blocks, and giving types to the variables in constant memory.

use std::ops::Range;

use itertools::Itertools;

use super::{Namer, mark};
use crate::answers::block::{Block, BlockKind, fitting_sizes, plain_name};
use crate::answers::extent::{data_end, is_anonymous, is_base, is_tail};
use crate::answers::struct_check::{Doubt, compare, suggests_padding};
use crate::format::declarations::{Definition, DefinitionKind};
use crate::model::demangle::Demangled;
use crate::model::{Buffer, Member};

/// Each struct is compared with each block, so a header's further structs must be chosen.
const MOST_STRUCTS: usize = 500;

impl<'a> Namer<'a> {
    pub(super) fn name_buffer(&self, buffer: &mut Buffer) {
        let before = buffer.members.clone();
        let sizes = fitting_sizes(buffer);
        let is_stripped = sizes.is_some() || before.iter().any(|member| member.name.is_none());
        let sentences = match sizes {
            Some(sizes) => vec![self.fill_by_size(buffer, sizes)],
            None if is_stripped => self.name_block(buffer),
            None => self.describe_variables(buffer),
        };
        if is_stripped || !sentences.is_empty() {
            buffer.user_names = Some(self.outcome(buffer.members != before, sentences));
        }
    }

    /// Gives members to a buffer of which only the size is left. Nearly any struct is large enough
    /// for a size that is a minimum, so a longer one must be chosen.
    fn fill_by_size(&self, buffer: &mut Buffer, sizes: Range<u64>) -> String {
        let end = buffer.size.unwrap_or_default();
        let fit = |known: &'a Definition| {
            let host = known.laid_out().ok()?.member;
            let size = host.size.filter(|size| sizes.contains(size))?;
            (size <= end || self.is_chosen(known)).then_some((known, host))
        };
        let fitting = self.definitions(DefinitionKind::Struct).filter_map(fit);
        let (definition, mut host) = match self.sole(fitting.collect()) {
            Ok(Some(found)) => found,
            Ok(None) if buffer.size_is_minimum => {
                return "No struct ends in its last register. If yours is longer, choose it."
                    .into();
            }
            Ok(None) => return "No struct has its size.".into(),
            Err(rivals) => return rivals,
        };
        host.members.retain(|member| data_end(member) <= end);
        for member in &mut host.members {
            mark(&mut member.note);
        }
        buffer.members = host.members;
        // These are the host's offsets, which need not follow the GPU's rule.
        buffer.packing.clear();
        format!(
            "The names, types and offsets are yours, from {}: the file confirms only that its size \
             fits.",
            definition.name
        )
    }

    /// Tries the whole block, and then the structs in it that a host fills by themselves.
    fn name_block(&self, buffer: &mut Buffer) -> Vec<String> {
        let block = Block::of_buffer(buffer);
        let mut sentences = Vec::from_iter(self.name_members(&block, &mut buffer.members));
        let is_alone = buffer.members.len() == 1;
        for member in &mut buffer.members {
            let is_unnamed = member
                .members
                .first()
                .is_some_and(|inner| inner.name.is_none());
            if is_unnamed && (is_alone || is_tail(member)) {
                sentences.extend(self.name_members(&element_block(member), &mut member.members));
            }
        }
        sentences
    }

    fn name_members(&self, block: &Block, members: &mut Vec<Member>) -> Option<String> {
        let structs = self.definitions(DefinitionKind::Struct).enumerate();
        let tried = structs.filter(|(index, known)| *index < MOST_STRUCTS || self.is_chosen(known));
        let fitting = tried.filter_map(|(_, known)| Some((known, Fit::of(known, block)?)));
        let best = fitting.max_set_by_key(|(known, fit)| {
            (self.is_chosen(known), fit.named_count(), fit.is_whole)
        });
        let (definition, fit) = match self.sole(best) {
            Ok(found) => found?,
            Err(rivals) => return Some(rivals),
        };
        *members = fit.members;
        let part = if fit.is_whole { "which" } else { "whose start" };
        Some(format!(
            "The names are yours, from {}, {part} has these offsets and types.",
            definition.name
        ))
    }

    fn describe_variables(&self, buffer: &mut Buffer) -> Vec<String> {
        let is_opaque = |member: &&mut Member| member.scalar.is_none() && member.members.is_empty();
        let variables = buffer.members.iter_mut().filter(is_opaque);
        variables
            .filter_map(|member| self.describe_variable(member))
            .collect()
    }

    fn describe_variable(&self, member: &mut Member) -> Option<String> {
        let symbol = member.name.clone()?;
        let demangled = Demangled::of(&symbol);
        let name = plain_name(demangled.as_ref().map_or(&symbol, |name| name.short()));
        let mut variables = self.definitions(DefinitionKind::Variable);
        let variable = variables.find(|known| known.local_name() == name)?;
        let declared = match variable.parameters.first()?.laid_out() {
            Ok(found) => found.member,
            Err(error) => return Some(format!("For {name}, {error}.")),
        };
        if declared.size != member.size {
            return Some(format!("{name} has another size in your text."));
        }
        *member = Member {
            name: member.name.take(),
            offset: member.offset,
            note: member.note.take(),
            gap_note: member.gap_note.take(),
            ..declared
        };
        mark(&mut member.note);
        Some(format!(
            "The type of {name} is yours: the file confirms only its size."
        ))
    }
}

/// One element of an array of structs, or a lone struct.
fn element_block(member: &Member) -> Block {
    let stride = member.dimensions.last().map(|innermost| innermost.stride);
    Block {
        kind: if stride.is_some() {
            BlockKind::Argument
        } else {
            BlockKind::Buffer
        },
        content: Member {
            size: stride.or(member.size),
            members: member.members.clone(),
            ..Member::default()
        },
        ..Block::default()
    }
}

/// A block's members with the names of a struct that fits.
struct Fit {
    members: Vec<Member>,
    /// A stage often declares only the start of a struct that it shares with others.
    is_whole: bool,
}

impl Fit {
    fn of(definition: &Definition, block: &Block) -> Option<Self> {
        let mut host = definition.laid_out().ok()?.member;
        let mut members = block.content.members.clone();
        let mut placed = in_place(host.clone(), block);
        let is_whole = placed.is_some();
        if !is_whole && block.kind == BlockKind::Buffer && members.len() > 1 {
            host.members
                .retain(|member| Some(member.offset) < block.content.size);
            placed = in_place(host, block);
        }
        copy_names(&placed?.members, &mut members);
        (members != block.content.members).then_some(Self { members, is_whole })
    }

    fn named_count(&self) -> usize {
        self.members
            .iter()
            .filter(|member| member.name.is_some())
            .count()
    }
}

/// The struct at the block's offsets, if the struct check finds no member out of place.
fn in_place(mut host: Member, block: &Block) -> Option<Member> {
    let comparison = compare(block, "", &host);
    let mut doubts = comparison.unchecked.iter();
    let is_in_doubt =
        doubts.any(|unchecked| matches!(unchecked.doubt, Doubt::ByPosition | Doubt::Opaque));
    if comparison.first_difference.is_some() || is_in_doubt {
        return None;
    }
    // A struct for push constants may start where their range does.
    let first_placed = comparison.rows.iter().find_map(|row| row.host.as_ref())?;
    let first_declared = host
        .members
        .iter()
        .find(|member| member.name.as_ref() == Some(&first_placed.name));
    let shift = first_declared.map_or(0, |member| {
        first_placed.offset.saturating_sub(member.offset)
    });
    for member in &mut host.members {
        member.offset += shift;
    }
    Some(host)
}

fn copy_names(host: &[Member], gpu: &mut [Member]) {
    for member in gpu.iter_mut().filter(|member| member.name.is_none()) {
        let Some((path, partner)) = partner_of(member, host, 0) else {
            continue;
        };
        member.name = Some(path);
        mark(&mut member.note);
        copy_names(&partner.members, &mut member.members);
    }
}

/// The host's member that holds just this one, and its path. `start` is where `host` starts.
fn partner_of<'h>(gpu: &Member, host: &'h [Member], start: u64) -> Option<(String, &'h Member)> {
    let end = data_end(gpu);
    let holds = |own: &&Member| {
        let own_start = start + own.offset;
        let is_long_enough = own.size.is_none_or(|size| end <= own_start + size);
        own_start <= gpu.offset && is_long_enough && own.bit_size.is_none()
    };
    let holder = host
        .iter()
        .filter(holds)
        .min_by_key(|own| suggests_padding(own))?;
    let own_start = start + holder.offset;
    let is_unwritten = is_base(holder) || is_anonymous(holder);
    let name = holder.name.clone().filter(|_| !is_unwritten);
    // A struct of the host's may group several of the GPU's members.
    let is_group = gpu.members.is_empty() && start + data_end(holder) > end;
    let is_partner = own_start == gpu.offset && !is_unwritten;
    if (is_group || !is_partner)
        && holder.dimensions.is_empty()
        && let Some((path, inner)) = partner_of(gpu, &holder.members, own_start)
    {
        return Some((
            name.map_or(path.clone(), |outer| format!("{outer}.{path}")),
            inner,
        ));
    }
    // An array or a vector that holds several of the GPU's members is the name of none.
    let holds_more = !is_tail(gpu) && holder.size >= gpu.size.map(|size| size.saturating_mul(2));
    Some((
        name.filter(|_| is_partner && !(holds_more && holder.members.is_empty()))?,
        holder,
    ))
}
