//! The box in which a dump is pasted or dropped, with how it was read and what looks wrong.

use yew::prelude::*;

use super::dropped_dump::read_file;
use super::my_bytes::Draft;
use crate::answers::layout::ByteMap;
use crate::answers::values::{Value, Values};
use crate::bytes::Result;
use crate::dump::{Dump, Reading};
use crate::text::counted;
use crate::ui::hooks::typed;
use crate::ui::state::{Ptr, use_actions};
use crate::ui::waits::Wait;
use crate::ui::widgets::{PickButton, drop_handler, error_notice, use_paging};
use crate::web::input::PickedInput;

const HINTS_AT_ONCE: usize = 6;
const PLACEHOLDER: &str = "Paste a dump from xxd, od, hexdump, gdb or lldb, plain hex, a C array or \
    Python's bytes. Or drop a file here. It stays on your machine.";

#[derive(Properties, PartialEq)]
pub struct PanelProps {
    pub map: Ptr<ByteMap>,
    pub draft: Draft,
    pub dump: Ptr<Option<Result<Dump>>>,
    pub values: Ptr<Option<Result<Ptr<Values>>>>,
    pub onchange: Callback<Draft>,
    pub onchoose: Callback<usize>,
}

impl PanelProps {
    fn editor<T: 'static>(&self, edit: impl Fn(&mut Draft, T) + 'static) -> Callback<T> {
        let draft = self.draft.clone();
        self.onchange.reform(move |input| {
            let mut draft = draft.clone();
            edit(&mut draft, input);
            draft
        })
    }
}

#[component]
pub fn Panel(props: &PanelProps) -> Html {
    let actions = use_actions();
    let draft = &props.draft;
    let onfile = props.editor(|draft, file| *draft = draft.with_file(file));
    let onpick = Callback::from({
        let actions = actions.clone();
        move |picked: PickedInput| {
            let onfile = onfile.clone();
            actions.wait_for(Wait::Dump, "read that dump", async move {
                onfile.emit(Ptr::new(read_file(&picked).await?));
                Ok(())
            });
        }
    });
    let ontext = props.editor(|draft, event: InputEvent| {
        draft.text = typed(&event).into();
        draft.reading = None;
    });
    let onstart = props.editor(|draft, event: InputEvent| draft.start = typed(&event).into());
    let onremove = props.editor(|draft, _: MouseEvent| {
        draft.file = None;
        draft.reading = None;
    });
    let start_hint = if props.map.origins.len() > 1 {
        "Argument"
    } else {
        "Offset or name"
    };
    html! {
        <section
            class="my-bytes"
            aria-label="My bytes"
            ondrop={drop_handler(actions, Wait::Dump, onpick.clone())}
        >
            if draft.file.is_none() {
                <textarea
                    aria-label="Dump"
                    rows="4"
                    wrap="off"
                    spellcheck="false"
                    autocomplete="off"
                    placeholder={PLACEHOLDER}
                    value={draft.text.clone()}
                    oninput={ontext}
                />
            }
            <div class="toolbar">
                <PickButton label="Choose a dump…" wait={Wait::Dump} {onpick} />
                if let Some(file) = &draft.file {
                    <span class="chip code">{&file.name}</span>
                    <button class="link" onclick={onremove}>{"Remove"}</button>
                }
                <label class="actions">
                    {"Starts at"}
                    <input
                        class="code"
                        placeholder={start_hint}
                        spellcheck="false"
                        value={draft.start.clone()}
                        oninput={onstart}
                    />
                </label>
            </div>
            <div class="outcome" aria-live="polite">{outcome(props)}</div>
        </section>
    }
}

fn outcome(props: &PanelProps) -> Html {
    let reading_button = |label: String, reading: Option<Reading>| {
        let onclick = props.editor(move |draft, _: MouseEvent| draft.reading = reading);
        html! { <>{" "}<button class="link" {onclick}>{label}</button></> }
    };
    let offer =
        |&reading: &Reading| reading_button(format!("Read as {}", reading.title()), Some(reading));
    let is_chosen = props
        .draft
        .reading
        .is_some_and(|reading| reading != Reading::Raw);
    let undo = is_chosen.then(|| reading_button("Undo this choice".into(), None));
    let dump = match props.dump.as_ref() {
        None => return Html::default(),
        Some(Ok(dump)) => dump,
        Some(Err(error)) => {
            // A few raw bytes can all be printable.
            let may_be_raw = props
                .draft
                .file
                .as_ref()
                .is_some_and(|file| !file.data.is_empty());
            return html! {
                <p class="notice error" role="alert">
                    {format!("Cannot read this dump: {error}.")}
                    {may_be_raw.then(|| offer(&Reading::Raw))}
                    {undo}
                </p>
            };
        }
    };
    html! {
        <>
            <p class="quiet">{dump.summary()}{undo}</p>
            if !dump.doubts.is_empty() {
                <p class="notice">{dump.doubts.join(" ")}{for dump.alternatives.iter().map(offer)}</p>
            }
            {match props.values.as_ref() {
                Some(Ok(values)) => html! {
                    <Hints map={props.map.clone()} values={values.clone()} onchoose={props.onchoose.clone()} />
                },
                Some(Err(error)) => error_notice(format!("Cannot place this dump: {error}.")),
                None => Html::default(),
            }}
        </>
    }
}

#[derive(Properties, PartialEq)]
struct HintsProps {
    map: Ptr<ByteMap>,
    values: Ptr<Values>,
    onchoose: Callback<usize>,
}

#[component]
fn Hints(
    HintsProps {
        map,
        values,
        onchoose,
    }: &HintsProps,
) -> Html {
    let count = values.hints().count();
    let (shown, more) = use_paging(count, HINTS_AT_ONCE);
    let total = count + usize::from(values.length_hint.is_some());
    let item = |(value, hint): (&Value, &str)| {
        let field = value.field;
        html! {
            <li>
                <button class="link code" onclick={onchoose.reform(move |_| field)}>{&value.name}</button>
                {format!(" at {}: {hint}", map.offset_text(value.offset))}
            </li>
        }
    };
    html! {
        <>
            for note in &values.notes {
                <p class="quiet">{note}</p>
            }
            if total > 0 {
                <div class="notice">
                    <strong>{counted(total as u64, "hint")}</strong>
                    <ul aria-label="Hints">
                        if let Some(hint) = &values.length_hint {
                            <li>{hint}</li>
                        }
                        {for values.hints().take(shown).map(item)}
                    </ul>
                    {more}
                </div>
            } else {
                <p class="quiet">{"No hints. Compare the values below with those that you meant."}</p>
            }
        </>
    }
}
