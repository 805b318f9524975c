//! As much of an LLVM 3.7 module as reflection needs: its types, integer constants and metadata.

use rustc_hash::FxHashMap;

use super::bitstream::{self, Visitor};
use crate::bytes::{Budget, Error, Reader, Result, limits};
use crate::format::directx::hlsl::round_up;

const MODULE: u64 = 8;
const CONSTANTS: u64 = 11;
const METADATA: u64 = 15;
const TYPES: u64 = 17;

const GROUP_SHARED: u64 = 3;
/// In a global's second operand: its type is that of the value, and not a pointer to it.
const HAS_EXPLICIT_TYPE: u64 = 2;

pub type TypeId = u64;

pub enum Type {
    Number { bits: u64 },
    Pointer { pointee: TypeId, space: u64 },
    Array { length: u64, element: TypeId },
    Vector { length: u64, element: TypeId },
    Struct { name: String, fields: Vec<TypeId> },
    Other,
}

/// What a type comes to in memory.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub scalars: u64,
    size: u64,
    align: u64,
}

enum Metadata {
    Text(String),
    Value {
        of_type: TypeId,
        value: u64,
    },
    /// Each operand is an id plus 1, or 0 for null.
    Node(Vec<u64>),
    Other,
}

pub struct Ir {
    /// If not, 16-bit types stand for minimum precision, and take 32 bits.
    pub has_16_bit_types: bool,
    types: Vec<(Type, Extent)>,
    /// Each value, if it is an integer constant.
    values: Vec<Option<i64>>,
    metadata: Vec<Metadata>,
    named: FxHashMap<String, Vec<u64>>,
    shared_globals: Vec<TypeId>,
    /// The name for the next struct or named metadata.
    pending_name: String,
    kept: Budget,
}

/// A place in the metadata. What is null, absent or of another kind gives `None`.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    ir: &'a Ir,
    content: Option<&'a Metadata>,
}

impl Ir {
    pub fn read(bitcode: Reader<'_>) -> Result<Self> {
        let mut ir = Self {
            has_16_bit_types: false,
            types: Vec::new(),
            values: Vec::new(),
            metadata: Vec::new(),
            named: FxHashMap::default(),
            shared_globals: Vec::new(),
            pending_name: String::new(),
            kept: Budget::new(limits::METADATA_VALUES),
        };
        bitstream::read(bitcode, &mut ir)?;
        Ok(ir)
    }

    pub fn type_of(&self, id: TypeId) -> &Type {
        element(&self.types, id).map_or(&Type::Other, |(content, _)| content)
    }

    pub fn extent(&self, id: TypeId) -> Extent {
        element(&self.types, id).map_or_else(Extent::default, |&(_, extent)| extent)
    }

    /// The type inside any arrays, and their lengths, outermost first.
    pub fn without_arrays(&self, mut id: TypeId) -> Result<(TypeId, Vec<u64>)> {
        let mut lengths = Vec::new();
        while let &Type::Array { length, element } = self.type_of(id) {
            lengths.push(length);
            limits::TYPE_DEPTH.check(lengths.len() as u64)?;
            id = element;
        }
        Ok((id, lengths))
    }

    pub fn shared_bytes(&self) -> u64 {
        let sizes = self.shared_globals.iter().map(|&id| self.extent(id).size);
        sizes.fold(0, u64::saturating_add)
    }

    /// The operands of the named metadata.
    pub fn named(&self, name: &str) -> impl Iterator<Item = Node<'_>> + use<'_> {
        let ids = self.named.get(name).into_iter().flatten();
        ids.map(|&id| self.node(Some(id)))
    }

    fn node(&self, id: Option<u64>) -> Node<'_> {
        Node {
            ir: self,
            content: id.and_then(|id| element(&self.metadata, id)),
        }
    }

    fn module_record(&mut self, code: u64, operands: &[u64]) {
        match (code, operands) {
            (3, layout) => self.has_16_bit_types = text(layout).contains("f16:16"),
            (7, &[of_type, flags, ..]) => {
                let (content, space) = match self.type_of(of_type) {
                    _ if flags & HAS_EXPLICIT_TYPE != 0 => (of_type, flags >> 2),
                    &Type::Pointer { pointee, space } => (pointee, space),
                    _ => (of_type, 0),
                };
                if space == GROUP_SHARED {
                    self.shared_globals.push(content);
                }
                self.values.push(None);
            }
            // A function or an alias.
            (8 | 9 | 14, _) => self.values.push(None),
            _ => {}
        }
    }

    fn type_record(&mut self, code: u64, operands: &[u64]) -> Result<()> {
        let content = match (code, operands) {
            // The number of types.
            (1, _) => return Ok(()),
            (19, name) => {
                self.pending_name = text(name);
                return Ok(());
            }
            (3, _) => Type::Number { bits: 32 },
            (4, _) => Type::Number { bits: 64 },
            (10, _) => Type::Number { bits: 16 },
            (7, &[bits]) => Type::Number { bits },
            (8, &[pointee, space]) => Type::Pointer { pointee, space },
            (11, &[length, element]) => Type::Array { length, element },
            (12, &[length, element]) => Type::Vector { length, element },
            (18 | 20, [_is_packed, fields @ ..]) => Type::Struct {
                name: std::mem::take(&mut self.pending_name),
                fields: self.keep(fields)?,
            },
            _ => Type::Other,
        };
        self.pending_name.clear();
        let extent = self.measure(&content);
        self.types.push((content, extent));
        Ok(())
    }

    /// A type's parts come before it, so theirs are known.
    fn measure(&self, content: &Type) -> Extent {
        match *content {
            Type::Number { bits } => {
                let size = match bits {
                    16 if self.has_16_bit_types => 2,
                    64 => 8,
                    _ => 4,
                };
                Extent {
                    scalars: 1,
                    size,
                    align: size,
                }
            }
            Type::Array { length, element } | Type::Vector { length, element } => {
                let element = self.extent(element);
                Extent {
                    scalars: element.scalars.saturating_mul(length),
                    size: element.size.saturating_mul(length),
                    align: element.align,
                }
            }
            Type::Struct { ref fields, .. } => {
                let mut whole = Extent::default();
                for field in fields.iter().map(|&field| self.extent(field)) {
                    whole.scalars = whole.scalars.saturating_add(field.scalars);
                    whole.size = round_up(whole.size, field.align).saturating_add(field.size);
                    whole.align = whole.align.max(field.align);
                }
                whole.size = round_up(whole.size, whole.align);
                whole
            }
            Type::Pointer { .. } | Type::Other => Extent::default(),
        }
    }

    /// The data layout comes after the types, whose sizes depend on it.
    fn measure_again(&mut self) {
        for (content, _) in std::mem::take(&mut self.types) {
            let extent = self.measure(&content);
            self.types.push((content, extent));
        }
    }

    fn constant_record(&mut self, code: u64, operands: &[u64]) {
        match (code, operands) {
            // The type of those that follow.
            (1, _) => {}
            (2, _) => self.values.push(Some(0)),
            (4, &[signed]) => {
                let magnitude = (signed >> 1) as i64;
                let is_negative = signed & 1 == 1;
                let value = if is_negative { -magnitude } else { magnitude };
                self.values.push(Some(value));
            }
            _ => self.values.push(None),
        }
    }

    fn metadata_record(&mut self, code: u64, operands: &[u64]) -> Result<()> {
        let metadata = match (code, operands) {
            (1, letters) => Metadata::Text(text(letters)),
            (2, &[of_type, value]) => Metadata::Value { of_type, value },
            (3 | 5, ids) => Metadata::Node(self.keep(ids)?),
            (4, name) => {
                self.pending_name = text(name);
                return Ok(());
            }
            // The name of a kind of attachment.
            (6, _) => return Ok(()),
            (10, ids) => {
                let ids = self.keep(ids)?;
                self.named
                    .insert(std::mem::take(&mut self.pending_name), ids);
                return Ok(());
            }
            _ => Metadata::Other,
        };
        self.metadata.push(metadata);
        Ok(())
    }

    fn keep(&mut self, ids: &[u64]) -> Result<Vec<u64>> {
        self.kept.claim(ids.len() as u64)?;
        Ok(ids.to_vec())
    }
}

impl Visitor for Ir {
    fn wants(&self, block: u64) -> bool {
        matches!(block, MODULE | CONSTANTS | METADATA | TYPES)
    }

    fn record(&mut self, block: u64, code: u64, operands: &[u64]) -> Result<()> {
        self.kept.claim(1)?;
        match block {
            MODULE => {
                let had_16_bit_types = self.has_16_bit_types;
                self.module_record(code, operands);
                if self.has_16_bit_types && !had_16_bit_types {
                    self.kept.claim(self.types.len() as u64)?;
                    self.measure_again();
                }
            }
            CONSTANTS => self.constant_record(code, operands),
            TYPES => self.type_record(code, operands)?,
            _ => self.metadata_record(code, operands)?,
        }
        Ok(())
    }
}

fn element<T>(list: &[T], id: u64) -> Option<&T> {
    list.get(usize::try_from(id).ok()?)
}

fn text(letters: &[u64]) -> String {
    let letters = letters.iter().take(limits::NAME_BYTES.most as usize);
    let bytes: Vec<_> = letters.map(|&letter| letter as u8).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

impl<'a> Node<'a> {
    fn ids(self) -> &'a [u64] {
        match self.content {
            Some(Metadata::Node(ids)) => ids,
            _ => &[],
        }
    }

    pub fn at(self, index: usize) -> Self {
        let id = self.ids().get(index).and_then(|id| id.checked_sub(1));
        self.ir.node(id)
    }

    pub fn items(self) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        (0..self.ids().len()).map(move |index| self.at(index))
    }

    /// The value for a tag, in a node of alternating tags and values.
    pub fn tagged(self, tag: u32) -> Option<Self> {
        /// DXIL has about two dozen, and many records can share one long node.
        const MOST_TAGS: usize = 64;
        let mut places = (0..self.ids().len()).step_by(2).take(MOST_TAGS);
        let place = places.find(|&place| self.at(place).number() == Some(tag))?;
        Some(self.at(place + 1))
    }

    pub fn text(self) -> Option<&'a str> {
        match self.content? {
            Metadata::Text(text) => Some(text),
            _ => None,
        }
    }

    /// DXIL's numbers have 32 bits, so that −1 is all ones.
    pub fn number(self) -> Option<u32> {
        match self.content? {
            &Metadata::Value { value, .. } => Some((*element(&self.ir.values, value)?)? as u32),
            _ => None,
        }
    }

    /// A number that DXIL requires.
    pub fn required(self, what: &str) -> Result<u32> {
        self.number()
            .ok_or_else(|| Error::damaged(format_args!("{what} is not a number")))
    }

    pub fn value_type(self) -> Option<TypeId> {
        match self.content? {
            &Metadata::Value { of_type, .. } => Some(of_type),
            _ => None,
        }
    }
}
