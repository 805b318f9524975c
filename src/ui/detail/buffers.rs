//! The Buffers tab: where constants live.

use itertools::Itertools;
use yew::prelude::*;

use super::host_struct::{HostTools, use_host_struct};
use super::save::save_module;
use super::shader;
use crate::answers::block::Block;
use crate::answers::extent::is_tail;
use crate::answers::layout::{ByteMap, Place};
use crate::export::file_name::file_name;
use crate::format::rewrite::Rewrite;
use crate::model::{Action, Buffer, BufferKind, Detail};
use crate::text::{grouped, listed};
use crate::ui::layout::{BytesPlace, Layout};
use crate::ui::planners::links::amdil_planner_link;
use crate::ui::route::{self, Navigator, use_navigator};
use crate::ui::selection::DetailTabProps;
use crate::ui::state::{Ptr, use_actions};
use crate::ui::widgets::{code_cell, fullness_cell, nothing, titled_table, use_paging};

const BUFFERS_AT_ONCE: usize = 100;
const NOTHING_RECORDED: &str =
    "This module records no constant buffers, data sections, bindings or printf formats.";

/// The kernel's own buffers, then its module's: push constants first and those that it does not use
/// last.
fn buffers_of(detail: &Detail) -> Vec<&Buffer> {
    let own = detail
        .kernel
        .iter()
        .flat_map(|kernel| &kernel.constant_buffers);
    let mut buffers: Vec<_> = own.chain(&detail.module.constant_buffers).collect();
    buffers.sort_by_key(|buffer| {
        (
            !buffer.is_used_by(detail.index),
            buffer.kind == BufferKind::Reference,
            buffer.kind != BufferKind::PushConstant,
            buffer.slot.is_none(),
            buffer.slot,
            buffer.register_class,
            buffer.set,
            buffer.binding,
        )
    });
    buffers
}

fn map_of(buffer: Option<&Buffer>, detail: &Detail) -> ByteMap {
    let with_reads = |buffer| ByteMap::of_buffer_read_by(buffer, detail.kernel.as_ref());
    buffer.map(with_reads).unwrap_or_default()
}

#[component]
pub fn Buffers(props: &DetailTabProps) -> Html {
    let navigator = use_navigator();
    let detail = &props.detail;
    let buffers = buffers_of(detail);
    let chosen = match navigator.get(route::BUFFER).parse::<usize>() {
        Ok(index) if index < buffers.len() => index,
        _ => 0,
    };
    let block = |buffer: &&Buffer| Block::of_buffer_in(&detail.module, buffer);
    let HostTools {
        buttons,
        panel,
        named,
    } = use_host_struct(
        detail,
        chosen,
        || buffers.get(chosen).into_iter().map(block).collect(),
        |named| buffers_of(named).get(chosen)?.user_names.as_deref(),
    );
    let buffer = buffers_of(&named).get(chosen).copied();
    let map = use_memo((named.clone(), chosen), |_| map_of(buffer, detail));
    let own = detail.clone();
    let unnamed = buffer
        .is_some_and(|buffer| buffer.user_names.is_some())
        .then(|| {
            Callback::from(move |()| {
                let buffer = buffers_of(&own).get(chosen).copied();
                (map_of(buffer, &own), buffer.and_then(note))
            })
        });
    let (shown, more) = use_paging(buffers.len(), BUFFERS_AT_ONCE);

    let module = &detail.module;
    let is_empty = buffers.is_empty()
        && module.bindings.is_empty()
        && module.root_signature.is_none()
        && module.uniforms.is_empty()
        && module.spec_constants.is_empty()
        && module.printf.is_empty();
    html! {
        <>
            <BufferTools ..props.clone() />
            if is_empty {
                {nothing(NOTHING_RECORDED)}
            }
            if let Some(buffer) = buffer {
                <div class="buffer-list">
                    {buffer_table(detail, &buffers, shown, chosen, &navigator)}
                    {more}
                </div>
                <Layout
                    map={Ptr(map)}
                    label={buffer.title()}
                    titled=true
                    provenance={props.provenance()}
                    place="Buffers"
                    bytes={BytesPlace::main(chosen)}
                    note={note(buffer)}
                    onlookup={bank_follower(&buffers, chosen, &navigator)}
                    {unnamed}
                    {panel}
                >
                    {buttons}
                </Layout>
            }
            {shader::bindings(props)}
            {shader::root_signature(detail)}
            {shader::uniforms(&module.uniforms)}
            {shader::spec_constants(&module.spec_constants)}
            {printf(detail)}
        </>
    }
}

/// A handler that switches to the buffer of the bank that a typed offset names.
fn bank_follower(buffers: &[&Buffer], chosen: usize, navigator: &Navigator) -> Callback<Place> {
    let banks: Vec<_> = buffers.iter().map(|buffer| buffer.bank()).collect();
    let navigator = navigator.clone();
    Callback::from(move |place: Place| {
        // Buffers in different spaces can have the same register.
        if place.bank.is_some()
            && banks.get(chosen) != Some(&place.bank)
            && let Some(index) = banks.iter().position(|bank| *bank == place.bank)
        {
            navigator.amend(&[(route::BUFFER, &index.to_string())]);
        }
    })
}

fn buffer_table(
    detail: &Detail,
    buffers: &[&Buffer],
    shown: usize,
    chosen: usize,
    navigator: &Navigator,
) -> Html {
    let has_bindings = buffers.iter().any(|buffer| buffer.binding.is_some());
    let has_capacities = buffers.iter().any(|buffer| buffer.capacity.is_some());
    let has_packing = buffers.iter().any(|buffer| !buffer.packing.is_empty());
    let mut headings = vec!["Buffer", "Kind"];
    if has_bindings {
        let has_registers = buffers.iter().any(|buffer| buffer.register_class.is_some());
        headings.extend(shader::place_headings(has_registers));
    }
    let last_heading = if has_capacities {
        "Capacity used"
    } else if has_packing {
        "Layout rules"
    } else {
        "Remarks"
    };
    headings.extend(["#Bytes", last_heading]);

    let choose = navigator.setter::<String>(route::BUFFER);
    let row = |(index, buffer): (usize, &&Buffer)| {
        let is_chosen = index == chosen;
        let is_unused = !buffer.is_used_by(detail.index) && detail.kernel.is_some();
        let onclick = choose.reform(move |_| index.to_string());
        html! {
            <tr class={classes!("choice", is_chosen.then_some("chosen"))} {onclick}>
                <td class="code">
                    <button aria-pressed={is_chosen.to_string()}>{buffer.title()}</button>
                </td>
                <td>
                    {buffer.kind_title()}
                    if buffer.writable == Some(true) {
                        <span class="quiet">{", writable"}</span>
                    }
                    if is_unused {
                        <span class="quiet">{", not used by this kernel"}</span>
                    }
                </td>
                if has_bindings {
                    {shader::place_cells(buffer.register_class, buffer.set, buffer.binding)}
                }
                <td class="number">
                    {buffer.size_is_minimum.then_some("≥ ")}
                    {buffer.size.map(grouped)}
                    if buffer.members.iter().any(is_tail) {
                        <span class="quiet">{" + runtime array"}</span>
                    }
                </td>
                if has_capacities {
                    {fullness_cell(buffer)}
                } else {
                    <td class="quiet">{buffer.packing.join(", ")}</td>
                }
            </tr>
        }
    };
    let rows = buffers.iter().enumerate().take(shown).map(row);
    titled_table("Buffers", &headings, rows)
}

/// What can be done with the module's buffers, if anything.
#[component]
fn BufferTools(props: &DetailTabProps) -> Html {
    let navigator = use_navigator();
    let actions = use_actions();
    let detail = &props.detail;
    let name = format!("{}.data.il", file_name(&detail.module));
    let save = save_module(actions, props, name, Rewrite::DataSections);
    let offers = |action| detail.module.actions.contains(&action);
    html! {
        if offers(Action::PlanBuffers) {
            <div class="toolbar">
                {amdil_planner_link(&navigator, detail, "Plan these buffers")}
                if offers(Action::WriteDataSections) {
                    <button class="button" onclick={save}>{"Save data sections"}</button>
                }
            </div>
        }
    }
}

fn note(buffer: &Buffer) -> Option<String> {
    let is_block = matches!(
        buffer.kind,
        BufferKind::Uniform | BufferKind::Storage | BufferKind::PushConstant
    );
    let mut sentences = Vec::from_iter(buffer.user_names.as_ref().map(|names| names.note.clone()));
    if let Some(range) = buffer.vulkan_push_range() {
        let size = range.end - range.start;
        sentences.push(format!(
            "Its range for vkCmdPushConstants has offset {} and size {size}.",
            range.start
        ));
    }
    if let Some(stride) = buffer.array_stride {
        sentences.push(format!(
            "As an array element, it has a stride of {stride} bytes."
        ));
    }
    if !buffer.packing.is_empty() && !buffer.members.is_empty() {
        sentences.push(format!(
            "Its offsets follow {}.",
            listed(&buffer.packing.iter().map(|rule| &**rule).collect_vec())
        ));
    } else if is_block && !buffer.members.is_empty() && buffer.register_class.is_none() {
        // A register's buffer lacks its rule only where the members are the user's.
        sentences.push("These offsets follow none of the standard layout rules.".into());
    }
    if buffer.specialized {
        let caveat =
            "The size depends on specialisation constants, and is shown at their defaults.";
        sentences.push(caveat.into());
    }
    if let Some(note) = buffer.note.as_deref() {
        sentences.push(note.into());
    }
    Some(sentences.join(" ")).filter(|note| !note.is_empty())
}

fn printf(detail: &Detail) -> Html {
    let rows = detail.module.printf.iter().map(|entry| {
        let sizes = entry.arg_sizes.iter().flatten().join(", ");
        let id = entry.hash.clone().or(entry.id.map(|id| id.to_string()));
        html! {
            <tr>
                {code_cell(id.as_deref())}
                {code_cell(Some(&format!("{:?}", entry.format)))}
                {code_cell(Some(&sizes))}
            </tr>
        }
    });
    titled_table("printf formats", &["ID", "Format", "Argument sizes"], rows)
}
