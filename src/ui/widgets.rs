//! Small parts that several views use.

use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{FileList, HtmlElement, HtmlInputElement};
use yew::prelude::*;

pub use super::menu::Menu;
use super::state::{Actions, use_actions};
use super::waits::Wait;
use crate::answers::findings::Level;
use crate::model::Buffer;
use crate::text::grouped;
use crate::web::input::PickedInput;
use crate::web::{address, download};

/// How long a copy button reads "Copied".
const COPIED_MS: u32 = 1500;

#[derive(Clone, Copy, PartialEq)]
pub struct Tab {
    /// Names the tab in the route.
    pub key: &'static str,
    pub title: &'static str,
}

impl Tab {
    pub const fn new(key: &'static str, title: &'static str) -> Self {
        Self { key, title }
    }
}

#[derive(Properties, PartialEq)]
pub struct TabsProps {
    /// Names the list for assistive technology.
    pub label: &'static str,
    pub tabs: Vec<Tab>,
    pub current: &'static str,
    pub onselect: Callback<&'static str>,
}

/// A row of tabs. The current one's content goes in a [`TabPanel`].
#[component]
pub fn Tabs(props: &TabsProps) -> Html {
    let onkeydown = {
        let tabs = props.tabs.clone();
        let current = props.current;
        let onselect = props.onselect.clone();
        move |event: KeyboardEvent| {
            let index = tabs.iter().position(|tab| tab.key == current).unwrap_or(0);
            let next = match event.key().as_str() {
                "ArrowRight" => (index + 1) % tabs.len(),
                "ArrowLeft" => (index + tabs.len() - 1) % tabs.len(),
                "Home" => 0,
                "End" => tabs.len() - 1,
                _ => return,
            };
            event.prevent_default();
            let key = tabs[next].key;
            onselect.emit(key);
            if let Some(button) = gloo::utils::document().get_element_by_id(&tab_id(key)) {
                button.unchecked_ref::<HtmlElement>().focus().ok();
            }
        }
    };
    let tab = |&Tab { key, title }: &Tab| {
        let is_current = key == props.current;
        html! {
            <button
                role="tab"
                id={tab_id(key)}
                aria-selected={is_current.to_string()}
                tabindex={if is_current { "0" } else { "-1" }}
                onclick={props.onselect.reform(move |_| key)}
            >
                {title}
            </button>
        }
    };
    html! {
        <div class="tabs" role="tablist" aria-label={props.label} {onkeydown}>
            {for props.tabs.iter().map(tab)}
        </div>
    }
}

fn tab_id(key: &str) -> String {
    format!("tab-{key}")
}

#[derive(Properties, PartialEq)]
pub struct TabPanelProps {
    pub tab: &'static str,
    pub children: Html,
}

#[component]
pub fn TabPanel(props: &TabPanelProps) -> Html {
    // The key keeps one tab's scroll position from passing to the next.
    html! {
        <div
            key={props.tab}
            class={classes!("panel", format!("panel-{}", props.tab))}
            role="tabpanel"
            aria-labelledby={tab_id(props.tab)}
        >
            {props.children.clone()}
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct PickButtonProps {
    pub label: &'static str,
    pub onpick: Callback<PickedInput>,
    #[prop_or_default]
    pub folder: bool,
    #[prop_or_default]
    pub class: Classes,
    /// The kind of earlier choice that this one takes the place of.
    #[prop_or_default]
    pub wait: Wait,
}

/// A button that asks for files or for a folder.
#[component]
pub fn PickButton(props: &PickButtonProps) -> Html {
    let field = use_node_ref();
    let actions = use_actions();
    let wait = props.wait;
    let onpick = props.onpick.clone();
    let onchange = move |event: Event| {
        let field: HtmlInputElement = event.target_unchecked_into();
        hand_over(&actions, wait, field.files(), onpick.clone());
        // Otherwise choosing the same file again would be no change.
        field.set_value("");
    };
    let onclick = {
        let field = field.clone();
        move |_| {
            if let Some(field) = field.cast::<HtmlElement>() {
                field.click();
            }
        }
    };
    html! {
        if !address::is_remote() {
            <input
                ref={field}
                type="file"
                hidden=true
                multiple=true
                webkitdirectory={props.folder}
                {onchange}
            />
            <button class={classes!("button", props.class.clone())} {onclick}>{props.label}</button>
        }
    }
}

/// For a box that takes the files that are dropped on it, which the page would otherwise open.
pub fn drop_handler(
    actions: Actions,
    wait: Wait,
    onpick: Callback<PickedInput>,
) -> Callback<DragEvent> {
    Callback::from(move |event: DragEvent| {
        let files = event.data_transfer().and_then(|transfer| transfer.files());
        if files.as_ref().is_some_and(|files| files.length() > 0) && !address::is_remote() {
            event.prevent_default();
            hand_over(&actions, wait, files, onpick.clone());
        }
    })
}

/// Gives the files to `onpick`, if there are any.
pub fn hand_over(
    actions: &Actions,
    wait: Wait,
    files: Option<FileList>,
    onpick: Callback<PickedInput>,
) {
    let picked = PickedInput::from_list(files);
    actions.wait_for(wait, "open that", async move {
        if let Some(picked) = picked.await {
            onpick.emit(picked);
        }
        Ok(())
    });
}

#[derive(Properties, PartialEq)]
pub struct CopyButtonProps {
    pub label: AttrValue,
    /// Gives the text to copy. It is called only on a click.
    pub text: Callback<(), crate::bytes::Result<String>>,
}

#[component]
pub fn CopyButton(props: &CopyButtonProps) -> Html {
    let actions = use_actions();
    let is_copied = use_state(|| false);
    let onclick = {
        let text = props.text.clone();
        let is_copied = is_copied.setter();
        move |_| {
            let text = text.emit(());
            let is_copied = is_copied.clone();
            actions.attempt("copy that", async move {
                download::copy(&text?).await?;
                is_copied.set(true);
                Timeout::new(COPIED_MS, move || is_copied.set(false)).forget();
                Ok(())
            });
        }
    };
    html! {
        <button class="button" {onclick}>{if *is_copied { "Copied" } else { &props.label }}</button>
    }
}

/// How many of `total` items to draw, and a button for more while some are left.
#[hook]
pub fn use_paging(total: usize, page: usize) -> (usize, Html) {
    let shown = use_state(|| page);
    let count = total.min(*shown);
    let left = total - count;
    let onclick = move |_| shown.set(2 * count);
    let label = if left <= count {
        format!("Show {} more", grouped(left as u64))
    } else {
        format!(
            "Show {} more of {}",
            grouped(count as u64),
            grouped(left as u64)
        )
    };
    let more = html! {
        if left > 0 {
            <button class="button more" {onclick}>{label}</button>
        }
    };
    (count, more)
}

pub fn error_notice(message: String) -> Html {
    html! { <p class="notice error" role="alert">{message}</p> }
}

/// A badge in the colour of a finding's level.
pub fn level_badge(level: Level, text: &'static str) -> Html {
    html! { <span class={classes!("badge", level.word())}>{text}</span> }
}

/// Says why there is nothing to show.
pub fn nothing(reason: impl Into<Html>) -> Html {
    html! { <p class="nothing">{reason.into()}</p> }
}

/// A table under a heading, or nothing without rows. A heading that starts with `#` marks a column
/// of numbers.
pub fn titled_table(title: &str, headings: &[&str], rows: impl IntoIterator<Item = Html>) -> Html {
    let rows: Vec<_> = rows.into_iter().collect();
    let heading = |text: &&str| match text.strip_prefix('#') {
        Some(text) => html! { <th class="number">{text}</th> },
        None => html! { <th>{*text}</th> },
    };
    html! {
        if !rows.is_empty() {
            <section class="block">
                <h3>{title}</h3>
                <div class="scroll" tabindex="0" role="group" aria-label={title.to_owned()}>
                    <table>
                        <thead>
                            <tr>{for headings.iter().map(heading)}</tr>
                        </thead>
                        <tbody>{for rows}</tbody>
                    </table>
                </div>
            </section>
        }
    }
}

pub fn number_cell(value: Option<impl Into<u64>>) -> Html {
    html! { <td class="number">{value.map(|value| grouped(value.into()))}</td> }
}

/// How much of its capacity a buffer takes, where both are known.
pub fn fullness_cell(buffer: &Buffer) -> Html {
    let bar = buffer.size.zip(buffer.capacity).map(|(size, capacity)| {
        let percent = 100.0 * size as f64 / capacity as f64;
        let text = format!("{percent:.1}% of {}", grouped(capacity));
        html! {
            <>
                <progress aria-hidden="true" max={capacity.to_string()} value={size.to_string()} />
                {text}
            </>
        }
    });
    html! { <td class="fullness">{bar}</td> }
}

pub fn code_cell(text: Option<&str>) -> Html {
    html! { <td class="code">{text}</td> }
}

/// Labels with their values; those without one are left out.
pub fn properties<'a>(pairs: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Html {
    let pair = |(label, value): (&str, Option<String>)| {
        let value = value?;
        Some(html! {
            <div>
                <dt>{label}</dt>
                <dd>{value}</dd>
            </div>
        })
    };
    html! { <dl class="properties">{for pairs.into_iter().filter_map(pair)}</dl> }
}

/// The options of a `<select>`, each given as its value and its text.
///
/// An option that the user has once picked ignores its `selected` attribute. So the key includes
/// that attribute, and yew makes a new element when it changes.
pub fn options_with(current: &str, options: impl IntoIterator<Item = (String, String)>) -> Html {
    let option = |(value, text): (String, String)| {
        let selected = value == current;
        html! {
            <option key={format!("{value} {selected}")} {selected} value={value.clone()}>
                {text}
            </option>
        }
    };
    options.into_iter().map(option).collect()
}
