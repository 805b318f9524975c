//! NVIDIA's fatbins: the cubins, PTX, Tile IR and link-time IR of one source file.

use super::finder::{Finder, SearchBudget};
use super::series::{Parts, Series};
use super::{Child, Container, Expect, Hint};
use crate::bytes::unpack::{Codec, Packing};
use crate::bytes::{Error, Reader, Region, Result, limits};
use crate::model::{Format, StepKind};

pub const MAGIC: &[u8] = b"\x50\xed\x55\xba";
const HEADER_SIZE: u64 = 16;
/// The part of an entry's header that all entries have.
const ENTRY_HEADER_SIZE: u64 = 64;
/// Bytes 1 to 3 of every entry: the high byte of its kind, then its version.
const ENTRY_MARK: &[u8] = b"\x00\x01\x01";

const ENTRY_ALIGNMENT: u64 = 8;
const PLAUSIBLE_SM: std::ops::Range<u32> = 10..10_000;

const KIND_PTX: u16 = 1;
const KIND_CUBIN: u16 = 2;
const KIND_LTO_IR: u16 = 8;
const KIND_TILE_IR: u16 = 128;
/// `nvcc --concat` compresses several entries together, and lists their headers in this one's.
const KIND_CONCATENATED: u16 = 0x100;
const INNER_COUNT_OFFSET: u64 = 64;
const INNER_HEADERS_OFFSET: u64 = 72;

const FLAG_LZ4: u64 = 0x2000;
const FLAG_ZSTD: u64 = 0x8000;
const FLAG_EXACT_TARGET: u64 = 0x10_0000;
const FLAG_FAMILY_TARGET: u64 = 0x20_0000;

pub const SERIES: Series = Series {
    noun: "fatbin",
    magics: &[MAGIC],
    read,
};

pub const CONTAINER: Container = Container {
    name: "a fatbin with no entries",
    matches: |head, _| SERIES.starts(head),
    children: |data, out| SERIES.list(data, out),
};

fn read(data: Region<'_>, budget: &SearchBudget, parts: &mut Parts) -> Result<u64> {
    let mut header = data.slice(0, HEADER_SIZE)?.reader()?.ahead(4)?;
    let version = header.u16()?;
    let header_size = u64::from(header.u16()?);
    let size = header.u64()?;
    if version != 1 || header_size < HEADER_SIZE {
        let message =
            format_args!("a fatbin of version {version} with a header of {header_size} bytes");
        return Err(Error::unsupported(message).at(data.start()));
    }
    let entries = data.clipped(header_size, size);
    let mut finder = Finder::new(entries, vec![ENTRY_MARK], budget);
    let mut offset = 0;
    while offset < entries.size() {
        budget.spend(ENTRY_HEADER_SIZE)?;
        if entries.array::<4>(offset).is_ok_and(|start| start == MAGIC) {
            return Err(data.damaged(8, "the fatbin's size reaches into the next fatbin"));
        }
        offset = match FatbinEntry::parse(entries.tail(offset)) {
            Ok(entry) if entry.kind == KIND_CONCATENATED => {
                match entry.concatenated(entries.tail(offset), budget) {
                    Ok(more) => parts.append(more),
                    Err(error) => parts.errors.push((Vec::new(), error)),
                }
                offset + entry.size
            }
            Ok(entry) => {
                entry.add_to(parts, |child| child);
                offset + entry.size
            }
            Err(error) => {
                let next = next_entry(entries, &mut finder, offset)?;
                if next.is_none() && entries.size() < size {
                    break;
                }
                parts.errors.push((Vec::new(), error));
                next.unwrap_or(entries.size())
            }
        };
    }
    data.slice(0, header_size.saturating_add(size))
        .map(Region::size)
}

/// Finds the first valid entry after the one at offset `damaged`.
fn next_entry(entries: Region<'_>, finder: &mut Finder<'_>, damaged: u64) -> Result<Option<u64>> {
    while let Some(mark) = finder.next(damaged + 2)? {
        let start = mark.offset - 1;
        if start % ENTRY_ALIGNMENT == 0
            && FatbinEntry::parse(entries.tail(start)).is_ok_and(|entry| entry.format().is_some())
        {
            return Ok(Some(start));
        }
    }
    Ok(None)
}

/// An inner header does not state its size. Options and a file name can follow it, so the next one
/// is known by its mark and its target.
fn next_inner_header(headers: Region<'_>, mut place: u64, budget: &SearchBudget) -> Result<u64> {
    loop {
        budget.spend(ENTRY_ALIGNMENT)?;
        let bytes: [u8; ENTRY_HEADER_SIZE as usize] = headers.array(place)?;
        let header = Reader::new(&bytes, headers.start() + place);
        let has_mark = bytes.get(1..4) == Some(ENTRY_MARK);
        if has_mark && PLAUSIBLE_SM.contains(&header.ahead(28)?.u32()?) {
            return Ok(place);
        }
        place += ENTRY_ALIGNMENT;
    }
}

struct FatbinEntry<'a> {
    kind: u16,
    sm: u32,
    flags: u64,
    unpacked_size: u64,
    is_compressed: bool,
    payload: Region<'a>,
    /// With header and padding.
    size: u64,
}

impl<'a> FatbinEntry<'a> {
    fn parse(data: Region<'a>) -> Result<Self> {
        let bytes: [u8; ENTRY_HEADER_SIZE as usize] = data.array(0)?;
        let header = Reader::new(&bytes, data.start());
        let header_size = u64::from(header.ahead(4)?.u32()?);
        let padded_size = header.ahead(8)?.u64()?;
        let compressed_size = u64::from(header.ahead(16)?.u32()?);
        let sm = header.ahead(28)?.u32()?;
        let kind = header.ahead(0)?.u16()?;
        if header_size < ENTRY_HEADER_SIZE
            || compressed_size > padded_size
            || !(PLAUSIBLE_SM.contains(&sm) || kind == KIND_CONCATENATED)
        {
            return Err(data.damaged(0, "a fatbin entry's header is invalid"));
        }
        let padded = data
            .slice(header_size, padded_size)
            .map_err(|error| error.context(format_args!("sm_{sm}")))?;
        Ok(Self {
            kind,
            sm,
            flags: header.ahead(40)?.u64()?,
            unpacked_size: header.ahead(56)?.u64()?,
            is_compressed: compressed_size > 0,
            payload: if compressed_size > 0 {
                padded.clipped(0, compressed_size)
            } else {
                padded
            },
            size: header_size + padded_size,
        })
    }

    /// The entries inside this one, whose header starts `data`.
    fn concatenated(&self, data: Region<'_>, budget: &SearchBudget) -> Result<Parts> {
        let count = u32::from_le_bytes(data.array(INNER_COUNT_OFFSET)?);
        limits::BUNDLE_ENTRIES.check(count.into())?;
        let headers = data.clipped(0, self.payload.start() - data.start());
        let codec = self.codec().filter(|_| self.is_compressed);
        let start = if codec.is_some() {
            0
        } else {
            self.payload.start()
        };
        let mut parts = Parts::default();
        let mut place = INNER_HEADERS_OFFSET;
        for _ in 0..count {
            place = next_inner_header(headers, place, budget)?;
            let header = headers.slice(place, ENTRY_HEADER_SIZE)?.reader()?;
            place += ENTRY_HEADER_SIZE;
            let inner = FatbinEntry {
                kind: header.ahead(0)?.u16()?,
                sm: header.ahead(28)?.u32()?,
                flags: header.ahead(40)?.u64()?,
                is_compressed: false,
                ..*self
            };
            let offset = start + u64::from(header.ahead(4)?.u32()?);
            let size = header.ahead(8)?.u64()?;
            inner.add_to(&mut parts, |child| child.moved_to(offset, size));
        }
        if let Some(codec) = codec.filter(|_| !parts.children.is_empty()) {
            let stated: u64 = parts
                .children
                .iter()
                .map(|child| child.size)
                .fold(0, u64::saturating_add);
            if stated > self.unpacked_size {
                return Err(data.damaged(0, "the concatenated entries overlap"));
            }
            let whole = Child {
                parts: std::mem::take(&mut parts.children),
                ..Child::new(StepKind::Entry, "concatenated", self.payload)
            };
            parts
                .children
                .push(whole.packed(Packing::new(codec, Some(self.unpacked_size))));
        }
        Ok(parts)
    }

    fn format(&self) -> Option<Format> {
        match self.kind {
            KIND_PTX => Some(Format::Ptx),
            KIND_CUBIN => Some(Format::Cubin),
            KIND_LTO_IR => Some(Format::Bitcode),
            KIND_TILE_IR => Some(Format::TileIr),
            _ => None,
        }
    }

    fn target(&self) -> String {
        let suffix = if self.flags & FLAG_EXACT_TARGET != 0 {
            "a"
        } else if self.flags & FLAG_FAMILY_TARGET != 0 {
            "f"
        } else {
            ""
        };
        format!("sm_{}{suffix}", self.sm)
    }

    fn codec(&self) -> Option<Codec> {
        if self.flags & FLAG_LZ4 != 0 {
            Some(Codec::Lz4)
        } else if self.flags & FLAG_ZSTD != 0 {
            Some(Codec::Zstd)
        } else {
            None
        }
    }

    /// Adds the entry as a child, or the reason why it cannot be read. `place` can move the child
    /// away from the entry's own payload.
    fn add_to(&self, parts: &mut Parts, place: impl FnOnce(Child) -> Child) {
        let target = self.target();
        let name = match self.kind {
            KIND_PTX => format!("{target} PTX"),
            KIND_LTO_IR => format!("{target} LTO IR"),
            KIND_TILE_IR => format!("{target} Tile IR"),
            _ => target.clone(),
        };
        let hint = Hint {
            target: Some(target.into()),
            ..Hint::default()
        };
        let child = Child::new(StepKind::Entry, name, self.payload).hinted(hint);
        let Some(format) = self.format() else {
            let message = format_args!(
                "passed over a fatbin entry of the unknown kind {}",
                self.kind
            );
            parts
                .warnings
                .push((child.path, Error::unsupported(message)));
            return;
        };
        let child = place(child).expecting(Expect::Format(format));
        // Link-time IR is scrambled, and is listed as it is stored.
        if format == Format::Bitcode || !self.is_compressed {
            parts.children.push(child);
        } else if let Some(codec) = self.codec() {
            let packing = Packing::new(codec, Some(self.unpacked_size));
            parts.children.push(child.packed(packing));
        } else {
            let message = format_args!(
                "the entry is compressed in an unknown way (flags {:#x})",
                self.flags
            );
            parts.errors.push((child.path, Error::unsupported(message)));
        }
    }
}
