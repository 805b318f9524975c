//! What lies behind a verdict: each library, its groups of kernels, and their templates.

use yew::prelude::*;

use crate::answers::catalog::runs_on::{Answer, Group, Status, Verdict};
use crate::answers::catalog::{KernelId, Subset, TemplateKernels};
use crate::text::counted;
use crate::ui::capabilities::parts::{status_class, verdict_class, with_code};
use crate::ui::name::template_name;
use crate::ui::route::use_navigator;
use crate::ui::state::{OpenDocument, Ptr};
use crate::ui::table_links::{count_link, kernel_link};
use crate::ui::widgets::use_paging;

const LIBRARIES_AT_ONCE: usize = 12;
const GROUPS_AT_ONCE: usize = 6;
const TEMPLATES_AT_ONCE: usize = 8;

#[derive(Properties, PartialEq)]
pub struct LibrariesProps {
    pub open: OpenDocument,
    pub answer: Ptr<Answer>,
}

#[component]
pub fn Libraries(LibrariesProps { open, answer }: &LibrariesProps) -> Html {
    let order = answer.worst_first();
    let (shown, more) = use_paging(order.len(), LIBRARIES_AT_ONCE);
    let library = |&index: &usize| {
        // The worst library's gaps are the answer's next sentence, so they need no click.
        let starts_open = index == order[0] && answer.verdict == Verdict::Gaps;
        let open = open.clone();
        let answer = answer.clone();
        html! { <LibraryLines key={index} {open} {answer} {index} {starts_open} /> }
    };
    html! {
        <>
            <div>{for order[..shown].iter().map(library)}</div>
            {more}
            {other_vendors(answer)}
        </>
    }
}

#[derive(Clone, Properties, PartialEq)]
struct LibraryProps {
    open: OpenDocument,
    answer: Ptr<Answer>,
    /// An index into the answer's libraries.
    index: usize,
    starts_open: bool,
}

#[component]
fn LibraryLines(props: &LibraryProps) -> Html {
    let is_open = use_state_eq(|| props.starts_open);
    let answer = &props.answer;
    if answer.libraries.len() == 1 {
        return html! { <Groups ..props.clone() /> };
    }
    let library = &answer.libraries[props.index];
    let set_aside = answer.why_set_aside(library);
    let class = if set_aside.is_some() {
        "quiet"
    } else {
        verdict_class(library.verdict)
    };
    let setter = is_open.setter();
    let ontoggle = move |event: Event| {
        setter.set(
            event
                .target_unchecked_into::<web_sys::Element>()
                .has_attribute("open"),
        );
    };
    html! {
        <details class="library" open={*is_open} {ontoggle}>
            <summary>
                <strong {class}>{library.verdict.sign()}{" "}{library.verdict.title()}</strong>
                {" "}
                <span class="code">{&library.name}</span>
                {" "}
                <span class="quiet">{set_aside.unwrap_or_else(|| library.tally())}</span>
            </summary>
            if *is_open {
                <Groups ..props.clone() />
            }
        </details>
    }
}

#[component]
fn Groups(props: &LibraryProps) -> Html {
    let groups = use_memo((props.answer.clone(), props.index), |(answer, index)| {
        answer.libraries[*index].groups(&props.open.session().catalog, &answer.gpu)
    });
    let (shown, more) = use_paging(groups.len(), GROUPS_AT_ONCE);
    let navigator = use_navigator();
    let line = |(index, group): (usize, &Group)| {
        let kernels = Ptr(group.kernels.as_slice().into());
        let subset = Subset::Verdict {
            library: props.index,
            group: index,
        };
        let table = navigator.table_of(&props.open.session().catalog, &[subset]);
        let count = group.status.counted(group.count);
        // Bitcode counts as a kernel, but has no row.
        let count = if group.count == group.kernels.len() as u64 {
            count_link(count, &table)
        } else {
            count.into()
        };
        html! {
            <li>
                <strong class={status_class(group.status)}>
                    {group.status.sign()}{" "}{count}
                </strong>
                <div>
                    <p>{with_code(&group.reason)}</p>
                    if group.status != Status::Native {
                        <Templates open={props.open.clone()} group={subset} {kernels} />
                    }
                </div>
            </li>
        }
    };
    html! {
        <>
            <ul class="reasons">{for groups[..shown].iter().enumerate().map(line)}</ul>
            {more}
        </>
    }
}

#[derive(Properties, PartialEq)]
struct TemplatesProps {
    open: OpenDocument,
    group: Subset,
    kernels: Ptr<[KernelId]>,
}

#[component]
fn Templates(
    TemplatesProps {
        open,
        group,
        kernels,
    }: &TemplatesProps,
) -> Html {
    let navigator = use_navigator();
    let session = open.session();
    let catalog = &session.catalog;
    let templates = use_memo(kernels.clone(), |kernels| {
        catalog.by_template(kernels.iter().copied())
    });
    let (shown, more) = use_paging(templates.len(), TEMPLATES_AT_ONCE);
    let line = |template: &TemplateKernels| {
        let first = template.kernels[0];
        if template.kernels.len() == 1 {
            return html! { <div>{kernel_link(catalog, first, &navigator)}</div> };
        }
        let table = navigator.table_of(catalog, &[*group, Subset::Template(first)]);
        html! {
            <div>
                <span class="kernel-name">{template_name(catalog, first)}</span>
                {count_link(counted(template.kernels.len() as u64, "kernel"), &table)}
            </div>
        }
    };
    html! {
        <div class="templates">
            {for templates[..shown].iter().map(line)}
            {more}
        </div>
    }
}

fn other_vendors(answer: &Answer) -> Html {
    let named: Vec<_> = answer
        .other_vendors
        .iter()
        .filter(|(name, _)| !name.is_empty())
        .collect();
    html! {
        if !named.is_empty() {
            <details class="library">
                <summary class="quiet">
                    {counted(named.len() as u64, "file")}
                    {" for other vendors' GPUs"}
                </summary>
                <ul class="reasons">
                    for (name, vendor) in named {
                        <li>
                            <span>{vendor.word()}</span>
                            <span class="code">{name}</span>
                        </li>
                    }
                </ul>
            </details>
        }
    }
}
