//! Offering a comparison when the user opens a rebuilt file, or two builds at once.

use std::cell::OnceCell;
use std::path::Path;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::state::{OpenDocument, Ptr};
use crate::text::byte_size;
use crate::web::document::Document;
use crate::web::input::{MOST_COPIED_BYTES, PickedInput};

/// How often [`copy_once_read`] looks whether the input has been read.
const LOOK_MS: u32 = 100;

pub enum Offer {
    /// The open input replaced this one, which had the same name.
    Rebuilt(PickedInput),
    /// The same, but the earlier build can no longer be read.
    Overwritten,
    /// The open input consists of these two, in the order of its files.
    TwoBuilds([PickedInput; 2]),
}

impl Offer {
    pub async fn rebuilt(old: PickedInput) -> Self {
        if old.is_readable().await {
            Self::Rebuilt(old)
        } else {
            Self::Overwritten
        }
    }
}

/// Copies a small input in the background. It starts after the reading, so as not to slow that.
pub fn copy_once_read(document: &Rc<Document>) -> Rc<OnceCell<PickedInput>> {
    let slot = Rc::new(OnceCell::new());
    let filled = slot.clone();
    let picked = document.picked();
    let document = Rc::downgrade(document);
    spawn_local(async move {
        let is_running = |document: Rc<Document>| document.progress().is_some();
        while document.upgrade().is_some_and(is_running) {
            TimeoutFuture::new(LOOK_MS).await;
        }
        if document.strong_count() > 0
            && let Some(copy) = picked.copied().await
        {
            filled.set(copy).ok();
        }
    });
    slot
}

#[derive(Properties, PartialEq)]
pub struct OfferBarProps {
    pub open: OpenDocument,
    pub offer: Ptr<Offer>,
    /// The old build, then the new.
    pub onpair: Callback<[PickedInput; 2]>,
    pub ondismiss: Callback<()>,
}

#[component]
pub fn OfferBar(props: &OfferBarProps) -> Html {
    let open = &props.open;
    let name = &open.input.name;
    let button = |label: &str, sides: [PickedInput; 2]| {
        let onclick = props.onpair.reform(move |_| sides.clone());
        html! { <button class="button primary" {onclick}>{label}</button> }
    };
    let (text, button) = match &**props.offer {
        Offer::Rebuilt(old) => (
            format!("This is another build of {name}."),
            button("Compare with the one before", [old.clone(), open.picked()]),
        ),
        Offer::Overwritten => (overwritten_text(name), Html::default()),
        Offer::TwoBuilds([first, _]) if !has_code_in_both(open, first) => return Html::default(),
        Offer::TwoBuilds([first, second]) => (
            format!("{} and {} are shown together.", first.name, second.name),
            button("Compare them as two builds", older_first(first, second)),
        ),
    };
    html! {
        <section class="offer" aria-label="Offer to compare" aria-live="polite">
            <span>{text}</span>
            {button}
            <button class="link" onclick={props.ondismiss.reform(drop)}>{"Dismiss"}</button>
        </section>
    }
}

fn overwritten_text(name: &str) -> String {
    format!(
        "This is another build of {name}, but the one before was overwritten, and the page has no \
         copy of it. For an input of over {} or of thousands of files, use Export JSON before you \
         rebuild, and compare with that report.",
        byte_size(MOST_COPIED_BYTES)
    )
}

/// A Triton binary with its JSON, for example, is two files but one build.
fn has_code_in_both(open: &OpenDocument, first: &PickedInput) -> bool {
    let session = open.session();
    let modules = session.catalog.modules().iter();
    let mut is_in_first = modules.map(|entry| entry.unit.file < first.files.len());
    is_in_first.clone().any(|is_first| is_first) && is_in_first.any(|is_first| !is_first)
}

/// The builds to compare, if the user has chosen two of one kind in place of one new build.
pub fn two_alike(picked: &PickedInput) -> Option<[PickedInput; 2]> {
    let [first, second] = picked.split_in_two()?;
    let are_folders = first.is_collection && second.is_collection;
    let are_alike = Path::new(&first.name).extension() == Path::new(&second.name).extension();
    (are_folders || are_alike).then(|| older_first(&first, &second))
}

fn older_first(first: &PickedInput, second: &PickedInput) -> [PickedInput; 2] {
    let mut sides = [first.clone(), second.clone()];
    sides.sort_by_key(PickedInput::last_modified);
    sides
}
