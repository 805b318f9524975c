//! The Arguments tab: which byte is what.

use yew::prelude::*;

use super::host_struct::{HostTools, use_host_struct};
use super::shader;
use crate::answers::block::Block;
use crate::answers::layout::ByteMap;
use crate::model::{Kernel, Payload};
use crate::ui::layout::{BytesPlace, Layout};
use crate::ui::planners::links::intel_planner_link;
use crate::ui::route::{self, Route, use_navigator};
use crate::ui::selection::DetailTabProps;
use crate::ui::state::Ptr;
use crate::ui::widgets::{code_cell, nothing, number_cell, titled_table};

const DRIVER_PLACES: &str = "The file records no offsets, because the driver places the arguments. \
    Each one is drawn by itself, from offset 0.";

#[component]
pub fn Arguments(props: &DetailTabProps) -> Html {
    let navigator = use_navigator();
    let HostTools {
        buttons,
        panel,
        named,
    } = use_host_struct(
        &props.detail,
        0,
        || {
            props
                .detail
                .kernel
                .iter()
                .flat_map(Block::of_kernel)
                .collect()
        },
        |named| named.kernel.as_ref()?.user_names.as_deref(),
    );
    let maps = use_memo(named.clone(), |detail| {
        let kernel = detail.kernel.as_ref()?;
        let per_thread = kernel
            .thread_payload
            .as_ref()
            .map(|payload| Ptr::new(ByteMap::of_payload(payload, &kernel.args)));
        Some((Ptr::new(ByteMap::of_arguments(kernel)), per_thread))
    });
    let (Some(kernel), Some((map, per_thread))) = (&named.kernel, &*maps) else {
        return nothing("This module has no kernels, and so it has no arguments.");
    };
    let is_predicted = kernel
        .payload
        .as_ref()
        .is_some_and(|payload| payload.predicted);
    let third_signature = match kernel.stage.as_deref() {
        Some("mesh") => "Outputs of each primitive",
        _ => "Patch constants",
    };
    let is_shader = kernel
        .stage
        .as_deref()
        .is_some_and(|stage| stage != "kernel");
    let own = props.detail.clone();
    let unnamed = kernel.user_names.is_some().then(|| {
        Callback::from(move |()| {
            let kernel = own.kernel.as_ref();
            let map = kernel.map(ByteMap::of_arguments).unwrap_or_default();
            (map, kernel.and_then(note_with_code))
        })
    });
    html! {
        <>
            if !map.fields.is_empty() {
                <Layout
                    map={map.clone()}
                    provenance={props.provenance()}
                    label="Arguments"
                    bytes={BytesPlace::main(0)}
                    note={note_with_code(kernel)}
                    {unnamed}
                    {panel}
                    badge={is_predicted.then_some("predicted")}
                >
                    {intel_planner_link(&navigator, props)}
                    {buttons}
                </Layout>
            } else if kernel.args_unread {
                {nothing("kernscope does not read the arguments of kernels in this format.")}
            } else if is_shader {
                {nothing(see_buffers(&navigator))}
            } else {
                {nothing("This kernel takes no arguments.")}
            }
            if let Some(map) = per_thread {
                <h3 class="block">{"Per-thread data"}</h3>
                <Layout
                    map={map.clone()}
                    provenance={props.provenance()}
                    label="Per-thread data"
                    bytes={BytesPlace::default()}
                    note={kernel.thread_payload.as_ref().and_then(payload_note)}
                />
            }
            {user_data(kernel)}
            {shader::interface("Inputs", &kernel.inputs)}
            {shader::interface("Outputs", &kernel.outputs)}
            {shader::interface(third_signature, &kernel.patch_constants)}
        </>
    }
}

fn see_buffers(route: &Route) -> Html {
    let href = route.with(&[(route::TAB, "buffers")]).href();
    html! {
        <>
            {"Shaders take no arguments: see "}
            <a {href}>{"Buffers"}</a>
            {"."}
        </>
    }
}

fn payload_note(payload: &Payload) -> Option<String> {
    payload.note.as_deref().map(Into::into)
}

/// Says too which names are the user's, and why no bytes are marked as read, if that is so.
fn note_with_code(kernel: &Kernel) -> Option<String> {
    let unread = kernel.code_unread.as_deref().map(String::from);
    let names = kernel.user_names.as_ref().map(|names| names.note.clone());
    let sentences = [names, note(kernel), unread].into_iter().flatten();
    sentences.reduce(|text, next| format!("{text} {next}"))
}

fn note(kernel: &Kernel) -> Option<String> {
    match &kernel.payload {
        Some(payload) if !payload.slots.is_empty() || kernel.args.is_empty() => {
            payload_note(payload)
        }
        _ if kernel.args.iter().any(|arg| arg.mapping.is_some()) => Some(
            "These arguments reach the shader through bindings and push constants: see Buffers."
                .into(),
        ),
        _ => Some(DRIVER_PLACES.into()),
    }
}

fn user_data(kernel: &Kernel) -> Html {
    let rows = kernel.user_data.iter().map(|data| {
        let content = data.entry.map(|entry| format!("entry {entry}"));
        html! {
            <tr>
                {number_cell(Some(data.register))}
                {code_cell(content.as_deref().or(data.special.as_deref()))}
                <td class="quiet">{data.note.as_deref()}</td>
            </tr>
        }
    });
    titled_table("User data", &["#Register", "Holds", "Meaning"], rows)
}
