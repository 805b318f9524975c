//! The definitions of structs, classes, unions and enums.

use std::rc::Rc;

use super::attributes::Attributes;
use super::declarator::Declarator;
use super::expression::Integer;
use super::lexer::is_word;
use super::parser::Parser;
use super::placement::{Declared, Record};
use super::scope::Entity;
use super::types::{Layout, Type};
use super::{Abi, Definition, DefinitionKind, Parameter};
use crate::bytes::{Error, Result};
use crate::model::ScalarKind;

/// Of a member's type, only this many words are kept to suggest structs by.
const MOST_TYPE_WORDS: usize = 8;
/// Macros with these endings only export a class from its library.
const EXPORT_ENDINGS: [&str; 2] = ["_API", "_EXPORT"];

/// A struct or a parameter list that is being read.
#[derive(Default)]
pub struct OpenRecord {
    pub name: Option<Rc<str>>,
    pub record: Record,
    pub is_private: bool,
    /// The first reason why it has no layout. Its names are still gathered, to suggest it by.
    pub fault: Option<Error>,
    member_names: Vec<String>,
    member_types: Vec<String>,
    pub parameters: Vec<Parameter>,
}

impl OpenRecord {
    pub fn named(name: &str) -> Self {
        Self {
            name: Some(name.into()),
            ..Self::default()
        }
    }

    pub fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(error);
    }

    pub fn add_member(&mut self, declarator: Declarator, bit_width: Option<u64>) {
        self.member_names
            .extend(declarator.name.as_deref().map(String::from));
        // A struct without a name is listed under its member's.
        if &*declarator.declared_type.spelling == "struct" {
            self.member_types
                .extend(declarator.name.as_deref().map(String::from));
        }
        self.record.is_elaborate |= self.is_private;
        let member = self.declared(declarator.name, declarator.declared_type);
        self.record.members.extend(member.map(|member| Declared {
            attributes: declarator.attributes,
            bit_width,
            ..member
        }));
    }

    fn declared(&mut self, name: Option<Rc<str>>, of_type: Type) -> Option<Declared> {
        if !of_type.spelling.contains('*') {
            let words = of_type
                .spelling
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_');
            self.member_types.extend(
                words
                    .filter(|word| is_word(word))
                    .take(MOST_TYPE_WORDS)
                    .map(String::from),
            );
        }
        let layout = of_type.layout.map_err(|error| self.fail(error)).ok()?;
        Some(Declared {
            name,
            type_name: of_type.spelling,
            layout,
            attributes: Attributes::default(),
            bit_width: None,
        })
    }
}

impl Parser {
    /// Reads a type that starts with `struct`, `class`, `union` or `enum`.
    pub fn tagged_type(&mut self, before: Attributes) -> Result<Type> {
        let keyword = self.expect_word()?;
        let is_scoped = *keyword == *"enum" && (self.take("class") || self.take("struct"));
        let mut open = OpenRecord::default();
        open.record.attributes.align = before.align.filter(|_| before.is_declspec);
        let Some(body) = self.body_position() else {
            self.attributes(&mut Attributes::default())?;
            return self.declared_tag();
        };
        open.fault = self.packing_doubt.clone();
        self.record_head(&mut open, body);
        if *keyword == *"enum" {
            return self.enumeration(open, is_scoped);
        }
        open.record.is_union = *keyword == *"union";
        open.is_private = *keyword == *"class";
        let scope = self.scopes.add(self.scopes.current, open.name.as_deref());
        if let Some(name) = open.name.clone() {
            self.declare_tag(&name);
        }
        self.within(scope, |parser| {
            parser.record_body(&mut open, body);
            Ok(())
        })?;
        let name = open.name.clone();
        let defined = Type {
            scope: Some(scope),
            ..Type::new(
                name.as_ref().unwrap_or(&keyword),
                self.close(open, DefinitionKind::Struct),
            )
        };
        if let Some(name) = name {
            self.scopes.define(&name, Entity::Type(defined.clone()));
        }
        Ok(defined)
    }

    /// Where the `{` is, if a definition follows and not only a name.
    pub fn body_position(&self) -> Option<usize> {
        let mut index = self.position;
        let mut has_bases = false;
        loop {
            match self.text_at(index) {
                "{" => return Some(index),
                ":" => has_bases = true,
                "," | "*" | "&" | "=" | ">" if has_bases => {}
                "" | ";" | "," | "*" | "&" | "=" | ">" | ")" | "]" | "}" => return None,
                _ => {}
            }
            index = self.after(index);
        }
    }

    /// Reads the attributes and the name. Any further word can only be a macro.
    fn record_head(&mut self, open: &mut OpenRecord, body: usize) {
        let mut name_position = None;
        while self.position < body && self.peek() != ":" {
            if self.starts_attribute() {
                if let Err(error) = self.attributes(&mut open.record.attributes) {
                    open.fail(error);
                }
            } else if is_word(self.peek()) && self.peek() != "final" {
                if let Some(earlier) = name_position.replace(self.position)
                    && !EXPORT_ENDINGS
                        .iter()
                        .any(|ending| self.text_at(earlier).ends_with(ending))
                {
                    open.fail(self.unknown_macro(earlier));
                }
                open.name = self.take_word();
            } else {
                match self.peek() {
                    "::" => name_position = None,
                    "final" => {}
                    _ => open.fail(self.unknown_macro(self.position - 1)),
                }
                self.skip();
            }
        }
    }

    /// `struct Light` without a body.
    fn declared_tag(&mut self) -> Result<Type> {
        let start = self.position;
        if self.peek_second() == ";" {
            self.declare_tag(&self.spelling(start..start + 1));
        }
        let mut found = self.named_type()?;
        if found.layout.is_err() && self.scopes.find(&found.spelling).is_none() {
            found.forward = Some((self.scopes.current, found.spelling.clone()));
        }
        Ok(found)
    }

    /// Hides any outer type of this name until the definition comes.
    fn declare_tag(&mut self, name: &str) {
        let scope = self.scopes.current;
        if self.scopes.own(scope, name).is_none() {
            let declared = Type {
                forward: Some((scope, name.into())),
                ..self.unknown_type(name, self.position)
            };
            self.scopes.define(name, Entity::Type(declared));
        }
    }

    fn record_body(&mut self, open: &mut OpenRecord, body: usize) {
        if self.take(":")
            && let Err(error) = self.bases(open)
        {
            open.fail(error);
        }
        self.position = body;
        open.record.pack = self.pack();
        let members = self.bracketed("{", |parser| {
            parser.statements(Some(open));
            Ok(())
        });
        if let Err(error) = members {
            open.fail(error);
        }
        while self.peek().starts_with("__attribute") {
            if let Err(error) = self.attributes(&mut open.record.attributes) {
                open.fail(error);
            }
        }
    }

    fn bases(&mut self, open: &mut OpenRecord) -> Result<()> {
        loop {
            while self.take("public") || self.take("private") || self.take("protected") {}
            if self.peek() == "virtual" {
                return Err(self.virtual_refusal());
            }
            let base = self.named_type()?;
            if let Some(scope) = base.scope {
                self.scopes.inherit(scope);
            }
            if let Ok(layout) = &base.layout {
                let inherited = layout.field_names();
                self.spend(inherited.len());
                open.member_names.extend(inherited);
            }
            let base = open.declared(Some(base.spelling.clone()), base);
            open.record.bases.extend(base);
            if self.peek() == "{" {
                return Ok(());
            }
            self.expect(",")?;
        }
    }

    pub fn virtual_refusal(&self) -> Error {
        self.error(
            "a class with virtual functions or bases is not laid out, as it holds an address of \
             the host's. Move its data into a plain struct",
        )
    }

    /// Lays the record out, and lists it.
    pub fn close(&mut self, open: OpenRecord, kind: DefinitionKind) -> Result<Layout> {
        let last = self.position.saturating_sub(1);
        let layout = match open.fault {
            Some(fault) => Err(fault),
            None => open
                .record
                .layout(self.abi)
                .map_err(|error| self.error_at(last, error)),
        };
        self.definitions.push(Definition {
            name: open
                .name
                .map(|name| self.scopes.qualified(&name))
                .unwrap_or_default(),
            kind,
            member_names: open.member_names,
            member_types: open.member_types,
            parameters: open.parameters,
            layout: layout.clone(),
        });
        layout
    }

    fn enumeration(&mut self, open: OpenRecord, is_scoped: bool) -> Result<Type> {
        let stated = match self.take(":") {
            true => Some(self.specifiers()?.base.layout),
            false => None,
        };
        let scope = self.scopes.add(self.scopes.current, open.name.as_deref());
        let values = self.within(scope, |parser| parser.bracketed("{", Self::enumerators));
        let unread = values.as_ref().err().cloned();
        let values = values.unwrap_or_default();
        if !is_scoped {
            for (name, value) in &values {
                self.scopes.define(name, Entity::Constant(value.clone()));
            }
        }
        let mut attributes = open.record.attributes;
        self.attributes(&mut attributes)?;
        let layout = match (open.fault, stated) {
            (Some(fault), _) => Err(fault),
            _ if attributes.align.is_some() => Err(self.error("an aligned enum is not read")),
            (None, Some(stated)) => stated,
            _ if is_scoped || self.abi == Abi::Msvc => Ok(Layout::number(ScalarKind::Signed, 4)),
            _ => match unread {
                Some(error) => Err(error),
                None => smallest_holder(&values, if attributes.is_packed { 1 } else { 4 }),
            },
        };
        let defined = Type {
            scope: Some(scope),
            ..Type::new(open.name.as_deref().unwrap_or("enum"), layout)
        };
        if let Some(name) = &open.name {
            self.scopes.define(name, Entity::Type(defined.clone()));
        }
        Ok(defined)
    }

    fn enumerators(&mut self) -> Result<Vec<Enumerator>> {
        let mut values = Vec::new();
        let mut next = Ok(Integer::default());
        while let Some(name) = self.take_word() {
            self.attributes(&mut Attributes::default())?;
            if self.take("=") {
                let start = self.position;
                next = self.constant();
                if next.is_ok() && self.peek() != "," && !self.is_at_end() {
                    next = Err(self.unexpected(","));
                }
                self.position = start;
                self.skip_to(&[","]);
            }
            self.scopes.define(&name, Entity::Constant(next.clone()));
            values.push((name, next.clone()));
            next = next.map(|value| Integer::signed(value.number + 1));
            if !self.take(",") {
                break;
            }
        }
        Ok(values)
    }
}

type Enumerator = (Rc<str>, Result<Integer>);

/// The integer that System V gives an enum: the smallest that holds all its values.
fn smallest_holder(values: &[Enumerator], least_size: u8) -> Result<Layout> {
    let numbers = values.iter().map(|(_, value)| Ok(value.clone()?.number));
    let numbers: Vec<i128> = numbers.collect::<Result<_>>()?;
    let is_signed = numbers.iter().any(|&number| number < 0);
    let holds_all = |size: &u8| {
        let bits = 8 * size - u8::from(is_signed);
        *size >= least_size
            && numbers
                .iter()
                .all(|number| matches!(number >> bits, 0 | -1))
    };
    let kind = if is_signed {
        ScalarKind::Signed
    } else {
        ScalarKind::Unsigned
    };
    Ok(Layout::number(
        kind,
        [1, 2, 4].into_iter().find(holds_all).unwrap_or(8),
    ))
}
