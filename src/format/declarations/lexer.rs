//! Splits C and C++ text into tokens, and drops the comments.

use std::fmt::Display;
use std::rc::Rc;

use crate::bytes::{Error, Result};

/// `>>` is absent, because it also closes two lists of template arguments.
const LONG_MARKS: [&str; 11] = [
    "...", "::", "<<", "<=", ">=", "==", "!=", "&&", "||", "->", "##",
];
const RAW_STRING_STARTS: [&str; 5] = ["R\"", "LR\"", "uR\"", "UR\"", "u8R\""];
/// Code that is copied from a chat or an issue has these lines around it.
const MARKDOWN_FENCE: &str = "```";

#[derive(Clone, Debug, Default)]
pub struct Token {
    pub text: Rc<str>,
    pub line: u32,
    pub starts_line: bool,
    pub follows_space: bool,
    /// The `#pragma pack` that is in force here.
    pub pack: Option<u8>,
}

impl Token {
    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    /// A token that stands in this one's place.
    pub fn with_text(&self, text: &str) -> Self {
        Self {
            text: text.into(),
            ..self.clone()
        }
    }
}

pub fn error_at(line: u32, cause: impl Display) -> Error {
    Error::unsupported(format_args!("line {line}: {cause}"))
}

fn is_word_part(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// Whether a token is a name or a keyword.
pub fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| is_word_part(first) && !first.is_ascii_digit())
        && !text.ends_with('"')
}

/// Whether a name is written as macros are: `PACKED`, `__packed`.
pub fn looks_like_macro(name: &str) -> bool {
    is_word(name)
        && (name.starts_with("__") || (name.len() > 2 && !name.contains(char::is_lowercase)))
}

pub fn tokens(text: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut rest = text;
    let mut line = 1;
    let mut starts_line = true;
    let mut follows_space = false;
    while !rest.is_empty() {
        let blank = blank_length(rest).map_err(|cause| error_at(line, cause))?;
        let (piece, after) = rest.split_at(blank.unwrap_or_else(|| token_length(rest)));
        if blank.is_none() {
            tokens.push(Token {
                text: piece.into(),
                line,
                starts_line,
                follows_space,
                pack: None,
            });
        }
        starts_line = piece == "\n" || (starts_line && blank.is_some());
        follows_space = blank.is_some();
        line += piece.matches('\n').count() as u32;
        rest = after;
    }
    Ok(tokens)
}

/// The length of the space, comment or line continuation that the text starts with, if any.
fn blank_length(text: &str) -> Result<Option<usize>, &'static str> {
    if let Some(comment) = text.strip_prefix("/*") {
        let end = comment.find("*/").ok_or("a comment lacks its */")?;
        return Ok(Some(end + "/**/".len()));
    }
    if text.starts_with("//") || text.starts_with(MARKDOWN_FENCE) {
        let mut line_ends = text.match_indices('\n').map(|(end, _)| end);
        let is_continued = |end: usize| text.split_at(end).0.trim_end_matches('\r').ends_with('\\');
        let end = line_ends.find(|&end| !is_continued(end));
        return Ok(Some(end.unwrap_or(text.len())));
    }
    if let Some(after) = text.strip_prefix('\\')
        && let Some(next_line) = after.trim_start_matches([' ', '\r']).strip_prefix('\n')
    {
        return Ok(Some(text.len() - next_line.len()));
    }
    let space = text.chars().next().filter(|first| first.is_whitespace());
    Ok(space.map(char::len_utf8))
}

fn token_length(text: &str) -> usize {
    let first = text.chars().next().unwrap_or_default();
    let run_of = |is_part: fn(char) -> bool| text.len() - text.trim_start_matches(is_part).len();
    if first.is_ascii_digit() {
        run_of(|letter| is_word_part(letter) || matches!(letter, '.' | '\''))
    } else if is_word_part(first) {
        raw_string_length(text).unwrap_or_else(|| run_of(is_word_part))
    } else if matches!(first, '"' | '\'') {
        quoted_length(text, first)
    } else {
        let mark = LONG_MARKS.iter().find(|mark| text.starts_with(**mark));
        mark.map_or(first.len_utf8(), |mark| mark.len())
    }
}

fn raw_string_length(text: &str) -> Option<usize> {
    let mut starts = RAW_STRING_STARTS.iter();
    let after_quote = starts.find_map(|start| text.strip_prefix(start))?;
    let (delimiter, content) = after_quote.split_once('(').unwrap_or((after_quote, ""));
    let after = content.split_once(&format!("){delimiter}\""));
    Some(text.len() - after.map_or(0, |(_, after)| after.len()))
}

/// A quote that is not closed, as in the prose of an `#error`, ends with its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (index, letter) in text.char_indices().skip(1) {
        match letter {
            '\r' => {}
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '\n' => return index,
            _ if letter == quote => return index + 1,
            _ => {}
        }
    }
    text.len()
}

/// The tokens as they would be written, with single spaces.
pub fn spelled(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        let joins_words = text.ends_with(is_word_part) && token.text.starts_with(is_word_part);
        if joins_words || text.ends_with(',') {
            text.push(' ');
        }
        text += &token.text;
    }
    text
}
