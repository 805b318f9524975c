//! The sentences that say how a text was understood, and what in it was not.

use super::parser::Parser;
use super::{Definition, DefinitionKind, Dialect, local_name};
use crate::text::{counted, listed_briefly};

/// `undefined` are the macros that a condition tests and the text does not define.
pub fn assumptions(undefined: &[String], parser: &Parser) -> Vec<String> {
    let mut sentences = Vec::new();
    if !undefined.is_empty() {
        let names = listed_briefly(undefined.to_vec());
        let verb = if undefined.len() == 1 { "is" } else { "are" };
        sentences.push(format!("This assumes that {names} {verb} not defined."));
    }
    if !parser.unqualified.is_empty() {
        let taken = |name: &String| format!("{} for {name}", local_name(name));
        let pairs = listed_briefly(parser.unqualified.iter().map(taken).collect());
        sentences.push(format!("This takes {pairs}."));
    }
    sentences
}

pub fn notes(parser: &Parser, definitions: &[Definition]) -> Vec<String> {
    let language = match parser.dialect {
        Dialect::Cpp => "C++",
        Dialect::OpenCl | Dialect::Planner => "OpenCL C",
    };
    let abi = parser.abi.title();
    let mut notes = vec![format!(
        "The text is laid out as {language} for 64-bit {abi}."
    )];
    if parser.libraries.has_default_glm && !parser.libraries.aligns_glm {
        let note = "GLM's types are taken as packed. If your build aligns them, add its \
                    GLM_FORCE_ macros.";
        notes.push(note.into());
    }
    let structs = definitions
        .iter()
        .filter(|known| known.kind == DefinitionKind::Struct);
    let unread = structs.filter(|known| known.layout.is_err());
    let unread: Vec<_> = unread.map(|known| known.name.clone()).collect();
    if !unread.is_empty() {
        notes.push(format!("{} could not be laid out.", listed_briefly(unread)));
    }
    if let Some(first) = parser.skipped.first() {
        let statements = counted(parser.skipped.len() as u64, "statement");
        notes.push(format!("{statements} could not be read, first at {first}."));
    }
    notes
}
