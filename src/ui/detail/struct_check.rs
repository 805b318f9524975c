//! Check my struct: a host's struct beside the GPU's layout.

use yew::prelude::*;

use super::host_source::{HostFile, HostSource};
use super::struct_table::MemberTable;
use crate::answers::block::Block;
use crate::answers::struct_check::{Answer, Comparison, Question, Side, Verdict};
use crate::bytes::{Error, Result};
use crate::format::host_types::HostTypes;
use crate::text::grouped;
use crate::ui::hooks::{typed, use_answer};
use crate::ui::state::{Ptr, use_actions};
use crate::ui::waits::{Wait, Waits};
use crate::ui::widgets::{PickButton, drop_handler};
use crate::web::document::check_struct;
use crate::web::input::PickedInput;

const MOST_OTHER_STRUCTS: usize = 300;

const DROP_HINT: &str = "Or paste or drop it here: C or C++ text, or an ELF file built with -g. \
    It stays on your machine.";

const CANCELLED: &str = "The check was cancelled. Choose the host file again to run it.";

#[derive(Properties, PartialEq)]
pub struct StructCheckProps {
    pub source: HostSource,
    pub choice: StructChoice,
    pub onchoose: UseStateSetter<Option<StructChoice>>,
    /// Takes a host file or a header.
    pub onpick: Callback<PickedInput>,
    /// Whether the user's text has given names. `None` if there is no text, or no need for them.
    pub is_named: Option<bool>,
}

/// What the user has picked by hand, and for which layout.
#[derive(Clone, PartialEq)]
pub struct StructChoice {
    blocks: Ptr<Vec<Block>>,
    part: Option<String>,
    pub host_struct: Option<String>,
}

impl StructChoice {
    /// The last choice, if it was made for these blocks.
    pub fn of(last: Option<&Self>, blocks: Ptr<Vec<Block>>) -> Self {
        // The same layout is worked out anew each time that its tab is shown.
        let last = last.filter(|last| last.blocks[..] == blocks[..]);
        Self {
            part: last.and_then(|last| last.part.clone()),
            host_struct: last.and_then(|last| last.host_struct.clone()),
            blocks,
        }
    }

    fn question(&self) -> Question {
        Question {
            blocks: self.blocks.to_vec(),
            part: self.part.clone(),
            host_struct: self.host_struct.clone(),
        }
    }

    /// A link that makes the guessed struct the user's choice.
    fn confirmation(
        &self,
        verb: &str,
        answer: &Answer,
        setter: UseStateSetter<Option<Self>>,
    ) -> Html {
        let guess = &answer.comparison.host.name;
        let confirmed = Self {
            host_struct: Some(guess.clone()),
            ..self.clone()
        };
        let onclick = move |_| setter.set(Some(confirmed.clone()));
        html! { <button class="link" {onclick}>{format!("{verb} {guess}")}</button> }
    }
}

#[component]
pub fn StructCheck(props: &StructCheckProps) -> Html {
    let StructCheckProps {
        source,
        choice,
        onchoose,
        onpick,
        is_named,
    } = props;
    let actions = use_actions();
    let file = &source.file;
    let question = ((**file).clone(), choice.clone());
    let waits = actions.waits.clone();
    let answer = use_answer(question.clone(), move |(file, choice)| {
        ask(waits, file.clone(), choice.question())
    });
    let of_text = use_memo(
        (source.declarations.clone(), choice.clone()),
        |(text, choice)| {
            let check = |declarations| choice.question().answer(&HostTypes::of_text(declarations));
            let declarations = Option::as_ref(text)?.as_ref().map_err(Error::clone);
            Some(declarations.and_then(check).map(Ptr::new))
        },
    );
    let ondrop = drop_handler(actions, Wait::HostFile, onpick.clone());
    let answer = answer.as_deref();
    let is_busy = file.is_some() && answer.is_none_or(|(asked, _)| *asked != question);
    // An older answer stays on view while it is for the same file and layout.
    let of_file = answer.and_then(|((asked_file, asked_choice), outcome)| {
        let still_applies = *asked_file == **file && asked_choice.blocks == choice.blocks;
        outcome.as_ref().filter(|_| still_applies)
    });
    let outcome = if file.is_some() {
        of_file
    } else {
        Option::as_ref(&of_text)
    };
    let result = match outcome {
        Some(Ok(answer)) if answer.refusal.is_some() => refusal(
            answer,
            choice.confirmation("check", answer, onchoose.clone()),
        ),
        Some(Ok(answer)) => {
            let may_name = *is_named == Some(false)
                && file.is_none()
                && choice.host_struct.is_none()
                && answer.comparison.verdict() != Verdict::Differs;
            let offer = may_name
                .then(|| choice.confirmation("Name the bytes after", answer, onchoose.clone()));
            verdict(&answer.comparison, offer)
        }
        Some(Err(reason)) => failure(reason, props),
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
                if let Some((name, _)) = &**file {
                    <span class="chip code">{name}</span>
                } else if outcome.is_none() {
                    <span class="quiet">{DROP_HINT}</span>
                }
                {source.abi_picker()}
                if let Some(Ok(answer)) = outcome {
                    {pickers(answer, choice, onchoose)}
                }
                if is_busy {
                    <span class="quiet">{"Reading…"}</span>
                }
            </div>
            {source.text_field()}
            <div aria-live="polite">{result}</div>
            if let Some(Ok(answer)) = outcome && answer.refusal.is_none() {
                // The grid below shows the same names, and should stay in view.
                if *is_named == Some(true) && answer.comparison.verdict() != Verdict::Differs {
                    <details>
                        <summary>{"Both sides, member by member"}</summary>
                        <MemberTable answer={answer.clone()} />
                    </details>
                } else {
                    <MemberTable answer={answer.clone()} />
                }
            }
        </section>
    }
}

/// `None` until there is a file, and if the user cancels.
async fn ask(
    waits: Ptr<Waits>,
    file: Option<HostFile>,
    question: Question,
) -> Option<Result<Ptr<Answer>>> {
    let (_name, blob) = file?;
    let answer = waits.run(Wait::HostFile, check_struct(blob, question));
    Some(answer.await?.map(Ptr::new))
}

fn failure(reason: &Error, props: &StructCheckProps) -> Html {
    let StructCheckProps {
        source,
        choice,
        onchoose,
        ..
    } = props;
    let subject = if source.file.is_some() {
        "file"
    } else {
        "text"
    };
    let setter = onchoose.clone();
    let onclick = move |_| setter.set(None);
    // The struct that fails may not be the user's, so the others stay within reach.
    let others = match &**source.declarations {
        Some(Ok(declarations)) if source.file.is_none() => HostTypes::of_text(declarations).structs,
        _ => Vec::new(),
    };
    let others = others
        .iter()
        .filter(|other| other.size.is_some() && !other.is_signature);
    let others: Vec<_> = others
        .map(|other| &other.name)
        .take(MOST_OTHER_STRUCTS)
        .collect();
    let onchange = field_setter(choice, onchoose, |choice, name| choice.host_struct = name);
    html! {
        <p class="notice error" role="alert">
            {format!("Cannot check this {subject}: {}. ", reason.to_string().trim_end_matches(['.', ';']))}
            if choice.host_struct.is_some() {
                <button class="link" {onclick}>{"Back to the likeliest struct"}</button>
            } else if !others.is_empty() {
                <select aria-label="Host struct" {onchange}>
                    <option value="" selected=true>{"Or choose another struct"}</option>
                    for name in others {
                        <option value={name.clone()}>{name}</option>
                    }
                </select>
            }
        </p>
    }
}

fn field_setter(
    choice: &StructChoice,
    setter: &UseStateSetter<Option<StructChoice>>,
    set: fn(&mut StructChoice, Option<String>),
) -> Callback<Event> {
    let choice = choice.clone();
    let setter = setter.clone();
    Callback::from(move |event: Event| {
        let name = Some(typed(&event)).filter(|name| !name.trim().is_empty());
        let mut choice = choice.clone();
        set(&mut choice, name);
        setter.set(Some(choice));
    })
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
    let set_host_struct = field_setter(choice, setter, |choice, name| choice.host_struct = name);
    let set_part = field_setter(choice, setter, |choice, name| choice.part = name);
    let option = |name: &String, text: String, current: &Side| {
        html! { <option value={name.clone()} selected={*name == current.name}>{text}</option> }
    };
    let structs = candidates.iter().map(|(name, size)| {
        let text = format!("{name} ({size})");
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

fn verdict(comparison: &Comparison, offer: Option<Html>) -> Html {
    html! {
        <div class={classes!("verdict", comparison.verdict().word())}>
            <p><strong>{comparison.headline()}</strong></p>
            for sentence in comparison.explanations() {
                <p>{sentence}</p>
            }
            if let Some(offer) = offer {
                <p>{offer}</p>
            }
        </div>
    }
}

/// The struct is only a guess, which the user can confirm.
fn refusal(answer: &Answer, confirmation: Html) -> Html {
    let reason = answer.refusal.as_deref().unwrap_or_default();
    html! {
        <div class="verdict unchecked">
            <p><strong>{format!("Which struct is yours? {reason}.")}</strong></p>
            <p>
                {"Choose it above, or "}
                {confirmation}
                {"."}
            </p>
        </div>
    }
}
