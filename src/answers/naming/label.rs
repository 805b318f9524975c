//! What tells an instance of a template from its siblings, in few enough letters for a table's row.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::place::add_places;
use super::template::{Form, TemplateName, is_version};
use super::words::{self, Word, is_filler, top_level_parts, without_namespaces};
use super::wrapper::core_of;

/// About as many letters as the table's name column shows in a window of 1,280 px.
const MOST_LETTERS: usize = 50;
/// Brackets, and words that cannot be shortened further, may take this much more.
const SPARE_LETTERS: usize = 6;
/// A word is not shortened to fewer letters than this.
const LEAST_WORD_LETTERS: usize = 11;
/// What a comma and a space add to each word.
const SEPARATOR_LETTERS: usize = 2;

pub struct Sibling<'a> {
    pub name: &'a str,
    /// What else may tell it from a sibling of the same name, the most telling first.
    pub circumstances: Vec<String>,
}

/// No two siblings have both the same `arguments` and the same `place`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    /// What follows the function, such as `‹128, bf16›`.
    pub arguments: String,
    /// Empty unless a sibling has the same arguments.
    pub place: String,
    /// The parts of the name that differ from some sibling's.
    pub differences: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Common,
    Differs,
    /// Without it, the instance could be taken for a sibling.
    Decides,
}

struct Instance<'a> {
    name: &'a str,
    words: Vec<Word>,
    /// One for each word.
    roles: Vec<Role>,
}

/// A label for each sibling.
pub fn labels(template: &TemplateName, siblings: Vec<Sibling<'_>>) -> Vec<Label> {
    let mut instances: Vec<_> = siblings
        .iter()
        .map(|sibling| Instance::new(template, sibling.name))
        .collect();
    mark_differences(&mut instances);
    mark_decisions(&mut instances);
    let mut labels: Vec<_> = instances
        .iter()
        .map(|instance| instance.label(template))
        .collect();
    let mut circumstances = Vec::new();
    for mut sibling in siblings {
        let mut parts = top_level_parts(sibling.name);
        let version = parts.find(|part| is_version(part)).unwrap_or_default();
        sibling.circumstances.push(version.into());
        circumstances.push(sibling.circumstances);
    }
    add_places(&mut labels, &circumstances);
    labels
}

/// A word differs if some sibling has its parent without having it.
fn mark_differences(instances: &mut [Instance<'_>]) {
    let mut holders: FxHashMap<u64, usize> = FxHashMap::default();
    for word in instances.iter().flat_map(|instance| &instance.words) {
        *holders.entry(word.identity).or_default() += 1;
    }
    let everyone = instances.len();
    for Instance { words, roles, .. } in instances {
        for (word, role) in words.iter().zip(roles) {
            let parent = word.parent.map(|parent| holders[&words[parent].identity]);
            if holders[&word.identity] < parent.unwrap_or(everyone) {
                *role = Role::Differs;
            }
        }
    }
}

/// A word decides if some sibling agrees on all the differing words before it, and not on this one.
fn mark_decisions(instances: &mut [Instance<'_>]) {
    let paths: Vec<_> = instances.iter().map(Instance::path).collect();
    let mut followers: FxHashMap<u64, usize> = FxHashMap::default();
    for &(_, step) in paths.iter().flatten() {
        *followers.entry(step).or_default() += 1;
    }
    let everyone = instances.len();
    for (instance, path) in instances.iter_mut().zip(paths) {
        let mut alike = everyone;
        for (word, step) in path {
            if followers[&step] < alike {
                instance.roles[word] = Role::Decides;
            }
            alike = followers[&step];
        }
    }
}

impl<'a> Instance<'a> {
    fn new(template: &TemplateName, name: &'a str) -> Self {
        let core = core_of(name);
        let words = match template.form {
            Form::Family => words::of_family(&name[..core.end], template.end_in(name)),
            Form::Plain | Form::Template => words::of_template(name),
        };
        Self {
            name,
            roles: vec![Role::Common; words.len()],
            words,
        }
    }

    fn text(&self, word: usize) -> &'a str {
        &self.name[self.words[word].range.clone()]
    }

    /// With OpenCL's shorter names for the unsigned types.
    fn spelling(&self, word: usize) -> Cow<'a, str> {
        match self.text(word).strip_prefix("unsigned ") {
            Some(rest) => format!("u{rest}").into(),
            None => self.text(word).into(),
        }
    }

    fn differing(&self) -> impl Iterator<Item = usize> {
        let differing = self.roles.iter().positions(|&role| role >= Role::Differs);
        differing.filter(|&word| !self.text(word).is_empty())
    }

    /// The differing words, each with a hash of it and those before it. Fillers come last, so that
    /// a lambda is told by its parameter's type rather than by its number.
    fn path(&self) -> Vec<(usize, u64)> {
        let order = self
            .differing()
            .sorted_by_key(|&word| is_filler(self.text(word)));
        let mut step = 0;
        let with_step = |word: usize| {
            step = FxBuildHasher.hash_one((step, self.words[word].identity));
            (word, step)
        };
        order.map(with_step).collect()
    }

    fn label(&self, template: &TemplateName) -> Label {
        let rest = &self.name[template.end_in(self.name)..core_of(self.name).end];
        let shown = self.shown_words();
        let arguments = match template.form {
            Form::Plain => String::new(),
            Form::Family if rest.len() <= MOST_LETTERS || shown.is_empty() => rest.into(),
            Form::Family => self.spell_family(&shown),
            Form::Template if shown.is_empty() || self.is_all_shown(&shown) => {
                Some(without_namespaces(rest))
                    .filter(|whole| whole.len() <= MOST_LETTERS)
                    .unwrap_or_else(|| self.spell_arguments(&shown))
            }
            Form::Template => self.spell_arguments(&shown),
        };
        let ranges = self.differing().map(|word| self.words[word].range.clone());
        Label {
            arguments: cut_in_the_middle(&arguments, MOST_LETTERS + SPARE_LETTERS),
            place: String::new(),
            differences: ranges.collect(),
        }
    }

    /// The first word is the function's.
    fn is_all_shown(&self, shown: &[(usize, String)]) -> bool {
        shown.len() + 1 == self.words.len()
    }

    /// The words that decide, and as many others that differ as there is room for. Each comes with
    /// the text to show for it.
    fn shown_words(&self) -> Vec<(usize, String)> {
        let (mut shown, others): (Vec<_>, Vec<_>) = self
            .differing()
            .partition(|&word| self.roles[word] == Role::Decides);
        let letters = |words: &[usize], longest: usize| -> usize {
            let lengths = words
                .iter()
                .map(|&word| self.spelling(word).len().min(longest));
            lengths.map(|length| length + SEPARATOR_LETTERS).sum()
        };
        for word in others {
            let text = self.text(word);
            // A type often recurs through a name. Two equal values are two choices.
            let is_value = text.starts_with(char::is_numeric) || matches!(text, "true" | "false");
            let is_repeat = !is_value && shown.iter().any(|&other| self.text(other) == text);
            if is_filler(text) || is_repeat {
                continue;
            }
            if letters(&shown, usize::MAX) + text.len() > MOST_LETTERS {
                break;
            }
            shown.push(word);
        }
        shown.sort_unstable();
        let longest = (LEAST_WORD_LETTERS..=MOST_LETTERS)
            .rfind(|&longest| letters(&shown, longest) <= MOST_LETTERS + SEPARATOR_LETTERS)
            .unwrap_or(LEAST_WORD_LETTERS);
        let with_text = |word| (word, cut_in_the_middle(&self.spelling(word), longest));
        shown.into_iter().map(with_text).collect()
    }

    /// `‹4, AddFunctor<float>›`: a word stands within the brackets of a shown word above it.
    fn spell_arguments(&self, shown: &[(usize, String)]) -> String {
        let mut text = String::from("‹");
        let mut open = Vec::new();
        let mut previous = None;
        for (word, word_text) in shown {
            while open
                .pop_if(|outer| !self.is_argument_of(*word, *outer))
                .is_some()
            {
                text.push('>');
            }
            match previous {
                None => {}
                Some(outer) if self.is_argument_of(*word, outer) => {
                    open.push(outer);
                    text.push('<');
                }
                Some(_) if is_declarator(word_text) => text.push(' '),
                Some(_) => text.push_str(", "),
            }
            text.push_str(word_text);
            previous = Some(*word);
        }
        if shown.is_empty() {
            text.push('…');
        }
        text + &">".repeat(open.len()) + "›"
    }

    fn is_argument_of(&self, word: usize, outer: usize) -> bool {
        let Word {
            parent, is_suffix, ..
        } = self.words[word];
        if is_suffix && parent == Some(outer) && is_declarator(self.text(word)) {
            return false;
        }
        std::iter::successors(parent, |&above| self.words[above].parent).contains(&outer)
    }

    /// `f16_tn…128x64…`, where each ellipsis stands for words that are left out.
    fn spell_family(&self, shown: &[(usize, String)]) -> String {
        let mut text = String::new();
        let mut next = 0;
        for (word, word_text) in shown {
            if *word > next {
                text.push('…');
            } else if next > 0 {
                text.push('_');
            }
            text.push_str(word_text);
            next = word + 1;
        }
        if next < self.words.len() {
            text.push('…');
        }
        text
    }
}

fn is_declarator(word: &str) -> bool {
    word.trim_start_matches("const").starts_with(['*', '&'])
}

/// Words that differ mostly do so at their start or their end.
pub fn cut_in_the_middle(word: &str, most_letters: usize) -> String {
    let letters: Vec<_> = word.chars().collect();
    if letters.len() <= most_letters {
        return word.into();
    }
    let head = &letters[..most_letters / 2];
    let tail = &letters[letters.len() - (most_letters - 1) / 2..];
    head.iter().chain(&['…']).chain(tail).collect()
}
