//! Reads a filter's text, term by term.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use itertools::{Itertools, Position};

use super::target::{Extent, WantedTarget};
use super::uses::{self, spirv_names};
use super::words::{self, column_named};
use super::{Doubt, Term, Test};
use crate::answers::findings::{Finding, Findings};
use crate::bytes::{Error, Result};
use crate::text::typed::{self, Amount, NumberFault};
use crate::text::{listed, nearest};

/// Each can stand before a finding: `is:spills`, `needs:hostcall`.
const FINDING_KEYS: [&str; 5] = ["is", "has", "needs", "uses", "finding"];
/// The other keys that take text.
const TEXT_KEYS: [&str; 9] = [
    "target",
    "arch",
    "format",
    "stage",
    "path",
    "file",
    "name",
    "capability",
    "extension",
];
/// As in `NVIDIA GeForce RTX 4070 Ti Super`.
const MOST_WORDS_OF_A_GPU: usize = 6;

/// Longest first, so that `>=` is not read as `>`.
const OPERATORS: &[(&str, &[Ordering])] = &[
    (":>=", &[Greater, Equal]),
    (":<=", &[Less, Equal]),
    (":>", &[Greater]),
    (":<", &[Less]),
    (">=", &[Greater, Equal]),
    ("=>", &[Greater, Equal]),
    ("<=", &[Less, Equal]),
    ("=<", &[Less, Equal]),
    ("!=", &[Less, Greater]),
    ("==", &[Equal]),
    (">", &[Greater]),
    ("<", &[Less]),
    ("=", &[Equal]),
    (":", &[Equal]),
];

/// `vgprs>128` or `target : gfx9`, taken apart.
pub(super) struct Keyed<'a> {
    pub key: &'a str,
    pub sign: &'static str,
    orders: &'static [Ordering],
    pub value: String,
    /// The text that follows the value.
    pub rest: &'a str,
}

/// Parses the first term of folded text, and advances `rest` past it.
pub fn take_term(rest: &mut &str) -> Term {
    let negated = rest.strip_prefix(['-', '!']);
    let negated = negated.filter(|after| !after.is_empty() && !after.starts_with([' ', '=']));
    *rest = negated.unwrap_or(rest);
    let mut term = take_unsigned_term(rest);
    term.is_negated ^= negated.is_some();
    term
}

fn take_unsigned_term(rest: &mut &str) -> Term {
    let Some(mut keyed) = Keyed::split(rest) else {
        return take_finding_phrase(rest).unwrap_or_else(|| take_name(rest));
    };
    let reason = match keyed.term() {
        Ok(term) => {
            *rest = keyed.rest;
            return term;
        }
        Err(reason) => reason,
    };
    // Templates and ABI tags have the same signs, as in `gemm<8` and `[abi:cxx11]`.
    let word = take_word(rest);
    let mut term = Term::of(Test::Word(word.into()));
    if !keyed.can_only_be_a_name() {
        for text in [word.into(), format!("{}{}", keyed.sign, keyed.value)] {
            term.doubts.push(Doubt {
                tests: vec![Test::Word(text)],
                reason: reason.clone(),
            });
        }
    }
    term
}

/// A word, or text in quotes.
fn take_name(rest: &mut &str) -> Term {
    let name = take_word(rest);
    let mut term = Term::of(Test::Word(name.into()));
    let reason = if name.starts_with('-') {
        format!("no kernel's name holds \"{name}\". One minus negates a term; is this a flag?")
    } else if Keyed::split(name).is_some_and(|mut keyed| keyed.term().is_ok()) {
        format!("quoted text is looked for in names, and none holds \"{name}\". Remove the quotes")
    } else {
        return term;
    };
    let tests = term.tests.clone();
    term.doubts.push(Doubt { tests, reason });
    term
}

/// `needs hostcall`, without the colon.
fn take_finding_phrase(rest: &mut &str) -> Option<Term> {
    let (key, after) = rest.split_once(' ')?;
    if !FINDING_KEYS.contains(&key) {
        return None;
    }
    let mut after = after.trim_start();
    let finding = Finding::from_word(take_word(&mut after))?;
    *rest = after;
    Some(Term::of(Test::Has([finding].into_iter().collect())))
}

/// Passes over the `and` of `vgprs>128 and spills>0`, and refuses `or` and `not`. Between plain
/// words they are parts of names. `follows_keyed` tells whether the term before has a key.
pub fn skip_conjunction(rest: &mut &str, follows_keyed: bool) -> Result<()> {
    while let Some((word, after)) = rest.split_once(char::is_whitespace) {
        let after = after.trim_start();
        let precedes_keyed = || take_term(&mut { after }).is_keyed();
        match word {
            "and" | "&&" | "&" | "," if follows_keyed || precedes_keyed() => *rest = after,
            "or" | "||" | "|" if follows_keyed || precedes_keyed() => {
                return Err(Error::usage(
                    "there is no \"or\": every term must hold. Commas give a choice of targets, \
                     stages, formats or findings, as in target:gfx90a,gfx942",
                ));
            }
            "not" if precedes_keyed() => {
                return Err(Error::usage(
                    "there is no \"not\": a minus negates a term, as in -target:gfx803",
                ));
            }
            _ => break,
        }
    }
    Ok(())
}

/// Up to the next space or, after an opening quote, the closing one.
pub fn take_word<'a>(rest: &mut &'a str) -> &'a str {
    let quote = rest.chars().next().filter(|first| "\"'".contains(*first));
    let (word, after) = match quote {
        Some(quote) => rest[1..].split_once(quote).unwrap_or((&rest[1..], "")),
        None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    *rest = after;
    word
}

impl<'a> Keyed<'a> {
    pub fn split(text: &'a str) -> Option<Self> {
        let is_in_key = |letter: char| letter.is_alphanumeric() || "_-%.(".contains(letter);
        let (key, after_key) = text.split_at(text.len() - text.trim_start_matches(is_in_key).len());
        let after_key = after_key.trim_start();
        // `::` belongs to a C++ name.
        if after_key.starts_with("::") {
            return None;
        }
        let &(sign, orders) = OPERATORS
            .iter()
            .find(|(sign, _)| after_key.starts_with(sign))?;
        let mut rest = after_key[sign.len()..].trim_start();
        let value = take_word(&mut rest).into();
        Some(Self {
            key,
            sign,
            orders,
            value,
            rest,
        })
    }

    /// The error says why it is no term of the language.
    fn term(&mut self) -> Result<Term, String> {
        if let Some(column) = column_named(self.key) {
            let limit = self.limit(column)?;
            return Ok(Term::of(Test::Compare(column, self.orders, limit)));
        }
        if !self.has_text_key() {
            return Err(self.unknown_key());
        }
        let Self { key, sign, .. } = *self;
        if !matches!(sign, ":" | "=" | "==" | "!=") {
            return Err(format!(
                "{key} has no order to compare by. Use {key}: or {key}!="
            ));
        }
        if !matches!(key, "path" | "file" | "name") {
            self.take_rest_of_list();
        }
        let mut term = match key {
            "target" | "arch" => self.targets(),
            "stage" => self.choices("stage", words::stage_words, words::stage_key, Test::Stage),
            "format" => self.choices(
                "format",
                words::format_words,
                words::format_key,
                Test::Format,
            ),
            "uses" => self.uses(),
            "capability" | "extension" => self.declarations(),
            "path" | "file" => Term::of(Test::Path(self.value.clone())),
            "name" => Term::of(Test::Word(self.value.clone())),
            _ => {
                let findings = Findings::named(&self.items().join(","));
                Term::of(Test::Has(findings.map_err(|error| error.to_string())?))
            }
        };
        term.is_negated = sign == "!=";
        Ok(term)
    }

    fn has_text_key(&self) -> bool {
        TEXT_KEYS.contains(&self.key) || FINDING_KEYS.contains(&self.key)
    }

    /// Whether it is a piece of a template's name that nobody would mean as a comparison, such as
    /// `scale<double>` or `256>`.
    fn can_only_be_a_name(&self) -> bool {
        if !matches!(self.sign, "<" | ">") || column_named(self.key).is_some() {
            return false;
        }
        if self.has_text_key() {
            return false;
        }
        // The comparison may be turned around, as in `64<vgprs<128`.
        if self.key.starts_with(char::is_numeric) {
            return self
                .value
                .split(['<', '>'])
                .next()
                .and_then(column_named)
                .is_none();
        }
        let starts_as_number = self.value.starts_with(char::is_numeric);
        let is_number = Amount::parse(&self.value) != Err(NumberFault::NoNumber);
        self.value.contains('>') || !(starts_as_number || is_number)
    }

    fn unknown_key(&self) -> String {
        let Self {
            key, sign, value, ..
        } = self;
        let all_keys = format!(
            "Use is:, uses:, target:, format:, stage:, path:, capability:, or compare one of: {}",
            words::column_words().join(", ")
        );
        if !key.contains(char::is_alphabetic) {
            return format!("a comparison starts with its column, as in vgprs>128. {all_keys}");
        }
        let keys = words::column_words().chain(TEXT_KEYS).chain(FINDING_KEYS);
        format!(
            "there is no filter \"{key}\", and no kernel's name holds \"{key}{sign}{value}\". \
             The nearest: {}. {all_keys}",
            listed(&nearest(key, keys))
        )
    }

    /// Takes the `gfx942` of `target:gfx90a, gfx942`, but not the name in `target:gfx90a, gemm`.
    fn take_rest_of_list(&mut self) {
        while self.value.ends_with(',') {
            let mut rest = self.rest.trim_start();
            let word = take_word(&mut rest);
            if !self.is_known_item(&typed::bare(word)) {
                break;
            }
            self.value.push_str(word);
            self.rest = rest;
        }
    }

    fn is_known_item(&self, item: &str) -> bool {
        let is_stage = |word| words::stage_key(word) == words::stage_key(item);
        match self.key {
            "target" | "arch" => WantedTarget::known(item, Extent::Whole).is_ok(),
            "stage" => words::stage_words().any(is_stage),
            "format" => words::format_words().any(|word| word == words::format_key(item)),
            _ => Finding::from_word(item).is_some(),
        }
    }

    /// The value's items, between commas. With no value there is one, which is empty.
    fn items(&self) -> Vec<String> {
        let items = self.value.split([',', '|']).map(typed::bare);
        let items = items.filter(|item| !item.is_empty());
        items.pad_using(1, |_| String::new()).collect()
    }

    /// Adds an item that names nothing known. The input may still have it, or a name may hold it.
    fn add_doubtful(&self, term: &mut Term, test: Test, reason: String) {
        let as_name = Test::Word(format!("{}{}{}", self.key, self.sign, self.value));
        let tests = vec![test, as_name];
        term.tests.extend(tests.clone());
        term.doubts.push(Doubt { tests, reason });
    }

    /// For a key whose items each start one of a few known words.
    fn choices<Words: Iterator<Item = &'static str>>(
        &self,
        noun: &str,
        known: fn() -> Words,
        key_of: fn(&str) -> String,
        test: fn(String) -> Test,
    ) -> Term {
        let mut term = Term::default();
        for item in self.items() {
            let start = key_of(&item);
            if known().any(|word| key_of(word).starts_with(&start)) {
                term.tests.push(test(start));
            } else {
                let nearest = listed(&nearest(&item, known()));
                let reason = format!("there is no {noun} \"{item}\". The nearest: {nearest}");
                self.add_doubtful(&mut term, test(start), reason);
            }
        }
        term
    }

    fn uses(&self) -> Term {
        let mut term = Term::default();
        for item in self.items() {
            match uses::test_for(&item) {
                Some(test) => term.tests.push(test),
                None => {
                    let reason = uses::refusal(&item);
                    self.add_doubtful(&mut term, Test::Declares(item), reason);
                }
            }
        }
        term
    }

    fn declarations(&self) -> Term {
        let mut term = Term::default();
        for item in self.items() {
            if spirv_names().any(|name| name.eq_ignore_ascii_case(&item)) {
                term.tests.push(Test::Declares(item));
            } else {
                let nearest = listed(&nearest(&item, spirv_names()));
                let reason = format!(
                    "there is no {} \"{item}\". The nearest: {nearest}",
                    self.key
                );
                self.add_doubtful(&mut term, Test::Declares(item), reason);
            }
        }
        term
    }

    fn targets(&mut self) -> Term {
        let extent = match self.sign {
            ":" => Extent::Part,
            "!=" => Extent::AnyFeatures,
            _ => Extent::Whole,
        };
        let mut term = Term::default();
        for (position, item) in self.items().into_iter().with_position() {
            let mut wanted = WantedTarget::known(&item, extent);
            if wanted.is_err() && matches!(position, Position::Last | Position::Only) {
                wanted = self.take_rest_of_gpu(&item).map_or(wanted, Ok);
            }
            match wanted {
                Ok(wanted) => term.tests.push(Test::Target(wanted)),
                Err(reason) => {
                    let test = Test::Target(WantedTarget::spelled(&item, extent));
                    self.add_doubtful(&mut term, test, reason);
                }
            }
        }
        term
    }

    /// The GPU of `target:RTX 4070 Ti`, whose name goes on after `first`.
    fn take_rest_of_gpu(&mut self, first: &str) -> Option<WantedTarget> {
        let mut name = first.to_owned();
        let mut rest = self.rest;
        let mut found = None;
        for _ in 1..MOST_WORDS_OF_A_GPU {
            rest = rest.trim_start();
            if !rest.starts_with(char::is_alphanumeric) || Keyed::split(rest).is_some() {
                break;
            }
            let word = take_word(&mut rest);
            // After a whole name, a number is part of a kernel's name.
            if found.is_some() && word.chars().all(char::is_numeric) {
                break;
            }
            name = format!("{name} {word}");
            if let Ok(gpu) = WantedTarget::known(&typed::bare(&name), Extent::Whole) {
                found = Some(gpu);
                self.rest = rest;
            }
        }
        found
    }
}
