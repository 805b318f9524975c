//! Finding a member by its name or by one of its bytes, in any element of any array.

use std::ops::Range;

use itertools::Itertools;

use super::trail::{Trail, by_vector};
use super::{ByteMap, Extent, Field, Place};
use crate::bytes::{Error, Result};
use crate::text::counted;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found {
    /// An index into the map's `fields`.
    pub field: usize,
    /// In full, with every index. Members that share the byte are all named.
    pub name: String,
    /// The byte that was asked for, or else the member's first.
    pub offset: u64,
    /// How far into the member that byte lies.
    pub inside: u64,
}

/// How closely a typed name must agree.
#[derive(Clone, Copy)]
struct Rule {
    ignores_case: bool,
    /// The name may leave out the members around it.
    at_any_depth: bool,
}

const EXACT: Rule = Rule {
    ignores_case: false,
    at_any_depth: false,
};

impl ByteMap {
    /// Finds a member by its exact name, or an offset in any notation, or else the nearest name.
    pub fn look_up(&self, text: &str) -> Result<Found> {
        let name = compact(text);
        let place = Place::parse(text);
        // An array that is called `c` is indexed just as a bank is.
        if place.is_none_or(|place| place.bank.is_some())
            && let Some(found) = self.by_name(&name, EXACT)
            && (found.is_ok() || place.is_none())
        {
            return found;
        }
        match place {
            Some(place) => self.by_place(place),
            None => self.by_similar_name(&name),
        }
    }

    fn by_place(&self, place: Place) -> Result<Found> {
        let offset = self.offset_of(place)?;
        let is_within = self.tail_stride.is_some() || self.size.is_none_or(|size| offset < size);
        let mut holders = Vec::new();
        self.add_holders(self.outermost(), offset, &Trail::default(), &mut holders);
        if holders.iter().any(|found| !self.is_gap(found)) {
            holders.retain(|found| !self.is_gap(found));
        } else if !is_within {
            holders.clear();
        }
        let name = holders.iter().map(|found| &found.name).unique().join(", ");
        match holders.into_iter().next() {
            Some(first) => Ok(Found { name, ..first }),
            None => self
                .by_cell(offset)
                .ok_or_else(|| Error::usage("past the end")),
        }
    }

    /// Adds each innermost field that holds the byte.
    fn add_holders(&self, fields: Range<usize>, byte: u64, outer: &Trail, found: &mut Vec<Found>) {
        for (index, field) in self.siblings(fields) {
            let Some(start) = field.offset else { continue };
            let Some(extent) = &field.extent else {
                continue;
            };
            let Some(distance) = byte.checked_sub(start.saturating_add(outer.shift)) else {
                continue;
            };
            let mut trail = outer.to(field);
            let Some(inside) = trail.enter_element_at(extent, distance) else {
                continue;
            };
            let earlier = found.len();
            self.add_holders(self.members_of(index), byte, &trail, found);
            if found.len() == earlier && inside < extent.element_size {
                found.push(Found {
                    field: index,
                    name: self.name_of(index, trail),
                    offset: byte,
                    inside,
                });
            }
        }
    }

    /// For links that hold no extents, whose cells name what they can.
    fn by_cell(&self, offset: u64) -> Option<Found> {
        let cells = self.cells.iter();
        let holders = cells.filter(|cell| (cell.offset..cell.end()).contains(&offset));
        let cell = holders.min_by_key(|cell| (cell.role.is_gap(), cell.size))?;
        Some(Found {
            field: cell.field,
            name: cell.label.clone(),
            offset,
            inside: offset - cell.offset,
        })
    }

    fn by_similar_name(&self, name: &str) -> Result<Found> {
        let rules = [(true, false), (false, true), (true, true)];
        let mut rules = rules.into_iter().map(|(ignores_case, at_any_depth)| Rule {
            ignores_case,
            at_any_depth,
        });
        let by_rule = rules.find_map(|rule| self.by_name(name, rule));
        // A shader writes the name of the block before that of its member.
        let within_block = || {
            let (block, member) = name.split_once('.')?;
            let is_member = self.by_name(block, EXACT).is_some();
            self.by_name(member, EXACT).filter(|_| !is_member)
        };
        by_rule
            .or_else(within_block)
            .or_else(|| self.by_label(name).map(Ok))
            .unwrap_or_else(|| Err(Error::usage("neither an offset nor a member's name")))
    }

    /// The cell with the shortest label that holds the text.
    fn by_label(&self, text: &str) -> Option<Found> {
        let text = text.to_lowercase();
        let data = self.cells.iter().filter(|cell| !cell.role.is_gap());
        let holders = data.filter(|cell| compact(&cell.label).to_lowercase().contains(&text));
        let cell = holders.min_by_key(|cell| cell.label.len())?;
        Some(Found {
            field: cell.field,
            name: cell.label.clone(),
            offset: cell.offset,
            inside: 0,
        })
    }

    /// `None` if no member has the name. An error if one has, but not the element.
    fn by_name(&self, name: &str, rule: Rule) -> Option<Result<Found>> {
        let found = self.follow(self.outermost(), name, &Trail::default(), rule)?;
        Some(found.and_then(|(index, trail)| self.found_by_name(index, trail)))
    }

    fn found_by_name(&self, index: usize, trail: Trail) -> Result<Found> {
        let start = self.fields.get(index).and_then(|field| field.offset);
        let start = start.ok_or_else(|| Error::usage("this argument takes no bytes here"))?;
        Ok(Found {
            field: index,
            offset: start.saturating_add(trail.shift),
            name: self.name_of(index, trail),
            inside: 0,
        })
    }

    /// A struct's own members come before inherited ones, and those before any that lie deeper.
    fn follow(
        &self,
        fields: Range<usize>,
        name: &str,
        outer: &Trail,
        rule: Rule,
    ) -> Option<Result<(usize, Trail)>> {
        let members = || {
            let siblings = self.siblings(fields.clone());
            siblings.filter(|(_, field)| !field.role.is_gap())
        };
        let own = |(index, field): (usize, &Field)| {
            let rest = after_name(name, field, rule)?;
            self.follow_from(index, rest, outer.to(field), rule)
        };
        let within = |(index, field): (usize, &Field)| {
            let mut trail = outer.to(field);
            trail.enter_first_element(field);
            self.follow(self.members_of(index), name, &trail, rule)
        };
        let is_unwritten = |(_, field): &(usize, &Field)| field.is_unwritten();
        let mut deeper = members().filter(|member| rule.at_any_depth && !is_unwritten(member));
        members()
            .find_map(own)
            .or_else(|| members().filter(is_unwritten).find_map(within))
            .or_else(|| deeper.find_map(within))
    }

    /// Follows what is typed after the name of a field: its indices, and then one of its members.
    fn follow_from(
        &self,
        index: usize,
        mut rest: &str,
        mut trail: Trail,
        rule: Rule,
    ) -> Option<Result<(usize, Trail)>> {
        let extent = self.fields.get(index)?.extent.as_ref();
        for level in extent.into_iter().flat_map(Extent::levels) {
            if let Some(respelled) = by_vector(rest, level) {
                let (vector, component) = level.take_index(&respelled)?;
                level.length.filter(|&vectors| vector < vectors)?;
                trail.enter(level, vector);
                trail.enter_component(extent?, component)?;
                return Some(Ok((index, trail)));
            }
            let Some((element, after)) = level.take_index(rest) else {
                if rest.starts_with('.') {
                    trail.enter(level, 0);
                }
                continue;
            };
            if let Some(length) = level.length.filter(|&length| element >= length) {
                let elements = counted(length, level.vector.unwrap_or("element"));
                return Some(Err(Error::usage(format!("{} has {elements}", trail.name))));
            }
            trail.enter(level, element);
            rest = after;
        }
        let is_component =
            extent.is_some_and(|extent| trail.enter_component(extent, rest).is_some());
        if rest.is_empty() || is_component {
            return Some(Ok((index, trail)));
        }
        let rule = Rule {
            at_any_depth: false,
            ..rule
        };
        let member = rest.strip_prefix('.')?;
        self.follow(self.members_of(index), member, &trail, rule)
    }

    /// The source's name, unless that means another member, as when a class hides one of its
    /// base's.
    fn name_of(&self, index: usize, trail: Trail) -> String {
        let Some(field) = self.fields.get(index) else {
            return trail.long_name;
        };
        if field.role.is_gap() {
            return field.name.clone();
        }
        let is_meant = || {
            let name = compact(&trail.name);
            let meant = self.follow(self.outermost(), &name, &Trail::default(), EXACT);
            matches!(meant, Some(Ok((meant, _))) if meant == index)
        };
        if trail.name == trail.long_name || is_meant() {
            trail.name
        } else {
            trail.long_name
        }
    }

    fn is_gap(&self, found: &Found) -> bool {
        let field = self.fields.get(found.field);
        field.is_some_and(|field| field.role.is_gap())
    }

    fn outermost(&self) -> Range<usize> {
        0..self.fields.len()
    }

    pub fn members_of(&self, field: usize) -> Range<usize> {
        field + 1..self.family(field).end
    }

    /// The outermost fields in the range.
    pub fn siblings(&self, range: Range<usize>) -> impl Iterator<Item = (usize, &Field)> {
        let fields = self.fields.get(range.clone()).unwrap_or_default();
        let depth = fields.first().map(|first| first.depth);
        range
            .zip(fields)
            .filter(move |(_, field)| Some(field.depth) == depth)
    }
}

/// What follows the field's name at the start of the text.
fn after_name<'t>(text: &'t str, field: &Field, rule: Rule) -> Option<&'t str> {
    let name = compact(&field.name);
    let (start, rest) = text.split_at_checked(name.len())?;
    let agrees = start == name || (rule.ignores_case && start.eq_ignore_ascii_case(&name));
    agrees.then_some(rest)
}

/// A name without its spaces, and without what ends a statement after it.
fn compact(name: &str) -> String {
    let name: String = name.split_whitespace().collect();
    name.trim_end_matches([',', ';']).replace("->", ".")
}
