//! Qt's `.qsb` files: the unpacked size, and a zlib stream of one shader in several languages. The
//! search finds its SPIR-V and its DirectX code.

use std::io::Read;

use flate2::bufread::ZlibDecoder;

use super::{Child, Children, Container};
use crate::bytes::unpack::{Codec, Packing};
use crate::bytes::{Region, Result};
use crate::model::StepKind;

const SIZE_BYTES: usize = 4;

pub const CONTAINER: Container = Container {
    name: "a Qt shader pack without SPIR-V or DirectX code",
    matches: |head, _| head.get(SIZE_BYTES..).is_some_and(starts_a_pack),
    children,
};

/// The file has no magic number. Its content starts with a version and a stage, which are small.
fn starts_a_pack(stream: &[u8]) -> bool {
    let mut start = [0; 8];
    stream
        .first_chunk()
        .is_some_and(|&first| Codec::Zlib.may_start(first))
        && ZlibDecoder::new(stream).read_exact(&mut start).is_ok()
        && matches!(start, [0, 0, 0, 1..32, 0, 0, 0, 0..16])
}

fn children(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let size = u32::from_be_bytes(data.array(0)?);
    let packing = Packing::new(Codec::Zlib, Some(size.into()));
    let stream = data.tail(SIZE_BYTES as u64);
    out.push(Child::new(StepKind::Stream, "qsb", stream).packed(packing));
    Ok(())
}
