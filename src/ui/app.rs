//! The root: which input is open, which view is shown, and drops anywhere on the page.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::capabilities::Capabilities;
use super::diagnostics::Alerts;
use super::header::Header;
use super::hooks::use_window_event;
use super::kernels::Kernels;
use super::layout::LinkedLayout;
use super::overview::Overview;
use super::planners::Planners;
use super::route::{self, Navigator, use_root_navigator};
use super::start::Start;
use super::state::{Actions, Open, Ptr};
use super::widgets::{TabPanel, Tabs};
use super::{View, current_view};
use crate::web::document::{Document, News};
use crate::web::input::Picked;

/// Redrawing takes time from the workers, so progress is shown no more often than this.
const REDRAW_MS: u32 = 200;

const VIEWS: &[View] = &[
    View { key: "kernels", title: "Kernels", draw: |open| Some(html! { <Kernels open={open?} /> }) },
    View { key: "overview", title: "Overview", draw: |open| Some(html! { <Overview open={open?} /> }) },
    View { key: "capabilities", title: "Capabilities", draw: |open| Some(html! { <Capabilities {open} /> }) },
    View { key: "planners", title: "Planners", draw: |open| Some(html! { <Planners {open} /> }) },
];

/// The open document, and how many have been opened: a new one starts every view afresh.
#[derive(Default)]
struct Desk {
    document: Option<Rc<Document>>,
    opened: u32,
    revision: u32,
    complaint: Option<String>,
}

#[component]
pub fn App() -> Html {
    let navigator = use_root_navigator();
    let desk = use_mut_ref(Desk::default);
    let redraw = use_force_update();
    let actions = use_memo((), |()| actions(&desk, &redraw, &navigator));
    let is_dragging = use_drop_target(&actions);
    use_effect_with(actions.clone(), |actions| actions.attempt("read files in this browser", crate::web::warm_up()));

    let change = |change: fn(&mut Desk)| {
        let (desk, redraw) = (desk.clone(), redraw.clone());
        Callback::from(move |()| {
            change(&mut desk.borrow_mut());
            redraw.force_update();
        })
    };
    let onclose = change(|desk| desk.document.take().iter().for_each(|document| document.cancel()));
    let ondismiss = change(|desk| desk.complaint = None);

    let desk = desk.borrow();
    let open = desk.document.clone().map(|document| Open { document: Ptr(document), revision: desk.revision });
    let activity = open.as_ref().and_then(|open| open.activity());
    let (view, tabs) = current_view(VIEWS, navigator.get(route::VIEW));
    html! {
        <ContextProvider<Navigator> context={navigator.clone()}>
            <ContextProvider<Actions> context={(*actions).clone()}>
                <Header open={open.clone()} {activity} {onclose} />
                <main class={classes!(is_dragging.then_some("dragging"))}>
                    <Tabs label="Views" {tabs} current={view.key} onselect={navigator.setter(route::VIEW)} />
                    <Alerts open={open.clone()} is_busy={activity.is_some()} complaint={desk.complaint.clone()} {ondismiss} />
                    <TabPanel key={desk.opened} tab={view.key}>
                        if view.key == VIEWS[0].key && !navigator.get(route::LAYOUT).is_empty() {
                            <LinkedLayout link={navigator.get(route::LAYOUT).to_owned()} />
                        } else {
                            {(view.draw)(open).unwrap_or_else(|| html! { <Start /> })}
                        }
                    </TabPanel>
                </main>
            </ContextProvider<Actions>>
        </ContextProvider<Navigator>>
    }
}

fn actions(desk: &Rc<RefCell<Desk>>, redraw: &UseForceUpdateHandle, navigator: &Navigator) -> Actions {
    let complain = {
        let (desk, redraw) = (desk.clone(), redraw.clone());
        move |complaint| {
            desk.borrow_mut().complaint = Some(complaint);
            redraw.force_update();
        }
    };
    let (desk, redraw, navigator) = (desk.clone(), redraw.clone(), navigator.clone());
    let open = move |picked| {
        let previous = desk.take();
        previous.document.iter().for_each(|document| document.cancel());
        navigator.go(&[(route::LAYOUT, "")]);
        // A link that was opened before any file still applies to the first one.
        if previous.opened > 0 {
            navigator
                .amend(&[route::FILTER, route::MODULE, route::KERNEL, route::TAB, route::BUFFER].map(|key| (key, "")));
        }
        let (weak_desk, redraw) = (Rc::downgrade(&desk), redraw.clone());
        let document = Document::open(
            picked,
            paced(move || {
                if let Some(desk) = weak_desk.upgrade() {
                    let mut desk = desk.borrow_mut();
                    desk.revision = desk.document.as_ref().map_or(0, |document| document.revision());
                }
                redraw.force_update();
            }),
        );
        desk.replace(Desk { document: Some(document), opened: previous.opened + 1, ..Desk::default() });
    };
    Actions { open: open.into(), complain: complain.into() }
}

/// Turns a document's flood of news into few redraws.
pub fn paced(redraw: impl Fn() + 'static) -> impl Fn(News) {
    let (redraw, is_due) = (Rc::new(redraw), Rc::new(Cell::new(false)));
    move |news| {
        if news == News::Turn {
            redraw();
        } else if !is_due.replace(true) {
            let (redraw, is_due) = (redraw.clone(), is_due.clone());
            let run = move || {
                is_due.set(false);
                redraw();
            };
            Timeout::new(REDRAW_MS, run).forget();
        }
    }
}

/// Opens whatever is dropped on the page. Tells whether files are being held over it.
#[hook]
fn use_drop_target(actions: &Actions) -> bool {
    let is_dragging = use_state_eq(|| false);
    let has_files = |event: &DragEvent| event.data_transfer().filter(|it| it.types().includes(&"Files".into(), 0));
    let setter = is_dragging.setter();
    use_window_event("dragover", move |event: &DragEvent| {
        if has_files(event).is_some() {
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
    let (setter, actions) = (is_dragging.setter(), actions.clone());
    use_window_event("drop", move |event: &DragEvent| {
        setter.set(false);
        // A view with a drop zone of its own has already taken it.
        if let Some(transfer) = has_files(event).filter(|_| !event.default_prevented()) {
            event.prevent_default();
            actions.open_later(Picked::from_drop(&transfer));
        }
    });
    *is_dragging
}
