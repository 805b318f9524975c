//! The tables that shaders add: bindings, uniforms, specialisation constants, and stage inputs and
//! outputs.

use yew::prelude::*;

use crate::arch::spirv::is_for_opengl;
use crate::model::{Detail, DeviceNeed, RegisterClass, SpecConstant, StageVariable, Uniform};
use crate::text::{counted, grouped};
use crate::ui::selection::DetailTabProps;
use crate::ui::widgets::{code_cell, number_cell, titled_table};

/// With more entry points, the map has a column for the chosen one alone.
const MOST_ENTRY_POINTS: usize = 12;
/// Only a damaged or made-up root signature has more.
const MOST_ROOT_ENTRIES: usize = 1000;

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
    let module = &detail.module;
    let has_registers = module
        .bindings
        .iter()
        .any(|binding| binding.register_class.is_some());
    let has_types = !has_registers;
    let root = module.root_signature.as_deref();
    let stage = detail
        .kernel
        .as_ref()
        .and_then(|kernel| kernel.stage.as_deref());
    let headings = place_headings(has_registers)
        .into_iter()
        .chain(["Name", "Kind"])
        .chain(has_types.then_some("Type"))
        .chain(["#Count"])
        .chain(root.map(|_| "In the root signature"))
        .chain(titles.iter().map(String::as_str));

    let mut bindings: Vec<_> = detail.module.bindings.iter().collect();
    bindings.sort_by_key(|binding| (binding.register_class, binding.set, binding.binding));
    let rows = bindings.into_iter().map(|binding| {
        let count = binding.count.map_or("set at run time".into(), grouped);
        html! {
            <tr>
                {place_cells(binding.register_class, binding.set, binding.binding)}
                {code_cell(binding.name.as_deref())}
                <td>{binding.description()}</td>
                if has_types {
                    {code_cell(binding.type_name.as_deref())}
                }
                <td class="number">
                    {count}
                    if binding.specialized {
                        {", unless specialised"}
                    }
                </td>
                if let Some(root) = root {
                    if let Some(source) = root.source_of(binding, stage.unwrap_or_default()) {
                        <td>{source.to_string()}</td>
                    } else {
                        <td class="bad">{"✕ missing"}</td>
                    }
                }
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
    let title = if has_registers {
        "Registers"
    } else if is_for_opengl(&detail.module) {
        "OpenGL bindings"
    } else {
        "Descriptor sets"
    };
    titled_table(title, &headings.collect::<Vec<_>>(), rows)
}

/// The headings over [`place_cells`].
pub fn place_headings(has_registers: bool) -> [&'static str; 2] {
    match has_registers {
        true => ["#Space", "#Register"],
        false => ["#Set", "#Binding"],
    }
}

pub fn place_cells(class: Option<RegisterClass>, set: Option<u32>, binding: Option<u32>) -> Html {
    html! {
        <>
            {number_cell(set)}
            if let Some(class) = class {
                <td class="number">
                    {binding.map_or("unplaced".into(), |register| format!("{class}{register}"))}
                </td>
            } else {
                {number_cell(binding)}
            }
        </>
    }
}

/// Each run of registers that the root signature fills, and what the shader binds there.
pub fn root_signature(Detail { module, kernel, .. }: &Detail) -> Option<Html> {
    let root = module.root_signature.as_deref()?;
    let stage = kernel.as_ref().and_then(|kernel| kernel.stage.as_deref());
    let rows = root.entries().take(MOST_ROOT_ENTRIES).map(|entry| {
        let is_visible = stage.is_some_and(|stage| root.is_visible(&entry, stage));
        let bound = module.bindings.iter().filter_map(|binding| {
            let point = binding
                .point()
                .filter(|&point| is_visible && entry.holds(point))?;
            Some(binding.name.clone().unwrap_or_else(|| point.short()))
        });
        let bound = bound.collect::<Vec<_>>().join(", ");
        html! {
            <tr>
                <td>{entry.source.to_string()}</td>
                {code_cell(Some(&entry.registers()))}
                <td>{entry.visibility}</td>
                if stage.is_some() && bound.is_empty() {
                    <td class="quiet">{"nothing"}</td>
                } else if stage.is_some() {
                    {code_cell(Some(&bound))}
                }
            </tr>
        }
    });
    let mut headings = vec!["Entry", "Registers", "Visible to"];
    headings.extend(stage.map(|_| "This shader binds"));
    let left_out = root.entries().skip(MOST_ROOT_ENTRIES).count() as u64;
    Some(html! {
        <>
            {titled_table(&format!("Root signature {}", root.version), &headings, rows)}
            if left_out > 0 {
                <p class="block quiet">{format!("{} left out.", counted(left_out, "more row"))}</p>
            }
            if !root.denied_stages.is_empty() {
                <p class="block quiet">
                    {format!("Its flags hide it from: {}.", root.denied_stages.join(", "))}
                </p>
            }
        </>
    })
}

pub fn device_needs(needs: &[DeviceNeed]) -> Html {
    let rows = needs.iter().map(|need| {
        html! { <tr>{code_cell(Some(&need.feature))}<td>{&*need.query}</td></tr> }
    });
    titled_table("What it needs", &["Needs", "A device must have"], rows)
}

fn signature(title: &str, variables: &[StageVariable]) -> Html {
    let has_streams = variables.iter().any(|variable| variable.stream.is_some());
    let rows = variables.iter().map(|variable| {
        html! {
            <tr>
                {code_cell(variable.register().as_deref())}
                {code_cell(Some(&variable.label()))}
                {code_cell(variable.type_name.as_deref())}
                if has_streams {
                    {number_cell(variable.stream.or(Some(0)))}
                }
            </tr>
        }
    });
    let mut headings = vec!["Register", "Semantic", "Type"];
    headings.extend(has_streams.then_some("#Stream"));
    titled_table(title, &headings, rows)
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
    if variables
        .iter()
        .any(|variable| variable.semantic_index.is_some())
    {
        return signature(title, variables);
    }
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
