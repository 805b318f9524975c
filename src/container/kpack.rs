//! ROCm's kpack archives, and the reference by which a library that was split names them.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{Child, Children, Container, Hint};
use crate::bytes::unpack::{Codec, Packing};
use crate::bytes::{Error, Region, Result, limits};
use crate::model::{Log, Step, StepKind};
use crate::text::{listed, shortened};

const VERSION: u32 = 1;
const ZSTD_SCHEME: &str = "zstd-per-kernel";
const PLAIN_SCHEME: &str = "none";
/// The count of the zstd frames and the size of each take this many bytes.
const NUMBER_SIZE: u64 = 4;
const RECORD_MAGIC: &[u8] = b"HIPK";
const RECORD_SIZE: usize = 24;
const RECORD_INDEX_BYTES: std::ops::Range<usize> = 16..20;
const MOST_NAMED_PATHS: usize = 3;

pub const CONTAINER: Container = Container {
    name: "a kpack archive with no code objects",
    matches: |head, _| head.starts_with(b"KPAK"),
    children,
};

/// The MessagePack map at the archive's end.
#[derive(Deserialize)]
struct Table {
    /// By key, and then by target.
    toc: BTreeMap<String, BTreeMap<String, Listed>>,
    compression_scheme: Option<String>,
    #[serde(default)]
    blobs: Vec<Span>,
    #[serde(default)]
    zstd_offset: u64,
}

#[derive(Deserialize)]
struct Listed {
    ordinal: usize,
    original_size: Option<u64>,
}

#[derive(Deserialize)]
struct Span {
    offset: u64,
    size: u64,
}

/// The content of a library's `.rocm_kpack_ref` section.
#[derive(Default, Deserialize)]
struct Reference {
    kernel_name: String,
    #[serde(default)]
    kpack_search_paths: Vec<String>,
}

fn children(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let version = u32::from_le_bytes(data.array(4)?);
    if version != VERSION {
        let message = format_args!("a kpack archive of version {version}");
        return Err(Error::unsupported(message).at(data.start()));
    }
    let table_offset = u64::from_le_bytes(data.array(8)?);
    let table: Table = decode(data.tail(table_offset))
        .map_err(|error| error.context("the kpack table, which a cut download loses"))?;
    let (spans, codec) = match table.compression_scheme.as_deref() {
        None | Some(PLAIN_SCHEME) => (table.blobs, None),
        Some(ZSTD_SCHEME) => (frames(data, table.zstd_offset)?, Some(Codec::Zstd)),
        Some(other) => {
            let message = format_args!("the kpack compression \"{}\"", shortened(other));
            return Err(Error::unsupported(message).at(data.start()));
        }
    };
    for (key, builds) in &table.toc {
        for (target, listed) in builds {
            let name = format!("{key} {target}");
            let stored = match spans.get(listed.ordinal) {
                Some(span) => data.slice(span.offset, span.size),
                None => Err(data.damaged(table_offset, "the archive has no such code object")),
            };
            match stored {
                Ok(stored) => {
                    let child = Child::new(StepKind::Entry, name, stored).hinted(Hint {
                        target: Some(shortened(target).into()),
                        kpack_key: Some(shortened(key)),
                        ..Hint::default()
                    });
                    out.push(match codec {
                        Some(codec) => child.packed(Packing::new(codec, listed.original_size)),
                        None => child,
                    });
                }
                Err(error) => {
                    let step = Step::new(StepKind::Entry, name, data.clipped(table_offset, 0));
                    out.error(vec![step], error);
                }
            }
        }
    }
    out.recorded(Log {
        kpack_keys: table.toc.keys().map(|key| shortened(key)).collect(),
        ..Log::default()
    });
    Ok(())
}

/// Where each zstd frame lies, by ordinal. A size that passes the end is left to its entry to
/// report.
fn frames(data: Region<'_>, start: u64) -> Result<Vec<Span>> {
    let count = u32::from_le_bytes(data.array(start)?);
    limits::MEMBERS.check(count.into())?;
    let mut spans = Vec::new();
    let mut end = start + NUMBER_SIZE;
    for _ in 0..count {
        let Ok(size) = data.array(end).map(u32::from_le_bytes) else {
            break;
        };
        let span = Span {
            offset: end + NUMBER_SIZE,
            size: size.into(),
        };
        end = span.offset + span.size;
        spans.push(span);
    }
    Ok(spans)
}

/// Says that a library's code lies in archives. If those are in the input too, nothing is missing.
pub fn refer(section: Region<'_>, records: Option<Region<'_>>, out: &mut dyn Children) {
    // A reference that cannot be read still shows that the code was moved.
    let reference: Reference = decode(section).unwrap_or_default();
    let paths = reference.kpack_search_paths.iter().take(MOST_NAMED_PATHS);
    let paths = paths.map(|path| shortened(&path.replace("@GFXARCH@", "*")));
    let files = match paths.collect_vec().as_slice() {
        [] => ".kpack files".into(),
        paths => listed(paths),
    };
    let warning = Error::unsupported(format_args!(
        "the GPU code was moved out to {files}, which ROCm installs apart from the library; open \
         those too"
    ));
    let sources = records.and_then(source_count);
    out.moved_to_kpack(shortened(&reference.kernel_name), sources, warning);
}

/// The library registers a record for each source file, which holds that file's index.
fn source_count(records: Region<'_>) -> Option<u64> {
    let (records, _) = records.all().ok()?.as_chunks::<RECORD_SIZE>();
    let split = records
        .iter()
        .filter(|record| record.starts_with(RECORD_MAGIC));
    let indices = split.map(|record| record.get(RECORD_INDEX_BYTES));
    Some(indices.unique().count() as u64)
}

fn decode<T: DeserializeOwned>(data: Region<'_>) -> Result<T> {
    limits::TEXT_BYTES.check(data.size())?;
    let mut reader = rmp_serde::Deserializer::from_read_ref(data.all()?);
    reader.set_max_depth(limits::METADATA_DEPTH.most as usize);
    T::deserialize(&mut reader).map_err(|error| data.damaged(0, error))
}
