//! The descriptor sets of all stages together, and where the stages differ on a binding.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::Stop;
use super::blocks::{self, View};
use super::leaves::Steps;
use super::problem::{Problems, Seriousness};
use crate::answers::vulkan::Stage;
use crate::model::{Binding, Buffer, BufferKind, RegisterClass, Text};
use crate::text::listed;

const COMBINED: &str = "combined_image_sampler";
/// A combined image sampler serves a shader that takes either half of it.
const SERVED_BY_COMBINED: [&str; 3] = [COMBINED, "sampler", "sampled_image"];

/// One binding of the pipeline's layout.
#[derive(Debug, Serialize)]
pub struct MergedBinding {
    pub set: u32,
    pub binding: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub register_class: Option<RegisterClass>,
    /// More than one means that no descriptor type serves all stages.
    pub kinds: Vec<Text>,
    /// The largest. Absent if only known at run time.
    pub count: Option<u64>,
    /// The count is the one at the specialisation constants' defaults.
    pub specialized: bool,
    /// The largest block's bytes, without any run-time array.
    pub size: Option<u64>,
    pub names: Vec<String>,
    /// The stages that use it. Without any, the layout need not have it.
    pub stages: Vec<Stage>,
    /// That of its worst problem.
    pub level: Option<Seriousness>,
    /// Whether several shaders use it, so that there was something to compare.
    #[serde(skip)]
    pub(super) is_shared: bool,
}

/// One stage's variable on a binding.
#[derive(Clone, Copy)]
struct Declared<'a> {
    stop: &'a Stop<'a>,
    binding: &'a Binding,
}

pub(super) fn merge(stops: &[Stop<'_>], problems: &mut Problems) -> Vec<MergedBinding> {
    let all = stops.iter().flat_map(|stop| {
        // In a module with several entry points, another's binding is none of this stage's.
        let is_own = |binding: &&Binding| {
            binding.used_by.is_empty() || binding.used_by.contains(&stop.index)
        };
        stop.module
            .bindings
            .iter()
            .filter(is_own)
            .map(move |binding| Declared { stop, binding })
    });
    // A module does not always show which API it is for, so one stage can tell for the others.
    let namespaces: BTreeMap<_, _> = all
        .clone()
        .filter_map(|declared| Some((&declared.binding.kind, declared.binding.namespace.as_ref()?)))
        .collect();
    let mut by_place: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for declared in all {
        let Binding {
            set,
            binding,
            kind,
            namespace,
            ..
        } = declared.binding;
        let namespace = namespace.as_ref().or(namespaces.get(kind).copied());
        by_place
            .entry((set.unwrap_or(0), namespace, binding.unwrap_or(0)))
            .or_default()
            .push(declared);
    }
    let blocks = blocks::by_binding(stops);
    let mut steps = Steps::default();
    let mut merged = Vec::new();
    for ((set, namespace, binding), declared) in by_place {
        let place = match namespace {
            Some(namespace) if set == 0 => format!("{namespace} {binding}"),
            Some(namespace) => format!("set {set}, {namespace} {binding}"),
            None => format!("set {set}, binding {binding}"),
        };
        let (used, unused): (Vec<_>, Vec<_>) =
            declared.iter().partition(|declared| declared.is_used());
        let deciding = if used.is_empty() { &unused } else { &used };
        let kinds = kinds(deciding);
        let on_binding = blocks.get(&(set, binding)).into_iter().flatten();
        let views: Vec<_> = on_binding
            .filter(|view| is_block_of(view.buffer, &kinds))
            .copied()
            .collect();

        let mark = problems.mark();
        let is_shared = !used.iter().map(|declared| &declared.stop.title).all_equal();
        if kinds.len() > 1 && !used.is_empty() {
            report_kinds(&used, &place, problems);
        } else if is_shared {
            compare_arrays_and_images(&used, &place, problems);
            let is_array = used
                .iter()
                .any(|declared| declared.binding.count != Some(1));
            blocks::compare_all(&views, is_array, &place, &mut steps, problems);
        }
        report_unused(&used, &unused, &place, problems);
        let counts: Option<Vec<_>> = deciding
            .iter()
            .map(|declared| declared.binding.count)
            .collect();
        merged.push(MergedBinding {
            set,
            binding,
            namespace: namespace.cloned(),
            register_class: None,
            kinds,
            count: counts.and_then(|counts| counts.into_iter().max()),
            specialized: deciding.iter().any(|declared| declared.binding.specialized),
            size: views
                .iter()
                .filter_map(|view: &View<'_>| view.buffer.size)
                .max(),
            names: deciding
                .iter()
                .filter_map(|declared| declared.binding.name.clone())
                .unique()
                .collect(),
            stages: used
                .iter()
                .map(|declared| declared.stop.stage)
                .dedup()
                .collect(),
            level: problems.worst_since(mark),
            is_shared,
        });
    }
    merged
}

fn is_block_of(buffer: &Buffer, kinds: &[Text]) -> bool {
    let kind = match buffer.kind {
        BufferKind::Uniform => "uniform_buffer",
        _ => "storage_buffer",
    };
    kinds.iter().any(|other| other == kind)
}

/// The fewest descriptor types that serve all these variables.
fn kinds(declared: &[Declared<'_>]) -> Vec<Text> {
    let kinds: Vec<_> = declared
        .iter()
        .map(|declared| declared.binding.kind.clone())
        .unique()
        .collect();
    if kinds.len() > 1
        && kinds
            .iter()
            .all(|kind| SERVED_BY_COMBINED.contains(&kind.as_ref()))
    {
        return vec![COMBINED.into()];
    }
    kinds
}

/// VUID-VkGraphicsPipelineCreateInfo-layout-07990.
fn report_kinds(used: &[Declared<'_>], place: &str, problems: &mut Problems) {
    let uses = each_says(used, |declared| format!("uses {}", declared.description()));
    // Arrays without a length on one binding are how a descriptor heap is declared.
    if used.iter().all(|declared| declared.binding.count.is_none()) {
        let text = format!("{uses}. That needs a binding of the mutable descriptor type.");
        problems.add(Seriousness::Caution, place, &text);
    } else {
        let text = format!("{uses}. A binding has one descriptor type: give each its own.");
        problems.add(Seriousness::Fault, place, &text);
    }
}

/// A pipeline's layout need only serve the variables that the code uses.
fn report_unused(
    used: &[Declared<'_>],
    unused: &[Declared<'_>],
    place: &str,
    problems: &mut Problems,
) {
    let Some(&user) = used.first() else {
        return;
    };
    let clashes = |&&idle: &&Declared<'_>| {
        !std::ptr::eq(idle.stop, user.stop) && kinds(&[user, idle]).len() > 1
    };
    if let Some(idle) = unused.iter().find(clashes) {
        let text = format!(
            "{} uses {}, and {} declares {}. That is legal only as long as the latter stays unused.",
            user.stop.title,
            user.description(),
            idle.stop.title,
            idle.description()
        );
        problems.add(Seriousness::Caution, place, &text);
    }
}

fn compare_arrays_and_images(used: &[Declared<'_>], place: &str, problems: &mut Problems) {
    let sized: Vec<_> = used
        .iter()
        .copied()
        .filter(|declared| declared.binding.count.is_some())
        .collect();
    if !sized
        .iter()
        .map(|declared| declared.binding.count)
        .all_equal()
    {
        let counts = each_says(&sized, |declared| {
            format!("declares {}", declared.binding.count.unwrap_or(0))
        });
        let text =
            format!("the number of descriptors differs: {counts}. The layout must have the most.");
        problems.add(Seriousness::Caution, place, &text);
    }
    // Each element of an array can be another kind of image.
    let is_one_image = |declared: &Declared<'_>| {
        declared.binding.count == Some(1) && declared.binding.view.is_some()
    };
    let images: Vec<_> = used.iter().copied().filter(is_one_image).collect();
    let is_aliased = !images
        .iter()
        .map(|declared| &declared.stop.title)
        .all_unique();
    if !is_aliased
        && !images
            .iter()
            .map(|declared| &declared.binding.view)
            .all_equal()
    {
        let types = each_says(&images, |declared| {
            let Binding {
                type_name, view, ..
            } = declared.binding;
            let spelled = type_name.as_deref().or(view.as_deref());
            format!("declares {}", spelled.unwrap_or_default())
        });
        let text = format!("{types}. No one image view fits both.");
        problems.add(Seriousness::Mismatch, place, &text);
    }
}

/// `the vertex shader uses …, and the fragment shader uses …`
fn each_says(declared: &[Declared<'_>], predicate: impl Fn(&Declared<'_>) -> String) -> String {
    const MOST_CLAUSES: usize = 8;
    let clauses = declared
        .iter()
        .map(|declared| format!("{} {}", declared.stop.title, predicate(declared)));
    let clauses: Vec<_> = clauses.unique().take(MOST_CLAUSES).collect();
    match clauses.as_slice() {
        [first, second] => format!("{first}, and {second}"),
        _ => listed(&clauses),
    }
}

impl Declared<'_> {
    fn is_used(&self) -> bool {
        self.binding.used_by.contains(&self.stop.index)
    }

    /// `the uniform buffer frame`
    fn description(&self) -> String {
        let kind = self.binding.kind.replace('_', " ");
        match &self.binding.name {
            Some(name) => format!("the {kind} {name}"),
            None => format!("an unnamed {kind}"),
        }
    }
}
