//! Finding each kernel's counterpart in the other build.

use std::hash::Hash;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Builds;
use crate::catalog::{Catalog, KernelId, ModuleEntry};
use crate::model::StepKind;

/// Each list is in file order.
pub struct Pairing {
    pub pairs: Vec<(KernelId, KernelId)>,
    pub lost: Vec<KernelId>,
    pub gained: Vec<KernelId>,
    /// Further copies of a kernel that the same file still has, or already had, for that target.
    pub fewer: Vec<KernelId>,
    pub more: Vec<KernelId>,
    pub shares_a_name: bool,
}

/// A kernel in numbers that mean the same on both sides.
#[derive(Clone, Copy)]
struct Keyed {
    kernel: KernelId,
    /// The name, and the stage with the module's target and label.
    identity: (usize, usize),
    file: usize,
    /// A hash of its numbers and its outline.
    content: u64,
    has_target: bool,
}

pub fn pair(builds: Builds<'_>) -> Pairing {
    let (mut names, mut kinds, mut files) = (Numbers::default(), Numbers::default(), Numbers::default());
    let [mut old, mut new] = [builds.old, builds.new].map(|catalog| {
        let name_numbers: Vec<_> = catalog.names().iter().map(|name| names.of(&*name.mangled)).collect();
        let mut keyed = Vec::with_capacity(catalog.kernels().len());
        for entry in catalog.file_order().into_iter().map(|module| &catalog.modules()[module]) {
            let (module, file) = (&entry.module, files.of(file_of(entry)));
            keyed.extend(entry.kernels.clone().map(|kernel| {
                let own = &catalog.kernels()[kernel];
                let kind =
                    kinds.of((&own.row.stage, &module.target, module.format, module.unlinked_copy, &module.label));
                let (identity, has_target) = ((name_numbers[own.name], kind), module.target.is_some());
                Keyed { kernel, identity, file, content: content(catalog, kernel), has_target }
            }));
        }
        keyed
    });
    let shares_a_name = names.0.len() < builds.old.names().len() + builds.new.names().len();
    let [old_places, new_places] =
        [&old, &new].map(|all| all.iter().map(|it| (it.identity, it.file)).collect::<FxHashSet<_>>());

    // From the surest sign to the weakest. Without a target, only its file tells one changed `main` from another.
    let mut pairs = take_pairs(&mut old, &mut new, |it| Some((it.identity, it.file, it.content)));
    pairs.extend(take_pairs(&mut old, &mut new, |it| Some((it.identity, it.file))));
    pairs.extend(take_pairs(&mut old, &mut new, |it| Some((it.identity, it.content))));
    pairs.extend(take_pairs(&mut old, &mut new, |it| (it.has_target || files.0.len() <= 2).then_some(it.identity)));

    let [(fewer, lost), (more, gained)] = [(old, new_places), (new, old_places)].map(|(unpaired, other)| {
        let (copies, alone): (Vec<_>, Vec<_>) =
            unpaired.iter().partition(|it| it.has_target && other.contains(&(it.identity, it.file)));
        let ids = |list: Vec<&Keyed>| list.iter().map(|it| it.kernel).collect::<Vec<_>>();
        (ids(copies), ids(alone))
    });
    Pairing { pairs, lost, gained, fewer, more, shares_a_name }
}

fn content(catalog: &Catalog, kernel: KernelId) -> u64 {
    std::hash::BuildHasher::hash_one(&FxBuildHasher, (&catalog.kernels()[kernel].row.values, catalog.outline(kernel)))
}

/// The module's file or archive member, without the input's own folder, which is named differently on each side.
fn file_of(entry: &ModuleEntry) -> Vec<&str> {
    let names = entry.module.path.iter().filter_map(|step| match step.kind {
        StepKind::File => Some(step.name.split_once('/').map_or(step.name.as_str(), |(_, inside)| inside)),
        StepKind::Member => Some(&step.name),
        _ => None,
    });
    names.collect()
}

/// Pairs kernels with equal keys in file order, and removes them from both lists.
fn take_pairs<K: Hash + Eq>(
    old: &mut Vec<Keyed>,
    new: &mut Vec<Keyed>,
    key: impl Fn(&Keyed) -> Option<K>,
) -> Vec<(KernelId, KernelId)> {
    // The first free old kernel of each key, and for each old kernel the next of its key.
    let (mut first, mut next) = (FxHashMap::default(), vec![None; old.len()]);
    for (index, key) in old.iter().enumerate().rev().filter_map(|(index, it)| Some((index, key(it)?))) {
        next[index] = first.insert(key, Some(index)).flatten();
    }
    let (mut pairs, mut is_paired) = (Vec::new(), vec![false; old.len()]);
    new.retain(|it| {
        let Some(free) = key(it).and_then(|key| first.get_mut(&key)) else { return true };
        let Some(partner) = *free else { return true };
        (*free, is_paired[partner]) = (next[partner], true);
        pairs.push((old[partner].kernel, it.kernel));
        false
    });
    let mut is_paired = is_paired.into_iter();
    old.retain(|_| is_paired.next() != Some(true));
    pairs
}

/// Gives equal values equal numbers.
struct Numbers<T>(FxHashMap<T, usize>);

impl<T> Default for Numbers<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Hash + Eq> Numbers<T> {
    fn of(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }
}
