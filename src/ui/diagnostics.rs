//! What could not be read, and why: briefly above every view, and in full on the Overview.

use yew::prelude::*;

use super::next_step::next_step;
use super::route::{self, use_navigator};
use super::state::OpenDocument;
use crate::model::{Diagnostic, Severity};
use crate::text::counted;

const MOST_SHOWN: usize = 3;
const ONLY_A_PART: &str = "The table and every count hold only the part that could be read. ";

#[derive(Properties, PartialEq)]
pub struct AlertsProps {
    pub open: Option<OpenDocument>,
    pub is_busy: bool,
    /// Why the user's last action failed.
    pub error: Option<String>,
    pub ondismiss: Callback<()>,
}

#[component]
pub fn Alerts(props: &AlertsProps) -> Html {
    let navigator = use_navigator();
    let log = use_memo(props.open.clone(), |open| {
        open.as_ref()
            .map(|open| open.session().log())
            .unwrap_or_default()
    });
    let errors: Vec<_> = log
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .collect();
    let warnings = log.diagnostics.len() - errors.len();
    let unshown = log.diagnostics.len() - errors.len().min(MOST_SHOWN);
    let has_modules = props
        .open
        .as_ref()
        .is_some_and(|open| !open.session().catalog.modules().is_empty());
    let overview = navigator.with(&[(route::VIEW, "overview")]).href();
    html! {
        <div class="alerts">
            if let Some(error) = &props.error {
                <div class="notice error" role="alert">
                    {error}
                    {" "}
                    <button class="link" onclick={props.ondismiss.reform(drop)}>{"Dismiss"}</button>
                </div>
            }
            if !errors.is_empty() {
                <div class="notice error" role="alert">
                    {for errors.iter().take(MOST_SHOWN).map(|diagnostic| describe(diagnostic))}
                    if unshown > 0 {
                        <a href={overview}>{format!("{unshown} more on the Overview")}</a>
                    }
                    <p class="next-step">
                        if has_modules {
                            <strong>{ONLY_A_PART}</strong>
                        }
                        {next_step(&log, has_modules)}
                    </p>
                </div>
            } else if warnings > 0 && navigator.get(route::VIEW) != "overview" {
                <div class="notice">
                    <a href={overview}>{counted(warnings as u64, "warning")}</a>
                    {" while reading."}
                </div>
            }
            if props.open.as_ref().is_some_and(|open| open.is_stopped()) {
                <div class="notice" role="alert">
                    <strong>{"Reading was cancelled. "}</strong>
                    {"This is only a part of the input. Open it again to see all of it."}
                </div>
            }
        </div>
    }
}

/// The diagnostic's message as a sentence, followed by its place.
pub fn describe(diagnostic: &Diagnostic) -> Html {
    let mut letters = diagnostic.message.chars();
    let message: String = match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    };
    html! {
        <p>
            {message}
            {". "}
            <span class="code quiet">{diagnostic.place()}</span>
        </p>
    }
}
