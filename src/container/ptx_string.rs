//! PTX that a program keeps as a string, as OptiX and driver API programs do.

use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

use super::finder::SearchBudget;
use crate::bytes::Region;
use crate::format::{Context, ReadOptions};
use crate::model::Format;

pub const MAGIC: &[u8] = b".version ";
/// The comments before `.version` are looked for in this many bytes.
const LONGEST_OPENING: u64 = 4096;
const WINDOW_SIZE: u64 = 64 << 10;

/// The range of the PTX whose `.version` lies at `offset`. It starts no earlier than `earliest`.
/// Compilers hold fragments and format strings too, so only sound PTX with a kernel counts.
pub fn around(
    data: Region<'_>,
    earliest: u64,
    offset: u64,
    budget: &SearchBudget,
) -> Option<Range<u64>> {
    let [digit] = data.array(offset + MAGIC.len() as u64).ok()?;
    if !digit.is_ascii_digit() {
        return None;
    }
    let size = text_size(data.tail(offset), budget)?;
    data.scoped(|data| {
        let size = without_neighbours(data.bytes(offset, size).ok()?);
        let text = data.clipped(offset, size as u64);
        let mut context = Context::new(ReadOptions::ROWS, None);
        let module = (Format::Ptx.facts().read)(text, &mut context).ok()?;
        let is_sound = !module.kernels.is_empty() && context.problems.is_empty();
        is_sound.then(|| start_of_comments(data, earliest, offset)..offset + text.size())
    })
}

/// Up to the NUL or the next module. A source file has no NUL, and so holds no such string.
fn text_size(data: Region<'_>, budget: &SearchBudget) -> Option<u64> {
    let mut start = 0;
    while start < data.size() {
        let window = data.clipped(start, WINDOW_SIZE + MAGIC.len() as u64);
        let end = window.scoped(|window| {
            let bytes = window.all().ok()?;
            let nul = memchr(0, bytes);
            let text = bytes.get(..nul.unwrap_or(bytes.len()))?;
            let next_module = memmem::find(text, b"\n.version ");
            next_module.or(nul)
        });
        budget
            .spend(end.map_or(window.size(), |end| end as u64))
            .ok()?;
        if let Some(end) = end {
            return Some(start + end as u64);
        }
        start += WINDOW_SIZE;
    }
    None
}

/// Rust and Go put nothing between their strings, so what follows the last function is left out.
fn without_neighbours(text: &[u8]) -> usize {
    const FUNCTION_END: &[u8] = b"\n}";
    match text.trim_ascii_end().last() {
        Some(b'}' | b';' | b'"') => text.len(),
        _ => memmem::rfind(text, FUNCTION_END).map_or(text.len(), |end| end + FUNCTION_END.len()),
    }
}

/// Where the string starts, if only comments come before its `.version`.
fn start_of_comments(data: Region<'_>, earliest: u64, offset: u64) -> u64 {
    let from = offset.saturating_sub(LONGEST_OPENING).max(earliest);
    let before = data.bytes(from, offset - from).unwrap_or_default();
    let start = from + memrchr(0, before).map_or(0, |nul| nul as u64 + 1);
    if (Format::Ptx.facts().matches)(&[], data.tail(start)) {
        start
    } else {
        offset
    }
}
