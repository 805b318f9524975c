//! A shader's variables as the descriptors that an application binds.

use rustc_hash::FxHashMap;
use spirv::{Decoration, Dim, Op, StorageClass};

use super::Describer;
use super::program::Global;
use super::spelling::text_if;
use super::types::{Image, Shape, Type};
use crate::model::{BindPoint, Binding, BufferKind, ScalarKind};

const SAMPLER: &str = "sampler";
const SAMPLED_IMAGE: &str = "sampled_image";
const COMBINED: &str = "combined_image_sampler";

impl Describer<'_> {
    /// All of a binding but its place, name and users. `block` is the kind of its block, if any.
    pub(super) fn descriptor(
        &self,
        global: Global,
        content: Option<&Type>,
        block: Option<BufferKind>,
    ) -> Binding {
        let recorded = |decoration| self.program.decorations.get(global.id, decoration);
        let element = content.map(Type::innermost);
        // SPIR-V has only a storage class where GLSL has the type `atomic_uint`.
        let is_counter = global.storage == Some(StorageClass::AtomicCounter);
        let prefix = if is_counter { "atomic_" } else { "" };
        Binding {
            kind: self.descriptor_type(global, block, element).into(),
            type_name: content.map(|content| format!("{prefix}{}", self.type_name(content))),
            view: element.and_then(image_view),
            count: content.and_then(Type::element_count),
            specialized: content.is_some_and(|content| self.has_specialized_length(content)),
            offset: recorded(Decoration::Offset),
            input_attachment_index: recorded(Decoration::InputAttachmentIndex),
            ..Binding::default()
        }
    }

    fn descriptor_type(
        &self,
        global: Global,
        block: Option<BufferKind>,
        element: Option<&Type>,
    ) -> &'static str {
        let by_type = match (block, element.map(|element| &element.shape)) {
            (Some(BufferKind::Uniform), _) => "uniform_buffer",
            (Some(BufferKind::Storage), _) => "storage_buffer",
            (_, Some(&Shape::Opaque { op, image, .. })) => opaque_descriptor_type(op, image),
            _ if global.storage == Some(StorageClass::AtomicCounter) => "atomic_counter",
            _ => "unknown",
        };
        let has = |decoration| self.program.decorations.has(global.id, decoration);
        match by_type {
            SAMPLED_IMAGE if has(Decoration::WeightTextureQCOM) => "sample_weight_image",
            SAMPLED_IMAGE if has(Decoration::BlockMatchTextureQCOM) => "block_match_image",
            _ => by_type,
        }
    }

    fn has_specialized_length(&self, content: &Type) -> bool {
        let arrays =
            std::iter::successors(Some(content), |outer| Some(&*outer.as_array()?.element));
        let mut lengths = arrays
            .filter_map(|array| self.program.defined_as(array.id, Op::TypeArray))
            .map(|declaration| declaration.id(2));
        lengths.any(|id| {
            self.types
                .constants
                .scalar(id)
                .is_none_or(|length| length.is_specialized)
        })
    }
}

/// Whether it is a depth image is only a hint, and so is left out.
fn image_view(element: &Type) -> Option<String> {
    let Shape::Opaque { image, .. } = element.shape else {
        return None;
    };
    let image = image?;
    let dimension = match image.dimension? {
        Dim::Dim1D => "1D",
        Dim::Dim2D | Dim::DimSubpassData => "2D",
        Dim::Dim3D => "3D",
        Dim::DimCube => "cube",
        Dim::DimRect => "rectangle",
        Dim::DimBuffer => "buffer",
        _ => return None,
    };
    let samples = text_if(image.is_multisampled, "multisampled ");
    let layers = text_if(image.is_arrayed, " array");
    let texel = match image.texel?.kind {
        ScalarKind::Float => "float",
        ScalarKind::Unsigned => "uint",
        _ => "int",
    };
    Some(format!("{samples}{dimension}{layers} of {texel}"))
}

/// A binding has one descriptor type in a pipeline. Where an entry point uses it both as an image
/// and as a sampler, only a combined image sampler can serve.
pub fn combine_pairs(bindings: &mut [Binding]) {
    let mut kinds_by_use: FxHashMap<Use, Vec<&'static str>> = FxHashMap::default();
    for binding in bindings.iter() {
        let Some(kind) = combinable_kind(binding) else {
            continue;
        };
        for usage in uses(binding) {
            let kinds = kinds_by_use.entry(usage).or_default();
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
    }
    let is_mixed = |usage| {
        kinds_by_use
            .get(&usage)
            .is_some_and(|kinds| kinds.len() > 1)
    };
    for binding in bindings {
        if combinable_kind(binding).is_some() && uses(binding).any(is_mixed) {
            binding.kind = COMBINED.into();
        }
    }
}

/// A set, a binding, and an entry point that uses it.
type Use = (Option<BindPoint>, usize);

fn uses(binding: &Binding) -> impl Iterator<Item = Use> {
    let users = binding.used_by.iter();
    users.map(|&user| (binding.point(), user))
}

fn combinable_kind(binding: &Binding) -> Option<&'static str> {
    [SAMPLER, SAMPLED_IMAGE, COMBINED]
        .into_iter()
        .find(|&kind| binding.kind == kind)
}

fn opaque_descriptor_type(op: Op, image: Option<Image>) -> &'static str {
    let Some(image) = image else {
        return match op {
            Op::TypeSampler => SAMPLER,
            Op::TypeAccelerationStructureKHR => "acceleration_structure",
            Op::TypeTensorARM => "tensor",
            _ => "unknown",
        };
    };
    match image.dimension {
        Some(Dim::DimSubpassData) => "input_attachment",
        Some(Dim::DimBuffer) if image.is_storage => "storage_texel_buffer",
        Some(Dim::DimBuffer) => "uniform_texel_buffer",
        _ if op == Op::TypeSampledImage => COMBINED,
        _ if image.is_storage => "storage_image",
        _ => SAMPLED_IMAGE,
    }
}
