//! A cursor over source code that passes over comments.

use std::fmt::Display;

use super::{fault, literal, quoted, split_while};
use crate::bytes::{Error, Result};

#[derive(Clone, Copy)]
pub struct Scanner<'a> {
    whole: &'a str,
    pub rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            whole: text,
            rest: text,
        }
    }

    /// An error on the line of the cursor or, at the end, on the last line with text.
    pub fn fault(&self, cause: impl Display) -> Error {
        let before = match self.whole.strip_suffix(self.rest) {
            Some(before) if !self.rest.trim().is_empty() => before,
            _ => self.whole.trim_end(),
        };
        fault(before.matches('\n').count() + 1, cause)
    }

    pub fn accept(&mut self, start: &str) -> bool {
        let rest = self.rest.strip_prefix(start);
        self.rest = rest.unwrap_or(self.rest);
        rest.is_some()
    }

    pub fn take_while(&mut self, passes: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = split_while(self.rest, passes);
        self.rest = rest;
        taken
    }

    pub fn take_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let first = characters.next();
        self.rest = characters.as_str();
        first
    }

    /// Passes over white space, comments and the preprocessor's lines.
    pub fn skip_blanks(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            // Microsoft's shader compilers put the disassembly before the array, in `#if 0`.
            let end = if self.accept("#if 0") {
                "#endif"
            } else if self.accept("/*") {
                "*/"
            } else if self.accept("//") || self.accept("#") {
                "\n"
            } else if self.accept("\\\n") {
                continue;
            } else {
                return;
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
        }
    }

    /// Moves to the first string, list or number. Gives the code before it, without comments.
    pub fn skip_declaration(&mut self) -> Result<String> {
        self.skip_blanks();
        let start = *self;
        let mut declaration = String::new();
        if self.rest.is_empty() || starts_number(self.rest) || is_hex_list(self.rest) {
            return Ok(declaration);
        }
        while !self.rest.starts_with(literal::QUOTES) && !self.opens_list(&declaration) {
            let Some(character) = self.take_character() else {
                return Err(start.fault(format_args!(
                    "{} is not hex, and starts no array or string of bytes; remove what is not \
                     part of the dump",
                    quoted(start.rest)
                )));
            };
            declaration.push(character);
            let length = self.rest.len();
            self.skip_blanks();
            if self.rest.len() < length {
                declaration.push(' ');
            }
        }
        Ok(declaration)
    }

    /// A bracket after a name gives a length or an index.
    fn opens_list(&self, declaration: &str) -> bool {
        let follows_name = declaration
            .trim_end()
            .ends_with(|last: char| last.is_alphanumeric() || matches!(last, '_' | ']'));
        let holds_numbers = |inside: &str| {
            let inside = inside.trim_start();
            starts_number(inside) || is_hex_list(inside) || inside.starts_with(['[', '/', '#'])
        };
        let in_brackets = self.rest.strip_prefix('[');
        self.rest.starts_with('{') || (!follows_name && in_brackets.is_some_and(holds_numbers))
    }
}

fn starts_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    unsigned.starts_with(|digit: char| digit.is_ascii_digit())
}

/// As in `ff, 00`.
fn is_hex_list(text: &str) -> bool {
    let (digits, rest) = split_while(text, |digit| digit.is_ascii_hexdigit());
    digits.len() == 2 && rest.starts_with(',')
}
