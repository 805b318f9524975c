//! Which target of the new build stands for which target of the old, library by library.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::libraries::Libraries;
use super::{Builds, Side, Sides};
use crate::answers::catalog::{Catalog, Variant};
use crate::arch::gpu::Gpu;
use crate::model::Target;

/// An old target and a new one, whose kernels are compared. Mostly they are the same.
pub type TargetPair<'a> = Sides<&'a Variant>;

pub struct Targets<'a> {
    of_whole: Vec<TargetPair<'a>>,
    /// For each library that has some target in both builds.
    of_library: FxHashMap<usize, Vec<TargetPair<'a>>>,
}

impl<'a> Targets<'a> {
    pub fn of(builds: Builds<'a>, libraries: &Libraries) -> Self {
        let mut whole = Sides::<BTreeSet<_>>::default();
        let mut by_library: FxHashMap<_, Sides<BTreeSet<_>>> = FxHashMap::default();
        for side in Side::BOTH {
            let catalog = builds.catalog(side);
            for (module, home) in libraries.homes[side].iter().enumerate() {
                if let Some(variant) = linked_variant(catalog, module) {
                    whole[side].insert(variant);
                    by_library.entry(home.library).or_default()[side].insert(variant);
                }
            }
        }
        let of_library = by_library
            .into_iter()
            .map(|(library, variants)| (library, pair_variants(&variants)))
            .filter(|(_, pairs)| !pairs.is_empty())
            .collect();
        Self {
            of_whole: pair_variants(&whole),
            of_library,
        }
    }

    /// The pairs that the library's code for this target is in. With none, the library has lost or
    /// gained the target.
    pub fn pairs_of(&self, side: Side, library: usize, variant: &Variant) -> Vec<TargetPair<'a>> {
        let pairs = self.of_library.get(&library).unwrap_or(&self.of_whole);
        pairs_with(pairs, side, variant)
    }

    /// The pairs in which its kernels look for their counterparts. Those of a gained target may
    /// have come from a file that is gone. Those of a lost one are lost, whatever other files hold.
    pub fn searched_by(
        &self,
        side: Side,
        library: usize,
        variant: &Variant,
    ) -> Vec<TargetPair<'a>> {
        match self.pairs_of(side, library, variant) {
            own if own.is_empty() && side == Side::New => pairs_with(&self.of_whole, side, variant),
            own => own,
        }
    }
}

/// An unlinked copy never runs, so its target does not count.
pub fn linked_variant(catalog: &Catalog, module: usize) -> Option<&Variant> {
    let variant = &catalog.variants()[catalog.modules()[module].variant?];
    (!variant.unlinked_copy).then_some(variant)
}

fn pairs_with<'a>(pairs: &[TargetPair<'a>], side: Side, variant: &Variant) -> Vec<TargetPair<'a>> {
    let with_variant = pairs.iter().filter(|pair| pair[side] == variant);
    with_variant.copied().collect()
}

fn pair_variants<'a>(variants: &Sides<BTreeSet<&'a Variant>>) -> Vec<TargetPair<'a>> {
    let gained = variants
        .new
        .difference(&variants.old)
        .copied()
        .collect_vec();
    let mut pairs = Vec::new();
    for &old in &variants.old {
        let counterparts = if variants.new.contains(old) {
            vec![old]
        } else {
            successors(old, &gained)
        };
        pairs.extend(counterparts.into_iter().map(|new| Sides { old, new }));
    }
    pairs
}

/// The new build's other spellings of a target that is gone, or its generic target.
fn successors<'a>(old: &Variant, gained: &[&'a Variant]) -> Vec<&'a Variant> {
    let own = &old.target;
    let family = Gpu::of_target(own).map(|gpu| gpu.family);
    let is_like = |other: &Target| {
        let is_family = other.is_generic() && family == Some(other.processor());
        other.processor() == own.processor() || is_family
    };
    let alike = gained
        .iter()
        .copied()
        .filter(|other| other.format == old.format && is_like(&other.target))
        .collect_vec();
    if let Some(&wider) = alike.iter().find(|other| is_covered(own, &[other])) {
        return vec![wider];
    }
    let is_part = |other: &&Variant| {
        let modes = other.target.modes();
        other.target.processor() == own.processor()
            && modes.is_any_stated()
            && modes.agree(own.modes())
    };
    let parts = alike.iter().copied().filter(is_part).collect_vec();
    if parts.is_empty() {
        alike.into_iter().take(1).collect()
    } else {
        parts
    }
}

/// Whether code for these targets loads wherever code for `old` did, as that for `xnack+` and
/// `xnack-` together does.
pub fn is_covered(old: &Target, successors: &[&Variant]) -> bool {
    old.modes().completions().into_iter().all(|modes| {
        successors.iter().any(|Variant { target, .. }| {
            target.processor() == old.processor()
                && target.scope() <= old.scope()
                && target.modes().agree(modes)
        })
    })
}
