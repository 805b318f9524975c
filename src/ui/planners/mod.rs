//! The Planners view: what a compiler would do. Planners need no file, and can start from the open
//! one.

mod amdil;
mod intel;
pub mod keys;
pub mod links;

use yew::prelude::*;

use super::route::use_navigator;
use super::state::OptionalDocumentProps;
use super::view::{View, current_view, tabs_of};
use super::widgets::{Tab, TabPanel, Tabs};

const PLANNERS: &[View] = &[
    View {
        tab: Tab::new(keys::INTEL, "Intel payload"),
        draw: |open| Some(html! { <intel::PayloadPlanner {open} /> }),
    },
    View {
        tab: Tab::new(keys::AMDIL, "AMDIL buffers"),
        draw: |open| Some(html! { <amdil::BufferPlanner {open} /> }),
    },
];

#[component]
pub fn Planners(OptionalDocumentProps { open }: &OptionalDocumentProps) -> Html {
    let navigator = use_navigator();
    let planner = current_view(PLANNERS, navigator.get(keys::PLANNER));
    html! {
        <div class="stack">
            <Tabs
                label="Planners"
                tabs={tabs_of(PLANNERS)}
                current={planner.tab.key}
                onselect={navigator.setter(keys::PLANNER)}
            />
            <TabPanel tab={planner.tab.key}>{(planner.draw)(open.clone())}</TabPanel>
        </div>
    }
}
