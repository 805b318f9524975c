//! The changes between two kernels. A new kind of change is a word in [`ChangeKind`], a field of
//! the [`Outline`] or a column, and a few lines here.

use itertools::Itertools;

use super::change::Unit;
use super::{Change, ChangeKind, Effect, Sides, declarations};
use crate::answers::code::{CodeSummary, UsedRow};
use crate::answers::outline::Outline;
use crate::answers::row::{Column, Row, Values};
use crate::text::{grouped, listed};

/// CUDA launches no larger block, so a bound of this size forbids nothing.
const LARGEST_BLOCK: u64 = 1024;

/// In the order in which their changes are listed. The outline covers the other columns.
const COMPARED_COLUMNS: [Column; 13] = [
    Column::SpillBytes,
    Column::Scratch,
    Column::Occupancy,
    Column::Vgprs,
    Column::Agprs,
    Column::Sgprs,
    Column::Registers,
    Column::Shared,
    Column::DynamicShared,
    Column::Barriers,
    Column::Subgroup,
    Column::ArgBytes,
    Column::Code,
];

pub fn changes(outlines: Sides<&Outline>, rows: Sides<&Row>) -> Vec<Change> {
    let values = rows.map(|row| &row.values);
    let mut changes = Vec::new();
    if let Some((old, new)) = rows.old.code.zip(rows.new.code)
        && old != new
    {
        changes.extend(capabilities(Sides { old, new }));
    }
    if outlines.old != outlines.new {
        changes.extend(declarations::arguments(outlines).changes);
        for buffer in declarations::buffers(&outlines.old.buffers, &outlines.new.buffers) {
            changes.extend(buffer.differences.changes);
        }
        changes.extend(properties(outlines));
        changes.extend(spills(outlines));
        changes.extend(dynamic_stack(outlines));
        changes.extend(required_workgroup(outlines, values));
        changes.extend(required("clusters", outlines.map(|own| own.cluster_size)));
    }
    if values.old != values.new {
        changes.extend(launch_bound(outlines, values));
        for column in COMPARED_COLUMNS {
            let Sides { old, new } = values.map(|own| own.get(column));
            // A dynamic stack has no size, and is a change of its own.
            let is_dynamic = column == Column::Scratch
                && new.is_none()
                && changes
                    .iter()
                    .any(|change| change.kind == ChangeKind::Stack);
            // A stub has no occupancy, and becoming one is a change of its own too.
            let is_of_stub =
                column == Column::Occupancy && (rows.old.is_stub() || rows.new.is_stub());
            if !is_dynamic && !is_of_stub {
                changes.extend(Change::of_column(column, old, new));
            }
        }
    }
    changes
}

/// Only the loss of the matrix units, or of all work, fails. Other rows come and go for good
/// reasons.
fn capabilities(Sides { old, new }: Sides<CodeSummary>) -> Vec<Change> {
    let said = |effect, text: String| Change::said(ChangeKind::Capability, effect, text);
    if old.is_stub() != new.is_stub() {
        let text = if new.is_stub() {
            "is now a stub"
        } else {
            "is no longer a stub"
        };
        return vec![said(Effect::worse_if(new.is_stub()), text.into())];
    }
    let mut changes = Vec::new();
    for (own, other, word, effect) in [
        (old, new, "no longer", Effect::Worse),
        (new, old, "now", Effect::Better),
    ] {
        // Code that was not followed may use what seems to be missing.
        if other.is_partial {
            continue;
        }
        if own.is_tensor && !other.is_tensor {
            changes.push(said(
                effect,
                format!("{word} uses the matrix units (tensor cores)"),
            ));
        }
        let rows = own
            .uses
            .rows()
            .filter(|&row| row.is_asked_for() && !other.uses.has(row));
        let rows = rows.map(UsedRow::phrase).collect_vec();
        if !rows.is_empty() {
            changes.push(said(
                Effect::Neutral,
                format!("{word} uses {}", listed(&rows)),
            ));
        }
    }
    changes
}

fn properties(Sides { old, new }: Sides<&Outline>) -> Vec<Change> {
    let mut changes = Vec::new();
    for (own, other, word) in [(new, old, "now"), (old, new, "no longer")] {
        for property in &own.properties {
            if other.properties.binary_search(property).is_err() {
                let text = format!("{word} {property}");
                changes.push(Change::said(ChangeKind::Property, Effect::Neutral, text));
            }
        }
    }
    changes
}

fn spills(Sides { old, new }: Sides<&Outline>) -> impl Iterator<Item = Change> {
    let counts = [
        ("spilled VGPRs", old.vgpr_spills, new.vgpr_spills),
        ("spilled SGPRs", old.sgpr_spills, new.sgpr_spills),
    ];
    counts.into_iter().filter_map(|(what, old, new)| {
        Change::of_number(ChangeKind::Spills, what, Unit::Count, old, new)
    })
}

fn dynamic_stack(outlines: Sides<&Outline>) -> Option<Change> {
    let (effect, text) = match (outlines.old.dynamic_stack?, outlines.new.dynamic_stack?) {
        (false, true) => (Effect::Worse, "now needs a dynamic stack"),
        (true, false) => (Effect::Better, "no longer needs a dynamic stack"),
        _ => return None,
    };
    Some(Change::said(ChangeKind::Stack, effect, text))
}

fn required_workgroup(outlines: Sides<&Outline>, values: Sides<&Values>) -> Option<Change> {
    let sizes = outlines.map(|own| own.required_size);
    let mut change = required("workgroups", sizes)?;
    // The size can come from Triton's JSON, which may lie beside only one of the binaries.
    let has_json = values.map(|own| own.get(Column::DynamicShared).is_some());
    if has_json.old != has_json.new && sizes.old.zip(sizes.new).is_none() {
        change.effect = Effect::Neutral;
    }
    Some(change)
}

fn required(groups: &str, sizes: Sides<Option<[u64; 3]>>) -> Option<Change> {
    if sizes.old == sizes.new {
        return None;
    }
    let Sides { old, new } = sizes.map(|size| Some(size?.iter().join(" × ")));
    let effect = Effect::worse_if(new.is_some());
    let text = match (old, new) {
        (Some(old), Some(new)) => format!("now requires {groups} of {new}, not {old}"),
        (None, new) => format!("now requires {groups} of {}", new?),
        (Some(old), None) => format!("no longer requires {groups} of {old}"),
    };
    Some(Change::said(ChangeKind::Launch, effect, text))
}

/// A lower bound is for the worse only if it refuses a launch that the old kernel took.
fn launch_bound(outlines: Sides<&Outline>, values: Sides<&Values>) -> Option<Change> {
    let Sides { old, new } = values.map(|own| own.get(Column::MaxWorkgroup));
    let mut change = Change::of_column(Column::MaxWorkgroup, old, new)?;
    if let Some(bound) = new
        && outlines.old.is_unbounded
    {
        let effect = if bound < LARGEST_BLOCK {
            Effect::Worse
        } else {
            Effect::Neutral
        };
        let text = format!("now takes workgroups of at most {}", grouped(bound));
        change = Change::said(ChangeKind::Launch, effect, text);
    }
    if let Some(bound) = old
        && outlines.new.is_unbounded
    {
        let text = format!("no longer has a launch bound of {}", grouped(bound));
        change = Change::said(ChangeKind::Launch, Effect::Better, text);
    }
    let only_size = values.old.get(Column::Workgroup);
    if only_size.is_some_and(|size| new.is_none_or(|bound| size <= bound)) {
        change.effect = Effect::Neutral;
    }
    Some(change)
}
