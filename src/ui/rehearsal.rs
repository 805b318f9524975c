//! Showing the samples once, out of sight. A browser compiles each wasm function when it is first called, which
//! would otherwise make the first file take several times as long as the second.

use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::try_join_all;
use yew::prelude::*;

use super::detail::{DetailPane, Selection};
use super::kernels::Kernels;
use super::route::Navigator;
use super::state::{Actions, Open, Ptr};
use crate::session::Goal;
use crate::web::document::Document;
use crate::web::input::Picked;
use crate::web::{address, fetch};

const SAMPLES: [&str; 3] = ["samples/libthree-bundles.so", "samples/banks-sm_75.cubin", "samples/layouts.spv"];
/// Enough for the panes to ask a worker and draw its answers.
const STAGE_MS: u32 = 1000;

#[derive(Properties, PartialEq)]
struct StageProps {
    open: Open,
    navigator: Navigator,
}

#[component]
fn Stage(StageProps { open, navigator }: &StageProps) -> Html {
    let session = open.session();
    let firsts = session.catalog.modules().iter().enumerate().filter_map(|(module, entry)| {
        let kernel = entry.kernels.clone().next()?;
        Some(Selection { module, kernel: Some(kernel), builds: Rc::from([kernel]) })
    });
    html! {
        <ContextProvider<Navigator> context={navigator.clone()}>
            <ContextProvider<Actions> context={Actions { open: Callback::noop(), complain: Callback::noop() }}>
                <Kernels open={open.clone()} />
                for selection in firsts { <DetailPane open={open.clone()} {selection} /> }
            </ContextProvider<Actions>>
        </ContextProvider<Navigator>>
    }
}

pub async fn rehearse(navigator: Navigator) {
    // An embedded or hosted file opens at once.
    if address::hosted_file().is_some() {
        return;
    }
    let Ok(samples) = try_join_all(SAMPLES.map(fetch)).await else { return };
    let files = samples.into_iter().map(|blob| (String::new(), blob)).collect();
    let (sender, mut news) = mpsc::unbounded();
    let picked = Picked { name: String::new(), is_collection: true, files };
    let document = Document::open(picked, Goal::Rows, move |_| _ = sender.unbounded_send(()));
    while !document.is_settled() {
        news.next().await;
    }
    let open = Open { revision: document.revision(), is_settled: true, document: Ptr(document) };
    if let Ok(detached) = gloo::utils::document().create_element("div") {
        let stage = yew::Renderer::<Stage>::with_root_and_props(detached, StageProps { open, navigator }).render();
        gloo::timers::future::TimeoutFuture::new(STAGE_MS).await;
        stage.destroy();
    }
}
