//! Editing a module's metadata as JSON, and saving the module that results.

use std::rc::Rc;

use yew::prelude::*;

use crate::bytes::{Error, Result};
use crate::export::file_name::file_name;
use crate::format::rewrite::Rewrite;
use crate::ui::drafts::use_draft;
use crate::ui::hooks::{typed, use_answer};
use crate::ui::queries::rewritten;
use crate::ui::selection::DetailTabProps;
use crate::ui::state::{Actions, use_actions};
use crate::ui::waits::Wait;
use crate::ui::widgets::error_notice;
use crate::web::document::Document;
use crate::web::{blob_of_bytes, download};

const HINT: &str = "The JSON has one object for each ELF note. Saving downloads a new file, and \
    leaves the one that you opened as it is.";

#[component]
pub fn MetadataEditor(props: &DetailTabProps) -> Html {
    let actions = use_actions();
    let module = props.selection.module;
    let edited = use_draft::<Option<String>>(format!("metadata of {module}"));
    let save_error = use_state(|| None);
    let document = props.document.to_rc();
    let answer = use_answer(module, move |&module| {
        rewritten(document, module, Rewrite::ReadMetadata)
    });
    let json = match answer.as_deref().map(|(_, json)| json) {
        None => return html! { <p class="block quiet">{"Reading…"}</p> },
        Some(Err(error)) => return error_notice(error.to_string()),
        Some(Ok(original)) => {
            Option::clone(&edited).unwrap_or_else(|| String::from_utf8_lossy(original).into_owned())
        }
    };
    let onsave = save_handler(actions, props, json.clone(), save_error.setter());
    let set_edited = edited.setter();
    let oninput = move |event: InputEvent| set_edited.set(Some(typed(&event)));
    let set_edited = edited.setter();
    let set_error = save_error.setter();
    let ondiscard = move |_| {
        set_edited.set(None);
        set_error.set(None);
    };
    html! {
        <div class="block editor">
            <textarea aria-label="Metadata as JSON" spellcheck="false" value={json} {oninput} />
            if let Some(error) = &*save_error {
                {error_notice(format!("Not saved: {error}"))}
            }
            <p>
                <button class="button primary" onclick={onsave}>{"Save edited module"}</button>
                {" "}
                <button class="button" disabled={edited.is_none()} onclick={ondiscard}>
                    {"Discard edits"}
                </button>
            </p>
            <p class="quiet">{HINT}</p>
        </div>
    }
}

/// A mistake in the JSON is shown beside it, and not at the top of the page.
fn save_handler(
    actions: Actions,
    props: &DetailTabProps,
    json: String,
    save_error: UseStateSetter<Option<Error>>,
) -> Callback<MouseEvent> {
    let document = props.document.to_rc();
    let module = props.selection.module;
    let name = format!("edited-{}", file_name(&props.detail.module));
    Callback::from(move |_| {
        let saving = save_edited(document.clone(), module, json.clone(), name.clone());
        let save_error = save_error.clone();
        actions.wait_for(Wait::Save, "save that", async move {
            save_error.set(saving.await.err());
            Ok(())
        });
    })
}

async fn save_edited(
    document: Rc<Document>,
    module: usize,
    json: String,
    name: String,
) -> Result<()> {
    let bytes = rewritten(document, module, Rewrite::SetMetadata(json)).await?;
    download::save(&name, &blob_of_bytes(&bytes)?)
}
