//! Showing the layout that a link holds, which needs no file.

use yew::prelude::*;

use super::view::Layout;
use crate::export::link::SharedLayout;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::Ptr;

#[derive(Properties, PartialEq)]
pub struct LinkedLayoutProps {
    pub link: String,
    /// The input that is open behind the layout.
    pub input_name: Option<String>,
}

#[component]
pub fn LinkedLayout(LinkedLayoutProps { link, input_name }: &LinkedLayoutProps) -> Html {
    let opened = use_memo(link.clone(), |link| {
        SharedLayout::from_link(link).map(|layout| (Ptr::new(layout.map.clone()), layout))
    });
    let navigator = use_navigator();
    let onward = match input_name {
        Some(name) => html! {
            <a href={navigator.with(&[(route::LAYOUT, "")]).href()}>
                {format!("Show the kernels of {name}")}
            </a>
        },
        None => html! { {"Drop a file to see your own."} },
    };
    match &*opened {
        Err(error) => html! {
            <p class="notice error linked" role="alert">
                {format!("Cannot show this layout: {error}. ")}
                {onward}
            </p>
        },
        Ok((map, layout)) => html! {
            <div class="page">
                <div class="heading">
                    <h2>{&layout.title}</h2>
                    <p class="quiet">
                        {"This layout is held in the link itself. "}
                        {onward}
                    </p>
                </div>
                <Layout
                    map={map.clone()}
                    label={layout.title.clone()}
                    note={layout.note.clone()}
                    badge={layout.predicted.then_some("predicted")}
                />
            </div>
        },
    }
}
