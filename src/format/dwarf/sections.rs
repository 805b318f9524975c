//! The DWARF sections of an ELF file: unpacked and, in an object file, relocated.

use std::borrow::Cow;

use gimli::RunTimeEndian;
use object::elf as abi;

use crate::bytes::elf::{self, Elf, Symbol};
use crate::bytes::unpack::{Codec, Packing};
use crate::bytes::{Error, Reader, Region, Result, limits};

/// A smaller compressed section may unpack to as much as one of this size.
const SMALL_SECTION: u64 = 16 << 10;
const R_AMDGPU_ABS64: u32 = 3;
const R_AMDGPU_ABS32: u32 = 6;
const ELFCOMPRESS_ZLIB: u32 = 1;
const ELFCOMPRESS_ZSTD: u32 = 2;

/// The types of a machine's relocations that store a symbol's value.
struct AbsoluteRelocations {
    of_32_bits: u32,
    of_64_bits: u32,
}

impl AbsoluteRelocations {
    fn of_machine(machine: u16) -> Option<Self> {
        let (of_32_bits, of_64_bits) = if machine == abi::EM_AMDGPU.0 {
            (R_AMDGPU_ABS32, R_AMDGPU_ABS64)
        } else if machine == abi::EM_X86_64.0 {
            (abi::R_X86_64_32.0, abi::R_X86_64_64.0)
        } else if machine == abi::EM_AARCH64.0 {
            (abi::R_AARCH64_ABS32.0, abi::R_AARCH64_ABS64.0)
        } else {
            return None;
        };
        Some(Self {
            of_32_bits,
            of_64_bits,
        })
    }
}

/// The sections that names and types are read from.
pub struct Sections<'a> {
    pub(super) info: Cow<'a, [u8]>,
    pub(super) abbreviations: Cow<'a, [u8]>,
    pub(super) strings: Cow<'a, [u8]>,
    pub(super) string_offsets: Cow<'a, [u8]>,
    pub(super) line_strings: Cow<'a, [u8]>,
}

/// Every GPU is little-endian, as are the hosts whose structs are compared with a GPU's.
pub(super) const BYTE_ORDER: RunTimeEndian = RunTimeEndian::Little;

impl<'a> Sections<'a> {
    /// Without its relocations, an object file's names would all be the first one.
    pub fn can_relocate(elf: &Elf<'_>) -> bool {
        let needs_it = elf.header.kind == elf::ET_REL && elf.section(".rela.debug_info").is_some();
        !needs_it || AbsoluteRelocations::of_machine(elf.header.machine).is_some()
    }

    /// `None` for a file without DWARF.
    pub fn load(elf: &Elf<'a>) -> Result<Option<Self>> {
        if elf.section(".debug_info").is_none() {
            return Ok(None);
        }
        if elf.header.endian != object::Endianness::Little {
            return Err(Error::unsupported("it is big-endian"));
        }
        let symbols = if elf.header.kind == elf::ET_REL {
            elf.symbols()?
        } else {
            Vec::new()
        };
        let load = |name: &str| section(elf, &symbols, name).map_err(|error| error.context(name));
        Ok(Some(Self {
            info: load(".debug_info")?,
            abbreviations: load(".debug_abbrev")?,
            strings: load(".debug_str")?,
            string_offsets: load(".debug_str_offsets")?,
            line_strings: load(".debug_line_str")?,
        }))
    }
}

fn section<'a>(elf: &Elf<'a>, symbols: &[Symbol<'_>], name: &str) -> Result<Cow<'a, [u8]>> {
    // Sections in groups hold type units, which are not read.
    let is_wanted =
        |section: &elf::Section<'_>| section.name == name && section.flags & abi::SHF_GROUP.0 == 0;
    let Some((index, section)) = elf
        .sections
        .iter()
        .enumerate()
        .find(|(_, section)| is_wanted(section))
    else {
        return Ok(Cow::default());
    };
    let content = elf.content(section)?;
    let is_compressed = section.flags & abi::SHF_COMPRESSED.0 != 0;
    let mut bytes = if is_compressed {
        unpack(content, elf.header.is_64)?.into()
    } else {
        Cow::from(content.all()?)
    };
    let relocates_it =
        |table: &&elf::Section<'_>| table.kind == elf::SHT_RELA && table.info as usize == index;
    if elf.header.kind == elf::ET_REL
        && let Some(table) = elf.sections.iter().find(relocates_it)
    {
        relocate(elf, table, symbols, bytes.to_mut())?;
    }
    Ok(bytes)
}

fn unpack(content: Region<'_>, is_64: bool) -> Result<Vec<u8>> {
    let header_size = if is_64 { 24 } else { 12 };
    let mut header = Reader::new(content.bytes(0, header_size)?, content.start());
    let codec = match header.u32()? {
        ELFCOMPRESS_ZLIB => Codec::Zlib,
        ELFCOMPRESS_ZSTD => Codec::Zstd,
        other => {
            return Err(Error::unsupported(format_args!(
                "compression {other} is not known"
            )));
        }
    };
    let size = if is_64 {
        header.ahead(4)?.u64()?
    } else {
        header.u32()?.into()
    };
    let mut claim = |size| limits::STREAM_RATIO.check(size / content.size().max(SMALL_SECTION));
    let unpacked = Packing::new(codec, Some(size)).unpack(content.tail(header_size), &mut claim)?;
    Ok(unpacked.bytes().to_vec())
}

fn relocate(
    elf: &Elf<'_>,
    table: &elf::Section<'_>,
    symbols: &[Symbol<'_>],
    bytes: &mut [u8],
) -> Result<()> {
    let absolute = AbsoluteRelocations::of_machine(elf.header.machine);
    for relocation in elf.relocations(table)? {
        let size = match &absolute {
            Some(absolute) if relocation.kind == absolute.of_32_bits => 4,
            Some(absolute) if relocation.kind == absolute.of_64_bits => 8,
            _ => continue,
        };
        let place = usize::try_from(relocation.offset)
            .ok()
            .and_then(|start| bytes.get_mut(start..)?.get_mut(..size));
        let (Some(place), Some(symbol)) = (place, symbols.get(relocation.symbol)) else {
            let message = "a relocation has no such place or symbol";
            return Err(elf.data.damaged(table.offset, message));
        };
        let value = symbol
            .value
            .wrapping_add_signed(relocation.addend.unwrap_or(0));
        for (byte, new) in place.iter_mut().zip(value.to_le_bytes()) {
            *byte = new;
        }
    }
    Ok(())
}
