//! GPU code that other data holds as plain bytes, at any alignment.

use spirv::Op;

use super::finder::{Effort, Finder};
use super::{Child, Children, Hint, bundle, fatbin, package};
use crate::bytes::elf::{self, Elf};
use crate::bytes::{Region, Result, refit};
use crate::format::patchtokens;
use crate::model::StepKind;

/// The size of what starts the data, or `None` if the magic is there by chance. It spends what it examines.
type Measure = fn(Region<'_>, &Effort) -> Option<u64>;

const SPIRV_MAGIC: &[u8] = &spirv::MAGIC_NUMBER.to_le_bytes();
const SPIRV_HEADER_SIZE: u64 = 20;

const SIGNATURES: &[(&[u8], Measure)] = &[
    (SPIRV_MAGIC, spirv_size),
    (elf::MAGIC, elf_size),
    (patchtokens::MAGIC, |data, effort| patchtokens::measure(data, &|| effort.spend(64))),
    (fatbin::MAGIC, |data, effort| fatbin::SERIES.measure(data, effort)),
    (bundle::MAGIC.as_bytes(), |data, effort| bundle::SERIES.measure(data, effort)),
    (bundle::COMPRESSED_MAGIC, |data, effort| bundle::SERIES.measure(data, effort)),
    (package::MAGIC, |data, effort| package::SERIES.measure(data, effort)),
];

/// `label` names what lies at an offset of the whole data.
pub fn search(
    data: Region<'_>,
    effort: &Effort,
    label: &dyn Fn(u64) -> Option<String>,
    out: &mut dyn Children,
) -> Result<()> {
    let mut finder = Finder::new(data, SIGNATURES.iter().map(|(magic, _)| *magic).collect(), effort);
    let mut from = 0;
    while let Some((offset, index)) = finder.next(from)? {
        let size = SIGNATURES.get(index).and_then(|(_, measure)| data.tail(offset).scoped(|at| measure(at, effort)));
        if let Some(size) = size {
            let found = data.clipped(offset, size);
            let hint = Hint { label: label(found.start()), ..Hint::default() };
            out.push(Child::new(StepKind::Embedded, format!("at {:#x}", found.start()), found).hinted(hint));
            from = offset + size;
        }
    }
    // A candidate that was given up for lack of effort must not pass for a false one.
    effort.spend(0)
}

fn elf_size(data: Region<'_>, effort: &Effort) -> Option<u64> {
    let header = elf::Header::parse(&data.array::<64>(0).ok()?)?;
    if header.table_end > data.size() || !super::is_gpu_code(data) {
        return None;
    }
    // A false start with so good a header is rare, and its tables may have covered all the data.
    let size = elf_extent(data);
    effort.spend(if size.is_some() { 0 } else { data.size() / 16 }).ok().and(size)
}

fn elf_extent(data: Region<'_>) -> Option<u64> {
    let elf = Elf::parse_unnamed(data).ok()?;
    let (header, segments) = (elf.header, elf.segments().ok()?);
    // What starts before the tables ends before them, whatever size a section of shared memory states.
    let tables_end = header.table_end.max(header.segment_table_end);
    let sections = elf.sections.iter().filter(|section| section.kind != elf::SHT_NOBITS);
    let sections = sections.filter(|section| section.offset >= header.table_end).map(|it| (it.offset, it.size));
    let ranges = sections.chain(segments.iter().map(|segment| (segment.offset, segment.file_size)));
    let end = ranges.map(|(offset, size)| offset.saturating_add(size)).fold(tables_end, u64::max);
    (end <= data.size()).then_some(end)
}

/// A module records no length. It ends with its last function, or with the extended instructions after that.
fn spirv_size(data: Region<'_>, effort: &Effort) -> Option<u64> {
    let mut words = Words { data, start: 0, window: Vec::new() };
    let version = u32::from_le_bytes(data.array(4).ok()?);
    let [schema, first] = [16, SPIRV_HEADER_SIZE].map(|offset| data.array(offset).ok().map(u32::from_le_bytes));
    if version & 0xffff_00ff != 0x0001_0000 || schema? != 0 || first? != 2 << 16 | Op::Capability as u32 {
        return None;
    }
    let (mut offset, mut end, mut is_after_function) = (SPIRV_HEADER_SIZE, None, false);
    while let Some(word) = words.at(offset).filter(|&word| word != spirv::MAGIC_NUMBER) {
        let (count, is) = (u64::from(word >> 16), |op: Op| word & 0xffff == op as u32);
        let is_extended = (is(Op::ExtInst) || is(Op::ExtInstWithForwardRefsKHR)) && count >= 5;
        let continues = !is_after_function || is_extended || is(Op::Function) || is(Op::Line) || is(Op::NoLine);
        if count == 0 || !continues || offset + 4 * count > data.size() {
            break;
        }
        offset += 4 * count;
        is_after_function = is(Op::FunctionEnd) || (is_after_function && !is(Op::Function));
        if is(Op::FunctionEnd) || (is_after_function && is_extended) {
            end = Some(offset);
        }
    }
    effort.spend(offset).ok().and(end)
}

/// Reads words at rising offsets, a window at a time.
struct Words<'a> {
    data: Region<'a>,
    start: u64,
    window: Vec<u8>,
}

impl Words<'_> {
    const WINDOW_SIZE: u64 = 4096;

    #[inline(always)]
    fn at(&mut self, offset: u64) -> Option<u32> {
        if offset + 4 > self.start + self.window.len() as u64 {
            let part = self.data.clipped(offset, Self::WINDOW_SIZE);
            refit(&mut self.window, part.size());
            part.copy_to(0, &mut self.window).ok()?;
            self.start = offset;
        }
        Some(u32::from_le_bytes(*self.window.get((offset - self.start) as usize..)?.first_chunk()?))
    }
}
