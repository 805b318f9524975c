//! Finding each kernel's counterpart in the other build.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::libraries::Libraries;
use super::matching::{Candidate, Numbers, take_pairs};
use super::targets::{TargetPair, Targets};
use super::{Bond, Builds, Side, Sides, renames};
use crate::answers::catalog::{Catalog, KernelId, Name};
use crate::answers::naming::version_free_hash;
use crate::answers::outline::Outline;
use crate::model::{Format, StepKind, Text};

const NAMES_BETWEEN_PAUSES: usize = 1024;

#[derive(Default)]
pub struct Pairing {
    pub pairs: Vec<(Sides<KernelId>, Bond)>,
    /// The kernels that were lost, and those that were gained.
    pub unpaired: Sides<Vec<KernelId>>,
    /// Further copies of a kernel that the same file still has, or already had, for that target.
    pub copies: Sides<Vec<KernelId>>,
    /// Instances of a template whose names have changed, which nothing ties to one new instance.
    pub untraced: Vec<KernelId>,
    pub shortfalls: Vec<Shortfall>,
    pub shares_a_name: bool,
}

/// A template that has fewer instances under its new names than are untraced under its old ones.
pub struct Shortfall {
    pub untraced: Vec<KernelId>,
    pub instances: Sides<usize>,
}

/// What must be equal, besides the name, for two kernels to be a pair.
#[derive(PartialEq, Eq, Hash)]
struct Context<'a> {
    stage: &'a Option<Text>,
    /// The number of its [`TargetPair`].
    targets: Option<usize>,
    /// Absent where two compilers' formats stand for each other.
    format: Option<Format>,
    label: Option<&'a str>,
}

/// A name, a place and a content. A round that ignores one of the last two puts 0 there.
type Key = (u64, usize, u64);
/// One round of pairing. A kernel without a key does not take part in it.
type Round<'a> = &'a dyn Fn(&Candidate) -> Option<Key>;

pub async fn pair<'a>(
    builds: Builds<'a>,
    libraries: &Libraries,
    targets: &Targets<'a>,
    pause: &impl AsyncFn(),
) -> Pairing {
    let mut numbering = Numbering::new(libraries, targets);
    let all = Sides {
        old: numbering.candidates(builds.old, Side::Old, pause).await,
        new: numbering.candidates(builds.new, Side::New, pause).await,
    };
    let mut pairing = Pairing {
        shares_a_name: !numbering.names.old.is_disjoint(&numbering.names.new),
        ..Pairing::default()
    };
    // From the surest evidence to the weakest.
    let rounds: [Round<'_>; 7] = [
        &|own| Some((own.name as u64, own.home.path, own.content)),
        &|own| Some((own.name as u64, own.home.path, 0)),
        &|own| Some((own.stable_name, own.home.path, 0)),
        &|own| Some((own.stable_name, own.home.file_name, own.content)),
        &|own| Some((own.stable_name, own.home.file_name, 0)),
        &|own| Some((own.stable_name, 0, own.content)),
        // Without a target, only its file distinguishes one changed `main` from another.
        &|own| own.has_target.then_some((own.stable_name, 0, 0)),
    ];
    let mut unpaired = all.clone();
    for round in rounds {
        pause().await;
        let pairs = take_pairs(builds, &mut unpaired, |own| {
            Some((own.context, round(own)?))
        });
        pairing.add(pairs, Bond::SameName);
    }
    let by_file = take_pairs(builds, &mut unpaired, |own| {
        own.is_named_by_file.then_some((own.context, own.home.path))
    });
    pairing.shares_a_name |= !by_file.is_empty();
    pairing.add(by_file, Bond::SameName);
    pairing.split_off_copies(&all, &mut unpaired);
    pause().await;
    renames::trace(builds, &all, unpaired, &mut pairing);
    pairing.tidy();
    pairing
}

impl Pairing {
    pub fn add(&mut self, pairs: Vec<Sides<KernelId>>, bond: Bond) {
        self.pairs
            .extend(pairs.into_iter().map(|pair| (pair, bond)));
    }

    fn split_off_copies(&mut self, all: &Sides<Vec<Candidate>>, rest: &mut Sides<Vec<Candidate>>) {
        let place = |own: &Candidate| (own.stable_name, own.context, own.home.file_name);
        for side in Side::BOTH {
            if rest[side].is_empty() {
                continue;
            }
            let others: FxHashSet<_> = all[side.other()].iter().map(place).collect();
            let copies =
                rest[side].extract_if(.., |own| own.has_target && others.contains(&place(own)));
            self.copies[side] = copies.map(|own| own.kernel).collect();
        }
    }

    /// Where one target stands for two, a kernel was a candidate twice. An old one is lost if
    /// either target lacks it, and a new one is gained only if neither had it.
    fn tidy(&mut self) {
        let paired: FxHashSet<_> = self.pairs.iter().map(|(pair, _)| pair.new).collect();
        self.unpaired.new.retain(|kernel| !paired.contains(kernel));
        for side in Side::BOTH {
            self.unpaired[side] = self.unpaired[side].iter().copied().unique().collect();
        }
    }
}

/// The numbers that both builds share.
struct Numbering<'a, 'b> {
    libraries: &'b Libraries,
    targets: &'b Targets<'a>,
    /// The stable names of each build.
    names: Sides<FxHashSet<u64>>,
    mangled_names: Numbers<&'a str>,
    target_pairs: Numbers<TargetPair<'a>>,
    contexts: Numbers<Context<'a>>,
    /// By the outline's address, since many kernels share one outline.
    outline_hashes: FxHashMap<usize, u64>,
}

impl<'a, 'b> Numbering<'a, 'b> {
    fn new(libraries: &'b Libraries, targets: &'b Targets<'a>) -> Self {
        Self {
            libraries,
            targets,
            names: Sides::default(),
            mangled_names: Numbers::default(),
            target_pairs: Numbers::default(),
            contexts: Numbers::default(),
            outline_hashes: FxHashMap::default(),
        }
    }

    /// The kernels of one build, in file order.
    async fn candidates(
        &mut self,
        catalog: &'a Catalog,
        side: Side,
        pause: &impl AsyncFn(),
    ) -> Vec<Candidate> {
        let names = self.names(catalog, pause).await;
        self.names[side] = names.iter().map(|&(_, stable)| stable).collect();
        let mut candidates = Vec::with_capacity(catalog.kernels().len());
        for module in catalog.file_order() {
            let entry = &catalog.modules()[module];
            let is_loaded_by_file = entry.module.format.facts().is_loaded_by_file;
            let is_among_others = entry.module.label.is_none()
                && entry
                    .module
                    .path
                    .last()
                    .is_some_and(|step| step.kind == StepKind::Embedded);
            for targets in self.target_pairs(catalog, side, module) {
                for kernel in entry.kernels.clone() {
                    let own = &catalog.kernels()[kernel];
                    let context = self.contexts.of(Context {
                        stage: &own.row.stage,
                        targets,
                        format: (!is_loaded_by_file).then_some(entry.module.format),
                        label: entry.module.label.as_deref(),
                    });
                    let (name, stable_name) = names[own.name];
                    candidates.push(Candidate {
                        kernel,
                        name,
                        stable_name,
                        context,
                        home: self.libraries.homes[side][module],
                        content: self.content(catalog, kernel),
                        has_target: targets.is_some(),
                        is_named_by_file: is_loaded_by_file
                            && entry.kernels.len() == 1
                            && !is_among_others,
                    });
                }
            }
            pause().await;
        }
        candidates
    }

    /// The numbers of the target pairs in which the module takes part. `None` stands for no target.
    fn target_pairs(&mut self, catalog: &Catalog, side: Side, module: usize) -> Vec<Option<usize>> {
        let entry = &catalog.modules()[module];
        // An unlinked copy never runs.
        if entry.module.unlinked_copy {
            return Vec::new();
        }
        let Some(variant) = entry.variant else {
            return vec![None];
        };
        let library = self.libraries.homes[side][module].library;
        let variant = &catalog.variants()[variant];
        let pairs = self.targets.searched_by(side, library, variant).into_iter();
        pairs.map(|pair| Some(self.target_pairs.of(pair))).collect()
    }

    /// For each of the catalog's names, the number of its mangled form and its stable hash.
    async fn names(&mut self, catalog: &'a Catalog, pause: &impl AsyncFn()) -> Vec<(usize, u64)> {
        let mut names = Vec::new();
        for batch in catalog.names().chunks(NAMES_BETWEEN_PAUSES) {
            for name in batch {
                names.push((self.mangled_names.of(&name.mangled), stable_hash(name)));
            }
            pause().await;
        }
        names
    }

    fn content(&mut self, catalog: &Catalog, kernel: KernelId) -> u64 {
        if let Some(fingerprint) = catalog.fingerprint(kernel) {
            return FxBuildHasher.hash_one(fingerprint);
        }
        let outline = catalog.outline(kernel).map(|own| self.outline_hash(own));
        FxBuildHasher.hash_one((&catalog.kernels()[kernel].row.values, outline))
    }

    fn outline_hash(&mut self, outline: &Outline) -> u64 {
        let address = std::ptr::from_ref(outline).addr();
        *self
            .outline_hashes
            .entry(address)
            .or_insert_with(|| FxBuildHasher.hash_one(outline))
    }
}

fn stable_hash(name: &Name) -> u64 {
    let demangled = name.demangled.as_ref();
    stable_hash_of(demangled.map_or(&name.mangled, |name| &name.signature))
}

/// A hash of a name without the hashes that compilers put in it, and without library versions.
pub fn stable_hash_of(mut name: &str) -> u64 {
    const INTERNAL: &str = "_INTERNAL_";
    for suffix in [" [clone ", ".intern.", ".static.", "__intern__"] {
        if let Some((before, _)) = name.split_once(suffix) {
            name = before;
        }
    }
    if !name.contains(INTERNAL) {
        return version_free_hash(name);
    }
    let words = name.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
    version_free_hash(&words.filter(|word| !word.starts_with(INTERNAL)).join(""))
}
