//! The input's findings, a line for each kind, with its worst case.

use yew::prelude::*;

use crate::answers::catalog::{Catalog, FindingTally, KernelId};
use crate::answers::findings::{Finding, Level};
use crate::text::counted;
use crate::ui::hooks::use_answer;
use crate::ui::name::kernel_name;
use crate::ui::pipeline::{PipelineFindings, use_shaders};
use crate::ui::queries::read_detail;
use crate::ui::route::{self, Route, use_navigator};
use crate::ui::state::{DocumentProps, OpenDocument};
use crate::ui::table_links::count_link;
use crate::ui::widgets::level_badge;

#[component]
pub fn Findings(DocumentProps { open }: &DocumentProps) -> Html {
    let tallies = use_memo(open.clone(), |open| {
        let session = open.session();
        if !session.is_done() && !open.is_stopped() {
            return None;
        }
        let mut tallies = FindingTally::all(&session.catalog, 1);
        // The missing builds may lie in the part that was not read.
        tallies.retain(|tally| session.is_done() || tally.finding != Finding::Missing);
        Some(tallies)
    });
    let has_stages = use_shaders(Some(open.clone())).has_stages;
    let line = |tally: &FindingTally| {
        html! {
            <FindingLine key={tally.finding.word()} open={open.clone()} tally={tally.clone()} />
        }
    };
    let Some(tallies) = tallies.as_deref() else {
        return section(
            html! { <p class="quiet">{"This follows when the input has been read."}</p> },
        );
    };
    let catalog = &open.session().catalog;
    if catalog.kernels().is_empty() {
        return Html::default();
    }
    let unsought = catalog.code_tally().unsought_findings();
    let nothing_found = if !catalog.is_code_read() {
        "Nothing so far, but its code has not been read."
    } else if has_stages {
        "Nothing in any one shader by itself."
    } else {
        "Nothing: the input shows no fault, risk or cost."
    };
    let (notes, findings): (Vec<_>, Vec<_>) = tallies
        .iter()
        .partition(|tally| tally.finding.level() == Level::Note);
    section(html! {
        <>
            if has_stages {
                <PipelineFindings open={open.clone()} />
            }
            if findings.is_empty() {
                <p class="quiet">{nothing_found}</p>
            } else {
                <ul>{for findings.into_iter().map(line)}</ul>
            }
            if !notes.is_empty() {
                <details>
                    <summary>
                        {counted(notes.len() as u64, "note")}
                        {" for those who write their own launcher"}
                    </summary>
                    <ul>{for notes.into_iter().map(line)}</ul>
                </details>
            }
            if let Some(sentence) = unsought.filter(|_| catalog.is_code_read()) {
                <p class="quiet">{sentence}</p>
            }
        </>
    })
}

fn section(content: Html) -> Html {
    html! {
        <section class="block findings" aria-label="Findings">
            <h3>{"Worth a look"}</h3>
            {content}
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct FindingLineProps {
    open: OpenDocument,
    tally: FindingTally,
}

#[component]
fn FindingLine(FindingLineProps { open, tally }: &FindingLineProps) -> Html {
    let navigator = use_navigator();
    let document = open.document.to_rc();
    let finding = tally.finding;
    let kernel = tally.worst[0];
    let module = open.session().catalog.kernels()[kernel].module;
    let answer = use_answer(kernel, move |&kernel| {
        read_detail(document, module, Some(kernel))
    });
    let session = open.session();
    let catalog = &session.catalog;
    let sentence = match answer.as_deref() {
        Some((asked, detail)) if *asked == kernel => {
            let sentence = detail.clone().and_then(|detail| {
                let cross_module = catalog.cross_module_findings();
                cross_module.sentence(catalog, kernel, &detail, finding)
            });
            Some(sentence.unwrap_or_else(|error| format!("Cannot read this kernel again: {error}")))
        }
        _ => None,
    };
    let table = table_route(&navigator, catalog, finding, kernel);
    html! {
        <li>
            <div>{level_badge(finding.level(), finding.level().word())}</div>
            <div>
                <strong>{finding.title()}</strong>
                {": "}
                {count_link(tally.extent(), &table)}
            </div>
            <div class="case">
                <span class="quiet">{if tally.count > 1 { "Such as" } else { "It is" }}</span>
                <span class="kernel-name">{kernel_name(catalog, kernel)}</span>
                <span class="quiet">{catalog.variant_of(kernel).map(|variant| format!("on {variant}"))}</span>
            </div>
            <p>{sentence}</p>
        </li>
    }
}

/// The Kernels view with the kernels that have this finding, worst first, and `worst` chosen.
fn table_route(route: &Route, catalog: &Catalog, finding: Finding, worst: KernelId) -> Route {
    let values = &catalog.kernels()[worst].row.values;
    let measure = finding
        .measures()
        .iter()
        .find(|&&column| values.get(column).is_some());
    let sort = match measure {
        Some(column) => format!("-{column}"),
        None => String::new(),
    };
    let filtered = route
        .whole_table()
        .with(&[(route::FILTER, &finding.filter()), (route::SORT, &sort)]);
    filtered.revealing(catalog, worst)
}
