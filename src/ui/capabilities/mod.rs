//! The Capabilities view: whether the input runs on a GPU, and what each architecture can do.

mod matrix;

use yew::prelude::*;

use super::hooks::typed;
use super::route::Navigator;
use super::state::MaybeOpenProps;

#[component]
pub fn Capabilities(MaybeOpenProps { open }: &MaybeOpenProps) -> Html {
    html! { <matrix::Architectures open={open.clone()} /> }
}

/// A handler that keeps a text field's content in the route.
fn typing(navigator: &Navigator, key: &'static str) -> Callback<InputEvent> {
    let navigator = navigator.clone();
    Callback::from(move |event: InputEvent| navigator.amend(&[(key, &typed(&event))]))
}

fn checkbox(label: &str, checked: bool, onchange: Callback<Event>) -> Html {
    html! { <label class="unbroken"><input type="checkbox" {checked} {onchange} />{label}</label> }
}

/// Sets what stands between backticks as code.
fn with_code(text: &str) -> Html {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => html! { {part} },
        _ => html! { <span class="code">{part}</span> },
    };
    text.split('`').enumerate().map(part).collect()
}
