//! A button that opens a list of buttons.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::hooks::use_window_event;

#[derive(Properties, PartialEq)]
pub struct MenuProps {
    pub label: &'static str,
    /// Buttons.
    pub children: Html,
}

/// Escape or a click elsewhere closes it.
#[component]
pub fn Menu(props: &MenuProps) -> Html {
    let menu = use_node_ref();
    let opens_rightward = use_state_eq(|| false);
    use_window_event("click", {
        let menu = menu.clone();
        move |event: &MouseEvent| {
            let clicked = event.target_dyn_into::<web_sys::Node>();
            if let Some(menu) = menu.cast::<Element>()
                && !menu.contains(clicked.as_ref())
            {
                menu.remove_attribute("open").ok();
            }
        }
    });
    let onkeydown = {
        let menu = menu.clone();
        move |event: KeyboardEvent| {
            if let Some(menu) = menu.cast::<Element>()
                && event.key() == "Escape"
            {
                close_and_focus(&menu);
            }
        }
    };
    let onclick = {
        let menu = menu.clone();
        let opens_rightward = opens_rightward.setter();
        move |_| opens_rightward.set(has_more_room_on_the_right(&menu).unwrap_or(false))
    };
    html! {
        <details ref={menu} class="menu" {onkeydown}>
            <summary class="button" {onclick}>{props.label}</summary>
            <div class={classes!(opens_rightward.then_some("rightward"))}>
                {props.children.clone()}
            </div>
        </details>
    }
}

/// The focus would be lost with the list, so it goes back to the button.
fn close_and_focus(menu: &Element) {
    menu.remove_attribute("open").ok();
    if let Some(button) = menu.first_element_child() {
        button.unchecked_ref::<HtmlElement>().focus().ok();
    }
}

/// A toolbar wraps, so the button can lie at either of its edges.
fn has_more_room_on_the_right(menu: &NodeRef) -> Option<bool> {
    let menu = menu.cast::<Element>()?;
    let toolbar = menu.closest(".toolbar").ok()??.get_bounding_client_rect();
    let button = menu.get_bounding_client_rect();
    Some(toolbar.right() - button.right() > button.left() - toolbar.left())
}
