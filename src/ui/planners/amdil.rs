//! The AMDIL planner: sizes in, and the buffer that each goes to. The route holds all that is
//! typed.

use yew::prelude::*;

use super::keys::DEBUG;
use super::links::amdil_planner_link;
use crate::answers::layout::ByteMap;
use crate::answers::predict::amdil::{List, ORDER_CAVEAT, Placement, Plan, Request};
use crate::text::counted;
use crate::ui::hooks::use_answer;
use crate::ui::layout::Layout;
use crate::ui::queries::read_detail;
use crate::ui::route::{self, Navigator, use_navigator};
use crate::ui::state::{DocumentProps, OptionalDocumentProps, Ptr};
use crate::ui::widgets::{
    code_cell, fullness_cell, nothing, number_cell, titled_table, use_paging,
};

const SIZES_HINT: &str = "Give sizes in bytes, separated by commas. \
    For a pointer, give its max_constant_size, or “any” if it has none.";
const ROWS_AT_ONCE: usize = 100;

/// Each list's label and example.
const FIELDS: [(List, &str, &str); 5] = [
    (List::Arrays, "Constant arrays", "40000, 40000, table=100"),
    (List::Pointers, "Constant pointers", "taps=64, any"),
    (List::Pool, "Constant-pool entries", "16, 8"),
    (List::Local, "Local arrays", "tile=4k"),
    (List::Region, "Region arrays", "64"),
];

#[component]
pub fn BufferPlanner(OptionalDocumentProps { open }: &OptionalDocumentProps) -> Html {
    let navigator = use_navigator();
    let is_debug = !navigator.get(DEBUG).is_empty();
    let request = Request::parse_fields(|list| navigator.get(list.word()), is_debug);
    let toggle = {
        let navigator = navigator.clone();
        move |_| navigator.amend(&[(DEBUG, if is_debug { "" } else { "1" })])
    };
    let error_in = |list: List| match &request {
        Err((faulty_list, error)) if *faulty_list == list => Some(error.to_string()),
        _ => None,
    };
    html! {
        <div class="buffer-planner">
            <div class="plan-form">
                <p class="quiet">{SIZES_HINT}</p>
                for &(list, label, example) in &FIELDS {
                    {field(&navigator, list, label, example, error_in(list).as_deref())}
                }
                <label>
                    <input type="checkbox" checked={is_debug} onchange={toggle} />
                    {"Debug build: no hardware buffers"}
                </label>
                if let Some(open) = open.clone() {
                    <StartFromModule {open} />
                }
                <p class="quiet">{ORDER_CAVEAT}</p>
            </div>
            <div class="plan-result">
                if let Ok(request) = request {
                    <PlanTables plan={Plan::of(&request)} />
                }
            </div>
        </div>
    }
}

fn field(
    navigator: &Navigator,
    list: List,
    label: &str,
    example: &str,
    error: Option<&str>,
) -> Html {
    let value = navigator.get(list.word()).to_owned();
    let oninput = navigator.text_setter(list.word());
    html! {
        <div>
            <label class="plan-field">
                {label}
                <input
                    class="code"
                    placeholder={format!("such as {example}")}
                    spellcheck="false"
                    aria-invalid={error.is_some().to_string()}
                    {value}
                    {oninput}
                />
            </label>
            if let Some(error) = error {
                <p class="bad" role="alert">{error}</p>
            }
        </div>
    }
}

/// Offers the chosen kernel, or else the first.
#[component]
fn StartFromModule(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let chosen = {
        let session = open.session();
        let catalog = &session.catalog;
        let module = catalog
            .module_by_key(navigator.get(route::MODULE))
            .unwrap_or(0);
        let index = navigator.kernel_index();
        catalog
            .modules()
            .get(module)
            .map(|entry| (module, entry.kernels.clone().nth(index)))
    };
    let document = open.document.to_rc();
    let answer = use_answer(chosen, move |&chosen| async move {
        let (module, kernel) = chosen?;
        read_detail(document, module, kernel).await.ok()
    });
    let Some((_, Some(detail))) = answer.as_deref() else {
        return Html::default();
    };
    let name = detail
        .kernel
        .as_ref()
        .map_or("the open module", |kernel| &kernel.name);
    amdil_planner_link(&navigator, detail, &format!("Start from {name}"))
}

#[derive(Properties, PartialEq)]
struct PlanTablesProps {
    plan: Plan,
}

#[component]
fn PlanTables(PlanTablesProps { plan }: &PlanTablesProps) -> Html {
    let chosen = use_state_eq(|| 0);
    let buffers = plan.buffers();
    let mut placements = Vec::new();
    for (list, ..) in FIELDS {
        placements.extend(plan.placements(list).iter().map(|placed| (list, placed)));
    }
    let (shown, more) = use_paging(placements.len(), ROWS_AT_ONCE);
    if placements.is_empty() {
        return nothing(
            "Type some sizes to see which get a hardware buffer (cb2 to cb9), and which do not.",
        );
    }
    let current = (*chosen).min(buffers.len().saturating_sub(1));
    let buffer_rows = buffers.iter().enumerate().map(|(index, buffer)| {
        let is_chosen = index == current;
        let choose = chosen.setter();
        html! {
            <tr
                class={classes!("choice", is_chosen.then_some("chosen"))}
                onclick={move |_| choose.set(index)}
            >
                <td class="code">
                    <button aria-pressed={is_chosen.to_string()}>{buffer.title()}</button>
                </td>
                {number_cell(buffer.size)}
                {fullness_cell(buffer)}
            </tr>
        }
    });
    let placement_headings = ["Name", "#Bytes", "Goes to", "#Offset", "Why"];
    let placement_rows = placements.iter().take(shown).map(placement_row);
    html! {
        <>
            <div class="toolbar">
                <span class="badge">{"Predicted"}</span>
                {format!("{} reserved for arrays", counted(plan.reserved.into(), "buffer"))}
            </div>
            if !plan.remarks.is_empty() {
                <div class="notice">
                    for remark in &plan.remarks {
                        <p>{remark}</p>
                    }
                </div>
            }
            {titled_table("Placement", &placement_headings, placement_rows)}
            {more}
            {titled_table("Buffers", &["Buffer", "#Bytes", "Capacity used"], buffer_rows)}
            if let Some(buffer) = buffers.get(current) {
                <Layout
                    map={Ptr::new(ByteMap::of_buffer(buffer))}
                    label={buffer.title()}
                    titled=true
                />
            }
        </>
    }
}

fn placement_row(&(list, placed): &(List, &Placement)) -> Html {
    html! {
        <tr>
            {code_cell(Some(&placed.name))}
            {number_cell(Some(placed.size))}
            {code_cell(Some(&list.home(placed)))}
            {number_cell((list != List::Pointers).then_some(placed.offset))}
            <td class="quiet">{placed.reason}</td>
        </tr>
    }
}
