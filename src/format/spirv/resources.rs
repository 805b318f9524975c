//! A shader's descriptors and blocks.

use spirv::{Decoration, StorageClass};

use super::Describer;
use super::packing::Rule;
use super::program::Global;
use super::stream::Id;
use super::types::{Dialect, MatrixLayout, Type};
use crate::bytes::Result;
use crate::format::code::spirv::Block;
use crate::model::{Binding, Buffer, BufferKind, Module};

impl Describer<'_> {
    pub(super) fn is_resource(&self, global: Global) -> bool {
        let has_binding = self.program.decorations.has(global.id, Decoration::Binding);
        let needs_no_binding = matches!(
            global.storage,
            Some(StorageClass::PushConstant | StorageClass::ShaderRecordBufferKHR)
        );
        !self.program.is_opencl && (has_binding || needs_no_binding)
    }

    /// Adds a variable's binding and block to the module, and to the kernels that use it.
    pub(super) fn add_resource(
        &self,
        global: Global,
        users: Vec<usize>,
        module: &mut Module,
    ) -> Result<()> {
        let decorations = &self.program.decorations;
        let content = global.content.and_then(|id| self.resolve(id));
        let element = content.as_deref().map(Type::innermost);
        let block = element.filter(|element| element.as_struct().is_some());
        let name = self
            .program
            .owned_name(global.id)
            .or_else(|| self.program.owned_name(block?.id));
        let kind = self.block_kind(global, element);
        let binding = decorations.get(global.id, Decoration::Binding);
        let set = decorations.get(global.id, Decoration::DescriptorSet);
        if let Some(kind) = kind
            && let Some(block) = block
        {
            self.program.spend_on_many(block.fields().len())?;
            let writable = kind == BufferKind::Storage && !self.is_read_only(global.id, block);
            let used_by = (users.len() < module.kernels.len()).then(|| users.clone());
            if kind != BufferKind::ShaderRecord {
                let buffer = module.constant_buffers.len();
                self.blocks.borrow_mut().push(Block { global, buffer });
            }
            module.constant_buffers.push(Buffer {
                name: name.clone(),
                set,
                binding,
                writable: Some(writable),
                used_by,
                ..self.block(kind, block, None)?
            });
        }
        let Some(binding) = binding else {
            return Ok(());
        };
        // OpenGL has no sets.
        let set = set.unwrap_or(0);
        for &user in &users {
            if let Some(kernel) = module.kernels.get_mut(user) {
                kernel.used_bindings.push([set, binding]);
            }
        }
        module.bindings.push(Binding {
            set: Some(set),
            binding: Some(binding),
            name,
            used_by: users,
            ..self.descriptor(global, content.as_deref(), kind)
        });
        Ok(())
    }

    fn block_kind(&self, global: Global, element: Option<&Type>) -> Option<BufferKind> {
        let decorations = &self.program.decorations;
        let is_buffer_block =
            element.is_some_and(|element| decorations.has(element.id, Decoration::BufferBlock));
        Some(match global.storage? {
            StorageClass::Uniform if !is_buffer_block => BufferKind::Uniform,
            StorageClass::Uniform | StorageClass::StorageBuffer => BufferKind::Storage,
            StorageClass::PushConstant => BufferKind::PushConstant,
            StorageClass::ShaderRecordBufferKHR => BufferKind::ShaderRecord,
            _ => return None,
        })
    }

    fn is_read_only(&self, variable: Id, block: &Type) -> bool {
        let decorations = &self.program.decorations;
        let mut fields = block.fields().iter();
        decorations.has(variable, Decoration::NonWritable)
            || fields.all(|field| decorations.has(field.member, Decoration::NonWritable))
    }

    /// `stride` is that of a pointer to the block.
    pub(super) fn block(
        &self,
        kind: BufferKind,
        block: &Type,
        stride: Option<u64>,
    ) -> Result<Buffer> {
        let misses = |rule: Rule| {
            let mut extent = rule.extent(block, MatrixLayout::default());
            if stride.is_some() {
                extent = extent.and_then(|element| rule.repeated(element, 1, stride));
            }
            extent.map_or(u64::MAX, |extent| extent.misses)
        };
        // Of the rules that fit best, the usual one for this kind of block explains the gaps.
        let likely = match kind {
            BufferKind::Uniform => [Rule::Std140, Rule::DirectX, Rule::Std430, Rule::Scalar],
            _ => [Rule::Std430, Rule::Scalar, Rule::Std140, Rule::DirectX],
        };
        let rule = if self.options.notes {
            likely.into_iter().min_by_key(|&rule| misses(rule))
        } else {
            None
        };
        let fitting = Rule::FOR_BLOCKS
            .into_iter()
            .filter(|&rule| misses(rule) == 0);
        Ok(Buffer {
            kind,
            type_name: self.program.owned_name(block.id),
            size: block.size(MatrixLayout::default(), Dialect::Shader),
            array_stride: stride,
            specialized: block.is_specialized,
            packing: fitting.map(|rule| rule.name().into()).collect(),
            members: if self.may_list_members(block) {
                self.members(block, rule)?
            } else {
                Vec::new()
            },
            ..Buffer::default()
        })
    }
}
