//! The parser's state, and its ways to move through the tokens.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;

use super::lexer::{Token, error_at, is_word, spelled};
use super::library::Libraries;
use super::scope::{ScopeId, Scopes};
use super::{Abi, Definition, Dialect};
use crate::bytes::{Error, Result, limits};
use crate::text::shortened;

/// Each use of a struct copies its members' names, so they must be short.
const LONGEST_NAME: usize = 512;

pub struct Parser {
    tokens: Vec<Token>,
    /// For each token the index after it, or after its partner if it opens a bracket.
    successors: Vec<usize>,
    pub position: usize,
    depth: u64,
    /// Every look at a token counts. Past the limit the text seems to end, which ends every loop.
    steps: Cell<u64>,
    pub abi: Abi,
    pub dialect: Dialect,
    pub libraries: Libraries,
    pub scopes: Scopes,
    pub definitions: Vec<Definition>,
    /// The statements outside any struct that could not be read.
    pub skipped: Vec<Error>,
    /// The names whose namespace the text lacks, and for which its global type was taken.
    pub unqualified: IndexSet<String>,
    /// An unknown macro that may stand for `#pragma pack`, and so puts later structs in doubt.
    pub packing_doubt: Option<Error>,
    pub has_templates: bool,
}

impl Parser {
    pub fn new(abi: Abi, dialect: Dialect, libraries: Libraries) -> Self {
        Self {
            tokens: Vec::new(),
            successors: Vec::new(),
            position: 0,
            depth: 0,
            steps: Cell::new(0),
            abi,
            dialect,
            libraries,
            scopes: Scopes::new(),
            definitions: Vec::new(),
            skipped: Vec::new(),
            unqualified: IndexSet::new(),
            packing_doubt: None,
            has_templates: false,
        }
    }

    /// Parses more tokens, with all that earlier ones have declared.
    pub fn read<T>(
        &mut self,
        tokens: Vec<Token>,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let is_too_long = |token: &&Token| token.text.len() > LONGEST_NAME && is_word(&token.text);
        if let Some(name) = tokens.iter().find(is_too_long) {
            let cause = format_args!("a name has more than {LONGEST_NAME} bytes");
            return Err(error_at(name.line, cause));
        }
        let start = self.tokens.len();
        let successors = successors(&tokens)?.into_iter();
        self.successors
            .extend(successors.map(|index| start + index));
        self.tokens.extend(tokens);
        self.position = start;
        self.steps.set(0);
        let outcome = parse(self);
        limits::DECLARATION_STEPS.check(self.steps.get())?;
        outcome
    }

    /// Empty past the end.
    pub fn text_at(&self, index: usize) -> &str {
        self.spend(1);
        match self.tokens.get(index) {
            Some(token) if self.steps.get() <= limits::DECLARATION_STEPS.most => &token.text,
            _ => "",
        }
    }

    pub fn peek(&self) -> &str {
        self.text_at(self.position)
    }

    pub fn peek_second(&self) -> &str {
        self.text_at(self.position + 1)
    }

    /// The index after a token, or after all that it opens.
    pub fn after(&self, index: usize) -> usize {
        self.successors.get(index).copied().unwrap_or(index + 1)
    }

    pub fn is_last_in_line(&self) -> bool {
        let line = |index: usize| self.tokens.get(index).map(|token| token.line);
        line(self.position) != line(self.position + 1)
    }

    pub fn pack(&self) -> Option<u64> {
        self.tokens.get(self.position)?.pack.map(u64::from)
    }

    pub fn spelling(&self, range: Range<usize>) -> String {
        self.spend(range.len());
        shortened(&spelled(self.tokens.get(range).unwrap_or_default()))
    }

    /// Whether the text, or the bracket that the parser is in, ends here.
    pub fn is_at_end(&self) -> bool {
        matches!(self.peek(), "" | ")" | "]" | "}")
    }

    /// Passes a token, or all that it opens.
    pub fn skip(&mut self) {
        self.position = self.after(self.position);
    }

    /// Stops before the first of these marks that is not in brackets.
    pub fn skip_to(&mut self, marks: &[&str]) {
        while !self.is_at_end() && !marks.contains(&self.peek()) {
            self.skip();
        }
    }

    /// Passes `<…>`.
    pub fn skip_angles(&mut self) -> Result<()> {
        let start = self.position;
        let mut depth = 0_usize;
        while !self.is_at_end() && self.peek() != ";" {
            match self.peek() {
                "<" => depth += 1,
                ">" => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.skip();
            if depth == 0 {
                return Ok(());
            }
        }
        self.position = start;
        Err(self.error("a < lacks its >"))
    }

    pub fn take(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        match self.take(text) {
            true => Ok(()),
            false => Err(self.unexpected(text)),
        }
    }

    pub fn take_word(&mut self) -> Option<Rc<str>> {
        let token = self.tokens.get(self.position)?;
        let word = is_word(self.peek()).then(|| token.text.clone())?;
        self.position += 1;
        Some(word)
    }

    pub fn expect_word(&mut self) -> Result<Rc<str>> {
        self.take_word().ok_or_else(|| self.unexpected("a name"))
    }

    pub fn error(&self, cause: impl Display) -> Error {
        self.error_at(self.position, cause)
    }

    /// The planner's fields have one line, so its errors name none.
    pub fn error_at(&self, index: usize, cause: impl Display) -> Error {
        match self.tokens.get(index).or(self.tokens.last()) {
            Some(token) if self.dialect != Dialect::Planner => error_at(token.line, cause),
            _ => Error::unsupported(cause),
        }
    }

    pub fn unexpected(&self, wanted: &str) -> Error {
        if self.position == 0 {
            return self.error(format_args!(
                "expected {wanted} at “{}”",
                shortened(self.peek())
            ));
        }
        let before = self.position - 1;
        let previous = shortened(self.text_at(before));
        let found = match self.peek() {
            "" => "the text ends".into(),
            next => format!("“{}” follows", shortened(next)),
        };
        let cause = format_args!("expected {wanted} after “{previous}”, but {found}");
        self.error_at(before, cause)
    }

    pub fn unknown_macro(&self, index: usize) -> Error {
        let name = shortened(self.text_at(index));
        let cause = format_args!(
            "{name} seems to be a macro, and may change the layout. Add its #define above, \
             which can be empty"
        );
        self.error_at(index, cause)
    }

    pub fn spend(&self, steps: usize) {
        self.steps.update(|spent| spent + steps as u64);
    }

    /// Every recursion goes through here, so that no text can exhaust the stack.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let is_shallow = limits::TYPE_DEPTH.check(self.depth);
        is_shallow.map_err(|error| self.error(error))?;
        self.depth += 1;
        let outcome = parse(self);
        self.depth -= 1;
        outcome
    }

    pub fn within<T>(
        &mut self,
        scope: ScopeId,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.scopes.current, scope);
        let outcome = self.nested(parse);
        self.scopes.current = outer;
        outcome
    }

    /// Parses all that the next bracket holds, and passes the bracket even after an error.
    pub fn bracketed<T>(
        &mut self,
        opening: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let end = self.after(self.position);
        self.expect(opening)?;
        let mut outcome = self.nested(parse);
        if outcome.is_ok() && !self.is_at_end() {
            outcome = Err(self.unexpected(closing(opening).unwrap_or_default()));
        }
        self.position = end;
        outcome
    }

    /// Gives `None`, and stays in place, if `parse` fails.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        let start = self.position;
        let outcome = parse(self).ok();
        if outcome.is_none() {
            self.position = start;
        }
        outcome
    }
}

fn closing(opening: &str) -> Option<&'static str> {
    match opening {
        "(" => Some(")"),
        "[" => Some("]"),
        "{" => Some("}"),
        _ => None,
    }
}

fn successors(tokens: &[Token]) -> Result<Vec<usize>> {
    let mut successors: Vec<_> = (1..=tokens.len()).collect();
    let mut open: Vec<(usize, &Token)> = Vec::new();
    let mut close = |opening: usize, end: usize| {
        if let Some(successor) = successors.get_mut(opening) {
            *successor = end;
        }
    };
    for (index, token) in tokens.iter().enumerate() {
        if closing(&token.text).is_some() {
            open.push((index, token));
        } else if matches!(&*token.text, ")" | "]" | "}") {
            let stray = || error_at(token.line, format_args!("a {} closes nothing", token.text));
            let (start, opening) = open.pop().ok_or_else(stray)?;
            if closing(&opening.text) != Some(&token.text) {
                return Err(unclosed(opening));
            }
            close(start, index + 1);
        }
    }
    // A kernel's signature is often copied with only the start of its body.
    let starts_body = |&(start, opening): &(usize, &Token)| {
        let previous = tokens.get(start.wrapping_sub(1));
        opening.is("{") && previous.is_some_and(|previous| previous.is(")"))
    };
    match open.first() {
        Some(body) if starts_body(body) && !tokens.get(body.0..).is_some_and(has_type_head) => {
            close(body.0, tokens.len());
        }
        Some((_, opening)) => return Err(unclosed(opening)),
        None => {}
    }
    Ok(successors)
}

fn has_type_head(tokens: &[Token]) -> bool {
    tokens.iter().any(|token| token.is("struct"))
}

fn unclosed(opening: &Token) -> Error {
    let closing = closing(&opening.text).unwrap_or_default();
    error_at(
        opening.line,
        format_args!("a {} lacks its {closing}", opening.text),
    )
}
