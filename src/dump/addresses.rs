//! Joining rows by their addresses, which show lost lines, repeated lines and the true end.

use std::ops::Range;

use super::{Repeats, fault};
use crate::bytes::Result;
use crate::text::counted;

pub struct PlacedRow<'a> {
    pub line: usize,
    pub address: &'a str,
    /// Its part of the bytes of all rows. It is empty for an address alone, which ends a dump.
    pub bytes: Range<usize>,
    /// The size of its last group, which `od` and `hexdump` fill up with zeros.
    pub last_group: usize,
    /// A `*` before it says that the row before that is repeated up to here.
    pub follows_repeat: bool,
}

/// The dump's bytes, if its addresses add up in this radix.
pub fn join(rows: &[PlacedRow<'_>], data: &[u8], radix: u32) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(data.len());
    let mut repeats = Repeats::default();
    let mut previous: Option<(&PlacedRow<'_>, u64)> = None;
    for row in rows {
        let address = u64::from_str_radix(&row.address.replace('`', ""), radix)
            .map_err(|_| fault(row.line, "its address is not a number"))?;
        if let Some((before, before_address)) = previous {
            let pattern = data.get(before.bytes.clone()).unwrap_or_default();
            let size = pattern.len() as u64;
            let distance = address.checked_sub(before_address);
            let is_end = row.bytes.is_empty();
            match distance.filter(|&distance| distance > 0 && size > 0) {
                Some(distance) if distance == size => {}
                Some(distance) if row.follows_repeat && distance.is_multiple_of(size) => {
                    let count = repeats
                        .add(distance - size)
                        .map_err(|error| error.context(format_args!("line {}", row.line)))?;
                    bytes.extend(pattern.iter().cycle().take(count));
                }
                Some(distance)
                    if is_end && distance < size && size - distance < before.last_group as u64 =>
                {
                    bytes.truncate(bytes.len() - (size - distance) as usize);
                }
                _ => return Err(fault(row.line, mismatch(row, before))),
            }
        }
        bytes.extend(data.get(row.bytes.clone()).unwrap_or_default());
        previous = Some((row, address));
    }
    Ok(bytes)
}

fn mismatch(row: &PlacedRow<'_>, before: &PlacedRow<'_>) -> String {
    format!(
        "its address, {}, does not follow the {} at {} on line {}; a line or some digits are \
         missing, or these are two dumps",
        row.address,
        counted(before.bytes.len() as u64, "byte"),
        before.address,
        before.line
    )
}
