//! The kernel's name, its targets, and anything about it that should not wait for a tab.

use itertools::Itertools;
use yew::prelude::*;

use super::findings::KernelFindings;
use super::save::save_module;
use super::uses::UsesLineUnderName;
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::naming::without_namespaces;
use crate::answers::workgroup::WorkgroupSize;
use crate::arch::catalyst_devices;
use crate::arch::gpu::{Gpu, table_order};
use crate::export::file_name::file_name;
use crate::format::rewrite::Rewrite;
use crate::model::demangle::Demangled;
use crate::model::{Action, Detail, NameOrigin};
use crate::ui::name::marked_name;
use crate::ui::route::{Route, use_navigator};
use crate::ui::selection::{DetailTabProps, Selection};
use crate::ui::state::use_actions;
use crate::ui::table_links::{PREFERRED, TARGET};
use crate::ui::widgets::CopyButton;

/// How many products the description of the module's GPU lists.
const NAMED_PRODUCTS: usize = 2;

#[component]
pub fn Heading(props: &DetailTabProps) -> Html {
    let DetailTabProps {
        document,
        selection,
        detail,
        ..
    } = props;
    let navigator = use_navigator();
    let actions = use_actions();
    let is_name_whole = use_state(|| false);
    let session = document.session();
    let catalog = &session.catalog;
    let builds = selection.builds.iter().sorted_by_key(|&&build| {
        let variant = catalog.variant_of(build);
        variant.map(|variant| (table_order(&variant.target), variant))
    });
    let chip = |&build: &KernelId| target_chip(catalog, selection, build, &navigator);
    let repair = detail.module.actions.contains(&Action::Repair).then(|| {
        let name = format!("repaired-{}", file_name(&detail.module));
        let onclick = save_module(actions, props, name, Rewrite::Repair);
        html! { <button class="button" {onclick}>{"Save repaired module"}</button> }
    });
    let stage = detail
        .kernel
        .as_ref()
        .and_then(|kernel| kernel.stage.as_deref());
    html! {
        <div class="heading">
            if let Some(kernel) = selection.kernel {
                {title(catalog, kernel, is_name_whole)}
            } else {
                <h2>
                    {"A module without kernels "}
                    <span class="quiet">{catalog.modules()[selection.module].place()}</span>
                </h2>
            }
            <div class="chips">
                {for builds.filter_map(chip)}
                if let (Some(profile), None) = (&detail.module.target, detail.module.build_target()) {
                    <span class="chip">{profile.as_str()}</span>
                }
                if let Some(stage) = stage {
                    <span class="chip">{stage}</span>
                }
                <span class="quiet">{summary(detail)}</span>
            </div>
            <UsesLineUnderName ..props.clone() />
            <KernelFindings ..props.clone() />
            if let Some(repair) = repair {
                <div>{repair}</div>
            }
        </div>
    }
}

/// The name, and the button that shows it as the compiler and the linker spell it.
fn title(catalog: &Catalog, kernel: KernelId, is_whole: UseStateHandle<bool>) -> Html {
    let name = catalog.name_of(kernel);
    let is_titled_by_place = catalog.title_of(kernel) != name.short();
    let aside = match catalog.module_of(kernel).place() {
        Some(_) if is_titled_by_place => name.short(),
        Some(place) => place,
        None => &catalog.label_of(kernel).place,
    };
    // The place can be a host's symbol for the module.
    let symbol = Demangled::of(aside).map(|symbol| without_namespaces(symbol.short()));
    let aside = symbol.as_deref().unwrap_or(aside);
    let spelling = |what: &str, text: &str| {
        let copied = text.to_owned();
        html! {
            <div class="full-name">
                <p class="code">{text}</p>
                <CopyButton label={format!("Copy {what}")} text={move |()| Ok(copied.clone())} />
            </div>
        }
    };
    let is_shown = *is_whole;
    let onclick = move |_| is_whole.set(!is_shown);
    html! {
        <>
            <div class="title">
                <h2>
                    {marked_name(catalog, kernel)}
                    if !aside.is_empty() {
                        <span class="quiet">{" "}{aside}</span>
                    }
                </h2>
                if name.demangled.is_some() {
                    <button class="link" aria-expanded={is_shown.to_string()} {onclick}>
                        {"Full name"}
                    </button>
                }
            </div>
            if let Some(demangled) = name.demangled.as_ref().filter(|_| is_shown) {
                {spelling("signature", &demangled.signature)}
                {spelling("symbol", &name.mangled)}
            }
        </>
    }
}

/// A link to one of the kernel's builds. Its target then stays chosen for the next kernels.
fn target_chip(
    catalog: &Catalog,
    selection: &Selection,
    build: KernelId,
    route: &Route,
) -> Option<Html> {
    let target = catalog.variant_of(build)?.to_string();
    if selection.left_out.contains(&build) {
        let title = "The filter leaves this build out";
        return Some(
            html! { <a class="chip" role="link" aria-disabled="true" {title}>{target}</a> },
        );
    }
    let mut route = route
        .with_kernel(catalog, build)
        .with(&[(PREFERRED, &target)]);
    if !route.get(TARGET).is_empty() {
        route = route.with(&[(TARGET, &target)]);
    }
    let is_current = selection.kernel == Some(build);
    let differs = selection
        .kernel
        .is_some_and(|own| catalog.layouts_differ(&[own, build]));
    Some(html! {
        <a class="chip" href={route.href()} aria-current={is_current.to_string()}>
            {target}
            if catalog.kernels()[build].row.is_stub() {
                <span class="flag">{" stub"}</span>
            }
            if differs {
                <span class="flag" title="The argument layout differs here">{" ≠"}</span>
            }
        </a>
    })
}

fn summary(Detail { module, kernel, .. }: &Detail) -> String {
    let kernel = kernel.as_ref();
    let device = Gpu::of_module(module)
        .map(|gpu| gpu.description(NAMED_PRODUCTS))
        .filter(|text| !text.is_empty())
        .or_else(|| catalyst_devices::description(module.target.as_deref()?));
    let format = Some(module.format_with_version());
    let workgroup = kernel.and_then(|kernel| {
        let size = WorkgroupSize::of(kernel)?;
        let [x, y, z] = size.extent;
        let caveat = if size.is_specialized() {
            " unless specialised"
        } else {
            ""
        };
        Some(format!("workgroup {x} × {y} × {z}{caveat}"))
    });
    let unlinked = module
        .unlinked_copy
        .then(|| "an unlinked copy, which never runs".into());
    let names = kernel
        .and_then(|kernel| kernel.names_from)
        .map(|origin| match origin {
            NameOrigin::Dwarf => "names from DWARF".into(),
            NameOrigin::MangledName => "types from the mangled name".into(),
            NameOrigin::TritonIr => "arguments from Triton's IR".into(),
        });
    let parts = [device, format, workgroup, unlinked, names];
    parts.into_iter().flatten().join(" · ")
}
