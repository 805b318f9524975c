//! RPM packages, and the cpio archives that they hold.

use std::io::Seek;

use super::archive::push_member;
use super::{Child, Children, Container, Expect};
use crate::bytes::{Error, Region, Result};

const LEAD_SIZE: u64 = 96;
const HEADER_MAGIC: [u8; 3] = *b"\x8e\xad\xe8";
/// The size of a header's start, and of each entry of its index.
const RECORD_SIZE: u64 = 16;
const SIGNATURE_ALIGNMENT: u64 = 8;

const FILE_TYPE_MASK: u32 = 0o170_000;
const REGULAR_FILE: u32 = 0o100_000;
/// No cpio header is longer, with its name.
const LONGEST_CPIO_HEADER: u64 = 64 << 10;

pub const RPM: Container = Container {
    name: "an RPM package with no files",
    matches: |head, _| head.starts_with(b"\xed\xab\xee\xdb"),
    children: payload,
};

pub const CPIO: Container = Container {
    name: "a cpio archive with no files",
    matches: |head, _| cpio::NewcReader::new(head).is_ok(),
    children: cpio_members,
};

fn payload(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let signature_end = header_end(data, LEAD_SIZE)?;
    let start = header_end(data, signature_end.next_multiple_of(SIGNATURE_ALIGNMENT))?;
    let payload = data.tail(start);
    if !super::is_known(payload) {
        let message = "its payload is cut short or packed in an unknown way; try rpm2archive";
        return Err(Error::unsupported(message).at(payload.start()));
    }
    out.push(Child::unnamed(payload, Expect::Anything));
    Ok(())
}

fn header_end(data: Region<'_>, start: u64) -> Result<u64> {
    if data.array(start)? != HEADER_MAGIC {
        return Err(data.damaged(start, "no RPM header starts where it should"));
    }
    let entries = u32::from_be_bytes(data.array(start + 8)?);
    let value_bytes = u32::from_be_bytes(data.array(start + 12)?);
    Ok(start + RECORD_SIZE * (1 + u64::from(entries)) + u64::from(value_bytes))
}

fn cpio_members(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let mut start = 0;
    loop {
        let header = data.clipped(start, LONGEST_CPIO_HEADER).stream();
        let mut member = cpio::NewcReader::new(header)
            .map_err(|error| Error::from(error).at(data.start() + start.min(data.size())))?;
        let offset = start + member.offset()?;
        let entry = member.entry();
        if entry.is_trailer() {
            return Ok(());
        }
        let size = u64::from(entry.file_size());
        if entry.mode() & FILE_TYPE_MASK == REGULAR_FILE {
            push_member(entry.name(), data, offset, size, out);
        }
        start += member.skip()?.stream_position()?;
    }
}
