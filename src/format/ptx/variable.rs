//! Declarations of parameters and `.const` variables.

use super::lexer::Lexer;
use crate::bytes::Result;
use crate::model::{AddressSpace, Arg, ArgKind, Buffer, BufferKind, Scalar, ScalarKind};

/// Far above any that a GPU takes, and low enough that sums of sizes cannot overflow.
const LARGEST_VARIABLE: u64 = 1 << 32;

pub struct Parameter {
    pub arg: Arg,
    /// The stated alignment, or the type's own if that is greater.
    pub align: u64,
}

/// What follows `.param`.
pub fn parameter(lexer: &mut Lexer<'_>) -> Result<Parameter> {
    let mut arg = attributes(lexer)?;
    arg.name = Some(lexer.name()?.into());
    let element_size = arg.size;
    if lexer.peek() == "[" {
        arg.size = Some(array_size(lexer, element_size.unwrap_or(0))?);
        arg.scalar = None;
    }
    Ok(Parameter {
        align: arg.align.max(element_size).unwrap_or(1),
        arg,
    })
}

/// What follows `.const`, up to its `;`. The text of each initializer is added to `values`.
pub fn constants<'a>(
    lexer: &mut Lexer<'a>,
    found: &mut Vec<Buffer>,
    values: &mut Vec<&'a str>,
) -> Result<()> {
    let element_size = attributes(lexer)?.size.unwrap_or(0);
    loop {
        let name = Some(lexer.name()?.into());
        // An array declared with `[]` takes its length from its initializer.
        let mut ahead = *lexer;
        let is_unsized = ahead.accept("[") && ahead.accept("]");
        if is_unsized {
            *lexer = ahead;
        }
        let size = array_size(lexer, element_size)?;
        let length = if lexer.accept("=") {
            Some(initializer(lexer, is_unsized, values)?)
        } else {
            None
        };
        let size = if is_unsized {
            length.map(|length| length.saturating_mul(size))
        } else {
            Some(size)
        };
        found.push(Buffer {
            kind: BufferKind::Data,
            name,
            size,
            ..Buffer::default()
        });
        if !lexer.accept(",") {
            return lexer.expect(";");
        }
    }
}

/// The directives before a name. `size` is that of one element.
fn attributes(lexer: &mut Lexer<'_>) -> Result<Arg> {
    let mut arg = Arg::default();
    let mut components = 1;
    while lexer.peek().starts_with('.') {
        match lexer.next() {
            ".align" if arg.kind.is_some() => arg.pointee_align = Some(alignment(lexer)?),
            ".align" => arg.align = Some(alignment(lexer)?),
            ".ptr" => {
                arg.kind = Some(ArgKind::Pointer);
                arg.address_space = Some(AddressSpace::Generic);
            }
            ".global" => arg.address_space = Some(AddressSpace::Global),
            ".const" => arg.address_space = Some(AddressSpace::Constant),
            ".shared" => arg.address_space = Some(AddressSpace::Local),
            ".local" => arg.address_space = Some(AddressSpace::Private),
            ".texref" | ".surfref" => {
                arg.kind = Some(ArgKind::Image);
                arg.address_space = None;
            }
            ".samplerref" => {
                arg.kind = Some(ArgKind::Sampler);
                arg.address_space = None;
            }
            ".v2" => components = 2,
            ".v4" => components = 4,
            ".v8" => components = 8,
            word => {
                let scalar = scalar(word)
                    .ok_or_else(|| lexer.error(format_args!("'{word:.40}' is not a type")))?;
                arg.scalar = Some(scalar);
            }
        }
    }
    if let Some(scalar) = &mut arg.scalar {
        scalar.components *= components;
        if arg.kind == Some(ArgKind::Pointer) {
            scalar.kind = ScalarKind::Pointer;
        }
        arg.size = Some(u64::from(scalar.size) * u64::from(scalar.components));
    } else if !matches!(arg.kind, Some(ArgKind::Image | ArgKind::Sampler)) {
        return Err(lexer.unexpected("a type"));
    }
    Ok(arg)
}

fn scalar(directive: &str) -> Option<Scalar> {
    let (single, components) = match directive.strip_suffix("x2") {
        Some(single) => (single, 2),
        None => (directive, 1),
    };
    let first_digit = single.find(|letter: char| letter.is_ascii_digit())?;
    let (family, bits) = single.split_at(first_digit);
    let kind = match family {
        ".s" => ScalarKind::Signed,
        ".u" => ScalarKind::Unsigned,
        ".f" => ScalarKind::Float,
        ".b" | ".bf" => ScalarKind::Bits,
        _ => return None,
    };
    let bits = bits
        .parse::<u8>()
        .ok()
        .filter(|bits| bits.is_power_of_two() && *bits >= 8)?;
    Some(Scalar {
        kind,
        size: bits / 8,
        components,
    })
}

fn alignment(lexer: &mut Lexer<'_>) -> Result<u64> {
    match lexer.number()? {
        align if align.is_power_of_two() && align <= LARGEST_VARIABLE => Ok(align),
        align => Err(lexer.error(format_args!("{align} is not a possible alignment"))),
    }
}

fn array_size(lexer: &mut Lexer<'_>, mut size: u64) -> Result<u64> {
    while lexer.accept("[") {
        size = size.saturating_mul(lexer.number()?);
        lexer.expect("]")?;
    }
    if size > LARGEST_VARIABLE {
        Err(lexer.error("the array is larger than 4 GiB"))
    } else {
        Ok(size)
    }
}

/// Steps over what follows `=`, and adds that text to `values`. If `wants_length`, it gives the
/// number of outermost elements.
pub fn initializer<'a>(
    lexer: &mut Lexer<'a>,
    wants_length: bool,
    values: &mut Vec<&'a str>,
) -> Result<u64> {
    let text = lexer.remaining();
    let length = skip_initializer(lexer, wants_length)?;
    values.extend(text.get(..text.len() - lexer.remaining().len()));
    Ok(length)
}

fn skip_initializer(lexer: &mut Lexer<'_>, wants_length: bool) -> Result<u64> {
    let is_list = wants_length && lexer.accept("{");
    let mut length = 1;
    loop {
        match lexer.peek() {
            "" => return Err(lexer.unexpected("';'")),
            ";" => return Ok(length),
            "," if !is_list => return Ok(length),
            _ => {}
        }
        match lexer.next() {
            "{" => lexer.skip_block()?,
            "}" => return Ok(length),
            "," => length += 1,
            _ => {}
        }
    }
}
