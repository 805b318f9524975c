//! One kernel of a cubin, from its records.

use rustc_hash::FxHashMap;

use super::records::{self, InfoRecord, Parameter, records};
use super::sections::OwnedSections;
use super::spills::SpillRecords;
use crate::bytes::elf::{Elf, Section};
use crate::bytes::{Error, Result};
use crate::model::{AddressSpace, Arg, ArgKind, Kernel, Payload, Remark, Resources, Slot};

/// The stack size of a kernel that recurses.
const UNKNOWN_STACK: u64 = u32::MAX as u64;
/// The offset of a texture, surface or sampler reference, which takes no bytes.
const NO_OFFSET: u64 = 0xffff;

/// The values that the module's `.nv.info` gives for functions, by symbol index and attribute.
pub type Usage = FxHashMap<(usize, u8), u64>;

/// The attributes of those records.
pub const USAGE: [u8; 4] = [
    records::REGCOUNT,
    records::MIN_STACK_SIZE,
    records::FRAME_SIZE,
    records::MAX_STACK_SIZE,
];

pub fn read_usage(elf: &Elf<'_>, info: &Section<'_>, usage: &mut Usage) -> Result<()> {
    for record in records(elf.content(info)?)? {
        let InfoRecord {
            attribute,
            mut data,
            ..
        } = record?;
        if USAGE.contains(&attribute) {
            let symbol = data.u32()? as usize;
            let value = data.u32()?.into();
            usage.insert((symbol, attribute), value);
        }
    }
    Ok(())
}

pub struct Function<'a> {
    pub symbol: usize,
    pub code: &'a Section<'a>,
    pub code_index: usize,
    pub sections: OwnedSections<'a>,
}

impl Function<'_> {
    fn resources(&self, usage: &Usage) -> Resources {
        let used = |attribute| usage.get(&(self.symbol, attribute)).copied();
        let stack = used(records::MIN_STACK_SIZE);
        // Older cubins and other assemblers keep these counts in the code section's header.
        let header_registers = Some(u64::from(self.code.info >> 24)).filter(|&count| count > 0);
        let header_barriers = self.code.flags >> 20 & 0x7f;
        Resources {
            registers: used(records::REGCOUNT).or(header_registers),
            barriers: Some(header_barriers),
            shared_bytes: Some(self.sections.shared_bytes),
            scratch_bytes: stack.filter(|&size| size != UNKNOWN_STACK),
            dynamic_stack: (stack == Some(UNKNOWN_STACK)).then_some(true),
            ..Resources::default()
        }
    }

    /// The kernel, without its name.
    pub fn kernel(&self, elf: &Elf<'_>, usage: &Usage) -> Result<Kernel> {
        let mut kernel = Kernel {
            code_size: Some(self.code.size),
            resources: self.resources(usage),
            ..Kernel::default()
        };

        let info = self
            .sections
            .info
            .ok_or_else(|| Error::damaged("it has no .nv.info section"))?;
        let mut parameters = Vec::new();
        let mut base = None;
        let mut size = None;
        let mut spills = SpillRecords::default();
        for record in records(elf.content(info)?)? {
            let record = record?;
            match record.attribute {
                records::KPARAM_INFO | records::KPARAM_INFO_V2 => {
                    parameters.push(record.parameter()?)
                }
                records::PARAM_CBANK => {
                    let bank = record.parameter_bank()?;
                    base = Some(bank.base);
                    size = Some(bank.size);
                }
                records::CBANK_PARAM_SIZE => size = size.or(Some(record.value()?)),
                records::MAX_THREADS => {
                    let threads = record.extent()?.into_iter().fold(1, u64::saturating_mul);
                    kernel.max_workgroup_size = Some(threads);
                }
                records::REQNTID => kernel.required_workgroup_size = Some(record.extent()?),
                records::CTA_PER_CLUSTER => kernel.cluster_size = Some(record.extent()?),
                records::MAX_CLUSTER_RANK => kernel.max_cluster_size = Some(record.value()?),
                records::NUM_BARRIERS => kernel.resources.barriers = Some(record.value()?),
                _ => spills.note(record),
            }
        }
        spills.count(elf, self.code, &mut kernel.resources);
        add_parameters(&mut kernel, parameters, base, size)
            .map_err(|error| error.at(elf.data.start() + info.offset))?;
        Ok(kernel)
    }
}

fn add_parameters(
    kernel: &mut Kernel,
    mut list: Vec<Parameter>,
    base: Option<u64>,
    size: Option<u64>,
) -> Result<()> {
    list.sort_by_key(|parameter| parameter.ordinal);
    for (index, parameter) in list.iter().enumerate() {
        if usize::from(parameter.ordinal) != index {
            return Err(Error::damaged(format_args!(
                "its parameters' numbers have a gap or a repeat at {index}"
            )));
        }
    }
    kernel.args = list.iter().map(arg).collect();
    let mut slots = Vec::with_capacity(list.len());
    for (index, parameter) in list.iter().enumerate() {
        if parameter.offset != NO_OFFSET {
            slots.push(Slot {
                offset: parameter.offset,
                size: parameter.size,
                arg: Some(index),
                ..Slot::default()
            });
        }
    }
    slots.sort_by_key(|slot| slot.offset);
    let end = slots.iter().map(|slot| slot.offset + slot.size).max();
    if let (Some(end), Some(size)) = (end, size)
        && end > size
    {
        let text =
            format!("The parameters end at byte {end}, past the {size} bytes recorded for them.");
        kernel.remarks.push(Remark::disagreement(text));
    }
    kernel.payload = size.or(end).map(|size| Payload {
        size,
        base,
        slots,
        ..Payload::default()
    });
    Ok(())
}

fn arg(parameter: &Parameter) -> Arg {
    let (kind, address_space) = match parameter.space {
        1 => (Some(ArgKind::Pointer), Some(AddressSpace::Private)),
        2 => (Some(ArgKind::Pointer), Some(AddressSpace::Local)),
        3 => (Some(ArgKind::Pointer), Some(AddressSpace::Constant)),
        4 => (Some(ArgKind::Pointer), Some(AddressSpace::Global)),
        5 => (Some(ArgKind::Pointer), Some(AddressSpace::Generic)),
        6 | 7 => (Some(ArgKind::Image), None),
        8 => (Some(ArgKind::Sampler), None),
        // Without a space, the parameter may be a value or a pointer.
        _ => (None, None),
    };
    let size = (parameter.offset != NO_OFFSET).then_some(parameter.size);
    Arg {
        kind,
        address_space,
        size,
        pointee_align: address_space.and(parameter.pointee_align),
        ..Arg::default()
    }
}
