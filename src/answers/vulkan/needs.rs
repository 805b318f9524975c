//! How much one entry point takes of each limit.

use std::collections::BTreeMap;

use itertools::izip;
use serde::{Deserialize, Serialize};

use super::glsl_type::GlslType;
use super::limit::Limit;
use super::stage::Stage;
use crate::answers::portability::api;
use crate::answers::workgroup::{SharedMemory, WorkgroupSize};
use crate::arch::spirv::Api;
use crate::model::{Binding, BufferKind, Kernel, Module, StageVariable};

/// What a row keeps of a Vulkan shader. Its capabilities and extensions are in its module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShaderNeeds {
    /// `None` for an execution model that is not known.
    pub(super) stage: Option<Stage>,
    /// Only the limits of which it takes anything.
    pub(super) amounts: Vec<Amount>,
    pub(super) has_writable_buffer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub limit: Limit,
    /// It takes at least this much on every driver.
    pub least: u64,
    /// `None` if the module does not tell.
    pub most: Option<u64>,
    /// It is the amount at the specialisation constants' defaults.
    pub is_specialized: bool,
}

impl Amount {
    fn new(limit: Limit, size: Option<u64>, is_specialized: bool) -> Self {
        Self {
            limit,
            least: size.unwrap_or(0),
            most: size,
            is_specialized,
        }
    }

    fn combine(&mut self, other: Self, operation: fn(u64, u64) -> u64) {
        self.least = operation(self.least, other.least);
        self.most = self
            .most
            .zip(other.most)
            .map(|(own, other)| operation(own, other));
        self.is_specialized |= other.is_specialized;
    }
}

impl ShaderNeeds {
    /// `index` is the kernel's place in the module. `None` unless it is a Vulkan shader.
    pub fn of(module: &Module, index: usize, kernel: &Kernel) -> Option<Box<Self>> {
        if api(module) != Some(Api::Vulkan) {
            return None;
        }
        let mut needs = Self {
            stage: kernel.stage.as_deref().and_then(Stage::from_word),
            amounts: Vec::new(),
            has_writable_buffer: false,
        };
        needs.add_workgroup(kernel);
        needs.add_shared_memory(module, kernel);
        needs.add_blocks(module, index);
        needs.add_descriptors(module, index);
        needs.add_locations(Limit::InputLocations, &kernel.inputs);
        needs.add_locations(Limit::OutputLocations, &kernel.outputs);
        needs.amounts.shrink_to_fit();
        Some(Box::new(needs))
    }

    pub fn amount(&self, limit: Limit) -> Option<Amount> {
        self.amounts
            .iter()
            .copied()
            .find(|amount| amount.limit == limit)
    }

    /// `operation` joins the amount to an earlier one of the same limit.
    fn add(&mut self, amount: Amount, operation: fn(u64, u64) -> u64) {
        match self
            .amounts
            .iter_mut()
            .find(|own| own.limit == amount.limit)
        {
            Some(own) => own.combine(amount, operation),
            None => self.amounts.push(amount),
        }
    }

    fn add_workgroup(&mut self, kernel: &Kernel) {
        if !self.stage.is_some_and(Stage::has_workgroups) {
            return;
        }
        let Some(size) = WorkgroupSize::of(kernel) else {
            // Only clspv's shaders have arguments, and each of their launches chooses a size.
            if kernel.args.is_empty() {
                self.amounts
                    .push(Amount::new(Limit::Invocations, None, false));
            }
            return;
        };
        self.amounts.push(Amount::new(
            Limit::Invocations,
            Some(size.invocations()),
            size.is_specialized(),
        ));
        let limits = [Limit::Width, Limit::Height, Limit::Depth];
        for (limit, length, is_specialized) in izip!(limits, size.extent, size.specialized_axes) {
            if length > 1 {
                self.amounts
                    .push(Amount::new(limit, Some(length), is_specialized));
            }
        }
    }

    fn add_shared_memory(&mut self, module: &Module, kernel: &Kernel) {
        if let Some(shared) = SharedMemory::of(module, kernel) {
            self.amounts.push(Amount {
                limit: Limit::SharedMemory,
                least: shared.least_bytes,
                most: shared.bytes,
                is_specialized: shared.is_specialized,
            });
        }
    }

    fn add_blocks(&mut self, module: &Module, index: usize) {
        for buffer in &module.constant_buffers {
            let limit = match buffer.kind {
                BufferKind::PushConstant => Limit::PushConstants,
                BufferKind::Uniform => Limit::UniformRange,
                BufferKind::Storage => Limit::StorageRange,
                _ => continue,
            };
            if buffer.is_used_by(index) {
                self.add(
                    Amount::new(limit, buffer.size, buffer.specialized),
                    u64::max,
                );
                self.has_writable_buffer |= buffer.writable == Some(true);
            }
        }
    }

    fn add_descriptors(&mut self, module: &Module, index: usize) {
        // Several variables may share a binding, which then counts once for each limit.
        let mut counts: BTreeMap<_, Amount> = BTreeMap::new();
        for binding in &module.bindings {
            if !binding.used_by.contains(&index) {
                continue;
            }
            let sets = u64::from(binding.set.unwrap_or(0)) + 1;
            self.add(Amount::new(Limit::Sets, Some(sets), false), u64::max);
            // The application chooses the length of a run-time array.
            let count = binding.count.or((!binding.specialized).then_some(1));
            for &limit in descriptor_limits(binding) {
                let amount = Amount::new(limit, count, binding.specialized);
                let place = (binding.set, binding.binding, limit);
                counts
                    .entry(place)
                    .or_insert(amount)
                    .combine(amount, u64::max);
            }
        }
        for amount in counts.into_values() {
            self.add(amount, u64::saturating_add);
        }
    }

    fn add_locations(&mut self, limit: Limit, variables: &[StageVariable]) {
        for variable in variables {
            let Some(first) = variable.location.map(u64::from) else {
                continue;
            };
            let shape = variable.type_name.as_deref().and_then(GlslType::parse);
            let end = shape.map(|shape| first.saturating_add(shape.locations()));
            let amount = Amount {
                least: end.unwrap_or(first + 1),
                ..Amount::new(limit, end, false)
            };
            self.add(amount, u64::max);
        }
    }
}

/// The limits that a descriptor counts against, by their descriptions in `VkPhysicalDeviceLimits`.
fn descriptor_limits(binding: &Binding) -> &'static [Limit] {
    match binding.kind.as_ref() {
        "sampler" => &[Limit::Samplers],
        "combined_image_sampler" => &[Limit::Samplers, Limit::SampledImages, Limit::Resources],
        "sampled_image" | "uniform_texel_buffer" | "sample_weight_image" | "block_match_image" => {
            &[Limit::SampledImages, Limit::Resources]
        }
        "storage_image" | "storage_texel_buffer" => &[Limit::StorageImages, Limit::Resources],
        "uniform_buffer" => &[Limit::UniformBuffers, Limit::Resources],
        "storage_buffer" => &[Limit::StorageBuffers, Limit::Resources],
        "input_attachment" => &[Limit::InputAttachments, Limit::Resources],
        "acceleration_structure" => &[Limit::AccelerationStructures],
        _ => &[],
    }
}
