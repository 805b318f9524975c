//! Two kernels' figures and layouts beside each other, with what changed marked.

use std::rc::Rc;

use yew::prelude::*;

use super::changes::{effect_class, note_item};
use super::pairing::kernel_text;
use crate::answers::catalog::KernelId;
use crate::answers::compare::{Figure, LayoutPair, Note, Side, SideBySide, Sides};
use crate::answers::layout::ByteMap;
use crate::bytes::Result;
use crate::model::Detail;
use crate::text::grouped;
use crate::ui::hooks::use_answer;
use crate::ui::layout::Layout;
use crate::ui::queries::read_detail;
use crate::ui::state::Ptr;
use crate::ui::widgets::{error_notice, nothing, use_paging};
use crate::web::document::Document;

const LAYOUTS_AT_ONCE: usize = 12;

/// What to show of the two kernels.
#[derive(Clone, PartialEq)]
pub enum Focus {
    /// The figures, and the layouts that changed. If none did, the arguments.
    Kernels,
    /// The same under a list of the changes, for two kernels that no row describes.
    KernelsAndChanges,
    /// Only the buffer of their modules that holds this variable.
    Variable(String),
}

#[derive(Properties, PartialEq)]
pub struct TwoKernelsProps {
    pub documents: Sides<Ptr<Document>>,
    pub kernels: Sides<KernelId>,
    pub focus: Focus,
}

struct Drawing {
    changes: Vec<Note>,
    figures: Vec<Figure>,
    layouts: Vec<Sides<Option<DrawnMap>>>,
}

struct DrawnMap {
    title: String,
    map: Ptr<ByteMap>,
    changed: Rc<[usize]>,
}

#[component]
pub fn TwoKernels(props: &TwoKernelsProps) -> Html {
    let question = (props.documents.clone(), props.kernels, props.focus.clone());
    let answer = use_answer(question.clone(), |(documents, kernels, focus)| {
        read_both(documents.clone(), *kernels, focus.clone())
    });
    let answer = answer.as_deref().filter(|(asked, _)| *asked == question);
    let total = match answer {
        Some((_, Ok(Some(drawing)))) => drawing.layouts.len(),
        _ => 0,
    };
    let (shown, more) = use_paging(total, LAYOUTS_AT_ONCE);
    let drawing = match answer {
        None => return nothing("Reading both kernels…"),
        Some((_, Err(error))) => return error_notice(format!("Cannot read both kernels: {error}")),
        Some((_, Ok(None))) => return Html::default(),
        Some((_, Ok(Some(drawing)))) => drawing,
    };
    html! {
        <div class="two-kernels">
            if props.focus == Focus::KernelsAndChanges {
                <ul class="notes" aria-label="Differences">
                    {for drawing.changes.iter().map(note_item)}
                    if drawing.changes.is_empty() {
                        <li>{"Their figures and layouts are the same."}</li>
                    }
                </ul>
            }
            {figure_table(props, &drawing.figures)}
            {for drawing.layouts[..shown].iter().map(layouts)}
            {more}
        </div>
    }
}

async fn read_both(
    documents: Sides<Ptr<Document>>,
    kernels: Sides<KernelId>,
    focus: Focus,
) -> Result<Option<Drawing>> {
    let old = read_kernel(&documents.old, kernels.old).await?;
    let new = read_kernel(&documents.new, kernels.new).await?;
    let both = SideBySide::of(Sides {
        old: &old,
        new: &new,
    });
    Ok(both.map(|both| Drawing::of(both, &focus)))
}

async fn read_kernel(document: &Ptr<Document>, kernel: KernelId) -> Result<Ptr<Detail>> {
    let module = document.session().catalog.kernels()[kernel].module;
    read_detail(document.to_rc(), module, Some(kernel)).await
}

impl Drawing {
    fn of(mut both: SideBySide, focus: &Focus) -> Self {
        match focus {
            Focus::Variable(name) => {
                both.figures.clear();
                both.layouts
                    .retain(|pair| pair.variable.as_ref() == Some(name));
            }
            Focus::Kernels | Focus::KernelsAndChanges => {
                both.layouts.retain(|pair| pair.variable.is_none());
                let has_changed = both.layouts.iter().any(|pair| pair.is_changed);
                both.layouts.retain(|pair| pair.is_changed || !has_changed);
            }
        }
        Self {
            changes: both.changes.iter().map(Note::of).collect(),
            figures: both.figures,
            layouts: both.layouts.into_iter().map(drawn_maps).collect(),
        }
    }
}

fn drawn_maps(pair: LayoutPair) -> Sides<Option<DrawnMap>> {
    pair.maps.map(|marked| {
        marked.map(|marked| DrawnMap {
            title: marked.title,
            map: Ptr::new(marked.map),
            changed: marked.changed.into(),
        })
    })
}

fn figure_table(props: &TwoKernelsProps, figures: &[Figure]) -> Html {
    let heading = |figure: &Figure| {
        let (heading, meaning) = figure.column.description();
        html! { <th class="number" title={meaning}>{heading}</th> }
    };
    let row = |side: Side| {
        let cell = |figure: &Figure| {
            let effect = figure.effect.filter(|_| side == Side::New);
            let class = classes!(
                "number",
                effect.map(|_| "changed"),
                effect.map(effect_class)
            );
            html! { <td {class}>{figure.values[side].map_or("–".into(), grouped)}</td> }
        };
        let session = props.documents[side].session();
        let kernel = props.kernels[side];
        html! {
            <tr>
                <th scope="row">{side.title()}</th>
                <td class="code whose" title={session.catalog.describe(kernel)}>
                    {kernel_text(&session.catalog, kernel)}
                </td>
                {for figures.iter().map(cell)}
            </tr>
        }
    };
    html! {
        if !figures.is_empty() {
            <div class="scroll" tabindex="0" role="group" aria-label="Figures">
                <table class="figures">
                    <thead>
                        <tr>
                            <th>{"Build"}</th>
                            <th>{"Kernel"}</th>
                            {for figures.iter().map(heading)}
                        </tr>
                    </thead>
                    <tbody>{for Side::BOTH.map(row)}</tbody>
                </table>
            </div>
        }
    }
}

fn layouts(maps: &Sides<Option<DrawnMap>>) -> Html {
    let draw = |side: Side| match &maps[side] {
        Some(DrawnMap {
            title,
            map,
            changed,
        }) => html! {
            <Layout
                map={map.clone()}
                changed={changed.clone()}
                label={format!("{}: {title}", side.title())}
                titled=true
            />
        },
        None => nothing(format!(
            "The {} build has none.",
            side.title().to_lowercase()
        )),
    };
    html! { <div class="grids">{for Side::BOTH.map(draw)}</div> }
}
