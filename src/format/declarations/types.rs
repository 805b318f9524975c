//! Types with their sizes and alignments, and as members of the model.

use std::rc::Rc;

use super::scope::ScopeId;
use crate::bytes::{Error, Result, limits};
use crate::model::{Dimension, Member, Scalar, ScalarKind};

pub const POINTER_SIZE: u8 = 8;

#[derive(Clone)]
pub struct Type {
    /// As the text has it.
    pub spelling: Rc<str>,
    /// It is a template's argument, and so is not called by the name of the parameter.
    pub is_argument: bool,
    /// Why it is not known matters only once something holds the type by value.
    pub layout: Result<Layout>,
    /// Where the names within a struct or an enum are.
    pub scope: Option<ScopeId>,
    /// The scope and name of a struct that is declared, and may be defined later.
    pub forward: Option<(ScopeId, Rc<str>)>,
}

#[derive(Clone)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// The alignment that was asked for, here or within. MSVC's `#pragma pack` does not lower it.
    pub required_align: u64,
    /// What it takes as a base class. A derived class may use the padding after that.
    pub base_size: u64,
    /// Plain old data as C++03 defines it, whose trailing padding System V never uses again.
    pub is_plain: bool,
    /// It is a struct that is declared `packed`.
    pub is_packed: bool,
    /// It is a struct without data, or has one within it.
    pub has_empty_part: bool,
    /// It is declared with brackets, unlike a matrix, and so is a pointer as a parameter.
    pub is_c_array: bool,
    pub shape: Shape,
    /// How many members it expands to, and how deep they nest.
    pub member_count: u64,
    pub depth: u64,
}

#[derive(Clone)]
pub enum Shape {
    Number(Scalar),
    /// A length of `None` is a flexible array member's.
    Array(Rc<Layout>, Option<u64>),
    Record(Rc<[Field]>),
}

/// A member or a base class in its place.
#[derive(Clone)]
pub struct Field {
    pub name: Option<Rc<str>>,
    pub type_name: Rc<str>,
    pub layout: Layout,
    pub bit_offset: u64,
    pub bit_width: Option<u64>,
}

impl Type {
    pub fn new(spelling: &str, layout: Result<Layout>) -> Self {
        Self {
            spelling: spelling.into(),
            layout,
            is_argument: false,
            scope: None,
            forward: None,
        }
    }

    pub fn spelled(self, spelling: &str) -> Self {
        Self {
            spelling: spelling.into(),
            is_argument: false,
            ..self
        }
    }

    pub fn pointer(&self) -> Self {
        let space = if self.spelling.ends_with('*') {
            ""
        } else {
            " "
        };
        Self::new(&format!("{}{space}*", self.spelling), Ok(Layout::pointer()))
    }

    pub fn array(&self, length: Result<Option<u64>>) -> Self {
        let bound = length
            .clone()
            .ok()
            .flatten()
            .map(|length| length.to_string());
        let inner_start = self.spelling.find('[').unwrap_or(self.spelling.len());
        let (element, inner) = self.spelling.split_at(inner_start);
        let spelling = format!("{element}[{}]{inner}", bound.unwrap_or_default());
        let layout = self
            .layout
            .clone()
            .and_then(|element| element.array(length?));
        Self::new(
            &spelling,
            layout.map(|layout| Layout {
                is_c_array: true,
                ..layout
            }),
        )
    }
}

impl Layout {
    pub fn number(kind: ScalarKind, size: u8) -> Self {
        Self::vector(kind, size, 1)
    }

    pub fn pointer() -> Self {
        Self::number(ScalarKind::Pointer, POINTER_SIZE)
    }

    /// A vector that is aligned as one of its components.
    pub fn vector(kind: ScalarKind, size: u8, components: u8) -> Self {
        let whole_size = u64::from(size) * u64::from(components);
        Self {
            size: whole_size,
            align: size.into(),
            required_align: 1,
            base_size: whole_size,
            is_plain: true,
            is_packed: false,
            has_empty_part: false,
            is_c_array: false,
            shape: Shape::Number(Scalar {
                kind,
                size,
                components,
            }),
            member_count: 1,
            depth: 0,
        }
    }

    /// As if it were a struct that is declared with `alignas`.
    pub fn aligned(self, align: u64) -> Self {
        let size = self.size.next_multiple_of(align);
        Self {
            size,
            base_size: size,
            align,
            required_align: align,
            ..self
        }
    }

    /// Aligned to its own size, for which a vector of three takes the room of four.
    pub fn aligned_whole(self) -> Self {
        let align = self.size.next_power_of_two();
        self.aligned(align)
    }

    pub fn array(self, length: Option<u64>) -> Result<Self> {
        let size = self.size.saturating_mul(length.unwrap_or(0));
        limits::HOST_STRUCT_BYTES.check(size)?;
        limits::TYPE_DEPTH.check(self.depth + 1)?;
        if !self.size.is_multiple_of(self.align) {
            return Err(Error::unsupported(
                "an array's elements cannot be aligned to more than their size",
            ));
        }
        Ok(Self {
            size,
            base_size: size,
            depth: self.depth + 1,
            shape: Shape::Array(Rc::new(self.clone()), length),
            ..self
        })
    }

    /// `None` unless it is one number, and no vector.
    pub fn lone_number(&self) -> Option<Scalar> {
        match self.shape {
            Shape::Number(scalar) if scalar.components == 1 => Some(scalar),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        let kind = self.lone_number().map(|scalar| scalar.kind);
        kind.is_some_and(|kind| !matches!(kind, ScalarKind::Float | ScalarKind::Pointer))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.shape, Shape::Record(_)) && self.base_size == 0
    }

    /// The names of a struct's members, with those that it inherits.
    pub fn field_names(&self) -> Vec<String> {
        let Shape::Record(fields) = &self.shape else {
            return Vec::new();
        };
        let names = |field: &Field| match &field.name {
            Some(name) if *name != field.type_name => vec![name.to_string()],
            _ => field.layout.field_names(),
        };
        fields.iter().flat_map(names).collect()
    }

    /// The type as a member that has no name and lies at offset 0, as DWARF would give it.
    pub fn member(&self) -> Member {
        let mut member = Member::default();
        match &self.shape {
            Shape::Number(scalar) => member.scalar = Some(*scalar),
            Shape::Record(fields) => member.members = fields.iter().map(Field::member).collect(),
            Shape::Array(element, length) => {
                member = element.member();
                let outermost = Dimension {
                    length: *length,
                    stride: element.size,
                };
                member.dimensions.insert(0, outermost);
                member.element_size.get_or_insert(element.size);
                member.array_stride = Some(element.size);
            }
        }
        member.size = Some(self.size).filter(|_| !matches!(self.shape, Shape::Array(_, None)));
        member
    }
}

impl Field {
    fn member(&self) -> Member {
        let member = self.layout.member();
        Member {
            name: self.name.as_deref().map(String::from),
            type_name: Some(self.type_name.to_string()),
            offset: self.bit_offset / 8,
            bit_offset: self.bit_width.map(|_| self.bit_offset % 8),
            bit_size: self.bit_width,
            size: member.size.filter(|_| self.bit_width.is_none()),
            ..member
        }
    }
}
