//! The Overview: what is in this input.

mod findings;
mod size;
mod tree;

use yew::prelude::*;

use super::capabilities::{InputUses, WillItRun};
use super::diagnostics::describe;
use super::state::{DocumentProps, OpenDocument};
use super::widgets::{code_cell, titled_table, use_paging};
use crate::model::{Diagnostic, Severity, Skipped, path_text};

const LINES_AT_ONCE: usize = 50;

#[component]
pub fn Overview(DocumentProps { open }: &DocumentProps) -> Html {
    let log = use_memo(open.clone(), |open| {
        let mut log = open.session().log();
        log.diagnostics
            .sort_by_key(|diagnostic| diagnostic.severity);
        log
    });
    let (shown_diagnostics, more_diagnostics) = use_paging(log.diagnostics.len(), LINES_AT_ONCE);
    let (shown_skipped, more_skipped) = use_paging(log.skipped.len(), LINES_AT_ONCE);
    let diagnostics = log.diagnostics[..shown_diagnostics]
        .iter()
        .map(diagnostic_row);
    let skipped = log.skipped[..shown_skipped]
        .iter()
        .filter(|skipped| !skipped.path.is_empty())
        .map(skipped_row);
    html! {
            <div class="page overview">
                if !open.session().is_done() {
                    <p class="block quiet">
                        {"Not all of the input has been read, so this is only a part."}
                    </p>
                }
                {opening(open)}
                <WillItRun open={Some(open.clone())} />
                <div class="halves">
                    <div>
    <findings::Findings open={open.clone()} />
    <InputUses open={open.clone()} is_narrow=true />
    </div>
                    <size::Size open={open.clone()} />
                </div>
                {titled_table("Diagnostics", &["Severity", "What and where"], diagnostics)}
                {more_diagnostics}
                <tree::ContainerTree open={open.clone()} />
                {titled_table("Without GPU code", &["File", "What it is"], skipped)}
                {more_skipped}
            </div>
        }
}

/// What the input is, and how much of it is GPU code.
fn opening(open: &OpenDocument) -> Html {
    let session = open.session();
    let catalog = &session.catalog;
    html! {
        if let Some(summary) = catalog.summary(&open.input.name) {
            <div class="opening">
                <h2><strong>{summary.what}</strong>{summary.built_for}</h2>
                <p class="quiet">{catalog.size_sentence(session.logs.input_size())}</p>
            </div>
        }
    }
}

fn diagnostic_row(diagnostic: &Diagnostic) -> Html {
    let is_error = diagnostic.severity == Severity::Error;
    let class = if is_error { "bad" } else { "costly" };
    html! {
        <tr>
            <td {class}>{diagnostic.severity.word()}</td>
            <td>{describe(diagnostic)}</td>
        </tr>
    }
}

fn skipped_row(skipped: &Skipped) -> Html {
    html! {
        <tr>
            {code_cell(Some(&path_text(&skipped.path)))}
            <td class="quiet">{&skipped.reason}</td>
        </tr>
    }
}
