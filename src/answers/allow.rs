//! The text of an allow list, which `diff` and `runs-on` share. Each line is `KINDS PATTERN` or
//! `KINDS@TARGET PATTERN`, and `#` starts a comment.

use std::collections::BTreeSet;

use encoding_rs::UTF_8;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

use crate::arch::device::Device;
use crate::arch::gpu::Vendor;
use crate::bytes::{Error, Result};
use crate::model::Target;

pub struct AllowRule {
    /// It counts from 1.
    line: usize,
    kinds: Vec<&'static str>,
    target: WildMatch,
    /// The target of the GPU that stands in place of a target, as in `missing@H100`.
    named_target: Option<Target>,
    pattern: WildMatch,
    /// The pattern up to its first wildcard.
    prefix: String,
}

/// A list's rules. Generated lists are long, so a name is held only against the rules whose
/// patterns start as it does.
#[derive(Default)]
pub struct AllowRules {
    by_prefix: FxHashMap<String, Vec<AllowRule>>,
    prefix_lengths: BTreeSet<usize>,
}

impl AllowRules {
    pub fn lines(&self) -> BTreeSet<usize> {
        self.by_prefix
            .values()
            .flatten()
            .map(|rule| rule.line)
            .collect()
    }

    /// The lines of the rules that cover this kind and target, and match the name.
    pub fn lines_for(&self, kind: &str, target: &Target, name: &str) -> Vec<usize> {
        let prefixes = self
            .prefix_lengths
            .range(..=name.len())
            .filter_map(|&length| name.get(..length));
        let rules = prefixes
            .filter_map(|prefix| self.by_prefix.get(prefix))
            .flatten();
        rules
            .filter(|rule| rule.covers(kind, target) && rule.pattern.matches(name))
            .map(|rule| rule.line)
            .collect()
    }

    fn add(&mut self, rule: AllowRule) {
        self.prefix_lengths.insert(rule.prefix.len());
        self.by_prefix
            .entry(rule.prefix.clone())
            .or_default()
            .push(rule);
    }
}

/// Gives `parse` each line that is not empty, with its number.
pub fn parse_lines(
    bytes: &[u8],
    parse: impl Fn(&str, usize) -> Result<AllowRule>,
) -> Result<AllowRules> {
    let (text, _, _) = UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n");
    let mut rules = AllowRules::default();
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let line = without_comment(line).trim();
        if !line.is_empty() {
            rules.add(
                parse(line, number)
                    .map_err(|error| error.context(format_args!("line {number}")))?,
            );
        }
    }
    Ok(rules)
}

/// A lambda's name has a `#` in it, but never after a space.
fn without_comment(line: &str) -> &str {
    for (index, _) in line.match_indices('#') {
        let before = &line[..index];
        if before.is_empty() || before.ends_with(char::is_whitespace) {
            return before;
        }
    }
    line
}

/// `None` for a pattern or a target, which stand for themselves.
fn named_target(text: &str) -> Option<Target> {
    let is_target = Vendor::of_target(&Target::from(text.to_owned())).is_some();
    if is_target || text.contains(['*', '?']) {
        return None;
    }
    Some(Device::named(text).ok()?.processor)
}

impl AllowRule {
    /// `known_kinds` are the words that the line may start with.
    pub fn parse(text: &str, line: usize, known_kinds: &[&'static str]) -> Result<Self> {
        let mut words = text.split_whitespace().peekable();
        // `KINDS@TARGET`, which may have spaces around a comma and before the `@`.
        let mut head = String::new();
        while let Some(word) = words
            .next_if(|word| head.is_empty() || head.ends_with(',') || word.starts_with([',', '@']))
        {
            head += &word.to_lowercase();
        }
        let pattern = words.join(" ");
        let (kinds, target) = head.split_once('@').unwrap_or((&head, "*"));

        let mistake = |what: &str| {
            let kinds = known_kinds.join(",");
            Error::usage(format_args!(
                "{what}: write KINDS PATTERN, with KINDS as * or from {kinds}"
            ))
        };
        let parse_kind = |word: &str| match known_kinds.iter().find(|&&kind| kind == word) {
            Some(&kind) => Ok(kind),
            None => Err(mistake(&format!("\"{word}\" is no kind"))),
        };
        let kinds = match kinds {
            "*" => known_kinds.to_vec(),
            _ => kinds.split(',').map(parse_kind).collect::<Result<_>>()?,
        };
        if pattern.is_empty() {
            return Err(mistake("there is no pattern"));
        }
        let pattern = pattern.trim_matches('"');
        Ok(Self {
            line,
            kinds,
            target: WildMatch::new(target),
            named_target: named_target(target),
            pattern: WildMatch::new(pattern),
            prefix: pattern.split(['*', '?']).next().unwrap_or_default().into(),
        })
    }

    /// `gfx90a` also takes `gfx90a:xnack-`.
    fn covers(&self, kind: &str, target: &Target) -> bool {
        let is_for_target = self.target.matches(target)
            || (target.modes().is_any_stated() && self.target.matches(target.processor()))
            || self.named_target.as_deref() == Some(target.processor());
        is_for_target && self.kinds.contains(&kind)
    }
}
