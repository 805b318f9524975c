//! C and C++ declarations as text, laid out as a compiler would: structs, and kernels' signatures.
//!
//! The text is what people paste, so its includes are missing and most of it is not needed. What
//! cannot be read therefore costs only the structs that depend on it, and nothing is guessed.

mod attributes;
mod data;
mod declarator;
mod expression;
mod functions;
mod glm;
mod lexer;
mod library;
mod macros;
mod parser;
mod placement;
pub mod planner;
mod preprocess;
mod records;
mod remarks;
mod scope;
mod specifiers;
mod statements;
mod templates;
mod types;

use std::cell::RefCell;

use encoding_rs::UTF_8;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::lexer::Token;
use self::parser::Parser;
use self::types::{Layout, Type};
use crate::bytes::{Error, Result, limits};
use crate::model::{Member, words};
use crate::text::{listed_briefly, typed};

const NOTHING_DEFINED: &str = "the text defines no struct and no kernel";
const GIVE_A_DEFINITION: &str = "Give a whole definition, outside any function, \
    as in struct Params { float scale; }; For a template, add a line such as \
    using Mine = Params<float>;";

words! {
    /// The rules by which a 64-bit host lays structs out.
    #[derive(Default)]
    Abi {
        #[default]
        SystemV = "sysv",
        Msvc = "msvc",
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    /// C and C++, with CUDA's and HIP's vectors.
    Cpp,
    /// OpenCL C, whose `float3` takes 16 bytes.
    OpenCl,
    /// OpenCL C in one of the Intel planner's fields.
    Planner,
}

/// Text that is yet to be read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceText {
    pub text: String,
    pub abi: Abi,
}

pub struct Declarations {
    /// In the text's order.
    pub definitions: Vec<Definition>,
    /// Sentences on what the layouts take for granted.
    pub assumptions: Vec<String>,
    /// Sentences on the rules that were used, and on what could not be read.
    pub notes: Vec<String>,
    /// It knows the text's templates, of which more instances may be asked for.
    parser: RefCell<Parser>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefinitionKind {
    Struct,
    /// A function that could be a kernel. Its parameters are taken as a struct's members.
    Signature,
    /// A `__constant__` or `__device__` variable, which is its own one parameter.
    Variable,
}

pub struct Definition {
    /// With its namespaces. A second one of the same name has ` #2` after it.
    pub name: String,
    pub kind: DefinitionKind,
    pub member_names: Vec<String>,
    /// The names in the types that it holds by value.
    pub member_types: Vec<String>,
    /// Each has its name even if another's type is not known.
    pub parameters: Vec<Parameter>,
    layout: Result<Layout>,
}

pub struct Parameter {
    pub name: Option<String>,
    declared_type: Type,
}

/// A type with all that it holds.
pub struct LaidOut {
    pub member: Member,
    pub align: u64,
}

impl Abi {
    pub fn title(self) -> &'static str {
        match self {
            Self::SystemV => "System V (Linux)",
            Self::Msvc => "MSVC (Windows)",
        }
    }
}

fn without_number(name: &str) -> &str {
    name.split(" #").next().unwrap_or(name)
}

/// The name without its namespaces, and without the number of a second definition.
fn local_name(name: &str) -> &str {
    let name = without_number(name);
    name.rsplit([':', ' ']).next().unwrap_or(name)
}

impl LaidOut {
    fn of(type_name: &str, layout: &Result<Layout>) -> Result<Self> {
        let layout = layout.as_ref().map_err(Error::clone)?;
        Ok(Self {
            member: Member {
                type_name: Some(type_name.into()),
                ..layout.member()
            },
            align: layout.align,
        })
    }
}

impl Parameter {
    pub fn type_name(&self) -> &str {
        &self.declared_type.spelling
    }

    pub fn laid_out(&self) -> Result<LaidOut> {
        LaidOut::of(&self.declared_type.spelling, &self.declared_type.layout)
    }
}

impl Definition {
    fn new(name: String, kind: DefinitionKind, layout: Result<Layout>) -> Self {
        Self {
            name,
            kind,
            member_names: Vec::new(),
            member_types: Vec::new(),
            parameters: Vec::new(),
            layout,
        }
    }

    pub fn declared_name(&self) -> &str {
        without_number(&self.name)
    }

    pub fn local_name(&self) -> &str {
        local_name(&self.name)
    }

    /// `None` if it could not be laid out.
    pub fn size(&self) -> Option<u64> {
        self.layout.as_ref().ok().map(|layout| layout.size)
    }

    pub fn laid_out(&self) -> Result<LaidOut> {
        LaidOut::of(&self.name, &self.layout).map_err(|error| error.context(&self.name))
    }
}

impl SourceText {
    /// Takes UTF-8, UTF-16 with a byte-order mark, and other encodings in comments.
    /// `None` if the bytes are no text.
    pub fn decode(bytes: &[u8], abi: Abi) -> Option<Self> {
        let (text, _, _) = UTF_8.decode(bytes);
        let text = text.into_owned();
        (!text.contains('\0')).then_some(Self { text, abi })
    }

    pub fn read(&self) -> Result<Declarations> {
        limits::DECLARATION_BYTES.check(self.text.len() as u64)?;
        // Old Macs ended lines with a carriage return alone.
        let text = typed::plain(&self.text)
            .replace("\r\n", "\n")
            .replace('\r', "\n");
        let source = preprocess::preprocess(&text, self.abi)?;
        let mut parser = Parser::new(self.abi, dialect_of(&source.tokens), source.libraries);
        parser.read(source.tokens, Parser::file)?;
        let mut definitions = std::mem::take(&mut parser.definitions);
        definitions.retain(|definition| {
            let has_members = !definition.layout.as_ref().is_ok_and(Layout::is_empty);
            !definition.name.is_empty() && has_members
        });
        if definitions.is_empty() && !parser.has_templates {
            let first_fault = parser.skipped.into_iter().next();
            return Err(first_fault.unwrap_or_else(|| nothing_defined(&source.undefined)));
        }
        number_namesakes(&mut definitions);
        parser.scopes.open_namespaces();
        Ok(Declarations {
            assumptions: remarks::assumptions(&source.undefined, &parser),
            notes: remarks::notes(&parser, &definitions),
            definitions,
            parser: parser.into(),
        })
    }
}

impl Declarations {
    pub fn lacking_structs() -> Error {
        nothing_defined(&[])
    }

    /// Lays out a type as a mangled name spells it, such as `at::Array<char *, 3>`. The text may
    /// have it in another namespace. `None` unless the text defines it.
    pub fn find_type(&self, type_name: &str) -> Option<Result<LaidOut>> {
        let tokens = lexer::tokens(&type_name.replace("(anonymous namespace)::", "")).ok()?;
        let mut parser = self.parser.borrow_mut();
        let found = parser.read(tokens, Parser::type_name).ok()?;
        found.scope.map(|_| LaidOut::of(type_name, &found.layout))
    }
}

/// `undefined` are the macros that a condition tests, and so may be what hides the structs.
fn nothing_defined(undefined: &[String]) -> Error {
    if undefined.is_empty() {
        return Error::unsupported(format_args!("{NOTHING_DEFINED}. {GIVE_A_DEFINITION}"));
    }
    let names = listed_briefly(undefined.to_vec());
    Error::unsupported(format_args!(
        "{NOTHING_DEFINED} as long as it lacks the macros that it tests: {names}. \
         Add a #define above for each that your build has"
    ))
}

fn dialect_of(tokens: &[Token]) -> Dialect {
    let marks_opencl = |(token, next): (&Token, &Token)| {
        token.is("__kernel") || token.is("__global") || (token.is("kernel") && next.is("void"))
    };
    match tokens.iter().tuple_windows().any(marks_opencl) {
        true => Dialect::OpenCl,
        false => Dialect::Cpp,
    }
}

fn number_namesakes(definitions: &mut [Definition]) {
    let mut counts: FxHashMap<String, u64> = FxHashMap::default();
    for definition in definitions {
        let count = counts.entry(definition.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            definition.name += &format!(" #{count}");
        }
    }
}
