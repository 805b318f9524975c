//! "What each architecture can do": the choice of vendor, above that vendor's tables.

use yew::prelude::*;

use super::direct3d::Direct3D;
use super::matrix::{COLUMNS, vendor_matrix};
use super::parts::file_gpus;
use super::spirv::Spirv;
use super::will_it_run::use_named_table_gpu;
use crate::arch::gpu::{Gpu, Vendor};
use crate::arch::matrix::Matrix;
use crate::model::Module;
use crate::ui::route::{Route, use_navigator};
use crate::ui::state::{OpenDocument, OptionalDocumentProps};

/// The route's keys for the chosen vendor and for the text that filters the rows.
const VENDOR: &str = "vendor";
const FILTER: &str = "capability";
/// These are offered beside the vendors.
const SPIRV: &str = "SPIR-V";
const DIRECT3D: &str = "Direct3D";

#[component]
pub fn Architectures(OptionalDocumentProps { open }: &OptionalDocumentProps) -> Html {
    let navigator = use_navigator();
    let in_file = use_memo(open.clone(), |open| match open {
        Some(open) => file_gpus(&open.session().catalog),
        None => Vec::new(),
    });
    let with = |test: fn(&Module) -> bool| open.clone().filter(|open| has_module(open, test));
    let with_spirv = with(|module| module.spirv_version.is_some());
    let with_direct3d = with(|module| !module.device_needs.is_empty());
    let file_vendor = match in_file.first() {
        Some(gpu) => Some(gpu.vendor.word()),
        None if with_spirv.is_some() => Some(SPIRV),
        None => with_direct3d.is_some().then_some(DIRECT3D),
    };
    let named_gpu = use_named_table_gpu();
    let chosen = chosen_vendor(&navigator, named_gpu, file_vendor);

    let mut own_targets: Vec<_> = in_file
        .iter()
        .filter(|gpu| gpu.vendor.word() == chosen)
        .map(|gpu| gpu.target.as_str())
        .collect();
    // The GPU that the user has named stands beside the file's own targets.
    if let Some(gpu) = named_gpu
        && open.is_some()
        && gpu.vendor.word() == chosen
    {
        own_targets.push(gpu.target.as_str());
    }

    let vendor_button = |word: &'static str| {
        let navigator = navigator.clone();
        let onclick = move |_| navigator.go(&[(VENDOR, word), (COLUMNS, "")]);
        html! {
            <button class="button" aria-pressed={(word == chosen).to_string()} {onclick}>
                {word}
            </button>
        }
    };
    let filter = navigator.get(FILTER).to_owned();
    html! {
        <section class="architectures" aria-label="What each architecture can do">
            <div class="toolbar">
                <h3>{"What each architecture can do"}</h3>
                <div class="choices" role="group" aria-label="Vendor">
                    {for vendor_words().map(vendor_button)}
                </div>
                <input
                    class="push"
                    aria-label="Filter capabilities"
                    placeholder="Filter capabilities"
                    value={filter.clone()}
                    oninput={navigator.text_setter(FILTER)}
                />
            </div>
            if let Some(vendor) = Vendor::from_word(chosen) {
                {vendor_matrix(Matrix::of(vendor), &own_targets, &filter, &navigator)}
            } else if chosen == DIRECT3D {
                <Direct3D open={with_direct3d} {filter} />
            } else {
                <Spirv open={with_spirv} {filter} />
            }
        </section>
    }
}

fn vendor_words() -> impl Iterator<Item = &'static str> {
    Vendor::ALL
        .iter()
        .map(|vendor| vendor.word())
        .chain([SPIRV, DIRECT3D])
}

/// The vendor that the user has chosen, or else that of the picked columns, of the named GPU or of
/// the file.
fn chosen_vendor(
    route: &Route,
    named_gpu: Option<&Gpu>,
    file_vendor: Option<&'static str>,
) -> &'static str {
    if let Some(word) = vendor_words().find(|word| *word == route.get(VENDOR)) {
        return word;
    }
    if let Some(gpu) = route.get(COLUMNS).split(',').find_map(Gpu::named) {
        return gpu.vendor.word();
    }
    match named_gpu {
        Some(gpu) if !matches!(file_vendor, Some(SPIRV | DIRECT3D)) => gpu.vendor.word(),
        _ => file_vendor.unwrap_or(Vendor::Amd.word()),
    }
}

fn has_module(open: &OpenDocument, test: fn(&Module) -> bool) -> bool {
    let session = open.session();
    let modules = session.catalog.modules();
    modules.iter().any(|entry| test(&entry.module))
}
