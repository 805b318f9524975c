//! The cells of one line of the kernel table.

use itertools::Itertools;
use yew::prelude::*;

use super::columns::{Columns, TableColumn};
use super::listing::Listing;
use crate::answers::catalog::{Catalog, KernelId, Line, SortKey};
use crate::answers::naming::clipped;
use crate::answers::row::{AT_DEFAULTS_MARK, AT_DEFAULTS_MEANING, Column};
use crate::text::{byte_size, counted, grouped};
use crate::ui::name::{instance_name, kernel_name, template_name};

pub fn cells(catalog: &Catalog, columns: &Columns, listing: &Listing, line: Line) -> Html {
    let kernels = listing.lines.kernels(&listing.table, line);
    let cell = |column: &TableColumn| match column.key {
        SortKey::Name | SortKey::Function => name_cell(catalog, kernels, line),
        SortKey::Count => count_cell(listing.lines.rows(&line).len(), kernels, line),
        SortKey::Uses => uses_cell(catalog, kernels),
        SortKey::Target => target_cell(catalog, kernels),
        SortKey::Column(Column::Code) => code_cell(catalog, kernels),
        SortKey::Column(column) => number_cell(catalog, kernels, column),
    };
    columns.all.iter().map(cell).collect()
}

fn name_cell(catalog: &Catalog, kernels: &[KernelId], line: Line) -> Html {
    let kernel = kernels[0];
    let name = match line {
        Line::Template { is_open, .. } => {
            let title = clipped(&catalog.template_title(kernel)).to_owned();
            return html! {
                <div role="gridcell" class="kernel-name" aria-expanded={is_open.to_string()} {title}>
                    {template_name(catalog, kernel)}
                </div>
            };
        }
        Line::Kernel(_) => kernel_name(catalog, kernel),
        Line::Instance(_) => instance_name(catalog, kernel),
    };
    let whole_name = Some(clipped(catalog.name_of(kernel).short()));
    let title = [whole_name, catalog.module_of(kernel).place()];
    let class = classes!(
        "kernel-name",
        matches!(line, Line::Instance(_)).then_some("instance")
    );
    html! {
        <div role="gridcell" {class} title={title.iter().flatten().join(" in ")}>
            {name}
            if catalog.layouts_differ(kernels) {
                <span class="flag" title="The argument layout differs between targets">{"≠"}</span>
            }
        </div>
    }
}

/// A single kernel has no count, and its name takes the room.
fn count_cell(instances: usize, kernels: &[KernelId], line: Line) -> Html {
    if !matches!(line, Line::Template { .. }) {
        return html! { <div role="gridcell" class="no-count" /> };
    }
    let title = format!(
        "{}, with {} over their targets",
        counted(instances as u64, "instance"),
        counted(kernels.len() as u64, "kernel")
    );
    html! { <div role="gridcell" class="number" {title}>{grouped(instances as u64)}</div> }
}

fn uses_cell(catalog: &Catalog, kernels: &[KernelId]) -> Html {
    let Some(code) = catalog.code_of(kernels) else {
        let text = if catalog.is_code_read() {
            "not read"
        } else {
            ""
        };
        return html! { <div role="gridcell" class="tags quiet">{text}</div> };
    };
    let tags = [
        ("tensor", code.is_tensor),
        ("stub", code.is_stub()),
        ("fp64", code.is_fp64),
    ];
    let rows = code.uses.rows().filter(|row| row.is_asked_for());
    let stubs = kernels
        .iter()
        .copied()
        .filter(|&kernel| catalog.kernels()[kernel].row.is_stub());
    let stub_targets = catalog
        .variants_among(&stubs.collect_vec())
        .iter()
        .join(", ");
    let stubs = (!stub_targets.is_empty()).then(|| format!("A stub on {stub_targets}"));
    let title = rows
        .map(|row| row.capability.title)
        .chain(stubs.as_deref())
        .join("\n");
    html! {
        <div role="gridcell" class="tags" {title}>
            for (tag, _) in tags.into_iter().filter(|&(_, is_set)| is_set) {
                <span class={classes!("tag", tag)}>{tag}</span>
                {" "}
            }
        </div>
    }
}

fn target_cell(catalog: &Catalog, kernels: &[KernelId]) -> Html {
    let variants = catalog.variants_among(kernels);
    let targets = variants.iter().map(ToString::to_string).collect_vec();
    let mut stages = kernels
        .iter()
        .map(|&kernel| catalog.kernels()[kernel].row.stage.as_deref());
    let text = match targets.as_slice() {
        [] => match stages.all_equal_value() {
            Ok(Some("kernel")) if !catalog.variants().is_empty() => {
                catalog.module_of(kernels[0]).module.format.title().into()
            }
            Ok(stage) => stage.unwrap_or_default().to_owned(),
            Err(_) => "several".into(),
        },
        [only] => only.clone(),
        several => format!("{} targets", several.len()),
    };
    html! { <div role="gridcell" class="target quiet" title={targets.join(", ")}>{text}</div> }
}

fn not_recorded() -> Html {
    html! { <div role="gridcell" class="number" title="Not recorded" /> }
}

fn code_cell(catalog: &Catalog, kernels: &[KernelId]) -> Html {
    let Some(bytes) = catalog.figure(kernels, Column::Code) else {
        return not_recorded();
    };
    let title = format!(
        "{} in {}",
        counted(bytes, "byte"),
        counted(kernels.len() as u64, "kernel")
    );
    html! { <div role="gridcell" class="number" {title}>{byte_size(bytes)}</div> }
}

fn number_cell(catalog: &Catalog, kernels: &[KernelId], column: Column) -> Html {
    let Some((least, most)) = catalog.range(kernels, column) else {
        return not_recorded();
    };
    let worst = column.worst((least, most));
    let is_costly = most > 0
        && matches!(
            column,
            Column::Spills | Column::SpillBytes | Column::Scratch
        );
    let class = classes!(
        "number",
        is_costly.then_some("costly"),
        (most == 0).then_some("quiet")
    );
    let is_specialized = kernels
        .iter()
        .any(|&kernel| catalog.kernels()[kernel].row.values.is_specialized(column));
    let title = if is_specialized {
        Some(AT_DEFAULTS_MEANING.into())
    } else {
        (least < most).then(|| format!("From {} to {}", grouped(least), grouped(most)))
    };
    html! {
        <div role="gridcell" {class} {title}>
            if least < most {
                <span class="quiet">{if worst == most { "≤" } else { "≥" }}</span>
            }
            {grouped(worst)}
            if is_specialized {
                <span class="quiet">{AT_DEFAULTS_MARK}</span>
            }
        </div>
    }
}
