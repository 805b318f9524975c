//! One layout packed into a URL fragment, so that a colleague sees it with no file and no server.
//!
//! The text is `VERSION.DATA`. In version 1, DATA is MessagePack with named fields, then zlib, then
//! URL-safe base64.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::answers::layout::ByteMap;
use crate::bytes::{Error, Result, limits};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedLayout {
    pub title: String,
    pub note: Option<String>,
    pub predicted: bool,
    pub map: ByteMap,
    /// The user's dump, if they asked for a link with it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dump: Option<SharedBytes>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedBytes {
    pub bytes: ByteBuf,
    /// Where the dump starts, as it was typed.
    pub start: String,
}

impl SharedLayout {
    pub fn to_link(&self) -> Result<String> {
        let bytes = rmp_serde::to_vec_named(self).map_err(Error::unsupported)?;
        limits::LINK_BYTES.check(bytes.len() as u64)?;
        let mut packer = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
        packer.write_all(&bytes)?;
        let data = URL_SAFE_NO_PAD.encode(packer.finish()?);
        Ok(format!("{VERSION}.{data}"))
    }

    pub fn from_link(text: &str) -> Result<Self> {
        // Mail programs wrap long lines, and take the end of a sentence into a link.
        let text: String = text.split_whitespace().collect();
        let parts = text
            .trim_end_matches(['.', ',', ')', '>', '='])
            .split_once('.');
        let (version, data) = parts.ok_or_else(|| broken_link("it has no version"))?;
        let version: u32 = version
            .parse()
            .map_err(|_| broken_link("it has no version"))?;
        if version != VERSION {
            return Err(Error::unsupported(format_args!(
                "the link has version {version}, and this kernscope reads version {VERSION}: \
                 open it in a newer one"
            )));
        }
        let packed = URL_SAFE_NO_PAD.decode(data).map_err(broken_link)?;
        let mut bytes = Vec::new();
        let decoder = flate2::bufread::ZlibDecoder::new(&packed[..]);
        let mut unpacker = decoder.take(limits::LINK_BYTES.most + 1);
        std::io::copy(&mut unpacker, &mut bytes).map_err(broken_link)?;
        Self::from_bytes(&bytes)
    }

    /// From the MessagePack inside a link.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        limits::LINK_BYTES.check(bytes.len() as u64)?;
        let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
        reader.set_max_depth(limits::METADATA_DEPTH.most as usize);
        let layout = Self::deserialize(&mut reader).map_err(broken_link)?;
        if layout.map.is_consistent() {
            Ok(layout)
        } else {
            Err(broken_link("its layout contradicts itself"))
        }
    }
}

fn broken_link(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format_args!(
        "the link is cut short or was changed ({cause})"
    ))
}
