//! PTX as tokens, with a quick way over the bodies of functions.

use memchr::{memchr, memchr_iter, memchr3, memmem};

use crate::bytes::{Error, Result};

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// The position of the next `"`. It is kept so that the text is searched for quotes only once.
    next_quote: usize,
    /// Lines are counted only for errors, and each count goes on from the last.
    counted_until: usize,
    /// The number of the line at `counted_until`.
    line: usize,
}

pub const fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'%' | 0x80..)
}

/// The length of the word that starts `text`. Its first byte is included, whatever it is.
fn word_size(text: &[u8], has_dots: bool) -> usize {
    let mut size = 1;
    while let Some(&byte) = text.get(size)
        && (is_word_byte(byte) || (has_dots && byte == b'.'))
    {
        size += 1;
    }
    size
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            position: 0,
            next_quote: 0,
            counted_until: 0,
            line: 1,
        }
    }

    /// A directive with its dot, a name, a number, a string or a punctuation mark.
    /// Empty at the end.
    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.position += token.len();
        token
    }

    pub fn peek(&mut self) -> &'a str {
        self.skip_blanks();
        let rest = self.rest();
        let size = match rest.first() {
            None => 0,
            Some(b'"') => string_size(rest),
            Some(b'0'..=b'9') => word_size(rest, true),
            Some(&first) if first == b'.' || is_word_byte(first) => word_size(rest, false),
            Some(_) => 1,
        };
        self.text
            .get(self.position..self.position + size)
            .unwrap_or_default()
    }

    pub fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.position += token.len();
        }
        is_next
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token) {
            Ok(())
        } else {
            Err(self.unexpected(&format!("'{token}'")))
        }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        match self.peek().bytes().next() {
            Some(first) if is_word_byte(first) && !first.is_ascii_digit() => Ok(self.next()),
            _ => Err(self.unexpected("a name")),
        }
    }

    /// An integer as C writes it.
    pub fn number(&mut self) -> Result<u64> {
        let text = self.peek().trim_end_matches('U');
        let (digits, radix) = match text.split_at_checked(2) {
            Some(("0x" | "0X", digits)) => (digits, 16),
            Some(("0b" | "0B", digits)) => (digits, 2),
            _ if text.starts_with('0') => (text, 8),
            _ => (text, 10),
        };
        let number = u64::from_str_radix(digits, radix).map_err(|_| self.unexpected("a number"))?;
        self.next();
        Ok(number)
    }

    /// Goes past the `}` that matches a `{` just taken.
    pub fn skip_block(&mut self) -> Result<()> {
        let mut opening = *self;
        let mut depth = 1_usize;
        while let Some(step) = memchr3(b'{', b'}', b'/', self.rest()) {
            if self.next_quote < self.position {
                self.next_quote =
                    self.position + memchr(b'"', self.rest()).unwrap_or(self.rest().len());
            }
            self.position = self.next_quote.min(self.position + step);
            let rest = self.rest();
            self.position += match rest.first() {
                Some(b'"') => string_size(rest),
                Some(b'/') => comment_size(rest).unwrap_or(1),
                _ => 1,
            };
            match rest.first() {
                Some(b'{') => depth += 1,
                Some(b'}') if depth == 1 => return Ok(()),
                Some(b'}') => depth -= 1,
                _ => {}
            }
        }
        self.position = self.text.len();
        Err(opening.error("cut short: the '{' here is never closed"))
    }

    pub fn unexpected(&mut self, wanted: &str) -> Error {
        match self.peek() {
            "" => self.error(format_args!("cut short: expected {wanted}")),
            found => self.error(format_args!("expected {wanted}, found '{found:.40}'")),
        }
    }

    pub fn error(&mut self, message: impl std::fmt::Display) -> Error {
        let passed = self.text.as_bytes().get(self.counted_until..self.position);
        self.line += memchr_iter(b'\n', passed.unwrap_or_default()).count();
        self.counted_until = self.position;
        Error::damaged(format_args!("line {}: {message}", self.line))
    }

    pub fn remaining(&self) -> &'a str {
        self.text.get(self.position..).unwrap_or_default()
    }

    fn rest(&self) -> &'a [u8] {
        self.text
            .as_bytes()
            .get(self.position..)
            .unwrap_or_default()
    }

    fn skip_blanks(&mut self) {
        loop {
            // Control characters count as blanks: a fatbin pads its PTX with NULs.
            self.position += self.rest().iter().take_while(|&&byte| byte <= b' ').count();
            let Some(size) = comment_size(self.rest()) else {
                return;
            };
            self.position += size;
        }
    }
}

pub fn comment_size(text: &[u8]) -> Option<usize> {
    let end = match text {
        // The C preprocessor leaves lines such as `# 1 "k.ptx"`.
        [b'/', b'/', ..] | [b'#', b' ', b'0'..=b'9', ..] | [b'#', b'l', b'i', b'n', b'e', ..] => {
            memchr::memchr2(b'\n', b'\r', text)
        }
        [b'/', b'*', inside @ ..] => memmem::find(inside, b"*/").map(|end| end + 4),
        _ => return None,
    };
    Some(end.unwrap_or(text.len()))
}

/// A string that is not closed ends with its line.
pub fn string_size(text: &[u8]) -> usize {
    memchr::memchr2(b'"', b'\n', text.get(1..).unwrap_or_default())
        .map_or(text.len(), |end| end + 2)
}
