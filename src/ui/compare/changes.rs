//! The verdict, and the list of changes.

use itertools::Itertools;
use web_sys::Element;
use yew::prelude::*;

use super::pair::BuildPair;
use super::pairing::{KernelChoice, Pairing};
use super::rows::Rows;
use crate::answers::catalog::KernelId;
use crate::answers::compare::{
    Builds, Change, ChangeKind, ChangeSubject, ChangedItem, Comparison, Effect, Note, Side, Sides,
};
use crate::answers::filter::{Extent, WantedTarget};
use crate::text::grouped;
use crate::text::typed::{bare, folded};
use crate::ui::hooks::typed;
use crate::ui::state::Ptr;
use crate::ui::widgets::{nothing, titled_table, use_paging};

const LINES_AT_ONCE: usize = 60;

/// What the user has typed and chosen. The pair keeps it while other views are shown.
#[derive(Clone, Default, PartialEq)]
pub struct Choices {
    kind: Option<ChangeKind>,
    query: String,
    is_pairing: bool,
    kernels: Sides<KernelChoice>,
}

/// What stands above the list, whatever the filter.
struct Summary {
    verdict: String,
    /// Each kind of change that fails, with its count.
    failures: Vec<(ChangeKind, usize)>,
    /// All was compared, and nothing fails.
    is_fine: bool,
    /// The worst entry that has layouts to show.
    first_open: Option<usize>,
}

impl Summary {
    fn of(comparison: &Comparison) -> Self {
        let mut first_page = comparison.entries.iter().take(LINES_AT_ONCE);
        Self {
            verdict: comparison.verdict(),
            failures: comparison.failures(),
            is_fine: !comparison.fails() && !comparison.is_unrelated && comparison.untraced == 0,
            first_open: first_page.position(has_grids),
        }
    }
}

#[derive(Properties, PartialEq)]
pub struct ChangeListProps {
    pub pair: Ptr<BuildPair>,
}

#[component]
pub fn ChangeList(ChangeListProps { pair }: &ChangeListProps) -> Html {
    let redraw = use_force_update();
    let choices = pair.choices.borrow().clone();
    let onchoose = use_callback(pair.clone(), move |choices, pair| {
        pair.choices.replace(choices);
        redraw.force_update();
    });
    let summary = use_memo((), |()| {
        pair.with_comparison(|_, comparison| Summary::of(comparison))
    });
    let lines = use_memo((choices.kind, folded(&choices.query)), |(kind, query)| {
        matching_lines(pair, *kind, query)
    });
    let (shown, more) = use_paging(lines.len(), LINES_AT_ONCE);
    let top = use_node_ref();
    let onpair = use_callback((pair.clone(), top.clone()), {
        let onchoose = onchoose.clone();
        move |(side, kernel), (pair, top)| {
            onchoose.emit(pairing_with(pair, side, kernel));
            top.cast::<Element>().inspect(Element::scroll_into_view);
        }
    });
    let rows = lines[..shown].iter().map(|entries| {
        let key = format!("{} {}", entries[0], entries.len());
        let first_open = summary.first_open;
        let onpair = onpair.clone();
        html! { <Rows {key} pair={pair.clone()} entries={entries.clone()} {first_open} {onpair} /> }
    });
    let is_partial = pair.sides().iter().any(|side| side.session().is_partial());
    let is_fine = summary.is_fine && !is_partial;
    let is_narrowed = choices.kind.is_some() || !choices.query.is_empty();
    html! {
        <>
            <p ref={top} class={classes!("notice", "verdict", is_fine.then_some("fine"))}>
                <strong>{&summary.verdict}</strong>
            </p>
            {toolbar(&summary, &choices, &onchoose, !lines.is_empty() || is_narrowed)}
            if choices.is_pairing {
                <Pairing
                    documents={pair.documents()}
                    choices={choices.kernels.clone()}
                    onchange={editor(&choices, &onchoose, |own, kernels| own.kernels = kernels)}
                />
            }
            {titled_table("Changes", &["Gate", "Kernel", "Target", "What changed"], rows)}
            if lines.is_empty() && is_narrowed {
                {nothing("No change matches. This filter takes only names, files and targets.")}
            }
            {more}
        </>
    }
}

/// A handler that changes one of the choices.
fn editor<T: 'static>(
    choices: &Choices,
    onchoose: &Callback<Choices>,
    edit: impl Fn(&mut Choices, T) + 'static,
) -> Callback<T> {
    let choices = choices.clone();
    onchoose.reform(move |value| {
        let mut choices = choices.clone();
        edit(&mut choices, value);
        choices
    })
}

/// Starts a pairing with this kernel, and offers its template's instances on the other side.
fn pairing_with(pair: &BuildPair, side: Side, kernel: KernelId) -> Choices {
    let mut choices = pair.choices.borrow().clone();
    choices.is_pairing = true;
    choices.kernels = Sides::default();
    choices.kernels[side].kernel = Some(kernel);
    pair.with_comparison(|builds, _| {
        let function = &builds.catalog(side).template_of(kernel).function;
        let mut templates = builds.catalog(side.other()).templates().all.iter();
        if templates.any(|template| template.name.function == *function) {
            choices.kernels[side.other()].filter = function.clone();
        }
    });
    choices
}

fn toolbar(
    summary: &Summary,
    choices: &Choices,
    onchoose: &Callback<Choices>,
    has_filter: bool,
) -> Html {
    // A chip limits the list to one kind of change, or lifts that limit.
    let chip = |&(kind, count): &(ChangeKind, usize)| {
        let is_chosen = choices.kind == Some(kind);
        let toggle = move |own: &mut Choices, _| own.kind = (!is_chosen).then_some(kind);
        let onclick = editor(choices, onchoose, toggle);
        html! {
            <button class="button" aria-pressed={is_chosen.to_string()} {onclick}>
                {format!("{kind} {}", grouped(count as u64))}
            </button>
        }
    };
    let onclick = editor(choices, onchoose, |own, _| own.is_pairing = !own.is_pairing);
    let oninput = editor(choices, onchoose, |own, event: InputEvent| {
        own.query = typed(&event)
    });
    html! {
        <div class="toolbar">
            {for summary.failures.iter().map(chip)}
            <span class="actions">
                <button class="button" aria-expanded={choices.is_pairing.to_string()} {onclick}>
                    {"Pair two kernels"}
                </button>
                if has_filter {
                    <input
                        aria-label="Filter changes"
                        placeholder="Name, file or target"
                        value={choices.query.clone()}
                        {oninput}
                    />
                }
            </span>
        </div>
    }
}

/// The entries of each line that the filter leaves.
fn matching_lines(pair: &BuildPair, kind: Option<ChangeKind>, query: &str) -> Vec<Vec<usize>> {
    let words = query.split_whitespace().map(Sought::of).collect_vec();
    pair.with_comparison(|builds, comparison| {
        let is_match = |entry: &ChangedItem| matches_filter(builds, entry, kind, &words);
        comparison.by_template(comparison.entries.iter().positions(is_match))
    })
}

/// One typed word, as part of a name and as a target or a GPU.
struct Sought {
    text: String,
    target: WantedTarget,
}

impl Sought {
    fn of(word: &str) -> Self {
        let text = bare(word);
        let target = text.trim_start_matches("target:");
        let known = WantedTarget::known(target, Extent::Part);
        let target = known.unwrap_or_else(|_| WantedTarget::spelled(target, Extent::Part));
        Self { text, target }
    }
}

/// Whether the entry fails on a change of this kind, and has every word in its name, files or
/// targets.
fn matches_filter(
    builds: Builds<'_>,
    entry: &ChangedItem,
    kind: Option<ChangeKind>,
    words: &[Sought],
) -> bool {
    let name_has = |word: &str| {
        let Some((side, kernel)) = entry.subject.kernel() else {
            return folded(&builds.name(&entry.subject, true)).contains(word);
        };
        let catalog = builds.catalog(side);
        if catalog.name_of(kernel).searchable().contains(word) {
            return true;
        }
        let place = catalog.module_of(kernel).place();
        place.is_some_and(|place| folded(place).contains(word))
    };
    let has_target = |wanted: &WantedTarget| {
        let variants = builds.targets(&entry.subject);
        variants.iter().any(|variant| wanted.takes(&variant.target))
    };
    let fails_on = |kind| {
        entry
            .changes
            .iter()
            .any(|change| change.kind == kind && change.fails())
    };
    let file_has = |word: &str| {
        let files = builds.files(&entry.subject);
        files.iter().any(|file| folded(file).contains(word))
    };
    let has =
        |word: &Sought| name_has(&word.text) || has_target(&word.target) || file_has(&word.text);
    kind.is_none_or(fails_on) && words.iter().all(has)
}

fn has_grids(entry: &ChangedItem) -> bool {
    let calls_for_grids = |change: &Change| {
        matches!(
            change.kind,
            ChangeKind::Arguments | ChangeKind::Buffers | ChangeKind::Lost
        )
    };
    let has_both_sides = matches!(
        entry.subject,
        ChangeSubject::Pair { .. } | ChangeSubject::Variable { .. }
    );
    has_both_sides && entry.changes.iter().any(calls_for_grids)
}

pub fn effect_class(effect: Effect) -> &'static str {
    match effect {
        Effect::Worse => "worse",
        Effect::Better => "good",
        Effect::Neutral => "quiet",
    }
}

pub fn note_item(note: &Note) -> Html {
    let class = if note.change.fails() {
        "bad"
    } else {
        effect_class(note.change.effect)
    };
    html! { <li {class}>{&note.text}</li> }
}
