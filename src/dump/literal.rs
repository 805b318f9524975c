//! Bytes in quotes: Python's `bytes`, C's strings, and hex digits as a string.

use super::scanner::Scanner;
use super::{Dump, Reading, quoted, rows};
use crate::bytes::{Error, Result};

pub const QUOTES: [char; 2] = ['\'', '"'];

/// The scanner stands at the first quote, after the `declaration`.
pub fn read(mut scanner: Scanner<'_>, declaration: &str, reading: Option<Reading>) -> Result<Dump> {
    if declaration.contains('$') {
        let cause = "a debugger leaves bytes out of a string; use print/x or x/64xb";
        return Err(scanner.fault(cause));
    }
    let start = scanner;
    let mut bytes = Vec::new();
    // Strings that follow each other are one.
    while scanner.rest.starts_with(QUOTES) {
        read_string(&mut scanner, &mut bytes)?;
        scanner.skip_blanks();
        scanner.accept("+");
        scanner.skip_blanks();
        scanner.accept("b");
    }
    while scanner.accept(")") || scanner.accept(";") || scanner.accept(",") {
        scanner.skip_blanks();
    }
    if !scanner.rest.is_empty() {
        let cause = format!("{} follows the string; remove it", quoted(scanner.rest));
        return Err(scanner.fault(cause));
    }

    let is_bytes = declaration.ends_with('b');
    let has_escapes = start.rest.contains('\\');
    let text = String::from_utf8_lossy(&bytes);
    if !is_bytes && !has_escapes {
        if !rows::start(&text) {
            return Err(start.fault("the string holds neither hex digits nor escaped bytes"));
        }
        return rows::read(&text, "", reading).map_err(|error| error.context("in the string"));
    }
    // What `binascii.hexlify` gives.
    if reading.is_none()
        && let Ok(decoded) = hex::decode(&bytes)
    {
        let mut dump = Dump::new(decoded, "hex digits in a string");
        let doubt = "The string holds only hex digits, so they were not taken for its bytes.";
        dump.doubts.push(doubt.into());
        dump.alternatives.push(Reading::Bytes);
        return Ok(dump);
    }
    if matches!(reading, Some(Reading::Words(_))) {
        return Err(Error::usage("a string holds bytes, and no words"));
    }
    let form = if is_bytes {
        "Python's bytes"
    } else {
        "a string of escaped bytes"
    };
    Ok(Dump::new(bytes, form))
}

/// For escapes without quotes around them, as a shell's `printf` takes them.
pub fn read_unquoted(text: &str) -> Result<Dump> {
    let lines = text.lines().map(|line| format!("\"{}\"\n", line.trim()));
    read(Scanner::new(&lines.collect::<String>()), "", None)
}

fn read_string(scanner: &mut Scanner<'_>, bytes: &mut Vec<u8>) -> Result<()> {
    let start = *scanner;
    let quote = scanner.take_character();
    loop {
        let before = *scanner;
        match scanner.take_character() {
            None | Some('\n') => {
                return Err(start.fault("the string is not closed on its line; it may be cut"));
            }
            Some('\\') if scanner.accept("\n") => {}
            Some('\\') => bytes.push(escaped_byte(scanner).ok_or_else(|| {
                before.fault(format_args!("{} starts with no byte", quoted(before.rest)))
            })?),
            character if character == quote => return Ok(()),
            Some(character) if character.is_ascii() => bytes.push(character as u8),
            Some(character) => {
                return Err(before.fault(format_args!("“{character}” is not a byte")));
            }
        }
    }
}

/// Reads what follows a backslash.
fn escaped_byte(scanner: &mut Scanner<'_>) -> Option<u8> {
    let octal = scanner.rest.bytes().take(3);
    let octal_digits = octal
        .take_while(|digit| matches!(digit, b'0'..=b'7'))
        .count();
    let (length, radix) = match octal_digits {
        0 if scanner.accept("x") => (2, 16),
        0 => return named_byte(scanner.take_character()?),
        length => (length, 8),
    };
    let (digits, rest) = scanner.rest.split_at_checked(length)?;
    scanner.rest = rest;
    u8::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

fn named_byte(name: char) -> Option<u8> {
    Some(match name {
        'a' => 0x07,
        'b' => 0x08,
        't' => b'\t',
        'n' => b'\n',
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => b'\r',
        '\\' | '\'' | '"' | '?' => name as u8,
        _ => return None,
    })
}
