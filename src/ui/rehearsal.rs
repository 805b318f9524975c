//! Opens three samples once, out of sight.
//!
//! A browser compiles each wasm function when it is first called. Without this, the user's first
//! file takes more than twice as long to show as the second.

use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::try_join_all;
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::detail::DetailPane;
use super::kernels::Kernels;
use super::route::Navigator;
use super::selection::Selection;
use super::state::{Actions, OpenDocument, Ptr};
use super::waits::Waits;
use crate::web::document::Document;
use crate::web::input::PickedInput;
use crate::web::{address, fetch};

const SAMPLES: [&str; 3] = [
    "samples/libthree-bundles.so",
    "samples/banks-sm_75.cubin",
    "samples/layouts.spv",
];
/// Long enough for the panes to ask a worker and draw its answers.
const DRAWING_MS: u32 = 1000;

pub async fn rehearse(navigator: Navigator) {
    // A hosted file opens at once, so this would only delay it.
    if address::hosted_file().is_some() {
        return;
    }
    let Ok(samples) = try_join_all(SAMPLES.map(fetch)).await else {
        return;
    };
    let files = samples.into_iter().map(|blob| (String::new(), blob));
    let open = read_whole(PickedInput {
        name: String::new(),
        is_collection: true,
        files: files.collect(),
    })
    .await;
    let Ok(detached) = gloo::utils::document().create_element("div") else {
        return;
    };
    let props = HiddenViewsProps { open, navigator };
    let views = yew::Renderer::<HiddenViews>::with_root_and_props(detached, props).render();
    TimeoutFuture::new(DRAWING_MS).await;
    views.destroy();
}

async fn read_whole(picked: PickedInput) -> OpenDocument {
    let (sender, mut updates) = mpsc::unbounded();
    let on_update = move |_| _ = sender.unbounded_send(());
    let document = Document::open(picked, on_update);
    while !document.is_settled() {
        updates.next().await;
    }
    OpenDocument {
        revision: document.revision(),
        is_settled: true,
        document: Ptr(document),
    }
}

#[derive(Properties, PartialEq)]
struct HiddenViewsProps {
    open: OpenDocument,
    navigator: Navigator,
}

/// The table, and the first kernel of each module.
#[component]
fn HiddenViews(HiddenViewsProps { open, navigator }: &HiddenViewsProps) -> Html {
    let session = open.session();
    let modules = session.catalog.modules().iter().enumerate();
    let first_kernels = modules.filter_map(|(module, entry)| {
        let kernel = entry.kernels.clone().next()?;
        Some(Selection::alone(module, Some(kernel)))
    });
    let no_actions = Actions {
        open: Callback::noop(),
        open_sample: Callback::noop(),
        show_error: Callback::noop(),
        waits: Ptr::new(Waits::default()),
    };
    html! {
        <ContextProvider<Navigator> context={navigator.clone()}>
            <ContextProvider<Actions> context={no_actions}>
                <Kernels open={open.clone()} />
                for selection in first_kernels {
                    <DetailPane open={open.clone()} {selection} />
                }
            </ContextProvider<Actions>>
        </ContextProvider<Navigator>>
    }
}
