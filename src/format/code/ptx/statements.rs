//! Splits a function's body into instructions, without looking into their operands.

use memchr::{memchr, memchr3};

use crate::format::ptx::lexer::{comment_size, is_word_byte, string_size};

/// For each byte, whether it can be part of a name.
pub static IS_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while let Some((_, [entry, ..])) = table.split_at_mut_checked(byte) {
        *entry = is_word_byte(byte as u8);
        byte += 1;
    }
    table
};

#[inline]
pub fn is_word(byte: u8) -> bool {
    IS_WORD.get(usize::from(byte)) == Some(&true)
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    /// Where the mnemonic starts in the body.
    pub start: usize,
    /// With all its suffixes, as in `ld.param.v2.u32`.
    pub mnemonic: &'a str,
    /// Up to and including the `;`.
    pub operands: &'a str,
}

pub struct Statements<'a> {
    text: &'a str,
    position: usize,
    depth: usize,
    /// Whether the body's last `}` has been reached.
    pub is_closed: bool,
}

impl<'a> Statements<'a> {
    /// `text` starts with the body's `{`, and may go on after the body.
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            position: 0,
            depth: 0,
            is_closed: false,
        }
    }

    /// How many bytes have been read.
    pub fn position(&self) -> usize {
        self.position
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        let bytes = self.text.as_bytes();
        bytes.get(self.position..).unwrap_or_default()
    }

    #[inline]
    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let rest = self.rest();
        let end = rest.iter().position(|&byte| !is_skipped(byte));
        self.position += end.unwrap_or(rest.len());
    }

    #[inline]
    fn skip_past_semicolon(&mut self) {
        while let Some(distance) = memchr3(b';', b'/', b'"', self.rest()) {
            self.position += distance;
            let rest = self.rest();
            self.position += match rest.first() {
                Some(b';') => return self.position += 1,
                Some(b'"') => string_size(rest),
                _ => comment_size(rest).unwrap_or(1),
            };
        }
        self.position = self.text.len();
    }

    /// `None` if the word was a label.
    #[inline]
    fn instruction(&mut self) -> Option<Statement<'a>> {
        let start = self.position;
        loop {
            self.skip_while(|byte| is_word(byte) || byte == b'.');
            if !self.rest().starts_with(b"::") {
                break;
            }
            self.position += 2;
        }
        let mnemonic_end = self.position;
        self.skip_while(|byte| byte <= b' ');
        if self.rest().first() == Some(&b':') {
            self.position += 1;
            return None;
        }
        self.skip_past_semicolon();
        Some(Statement {
            start,
            mnemonic: self.text.get(start..mnemonic_end)?,
            operands: self.text.get(mnemonic_end..self.position)?,
        })
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    #[inline]
    fn next(&mut self) -> Option<Statement<'a>> {
        while !self.is_closed {
            self.skip_while(|byte| byte <= b' ');
            let rest = self.rest();
            match rest {
                [] => break,
                [first, ..] if is_word(*first) => {
                    if let Some(statement) = self.instruction() {
                        return Some(statement);
                    }
                }
                [b'{', ..] => {
                    self.depth += 1;
                    self.position += 1;
                }
                [b'}', ..] => {
                    self.depth = self.depth.saturating_sub(1);
                    self.is_closed = self.depth == 0;
                    self.position += 1;
                }
                [b'@', ..] => {
                    self.position += 1;
                    self.skip_while(|byte| byte <= b' ' || byte == b'!');
                    self.skip_while(is_word);
                }
                // This one directive ends with its line, and has no semicolon.
                [b'.', b'l', b'o', b'c', b' ' | b'\t', ..] => {
                    self.position += memchr(b'\n', rest).unwrap_or(rest.len());
                }
                [b'.', ..] => self.skip_past_semicolon(),
                _ => self.position += comment_size(rest).unwrap_or(1),
            }
        }
        None
    }
}
