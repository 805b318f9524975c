//! The view without a file: what kernscope is, where to drop one, and the questions that it
//! answers.

use yew::prelude::*;

use super::samples::{QUESTIONS, Question, Sample, VENDORS, VendorSamples};
use super::state::{Actions, use_actions};
use super::widgets::PickButton;
use crate::web::address;

const WHAT_IT_SHOWS: &str =
    "See each kernel’s argument layout, its constant buffers, and the GPUs that it runs on.";
const PRIVACY: &str = "Nothing leaves your machine: files are read in this tab, even gigabytes.";
const CONTAINERS: &str = "It finds them inside Linux and Windows programs and libraries, static \
    archives, wheels, zip and tar files.";

#[component]
pub fn Start() -> Html {
    let actions = use_actions();
    html! {
        <div class="start">
            <div class="drop-zone" hidden={address::is_remote()}>
                <h2>{"Drop a GPU binary, a library or a folder"}</h2>
                <p>{WHAT_IT_SHOWS}</p>
                <PickButton label="Choose files" class="primary" onpick={actions.open.clone()} />
                <p class="quiet">{PRIVACY}</p>
            </div>
            <div class="questions" role="group" aria-label="Questions, with samples">
                {for QUESTIONS.iter().map(|question| question_card(question, &actions))}
            </div>
            <div class="vendors">
                <h3>{"What it reads"}</h3>
                {for VENDORS.iter().map(|vendor| vendor_row(vendor, &actions))}
                <p class="quiet">{CONTAINERS}</p>
            </div>
        </div>
    }
}

fn question_card(question: &'static Question, actions: &Actions) -> Html {
    let sample = &question.sample;
    html! {
        <button onclick={actions.open_sample.reform(move |_| sample)}>
            <strong>{sample.title}</strong>
            <span class="quiet">{question.what_to_do}</span>
            <span class="onward">{"See it on a sample"}</span>
        </button>
    }
}

fn vendor_row(vendor: &'static VendorSamples, actions: &Actions) -> Html {
    let button = |sample: &'static Sample| {
        let title = format!("Open the sample {}", sample.file);
        let onclick = actions.open_sample.reform(move |_| sample);
        html! { <button class="link" {title} {onclick}>{sample.title}</button> }
    };
    html! {
        <section>
            <strong>{vendor.name}</strong>
            <span class="quiet">{vendor.file_kinds}</span>
            <span role="group" aria-label={format!("{} samples", vendor.name)}>
                {for vendor.samples.iter().map(button)}
            </span>
        </section>
    }
}
