//! The Resources tab: what limits a kernel, on this target and on its others.

use itertools::Itertools;
use yew::prelude::*;

use super::occupancy::Occupancy;
use super::shader::device_needs;
use super::uses::KernelUses;
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::occupancy::{BlockSize, Demand};
use crate::answers::row::{AT_DEFAULTS_MEANING, Column, Row};
use crate::model::{Kernel, RemarkKind};
use crate::text::{counted, grouped};
use crate::ui::selection::DetailTabProps;
use crate::ui::widgets::{code_cell, nothing, number_cell, properties, titled_table};

const NOT_RECORDED: &str =
    "Registers and memory are not recorded: the driver decides them when it compiles this code.";

#[component]
pub fn Resources(props: &DetailTabProps) -> Html {
    let DetailTabProps {
        document,
        selection,
        detail,
        ..
    } = props;
    let Some((kernel, id)) = detail.kernel.as_ref().zip(selection.kernel) else {
        return nothing("This module has no kernels, and so it uses no registers or memory.");
    };
    let session = document.session();
    let catalog = &session.catalog;
    // The catalog's row may not have its code yet.
    let row = &Row::of(&detail.module, detail.index, kernel);
    let tile = |&column: &Column| {
        let value = row.values.get(column)?;
        let (title, meaning) = column.description();
        Some(html! {
            <div>
                <dt>{title}</dt>
                <dd class="value">{grouped(value)}</dd>
                <dd class="quiet">{meaning}</dd>
                if row.values.is_specialized(column) {
                    <dd class="quiet">{AT_DEFAULTS_MEANING}</dd>
                }
            </div>
        })
    };
    // Occupancy has a section of its own.
    let tiles = Column::ALL
        .iter()
        .filter(|&&column| column != Column::Occupancy)
        .filter_map(tile);
    let notes = kernel
        .remarks
        .iter()
        .chain(&detail.module.remarks)
        .filter(|remark| remark.kind == RemarkKind::Note);
    html! {
        <>
            if let Some(demand) = Demand::of(&detail.module, row) {
                <Occupancy {demand} required={BlockSize::required_by(kernel)} />
            }
            <dl class="tiles">{for tiles}</dl>
            if kernel.resources.is_empty() {
                {nothing(NOT_RECORDED)}
            }
            for remark in notes {
                <p class="block quiet">{&remark.text}</p>
            }
            <KernelUses ..props.clone() />
            {device_needs(&detail.module.device_needs)}
            {launch(kernel)}
            {workgroup_variables(kernel)}
            if selection.builds.len() > 1 {
                {by_target(catalog, &selection.builds, id)}
            }
        </>
    }
}

fn launch(kernel: &Kernel) -> Html {
    let extent = |[x, y, z]: [u64; 3]| format!("{x} × {y} × {z}");
    let spec_ids = |ids: [Option<u32>; 3]| {
        let mut named = ["x", "y", "z"]
            .into_iter()
            .zip(ids)
            .filter_map(|(axis, id)| Some(format!("{axis} from SpecId {}", id?)));
        named.join(", ")
    };
    let resources = &kernel.resources;
    let in_bytes = |bytes| counted(bytes, "byte");
    let required = kernel.required_workgroup_size.map(extent);
    let specialised = kernel.workgroup_size_spec_ids.map(spec_ids);
    let largest_cluster = kernel.max_cluster_size.map(|size| counted(size, "block"));
    let hardware_stage = kernel.hardware_stage.as_deref().map(String::from);
    let stack = match resources.dynamic_stack {
        Some(true) => Some("dynamic, so the scratch size is only a lower bound".into()),
        Some(false) => Some("fixed".into()),
        None => None,
    };
    let is_shader = kernel
        .stage
        .as_deref()
        .is_some_and(|stage| stage != "kernel");
    let dynamic_shared = match resources.dynamic_shared_bytes {
        Some(bytes) => Some(in_bytes(bytes)),
        // A shader has none.
        None if resources.shared_bytes.is_some() && !is_shader => {
            Some("set at launch, and not recorded".into())
        }
        None => None,
    };
    properties([
        ("Required workgroup size", required),
        ("Specialised workgroup size", specialised),
        (
            "Workgroup size hint",
            kernel.workgroup_size_hint.map(extent),
        ),
        ("Cluster size, in blocks", kernel.cluster_size.map(extent)),
        ("Largest cluster", largest_cluster),
        (
            "Wave sizes",
            kernel
                .subgroup_size_range
                .map(|[least, most]| format!("{least} to {most}")),
        ),
        ("Ray payload", kernel.ray_payload_size.map(in_bytes)),
        ("Ray attributes", kernel.ray_attribute_size.map(in_bytes)),
        ("Vector type hint", kernel.vec_type_hint.clone()),
        ("Hardware stage", hardware_stage),
        ("Spilled VGPRs", resources.vgpr_spills.map(grouped)),
        ("Spilled SGPRs", resources.sgpr_spills.map(grouped)),
        ("Stack", stack),
        ("Region memory (GDS)", resources.region_bytes.map(in_bytes)),
        ("Dynamic shared memory", dynamic_shared),
    ])
}

fn workgroup_variables(kernel: &Kernel) -> Html {
    let rows = kernel.workgroup_variables.iter().map(|variable| {
        let is_aliased = variable.aliased == Some(true);
        let remarks = [
            is_aliased.then_some("aliases the other Workgroup blocks"),
            variable
                .specialized
                .then_some("sized at the defaults of the specialisation constants"),
        ];
        html! {
            <tr>
                {code_cell(variable.name.as_deref())}
                {code_cell(variable.type_name.as_deref())}
                {number_cell(variable.size)}
                <td class="quiet">{remarks.into_iter().flatten().join("; ")}</td>
            </tr>
        }
    });
    titled_table(
        "Workgroup variables",
        &["Name", "Type", "#Bytes", "Remarks"],
        rows,
    )
}

fn by_target(catalog: &Catalog, builds: &[KernelId], chosen: KernelId) -> Html {
    let columns: Vec<_> = Column::ALL
        .iter()
        .copied()
        .filter(|&column| catalog.range(builds, column).is_some())
        .collect();
    let titles: Vec<_> = columns
        .iter()
        .map(|column| {
            let (heading, _meaning) = column.description();
            format!("#{heading}")
        })
        .collect();
    let headings: Vec<_> = std::iter::once("Target")
        .chain(titles.iter().map(String::as_str))
        .collect();
    let rows = builds.iter().map(|&kernel| {
        let values = &catalog.kernels()[kernel].row.values;
        html! {
            <tr class={classes!((kernel == chosen).then_some("chosen"))}>
                {code_cell(catalog.variant_of(kernel).map(ToString::to_string).as_deref())}
                {for columns.iter().map(|&column| number_cell(values.get(column)))}
            </tr>
        }
    });
    titled_table("On each target", &headings, rows)
}
