//! The filter's terms, each a button that adds it to the filter.

use yew::prelude::*;

use crate::answers::findings::Finding;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::DocumentProps;
use crate::ui::widgets::Menu;

/// Each term with its meaning.
const KEYED_TERMS: [(&str, &str); 8] = [
    (
        "target:",
        "Part of a target, or a GPU: gfx9, sm_90,sm_100, MI300X",
    ),
    ("format:", "cubin, ptx, amdhsa, spirv, zebin, …"),
    ("stage:", "compute, vertex, fragment, …"),
    ("path:", "Part of the path to its module"),
    (
        "capability:",
        "A SPIR-V capability or extension that its module declares",
    ),
    (
        "uses:tensor",
        "Its code multiplies on a matrix unit, of any vendor",
    ),
    (
        "uses:",
        "A row of the capability matrix, such as bulk_copy or HasMFMA",
    ),
    ("is:any", "Has any finding"),
];

#[component]
pub fn FilterHelp(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let term = |(term, meaning): (String, &'static str)| {
        let filter = format!("{} {term}", navigator.get(route::FILTER).trim());
        let navigator = navigator.clone();
        let onclick = move |_| navigator.go(&[(route::FILTER, filter.trim())]);
        html! {
            <button class="button" {onclick}>
                <span class="code">{term}</span>
                {" "}
                <span class="quiet">{meaning}</span>
            </button>
        }
    };
    let keys = KEYED_TERMS.map(|(key, meaning)| (key.to_owned(), meaning));
    let findings = Finding::ALL
        .iter()
        .map(|finding| (finding.filter(), finding.title()));
    let columns = open
        .session()
        .catalog
        .columns()
        .into_iter()
        .map(|(column, _)| {
            let (_heading, meaning) = column.description();
            (format!("{column}>0"), meaning)
        });
    let rules = "Every term must hold. A plain word is part of a name, \
        and a minus before a term negates it.";
    html! {
        <Menu label="Terms">
            <p class="quiet">{rules}</p>
            {for keys.into_iter().chain(findings).chain(columns).map(term)}
        </Menu>
    }
}
