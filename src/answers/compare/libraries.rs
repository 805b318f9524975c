//! Which file of the new build stands for which file of the old.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::Numbers;
use super::{Builds, Side, Sides};
use crate::answers::catalog::ModuleEntry;
use crate::model::StepKind;

/// Where a module lies, in numbers that mean the same on both sides.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Home {
    pub path: usize,
    /// Without its folders, which often hold a version or a hash.
    pub file_name: usize,
    /// A path that both builds have, or else all the remaining files of one name.
    pub library: usize,
}

pub struct Libraries {
    /// One for each module.
    pub homes: Sides<Vec<Home>>,
    /// Whether either build has its code in more than one file.
    pub has_several_files: bool,
}

impl Libraries {
    pub fn of(builds: Builds<'_>) -> Self {
        let modules = Sides::from_fn(|side| builds.catalog(side).modules());
        let paths =
            Sides::from_fn(|side| modules[side].iter().map(file_of).collect::<FxHashSet<_>>());
        let has_several_files = paths.old.len() > 1 || paths.new.len() > 1;
        let former_names = former_names(modules);
        let mut path_numbers = Numbers::default();
        let mut name_numbers = Numbers::default();
        let mut library_numbers = Numbers::default();
        let mut home = |entry, side: Side| {
            let path = file_of(entry);
            let is_shared = paths[side.other()].contains(&path);
            let name = if has_several_files {
                base_name(entry)
            } else {
                ""
            };
            let file_name = name_numbers.of(former_names.get(name).copied().unwrap_or(name));
            let path = path_numbers.of(path);
            Home {
                path,
                file_name,
                library: library_numbers.of((is_shared.then_some(path), file_name)),
            }
        };
        let homes = Sides::from_fn(|side| {
            let entries = modules[side].iter();
            entries.map(|entry| home(entry, side)).collect()
        });
        Self {
            homes,
            has_several_files,
        }
    }
}

/// For each file that only changed the numbers in its name, as `libgemm.so.2` does, its old name.
/// Shaders are left out, since `pass1.spv` is not an earlier `pass2.spv`.
fn former_names(modules: Sides<&[ModuleEntry]>) -> FxHashMap<&str, &str> {
    let names = Sides::from_fn(|side| {
        let with_target = modules[side].iter().filter(|entry| entry.variant.is_some());
        with_target.map(base_name).collect::<FxHashSet<_>>()
    });
    let by_letters = Sides::from_fn(|side| {
        let own = names[side].difference(&names[side.other()]).copied();
        own.into_group_map_by(|name| {
            name.replace(|sign: char| sign.is_numeric() || sign == '.', "")
        })
    });
    let mut former = FxHashMap::default();
    for (letters, new_names) in &by_letters.new {
        if let [new] = new_names[..]
            && let Some(&[old]) = by_letters.old.get(letters).map(Vec::as_slice)
        {
            former.insert(new, old);
        }
    }
    former
}

fn base_name(entry: &ModuleEntry) -> &str {
    let innermost = file_of(entry).pop().unwrap_or_default();
    innermost.rsplit('/').next().unwrap_or_default()
}

/// The module's file or archive member, without the input's own folder, which is named differently
/// on each side.
pub fn file_of(entry: &ModuleEntry) -> Vec<&str> {
    let names = entry.module.path.iter().filter_map(|step| match step.kind {
        StepKind::File => Some(
            step.name
                .split_once('/')
                .map_or(step.name.as_str(), |(_, inside)| inside),
        ),
        StepKind::Member => Some(&step.name),
        _ => None,
    });
    names.collect()
}
