//! Dumps in rows of digits: plain hex, `xxd`, `od`, `hexdump`, and the memory views of debuggers.

use itertools::Itertools;

use super::addresses::{Address, OD_ADDRESS_DIGITS, PlacedRow, join};
use super::command::Command;
use super::row::{Column, Group, Order, Radix, Row, is_comment, write_groups};
use super::scanner::Scanner;
use super::{Dump, Reading, fault, list, quoted, words_title};
use crate::bytes::{Error, Result};
use crate::text::counted;

const REPEAT: &str = "*";
/// The widest word that tools print as one number, in hex digits.
const WORD_DIGITS: usize = 16;
/// A first address below this is an offset into something, and no address in memory.
const LOWEST_ADDRESS: u64 = 0x1000;
const USE_HEX: &str = "dump it in hex, as with xxd, od -tx1 or gdb's x/64xb";
const MAY_BE_DECIMAL: &str = "The numbers could be decimal, and were not read so. If they are \
    decimal, dump them in hex, or put them in brackets.";

type Line<'a> = (usize, &'a str);

/// Whether the text starts with a row.
pub fn start(text: &str) -> bool {
    let first = data_lines(text).next();
    first.is_some_and(|(_, line)| starts_with_digits(line))
}

/// Whether the line starts with an address or a group, and not with a name or a list.
pub fn starts_with_digits(line: &str) -> bool {
    let first = Group::at(line.split('`').next().unwrap_or(line));
    first.is_some_and(|first| !first.after.trim_start().starts_with([',', '=']))
}

/// With their numbers. The first one loses any label, as in `kernarg: 00 10`.
fn data_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let lines = (1..).zip(text.lines().map(str::trim));
    let mut lines = lines.filter(|(_, line)| !line.is_empty() && !is_comment(line));
    let first = lines.next().map(|(number, line)| {
        let is_label = line.starts_with(char::is_alphabetic) && !starts_with_digits(line);
        match line.split_once(": ").filter(|_| is_label) {
            Some((_, rest)) => (number, rest.trim_start()),
            None => (number, line),
        }
    });
    first.into_iter().chain(lines)
}

pub fn read(text: &str, command: &Command, reading: Option<Reading>) -> Result<Dump> {
    let lines: Vec<_> = data_lines(text).collect();
    if let Some(&(number, _)) = lines.first().filter(|_| command.prints_decimal()) {
        let cause = format!("the command above prints decimal numbers or characters; {USE_HEX}");
        return Err(fault(number, cause));
    }
    let reader = Reader {
        lines: &lines,
        command,
        reading,
    };
    let first_line = lines.first().map_or("", |(_, line)| line);
    let Some(first) = Address::split(first_line) else {
        return reader.plain();
    };
    if first.is_evident() {
        return reader.addressed(&first);
    }
    // Otherwise the first column holds addresses only if they add up.
    let may_add_up = lines.len() > 1 && first.digits.len() >= 4;
    let addressed = may_add_up.then(|| reader.addressed(&first).ok());
    addressed.flatten().map_or_else(|| reader.plain(), Ok)
}

struct Reader<'a> {
    lines: &'a [Line<'a>],
    command: &'a Command,
    reading: Option<Reading>,
}

/// What the rows show of the dump's form.
#[derive(Default)]
struct Survey {
    /// The fewest and the most digits in a group.
    narrowest: Option<usize>,
    widest: usize,
    has_prefix: bool,
    has_column: bool,
    /// A group has a letter or a leading zero, which no decimal number has.
    is_not_decimal: bool,
    /// The order that a column of text proves.
    order: Option<Order>,
    /// The first line whose column of text shows other bytes than its digits.
    edited_line: Option<usize>,
}

impl Survey {
    fn split<'a>(&mut self, (number, text): Line<'a>, radix: Radix) -> Result<Row<'a>> {
        let row = Row::split(text, radix, self.has_column).map_err(|rest| not_hex(number, rest))?;
        for group in &row.groups {
            let length = group.digits.len();
            self.narrowest = Some(self.narrowest.map_or(length, |least| least.min(length)));
            self.widest = self.widest.max(length);
            self.has_prefix |= group.has_prefix;
            self.is_not_decimal |= (length > 1 && group.digits.starts_with('0'))
                || group.digits.contains(|digit: char| !digit.is_ascii_digit());
        }
        self.has_column |= row.column != Column::Absent;
        match row.column {
            Column::Agrees(order) => self.order = self.order.or(order),
            Column::Disagrees => self.edited_line = self.edited_line.or(Some(number)),
            Column::Absent => {}
        }
        Ok(row)
    }

    fn may_be_decimal(&self) -> bool {
        !(self.is_not_decimal || self.has_prefix || self.has_column)
    }

    fn describe(&self, radix: Radix, order: Order) -> String {
        let (name, size) = match radix {
            Radix::Binary => ("binary", 1),
            Radix::Octal => ("octal", self.widest / 3),
            Radix::Hexadecimal => ("hex", self.widest / 2),
        };
        let content = match order {
            _ if size == 1 => words_title(1),
            Order::AsWritten => Reading::Bytes.title(),
            Order::LittleEndian if self.narrowest == Some(self.widest) => words_title(size),
            Order::LittleEndian => Reading::Words(None).title(),
        };
        format!("{content}, in {name}")
    }
}

impl Reader<'_> {
    fn plain(&self) -> Result<Dump> {
        let mut survey = Survey::default();
        let mut rows = Vec::new();
        for &(number, line) in self.lines {
            if line == REPEAT {
                let cause = "“*” stands for repeated lines, and without addresses their number is \
                             lost; dump it again with -v";
                return Err(fault(number, cause));
            }
            rows.push((number, survey.split((number, line), Radix::Hexadecimal)?));
        }
        let has_short_bytes = survey.narrowest == Some(1) && survey.widest <= 2;
        let is_sized = matches!(self.reading, Some(Reading::Words(Some(_))));
        if (survey.has_prefix && survey.widest <= WORD_DIGITS) || has_short_bytes || is_sized {
            return self.numbers(&rows, &survey);
        }
        // Alone, a group is as likely what `bytes.hex()` gives. Two bytes are how xxd groups them.
        let group_count: usize = rows.iter().map(|(_, row)| row.groups.len()).sum();
        let has_words = rows.iter().any(|(_, row)| row.groups.len() > 1) || survey.widest <= 8;
        let usual = match survey.widest {
            8 | WORD_DIGITS if group_count > 1 && has_words => Order::LittleEndian,
            _ => Order::AsWritten,
        };
        let is_open = survey.widest <= WORD_DIGITS || survey.has_prefix;
        self.in_order(&survey, Radix::Hexadecimal, usual, is_open, |order| {
            let mut bytes = Vec::new();
            for (number, row) in &rows {
                write_groups(&row.groups, Radix::Hexadecimal, order, &mut bytes)
                    .map_err(|digits| not_bytes(*number, digits))?;
            }
            Ok(Dump::new(bytes, ""))
        })
    }

    /// For groups whose digits do not show their size, as `printf("%#x ")` gives them.
    fn numbers(&self, rows: &[(usize, Row<'_>)], survey: &Survey) -> Result<Dump> {
        let mut text = String::new();
        let mut line = 1;
        for (number, row) in rows {
            text.extend(std::iter::repeat_n('\n', number - line));
            line = *number;
            for group in &row.groups {
                text.extend(["0x", group.digits, " "]);
            }
        }
        let mut dump = list::read(Scanner::new(&text), "", self.reading)?;
        dump.doubts.extend(self.decimal_doubt(survey));
        Ok(dump)
    }

    /// A pasted command that prints decimal numbers has been refused, so any other settles it.
    fn decimal_doubt(&self, survey: &Survey) -> Option<String> {
        let is_open = survey.may_be_decimal() && self.command.tool().is_none();
        is_open.then(|| MAY_BE_DECIMAL.into())
    }

    fn addressed(&self, first: &Address<'_>) -> Result<Dump> {
        if let Some(reading @ Reading::Words(Some(_))) = self.reading {
            return Err(Error::usage(format_args!(
                "its rows show the size of their words, so it cannot be read as {}",
                reading.title()
            )));
        }
        let radix = first.radix_of_data();
        let mut survey = Survey::default();
        let mut rows = Vec::new();
        let mut repeat_line = None;
        for &(number, line) in self.lines {
            if line == REPEAT {
                repeat_line = Some(number);
                continue;
            }
            let address = Address::split(line).ok_or_else(|| {
                let cause = format!("{} is no address, as the lines before have", quoted(line));
                fault(number, cause)
            })?;
            let row = survey.split((number, address.after), radix)?;
            check_groups(number, &address, &row)?;
            rows.push((number, address, row, repeat_line.take().is_some()));
        }
        if let Some(number) = repeat_line {
            let cause = "“*” stands for repeated lines, and the address that ends them is missing";
            return Err(fault(number, cause));
        }
        // xxd prints bytes in order, unless -e is given. The other tools print numbers.
        let is_xxd = first.has_colon && !first.has_prefix && !survey.has_prefix;
        let usual = match survey.widest {
            8 | WORD_DIGITS => Order::LittleEndian,
            _ if is_xxd || survey.widest > WORD_DIGITS => Order::AsWritten,
            _ => Order::LittleEndian,
        };
        let is_open = is_xxd && matches!(survey.widest, 8 | WORD_DIGITS);
        let mut dump = self.in_order(&survey, radix, usual, is_open, |order| {
            let mut data = Vec::new();
            let mut placed = Vec::new();
            for (line, address, row, follows_repeat) in &rows {
                let start = data.len();
                write_groups(&row.groups, radix, order, &mut data)
                    .map_err(|digits| not_bytes(*line, digits))?;
                placed.push(PlacedRow {
                    line: *line,
                    address: address.digits,
                    bytes: start..data.len(),
                    last_group: (data.len() - start).div_ceil(row.groups.len().max(1)),
                    follows_repeat: *follows_repeat,
                });
            }
            self.join_in_some_radix(&placed, &data, first)
        })?;
        dump.form += " with addresses";
        // In a few rows of like numbers, the first column can add up by chance.
        let is_proven = first.has_colon
            || survey.has_column
            || match rows.as_slice() {
                [_] => first.is_zero(),
                [_, (_, _, last, _)] => first.is_evident() || last.groups.is_empty(),
                _ => true,
            };
        dump.doubts.extend(start_doubt(first, is_proven));
        Ok(dump)
    }

    fn join_in_some_radix(
        &self,
        rows: &[PlacedRow<'_>],
        data: &[u8],
        first: &Address<'_>,
    ) -> Result<Dump> {
        let may_be_octal = first.digits.len() == OD_ADDRESS_DIGITS && !first.has_prefix;
        let is_od = match self.command.tool() {
            Some(tool) => tool == "od",
            // hexdump too prints words of four digits.
            None => first
                .first_group()
                .is_some_and(|group| group.digits.len() != 4),
        };
        let radixes: &[u32] = match self.command.radix() {
            _ if first.has_prefix => &[16],
            Some(10) => &[10, 8, 16],
            None if may_be_octal && is_od => &[8, 10, 16],
            _ => &[16, 8, 10],
        };
        let (readings, errors): (Vec<_>, Vec<_>) = radixes
            .iter()
            .map(|&radix| join(rows, data, radix).map(|bytes| (radix, bytes)))
            .partition_result();
        let is_open = may_be_octal && !readings.iter().map(|(_, bytes)| bytes.len()).all_equal();
        let Some((radix, bytes)) = readings.into_iter().next() else {
            let likeliest = errors.into_iter().next();
            return Err(likeliest.unwrap_or_else(|| Error::damaged("it has no rows")));
        };
        let mut dump = Dump::new(bytes, "");
        if is_open && self.command.tool().is_none() {
            dump.doubts.push(format!(
                "The addresses were read in base {radix}. In another, the dump has another length. \
                 To settle that, paste the command too."
            ));
        }
        Ok(dump)
    }

    /// Reads the rows in the order that is chosen, proven or `usual`. If `is_open`, tools print
    /// such rows in both orders.
    fn in_order(
        &self,
        survey: &Survey,
        radix: Radix,
        usual: Order,
        is_open: bool,
        read: impl Fn(Order) -> Result<Dump>,
    ) -> Result<Dump> {
        let known = match self.reading {
            Some(Reading::Bytes) => Some(Order::AsWritten),
            Some(_) => Some(Order::LittleEndian),
            None => survey.order.or_else(|| self.command.order()),
        };
        let order = known.unwrap_or(usual);
        let mut dump = read(order)?;
        dump.form = survey.describe(radix, order);
        dump.doubts.extend(self.decimal_doubt(survey));
        let (other_order, other_reading) = match order {
            Order::AsWritten => (Order::LittleEndian, Reading::Words(None)),
            Order::LittleEndian => (Order::AsWritten, Reading::Bytes),
        };
        let may_differ = known.is_none() && is_open && survey.widest > 2;
        if may_differ && read(other_order)?.bytes != dump.bytes {
            dump.doubts.push(format!(
                "The byte order is ambiguous: these groups of digits could also be {}.",
                other_reading.title()
            ));
            dump.alternatives.push(other_reading);
        }
        if let Some(line) = survey.edited_line {
            dump.doubts.push(format!(
                "On line {line}, the text at the end does not show the bytes before it, and was \
                 left out."
            ));
        }
        Ok(dump)
    }
}

/// Refuses the decimal numbers and characters that the same tools can print.
fn check_groups(line: usize, address: &Address<'_>, row: &Row<'_>) -> Result<()> {
    let Some((last, others)) = row.groups.split_last() else {
        return Ok(());
    };
    let is_even = others.iter().map(|group| group.digits.len()).all_equal();
    let ends_evenly = others.iter().all(|group| {
        // xxd ends with the bytes that are left.
        let may_be_short = address.has_colon && !address.has_prefix;
        group.digits.len() == last.digits.len()
            || (may_be_short && group.digits.len() > last.digits.len())
    });
    // In hex, gdb gives every number a prefix.
    let is_gdb_decimal = address.has_prefix && address.after.starts_with('\t') && !last.has_prefix;
    if !is_even || !ends_evenly || is_gdb_decimal {
        let cause = format!("its numbers are not hex of one width; {USE_HEX}");
        return Err(fault(line, cause));
    }
    Ok(())
}

fn start_doubt(first: &Address<'_>, is_proven: bool) -> Option<String> {
    let digits = first.digits;
    let is_offset = u64::from_str_radix(digits, 16).is_ok_and(|start| start < LOWEST_ADDRESS);
    if !is_proven {
        Some(format!(
            "The first number, {digits}, was read as an address."
        ))
    } else if is_offset && !first.is_zero() {
        Some(format!(
            "The dump starts at {digits}, not at 0. Its first lines may be missing."
        ))
    } else {
        None
    }
}

fn not_hex(line: usize, text: &str) -> Error {
    if text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return not_bytes(line, text);
    }
    if text.starts_with("Cannot access memory") {
        return fault(line, "the debugger could not read this memory");
    }
    fault(line, format_args!("{} is not hex; {USE_HEX}", quoted(text)))
}

fn not_bytes(line: usize, digits: &str) -> Error {
    let cause = format!(
        "{} has {}, and so is not whole bytes; {USE_HEX}",
        quoted(digits),
        counted(digits.len() as u64, "digit")
    );
    fault(line, cause)
}
