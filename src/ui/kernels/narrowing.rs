//! What narrows the table besides its filter: the kernels that a link names, and one target.

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::catalog::runs_on::Answer;
use crate::answers::catalog::{Catalog, KernelId, Subset};
use crate::answers::naming::clipped;
use crate::arch::gpu::table_order;
use crate::ui::capabilities::use_verdict;
use crate::ui::hooks::typed;
use crate::ui::route::{Navigator, use_navigator};
use crate::ui::state::{OpenDocument, Ptr};
use crate::ui::table_links::{ONLY, PREFERRED, TARGET};
use crate::ui::widgets::options_with;

const NOT_HERE: &str = "Kernels that this input does not have";

/// The subsets that the route names.
#[derive(Default)]
pub struct LinkedKernels {
    /// Each subset's key and title.
    subsets: Vec<(String, String)>,
    /// For each kernel, how many of the subsets hold it.
    holders: Vec<usize>,
}

impl LinkedKernels {
    fn new(keys: &str, catalog: &Catalog, answer: Option<&Answer>) -> Self {
        let mut linked = Self::default();
        for key in keys.split_terminator(',') {
            let subset = Subset::from_key(key, catalog);
            let kernels = subset.and_then(|subset| subset.kernels(catalog, answer));
            let title = subset.and_then(|subset| subset.title(catalog, answer));
            linked.holders.resize(catalog.kernels().len(), 0);
            for kernel in kernels.into_iter().flatten() {
                linked.holders[kernel] += 1;
            }
            let title = title.unwrap_or_else(|| NOT_HERE.into());
            linked.subsets.push((key.into(), title));
        }
        linked
    }

    pub fn has(&self, kernel: KernelId) -> bool {
        self.subsets.is_empty() || self.holders.get(kernel) == Some(&self.subsets.len())
    }

    /// A button for each subset, which lifts it.
    pub fn chips(&self, navigator: &Navigator) -> Html {
        let chip = |(key, title): &(String, String)| {
            let others = self.subsets.iter().map(|(other, _)| other);
            let others = others.filter(|&other| other != key).join(",");
            let onclick = navigator.setter(ONLY).reform(move |_| others.clone());
            let title = clipped(title).to_owned();
            html! {
                <button class="chip" title={format!("{title}. Click to lift this.")} {onclick}>
                    <span>{title}</span>
                    <span aria-hidden="true">{"×"}</span>
                </button>
            }
        };
        html! {
            if !self.subsets.is_empty() {
                <div class="only" role="group" aria-label="Only these kernels">
                    <span class="quiet">{"Only"}</span>
                    {for self.subsets.iter().map(chip)}
                </div>
            }
        }
    }
}

#[hook]
pub fn use_linked_kernels(open: &OpenDocument) -> Ptr<LinkedKernels> {
    let keys = use_navigator().get(ONLY).to_owned();
    // A verdict takes a look at every kernel, so it is not made for the whole table.
    let answer = use_verdict((!keys.is_empty()).then(|| open.clone()));
    Ptr(use_memo(
        (keys, answer, open.revision),
        |(keys, answer, _)| {
            let answer = answer.as_ref().map(|answer| answer.as_ref());
            LinkedKernels::new(keys, &open.session().catalog, answer)
        },
    ))
}

/// For each of the catalog's variants, whether it is the target of this name. `None` if none is,
/// and then the table shows them all.
pub fn variants_named(catalog: &Catalog, name: &str) -> Option<Vec<bool>> {
    let variants = catalog.variants().iter();
    let matches: Vec<_> = variants
        .map(|variant| variant.to_string() == name)
        .collect();
    matches.contains(&true).then_some(matches)
}

pub fn target_picker(catalog: &Catalog, navigator: &Navigator) -> Html {
    if catalog.variants().len() < 2 {
        return Html::default();
    }
    let variants = catalog.variants().iter();
    let names = variants
        .sorted_by_cached_key(|&variant| (table_order(&variant.target), variant))
        .map(ToString::to_string)
        .dedup();
    let all = (String::new(), "All targets".to_owned());
    let options = std::iter::once(all).chain(names.map(|name| (name.clone(), name)));
    let options = options_with(navigator.get(TARGET), options);
    let navigator = navigator.clone();
    let onchange = move |event: Event| match typed(&event).as_str() {
        "" => navigator.go(&[(TARGET, "")]),
        name => navigator.go(&[(TARGET, name), (PREFERRED, name)]),
    };
    html! { <select aria-label="Target" {onchange}>{options}</select> }
}
