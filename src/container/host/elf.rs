//! ELF files for a CPU.

use std::ops::Range;

use object::elf::{
    EM_AARCH64, EM_PPC64, EM_X86_64, ET_CORE, ET_DYN, ET_EXEC, PT_INTERP, SHT_PROGBITS,
};

use super::{Host, Section, Symbol, salvage, search_whole, sycl};
use crate::bytes::elf::{self, Elf};
use crate::bytes::{Region, Result};
use crate::container::{Children, Container};

/// Data sections that hold only the toolchain's own tables.
const TABLES: &[&str] = &[
    ".debug",
    ".zdebug",
    ".eh_frame",
    ".gcc_except_table",
    ".got",
    ".comment",
];

/// The machine numbers that AMD's Catalyst driver gives its x86 builds.
const CATALYST_CPU: Range<u16> = 2001..3000;
const HOST_MACHINES: [u16; 3] = [EM_X86_64.0, EM_AARCH64.0, EM_PPC64.0];

pub const CONTAINER: Container = Container {
    name: "an ELF file of a kind that kernscope does not read",
    matches: |head, _| head.starts_with(elf::MAGIC),
    children,
};

fn children(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let elf = match Elf::parse(data) {
        Ok(elf) => elf,
        Err(damage) => return salvage(data, damage, out),
    };
    if let Some(what) = describe(&elf) {
        out.describe(what);
    }
    if elf.sections.len() <= 1 {
        return search_whole(data, out);
    }
    let sections = elf.sections.iter().map(section).collect();
    let mut host = Host::new(data, sections, || symbols(&elf));
    match sycl::listed_images(&elf) {
        Ok(images) => host.sycl_images = images,
        Err(error) if out.bookmark().is_none() => out.error(Vec::new(), error),
        Err(_) => {}
    }
    host.symbol_bytes = elf.symbol_bytes();
    host.list(out)
}

/// Where the CPU's own code seems to lie, by the segments that `head` lists. A linker that keeps
/// code apart from data starts the file with a segment that is not executable.
pub fn host_code(head: &[u8]) -> Option<Range<u64>> {
    let header = elf::Header::parse(head)?;
    if !HOST_MACHINES.contains(&header.machine) {
        return None;
    }
    let segments = header.segments(head.into()).ok()?.into_iter();
    let code = segments
        .filter(|segment| segment.kind == elf::PT_LOAD && segment.is_executable)
        .filter(|segment| segment.offset >= header.segment_table_end)
        .max_by_key(|segment| segment.file_size)?;
    Some(code.offset..code.offset.checked_add(code.file_size)?)
}

/// Whether the file's sections confirm that nothing in this range would ever be read.
pub fn holds_only_host_code(data: Region<'_>, range: &Range<u64>) -> bool {
    let Ok(elf) = Elf::parse(data) else {
        return false;
    };
    let end_of = |own: &elf::Section<'_>| own.offset.saturating_add(own.size);
    let inside: Vec<_> = elf
        .sections
        .iter()
        .filter(|own| own.kind != elf::SHT_NOBITS && own.size > 0)
        .filter(|own| own.offset < range.end && range.start < end_of(own))
        .collect();
    let is_code = |own: &&elf::Section<'_>| {
        own.flags & elf::SHF_EXECINSTR != 0
            && own.kind == SHT_PROGBITS.0
            && section(own).reader().is_none()
    };
    !inside.is_empty() && inside.iter().all(is_code)
}

fn describe(elf: &Elf<'_>) -> Option<&'static str> {
    let has_loader = || {
        elf.segments()
            .is_ok_and(|all| all.iter().any(|segment| segment.kind == PT_INTERP.0))
    };
    match elf.header.kind {
        _ if CATALYST_CPU.contains(&elf.header.machine) => {
            Some("a Catalyst OpenCL binary for the CPU, without GPU code")
        }
        elf::ET_REL => Some("a host object file"),
        kind if kind == ET_EXEC.0 || (kind == ET_DYN.0 && has_loader()) => Some("a host program"),
        kind if kind == ET_DYN.0 => Some("a host library"),
        kind if kind == ET_CORE.0 => Some("a core dump"),
        _ => None,
    }
}

fn section<'a>(section: &elf::Section<'a>) -> Section<'a> {
    let is_table = TABLES.iter().any(|name| section.name.starts_with(name));
    Section {
        name: section.name.clone(),
        range: (section.kind != elf::SHT_NOBITS).then_some((section.offset, section.size)),
        is_data: section.kind == SHT_PROGBITS.0
            && section.flags & elf::SHF_EXECINSTR == 0
            && !is_table,
    }
}

/// A damaged symbol table costs only the labels.
fn symbols<'a>(elf: &Elf<'a>) -> Vec<Symbol<'a>> {
    let variable = |symbol: elf::Symbol<'a>| {
        let (section, offset) = elf
            .place_of(&symbol)
            .filter(|(section, _)| section.kind != elf::SHT_NOBITS)?;
        let offset = offset.checked_add(section.offset)?;
        // Assemblers and `ld -b binary` give no type; `$d` only marks where data starts.
        let is_named = symbol
            .name
            .first()
            .is_some_and(|first| !b"\0$".contains(first));
        (is_named && symbol.kind <= elf::STT_OBJECT).then_some(Symbol {
            offset,
            size: symbol.size,
            name: symbol.name,
        })
    };
    elf.symbols()
        .unwrap_or_default()
        .into_iter()
        .filter_map(variable)
        .collect()
}
