//! Text files as editors and shells save them.

use std::borrow::Cow;

/// UTF-8, or what a byte-order mark says. The flag tells whether invalid bytes were replaced.
pub fn decode_text(bytes: &[u8]) -> (Cow<'_, str>, bool) {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    (text, is_lossy)
}
