//! The code of SPIR-V: what a shader reads of its blocks, and an OpenCL kernel of its arguments.

mod follow;
mod function;
mod place;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{ExecutionModel, FunctionParameterAttribute, Op};

use self::follow::{ESCAPES, Follower, Value};
use self::function::Function;
use self::place::Place;
use super::function::{CALL_NOT_FOLLOWED, Loads, Work};
use super::{Outcome, Unread};
use crate::bytes::Result;
use crate::format::ReadOptions;
use crate::format::spirv::program::{EntryPoint, Global, Program};
use crate::format::spirv::stream::Id;
use crate::format::spirv::types::{Dialect, MatrixLayout, Types};
use crate::model::{Buffer, BufferReads, Code, Module, Reads};

/// A uniform, storage or push-constant variable.
pub struct Block {
    pub global: Global,
    /// Its index among the module's buffers.
    pub buffer: usize,
}

/// Those that have been read so far.
type Functions = FxHashMap<Id, Function>;

pub struct CodeReader<'a> {
    program: &'a Program<'a>,
    types: &'a Types<'a>,
    blocks: FxHashMap<Id, &'a Block>,
    /// The blocks whose address another variable starts with. Any function could read those.
    escaped: Vec<&'a Block>,
    function_ids: FxHashSet<Id>,
    functions: Functions,
    work: Work,
}

impl<'a> CodeReader<'a> {
    pub fn new(program: &'a Program<'a>, types: &'a Types<'a>, blocks: &'a [Block]) -> Self {
        let blocks: FxHashMap<_, _> = blocks
            .iter()
            .map(|block| (block.global.id, block))
            .collect();
        let initializers = program.globals().filter_map(|global| global.initializer);
        Self {
            program,
            types,
            escaped: initializers
                .filter_map(|id| blocks.get(&id).copied())
                .collect(),
            blocks,
            function_ids: program
                .functions
                .iter()
                .map(|function| function.id(1))
                .collect(),
            functions: Functions::default(),
            work: Work::new(size_of_val(program.stream.words()) as u64),
        }
    }

    pub fn add_code(mut self, module: &mut Module, options: ReadOptions) {
        let kernels = module.kernels.iter_mut().zip(&self.program.entry_points);
        for (index, (kernel, &entry_point)) in kernels.enumerate() {
            if options.covers(index) {
                kernel.set_code(self.read(entry_point, &module.constant_buffers));
            }
        }
    }

    fn read(&mut self, entry_point: EntryPoint<'_>, buffers: &[Buffer]) -> Outcome {
        let reached = self.reach(entry_point.function())?;
        if reached.is_empty() {
            return Err(Unread::because("The entry point's function is missing."));
        }
        let mut code = Code::default();
        let mut has_effects = false;
        for function in reached.iter().filter_map(|id| self.functions.get(id)) {
            code.instructions += function.instructions;
            has_effects |= function.has_effects;
            if function.instructions == 0 || function.calls_through_pointer {
                code.partial = Some(CALL_NOT_FOLLOWED.into());
            }
        }
        // A graphics stage that writes nothing still takes part in drawing.
        let model = ExecutionModel::from_u32(entry_point.model());
        let is_compute = matches!(
            model,
            Some(ExecutionModel::Kernel | ExecutionModel::GLCompute)
        );
        code.stub = is_compute && !has_effects && code.partial.is_none();
        if self.program.is_opencl {
            code.arg_reads = self.arg_reads(entry_point.function())?;
        } else {
            code.buffer_reads = Some(self.buffer_reads(&reached, buffers)?);
        }
        Ok(code)
    }

    /// Reads the entry function and all that it names, at any depth, and gives their ids.
    fn reach(&mut self, entry: Id) -> Result<Vec<Id>> {
        let mut reached = Vec::new();
        let mut waiting = vec![entry];
        let mut seen = FxHashSet::from_iter([entry]);
        while let Some(id) = waiting.pop() {
            let Some(definition) = self.program.defined_as(id, Op::Function) else {
                continue;
            };
            let function = self.functions.entry(id).or_insert_with(|| {
                Function::read(self.program, definition, |id| {
                    self.function_ids.contains(&id)
                })
            });
            self.work.step(1 + function.callees.len())?;
            waiting.extend(function.callees.iter().filter(|&&next| seen.insert(next)));
            reached.push(id);
        }
        Ok(reached)
    }

    fn buffer_reads(&mut self, reached: &[Id], buffers: &[Buffer]) -> Result<Vec<BufferReads>> {
        // By buffer, the block and the functions that name it.
        let mut named: BTreeMap<usize, (&Block, Vec<Id>)> = BTreeMap::new();
        self.work.step(self.escaped.len())?;
        for &block in &self.escaped {
            named.insert(block.buffer, (block, Vec::new()));
        }
        let escaped: FxHashSet<_> = named.keys().copied().collect();
        for &id in reached {
            for used in self
                .functions
                .get(&id)
                .into_iter()
                .flat_map(Function::used_ids)
            {
                self.work.read(1)?;
                if let Some(&block) = self.blocks.get(&used) {
                    named
                        .entry(block.buffer)
                        .or_insert((block, Vec::new()))
                        .1
                        .push(id);
                }
            }
        }
        let mut entries = Vec::new();
        for (index, (block, users)) in named {
            let mut loads = self.block_loads(block.global.id, &users)?;
            if escaped.contains(&index) {
                loads.lose(ESCAPES);
            }
            if let Some(buffer) = buffers.get(index) {
                self.work.list(buffer)?;
                entries.push(BufferReads::new(buffer, loads.into_reads()));
            }
        }
        Ok(entries)
    }

    fn block_loads(&mut self, id: Id, users: &[Id]) -> Result<Loads> {
        let follower = Follower {
            program: self.program,
            types: self.types,
            functions: &self.functions,
        };
        let Some(content) = follower.pointee(id) else {
            return Ok(untyped());
        };
        let start = Place::of_block(content);
        let roots = users
            .iter()
            .map(|&function| (Value { function, id }, start.clone()));
        follower.loads(roots.collect(), &mut self.work)
    }

    fn arg_reads(&mut self, function: Id) -> Result<Vec<Reads>> {
        let follower = Follower {
            program: self.program,
            types: self.types,
            functions: &self.functions,
        };
        let decorations = &self.program.decorations;
        let mut arg_reads = Vec::new();
        for &id in self
            .functions
            .get(&function)
            .into_iter()
            .flat_map(|own| &own.parameters)
        {
            self.work.step(1)?;
            let parameter = Value { function, id };
            let loads = if !follower.is_used(parameter, &mut self.work)? {
                Loads::default()
            } else if !decorations.has_attribute(id, FunctionParameterAttribute::ByVal) {
                whole_value(self.program, self.types, id)
            } else if let Some(content) = follower.pointee(id) {
                let root = (parameter, Place::typed(Some(0), content));
                follower.loads(vec![root], &mut self.work)?
            } else {
                untyped()
            };
            arg_reads.push(loads.into_reads());
        }
        Ok(arg_reads)
    }
}

fn untyped() -> Loads {
    let mut loads = Loads::default();
    loads.lose("It reads through an untyped pointer, which is not followed.");
    loads
}

fn whole_value(program: &Program<'_>, types: &Types<'_>, parameter: Id) -> Loads {
    let size = program.definition(parameter).and_then(|definition| {
        let content = types.get(definition.id(0)).ok()?;
        content.size(MatrixLayout::default(), Dialect::OpenCl)
    });
    let mut loads = Loads::default();
    match size {
        Some(size) => loads.ranges.push([0, size]),
        None => loads.lose("It uses the argument, whose size is not known."),
    }
    loads
}
