//! A card for each generation of the input's vendors.

use yew::prelude::*;

use crate::answers::catalog::Catalog;
use crate::answers::catalog::runs_on::Generation;
use crate::ui::capabilities::parts::{verdict_class, with_code};
use crate::ui::route::{self, Navigator, use_navigator};
use crate::ui::state::DocumentProps;

const FOR_ANY_VENDOR: &str = "Unchecked: this code is not built for a particular GPU. To check its shaders \
    against your GPU, run `vulkaninfo --json` and drop the file that it writes on this page.";
const WITH_QUERIES: &str = "Unchecked: this code is not built for a particular GPU. A device must pass \
    the queries that the Capabilities view lists under Direct3D.";

#[component]
pub fn Generations(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let session = open.session();
    // A verdict on the first few modules would only mislead.
    if !session.is_done() {
        return Html::default();
    }
    let generations = session.catalog.generations(session.is_partial());
    if generations.is_empty() && !session.catalog.kernels().is_empty() {
        let mut modules = session.catalog.modules().iter();
        let advice = match modules.any(|entry| entry.module.spirv_version.is_some()) {
            false if has_queries(&session.catalog) => WITH_QUERIES,
            _ => FOR_ANY_VENDOR,
        };
        return html! {
            <div class="answer unchecked">
                <p>{"? "}{with_code(advice)}</p>
            </div>
        };
    }
    let vendors = generations.chunk_by(|one, next| one.vendor() == next.vendor());
    let has_several = vendors.clone().count() > 1;
    html! {
        <>
            for of_vendor in vendors {
                if has_several {
                    <h3 class="vendor">{of_vendor[0].vendor().word()}</h3>
                }
                <ul class="generations" aria-label={format!("{} generations", of_vendor[0].vendor())}>
                    for generation in of_vendor {
                        <li>{card(generation, &navigator)}</li>
                    }
                </ul>
            }
            if let Some(note) = Generation::note(generations) {
                <p class="generations-note quiet">{note}</p>
            }
        </>
    }
}

fn card(generation: &Generation, navigator: &Navigator) -> Html {
    let verdict = generation.verdict;
    let target = generation.example().target.as_str();
    html! {
        <button
            class={verdict_class(verdict)}
            title={generation.targets()}
            onclick={navigator.setter(route::GPU).reform(move |_| target)}
        >
            <strong>{generation.title()}</strong>
            <span class="quiet">{generation.products()}</span>
            <strong class="word">{verdict.sign()}{" "}{verdict.title()}</strong>
            <span class="quiet">{&generation.detail}</span>
        </button>
    }
}

fn has_queries(catalog: &Catalog) -> bool {
    let mut modules = catalog.modules().iter();
    modules.any(|entry| !entry.module.device_needs.is_empty())
}
