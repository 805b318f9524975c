//! How much of a core a kernel fills at a given launch, and what stops it from filling more.

mod amd;
mod block_size;
mod intel;
mod nvidia;
mod words;

pub use block_size::BlockSize;
pub use words::Terms;

use serde_tuple::{Deserialize_tuple, Serialize_tuple};

use super::row::{Column, Row};
use crate::arch::cores::{ComputeUnit, Core, Design};
use crate::arch::gpu::Gpu;
use crate::arch::nvidia_bank::declared_shared_bytes;
use crate::model::{Kernel, Module};

/// Assumed for a kernel that gives no sign of its size.
const USUAL_GROUP_SIZE: u64 = 256;
/// Far above any hardware, and low enough that no formula overflows.
const LARGEST_AMOUNT: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Limit {
    /// The most waves and workgroups that a core can hold.
    Slots,
    Registers,
    ScalarRegisters,
    Shared,
    Barriers,
}

const LIMITS: [Limit; 5] = [
    Limit::Slots,
    Limit::Registers,
    Limit::ScalarRegisters,
    Limit::Shared,
    Limit::Barriers,
];

/// What occupancy needs to know of a kernel, beyond the table's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize_tuple, Deserialize_tuple)]
pub struct Allocation {
    pub compute_unit_mode: bool,
    /// What AMD's descriptor asks of the hardware. It can be more than the metadata counts.
    pub vgprs: Option<u16>,
    pub sgprs: Option<u16>,
}

impl Allocation {
    pub fn of(kernel: &Kernel) -> Self {
        let descriptor = kernel.descriptor.as_ref();
        Self {
            compute_unit_mode: kernel.resources.compute_unit_mode,
            vgprs: descriptor.and_then(|descriptor| descriptor.next_free_vgpr?.try_into().ok()),
            sgprs: descriptor.and_then(|descriptor| descriptor.next_free_sgpr?.try_into().ok()),
        }
    }
}

/// What a kernel asks of its core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Demand {
    pub core: Core,
    pub lanes: u64,
    pub registers: u64,
    /// The count in AMD's metadata, where the descriptor makes the hardware allocate another.
    pub overruled_registers: Option<u64>,
    pub scalar_registers: u64,
    /// Without what the system reserves.
    pub shared_bytes: u64,
    /// Where it is recorded.
    pub dynamic_shared_bytes: Option<u64>,
    pub barriers: u64,
    pub compute_unit_mode: bool,
    pub required_size: Option<u64>,
    pub max_size: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub group_size: u64,
    pub dynamic_shared_bytes: u64,
}

/// Why a launch fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    RequiredSize(u64),
    LargestSize(u64),
    Shared,
    Registers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occupancy {
    /// The whole workgroups that the core holds.
    pub groups: u64,
    /// Active waves, as a share of the most that the core can hold. Never 0.
    pub percent: u64,
}

impl Demand {
    /// `None` where the registers or the GPU are not known, and for graphics stages, which have no
    /// workgroups.
    pub fn of(module: &Module, row: &Row) -> Option<Self> {
        let value = |column| Some(row.values.get(column)?.min(LARGEST_AMOUNT));
        if row.is_stub() || !matches!(row.stage.as_deref(), None | Some("compute" | "kernel")) {
            return None;
        }
        let counted_registers = value(Column::Vgprs).or(value(Column::Registers));
        let registers = counted_registers.or(row.allocation.vgprs.map(u64::from))?;
        let core = Gpu::of_module(module)?.core?;
        let lanes = match core.design {
            Design::Nvidia(_) => nvidia::WARP_SIZE,
            Design::Amd(_) | Design::Intel(_) => {
                value(Column::Subgroup).filter(|&lanes| lanes > 0)?
            }
        };
        let mut demand = Self {
            core,
            lanes,
            registers,
            overruled_registers: None,
            scalar_registers: value(Column::Sgprs).unwrap_or(0),
            shared_bytes: value(Column::Shared).unwrap_or(0),
            dynamic_shared_bytes: row.values.get(Column::DynamicShared),
            barriers: value(Column::Barriers).unwrap_or(0),
            compute_unit_mode: row.allocation.compute_unit_mode,
            required_size: value(Column::Workgroup),
            max_size: value(Column::MaxWorkgroup),
        };
        match core.design {
            Design::Amd(unit) => demand.follow_descriptor(unit, row.allocation),
            Design::Nvidia(multiprocessor) => {
                let recorded = demand.shared_bytes;
                let own = declared_shared_bytes(multiprocessor.sm, module.relocatable, recorded);
                demand.shared_bytes = own.unwrap_or(recorded);
            }
            Design::Intel(_) => {}
        }
        Some(demand)
    }

    /// The hardware allocates what the descriptor asks for. Where that is only the metadata's
    /// count rounded up, the exact count is kept, so that advice can say how many to save.
    fn follow_descriptor(&mut self, unit: ComputeUnit, allocation: Allocation) {
        let allocated = |vgprs| amd::allocated_vgprs(unit, self.lanes, vgprs);
        if let Some(vgprs) = allocation.vgprs.map(u64::from)
            && allocated(vgprs) != allocated(self.registers)
        {
            self.overruled_registers = Some(self.registers);
            self.registers = vgprs;
        }
        if let Some(sgprs) = allocation.sgprs.map(u64::from)
            && amd::waves_by_sgprs(unit, sgprs) != amd::waves_by_sgprs(unit, self.scalar_registers)
        {
            self.scalar_registers = sgprs;
        }
    }

    /// The size that the kernel requires or is bounded to. Otherwise it is 256, or as much of that
    /// as launches.
    pub fn usual_launch(&self) -> Launch {
        let launch = |group_size| Launch {
            group_size,
            dynamic_shared_bytes: self.dynamic_shared_bytes.unwrap_or(0),
        };
        let bound = self.max_size.filter(|&size| size < self.core.group_size);
        if let Some(stated) = self.required_size.or(bound) {
            return launch(stated);
        }
        let fitting = self
            .sizes()
            .rev()
            .find(|&size| size <= USUAL_GROUP_SIZE && self.at(launch(size)).is_ok());
        launch(fitting.unwrap_or(USUAL_GROUP_SIZE))
    }

    /// At the [usual launch](Self::usual_launch). It is 0 if that launch fails.
    pub fn usual_percent(&self) -> u64 {
        self.at(self.usual_launch())
            .map_or(0, |occupancy| occupancy.percent)
    }

    /// The workgroup sizes in whole waves that the GPU has.
    pub fn sizes(&self) -> impl DoubleEndedIterator<Item = u64> + use<> {
        let lanes = self.lanes;
        (1..=self.core.group_size / lanes).map(move |waves| waves * lanes)
    }

    pub fn largest_group(&self, dynamic_shared_bytes: u64) -> Option<u64> {
        let launches = |&group_size: &u64| {
            let launch = Launch {
                group_size,
                dynamic_shared_bytes,
            };
            self.at(launch).is_ok()
        };
        let sizes = self.sizes().chain(self.required_size).chain(self.max_size);
        sizes.filter(launches).max()
    }

    pub fn at(&self, launch: Launch) -> Result<Occupancy, Refusal> {
        if let Some(required) = self.required_size.filter(|&size| size != launch.group_size) {
            return Err(Refusal::RequiredSize(required));
        }
        let largest = self.max_size.unwrap_or(u64::MAX).min(self.core.group_size);
        if !(1..=largest).contains(&launch.group_size) {
            return Err(Refusal::LargestSize(largest));
        }
        if self.amount(Limit::Shared, launch) > self.core.group_shared_bytes {
            return Err(Refusal::Shared);
        }
        let groups = LIMITS
            .into_iter()
            .filter_map(|limit| self.groups(limit, self.amount(limit, launch), launch))
            .min()
            .filter(|&groups| groups > 0)
            .ok_or(Refusal::Registers)?;
        let waves = groups * self.group_waves(launch);
        let slots = self.wave_slots();
        let rounded_percent = (100 * waves + slots / 2) / slots;
        Ok(Occupancy {
            groups,
            percent: rounded_percent.max(1),
        })
    }

    fn wave_slots(&self) -> u64 {
        match self.core.design {
            Design::Amd(unit) => amd::wave_slots(unit, self),
            Design::Nvidia(multiprocessor) => multiprocessor.warps,
            Design::Intel(core) => intel::thread_slots(core),
        }
    }

    fn group_waves(&self, launch: Launch) -> u64 {
        launch.group_size.min(LARGEST_AMOUNT).div_ceil(self.lanes)
    }

    /// How much of this limit's resource the launch uses.
    fn amount(&self, limit: Limit, launch: Launch) -> u64 {
        match limit {
            Limit::Slots => 0,
            Limit::Registers => self.registers,
            Limit::ScalarRegisters => self.scalar_registers,
            Limit::Shared => self
                .shared_bytes
                .saturating_add(launch.dynamic_shared_bytes),
            Limit::Barriers => self.barriers,
        }
    }

    /// How many workgroups fit if only this limit counts, and the kernel uses `amount` of it.
    /// `None` if the limit does not apply.
    fn groups(&self, limit: Limit, amount: u64, launch: Launch) -> Option<u64> {
        let waves = self.group_waves(launch);
        match self.core.design {
            Design::Amd(unit) => amd::groups(unit, self, limit, amount, waves),
            Design::Nvidia(sm) => nvidia::blocks(sm, self, limit, amount, waves),
            Design::Intel(core) => intel::groups(core, self, limit, amount, waves),
        }
    }
}
