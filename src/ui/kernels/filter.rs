//! The field that filters the kernel table.

use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::help::FilterHelp;
use crate::answers::filter::Filter;
use crate::bytes::Result;
use crate::ui::hooks::use_window_event;
use crate::ui::route::{self, Navigator};
use crate::ui::state::OpenDocument;

const FILTER_HINT: &str = "Filter by name, or uses:tensor regs>128";

pub fn filter_field(
    open: &OpenDocument,
    navigator: &Navigator,
    filter: &Result<Filter>,
    field: NodeRef,
) -> Html {
    html! {
        <div class="filter">
            <input
                ref={field}
                type="search"
                role="searchbox"
                aria-label="Filter kernels"
                placeholder={FILTER_HINT}
                aria-invalid={filter.is_err().to_string()}
                spellcheck="false"
                autocomplete="off"
                value={navigator.get(route::FILTER).to_owned()}
                oninput={navigator.text_setter(route::FILTER)}
            />
            <kbd>{"/"}</kbd>
            <FilterHelp open={open.clone()} />
        </div>
    }
}

/// A slash, typed anywhere but in a field, moves the focus to the field that has this reference.
#[hook]
pub fn use_search_shortcut() -> NodeRef {
    let search = use_node_ref();
    let field = search.clone();
    use_window_event("keydown", move |event: &KeyboardEvent| {
        let Some(field) = field.cast::<HtmlInputElement>() else {
            return;
        };
        let target = event.target_dyn_into::<Element>();
        let is_typing = target.is_some_and(|target| target.matches("input, textarea") == Ok(true));
        if event.key() == "/" && !is_typing {
            event.prevent_default();
            field.focus().ok();
            field.select();
        }
    });
    search
}
