//! Where the user's struct comes from: pasted declarations, or a host file with DWARF.

use web_sys::Blob;
use yew::prelude::*;

use crate::answers::user_names::Namer;
use crate::bytes::{Result, limits};
use crate::container::is_recognised;
use crate::format::declarations::{Abi, Declarations, SourceText};
use crate::model::Detail;
use crate::ui::drafts::{Drafts, HOST_FILE, use_draft};
use crate::ui::hooks::typed;
use crate::ui::state::{Actions, Ptr};
use crate::ui::waits::Wait;
use crate::web::bytes_of;
use crate::web::input::PickedInput;

const EXAMPLE: &str = "struct Params { int count; float3 scale; };\n\
    __global__ void apply(Params p, float *out);";

/// The key under which the layout on view offers a callback that takes a dropped header.
pub const HEADER_TAKER: &str = "taker of headers";
const SOURCE_ENDINGS: [&str; 12] = [
    "h", "hh", "hpp", "hxx", "cuh", "c", "cc", "cpp", "cxx", "cu", "hip", "cl",
];

/// A file's name and contents.
pub type HostFile = (String, Blob);

/// One source usually serves many kernels and buffers. It never enters the address.
#[derive(Clone, PartialEq)]
pub struct HostSource {
    /// While there is one, it is checked in place of the text.
    pub file: UseStateHandle<Option<HostFile>>,
    text: UseStateHandle<AttrValue>,
    abi: UseStateHandle<Abi>,
    /// `None` without text.
    pub declarations: Ptr<Option<Result<Declarations>>>,
}

/// The heading and the tabs share one source, which is read once for all kernels.
#[component]
pub fn HostSourceProvider(props: &html::ChildrenProps) -> Html {
    let file = use_draft(HOST_FILE.into());
    let text = use_draft::<AttrValue>("declarations".into());
    let abi = use_draft::<Abi>("declarations' ABI".into());
    let declarations = use_memo((AttrValue::clone(&text), *abi), |(text, abi)| {
        let source = SourceText {
            text: text.to_string(),
            abi: *abi,
        };
        (!text.trim().is_empty()).then(|| source.read())
    });
    let context = HostSource {
        file,
        text,
        abi,
        declarations: Ptr(declarations),
    };
    html! {
        <ContextProvider<HostSource> {context}>{props.children.clone()}</ContextProvider<HostSource>>
    }
}

#[hook]
pub fn use_host_source() -> HostSource {
    use_context().expect("the detail pane provides it")
}

/// The detail with the names that the user's declarations give.
#[hook]
pub fn use_named(detail: &Ptr<Detail>, chosen: Option<String>) -> Ptr<Detail> {
    let declarations = use_host_source().declarations;
    let named = use_memo(
        (detail.clone(), declarations, chosen),
        |(detail, declarations, chosen)| match &***declarations {
            Some(Ok(declarations)) => {
                Ptr::new(Namer::new(declarations, chosen.as_deref()).named_detail(detail))
            }
            _ => detail.clone(),
        },
    );
    Ptr::clone(&named)
}

impl HostSource {
    /// A text file goes into the field, where missing types can be added to it.
    pub fn picker(&self, actions: Actions) -> Callback<PickedInput> {
        let file = self.file.setter();
        let text = self.text.setter();
        Callback::from(move |picked: PickedInput| {
            let Some((name, blob)) = picked.files.into_iter().next() else {
                return;
            };
            let file = file.clone();
            let text = text.clone();
            actions.wait_for(Wait::HostFile, "open that", async move {
                match text_of(&blob).await {
                    Some(content) => {
                        text.set(content.into());
                        file.set(None);
                    }
                    None => file.set(Some((name, blob))),
                }
                Ok(())
            });
        })
    }

    pub fn text_field(&self) -> Html {
        let file = self.file.setter();
        let text = self.text.setter();
        let oninput = move |event: InputEvent| {
            file.set(None);
            text.set(typed(&event).into());
        };
        html! {
            <textarea
                aria-label="C or C++ declarations"
                spellcheck="false"
                rows="5"
                placeholder={EXAMPLE}
                value={AttrValue::clone(&self.text)}
                {oninput}
            />
        }
    }

    pub fn abi_picker(&self) -> Html {
        let abi = self.abi.setter();
        let onchange =
            move |event: Event| abi.set(Abi::from_word(&typed(&event)).unwrap_or_default());
        html! {
            if self.file.is_none() && self.declarations.is_some() {
                <label>
                    {"Lay out for "}
                    <select {onchange}>
                        for abi in Abi::ALL {
                            <option value={abi.word()} selected={*abi == *self.abi}>{abi.title()}</option>
                        }
                    </select>
                </label>
            }
        }
    }
}

/// Hands a source file to the layout on view, so that it does not take the place
/// of the open input. Tells whether it was one.
pub async fn take_as_header(drafts: &Drafts, picked: &PickedInput) -> bool {
    let taker = || drafts.offered::<Callback<PickedInput>>(HEADER_TAKER);
    let [(name, file)] = picked.files.as_slice() else {
        return false;
    };
    let name = name.to_lowercase();
    let is_source = name
        .rsplit_once('.')
        .is_some_and(|(_, ending)| SOURCE_ENDINGS.contains(&ending));
    if !is_source || picked.is_collection || taker().is_none() {
        return false;
    }
    // A header can also spell out a shader's words, and is then an input.
    let text = text_of(file).await;
    let is_header = text.is_some_and(|text| !is_recognised(text.as_bytes()));
    // The view may have changed during the reading.
    let Some(taker) = taker().filter(|_| is_header) else {
        return false;
    };
    taker.emit(picked.clone());
    true
}

/// `None` for any file that a worker should read, or refuse with the reason.
async fn text_of(file: &Blob) -> Option<String> {
    limits::DECLARATION_BYTES.check(file.size() as u64).ok()?;
    let source = SourceText::decode(&bytes_of(file).await.ok()?, Abi::default())?;
    Some(source.text).filter(|text| !text.trim().is_empty())
}
