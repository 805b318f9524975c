//! Occupancy in sentences, with each vendor's own terms.

use std::cmp::Reverse;

use super::{Demand, LIMITS, Launch, Limit, Occupancy, Refusal, amd, nvidia};
use crate::arch::cores::Design;
use crate::text::{counted, grouped, listed};

/// What a block may use of NVIDIA's shared memory unless its program asks for more.
const SHARED_BYTES_WITHOUT_OPT_IN: u64 = 48 << 10;
const OPT_IN: &str =
    "Above 48 KiB, the program must first raise cudaFuncAttributeMaxDynamicSharedMemorySize.";

pub struct Terms {
    pub group: &'static str,
    pub shared: &'static str,
    /// No vendor's tool checks the formula.
    pub is_estimate: bool,
    place: &'static str,
    register: &'static str,
}

impl Demand {
    pub fn terms(&self) -> Terms {
        match self.core.design {
            Design::Amd(_) => Terms {
                group: "workgroup",
                shared: "LDS",
                is_estimate: false,
                place: "SIMD",
                register: "VGPR",
            },
            Design::Nvidia(_) => Terms {
                group: "block",
                shared: "shared memory",
                is_estimate: false,
                place: "SM",
                register: "register",
            },
            Design::Intel(_) => Terms {
                group: "work-group",
                shared: "SLM",
                is_estimate: true,
                place: "Xe-core",
                register: "register",
            },
        }
    }

    /// `4 waves per SIMD (50%), limited by VGPRs.`, or why the launch fails.
    pub fn verdict(&self, launch: Launch) -> String {
        let occupancy = match self.at(launch) {
            Ok(occupancy) => occupancy,
            Err(refusal) => {
                let reason = self.explain_refusal(refusal, launch);
                return format!("It cannot launch: {reason}.");
            }
        };
        let reason = if occupancy.percent == 100 {
            "the hardware's maximum".into()
        } else {
            let names: Vec<_> = LIMITS
                .into_iter()
                .filter(|&limit| self.binds(limit, self.amount(limit, launch), launch, occupancy))
                .map(|limit| self.limit_name(limit))
                .collect();
            format!("limited by {}", listed(&names))
        };
        let resident = self.resident(occupancy.groups, launch);
        let place = self.terms().place;
        format!("{resident} per {place} ({}%), {reason}.", occupancy.percent)
    }

    /// `8 fewer VGPRs would give 5 waves.`
    pub fn next_step(&self, launch: Launch) -> Option<String> {
        let occupancy = self.at(launch).ok()?;
        self.saving(launch, occupancy)
            .or_else(|| self.better_size(launch, occupancy))
    }

    /// What the launching program must do for this launch.
    pub fn condition(&self, launch: Launch) -> Option<&'static str> {
        let needs_opt_in = matches!(self.core.design, Design::Nvidia(_))
            && launch.dynamic_shared_bytes > 0
            && self.amount(Limit::Shared, launch) > SHARED_BYTES_WITHOUT_OPT_IN;
        (needs_opt_in && self.at(launch).is_ok()).then_some(OPT_IN)
    }

    /// Why the occupancy does not follow from the table's count of VGPRs.
    pub fn descriptor_note(&self) -> Option<String> {
        Some(format!(
            "The metadata counts {}, but the hardware allocates the {} that the descriptor asks \
             for.",
            counted(self.overruled_registers?, "VGPR"),
            self.registers
        ))
    }

    /// `3 blocks`. AMD counts the waves on a SIMD, whose average can be a fraction: `1.5 waves`.
    fn resident(&self, groups: u64, launch: Launch) -> String {
        let Design::Amd(_) = self.core.design else {
            return counted(groups, self.terms().group);
        };
        let waves = groups * self.group_waves(launch);
        let simds = amd::simds(self);
        if waves.is_multiple_of(simds) {
            counted(waves / simds, "wave")
        } else {
            format!("{} waves", waves as f64 / simds as f64)
        }
    }

    /// Whether using `amount` of this limit leaves no room for another workgroup.
    fn binds(&self, limit: Limit, amount: u64, launch: Launch, occupancy: Occupancy) -> bool {
        self.groups(limit, amount, launch)
            .is_some_and(|most| most <= occupancy.groups)
    }

    /// The least that must be saved for another workgroup to fit. `None` if no saving helps.
    fn saving(&self, launch: Launch, occupancy: Occupancy) -> Option<String> {
        let mut savings = Vec::new();
        let mut groups_after = u64::MAX;
        for limit in LIMITS {
            let amount = self.amount(limit, launch);
            let saved =
                (0..=amount).find(|saved| !self.binds(limit, amount - saved, launch, occupancy))?;
            if let Some(groups) = self.groups(limit, amount - saved, launch) {
                groups_after = groups_after.min(groups);
            }
            if saved > 0 {
                savings.push(self.fewer(limit, saved));
            }
        }
        let resident = self.resident(groups_after, launch);
        Some(format!("{} would give {resident}.", listed(&savings)))
    }

    /// The nearest of the sizes that give the most occupancy, if that is more than now.
    fn better_size(&self, launch: Launch, occupancy: Occupancy) -> Option<String> {
        let percent = |group_size| {
            let resized = Launch {
                group_size,
                ..launch
            };
            self.at(resized).map_or(0, |occupancy| occupancy.percent)
        };
        let size = self
            .sizes()
            .min_by_key(|&size| (Reverse(percent(size)), size.abs_diff(launch.group_size)))?;
        let best = percent(size);
        let group = self.terms().group;
        (best > occupancy.percent)
            .then(|| format!("A {group} of {} would give {best}%.", grouped(size)))
    }

    fn limit_name(&self, limit: Limit) -> String {
        let terms = self.terms();
        match limit {
            Limit::Slots => format!("the {} size", terms.group),
            Limit::Registers => format!("{}s", terms.register),
            Limit::ScalarRegisters => "SGPRs".into(),
            Limit::Shared => terms.shared.into(),
            Limit::Barriers => "barriers".into(),
        }
    }

    /// `8 fewer VGPRs`
    fn fewer(&self, limit: Limit, saved: u64) -> String {
        let terms = self.terms();
        let fewer = |unit: &str| counted(saved, &format!("fewer {unit}"));
        match limit {
            Limit::Slots => fewer("slot"),
            Limit::Registers => fewer(terms.register),
            Limit::ScalarRegisters => fewer("SGPR"),
            Limit::Shared => format!("{} of {}", fewer("byte"), terms.shared),
            Limit::Barriers => fewer("barrier"),
        }
    }

    fn explain_refusal(&self, refusal: Refusal, launch: Launch) -> String {
        let Terms { group, shared, .. } = self.terms();
        match refusal {
            Refusal::RequiredSize(size) => {
                format!("the kernel requires a {group} of {}", grouped(size))
            }
            Refusal::LargestSize(most) => {
                format!("its {group} can have 1 to {} threads", grouped(most))
            }
            Refusal::Shared => {
                let needed = grouped(self.amount(Limit::Shared, launch));
                let most = grouped(self.core.group_shared_bytes);
                format!("it needs {needed} bytes of {shared}, and a {group} can have {most}")
            }
            Refusal::Registers => self.explain_lack_of_registers(launch),
        }
    }

    fn explain_lack_of_registers(&self, launch: Launch) -> String {
        let Terms { group, place, .. } = self.terms();
        let size = grouped(launch.group_size);
        let registers = counted(self.registers, self.terms().register);
        let Design::Nvidia(multiprocessor) = self.core.design else {
            return format!("a {group} of {size} with {registers} does not fit on one {place}");
        };
        let needed = grouped(self.registers * launch.group_size);
        let warps = self.group_waves(launch);
        let allocated = grouped(nvidia::block_registers(self.registers, warps));
        let most = grouped(multiprocessor.block_registers);
        format!(
            "{size} threads with {registers} each need {needed} ({allocated} as allocated), and a \
             block can have {most}. The error is \"too many resources requested for launch\""
        )
    }
}
