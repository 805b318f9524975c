//! Deciding which kernel the detail pane shows.

use std::rc::Rc;

use yew::prelude::*;

use super::listing::Listing;
use super::table::{LinePick, TOP_ROWS};
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::row::Column;
use crate::ui::route::{self, KernelLocation, Route, use_navigator};
use crate::ui::selection::Selection;
use crate::ui::state::OpenDocument;
use crate::ui::table_links::{OPEN, PREFERRED};

#[derive(Default)]
pub struct KernelChoice {
    /// The table's row for the kernel. A module without kernels has none.
    pub row: Option<usize>,
    pub selection: Option<Selection>,
}

/// The kernel that the route names or, if the table lacks it, one from the table's top. It is
/// always one of those that its row stands for.
pub fn choose(catalog: &Catalog, listing: &Listing, route: &Route) -> KernelChoice {
    let mut module = catalog.module_by_key(route.get(route::MODULE));
    if module.is_none() && catalog.kernels().is_empty() && !catalog.modules().is_empty() {
        module = Some(0);
    }
    if let Some(module) = module
        && catalog.modules()[module].kernels.is_empty()
    {
        return KernelChoice {
            row: None,
            selection: Some(Selection::alone(module, None)),
        };
    }

    let table = &listing.table;
    let builds = |row| &catalog.fold()[table.group(row)];
    let named = module.and_then(|module| {
        let mut kernels = catalog.modules()[module].kernels.clone();
        kernels.nth(route.kernel_index())
    });
    let named_row = named.and_then(|kernel| table.row_of(catalog, kernel));
    let Some(row) = named_row.or_else(|| default_row(catalog, listing)) else {
        return KernelChoice::default();
    };
    let kernel = named
        .filter(|kernel| table.row(row).contains(kernel))
        .unwrap_or_else(|| preferred_build(catalog, table.row(row), route.get(PREFERRED)));
    let left_out = builds(row).iter().filter(|&&build| !listing.passes(build));
    let selection = Selection {
        module: catalog.kernels()[kernel].module,
        kernel: Some(kernel),
        builds: builds(row).as_slice().into(),
        left_out: Rc::from_iter(left_out.copied()),
    };
    KernelChoice {
        row: Some(row),
        selection: Some(selection),
    }
}

fn preferred_build(catalog: &Catalog, builds: &[KernelId], target: &str) -> KernelId {
    let is_preferred = |&&kernel: &&KernelId| {
        let variant = catalog.variant_of(kernel);
        variant.is_some_and(|variant| variant.to_string() == target)
    };
    // Without a choice, a build that does real work says the most.
    let shows_little = |&&kernel: &&KernelId| {
        let is_unlinked = catalog.module_of(kernel).module.unlinked_copy;
        (is_unlinked, catalog.kernels()[kernel].row.is_stub())
    };
    let best = || builds.iter().min_by_key(shows_little);
    *builds
        .iter()
        .find(is_preferred)
        .or_else(best)
        .unwrap_or(&builds[0])
}

/// The first of the top lines whose kernel takes arguments, or else the very first. Many libraries
/// start with a helper that takes none, which would leave the pane empty.
fn default_row(catalog: &Catalog, listing: &Listing) -> Option<usize> {
    let lines = &listing.lines;
    let mut top = lines
        .all
        .iter()
        .take(TOP_ROWS)
        .map(|line| lines.rows(line)[0]);
    let has_layout = |&row: &usize| {
        let kernel = listing.table.row(row)[0];
        catalog.kernels()[kernel].row.values.get(Column::Args) != Some(0)
    };
    top.clone().find(has_layout).or_else(|| top.next())
}

/// Writes what the user does in the table to the route. A click is a step that Back undoes, and a
/// move with the keyboard is not.
#[hook]
pub fn use_line_handler(open: &OpenDocument, listing: &Listing) -> Callback<LinePick> {
    let navigator = use_navigator();
    let preferred = navigator.get(PREFERRED).to_owned();
    let inputs = (open.clone(), listing.clone(), preferred);
    use_callback(inputs, move |pick: LinePick, (open, listing, preferred)| {
        let session = open.session();
        let catalog = &session.catalog;
        let builds = listing.table.row(listing.lines.rows(&pick.line)[0]);
        let kernel = preferred_build(catalog, builds, preferred);
        let location = KernelLocation::of(catalog, kernel);
        let template = catalog.templates().id_of(kernel);
        let choices = pick
            .opens
            .map(|is_open| listing.grouping.with_choice(template, is_open));
        let mut changes = Vec::from_iter(choices.as_deref().map(|choices| (OPEN, choices)));
        // Closing a template leaves the choice where it is.
        if pick.opens != Some(false) {
            changes.push((route::MODULE, &location.module));
            changes.push((route::KERNEL, &location.index));
            changes.push((route::BUFFER, ""));
        }
        if pick.is_click {
            navigator.go(&changes)
        } else {
            navigator.amend(&changes)
        }
    })
}
