//! A kernel's name as every view draws it: the function first, and the namespace quiet.
//!
//! The parts belong in an element of the class `kernel-name`, which shortens the least telling
//! part first.

use yew::prelude::*;

use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::naming::{clipped, core_of, cut_in_the_middle, without_namespaces};

/// About as many as the table's name column shows.
const MOST_FUNCTION_LETTERS: usize = 42;
/// The style sheet shortens a function's name no further than this.
const LEAST_FUNCTION_LETTERS: usize = 9;

/// For a kernel that stands alone.
pub fn kernel_name(catalog: &Catalog, kernel: KernelId) -> Html {
    html! {
        <>
            {function(catalog, kernel)}
            {instance_name(catalog, kernel)}
            {quiet_part("namespace", surroundings(catalog, kernel))}
        </>
    }
}

/// For a kernel below its template: only what tells it from its siblings.
pub fn instance_name(catalog: &Catalog, kernel: KernelId) -> Html {
    let label = catalog.label_of(kernel);
    html! {
        <>
            if !label.arguments.is_empty() {
                <span class="arguments">{clipped(&label.arguments)}</span>
            }
            {quiet_part("place", &label.place)}
        </>
    }
}

/// For the template of this kernel.
pub fn template_name(catalog: &Catalog, kernel: KernelId) -> Html {
    let template = catalog.template_of(kernel);
    if template.is_family() && catalog.is_only_instance(kernel) {
        return kernel_name(catalog, kernel);
    }
    html! {
        <>
            {function(catalog, kernel)}
            if template.is_family() {
                <span>{template.wildcard()}</span>
            }
            {quiet_part("namespace", &template.namespace)}
        </>
    }
}

fn function(catalog: &Catalog, kernel: KernelId) -> Html {
    let function = &catalog.template_of(kernel).function;
    let class = classes!(
        "function",
        (function.len() > LEAST_FUNCTION_LETTERS).then_some("long")
    );
    html! { <span {class}>{cut_in_the_middle(function, MOST_FUNCTION_LETTERS)}</span> }
}

/// The namespace or, for a shader, the entry point or the file that its title leaves out.
fn surroundings(catalog: &Catalog, kernel: KernelId) -> &str {
    let name = catalog.name_of(kernel).short();
    let namespace = &catalog.template_of(kernel).namespace;
    if name != catalog.title_of(kernel) {
        return name;
    }
    let is_told_apart = !namespace.is_empty() || !catalog.label_of(kernel).place.is_empty();
    match catalog.module_of(kernel).place() {
        Some(place) if !is_told_apart => place,
        _ => namespace,
    }
}

fn quiet_part(class: &'static str, text: &str) -> Html {
    html! {
        if !text.is_empty() {
            <span class={classes!(class, "quiet")}>{" "}{clipped(text)}</span>
        }
    }
}

/// The whole name without the namespaces of its arguments, and with those marked that differ from
/// its siblings'.
pub fn marked_name(catalog: &Catalog, kernel: KernelId) -> Html {
    let title = catalog.title_of(kernel);
    let template = catalog.template_of(kernel);
    let mut end = template.end_in(title);
    let mut parts = Vec::new();
    for range in &catalog.label_of(kernel).differences {
        if let Some(common) = title.get(end..range.start) {
            parts.push(html! { {without_namespaces(common)} });
            parts.push(html! { <mark>{&title[range.clone()]}</mark> });
            end = range.end;
        }
    }
    let wrappers = &title[..core_of(title).start];
    html! {
        <>
            if !wrappers.is_empty() {
                <span class="quiet">{without_namespaces(wrappers)}</span>
            }
            if !template.namespace.is_empty() {
                <span class="quiet">{&template.namespace}{"::"}</span>
            }
            <strong>{&template.function}</strong>
            {for parts}
            {without_namespaces(&title[end..])}
        </>
    }
}
