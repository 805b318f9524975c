//! Zip archives, which Python wheels are too.

use zip::ZipArchive;

use super::finder::SearchBudget;
use super::{Child, Children, Container, Expect};
use crate::bytes::unpack::{Codec, Packing};
use crate::bytes::{Error, Region, Result};
use crate::model::{Step, StepKind};

const LOCAL_MAGIC: [u8; 4] = *b"PK\x03\x04";
const LOCAL_HEADER_SIZE: u64 = 30;
const FLAG_ENCRYPTED: u16 = 1;
const FLAG_SIZES_FOLLOW: u16 = 8;
/// The data descriptor after a member has an optional magic, and 32-bit or 64-bit sizes.
const DATA_DESCRIPTOR_SIZES: [u64; 4] = [12, 16, 20, 24];

// Compression methods.
const STORED: u16 = 0;
const DEFLATE: u16 = 8;
const DEFLATE64: u16 = 9;
const BZIP2: u16 = 12;
const LZMA: u16 = 14;
const ZSTD: u16 = 93;
const XZ: u16 = 95;

const END_MAGIC: &[u8] = b"PK\x05\x06";
/// The record at an archive's end, without its comment. Its last two bytes are the comment's
/// length.
const END_SIZE: usize = 22;
/// A self-extracting archive with a longer comment is not recognised.
const LONGEST_COMMENT: u64 = 1024;
/// What a CI run may save beside a report.
const TEXT_ENDINGS: [&str; 6] = [".json", ".json.gz", ".txt", ".log", ".md", ".csv"];

pub const CONTAINER: Container = Container {
    name: "a zip archive with no files",
    matches: |head, _| head.starts_with(&LOCAL_MAGIC) || head.starts_with(END_MAGIC),
    children,
};

/// A program or script with a zip archive at its end.
pub const SELF_EXTRACTING: Container = Container {
    name: "a self-extracting zip archive with no files",
    matches: |_, data| program_size(data).is_some(),
    children: |data, out| {
        let program = data.clipped(0, program_size(data).unwrap_or(0));
        out.push(Child::unnamed(program, Expect::Anything));
        children(data, out)
    },
};

/// Where the first member starts, if the data ends exactly as a zip archive does.
fn program_size(data: Region<'_>) -> Option<u64> {
    let tail_start = data
        .size()
        .saturating_sub(END_SIZE as u64 + LONGEST_COMMENT);
    let tail = data.tail(tail_start).all().ok()?;
    let end = tail.get(memchr::memmem::rfind(tail, END_MAGIC)?..)?;
    let (record, comment) = end.split_at_checked(END_SIZE)?;
    if usize::from(u16::from_le_bytes(*record.last_chunk()?)) != comment.len() {
        return None;
    }
    let directory = ZipArchive::new(data.stream()).ok()?.metadata();
    let entries = (0..directory.len()).filter_map(|index| directory.entry(index).ok());
    entries.map(|entry| entry.header_start()).min()
}

fn children(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let directory = match ZipArchive::new(data.stream()) {
        Ok(archive) => archive.metadata(),
        Err(error) => {
            let message = format_args!(
                "the zip directory is missing or invalid, as in a cut download ({error})"
            );
            out.error(Vec::new(), data.damaged(data.size(), message));
            // The error above stands for whatever ends this walk.
            salvage(data, out).ok();
            return Ok(());
        }
    };
    // Beside its binary, a report would count the kernels a second time.
    let mut entries = (0..directory.len()).filter_map(|index| directory.entry(index).ok());
    let is_text = |name: &[u8]| {
        TEXT_ENDINGS
            .iter()
            .any(|ending| name.ends_with(ending.as_bytes()))
    };
    let expect = if entries.all(|entry| entry.is_dir() || is_text(entry.name_raw())) {
        Expect::Input
    } else {
        Expect::Anything
    };
    for index in 0..directory.len() {
        let entry = directory.entry(index).map_err(Error::damaged)?;
        if entry.is_dir() || entry.is_symlink() {
            continue;
        }
        let name = entry
            .name()
            .unwrap_or_else(|_| String::from_utf8_lossy(entry.name_raw()))
            .into_owned();
        match ZipMember::at(data, entry.header_start()) {
            Ok(local) => {
                let member = ZipMember {
                    name,
                    stored_size: entry.compressed_size(),
                    size: Some(entry.size()),
                    crc32: Some(entry.crc32()),
                    ..local
                };
                member.push(data, expect, out);
            }
            Err(error) => {
                let place = data.clipped(entry.header_start(), 0);
                out.error(vec![Step::new(StepKind::Member, name, place)], error);
            }
        }
    }
    Ok(())
}

/// Follows the members' own headers, up to the first that is not whole.
fn salvage(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let budget = SearchBudget::new(data);
    let mut offset = 0;
    loop {
        let mut member = ZipMember::at(data, offset)?;
        let content = data.tail(member.offset);
        let sizes_follow = member.flags & FLAG_SIZES_FOLLOW != 0;
        if sizes_follow || member.stored_size == u64::from(u32::MAX) {
            member.stored_size = Codec::Deflate
                .first_stream(content, &|bytes| budget.spend(bytes))?
                .size();
            member.size = None;
            member.crc32 = None;
        }
        offset = member.offset + content.slice(0, member.stored_size)?.size();
        if sizes_follow {
            let skipped = DATA_DESCRIPTOR_SIZES
                .into_iter()
                .find(|size| data.array(offset + size) == Ok(LOCAL_MAGIC));
            offset += skipped.unwrap_or(0);
        }
        if !member.name.ends_with('/') {
            member.push(data, Expect::Anything, out);
        }
    }
}

struct ZipMember {
    name: String,
    flags: u16,
    method: u16,
    /// Where the content starts in the archive.
    offset: u64,
    stored_size: u64,
    size: Option<u64>,
    crc32: Option<u32>,
}

impl ZipMember {
    /// Reads the local header. The central directory has the more reliable name and sizes.
    fn at(archive: Region<'_>, offset: u64) -> Result<Self> {
        archive.scoped(|archive| {
            let mut header = archive.slice(offset, LOCAL_HEADER_SIZE)?.reader()?;
            if header.array()? != LOCAL_MAGIC {
                return Err(
                    archive.damaged(offset, "no zip member starts where the directory says")
                );
            }
            let _version = header.u16()?;
            let flags = header.u16()?;
            let method = header.u16()?;
            let _time = header.u32()?;
            let crc32 = Some(header.u32()?);
            let stored_size = u64::from(header.u32()?);
            let size = Some(u64::from(header.u32()?));
            let name_size = u64::from(header.u16()?);
            let extra_size = u64::from(header.u16()?);
            let name = archive.bytes(offset + LOCAL_HEADER_SIZE, name_size)?;
            let name = String::from_utf8_lossy(name).into_owned();
            let offset = offset + LOCAL_HEADER_SIZE + name_size + extra_size;
            Ok(Self {
                name,
                flags,
                method,
                offset,
                stored_size,
                size,
                crc32,
            })
        })
    }

    fn push(self, archive: Region<'_>, expect: Expect, out: &mut dyn Children) {
        let child = Child::new(
            StepKind::Member,
            self.name.as_str(),
            archive.clipped(self.offset, self.stored_size),
        )
        .expecting(expect);
        let packed = |codec| {
            child.clone().packed(Packing {
                codec,
                size: self.size,
                crc32: self.crc32,
            })
        };
        let passed_over = |why: &str| {
            Error::unsupported(format_args!("passed over: it is {why}; unpack it first"))
        };
        match self.method {
            _ if self.flags & FLAG_ENCRYPTED != 0 => out.warn(child.path, passed_over("encrypted")),
            STORED => {
                if let Err(error) = archive.slice(self.offset, self.stored_size) {
                    out.error(child.path.clone(), error);
                }
                out.push(child);
            }
            DEFLATE => out.push(packed(Codec::Deflate)),
            DEFLATE64 => out.push(packed(Codec::Deflate64)),
            BZIP2 => out.push(packed(Codec::Bzip2)),
            ZSTD => out.push(packed(Codec::Zstd)),
            XZ => out.push(packed(Codec::Xz)),
            LZMA => out.warn(child.path, passed_over("compressed with LZMA")),
            method => out.warn(
                child.path,
                passed_over(&format!("compressed with zip method {method}")),
            ),
        }
    }
}
