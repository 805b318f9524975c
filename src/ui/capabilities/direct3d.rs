//! Direct3D's shader models and feature flags, each with the query that a device must pass.

use yew::prelude::*;

use super::parts::has_words;
use super::spirv::{SpirvProps, entry_points_cell};
use crate::answers::catalog::Subset;
use crate::answers::catalog::requirements::requirements;
use crate::arch::direct3d::FEATURES;
use crate::ui::route::use_navigator;
use crate::ui::widgets::{code_cell, number_cell, titled_table};

const QUERY: &str = "A device must have";
const NOTATION: &str = "OPTIONSn.X is the member X of D3D12_FEATURE_DATA_D3D12_OPTIONSn, which \
    CheckFeatureSupport fills.";

#[component]
pub fn Direct3D(SpirvProps { open, filter }: &SpirvProps) -> Html {
    let route = use_navigator();
    let is_wanted = |name: &str, query: &str| has_words(&format!("{name} {query}"), filter);
    let table = match open {
        Some(open) => {
            let session = open.session();
            let catalog = &session.catalog;
            let needed = requirements(catalog);
            let rows = needed.iter().enumerate().filter_map(|(index, need)| {
                let query = need.query.as_deref()?;
                let kernels = need.kernels(catalog);
                is_wanted(&need.name, query).then(|| {
                    html! {
                        <tr>
                            {code_cell(Some(&need.name))}
                            <td>{query}</td>
                            {number_cell(Some(need.modules.len() as u64))}
                            {entry_points_cell(&kernels, Subset::Requirement(index), catalog, &route)}
                        </tr>
                    }
                })
            });
            let headings = ["Needs", QUERY, "#Modules", "Entry points that then need it"];
            titled_table("What the shaders need", &headings, rows)
        }
        None => {
            let features = FEATURES.iter();
            let wanted = features.filter(|feature| is_wanted(feature.name, feature.query));
            let rows = wanted.map(|feature| {
                html! { <tr>{code_cell(Some(feature.name))}<td>{feature.query}</td></tr> }
            });
            titled_table("What a shader can need", &["Needs", QUERY], rows)
        }
    };
    html! { <div class="page spirv">{table}<p class="block quiet">{NOTATION}</p></div> }
}
