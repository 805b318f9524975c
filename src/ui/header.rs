//! The top bar: the open input, its totals and progress, and what can be done with it.

use yew::prelude::*;

use super::state::{Actions, OpenDocument, use_actions};
use super::widgets::PickButton;
use crate::answers::catalog::Catalog;
use crate::export::{Export, ExportKind};
use crate::text::grouped;
use crate::web::document::Progress;
use crate::web::download;
use crate::web::input::PickedInput;

#[derive(Properties, PartialEq)]
pub struct HeaderProps {
    pub open: Option<OpenDocument>,
    pub progress: Option<Progress>,
    /// As [`Document::code_progress`](crate::web::document::Document::code_progress) gives it.
    pub code_progress: Option<f64>,
    /// Names other work that the user waits for, whose length is not known.
    pub wait: Option<&'static str>,
    pub oncompare: Callback<PickedInput>,
    pub onclose: Callback<()>,
    pub oncancel: Callback<()>,
}

#[component]
pub fn Header(props: &HeaderProps) -> Html {
    let HeaderProps {
        open,
        progress,
        code_progress,
        wait,
        oncompare,
        onclose,
        oncancel,
    } = props;
    let actions = use_actions();
    let name = open.as_ref().map(|open| open.input.name.clone());
    use_effect_with(name.clone(), |name| {
        let title = match name {
            Some(name) => format!("{name} · kernscope"),
            None => "kernscope".into(),
        };
        gloo::utils::document().set_title(&title);
    });
    let totals = open.as_ref().map(|open| open.session().catalog.totals());
    let export = open
        .clone()
        .map(|open| export_button(open, *progress, actions.clone()));
    // A part that is absent keeps its place. Yew would otherwise make its neighbours anew, and a
    // click or drop on one of those would be lost.
    let [distinct, activity, code_sign] = [
        open.as_ref().and_then(distinct_count),
        activity(*progress, *wait, oncancel),
        open.as_ref().map(|open| code_sign(open, *code_progress)),
    ]
    .map(Option::unwrap_or_default);
    html! {
        <header class="top">
            <h1>{"kernscope"}</h1>
            if let Some(name) = name {
                <span class="file">
                    <span title={name.clone()}>{name}</span>
                    <button aria-label="Close the file" onclick={onclose.reform(drop)}>
                        {"×"}
                    </button>
                </span>
            }
            <span class="totals" role="status">{totals}</span>
            {distinct}
            {activity}
            {code_sign}
            <span class="actions">
                <PickButton label="Open…" onpick={actions.open.clone()} />
                <PickButton label="Open folder…" folder=true onpick={actions.open} />
                if open.is_some() {
                    <PickButton label="Compare with…" onpick={oncompare} />
                }
                {export}
                <a class="manual-link" href="manual/index.html" target="_blank">{"Manual"}</a>
            </span>
        </header>
    }
}

/// The third count, which explains why the table has fewer rows than there are kernels.
fn distinct_count(open: &OpenDocument) -> Option<Html> {
    let session = open.is_settled.then(|| open.session())?;
    let catalog = &session.catalog;
    let distinct = Some(catalog.fold().len()).filter(|&rows| rows < catalog.kernels().len())?;
    let text = format!("({} distinct)", grouped(distinct as u64));
    Some(html! { <span class="distinct quiet" title={Catalog::COUNTS_MEANING}>{text}</span> })
}

/// Reading the code holds nothing up, so its sign is quieter than the progress bar.
fn code_sign(open: &OpenDocument, progress: Option<f64>) -> Html {
    let document = open.document.to_rc();
    let (text, action) = match progress {
        Some(progress) => (
            format!("Reading the code, {:.0}% ", 100.0 * progress),
            "Stop",
        ),
        None if document.is_code_stopped() => (String::new(), "Read the code"),
        None => return Html::default(),
    };
    let onclick = move |_| match progress {
        Some(_) => document.stop_reading_code(),
        None => document.resume_reading_code(),
    };
    html! {
        <span class="code-sign quiet">{text}<button class="link" {onclick}>{action}</button></span>
    }
}

/// The progress bar, with Cancel.
fn activity(
    progress: Option<Progress>,
    wait: Option<&'static str>,
    oncancel: &Callback<()>,
) -> Option<Html> {
    let label = progress.map(|progress| progress.label).or(wait)?;
    let value = progress.map(|progress| format!("{:.0}", 100.0 * progress.share));
    Some(html! {
        <span class="activity">
            if progress.is_none() {
                <span class="quiet">{label}{"…"}</span>
            }
            <progress role="progressbar" aria-label={label} max="100" {value} />
            <button class="button" onclick={oncancel.reform(drop)}>{"Cancel"}</button>
        </span>
    })
}

fn export_button(open: OpenDocument, running: Option<Progress>, actions: Actions) -> Html {
    let can_export = running.is_none() && open.session().is_done();
    let onclick = move |_| {
        let name = format!("{}.json", open.input.name);
        let open = open.clone();
        // The document shows this work's progress, and cancels it.
        actions.attempt("save that", async move {
            match open.export(Export::new(ExportKind::Json)).await {
                Some(report) => download::save(&name, &report?),
                None => Ok(()),
            }
        });
    };
    html! { <button class="button" disabled={!can_export} {onclick}>{"Export JSON"}</button> }
}
