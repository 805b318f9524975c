//! The root: the frame, which view is shown, and drops anywhere on the page.

use std::rc::Rc;

use web_sys::DataTransfer;
use yew::prelude::*;

use super::capabilities::Capabilities;
use super::compare::Compare;
use super::compare::pair::CompareContext;
use super::described_gpu::VulkanDevice;
use super::diagnostics::Alerts;
use super::drafts::Drafts;
use super::header::Header;
use super::hooks::use_window_event;
use super::hosted::Hosted;
use super::inputs::{InputController, Origin, handler};
use super::kernels::Kernels;
use super::layout::LinkedLayout;
use super::offer::{Offer, OfferBar};
use super::overview::Overview;
use super::pipeline::{self, PipelineBar, PipelineView};
use super::planners::Planners;
use super::rehearsal::rehearse;
use super::route::{self, Navigator, Route, use_root_navigator};
use super::start::Start;
use super::state::{Actions, OpenDocument, Ptr};
use super::view::{View, current_view, tabs_of};
use super::widgets::{Tab, TabPanel, Tabs};
use crate::web::address;
use crate::web::input::PickedInput;

const KERNELS: &str = "kernels";

const VIEWS: &[View] = &[
    View {
        tab: Tab::new(KERNELS, "Kernels"),
        draw: |open| Some(html! { <Kernels open={open?} /> }),
    },
    View {
        tab: Tab::new("overview", "Overview"),
        draw: |open| Some(html! { <Overview open={open?} /> }),
    },
    View {
        tab: Tab::new("capabilities", "Capabilities"),
        draw: |open| Some(html! { <Capabilities {open} /> }),
    },
    View {
        tab: Tab::new(pipeline::VIEW, "Pipeline"),
        draw: |open| Some(html! { <PipelineView open={open?} /> }),
    },
    View {
        tab: Tab::new("compare", "Compare"),
        draw: |open| Some(html! { <Compare {open} /> }),
    },
    View {
        tab: Tab::new("planners", "Planners"),
        draw: |open| Some(html! { <Planners {open} /> }),
    },
];

#[component]
pub fn App() -> Html {
    let navigator = use_root_navigator();
    let redraw = use_force_update();
    let controller = use_memo((), |()| InputController::new(redraw, navigator.clone()));
    // Callbacks compare by pointer, so those that go into contexts are made only once.
    let actions = use_memo((), |()| root_actions(&controller));
    let idle_comparison = use_memo((), |()| CompareContext {
        pair: None,
        is_busy: false,
        onpick: handler(&controller, InputController::compare_with),
        onpair: handler(&controller, InputController::compare),
        onswap: handler(&controller, InputController::swap),
    });
    let onremove = use_memo((), |()| {
        handler(&controller, InputController::remove_vulkan_profile)
    });
    let onhistory = handler(&controller, InputController::follow_history);
    use_window_event("popstate", move |_: &Event| onhistory.emit(()));
    let is_dragging = use_drop_target(&actions);
    use_effect_with(actions.clone(), {
        let navigator = navigator.clone();
        move |actions| {
            actions.attempt("read files in this browser", crate::web::warm_up());
            yew::platform::spawn_local(rehearse(navigator));
        }
    });

    let inputs = controller.inputs();
    let open = inputs.open_document();
    let comparison = CompareContext {
        pair: inputs.pair.clone().map(Ptr),
        is_busy: inputs.is_reading_pair(),
        ..(*idle_comparison).clone()
    };
    let vulkan = VulkanDevice {
        profile: controller.vulkan_profile(),
        onremove: (*onremove).clone(),
    };
    let view = current_view(VIEWS, navigator.get(route::VIEW));
    let content = view_content(view, &navigator, open.clone());
    let shaders = pipeline::use_shaders(open.clone());
    let mut tabs = tabs_of(VIEWS);
    tabs.retain(|tab| tab.key != pipeline::VIEW || shaders.has_stages || *tab == view.tab);
    let oncompare = comparison.onpick.clone();
    let onclose = handler(&controller, InputController::close);
    let oncancel = handler(&controller, InputController::cancel);
    let drafts = Ptr(inputs.drafts.clone());
    html! {
        <ContextProvider<Navigator> context={navigator.clone()}>
            <ContextProvider<Actions> context={(*actions).clone()}>
                <Header
                    open={open.clone()}
                    progress={inputs.progress()}
                    code_progress={open.as_ref().and_then(|open| open.code_progress())}
                    wait={controller.waits.label()}
                    {oncompare}
                    {onclose}
                    {oncancel}
                />
                <main class={classes!(is_dragging.then_some("dragging"))}>
                    <Tabs
                        label="Views"
                        {tabs}
                        current={view.tab.key}
                        onselect={view_selector(&navigator, open.is_some())}
                    />
                    {notices(&controller, shaders.is_one_pipeline)}
                    <TabPanel key={inputs.opened_count} tab={view.tab.key}>
                        <ContextProvider<CompareContext> context={comparison}>
                            <ContextProvider<VulkanDevice> context={vulkan}>
                                <ContextProvider<Ptr<Drafts>> context={drafts}>
                                    {content}
                                </ContextProvider<Ptr<Drafts>>>
                            </ContextProvider<VulkanDevice>>
                        </ContextProvider<CompareContext>>
                    </TabPanel>
                </main>
            </ContextProvider<Actions>>
        </ContextProvider<Navigator>>
    }
}

fn root_actions(controller: &Rc<InputController>) -> Actions {
    Actions {
        open: opener(controller, Origin::User),
        open_sample: Callback::from({
            let controller = controller.clone();
            move |sample| controller.take_sample(sample)
        }),
        show_error: handler(controller, InputController::show_error),
        waits: Ptr(controller.waits.clone()),
    }
}

fn opener(controller: &Rc<InputController>, origin: Origin) -> Callback<PickedInput> {
    let controller = controller.clone();
    Callback::from(move |picked| controller.take(picked, origin))
}

/// What stands above every view.
fn notices(controller: &Rc<InputController>, is_one_pipeline: bool) -> Html {
    let inputs = controller.inputs();
    let open = inputs.open_document();
    // Two stages are not two builds.
    let is_apt = |offer: &Rc<Offer>| !is_one_pipeline || !matches!(**offer, Offer::TwoBuilds(_));
    let offer = inputs.offer.clone().filter(is_apt);
    html! {
        <>
            <Hosted
                onopen={opener(controller, Origin::Address)}
                has_url={address::hosted_file().is_some()}
            />
            <Alerts
                open={open.clone()}
                is_busy={inputs.progress().is_some()}
                error={inputs.error.clone()}
                ondismiss={handler(controller, InputController::dismiss_error)}
            />
            if let Some(open) = open.clone() && is_one_pipeline {
                <PipelineBar key={inputs.opened_count} {open} />
            }
            if let Some(open) = open && let Some(offer) = offer {
                <OfferBar
                    {open}
                    offer={Ptr(offer)}
                    onpair={handler(controller, InputController::compare)}
                    ondismiss={handler(controller, InputController::dismiss_offer)}
                />
            }
        </>
    }
}

/// With an input open, the Kernels tab leads to its table, and not to a linked layout.
fn view_selector(navigator: &Navigator, has_input: bool) -> Callback<&'static str> {
    let navigator = navigator.clone();
    Callback::from(move |view| {
        if has_input {
            navigator.go(&[(route::VIEW, view), (route::LAYOUT, "")]);
        } else {
            navigator.go(&[(route::VIEW, view)]);
        }
    })
}

/// A layout that the link holds takes the place of the Kernels view.
fn view_content(view: &View, route: &Route, open: Option<OpenDocument>) -> Html {
    let link = route.get(route::LAYOUT);
    if view.tab.key == KERNELS && !link.is_empty() {
        let input_name = open.map(|open| open.input.name.clone());
        return html! { <LinkedLayout link={link.to_owned()} {input_name} /> };
    }
    (view.draw)(open).unwrap_or_else(|| html! { <Start /> })
}

/// What is being dragged, if it is files.
fn dragged_files(event: &DragEvent) -> Option<DataTransfer> {
    let transfer = event.data_transfer()?;
    let has_files = transfer.types().includes(&"Files".into(), 0);
    has_files.then_some(transfer)
}

/// Opens whatever is dropped on the page. Tells whether files are being held over it.
#[hook]
fn use_drop_target(actions: &Actions) -> bool {
    let is_dragging = use_state_eq(|| false);
    let setter = is_dragging.setter();
    use_window_event("dragover", move |event: &DragEvent| {
        if dragged_files(event).is_some() {
            event.prevent_default();
            setter.set(true);
        }
    });
    let setter = is_dragging.setter();
    use_window_event("dragleave", move |event: &DragEvent| {
        if event.related_target().is_none() {
            setter.set(false);
        }
    });
    let setter = is_dragging.setter();
    let actions = actions.clone();
    use_window_event("drop", move |event: &DragEvent| {
        setter.set(false);
        // A view with a drop zone of its own has already taken it.
        if event.default_prevented() {
            return;
        }
        if let Some(transfer) = dragged_files(event) {
            event.prevent_default();
            actions.open_later(PickedInput::from_drop(&transfer));
        }
    });
    *is_dragging
}
