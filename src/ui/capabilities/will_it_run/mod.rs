//! "Will it run?": the verdict for the user's GPU or, until one is named, for each generation.

mod field;
mod generations;
mod libraries;

use std::rc::Rc;

use yew::prelude::*;

use self::field::GpuField;
use self::generations::Generations;
use self::libraries::Libraries;
use super::parts::{verdict_class, with_code};
use crate::answers::catalog::runs_on::{Answer, AskedGpu};
use crate::arch::device::{Device, UnknownName};
use crate::arch::gpu::Gpu;
use crate::ui::described_gpu::VulkanDevice;
use crate::ui::route::{self, use_navigator};
use crate::ui::state::{OpenDocument, OptionalDocumentProps, Ptr};

const COUNT_MEANING: &str = "Here a kernel counts once for each source file that it was compiled in, \
    since the driver chooses a build for each.";

/// Without an input, the field only tells what a name means.
#[component]
pub fn WillItRun(OptionalDocumentProps { open }: &OptionalDocumentProps) -> Html {
    let vulkan: VulkanDevice = use_context().expect("the root provides it");
    let named = use_named_gpu();
    let answer = use_verdict(open.clone());
    let result = match (open, &answer) {
        (Some(open), Some(answer)) => html! {
            <>
                {headline(answer, open)}
                <Libraries
                    key={answer.gpu.to_string()}
                    open={open.clone()}
                    answer={answer.clone()}
                />
            </>
        },
        (Some(open), None) => html! { <Generations open={open.clone()} /> },
        (None, _) => Html::default(),
    };
    html! {
        <section class="will-it-run" aria-label="Will it run">
            <GpuField named={(*named).clone()} {vulkan} has_input={open.is_some()} />
            {result}
        </section>
    }
}

/// What the name in the route means, if there is one.
#[hook]
fn use_named_gpu() -> Rc<Option<Result<Device, UnknownName>>> {
    let name = use_navigator().get(route::GPU).to_owned();
    use_memo(name, |name| {
        (!name.trim().is_empty()).then(|| Device::named(name))
    })
}

/// The named GPU's line in the tables.
#[hook]
pub fn use_named_table_gpu() -> Option<&'static Gpu> {
    let named = use_named_gpu();
    Option::as_ref(&named)?.as_ref().ok()?.gpu
}

/// The input's verdict for the user's GPU. `None` without an input or a GPU.
#[hook]
pub fn use_verdict(open: Option<OpenDocument>) -> Option<Ptr<Answer>> {
    let profile = use_context().and_then(|vulkan: VulkanDevice| vulkan.profile);
    let named = use_named_gpu();
    let answer = use_memo((open, named, profile), |(open, named, profile)| {
        let session = open.as_ref()?.session();
        let gpu = match profile {
            Some(profile) => AskedGpu::of_profile(profile.clone()),
            None => Option::clone(named)?.ok()?.into(),
        };
        let answer = Answer::new(&session.catalog, gpu, session.is_partial());
        Some(Ptr::new(answer))
    });
    (*answer).clone()
}

fn headline(answer: &Answer, open: &OpenDocument) -> Html {
    let catalog = &open.session().catalog;
    let headline = answer.headline(catalog);
    html! {
        <div class={classes!("answer", verdict_class(answer.verdict))} aria-live="polite">
            <p title={COUNT_MEANING}><strong>{answer.verdict.sign()}{" "}{headline}</strong></p>
            for note in answer.notes(catalog) {
                <p>{with_code(&note)}</p>
            }
        </div>
    }
}
