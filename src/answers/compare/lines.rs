//! The lines in which a comparison is told: one for an entry, or one for all of a template's.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{
    Bond, Builds, Change, ChangeKind, ChangeSubject, ChangedItem, Comparison, Effect, Side,
};
use crate::answers::catalog::KernelId;
use crate::model::words;
use crate::text::{counted, listed};

/// A template with more entries than this gets one line for them all.
const MOST_SEPARATE_ENTRIES: usize = 3;
const MOST_NAMED_FILES: usize = 3;

words! {
    Standing {
        Fails = "fails",
        Passes = "passes",
        Better = "better",
    }
}

pub struct Line {
    pub standing: Standing,
    pub name: String,
    pub targets: Vec<String>,
    /// Empty if each build is one file.
    pub files: Vec<String>,
    /// How many entries it stands for.
    pub entries: usize,
    /// How many of them fail.
    pub regressions: usize,
    /// Worst first.
    pub notes: Vec<Note>,
}

/// One change, or all of a template's changes of one sort.
#[derive(Clone, PartialEq)]
pub struct Note {
    pub text: String,
    /// Of several, the largest.
    pub change: Change,
}

impl Note {
    pub fn of(change: &Change) -> Self {
        Self {
            text: change.to_string(),
            change: change.clone(),
        }
    }
}

impl Line {
    /// `a.so and b.so`, or `a.so and 5 other files`.
    pub fn files_text(&self) -> String {
        match &self.files[..] {
            [first, others @ ..] if self.files.len() > MOST_NAMED_FILES => {
                format!("{first} and {}", counted(others.len() as u64, "other file"))
            }
            files => listed(files),
        }
    }
}

impl Standing {
    /// Where a change that could fail goes one way, lesser changes do not count.
    fn of(entries: &[&ChangedItem]) -> Self {
        let changes = entries.iter().flat_map(|entry| &entry.changes);
        if changes.clone().any(Change::fails) {
            return Self::Fails;
        }
        let weightiest = changes
            .filter(|change| change.effect != Effect::Neutral)
            .min_by_key(|change| (!change.kind.is_gated(), change.effect));
        match weightiest {
            Some(change) if change.effect == Effect::Better => Self::Better,
            _ => Self::Passes,
        }
    }
}

impl Comparison {
    /// Shares these entries out among lines, by template. The worst entry of each keeps its place.
    pub fn by_template(&self, entries: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        let templates = entries
            .into_iter()
            .into_group_map_by(|&index| self.entries[index].template);
        let mut lines = Vec::new();
        for (template, entries) in templates {
            if template.is_some() && entries.len() > MOST_SEPARATE_ENTRIES {
                lines.push(entries);
            } else {
                lines.extend(entries.into_iter().map(|index| vec![index]));
            }
        }
        lines.sort_unstable_by_key(|entries| entries[0]);
        lines
    }

    /// Every line. If `lists_all`, nothing is summed up or abridged.
    pub fn lines<'a>(
        &'a self,
        builds: Builds<'a>,
        lists_all: bool,
    ) -> impl ExactSizeIterator<Item = Line> + 'a {
        let all = 0..self.entries.len();
        let groups = if lists_all {
            all.map(|index| vec![index]).collect()
        } else {
            self.by_template(all)
        };
        let line = move |entries: Vec<usize>| self.line(builds, &entries, lists_all);
        groups.into_iter().map(line)
    }

    /// The line for one entry, or for several of one template.
    pub fn line(&self, builds: Builds<'_>, entries: &[usize], has_whole_names: bool) -> Line {
        let entries = entries
            .iter()
            .map(|&index| &self.entries[index])
            .collect_vec();
        let subjects = entries.iter().map(|entry| &entry.subject);
        let targets = subjects.clone().flat_map(|subject| builds.targets(subject));
        let files = subjects
            .filter(|_| self.has_several_files)
            .flat_map(|subject| builds.files(subject));
        let (name, notes) = match entries[..] {
            [only] => (
                builds.name(&only.subject, has_whole_names),
                only.changes.iter().map(Note::of).collect(),
            ),
            _ => (template_name(builds, &entries), summed_up(builds, &entries)),
        };
        Line {
            standing: Standing::of(&entries),
            name,
            targets: targets.sorted().dedup().map(ToString::to_string).collect(),
            files: files.unique().collect(),
            entries: entries.len(),
            regressions: entries.iter().filter(|entry| entry.fails()).count(),
            notes,
        }
    }
}

fn template_name(builds: Builds<'_>, entries: &[&ChangedItem]) -> String {
    let kernels = entries.iter().filter_map(|entry| entry.subject.kernel());
    let Some((side, _)) = kernels.clone().next() else {
        return builds.name(&entries[0].subject, false);
    };
    let of_side = kernels.filter(|&(own, _)| own == side);
    let kernels = of_side.map(|(_, kernel)| kernel).collect_vec();
    builds.catalog(side).shared_name(&kernels)
}

/// What the changes that are counted together have in common.
#[derive(PartialEq, Eq, Hash)]
struct Sort<'a> {
    kind: ChangeKind,
    /// Changes of a kind that never fails are counted together, whichever way they go.
    effect: Option<Effect>,
    fails: bool,
    is_allowed: bool,
    /// Absent for changes whose words name a member or a value.
    what: Option<&'a str>,
}

impl<'a> Sort<'a> {
    fn of(change: &'a Change) -> Self {
        let has_own_words = change.numbers.is_none()
            && (change.kind.is_of_interface() || change.kind == ChangeKind::Property);
        Self {
            kind: change.kind,
            effect: change.kind.is_gated().then_some(change.effect),
            fails: change.fails(),
            is_allowed: change.is_allowed,
            what: (!has_own_words).then_some(&change.what),
        }
    }
}

type Occurrence<'a> = (&'a ChangeSubject, &'a Change);

fn summed_up(builds: Builds<'_>, entries: &[&ChangedItem]) -> Vec<Note> {
    let mut sorts: IndexMap<_, Vec<Occurrence<'_>>> = IndexMap::new();
    for entry in entries {
        for change in &entry.changes {
            let occurrences = sorts.entry(Sort::of(change)).or_default();
            occurrences.push((&entry.subject, change));
        }
    }
    let is_one_kernel = instances(builds, entries.iter().map(|entry| &entry.subject)) == 1;
    sorts
        .values()
        .map(|occurrences| tally(builds, occurrences, is_one_kernel))
        .sorted_by_key(|note| (!note.change.fails(), note.change.kind))
        .collect()
}

fn instances<'a>(builds: Builds<'_>, subjects: impl Iterator<Item = &'a ChangeSubject>) -> u64 {
    let identity = |(side, kernel): (Side, KernelId)| {
        let catalog = builds.catalog(side);
        (
            side,
            catalog.kernels()[kernel].name,
            catalog.module_of(kernel).place(),
        )
    };
    let kernels = subjects.filter_map(ChangeSubject::kernel);
    kernels.map(identity).unique().count() as u64
}

/// `occupancy % fell in 3 instances (such as gemm<8> on sm_90: occupancy % 100 → 75)`
fn tally(builds: Builds<'_>, occurrences: &[Occurrence<'_>], is_one_kernel: bool) -> Note {
    let subjects = occurrences.iter().map(|&(subject, _)| subject);
    let changes = occurrences.iter().map(|&(_, change)| change);
    let largest = occurrences
        .iter()
        .rev()
        .max_by_key(|(_, change)| change.weight());
    let &(subject, example) = largest.unwrap_or(&occurrences[0]);
    let mut note = Note::of(example);
    if !changes.clone().map(|change| change.effect).all_equal() {
        note.change.effect = Effect::Neutral;
    }
    let count = instances(builds, subjects.clone());
    // A change that is about no instance is about the whole template already.
    if count == 0 {
        return note;
    }
    let is_uniform = changes.clone().all_equal();
    let topic = match example.numbers {
        _ if is_uniform => Change {
            is_allowed: false,
            ..example.clone()
        }
        .to_string(),
        Some(_) => format!("{} {}", example.what, direction(changes)),
        None => topic_of(example.kind),
    };
    let count = counted(count, "instance");
    note.text = match example.kind {
        _ if is_one_kernel => {
            let targets = subjects
                .flat_map(|subject| builds.targets(subject))
                .unique();
            format!(
                "{topic} on {}",
                counted(targets.count().max(1) as u64, "target")
            )
        }
        ChangeKind::Lost | ChangeKind::Gained | ChangeKind::Renamed => {
            format!("{count} {}", example.kind)
        }
        ChangeKind::Untraced => format!("{count} not traced to a new name"),
        _ => format!("{topic} in {count}"),
    };
    if example.fails() {
        note.text += &witness(builds, subject, (!is_uniform).then_some(example));
    } else if example.is_allowed {
        note.text += " (allowed)";
    } else if !is_uniform && example.kind == ChangeKind::Property && example.numbers.is_none() {
        note.text += &format!(" (such as: {example})");
    }
    note
}

fn topic_of(kind: ChangeKind) -> String {
    match kind {
        ChangeKind::Property => "properties changed".into(),
        ChangeKind::Launch => "launch size changed".into(),
        kind => format!("{kind} changed"),
    }
}

fn direction<'a>(changes: impl Iterator<Item = &'a Change>) -> &'static str {
    let has_risen = |change: &Change| Some(change.numbers?.new? > change.numbers?.old?);
    match changes.map(has_risen).all_equal_value() {
        Ok(Some(true)) => "rose",
        Ok(Some(false)) => "fell",
        _ => "changed",
    }
}

/// Names one kernel that fails, and how, so that the reader knows where to look.
fn witness(builds: Builds<'_>, subject: &ChangeSubject, change: Option<&Change>) -> String {
    let mut text = match subject {
        ChangeSubject::Pair { kernels, bond, .. } if *bond == Bond::Renamed => {
            builds.new.brief_name(kernels.new)
        }
        subject => builds.name(subject, false),
    };
    if let Some(target) = builds.targets(subject).first() {
        text += &format!(" on {target}");
    }
    if let Some(change) = change {
        text += &format!(": {change}");
    }
    format!(" (such as {text})")
}
