//! Telling the instances of a template that were renamed from those that were lost.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::matching::{Candidate, take_pairs};
use super::pair::{Pairing, Shortfall};
use super::{Bond, Builds, Side, Sides};
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::naming::{TemplateName, version_in};

const BRACKETS_AND_COMMA: [char; 5] = ['<', '>', '(', ')', ','];

/// A template of one library, as both builds know it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Family<'a> {
    library: usize,
    function: &'a str,
    namespace: &'a str,
}

impl<'a> Family<'a> {
    pub fn of(catalog: &'a Catalog, kernel: KernelId, library: usize) -> Self {
        let TemplateName {
            function,
            namespace,
            ..
        } = catalog.template_of(kernel);
        // A library that puts its version into its names also moves them among its inner
        // namespaces.
        let namespace = match version_in(catalog.name_of(kernel).short()) {
            Some(_) => namespace.split("::").next().unwrap_or_default(),
            None => namespace,
        };
        Self {
            library,
            function,
            namespace,
        }
    }
}

/// A name that only one build of the library has, with its kernels for each target.
struct Instance<'a> {
    name: &'a str,
    kernels: Vec<Candidate>,
}

type Instances<'a> = Sides<Vec<Instance<'a>>>;

/// Sorts every unpaired kernel into `pairing`.
pub fn trace(
    builds: Builds<'_>,
    all: &Sides<Vec<Candidate>>,
    mut unpaired: Sides<Vec<Candidate>>,
    pairing: &mut Pairing,
) {
    if unpaired.old.is_empty() || unpaired.new.is_empty() {
        return leave_unpaired(unpaired, pairing);
    }
    let name_in_library = |own: &Candidate| (own.home.library, own.stable_name);
    let names = Sides::from_fn(|side| all[side].iter().map(name_in_library).collect());
    let names: Sides<FxHashSet<_>> = names;
    let is_kept = |side: Side, own: &Candidate| names[side.other()].contains(&name_in_library(own));
    let family =
        |side, own: &Candidate| Family::of(builds.catalog(side), own.kernel, own.home.library);
    let kept = all.old.iter().filter(|own| is_kept(Side::Old, own));
    let with_kept_names: FxHashSet<_> = kept
        .unique_by(|own| name_in_library(own))
        .map(|own| family(Side::Old, own))
        .collect();

    let mut families: IndexMap<_, Instances<'_>> = IndexMap::new();
    for side in Side::BOTH {
        let mut by_name: IndexMap<_, Vec<_>> = IndexMap::new();
        for own in unpaired[side].extract_if(.., |own| !is_kept(side, own)) {
            by_name.entry(name_in_library(&own)).or_default().push(own);
        }
        for kernels in by_name.into_values() {
            let instances = families.entry(family(side, &kernels[0])).or_default();
            let name = builds.catalog(side).name_of(kernels[0].kernel).short();
            instances[side].push(Instance { name, kernels });
        }
    }
    leave_unpaired(unpaired, pairing);
    for (family, instances) in families {
        trace_family(
            builds,
            instances,
            with_kept_names.contains(&family),
            pairing,
        );
    }
}

fn trace_family(
    builds: Builds<'_>,
    instances: Instances<'_>,
    keeps_names: bool,
    out: &mut Pairing,
) {
    let names = Sides::from_fn(|side| instances[side].iter().map(|own| own.name).collect_vec());
    let is_renamed = has_another_version(&names) || (!keeps_names && has_another_form(&names));
    let (links, bond) = match (is_renamed, names.old.len(), names.new.len()) {
        (true, ..) => (links(&names), Bond::Renamed),
        (false, 1, 1) => (vec![Sides { old: 0, new: 0 }], Bond::Substitute),
        (false, ..) => (namesakes(&names), Bond::Substitute),
    };
    let mut kernels = instances.map(|all| all.into_iter().map(|own| own.kernels).collect_vec());
    for link in links {
        let mut linked = Sides::from_fn(|side| std::mem::take(&mut kernels[side][link[side]]));
        out.add(
            take_pairs(builds, &mut linked, |own| Some(own.context)),
            bond,
        );
        leave_unpaired(linked, out);
    }
    let mut rest = kernels.map(|instances| instances.concat());
    if is_renamed {
        take_untraced(&mut rest, out);
    }
    leave_unpaired(rest, out);
}

fn leave_unpaired(candidates: Sides<Vec<Candidate>>, pairing: &mut Pairing) {
    for side in Side::BOTH {
        pairing.unpaired[side].extend(candidates[side].iter().map(|own| own.kernel));
    }
}

/// An old instance may be any of the new ones for its target. Only their number can show a loss.
fn take_untraced(rest: &mut Sides<Vec<Candidate>>, pairing: &mut Pairing) {
    let counts = Sides::from_fn(|side| {
        let distinct = rest[side].iter().map(|own| (own.context, own.stable_name));
        distinct.unique().counts_by(|(context, _)| context)
    });
    let mut shortfalls: IndexMap<_, Vec<_>> = IndexMap::new();
    for own in rest
        .old
        .extract_if(.., |own| counts.new.contains_key(&own.context))
    {
        pairing.untraced.push(own.kernel);
        let instances = Sides::from_fn(|side| counts[side][&own.context]);
        if instances.new < instances.old {
            shortfalls.entry(instances).or_default().push(own.kernel);
        }
    }
    for (instances, untraced) in shortfalls {
        pairing.shortfalls.push(Shortfall {
            untraced,
            instances,
        });
    }
}

/// No caller can have relied on a name that holds a version which is gone.
fn has_another_version(names: &Sides<Vec<&str>>) -> bool {
    let versions: Sides<FxHashSet<_>> =
        Sides::from_fn(|side| names[side].iter().map(|name| version_in(name)).collect());
    !names.old.is_empty() && !names.new.is_empty() && versions.old.is_disjoint(&versions.new)
}

/// Whether the template itself has changed, so that no name could stay: it takes another number of
/// arguments, or a class template that all instances used is gone. One instance cannot show that.
fn has_another_form(names: &Sides<Vec<&str>>) -> bool {
    if names.old.len() < 2 || names.new.is_empty() {
        return false;
    }
    let counts: Sides<FxHashSet<_>> =
        Sides::from_fn(|side| names[side].iter().map(|name| separators(name)).collect());
    let is_gone = |class: &str| {
        let uses = |name: &&str| name.contains(class);
        names.old.iter().all(uses) && !names.new.iter().any(uses)
    };
    let parts = names.old[0].split_inclusive(BRACKETS_AND_COMMA);
    let mut classes = parts.filter(|part| part.ends_with('<')).map(unqualified);
    counts.old.is_disjoint(&counts.new) || classes.any(is_gone)
}

/// The number of commas between the template's own arguments.
fn separators(name: &str) -> usize {
    let mut depth = 0;
    let is_separator = |&letter: &u8| {
        match letter {
            b'<' | b'(' => depth += 1,
            b'>' | b')' => depth -= 1,
            _ => {}
        }
        letter == b',' && depth == 1
    };
    name.bytes().filter(is_separator).count()
}

fn unqualified(term: &str) -> &str {
    term.rsplit("::").next().unwrap_or(term).trim()
}

/// Links the instances that kept their name, and so changed only in their parameters. Of overloads
/// it is not known which became which.
fn namesakes(names: &Sides<Vec<&str>>) -> Vec<Sides<usize>> {
    let mut by_name: FxHashMap<_, Sides<Vec<usize>>> = FxHashMap::default();
    for side in Side::BOTH {
        for (index, name) in names[side].iter().enumerate() {
            by_name.entry(name).or_default()[side].push(index);
        }
    }
    one_to_one(by_name.into_values())
}

/// The sets of alike instances that have one on each side.
fn one_to_one(sets: impl Iterator<Item = Sides<Vec<usize>>>) -> Vec<Sides<usize>> {
    sets.filter(|alike| alike.old.len() == 1 && alike.new.len() == 1)
        .map(|alike| alike.map(|indices| indices[0]))
        .sorted_by_key(|link| link.old)
        .collect()
}

/// Links two names if the types and values that set them apart from their siblings are the same,
/// and no other name has just those.
fn links(names: &Sides<Vec<&str>>) -> Vec<Sides<usize>> {
    let terms = Sides::from_fn(|side| names[side].iter().map(|name| terms_of(name)).collect_vec());
    let holders = Sides::from_fn(|side| terms[side].iter().flatten().copied().counts());
    // A term that all of one side's names have, and all or none of the other's, sets nothing apart.
    let is_telling = |term: &&str| {
        let varies = |side: Side| {
            holders[side]
                .get(term)
                .is_some_and(|&count| count < names[side].len())
        };
        Side::BOTH.into_iter().any(varies)
    };
    let mut by_terms: FxHashMap<_, Sides<Vec<usize>>> = FxHashMap::default();
    for side in Side::BOTH {
        for (index, own) in terms[side].iter().enumerate() {
            let telling = own.iter().copied().filter(is_telling).collect_vec();
            by_terms.entry(telling).or_default()[side].push(index);
        }
    }
    // Having nothing in common is no evidence, unless there is no other choice.
    let is_only_choice = names.old.len() == 1 && names.new.len() == 1;
    by_terms.retain(|telling, _| is_only_choice || !telling.is_empty());
    one_to_one(by_terms.into_values())
}

/// The types and values in a name, each once and without its namespace.
fn terms_of(name: &str) -> Vec<&str> {
    let terms = name.split(BRACKETS_AND_COMMA).map(unqualified);
    terms.unique().collect()
}
