//! One round of pairing: kernels with equal keys pair, and among several the most alike.

use std::hash::Hash;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap;

use super::libraries::Home;
use super::{Builds, Side, Sides};
use crate::answers::catalog::KernelId;
use crate::answers::row::Column;

/// Of more namesakes than this, only neighbours in file order are weighed against each other.
const MOST_RIVALS: usize = 256;

/// A kernel in numbers that mean the same on both sides. It is a candidate once for each target
/// with which its own is compared.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub kernel: KernelId,
    /// The number of its mangled name.
    pub name: usize,
    /// A hash of its name without what changes from build to build.
    pub stable_name: u64,
    /// The number of all that must be equal besides the name: target, format, stage and label.
    pub context: usize,
    pub home: Home,
    /// A hash of its fingerprint, or else of its numbers and its outline.
    pub content: u64,
    pub has_target: bool,
    /// An application loads it by its file or symbol, whatever its entry point is called.
    pub is_named_by_file: bool,
}

/// Removes the kernels that pair from both lists. One without a key takes no part.
pub fn take_pairs<K: Hash + Eq>(
    builds: Builds<'_>,
    unpaired: &mut Sides<Vec<Candidate>>,
    key: impl Fn(&Candidate) -> Option<K>,
) -> Vec<Sides<KernelId>> {
    let mut numbers = Numbers::default();
    let mut keyed = Sides::from_fn(|side| {
        let candidates = unpaired[side].iter().enumerate();
        candidates
            .filter_map(|(index, candidate)| Some((numbers.of(key(candidate)?), index)))
            .collect_vec()
    });
    keyed.old.sort_unstable();
    keyed.new.sort_unstable();
    let runs = Sides::from_fn(|side| keyed[side].chunk_by(|left, right| left.0 == right.0));
    let mut pairs = Vec::new();
    for both in runs
        .old
        .merge_join_by(runs.new, |old, new| old[0].0.cmp(&new[0].0))
    {
        let Some((old, new)) = both.both() else {
            continue;
        };
        let rivals = Sides { old, new }.map(|run| run.iter().map(|&(_, index)| index).collect());
        pairs.extend(most_alike(builds, unpaired, rivals));
    }
    pairs.sort_unstable_by_key(|pair| pair.new);
    let kernels = |pair: &Sides<usize>| Sides::from_fn(|side| unpaired[side][pair[side]].kernel);
    let taken = pairs.iter().map(kernels).collect();
    *unpaired = Sides::from_fn(|side| {
        let mut left = unpaired[side].iter().copied().map(Some).collect_vec();
        for pair in &pairs {
            left[pair[side]] = None;
        }
        left.into_iter().flatten().collect()
    });
    taken
}

/// Pairs as many of the rivals as the shorter side has. They are indices into `candidates`.
fn most_alike(
    builds: Builds<'_>,
    candidates: &Sides<Vec<Candidate>>,
    rivals: Sides<Vec<usize>>,
) -> Vec<Sides<usize>> {
    let is_uniform = |side| {
        let contents = rivals[side].iter();
        contents
            .map(|&index| candidates[side][index].content)
            .all_equal()
    };
    if Side::BOTH.into_iter().all(is_uniform) {
        let in_order = rivals.old.into_iter().zip(rivals.new);
        return in_order.map(|(old, new)| Sides { old, new }).collect();
    }
    let mut pairs = Vec::new();
    let mut waiting = rivals.map(Vec::into_iter);
    let mut free = Sides::<Vec<usize>>::default();
    loop {
        for side in Side::BOTH {
            let room = MOST_RIVALS - free[side].len();
            free[side].extend(waiting[side].by_ref().take(room));
        }
        if free.old.is_empty() || free.new.is_empty() {
            return pairs;
        }
        let options = iproduct!(&free.old, &free.new).map(|(&old, &new)| Sides { old, new });
        let weigh = |pair: &Sides<usize>| {
            distance(
                builds,
                Sides::from_fn(|side| candidates[side][pair[side]].kernel),
            )
        };
        for pair in options.sorted_by_cached_key(weigh) {
            if let Ok(old) = free.old.binary_search(&pair.old)
                && let Ok(new) = free.new.binary_search(&pair.new)
            {
                free.old.remove(old);
                free.new.remove(new);
                pairs.push(pair);
            }
        }
    }
}

/// How unlike two kernels are. What the source or its options decide counts before what the
/// compiler makes of it.
fn distance(builds: Builds<'_>, kernels: Sides<KernelId>) -> (bool, u64, u64) {
    const CHOSEN: [Column; 4] = [
        Column::Workgroup,
        Column::MaxWorkgroup,
        Column::Shared,
        Column::DynamicShared,
    ];
    let rows = Sides::from_fn(|side| &builds.catalog(side).kernels()[kernels[side]].row);
    let thousandths = |&column: &Column| {
        let old = u128::from(rows.old.values.get(column).unwrap_or(0));
        let new = u128::from(rows.new.values.get(column).unwrap_or(0));
        (1000 * old.abs_diff(new)).div_ceil(old.max(new).max(1)) as u64
    };
    (
        rows.old.layout != rows.new.layout,
        CHOSEN.iter().map(thousandths).sum(),
        Column::ALL.iter().map(thousandths).sum(),
    )
}

/// Gives equal values equal numbers.
pub struct Numbers<T> {
    numbers: FxHashMap<T, usize>,
}

impl<T> Default for Numbers<T> {
    fn default() -> Self {
        Self {
            numbers: FxHashMap::default(),
        }
    }
}

impl<T: Hash + Eq> Numbers<T> {
    pub fn of(&mut self, value: T) -> usize {
        let next = self.numbers.len();
        *self.numbers.entry(value).or_insert(next)
    }
}
