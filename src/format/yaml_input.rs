//! Text for the YAML parser, which looks at each character several times. Its own input decodes UTF-8 each time.

use saphyr_parser::Input;

/// The parser reserves this much for each word.
const LOOKAHEAD: usize = 16;

pub struct Text<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0 }
    }

    #[cold]
    fn decode(&self, ahead: usize) -> Option<char> {
        self.text.get(self.position..)?.chars().nth(ahead)
    }
}

impl Input for Text<'_> {
    fn lookahead(&mut self, _: usize) {}

    fn buflen(&self) -> usize {
        LOOKAHEAD
    }

    fn bufmaxlen(&self) -> usize {
        LOOKAHEAD
    }

    fn raw_read_ch(&mut self) -> char {
        let next = self.peek();
        self.skip();
        next
    }

    fn raw_read_non_breakz_ch(&mut self) -> Option<char> {
        (!self.next_is_breakz()).then(|| self.raw_read_ch())
    }

    #[inline(always)]
    fn skip(&mut self) {
        self.position += match self.text.as_bytes().get(self.position) {
            Some(..0x80) => 1,
            _ => self.decode(0).map_or(0, char::len_utf8),
        };
    }

    fn skip_n(&mut self, count: usize) {
        (0..count).for_each(|_| self.skip());
    }

    #[inline(always)]
    fn peek(&self) -> char {
        match self.text.as_bytes().get(self.position) {
            Some(&byte @ ..0x80) => byte.into(),
            _ => self.decode(0).unwrap_or_default(),
        }
    }

    #[inline(always)]
    fn peek_nth(&self, ahead: usize) -> char {
        match self.text.as_bytes().get(self.position..) {
            Some(&[..0x80, second @ ..0x80, ..]) if ahead == 1 => second.into(),
            _ => self.decode(ahead).unwrap_or_default(),
        }
    }

    fn peek_opt(&self) -> Option<char> {
        (self.position < self.text.len()).then(|| self.peek())
    }
}
