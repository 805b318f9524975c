//! Where a struct's members go, by the rules of the System V ABI with Itanium's C++ ABI, or of
//! MSVC.
//! Both are for 64-bit hosts, and are tested against clang's layouts.

use std::rc::Rc;

use super::Abi;
use super::attributes::Attributes;
use super::types::{Field, Layout, POINTER_SIZE, Shape};
use crate::bytes::{Error, Result, limits};

/// A struct, class or union as it is declared.
#[derive(Default)]
pub struct Record {
    pub is_union: bool,
    /// It has something that plain old data may not have, such as a constructor.
    pub is_elaborate: bool,
    pub attributes: Attributes,
    pub pack: Option<u64>,
    pub bases: Vec<Declared>,
    pub members: Vec<Declared>,
}

/// A member or base class that has no place yet.
pub struct Declared {
    pub name: Option<Rc<str>>,
    pub type_name: Rc<str>,
    pub layout: Layout,
    pub attributes: Attributes,
    pub bit_width: Option<u64>,
}

/// The integer that MSVC is filling with bit-fields. It ends where the data does.
#[derive(Clone, Copy)]
struct OpenUnit {
    size: u64,
    free_bits: u64,
}

struct Placer<'a> {
    record: &'a Record,
    abi: Abi,
    pack: u64,
    end_bit: u64,
    align: u64,
    required_align: u64,
    open_unit: Option<OpenUnit>,
    fields: Vec<Field>,
}

impl Record {
    pub fn layout(&self, abi: Abi) -> Result<Layout> {
        self.check_empty_bases()?;
        let pack = match abi {
            Abi::SystemV => self.pack,
            Abi::Msvc if self.attributes.is_packed => Some(1),
            Abi::Msvc => self.pack.filter(|&pack| pack <= POINTER_SIZE.into()),
        };
        let mut placer = Placer {
            record: self,
            abi,
            pack: pack.unwrap_or(u64::MAX),
            end_bit: 0,
            align: 1,
            required_align: 1,
            open_unit: None,
            fields: Vec::new(),
        };
        for base in &self.bases {
            placer.base(base);
            limits::HOST_STRUCT_BYTES.check(placer.end())?;
        }
        for member in &self.members {
            match (member.bit_width, abi) {
                (None, _) => placer.member(member),
                (Some(width), Abi::SystemV) => placer.system_v_bit_field(member, width),
                (Some(width), Abi::Msvc) => placer.msvc_bit_field(member, width),
            }
            limits::HOST_STRUCT_BYTES.check(placer.end())?;
        }
        placer.finish()
    }

    fn layouts(&self) -> impl Iterator<Item = &Layout> {
        self.bases
            .iter()
            .chain(&self.members)
            .map(|part| &part.layout)
    }

    /// Two empty objects may not share an address, and each compiler parts them in its own way.
    fn check_empty_bases(&self) -> Result<()> {
        let has_empty_part = |layout: &&Layout| layout.has_empty_part;
        let is_in_base = self.bases.iter().any(|base| base.layout.has_empty_part);
        if is_in_base && self.layouts().filter(has_empty_part).count() > 1 {
            return Err(Error::unsupported(
                "an empty base class beside another empty class is not laid out. \
                 Build the struct with -g, and give the object file",
            ));
        }
        Ok(())
    }
}

impl Placer<'_> {
    fn end(&self) -> u64 {
        self.end_bit.div_ceil(8)
    }

    /// Takes the next bytes that have this alignment, and gives their offset in bits.
    fn allocate(&mut self, size: u64, align: u64) -> u64 {
        let offset = match self.record.is_union {
            true => 0,
            false => self.end().next_multiple_of(align),
        };
        self.end_bit = self.end_bit.max(8 * (offset + size));
        self.align = self.align.max(align);
        8 * offset
    }

    fn add(&mut self, part: &Declared, bit_offset: u64) {
        // A bit-field without a name is only padding.
        if part.bit_width.is_none() || part.name.is_some() {
            self.fields.push(Field {
                name: part.name.clone(),
                type_name: part.type_name.clone(),
                layout: part.layout.clone(),
                bit_offset,
                bit_width: part.bit_width,
            });
        }
    }

    fn base(&mut self, base: &Declared) {
        let layout = &base.layout;
        let mut align = layout.align.min(self.pack);
        if self.abi == Abi::Msvc {
            align = align.max(layout.required_align);
            self.required_align = self.required_align.max(layout.required_align);
        }
        let offset = if self.abi == Abi::SystemV && layout.is_empty() {
            self.align = self.align.max(align);
            0
        } else {
            self.allocate(layout.base_size, align)
        };
        self.add(base, offset);
    }

    fn member(&mut self, member: &Declared) {
        let layout = &member.layout;
        let asked = member.attributes.align.unwrap_or(1);
        let align = match self.abi {
            Abi::SystemV => {
                // A packed struct leaves a class that is not plain old data at its alignment.
                let is_packable = layout.is_plain || layout.is_packed || layout.is_c_array;
                let is_packed = member.attributes.is_packed
                    || (self.record.attributes.is_packed && is_packable);
                let natural = if is_packed { 1 } else { layout.align };
                natural.max(asked).min(self.pack)
            }
            Abi::Msvc => {
                let required = asked.max(layout.required_align);
                self.required_align = self.required_align.max(required);
                self.packed_align(member).max(required)
            }
        };
        self.open_unit = None;
        let offset = self.allocate(layout.size, align);
        self.add(member, offset);
    }

    fn packed_align(&self, member: &Declared) -> u64 {
        match member.attributes.is_packed {
            true => 1,
            false => member.layout.align.min(self.pack),
        }
    }

    /// A bit-field takes the next bits, unless it would then straddle two integers of its type.
    fn system_v_bit_field(&mut self, member: &Declared, width: u64) {
        let layout = &member.layout;
        let is_packed = member.attributes.is_packed || self.record.attributes.is_packed;
        let has_pragma = self.record.pack.is_some();
        let mut offset = if self.record.is_union {
            0
        } else {
            self.end_bit
        };
        let straddles = offset % (8 * layout.align) + width > 8 * layout.size;
        if width == 0 || (straddles && !is_packed && !has_pragma) {
            offset = offset.next_multiple_of(8 * layout.align);
        }
        self.end_bit = self.end_bit.max(offset + width);
        if member.name.is_some() && (has_pragma || !is_packed) {
            self.align = self.align.max(layout.align.min(self.pack));
        }
        self.add(member, offset);
    }

    /// Bit-fields share an integer only while their types have the same size.
    fn msvc_bit_field(&mut self, member: &Declared, width: u64) {
        let size = member.layout.size;
        let is_union = self.record.is_union;
        let align = if is_union {
            1
        } else {
            self.packed_align(member)
        };
        let open_unit = self.open_unit.take();
        if width == 0 {
            if open_unit.is_some() {
                self.allocate(if is_union { size } else { 0 }, align);
            }
            return;
        }
        let has_room = |unit: &OpenUnit| !is_union && unit.size == size && width <= unit.free_bits;
        let offset = match open_unit.filter(has_room) {
            Some(unit) => self.end_bit - unit.free_bits,
            None => self.allocate(size, align),
        };
        let free_bits = self.end_bit - offset - width;
        self.open_unit = Some(OpenUnit { size, free_bits });
        self.add(member, offset);
    }

    fn finish(self) -> Result<Layout> {
        let record = self.record;
        let asked = record.attributes.align;
        let align = self.align.max(asked.unwrap_or(1));
        let is_empty = self.end() == 0 && self.fields.iter().all(|field| field.layout.is_empty());
        let size = self.end().max(is_empty.into()).next_multiple_of(align);
        let is_plain = !record.is_elaborate
            && record.bases.is_empty()
            && record.layouts().all(|layout| layout.is_plain);
        let base_size = match self.abi {
            _ if is_empty => 0,
            Abi::SystemV if is_plain => size,
            Abi::SystemV => self.end(),
            Abi::Msvc => self.end().next_multiple_of(self.align.min(self.pack)),
        };
        let member_count = 1 + record.layouts().map(|part| part.member_count).sum::<u64>();
        let depth = 1 + record.layouts().map(|part| part.depth).max().unwrap_or(0);
        limits::PARAMETER_MEMBERS.check(member_count)?;
        limits::TYPE_DEPTH.check(depth)?;
        Ok(Layout {
            size,
            align,
            required_align: asked.map_or(self.required_align, |_| align),
            base_size,
            is_plain,
            is_packed: record.attributes.is_packed,
            has_empty_part: is_empty || record.layouts().any(|part| part.has_empty_part),
            is_c_array: false,
            shape: Shape::Record(self.fields.into()),
            member_count,
            depth,
        })
    }
}
