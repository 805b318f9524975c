//! A list of shaders for each stage, from which the user picks a pipeline.

use std::rc::Rc;

use itertools::Itertools;
use yew::prelude::*;

use super::check::{STAGES, keys_of};
use crate::answers::pipeline::{Candidate, can_share, pipeline_around, position};
use crate::answers::vulkan::Stage;
use crate::text::grouped;
use crate::ui::drafts::use_draft;
use crate::ui::hooks::typed;
use crate::ui::route::use_navigator;
use crate::ui::state::{OpenDocument, Ptr};
use crate::ui::widgets::options_with;

/// With more shaders, a field narrows the lists.
const FEW_SHADERS: usize = 24;
const MOST_OPTIONS: usize = 300;

#[derive(Properties, PartialEq)]
pub struct PickerProps {
    pub open: OpenDocument,
    pub shaders: Ptr<Vec<Candidate>>,
    pub chosen: Vec<Candidate>,
}

/// One list's change: the shader that it held, and the one that it holds now.
struct Change {
    old: Option<Candidate>,
    new: Option<Candidate>,
}

#[component]
pub fn Picker(props: &PickerProps) -> Html {
    let PickerProps {
        open,
        shaders,
        chosen,
    } = props;
    let navigator = use_navigator();
    let search = use_draft::<String>("shader search".into());
    let onchange = Callback::from({
        let navigator = navigator.clone();
        let open = open.clone();
        let shaders = shaders.clone();
        let chosen = chosen.clone();
        move |Change { old, new }| {
            let keys = {
                let session = open.session();
                let mut next = chosen.clone();
                next.retain(|shader| Some(shader) != old.as_ref());
                match new {
                    Some(first) if chosen.is_empty() => {
                        next = pipeline_around(&session.catalog, &shaders, &first)
                    }
                    new => next.extend(new),
                }
                keys_of(&session.catalog, &next)
            };
            navigator.go(&[(STAGES, &keys)]);
        }
    });
    let wanted = search.trim().to_lowercase();
    let stages = shaders.iter().map(|shader| shader.stage).unique();
    let mut lists = Vec::new();
    for stage in stages.sorted_by_key(|&stage| position(stage)) {
        let is_free = |shader: &&Candidate| {
            shader.stage == stage
                && !chosen.contains(shader)
                && shader.name.to_lowercase().contains(&wanted)
        };
        let free: Vec<_> = shaders.iter().filter(is_free).collect();
        let mut held: Vec<_> = chosen
            .iter()
            .filter(|shader| shader.stage == stage)
            .map(Some)
            .collect();
        let fits = chosen.iter().all(|shader| can_share(shader.stage, stage));
        if fits && !free.is_empty() && (held.is_empty() || stage.is_ray_tracing()) {
            held.push(None);
        }
        lists.extend(
            held.into_iter()
                .map(|current| list(stage, current, &free, &onchange)),
        );
    }
    let oninput = {
        let search = search.setter();
        move |event: InputEvent| search.set(typed(&event))
    };
    let onclear = move |_| navigator.go(&[(STAGES, "")]);
    html! {
        <div class="stage-picker" role="group" aria-label="Shaders">
            if shaders.len() > FEW_SHADERS {
                <label>
                    <span>{"filter by name"}</span>
                    <input type="text" spellcheck="false" value={(*search).clone()} {oninput} />
                </label>
            }
            if lists.is_empty() {
                <p class="quiet">{"No shader has that name."}</p>
            }
            {for lists}
            if !chosen.is_empty() && chosen.len() < shaders.len() {
                <button class="button" onclick={onclear}>{"Start over"}</button>
            }
        </div>
    }
}

fn list(
    stage: Stage,
    current: Option<&Candidate>,
    free: &[&Candidate],
    onchange: &Callback<Change>,
) -> Html {
    let shown = free.iter().copied().take(MOST_OPTIONS).chain(current);
    let shown: Rc<[Candidate]> = shown
        .sorted_by_key(|shader| &shader.name)
        .cloned()
        .collect();
    let value = |shader: &Candidate| shader.kernel.to_string();
    let named = shown
        .iter()
        .map(|shader| (value(shader), shader.name.clone()));
    let options = std::iter::once((String::new(), "None".into())).chain(named);
    let options = options_with(&current.map(value).unwrap_or_default(), options);
    let old = current.cloned();
    let onchange = onchange.reform(move |event: Event| {
        let picked = typed(&event);
        Change {
            old: old.clone(),
            new: shown.iter().find(|shader| value(shader) == picked).cloned(),
        }
    });
    let hidden = free.len().saturating_sub(MOST_OPTIONS);
    html! {
        <label>
            <span>{stage.title()}</span>
            <select aria-label={format!("{} shader", stage.title())} {onchange}>
                {options}
                if hidden > 0 {
                    <option disabled=true>{format!("{} more: narrow them by name", grouped(hidden as u64))}</option>
                }
            </select>
        </label>
    }
}
