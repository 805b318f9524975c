//! The Metadata tab: what the file said, in the vendor's words.

use yew::prelude::*;

use super::editor::MetadataEditor;
use super::save::save_module;
use crate::answers::catalog::Name;
use crate::export::file_name::file_name;
use crate::format::rewrite::Rewrite;
use crate::model::{Action, Fact, Module, path_text};
use crate::text::counted;
use crate::ui::drafts::use_draft;
use crate::ui::selection::DetailTabProps;
use crate::ui::state::use_actions;
use crate::ui::widgets::{CopyButton, properties};

/// A list of facts starts closed if it is longer than this, at the first level and below it.
const OPEN_OUTERMOST: usize = 40;
const OPEN_INNER: usize = 8;

const NOT_IN_REPORT: &str = "A report holds neither the module's bytes nor the vendor's raw \
    records. Open the binary to see, save or edit them.";

#[component]
pub fn Metadata(props: &DetailTabProps) -> Html {
    let actions = use_actions();
    let is_editing = use_draft::<bool>(format!("editor of {}", props.selection.module));
    let DetailTabProps {
        document,
        selection,
        detail,
        ..
    } = props;
    let module = &detail.module;
    let session = document.session();
    let name = selection
        .kernel
        .map(|kernel| session.catalog.name_of(kernel));
    let save = save_module(actions, props, file_name(module), Rewrite::Copy);
    let toggle_editor = {
        let is_editing = is_editing.clone();
        move |_| is_editing.set(!*is_editing)
    };
    html! {
        <>
            <div class="toolbar">
                if !module.from_report {
                    <button class="button" onclick={save}>{"Save module"}</button>
                }
                if let Some(mangled) = name.map(|name| name.mangled.clone()) {
                    <CopyButton label="Copy symbol" text={move |()| Ok(mangled.to_string())} />
                }
                if module.actions.contains(&Action::EditMetadata) {
                    <button
                        class="button"
                        aria-expanded={is_editing.to_string()}
                        onclick={toggle_editor}
                    >
                        {"Edit metadata"}
                    </button>
                }
            </div>
            if *is_editing {
                <MetadataEditor ..props.clone() />
            }
            {module_properties(module, name)}
            {section("Kernel", detail.kernel.as_ref().map_or(&[], |kernel| &kernel.facts))}
            {section("Module", &module.facts)}
            if module.from_report {
                <p class="block quiet">{NOT_IN_REPORT}</p>
            }
        </>
    }
}

fn module_properties(module: &Module, name: Option<&Name>) -> Html {
    let non_empty = |text: String| (!text.is_empty()).then_some(text);
    let demangled = name.and_then(|name| name.demangled.as_ref());
    let mut size = counted(module.size, "byte");
    if let Some(stored) = module.stored_size
        && stored != module.size
    {
        size += &format!(", stored in {}", counted(stored, "byte"));
    }
    let linked = module
        .relocatable
        .then(|| "no, it is a relocatable object".into());
    let capabilities: Vec<&str> = module.capabilities.iter().map(|name| &**name).collect();
    properties([
        ("Symbol", name.map(|name| name.mangled.to_string())),
        ("Signature", demangled.map(|name| name.signature.clone())),
        ("Path", non_empty(path_text(&module.path))),
        ("Host symbol", module.label.clone()),
        ("Format", Some(module.format_with_version())),
        ("Target", module.target.clone().map(String::from)),
        ("Offset", Some(format!("{:#x}", module.offset))),
        ("Size", Some(size)),
        ("Linked", linked),
        ("Producer", module.producer.clone()),
        ("Toolkit", module.toolkit_version.clone()),
        ("Capabilities", non_empty(capabilities.join(", "))),
        ("Extensions", non_empty(module.extensions.join(", "))),
    ])
}

fn section(title: &str, facts: &[Fact]) -> Html {
    html! {
        if !facts.is_empty() {
            <section class="block">
                <h3>{title}</h3>
                {list(facts, OPEN_OUTERMOST)}
            </section>
        }
    }
}

fn list(facts: &[Fact], open_up_to: usize) -> Html {
    html! { <ul class="facts">{for facts.iter().map(|fact| list_item(fact, open_up_to))}</ul> }
}

fn list_item(fact: &Fact, open_up_to: usize) -> Html {
    let line = html! {
        <>
            <span class="key">{&fact.label}</span>
            <span>{fact.value.as_deref()}</span>
            if let Some(meaning) = &fact.meaning {
                <span class="meaning quiet">{meaning}</span>
            }
        </>
    };
    let children = &fact.children;
    if children.is_empty() {
        return html! {
            <li>
                <div>{line}</div>
            </li>
        };
    }
    html! {
        <li>
            <details open={children.len() <= open_up_to}>
                <summary>
                    {line}
                    if fact.value.is_none() {
                        <span class="quiet">{format!("({})", children.len())}</span>
                    }
                </summary>
                {list(children, OPEN_INNER)}
            </details>
        </li>
    }
}
