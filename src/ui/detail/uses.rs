//! What one kernel's code uses: a line under its name, and a table in the Resources tab.

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::code::{UsedRow, Uses, lacking_sentence, usual_gpus};
use crate::arch::gpu::Gpu;
use crate::model::{Code, Detail};
use crate::text::{counted, grouped};
use crate::ui::capabilities::{UsesLine, use_named_table_gpu, uses_table};
use crate::ui::route::{self, use_navigator};
use crate::ui::selection::DetailTabProps;
use crate::ui::widgets::properties;

/// The line under the name lists no more rows than this.
const MOST_LISTED: usize = 3;

fn code_of(detail: &Detail) -> Option<&Code> {
    detail.kernel.as_ref()?.code.as_deref()
}

/// The rows that the source asked for, and those that the compiler chose.
fn used_rows(detail: &Detail, code: &Code) -> [Vec<(UsedRow, u64)>; 2] {
    let rows = UsedRow::of_code(detail.module.vendor(), code);
    let (asked_for, chosen) = rows.partition(|(row, _)| row.is_asked_for());
    [asked_for, chosen]
}

fn count_text(code: &Code, count: u64) -> String {
    let bound = if code.partial.is_some() { "≥" } else { "" };
    format!("{bound}{}", grouped(count))
}

fn rows_text(code: &Code, rows: &[(UsedRow, u64)]) -> String {
    let text =
        |&(row, count): &(UsedRow, u64)| format!("{} ({})", row.phrase(), count_text(code, count));
    rows.iter().map(text).join("; ")
}

#[component]
pub fn UsesLineUnderName(DetailTabProps { detail, .. }: &DetailTabProps) -> Html {
    let navigator = use_navigator();
    let Some(code) = code_of(detail) else {
        return Html::default();
    };
    let [rows, _] = used_rows(detail, code);
    let (listed, others) = rows.split_at(rows.len().min(MOST_LISTED));
    let href = navigator.with(&[(route::TAB, "resources")]).href();
    html! {
        if !rows.is_empty() {
            <p>
                {"Uses "}
                <a {href}>
                    {rows_text(code, listed)}
                    if !others.is_empty() {
                        {format!("; and {} more", others.len())}
                    }
                </a>
                {"."}
            </p>
        }
    }
}

#[component]
pub fn KernelUses(DetailTabProps { detail, .. }: &DetailTabProps) -> Html {
    let named = use_named_table_gpu();
    let unread = detail
        .kernel
        .as_ref()
        .and_then(|kernel| kernel.code_unread.as_deref());
    let content = match code_of(detail) {
        None => html! { <p class="quiet">{unread}</p> },
        Some(code) => html! {
            <>
                if let Some(reason) = code.partial.as_deref() {
                    <p class="quiet">{"These counts are lower bounds. "}{reason}</p>
                }
                {against_gpus(detail, code, named)}
                {counts(detail, code)}
            </>
        },
    };
    html! {
        <section class="block" aria-label="What its code uses">
            <h3>{"What its code uses"}</h3>
            {content}
        </section>
    }
}

fn against_gpus(detail: &Detail, code: &Code, named: Option<&'static Gpu>) -> Option<Html> {
    let [rows, _] = used_rows(detail, code);
    let vendor = rows.first()?.0.vendor;
    let own = Gpu::of_module(&detail.module);
    let uses: Uses = rows.iter().map(|&(row, _)| row).collect();
    let line = |(row, count)| UsesLine {
        row,
        count: count_text(code, count).into(),
        users: Vec::from_iter(own),
    };
    let gpus = usual_gpus(vendor, &own.into_iter().chain(named).collect_vec());
    Some(html! {
        <>
            <p>{own.and_then(|own| lacking_sentence(uses, own, named))}</p>
            {uses_table("Instructions", rows.into_iter().map(line).collect(), &gpus)}
        </>
    })
}

fn counts(detail: &Detail, code: &Code) -> Html {
    let [_, chosen] = used_rows(detail, code);
    let both_ways = |loads: Option<u64>, stores: Option<u64>, noun: &str| {
        let (loads, stores) = loads.zip(stores).filter(|&counts| counts != (0, 0))?;
        Some(format!(
            "{} loaded, {} stored",
            counted(loads, noun),
            counted(stores, noun)
        ))
    };
    let declared = detail.module.capabilities.iter().join(", ");
    properties([
        ("Instructions", Some(count_text(code, code.instructions))),
        (
            "Scratch accesses",
            both_ways(code.scratch_loads, code.scratch_stores, "value"),
        ),
        (
            "Spills",
            both_ways(code.spill_load_bytes, code.spill_store_bytes, "byte"),
        ),
        (
            "The compiler also chose",
            (!chosen.is_empty()).then(|| rows_text(code, &chosen)),
        ),
        (
            "Its module declares",
            (!declared.is_empty()).then_some(declared),
        ),
    ])
}
