//! One line of a hex dump: its groups of digits, and the column of text that may follow them.

use super::{split_while, without_hex_prefix};

/// No tool prints a column of text beside more bytes than this.
const WIDEST_ROW: usize = 256;
/// `hexdump -C` and `od` put marks around their column of text.
const TEXT_MARKS: [(char, char); 2] = [('|', '|'), ('>', '<')];
const COMMENT_STARTS: [&str; 4] = ["#", "//", "/*", ";"];

#[derive(Clone, Copy, PartialEq)]
pub enum Radix {
    Binary,
    Octal,
    Hexadecimal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    AsWritten,
    LittleEndian,
}

#[derive(Clone, Copy)]
pub struct Group<'a> {
    pub digits: &'a str,
    pub has_prefix: bool,
    /// The rest of the line.
    pub after: &'a str,
}

impl<'a> Group<'a> {
    /// The group at the start of the text.
    pub fn at(text: &'a str) -> Option<Self> {
        let unprefixed = without_hex_prefix(text);
        let (digits, after) = split_while(unprefixed.unwrap_or(text), |digit| {
            digit.is_ascii_hexdigit()
        });
        let is_separator = |next: char| next.is_whitespace() || matches!(next, ':' | '-' | ',');
        let is_whole = !digits.is_empty() && after.chars().next().is_none_or(is_separator);
        is_whole.then_some(Self {
            digits,
            has_prefix: unprefixed.is_some(),
            after,
        })
    }

    fn next(&self) -> Option<Self> {
        let rest = self.after.strip_prefix([':', '-', ',']);
        Self::at(rest.unwrap_or(self.after).trim_start())
    }

    /// Appends its bytes, the most significant first. `None` if the digits are not whole bytes.
    fn write(&self, radix: Radix, out: &mut Vec<u8>) -> Option<()> {
        match (radix, self.digits.len()) {
            (Radix::Hexadecimal, length) => {
                let start = out.len();
                out.resize(start + length / 2, 0);
                hex::decode_to_slice(self.digits, out.get_mut(start..)?).ok()?;
            }
            (Radix::Binary, 8) => out.push(u8::from_str_radix(self.digits, 2).ok()?),
            (Radix::Octal, 3) => out.push(u8::from_str_radix(self.digits, 8).ok()?),
            (Radix::Octal, 6) => {
                out.extend(u16::from_str_radix(self.digits, 8).ok()?.to_be_bytes())
            }
            _ => return None,
        }
        Some(())
    }
}

/// What follows the digits of a row.
#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Absent,
    /// The text shows these very bytes. It may do so in just one order.
    Agrees(Option<Order>),
    Disagrees,
}

pub struct Row<'a> {
    pub groups: Vec<Group<'a>>,
    pub column: Column,
}

impl<'a> Row<'a> {
    /// `text` follows any address. An error is the text that is neither digits nor their column.
    pub fn split(text: &'a str, radix: Radix, expects_column: bool) -> Result<Self, &'a str> {
        let text = text.trim();
        let mut groups: Vec<_> = std::iter::successors(Group::at(text), Group::next).collect();
        let rest = groups.last().map_or(text, |last| last.after);
        let rest = rest.trim_start_matches(',').trim_start();
        let found = find_column(&groups, radix, expects_column, rest.is_empty());
        let column = match found {
            Some((count, column)) => {
                groups.truncate(count);
                column
            }
            None if rest.is_empty() || is_comment(rest) => Column::Absent,
            None => return Err(rest),
        };
        Ok(Self { groups, column })
    }
}

pub fn is_comment(text: &str) -> bool {
    COMMENT_STARTS.iter().any(|start| text.starts_with(start))
}

/// Appends the groups' bytes. An error is the group that is not whole bytes.
pub fn write_groups<'a>(
    groups: &[Group<'a>],
    radix: Radix,
    order: Order,
    out: &mut Vec<u8>,
) -> Result<(), &'a str> {
    for group in groups {
        let start = out.len();
        group.write(radix, out).ok_or(group.digits)?;
        if order == Order::LittleEndian
            && let Some(word) = out.get_mut(start..)
        {
            word.reverse();
        }
    }
    Ok(())
}

/// How many of the groups are data, if a column of text follows them. The text can itself look like
/// digits, so it is known by showing the bytes before it.
fn find_column(
    groups: &[Group<'_>],
    radix: Radix,
    expects_column: bool,
    is_all_digits: bool,
) -> Option<(usize, Column)> {
    let mut as_written = Vec::new();
    let mut little_endian = Vec::new();
    let mut edited = None;
    for (count, group) in (1..).zip(groups) {
        if group.digits.len() > 2 * WIDEST_ROW || as_written.len() > WIDEST_ROW {
            break;
        }
        let start = as_written.len();
        if group.write(radix, &mut as_written).is_none() {
            break;
        }
        little_endian.extend(as_written.iter().skip(start).rev());
        let text = group.after.trim_start();
        let is_set_apart = group.after.starts_with("  ");
        // Pasting through a web page can shrink the gap to one space.
        if text.is_empty() || (is_all_digits && !is_set_apart && !expects_column) {
            continue;
        }
        match (shows(text, &as_written), shows(text, &little_endian)) {
            (true, true) => return Some((count, Column::Agrees(None))),
            (true, false) => return Some((count, Column::Agrees(Some(Order::AsWritten)))),
            (false, true) => return Some((count, Column::Agrees(Some(Order::LittleEndian)))),
            (false, false) => {}
        }
        let fits = || text.chars().nth(as_written.len() + 2).is_none() && !is_comment(text);
        let is_last = count == groups.len();
        if is_set_apart && (expects_column || is_last) && fits() {
            edited = edited.or(Some((count, Column::Disagrees)));
        }
    }
    edited
}

fn shows(text: &str, bytes: &[u8]) -> bool {
    let unmarked = |&(open, close): &(char, char)| text.strip_prefix(open)?.strip_suffix(close);
    let mut readings = TEXT_MARKS.iter().filter_map(unmarked).chain([text]);
    readings.any(|text| {
        // Spaces are left out of both sides, since they are often lost or trimmed.
        let mut characters = text.chars().filter(|&character| character != ' ');
        let is_shown = |&byte: &u8| match characters.next() {
            Some(character) if byte.is_ascii_graphic() => character == char::from(byte),
            Some(character) => character == '.' || !character.is_ascii(),
            None => false,
        };
        bytes.iter().filter(|&&byte| byte != b' ').all(is_shown) && characters.next().is_none()
    })
}
