//! The menu that shares one layout as a link, as Markdown or as SVG.

use yew::prelude::*;

use crate::answers::layout::ByteMap;
use crate::export::link::{SharedBytes, SharedLayout};
use crate::export::markdown::Provenance;
use crate::export::{file_name, markdown, svg};
use crate::ui::route::{self, Route};
use crate::ui::state::{Ptr, use_actions};
use crate::ui::widgets::{CopyButton, Menu};

#[derive(Clone, Properties, PartialEq)]
pub struct ShareProps {
    pub map: Ptr<ByteMap>,
    pub title: String,
    pub note: Option<String>,
    pub provenance: Option<Provenance>,
    pub predicted: bool,
    /// Gives the user's bytes, while some are shown.
    pub dump: Option<Callback<(), SharedBytes>>,
}

#[component]
pub fn Share(props: &ShareProps) -> Html {
    let actions = use_actions();
    let ShareProps {
        map,
        title,
        note,
        provenance,
        predicted,
        dump,
    } = props.clone();
    let caption = if predicted {
        format!("{title} (predicted)")
    } else {
        title.clone()
    };
    let as_markdown = {
        let map = map.clone();
        let caption = caption.clone();
        move |()| {
            let source = provenance.as_ref().map(Provenance::paragraph);
            Ok(markdown::layout(&caption, &map) + &source.unwrap_or_default())
        }
    };
    let save_svg = {
        let map = map.clone();
        move |_| {
            let picture = svg::layout(&caption, &map);
            let name = file_name::joined(caption.split(", "), "svg");
            actions.save_bytes(name, async { Ok(picture.into()) });
        }
    };
    let as_link = Callback::from(move |dump| {
        let layout = SharedLayout {
            title: title.clone(),
            note: note.clone(),
            predicted,
            map: ByteMap::clone(&map),
            dump,
        };
        let address = gloo::utils::window().location().href().unwrap_or_default();
        let page = address.split(['#', '?']).next().unwrap_or_default();
        let route = Route::default().with(&[(route::LAYOUT, &layout.to_link()?)]);
        Ok(format!("{page}{}", route.href()))
    });
    html! {
        <Menu label="Share">
            <CopyButton label="Copy link to this layout" text={as_link.reform(|()| None)} />
            if let Some(dump) = dump {
                <CopyButton
                    label="Copy link with my bytes"
                    text={as_link.reform(move |()| Some(dump.emit(())))}
                />
            }
            <CopyButton label="Copy as Markdown" text={as_markdown} />
            <button class="button" onclick={save_svg}>{"Save as SVG"}</button>
        </Menu>
    }
}
