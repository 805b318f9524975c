//! Intel's wrappers: the OpenCL ELF, a zebin that holds its own SPIR-V, OpenMP's wrapper of SPIR-V,
//! and ocloc's fat binary.

use super::archive::{each_ar_member, push_part};
use super::{Child, Children, Container, Expect, Nested};
use crate::bytes::elf::{self, Elf};
use crate::bytes::{Region, Result};
use crate::format::zebin::is_zebin;
use crate::model::{Format, Step, StepKind};

const OPENCL_TYPES: std::ops::RangeInclusive<u16> = 0xff01..=0xff04;
const SHT_LLVM_BINARY: u32 = 0xff00_0003;
const SHT_DEVICE_BINARY: u32 = 0xff00_0005;
const SHT_SPIRV: u32 = 0xff00_0009;
/// The start of the name of each section in which OpenMP's wrapper holds SPIR-V.
pub const OPENMP_SECTION: &str = "__openmp_offload_spirv_";
const PADDING: &str = "pad_";

pub const OPENCL_ELF: Container = Container {
    name: "an OpenCL ELF file with neither device code nor SPIR-V",
    matches: |head, _| {
        elf::Header::parse(head)
            .is_some_and(|header| header.machine == 0 && OPENCL_TYPES.contains(&header.kind))
    },
    children: |data, out| {
        push_sections(
            &Elf::parse(data)?,
            |section| [SHT_LLVM_BINARY, SHT_DEVICE_BINARY, SHT_SPIRV].contains(&section.kind),
            out,
        )
    },
};

pub const ZEBIN: Container = Container {
    name: "a zebin",
    matches: |head, _| is_zebin(head),
    children: zebin_parts,
};

pub const FAT_BINARY: Container = Container {
    name: "an ocloc fat binary with no members",
    matches: |head, _| {
        head.strip_prefix(&object::archive::MAGIC)
            .is_some_and(is_fat_member)
    },
    children: fat_members,
};

/// A static library starts with its symbol table, or with the name of an object file.
fn is_fat_member(header: &[u8]) -> bool {
    let name = header.split(|&byte| byte == b'/').next();
    let name = String::from_utf8_lossy(name.unwrap_or_default());
    let names_device =
        (name.starts_with("32.") || name.starts_with("64.")) && !name.ends_with(".o");
    names_device || is_padding(&name) || name == "generic_ir"
}

fn is_padding(name: &str) -> bool {
    name.strip_prefix(PADDING)
        .is_some_and(|number| number.parse::<u32>().is_ok())
}

fn fat_members(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let mut out = Nested::new(out, vec![Step::new(StepKind::Bundle, "fat binary", data)]);
    each_ar_member(data, &mut out, |name, archive, offset, size, out| {
        if !is_padding(name) {
            push_part(StepKind::Entry, name, archive, offset, size, out);
        }
    })
}

fn zebin_parts(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let elf = Elf::parse(data);
    // OpenMP's wrapper has a zebin's header, but no machine code.
    let is_openmp = |section: &elf::Section<'_>| section.name.starts_with(OPENMP_SECTION);
    if let Ok(elf) = &elf
        && elf.sections.iter().any(is_openmp)
    {
        return push_sections(elf, is_openmp, out);
    }
    out.push(Child::unnamed(data, Expect::Format(Format::Zebin)));
    match elf {
        Ok(elf) => push_sections(&elf, |section| section.kind == SHT_SPIRV, out),
        // The zebin's reader reports a damaged section table.
        Err(_) => Ok(()),
    }
}

fn push_sections(
    elf: &Elf<'_>,
    holds_code: impl Fn(&elf::Section<'_>) -> bool,
    out: &mut dyn Children,
) -> Result<()> {
    let is_wanted = |section: &&elf::Section<'_>| holds_code(section) && section.size > 0;
    for section in elf.sections.iter().filter(is_wanted) {
        push_part(
            StepKind::Section,
            &section.name,
            elf.data,
            section.offset,
            section.size,
            out,
        );
    }
    Ok(())
}
