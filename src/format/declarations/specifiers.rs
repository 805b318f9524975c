//! The start of a declaration, which names its type: `static const unsigned long`, `glm::vec3`.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::attributes::Attributes;
use super::lexer::is_word;
use super::library::{self, long_size};
use super::parser::Parser;
use super::scope::{Entity, ScopeId};
use super::types::{Layout, Type};
use super::{Abi, Dialect};
use crate::bytes::Result;
use crate::model::ScalarKind;
use crate::text::shortened;

type Words = LazyLock<FxHashSet<&'static str>>;

static ARITHMETIC_WORDS: Words = LazyLock::new(|| {
    words(
        "void char short int long float double signed unsigned \
         __int8 __int16 __int32 __int64 __int128",
    )
});
/// These change no layout.
static QUALIFIERS: Words = LazyLock::new(|| {
    words(
        "const volatile restrict __restrict __restrict__ mutable inline __inline __inline__ \
         __forceinline __forceinline__ __noinline__ extern register typename explicit constexpr \
         constinit thread_local __extension__ __host__ __device__ __global__ __constant__ \
         __shared__ __managed__ __grid_constant__ __kernel __global __constant \
         __local __private __generic __read_only __write_only __read_write",
    )
});
/// These are ordinary names in C++.
static OPENCL_QUALIFIERS: Words = LazyLock::new(|| {
    words("kernel global constant local private generic read_only write_only read_write")
});
const OTHER_KEYWORDS: [&str; 7] = [
    "static",
    "typedef",
    "bool",
    "template",
    "using",
    "namespace",
    "friend",
];
pub const TAG_WORDS: [&str; 4] = ["struct", "class", "union", "enum"];

pub struct Specifiers {
    pub base: Type,
    pub attributes: Attributes,
    pub is_typedef: bool,
    pub is_static: bool,
    pub is_constant: bool,
    /// It declares a variable in the GPU's memory.
    pub is_on_device: bool,
}

fn words(list: &'static str) -> FxHashSet<&'static str> {
    list.split(' ').collect()
}

impl Parser {
    pub fn is_qualifier(&self, word: &str) -> bool {
        QUALIFIERS.contains(word)
            || (self.dialect != Dialect::Cpp && OPENCL_QUALIFIERS.contains(word))
    }

    /// Whether the word belongs to the language, and so names no member and no macro.
    pub fn is_keyword(&self, word: &str) -> bool {
        self.is_qualifier(word)
            || ARITHMETIC_WORDS.contains(word)
            || OTHER_KEYWORDS.contains(&word)
            || TAG_WORDS.contains(&word)
    }

    /// Whether the next word is known to start a type, or the path to one.
    pub fn starts_type(&mut self) -> bool {
        let word = self.peek().to_owned();
        match self.scopes.find(&word) {
            Some(entity) => !matches!(entity, Entity::Constant(_)),
            None => {
                self.is_keyword(&word)
                    || self.peek_second() == "::"
                    || self
                        .libraries
                        .layout(&word, self.abi, self.dialect)
                        .is_some()
            }
        }
    }

    pub fn specifiers(&mut self) -> Result<Specifiers> {
        let start = self.position;
        let mut attributes = Attributes::default();
        let mut named = None;
        let mut arithmetic = Vec::new();
        let mut others = Vec::new();
        loop {
            self.attributes(&mut attributes)?;
            let word = self.peek();
            let has_type = named.is_some() || !arithmetic.is_empty();
            if self.is_qualifier(word) || matches!(word, "static" | "typedef") {
                others.extend(self.take_word());
            } else if named.is_none() && ARITHMETIC_WORDS.contains(word) {
                arithmetic.extend(self.take_word());
            } else if !has_type && TAG_WORDS.contains(&word) {
                named = Some(self.nested(|parser| parser.tagged_type(attributes))?);
            } else if !has_type && (is_word(word) || word == "::") {
                named = Some(self.nested(Self::named_type)?);
            } else {
                break;
            }
        }
        let mut base = match named {
            Some(named) => named,
            None if arithmetic.is_empty() => return Err(self.unexpected("a type")),
            None => self.arithmetic_type(&arithmetic.join(" "), start),
        };
        let has = |word: &str| others.iter().any(|other| **other == *word);
        if has("const") {
            base.spelling = format!("const {}", base.spelling).into();
        }
        Ok(Specifiers {
            base,
            attributes,
            is_typedef: has("typedef"),
            is_static: has("static"),
            is_constant: has("const") || has("constexpr"),
            is_on_device: has("__constant__") || has("__device__"),
        })
    }

    fn arithmetic_type(&self, spelling: &str, start: usize) -> Type {
        let (signs, mut words): (Vec<_>, Vec<_>) = spelling
            .split(' ')
            .partition(|word| word.ends_with("signed"));
        words.sort_unstable();
        let integer = |size| match signs.as_slice() {
            [] | ["signed"] => Some(Layout::number(ScalarKind::Signed, size)),
            ["unsigned"] => Some(Layout::number(ScalarKind::Unsigned, size)),
            _ => None,
        };
        let float = |size| {
            signs
                .is_empty()
                .then(|| Layout::number(ScalarKind::Float, size))
        };
        let layout = match words.join(" ").as_str() {
            "long long" | "int long long" | "double long" if self.dialect == Dialect::Planner => {
                let cause =
                    format_args!("OpenCL C reserves “{spelling}”, and its long has 64 bits");
                return Type::new(spelling, Err(self.error_at(start, cause)));
            }
            "char" | "__int8" => integer(1),
            "short" | "int short" | "__int16" => integer(2),
            "" | "int" | "__int32" => integer(4),
            "long" | "int long" => integer(long_size(self.abi, self.dialect)),
            "long long" | "int long long" | "__int64" => integer(8),
            "__int128" => integer(16),
            "float" => float(4),
            "double" => float(8),
            "double long" => float(if self.abi == Abi::Msvc { 8 } else { 16 }),
            _ => None,
        };
        let cause = match spelling {
            "void" => ": only a pointer can have void",
            _ => "",
        };
        let wrong = format_args!("“{spelling}” is not a scalar or vector type{cause}");
        Type::new(spelling, layout.ok_or_else(|| self.error_at(start, wrong)))
    }

    /// A type by its name. If that is not known, its layout is the error that asks for it.
    pub fn named_type(&mut self) -> Result<Type> {
        let start = self.position;
        if matches!(self.peek(), "decltype" | "typeof" | "__typeof__") {
            self.position = self.after(start + 1);
            let unread = self.error_at(start, "decltype is not read. Write the type itself");
            return Ok(Type::new(&self.spelling(start..self.position), Err(unread)));
        }
        let entity = self.name(true)?;
        let spelling = self.spelling(start..self.position);
        Ok(match entity {
            Some(Entity::Type(known)) if known.is_argument => {
                let own = shortened(&known.spelling);
                known.spelled(&own)
            }
            Some(Entity::Type(known)) => known.spelled(&spelling),
            _ => self.unknown_type(&spelling, start),
        })
    }

    pub fn unknown_type(&self, name: &str, start: usize) -> Type {
        let advice = library::advice(name, self.dialect);
        Type::new(name, Err(self.error_at(start, advice)))
    }

    /// Reads a name with its namespaces and template arguments, and looks it up.
    pub fn name(&mut self, is_type: bool) -> Result<Option<Entity>> {
        let start = self.position;
        let mut outer = self.take("::").then(|| Some(ScopeId::default()));
        loop {
            self.take("template");
            let word = self.expect_word()?;
            let mut entity = match outer {
                None => self.scopes.find(&word),
                Some(scope) => scope.and_then(|scope| self.scopes.find_in(scope, &word)),
            };
            if entity.is_none() && outer.is_some() && is_type {
                entity = self.without_qualifier(&word, start);
            }
            let is_template = matches!(entity, Some(Entity::Template(_)));
            // Within a template its own name is a type, and `Node<T>` is then not known.
            if self.peek() == "<" && (is_template || is_type) {
                entity = self.instance(entity, start)?.map(Entity::Type);
            }
            if self.peek() != "::" || self.peek_second() == "*" {
                return Ok(entity.or_else(|| self.library_type(start).map(Entity::Type)));
            }
            self.skip();
            outer = Some(entity.and_then(|entity| entity.scope()));
        }
    }

    /// Asked for `at::Half`, people add a plain `struct Half`.
    fn without_qualifier(&mut self, word: &str, start: usize) -> Option<Entity> {
        let global = self.scopes.find_in(ScopeId::default(), word)?;
        let name = self.spelling(start..self.position);
        let is_type = matches!(global, Entity::Type(_) | Entity::Template(_));
        if !is_type || library::is_in_known_namespace(&name) {
            return None;
        }
        self.unqualified.insert(name);
        Some(global)
    }

    fn library_type(&mut self, start: usize) -> Option<Type> {
        let name = self.spelling(start..self.position);
        let layout = self.libraries.layout(&name, self.abi, self.dialect)?;
        Some(Type::new(&name, Ok(layout)))
    }

    /// A type without a declared name, as in `sizeof(float *)`.
    pub fn type_name(&mut self) -> Result<Type> {
        let specifiers = self.specifiers()?;
        let declarator = self.declarator(&specifiers)?;
        match declarator.name {
            Some(name) => Err(self.error(format_args!("{name} is no part of a type"))),
            None => Ok(declarator.declared_type),
        }
    }

    /// Fails unless a type with a layout comes next, and so tells a type from an expression.
    pub fn known_type(&mut self) -> Result<Type> {
        if !self.starts_type() {
            return Err(self.unexpected("a type"));
        }
        let found = self.type_name()?;
        found.layout.clone().map(|_| found)
    }

    /// The same for a type that an operand follows, as in `int(3)`.
    pub fn known_specifiers(&mut self) -> Result<Type> {
        let found = self.specifiers()?.base;
        found.layout.clone().map(|_| found)
    }
}
