//! The rows of the matrix that some code uses, against GPUs.

use itertools::Itertools;
use yew::prelude::*;

use super::parts::file_gpus;
use super::will_it_run::use_named_table_gpu;
use crate::answers::catalog::RowTally;
use crate::answers::code::{UsedRow, usual_gpus};
use crate::arch::gpu::{Gpu, Vendor};
use crate::text::{counted, grouped};
use crate::ui::route::{self, use_navigator};
use crate::ui::state::OpenDocument;
use crate::ui::table_links::count_link;

const NO_PROMISE: &str =
    "A GPU that has all of these may still lack an instruction that has no row.";

pub struct UsesLine {
    pub row: UsedRow,
    pub count: Html,
    /// The GPUs whose code uses it.
    pub users: Vec<&'static Gpu>,
}

pub fn uses_table(count_heading: &str, lines: Vec<UsesLine>, gpus: &[&'static Gpu]) -> Html {
    let row = |line: UsesLine| {
        let capability = line.row.capability;
        html! {
            <tr>
                <th scope="row" title={line.row.filter()}>{capability.title}</th>
                <td class="number">{line.count.clone()}</td>
                {for gpus.iter().map(|gpu| cell(&line, gpu))}
            </tr>
        }
    };
    html! {
        <div class="scroll uses" tabindex="0" role="group" aria-label="Capabilities in use">
            <table>
                <thead>
                    <tr>
                        <th>{"Capability"}</th>
                        <th class="number">{count_heading}</th>
                        for gpu in gpus {
                            <th scope="col" title={format!("{}, {}", gpu.target, gpu.description(usize::MAX))}>
                                {gpu.short_name()}
                            </th>
                        }
                    </tr>
                </thead>
                <tbody>{for lines.into_iter().map(row)}</tbody>
            </table>
        </div>
    }
}

fn cell(line: &UsesLine, gpu: &Gpu) -> Html {
    let is_on = line.users.contains(&gpu).then_some(true);
    match is_on.or_else(|| line.row.is_on(gpu)) {
        Some(true) => html! { <td class="good" aria-label="has it">{"✓"}</td> },
        Some(false) => html! { <td class="quiet">{"lacks"}</td> },
        None => html! { <td class="quiet" aria-label="unknown">{"?"}</td> },
    }
}

#[derive(Properties, PartialEq)]
pub struct InputUsesProps {
    pub open: OpenDocument,
    /// Only the input's own GPUs and the user's get a column, if there are several.
    #[prop_or_default]
    pub is_narrow: bool,
}

/// "What its code uses", for the whole input.
#[component]
pub fn InputUses(InputUsesProps { open, is_narrow }: &InputUsesProps) -> Html {
    let navigator = use_navigator();
    let named = use_named_table_gpu();
    let session = open.session();
    let catalog = &session.catalog;
    if catalog.kernels().is_empty() || !session.is_done() {
        return Html::default();
    }
    if !catalog.is_code_read() {
        return section(html! { <p class="quiet">{"This needs the code to be read."}</p> });
    }
    let tally = catalog.code_tally();
    let link = |kernels: String, filter: &str| {
        count_link(
            kernels,
            &navigator.whole_table().with(&[(route::FILTER, filter)]),
        )
    };
    let line = |tally: &RowTally| UsesLine {
        row: tally.row,
        count: link(grouped(tally.kernels), &tally.row.filter()),
        users: tally.users.clone(),
    };
    let own = file_gpus(catalog).into_iter().chain(named).collect_vec();
    let table = |&vendor: &Vendor| {
        let is_shown = |tally: &&RowTally| tally.row.vendor == vendor && tally.row.is_asked_for();
        let lines = tally.rows.iter().filter(is_shown).map(line).collect_vec();
        let mut gpus = usual_gpus(vendor, &own);
        if *is_narrow && gpus.iter().filter(|gpu| own.contains(gpu)).count() > 1 {
            gpus.retain(|gpu| own.contains(gpu));
        }
        (!lines.is_empty()).then(|| uses_table("Kernels", lines, &gpus))
    };
    let tables = Vendor::ALL.iter().filter_map(table).collect_vec();
    let has_spirv = catalog
        .modules()
        .iter()
        .any(|entry| entry.module.spirv_version.is_some());
    section(html! {
        <>
            <p class="quiet">
                if tally.tensor_kernels > 0 {
                    {"Matrix units: "}
                    {link(counted(tally.tensor_kernels, "kernel"), "uses:tensor")}
                    {". "}
                } else if tally.read > 0 {
                    {"No kernel that was read uses a matrix unit. "}
                }
                if let Some(caveat) = tally.caveat() {
                    {if tally.read > 0 { "It may use more: " } else { "That is not known: " }}
                    {caveat}{". "}
                }
                if has_spirv && *is_narrow {
                    <a href={navigator.with(&[(route::VIEW, "capabilities")]).href()}>
                        {"See what its SPIR-V needs of a device"}
                    </a>
                }
                if !tables.is_empty() && !is_narrow {
                    {NO_PROMISE}
                }
            </p>
            {for tables}
        </>
    })
}

fn section(content: Html) -> Html {
    html! {
        <section class="block" aria-label="What its code uses">
            <h3>{"What its code uses"}</h3>
            {content}
        </section>
    }
}
