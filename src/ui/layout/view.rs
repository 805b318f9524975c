//! The one component that draws any payload or buffer: a 16-byte grid and a table, linked by hover
//! and click.

use std::rc::Rc;

use itertools::Itertools;
use web_sys::{Element, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

use super::grid::{Grid, use_class};
use super::highlight::HighlightProps;
use super::my_bytes::{BytesPlace, MyBytes, use_my_bytes};
use super::share::{MapAndNote, Share};
use super::table::FieldTable;
use crate::answers::layout::{ByteMap, Found, Place, Role};
use crate::answers::values::{Values, cut_bytes};
use crate::export::markdown::Provenance;
use crate::text::{counted, grouped};
use crate::ui::drafts::use_draft;
use crate::ui::hooks::typed;
use crate::ui::state::Ptr;

/// Names the kernel or module that the layouts belong to, for the title of one that is shared.
/// A view provides it as a context.
#[derive(Clone, PartialEq)]
pub struct LayoutOwner(pub String);

#[derive(Properties, PartialEq)]
pub struct LayoutProps {
    pub map: Ptr<ByteMap>,
    /// What these bytes are.
    pub label: AttrValue,
    /// Draws the label in the toolbar. Otherwise it only names the region for screen readers.
    #[prop_or_default]
    pub titled: bool,
    #[prop_or_default]
    pub badge: Option<&'static str>,
    #[prop_or_default]
    pub note: Option<String>,
    /// The fields that differ from another build's, sorted.
    #[prop_or_default]
    pub changed: Rc<[usize]>,
    /// Where the layout comes from, for Markdown.
    #[prop_or_default]
    pub provenance: Option<Provenance>,
    /// Layouts that take turns in one place share what is typed in the offset field.
    #[prop_or_default]
    pub place: Option<&'static str>,
    /// Called with a typed offset that is not in this map, and may lie in another bank.
    #[prop_or_default]
    pub onlookup: Callback<Place>,
    /// With this, the user can give a dump, and see it as values.
    #[prop_or_default]
    pub bytes: Option<BytesPlace>,
    /// Gives the layout without the user's declarations, which enter a link only on request.
    #[prop_or_default]
    pub unnamed: Option<Callback<(), MapAndNote>>,
    /// More controls for the toolbar.
    #[prop_or_default]
    pub children: Html,
    /// The panel that one of those controls has opened. It goes under the toolbar.
    #[prop_or_default]
    pub panel: Html,
}

#[component]
pub fn Layout(props: &LayoutProps) -> Html {
    let map = &props.map;
    let root = use_node_ref();
    // A click is kept with its map, since the map can change while the component stays.
    let clicked = use_state_eq(|| None::<(Ptr<ByteMap>, usize)>);
    let hovered = use_state_eq(|| None);
    let owner = use_context::<LayoutOwner>();
    let query = use_draft::<String>(query_key(props, owner.as_ref()));
    let found = (!query.trim().is_empty()).then(|| map.look_up(&query));
    let found_field = match &found {
        Some(Ok(found)) => Some(found.field),
        _ => None,
    };
    let clicked_field = match &*clicked {
        Some((clicked_map, field)) if clicked_map == map => Some(*field),
        _ => None,
    };
    let chosen = found_field.or(clicked_field);
    use_effect_with((root.clone(), found_field), |(root, field)| {
        if field.is_some() {
            reveal_chosen(root);
        }
    });

    let onchoose = Callback::from({
        let map = map.clone();
        let query = query.setter();
        move |field| {
            query.set(String::new());
            // A click on the chosen field clears the choice.
            clicked.set((chosen != Some(field)).then(|| (map.clone(), field)));
        }
    });
    let title = match owner {
        Some(LayoutOwner(owner)) => format!("{owner}, {}", props.label),
        None => props.label.to_string(),
    };
    let bytes = use_my_bytes(map, &title, props.bytes.as_ref(), onchoose.clone());
    let family = |field: Option<usize>| field.map_or(0..0, |field| map.family(field));
    let highlight = HighlightProps {
        map: map.clone(),
        chosen: family(chosen),
        hovered: family(*hovered),
        changed: props.changed.clone(),
        values: bytes.values.clone(),
        onchoose,
        onhover: Callback::from(move |field| hovered.set(field)),
    };
    let readout = match found {
        Some(Ok(found)) => found_text(map, &found, bytes.values.as_ref().map(|values| &***values)),
        Some(Err(reason)) => html! {
            <span class="bad">{format!("{}: {reason}", query.trim())}</span>
        },
        None => chosen
            .map(|field| field_text(map, field))
            .unwrap_or_default(),
    };
    html! {
        <section ref={root} class="layout" aria-label={props.label.clone()}>
            {toolbar(props, title, &query, &bytes)}
            {bytes.panel}
            {props.panel.clone()}
            if let Some(note) = &props.note {
                <p class="layout-note quiet">{note}</p>
            }
            {reads_legend(map)}
            <Grid ..highlight.clone() />
            <p class="readout" aria-live="polite">{readout}</p>
            <FieldTable ..highlight />
        </section>
    }
}

fn query_key(props: &LayoutProps, owner: Option<&LayoutOwner>) -> String {
    let owner = owner.map_or("", |LayoutOwner(owner)| owner);
    format!("offset in {owner}, {}", props.place.unwrap_or(&props.label))
}

/// The bytes of each kind. Declared bytes come in several colours, each of which is named.
fn legend(map: &ByteMap) -> Html {
    let colours = map.declared_roles();
    let total = |(role, bytes): (Role, u64)| {
        let text = format!("{} {}", grouped(bytes), role.total_name());
        if role != Role::Value || colours == [Role::Value] {
            return html! { <span class={classes!("legend", role.word())}>{text}</span> };
        }
        html! {
            <span class="colours">
                {text}{":"}
                for role in &colours {
                    <span class={classes!("legend", role.word())}>{role.word()}</span>
                }
            </span>
        }
    };
    map.totals().into_iter().map(total).collect()
}

/// The bytes that the code reads and does not, and why some are unsure.
fn reads_legend(map: &ByteMap) -> Html {
    let totals = map.use_totals();
    let doubt = map.doubt();
    html! {
        if !totals.is_empty() || doubt.is_some() {
            <p class="layout-note use-legend">
                for (used, bytes) in totals {
                    <span class={classes!("legend", "value", use_class(used))}>
                        {format!("{} {}", grouped(bytes), used.text())}
                    </span>
                }
                <span class="quiet">{doubt}</span>
            </p>
        }
    }
}

fn toolbar(
    props: &LayoutProps,
    title: String,
    query: &UseStateHandle<String>,
    bytes: &MyBytes,
) -> Html {
    let map = &props.map;
    html! {
        <div class="toolbar">
            if props.titled {
                <strong class="code">{&props.label}</strong>
            }
            if let Some(size) = map.size_text() {
                <strong>{size}</strong>
            }
            if let Some(badge) = props.badge {
                <span class="badge">{badge}</span>
            }
            {legend(map)}
            <span class="actions">
                {offset_field(props, query)}
                {bytes.button.clone()}
                {props.children.clone()}
                <Share
                    map={map.clone()}
                    {title}
                    note={props.note.clone()}
                    provenance={props.provenance.clone()}
                    predicted={props.badge.is_some()}
                    dump={bytes.for_link.clone()}
                    unnamed={props.unnamed.clone()}
                />
            </span>
        </div>
    }
}

fn offset_field(props: &LayoutProps, query: &UseStateHandle<String>) -> Html {
    let hint = match props.map.bank_text(0) {
        Some(example) => format!("0x40 or {example}"),
        None if props.map.origins.is_empty() => "Offset or name".into(),
        None => "Name".into(),
    };
    let value = String::clone(query);
    let query = query.setter();
    let onlookup = props.onlookup.clone();
    let map = props.map.clone();
    let oninput = move |event: InputEvent| {
        let text = typed(&event);
        if let Some(place) = Place::parse(&text)
            && map.look_up(&text).is_err()
        {
            onlookup.emit(place);
        }
        query.set(text);
    };
    html! {
        <input
            class="code offset"
            aria-label="Go to offset"
            placeholder={hint}
            spellcheck="false"
            {value}
            {oninput}
        />
    }
}

fn found_text(map: &ByteMap, found: &Found, values: Option<&Values>) -> Html {
    let value = values.and_then(|values| {
        // A name can stand for one component, and an offset stands for the whole vector.
        let named = values
            .list
            .iter()
            .find(|value| value.name == found.name && !value.is_padding());
        let line = || {
            values
                .line_at(found.field, found.offset)
                .filter(|line| line.name() == found.name && !line.first().is_bytes())
        };
        named.map(cut_bytes).or_else(|| Some(line()?.text()))
    });
    let offset = map.offset_text(found.offset);
    let inside = found.inside;
    let lead = if inside == 0 {
        format!("{offset} is ")
    } else {
        format!("{offset} is byte {inside} of ")
    };
    html! {
        <>
            {lead}
            <strong class="code">{&found.name}</strong>
            if let Some(value) = value {
                <span class="code">{" = "}{value}</span>
            }
            {" "}
            <span class="quiet">{&map.fields[found.field].note}</span>
        </>
    }
}

fn field_text(map: &ByteMap, field: usize) -> Html {
    let field = &map.fields[field];
    let size = field.size.map(|size| counted(size, "byte"));
    let place = field
        .offset
        .map(|offset| format!("at {}", map.offset_text(offset)));
    let in_bank = field.offset.and_then(|offset| map.bank_text(offset));
    let facts = [Some(field.type_name.clone()), size, place, in_bank]
        .into_iter()
        .flatten()
        .filter(|fact| !fact.is_empty())
        .join(", ");
    html! {
        <>
            <strong class="code">{&field.name}</strong>
            {format!(" {facts} ")}
            <span class="quiet">{&field.note}</span>
        </>
    }
}

fn reveal_chosen(root: &NodeRef) {
    if let Some(root) = root.cast::<Element>()
        && let Ok(Some(chosen)) = root.query_selector(".chosen")
    {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        chosen.scroll_into_view_with_scroll_into_view_options(&options);
    }
}
