//! The records of `.nv.info` and `.nv.compat` sections.

use crate::bytes::{Error, Reader, Region, Result};

pub const MAX_THREADS: u8 = 0x05;
pub const PARAM_CBANK: u8 = 0x0a;
pub const EXTERNS: u8 = 0x0f;
pub const REQNTID: u8 = 0x10;
pub const FRAME_SIZE: u8 = 0x11;
pub const MIN_STACK_SIZE: u8 = 0x12;
pub const KPARAM_INFO: u8 = 0x17;
pub const CBANK_PARAM_SIZE: u8 = 0x19;
pub const MAX_STACK_SIZE: u8 = 0x23;
pub const REGCOUNT: u8 = 0x2f;
pub const CUDA_API_VERSION: u8 = 0x37;
pub const CTA_PER_CLUSTER: u8 = 0x3d;
pub const MAX_CLUSTER_RANK: u8 = 0x3f;
pub const KPARAM_INFO_V2: u8 = 0x45;
pub const SYSCALL_OFFSETS: u8 = 0x46;
pub const NUM_BARRIERS: u8 = 0x4c;
pub const ANNOTATIONS: u8 = 0x55;

/// In `.nv.compat`, which has a numbering of its own.
pub const ACCELERATOR_TARGET: u8 = 9;

// How a record holds its value: not at all, as a byte, as 16 bits, or as data of a stated size.
const EIFMT_NVAL: u8 = 1;
const EIFMT_BVAL: u8 = 2;
const EIFMT_HVAL: u8 = 3;
const EIFMT_SVAL: u8 = 4;

#[derive(Clone, Copy)]
pub struct InfoRecord<'a> {
    pub attribute: u8,
    /// The value of a record that has no data.
    pub number: Option<u16>,
    pub data: Reader<'a>,
}

/// A parameter, from either of its two records.
pub struct Parameter {
    pub ordinal: u16,
    pub offset: u64,
    pub size: u64,
    pub space: u32,
    pub pointee_align: Option<u64>,
}

/// Where the parameters lie in bank 0.
pub struct ParameterBank {
    pub base: u64,
    pub size: u64,
}

/// The records of a section. The iterator ends after the first error.
pub fn records(section: Region<'_>) -> Result<impl Iterator<Item = Result<InfoRecord<'_>>>> {
    let mut rest = Some(section.reader()?);
    Ok(std::iter::from_fn(move || {
        let mut reader = rest.take().filter(|reader| !reader.is_empty())?;
        let record = InfoRecord::read(&mut reader);
        if record.is_ok() {
            rest = Some(reader);
        }
        Some(record)
    }))
}

impl<'a> InfoRecord<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let start = reader.offset();
        let format = reader.u8()?;
        let attribute = reader.u8()?;
        let value = reader.u16()?;
        let (number, size) = match format {
            EIFMT_NVAL => (None, 0),
            EIFMT_BVAL => (Some(value & 0xff), 0),
            EIFMT_HVAL => (Some(value), 0),
            EIFMT_SVAL => (None, value),
            _ => {
                let message = format_args!("a record has the unknown format {format}");
                return Err(Error::damaged(message).at(start));
            }
        };
        Ok(Self {
            attribute,
            number,
            data: reader.split(size.into())?,
        })
    }

    /// One number, whichever way it is stored.
    pub fn value(mut self) -> Result<u64> {
        match self.number {
            Some(number) => Ok(number.into()),
            None => self.data.u32().map(u64::from),
        }
    }

    /// The data as a list of 32-bit numbers.
    pub fn numbers(self) -> impl Iterator<Item = u32> + use<'a> {
        let (words, _) = self.data.rest().as_chunks();
        words.iter().copied().map(u32::from_le_bytes)
    }

    pub fn extent(mut self) -> Result<[u64; 3]> {
        Ok([self.data.u32()?, self.data.u32()?, self.data.u32()?].map(u64::from))
    }

    pub fn parameter_bank(self) -> Result<ParameterBank> {
        let mut data = self.data.ahead(4)?;
        Ok(ParameterBank {
            base: data.u16()?.into(),
            size: data.u16()?.into(),
        })
    }

    pub fn parameter(self) -> Result<Parameter> {
        let mut data = self.data.ahead(4)?;
        let ordinal = data.u16()?;
        let offset = data.u16()?.into();
        let word = data.u32()?;
        Ok(match self.attribute {
            KPARAM_INFO => Parameter {
                ordinal,
                offset,
                size: (word >> 18).into(),
                space: word >> 8 & 0xf,
                pointee_align: 1_u64.checked_shl(word & 0xff),
            },
            _ => Parameter {
                ordinal,
                offset,
                size: (word & 0xffff).into(),
                space: word >> 24 & 0xf,
                pointee_align: None,
            },
        })
    }
}
