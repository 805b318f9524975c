//! Archives and compressed files: ar, tar, gzip, zstd, xz, LZMA and bzip2.

use object::read::archive::ArchiveFile;

use super::{Child, Children, Container, HEAD_SIZE};
use crate::bytes::unpack::{Codec, Packing};
use crate::bytes::{Error, Region, Result};
use crate::model::{Step, StepKind};

const TAR_MAGIC_BYTES: std::ops::Range<usize> = 257..263;

pub const AR: Container = Container {
    name: "an empty static library",
    matches: |head, _| {
        head.starts_with(&object::archive::MAGIC) || head.starts_with(&object::archive::THIN_MAGIC)
    },
    children: |data, out| each_ar_member(data, out, push_member),
};

pub const TAR: Container = Container {
    name: "a tar archive with no files",
    matches: |head, _| matches!(head.get(TAR_MAGIC_BYTES), Some(b"ustar\0" | b"ustar ")),
    children: tar_members,
};

pub const COMPRESSED: Container = Container {
    name: "a compressed file",
    matches: |head, _| codec_of(head).is_some(),
    children: stream,
};

/// The codecs that have a file format of their own.
fn codec_of(head: &[u8]) -> Option<Codec> {
    // LZMA has no magic number. Tools write its usual properties, a window, and no size.
    if let [0x5d, 0, 0, _, _, rest @ ..] = head
        && rest.starts_with(&[0xff; 8])
    {
        return Some(Codec::Lzma);
    }
    let start = *head.first_chunk()?;
    [Codec::Gzip, Codec::Zstd, Codec::Xz, Codec::Bzip2]
        .into_iter()
        .find(|codec| codec.may_start(start))
}

fn stream(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let codec = codec_of(data.clipped(0, HEAD_SIZE).all()?)
        .ok_or_else(|| data.damaged(0, "it is not compressed"))?;
    out.push(Child::new(StepKind::Stream, codec.name(), data).packed(Packing::new(codec, None)));
    Ok(())
}

/// Calls `visit` with each member's name, the archive, and the member's offset and size.
pub fn each_ar_member(
    data: Region<'_>,
    out: &mut dyn Children,
    visit: fn(&str, Region<'_>, u64, u64, &mut dyn Children),
) -> Result<()> {
    let archive = ArchiveFile::parse(data)?;
    let mut end = 0;
    for member in archive.members() {
        let member = member.map_err(|error| data.damaged(end, error))?;
        let name = String::from_utf8_lossy(member.name());
        if archive.is_thin() {
            let message = format_args!(
                "a thin archive holds only the paths of its members, such as {name}: open those"
            );
            out.warn(Vec::new(), Error::unsupported(message));
            break;
        }
        let (offset, size) = member.file_range();
        end = offset.saturating_add(size);
        visit(&name, data, offset, size, out);
    }
    Ok(())
}

fn tar_members(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let mut archive = tar::Archive::new(data.stream());
    let mut end = 0;
    for entry in archive.entries_with_seek()? {
        let entry = entry.map_err(|error| Error::from(error).at(data.start() + end))?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let offset = entry.raw_file_position();
        let size = entry.size();
        let kind = entry.header().entry_type();
        end = offset.saturating_add(size).min(data.size());
        if kind.is_gnu_sparse() {
            let step = Step::new(StepKind::Member, name, data.clipped(offset, 0));
            out.warn(
                vec![step],
                Error::unsupported("passed over a sparse file: unpack it with tar first"),
            );
        } else if kind.is_file() || kind.is_contiguous() {
            push_member(&name, data, offset, size, out);
        }
    }
    Ok(())
}

pub fn push_member(
    name: &str,
    archive: Region<'_>,
    offset: u64,
    size: u64,
    out: &mut dyn Children,
) {
    push_part(StepKind::Member, name, archive, offset, size, out);
}

/// A part that is cut short is reported, and read as far as it goes.
pub fn push_part(
    kind: StepKind,
    name: &str,
    archive: Region<'_>,
    offset: u64,
    size: u64,
    out: &mut dyn Children,
) {
    let member = Child::new(kind, name, archive.clipped(offset, size));
    if let Err(error) = archive.slice(offset, size) {
        out.error(member.path.clone(), error);
    }
    out.push(member);
}
