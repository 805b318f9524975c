//! The statements of a file, a namespace or a struct. One that cannot be read costs only the
//! struct that it is in or defines.

use super::declarator::Declarator;
use super::parser::Parser;
use super::preprocess::INCLUDE;
use super::records::OpenRecord;
use super::scope::Entity;
use super::types::{Layout, Shape, Type};
use super::{Abi, Definition, DefinitionKind, local_name};
use crate::bytes::{Error, Result, limits};

/// An alias takes the names of its struct's members only from a struct that is this near.
const MOST_SEARCHED: usize = 200;

impl Parser {
    /// Statements outside any struct. Their faults are kept in `skipped`.
    pub fn file(&mut self) -> Result<()> {
        self.statements(None);
        Ok(())
    }

    pub fn statements(&mut self, mut open: Option<&mut OpenRecord>) {
        while !self.is_at_end() {
            let start = self.position;
            let first_definition = self.definitions.len();
            let Err(error) = self.statement(open.as_deref_mut()) else {
                continue;
            };
            self.spoil(first_definition, &error);
            match &mut open {
                Some(open) => open.fail(error),
                None if self.definitions.len() == first_definition => self.skipped.push(error),
                None => {}
            }
            self.position = start;
            self.skip_statement();
        }
    }

    /// Takes the layout from the structs that a faulty statement has defined.
    pub fn spoil(&mut self, first_definition: usize, error: &Error) {
        let spoiled = self.definitions.get_mut(first_definition..);
        for definition in spoiled.unwrap_or_default() {
            definition.layout = definition.layout.clone().and(Err(error.clone()));
            let name = definition.local_name();
            if self.scopes.own(self.scopes.current, name).is_some() {
                let spoiled = Type::new(name, definition.layout.clone());
                self.scopes.define(name, Entity::Type(spoiled));
            }
        }
    }

    /// Passes up to a semicolon, or to the end of a function's body.
    pub fn skip_statement(&mut self) {
        let mut has_parameters = false;
        while !self.is_at_end() && !self.take(";") {
            let is_body = has_parameters && self.peek() == "{";
            has_parameters |= self.peek() == "(";
            self.skip();
            // A constructor's initialisers have braces too.
            if is_body && !matches!(self.peek(), "," | "{") {
                return;
            }
        }
    }

    fn statement(&mut self, open: Option<&mut OpenRecord>) -> Result<()> {
        match (self.peek(), self.peek_second(), open) {
            (";", ..) | (INCLUDE, _, None) => self.skip(),
            (INCLUDE, _, Some(open)) => {
                open.fail(self.error("this #include may add members. Put its text in its place"));
                self.skip();
            }
            (access @ ("public" | "private" | "protected"), ":", Some(open)) => {
                open.is_private = access != "public";
                self.position += 2;
            }
            ("namespace", _, None) | ("inline", "namespace", None) => self.namespace()?,
            ("extern", language, None) if language.starts_with('"') => {
                self.position += 2;
                if self.peek() == "{" {
                    self.block()?;
                }
            }
            ("using", ..) => self.using()?,
            ("template", _, open) => self.template(open)?,
            ("static_assert" | "_Static_assert" | "friend", ..) => self.skip_statement(),
            (_, _, open) => return self.declaration(open),
        }
        Ok(())
    }

    fn block(&mut self) -> Result<()> {
        self.bracketed("{", Self::file)
    }

    fn namespace(&mut self) -> Result<()> {
        let is_inline = self.take("inline");
        self.skip();
        if self.peek_second() == "=" {
            return self.alias();
        }
        let mut scope = self.scopes.current;
        while let Some(name) = self.take_word().filter(|_| !is_inline) {
            let is_shallow = limits::TYPE_DEPTH.check(self.scopes.depth(scope));
            is_shallow.map_err(|error| self.error(error))?;
            let outer = scope;
            scope = match self.scopes.own(outer, &name) {
                Some(Entity::Namespace(known)) => *known,
                _ => self.scopes.add(outer, Some(&name)),
            };
            self.scopes
                .define_in(outer, &name, Entity::Namespace(scope));
            self.take("::");
        }
        self.within(scope, Self::block)
    }

    /// `namespace short = long::name;`
    fn alias(&mut self) -> Result<()> {
        let alias = self.expect_word()?;
        self.expect("=")?;
        if let Some(entity) = self.name(false)? {
            self.scopes.define(&alias, entity);
        }
        self.expect(";")
    }

    fn using(&mut self) -> Result<()> {
        self.skip();
        if self.take("namespace") {
            self.libraries.opens_glm |= self.peek() == "glm";
            if let Some(scope) = self.name(false)?.and_then(|entity| entity.scope()) {
                self.scopes.inherit(scope);
            }
        } else if self.peek_second() == "=" {
            let name = self.expect_word()?;
            self.skip();
            let first_definition = self.definitions.len();
            let aliased = self.aliased_type();
            self.define_alias(&name, aliased, first_definition);
        } else {
            self.take("typename");
            // A base's constructors and operators are brought in by the same word.
            if let Some(entity) = self.attempt(|parser| parser.name(true)).flatten() {
                let name = self.spelling(self.position - 1..self.position);
                self.scopes.define(&name, entity);
            }
        }
        self.skip_statement();
        Ok(())
    }

    /// What follows the `=` of an alias. A type that is not understood matters only where it is
    /// used.
    pub fn aliased_type(&mut self) -> Type {
        let start = self.position;
        let aliased = self.specifiers().and_then(|specifiers| {
            let declarator = self.declarator(&specifiers)?;
            match declarator.name.is_none() && (self.peek() == ";" || self.is_at_end()) {
                true => Ok(self.with_own_alignment(declarator)),
                false => Err(self.unexpected(";")),
            }
        });
        aliased.unwrap_or_else(|error| {
            self.position = start;
            Type::new("", Err(error))
        })
    }

    /// A typedef's `aligned` can also lower the alignment, but not with MSVC.
    pub fn with_own_alignment(&self, declarator: Declarator) -> Type {
        let mut aliased = declarator.declared_type;
        if let Some(asked) = declarator.attributes.align
            && let Ok(layout) = &mut aliased.layout
        {
            layout.required_align = layout.required_align.max(asked);
            layout.align = match self.abi {
                Abi::SystemV => asked,
                Abi::Msvc => layout.align.max(asked),
            };
        }
        aliased
    }

    /// A struct is listed under each of its names.
    pub fn define_alias(&mut self, name: &str, aliased: Type, first_definition: usize) {
        let is_record = |layout: &Layout| matches!(layout.shape, Shape::Record(_));
        let is_struct = match &aliased.layout {
            Ok(layout) => is_record(layout),
            Err(_) => aliased.scope.is_some(),
        };
        if is_struct && *aliased.spelling != *name {
            let own_name = local_name(&aliased.spelling);
            let mut recent = self.definitions.iter().skip(first_definition).rev();
            let mut earlier = self.definitions.iter().rev().take(MOST_SEARCHED);
            let original = recent.next();
            let original =
                original.or_else(|| earlier.find(|known| known.local_name() == own_name));
            let (member_names, member_types) = original
                .map(|known| (known.member_names.clone(), known.member_types.clone()))
                .unwrap_or_default();
            self.spend(MOST_SEARCHED + member_names.len() + member_types.len());
            self.definitions.push(Definition {
                member_names,
                member_types,
                ..Definition::new(
                    self.scopes.qualified(name),
                    DefinitionKind::Struct,
                    aliased.layout.clone(),
                )
            });
        }
        self.scopes.define(name, Entity::Type(aliased));
    }
}
