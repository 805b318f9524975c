//! The field in which the user names a GPU.

use yew::prelude::*;

use crate::answers::vulkan::Profile;
use crate::arch::device::{Device, UnknownName, known_names};
use crate::ui::described_gpu::VulkanDevice;
use crate::ui::hooks::typed;
use crate::ui::route::{self, Navigator, use_navigator};
use crate::ui::state::{Actions, use_actions};
use crate::web::blob_of_bytes;
use crate::web::input::PickedInput;

/// How many products the description of the named GPU lists.
const NAMED_PRODUCTS: usize = 3;
/// Longer text is a listing.
const LONGEST_NAME: usize = 80;
/// Short enough for a phone.
const EXAMPLES: &str = "A GPU, such as RTX 4090 or gfx942";
const OTHER_WAYS: &str =
    "You can also paste the output of nvidia-smi or rocminfo, or drop vulkaninfo’s JSON.";

#[derive(Properties, PartialEq)]
pub struct GpuFieldProps {
    /// What the text in the field means. `None` if there is none.
    pub named: Option<Result<Device, UnknownName>>,
    pub vulkan: VulkanDevice,
    pub has_input: bool,
}

#[component]
pub fn GpuField(props: &GpuFieldProps) -> Html {
    let navigator = use_navigator();
    let actions = use_actions();
    let options = use_memo((), |()| {
        let option = |value| html! { <option {value} /> };
        known_names().into_iter().map(option).collect::<Html>()
    });
    let field = match &props.vulkan.profile {
        Some(profile) => html! {
            <>
                <strong>{"Will it run on"}</strong>
                <span class="chip code">{profile.device_name()}</span>
                <button class="link" onclick={props.vulkan.onremove.reform(drop)}>
                    {"Choose another GPU"}
                </button>
            </>
        },
        None => html! {
            <>
                <label for="gpu"><strong>{"Will it run on"}</strong></label>
                <input
                    id="gpu"
                    list="gpu-names"
                    placeholder={EXAMPLES}
                    autocomplete="off"
                    spellcheck="false"
                    value={navigator.get(route::GPU).to_owned()}
                    oninput={input_handler(navigator.clone(), actions)}
                />
                <datalist id="gpu-names">{(*options).clone()}</datalist>
                if let Some(named) = &props.named {
                    {meaning(named, &navigator)}
                } else {
                    <span class="quiet">{OTHER_WAYS}</span>
                }
            </>
        },
    };
    html! {
        <div class="toolbar">
            {field}
            if !props.has_input {
                <span class="quiet push">
                    {"Drop a file to see whether it is built for that GPU."}
                </span>
            }
        </div>
    }
}

fn input_handler(navigator: Navigator, actions: Actions) -> Callback<InputEvent> {
    Callback::from(move |event: InputEvent| {
        let mut text = typed(&event);
        if Profile::is_profile(text.as_bytes()) {
            return actions.open_later(async move {
                let name = String::from("the pasted text");
                let file = blob_of_bytes(text.as_bytes())?;
                Ok(Some(PickedInput::lone(name, file)))
            });
        }
        // The address can be shared, and a listing holds serial numbers and names of programs.
        if text.len() > LONGEST_NAME
            && let Ok(device) = Device::named(&text)
        {
            text = device.to_string();
        }
        navigator.amend(&[(route::GPU, &text)]);
    })
}

fn meaning(named: &Result<Device, UnknownName>, navigator: &Navigator) -> Html {
    let offer = |&name: &&'static str| {
        let onclick = navigator.setter(route::GPU).reform(move |_| name);
        html! { <button class="link" {onclick}>{name}</button> }
    };
    match named {
        Ok(device) => html! {
            <>
                <span class="code">{device.to_string()}</span>
                <span class="quiet">{device.gpu.map(|gpu| gpu.description(NAMED_PRODUCTS))}</span>
                <button class="link" onclick={navigator.setter(route::GPU).reform(|_| "")}>
                    {"All GPUs"}
                </button>
            </>
        },
        Err(unknown) => html! {
            <>
                <span class="quiet">{&unknown.problem}</span>
                {for unknown.nearest.iter().map(offer)}
            </>
        },
    }
}
