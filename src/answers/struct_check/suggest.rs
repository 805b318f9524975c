//! Which of the host's structs, and which part of the GPU's layout, were most likely meant for each
//! other.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::names::{key, stem};
use super::parts::Part;
use crate::answers::block::{BlockKind, plain_name};
use crate::answers::extent::is_tail;
use crate::format::host_types::HostStruct;

const GOOD_FIT: usize = 50;
const ARGUMENT_WORDS: [&str; 4] = ["args", "param", "uniform", "constants"];
const LIBRARY_PREFIXES: [&str; 7] = ["std::", "glm::", "core::", "alloc::", "pthread_", "_", "&"];
/// GCC describes these wherever the standard headers are included, even if nothing uses them.
const C_LIBRARY_STRUCTS: &str = "FILE div_t fenv_t fpos_t imaxdiv_t lconv ldiv_t lldiv_t \
    max_align_t mbstate_t timespec timeval tm";

/// A part of the GPU's layout, by its index, and the host's struct that is to stand for it.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub part: usize,
    pub host: &'a HostStruct,
}

pub struct Suggester<'a> {
    parts: &'a [Part],
    traits: Vec<PartTraits>,
    structs: &'a [HostStruct],
}

impl<'a> Suggester<'a> {
    pub fn new(parts: &'a [Part], structs: &'a [HostStruct]) -> Self {
        Self {
            parts,
            traits: parts.iter().map(PartTraits::of).collect(),
            structs,
        }
    }

    /// Each of `structs` with the part that suits it best, or else the given one. The likeliest
    /// comes first.
    pub fn ranked(&self, structs: &[&'a HostStruct], part: Option<usize>) -> Vec<Choice<'a>> {
        let best = |&host: &&'a HostStruct| {
            let names = HostNames::of(host);
            let is_eligible = |&index: &usize| match part {
                Some(given) => index == given,
                None => self.could_stand_for(host, &names, index),
            };
            let eligible = (0..self.parts.len()).filter(is_eligible);
            let fits = eligible.map(|index| (self.traits[index].fit(host, &names), index));
            let (fit, part) = fits.min_by_key(|&(fit, _)| Reverse(fit))?;
            let score = fit + self.traits[part].bonus(host, &names, fit);
            Some((score, Choice { part, host }))
        };
        let mut scored: Vec<_> = structs.iter().filter_map(best).collect();
        scored.sort_by_key(|&(score, _)| Reverse(score));
        scored.into_iter().map(|(_, choice)| choice).collect()
    }

    /// Moves outwards while the host has a struct around the chosen one, as the GPU has. A helper
    /// such as `Vec3` fits best just when the struct around it is wrong.
    pub fn outermost(&self, mut choice: Choice<'a>) -> Choice<'a> {
        while let Some(parent) = self.parts[choice.part].parent {
            let traits = &self.traits[parent];
            // A by-value argument may lie in any struct of the host's, with no bearing on a launch.
            let is_payload = self.parts[parent].block.kind == BlockKind::Payload;
            let could_be_parent = |outer: &&HostStruct| {
                let resembles = || {
                    outer.member_names.len() == traits.count
                        || traits.is_named_like(&HostNames::of(outer))
                };
                let is_known = outer.size.is_some() || traits.is_named_like(&HostNames::of(outer));
                outer.holds(choice.host)
                    && is_known
                    && !is_from_library(outer)
                    && (!is_payload || resembles())
            };
            let holders: Vec<_> = self.structs.iter().filter(could_be_parent).collect();
            match self.ranked(&holders, Some(parent)).first() {
                Some(&outer) => choice = outer,
                None => break,
            }
        }
        choice
    }

    /// The other arguments, for each of which the host has a struct of its type's name.
    pub fn namesakes_beside(&self, chosen: Choice<'a>) -> Vec<Choice<'a>> {
        let parent = self.parts[chosen.part].parent;
        let mut choices = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let is_beside = index != chosen.part && part.parent == parent && part.stands_alone;
            let type_name = &self.traits[index].type_name;
            if is_beside && !type_name.is_empty() {
                let is_namesake = |host: &&HostStruct| struct_key(host) == *type_name;
                let host = self.structs.iter().find(is_namesake);
                choices.extend(host.map(|host| Choice { part: index, host }));
            }
        }
        choices
    }

    /// The struct that packs a signature's parameters for a launch. A source file can have both, and
    /// its signature would only be the kernel held against itself.
    pub fn launch_struct(&self, signature: Choice<'a>) -> Option<Choice<'a>> {
        let parameters = HostNames::of(signature.host).members;
        let is_alike = |host: &HostStruct| {
            let names = HostNames::of(host);
            let shared = names.members.iter().filter(|own| parameters.contains(own));
            let has_kernel_s_name = contains(&names.own, &self.traits[signature.part].owner);
            2 * shared.count() > parameters.len().max(names.members.len())
                || (has_kernel_s_name && names.members.len() == parameters.len())
        };
        let could_pack_them = |host: &&HostStruct| {
            !host.is_signature
                && host.size.is_some()
                && !is_from_library(host)
                && !signature.host.holds(host)
                && is_alike(host)
        };
        let structs: Vec<_> = self.structs.iter().filter(could_pack_them).collect();
        self.ranked(&structs, Some(signature.part)).first().copied()
    }

    fn could_stand_for(&self, host: &HostStruct, names: &HostNames, index: usize) -> bool {
        let part = &self.parts[index];
        let traits = &self.traits[index];
        if host.is_signature {
            return part.block.kind == BlockKind::Payload;
        }
        if traits.has_type_name(names) && part.parent.is_some() {
            return true;
        }
        // A struct of several members is the element of a lone run-time array, and not the buffer.
        let is_lone_array = matches!(&part.block.content.members[..], [only] if is_tail(only));
        let has_element = || self.parts.iter().any(|inner| inner.parent == Some(index));
        if is_lone_array && names.members.len() > 1 && has_element() {
            return false;
        }
        // A struct that holds an argument's members and more stands for several arguments.
        let is_argument = part
            .parent
            .is_some_and(|parent| self.parts[parent].block.kind == BlockKind::Payload);
        if is_argument && host.size > Some(traits.size) && names.members.len() > traits.count {
            return traits.is_in_struct_name(names) || traits.count == 0;
        }
        // A struct deep inside the layout would often have the right shape by chance.
        part.stands_alone || traits.is_named_like(names)
    }

    /// The other structs that may as well be meant, if no name speaks for the chosen one.
    pub fn rivals(&self, choice: Choice<'a>) -> Vec<Choice<'a>> {
        if self.traits[choice.part].shares_a_name(&HostNames::of(choice.host)) {
            return Vec::new();
        }
        let held: FxHashSet<_> = self
            .structs
            .iter()
            .flat_map(|outer| &outer.member_types)
            .collect();
        let is_rival = |other: &&HostStruct| {
            other.name != choice.host.name
                && !is_from_library(other)
                && !held.contains(&other.local_name)
        };
        let rivals: Vec<_> = self.structs.iter().filter(is_rival).collect();
        self.ranked(&rivals, None)
    }
}

fn is_from_library(host: &HostStruct) -> bool {
    let starts_name = |prefix: &&str| host.name.starts_with(prefix);
    LIBRARY_PREFIXES.iter().any(starts_name)
        || C_LIBRARY_STRUCTS.split(' ').any(|name| name == host.name)
}

fn struct_key(host: &HostStruct) -> String {
    key(plain_name(&host.declared_name))
}

/// The names of a host's struct, in the form in which they are compared.
struct HostNames {
    own: String,
    members: Vec<String>,
}

impl HostNames {
    fn of(host: &HostStruct) -> Self {
        Self {
            own: struct_key(host),
            members: host.member_names.iter().map(|name| stem(name)).collect(),
        }
    }
}

/// What a part of the GPU's layout is recognised by.
struct PartTraits {
    type_name: String,
    /// The name of the kernel or the buffer.
    owner: String,
    members: FxHashSet<String>,
    count: usize,
    size: u64,
    is_outermost: bool,
}

impl PartTraits {
    fn of(part: &Part) -> Self {
        let block = &part.block;
        let members = &block.content.members;
        let declared = || members.iter().filter(|member| !member.implicit);
        let type_name = block.content.type_name.as_deref().unwrap_or_default();
        let element_type = type_name.split('[').next().unwrap_or_default();
        let bare_type = element_type
            .trim_start_matches("const ")
            .trim_start_matches("struct ");
        let size = block.declared_size().or(block.content.size).unwrap_or(0);
        // A stripped block is called after its kind, which many of a host's structs are too.
        let is_stripped = !members.is_empty() && members.iter().all(|member| member.name.is_none());
        let owner = if is_stripped { "" } else { &block.owner };
        Self {
            type_name: key(plain_name(bare_type)),
            owner: key(plain_name(owner)),
            members: declared()
                .filter_map(|member| member.name.as_deref().map(stem))
                .collect(),
            count: declared().count(),
            size: size.saturating_sub(block.start()),
            is_outermost: part.parent.is_none(),
        }
    }

    fn shared_members(&self, host: &HostNames) -> usize {
        let is_shared = |member: &&String| self.members.contains(*member);
        host.members.iter().filter(is_shared).count()
    }

    fn is_in_struct_name(&self, host: &HostNames) -> bool {
        self.has_type_name(host)
            || contains(&host.own, &self.type_name)
            || contains(&host.own, &self.owner)
    }

    fn has_type_name(&self, host: &HostNames) -> bool {
        !host.own.is_empty() && host.own == self.type_name
    }

    fn shares_a_name(&self, host: &HostNames) -> bool {
        self.is_in_struct_name(host) || self.shared_members(host) > 0
    }

    /// Whether the struct has this part's name, or most of its members' names.
    fn is_named_like(&self, host: &HostNames) -> bool {
        self.is_in_struct_name(host) || 2 * self.shared_members(host) > self.count
    }

    /// How well this part suits the struct, in points: up to 100 for shared member names, and more
    /// for each other sign.
    fn fit(&self, host: &HostStruct, names: &HostNames) -> usize {
        let is_same_size = host.size == Some(self.size)
            || (self.is_outermost && host.size == self.size.checked_next_multiple_of(8));
        let signs = [
            (self.has_type_name(names), 60),
            (contains(&names.own, &self.type_name), 20),
            (is_same_size, 20),
            (names.members.len() == self.count, 15),
            // Other things being equal, prefer all the arguments to one of them.
            (self.is_outermost && self.count > 1, 8),
            (self.count == 0, if is_same_size { 10 } else { 1 }),
        ];
        let most_members = names.members.len().max(self.count).max(1);
        100 * self.shared_members(names) / most_members + points(&signs)
    }

    /// What else speaks for the struct, once this part is known to suit it best.
    fn bonus(&self, host: &HostStruct, names: &HostNames, fit: usize) -> usize {
        let is_named_after_owner = contains(&names.own, &self.owner);
        let is_named_like_arguments = ARGUMENT_WORDS.iter().any(|word| names.own.contains(word));
        // A whole block is preferred to a struct within it, which its comparison covers too.
        let suits_whole_block = self.is_outermost && (fit > GOOD_FIT || is_named_after_owner);
        // A header is full of classes that cannot be laid out, and that no GPU ever sees.
        let may_be_meant = host.size.is_some() || self.has_type_name(names) || fit > GOOD_FIT;
        points(&[
            (is_named_after_owner, 60),
            (suits_whole_block, 200),
            (is_named_like_arguments, 10),
            (!is_from_library(host) && may_be_meant, 300),
        ])
    }
}

/// A part of one or two letters would match by chance, and so counts only as the whole name.
fn contains(name: &str, part: &str) -> bool {
    match part.len() {
        0 => false,
        1 | 2 => name == part,
        _ => name.contains(part),
    }
}

/// Adds up the points of the signs that hold.
fn points(signs: &[(bool, usize)]) -> usize {
    signs
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, points)| points)
        .sum()
}
