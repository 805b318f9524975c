//! Exceptions to the gate of `diff`.

use std::collections::BTreeSet;

use super::{Bond, Builds, ChangeKind, ChangeSubject, Comparison};
use crate::answers::allow::{AllowRule, AllowRules, parse_lines};
use crate::answers::catalog::{Catalog, KernelId};
use crate::bytes::Result;
use crate::model::Target;

pub struct AllowList {
    rules: AllowRules,
}

impl AllowList {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let gated = ChangeKind::ALL.iter().filter(|kind| kind.is_gated());
        let kinds: Vec<_> = gated.map(|kind| kind.word()).collect();
        let rules = parse_lines(bytes, |text, line| AllowRule::parse(text, line, &kinds))?;
        Ok(Self { rules })
    }

    /// Marks the failures that a rule covers. Gives the lines of the rules that covered none.
    pub fn apply(&self, builds: Builds<'_>, comparison: &mut Comparison) -> Vec<usize> {
        let mut check = Check {
            rules: &self.rules,
            builds,
            unused: self.rules.lines(),
        };
        for entry in &mut comparison.entries {
            for change in entry.changes.iter_mut().filter(|change| change.fails()) {
                change.is_allowed = check.allows(&entry.subject, change.kind);
            }
        }
        comparison.sort();
        check.unused.into_iter().collect()
    }
}

struct Check<'a> {
    rules: &'a AllowRules,
    builds: Builds<'a>,
    /// The lines of the rules that have covered nothing so far.
    unused: BTreeSet<usize>,
}

impl Check<'_> {
    fn allows(&mut self, subject: &ChangeSubject, kind: ChangeKind) -> bool {
        let builds = self.builds;
        let (side, kernels) = builds.kernels(subject);
        let catalog = builds.catalog(side);
        match subject {
            // A target that only some libraries have lost is also the loss of their kernels.
            ChangeSubject::Target { variant, .. } => {
                self.covers(kind, &variant.target, &[&variant.target])
                    || (builds.new.number_of(variant).is_some()
                        && self.covers_all(ChangeKind::Lost, catalog, &kernels, &[]))
            }
            ChangeSubject::Variable { name, beside } => {
                self.covers(kind, &target_of(catalog, beside.new), &[name])
            }
            ChangeSubject::Pair {
                kernels: pair,
                bond,
                ..
            } => {
                let old_names = names_of(builds.old, pair.old);
                let names = match bond {
                    Bond::Substitute => old_names.clone(),
                    _ => [old_names.clone(), names_of(catalog, pair.new)].concat(),
                };
                // Whoever accepts the loss of a kernel accepts whatever takes its place.
                self.covers_all(kind, catalog, &kernels, &names)
                    || (*bond == Bond::Renamed
                        && self.covers_all(ChangeKind::Lost, catalog, &kernels, &old_names))
            }
            _ => self.covers_all(kind, catalog, &kernels, &[]),
        }
    }

    /// The kernels go by `names` or, without any, each by its own.
    fn covers_all(
        &mut self,
        kind: ChangeKind,
        catalog: &Catalog,
        kernels: &[KernelId],
        names: &[&str],
    ) -> bool {
        // Every kernel is tried, so that a rule for only some of them counts as needed.
        let mut is_covered = true;
        for &kernel in kernels {
            let target = target_of(catalog, kernel);
            is_covered &= match names {
                [] => self.covers(kind, &target, &names_of(catalog, kernel)),
                names => self.covers(kind, &target, names),
            };
        }
        is_covered
    }

    fn covers(&mut self, kind: ChangeKind, target: &Target, names: &[&str]) -> bool {
        let mut is_covered = false;
        for name in names {
            for line in self.rules.lines_for(kind.word(), target, name) {
                self.unused.remove(&line);
                is_covered = true;
            }
        }
        is_covered
    }
}

/// A shader has no target, so a rule must match the empty name.
fn target_of(catalog: &Catalog, kernel: KernelId) -> Target {
    let variant = catalog.variant_of(kernel);
    variant.map_or_else(|| "".into(), |variant| variant.target.clone())
}

fn names_of(catalog: &Catalog, kernel: KernelId) -> Vec<&str> {
    let name = catalog.name_of(kernel);
    let place = catalog.module_of(kernel).place();
    [&*name.mangled, name.short()]
        .into_iter()
        .chain(place)
        .collect()
}
