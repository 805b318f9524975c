//! Which of the types that people type can be planned.

use crate::bytes::{Error, Result, limits};
use crate::format::declarations::planner;
use crate::model::{Member, Scalar, ScalarKind};
use crate::text::typed;

const MOST_DIMENSIONS: usize = 8;

/// A scalar or vector type, and its size. A vector of three takes the room of four.
pub fn scalar_type(text: &str) -> Result<(Scalar, u64)> {
    let member = planner::type_named(text)?.member;
    let is_plain =
        |scalar: &Scalar| scalar.kind != ScalarKind::Pointer && member.dimensions.is_empty();
    member
        .scalar
        .filter(is_plain)
        .zip(member.size)
        .ok_or_else(|| {
            let text = text.trim();
            Error::usage(format_args!(
                "“{text}” is not a scalar or vector type, such as int or float4"
            ))
        })
}

fn last_word(text: &str) -> String {
    let text = typed::bare(text);
    text.split_whitespace().last().unwrap_or_default().into()
}

pub fn is_void(text: &str) -> bool {
    typed::bare(text)
        .split_whitespace()
        .any(|word| word == "void")
}

/// A pointer can have any type, as its size is the same, but not a misspelt vector.
pub fn check_pointee(text: &str) -> Result<()> {
    let name = last_word(text);
    let element = name.trim_end_matches(char::is_numeric);
    if element != name && (is_void(element) || scalar_type(element).is_ok()) {
        scalar_type(text)?;
    }
    Ok(())
}

/// Refuses what the compiler's intermediate code would hold in other members than the source has.
pub fn structure(text: &str) -> Result<Member> {
    let unplanned = |what: &str| {
        Err(Error::usage(format_args!(
            "the planner takes no {what}: give plain members, or open the kernel's SPIR-V"
        )))
    };
    if text.contains("//") {
        return Err(Error::usage(
            "remove the // comments: in one line, it is not clear where they end",
        ));
    }
    let mut words = text.split(|letter: char| !letter.is_alphanumeric());
    if text.contains('#') || words.any(|word| matches!(word, "attribute" | "alignas" | "Alignas")) {
        return unplanned("attributes or macros");
    }
    let whole = planner::structure(text)?;
    limits::PREDICTED_BYTES.check(whole.size.unwrap_or(0))?;
    if whole.members.is_empty() {
        return Err(Error::usage(
            "a struct needs members, such as: char tag, int size[2]",
        ));
    }
    let mut end = 0;
    for member in &whole.members {
        if member.bit_size.is_some() {
            return unplanned("bit-fields");
        } else if member.scalar.is_none() || member.offset < end {
            return unplanned("unions or nested structs");
        } else if member.size.unwrap_or(0) == 0 {
            return unplanned("empty arrays");
        } else if member.dimensions.len() > MOST_DIMENSIONS {
            return unplanned(&format!("arrays of more than {MOST_DIMENSIONS} dimensions"));
        }
        end = member.offset + member.size.unwrap_or(0);
    }
    Ok(whole)
}
