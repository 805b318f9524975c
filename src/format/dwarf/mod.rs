//! DWARF, of GPU code or of a host program: the parameters of functions, and any type as a
//! [`Member`].

mod host;
mod members;
mod sections;
mod spelling;
mod tree;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use gimli::constants as dw;
use rustc_hash::FxHashMap;
pub use sections::Sections;
use tree::{Node, Tree};

use crate::bytes::{Error, Result, limits, text_until_nul};
use crate::model::Member;

/// Even an empty name counts as this many bytes, so that the limit on names bounds the work too.
const LEAST_NAME_COST: u64 = 16;

impl From<gimli::Error> for Error {
    fn from(error: gimli::Error) -> Self {
        Self::damaged(error)
    }
}

#[derive(Default)]
pub struct DebugInfo<'a> {
    tree: Tree<'a>,
    /// The indices of the functions that have code, by their symbols' names.
    functions: FxHashMap<Cow<'a, str>, usize>,
    /// This and `name_bytes` count towards limits. Types can be shared, so a few entries can stand
    /// for any number of members and any length of name.
    members_made: Cell<u64>,
    name_bytes: Cell<u64>,
    /// The members made for the current function or struct, so that one huge type cannot use up the
    /// limit for all.
    members_in_query: Cell<u64>,
    /// A cache by offset, since most kernels of a module take the same few types.
    parameter_types: RefCell<FxHashMap<usize, ExpandedType>>,
}

/// A cached type, with the amounts that each use of it counts towards the limits.
struct ExpandedType {
    member: Member,
    members: u64,
    name_bytes: u64,
}

impl<'a> DebugInfo<'a> {
    pub fn index(sections: &'a Sections<'_>) -> Result<Self> {
        let mut info = Self {
            tree: Tree::parse(sections)?,
            ..Self::default()
        };
        let mut functions = FxHashMap::default();
        for (index, node) in info.tree.nodes.iter().enumerate() {
            if node.tag != dw::DW_TAG_subprogram || !node.has_code {
                continue;
            }
            let name = info
                .inherited(node, |node| node.linkage_name)
                .or_else(|| info.inherited(node, |node| node.name));
            if let Some(name) = name {
                functions.entry(info.text(name)?).or_insert(index);
            }
        }
        info.functions = functions;
        Ok(info)
    }

    /// Each parameter with its name, type and members. `None` unless the function `symbol` is
    /// described with `count` parameters.
    pub fn parameters(&self, symbol: &str, count: usize) -> Result<Option<Vec<Member>>> {
        let Some(function) = self
            .functions
            .get(symbol)
            .and_then(|&index| self.tree.nodes.get(index))
        else {
            return Ok(None);
        };
        // The copy that has code may have lost the parameters that it does not use.
        let Some(function) = self
            .lineage(function)
            .find(|node| node.children.len() == count)
        else {
            return Ok(None);
        };
        self.members_in_query.set(0);
        let parameters = self
            .tree
            .children(function)
            .map(|node| self.parameter(node));
        Ok(Some(parameters.collect::<Result<_>>()?))
    }

    fn parameter(&self, node: &Node<'a>) -> Result<Member> {
        let name = match self.inherited(node, |node| node.name) {
            Some(name) => Some(self.text(name)?.into_owned()),
            None => None,
        };
        let type_offset = self
            .inherited(node, |node| node.target)
            .ok_or_else(|| Error::damaged("a parameter has no type"))?;
        Ok(Member {
            name,
            ..self.parameter_type(type_offset)?
        })
    }

    fn parameter_type(&self, offset: usize) -> Result<Member> {
        if let Some(known) = self.parameter_types.borrow().get(&offset) {
            self.count_members(known.members)?;
            self.count_name_bytes(known.name_bytes)?;
            return Ok(known.member.clone());
        }
        let members_before = self.members_made.get();
        let name_bytes_before = self.name_bytes.get();
        let member = self.member_of_type(self.tree.at(offset)?, 0)?;
        let expanded = ExpandedType {
            member: member.clone(),
            members: self.members_made.get() - members_before,
            name_bytes: self.name_bytes.get() - name_bytes_before,
        };
        self.parameter_types.borrow_mut().insert(offset, expanded);
        Ok(member)
    }

    /// The entry, then those that `DW_AT_abstract_origin` or `DW_AT_specification` leads to.
    fn lineage<'t>(&'t self, node: &'t Node<'a>) -> impl Iterator<Item = &'t Node<'a>> {
        std::iter::successors(Some(node), |node| self.tree.at(node.origin?).ok())
            .take(limits::TYPE_DEPTH.most as usize)
    }

    fn inherited<T>(
        &self,
        node: &Node<'a>,
        attribute: impl Fn(&Node<'a>) -> Option<T>,
    ) -> Option<T> {
        self.lineage(node).find_map(attribute)
    }

    /// The type that an entry refers to. `None` is `void`.
    fn target(&self, node: &Node<'_>) -> Result<Option<&Node<'a>>> {
        node.target.map(|offset| self.tree.at(offset)).transpose()
    }

    fn text(&self, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
        let text = text_until_nul(bytes);
        self.count_name(&text)?;
        Ok(text)
    }

    fn count_name(&self, name: &str) -> Result<()> {
        let length = name.len() as u64;
        let total = self.count_name_bytes(length.max(LEAST_NAME_COST));
        limits::NAME_BYTES.check(length)?;
        total
    }

    fn count_name_bytes(&self, count: u64) -> Result<()> {
        self.name_bytes.update(|bytes| bytes.saturating_add(count));
        limits::SYMBOL_NAME_BYTES.check(self.name_bytes.get())
    }

    fn count_members(&self, count: u64) -> Result<()> {
        self.members_made.update(|made| made + count);
        self.members_in_query.update(|made| made + count);
        limits::PARAMETER_MEMBERS.check(self.members_in_query.get())?;
        limits::EXPANDED_MEMBERS.check(self.members_made.get())
    }
}
