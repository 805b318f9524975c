//! The predicted payloads and, beside them, those that were built.

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::layout::ByteMap;
use crate::answers::predict::intel::{Order, Setup, Signature, UNCONFIRMED_CURBE, built, predict};
use crate::model::{Detail, Kernel};
use crate::text::counted;
use crate::ui::layout::Layout;
use crate::ui::state::Ptr;
use crate::ui::widgets::nothing;

/// The verdict lists the offsets of at most this many misplaced slots.
const NAMED_OFFSETS: usize = 8;

#[derive(Properties, PartialEq)]
pub struct OutcomeProps {
    pub signature: Ptr<Signature>,
    pub setup: Setup,
    pub built: Option<Ptr<Detail>>,
}

#[component]
pub fn Outcome(props: &OutcomeProps) -> Html {
    let OutcomeProps {
        signature,
        setup,
        built,
    } = props;
    let predicted = match predict(signature, setup) {
        Ok(kernel) => kernel,
        Err(error) => return nothing(format!("No prediction: {error}.")),
    };
    let built = built
        .as_ref()
        .and_then(|detail| Some((detail.module.target.as_deref(), detail.kernel.as_ref()?)));
    let built_side = built.map(|(target, kernel)| {
        let device = target.unwrap_or("an unknown device");
        side(format!("Built for {device}"), kernel, None)
    });
    html! {
        <>
            if setup.order == Order::Curbe {
                <p class="notice">{UNCONFIRMED_CURBE}</p>
            }
            if let Some((_, kernel)) = built {
                {verdict(kernel, &predicted)}
            }
            <div class="payload-sides">
                {side("Predicted".into(), &predicted, Some("predicted"))}
                {built_side}
            </div>
        </>
    }
}

fn verdict(built: &Kernel, predicted: &Kernel) -> Html {
    if built.resources.subgroup_size == Some(1) {
        let text =
            "This is an explicit SIMD (ESIMD) kernel, so the prediction does not apply to it.";
        return html! { <p class="notice">{text}</p> };
    }
    let all = counted(built::slots(built).len() as u64, "slot");
    let misplaced = built::misplaced(built, predicted);
    if misplaced.is_empty() {
        let text = format!("✓ The prediction agrees with the built kernel ({all} compared).");
        return html! { <p class="payload-verdict good">{text}</p> };
    }
    let count = misplaced.len();
    let offsets = misplaced
        .iter()
        .take(NAMED_OFFSETS)
        .map(|slot| format!("{:#x}", slot.offset))
        .join(", ");
    let end = if count > NAMED_OFFSETS { ", …" } else { "." };
    let text = format!(
        "The prediction differs from the built kernel in {count} of {all}, at {offsets}{end}"
    );
    html! { <p class="notice">{text}</p> }
}

fn side(title: String, kernel: &Kernel, badge: Option<&'static str>) -> Html {
    let note = kernel
        .payload
        .as_ref()
        .and_then(|payload| payload.note.as_deref())
        .map(String::from);
    html! {
        <div>
            <Layout
                map={Ptr::new(ByteMap::of_arguments(kernel))}
                label={title.clone()}
                titled=true
                {badge}
                {note}
            />
            if let Some(payload) = &kernel.thread_payload {
                <Layout
                    map={Ptr::new(ByteMap::of_payload(payload, &kernel.args))}
                    label={format!("{title}, per-thread data")}
                    titled=true
                    {badge}
                />
            }
        </div>
    }
}
