//! SPIR-V's versions, capabilities and extensions with what enables them, and the input's sizes
//! beside Vulkan's minimums.

use yew::prelude::*;

use super::parts::has_words;
use crate::answers::catalog::requirements::{Requirement, requirements};
use crate::answers::catalog::{Catalog, KernelId, Subset};
use crate::answers::portability::{GUARANTEES, Guarantee};
use crate::arch::spirv::Api;
use crate::text::{counted, grouped};
use crate::ui::route::{Route, use_navigator};
use crate::ui::state::OpenDocument;
use crate::ui::table_links::{count_link, kernel_link};
use crate::ui::widgets::{code_cell, number_cell, titled_table, use_paging};

const LINES_AT_ONCE: usize = 400;

#[derive(Properties, PartialEq)]
pub struct SpirvProps {
    /// Without one, everything that the specifications list is shown.
    pub open: Option<OpenDocument>,
    pub filter: String,
}

#[component]
pub fn Spirv(SpirvProps { open, filter }: &SpirvProps) -> Html {
    let needed = use_memo(open.clone(), |open| {
        open.as_ref()
            .map(|open| requirements(&open.session().catalog))
    });
    let matches = |(_, requirement): &(usize, &Requirement)| {
        let choices = requirement.api.choices(&requirement.name).join(" ");
        requirement.query.is_none() && has_words(&format!("{} {choices}", requirement.name), filter)
    };
    let needed: Vec<_> = needed
        .iter()
        .flatten()
        .enumerate()
        .filter(matches)
        .collect();
    let (shown, more) = use_paging(needed.len(), LINES_AT_ONCE);
    let route = use_navigator();
    let Some(open) = open else {
        return reference(filter);
    };
    let session = open.session();
    let catalog = &session.catalog;
    let limits = GUARANTEES
        .iter()
        .enumerate()
        .filter_map(|(index, guarantee)| guarantee_row(index, guarantee, catalog, &route));
    let limit_headings = [
        "Amount",
        "Limit",
        "#Largest here",
        "#Guaranteed",
        "#From Vulkan 1.4",
        "Above the guarantee",
    ];
    let headings = [
        "Declares",
        "API",
        "Needs one of",
        "#Modules",
        "Entry points that then need it",
    ];
    let rows = needed[..shown]
        .iter()
        .map(|&(index, requirement)| requirement_row(index, requirement, catalog, &route));
    html! {
        <div class="page spirv">
            {titled_table("Against Vulkan's minimums", &limit_headings, limits)}
            {titled_table("What the modules declare", &headings, rows)}
            {more}
        </div>
    }
}

/// Everything that the specifications list, for when no SPIR-V is open.
fn reference(filter: &str) -> Html {
    let only_opencl = Api::OpenCl
        .names()
        .filter(|name| Api::Vulkan.choices(name).is_empty());
    let matches = |&name: &&str| {
        let mut words = vec![name.to_owned()];
        words.extend(Api::Vulkan.choices(name));
        words.extend(Api::OpenCl.choices(name));
        has_words(&words.join(" "), filter)
    };
    let names = Api::Vulkan.names().chain(only_opencl).filter(matches);
    let rows = names.map(|name| {
        html! {
            <tr>
                {name_cell(name)}
                for api in [Api::Vulkan, Api::OpenCl] {
                    {choices_cell(api, name)}
                }
            </tr>
        }
    });
    let title = "What enables each version, capability and extension";
    let headings = ["Declares", "Vulkan needs one of", "OpenCL needs one of"];
    html! { <div class="page spirv">{titled_table(title, &headings, rows)}</div> }
}

fn name_cell(name: &str) -> Html {
    let is_version = name.contains('.');
    let prefix = if is_version { "SPIR-V " } else { "" };
    code_cell(Some(&format!("{prefix}{name}")))
}

fn choices_cell(api: Api, name: &str) -> Html {
    let choices = api.choices(name);
    html! {
        <td>
            if api == Api::OpenGl {
                <span class="quiet">{"not checked"}</span>
            } else if choices.is_empty() {
                <span class="quiet">{"not listed"}</span>
            }
            for choice in choices {
                <div>{choice}</div>
            }
        </td>
    }
}

/// `index` is its place among all the input's requirements.
fn requirement_row(
    index: usize,
    requirement: &Requirement,
    catalog: &Catalog,
    route: &Route,
) -> Html {
    let Requirement {
        name, api, modules, ..
    } = requirement;
    let kernels = requirement.kernels(catalog);
    html! {
        <tr>
            {name_cell(name)}
            <td>{api.word()}</td>
            {choices_cell(*api, name)}
            {number_cell(Some(modules.len() as u64))}
            {entry_points_cell(&kernels, Subset::Requirement(index), catalog, route)}
        </tr>
    }
}

fn guarantee_row(
    index: usize,
    guarantee: &Guarantee,
    catalog: &Catalog,
    route: &Route,
) -> Option<Html> {
    let largest = guarantee.uses(catalog).map(|(_, amount)| amount).max()?;
    let kernels = guarantee.exceeded_by(catalog);
    Some(html! {
        <tr>
            <td>{guarantee.title}</td>
            {code_cell(Some(guarantee.name))}
            <td class={classes!("number", (largest > guarantee.minimum).then_some("costly"))}>
                {grouped(largest)}
            </td>
            {number_cell(Some(guarantee.minimum))}
            {number_cell(Some(guarantee.minimum_from_1_4))}
            {entry_points_cell(&kernels, Subset::OverGuarantee(index), catalog, route)}
        </tr>
    })
}

/// `kernels` are those of the subset.
pub(super) fn entry_points_cell(
    kernels: &[KernelId],
    subset: Subset,
    catalog: &Catalog,
    route: &Route,
) -> Html {
    let content = match kernels {
        [] => html! { <span class="quiet">{"none"}</span> },
        &[only] => kernel_link(catalog, only, route),
        several => {
            let count = counted(several.len() as u64, "entry point");
            count_link(count, &route.table_of(catalog, &[subset]))
        }
    };
    html! { <td>{content}</td> }
}
