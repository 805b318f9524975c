//! Each finding in a sentence, for the page and the command alike: the numbers, the consequence and
//! what to do.

use std::ops::Range;

use super::Finding;
use super::evidence::{
    Evidence, HOSTCALL_BUFFER, MOST_VULKAN_SHARED_BYTES, PUSH_CONSTANTS, largest_allowed, remarks,
};
use crate::answers::code::{undeclared_reads, unread_names};
use crate::answers::layout::ByteMap;
use crate::answers::occupancy::{Demand, Refusal};
use crate::answers::row::{Column, Row};
use crate::arch::gpu::Vendor;
use crate::model::{Kernel, Module};
use crate::text::{counted, grouped, listed};

/// What a module shows about one of its kernels, given with its index, or about itself if it has
/// none. Worst first.
pub fn statements(module: &Module, kernel: Option<(usize, &Kernel)>) -> Vec<(Finding, String)> {
    let Some((index, kernel)) = kernel else {
        return Finding::ALL
            .iter()
            .filter_map(|&finding| Some((finding, remarked(finding, module, None)?)))
            .collect();
    };
    let row = Row::of(module, index, kernel);
    let evidence = Evidence::new(module, index, kernel, &row);
    row.findings
        .iter()
        .filter_map(|finding| Some((finding, evidence.sentence(finding)?)))
        .collect()
}

fn remarked(finding: Finding, module: &Module, kernel: Option<&Kernel>) -> Option<String> {
    let advice = match finding {
        Finding::Disagreement => {
            Some("A launcher may trust either record, so correct the one that is wrong.")
        }
        Finding::Misaligned => {
            Some("A launcher that aligns it writes it elsewhere, so use the recorded offset.")
        }
        _ => None,
    };
    let mut texts = remarks(finding, module, kernel).peekable();
    texts.peek()?;
    Some(texts.chain(advice).collect::<Vec<_>>().join(" "))
}

impl Evidence<'_> {
    fn sentence(&self, finding: Finding) -> Option<String> {
        let bytes = |column| counted(self.value(column), "byte");
        Some(match finding {
            Finding::CannotLaunch => match self.excess_shared() {
                Some(bytes) => too_much_shared(bytes),
                None => cannot_launch(&self.demand?)?,
            },
            Finding::CompilerFault | Finding::Disagreement | Finding::Misaligned => {
                remarked(finding, self.module, Some(self.kernel))?
            }
            Finding::LayoutDiffers | Finding::Missing | Finding::OnlyStubs => return None,
            Finding::LargeArguments => self.large_arguments()?,
            Finding::LargePushConstants => format!(
                "Its push constants take {} and Vulkan guarantees {} ({} from 1.4 on), so the \
                 pipeline layout is invalid where {} is less: move some into a uniform buffer.",
                bytes(PUSH_CONSTANTS.column),
                PUSH_CONSTANTS.minimum,
                PUSH_CONSTANTS.minimum_from_1_4,
                PUSH_CONSTANTS.name
            ),
            Finding::Hostcall => format!(
                "It declares {HOSTCALL_BUFFER}, so its launch fails on a machine without PCIe \
                 atomics: remove printf, assert and malloc (at -O0 even unused ones count), or \
                 build with -DNDEBUG and -mprintf-kind=buffered."
            ),
            Finding::SharedOptIn => format!(
                "It takes {} of dynamic shared memory, and a launch with more than 48 KiB in all \
                 fails with \"invalid argument\" by default: first raise \
                 cudaFuncAttributeMaxDynamicSharedMemorySize.",
                bytes(Column::DynamicShared)
            ),
            Finding::DynamicStack => String::from(
                "The compiler could not bound its stack, so it can overflow what the runtime \
                 gives it: remove recursion, indirect calls and alloca, or raise the runtime's \
                 stack size limit.",
            ),
            Finding::BlockLimit => block_limit(&self.demand?)?,
            Finding::Stub => String::from(
                "It writes nothing to memory. Unless it is meant only to wait, check or print, its \
                 source leaves the body out for this target or these template arguments.",
            ),
            Finding::Unread => {
                let names = unread_names(self.module, self.index, self.kernel);
                unread(names.collect(), self.kernel.stage.is_some())
            }
            Finding::UndeclaredRead => undeclared(self.kernel),
            Finding::Spills => self.spills(),
            Finding::Scratch => format!(
                "It keeps {} for each thread in scratch memory, which is far slower than \
                 registers: look for spills, arrays with a variable index and calls that are not \
                 inlined.",
                bytes(Column::Scratch)
            ),
            Finding::Padding => {
                let (now, packed) = self.reordering()?;
                format!(
                    "Padding takes {} of its {} of declared arguments, which each launch copies: \
                     with the largest alignment first, they take {}.",
                    grouped(now - packed),
                    counted(now, "byte"),
                    grouped(packed)
                )
            }
        })
    }

    fn large_arguments(&self) -> Option<String> {
        let (bytes, limit) = self.argument_bytes()?;
        let mut size = counted(bytes, "byte");
        let limit = grouped(limit);
        let consequence = match self.module.vendor() {
            _ if self.module.spirv_version.is_some() => {
                format!(
                    "OpenCL guarantees {limit}, so the build fails where \
                     CL_DEVICE_MAX_PARAMETER_SIZE is less"
                )
            }
            Some(Vendor::Nvidia) => {
                size = ByteMap::of_arguments(self.kernel).summary().unwrap_or(size);
                let target = self.module.target.as_ref()?;
                format!("{target} allows {limit}, so it does not compile for that GPU")
            }
            _ => format!("Intel's runtime states a limit of {limit}, so it may refuse the kernel"),
        };
        Some(format!(
            "Its arguments take {size} and {consequence}: pass the large ones by pointer."
        ))
    }

    fn spills(&self) -> String {
        let resources = &self.kernel.resources;
        let parts = [
            (resources.vgpr_spills, "VGPR"),
            (resources.sgpr_spills, "SGPR"),
            (self.row.values.get(Column::SpillBytes), "byte"),
        ];
        let mut counts = Vec::new();
        for (count, noun) in parts {
            if let Some(count @ 1..) = count {
                counts.push(counted(count, noun));
            }
        }
        let spilled = listed(&counts);
        if self.row.values.get(Column::SpillBytes).is_none() && resources.scratch_bytes == Some(0) {
            return format!(
                "It spills {spilled} into other registers, which costs instructions but no \
                 memory: measure before you change anything."
            );
        }
        format!(
            "It spills {spilled}, which can add memory traffic: if it is slow, keep fewer values \
             alive, or build for a smaller workgroup or SIMD width."
        )
    }
}

fn unread(mut names: Vec<String>, is_shader: bool) -> String {
    const MOST_NAMED: usize = 6;
    if names.len() > MOST_NAMED {
        let others = names.split_off(MOST_NAMED - 1);
        names.push(format!("{} more", grouped(others.len() as u64)));
    }
    let meaning = if is_shader {
        ". Another stage or shader that shares the buffer may, so look there before you remove any"
    } else {
        ", so the host may leave any value there"
    };
    format!("Its code never reads {}{meaning}.", listed(&names))
}

fn undeclared(kernel: &Kernel) -> String {
    const MOST_NAMED: usize = 4;
    let text = |run: Range<u64>| {
        format!(
            "{} at {:#x}",
            counted(run.end - run.start, "byte"),
            run.start
        )
    };
    let runs: Vec<_> = undeclared_reads(kernel)
        .take(MOST_NAMED)
        .map(text)
        .collect();
    format!(
        "Its code loads {}, which no argument declares. A launcher that follows the metadata leaves \
         garbage there: declare what the code expects, or pass one packed buffer.",
        listed(&runs)
    )
}

fn cannot_launch(demand: &Demand) -> Option<String> {
    let launch = demand.usual_launch();
    let refusal = demand.at(launch).err()?;
    let advice = match refusal {
        Refusal::Shared => "Use smaller tiles or fewer pipeline stages.".into(),
        _ => format!("Build it for a smaller {}.", demand.terms().group),
    };
    Some(format!("{} {advice}", demand.verdict(launch)))
}

fn too_much_shared(bytes: u64) -> String {
    format!(
        "Its shared variables take {} and Vulkan's desktop drivers allow at most {}, so the \
         pipeline is invalid wherever maxComputeSharedMemorySize is less: use smaller tiles.",
        counted(bytes, "byte"),
        grouped(MOST_VULKAN_SHARED_BYTES)
    )
}

fn block_limit(demand: &Demand) -> Option<String> {
    let allowed = largest_allowed(demand);
    let group = demand.terms().group;
    let largest = grouped(demand.largest_group(allowed.dynamic_shared_bytes)?);
    Some(format!(
        "With {} a thread, a {group} of more than {largest} threads fails with too many \
         resources: launch at most {largest}, or give the size in __launch_bounds__.",
        counted(demand.registers, "register")
    ))
}
