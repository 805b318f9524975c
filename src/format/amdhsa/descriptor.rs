//! What the hardware is told about a kernel: the 64-byte descriptor, or version 2's
//! `amd_kernel_code_t`.

use super::descriptor_meanings::{REGISTER_MEANING, meaning};
use super::user_sgprs::{self, UserSgprs, sgprs};
use crate::bytes::elf::Elf;
use crate::bytes::{Reader, Result};
use crate::format::amdgpu::{EntryPoint, EntryPoints};
use crate::format::code::amd::Launch;
use crate::model::IsaVersion;
use crate::model::{Descriptor, Fact, Resources};

const DESCRIPTOR_SIZE: u64 = 64;
pub const KERNEL_CODE_SIZE: u64 = 256;

/// How many of [`user_sgprs::VALUES`] a 64-byte descriptor has.
const DESCRIPTOR_USER_SGPRS: u32 = 7;

// Bits of the kernel code properties.
const WAVEFRONT_SIZE32_BIT: u32 = 10;
const USES_DYNAMIC_STACK_BIT: u32 = 11;
/// What `amd_kernel_code_t` has in place of [`USES_DYNAMIC_STACK_BIT`].
const IS_DYNAMIC_CALLSTACK_BIT: u32 = 20;
/// In `COMPUTE_PGM_RSRC1`.
const WGP_MODE_BIT: u32 = 29;

/// The offsets of fields in `amd_kernel_code_t`.
mod field {
    pub const KERNEL_CODE_ENTRY_BYTE_OFFSET: u64 = 16;
    pub const COMPUTE_PGM_RESOURCE_REGISTERS: u64 = 48;
    pub const WAVEFRONT_SGPR_COUNT: u64 = 84;
    pub const WORKITEM_VGPR_COUNT: u64 = 86;
    pub const KERNARG_SEGMENT_ALIGNMENT: u64 = 100;
    pub const WAVEFRONT_SIZE: u64 = 103;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RawDescriptor {
    /// Absent for an unknown processor, which leaves some fields unreadable.
    isa: Option<IsaVersion>,
    pub shared_bytes: u32,
    pub scratch_bytes: u32,
    /// A descriptor's 0 may mean that the size is not stated.
    pub kernarg_size: u64,
    /// `COMPUTE_PGM_RSRC1` to `3`.
    rsrc: [u32; 3],
    properties: u32,
    /// The low 7 bits count dwords; the rest is the first one's index.
    preload: u32,
    pub kernel_code: Option<KernelCode>,
}

/// What only `amd_kernel_code_t` records.
#[derive(Clone, Copy, Debug)]
pub struct KernelCode {
    /// From the structure's start to the first instruction.
    pub code_offset: u64,
    pub region_bytes: u32,
    pub sgprs: u16,
    pub vgprs: u16,
    pub kernarg_align: Option<u64>,
    pub wavefront_size: Option<u64>,
}

/// The field of `count` bits that starts at bit `first`.
fn bits(word: u32, first: u32, count: u32) -> u32 {
    word >> first & ((1 << count) - 1)
}

impl RawDescriptor {
    /// `None` for a function that is no kernel.
    pub fn of_entry<'a>(
        entry: &EntryPoint<'_>,
        entry_points: &EntryPoints<'a>,
        elf: &Elf<'a>,
        isa: Option<IsaVersion>,
    ) -> Result<Option<Self>> {
        let content = |symbol, size| entry_points.content(elf, symbol, size)?.reader();
        match (&entry.descriptor, entry.kernel_code()) {
            (Some(symbol), _) => Self::parse(content(symbol, DESCRIPTOR_SIZE)?, isa).map(Some),
            (None, Some(symbol)) => {
                Self::parse_kernel_code(content(symbol, KERNEL_CODE_SIZE)?, isa).map(Some)
            }
            (None, None) => Ok(None),
        }
    }

    fn parse(mut reader: Reader<'_>, isa: Option<IsaVersion>) -> Result<Self> {
        let shared_bytes = reader.u32()?;
        let scratch_bytes = reader.u32()?;
        let kernarg_size = reader.u32()?.into();
        // The code's entry offset, and reserved bytes around it.
        reader.skip(32)?;
        let rsrc3 = reader.u32()?;
        let rsrc1 = reader.u32()?;
        let rsrc2 = reader.u32()?;
        let rsrc = [rsrc1, rsrc2, rsrc3];
        let properties = reader.u16()?.into();
        let preload = reader.u16()?.into();
        Ok(Self {
            isa,
            shared_bytes,
            scratch_bytes,
            kernarg_size,
            rsrc,
            properties,
            preload,
            kernel_code: None,
        })
    }

    /// Reads an `amd_kernel_code_t`.
    pub fn parse_kernel_code(start: Reader<'_>, isa: Option<IsaVersion>) -> Result<Self> {
        let mut reader = start.ahead(field::COMPUTE_PGM_RESOURCE_REGISTERS)?;
        let rsrc = [reader.u32()?, reader.u32()?, 0];
        let properties = reader.u32()?;
        let scratch_bytes = reader.u32()?;
        let shared_bytes = reader.u32()?;
        let region_bytes = reader.u32()?;
        let power_of_two = |offset| {
            start
                .ahead(offset)?
                .u8()
                .map(|exponent| 1_u64.checked_shl(exponent.into()))
        };
        let kernel_code = Some(KernelCode {
            code_offset: start.ahead(field::KERNEL_CODE_ENTRY_BYTE_OFFSET)?.u64()?,
            region_bytes,
            sgprs: start.ahead(field::WAVEFRONT_SGPR_COUNT)?.u16()?,
            vgprs: start.ahead(field::WORKITEM_VGPR_COUNT)?.u16()?,
            kernarg_align: power_of_two(field::KERNARG_SEGMENT_ALIGNMENT)?,
            wavefront_size: power_of_two(field::WAVEFRONT_SIZE)?,
        });
        let kernarg_size = reader.u64()?;
        Ok(Self {
            isa,
            shared_bytes,
            scratch_bytes,
            kernarg_size,
            rsrc,
            properties,
            preload: 0,
            kernel_code,
        })
    }

    /// The exact figures. A descriptor's register counts are rounded up, and so are left out.
    pub fn resources(&self) -> Resources {
        Resources {
            vgprs: self.kernel_code.map(|code| code.vgprs.into()),
            sgprs: self.kernel_code.map(|code| code.sgprs.into()),
            shared_bytes: Some(self.shared_bytes.into()),
            scratch_bytes: Some(self.scratch_bytes.into()),
            region_bytes: self
                .kernel_code
                .map(|code| code.region_bytes.into())
                .filter(|&bytes| bytes > 0),
            dynamic_stack: self.uses_dynamic_stack().then_some(true),
            subgroup_size: self.wavefront_size(),
            ..Resources::default()
        }
    }

    pub fn stated_kernarg_size(&self) -> Option<u64> {
        // Without the pointer the kernel cannot reach any argument, so there 0 is the true size.
        let is_stated = self.kernarg_size > 0
            || self.kernel_code.is_some()
            || self.user_sgprs().kernarg_pointer().is_none();
        is_stated.then_some(self.kernarg_size)
    }

    fn has_wave32(&self) -> bool {
        self.isa.is_some_and(|isa| isa.major >= 10)
    }

    /// These have only waves of 32, and more registers of both kinds.
    fn is_gfx125x(&self) -> bool {
        self.isa
            .is_some_and(|isa| (isa.major, isa.minor) == (12, 5))
    }

    pub fn wavefront_size(&self) -> Option<u64> {
        if let Some(code) = self.kernel_code {
            return code.wavefront_size;
        }
        let is_32 = bits(self.properties, WAVEFRONT_SIZE32_BIT, 1) == 1 || self.is_gfx125x();
        Some(if is_32 { 32 } else { 64 })
    }

    pub fn uses_dynamic_stack(&self) -> bool {
        let bit = match self.kernel_code {
            Some(_) => IS_DYNAMIC_CALLSTACK_BIT,
            None => USES_DYNAMIC_STACK_BIT,
        };
        bits(self.properties, bit, 1) == 1
    }

    pub fn workgroup_processor_mode(&self) -> Option<bool> {
        (self.has_wave32() && !self.is_gfx125x())
            .then_some(bits(self.rsrc[0], WGP_MODE_BIT, 1) == 1)
    }

    pub fn next_free_vgpr(&self) -> Option<u32> {
        let granule = match self.isa? {
            _ if self.is_gfx125x() => 16,
            isa if isa.has_unified_registers() || self.wavefront_size() == Some(32) => 8,
            _ => 4,
        };
        Some((bits(self.rsrc[0], 0, 6) + 1) * granule)
    }

    pub fn next_free_sgpr(&self) -> Option<u32> {
        (self.isa?.major < 10).then_some((bits(self.rsrc[0], 6, 4) + 1) * 8)
    }

    fn user_sgprs(&self) -> UserSgprs {
        let bit_count = match self.kernel_code {
            Some(_) => user_sgprs::VALUES.len() as u32,
            None => DESCRIPTOR_USER_SGPRS,
        };
        UserSgprs {
            enabled: bits(self.properties, 0, bit_count),
            first_preloaded: bits(self.preload, 7, 9),
            preloaded_count: bits(self.preload, 0, 7),
        }
    }

    /// `None` in version 2, whose code is not read.
    pub fn launch(&self) -> Option<Launch> {
        if self.kernel_code.is_some() {
            return None;
        }
        let user_sgprs = self.user_sgprs();
        let register_of = |wanted| {
            let (_, registers) = user_sgprs.values().find(|(name, _)| *name == wanted)?;
            Some(registers.start)
        };
        Some(Launch {
            has_scratch_resource: register_of("private_segment_buffer").is_some(),
            dispatch_pointer: register_of("dispatch_ptr"),
            kernarg_pointer: register_of("kernarg_segment_ptr"),
            preloaded: user_sgprs
                .preloaded()
                .map(|preload| [preload.first_byte(), 4 * preload.dwords.len() as u64]),
            is_wave64: self.wavefront_size() == Some(64),
        })
    }

    pub fn decoded(&self) -> Descriptor {
        Descriptor {
            user_sgprs: self
                .user_sgprs()
                .values()
                .map(|(name, _)| name.into())
                .collect(),
            ..self.decoded_numbers()
        }
    }

    /// Leaves out the list of user SGPRs, which would cost an allocation for each kernel.
    pub fn decoded_numbers(&self) -> Descriptor {
        let [rsrc1, rsrc2, rsrc3] = self.rsrc;
        let is_unified = self.isa.is_some_and(IsaVersion::has_unified_registers);
        let preloaded = self.user_sgprs().preloaded().map(|preload| preload.dwords);
        Descriptor {
            group_segment_fixed_size: self.shared_bytes,
            private_segment_fixed_size: self.scratch_bytes,
            kernarg_size: Some(self.kernarg_size),
            next_free_vgpr: self.next_free_vgpr(),
            next_free_sgpr: self.next_free_sgpr(),
            accum_offset: is_unified.then_some((bits(rsrc3, 0, 6) + 1) * 4),
            tg_split: is_unified.then_some(bits(rsrc3, 16, 1)),
            wavefront_size32: self.has_wave32().then_some(bits(
                self.properties,
                WAVEFRONT_SIZE32_BIT,
                1,
            )),
            workgroup_processor_mode: self.workgroup_processor_mode().map(u32::from),
            float_round_mode_32: bits(rsrc1, 12, 2),
            float_round_mode_16_64: bits(rsrc1, 14, 2),
            float_denorm_mode_32: bits(rsrc1, 16, 2),
            float_denorm_mode_16_64: bits(rsrc1, 18, 2),
            enable_private_segment: bits(rsrc2, 0, 1),
            uses_dynamic_stack: Some(self.uses_dynamic_stack().into()),
            system_sgpr_workgroup_id_x: bits(rsrc2, 7, 1),
            system_sgpr_workgroup_id_y: bits(rsrc2, 8, 1),
            system_sgpr_workgroup_id_z: bits(rsrc2, 9, 1),
            system_sgpr_workgroup_info: bits(rsrc2, 10, 1),
            system_vgpr_workitem_id: bits(rsrc2, 11, 2),
            user_sgpr_count: bits(rsrc2, 1, if self.is_gfx125x() { 6 } else { 5 }),
            user_sgpr_kernarg_preload_length: preloaded
                .as_ref()
                .map(|dwords| dwords.end - dwords.start),
            user_sgpr_kernarg_preload_offset: preloaded.map(|dwords| dwords.start),
            user_sgprs: Vec::new(),
        }
    }

    /// The decoded fields, the raw registers, and what each user SGPR holds.
    pub fn facts(&self) -> [Fact; 2] {
        let title = match self.kernel_code {
            Some(_) => "amd_kernel_code_t",
            None => "Kernel descriptor",
        };
        [
            Fact::group(title, self.field_facts()),
            Fact::group("User SGPRs", self.user_sgpr_facts()),
        ]
    }

    fn field_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        if let Ok(serde_json::Value::Object(fields)) = serde_json::to_value(self.decoded()) {
            for (key, value) in fields {
                if let Some(number) = value.as_u64() {
                    facts.push(Fact {
                        meaning: meaning(&key, number).map(String::from),
                        ..Fact::new(key, number)
                    });
                }
            }
        }
        let register_count = if self.kernel_code.is_some() { 2 } else { 3 };
        for (number, value) in (1..=register_count).zip(self.rsrc) {
            let label = format!("compute_pgm_rsrc{number}");
            facts.push(Fact {
                meaning: Some(REGISTER_MEANING.into()),
                ..Fact::new(label, format_args!("{value:#010x}"))
            });
        }
        facts
    }

    fn user_sgpr_facts(&self) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (name, registers) in self.user_sgprs().values() {
            facts.push(Fact::new(sgprs(&registers), name));
        }
        if let Some(preload) = self.user_sgprs().preloaded() {
            let bytes = format!(
                "kernarg bytes {} to {}",
                preload.first_byte(),
                preload.last_byte()
            );
            facts.push(Fact::new(sgprs(&preload.registers), bytes));
        }
        facts
    }
}
