//! GPU code that is spelled out as numbers: the arrays of a source file, or a hex dump.

use memchr::{memchr_iter, memmem, memrchr};

use super::finder::{Finder, SearchBudget};
use super::{Child, Expect, Hint, bundle, fatbin, package};
use crate::bytes::{Region, Result};
use crate::dump::Dump;
use crate::model::{Format, StepKind};
use crate::text::shortened;

/// This much text holds the bytes by which any format is known.
const SAMPLE_SIZE: u64 = 4096;
/// No module can be spelled in fewer characters.
const SHORTEST_ARRAY: u64 = 64;
const LONGEST_DECLARATION: u64 = 1024;
const LONGEST_LINE: u64 = 256;
const BRACES: [&[u8]; 2] = [b"{", b"}"];

/// `data` is text.
pub fn list(data: Region<'_>, found: &mut dyn FnMut(Child)) -> Result<()> {
    let head = data.clipped(0, SAMPLE_SIZE).all()?;
    let whole_lines = memrchr(b'\n', head).and_then(|end| head.get(..end));
    let sample = whole_lines
        .filter(|_| data.size() > SAMPLE_SIZE)
        .unwrap_or(head);
    let mut braces = memchr_iter(b'{', sample);
    let has_braces = braces.any(|brace| !is_in_comment(sample.into(), brace as u64));
    // A dump starts with an offset, and its column of letters can hold anything.
    let is_dump = sample.starts_with(b"0") || !has_braces;
    if is_dump && spells_gpu_code(sample) {
        found(spelled(Child::new(StepKind::Stream, "hex text", data)));
        return Ok(());
    }
    let is_json = head.trim_ascii_start().starts_with(b"{\"") || head.starts_with(b"[");
    if is_json { Ok(()) } else { arrays(data, found) }
}

/// Looks at each pair of braces that has no other inside.
fn arrays(data: Region<'_>, found: &mut dyn FnMut(Child)) -> Result<()> {
    let budget = SearchBudget::new(data);
    let mut finder = Finder::new(data, BRACES.to_vec(), &budget);
    let mut opening = None;
    // A declaration starts no earlier than the brace before its own.
    let mut earliest = 0;
    let mut after_brace = 0;
    let mut add = |earliest: u64, start: u64, end: u64| {
        let text = data.clipped(earliest, end - earliest);
        if end - start > SHORTEST_ARRAY
            && let Some(child) = text.scoped(|text| array(text, start - earliest))
        {
            found(child);
        }
    };
    while let Some(brace) = finder.next(after_brace)? {
        if data.scoped(|data| is_in_comment(data, brace.offset)) {
            continue;
        }
        if brace.magic == 0 {
            opening = Some(brace.offset);
            earliest = after_brace;
        } else if let Some(start) = opening.take() {
            add(earliest, start, brace.offset + 1);
        }
        after_brace = brace.offset + 1;
    }
    // Reading an array that was cut short reports it.
    if let Some(start) = opening {
        add(earliest, start, data.size());
    }
    Ok(())
}

/// Goes by the line alone, which is enough for the remarks that tools put beside numbers.
fn is_in_comment(data: Region<'_>, offset: u64) -> bool {
    let from = offset.saturating_sub(LONGEST_LINE);
    let before = data.bytes(from, offset - from).unwrap_or_default();
    let line = before
        .rsplit(|&byte| byte == b'\n')
        .next()
        .unwrap_or(before);
    let last = |mark: &[u8]| memmem::rfind(line, mark);
    last(b"//").is_some() || last(b"/*") > last(b"*/")
}

/// `text` ends with a list whose opening brace is at `brace`.
fn array(text: Region<'_>, brace: u64) -> Option<Child> {
    let start = text.clipped(brace, SAMPLE_SIZE).all().ok()?;
    let items = start.get(1..memrchr(b',', start)?)?.trim_ascii_start();
    if !items.first()?.is_ascii_digit() || !spells_gpu_code(&[b"{", items, b"\n}"].concat()) {
        return None;
    }
    let from = brace.saturating_sub(LONGEST_DECLARATION);
    let before = text.bytes(from, brace - from).ok()?;
    let line_start = before
        .trim_ascii_end()
        .iter()
        .rposition(|byte| b"\n;".contains(byte));
    let line_start = line_start.map_or(0, |end| end + 1);
    let declaration = String::from_utf8_lossy(before.get(line_start..)?);
    let whole = text.tail(from + line_start as u64);
    let child = Child::new(
        StepKind::Embedded,
        format!("at {:#x}", whole.start()),
        whole,
    );
    Some(spelled(child).hinted(Hint {
        label: variable_name(&declaration).map(shortened),
        ..Hint::default()
    }))
}

/// The `code` of `const uint32_t code[] =`.
fn variable_name(declaration: &str) -> Option<&str> {
    let (before_length, _) = declaration.split_once(['[', '='])?;
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
    before_length.trim_end().rsplit(is_separator).next()
}

fn spells_gpu_code(sample: &[u8]) -> bool {
    let Ok(dump) = Dump::of_text(&String::from_utf8_lossy(sample), None) else {
        return false;
    };
    let head = dump.bytes.as_slice();
    let wrappers = [fatbin::SERIES, bundle::SERIES, package::SERIES];
    Format::detect(head, head.into()).is_some() || wrappers.iter().any(|series| series.starts(head))
}

fn spelled(mut child: Child) -> Child {
    if let Some(step) = child.path.last_mut() {
        step.compression = Some("hex text".into());
    }
    child.expecting(Expect::Spelled)
}
