//! Puts like functions of a wasm module side by side, since gzip looks only 32 kB back. No instruction changes.

use std::convert::Infallible;

use wasm_encoder::reencode::{Error, Reencode};
use wasm_encoder::{CodeSection, FunctionSection, Module};
use wasmparser::{CodeSectionReader, CustomSectionReader, FunctionSectionReader, Parser, Payload, TypeRef};

use crate::Result;
use crate::likeness;

/// A build that has kept all its names is for debugging, and is left as it is.
const MOST_CUSTOM_BYTES: usize = 100_000;

pub fn reordered(wasm: &[u8]) -> Result<Vec<u8>> {
    let (mut imported, mut bodies) = (0, Vec::new());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    imported += usize::from(matches!(import?.ty, TypeRef::Func(_)));
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes()),
            Payload::CustomSection(section) if section.data().len() > MOST_CUSTOM_BYTES => return Ok(wasm.into()),
            _ => {}
        }
    }
    let order = likeness::order(&bodies);
    let mut numbers: Vec<_> = (0..(imported + order.len()) as u32).collect();
    for (place, &body) in order.iter().enumerate() {
        numbers[imported + body] = (imported + place) as u32;
    }
    let mut module = Module::new();
    Reorder { order, numbers }.parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

struct Reorder {
    /// The old places of the bodies.
    order: Vec<usize>,
    /// The new number of each function, the imported ones included.
    numbers: Vec<u32>,
}

type Outcome<T = ()> = std::result::Result<T, Error>;

impl Reencode for Reorder {
    type Error = Infallible;

    fn function_index(&mut self, function: u32) -> Outcome<u32> {
        Ok(self.numbers[function as usize])
    }

    /// The few names that stripping leaves would be out of order.
    fn parse_custom_section(&mut self, _: &mut Module, _: CustomSectionReader<'_>) -> Outcome {
        Ok(())
    }

    fn parse_function_section(&mut self, out: &mut FunctionSection, section: FunctionSectionReader<'_>) -> Outcome {
        let types = section.into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.order.iter().for_each(|&body| _ = out.function(types[body]));
        Ok(())
    }

    fn parse_code_section(&mut self, out: &mut CodeSection, section: CodeSectionReader<'_>) -> Outcome {
        let bodies = section.into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.order.clone().into_iter().try_for_each(|body| self.parse_function_body(out, bodies[body].clone()))
    }
}
