//! The Kernels view: the filter and table beside the chosen kernel.

mod cells;
mod choice;
mod columns;
mod export;
mod filter;
mod grouping;
mod help;
mod listing;
mod narrowing;
mod scale;
mod table;

use yew::prelude::*;

use self::choice::{choose, use_line_handler};
use self::columns::Columns;
use self::export::ExportButtons;
use self::filter::{filter_field, use_search_shortcut};
use self::listing::{Listing, use_listing};
use self::narrowing::target_picker;
use self::table::KernelTable;
use super::detail::DetailPane;
use super::hooks::use_style;
use super::route::{self, use_navigator};
use super::start::Start;
use super::state::{DocumentProps, Ptr};
use super::widgets::nothing;
use crate::answers::catalog::Catalog;
use crate::text::{counted, grouped};

#[component]
pub fn Kernels(DocumentProps { open }: &DocumentProps) -> Html {
    let navigator = use_navigator();
    let listing = use_listing(open);
    let shape = (open.revision, listing.grouping.is_by_template);
    let columns = use_memo(shape, |&(_, is_by_template)| {
        Columns::of(&open.session().catalog, is_by_template)
    });
    let search = use_search_shortcut();
    let split = use_node_ref();
    let wanted_width = format!("{}px", columns.wanted_width());
    use_style(&split, vec![("--wanted", wanted_width)]);
    let onpick = use_line_handler(open, &listing);

    let session = open.session();
    let catalog = &session.catalog;
    if catalog.modules().is_empty() && open.progress().is_none() {
        return html! { <Start /> };
    }
    let choice = choose(catalog, &listing, &navigator);
    html! {
        <div class="split" ref={split}>
            <section class="list" aria-label="Kernel list">
                <div class="list-controls">
                    {filter_field(open, &navigator, &listing.filter, search)}
                    {target_picker(catalog, &navigator)}
                    {listing.grouping.button(&navigator)}
                </div>
                {listing.linked.chips(&navigator)}
                <KernelTable
                    open={open.clone()}
                    listing={listing.clone()}
                    columns={Ptr(columns)}
                    row={choice.row}
                    {onpick}
                    onsort={navigator.setter(route::SORT)}
                />
                <div class="list-summary">
                    <p aria-live="polite">{summary(catalog, &listing)}</p>
                    <ExportButtons open={open.clone()} table={listing.table.clone()} />
                </div>
            </section>
            if let Some(selection) = choice.selection {
                <DetailPane open={open.clone()} {selection} />
            } else if listing.waits_for_code(catalog) {
                {nothing(if open.code_progress().is_some() || open.progress().is_some() {
                    "Reading the code…"
                } else {
                    "The code has not been read. To filter by it, choose “Read the code” above."
                })}
            } else if catalog.modules().is_empty() {
                {nothing("Reading…")}
            } else {
                {nothing(no_match_text(catalog, &listing))}
            }
        </div>
    }
}

/// The line under the table, such as `1,414 of 9,000 kernels, 707 distinct, in 20 templates`.
fn summary(catalog: &Catalog, listing: &Listing) -> Html {
    if let Err(error) = listing.filter.as_ref() {
        return html! { <span class="bad">{error.to_string()}</span> };
    }
    let table = &listing.table;
    let mut text = counted(catalog.kernels().len() as u64, "kernel");
    if table.kernel_count() < catalog.kernels().len() {
        text = format!("{} of {text}", grouped(table.kernel_count() as u64));
    }
    if table.len() < table.kernel_count() {
        text += &format!(", {} distinct", grouped(table.len() as u64));
    }
    let templates = table.template_count(catalog);
    if templates < table.len() {
        text += &format!(
            ", in {}",
            counted(templates as u64, catalog.templates().noun)
        );
    }
    if listing.waits_for_code(catalog) {
        text = "This filter needs the code, which has not been read yet".into();
    } else if listing.needs_code()
        && let Some(caveat) = catalog.code_tally().caveat()
    {
        text += &format!("; {caveat}");
    }
    html! { <span title={Catalog::COUNTS_MEANING}>{text}</span> }
}

fn no_match_text(catalog: &Catalog, listing: &Listing) -> String {
    if let Ok(filter) = listing.filter.as_ref()
        && let Some(reason) = catalog.blind_spot(filter)
    {
        return format!("No kernel matches the filter: {reason}.");
    }
    if listing.passing.contains(&true) {
        return "No kernel matches for this target. Choose “All targets” to see the others.".into();
    }
    "No kernel matches the filter.".into()
}
