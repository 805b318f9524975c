//! A layout's controls for host code: copying its struct, checking one's own, and naming its bytes
//! after one's own.

use std::rc::Rc;

use yew::prelude::*;

use super::host_source::{HEADER_TAKER, use_host_source, use_named};
use super::struct_check::{StructCheck, StructChoice};
use crate::answers::block::Block;
use crate::export::host::Language;
use crate::model::{Detail, UserNames};
use crate::ui::drafts::{use_draft, use_offer};
use crate::ui::route::{self, use_navigator};
use crate::ui::state::{Ptr, use_actions};
use crate::ui::widgets::{CopyButton, Menu};
use crate::web::input::PickedInput;

pub struct HostTools {
    /// For the layout's toolbar.
    pub buttons: Html,
    /// What one of the buttons opens.
    pub panel: Html,
    /// With the names that the user's declarations give. Layouts are drawn from this.
    pub named: Ptr<Detail>,
}

/// `layout_index` tells apart the layouts of one kernel. `user_names` finds this layout's.
#[hook]
pub fn use_host_struct(
    detail: &Ptr<Detail>,
    layout_index: usize,
    blocks: impl FnOnce() -> Vec<Block>,
    user_names: impl FnOnce(&Detail) -> Option<&UserNames>,
) -> HostTools {
    let for_target = |block| Block {
        target: detail.module.target.clone(),
        ..block
    };
    let blocks: Rc<Vec<_>> = use_memo((detail.clone(), layout_index), |_| {
        blocks().into_iter().map(for_target).collect()
    });
    let navigator = use_navigator();
    let source = use_host_source();
    let chosen = use_draft::<Option<StructChoice>>("host struct".into());
    let choice = StructChoice::of(chosen.as_ref(), Ptr(blocks.clone()));
    let named = use_named(detail, choice.host_struct.clone());
    let has_bytes = blocks.iter().any(Block::has_bytes);
    let onpick = source.picker(use_actions()).reform({
        let navigator = navigator.clone();
        let chosen = chosen.setter();
        move |picked: PickedInput| {
            navigator.amend(&[(route::CHECK, "1")]);
            chosen.set(None);
            picked
        }
    });
    use_offer(HEADER_TAKER, has_bytes.then(|| onpick.clone()));
    if !has_bytes {
        return HostTools {
            buttons: Html::default(),
            panel: Html::default(),
            named,
        };
    }
    let copy = |&language: &Language| {
        let blocks = blocks.clone();
        html! {
            <CopyButton label={language.title()} text={move |()| Ok(language.snippet(&blocks))} />
        }
    };
    let is_open = !navigator.get(route::CHECK).is_empty();
    let toggled = if is_open { "" } else { "1" };
    let toggle = Callback::from(move |_| navigator.amend(&[(route::CHECK, toggled)]));
    let buttons = html! {
        <>
            <button
                class="button"
                aria-expanded={is_open.to_string()}
                onclick={&toggle}
            >
                {"Check my struct…"}
            </button>
            <Menu label="Copy as…">{for Language::ALL.iter().map(copy)}</Menu>
        </>
    };
    let is_named = user_names(&named).map(|names| names.is_named);
    let panel = html! {
        if is_open {
            <StructCheck {source} {choice} onchoose={chosen.setter()} {onpick} {is_named} />
        } else if is_named.is_none() && blocks.iter().any(|block| block.lacks_names) {
            <p class="layout-note quiet">
                {"The file has no names for these bytes. "}
                <button class="link" onclick={toggle}>{"Paste your declarations"}</button>
                {" to name them."}
            </p>
        }
    };
    HostTools {
        buttons,
        panel,
        named,
    }
}
