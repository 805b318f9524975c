//! The structs of a host object, library or program.

use std::borrow::Cow;

use gimli::constants as dw;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::DebugInfo;
use super::tree::Node;
use crate::bytes::{Error, Result, limits};
use crate::format::host_types::HostStruct;
use crate::model::Member;

/// Names only serve to suggest a struct, so those of further bases are not worth the time.
const MOST_BASES: usize = 8;

impl<'a> DebugInfo<'a> {
    /// Takes a struct's `place`.
    pub fn host_layout(&self, node: usize) -> Result<Member> {
        self.members_in_query.set(0);
        let node = self.tree.nodes.get(node);
        let node = node.ok_or_else(|| Error::unreadable("there is no such struct"))?;
        self.member_of_type(node, 0)
    }

    /// Each unit repeats the structs that it uses; they are listed once.
    pub fn host_structs(&self) -> Result<Vec<HostStruct>> {
        let mut structs = Vec::new();
        let mut seen = FxHashSet::default();
        let mut counts: FxHashMap<String, u64> = FxHashMap::default();
        for (index, node) in self.tree.nodes.iter().enumerate() {
            let Some(record) = self.named_record(node) else {
                continue;
            };
            let Some(size) = record.size else {
                continue;
            };
            // The limit on names applies to each struct alone, or a large program would exceed it.
            self.name_bytes.set(0);
            let Ok(name) = self.type_name(node) else {
                continue;
            };
            let members = || self.tree.children(record);
            let type_name = |member| self.own_name(self.target(member).ok()??);
            let shape: Vec<_> = members()
                .map(|member| (member.location, member.bit_size, type_name(member)))
                .collect();
            let member_names = self.member_names(record);
            if seen.insert((name.clone(), size, shape, member_names.clone())) {
                let count = counts.entry(name.clone()).or_default();
                *count += 1;
                let unique_name = if *count > 1 {
                    format!("{name} #{count}")
                } else {
                    name.clone()
                };
                structs.push(HostStruct {
                    name: unique_name,
                    declared_name: name,
                    size: Some(size),
                    is_signature: false,
                    member_names,
                    member_types: members()
                        .flat_map(|member| self.held_type_names(member))
                        .collect(),
                    local_name: self.own_name(node).unwrap_or_default(),
                    place: index,
                });
            }
            self.members_made
                .update(|count| count + record.children.len() as u64);
            limits::DWARF_ENTRIES.check(self.members_made.get() / 2)?;
        }
        self.members_made.set(0);
        Ok(structs)
    }

    /// With those that it inherits.
    fn member_names(&self, record: &Node<'a>) -> Vec<String> {
        let mut names = Vec::new();
        let mut classes = vec![record];
        for _ in 0..=MOST_BASES {
            let Some(class) = classes.pop() else { break };
            for member in self.tree.children(class) {
                names.extend(self.own_name(member));
                if member.tag == dw::DW_TAG_inheritance {
                    classes.extend(self.target(member).ok().flatten());
                }
            }
        }
        names
    }

    fn own_name(&self, node: &Node<'a>) -> Option<String> {
        self.text(node.name?).ok().map(Cow::into_owned)
    }

    /// The names on the way from a member to the type that it holds: through typedefs, arrays, and
    /// wrappers such as `std::array`.
    fn held_type_names(&self, member: &Node<'a>) -> Vec<String> {
        let first = self.target(member).ok().flatten();
        let held = |node: &&Node<'a>| {
            let only_member = self.tree.children(node).exactly_one().ok();
            let holder = only_member.filter(|_| node.is_record()).unwrap_or(node);
            self.target(holder).ok()?.filter(|_| !node.is_pointer())
        };
        let types = std::iter::successors(first, held).take(limits::TYPE_DEPTH.most as usize);
        types.filter_map(|node| self.own_name(node)).collect()
    }

    /// A struct with members, under its own name or a typedef's.
    fn named_record<'t>(&'t self, node: &'t Node<'a>) -> Option<&'t Node<'a>> {
        let record = if node.tag == dw::DW_TAG_typedef {
            self.target(node).ok()??
        } else {
            node
        };
        (node.name.is_some() && record.is_record() && !record.children.is_empty()).then_some(record)
    }
}
