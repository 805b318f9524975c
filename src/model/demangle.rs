//! Demangling of C++ kernel names.

use std::cell::LazyCell;
use std::fmt;
use std::ops::Range;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::bytes::limits;

/// Real template libraries nest deeper than the demangler's default allows.
const NESTING: u32 = 256;
/// The demangler's time on an invalid name doubles with each nested [fork](forks). A name with more
/// forks than this is parsed with the lower limit of [`FORKED_NESTING`], which bounds that time.
const MOST_FORKS: usize = 10;
const FORKED_NESTING: u32 = 48;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Demangled {
    /// With the return type and parameters.
    pub signature: String,
    /// Where the name itself lies in `signature`.
    short: Range<usize>,
}

impl Demangled {
    /// `None` for a name that is not mangled, or that the demangler does not understand.
    pub fn of(name: &str) -> Option<Self> {
        let name = without_file_prefix(name).unwrap_or(name);
        if !name.starts_with("_Z") || limits::NAME_BYTES.check(name.len() as u64).is_err() {
            return None;
        }
        // Clang marks a kernel of internal linkage with a hash that no demangler expects.
        let name = name
            .split_once(".intern.")
            .map_or(name, |(mangled, _)| mangled);
        let nesting = if forks(name.as_bytes()).nth(MOST_FORKS).is_some() {
            FORKED_NESTING
        } else {
            NESTING
        };
        let parse_options = ParseOptions::default().recursion_limit(nesting);
        let symbol = Symbol::new_with_options(name, &parse_options).ok()?;
        let mut output = BoundedString(String::with_capacity(2 * name.len()));
        let options = DemangleOptions::new()
            .hide_expression_literal_types()
            .recursion_limit(NESTING);
        symbol.structured_demangle(&mut output, &options).ok()?;
        let BoundedString(signature) = output;
        // SYCL names each kernel by the type-name symbol of a class.
        let prefix = ["void ", "typeinfo name for "]
            .iter()
            .find(|prefix| signature.starts_with(**prefix));
        let start = prefix.map_or(0, |prefix| prefix.len());
        let end = parameters_start(&signature)
            .filter(|&end| end > start)
            .unwrap_or(signature.len());
        Some(Self {
            signature,
            short: start..end,
        })
    }

    /// Without the return type and parameters.
    pub fn short(&self) -> &str {
        self.signature
            .get(self.short.clone())
            .unwrap_or(&self.signature)
    }

    /// The parameters' types, in order.
    pub fn parameters(&self) -> Vec<&str> {
        let list = self.signature.get(self.short.end..).unwrap_or_default();
        let list = without_clone_suffix(list);
        let list = list
            .strip_prefix('(')
            .and_then(|list| list.strip_suffix(')'))
            .unwrap_or_default();
        let mut depth = 0;
        let separates = |character: char| {
            match character {
                '(' | '<' | '[' | '{' => depth += 1,
                ')' | '>' | ']' | '}' => depth -= 1,
                _ => {}
            }
            character == ',' && depth == 0
        };
        list.split(separates)
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect()
    }
}

/// With `-rdc`, nvcc starts a static kernel's name with `__nv_static_`, a length, and that many
/// letters which identify its file.
fn without_file_prefix(name: &str) -> Option<&str> {
    let (length, rest) = name.strip_prefix("__nv_static_")?.split_once('_')?;
    rest.get(length.parse().ok()?..)?.strip_prefix('_')
}

/// Finds the forks of a name: the places where template arguments (`I`) may follow a bare
/// back-reference, as in `S3_I`, `T_I` and `SaI`. If the demangler fails on such arguments, it
/// backtracks and reads them again. It does not do so in a nested name, as in `NS3_I`.
fn forks(name: &[u8]) -> impl Iterator<Item = usize> {
    let identifier_ends = LazyCell::new(|| identifier_ends(name));
    memchr::memchr_iter(b'I', name).filter(move |&position| {
        let (before, _) = name.split_at(position);
        match before {
            [.., b'S', b'a'..=b'z'] => true,
            [reference @ .., b'_'] => match nested_name_start(reference) {
                // The `N` starts no nested name if it is the last letter of an identifier.
                Some(start) => identifier_ends.contains(&(start + 1)),
                None => true,
            },
            _ => false,
        }
    })
}

/// The position of the `N`, if the text ends with `NS` and up to two digits in base 36.
fn nested_name_start(text: &[u8]) -> Option<usize> {
    let before = match text {
        [before @ .., b'N', b'S'] => before,
        [before @ .., b'N', b'S', b'0'..=b'9' | b'A'..=b'Z'] => before,
        [
            before @ ..,
            b'N',
            b'S',
            b'1'..=b'9',
            b'0'..=b'9' | b'A'..=b'Z',
        ] => before,
        _ => return None,
    };
    Some(before.len())
}

/// Every position where an identifier could end. An identifier is mangled as its length and its
/// letters, so each run of digits is taken as a possible length.
fn identifier_ends(name: &[u8]) -> FxHashSet<usize> {
    const MOST_DIGITS: usize = 6;
    let end_from = |start| {
        let (_, rest) = name.split_at(start);
        let digit_count = rest
            .iter()
            .take(MOST_DIGITS)
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        let (digits, _) = rest.split_at(digit_count);
        let length: usize = str::from_utf8(digits).ok()?.parse().ok()?;
        Some(start + digit_count + length)
    };
    (0..name.len()).filter_map(end_from).collect()
}

/// The position of the `(` that matches the signature's last `)`.
fn parameters_start(signature: &str) -> Option<usize> {
    let unclosed = without_clone_suffix(signature).strip_suffix(')')?;
    let mut depth = 0;
    unclosed.bytes().rposition(|byte| {
        match byte {
            b')' => depth += 1,
            b'(' => depth -= 1,
            _ => {}
        }
        depth < 0
    })
}

fn without_clone_suffix(text: &str) -> &str {
    text.split_once(" [clone ")
        .map_or(text, |(before, _)| before)
}

/// A string that refuses to grow past the limit on names. Substitutions let a short mangled name
/// expand without bound.
struct BoundedString(String);

impl fmt::Write for BoundedString {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        limits::NAME_BYTES
            .check((self.0.len() + text.len()) as u64)
            .map_err(|_| fmt::Error)?;
        self.0.push_str(text);
        Ok(())
    }
}
