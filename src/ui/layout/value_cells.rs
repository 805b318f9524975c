//! The user's values in the table of fields.

use yew::prelude::*;

use crate::answers::values::{Line, Values, cut_bytes};
use crate::text::grouped;

/// How many elements of an array a row shows: enough for a matrix, or more while it is chosen.
const FEW_LINES: usize = 4;
const MANY_LINES: usize = 256;

pub fn value_cell(values: &Values, field: usize, is_chosen: bool) -> Html {
    let lines = values.lines_of(field);
    let count = lines.len();
    let shown = count.min(if is_chosen { MANY_LINES } else { FEW_LINES });
    let draw = |line: Line<'_>| {
        let first = line.first();
        let is_element = line.name().ends_with(']') || count > 1;
        html! {
            <div class={classes!(line.has_hint().then_some("hinted"))}>
                if is_element && !first.is_padding() {
                    <span class="quiet">{indices(line.name())}{" "}</span>
                }
                {if first.is_bytes() { cut_bytes(first) } else { line.text() }}
                for aside in line.asides() {
                    <div class="quiet aside">{aside}</div>
                }
            </div>
        }
    };
    html! {
        <td class="my-value code">
            {for lines.take(shown).map(draw)}
            if count > shown {
                <div class="quiet aside">{format!("and {} more", grouped((count - shown) as u64))}</div>
            }
        </td>
    }
}

/// The field's first hint. The box above the grid lists all.
pub fn hint(values: &Values, field: usize) -> Html {
    let mut own = values.lines_of(field).flat_map(|line| line.0);
    let hinted = own.find_map(|value| Some((value, value.hint.as_ref()?)));
    html! {
        if let Some((value, hint)) = hinted {
            <div class="hinted">
                if value.vector.is_some() || value.name.contains('[') {
                    {&value.name}{": "}
                }
                {hint}
            </div>
        }
    }
}

/// What tells an element from the others: `[2]` for `lights[2].range`, or a matrix's `column 1`.
fn indices(name: &str) -> String {
    let (path, vector) = name.split_once(", ").unwrap_or((name, ""));
    let component = path
        .rsplit_once('.')
        .filter(|(_, last)| "xyzw".contains(last));
    let vector = component.map_or(vector, |(_, letter)| letter);
    let brackets = path
        .split('[')
        .skip(1)
        .filter_map(|rest| rest.split_once(']'));
    let indices: String = brackets.map(|(index, _)| format!("[{index}]")).collect();
    match format!("{indices} {vector}").trim() {
        "" => name.into(),
        text => text.into(),
    }
}
