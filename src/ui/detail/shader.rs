//! The tables that shaders add: bindings, uniforms, specialisation constants, and stage inputs and
//! outputs.

use yew::prelude::*;

use crate::arch::spirv::is_for_opengl;
use crate::model::{SpecConstant, StageVariable, Uniform};
use crate::text::grouped;
use crate::ui::selection::DetailTabProps;
use crate::ui::widgets::{code_cell, number_cell, titled_table};

/// With more entry points, the map has a column for the chosen one alone.
const MOST_ENTRY_POINTS: usize = 12;

/// The map of descriptor sets: a row for each binding, and a column for each entry point.
pub fn bindings(props: &DetailTabProps) -> Html {
    let DetailTabProps {
        document,
        selection,
        detail,
        ..
    } = props;
    let session = document.session();
    let kernels = session.catalog.modules()[selection.module].kernels.clone();
    let is_shown =
        |&(index, _): &(usize, usize)| kernels.len() <= MOST_ENTRY_POINTS || index == detail.index;
    let entry_points: Vec<_> = kernels.clone().enumerate().filter(is_shown).collect();
    let title = |&(_, kernel): &(usize, usize)| {
        let row = &session.catalog.kernels()[kernel].row;
        let stage = row.stage.as_deref().unwrap_or_default();
        let name = session.catalog.name_of(kernel).short();
        format!("Used by {name} ({stage})")
    };
    let titles: Vec<_> = entry_points.iter().map(title).collect();
    let headings = ["#Set", "#Binding", "Name", "Kind", "Type", "#Count"]
        .into_iter()
        .chain(titles.iter().map(String::as_str));

    let mut bindings: Vec<_> = detail.module.bindings.iter().collect();
    bindings.sort_by_key(|binding| (binding.set, binding.binding));
    let rows = bindings.into_iter().map(|binding| {
        let count = binding.count.map_or("set at run time".into(), grouped);
        html! {
            <tr>
                {number_cell(Some(binding.set))}
                {number_cell(Some(binding.binding))}
                {code_cell(binding.name.as_deref())}
                <td>{binding.description()}</td>
                {code_cell(binding.type_name.as_deref())}
                <td class="number">
                    {count}
                    if binding.specialized {
                        {", unless specialised"}
                    }
                </td>
                for (index, _) in &entry_points {
                    if binding.used_by.contains(index) {
                        <td class="good">{"✓ used"}</td>
                    } else {
                        <td class="quiet">{"–"}</td>
                    }
                }
            </tr>
        }
    });
    let title = if is_for_opengl(&detail.module) {
        "OpenGL bindings"
    } else {
        "Descriptor sets"
    };
    titled_table(title, &headings.collect::<Vec<_>>(), rows)
}

pub fn uniforms(uniforms: &[Uniform]) -> Html {
    let rows = uniforms.iter().map(|uniform| {
        html! {
            <tr>
                {number_cell(uniform.location)}
                {code_cell(uniform.name.as_deref())}
                {code_cell(uniform.type_name.as_deref())}
            </tr>
        }
    });
    titled_table("OpenGL uniforms", &["#Location", "Name", "Type"], rows)
}

pub fn spec_constants(constants: &[SpecConstant]) -> Html {
    let rows = constants.iter().map(|constant| {
        let SpecConstant {
            id,
            name,
            type_name,
            default,
        } = constant;
        let default = match default.as_str() {
            Some(text) => text.to_owned(),
            None => default.to_string(),
        };
        html! {
            <tr>
                {number_cell(Some(*id))}
                {code_cell(name.as_deref())}
                {code_cell(type_name.as_deref())}
                {code_cell(Some(&default))}
            </tr>
        }
    });
    titled_table(
        "Specialisation constants",
        &["#SpecId", "Name", "Type", "Default"],
        rows,
    )
}

pub fn interface(title: &str, variables: &[StageVariable]) -> Html {
    let rows = variables.iter().map(|variable| {
        html! {
            <tr>
                {number_cell(variable.location)}
                {number_cell(variable.component)}
                {code_cell(variable.name.as_deref())}
                {code_cell(variable.type_name.as_deref())}
                {code_cell(variable.built_in.as_deref())}
            </tr>
        }
    });
    titled_table(
        title,
        &["#Location", "#Component", "Name", "Type", "Built-in"],
        rows,
    )
}
