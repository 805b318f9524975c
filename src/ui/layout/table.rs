//! The table of a byte map's fields.

use yew::prelude::*;

use super::grid::use_class;
use super::highlight::HighlightProps;
use super::value_cells::{hint, value_cell};
use crate::answers::layout::Field;
use crate::model::ByteUse;
use crate::ui::widgets::{number_cell, use_paging};

const FIELDS_AT_ONCE: usize = 200;
const DEEPEST_INDENT: usize = 8;
/// A type name up to this long is kept on one line.
const UNBROKEN_TYPE: usize = 24;

#[component]
pub fn FieldTable(props: &HighlightProps) -> Html {
    let map = &props.map;
    let (shown, more) = use_paging(map.fields.len(), FIELDS_AT_ONCE);
    let has_types = map.fields.iter().any(|field| !field.type_name.is_empty());
    let uses = use_memo(map.clone(), |map| map.field_uses());
    let row = |(index, field)| field_row(props, index, field, uses[index], has_types);
    let rows = map.fields.iter().enumerate().filter(|(index, _)| {
        let is_changed = props
            .changed
            .binary_search(index)
            .is_ok_and(|rank| rank < shown);
        *index < shown || *index == props.chosen.start || is_changed
    });
    html! {
        if !map.fields.is_empty() {
            <div class="scroll field-list">
                <table class="fields" onmouseleave={props.onhover.reform(|_| None)}>
                    <thead>
                        <tr>
                            <th class="number">{"Offset"}</th>
                            if map.bank.is_some() {
                                <th class="bank">{"In the bank"}</th>
                            }
                            <th class="number">{"Size"}</th>
                            <th>{"Name"}</th>
                            if has_types {
                                <th class="type">{"Type"}</th>
                            }
                            if props.values.is_some() {
                                <th class="my-value">{"Your value"}</th>
                            }
                            <th class="notes">{"Notes"}</th>
                        </tr>
                    </thead>
                    <tbody>{for rows.map(row)}</tbody>
                </table>
            </div>
            {more}
        }
    }
}

fn field_row(
    props: &HighlightProps,
    index: usize,
    field: &Field,
    used: Option<ByteUse>,
    has_types: bool,
) -> Html {
    let map = &props.map;
    let is_gap = field.role.is_gap();
    let is_chosen = props.chosen.start == index && !props.chosen.is_empty();
    let is_short_type = field.type_name.len() <= UNBROKEN_TYPE;
    let indent = format!("depth-{}", field.depth.min(DEEPEST_INDENT));
    html! {
        <tr
            class={classes!("choice", is_gap.then_some("quiet"), props.classes(index))}
            onclick={props.onchoose.reform(move |_| index)}
            onmouseenter={props.onhover.reform(move |_| Some(index))}
        >
            <td class="number" title={field.offset.map(|offset| offset.to_string())}>
                {field.offset.map_or("–".into(), |offset| map.offset_text(offset))}
            </td>
            if map.bank.is_some() {
                <td class="bank code quiet unbroken">
                    {field.offset.and_then(|offset| map.bank_text(offset))}
                </td>
            }
            {number_cell(field.size)}
            <td class={classes!("field", (!is_gap).then_some("code"), indent)}>
                <button aria-pressed={is_chosen.to_string()}>{&field.name}</button>
            </td>
            if has_types {
                <td class={classes!("type", "code", is_short_type.then_some("unbroken"))}>
                    <span title={(!is_short_type).then(|| field.type_name.clone())}>{&field.type_name}</span>
                </td>
            }
            if let Some(values) = &props.values {
                {value_cell(values, index, is_chosen)}
            }
            <td class="notes quiet">
                if let Some(values) = &props.values {
                    {hint(values, index)}
                }
                if let Some(used) = used {
                    <span class={classes!("use", use_class(used))}>{used.text()}</span>
                    if !field.note.is_empty() {
                        {"; "}
                    }
                }
                {&field.note}
            </td>
        </tr>
    }
}
