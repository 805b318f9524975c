//! "My bytes": the dump that the user pastes or drops beside a layout, and what it gives.

use yew::prelude::*;

use super::bytes_panel::Panel;
use super::dropped_dump::{DumpFile, DumpTaker, TAKER};
use crate::answers::layout::ByteMap;
use crate::answers::values::Values;
use crate::bytes::{Result, limits};
use crate::dump::{Dump, Reading};
use crate::export::link::SharedBytes;
use crate::ui::drafts::{use_draft_of, use_offer};
use crate::ui::route::{self, use_navigator};
use crate::ui::state::Ptr;

/// All that the user has given for one layout.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub is_open: bool,
    pub text: AttrValue,
    /// It takes the place of the text until it is removed.
    pub file: Option<Ptr<DumpFile>>,
    pub reading: Option<Reading>,
    pub start: AttrValue,
}

impl Draft {
    fn of_link(shared: &SharedBytes) -> Self {
        let file = DumpFile {
            name: "From the link".into(),
            data: shared.bytes.to_vec(),
        };
        Self {
            is_open: true,
            file: Some(Ptr::new(file)),
            reading: Some(Reading::Raw),
            start: shared.start.clone().into(),
            ..Self::default()
        }
    }

    pub fn with_file(&self, file: Ptr<DumpFile>) -> Self {
        Self {
            is_open: true,
            file: Some(file),
            reading: None,
            ..self.clone()
        }
    }

    /// `None` until there is something to read.
    fn dump(&self) -> Option<Result<Dump>> {
        let data = match &self.file {
            Some(file) => &file.data[..],
            None if self.text.trim().is_empty() => return None,
            None => self.text.as_bytes(),
        };
        let within_limit = limits::DUMP_BYTES.check(data.len() as u64);
        Some(within_limit.and_then(|()| match self.file {
            Some(_) => Dump::read(data, self.reading),
            None => Dump::of_text(&self.text, self.reading),
        }))
    }
}

/// What a layout draws of the user's bytes.
#[derive(Default)]
pub struct MyBytes {
    pub button: Html,
    pub panel: Html,
    pub values: Option<Ptr<Values>>,
    /// Gives the bytes for a link, which holds them only if the user asks for that.
    pub for_link: Option<Callback<(), SharedBytes>>,
}

/// How a layout takes the user's bytes.
#[derive(Clone, Default, PartialEq)]
pub struct BytesPlace {
    /// Tells apart the layouts of one kernel that have the same label.
    pub index: usize,
    /// A dump that is dropped anywhere on the page is for this layout.
    pub takes_drops: bool,
    pub from_link: Option<Ptr<SharedBytes>>,
}

impl BytesPlace {
    /// For the first layout of a view.
    pub fn main(index: usize) -> Self {
        Self {
            index,
            takes_drops: true,
            from_link: None,
        }
    }
}

/// `title` names the layout among all of the input's. `onchoose` takes a field.
#[hook]
pub fn use_my_bytes(
    map: &Ptr<ByteMap>,
    title: &str,
    place: Option<&BytesPlace>,
    onchoose: Callback<usize>,
) -> MyBytes {
    let key = format!("bytes for {title}, {:?}", place.map(|place| place.index));
    let (stored, set_draft) = use_draft_of::<Draft>(key);
    let was_open = stored.as_ref().is_some_and(|draft| draft.is_open);
    let navigator = use_navigator();
    // Under two panels, the values would be out of view. The user's names stay.
    let set_draft = set_draft.reform(move |draft: Draft| {
        if draft.is_open && !was_open {
            navigator.amend(&[(route::CHECK, "")]);
        }
        draft
    });
    let from_link = place.and_then(|place| place.from_link.clone());
    let first_draft = use_memo(from_link, |shared| {
        shared.as_ref().map(|shared| Draft::of_link(shared))
    });
    let draft = stored.or((*first_draft).clone()).unwrap_or_default();
    let source = (draft.text.clone(), draft.file.clone(), draft.reading);
    let dump = Ptr(use_memo(source, |_| draft.dump()));
    let values = use_memo((map.clone(), dump.clone(), draft.start.clone()), |_| {
        let dump = dump.as_ref().as_ref()?.as_ref().ok()?;
        Some(Values::of(map, &dump.bytes, Some(&draft.start)).map(Ptr::new))
    });
    let takes_drops = place.is_some_and(|place| place.takes_drops);
    use_offer(
        TAKER,
        takes_drops.then(|| {
            let draft = draft.clone();
            DumpTaker {
                is_open: draft.is_open,
                size: map.size,
                ondump: set_draft.reform(move |file| draft.with_file(file)),
            }
        }),
    );
    if place.is_none() || map.cells.is_empty() {
        return MyBytes::default();
    }

    let toggled = Draft {
        is_open: !draft.is_open,
        ..draft.clone()
    };
    let button = html! {
        <button
            class="button"
            aria-expanded={draft.is_open.to_string()}
            onclick={set_draft.reform(move |_| toggled.clone())}
        >
            {"My bytes…"}
        </button>
    };
    if !draft.is_open {
        return MyBytes {
            button,
            ..MyBytes::default()
        };
    }
    let shown = values.as_ref().clone().and_then(Result::ok);
    MyBytes {
        button,
        for_link: shown.as_ref().map(|_| bytes_for_link(&dump, &draft)),
        values: shown,
        panel: html! {
            <Panel map={map.clone()} {draft} {dump} values={Ptr(values)} onchange={set_draft} {onchoose} />
        },
    }
}

fn bytes_for_link(dump: &Ptr<Option<Result<Dump>>>, draft: &Draft) -> Callback<(), SharedBytes> {
    let dump = dump.to_rc();
    let start = draft.start.clone();
    Callback::from(move |()| {
        let bytes = dump.iter().flatten().flat_map(|dump| &dump.bytes);
        SharedBytes {
            bytes: bytes.copied().collect::<Vec<_>>().into(),
            start: start.to_string(),
        }
    })
}
