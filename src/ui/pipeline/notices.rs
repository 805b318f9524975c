//! The check's answer outside its own view: above every view, and among the Overview's findings.

use yew::prelude::*;

use super::check::{use_check, use_chosen, use_shaders};
use super::{Problems, VIEW, tone};
use crate::answers::pipeline::Seriousness;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::DocumentProps;

#[component]
pub fn PipelineBar(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let shaders = use_shaders(Some(open.clone()));
    let chosen = use_chosen(open, &shaders);
    let answer = use_check(open, &chosen);
    let (class, text) = match answer.as_deref() {
        Some(Ok(pipeline)) => (tone(pipeline), pipeline.headline()),
        Some(Err(error)) => (None, format!("The stages were not checked: {error}.")),
        None => return Html::default(),
    };
    let href = navigator.with(&[(route::VIEW, VIEW)]).href();
    html! {
        if navigator.get(route::VIEW) != VIEW {
            <section class={classes!("notice", "stage-bar", class)} aria-label="Pipeline check" aria-live="polite">
                <strong>{text}</strong>
                <a {href}>{"See the pipeline"}</a>
            </section>
        }
    }
}

#[component]
pub fn PipelineFindings(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let shaders = use_shaders(Some(open.clone()));
    let chosen = use_chosen(open, &shaders);
    let answer = use_check(open, &chosen);
    let href = navigator.with(&[(route::VIEW, VIEW)]).href();
    match answer.as_deref() {
        None => html! { <p class="quiet">{"Checking whether the stages agree…"}</p> },
        Some(Err(_)) => html! {
            <p>{"Whether the stages agree is not checked: "}<a {href}>{"choose a pipeline’s shaders"}</a></p>
        },
        Some(Ok(pipeline)) => {
            let mut problems = pipeline.problems.clone();
            problems.retain(|problem| problem.level != Seriousness::Note);
            html! {
                <>
                    // The bar has the headline of an input that is one pipeline.
                    if !shaders.is_one_pipeline {
                        <p>{"Of those chosen: "}<a {href}>{pipeline.headline()}</a></p>
                    }
                    <Problems {problems} />
                </>
            }
        }
    }
}
