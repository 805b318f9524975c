//! CPU programs, libraries and objects: the sections that compilers fill with GPU code, and a
//! search of the others.

pub mod elf;
mod listing;
mod sycl;
pub mod windows;

use std::borrow::Cow;
use std::cell::LazyCell;

use self::SectionReader::{Fatbins, Whole};
use self::SectionUse::{LinkerInputs, OffloadPackages, Runtime};
use super::finder::SearchBudget;
use super::search::search;
use super::series::Series;
use super::stretch::{Position, Stretch};
use super::{Children, Nested, bundle, intel, kpack, package};
use crate::bytes::{Error, Region, Result, text_until_nul};
use crate::text::shortened;

#[derive(Clone, Copy)]
enum SectionReader {
    /// It needs few of the section's bytes, and so lists all of it at once.
    Whole(fn(&Host<'_>, &Section<'_>, &mut Nested<'_>) -> Result<()>),
    Fatbins {
        are_linked: bool,
    },
    Search,
}

/// What the GPU code in a section is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionUse {
    /// The compiler's start-up code registers it with the runtime.
    Runtime,
    /// The same, with the builds of one source in a package each.
    OffloadPackages,
    /// The inputs of NVIDIA's device linker.
    LinkerInputs,
    /// The program's own data.
    Data,
    /// It is a section of one of Intel's binaries, and not of a host.
    InsideGpuBinary,
}

/// By the start of the name, since a PE image cuts names to 8 bytes. The first that fits is taken.
const GPU_SECTIONS: &[(&str, SectionUse, SectionReader)] = &[
    (".hip_fat", Runtime, Whole(hip_bundles)),
    (KPACK_REFERENCES[0], Runtime, Whole(kpack_reference)),
    (KPACK_REFERENCES[1], Runtime, Whole(kpack_reference)),
    (".llvm.of", OffloadPackages, Whole(offload_packages)),
    (LINKED_FATBINS, Runtime, Fatbins { are_linked: true }),
    ("__nv_rel", LinkerInputs, Fatbins { are_linked: false }),
    (sycl::SECTION, Runtime, Whole(sycl::images)),
    (bundle::MAGIC, Runtime, Whole(bare_entry)),
];
const INTEL_SECTIONS: [&str; 3] = [".spv", "SPIRV Object", "Intel(R) OpenCL Device Binary"];

pub fn section_use(name: &str) -> SectionUse {
    if INTEL_SECTIONS.contains(&name) || name.starts_with(intel::OPENMP_SECTION) {
        return SectionUse::InsideGpuBinary;
    }
    let known = GPU_SECTIONS
        .iter()
        .find(|(start, ..)| name.starts_with(start));
    known.map_or(SectionUse::Data, |&(_, section_use, _)| section_use)
}

const LINKED_FATBINS: &str = ".nv_fatb";
/// In ELF, and in PE.
const KPACK_REFERENCES: [&str; 2] = [".rocm_kp", ".kpackrf"];
const HIP_RECORDS: &str = ".hipFatB";
const BITCODE_MAGIC: [u8; 4] = *b"BC\xc0\xde";

pub struct Host<'a> {
    pub data: Region<'a>,
    pub sections: Vec<Section<'a>>,
    sycl_images: Vec<sycl::Image>,
    budget: SearchBudget,
    /// The size of the tables that `symbols` reads.
    symbol_bytes: u64,
    symbols: LazyCell<Vec<Symbol<'a>>, Box<dyn FnOnce() -> Vec<Symbol<'a>> + 'a>>,
}

pub struct Section<'a> {
    pub name: Cow<'a, str>,
    /// The offset in the host file, and the size. `None` if the file has no bytes for it.
    pub range: Option<(u64, u64)>,
    /// Whether it holds the program's data, and not its code or tables.
    pub is_data: bool,
}

impl Section<'_> {
    /// `None` unless compilers put GPU code in a section of this name.
    fn reader(&self) -> Option<SectionReader> {
        let (_, _, reader) = GPU_SECTIONS
            .iter()
            .find(|(name, ..)| self.name.starts_with(name))?;
        Some(*reader)
    }
}

/// A variable of the host program.
struct Symbol<'a> {
    /// Counts from the start of the host file.
    offset: u64,
    /// 0 if not recorded.
    size: u64,
    /// Ends at a NUL, if it has one.
    name: &'a [u8],
}

impl<'a> Host<'a> {
    /// `symbols` is called only once something is found.
    fn new(
        data: Region<'a>,
        sections: Vec<Section<'a>>,
        symbols: impl FnOnce() -> Vec<Symbol<'a>> + 'a,
    ) -> Self {
        let sorted = move || {
            let mut symbols = symbols();
            symbols.sort_by_key(|symbol| (symbol.offset, symbol.size));
            symbols
        };
        Self {
            data,
            sections,
            sycl_images: Vec::new(),
            budget: SearchBudget::new(data),
            symbol_bytes: 0,
            symbols: LazyCell::new(Box::new(sorted)),
        }
    }

    /// As much of the section as the file has. It reports what is missing.
    pub fn content(&self, section: &Section<'_>, out: &mut dyn Children) -> Region<'a> {
        let (offset, size) = section.range.unwrap_or_default();
        if section.range.is_none() {
            out.describe(
                "a separate debug file: the GPU code is in the file that it was split from",
            );
        } else if let Err(error) = self.data.slice(offset, size) {
            out.error(Vec::new(), error);
        }
        self.data.clipped(offset, size)
    }

    pub fn search(&self, data: Region<'_>, out: &mut dyn Children) -> Result<()> {
        self.search_stretch(data, Stretch::WHOLE, out)?;
        Ok(())
    }

    /// Searches a part of the host, and labels what it finds by the host's symbols.
    fn search_stretch(
        &self,
        data: Region<'_>,
        stretch: Stretch,
        out: &mut dyn Children,
    ) -> Result<Position> {
        let label = |offset| self.label(offset - self.data.start());
        search(data, stretch, &self.budget, &label, out)
    }

    fn series(&self, series: &Series, section: &Section<'_>, out: &mut dyn Children) -> Result<()> {
        let content = self.content(section, out);
        series.list_stretch(content, Stretch::WHOLE, &self.budget, out)?;
        Ok(())
    }

    fn has_section(&self, name_start: &str) -> bool {
        self.sections
            .iter()
            .any(|section| section.name.starts_with(name_start))
    }

    fn label(&self, offset: u64) -> Option<String> {
        let after = self
            .symbols
            .partition_point(|symbol| symbol.offset <= offset);
        let symbol = self.symbols.get(after.checked_sub(1)?)?;
        let name = shortened(&text_until_nul(symbol.name));
        match offset - symbol.offset {
            0 => Some(name),
            inside => (inside < symbol.size).then(|| format!("{name}+{inside:#x}")),
        }
    }
}

fn hip_bundles(host: &Host<'_>, section: &Section<'_>, out: &mut Nested<'_>) -> Result<()> {
    // What a split library keeps of this section is of no use.
    if KPACK_REFERENCES.iter().any(|name| host.has_section(name)) {
        return Ok(());
    }
    host.series(&bundle::SERIES, section, out)
}

fn kpack_reference(host: &Host<'_>, section: &Section<'_>, out: &mut Nested<'_>) -> Result<()> {
    if section.range.is_some() {
        let is_records = |section: &&Section<'_>| section.name.starts_with(HIP_RECORDS);
        let range = host
            .sections
            .iter()
            .find(is_records)
            .and_then(|section| section.range);
        let records = range.map(|(offset, size)| host.data.clipped(offset, size));
        kpack::refer(host.content(section, out), records, out);
    }
    Ok(())
}

fn offload_packages(host: &Host<'_>, section: &Section<'_>, out: &mut Nested<'_>) -> Result<()> {
    host.series(&package::SERIES, section, out)
}

/// In an object file, a section named after a bundle's entry is that entry. A linker joins such
/// sections.
fn bare_entry(host: &Host<'_>, section: &Section<'_>, out: &mut Nested<'_>) -> Result<()> {
    let content = host.content(section, out);
    match bundle::entry(section.name.trim_start_matches(bundle::MAGIC), content) {
        Some(entry) if entry.hint.target.is_some() || content.array(0) == Ok(BITCODE_MAGIC) => {
            out.push(entry)
        }
        Some(_) => host.search(content, out)?,
        None => {}
    }
    Ok(())
}

/// Reports why a host's sections cannot be listed, and looks for what is still whole.
fn salvage(data: Region<'_>, damage: Error, out: &mut dyn Children) -> Result<()> {
    out.error(Vec::new(), damage);
    search_whole(data, out)
}

pub fn search_whole(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let budget = SearchBudget::new(data);
    search(data, Stretch::WHOLE, &budget, &|_| None, out)?;
    Ok(())
}
