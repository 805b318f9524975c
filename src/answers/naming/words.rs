//! Takes a name apart into words that can be compared with those of its siblings.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

pub const ANONYMOUS: &str = "(anonymous namespace)";

/// A type, a value or a function, without its namespace and its own arguments.
pub struct Word {
    pub range: Range<usize>,
    /// The index of the word whose argument it is, or that it follows.
    pub parent: Option<usize>,
    /// It follows its parent's arguments, as `const*` does in `complex<float> const*`.
    pub is_suffix: bool,
    /// Equal in two names that have this text at this place, below the same parents.
    pub identity: u64,
}

/// The place of the next word.
#[derive(Clone, Copy, Default)]
struct Slot {
    parent: Option<usize>,
    bracket: u8,
    argument: usize,
    /// The last word of this argument.
    previous: Option<usize>,
}

/// The words of a demangled C++ name, in order.
pub fn of_template(name: &str) -> Vec<Word> {
    let mut words = Vec::new();
    let mut slot = Slot::default();
    let mut outer_slots = Vec::new();
    let mut start = 0;
    for (position, mark) in punctuation(name).chain([(name.len(), b',')]) {
        if !name[start..position].trim().is_empty() {
            let word = slot.word(name, unqualified(name, start..position), &words);
            slot.previous = Some(words.len());
            words.push(word);
        }
        start = position + 1;
        match mark {
            b',' => {
                slot.argument += 1;
                slot.previous = None;
            }
            b'<' | b'(' | b'[' | b'{' => {
                outer_slots.push(slot);
                slot = Slot {
                    parent: slot.previous.or(slot.parent),
                    bracket: mark,
                    ..Slot::default()
                };
            }
            _ => slot = outer_slots.pop().unwrap_or(slot),
        }
    }
    words
}

/// The words of a generated name that follow its family's start, which ends at `start`.
pub fn of_family(name: &str, mut start: usize) -> Vec<Word> {
    let mut words = Vec::new();
    for (argument, text) in name[start..].split('_').enumerate() {
        let slot = Slot {
            argument,
            ..Slot::default()
        };
        words.push(slot.word(name, start..start + text.len(), &[]));
        start += text.len() + 1;
    }
    words
}

impl Slot {
    fn word(self, name: &str, range: Range<usize>, earlier: &[Word]) -> Word {
        let parent = self.previous.or(self.parent);
        let is_suffix = self.previous.is_some();
        let above = parent.map(|parent| earlier[parent].identity);
        let place = (above, is_suffix, self.bracket, self.argument);
        Word {
            identity: FxBuildHasher.hash_one((place, &name[range.clone()])),
            range,
            parent,
            is_suffix,
        }
    }
}

/// The brackets and commas, with their positions.
fn punctuation(name: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = name.as_bytes();
    let anonymous = ANONYMOUS.as_bytes();
    let is_mark = move |&(position, byte): &(usize, u8)| match byte {
        b'(' => !bytes[position..].starts_with(anonymous),
        b')' => !bytes[..=position].ends_with(anonymous),
        b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b',' => true,
        _ => false,
    };
    bytes.iter().copied().enumerate().filter(is_mark)
}

fn unqualified(name: &str, range: Range<usize>) -> Range<usize> {
    let text = name[range.clone()].trim_end();
    let end = range.start + text.len();
    let last = text.rsplit("::").next().unwrap_or(text).trim_start();
    end - last.len()..end
}

/// Whether a word is part of how C++ spells a lambda or a reference, and so tells a reader little.
pub fn is_filler(word: &str) -> bool {
    matches!(word, "" | "lambda" | "operator" | "const" | "const&" | "&") || word.starts_with('#')
}

/// The parts between the `::` that lie outside all brackets.
pub fn top_level_parts(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(name);
    std::iter::from_fn(move || {
        let text = rest?;
        let mut depth = 0_usize;
        let is_separator = |pair: &[u8]| {
            match pair[0] {
                b'<' | b'(' | b'[' | b'{' => depth += 1,
                b'>' | b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth == 0 && pair == b"::"
        };
        let end = text.as_bytes().windows(2).position(is_separator);
        rest = end.map(|end| &text[end + "::".len()..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}

/// The text with each `at::native::` left out. A `::` that follows a bracket stays.
pub fn without_namespaces(text: &str) -> String {
    let is_in_identifier = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut plain = String::new();
    for part in text.split_inclusive("::") {
        let kept = match part.strip_suffix("::") {
            Some(before) if before.ends_with(" const") => part,
            Some(before) if before.ends_with(is_in_identifier) => {
                before.trim_end_matches(is_in_identifier)
            }
            Some(before) => before.strip_suffix(ANONYMOUS).unwrap_or(part),
            None => part,
        };
        plain.push_str(kept);
    }
    plain
}
