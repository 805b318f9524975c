//! Text files as editors and shells save them.
//!
//! The decoders of `encoding_rs` link the tables of every legacy encoding, a seventh of the page's size. So it only
//! names the encoding, and the standard library decodes.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// UTF-8, or what a byte-order mark says. The flag tells whether invalid bytes were replaced.
pub fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (encoding, mark_size) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = bytes.split_at(mark_size).1;
    if encoding == UTF_8 {
        return str::from_utf8(bytes).map_or_else(|_| (String::from_utf8_lossy(bytes), true), |it| (it.into(), false));
    }
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<_> = pairs.iter().map(|&pair| unit(pair, encoding)).chain(odd.iter().map(|_| LONE_UNIT)).collect();
    String::from_utf16(&units).map_or_else(|_| (String::from_utf16_lossy(&units).into(), true), |it| (it.into(), false))
}

/// Half of a surrogate pair, which is invalid where nothing follows.
const LONE_UNIT: u16 = 0xd800;
const PIECE_SIZE: u64 = 64 << 10;

fn unit(pair: [u8; 2], encoding: &'static Encoding) -> u16 {
    if encoding == UTF_16BE { u16::from_be_bytes(pair) } else { u16::from_le_bytes(pair) }
}

/// UTF-16 with a byte-order mark, read as UTF-8 a piece at a time.
pub struct Utf16Reader<R> {
    input: R,
    /// The mark, then the piece.
    stored: Vec<u8>,
    text: io::Cursor<String>,
}

impl<R: Read> Utf16Reader<R> {
    pub fn new(mut input: R) -> io::Result<Self> {
        let mut stored = vec![0; 2];
        input.read_exact(&mut stored)?;
        Ok(Self { input, stored, text: io::Cursor::default() })
    }

    fn decode_piece(&mut self) -> io::Result<()> {
        self.stored.truncate(2);
        self.input.by_ref().take(PIECE_SIZE).read_to_end(&mut self.stored)?;
        let last = self.stored.last_chunk().zip(Encoding::for_bom(&self.stored));
        if last.is_some_and(|(&pair, (encoding, _))| unit(pair, encoding) & 0xfc00 == LONE_UNIT) {
            self.input.by_ref().take(2).read_to_end(&mut self.stored)?;
        }
        self.text = io::Cursor::new(decode_text(&self.stored).0.into_owned());
        Ok(())
    }
}

impl<R: Read> Read for Utf16Reader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.decode_piece()?;
        }
        self.text.read(buffer)
    }
}
