//! Which findings one kernel has, from its own module alone.

use super::{Finding, Findings};
use crate::answers::code::unread_names;
use crate::answers::occupancy::{Demand, Launch, Refusal};
use crate::answers::portability::{self, GUARANTEES, Guarantee};
use crate::answers::row::{Column, Row};
use crate::answers::vulkan::Limit;
use crate::arch::gpu::{Gpu, Vendor};
use crate::arch::spirv::Api;
use crate::model::{Kernel, Module, RemarkKind};

pub(super) const HOSTCALL_BUFFER: &str = "hidden_hostcall_buffer";
pub(super) const PUSH_CONSTANTS: &Guarantee = &GUARANTEES[0];
/// The smallest limit on the bytes of arguments that a kernel for each runtime can meet.
const INTEL_ARGUMENT_BYTES: u64 = 2048;
const OPENCL_ARGUMENT_BYTES: u64 = 1024;
/// The largest `maxComputeSharedMemorySize` in the device reports of Khronos's Vulkan-Profiles.
pub(super) const MOST_VULKAN_SHARED_BYTES: u64 = 65_536;
/// What follows the arguments is aligned to 8, so a smaller saving is often none.
const LEAST_SAVING: u64 = 8;
/// A saving of less than one part in this many is not worth a change to the kernel's signature.
const LEAST_SAVED_PART: u64 = 10;

pub struct Evidence<'a> {
    pub module: &'a Module,
    /// The kernel's place in the module.
    pub index: usize,
    pub kernel: &'a Kernel,
    pub row: &'a Row,
    pub demand: Option<Demand>,
}

impl<'a> Evidence<'a> {
    pub fn new(module: &'a Module, index: usize, kernel: &'a Kernel, row: &'a Row) -> Self {
        Self {
            module,
            index,
            kernel,
            row,
            demand: Demand::of(module, row),
        }
    }

    /// An unlinked copy never runs, so it has no findings.
    pub fn findings(&self) -> Findings {
        Finding::ALL
            .iter()
            .copied()
            .filter(|&finding| !self.module.unlinked_copy && self.shows(finding))
            .collect()
    }

    fn shows(&self, finding: Finding) -> bool {
        match finding {
            Finding::CannotLaunch => {
                self.demand.as_ref().is_some_and(cannot_launch) || self.excess_shared().is_some()
            }
            Finding::CompilerFault | Finding::Disagreement | Finding::Misaligned => {
                remarks(finding, self.module, Some(self.kernel))
                    .next()
                    .is_some()
            }
            Finding::LayoutDiffers | Finding::Missing | Finding::OnlyStubs => false,
            // The summary of the code has these.
            Finding::Stub | Finding::UndeclaredRead => false,
            // Without the code, the compiler's marks can still show it.
            Finding::Unread => {
                let mut names = unread_names(self.module, self.index, self.kernel);
                self.kernel.code.is_none() && names.next().is_some()
            }
            Finding::LargeArguments => self
                .argument_bytes()
                .is_some_and(|(bytes, limit)| bytes > limit),
            Finding::LargePushConstants => {
                self.value(PUSH_CONSTANTS.column) > PUSH_CONSTANTS.minimum
            }
            Finding::Hostcall => self.needs_hostcall(),
            Finding::SharedOptIn => self
                .demand
                .is_some_and(|demand| demand.condition(demand.usual_launch()).is_some()),
            Finding::DynamicStack => self.kernel.resources.dynamic_stack == Some(true),
            Finding::BlockLimit => self.demand.as_ref().is_some_and(registers_limit_block_size),
            Finding::Spills => self.value(Column::Spills) > 0 || self.value(Column::SpillBytes) > 0,
            Finding::Scratch => self.value(Column::Scratch) > 0,
            Finding::Padding => self.reordering().is_some(),
        }
    }

    /// A Vulkan shader's bytes of shared memory, if they are fixed and more than drivers allow.
    pub(super) fn excess_shared(&self) -> Option<u64> {
        let shared = self.row.shader.as_ref()?.amount(Limit::SharedMemory)?;
        (!shared.is_specialized && shared.least > MOST_VULKAN_SHARED_BYTES).then_some(shared.least)
    }

    fn needs_hostcall(&self) -> bool {
        let Some(payload) = &self.kernel.payload else {
            return false;
        };
        payload
            .slots
            .iter()
            .any(|slot| slot.implicit.as_deref() == Some(HOSTCALL_BUFFER))
    }

    pub(super) fn value(&self, column: Column) -> u64 {
        self.row.values.get(column).unwrap_or(0)
    }

    /// The bytes that count against the runtime's limit, and that limit.
    pub(super) fn argument_bytes(&self) -> Option<(u64, u64)> {
        let declared = || {
            self.kernel
                .args
                .iter()
                .filter_map(|arg| arg.size)
                .fold(0, u64::saturating_add)
        };
        match self.module.vendor() {
            Some(Vendor::Nvidia) => {
                let limit = Gpu::of_module(self.module)?.most_argument_bytes()?;
                Some((self.value(Column::ArgBytes), limit))
            }
            _ if portability::api(self.module) == Some(Api::OpenCl) => {
                Some((declared(), OPENCL_ARGUMENT_BYTES))
            }
            Some(Vendor::Intel) => Some((declared(), INTEL_ARGUMENT_BYTES)),
            _ => None,
        }
    }

    /// The bytes that the declared arguments take now, and would take with the largest alignment
    /// first. `None` if reordering saves too little.
    pub(super) fn reordering(&self) -> Option<(u64, u64)> {
        if !self.module.format.facts().is_packed_by_launcher {
            return None;
        }
        let payload = self.kernel.payload.as_ref()?;
        let mut end = 0_u64;
        let mut packed = 0;
        for slot in payload
            .slots
            .iter()
            .take_while(|slot| slot.implicit.is_none())
        {
            let gap = slot.offset.checked_sub(end)?;
            // The least alignment that can cause a gap of this size.
            let align = gap.checked_add(1)?.checked_next_power_of_two()?;
            // A gap that no alignment explains may hold something that the metadata leaves out.
            if !slot.offset.is_multiple_of(align) || !slot.size.is_multiple_of(align) {
                return None;
            }
            end = slot.offset.checked_add(slot.size)?;
            packed += slot.size;
        }
        (end - packed >= LEAST_SAVING.max(end / LEAST_SAVED_PART)).then_some((end, packed))
    }
}

/// Whether the usual launch is certainly refused, and no smaller workgroup would help.
fn cannot_launch(demand: &Demand) -> bool {
    let launch = demand.usual_launch();
    let is_certain = |refusal| refusal == Refusal::Shared || !demand.terms().is_estimate;
    demand.at(launch).is_err_and(is_certain)
        && demand.largest_group(launch.dynamic_shared_bytes).is_none()
}

/// Whether the caller may choose a workgroup size for which the registers do not suffice.
fn registers_limit_block_size(demand: &Demand) -> bool {
    demand.required_size.is_none()
        && !demand.terms().is_estimate
        && demand.at(largest_allowed(demand)) == Err(Refusal::Registers)
}

/// The largest launch that the kernel's own bound and the GPU allow.
pub(super) fn largest_allowed(demand: &Demand) -> Launch {
    Launch {
        group_size: demand
            .max_size
            .unwrap_or(u64::MAX)
            .min(demand.core.group_size),
        ..demand.usual_launch()
    }
}

/// The readers' own sentences behind a finding.
pub(super) fn remarks<'a>(
    finding: Finding,
    module: &'a Module,
    kernel: Option<&'a Kernel>,
) -> impl Iterator<Item = &'a str> {
    let kind = match finding {
        Finding::CompilerFault => Some(RemarkKind::CompilerFault),
        Finding::Disagreement => Some(RemarkKind::Disagreement),
        Finding::Misaligned => Some(RemarkKind::Misaligned),
        _ => None,
    };
    let all = kernel
        .into_iter()
        .flat_map(|kernel| &kernel.remarks)
        .chain(&module.remarks);
    all.filter(move |remark| Some(remark.kind) == kind)
        .map(|remark| remark.text.as_str())
}
