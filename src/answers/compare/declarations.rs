//! Arguments, buffers and members that were added, removed, moved or resized.

use rustc_hash::FxHashMap;

use super::pair::stable_hash_of;
use super::{Change, ChangeKind, Effect, Side, Sides};
use crate::answers::outline::{Declaration, Facts, Outline, TypeClass};
use crate::model::demangle::Demangled;

/// The indices that lead to a declaration: its own in the outermost list, then those of members.
pub type Trail = Vec<usize>;

/// What differs in one list of arguments, one buffer or one variable.
pub struct Differences {
    kind: ChangeKind,
    /// Whether both sides spell type names alike.
    has_like_types: bool,
    pub changes: Vec<Change>,
    /// The declarations that the changes are about.
    pub changed: Sides<Vec<Trail>>,
    /// The declarations that are being compared.
    trails: Sides<Trail>,
}

/// A buffer or variable that changed, with its index in each list that has it.
pub struct ChangedBuffer {
    pub title: String,
    pub indices: Sides<Option<usize>>,
    pub differences: Differences,
}

pub fn arguments(outlines: Sides<&Outline>) -> Differences {
    let mut found = Differences::new(ChangeKind::Arguments);
    found.has_like_types = outlines.old.names_from == outlines.new.names_from;
    let title = |index, name: Option<&str>| match name {
        Some(name) => format!("argument {index} ({name})"),
        None => format!("argument {index}"),
    };
    found.list(&outlines.old.args, &outlines.new.args, &title);
    found
}

pub fn buffers(old: &[Declaration], new: &[Declaration]) -> Vec<ChangedBuffer> {
    let compare = |pair: Matched<'_>| {
        let facts = &pair.either().declaration.facts;
        let title = facts.name.as_ref().or(facts.shape.as_ref());
        let title = title.cloned().unwrap_or_default();
        let mut found = Differences::new(ChangeKind::Buffers);
        found.pair(pair, &title);
        found.of_buffer(pair, title)
    };
    let pairs = matched(old, new, |_, facts| facts.shape.clone());
    pairs.into_iter().filter_map(compare).collect()
}

pub fn variables(old: &[Declaration], new: &[Declaration]) -> Vec<ChangedBuffer> {
    if old == new {
        return Vec::new();
    }
    let compare = |pair: Matched<'_>| {
        let mut found = Differences::new(ChangeKind::Buffers);
        found.pair(pair, "variable");
        // Variables are found by name, so one more harms no caller.
        if let Matched::Added(_) = pair {
            let added = Change::said(ChangeKind::Gained, Effect::Neutral, "variable added");
            found.changes = vec![added];
        }
        let name = pair.either().declaration.facts.name.clone();
        found.of_buffer(pair, name.unwrap_or_default())
    };
    let stable_name = |_, facts: &Facts| {
        let name = facts.name.as_deref()?;
        let demangled = Demangled::of(name);
        Some(stable_hash_of(
            demangled.as_ref().map_or(name, |name| &name.signature),
        ))
    };
    let pairs = matched(old, new, stable_name);
    pairs.into_iter().filter_map(compare).collect()
}

/// A declaration with its position in its list.
#[derive(Clone, Copy)]
struct Numbered<'a> {
    index: usize,
    declaration: &'a Declaration,
}

#[derive(Clone, Copy)]
enum Matched<'a> {
    Added(Numbered<'a>),
    Removed(Numbered<'a>),
    Both(Numbered<'a>, Numbered<'a>),
}

impl<'a> Matched<'a> {
    /// The new declaration, or the old one if it was removed.
    fn either(self) -> Numbered<'a> {
        match self {
            Self::Added(numbered) | Self::Removed(numbered) | Self::Both(_, numbered) => numbered,
        }
    }

    fn indices(self) -> Sides<Option<usize>> {
        let (old, new) = match self {
            Self::Added(new) => (None, Some(new.index)),
            Self::Removed(old) => (Some(old.index), None),
            Self::Both(old, new) => (Some(old.index), Some(new.index)),
        };
        Sides { old, new }
    }
}

/// Pairs by name and place, then by name, then by place alone: a new name in the same place is no
/// change of layout.
fn matched<'a, P: std::hash::Hash + Eq>(
    old: &'a [Declaration],
    new: &'a [Declaration],
    place: impl Fn(usize, &Facts) -> Option<P>,
) -> Vec<Matched<'a>> {
    #[derive(Clone, Copy)]
    enum By {
        NameAndPlace,
        Name,
        Place,
    }
    // For each new declaration, the index of its old one.
    let mut partners = vec![None; new.len()];
    let mut is_taken = vec![false; old.len()];
    for by in [By::NameAndPlace, By::Name, By::Place] {
        let key = |index: usize, facts: &'a Facts| {
            let name = facts.name.as_deref();
            Some(match by {
                By::NameAndPlace => (Some(name?), Some(place(index, facts)?)),
                By::Name => (Some(name?), None),
                By::Place => (None, Some(place(index, facts)?)),
            })
        };
        // Filled backwards, so that the first of several equal keys stays.
        let mut free = FxHashMap::default();
        for (index, declaration) in old.iter().enumerate().rev() {
            if !is_taken[index]
                && let Some(key) = key(index, &declaration.facts)
            {
                free.insert(key, index);
            }
        }
        for (index, declaration) in new.iter().enumerate() {
            if partners[index].is_none()
                && let Some(key) = key(index, &declaration.facts)
                && let Some(partner) = free.remove(&key)
            {
                partners[index] = Some(partner);
                is_taken[partner] = true;
            }
        }
    }
    let numbered = |list: &'a [Declaration], index: usize| Numbered {
        index,
        declaration: &list[index],
    };
    let removed = (0..old.len()).filter(|&index| !is_taken[index]);
    let mut matches: Vec<_> = removed
        .map(|index| Matched::Removed(numbered(old, index)))
        .collect();
    for (index, partner) in partners.into_iter().enumerate() {
        matches.push(match partner {
            Some(partner) => Matched::Both(numbered(old, partner), numbered(new, index)),
            None => Matched::Added(numbered(new, index)),
        });
    }
    matches
}

impl Differences {
    fn new(kind: ChangeKind) -> Self {
        Self {
            kind,
            has_like_types: false,
            changes: Vec::new(),
            changed: Sides::default(),
            trails: Sides::default(),
        }
    }

    fn of_buffer(self, pair: Matched<'_>, title: String) -> Option<ChangedBuffer> {
        (!self.changes.is_empty()).then(|| ChangedBuffer {
            title,
            indices: pair.indices(),
            differences: self,
        })
    }

    fn list(
        &mut self,
        old: &[Declaration],
        new: &[Declaration],
        title: &dyn Fn(usize, Option<&str>) -> String,
    ) {
        if old == new {
            return;
        }
        for pair in matched(old, new, |index, _| Some(index)) {
            let Numbered { index, declaration } = pair.either();
            let facts = &declaration.facts;
            let title = title(index, facts.name.as_deref());
            let outer = self.trails.clone();
            for side in Side::BOTH {
                match pair.indices()[side] {
                    Some(index) => self.trails[side].push(index),
                    None => self.trails[side].clear(),
                }
            }
            // Where the driver places arguments, their order is all that there is.
            if let Matched::Both(before, _) = pair
                && before.index != index
                && facts.offset.is_none()
            {
                self.report_regression(format!("{title} moved from position {}", before.index));
            }
            self.pair(pair, &title);
            self.trails = outer;
        }
    }

    fn pair(&mut self, pair: Matched<'_>, title: &str) {
        match pair {
            Matched::Added(added) => match added.declaration.facts.offset {
                Some(offset) => self.report_regression(format!("{title} added at {offset:#x}")),
                None => self.report_regression(format!("{title} added")),
            },
            Matched::Removed(_) => self.report_regression(format!("{title} removed")),
            Matched::Both(old, new) => self.compare(old.declaration, new.declaration, title),
        }
    }

    fn compare(&mut self, old: &Declaration, new: &Declaration, title: &str) {
        let parts = self.describe(&old.facts, &new.facts);
        if !parts.is_empty() {
            self.report_regression(format!("{title} {}", parts.join(" and ")));
        } else if self.has_like_types
            && let Some((old, new)) = differing(&old.facts.type_name, &new.facts.type_name)
        {
            // Only a typedef, a qualifier or a struct's name changed: the bytes are the same.
            let text = format!("{title} was {old} and is {new}");
            self.report(Effect::Neutral, text);
        }
        // A build without debug information records no members.
        if !old.members.is_empty() && !new.members.is_empty() {
            self.list(&old.members, &new.members, &|index, name| match name {
                Some(name) => format!("{title}.{name}"),
                None => format!("{title}, member {index}"),
            });
        }
    }

    fn describe(&self, old: &Facts, new: &Facts) -> Vec<String> {
        let could_be = |vague: &TypeClass, exact: &TypeClass| {
            *vague == TypeClass::Value && matches!(exact, TypeClass::Integer | TypeClass::Float)
        };
        let mut parts = Vec::new();
        if let Some((old, new)) = differing(&old.offset, &new.offset) {
            parts.push(format!("moved from {old:#x} to {new:#x}"));
        }
        if let Some((old, new)) = differing(&old.size, &new.size) {
            parts.push(format!("resized from {old} to {new} bytes"));
        }
        if let Some((old_class, new_class)) = differing(&old.class, &new.class)
            && !could_be(old_class, new_class)
            && !could_be(new_class, old_class)
        {
            parts.push(match differing(&old.type_name, &new.type_name) {
                Some((old, new)) => format!("changed from {old} to {new}"),
                None => format!("changed from {old_class} to {new_class}"),
            });
        }
        if let Some((old, new)) = differing(&old.shape, &new.shape) {
            let old = if old.is_empty() { "plain" } else { old };
            let new = if new.is_empty() { "plain" } else { new };
            parts.push(format!("changed from {old} to {new}"));
        }
        if let Some((old, new)) = differing(&old.pointee_stride, &new.pointee_stride) {
            parts.push(format!("changed its stride from {old} to {new}"));
        }
        parts
    }

    fn report_regression(&mut self, text: String) {
        self.report(Effect::Worse, text);
    }

    fn report(&mut self, effect: Effect, text: String) {
        self.changes.push(Change::said(self.kind, effect, text));
        for side in Side::BOTH {
            if !self.trails[side].is_empty() {
                self.changed[side].push(self.trails[side].clone());
            }
        }
    }
}

/// Both values, if both are recorded and they differ.
fn differing<'a, T: PartialEq>(old: &'a Option<T>, new: &'a Option<T>) -> Option<(&'a T, &'a T)> {
    old.as_ref()
        .zip(new.as_ref())
        .filter(|(old, new)| old != new)
}
