//! Where the bytes go, as bars that lead to the kernel table.

use yew::prelude::*;

use crate::answers::catalog::{Breakdown, Catalog, SizeLine, Subset};
use crate::answers::naming::clipped;
use crate::text::{byte_size, counted, grouped};
use crate::ui::name::{kernel_name, template_name};
use crate::ui::route::{self, Route, use_navigator};
use crate::ui::state::{DocumentProps, OpenDocument};
use crate::ui::table_links::count_link;
use crate::ui::widgets::{titled_table, use_paging};

/// The route's key for the chosen breakdown.
const SIZE: &str = "size";

const ROWS_AT_ONCE: usize = 10;

#[component]
pub fn Size(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let session = open.session();
    let catalog = &session.catalog;
    let chosen = Breakdown::from_word(navigator.get(SIZE)).unwrap_or(catalog.usual_breakdown());
    let choice = |&breakdown: &Breakdown| {
        let onclick = navigator.setter(SIZE).reform(move |_| breakdown.word());
        html! {
            <button class="button" aria-pressed={(breakdown == chosen).to_string()} {onclick}>
                {breakdown.title()}
            </button>
        }
    };
    html! {
        if !catalog.modules().is_empty() {
            <section class="block sizes">
                <h3>{"Where the bytes go"}</h3>
                <div class="toolbar" role="group" aria-label="Size breakdown">
                    {for Breakdown::ALL.iter().map(choice)}
                </div>
                <SizeTable key={chosen.word()} open={open.clone()} breakdown={chosen} />
            </section>
        }
    }
}

#[derive(Properties, PartialEq)]
struct SizeTableProps {
    open: OpenDocument,
    breakdown: Breakdown,
}

#[component]
fn SizeTable(
    &SizeTableProps {
        ref open,
        breakdown,
    }: &SizeTableProps,
) -> Html {
    let navigator = use_navigator();
    let session = open.session();
    let catalog = &session.catalog;
    let lines = catalog.size_lines(breakdown);
    let (shown, more) = use_paging(lines.len(), ROWS_AT_ONCE);
    let Some(largest) = lines.first() else {
        return html! { <p class="quiet">{breakdown.why_empty(catalog)}</p> };
    };
    let row = |&SizeLine { subset, amount }: &SizeLine| {
        let table = table_route(&navigator, catalog, subset);
        html! {
            <tr>
                <td>{name_link(catalog, subset, &table)}</td>
                {bar(amount.bytes, largest.amount.bytes)}
                <td class="number" title={counted(amount.bytes, "byte")}>
                    {byte_size(amount.bytes)}
                </td>
                if breakdown.has_stored_sizes() {
                    <td class="number">{amount.stored_text()}</td>
                }
                <td class="number">{count_link(grouped(amount.kernels), &table)}</td>
            </tr>
        }
    };
    let measure = format!("#{}", breakdown.measure());
    let mut headings = vec![breakdown.title(), "Share", &measure];
    headings.extend(breakdown.has_stored_sizes().then_some("#Stored"));
    headings.push("#Kernels");
    html! {
        <>
            if breakdown == Breakdown::Duplicates {
                <p class="quiet">{catalog.duplicates_sentence()}</p>
            }
            {titled_table("Sizes", &headings, lines[..shown].iter().map(row))}
            {more}
        </>
    }
}

fn table_route(route: &Route, catalog: &Catalog, subset: Subset) -> Route {
    let table = route.table_of(catalog, &[subset]);
    match subset {
        // A module without kernels still has its metadata to show.
        Subset::Module(module) => table.with(&[(route::MODULE, &catalog.modules()[module].key())]),
        _ => table.with(&[(route::SORT, "-code")]),
    }
}

fn name_link(catalog: &Catalog, subset: Subset, table: &Route) -> Html {
    let title = subset.title(catalog, None).unwrap_or_default();
    let title = clipped(&title).to_owned();
    let name = match subset {
        Subset::Template(kernel) => template_name(catalog, kernel),
        Subset::Name(kernel) => kernel_name(catalog, kernel),
        Subset::Copies(kernel) => html! {
            <>
                {kernel_name(catalog, kernel)}
                if let Some(variant) = catalog.variant_of(kernel) {
                    <span class="place quiet">{format!(" {variant}")}</span>
                }
            </>
        },
        // The end of a path tells more than its start.
        _ => html! { <span class="path"><bdi>{&title}</bdi></span> },
    };
    html! { <a class="kernel-name" href={table.href()} {title}>{name}</a> }
}

fn bar(bytes: u64, largest: u64) -> Html {
    let width = format!("{:.1}%", 100.0 * bytes as f64 / largest.max(1) as f64);
    html! {
        <td>
            <svg class="bar" aria-hidden="true">
                <rect {width} height="100%" rx="2" />
            </svg>
        </td>
    }
}
