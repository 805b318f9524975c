//! Choosing two files of the open archive to compare, such as a wheel's libraries for two toolkits.

use futures::future::try_join;
use yew::prelude::*;

use crate::model::path_text;
use crate::ui::hooks::typed;
use crate::ui::route::use_navigator;
use crate::ui::state::{OpenDocument, use_actions};
use crate::ui::waits::Wait;
use crate::ui::widgets::options_with;
use crate::web::input::PickedInput;
use crate::web::member::take_out;

/// An archive with more files gets no picker, since the list would be too long to use.
const MOST_MEMBERS: usize = 500;
/// The route keeps each choice as a path, so that it outlasts the view and means nothing in
/// another archive.
const ROUTE_KEYS: [&str; 2] = ["old_file", "new_file"];

#[derive(Properties, PartialEq)]
pub struct MemberPickerProps {
    pub open: OpenDocument,
    /// The old, then the new.
    pub onpair: Callback<[PickedInput; 2]>,
}

#[component]
pub fn MemberPicker(MemberPickerProps { open, onpair }: &MemberPickerProps) -> Html {
    let actions = use_actions();
    let navigator = use_navigator();
    let session = open.session();
    let members = if session.is_done() {
        session.catalog.members()
    } else {
        Vec::new()
    };
    if !(2..=MOST_MEMBERS).contains(&members.len()) {
        return Html::default();
    }
    let paths: Vec<_> = members.iter().map(|(_, path)| path_text(path)).collect();
    let chosen = [0, 1].map(|side| {
        let wanted = navigator.get(ROUTE_KEYS[side]);
        paths.iter().position(|path| path == wanted).unwrap_or(side)
    });
    let select = |side: usize, label: &'static str| {
        let options = paths.iter().map(|path| (path.clone(), path.clone()));
        let options = options_with(&paths[chosen[side]], options);
        let navigator = navigator.clone();
        let onchange = move |event: Event| navigator.amend(&[(ROUTE_KEYS[side], &typed(&event))]);
        html! { <select aria-label={label} {onchange}>{options}</select> }
    };
    let sides = chosen.map(|index| {
        let (file, path) = &members[index];
        (open.file(*file), path.to_vec())
    });
    let onpair = onpair.clone();
    let onclick = move |_| {
        let [(old_file, old_path), (new_file, new_path)] = sides.clone();
        let onpair = onpair.clone();
        actions.wait_for(Wait::Input, "take those files out", async move {
            let both = try_join(take_out(old_file, &old_path), take_out(new_file, &new_path));
            let (old, new) = both.await?;
            onpair.emit([old, new]);
            Ok(())
        });
    };
    let title = format!("Or compare two files of {}", open.input.name);
    html! {
        <section class="other-way" aria-label={title.clone()}>
            <h3>{title}</h3>
            <div class="toolbar members">
                {select(0, "Old file")}
                {"→"}
                {select(1, "New file")}
                <button class="button" {onclick}>{"Compare these"}</button>
            </div>
        </section>
    }
}
