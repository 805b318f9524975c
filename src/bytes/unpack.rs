//! Decompression, whole or as a stream.
//!
//! A size that a file states is checked before anything is allocated for it.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use serde::{Deserialize, Serialize};
use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder, StreamingDecoder};

use super::{Error, ErrorKind, Region, Result, limits};

const PIECE_SIZE: u64 = 1 << 20;
const FIRST_PIECE_SIZE: u64 = 64 << 10;
/// More than any real entry unpacks to. A buffer larger than this is not kept for reuse.
pub const LARGE_BYTES: u64 = 256 << 20;

/// Called with a number of bytes before they are held in memory. An error refuses them.
pub type Claim<'a> = &'a mut dyn FnMut(u64) -> Result<()>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Codec {
    /// One raw block. It needs a stated size.
    Lz4,
    Zstd,
    Zlib,
    Deflate,
    Deflate64,
    Gzip,
    Xz,
    /// The format before xz.
    Lzma,
    Bzip2,
    /// Text with a byte-order mark, which unpacks to UTF-8.
    Utf16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Packing {
    pub codec: Codec,
    /// The unpacked size, where the container states it.
    pub size: Option<u64>,
    pub crc32: Option<u32>,
}

thread_local! {
    static ZSTD: RefCell<FrameDecoder> = RefCell::new(zstd_decoder(limits::HELD_BYTES));
    /// A new state for each of many small members would leave the heap full of holes.
    static DEFLATE: RefCell<flate2::Decompress> = RefCell::new(flate2::Decompress::new(false));
    /// Fresh pages cost more than decompression does, so the last buffer is used again.
    static SPARE_BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static INPUT_BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lz4 => "LZ4",
            Self::Zstd => "zstd",
            Self::Zlib => "zlib",
            Self::Deflate => "deflate",
            Self::Deflate64 => "Deflate64",
            Self::Gzip => "gzip",
            Self::Xz => "xz",
            Self::Lzma => "LZMA",
            Self::Bzip2 => "bzip2",
            Self::Utf16 => "UTF-16",
        }
    }

    /// The inverse of [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        [
            Self::Lz4,
            Self::Zstd,
            Self::Zlib,
            Self::Deflate,
            Self::Deflate64,
            Self::Gzip,
            Self::Xz,
            Self::Lzma,
            Self::Bzip2,
            Self::Utf16,
        ]
        .into_iter()
        .find(|codec| codec.name() == name)
    }

    /// Whether a stream can start with these bytes.
    pub fn may_start(self, start: [u8; 4]) -> bool {
        match self {
            Self::Zstd => structured_zstd::decoding::is_frame(&start),
            Self::Zlib => {
                // RFC 1950: the method is 8 (deflate), and the two bytes are a multiple of 31.
                let [method, flags, ..] = start;
                method & 0xf == 8 && u16::from_be_bytes([method, flags]).is_multiple_of(31)
            }
            Self::Gzip => start.starts_with(b"\x1f\x8b\x08"),
            Self::Xz => start == *b"\xfd7zX",
            Self::Bzip2 => matches!(start, [b'B', b'Z', b'h', b'1'..=b'9']),
            Self::Lz4 | Self::Deflate | Self::Deflate64 | Self::Lzma | Self::Utf16 => true,
        }
    }

    /// Finds the zstd frame or deflate stream at the start of `data`, when nothing states its size.
    /// `spend` is called with the number of bytes examined, and an error from it ends the search.
    pub fn first_stream<'a>(
        self,
        data: Region<'a>,
        spend: &dyn Fn(u64) -> Result<()>,
    ) -> Result<Region<'a>> {
        let size = match self {
            Self::Zstd => zstd_frame_size(data, spend),
            _ => {
                let has_zlib_header = self == Self::Zlib;
                deflate_size(data, has_zlib_header, spend)
            }
        };
        let size = size.map_err(|error| {
            let error = error.context(format_args!("the {} data", self.name()));
            error.at(data.start())
        })?;
        data.slice(0, size)
    }

    /// The most bytes that one stored byte can stand for.
    fn best_ratio(self) -> u64 {
        match self {
            Self::Utf16 => 2,
            Self::Lz4 => 256,
            Self::Zstd | Self::Deflate64 | Self::Xz | Self::Lzma => 32_768,
            Self::Bzip2 => 2_000_000,
            Self::Zlib | Self::Deflate | Self::Gzip => 1_032,
        }
    }
}

/// Unpacked bytes. Dropping them frees their buffer for the next entry.
pub struct Unpacked {
    buffer: Vec<u8>,
    size: usize,
    /// Why a stream of unstated size ended early. The bytes before that point are sound.
    pub damage: Option<Error>,
}

impl Unpacked {
    pub fn bytes(&self) -> &[u8] {
        self.buffer.get(..self.size).unwrap_or_default()
    }
}

impl Drop for Unpacked {
    fn drop(&mut self) {
        SPARE_BUFFER.with_borrow_mut(|spare| {
            if self.buffer.len() > spare.len() && self.buffer.len() as u64 <= LARGE_BYTES {
                *spare = std::mem::take(&mut self.buffer);
            }
        });
    }
}

impl Packing {
    pub fn new(codec: Codec, size: Option<u64>) -> Self {
        Self {
            codec,
            size,
            crc32: None,
        }
    }

    /// Unpacks all of `stored` into memory.
    pub fn unpack(self, stored: Region<'_>, claim: Claim<'_>) -> Result<Unpacked> {
        match self.size {
            Some(size) => self
                .unpack_sized(stored, size, claim)
                .map_err(|error| self.with_context(error)),
            None => self.unpack_unsized(stored, claim),
        }
    }

    /// Unpacks `stored` piece by piece. The pieces given before an error are sound.
    pub fn stream(
        self,
        stored: Region<'_>,
        on_piece: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.stream_pieces(stored, on_piece)
            .map_err(|error| self.with_context(error))
    }

    fn unpack_sized(self, stored: Region<'_>, size: u64, claim: Claim<'_>) -> Result<Unpacked> {
        limits::HELD_BYTES.check(size)?;
        if size > stored.size().saturating_mul(self.codec.best_ratio()) {
            return Err(Error::damaged(format_args!(
                "{} bytes cannot unpack to the stated {size}",
                stored.size()
            )));
        }
        claim(size)?;
        let size = size as usize;
        let spare = SPARE_BUFFER.take();
        let buffer = if spare.len() >= size {
            spare
        } else {
            // Freed first, so that both buffers are never held at once.
            drop(spare);
            vec![0; size]
        };
        let mut unpacked = Unpacked {
            buffer,
            size,
            damage: None,
        };
        let (output, _) = unpacked.buffer.split_at_mut(size);
        let written = match self.codec {
            Codec::Lz4 => with_whole(stored, |input| {
                lz4_flex::block::decompress_into(input, output).map_err(Error::damaged)
            })?,
            Codec::Zstd => with_whole(stored, |input| {
                ZSTD.with_borrow_mut(|decoder| decoder.decode_all(input, output))
                    .map_err(Error::damaged)
            })?,
            Codec::Deflate => with_whole(stored, |input| inflate(input, output))?,
            Codec::Zlib
            | Codec::Deflate64
            | Codec::Gzip
            | Codec::Xz
            | Codec::Lzma
            | Codec::Bzip2
            | Codec::Utf16 => {
                let mut decoder = self.decoder(stored)?;
                decoder.read_exact(output)?;
                // One more byte is asked for, to notice data that is longer than stated.
                size + decoder.read(&mut [0])?
            }
        };
        self.check_size(written as u64)?;
        if self.crc32.is_some() {
            let mut crc = flate2::Crc::new();
            crc.update(output);
            self.check_crc(&crc)?;
        }
        Ok(unpacked)
    }

    fn unpack_unsized(self, stored: Region<'_>, claim: Claim<'_>) -> Result<Unpacked> {
        let mut buffer = Vec::new();
        let outcome = self.stream(stored, &mut |piece| {
            claim(piece.len() as u64)?;
            buffer.extend_from_slice(piece);
            Ok(())
        });
        let damage = match outcome {
            Ok(()) => None,
            Err(error) if error.kind() == ErrorKind::Damaged && !buffer.is_empty() => Some(error),
            Err(error) => return Err(error),
        };
        Ok(Unpacked {
            size: buffer.len(),
            buffer,
            damage,
        })
    }

    fn stream_pieces(
        self,
        stored: Region<'_>,
        on_piece: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let check_limits = |size: u64| {
            if size > limits::STREAM_RATIO_FROM.most {
                limits::STREAM_RATIO.check(size / stored.size().max(1))?;
            }
            limits::STREAM_UNPACKED.check(size)
        };
        check_limits(self.size.unwrap_or(0))?;
        // One more byte than stated is read, to notice data that is longer.
        let most_bytes = self.size.map_or(u64::MAX, |size| size + 1);
        let mut decoder = self.decoder(stored)?.take(most_bytes);
        let mut total = 0;
        let mut crc = flate2::Crc::new();
        let mut bytes = Vec::new();
        loop {
            // Small at first, so that a stream which is refused at once costs little.
            let piece_size = FIRST_PIECE_SIZE.max(total).min(PIECE_SIZE);
            bytes.clear();
            bytes.reserve(piece_size as usize);
            let outcome = decoder.by_ref().take(piece_size).read_to_end(&mut bytes);
            total += bytes.len() as u64;
            check_limits(total)?;
            if self.crc32.is_some() {
                crc.update(&bytes);
            }
            on_piece(&bytes)?;
            let bytes_read = outcome.map_err(stream_error)?;
            if bytes_read < piece_size as usize {
                self.check_size(total)?;
                return self.check_crc(&crc);
            }
        }
    }

    fn decoder<'a>(self, stored: Region<'a>) -> Result<Box<dyn Read + 'a>> {
        let capacity = stored.size().min(stored.best_read_size()) as usize;
        let input = BufReader::with_capacity(capacity, stored.stream());
        // An LZMA decoder's own state counts too, and takes far less than this margin.
        let most_kib = (limits::STREAM_WINDOW.most >> 10) as u32 + 1024;
        Ok(match self.codec {
            Codec::Lz4 => return Err(Error::damaged("the unpacked size is not stated")),
            Codec::Zstd => Box::new(StreamingDecoder::new_with_decoder(
                input,
                zstd_decoder(limits::STREAM_WINDOW),
            )),
            Codec::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(input)),
            Codec::Deflate => Box::new(flate2::bufread::DeflateDecoder::new(input)),
            Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Codec::Deflate64 => Box::new(deflate64::Deflate64Decoder::with_buffer(input)),
            Codec::Xz => Box::new(lzma_rust2::XzReader::new_mem_limit(input, true, most_kib)),
            Codec::Lzma => Box::new(
                lzma_rust2::LzmaReader::new_mem_limit(input, most_kib, None)
                    .map_err(stream_error)?,
            ),
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Codec::Utf16 => Box::new(DecodeReaderBytes::new(input)),
        })
    }

    fn check_size(self, found: u64) -> Result<()> {
        match self.size {
            Some(stated) if stated != found => Err(Error::damaged(format_args!(
                "it is not the stated {stated} bytes"
            ))),
            _ => Ok(()),
        }
    }

    fn check_crc(self, found: &flate2::Crc) -> Result<()> {
        match self.crc32 {
            Some(stated) if stated != found.sum() => {
                Err(Error::damaged("its checksum does not match"))
            }
            _ => Ok(()),
        }
    }

    fn with_context(self, error: Error) -> Error {
        error.context(format_args!("cannot unpack the {} data", self.codec.name()))
    }
}

fn with_whole<T>(stored: Region<'_>, decode: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    INPUT_BUFFER.with_borrow_mut(|buffer| {
        let outcome = stored.all_through(buffer).and_then(decode);
        if buffer.len() as u64 > LARGE_BYTES / 4 {
            *buffer = Vec::new();
        }
        outcome
    })
}

/// Gives the size of the content, or more than `output` holds if it does not fit.
fn inflate(input: &[u8], output: &mut [u8]) -> Result<usize> {
    DEFLATE.with_borrow_mut(|state| {
        state.reset(false);
        let status = state
            .decompress(input, output, flate2::FlushDecompress::Finish)
            .map_err(Error::damaged)?;
        let written = state.total_out() as usize;
        match status {
            flate2::Status::StreamEnd => Ok(written),
            _ if written == output.len() => Ok(written + 1),
            _ => Err(Error::damaged("it is cut short")),
        }
    })
}

/// Steps from one block's header to the next, so that a frame is never held whole.
/// The layout is that of RFC 8878, section 3.1.1.
fn zstd_frame_size(data: Region<'_>, spend: &dyn Fn(u64) -> Result<()>) -> Result<u64> {
    const CONTENT_CHECKSUM_FLAG: u8 = 1 << 2;
    const CHECKSUM_SIZE: u64 = 4;
    const BLOCK_HEADER_SIZE: u64 = 3;
    /// A block of this type stores one byte, whatever size it states.
    const RLE_BLOCK: u32 = 1;

    let start: [u8; 5] = data.array(0)?;
    let [.., frame_descriptor] = start;
    let header_size = structured_zstd::decoding::frame_header_size(&start);
    let mut size = header_size.map_err(Error::damaged)? as u64;
    loop {
        spend(BLOCK_HEADER_SIZE)?;
        let [low, middle, high] = data.array(size)?;
        let header = u32::from_le_bytes([low, middle, high, 0]);
        let is_last = header & 1 == 1;
        let block_type = (header >> 1) & 3;
        let stored_size = if block_type == RLE_BLOCK {
            1
        } else {
            header >> 3
        };
        size += BLOCK_HEADER_SIZE + u64::from(stored_size);
        if is_last {
            break;
        }
    }
    if frame_descriptor & CONTENT_CHECKSUM_FLAG != 0 {
        size += CHECKSUM_SIZE;
    }
    Ok(size)
}

/// A deflate stream does not state its size, so it is unpacked and the output thrown away.
fn deflate_size(
    data: Region<'_>,
    has_zlib_header: bool,
    spend: &dyn Fn(u64) -> Result<()>,
) -> Result<u64> {
    const OUTPUT_SIZE: usize = 32 << 10;
    /// Each round counts as at least this many bytes, however little input it takes.
    const COST_OF_A_ROUND: u64 = 256;

    let mut state = flate2::Decompress::new(has_zlib_header);
    let mut input = BufReader::new(data.stream());
    let mut output = vec![0; OUTPUT_SIZE];
    loop {
        let before = state.total_in();
        let status = state.decompress(
            input.fill_buf()?,
            &mut output,
            flate2::FlushDecompress::None,
        );
        let consumed = state.total_in() - before;
        input.consume(consumed as usize);
        spend(consumed + COST_OF_A_ROUND)?;
        match status.map_err(Error::damaged)? {
            flate2::Status::StreamEnd => return Ok(state.total_in()),
            flate2::Status::BufError => return Err(Error::damaged("cut short")),
            flate2::Status::Ok => {}
        }
    }
}

fn stream_error(error: std::io::Error) -> Error {
    match error.get_ref().and_then(|cause| cause.downcast_ref()) {
        Some(FrameDecoderError::WindowSizeTooBig { .. }) => limits::STREAM_WINDOW.exceeded(),
        _ if error.kind() == std::io::ErrorKind::OutOfMemory => limits::STREAM_WINDOW.exceeded(),
        _ if error.kind() == std::io::ErrorKind::UnexpectedEof => Error::damaged("it is cut short"),
        _ => error.into(),
    }
}

/// The caller chooses the largest window, because an offload bundle is one frame whose window is
/// its whole size.
fn zstd_decoder(window: limits::Limit) -> FrameDecoder {
    let mut decoder = FrameDecoder::new();
    decoder.set_content_checksum(ContentChecksum::Verify);
    // Both limits are within the decoder's range.
    decoder.set_max_window_size(window.most).ok();
    decoder
}
