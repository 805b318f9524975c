//! Choosing any two kernels, to see them side by side.

use itertools::Itertools;
use yew::prelude::*;

use super::side_by_side::{Focus, TwoKernels};
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::compare::{Side, Sides, find_kernels};
use crate::answers::naming::clipped;
use crate::text::grouped;
use crate::ui::hooks::typed;
use crate::ui::state::Ptr;
use crate::ui::widgets::{error_notice, options_with};
use crate::web::document::Document;

const MOST_OFFERED: usize = 200;

/// What the user has typed and chosen for one side.
#[derive(Clone, Default, PartialEq)]
pub struct KernelChoice {
    pub filter: String,
    pub kernel: Option<KernelId>,
}

#[derive(Properties, PartialEq)]
pub struct PairingProps {
    pub documents: Sides<Ptr<Document>>,
    pub choices: Sides<KernelChoice>,
    pub onchange: Callback<Sides<KernelChoice>>,
}

#[component]
pub fn Pairing(props: &PairingProps) -> Html {
    let picker = |side: Side| {
        let choices = props.choices.clone();
        let onchange = props.onchange.reform(move |choice| {
            let mut choices = choices.clone();
            choices[side] = choice;
            choices
        });
        let document = props.documents[side].clone();
        html! { <KernelPicker {side} {document} choice={props.choices[side].clone()} {onchange} /> }
    };
    let kernels = props.choices.old.kernel.zip(props.choices.new.kernel);
    html! {
        <section class="pairing" aria-label="Two kernels side by side">
            <div class="grids">{for Side::BOTH.map(picker)}</div>
            if let Some((old, new)) = kernels {
                <TwoKernels
                    documents={props.documents.clone()}
                    kernels={Sides { old, new }}
                    focus={Focus::KernelsAndChanges}
                />
            }
        </section>
    }
}

#[derive(Properties, PartialEq)]
struct KernelPickerProps {
    side: Side,
    document: Ptr<Document>,
    choice: KernelChoice,
    onchange: Callback<KernelChoice>,
}

#[component]
fn KernelPicker(props: &KernelPickerProps) -> Html {
    let KernelChoice { filter, kernel } = props.choice.clone();
    let found = use_memo(
        (props.document.clone(), filter.clone()),
        |(document, filter)| find_kernels(&document.session().catalog, filter),
    );
    let matches = found.as_deref().unwrap_or_default();
    let session = props.document.session();
    let offered = kernel
        .iter()
        .chain(matches.iter().take(MOST_OFFERED))
        .unique();
    let options =
        offered.map(|&kernel| (kernel.to_string(), kernel_text(&session.catalog, kernel)));
    let prompt = match matches.len() {
        0 => "No kernel matches".into(),
        1..=MOST_OFFERED => "Choose a kernel".into(),
        count => format!(
            "Choose among the first {MOST_OFFERED} of {}",
            grouped(count as u64)
        ),
    };
    let current = kernel.map(|kernel| kernel.to_string()).unwrap_or_default();
    let options = options_with(
        &current,
        [(String::new(), prompt)].into_iter().chain(options),
    );
    let oninput = props
        .onchange
        .reform(move |event: InputEvent| KernelChoice {
            filter: typed(&event),
            kernel,
        });
    let onchange = props.onchange.reform({
        let filter = filter.clone();
        move |event: Event| KernelChoice {
            filter: filter.clone(),
            kernel: typed(&event).parse().ok(),
        }
    });
    let title = props.side.title();
    html! {
        <div class="toolbar picker">
            <strong>{title}</strong>
            <input
                aria-label={format!("Filter the {} kernels", title.to_lowercase())}
                placeholder="Filter, as in the table"
                spellcheck="false"
                value={filter}
                {oninput}
            />
            <select aria-label={format!("{title} kernel")} {onchange}>{options}</select>
            if let Err(error) = &*found {
                {error_notice(error.to_string())}
            }
        </div>
    }
}

/// Enough of its name to tell the kernel from the others, and its target.
pub fn kernel_text(catalog: &Catalog, kernel: KernelId) -> String {
    let name = catalog.brief_name(kernel);
    match catalog.variant_of(kernel) {
        Some(variant) => format!("{}, {variant}", clipped(&name)),
        None => clipped(&name).into(),
    }
}
