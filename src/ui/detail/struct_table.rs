//! The struct check's table: the members of both sides, pair by pair.

use yew::prelude::*;

use crate::answers::struct_check::{Answer, Comparison, Row, Side, Verdict};
use crate::text::counted;
use crate::ui::state::Ptr;
use crate::ui::widgets::{number_cell, titled_table, use_paging};

const ROWS_AT_ONCE: usize = 200;
const HEADINGS: [&str; 7] = [
    "#Offset",
    "#Size",
    "On the GPU",
    "#Offset",
    "#Size",
    "On the host",
    "Verdict",
];

#[derive(Properties, PartialEq)]
pub struct MemberTableProps {
    pub answer: Ptr<Answer>,
}

#[component]
pub fn MemberTable(MemberTableProps { answer }: &MemberTableProps) -> Html {
    let Comparison {
        gpu, host, rows, ..
    } = &answer.comparison;
    let (shown, more) = use_paging(rows.len(), ROWS_AT_ONCE);
    let first = rows.iter().position(|row| row.verdict == Verdict::Differs);
    let row = |(index, row): (usize, &Row)| {
        html! {
            <tr class={classes!((Some(index) == first).then_some("first-difference"))}>
                {side_cells(row.gpu.as_ref(), row.depth)}
                {side_cells(row.host.as_ref(), row.depth)}
                <td class={classes!("unbroken", row.verdict.word())}>{&row.text}</td>
            </tr>
        }
    };
    let size = |side: &Side| {
        side.size
            .map_or("no stated size".into(), |size| counted(size, "byte"))
    };
    let title = format!("{} on the GPU, {} on the host", size(gpu), size(host));
    let rows = rows.iter().enumerate().take(shown).map(row);
    html! {
        <>
            {titled_table(&title, &HEADINGS, rows)}
            {more}
        </>
    }
}

fn side_cells(side: Option<&Side>, depth: usize) -> Html {
    html! {
        <>
            {number_cell(side.map(|side| side.offset))}
            {number_cell(side.and_then(|side| side.size))}
            <td class="code">
                if let Some(Side { name, type_name, .. }) = side {
                    {str::repeat("\u{a0}\u{a0}", depth)}
                    {name}
                    {" "}
                    <span class="quiet">{type_name}</span>
                }
            </td>
        </>
    }
}
