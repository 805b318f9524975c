//! SPIR-V: OpenCL kernels, shaders, and clspv's shaders that stand for kernels.

// The raw layer, in the specification's terms.
pub(crate) mod calls;
pub(crate) mod casts;
pub(crate) mod constants;
pub(crate) mod decorations;
mod grammar;
mod ids;
pub(crate) mod number;
pub(crate) mod packing;
pub(crate) mod program;
pub(crate) mod stream;
pub(crate) mod types;

// Its mapping to the model.
mod arguments;
mod clspv;
mod clspv_names;
mod data;
mod descriptors;
mod entry;
mod facts;
mod interface;
mod locations;
mod measure;
mod members;
mod notes;
mod opengl;
mod references;
mod resources;
mod spelling;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use spirv::{Capability, Op, StorageClass};

use self::arguments::SourceStrings;
pub use self::measure::measure;
use self::program::{Global, Program};
use self::references::References;
pub use self::stream::MAGIC;
use self::stream::{Id, SWAPPED_MAGIC, Stream};
use self::types::{Type, Types};
use super::code::spirv::{Block, CodeReader};
use super::{Context, ReadOptions};
use crate::arch::spirv::is_for_opengl;
use crate::bytes::{Error, Region, Result};
use crate::model::{Action, Format, Module, Remark, RemarkKind, Severity};
use crate::text::counted;

pub fn matches(head: &[u8], _: Region<'_>) -> bool {
    head.starts_with(&MAGIC) || head.starts_with(&SWAPPED_MAGIC)
}

/// The state that is shared while a [`Program`] is mapped to the model.
struct Describer<'a> {
    program: &'a Program<'a>,
    types: Types<'a>,
    source_strings: SourceStrings<'a>,
    options: ReadOptions,
    may_lay_out_shared: bool,
    references: RefCell<References>,
    members_listed: Cell<u64>,
    /// The variable of each uniform, storage and push-constant buffer.
    blocks: RefCell<Vec<Block>>,
    problems: RefCell<Vec<(Severity, Error)>>,
    /// The types that have a problem already, so that each is reported once.
    reported: RefCell<FxHashSet<(Severity, Id)>>,
}

pub fn read(data: Region<'_>, context: &mut Context<'_>) -> Result<Module> {
    let stream = Stream::new(data)?;
    let program = Program::new(&stream)?;
    let describer = Describer {
        program: &program,
        types: Types::new(&program),
        source_strings: SourceStrings::new(&program),
        options: context.options,
        may_lay_out_shared: program.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR),
        references: RefCell::default(),
        members_listed: Cell::new(0),
        blocks: RefCell::default(),
        problems: RefCell::default(),
        reported: RefCell::default(),
    };
    let mut module = describer.module()?;
    if context.options.code {
        let blocks = describer.blocks.take();
        CodeReader::new(&program, &describer.types, &blocks).add_code(&mut module, context.options);
    }
    let is_missing = |function: Id| program.definition(function).is_none();
    if let Some(call) = program.calls.iter().find(|call| is_missing(call.id(2))) {
        let function = call.id(2);
        let reason =
            format!("function %{function} is called but missing; is the module cut short?");
        context.error(stream.damaged(call.position, reason));
    }
    context.problems.extend(describer.problems.into_inner());
    Ok(module)
}

impl Describer<'_> {
    fn module(&self) -> Result<Module> {
        let program = self.program;
        let capabilities = program
            .declared(Op::Capability)
            .map(|capability| capability.id(0))
            .unique();
        let mut module = Module {
            producer: facts::producer(program.stream.generator),
            spirv_version: Some(facts::version(program.stream.version)),
            capabilities: capabilities.map(grammar::capability).collect(),
            extensions: program
                .declared(Op::Extension)
                .map(|extension| extension.text(0))
                .unique()
                .map(String::from)
                .collect(),
            kernels: self.kernels()?,
            spec_constants: self.spec_constants(),
            ..Module::new(Format::Spirv)
        };
        self.add_variables(&mut module)?;
        self.add_references(&mut module)?;
        self.mark_opengl(&mut module);
        if !is_for_opengl(&module) {
            descriptors::combine_pairs(&mut module.bindings);
        }
        self.add_data(&mut module)?;
        self.add_clspv(&mut module)?;
        // Reading a name counts towards the limit but does not check it, so check it here.
        program.spend(0)?;
        module.remarks.extend(self.cast_remark());
        if self.options.one_kernel.is_some() {
            module.facts = self.module_facts();
            if casts::faulty_casts(program).next().is_some() {
                module.actions.push(Action::Repair);
            }
            if program.is_opencl {
                module.actions.push(Action::PredictPayload);
            }
        }
        Ok(module)
    }

    /// Adds workgroup variables and a shader's resources, each to the kernels that use it.
    fn add_variables(&self, module: &mut Module) -> Result<()> {
        let is_workgroup = |global: Global| global.storage == Some(StorageClass::Workgroup);
        let is_wanted = |&global: &Global| {
            is_workgroup(global) || self.is_resource(global) || self.is_loose_uniform(global)
        };
        let globals: Vec<_> = self.program.globals().filter(is_wanted).collect();
        let ids: Vec<_> = globals.iter().map(|global| global.id).collect();
        for (global, users) in globals.into_iter().zip(calls::users(self.program, &ids)?) {
            self.program.spend(1)?;
            if is_workgroup(global) {
                self.add_workgroup_variable(global, &users, &mut module.kernels)?;
            }
            if self.is_loose_uniform(global) {
                self.add_uniform(global, &users, &mut module.uniforms)?;
            }
            if self.is_resource(global) {
                self.add_resource(global, users, module)?;
            }
        }
        for kernel in &mut module.kernels {
            kernel.used_bindings.sort();
            kernel.used_bindings.dedup();
        }
        Ok(())
    }

    fn cast_remark(&self) -> Option<Remark> {
        let count = casts::faulty_casts(self.program).count() as u64;
        (count > 0).then(|| Remark {
            kind: RemarkKind::CompilerFault,
            text: format!(
                "The pointer of {} is cast to another type than the one exchanged, \
                 so drivers may refuse the module. It can be repaired.",
                counted(count, "atomic compare-exchange")
            ),
        })
    }

    /// A type that cannot be read is reported, and costs only what has that type.
    fn resolve(&self, id: Id) -> Option<Rc<Type>> {
        if self.reported.borrow().contains(&(Severity::Error, id)) {
            return None;
        }
        match self.types.get(id) {
            Ok(resolved) => Some(resolved),
            Err(error) => {
                self.report_type(Severity::Error, id, error);
                None
            }
        }
    }

    fn report_type(&self, severity: Severity, id: Id, error: Error) {
        if self.reported.borrow_mut().insert((severity, id)) {
            let position = self
                .program
                .definition(id)
                .map_or(0, |definition| definition.position);
            let error = error
                .context(format_args!("type %{id}"))
                .at(self.program.stream.offset(position));
            self.problems.borrow_mut().push((severity, error));
        }
    }
}
