//! The definitions of macros, and their expansion.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lexer::{Token, error_at, is_word, spelled};
use crate::bytes::{Budget, Result, limits};

const VARIADIC: &str = "__VA_ARGS__";

struct Macro {
    /// Absent if it is used without parentheses.
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Token>,
    is_used: Cell<bool>,
}

pub struct Macros {
    definitions: FxHashMap<Rc<str>, Rc<Macro>>,
    /// The macros that are being expanded, which do not expand again.
    active: Vec<Rc<str>>,
    budget: Budget,
}

impl Macros {
    pub fn new() -> Self {
        Self {
            definitions: FxHashMap::default(),
            active: Vec::new(),
            budget: Budget::new(limits::MACRO_TOKENS),
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.definitions.contains_key(name)
    }

    pub fn is_unused(&self, name: &str) -> bool {
        self.definitions
            .get(name)
            .is_some_and(|definition| !definition.is_used.get())
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    /// Takes the tokens after `#define`.
    pub fn define(&mut self, tokens: &[Token]) {
        let Some((name, mut body)) = tokens.split_first() else {
            return;
        };
        let mut parameters = None;
        if body
            .first()
            .is_some_and(|next| next.is("(") && !next.follows_space)
            && let Some((lists, after)) = arguments(body)
        {
            let names = lists.iter().filter_map(|list| list.first());
            let name_of = |name: &Token| match name.is("...") {
                true => VARIADIC.into(),
                false => name.text.clone(),
            };
            parameters = Some(names.map(name_of).collect());
            body = after;
        }
        let body = body.to_vec();
        let definition = Rc::new(Macro {
            parameters,
            body,
            is_used: Cell::new(false),
        });
        self.definitions.insert(name.text.clone(), definition);
    }

    pub fn expand(&mut self, tokens: &[Token]) -> Result<Vec<Token>> {
        self.expand_at(tokens, 0)
    }

    fn expand_at(&mut self, mut tokens: &[Token], depth: u64) -> Result<Vec<Token>> {
        let mut expanded = Vec::new();
        while let Some((token, rest)) = tokens.split_first() {
            tokens = rest;
            let is_within_limits = limits::TYPE_DEPTH.check(depth).and(self.budget.spend(1));
            is_within_limits.map_err(|error| error_at(token.line, error))?;
            let definition = self.definitions.get(&token.text).cloned();
            let Some(definition) = definition.filter(|_| !self.active.contains(&token.text)) else {
                expanded.push(token.clone());
                continue;
            };
            definition.is_used.set(true);
            let mut given = Vec::new();
            if definition.parameters.is_some() {
                if !rest.first().is_some_and(|next| next.is("(")) {
                    expanded.push(token.clone());
                    continue;
                }
                let unclosed = || error_at(token.line, format_args!("{}( lacks its )", token.text));
                (given, tokens) = arguments(rest).ok_or_else(unclosed)?;
            }
            let body = self.substitute(&definition, token, &given, depth)?;
            self.active.push(token.text.clone());
            let body = self.expand_at(&body, depth + 1);
            self.active.pop();
            expanded.extend(body?);
        }
        Ok(expanded)
    }

    /// The macro's body with the arguments in place, on the line of its use.
    fn substitute(
        &mut self,
        definition: &Macro,
        call: &Token,
        given: &[&[Token]],
        depth: u64,
    ) -> Result<Vec<Token>> {
        let mut result: Vec<Token> = Vec::new();
        let parameter_count = definition.parameters.as_ref().map_or(0, Vec::len) as u64;
        let mut previous = "";
        let mut is_left_empty = false;
        let mut body = definition.body.iter().peekable();
        while let Some(token) = body.next() {
            let spent = self.budget.spend(1 + parameter_count / 4);
            spent.map_err(|error| error_at(call.line, error))?;
            let mark = std::mem::replace(&mut previous, &token.text);
            if token.is("#") || token.is("##") {
                continue;
            }
            let is_pasted = mark == "##" || body.peek().is_some_and(|next| next.is("##"));
            let mut piece = match definition.argument(token, call, given) {
                Some(argument) if mark == "#" => {
                    let text = spelled(&argument);
                    vec![call.with_text(&format!("\"{text}\""))]
                }
                Some(argument) if is_pasted => argument,
                Some(argument) => self.expand_at(&argument, depth + 1)?,
                None => vec![call.with_text(&token.text)],
            };
            let is_empty = piece.is_empty() && (mark != "##" || is_left_empty);
            if mark == "##"
                && !is_left_empty
                && let Some(right) = piece.first_mut()
                && let Some(left) = result.pop_if(|left| !left.is(","))
            {
                *right = call.with_text(&format!("{}{}", left.text, right.text));
            }
            is_left_empty = is_empty;
            let bytes: usize = piece.iter().map(|token| token.text.len()).sum();
            let spent = self.budget.spend((piece.len() + bytes / 16) as u64);
            spent.map_err(|error| error_at(call.line, error))?;
            result.extend(piece);
        }
        Ok(result)
    }
}

impl Macro {
    /// What was given for this token of the body, if it is a parameter.
    fn argument(&self, token: &Token, call: &Token, given: &[&[Token]]) -> Option<Vec<Token>> {
        let parameters = self.parameters.as_ref().filter(|_| is_word(&token.text))?;
        let index = parameters.iter().position(|name| *name == token.text)?;
        let mut lists = given.get(index..).unwrap_or_default();
        if !token.is(VARIADIC) {
            lists = lists.get(..1).unwrap_or_default();
        }
        Some(lists.join(&call.with_text(",")))
    }
}

/// Splits the list in the parentheses that the tokens start with, and gives what follows it.
pub fn arguments(tokens: &[Token]) -> Option<(Vec<&[Token]>, &[Token])> {
    let mut lists = Vec::new();
    let mut start = 1;
    let mut depth = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        match (&*token.text, depth) {
            ("(", _) => depth += 1,
            (_, 0) => return None,
            ("," | ")", 1) => {
                lists.push(tokens.get(start..index)?);
                start = index + 1;
                if token.is(")") {
                    return Some((lists, tokens.get(start..)?));
                }
            }
            (")", _) => depth -= 1,
            _ => {}
        }
    }
    None
}
