//! Numbers and names as people read and type them.

pub mod float;
pub mod typed;

use std::borrow::Cow;

/// The names of archive members, sections and host symbols are shortened to this length, because
/// each is copied into the path of every module inside it.
pub const PLACE_NAME_BYTES: u64 = 512;

/// `88,137`
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    groups.join(",")
}

/// `1 kernel`, `88,137 kernels`
pub fn counted(count: u64, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{} {noun}{plural}", grouped(count))
}

/// `a`, `a and b`, `a, b and c`
pub fn listed<T: std::borrow::Borrow<str>>(items: &[T]) -> String {
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("{} and {}", others.join(", "), last.borrow())
        }
        _ => items.concat(),
    }
}

/// `a, b, c, d and 12 more`
pub fn listed_briefly(mut items: Vec<String>) -> String {
    const MOST_NAMED: usize = 4;
    if items.len() > MOST_NAMED + 1 {
        let more = items.len() - MOST_NAMED;
        items.truncate(MOST_NAMED);
        items.push(format!("{} more", grouped(more as u64)));
    }
    listed(&items)
}

/// The few names that are most like what was typed, best first.
pub fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const MOST_SUGGESTIONS: usize = 4;
    let typed = letters_and_digits(typed);
    let mut names: Vec<_> = names.collect();
    names.sort_by_cached_key(|name| {
        let name = letters_and_digits(name);
        let start: String = name.chars().take(2 * typed.len()).collect();
        let lacks_typed = !name.contains(&typed);
        let distance = strsim::osa_distance(&start, &typed);
        (lacks_typed, distance, name.len())
    });
    names.truncate(MOST_SUGGESTIONS);
    names
}

/// The text in lower case, without any other characters.
fn letters_and_digits(text: &str) -> String {
    let mut text = text.to_lowercase();
    text.retain(char::is_alphanumeric);
    text
}

/// `512 B`, `1.3 GB`
pub fn byte_size(bytes: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB"), (1e3, "kB")];
    // The thresholds allow for rounding: 999,500 is `1.0 MB`, and 99,950 is `100 kB`.
    let unit = units.iter().find(|(size, _)| bytes as f64 >= size * 0.9995);
    let Some((unit_size, unit_name)) = unit else {
        return format!("{bytes} B");
    };
    let amount = bytes as f64 / unit_size;
    let decimals = if amount < 99.95 { 1 } else { 0 };
    format!("{amount:.decimals$} {unit_name}")
}

/// Reads `4096`, `4,096`, `0x1000`, `4k` and `4KiB` as the same number.
pub fn parse_number(text: &str) -> Option<u64> {
    typed::bytes(text).ok()
}

/// Whether a character would drive a terminal, break a line or reorder the text around it.
pub fn acts_on_display(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that [act on a display](acts_on_display).
pub fn printable(text: &str) -> Cow<'_, str> {
    // Unlike `all`, a fold has no early exit, so the compiler can vectorise it.
    let is_plain = text
        .bytes()
        .fold(true, |plain, byte| plain & (b' '..=b'~').contains(&byte));
    if is_plain || !text.contains(acts_on_display) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if acts_on_display(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

/// Shortens a name to [`PLACE_NAME_BYTES`]. It keeps the end, where a path has its file name.
pub fn shortened(name: &str) -> String {
    let excess = name.len().saturating_sub(PLACE_NAME_BYTES as usize);
    match name.get(name.ceil_char_boundary(excess)..) {
        Some(end) if excess > 0 => format!("…{end}"),
        _ => name.into(),
    }
}
