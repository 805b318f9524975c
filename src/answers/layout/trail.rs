//! The way to a member through structs and arrays, as a name and an offset.

use super::{Extent, Field};
use crate::text::parse_number;

/// The way from the outermost member to one field.
#[derive(Clone, Default)]
pub struct Trail {
    /// As the source spells it.
    pub name: String,
    /// With base classes and anonymous structs too.
    pub long_name: String,
    /// How far the chosen elements lie after the first ones, which the fields describe.
    pub shift: u64,
}

/// One dimension of an array, or the vectors of a matrix.
#[derive(Clone, Copy)]
pub struct Level {
    pub length: Option<u64>,
    pub stride: u64,
    /// `row` or `column`, for a matrix.
    pub vector: Option<&'static str>,
    /// A matrix whose first index in the source does not choose one of the stored vectors.
    pub is_crosswise: bool,
}

impl Extent {
    pub fn levels(&self) -> impl Iterator<Item = Level> {
        let dimensions = self.dimensions.iter().map(|dimension| (dimension, None));
        let order = if self.row_major { "row" } else { "column" };
        let vectors = self
            .vectors
            .iter()
            .map(move |vectors| (vectors, Some(order)));
        let is_crosswise = self.row_major != self.is_indexed_by_row;
        dimensions
            .chain(vectors)
            .map(move |(dimension, vector)| Level {
                is_crosswise: is_crosswise && vector.is_some(),
                length: dimension.length,
                stride: dimension.stride,
                vector,
            })
    }
}

impl Level {
    /// Reads `[5]` or `,column2` from the start of the text. `[2]` is a vector too, unless the
    /// matrix is crosswise.
    pub fn take_index(self, text: &str) -> Option<(u64, &str)> {
        let named = self
            .vector
            .and_then(|order| text.strip_prefix(',')?.strip_prefix(order));
        let (index, rest) = match named {
            Some(named) => named.split_at_checked(named.find(['[', '.']).unwrap_or(named.len()))?,
            None if self.is_crosswise => return None,
            None => bracketed(text)?,
        };
        Some((parse_number(index)?, rest))
    }
}

/// `5` and the rest, for text that starts with `[5]`.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('[')?.split_once(']')
}

/// `,row2[1]` for the `[1][2]` of a crosswise matrix that is stored by rows.
pub fn by_vector(text: &str, level: Level) -> Option<String> {
    let order = level.vector.filter(|_| level.is_crosswise)?;
    let (component, rest) = bracketed(text)?;
    let (vector, _) = bracketed(rest).filter(|(_, rest)| rest.is_empty())?;
    Some(format!(",{order}{vector}[{component}]"))
}

impl Field {
    /// A base class or an anonymous struct, which the source leaves out of its members' names.
    pub(super) fn is_unwritten(&self) -> bool {
        let extent = self.extent.as_ref();
        extent.is_some_and(|extent| extent.is_unwritten)
    }
}

impl Trail {
    pub fn to(&self, field: &Field) -> Self {
        let joined = |outer: &str| match outer {
            "" => field.name.clone(),
            _ => format!("{outer}.{}", field.name),
        };
        Self {
            name: if field.is_unwritten() {
                self.name.clone()
            } else {
                joined(&self.name)
            },
            long_name: joined(&self.long_name),
            shift: self.shift,
        }
    }

    pub fn enter(&mut self, level: Level, element: u64) {
        let index = match level.vector {
            Some(order) => format!(", {order} {element}"),
            None => format!("[{element}]"),
        };
        self.name += &index;
        self.long_name += &index;
        let distance = element.saturating_mul(level.stride);
        self.shift = self.shift.saturating_add(distance);
    }

    /// Enters the component that all of the text names, as `.z` or `[2]` does.
    pub fn enter_component(&mut self, extent: &Extent, text: &str) -> Option<()> {
        let components = extent.components?;
        let index = match text.strip_prefix('.').filter(|letter| letter.len() == 1) {
            Some(letter) => "xyzw".find(letter).or("rgba".find(letter))? as u64,
            None => parse_number(bracketed(text).filter(|(_, rest)| rest.is_empty())?.0)?,
        };
        if index >= components.length? {
            return None;
        }
        self.name += text;
        self.long_name += text;
        self.shift = self
            .shift
            .saturating_add(index.saturating_mul(components.stride));
        Some(())
    }

    pub fn enter_first_element(&mut self, field: &Field) {
        for level in field.extent.iter().flat_map(Extent::levels) {
            self.enter(level, 0);
        }
    }

    /// Enters the element that holds the byte at this distance, and tells how far into it the byte
    /// lies. `None` if it is past the last element.
    pub fn enter_element_at(&mut self, extent: &Extent, mut distance: u64) -> Option<u64> {
        for (rank, level) in extent.levels().enumerate() {
            let element = distance.checked_div(level.stride).unwrap_or(0);
            if level.length.is_some_and(|length| element >= length) {
                // After an inner level, the byte is in the padding of the element around it.
                return (rank > 0).then_some(distance);
            }
            self.enter(level, element);
            distance -= element * level.stride;
        }
        Some(distance)
    }
}
