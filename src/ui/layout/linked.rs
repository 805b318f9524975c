//! Showing the layout that a link holds, which needs no file.

use yew::prelude::*;

use super::my_bytes::BytesPlace;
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
        SharedLayout::from_link(link).map(|mut layout| {
            let bytes = BytesPlace {
                from_link: layout.dump.take().map(Ptr::new),
                // Two links can have one title.
                ..BytesPlace::main(crc32fast::hash(link.as_bytes()) as usize)
            };
            (Ptr::new(layout.map.clone()), bytes, layout)
        })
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
        Ok((map, bytes, layout)) => html! {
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
                    bytes={bytes.clone()}
                    note={layout.note.clone()}
                    badge={layout.predicted.then_some("predicted")}
                />
            </div>
        },
    }
}
