//! The Compare view: what changed between two builds.

mod changes;
mod members;
pub mod pair;
mod pairing;
mod rows;
mod side_by_side;

use std::rc::Rc;

use yew::prelude::*;

use self::changes::ChangeList;
use self::members::MemberPicker;
use self::pair::{BuildPair, CompareContext};
use self::pairing::Pairing;
use super::diagnostics::describe;
use super::drafts::use_draft;
use super::hooks::use_answer;
use super::state::{Actions, OpenDocument, OptionalDocumentProps, Ptr, use_actions};
use super::waits::Wait;
use super::widgets::{CopyButton, PickButton, nothing};
use crate::answers::compare::{Sides, producers};
use crate::export::comparison::ComparisonReport;
use crate::model::Severity;
use crate::web::document::Document;
use crate::web::input::PickedInput;

const MOST_ERRORS_SHOWN: usize = 3;

#[component]
pub fn Compare(props: &OptionalDocumentProps) -> Html {
    let actions = use_actions();
    let context = use_context::<CompareContext>().expect("the root provides it");
    // The first input is the old build, and one dropped here after it is the new.
    let onpick = if props.open.is_some() {
        context.onpick.clone()
    } else {
        actions.open.clone()
    };
    let waits = actions.waits.clone();
    let ondrop = {
        let actions = Actions {
            open: onpick.clone(),
            ..actions
        };
        move |event: DragEvent| {
            event.prevent_default();
            if let Some(transfer) = event.data_transfer() {
                actions.open_later(PickedInput::from_drop(&transfer));
            }
        }
    };
    let ready = match &context.pair {
        Some(pair) if !context.is_busy && pair.is_read() => Some(pair.clone()),
        _ => None,
    };
    // The pair keeps the comparison. The hook only redraws this view when it is there.
    let finished = use_answer(ready.clone(), |pair| {
        let pair = pair.as_ref().map(Ptr::to_rc);
        async move { waits.run(Wait::Comparison, pair?.compare()).await }
    });
    let is_cancelled = ready.is_some() && finished.as_deref() == Some(&(ready, None));
    let content = match &context.pair {
        None => drop_zone(props.open.as_ref(), onpick),
        Some(_) if context.is_busy => nothing("Reading both builds…"),
        Some(_) if is_cancelled => nothing("The comparison was cancelled."),
        Some(pair) if pair.is_read() && !pair.is_compared() => nothing("Comparing…"),
        Some(pair) => result(pair, &context.onswap),
    };
    html! {
        <div class="compare" {ondrop}>
            {content}
            if let Some(open) = props.open.clone() {
                <MemberPicker open={open.clone()} onpair={context.onpair} />
                if context.pair.is_none() && open.session().is_done() {
                    <WithinOneInput document={open.document.clone()} />
                }
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct WithinOneInputProps {
    document: Ptr<Document>,
}

/// Two kernels of the open input, such as two instances of a template or two targets' builds.
#[component]
fn WithinOneInput(WithinOneInputProps { document }: &WithinOneInputProps) -> Html {
    let choices = use_draft::<Sides<_>>("two kernels of one input".into());
    if document.session().catalog.kernels().len() < 2 {
        return Html::default();
    }
    let setter = choices.setter();
    html! {
        <div class="other-way">
            <h3>{format!("Or compare two kernels of {}", document.input.name)}</h3>
            <Pairing
                documents={Sides::from_fn(|_| document.clone())}
                choices={(*choices).clone()}
                onchange={move |chosen| setter.set(chosen)}
            />
        </div>
    }
}

fn drop_zone(old: Option<&OpenDocument>, onpick: Callback<PickedInput>) -> Html {
    let title = match old {
        Some(old) => format!("Drop the build that follows {}", old.input.name),
        None => "Drop the old build".into(),
    };
    let what_it_shows = "See the kernels and targets that were lost, the layouts that changed, \
        and what got slower.";
    html! {
        <div class="start">
            <div class="drop-zone">
                <h2>{title}</h2>
                <p>{what_it_shows}</p>
                <p>
                    <PickButton label="Choose files" class="primary" onpick={onpick.clone()} />
                    {" "}
                    <PickButton label="Choose a folder" folder=true {onpick} />
                </p>
                <p class="quiet">
                    {"Either side can be a file, a folder, or a report from Export JSON."}
                </p>
            </div>
        </div>
    }
}

fn result(pair: &Ptr<BuildPair>, onswap: &Callback<()>) -> Html {
    let [old, new] = pair.sides();
    let is_whole = pair.is_read();
    let has_code = pair
        .sides()
        .iter()
        .all(|side| !side.session().catalog.modules().is_empty());
    let markdown = {
        let pair = pair.clone();
        move |()| {
            Ok(pair.with_comparison(|builds, comparison| {
                let report = ComparisonReport {
                    builds,
                    names: pair.names(),
                    comparison,
                    lists_all: false,
                };
                report.as_markdown()
            }))
        }
    };
    html! {
        <>
            <div class="toolbar">
                <dl class="properties sides">
                    {side_summary("Old", old)}
                    {side_summary("New", new)}
                </dl>
                <span class="actions">
                    <button class="button" onclick={onswap.reform(drop)}>{"Swap"}</button>
                    if is_whole && has_code {
                        <CopyButton label="Copy Markdown" text={markdown} />
                    }
                </span>
            </div>
            if !is_whole {
                <p class="notice verdict" role="alert">
                    {"Reading was cancelled, so there is nothing to compare."}
                </p>
            } else if has_code {
                <ChangeList key={Rc::as_ptr(pair).addr()} pair={pair.clone()} />
            }
        </>
    }
}

fn side_summary(label: &'static str, document: &Document) -> Html {
    let session = document.session();
    let catalog = &session.catalog;
    let log = session.log();
    let errors = log
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error || diagnostic.unread)
        .take(MOST_ERRORS_SHOWN);
    html! {
        <div>
            <dt>{label}</dt>
            <dd>
                <span class="code">{&document.input.name}</span>
                <span class="quiet">
                    {format!(" {}; {}", catalog.totals(), producers(catalog))}
                </span>
                if log.is_partial() {
                    <div class="notice error" role="alert">{for errors.map(describe)}</div>
                }
            </dd>
        </div>
    }
}
