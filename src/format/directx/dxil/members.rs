//! A buffer's members, from LLVM's types and the annotations that give them names and offsets.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::ir::{Ir, Node, Type, TypeId};
use crate::bytes::{Error, Result, limits};
use crate::format::directx::hlsl::{ELEMENT, Number, Packing, Shape, round_up, widest_scalar};
use crate::format::directx::resource::Allowance;
use crate::model::{Member, ScalarKind};

// The tags of a field's annotation.
const MATRIX: u32 = 2;
const OFFSET: u32 = 3;
const NAME: u32 = 6;
const SCALAR: u32 = 7;
const IS_USED: u32 = 9;
const RESOURCE: u32 = 10;
const BIT_FIELDS: u32 = 11;
const BIT_WIDTH: u32 = 12;

const ROW_MAJOR: u32 = 1;
/// What dxc puts before a struct's name, outermost first.
const NAME_PREFIXES: [&str; 4] = ["hostlayout.", "dx.alignment.legacy.", "struct.", "class."];

pub struct Annotations<'a> {
    ir: &'a Ir,
    /// Each struct's size in a constant buffer, and then the tags of each of its fields.
    structs: FxHashMap<TypeId, Node<'a>>,
    /// Validators before 1.5 did not let the compiler mark what is used.
    has_marks: bool,
}

impl<'a> Annotations<'a> {
    pub fn of(ir: &'a Ir) -> Self {
        let mut lists = ir.named("dx.typeAnnotations");
        let of_structs = lists.find(|list| list.at(0).number() == Some(0));
        let pairs = of_structs.into_iter().flat_map(|list| list.items().skip(1));
        let structs = pairs
            .tuples()
            .filter_map(|(value, annotation)| Some((value.value_type()?, annotation)));
        let is_old = |version: Node<'_>| {
            version.at(0).number() == Some(1) && version.at(1).number() < Some(5)
        };
        Self {
            ir,
            structs: structs.collect(),
            has_marks: !ir.named("dx.valver").any(is_old),
        }
    }

    /// The struct behind a resource's symbol.
    pub fn struct_of(&self, symbol: Node<'_>) -> Result<Option<TypeId>> {
        match symbol.value_type().map(|id| self.ir.type_of(id)) {
            Some(&Type::Pointer { pointee, .. }) => Ok(Some(self.ir.without_arrays(pointee)?.0)),
            _ => Ok(None),
        }
    }

    pub fn size(&self, id: TypeId) -> Option<u64> {
        self.structs.get(&id)?.at(0).number().map(Into::into)
    }

    /// The members of a constant or texture buffer. It has none if the shader is stripped.
    pub fn variables(&self, id: TypeId, allowance: &mut Allowance) -> Result<Vec<Member>> {
        let mut members = self.members(id, Packing::Registers, 0, allowance)?;
        // The compiler has dropped every buffer that it does not use.
        if let [only] = members.as_mut_slice() {
            only.used = self.has_marks.then_some(true);
        }
        Ok(members)
    }

    /// The element of a structured buffer, which is the first field of the buffer's class.
    pub fn element(&self, id: TypeId, allowance: &mut Allowance) -> Result<Option<Member>> {
        let Some((field, tags)) = self.fields(id).next() else {
            return Ok(None);
        };
        let element = self.member(field, tags, Packing::Tight, 0, allowance)?;
        Ok(element.map(|element| Member {
            name: Some(ELEMENT.into()),
            ..element
        }))
    }

    fn fields(&self, id: TypeId) -> impl Iterator<Item = (TypeId, Node<'a>)> {
        let fields = match self.ir.type_of(id) {
            Type::Struct { fields, .. } => fields.as_slice(),
            _ => &[],
        };
        let annotation = self.structs.get(&id).into_iter();
        let tags = annotation.flat_map(|annotation| annotation.items().skip(1));
        fields.iter().copied().zip(tags)
    }

    fn members(
        &self,
        id: TypeId,
        packing: Packing,
        depth: u64,
        allowance: &mut Allowance,
    ) -> Result<Vec<Member>> {
        limits::TYPE_DEPTH.check(depth)?;
        let mut members = Vec::new();
        let mut end = 0;
        for (field, tags) in self.fields(id) {
            let Some(mut member) = self.member(field, tags, packing, depth, allowance)? else {
                continue;
            };
            member.name = name(tags, allowance)?;
            // The annotations have a constant buffer's offsets, even for a structured buffer.
            member.offset = match packing {
                Packing::Registers => number(tags, OFFSET, "a member's offset")?.into(),
                Packing::Tight => round_up(end, widest_scalar(&member)),
            };
            end = member.offset.saturating_add(member.size.unwrap_or(0));
            if packing == Packing::Registers && depth == 0 && self.has_marks {
                let mark = tags.tagged(IS_USED).and_then(Node::number);
                member.used = Some(mark.is_some_and(|mark| mark != 0));
            }
            match tags.tagged(BIT_FIELDS) {
                Some(fields) => {
                    for tags in fields.items() {
                        members.push(self.bit_field(&member, tags, allowance)?);
                    }
                }
                None => members.push(member),
            }
        }
        Ok(members)
    }

    fn bit_field(
        &self,
        word: &Member,
        tags: Node<'_>,
        allowance: &mut Allowance,
    ) -> Result<Member> {
        allowance.claim_item()?;
        let first_bit = u64::from(number(tags, OFFSET, "a bit-field's offset")?);
        let own = tags.tagged(SCALAR).and_then(Node::number);
        let own = own.and_then(|scalar| self.number(scalar));
        Ok(Member {
            name: name(tags, allowance)?,
            type_name: own.map(|own| own.0.into()).or(word.type_name.clone()),
            offset: word.offset.saturating_add(first_bit / 8),
            bit_offset: Some(first_bit % 8),
            bit_size: Some(number(tags, BIT_WIDTH, "a bit-field's width")?.into()),
            scalar: own.map(|own| own.times(1)).or(word.scalar),
            used: word.used,
            ..Member::default()
        })
    }

    /// A field without its name and offset. `None` for a resource or an empty struct.
    fn member(
        &self,
        field: TypeId,
        tags: Node<'_>,
        packing: Packing,
        depth: u64,
        allowance: &mut Allowance,
    ) -> Result<Option<Member>> {
        allowance.claim_item()?;
        if tags.tagged(RESOURCE).is_some() {
            return Ok(None);
        }
        let (inner, lengths) = self.ir.without_arrays(field)?;
        let mut length = lengths.iter().copied().reduce(u64::saturating_mul);
        let Some(scalar) = tags.tagged(SCALAR) else {
            let members = self.members(inner, packing, depth + 1, allowance)?;
            let type_name = allowance.name(self.struct_name(inner))?;
            let element = packing.structure(type_name, members);
            return Ok(element.map(|element| repeated(element, length, packing)));
        };
        let scalar = scalar.required("a member's type")?;
        let number = self.number(scalar).ok_or_else(|| {
            Error::unsupported(format_args!("the scalar type {scalar} is not known"))
        })?;
        let shape = match (tags.tagged(MATRIX), self.ir.type_of(inner)) {
            (Some(matrix), inner) => {
                let rows = side(matrix.at(0).required("a matrix's height")?.into())?;
                let columns = side(matrix.at(1).required("a matrix's width")?.into())?;
                let matrices =
                    self.ir.extent(field).scalars / (u64::from(rows) * u64::from(columns));
                // Unless it is a class, the innermost array is the matrix itself.
                let own_arrays = usize::from(!matches!(inner, Type::Struct { .. }));
                length = (matrices > 1 || lengths.len() > own_arrays).then_some(matrices);
                Shape::Matrix {
                    rows,
                    columns,
                    is_row_major: matrix.at(2).number() == Some(ROW_MAJOR),
                }
            }
            (None, &Type::Vector { length, .. }) => Shape::Vector(side(length)?),
            (None, _) => Shape::Scalar,
        };
        let element = packing.numeric(number, shape);
        Ok(Some(repeated(element, length, packing)))
    }

    /// The name as the source has it.
    fn struct_name(&self, id: TypeId) -> &'a str {
        let Type::Struct { name, .. } = self.ir.type_of(id) else {
            return "";
        };
        let name = NAME_PREFIXES.iter().fold(name.as_str(), |name, prefix| {
            name.strip_prefix(prefix).unwrap_or(name)
        });
        // LLVM numbers the types that would share a name.
        match name.rsplit_once('.') {
            Some((stem, suffix)) if suffix.parse::<u32>().is_ok() => stem,
            _ => name,
        }
    }

    /// By `DXIL::ComponentType`. The normalised types are stored as plain floats.
    fn number(&self, scalar: u32) -> Option<Number> {
        let is_narrow = self.ir.has_16_bit_types;
        Some(match scalar {
            1 => Number::BOOL,
            2 if is_narrow => Number::INT16,
            2 => Number::MIN16INT,
            3 if is_narrow => Number::UINT16,
            3 => Number::MIN16UINT,
            4 => Number::INT,
            5 => Number::UINT,
            6 => Number::INT64,
            7 => Number::UINT64,
            8 | 11 | 12 if is_narrow => Number::HALF,
            8 | 11 | 12 => Number::MIN16FLOAT,
            9 | 13 | 14 => Number::FLOAT,
            10 | 15 | 16 => Number::DOUBLE,
            17 => Number("int8_t4_packed", ScalarKind::Unsigned, 4),
            18 => Number("uint8_t4_packed", ScalarKind::Unsigned, 4),
            _ => return None,
        })
    }
}

fn repeated(element: Member, length: Option<u64>, packing: Packing) -> Member {
    match length {
        Some(length) => packing.array(element, length),
        None => element,
    }
}

/// The length of a vector, or of a matrix's rows or columns.
fn side(length: u64) -> Result<u8> {
    let side = u8::try_from(length).ok().filter(|&side| side > 0);
    side.ok_or_else(|| Error::unsupported(format_args!("vectors of {length} are not read")))
}

fn name(tags: Node<'_>, allowance: &mut Allowance) -> Result<Option<String>> {
    allowance.name(tags.tagged(NAME).and_then(Node::text).unwrap_or_default())
}

fn number(tags: Node<'_>, tag: u32, what: &str) -> Result<u32> {
    let value = tags.tagged(tag);
    value
        .ok_or_else(|| Error::damaged(format_args!("{what} is missing")))?
        .required(what)
}
