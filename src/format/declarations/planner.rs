//! The types and structs of OpenCL C, as people type them into one line of the Intel planner.

use super::library::Libraries;
use super::parser::Parser;
use super::{Abi, Dialect, LaidOut, lexer};
use crate::bytes::{Error, Result, limits};
use crate::model::Member;
use crate::text::typed;

fn parse<T>(text: &str, parse: impl FnOnce(&mut Parser) -> Result<T>) -> Result<T> {
    limits::DECLARATION_BYTES.check(text.len() as u64)?;
    let mut parser = Parser::new(Abi::SystemV, Dialect::Planner, Libraries::default());
    parser.read(lexer::tokens(text)?, parse)
}

/// One type, such as `const unsigned long` or `float4`.
pub fn type_named(text: &str) -> Result<LaidOut> {
    parse(&typed::bare(text), |parser| {
        let found = parser.type_name()?;
        if !parser.is_at_end() {
            return Err(parser.unexpected("the end"));
        }
        LaidOut::of(&found.spelling, &found.layout)
    })
}

/// Members as in `char tag, int size[2]; float x, y;`. A `struct Name { … };` may stand around
/// them.
pub fn structure(text: &str) -> Result<Member> {
    let text = typed::plain(text);
    let is_definition = matches!(
        text.split_whitespace().next(),
        Some("typedef" | "struct" | "union")
    ) && text
        .rsplit_once('}')
        .is_some_and(|(_, tail)| tail.matches(';').count() < 2);
    let text = match is_definition {
        true => text.into_owned(),
        false => format!("struct {{ {text} }}"),
    };
    parse(&text, |parser| {
        parser.file()?;
        match (parser.skipped.pop(), parser.definitions.pop()) {
            (Some(fault), _) => Err(fault),
            (None, Some(outermost)) => Ok(outermost.layout?.member()),
            (None, None) => Err(Error::usage("expected a struct's members")),
        }
    })
}
