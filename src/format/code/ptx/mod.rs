//! The instructions of PTX. Parameters and constants are loaded by name, so no control flow is
//! needed.

mod body;
mod mnemonic;
mod names;
mod statements;

use rustc_hash::{FxHashMap, FxHashSet};

use self::body::{Body, Meanings};
use self::names::{Endings, Place, Places};
use super::function::{CallGraph, PAYLOAD, Summary, Work};
use super::{Outcome, nvidia};
use crate::bytes::Result;
use crate::format::ReadOptions;
use crate::format::ptx::lexer::Lexer;
use crate::model::{Buffer, BufferReads, Code, Kernel, Module};

const SPECIAL_CLUSTER_REGISTERS: [&str; 7] = [
    "%clusterid",
    "%nclusterid",
    "%cluster_ctaid",
    "%cluster_nctaid",
    "%cluster_ctarank",
    "%cluster_nctarank",
    "%is_explicit_cluster",
];

/// Each body is the module's text from the body's `{` on.
#[derive(Default)]
pub struct Bodies<'a> {
    /// In the order of the module's kernels.
    pub kernels: Vec<&'a str>,
    /// Each with its name.
    pub functions: Vec<(&'a str, &'a str)>,
    /// The initializers of the module's variables.
    pub values: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Callee {
    Kernel,
    /// An index into [`Bodies::functions`].
    Function(usize),
}

/// The names that every body can use.
struct Declarations<'a> {
    /// A variable's space is its index among the module's buffers, plus 1.
    constants: Places<'a>,
    functions: FxHashMap<&'a str, usize>,
    /// Those of the constants and of the special registers.
    endings: Endings,
}

struct CodeReader<'a> {
    functions: &'a [(&'a str, &'a str)],
    variables: &'a [Buffer],
    /// The spaces of the constants whose address is in an initializer.
    pointed_to: FxHashSet<usize>,
    declarations: Declarations<'a>,
    meanings: Meanings<'a>,
    graph: CallGraph<Callee>,
}

impl Bodies<'_> {
    pub fn add_code(&self, module: &mut Module, options: ReadOptions, module_size: u64) {
        let declarations = Declarations::new(&module.constant_buffers, &self.functions);
        let mut reader = CodeReader {
            functions: &self.functions,
            variables: &module.constant_buffers,
            pointed_to: declarations.constants_named_in(&self.values),
            declarations,
            meanings: Meanings::default(),
            graph: CallGraph::new(module_size),
        };
        for (index, (kernel, body)) in module.kernels.iter_mut().zip(&self.kernels).enumerate() {
            if options.covers(index) {
                kernel.set_code(reader.read(kernel, body));
            }
        }
    }
}

impl<'a> Declarations<'a> {
    fn new(variables: &'a [Buffer], functions: &[(&'a str, &'a str)]) -> Self {
        let mut constants = Places::default();
        for (space, variable) in (PAYLOAD + 1..).zip(variables) {
            let name = variable.name.as_deref().unwrap_or_default();
            constants.insert(name, Place { space, offset: 0 });
        }
        let names = functions.iter().map(|&(name, _)| name);
        Self {
            endings: Endings::of(constants.keys().copied().chain(SPECIAL_CLUSTER_REGISTERS)),
            functions: names.zip(0..).collect(),
            constants,
        }
    }

    /// Gives their spaces.
    fn constants_named_in(&self, values: &[&str]) -> FxHashSet<usize> {
        let mut spaces = FxHashSet::default();
        // Most values are long tables of numbers.
        let has_names = |value: &&&str| {
            value.contains(|first: char| first.is_ascii_alphabetic() || first == '_')
        };
        for value in values.iter().filter(has_names) {
            let mut lexer = Lexer::new(value);
            while !lexer.peek().is_empty() {
                spaces.extend(self.constants.get(lexer.next()).map(|place| place.space));
            }
        }
        spaces
    }
}

impl<'a> CodeReader<'a> {
    fn read(&mut self, kernel: &Kernel, kernel_body: &'a str) -> Outcome {
        let parameters = parameters(kernel);
        let mut summary = self.graph.with_callees(Callee::Kernel, |callee, work| {
            let (text, parameters) = match callee {
                Callee::Kernel => (kernel_body, Some(&parameters)),
                Callee::Function(index) => {
                    let function = self.functions.get(index);
                    (function.map_or("", |&(_, body)| body), None)
                }
            };
            Body::new(&self.declarations, parameters).read(text, &mut self.meanings, work)
        })?;
        self.graph.work.step(self.pointed_to.len())?;
        for &space in &self.pointed_to {
            summary.space(space).lose(nvidia::POINTED_TO);
        }
        let buffer_reads = buffer_reads(&mut summary, self.variables, &mut self.graph.work)?;
        Ok(Code {
            buffer_reads: Some(buffer_reads),
            ..summary.into_code(nvidia::row_names())
        })
    }
}

fn parameters(kernel: &Kernel) -> Places<'_> {
    let slots = kernel.payload.iter().flat_map(|payload| &payload.slots);
    slots
        .filter_map(|slot| {
            let name = kernel.args.get(slot.arg?)?.name.as_deref()?;
            let place = Place {
                space: PAYLOAD,
                offset: slot.offset as i64,
            };
            Some((name, place))
        })
        .collect()
}

fn buffer_reads(
    summary: &mut Summary<Callee>,
    variables: &[Buffer],
    work: &mut Work,
) -> Result<Vec<BufferReads>> {
    let spaces: Vec<_> = match summary.buffers_lost {
        Some(_) => (PAYLOAD + 1..=variables.len()).collect(),
        None => summary.spaces().filter(|&space| space != PAYLOAD).collect(),
    };
    let mut entries = Vec::new();
    for space in spaces {
        if let Some(variable) = variables.get(space - 1) {
            work.list(variable)?;
            entries.extend(summary.buffer_reads(space, variable));
        }
    }
    Ok(entries)
}
