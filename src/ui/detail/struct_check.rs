//! Check my struct: a host's struct beside the GPU's layout.

use web_sys::Blob;
use yew::prelude::*;

use crate::answers::block::Block;
use crate::answers::struct_check::{Answer, Comparison, Question, Row, Side, Verdict};
use crate::bytes::{Error, Result};
use crate::text::{counted, grouped};
use crate::ui::drafts::{HOST_FILE, use_draft};
use crate::ui::hooks::{typed, use_answer};
use crate::ui::state::{Ptr, use_actions};
use crate::ui::waits::{Wait, Waits};
use crate::ui::widgets::{PickButton, drop_handler, number_cell, titled_table, use_paging};
use crate::web::document::check_struct;
use crate::web::input::PickedInput;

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

const DROP_HINT: &str = "Or drop it in this box. Use an ELF object, library or program that was built \
    with -g. It stays on your machine.";

const CANCELLED: &str = "The check was cancelled. Choose the host file again to run it.";

/// A file's name and contents.
type HostFile = (String, Blob);

#[derive(Properties, PartialEq)]
pub struct StructCheckProps {
    pub blocks: Ptr<Vec<Block>>,
}

/// What the user has picked by hand, and for which layout.
#[derive(Clone, PartialEq)]
struct StructChoice {
    blocks: Ptr<Vec<Block>>,
    part: Option<String>,
    host_struct: Option<String>,
}

#[component]
pub fn StructCheck(StructCheckProps { blocks }: &StructCheckProps) -> Html {
    let actions = use_actions();
    let file = use_draft::<Option<HostFile>>(HOST_FILE.into());
    let chosen = use_draft::<Option<StructChoice>>("host struct".into());
    let choice = match &*chosen {
        // The same layout is worked out anew each time that its tab is shown.
        Some(choice) if choice.blocks[..] == blocks[..] => StructChoice {
            blocks: blocks.clone(),
            ..choice.clone()
        },
        _ => StructChoice {
            blocks: blocks.clone(),
            part: None,
            host_struct: None,
        },
    };
    let question = ((*file).clone(), choice.clone());
    let waits = actions.waits.clone();
    let answer = use_answer(question.clone(), move |(file, choice)| {
        ask(waits, file.clone(), choice.clone())
    });
    let onpick = Callback::from({
        let file = file.setter();
        let chosen = chosen.setter();
        move |picked: PickedInput| {
            chosen.set(None);
            file.set(picked.files.into_iter().next());
        }
    });
    let ondrop = drop_handler(actions, Wait::HostFile, onpick.clone());
    let answer = answer.as_deref();
    let is_busy = file.is_some() && answer.is_none_or(|(asked, _)| *asked != question);
    // An older answer stays on view while it is for the same file and layout.
    let outcome = answer.and_then(|((asked_file, asked_choice), outcome)| {
        let still_applies = *asked_file == *file && asked_choice.blocks == *blocks;
        if still_applies {
            outcome.as_ref()
        } else {
            None
        }
    });
    let result = match outcome {
        Some(Ok(answer)) => match &answer.refusal {
            Some(reason) => refusal(reason, answer, &choice, chosen.setter()),
            None => verdict(&answer.comparison),
        },
        Some(Err(reason)) => failure(reason, &choice, chosen.setter()),
        None if file.is_some() && !is_busy => html! { <p class="notice">{CANCELLED}</p> },
        None => Html::default(),
    };
    html! {
        <section
            class="struct-check"
            aria-label="Check my struct"
            aria-busy={is_busy.to_string()}
            {ondrop}
        >
            <div class="toolbar">
                <PickButton label="Choose a host file…" wait={Wait::HostFile} {onpick} />
                if let Some((name, _)) = &*file {
                    <span class="chip code">{name}</span>
                } else {
                    <span class="quiet">{DROP_HINT}</span>
                }
                if let Some(Ok(answer)) = outcome {
                    {pickers(answer, &choice, &chosen.setter())}
                }
                if is_busy {
                    <span class="quiet">{"Reading…"}</span>
                }
            </div>
            <div aria-live="polite">{result}</div>
            if let Some(Ok(answer)) = outcome && answer.refusal.is_none() {
                <MemberTable answer={answer.clone()} />
            }
        </section>
    }
}

/// `None` until there is a file, and if the user cancels.
async fn ask(
    waits: Ptr<Waits>,
    file: Option<HostFile>,
    choice: StructChoice,
) -> Option<Result<Ptr<Answer>>> {
    let (_name, blob) = file?;
    let question = Question {
        blocks: choice.blocks.to_vec(),
        part: choice.part,
        host_struct: choice.host_struct,
    };
    let answer = waits.run(Wait::HostFile, check_struct(blob, question));
    Some(answer.await?.map(Ptr::new))
}

fn failure(
    reason: &Error,
    choice: &StructChoice,
    setter: UseStateSetter<Option<StructChoice>>,
) -> Html {
    let onclick = move |_| setter.set(None);
    html! {
        <p class="notice error" role="alert">
            {format!("Cannot check this file: {reason}. ")}
            if choice.host_struct.is_some() {
                <button class="link" {onclick}>{"Back to the likeliest struct"}</button>
            }
        </p>
    }
}

fn pickers(
    answer: &Answer,
    choice: &StructChoice,
    setter: &UseStateSetter<Option<StructChoice>>,
) -> Html {
    let Answer {
        parts,
        candidates,
        struct_count,
        comparison,
        ..
    } = answer;
    let field_setter = |set: fn(&mut StructChoice, Option<String>)| {
        let choice = choice.clone();
        let setter = setter.clone();
        Callback::from(move |event: Event| {
            let name = Some(typed(&event)).filter(|name| !name.trim().is_empty());
            let mut choice = choice.clone();
            set(&mut choice, name);
            setter.set(Some(choice));
        })
    };
    let set_host_struct = field_setter(|choice, name| choice.host_struct = name);
    let set_part = field_setter(|choice, name| choice.part = name);
    let option = |name: &String, text: String, current: &Side| {
        html! { <option value={name.clone()} selected={*name == current.name}>{text}</option> }
    };
    let structs = candidates.iter().map(|(name, size)| {
        let text = format!("{name} ({})", counted(*size, "byte"));
        option(name, text, &comparison.host)
    });
    // A `<select>` keeps the option that was clicked, so the key makes a new one for each answer.
    let key = format!("{} {}", comparison.host.name, comparison.gpu.name);
    html! {
        <>
            <label>
                {"Host struct "}
                <select key={key.clone()} onchange={set_host_struct.clone()}>{for structs}</select>
            </label>
            if *struct_count > candidates.len() {
                <input
                    aria-label="Another host struct"
                    spellcheck="false"
                    onchange={set_host_struct.clone()}
                    placeholder={format!("Or type one of {} names", grouped(*struct_count as u64))}
                />
            }
            if parts.len() > 1 {
                <label>
                    {"Compare with "}
                    <select {key} onchange={set_part}>
                        {for parts.iter().map(|part| option(part, part.clone(), &comparison.gpu))}
                    </select>
                </label>
            }
        </>
    }
}

fn verdict(comparison: &Comparison) -> Html {
    html! {
        <div class={classes!("verdict", comparison.verdict().word())}>
            <p><strong>{comparison.headline()}</strong></p>
            for sentence in comparison.explanations() {
                <p>{sentence}</p>
            }
        </div>
    }
}

/// The struct is only a guess, which the user can confirm.
fn refusal(
    reason: &str,
    answer: &Answer,
    choice: &StructChoice,
    setter: UseStateSetter<Option<StructChoice>>,
) -> Html {
    let guess = &answer.comparison.host.name;
    let confirmed = StructChoice {
        host_struct: Some(guess.clone()),
        ..choice.clone()
    };
    let onclick = move |_| setter.set(Some(confirmed.clone()));
    html! {
        <div class="verdict unchecked">
            <p><strong>{format!("Which struct is yours? {reason}.")}</strong></p>
            <p>
                {"Choose it above, or "}
                <button class="link" {onclick}>{format!("check {guess}")}</button>
                {"."}
            </p>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct MemberTableProps {
    answer: Ptr<Answer>,
}

#[component]
fn MemberTable(MemberTableProps { answer }: &MemberTableProps) -> Html {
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
