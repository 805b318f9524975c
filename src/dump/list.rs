//! Lists of numbers: arrays in C, Rust and Python, and what gdb's `print` gives.

use itertools::Itertools;

use super::scanner::Scanner;
use super::{Dump, Reading, Repeats, quoted, without_hex_prefix, words_title};
use crate::bytes::Result;

const SIZES: [usize; 4] = [1, 2, 4, 8];
/// The names of element types, in lower case and without `_t`.
const TYPES: &[(&str, Element)] = &[
    (
        "char uchar byte bytes bytearray int8 uint8 i8 u8",
        Element::Integer(1),
    ),
    ("short ushort int16 uint16 i16 u16", Element::Integer(2)),
    ("int uint dword int32 uint32 i32 u32", Element::Integer(4)),
    ("long ulong int64 uint64 i64 u64", Element::Integer(8)),
    ("float float32 f32", Element::Float),
    ("double float64 f64", Element::Double),
];

#[derive(Clone, Copy, PartialEq)]
enum Element {
    /// Of this many bytes.
    Integer(usize),
    Float,
    Double,
}

/// A list that has been found to be whole. Its items are read again for each question about them,
/// as a list can have millions.
#[derive(Clone, Copy)]
struct List<'a>(Scanner<'a>);

/// The scanner stands at the list, after the `declaration`.
pub fn read(scanner: Scanner<'_>, declaration: &str, reading: Option<Reading>) -> Result<Dump> {
    let list = List(scanner);
    let mut survey = Survey::default();
    let end = list.each_item(|item| {
        survey.add(item);
        Ok(())
    })?;
    let dtype = end.split_once("dtype").map_or("", |(_, dtype)| dtype);
    // The words before an earlier `;` belong to other declarations, but Rust's `[u8; 4]` has one
    // too.
    let declaration = declaration
        .rsplit(';')
        .next()
        .filter(|last| !last.contains(']') || last.contains('['))
        .unwrap_or(declaration);
    let declared = element_named(dtype).or_else(|| element_named(declaration));
    let element = match (reading, declared) {
        (Some(Reading::Words(Some(size))), _) => Some(Element::Integer(size.into())),
        (Some(Reading::Bytes), _) if !survey.shows_sizes() => Some(Element::Integer(1)),
        (Some(Reading::Bytes), _) => None,
        (_, declared) => declared,
    };
    let mut dump = match element {
        Some(element) => list.of_elements(element, &survey)?,
        None if survey.shows_sizes() => list.of_hex_words(&survey, reading)?,
        None => list.of_unknown_size(&survey)?,
    };
    if let Some(length) = declared_length(declaration).filter(|&length| length > survey.count) {
        let size = dump.bytes.len() as u64 / survey.count.max(1);
        let missing = length - survey.count;
        let zeros = Repeats::default().add(missing.saturating_mul(size))?;
        dump.bytes.extend(std::iter::repeat_n(0, zeros));
        dump.doubts.push(format!(
            "The array has {length} elements and the list {}. As in C, the rest are 0.",
            survey.count
        ));
    }
    Ok(dump)
}

fn element_named(code: &str) -> Option<Element> {
    let code = code.to_lowercase();
    let words = || code.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let element = |word: &str| {
        let word = word.strip_suffix("_t").unwrap_or(word);
        let mut types = TYPES.iter();
        let (_, element) = types.find(|(names, _)| names.split(' ').contains(&word))?;
        // Only a call shows that `bytes` is not the name of a variable.
        (word != "bytes" || code.contains("bytes(")).then_some(*element)
    };
    let is_unsigned = words().contains(&"unsigned");
    let named = words().find_map(element);
    named.or(is_unsigned.then_some(Element::Integer(4)))
}

/// The 64 of `name[64] =`.
fn declared_length(declaration: &str) -> Option<u64> {
    let (_, length) = declaration.split_once('[')?;
    let (length, rest) = length.split_once(']')?;
    length.parse().ok().filter(|_| rest.trim() == "=")
}

/// What the spelling of the items shows.
#[derive(Default)]
struct Survey {
    count: u64,
    /// The sizes that hex numbers with all their digits have, as a set of bits.
    sizes: usize,
    has_other_numbers: bool,
    /// Not every item is two hex digits without a prefix.
    has_other_than_pairs: bool,
    has_hex_pair: bool,
}

impl Survey {
    fn add(&mut self, item: &str) {
        self.count += 1;
        match full_hex_digits(item) {
            Some(digits) => self.sizes |= digits.len() / 2,
            None => self.has_other_numbers = true,
        }
        let is_pair = item.len() == 2 && item.bytes().all(|digit| digit.is_ascii_hexdigit());
        self.has_other_than_pairs |= !is_pair;
        self.has_hex_pair |= is_pair && (item.starts_with('0') || item.parse::<u8>().is_err());
    }

    fn shows_sizes(&self) -> bool {
        !self.has_other_numbers
    }

    /// As Rust's `{:02x?}` prints bytes.
    fn is_bare_hex(&self) -> bool {
        self.has_hex_pair && !self.has_other_than_pairs
    }

    fn integer(&self, item: &str) -> Option<i128> {
        if self.is_bare_hex() {
            return i128::from_str_radix(item, 16).ok();
        }
        let (sign, magnitude) = match item.strip_prefix('-') {
            Some(magnitude) => (-1, magnitude),
            None => (1, item),
        };
        let magnitude = without_suffix(magnitude);
        let (digits, radix) = match without_hex_prefix(magnitude) {
            Some(digits) => (digits, 16),
            None if magnitude.starts_with('0') => (magnitude, 8),
            None => (magnitude, 10),
        };
        Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
    }
}

fn without_suffix(number: &str) -> &str {
    number.trim_end_matches(['u', 'U', 'l', 'L'])
}

/// The digits of a hex number, if they are just those of a type.
fn full_hex_digits(item: &str) -> Option<&str> {
    let digits = without_hex_prefix(without_suffix(item))?;
    SIZES
        .iter()
        .any(|size| 2 * size == digits.len())
        .then_some(digits)
}

fn fits(number: i128, size: usize) -> bool {
    let bits = 8 * size.min(8);
    (-(1 << (bits - 1))..1 << bits).contains(&number)
}

fn not_integer(item: &str) -> String {
    let advice = match item.trim_end_matches('f').parse::<f64>() {
        Ok(_) if item.contains('.') => "; for floats, declare the type, as in float a[] = {…}",
        _ => "",
    };
    format!("{} is not an integer{advice}", quoted(item))
}

impl<'a> List<'a> {
    /// Hands over each item, as often as it is repeated. Gives the text after the list.
    fn each_item(self, mut visit: impl FnMut(&str) -> Result<(), String>) -> Result<&'a str> {
        let Self(mut scanner) = self;
        let is_enclosed = scanner.rest.starts_with(['{', '[']);
        let mut depth = 0_usize;
        let mut repeats = Repeats::default();
        loop {
            scanner.skip_blanks();
            let start = scanner;
            let item = scanner.take_while(|next| {
                next.is_ascii_alphanumeric() || matches!(next, '.' | '-' | '+' | '_')
            });
            if item.ends_with("...") {
                let cause = "“...” shows that numbers were left out; print all of them, as after \
                             gdb's set print elements unlimited";
                return Err(start.fault(cause));
            }
            if !item.is_empty() {
                for _ in 0..take_count(&mut scanner, &mut repeats)? {
                    visit(item).map_err(|cause| start.fault(cause))?;
                }
                continue;
            }
            match scanner.take_character() {
                Some(',') => {}
                Some('{' | '[') if is_enclosed => depth += 1,
                Some('}' | ']') if depth > 1 => depth -= 1,
                Some('}' | ']') if depth == 1 => return after_list(scanner),
                None if !is_enclosed => return Ok(""),
                None => return Err(start.fault("the list is not closed; it may be cut")),
                Some(_) => {
                    let cause = format!("{} has no place in a list of numbers", quoted(start.rest));
                    return Err(start.fault(cause));
                }
            }
        }
    }

    fn of_elements(self, element: Element, survey: &Survey) -> Result<Dump> {
        let mut bytes = Vec::new();
        self.each_item(|item| {
            let float = || {
                item.strip_suffix(['f', 'F'])
                    .filter(|_| !item.ends_with("inf"))
                    .unwrap_or(item)
            };
            let not_float = |_| format!("{} is not a decimal number", quoted(item));
            match element {
                Element::Float => {
                    bytes.extend(float().parse::<f32>().map_err(not_float)?.to_le_bytes());
                }
                Element::Double => {
                    bytes.extend(float().parse::<f64>().map_err(not_float)?.to_le_bytes());
                }
                Element::Integer(size) => {
                    let number = survey.integer(item).ok_or_else(|| not_integer(item))?;
                    if !fits(number, size) {
                        return Err(format!("{} does not fit {} bits", quoted(item), 8 * size));
                    }
                    bytes.extend(number.to_le_bytes().into_iter().take(size));
                }
            }
            Ok(())
        })?;
        let content = match element {
            Element::Integer(size) => words_title(size),
            Element::Float => "floats".into(),
            Element::Double => "doubles".into(),
        };
        Ok(Dump::new(bytes, format!("a list of {content}")))
    }

    /// Each number is as wide as its digits.
    fn of_hex_words(self, survey: &Survey, reading: Option<Reading>) -> Result<Dump> {
        let mut bytes = Vec::new();
        let is_in_order = reading == Some(Reading::Bytes);
        self.each_item(|item| {
            let digits = full_hex_digits(item).unwrap_or(item);
            let word = hex::decode(digits).map_err(|_| not_integer(item))?;
            if is_in_order {
                bytes.extend(word);
            } else {
                bytes.extend(word.iter().rev());
            }
            Ok(())
        })?;
        let is_one_size = survey.sizes.is_power_of_two();
        let content = match reading {
            Some(Reading::Bytes) => Reading::Bytes.title(),
            _ if is_one_size => words_title(survey.sizes),
            _ => Reading::Words(None).title(),
        };
        let mut dump = Dump::new(bytes, format!("a list of {content}"));
        if !is_one_size && reading.is_none() && survey.count > 0 {
            let doubt = "The grouping is ambiguous: the numbers differ in length, and each was \
                         taken to be as wide as its digits.";
            dump.doubts.push(doubt.into());
            dump.alternatives = readings_from(1 << survey.sizes.ilog2());
        }
        Ok(dump)
    }

    /// The elements are taken to be as narrow as the numbers allow.
    fn of_unknown_size(self, survey: &Survey) -> Result<Dump> {
        let mut size = 1;
        self.each_item(|item| {
            let number = survey.integer(item).ok_or_else(|| not_integer(item))?;
            // Nobody lists halves without saying so.
            let fitting = [1, 4].into_iter().find(|&size| fits(number, size));
            size = size.max(fitting.unwrap_or(8));
            Ok(())
        })?;
        let mut dump = self.of_elements(Element::Integer(size), survey)?;
        if !survey.is_bare_hex() && size < 8 {
            let doubt = "The grouping is ambiguous: nothing says how wide the numbers are.";
            dump.doubts.push(doubt.into());
            dump.alternatives = readings_from(size + 1);
        }
        Ok(dump)
    }
}

/// The readings as words of at least this size.
fn readings_from(least: usize) -> Vec<Reading> {
    let sizes = SIZES.into_iter().filter(|&size| size >= least.max(2));
    sizes.map(|size| Reading::Words(Some(size as u8))).collect()
}

/// How often the item before the cursor counts: once, unless gdb's `<repeats 64 times>` follows.
fn take_count(scanner: &mut Scanner<'_>, repeats: &mut Repeats) -> Result<usize> {
    if !scanner.accept(" <repeats ") {
        return Ok(1);
    }
    let count = scanner.take_while(|digit| digit.is_ascii_digit()).parse();
    match count {
        Ok(count) if scanner.accept(" times>") => {
            repeats.add(count).map_err(|error| scanner.fault(error))
        }
        _ => Err(scanner.fault("“<repeats” lacks its count")),
    }
}

/// The text after a list, unless that adds to the bytes.
fn after_list(mut scanner: Scanner<'_>) -> Result<&str> {
    scanner.skip_blanks();
    let end = scanner.rest;
    let ends_statement = end.is_empty() || end.starts_with([';', ')', ',']);
    if !ends_statement {
        let cause = format!("{} follows the list; remove it", quoted(end));
        return Err(scanner.fault(cause));
    }
    while !scanner.rest.is_empty() {
        if scanner.rest.starts_with('{') || scanner.rest.starts_with(", [") {
            return Err(scanner.fault("a second list starts here; keep only one"));
        }
        scanner.take_character();
        scanner.skip_blanks();
    }
    Ok(end)
}
