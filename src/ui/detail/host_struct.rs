//! A layout's controls for host code: copying its struct, and checking one's own.

use std::rc::Rc;

use yew::prelude::*;

use super::struct_check::StructCheck;
use crate::answers::block::Block;
use crate::export::host::Language;
use crate::model::Detail;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::Ptr;
use crate::ui::widgets::{CopyButton, Menu};

/// The buttons for a layout's toolbar, and the panel that one of them opens.
/// `layout_index` tells apart the layouts of one kernel.
#[hook]
pub fn use_host_struct(
    detail: &Ptr<Detail>,
    layout_index: usize,
    blocks: impl FnOnce() -> Vec<Block>,
) -> (Html, Html) {
    let for_target = |block| Block {
        target: detail.module.target.clone(),
        ..block
    };
    let blocks: Rc<Vec<_>> = use_memo((detail.clone(), layout_index), |_| {
        blocks().into_iter().map(for_target).collect()
    });
    let navigator = use_navigator();
    if !blocks.iter().any(Block::has_bytes) {
        return Default::default();
    }
    let copy = |&language: &Language| {
        let blocks = blocks.clone();
        html! {
            <CopyButton label={language.title()} text={move |()| Ok(language.snippet(&blocks))} />
        }
    };
    let is_open = !navigator.get(route::CHECK).is_empty();
    let toggled = if is_open { "" } else { "1" };
    let buttons = html! {
        <>
            <button
                class="button"
                aria-expanded={is_open.to_string()}
                onclick={move |_| navigator.amend(&[(route::CHECK, toggled)])}
            >
                {"Check my struct…"}
            </button>
            <Menu label="Copy as…">{for Language::ALL.iter().map(copy)}</Menu>
        </>
    };
    let panel = html! {
        if is_open {
            <StructCheck blocks={Ptr(blocks)} />
        }
    };
    (buttons, panel)
}
