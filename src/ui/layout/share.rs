//! The menu that shares one layout as a link, as Markdown or as SVG.

use yew::prelude::*;

use crate::answers::layout::ByteMap;
use crate::bytes::Result;
use crate::export::link::{SharedBytes, SharedLayout};
use crate::export::markdown::Provenance;
use crate::export::{file_name, markdown, svg};
use crate::ui::route::{self, Route};
use crate::ui::state::{Ptr, use_actions};
use crate::ui::widgets::{CopyButton, Menu};

pub type MapAndNote = (ByteMap, Option<String>);

#[derive(Clone, Properties, PartialEq)]
pub struct ShareProps {
    pub map: Ptr<ByteMap>,
    pub title: String,
    pub note: Option<String>,
    pub provenance: Option<Provenance>,
    pub predicted: bool,
    /// Gives the user's bytes, while some are shown.
    pub dump: Option<Callback<(), SharedBytes>>,
    /// Gives the layout as the file alone has it, while the user's declarations add to it.
    pub unnamed: Option<Callback<(), MapAndNote>>,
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
        unnamed,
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
    let as_shown = Callback::from(move |()| (ByteMap::clone(&map), note.clone()));
    let link = |layout: &Callback<(), MapAndNote>, dump: Option<Callback<(), SharedBytes>>| {
        let layout = layout.clone();
        let title = title.clone();
        Callback::from(move |()| {
            let (map, note) = layout.emit(());
            link_to(&SharedLayout {
                title: title.clone(),
                note,
                predicted,
                map,
                dump: dump.as_ref().map(|dump| dump.emit(())),
            })
        })
    };
    let with_bytes = match unnamed {
        Some(_) => "Copy link with my names and bytes",
        None => "Copy link with my bytes",
    };
    html! {
        <Menu label="Share">
            <CopyButton
                label="Copy link to this layout"
                text={link(unnamed.as_ref().unwrap_or(&as_shown), None)}
            />
            if unnamed.is_some() {
                <CopyButton label="Copy link with my names" text={link(&as_shown, None)} />
            }
            if dump.is_some() {
                <CopyButton label={with_bytes} text={link(&as_shown, dump)} />
            }
            <CopyButton label="Copy as Markdown" text={as_markdown} />
            <button class="button" onclick={save_svg}>{"Save as SVG"}</button>
        </Menu>
    }
}

fn link_to(layout: &SharedLayout) -> Result<String> {
    let address = gloo::utils::window().location().href().unwrap_or_default();
    let page = address.split(['#', '?']).next().unwrap_or_default();
    let route = Route::default().with(&[(route::LAYOUT, &layout.to_link()?)]);
    Ok(format!("{page}{}", route.href()))
}
