//! Where in a block or an argument a pointer points, and which bytes a load through it reads.

use std::rc::Rc;

use crate::bytes::Result;
use crate::format::code::function::{Loads, Work};
use crate::format::spirv::types::{Dialect, MatrixLayout, Shape, Type};

pub const COMPUTED: &str =
    "It loads at an index that is computed, or that a specialisation constant decides.";

#[derive(Clone)]
pub struct Place {
    /// Absent after a computed index.
    pub offset: Option<u64>,
    content: Content,
}

#[derive(Clone)]
enum Content {
    /// An array of blocks, whose index picks a descriptor and adds no offset.
    Blocks(Rc<Type>),
    /// The layout is that of the nearest struct member around it.
    Typed(Rc<Type>, MatrixLayout),
    /// A scalar, or a column of a matrix, whose components can lie apart.
    Numbers { size: u64, count: u64, step: u64 },
}

impl Place {
    pub fn typed(offset: Option<u64>, content: Rc<Type>) -> Self {
        Self {
            offset,
            content: Content::Typed(content, MatrixLayout::default()),
        }
    }

    /// The start of a shader's variable.
    pub fn of_block(content: Rc<Type>) -> Self {
        match content.as_array() {
            Some(_) => Self {
                offset: Some(0),
                content: Content::Blocks(content),
            },
            None => Self::typed(Some(0), content),
        }
    }

    /// Whether the two are the same, given that one id holds both and so they have one type.
    pub fn is_same(&self, other: &Self) -> bool {
        self.offset == other.offset && self.spacing() == other.spacing()
    }

    fn spacing(&self) -> (Option<u64>, bool) {
        match self.content {
            Content::Blocks(_) => (None, false),
            Content::Typed(_, matrix) => (matrix.stride, matrix.is_row_major),
            Content::Numbers { step, .. } => (Some(step), false),
        }
    }

    fn moved(&self, index: Option<u64>, stride: Option<u64>) -> Option<u64> {
        self.offset?.checked_add(index?.checked_mul(stride?)?)
    }

    /// The place so many whole pointees further on, as in C's pointer arithmetic.
    pub fn stepped(self, index: Option<u64>, dialect: Dialect) -> Self {
        let stride = match &self.content {
            _ if index == Some(0) => return self,
            _ if dialect == Dialect::Shader => None,
            Content::Typed(content, matrix) => content.size(*matrix, dialect),
            Content::Numbers { size, .. } => Some(*size),
            Content::Blocks(_) => None,
        };
        Self {
            offset: self.moved(index, stride),
            ..self
        }
    }

    /// The member or element with this index. `None` if the type has no such part.
    pub fn inside(&self, index: Option<u64>) -> Option<Self> {
        let numbers = |size, count, step| Content::Numbers { size, count, step };
        let (offset, content) = match &self.content {
            Content::Blocks(blocks) => {
                return Some(Self::of_block(Rc::clone(&blocks.as_array()?.element)));
            }
            &Content::Numbers { size, step, .. } => {
                (self.moved(index, Some(step)), numbers(size, 1, size))
            }
            Content::Typed(content, matrix) => match &content.shape {
                Shape::Struct(structure) => {
                    let field = structure.fields.get(usize::try_from(index?).ok()?)?;
                    let content = Content::Typed(Rc::clone(&field.content), field.matrix);
                    (self.moved(Some(1), field.offset), content)
                }
                Shape::Array(array) => {
                    let content = Content::Typed(Rc::clone(&array.element), *matrix);
                    (self.moved(index, array.stride), content)
                }
                Shape::Vector(number, _) => {
                    let size = number.size();
                    (self.moved(index, Some(size)), numbers(size, 1, size))
                }
                &Shape::Matrix { number, rows, .. } if matrix.is_row_major => {
                    let size = number.size();
                    let column = numbers(size, rows, matrix.stride?);
                    (self.moved(index, Some(size)), column)
                }
                &Shape::Matrix { number, rows, .. } => {
                    let size = number.size();
                    (self.moved(index, matrix.stride), numbers(size, rows, size))
                }
                Shape::Pointer { .. } | Shape::Opaque { .. } => return None,
            },
        };
        Some(Self { offset, content })
    }

    /// Adds the bytes of all that lies here. An array counts whole, with the padding inside it,
    /// since it can have billions of elements.
    pub fn load(&self, loads: &mut Loads, work: &mut Work) -> Result<()> {
        work.step(1)?;
        let Some(offset) = self.offset else {
            loads.lose(COMPUTED);
            return Ok(());
        };
        let part_count = match &self.content {
            Content::Blocks(_) => 1,
            &Content::Numbers { size, count: 1, .. } => {
                loads.ranges.push([offset, size]);
                0
            }
            Content::Numbers { count, .. } => *count,
            Content::Typed(content, _) if content.as_struct().is_some() => {
                content.fields().len() as u64
            }
            Content::Typed(content, matrix) => {
                match content
                    .data_end(*matrix)
                    .filter(|_| !content.is_specialized)
                {
                    Some(size) => loads.ranges.push([offset, size]),
                    None => loads.lose(COMPUTED),
                }
                0
            }
        };
        for index in 0..part_count {
            if let Some(part) = self.inside(Some(index)) {
                part.load(loads, work)?;
            }
        }
        Ok(())
    }
}
