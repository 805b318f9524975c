//! One kernel: its name and targets, and the tabs that describe it.

mod arguments;
mod buffers;
mod editor;
mod findings;
mod heading;
mod host_source;
mod host_struct;
mod metadata;
mod occupancy;
mod resources;
mod save;
mod shader;
mod struct_check;
mod struct_table;
mod uses;

use itertools::Itertools;
use yew::prelude::*;

use self::findings::IsSettled;
use self::heading::Heading;
use self::host_source::HostSourceProvider;
pub use self::host_source::take_as_header;
use super::hooks::use_answer;
use super::layout::LayoutOwner;
use super::queries::read_detail;
use super::route::{self, Navigator, use_navigator};
use super::selection::{DetailTabProps, Selection};
use super::state::{OpenDocument, Ptr};
use super::widgets::{Tab, TabPanel, Tabs, error_notice};
use crate::model::{Detail, Kernel};

const ARGUMENTS: Tab = Tab::new("arguments", "Arguments");
const BUFFERS: Tab = Tab::new("buffers", "Buffers");
const RESOURCES: Tab = Tab::new("resources", "Resources");
const METADATA: Tab = Tab::new("metadata", "Metadata");
const TABS: [Tab; 4] = [ARGUMENTS, BUFFERS, RESOURCES, METADATA];

#[derive(Properties, PartialEq)]
pub struct DetailPaneProps {
    pub open: OpenDocument,
    pub selection: Selection,
}

#[component]
pub fn DetailPane(props: &DetailPaneProps) -> Html {
    let navigator = use_navigator();
    let document = props.open.document.to_rc();
    let wanted = &props.selection;
    let ask = move |&(module, kernel): &_| read_detail(document, module, kernel);
    let answer = use_answer((wanted.module, wanted.kernel), ask);
    let Some(((module, kernel), outcome)) = answer.as_deref() else {
        return html! { <section class="detail" aria-busy="true" /> };
    };
    // The previous kernel stays on view, with its own heading, until the next has been read. So
    // nothing flickers, and the heading always matches the content.
    let selection = if kernel.is_none_or(|kernel| wanted.builds.contains(&kernel)) {
        Selection {
            module: *module,
            kernel: *kernel,
            ..wanted.clone()
        }
    } else {
        Selection::alone(*module, *kernel)
    };
    let is_stale = selection != *wanted;
    let content = match outcome {
        Err(error) => error_notice(format!("Cannot read this kernel again: {error}")),
        Ok(detail) => heading_and_tabs(&props.open, selection, detail, &navigator),
    };
    html! {
        <section class="detail" aria-label="Chosen kernel" aria-busy={is_stale.to_string()}>
            <HostSourceProvider>{content}</HostSourceProvider>
        </section>
    }
}

fn heading_and_tabs(
    open: &OpenDocument,
    selection: Selection,
    detail: &Ptr<Detail>,
    navigator: &Navigator,
) -> Html {
    let named_tab = TABS
        .into_iter()
        .find(|tab| tab.key == navigator.get(route::TAB));
    let tab = named_tab.unwrap_or_else(|| first_tab(detail));
    // Each kernel's tab starts with fresh state.
    let key = format!("{} {:?} {}", selection.module, selection.kernel, tab.key);
    let props = DetailTabProps {
        document: open.document.clone(),
        selection,
        detail: detail.clone(),
        revision: open.revision,
    };
    let content = match tab {
        ARGUMENTS => html! { <arguments::Arguments ..props.clone() /> },
        BUFFERS => html! { <buffers::Buffers ..props.clone() /> },
        RESOURCES => html! { <resources::Resources ..props.clone() /> },
        _ => html! { <metadata::Metadata ..props.clone() /> },
    };
    html! {
        <ContextProvider<LayoutOwner> context={layout_owner(&props)}>
            <ContextProvider<IsSettled> context={IsSettled(open.is_settled)}>
                <Heading ..props />
            </ContextProvider<IsSettled>>
            <Tabs
                label="Kernel"
                tabs={TABS.to_vec()}
                current={tab.key}
                onselect={navigator.setter(route::TAB)}
            />
            <TabPanel {key} tab={tab.key}>{content}</TabPanel>
        </ContextProvider<LayoutOwner>>
    }
}

fn layout_owner(props: &DetailTabProps) -> LayoutOwner {
    let session = props.document.session();
    let catalog = &session.catalog;
    let name = props
        .selection
        .kernel
        .map(|kernel| catalog.name_of(kernel).short());
    let place = catalog.modules()[props.selection.module].place();
    let target = props.detail.module.target.as_deref();
    LayoutOwner([name, place, target].into_iter().flatten().join(", "))
}

/// The first tab that has something to show.
fn first_tab(Detail { module, kernel, .. }: &Detail) -> Tab {
    let has_arguments = |kernel: &Kernel| {
        !kernel.args.is_empty() || kernel.payload.is_some() || !kernel.user_data.is_empty()
    };
    let has_buffers = !module.constant_buffers.is_empty()
        || !module.bindings.is_empty()
        || module.root_signature.is_some()
        || !module.uniforms.is_empty();
    match kernel {
        Some(kernel) if has_arguments(kernel) => ARGUMENTS,
        _ if has_buffers => BUFFERS,
        Some(_) => ARGUMENTS,
        None => METADATA,
    }
}
