//! The declarations that start with a type: members, variables and typedefs.

use super::declarator::Declarator;
use super::expression::Integer;
use super::lexer::{is_word, looks_like_macro};
use super::parser::Parser;
use super::records::OpenRecord;
use super::scope::Entity;
use super::specifiers::{Specifiers, TAG_WORDS};
use super::{Definition, DefinitionKind, Dialect, Parameter};
use crate::bytes::Result;

impl Parser {
    pub fn declaration(&mut self, mut open: Option<&mut OpenRecord>) -> Result<()> {
        if open.is_none() && self.starts_packing_macro() {
            self.packing_doubt = Some(self.unknown_macro(self.position));
        }
        if let Some(end) = self.leading_macro_end() {
            return self.after_macro(end, open);
        }
        if let Some(parameters) = self.parameters_position(open.is_some()) {
            return self.function(parameters, open);
        }
        let first_definition = self.definitions.len();
        let mut specifiers = self.specifiers()?;
        loop {
            let start = self.position;
            let declarator = self.declarator(&specifiers)?;
            if !specifiers.is_typedef && &*specifiers.base.spelling == "struct" {
                self.name_last_struct(&declarator);
            }
            match (&declarator.name, open.as_deref_mut()) {
                (Some(name), _) if specifiers.is_typedef => {
                    let name = name.clone();
                    let aliased = self.with_own_alignment(declarator);
                    self.define_alias(&name, aliased, first_definition);
                }
                (_, Some(open)) if !specifiers.is_static => self.member(declarator, open)?,
                (Some(name), None) if self.text_at(start - 1) == "}" && looks_like_macro(name) => {
                    return Err(self.unknown_macro(start));
                }
                _ => self.variable(&specifiers, declarator),
            }
            if !self.take(",") || self.is_at_end() {
                break;
            }
            // The planner's members may be written as parameters are: `char tag, int size`.
            if self.dialect == Dialect::Planner && self.starts_parameter() {
                specifiers = self.specifiers()?;
            }
        }
        // The last semicolon is often left out of a copy.
        let may_end =
            self.peek().is_empty() || (self.dialect == Dialect::Planner && self.is_at_end());
        if may_end { Ok(()) } else { self.expect(";") }
    }

    fn starts_packing_macro(&mut self) -> bool {
        let word = self.peek();
        let says_pack = word
            .split('_')
            .any(|part| matches!(part, "PACK" | "PACKED"));
        says_pack && !self.starts_type()
    }

    /// `struct { … } uniforms;` is listed as `uniforms`.
    fn name_last_struct(&mut self, declarator: &Declarator) {
        if let Some(name) = &declarator.name
            && let Some(last) = self.definitions.last_mut()
            && last.name.is_empty()
        {
            last.name = self.scopes.qualified(name);
        }
    }

    fn starts_parameter(&mut self) -> bool {
        let stem = self.peek().trim_end_matches(char::is_numeric);
        is_word(stem)
            && (self.is_keyword(stem) || is_word(self.peek_second()) || self.starts_type())
    }

    /// Where an unknown macro ends, if one stands before the next statement.
    fn leading_macro_end(&self) -> Option<usize> {
        let word = self.peek();
        if !is_word(word) || self.is_keyword(word) || self.starts_attribute() {
            return None;
        }
        let end = match self.peek_second() {
            "(" => self.after(self.position + 1),
            _ => self.position + 1,
        };
        let next = self.text_at(end);
        let starts_statement = TAG_WORDS.contains(&next)
            || matches!(
                next,
                "namespace" | "template" | "using" | "extern" | "typedef"
            );
        (starts_statement && word != "virtual").then_some(end)
    }

    /// The macro may be an attribute of a struct that follows it.
    fn after_macro(&mut self, end: usize, open: Option<&mut OpenRecord>) -> Result<()> {
        let unknown = self.unknown_macro(self.position);
        self.position = end;
        if open.is_some() {
            return Err(unknown);
        }
        if TAG_WORDS.contains(&self.peek()) || self.peek() == "typedef" {
            let first_definition = self.definitions.len();
            self.nested(|parser| parser.declaration(None))?;
            self.spoil(first_definition, &unknown);
        }
        Ok(())
    }

    fn member(&mut self, mut declarator: Declarator, open: &mut OpenRecord) -> Result<()> {
        let mut bit_width = None;
        if self.take(":") {
            let width = self.count("a width")?;
            self.attributes(&mut declarator.attributes)?;
            self.check_bit_field(&declarator, width)?;
            bit_width = Some(width);
        }
        open.record.is_elaborate |= self.skip_initializer();
        if declarator.name.is_none() && bit_width.is_none() {
            let spelling = &*declarator.declared_type.spelling;
            let is_anonymous = matches!(spelling, "struct" | "class" | "union");
            let is_tag = declarator.declared_type.scope.is_some()
                || declarator.declared_type.forward.is_some();
            let is_after_name = self.text_at(self.position - 1) != "}";
            let is_after_keyword =
                TAG_WORDS.contains(&self.text_at(self.position.saturating_sub(2)));
            match is_anonymous || self.dialect == Dialect::Planner {
                true => {}
                false if is_tag && (is_after_keyword || !is_after_name) => return Ok(()),
                false if self.peek() == ";" && looks_like_macro(spelling) => {
                    return Err(self.unknown_macro(self.position - 1));
                }
                false => return Err(self.unexpected("a member's name")),
            }
        }
        open.add_member(declarator, bit_width);
        Ok(())
    }

    fn check_bit_field(&self, declarator: &Declarator, width: u64) -> Result<()> {
        let layout = declarator.declared_type.layout.clone()?;
        let cause = if !layout.is_integer() {
            "a bit-field needs an integer type"
        } else if width > 8 * layout.size {
            "this bit-field is wider than its type"
        } else if width == 0 && declarator.name.is_some() {
            "a bit-field of width 0 can have no name"
        } else if declarator.attributes.align.is_some() || layout.align != layout.size {
            "an aligned bit-field is not read"
        } else {
            return Ok(());
        };
        Err(self.error(cause))
    }

    /// Of variables, only those on the GPU and the integer constants are kept.
    fn variable(&mut self, specifiers: &Specifiers, declarator: Declarator) {
        if specifiers.is_on_device
            && let Some(name) = &declarator.name
        {
            let own = &declarator.declared_type;
            self.definitions.push(Definition {
                parameters: vec![Parameter {
                    name: Some(name.to_string()),
                    declared_type: own.clone(),
                }],
                ..Definition::new(
                    self.scopes.qualified(name),
                    DefinitionKind::Variable,
                    own.layout.clone(),
                )
            });
        }
        let start = self.position;
        if specifiers.is_constant
            && let Some(name) = &declarator.name
        {
            let value = match &declarator.declared_type.layout {
                Ok(layout) if layout.is_integer() => {
                    self.initial_value().map(|value| value.cast(layout))
                }
                Ok(_) => Err(self.error(format_args!("{name} is not an integer"))),
                // As with `auto`.
                Err(_) => self.initial_value(),
            };
            self.scopes.define(name, Entity::Constant(value));
        }
        self.position = start;
        self.skip_initializer();
    }

    fn initial_value(&mut self) -> Result<Integer> {
        let value = match self.take("=") && self.peek() != "{" {
            true => self.constant()?,
            false => self.bracketed("{", Self::constant)?,
        };
        match self.peek() {
            "," | ";" | "" => Ok(value),
            _ => Err(self.unexpected(";")),
        }
    }
}
