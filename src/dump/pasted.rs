//! Telling text from raw bytes, and taking out what a terminal or a chat puts around a dump.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::{rows, split_while};
use crate::text::typed::plain;

const ESCAPE: char = '\x1b';
/// Text in another encoding than UTF-8 has at most one such character in this many.
const FOREIGN_SHARE: usize = 16;
/// How lines start that a person typed, or that only frame the dump.
const PROMPTS: &[&str] = &[
    ">>>",
    "```",
    "❯",
    "➜",
    "PS ",
    "In [",
    "(Pdb)",
    "--Type <RET>",
    // PowerShell's Format-Hex
    "Label:",
    "Path:",
    "Offset ",
    "------",
];
/// Format-Hex numbers its columns, far to the right of where a dump's bytes would start.
const COLUMN_NUMBERS: &str = "        00 01 02 03 04 05 06 07 08 09 0A 0B 0C 0D 0E 0F";
const TOOLS: &[&str] = &["xxd", "od", "hexdump", "hd"];

/// `None` if the data is not text.
pub fn text_of(data: &[u8]) -> Option<Cow<'_, str>> {
    let (text, encoding, is_malformed) = UTF_8.decode(data);
    let is_binary = |character: char| {
        character.is_ascii_control() && !character.is_ascii_whitespace() && character != ESCAPE
    };
    // Raw bytes can start as UTF-16 does, or happen to be UTF-8, but are not mostly ASCII then.
    let foreign = text.chars().filter(|character| !character.is_ascii());
    let share = if is_malformed { FOREIGN_SHARE } else { 2 };
    let is_mostly_ascii = foreign.count().saturating_mul(share) <= text.chars().count();
    let is_cut = is_malformed && encoding != UTF_8;
    (!text.contains(is_binary) && is_mostly_ascii && !is_cut).then_some(text)
}

pub struct Pasted {
    /// Skipped lines are left empty, so that the others keep their numbers.
    pub text: String,
    /// The first command that ran one of the [`TOOLS`], from its name on. It may be empty.
    pub command: String,
    pub skipped_lines: Vec<usize>,
}

impl Pasted {
    pub fn new(text: &str) -> Self {
        let mut pasted = Self {
            text: String::with_capacity(text.len()),
            command: String::new(),
            skipped_lines: Vec::new(),
        };
        let mut has_data = false;
        for (number, line) in (1..).zip(plain(text).lines()) {
            let line = without_colours(line);
            let is_heading = !has_data && (is_label(line.trim()) || line.ends_with(COLUMN_NUMBERS));
            if is_heading || is_prompt(line.trim()) {
                pasted.skipped_lines.push(number);
                pasted.keep_command(&line);
            } else {
                has_data |= !line.trim().is_empty();
                pasted.text += &line;
            }
            pasted.text.push('\n');
        }
        pasted
    }

    fn keep_command(&mut self, line: &str) {
        if self.command.is_empty() {
            let words = line.split_whitespace();
            let command: Vec<_> = words.skip_while(|word| !TOOLS.contains(word)).collect();
            self.command = command.join(" ");
        }
    }
}

fn without_colours(line: &str) -> Cow<'_, str> {
    let Some((start, coloured)) = line.split_once(ESCAPE) else {
        return line.into();
    };
    let mut text = start.to_owned();
    for part in coloured.split(ESCAPE) {
        let (_, end) = split_while(part, |character| !character.is_ascii_alphabetic());
        text.extend(end.chars().skip(1));
    }
    text.into()
}

/// A line such as `kernarg:`.
fn is_label(line: &str) -> bool {
    line.ends_with(':') && !rows::starts_with_digits(line)
}

fn is_prompt(line: &str) -> bool {
    if rows::starts_with_digits(line) {
        return false;
    }
    let first_word = line.split_whitespace().next().unwrap_or_default();
    let is_debugger = first_word.starts_with('(') && first_word.ends_with("db)");
    let is_command = TOOLS.contains(&first_word);
    let is_known = PROMPTS.iter().any(|prompt| line.starts_with(prompt));
    is_debugger || is_command || is_known || is_shell_prompt(line)
}

/// `$ xxd`, `me@host:~/src$ xxd`, `host src % xxd` or `C:\src>xxd`.
fn is_shell_prompt(line: &str) -> bool {
    let is_source_code = |character| matches!(character, '\'' | '"' | '=' | '{' | ',' | '<' | '*');
    let (start, _) = split_while(line, |character| !is_source_code(character));
    if start.starts_with("//") {
        return false;
    }
    let ends_prompt = |word: &str| word.ends_with(['$', '%', '#', '>']) || word.contains(":\\");
    start.split_whitespace().any(ends_prompt)
}
