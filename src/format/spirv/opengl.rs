//! OpenGL's SPIR-V: how it is told from Vulkan's, and its uniforms outside blocks.

use spirv::{BuiltIn, Capability, Decoration, ExecutionMode, Op, StorageClass};

use super::Describer;
use super::program::Global;
use super::types::{Shape, Type};
use crate::arch::spirv::OPENGL_FLAVOR;
use crate::bytes::Result;
use crate::model::{Module, Remark, Uniform};

/// OpenGL numbers its textures, its images and each kind of buffer apart.
fn namespace(kind: &str) -> &'static str {
    match kind {
        "uniform_buffer" => "uniform buffer",
        "storage_buffer" => "storage buffer",
        "atomic_counter" => "atomic counter buffer",
        "storage_image" | "storage_texel_buffer" => "image unit",
        _ => "texture unit",
    }
}

impl Describer<'_> {
    /// A module does not name its API, so it counts as OpenGL's if it has what Vulkan forbids.
    pub(super) fn mark_opengl(&self, module: &mut Module) {
        if let Some(sign) = self.sign_of_opengl(module) {
            module.flavor = Some(OPENGL_FLAVOR.into());
            let text = format!("This module is for OpenGL, and not for Vulkan: {sign}.");
            module.remarks.push(Remark::note(text));
            for binding in &mut module.bindings {
                binding.namespace = Some(namespace(&binding.kind).into());
            }
        }
    }

    fn sign_of_opengl(&self, module: &Module) -> Option<&'static str> {
        let program = self.program;
        let mut modes = program.modes.values().flatten();
        let mut steps = program.declared(Op::ModuleProcessed);
        if !module.uniforms.is_empty() {
            Some("it has uniforms outside blocks")
        } else if program.has_capability(Capability::AtomicStorage) {
            Some("it has atomic counters")
        } else if modes.any(|mode| is_opengl_mode(mode.id(1))) {
            Some("it uses OpenGL's window coordinates")
        } else if program.globals().any(|global| self.is_vertex_id(global)) {
            Some("it declares gl_VertexID")
        } else if has_opengl_instance_id(module) {
            Some("it declares gl_InstanceID")
        } else if steps.any(|step| step.text(0).starts_with("client opengl")) {
            Some("its compiler says so")
        } else {
            None
        }
    }

    fn is_vertex_id(&self, global: Global) -> bool {
        let built_in = self.program.decorations.get(global.id, Decoration::BuiltIn);
        built_in == Some(BuiltIn::VertexId as u32)
    }

    /// Whether `glUniform` sets it: it has a location, or holds numbers outside any block.
    pub(super) fn is_loose_uniform(&self, global: Global) -> bool {
        if self.program.is_opencl || global.storage != Some(StorageClass::UniformConstant) {
            return false;
        }
        let content = global.content.and_then(|id| self.resolve(id));
        let holds_numbers = content.is_some_and(|content| {
            matches!(
                content.innermost().shape,
                Shape::Vector(..) | Shape::Matrix { .. }
            )
        });
        holds_numbers
            || self
                .program
                .decorations
                .has(global.id, Decoration::Location)
    }

    pub(super) fn add_uniform(
        &self,
        global: Global,
        users: &[usize],
        uniforms: &mut Vec<Uniform>,
    ) -> Result<()> {
        let Some(content) = global.content.and_then(|id| self.resolve(id)) else {
            return Ok(());
        };
        let mut list = UniformList {
            describer: self,
            users,
            next_location: self
                .program
                .decorations
                .get(global.id, Decoration::Location),
            uniforms,
        };
        list.add(self.program.owned_name(global.id), &content)
    }
}

/// Lists the parts of one uniform. Each member of a struct and each element of an array takes the
/// next location, whatever its size.
struct UniformList<'a, 'module> {
    describer: &'a Describer<'module>,
    users: &'a [usize],
    next_location: Option<u32>,
    uniforms: &'a mut Vec<Uniform>,
}

impl UniformList<'_, '_> {
    fn add(&mut self, name: Option<String>, content: &Type) -> Result<()> {
        let program = self.describer.program;
        program.spend(1)?;
        program.spend_on_many(self.users.len() + name.as_ref().map_or(0, String::len))?;
        if let Some(structure) = content.as_struct() {
            for field in &structure.fields {
                let names = name.as_ref().zip(program.name(field.member));
                let path = names.map(|(outer, own)| format!("{outer}.{own}"));
                self.add(path, &field.content)?;
            }
        } else if let Some(array) = content.as_array()
            && let Some(length) = array.length
            && content.innermost().as_struct().is_some()
        {
            for index in 0..length {
                let path = name.as_ref().map(|outer| format!("{outer}[{index}]"));
                self.add(path, &array.element)?;
            }
        } else {
            self.add_whole(name, content);
        }
        Ok(())
    }

    fn add_whole(&mut self, name: Option<String>, content: &Type) {
        let location = self.next_location;
        self.uniforms.push(Uniform {
            name,
            type_name: Some(self.describer.type_name(content)),
            location,
            used_by: self.users.to_vec(),
        });
        let count = content
            .element_count()
            .and_then(|count| count.try_into().ok());
        self.next_location = location.and_then(|first| first.checked_add(count?));
    }
}

fn is_opengl_mode(mode: u32) -> bool {
    matches!(
        ExecutionMode::from_u32(mode),
        Some(ExecutionMode::OriginLowerLeft | ExecutionMode::PixelCenterInteger)
    )
}

/// Vulkan has this built-in only in the stages of ray tracing.
fn has_opengl_instance_id(module: &Module) -> bool {
    let kernels = module.kernels.iter();
    kernels
        .filter(|kernel| kernel.stage.as_deref() == Some("vertex"))
        .flat_map(|kernel| &kernel.inputs)
        .any(|input| input.built_in.as_deref() == Some("InstanceId"))
}
