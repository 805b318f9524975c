//! What follows a declaration's type: stars, a name, lengths and a bit-field's width.

use std::rc::Rc;

use super::attributes::Attributes;
use super::lexer::looks_like_macro;
use super::parser::Parser;
use super::specifiers::Specifiers;
use super::types::Type;
use crate::bytes::{Result, limits};

pub struct Declarator {
    pub name: Option<Rc<str>>,
    pub declared_type: Type,
    /// With those of the specifiers.
    pub attributes: Attributes,
    /// It ends in `[…]`, so that as a parameter it is a pointer.
    pub is_array: bool,
}

impl Parser {
    pub fn declarator(&mut self, specifiers: &Specifiers) -> Result<Declarator> {
        let mut declarator = self.declarator_of(specifiers.base.clone(), specifiers.attributes)?;
        let layout = declarator.declared_type.layout;
        declarator.declared_type.layout =
            layout.and_then(|layout| self.vectorized(layout, declarator.attributes));
        Ok(declarator)
    }

    fn declarator_of(&mut self, mut base: Type, mut attributes: Attributes) -> Result<Declarator> {
        let mut stars = 0;
        loop {
            self.attributes(&mut attributes)?;
            if matches!(self.peek(), "*" | "&" | "&&") {
                stars += 1;
                limits::TYPE_DEPTH
                    .check(stars)
                    .map_err(|error| self.error(error))?;
                base = base.pointer();
            } else if !self.is_qualifier(self.peek()) {
                break;
            }
            self.skip();
        }
        if self.opens_pointer(self.position) {
            return self.nested(|parser| parser.grouped_declarator(base, attributes));
        }
        let name = match self.is_keyword(self.peek()) {
            true => None,
            false => self.take_word(),
        };
        self.attributes(&mut attributes)?;
        let is_array = self.peek() == "[";
        let declared_type = self.with_suffixes(base)?;
        self.attributes(&mut attributes)?;
        Ok(Declarator {
            name,
            declared_type,
            attributes,
            is_array,
        })
    }

    /// Whether `(*rows)` starts here, or `(CALLING_CONVENTION *callback)(…)`.
    pub fn opens_pointer(&self, index: usize) -> bool {
        let has_convention = || {
            looks_like_macro(self.text_at(index + 1))
                && self.text_at(index + 2) == "*"
                && self.text_at(self.after(index)) == "("
        };
        self.text_at(index) == "("
            && (matches!(self.text_at(index + 1), "*" | "&") || has_convention())
    }

    /// In `float (*rows)[4]`, what follows the parentheses applies first.
    fn grouped_declarator(&mut self, base: Type, attributes: Attributes) -> Result<Declarator> {
        let group = self.position;
        self.skip();
        let pointee = self.with_suffixes(base)?;
        let end = self.position;
        self.position = group;
        let declarator = self.bracketed("(", |parser| {
            parser.take_word();
            parser.declarator_of(pointee, attributes)
        });
        self.position = end;
        let mut declarator = declarator?;
        self.attributes(&mut declarator.attributes)?;
        Ok(declarator)
    }

    /// Applies the lengths or the parameter list that come next.
    fn with_suffixes(&mut self, base: Type) -> Result<Type> {
        let start = self.position;
        if self.peek() == "(" {
            self.skip();
            let spelling = format!("{}{}", base.spelling, self.spelling(start..self.position));
            let unsized_type = self.error_at(start, "a function or a macro's call is no data");
            return Ok(Type::new(&spelling, Err(unsized_type)));
        }
        if self.peek() != "[" || self.starts_attribute() {
            return Ok(base);
        }
        let length = self.bracketed("[", |parser| match parser.is_at_end() {
            true => Ok(None),
            false => parser.count("a length").map(Some),
        });
        let element = self.nested(|parser| parser.with_suffixes(base))?;
        let is_sound = element.layout.is_ok() && length.is_ok();
        let mut array = element.array(length);
        if is_sound {
            array.layout = array.layout.map_err(|error| self.error_at(start, error));
        }
        Ok(array)
    }

    /// Passes `= value` or `{value}`, and says whether there was one.
    pub fn skip_initializer(&mut self) -> bool {
        if !matches!(self.peek(), "=" | "{") {
            return false;
        }
        while !self.is_at_end() && !matches!(self.peek(), "," | ";") {
            if self.peek() != "<" || self.attempt(Self::skip_template_arguments).is_none() {
                self.skip();
            }
        }
        true
    }

    /// Fails for the `<` of a comparison, as in `a = x < y, b = x > y`.
    fn skip_template_arguments(&mut self) -> Result<()> {
        self.skip_angles()?;
        match self.peek() {
            "(" | "{" | "::" | ";" | "," | ")" => Ok(()),
            _ => Err(self.unexpected("(")),
        }
    }
}
