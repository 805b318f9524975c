//! Kernel names as people wrote them.

use std::fmt;
use std::ops::Range;

use cpp_demangle::{DemangleOptions, ParseOptions, Symbol};
use serde::{Deserialize, Serialize};

use crate::bytes::limits;

/// Real template libraries nest deeper than the demangler's default allows.
const NESTING: u32 = 256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Demangled {
    /// With the return type and parameters.
    pub signature: String,
    short: Range<usize>,
}

impl Demangled {
    /// `None` for a name that is not mangled, or that the demangler does not understand.
    pub fn of(name: &str) -> Option<Self> {
        if !name.starts_with("_Z") {
            return None;
        }
        let symbol = Symbol::new_with_options(name, &ParseOptions::default().recursion_limit(NESTING)).ok()?;
        let mut signature = Bounded(String::with_capacity(2 * name.len()));
        let options = DemangleOptions::new().hide_expression_literal_types().recursion_limit(NESTING);
        symbol.structured_demangle(&mut signature, &options).ok()?;
        // SYCL names each kernel by the type-name symbol of a class.
        let start = ["void ", "typeinfo name for "].iter().find(|lead| signature.0.starts_with(**lead));
        let start = start.map_or(0, |lead| lead.len());
        let end = parameters_start(&signature.0).filter(|&end| end > start).unwrap_or(signature.0.len());
        Some(Self { signature: signature.0, short: start..end })
    }

    /// Without the return type and parameters.
    pub fn short(&self) -> &str {
        self.signature.get(self.short.clone()).unwrap_or(&self.signature)
    }

    /// The parameters' types, in order.
    pub fn parameters(&self) -> Vec<&str> {
        let list = self.signature.get(self.short.end..).unwrap_or_default();
        let list = list.split_once(" [clone ").map_or(list, |(list, _)| list);
        let list = list.strip_prefix('(').and_then(|list| list.strip_suffix(')')).unwrap_or_default();
        let mut depth = 0;
        let separates = |c: char| {
            depth += i32::from("(<[{".contains(c)) - i32::from(")>]}".contains(c));
            c == ',' && depth == 0
        };
        list.split(separates).map(str::trim).filter(|name| !name.is_empty()).collect()
    }
}

/// Where the brackets that close the signature open.
fn parameters_start(signature: &str) -> Option<usize> {
    let signature = signature.split_once(" [clone ").map_or(signature, |(function, _)| function);
    let mut depth = 0;
    signature.strip_suffix(')')?.bytes().rposition(|byte| {
        depth += i32::from(byte == b')') - i32::from(byte == b'(');
        depth < 0
    })
}

/// Substitutions let a short name expand without bound.
struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        limits::NAME_BYTES.check((self.0.len() + text.len()) as u64).map_err(|_| fmt::Error)?;
        self.0.push_str(text);
        Ok(())
    }
}
