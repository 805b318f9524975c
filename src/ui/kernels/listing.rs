//! From the route to the table's lines. Each step is made again only when its own inputs change.

use yew::prelude::*;

use super::grouping::Grouping;
use super::narrowing::{LinkedKernels, use_linked_kernels, variants_named};
use crate::answers::catalog::{Catalog, KernelId, Lines, Sort, Table};
use crate::answers::filter::Filter;
use crate::bytes::Result;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::{OpenDocument, Ptr};
use crate::ui::table_links::{GROUPING, ONLY, TARGET};

#[derive(Clone, PartialEq)]
pub struct Listing {
    pub filter: Ptr<Result<Filter>>,
    pub linked: Ptr<LinkedKernels>,
    /// For each kernel, whether the filter and the link let it through, whatever its target.
    pub passing: Ptr<Vec<bool>>,
    pub sort: Option<Sort>,
    /// Its groups are those of [`Catalog::fold`].
    pub table: Ptr<Table>,
    pub grouping: Grouping,
    pub lines: Ptr<Lines>,
    /// What the user has asked for. Unlike the table, it stays the same while the input is read.
    pub request: [String; 5],
}

#[hook]
pub fn use_listing(open: &OpenDocument) -> Listing {
    let route = use_navigator();
    let session = open.session();
    let catalog = &session.catalog;
    let query = route.get(route::FILTER).to_owned();
    let filter = Ptr(use_memo((query, open.clone()), |(query, _)| {
        checked_filter(open, query)
    }));
    let linked = use_linked_kernels(open);
    let passing = Ptr(use_memo(
        (filter.clone(), linked.clone()),
        |_| match filter.as_ref() {
            Ok(filter) => passing_kernels(catalog, filter, &linked),
            Err(_) => Vec::new(),
        },
    ));
    let sort = route.get(route::SORT).parse().ok();
    let target = route.get(TARGET).to_owned();
    let table = Ptr(use_memo(
        (passing.clone(), target, sort),
        |(_, target, _)| table_for(catalog, &passing, target, sort),
    ));
    let grouping = Grouping::of(catalog, &route);
    let lines = Ptr(use_memo((table.clone(), grouping.clone()), |_| {
        grouping.lines(catalog, &table, sort)
    }));
    let request = [route::FILTER, route::SORT, ONLY, TARGET, GROUPING];
    Listing {
        filter,
        linked,
        passing,
        sort,
        table,
        grouping,
        lines,
        request: request.map(|key| route.get(key).to_owned()),
    }
}

impl Listing {
    pub fn needs_code(&self) -> bool {
        self.filter.as_ref().as_ref().is_ok_and(Filter::needs_code)
    }

    pub fn waits_for_code(&self, catalog: &Catalog) -> bool {
        self.needs_code() && !catalog.is_code_read()
    }

    pub fn passes(&self, kernel: KernelId) -> bool {
        self.passing.get(kernel) == Some(&true)
    }
}

/// While the input is being read, a name that holds a doubtful term may still arrive.
fn checked_filter(open: &OpenDocument, query: &str) -> Result<Filter> {
    let filter = Filter::parse(query)?;
    if open.is_settled {
        open.session().catalog.check_filter(&filter)?;
    }
    Ok(filter)
}

fn passing_kernels(catalog: &Catalog, filter: &Filter, linked: &LinkedKernels) -> Vec<bool> {
    let matches = catalog.matcher(filter);
    let passes = |kernel| linked.has(kernel) && matches(kernel);
    (0..catalog.kernels().len()).map(passes).collect()
}

fn table_for(catalog: &Catalog, passing: &[bool], target: &str, sort: Option<Sort>) -> Table {
    let wanted = variants_named(catalog, target);
    let has_target = |kernel| match (&wanted, catalog.module_of(kernel).variant) {
        (None, _) => true,
        (Some(_), None) => false,
        (Some(wanted), Some(variant)) => wanted[variant],
    };
    let accepts = |kernel| passing.get(kernel) == Some(&true) && has_target(kernel);
    Table::new(catalog, catalog.fold(), accepts, sort)
}
