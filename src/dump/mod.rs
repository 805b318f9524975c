//! Bytes as tools print them, read back: hex dumps, debuggers' words, arrays and string literals.
//!
//! Nothing is guessed in silence. A [`Dump`] says how it was read and what else it could mean, and
//! text that cannot be read gives its line and the cause.

mod addresses;
mod command;
mod list;
mod literal;
mod pasted;
mod row;
mod rows;
mod scanner;

use std::fmt::Display;

use self::pasted::Pasted;
use self::scanner::Scanner;
use crate::bytes::{Error, Result, limits};
use crate::text::{counted, printable};

/// An error quotes this many characters of what it could not read.
const MOST_QUOTED: usize = 24;

/// A way to read a dump, for when its text does not settle that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The data is the bytes themselves, even if it looks like text.
    Raw,
    /// The text gives bytes, in the order in which they lie in memory.
    Bytes,
    /// Each group of digits is a little-endian number of this many bytes or, without a size, of as
    /// many as its digits fill.
    Words(Option<u8>),
}

impl Reading {
    pub const ALL: &[Self] = &[
        Self::Raw,
        Self::Bytes,
        Self::Words(None),
        Self::Words(Some(2)),
        Self::Words(Some(4)),
        Self::Words(Some(8)),
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Raw => "raw",
            Self::Bytes => "bytes",
            Self::Words(Some(2)) => "u16",
            Self::Words(Some(4)) => "u32",
            Self::Words(Some(8)) => "u64",
            Self::Words(_) => "words",
        }
    }

    /// To follow "read as".
    pub fn title(self) -> String {
        match self {
            Self::Raw => "raw bytes".into(),
            Self::Bytes => "bytes in memory order".into(),
            Self::Words(None) => "little-endian words".into(),
            Self::Words(Some(size)) => words_title(size.into()),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dump {
    pub bytes: Vec<u8>,
    /// How it was read, to follow "read as".
    pub form: String,
    /// Sentences on what the text leaves open.
    pub doubts: Vec<String>,
    /// The other readings that those doubts allow.
    pub alternatives: Vec<Reading>,
    /// The numbers of the lines that were taken for prompts, commands or headings.
    pub skipped_lines: Vec<usize>,
    pub is_raw: bool,
}

impl Dump {
    /// Without a `reading`, the data itself decides.
    pub fn read(data: &[u8], reading: Option<Reading>) -> Result<Self> {
        let text = pasted::text_of(data).filter(|_| reading != Some(Reading::Raw));
        match text {
            Some(text) => Self::of_text(&text, reading),
            None if reading.is_some_and(|reading| reading != Reading::Raw) => {
                Err(Error::usage("it is not text, so it can only be read raw"))
            }
            None => Self {
                is_raw: true,
                ..Self::new(data.into(), Reading::Raw.title())
            }
            .unless_empty(),
        }
    }

    /// For what is known to be text, as anything pasted is.
    pub fn of_text(text: &str, reading: Option<Reading>) -> Result<Self> {
        let pasted = Pasted::new(text);
        if let Some(&line) = pasted.skipped_lines.first()
            && pasted.text.trim().is_empty()
        {
            let cause = "it holds no bytes, only what looks like prompts, commands or headings; \
                         remove anything that stands before the dump on its lines";
            return Err(fault(line, cause));
        }
        let dump = if rows::start(&pasted.text) {
            rows::read(&pasted.text, &pasted.command, reading)?
        } else if pasted.text.trim_start().starts_with("\\x") {
            literal::read_unquoted(&pasted.text)?
        } else {
            let mut scanner = Scanner::new(&pasted.text);
            let declaration = scanner.skip_declaration()?;
            if scanner.rest.starts_with(literal::QUOTES) {
                literal::read(scanner, &declaration, reading)?
            } else {
                list::read(scanner, &declaration, reading)?
            }
        };
        Self {
            skipped_lines: pasted.skipped_lines,
            ..dump
        }
        .unless_empty()
    }

    fn unless_empty(self) -> Result<Self> {
        if self.bytes.is_empty() {
            return Err(Error::damaged("it holds no bytes"));
        }
        Ok(self)
    }

    fn new(bytes: Vec<u8>, form: impl Into<String>) -> Self {
        Self {
            bytes,
            form: form.into(),
            ..Self::default()
        }
    }

    /// `104 bytes, read as raw bytes.`
    pub fn summary(&self) -> String {
        let size = counted(self.bytes.len() as u64, "byte");
        let skipped = match self.skipped_lines.as_slice() {
            [] => String::new(),
            [line] => format!(" Line {line} is a prompt or a heading, and was skipped."),
            lines => format!(
                " {} lines of prompts or headings were skipped.",
                lines.len()
            ),
        };
        format!("{size}, read as {}.{skipped}", self.form)
    }
}

fn words_title(size: usize) -> String {
    match size {
        1 => "bytes".into(),
        _ => format!("little-endian {}-bit words", 8 * size),
    }
}

fn fault(line: usize, cause: impl Display) -> Error {
    Error::damaged(format_args!("line {line}: {cause}"))
}

/// The first word of the text, for a message.
fn quoted(text: &str) -> String {
    let word = text.split_whitespace().next().unwrap_or_default();
    let start: String = word.chars().take(MOST_QUOTED).collect();
    let cut = if start.len() < word.len() { "…" } else { "" };
    format!("“{}{cut}”", printable(&start))
}

fn without_hex_prefix(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// Splits off the characters at the start that pass the test.
fn split_while(text: &str, passes: impl Fn(char) -> bool) -> (&str, &str) {
    let rest = text.trim_start_matches(passes);
    text.split_at(text.len() - rest.len())
}

/// Counts what a few characters stand for, as `*` and gdb's `<repeats>` do, against the limit.
#[derive(Default)]
struct Repeats(u64);

impl Repeats {
    fn add(&mut self, count: u64) -> Result<usize> {
        self.0 = self.0.saturating_add(count);
        limits::DUMP_BYTES.check(self.0)?;
        Ok(count as usize)
    }
}
