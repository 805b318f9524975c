//! The addresses of rows, which show lost lines, repeated lines and the true end.

use std::ops::Range;

use super::row::{Column, Group, Radix, Row};
use super::{Repeats, fault, split_while, without_hex_prefix};
use crate::bytes::Result;
use crate::text::counted;

/// `od` and plain `hexdump` print offsets of this many digits, in octal and in hex.
pub const OD_ADDRESS_DIGITS: usize = 7;

/// The start of a line, taken as an address.
pub struct Address<'a> {
    pub digits: &'a str,
    pub has_prefix: bool,
    pub has_colon: bool,
    pub after: &'a str,
}

impl<'a> Address<'a> {
    pub fn split(line: &'a str) -> Option<Self> {
        let unprefixed = without_hex_prefix(line);
        // WinDbg puts a backtick between the halves.
        let is_digit = |digit: char| digit.is_ascii_hexdigit() || digit == '`';
        let (digits, rest) = split_while(unprefixed.unwrap_or(line), is_digit);
        // gdb names the symbol, as in `<params+16>:`.
        let after_colon = match rest.strip_prefix(" <") {
            Some(symbol) => symbol
                .split_once(">:\t")
                .or_else(|| symbol.split_once(">: "))
                .and_then(|(_, after)| rest.get(rest.len() - after.len() - 1..)),
            None => rest.strip_prefix(':'),
        };
        let after = after_colon.unwrap_or(rest);
        let is_whole = !digits.is_empty() && after.chars().next().is_none_or(char::is_whitespace);
        is_whole.then_some(Self {
            digits,
            has_prefix: unprefixed.is_some(),
            has_colon: after_colon.is_some(),
            after,
        })
    }

    pub fn first_group(&self) -> Option<Group<'a>> {
        Group::at(self.after.trim_start())
    }

    pub fn is_zero(&self) -> bool {
        self.digits.bytes().all(|digit| digit == b'0')
    }

    /// Whether its look alone shows that it is an address, and no data.
    pub fn is_evident(&self) -> bool {
        let length = self.digits.len();
        let is_offset = matches!(length, 6 | OD_ADDRESS_DIGITS) && self.digits.starts_with("00");
        let differs = |group: Group<'_>| {
            let leads_bytes = length >= 4 && group.digits.len() == 2 && !group.has_prefix;
            leads_bytes || (self.has_prefix && !group.has_prefix)
        };
        self.has_colon
            || self.digits.contains('`')
            || (is_offset && !self.has_prefix && !self.after.is_empty())
            || self.first_group().is_some_and(differs)
    }

    /// The radix of the groups that follow it.
    pub fn radix_of_data(&self) -> Radix {
        let shows_bits = || {
            let row = Row::split(self.after, Radix::Binary, false);
            row.is_ok_and(|row| matches!(row.column, Column::Agrees(_)))
        };
        match self.first_group().map(|group| group.digits.len()) {
            Some(3 | 6) if !self.has_colon => Radix::Octal,
            Some(8) if shows_bits() => Radix::Binary,
            _ => Radix::Hexadecimal,
        }
    }
}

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
