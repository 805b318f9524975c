//! Direct3D's registers in all stages together.
//!
//! Each stage has registers of its own, so two stages may use `b0` for different things. That
//! they share a resource is certain only if one parameter of a root signature serves both.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::blocks::{self, View};
use super::leaves::Steps;
use super::problem::{Problems, Seriousness};
use super::{MergedBinding, Stop};
use crate::model::{BindPoint, Binding, RootSignature, RootSource};

/// Each shader gathers its own loose variables under this name.
const GLOBALS: &str = "$Globals";
/// Each binding is held against every range, and no true pipeline has this many of both.
const MOST_COMPARISONS: usize = 10_000_000;
const IF_SHARED: &str = "This matters if the application binds one buffer to both stages.";

type Use<'a> = (&'a Stop<'a>, &'a Binding);

/// What makes the stages' uses of one register the same resource.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Identity<'a> {
    /// The index of a root parameter. `None` for a static sampler.
    Root(Option<usize>),
    Name(&'a str),
    /// The shader's title: nothing ties it to another.
    Alone(&'a str),
}

pub(super) fn merge<'a>(stops: &'a [Stop<'a>], problems: &mut Problems) -> Vec<MergedBinding> {
    let root = root_signature(stops, problems);
    let mut by_resource: BTreeMap<_, Vec<Use<'_>>> = BTreeMap::new();
    for stop in stops {
        let bindings = stop.module.bindings.iter();
        for binding in bindings.filter(|binding| binding.used_by.contains(&stop.index)) {
            let Some(point) = binding.point() else {
                problems.skip(format!("{}, which has no register", description(binding)));
                continue;
            };
            let source = root.and_then(|root| root.source_of(binding, stop.stage.word()));
            let identity = match (source, binding.name.as_deref()) {
                (Some(RootSource::Parameter(index, _)), _) => Identity::Root(Some(index)),
                (Some(RootSource::StaticSampler), _) => Identity::Root(None),
                (None, Some(name)) if name != GLOBALS => Identity::Name(name),
                (None, _) => Identity::Alone(&stop.title),
            };
            let uses = by_resource.entry((point, identity)).or_default();
            uses.push((stop, binding));
        }
    }
    let nameless = by_resource.iter().filter(|((_, identity), uses)| {
        matches!(identity, Identity::Alone(_)) && uses[0].1.name.is_none()
    });
    let nameless: Vec<_> = nameless.map(|((point, _), _)| *point).unique().collect();
    let uses_of = by_resource.keys().map(|(point, _)| *point).counts();
    for point in nameless.into_iter().filter(|point| uses_of[point] > 1) {
        problems.skip(format!(
            "whether the stages mean the same by {point}, which has no name"
        ));
    }

    let views = blocks::used(stops).into_group_map_by(|view| view.buffer.point());
    let mut steps = Steps::default();
    let mut merged = Vec::new();
    for ((point, identity), uses) in by_resource {
        let is_own = |view: &&View<'_>| {
            uses.iter().any(|(stop, binding)| {
                std::ptr::eq(*stop, view.stop) && binding.name == view.buffer.name
            })
        };
        let on_register = views.get(&Some(point)).into_iter().flatten();
        let own_views: Vec<_> = on_register.filter(is_own).copied().collect();
        let mark = problems.mark();
        let is_rooted = matches!(identity, Identity::Root(_));
        if root.is_some() && !is_rooted {
            report_unserved(&uses, point, problems);
        }
        if uses.len() > 1 {
            compare(&uses, &own_views, point, is_rooted, &mut steps, problems);
        }
        let bindings = || uses.iter().map(|(_, binding)| binding);
        let counts: Option<Vec<_>> = bindings().map(|binding| binding.count).collect();
        merged.push(MergedBinding {
            set: point.set,
            binding: point.binding,
            register_class: point.class,
            namespace: None,
            kinds: bindings().map(|own| own.kind.clone()).unique().collect(),
            count: counts.and_then(|counts| counts.into_iter().max()),
            specialized: false,
            size: own_views.iter().filter_map(|view| view.buffer.size).max(),
            names: bindings()
                .filter_map(|own| own.name.clone())
                .unique()
                .collect(),
            stages: uses.iter().map(|(stop, _)| stop.stage).dedup().collect(),
            level: problems.worst_since(mark),
            is_shared: uses.len() > 1,
        });
    }
    merged
}

/// The one that the shaders carry, if any does.
fn root_signature<'a>(stops: &[Stop<'a>], problems: &mut Problems) -> Option<&'a RootSignature> {
    let mut carried = stops
        .iter()
        .filter_map(|stop| Some((stop, stop.module.root_signature.as_deref()?)));
    let (first, root) = carried.next()?;
    if let Some((other, _)) = carried.find(|(_, other)| *other != root) {
        // One that the application passes replaces them (Direct3D's resource binding
        // specification).
        let text = format!(
            "{} and {} carry different ones, so the application must pass its own to the pipeline.",
            first.title, other.title
        );
        problems.add(Seriousness::Caution, "root signature", &text);
        problems.skip("the bindings against the root signature that the application passes");
        return None;
    }
    let bindings: usize = stops.iter().map(|stop| stop.module.bindings.len()).sum();
    if bindings.saturating_mul(root.entries().count()) > MOST_COMPARISONS {
        problems.skip("the root signature, which is too large");
        return None;
    }
    Some(root)
}

fn report_unserved(uses: &[Use<'_>], point: BindPoint, problems: &mut Problems) {
    for (stop, binding) in uses {
        let text = format!(
            "{} uses {}, which the root signature does not give that stage in full.",
            stop.title,
            description(binding)
        );
        problems.add(Seriousness::Fault, &place(point), &text);
    }
}

/// `is_rooted` says that the stages surely get the same resource.
fn compare(
    uses: &[Use<'_>],
    views: &[View<'_>],
    point: BindPoint,
    is_rooted: bool,
    steps: &mut Steps,
    problems: &mut Problems,
) {
    let mut found = Problems::default();
    let (first_stop, first) = uses[0];
    let differs = |(_, other): &&Use<'_>| other.description() != first.description();
    if let Some((other_stop, other)) = uses.iter().find(differs) {
        let text = format!(
            "{} uses {}, and {} uses {}.",
            first_stop.title,
            description(first),
            other_stop.title,
            description(other)
        );
        found.add(Seriousness::Mismatch, &place(point), &text);
    } else {
        blocks::compare_all(views, false, &place(point), steps, &mut found);
    }
    let (found, unchecked) = found.finish();
    for problem in found {
        if problem.level.fails() && !is_rooted {
            let text = format!("{IF_SHARED} {}", problem.text);
            problems.add(Seriousness::Caution, &problem.place, &text);
        } else {
            problems.add(problem.level, &problem.place, &problem.text);
        }
    }
    for what in unchecked {
        problems.skip(what);
    }
}

fn place(point: BindPoint) -> String {
    format!("register {point}")
}

/// `albedo (texture, 2d)`
fn description(binding: &Binding) -> String {
    let name = binding.name.as_deref().unwrap_or("an unnamed resource");
    format!("{name} ({})", binding.description())
}
