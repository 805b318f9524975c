//! `alignas`, `__attribute__`, `__declspec` and `[[…]]`, as far as they change a layout.

use super::parser::Parser;
use super::types::Layout;
use crate::bytes::Result;

/// What GCC's `aligned` gives without a number, on a 64-bit host.
const LARGEST_USUAL_ALIGN: u64 = 16;
const MOST_ALIGN: u64 = 1 << 28;
const MOST_COMPONENTS: u64 = 128;
const INTRODUCERS: [&str; 5] = [
    "alignas",
    "_Alignas",
    "__attribute__",
    "__attribute",
    "__declspec",
];
/// These change a layout in ways that are not followed.
const UNREAD: [&str; 7] = [
    "mode",
    "ms_struct",
    "gcc_struct",
    "no_unique_address",
    "empty_bases",
    "matrix_type",
    "property",
];

#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u64>,
    /// The alignment is from `__declspec`, which applies to a struct that is defined after it.
    pub is_declspec: bool,
    pub is_packed: bool,
    vector: Option<VectorLength>,
}

#[derive(Clone, Copy)]
enum VectorLength {
    Bytes(u64),
    Components(u64),
}

pub fn introduces_attribute(word: &str) -> bool {
    INTRODUCERS.contains(&word)
}

impl Parser {
    pub fn starts_attribute(&self) -> bool {
        introduces_attribute(self.peek()) || (self.peek() == "[" && self.peek_second() == "[")
    }

    /// Adds any attributes that come next.
    pub fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        while self.starts_attribute() {
            let mut list = |parser: &mut Self| parser.attribute_list(found);
            match self.take_word().as_deref() {
                None => self.bracketed("[", |parser| parser.bracketed("[", list))?,
                Some("alignas" | "_Alignas") => found.align = found.align.max(self.alignment()?),
                Some("__declspec") => {
                    self.bracketed("(", &mut list)?;
                    found.is_declspec = true;
                }
                Some(_) => self.bracketed("(", |parser| parser.bracketed("(", list))?,
            }
        }
        Ok(())
    }

    fn attribute_list(&mut self, found: &mut Attributes) -> Result<()> {
        while !self.is_at_end() {
            let Some(word) = self.take_word() else {
                self.skip();
                continue;
            };
            let length = |parser: &mut Self| parser.count("a vector's length");
            match word.trim_matches('_') {
                "packed" => found.is_packed = true,
                "aligned" if self.peek() != "(" => {
                    found.align = found.align.max(Some(LARGEST_USUAL_ALIGN));
                }
                "aligned" | "align" => found.align = found.align.max(self.alignment()?),
                "vector_size" => {
                    found.vector = Some(VectorLength::Bytes(self.bracketed("(", length)?));
                }
                "ext_vector_type" => {
                    found.vector = Some(VectorLength::Components(self.bracketed("(", length)?));
                }
                name if UNREAD.contains(&name) => {
                    return Err(self.error(format_args!(
                        "the attribute {name} is not read. Build the struct with -g, and give the \
                         object file"
                    )));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Reads `(16)` or `(double)`. An alignment of 0 asks for nothing.
    fn alignment(&mut self) -> Result<Option<u64>> {
        let align = match self.attempt(|parser| parser.bracketed("(", Self::known_type)) {
            Some(model) => model.layout?.align,
            None => self.bracketed("(", |parser| parser.count("an alignment"))?,
        };
        if align > MOST_ALIGN || !(align == 0 || align.is_power_of_two()) {
            return Err(self.error(format_args!(
                "{align} is no alignment, which is a power of two such as 16"
            )));
        }
        Ok(Some(align).filter(|&align| align > 0))
    }

    /// The type as a vector, if an attribute makes it one.
    pub fn vectorized(&self, element: Layout, attributes: Attributes) -> Result<Layout> {
        let components = match attributes.vector {
            None => return Ok(element),
            Some(VectorLength::Bytes(bytes)) => bytes / element.size.max(1),
            Some(VectorLength::Components(components)) => components,
        };
        match (element.lone_number(), components) {
            (Some(scalar), 1..=MOST_COMPONENTS) => Ok(Layout {
                required_align: 1,
                ..Layout::vector(scalar.kind, scalar.size, components as u8).aligned_whole()
            }),
            _ => Err(self.error("this vector type is not read")),
        }
    }
}
