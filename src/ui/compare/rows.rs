//! The rows of the list of changes: one for an entry, or one for a template that opens on its own.

use yew::prelude::*;

use super::changes::note_item;
use super::pair::BuildPair;
use super::side_by_side::{Focus, TwoKernels};
use crate::answers::catalog::KernelId;
use crate::answers::compare::{Bond, ChangeSubject, Line, Side, Standing};
use crate::answers::naming::clipped;
use crate::text::{counted, grouped};
use crate::ui::name::{instance_name, kernel_name, template_name};
use crate::ui::state::Ptr;
use crate::ui::widgets::use_paging;

/// A longer name may be cut in its row.
const SURELY_SHOWN_LETTERS: usize = 40;
const INSTANCES_AT_ONCE: usize = 20;
/// A closed row lists at most this many changes.
const CHANGES_IN_A_ROW: usize = 8;
/// A closed row gives only the number of more targets than this.
const TARGETS_IN_A_ROW: usize = 3;

#[derive(Properties, PartialEq)]
pub struct RowsProps {
    pub pair: Ptr<BuildPair>,
    /// One entry of the comparison, or several of one template.
    pub entries: Vec<usize>,
    /// The entry that is open at first, if it is among these.
    #[prop_or_default]
    pub first_open: Option<usize>,
    /// It stands under its template's row.
    #[prop_or_default]
    pub is_instance: bool,
    /// Called with a kernel for which the user wants to choose a counterpart.
    pub onpair: Callback<(Side, KernelId)>,
}

#[component]
pub fn Rows(props: &RowsProps) -> Html {
    let pair = &props.pair;
    let is_open = use_state(|| props.entries[..] == *props.first_open.as_slice());
    let line = use_memo(props.entries.clone(), |entries| {
        pair.with_comparison(|builds, comparison| comparison.line(builds, entries, false))
    });
    let (shown, more) = use_paging(props.entries.len(), INSTANCES_AT_ONCE);
    let subject = match props.entries[..] {
        [only] => Some(pair.with_comparison(|_, all| all.entries[only].subject.clone())),
        _ => None,
    };
    let instance = |&entry: &usize| {
        let onpair = props.onpair.clone();
        let entries = vec![entry];
        html! { <Rows key={entry} pair={pair.clone()} {entries} is_instance=true {onpair} /> }
    };
    let class = classes!(
        is_open.then_some("chosen"),
        props.is_instance.then_some("instance")
    );
    html! {
        <>
            <tr {class}>
                {gate_cell(line.standing)}
                {name_cell(props, &line, &is_open)}
                {target_cell(&line, *is_open && subject.is_some())}
                {notes_cell(&line, *is_open)}
            </tr>
            if *is_open {
                if let Some(subject) = &subject {
                    <tr>
                        <td colspan="4" class="opened">{opened(props, subject, &line)}</td>
                    </tr>
                } else {
                    <>{for props.entries[..shown].iter().map(instance)}</>
                    if shown < props.entries.len() {
                        <tr><td colspan="4" class="opened">{more}</td></tr>
                    }
                }
            }
        </>
    }
}

fn name_cell(props: &RowsProps, line: &Line, is_open: &UseStateHandle<bool>) -> Html {
    let toggled = is_open.clone();
    let onclick = move |_| toggled.set(!*toggled);
    html! {
        <td class="code name">
            <button
                class="kernel-name"
                title={clipped(&line.name).to_owned()}
                aria-expanded={is_open.to_string()}
                {onclick}
            >
                {name(props, line)}
            </button>
            if !line.files.is_empty() && !props.is_instance {
                <div class="quiet">{line.files_text()}</div>
            }
            if line.entries > 1 {
                <div class="quiet count">{count_text(line)}</div>
            }
        </td>
    }
}

fn name(props: &RowsProps, line: &Line) -> Html {
    props.pair.with_comparison(|builds, comparison| {
        let mut subjects = props
            .entries
            .iter()
            .map(|&entry| &comparison.entries[entry].subject);
        let is_substitute = |subject: &ChangeSubject| {
            line.entries == 1
                && matches!(
                    subject,
                    ChangeSubject::Pair {
                        bond: Bond::Substitute,
                        ..
                    }
                )
        };
        let kernel =
            subjects.find_map(|subject| subject.kernel().filter(|_| !is_substitute(subject)));
        let Some((side, kernel)) = kernel else {
            return html! { <span class="function">{clipped(&line.name)}</span> };
        };
        let catalog = builds.catalog(side);
        if line.entries > 1 {
            template_name(catalog, kernel)
        } else if props.is_instance && !catalog.label_of(kernel).arguments.is_empty() {
            instance_name(catalog, kernel)
        } else {
            kernel_name(catalog, kernel)
        }
    })
}

/// How many rows a template's row opens on.
fn count_text(line: &Line) -> String {
    let others = (line.entries - line.regressions) as u64;
    match line.regressions as u64 {
        0 => counted(others, "change"),
        failing if others == 0 => counted(failing, "regression"),
        failing => format!(
            "{}, {}",
            counted(failing, "regression"),
            counted(others, "other change")
        ),
    }
}

fn gate_cell(standing: Standing) -> Html {
    match standing {
        Standing::Fails => html! { <td class="bad unbroken">{"✕ fails"}</td> },
        Standing::Better => html! { <td class="good unbroken">{"✓ better"}</td> },
        Standing::Passes => html! { <td class="quiet">{"passes"}</td> },
    }
}

fn target_cell(line: &Line, is_open: bool) -> Html {
    let all = line.targets.join(", ");
    if is_open || line.targets.len() <= TARGETS_IN_A_ROW {
        return html! { <td class="code targets">{all}</td> };
    }
    let count = counted(line.targets.len() as u64, "target");
    html! { <td class="unbroken" title={all}>{count}</td> }
}

fn notes_cell(line: &Line, is_open: bool) -> Html {
    let most = if is_open {
        usize::MAX
    } else {
        CHANGES_IN_A_ROW
    };
    let unlisted = line.notes.len().saturating_sub(most);
    html! {
        <td>
            <ul class="notes">
                {for line.notes.iter().take(most).map(note_item)}
                if unlisted > 0 {
                    <li class="quiet">{format!("and {} more", grouped(unlisted as u64))}</li>
                }
            </ul>
        </td>
    }
}

/// What stands under the row of one entry once it is open.
fn opened(props: &RowsProps, subject: &ChangeSubject, line: &Line) -> Html {
    let documents = props.pair.documents();
    let whole_name = props
        .pair
        .with_comparison(|builds, _| builds.name(subject, true));
    let content = match subject {
        &ChangeSubject::Pair { kernels, .. } => {
            html! { <TwoKernels {documents} {kernels} focus={Focus::Kernels} /> }
        }
        ChangeSubject::Variable { name, beside } => {
            let focus = Focus::Variable(name.clone());
            html! { <TwoKernels {documents} kernels={*beside} {focus} /> }
        }
        ChangeSubject::Unpaired { side, kernels } => {
            let own = (*side, kernels[0]);
            let other = side.other().title().to_lowercase();
            html! {
                <button class="button more" onclick={props.onpair.reform(move |_| own)}>
                    {format!("Pair with a kernel of the {other} build")}
                </button>
            }
        }
        _ => props.pair.with_comparison(|builds, _| {
            let (side, kernels) = builds.kernels(subject);
            let templates = builds.catalog(side).by_template(kernels);
            let names = templates.iter().map(|template| clipped(&template.name));
            names_of_many(names)
        }),
    };
    html! {
        <>
            if whole_name != line.name || whole_name.len() > SURELY_SHOWN_LETTERS {
                <details class="whole-name">
                    <summary>{"Whole name"}</summary>
                    <p class="code">{whole_name}</p>
                </details>
            }
            {content}
        </>
    }
}

fn names_of_many<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Html {
    let unlisted = names.len().saturating_sub(INSTANCES_AT_ONCE);
    let mut text = Vec::from_iter(names.take(INSTANCES_AT_ONCE)).join(", ");
    if unlisted > 0 {
        text += &format!(", and {} more", grouped(unlisted as u64));
    }
    html! { <p class="code whole-name">{text}</p> }
}
