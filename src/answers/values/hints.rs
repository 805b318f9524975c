//! What looks wrong in a dump. Any bits are some value, so each hint needs a pattern that sound
//! data all but never has.

use std::ops::Range;

use itertools::Itertools;

use super::gaps::Owners;
use super::number::{Number, float_name, little_endian, signed};
use super::span::Span;
use super::type_names::pointee_alignment;
use super::{Content, Value};
use crate::answers::layout::{ByteMap, ROW_BYTES};
use crate::model::ByteUse;
use crate::text::float::FloatFormat;

const WORD: u64 = 4;
const LOWER_HALF: u64 = 0xffff_ffff;
/// The magnitudes of the floats that programs usually pass.
const PLAIN_FLOATS: Range<f64> = 1e-9..1e9;
/// The magnitudes of the floats that people type.
const ROUND_FLOATS: Range<f64> = 1e-6..1e6;
/// The sizes, counts and indices that programs usually pass are below this.
const SMALL_INTEGER: u64 = 1 << 24;
/// Nothing is mapped in the first page.
const LOWEST_ADDRESS: u64 = 0x1000;
/// Where Linux maps heaps, libraries and GPU memory.
const USUAL_ADDRESSES: Range<u64> = 0x5500_0000_0000..0x8000_0000_0000;

/// `values` are by rising offset.
pub fn add(map: &ByteMap, span: &Span, owners: &Owners, values: &mut [Value]) {
    for index in 0..values.len() {
        let value = &values[index];
        let padding_at = |index: Option<usize>| values.get(index?).filter(|near| near.is_padding());
        let judge = Judge {
            map,
            span,
            value,
            before: padding_at(index.checked_sub(1)).filter(|gap| gap.bytes().end == value.offset),
            after: padding_at(Some(index + 1)).filter(|gap| gap.offset == value.bytes().end),
        };
        // Only one member of a union means anything, and nothing tells which.
        let is_in_union = || {
            owners
                .of(span, value.bytes())
                .iter()
                .any(|&count| count > 1)
        };
        let hint = match value.content {
            Content::Padding => Some(padding_hint(span.clipped(value.bytes()))),
            Content::Number(number, bits) if !is_in_union() => judge.hint(number, bits),
            _ => None,
        };
        values[index].hint = hint;
    }
}

struct Judge<'a> {
    map: &'a ByteMap,
    span: &'a Span,
    value: &'a Value,
    /// The padding on either side of the value, if that is not zero.
    before: Option<&'a Value>,
    after: Option<&'a Value>,
}

impl Judge<'_> {
    fn hint(&self, number: Number, bits: u64) -> Option<String> {
        let own = match number {
            Number::Float(format) => self.float(format, bits),
            Number::Signed | Number::Unsigned => self.integer(bits),
            Number::Pointer if self.value.size == 8 => self.pointer(bits),
            Number::Bool if bits > 1 => Some("A bool should be 0 or 1.".into()),
            _ => None,
        };
        joined(own, self.in_padding_before(number, bits))
    }

    fn float(&self, format: FloatFormat, bits: u64) -> Option<String> {
        let size = self.value.size;
        let fault = match format.decode(bits) {
            value if value.is_nan() => Some("It is a NaN."),
            // The range of an 8-bit float is so small that its denormals are in ordinary use.
            _ if size > 1 && format.is_denormal(bits) => {
                Some("It is a denormal, which a GPU may flush to 0.")
            }
            _ => None,
        };
        let as_float = || {
            let low = as_round_float(bits, WORD).filter(|_| size == 8 && bits >> 32 == 0)?;
            Some(format!("Its first 4 bytes are the float {low}."))
        };
        let as_integer = || {
            Some(format!(
                "As an integer, it is {}.",
                as_small_integer(bits, size)?
            ))
        };
        let meant = match fault {
            Some(_) if size >= WORD => as_float().or_else(as_integer),
            _ => None,
        };
        let meant = self
            .as_double()
            .or(meant)
            .or_else(|| self.as_two_floats(bits));
        joined(fault.map(String::from), meant)
    }

    /// A host that passes a double where the GPU takes a float.
    fn as_double(&self) -> Option<String> {
        let Value { offset, size, .. } = *self.value;
        let is_placed = size == WORD && (offset - self.span.origin).is_multiple_of(8);
        let own = self.span.number(offset, WORD).filter(|_| is_placed)?;
        let extra = self.span.extra_word.map(u64::from);
        let bits = own | self.span.number(offset + WORD, WORD).or(extra)? << 32;
        if as_round_float(own, WORD).is_some() {
            return None;
        }
        let double = as_round_float(bits, 8)?;
        match self.after {
            Some(_) => Some(format!(
                "With the padding after it, it is the double {double}."
            )),
            // A 0 before any round float makes a round double.
            None if own == 0 => None,
            None => Some(format!("With the next 4 bytes, it is the double {double}.")),
        }
    }

    /// A host that passes two floats where the GPU takes a double.
    fn as_two_floats(&self, bits: u64) -> Option<String> {
        let low = as_round_float(bits & LOWER_HALF, WORD).filter(|_| self.value.size == 8)?;
        let high = as_round_float(bits >> 32, WORD)?;
        // A float that was widened to a double has no more than 3 bits in its lower half.
        let is_widened = bits.trailing_zeros() >= 29;
        (!is_widened).then(|| format!("As two floats, it is {low} and {high}."))
    }

    fn integer(&self, bits: u64) -> Option<String> {
        let size = self.value.size;
        // The bits of 2.0 and -2.0 are a power of two and a mask.
        if bits.trailing_zeros() as u64 + 2 >= 8 * size {
            return None;
        }
        if let Some(float) = as_round_float(bits, size) {
            return Some(format!("As a {}, it is {float}.", float_name(size)));
        }
        let is_count = |half: u64| (2..1 << 16).contains(&half);
        let low = Some(bits & LOWER_HALF).filter(|&low| size == 8 && is_count(low))?;
        let high = bits >> 32;
        if is_count(high) {
            return Some(format!("As two 32-bit integers, it is {low} and {high}."));
        }
        let high = as_round_float(high, WORD)?;
        Some(format!(
            "As a 32-bit integer and a float, it is {low} and {high}."
        ))
    }

    fn pointer(&self, address: u64) -> Option<String> {
        let type_name = &self.map.fields[self.value.field].type_name;
        let used = self.map.use_of(self.value.bytes());
        if used == Some(ByteUse::NeverRead) {
            return None;
        }
        let is_read = matches!(used, Some(ByteUse::Read | ByteUse::PartlyRead));
        let is_handle = !type_name.is_empty() && !type_name.contains('*');
        let alignment =
            pointee_alignment(type_name).filter(|&least| !address.is_multiple_of(least));
        let fault = match alignment {
            _ if is_read && address == 0 => Some("It is null, and the code reads it.".into()),
            _ if is_read && !is_handle && address < LOWEST_ADDRESS => Some(format!(
                "It is too low for an address. As an integer, it is {address}."
            )),
            Some(least) => Some(format!(
                "It is misaligned: what it points to is aligned to {least}."
            )),
            None if is_read && type_name.is_empty() && address % 2 == 1 => {
                Some("It is misaligned, unless it points to single bytes.".into())
            }
            None => None,
        };
        joined(fault, self.address_nearby(address))
    }

    /// Half of an address in the pointer shows that the host put it a word away.
    fn address_nearby(&self, own: u64) -> Option<String> {
        if own == 0 || (1 << 32..1 << 57).contains(&own) {
            return None;
        }
        let offset = self.value.offset;
        let places = [
            (offset.checked_sub(WORD), "earlier"),
            (Some(offset + WORD), "later"),
        ];
        places.into_iter().find_map(|(offset, direction)| {
            let address = self.span.number(offset?, 8)?;
            let is_address = USUAL_ADDRESSES.contains(&address)
                && address as u32 != 0
                && address.is_multiple_of(16);
            is_address
                .then(|| format!("{WORD} bytes {direction} there is the address {address:#x}."))
        })
    }

    /// A host that packs its struct tighter puts a value where the GPU has padding.
    fn in_padding_before(&self, number: Number, own: u64) -> Option<String> {
        let size = self.value.size;
        let offset = self.before?.offset.next_multiple_of(size.min(WORD));
        let bits = self.span.number(offset, size)?;
        let makes_sense = |bits| match number {
            Number::Float(_) => as_round_float(bits, size).is_some(),
            Number::Signed | Number::Unsigned => {
                bits != 0 && as_small_integer(bits, size).is_some()
            }
            Number::Pointer => USUAL_ADDRESSES.contains(&bits),
            Number::Bool | Number::Bits => false,
        };
        let is_sound_address = number == Number::Pointer && makes_sense(own);
        (offset < self.value.offset && makes_sense(bits) && !is_sound_address).then(|| {
            format!(
                "At {}, where the padding before it starts, it would be {}.",
                self.map.offset_text(offset),
                number.text(bits, 8 * size)
            )
        })
    }
}

fn joined(first: Option<String>, second: Option<String>) -> Option<String> {
    let sentences = first.into_iter().chain(second);
    sentences.reduce(|text, next| format!("{text} {next}"))
}

fn padding_hint(bytes: &[u8]) -> String {
    let (words, rest) = bytes.as_chunks::<{ WORD as usize }>();
    let read_as = |text: fn(u64) -> Option<String>| {
        let words = words.iter().map(|word| little_endian(word) as u64);
        let texts: Option<Vec<_>> = words
            .map(|bits| {
                if bits == 0 {
                    Some("0".into())
                } else {
                    text(bits)
                }
            })
            .collect();
        texts.map(|texts| texts.iter().join(", "))
    };
    let is_short = rest.is_empty() && bytes.len() as u64 <= ROW_BYTES;
    let floats = || Some(("floats", read_as(|bits| as_round_float(bits, WORD))?));
    let integers = || {
        Some((
            "integers",
            read_as(|bits| Some(as_small_integer(bits, WORD)?.to_string()))?,
        ))
    };
    match is_short.then(|| floats().or_else(integers)).flatten() {
        Some((kind, texts)) if words.len() > 1 => {
            format!("It is not zero. As {kind}, it holds {texts}.")
        }
        _ => "It is not zero.".into(),
    }
}

pub fn as_small_integer(bits: u64, size: u64) -> Option<i64> {
    let integer = signed(bits, 8 * size);
    (integer.unsigned_abs() < SMALL_INTEGER).then_some(integer)
}

/// The text of the float or double with these bits, if programs usually pass one like it.
pub fn as_plain_float(bits: u64, size: u64) -> Option<String> {
    let format = FloatFormat::of_size(size).filter(|_| size >= WORD)?;
    let is_plain = PLAIN_FLOATS.contains(&format.decode(bits).abs());
    is_plain.then(|| format.text(bits))
}

/// As [`as_plain_float`], and with so few digits that hardly any bits are such a float by chance.
fn as_round_float(bits: u64, size: u64) -> Option<String> {
    let text = as_plain_float(bits, size)?;
    let mantissa = text.split('e').next()?.replace(['-', '.'], "");
    let most_digits = size as usize;
    let is_round = mantissa.trim_matches('0').len() <= most_digits;
    (is_round && ROUND_FLOATS.contains(&text.parse::<f64>().ok()?.abs())).then_some(text)
}
