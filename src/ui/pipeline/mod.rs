//! The Pipeline view: whether the stages agree, and the layout that serves them all.

mod check;
mod notices;
mod picker;
mod tables;

use yew::prelude::*;

pub use self::check::use_shaders;
use self::check::{use_check, use_chosen};
pub use self::notices::{PipelineBar, PipelineFindings};
use self::picker::Picker;
use super::state::DocumentProps;
use super::widgets::{error_notice, nothing, use_paging};
use crate::answers::pipeline::{Pipeline, Problem, Seriousness, Verdict, left_out};
use crate::text::counted;

/// The view's key in the route.
pub const VIEW: &str = "pipeline";
const PROBLEMS_AT_ONCE: usize = 50;

#[component]
pub fn PipelineView(DocumentProps { open }: &DocumentProps) -> Html {
    let shaders = use_shaders(Some(open.clone()));
    let chosen = use_chosen(open, &shaders);
    let answer = use_check(open, &chosen);
    let left_out = use_memo(open.clone(), |open| {
        let session = open.session();
        left_out(&session.catalog, &session.log())
    });
    if !open.session().is_done() && !open.is_stopped() {
        return nothing("This follows when the input has been read.");
    }
    if !shaders.has_stages {
        return nothing(
            "This input has no two stages of a pipeline. Drop a pipeline’s shaders together, \
             such as a vertex and a fragment shader.",
        );
    }
    let outcome = match answer.as_deref() {
        _ if chosen.len() < 2 => nothing("Choose a shader for each stage of your pipeline."),
        None => nothing("Checking…"),
        Some(Err(error)) => error_notice(format!("Cannot check these shaders: {error}.")),
        Some(Ok(pipeline)) => outcome(pipeline),
    };
    html! {
        <div class="page pipeline">
            <Picker open={open.clone()} shaders={shaders.all.clone()} {chosen} />
            {outcome}
            if let Some(sentence) = &*left_out {
                <p class="block quiet">{sentence}</p>
            }
        </div>
    }
}

fn outcome(pipeline: &Pipeline) -> Html {
    let problems = pipeline.problems.iter().cloned();
    let (notes, others): (Vec<_>, Vec<_>) =
        problems.partition(|problem| problem.level == Seriousness::Note);
    html! {
        <>
            <div class={classes!("notice", "stage-verdict", tone(pipeline))} aria-live="polite">
                <h2>{pipeline.headline()}</h2>
                for what in pipeline.unchecked.iter().take(PROBLEMS_AT_ONCE) {
                    <p>{format!("Not checked: {what}.")}</p>
                }
            </div>
            <div class="findings" role="group" aria-label="Problems">
                <Problems problems={others} />
                if !notes.is_empty() {
                    <details>
                        <summary>{counted(notes.len() as u64, "harmless difference")}</summary>
                        <Problems problems={notes} />
                    </details>
                }
            </div>
            {for pipeline.links.iter().map(tables::link)}
            {tables::layout(pipeline)}
        </>
    }
}

/// The class of a notice. Red is for what is forbidden, and green for when all was checked.
fn tone(pipeline: &Pipeline) -> Option<&'static str> {
    match (pipeline.verdict(), pipeline.worst()) {
        (_, Some(Seriousness::Fault)) => Some("error"),
        (Verdict::Agree, None | Some(Seriousness::Note)) => Some("fine"),
        _ => None,
    }
}

fn badge(level: Seriousness) -> Html {
    html! { <span class={classes!("badge", level.word())}>{level.word()}</span> }
}

#[derive(Properties, PartialEq)]
struct ProblemsProps {
    problems: Vec<Problem>,
}

#[component]
fn Problems(ProblemsProps { problems }: &ProblemsProps) -> Html {
    let (shown, more) = use_paging(problems.len(), PROBLEMS_AT_ONCE);
    html! {
        if shown > 0 {
            <ul class="stage-problems">
                for problem in &problems[..shown] {
                    <li>
                        <div>{badge(problem.level)}</div>
                        <strong>{&problem.place}</strong>
                        <p>{&problem.text}</p>
                    </li>
                }
            </ul>
            {more}
        }
    }
}
