//! Links into the kernel table, and the route's keys that narrow or arrange it.

use itertools::Itertools;
use yew::prelude::*;

use super::name::kernel_name;
use super::route::{self, Route};
use crate::answers::catalog::{Catalog, KernelId, Subset};
use crate::answers::naming::clipped;

/// The keys of [`Subset`]s, with commas between them. The table shows what they have in common.
pub const ONLY: &str = "only";
/// The table shows only the builds for this target.
pub const TARGET: &str = "target";
/// The target that the user last chose. A row opens on its build for it.
pub const PREFERRED: &str = "prefer";
/// Whether the table is by template, where the user has chosen.
pub const GROUPING: &str = "group";
/// The templates that the user has opened or, with a minus, closed.
pub const OPEN: &str = "open";

impl Route {
    /// The Kernels view with every kernel in it.
    pub fn whole_table(&self) -> Self {
        let keys = [
            route::VIEW,
            route::LAYOUT,
            route::FILTER,
            route::MODULE,
            route::KERNEL,
            route::BUFFER,
            ONLY,
            TARGET,
            OPEN,
        ];
        self.with(&keys.map(|key| (key, "")))
    }

    /// The Kernels view with just the kernels that these subsets have in common.
    pub fn table_of(&self, catalog: &Catalog, subsets: &[Subset]) -> Self {
        let keys = subsets.iter().map(|subset| subset.key(catalog)).join(",");
        self.whole_table().with(&[(ONLY, &keys)])
    }

    /// This route with a kernel chosen, and its template open.
    pub fn revealing(&self, catalog: &Catalog, kernel: KernelId) -> Self {
        let template = catalog.templates().id_of(kernel).to_string();
        self.with_kernel(catalog, kernel).with(&[(OPEN, &template)])
    }
}

/// A kernel's name, which leads to its row.
pub fn kernel_link(catalog: &Catalog, kernel: KernelId, route: &Route) -> Html {
    let href = route.whole_table().revealing(catalog, kernel).href();
    let title = clipped(catalog.title_of(kernel)).to_owned();
    html! { <a class="kernel-name" {href} {title}>{kernel_name(catalog, kernel)}</a> }
}

/// A number of kernels, which leads to just those. `text` starts with the number.
pub fn count_link(text: String, table: &Route) -> Html {
    html! { <a class="count" href={table.href()}>{text}</a> }
}
