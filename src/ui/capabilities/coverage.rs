//! The table of kernels by targets, with the gaps first.

use itertools::Itertools;
use yew::prelude::*;

use super::parts::{status_class, target_heading};
use crate::answers::catalog::Catalog;
use crate::answers::catalog::coverage::{Coverage, CoverageCell, Line};
use crate::answers::catalog::runs_on::{Choices, Rule, Status};
use crate::arch::device::Device;
use crate::arch::gpu::Vendor;
use crate::text::typed::{bare, folded};
use crate::text::{counted, grouped};
use crate::ui::name::template_name;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::{DocumentProps, OpenDocument, Ptr};
use crate::ui::table_links::kernel_link;
use crate::ui::widgets::use_paging;

/// The route's key for the text that filters the rows.
const FILTER: &str = "covered";
const LINES_AT_ONCE: usize = 12;

#[component]
pub fn CoverageTable(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let session = open.session();
    let catalog = &session.catalog;
    let choices = use_memo(open.clone(), |_| catalog.choices().clone());
    let coverage = use_memo(open.clone(), |_| catalog.coverage().clone());
    let vendor = *use_memo(navigator.get(route::GPU).to_owned(), |name| {
        Device::named(name).ok().map(|device| device.vendor)
    });
    let word = bare(navigator.get(FILTER));
    let groups = use_memo((open.clone(), word, vendor), |(_, word, _)| {
        let matching = matching_lines(catalog, &coverage, &choices, word, vendor);
        coverage.by_template(catalog, matching)
    });
    let (shown, more) = use_paging(groups.len(), LINES_AT_ONCE);
    if coverage.devices.len() < 2 {
        return Html::default();
    }

    let is_shown = Ptr::new(shown_columns(&coverage, &groups[..shown].concat()));
    let has_libraries = choices.libraries.len() > 1;
    html! {
        <section aria-label="Kernels by target">
            <div class="toolbar">
                <h3>{"Kernels by target"}</h3>
                <span class="quiet">{summary(catalog, &coverage, session.is_done())}</span>
                if has_libraries {
                    <span class="quiet">{"A dot: the library is not built for that target"}</span>
                }
                <input
                    class="push"
                    aria-label="Find in the coverage table"
                    placeholder="Find a kernel or library"
                    value={navigator.get(FILTER).to_owned()}
                    oninput={navigator.text_setter(FILTER)}
                />
            </div>
            <div class="pinned" tabindex="0" role="group" aria-label="Coverage">
                <table>
                    <thead>
                        <tr>
                            <th>{"Kernel"}</th>
                            for device in only_shown(coverage.devices.iter(), &is_shown) {
                                {target_heading(&device.to_string(), device.gpu)}
                            }
                        </tr>
                    </thead>
                    for lines in &groups[..shown] {
                        <TemplateRows
                            key={lines[0]}
                            open={open.clone()}
                            lines={lines.clone()}
                            is_shown={is_shown.clone()}
                        />
                    }
                </table>
            </div>
            {more}
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct TemplateRowsProps {
    open: OpenDocument,
    /// The coverage's lines for one template in one library.
    lines: Vec<usize>,
    is_shown: Ptr<Vec<bool>>,
}

/// A row for a template and, once it is opened, one for each instance.
#[component]
fn TemplateRows(
    TemplateRowsProps {
        open,
        lines,
        is_shown,
    }: &TemplateRowsProps,
) -> Html {
    let navigator = use_navigator();
    let is_open = use_state(|| false);
    let (shown, more) = use_paging(lines.len(), LINES_AT_ONCE);
    let session = open.session();
    let catalog = &session.catalog;
    let coverage = catalog.coverage();
    let first = &coverage.lines[lines[0]];
    let libraries = &catalog.choices().libraries;
    let library = libraries[first.library].path.rsplit(['/', ' ']).next();
    let library = library.filter(|_| libraries.len() > 1);
    let row = |name: Html, lines: &[usize]| {
        let cells = only_shown(coverage.worst_cells(lines), is_shown);
        html! {
            <tr>
                <th scope="row">
                    <div class="row-name">{name}<span class="quiet">{library}</span></div>
                </th>
                {for cells.map(|(outcome, is_for_all)| cell(catalog, outcome, is_for_all))}
            </tr>
        }
    };
    let kernel_row = |line: &usize| {
        let link = kernel_link(catalog, coverage.lines[*line].kernel, &navigator);
        row(link, std::slice::from_ref(line))
    };
    if let [only] = lines.as_slice() {
        return html! { <tbody>{kernel_row(only)}</tbody> };
    }
    let was_open = *is_open;
    let onclick = move |_| is_open.set(!was_open);
    let button = html! {
        <button class="kernel-name" aria-expanded={was_open.to_string()} {onclick}>
            {template_name(catalog, first.kernel)}
        </button>
    };
    html! {
        <tbody>
            {row(button, lines)}
            if was_open {
                {for lines[..shown].iter().map(kernel_row)}
                if shown < lines.len() {
                    <tr><th>{more}</th></tr>
                }
            }
        </tbody>
    }
}

/// The indices of the lines that have `word` in the name of their kernel or library.
fn matching_lines(
    catalog: &Catalog,
    coverage: &Coverage,
    choices: &Choices,
    word: &str,
    named_vendor: Option<Vendor>,
) -> Vec<usize> {
    let library_matches: Vec<_> = choices
        .libraries
        .iter()
        .map(|library| folded(&library.path).contains(word))
        .collect();
    let matches = |line: &Line| {
        library_matches[line.library] || catalog.name_of(line.kernel).searchable().contains(word)
    };
    let mut matching: Vec<_> = coverage.lines.iter().positions(matches).collect();
    // Whoever has named a GPU wants its vendor's kernels first.
    if named_vendor.is_some() {
        matching.sort_by_key(|&index| {
            let entry = catalog.module_of(coverage.lines[index].kernel);
            entry.module.vendor() != named_vendor
        });
    }
    matching
}

/// For each target, whether any of these lines has an outcome for it. In a package of several
/// vendors' libraries, most targets have none. Without lines, every target is shown.
fn shown_columns(coverage: &Coverage, lines: &[usize]) -> Vec<bool> {
    let mut columns = vec![lines.is_empty(); coverage.devices.len()];
    for &index in lines {
        let outcomes = coverage.cells(&coverage.lines[index]);
        for (is_shown, outcome) in columns.iter_mut().zip(outcomes) {
            *is_shown |= outcome.is_some();
        }
    }
    columns
}

fn only_shown<T>(columns: impl Iterator<Item = T>, is_shown: &[bool]) -> impl Iterator<Item = T> {
    columns
        .zip(is_shown)
        .filter_map(|(column, is_shown)| is_shown.then_some(column))
}

fn summary(catalog: &Catalog, coverage: &Coverage, is_whole: bool) -> String {
    let template_count =
        |lines: &[Line]| catalog.template_count(lines.iter().map(|line| line.kernel)) as u64;
    let all = template_count(&coverage.lines);
    let noun = if all < coverage.lines.len() as u64 {
        "template"
    } else {
        "kernel"
    };
    let mut text = match template_count(coverage.lines_with_gaps()) {
        0 => format!("No gaps in {}", counted(all, noun)),
        gaps => format!("Gaps in {} of {}", grouped(gaps), counted(all, noun)),
    };
    if !is_whole {
        text += " read so far";
    }
    if coverage.left_out > 0 {
        let targets = counted(coverage.left_out as u64, "target");
        text += &format!("; {targets} left out");
    }
    text
}

/// Unless `is_for_all`, others of the row's kernels fare better.
fn cell(catalog: &Catalog, outcome: Option<CoverageCell>, is_for_all: bool) -> Html {
    let Some(CoverageCell {
        status,
        rule,
        module,
    }) = outcome
    else {
        return html! {
            <td class="quiet" title="Its library is not built for this target">{"·"}</td>
        };
    };
    let has_code = matches!(status, Status::Native | Status::CompiledOnLoad);
    let entry = &catalog.modules()[module as usize];
    let build = match entry.variant {
        Some(variant) => catalog.variants()[variant].to_string(),
        None => entry.module.format.title().into(),
    };
    html! {
        <td class={status_class(status)} title={status.word()}>
            {status.sign()}
            if !has_code {
                {if is_for_all { " " } else { " some " }}
                {status.word()}
                {(status == Status::Stub && !is_for_all).then_some("s")}
            } else if rule != Rule::SameTarget {
                {" "}
                <span class="quiet">{if is_for_all { "" } else { "some by " }}{build}</span>
            }
        </td>
    }
}
