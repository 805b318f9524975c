//! A bound resource, as each of the parts that list them comes to it.

use super::hlsl::{Packing, REGISTER};
use crate::bytes::{Budget, Reader, Result, limits, text_until_nul};
use crate::model::{Binding, Buffer, BufferKind, Member, Module, RegisterClass, Text};

/// In the order of `D3D10_SB_RESOURCE_DIMENSION` from 2, and of `DXIL::ResourceKind` from 1.
pub const TEXTURES: [&str; 9] = [
    "1d",
    "2d",
    "2dms",
    "3d",
    "cube",
    "1darray",
    "2darray",
    "2dmsarray",
    "cubearray",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    ConstantBuffer,
    TextureBuffer,
    Structured,
    Raw,
    Typed,
    /// With its dimension.
    Texture(Option<&'static str>),
    Sampler,
    AccelerationStructure,
    FeedbackTexture,
    Unknown,
}

pub struct Resource {
    pub name: Option<String>,
    pub class: RegisterClass,
    pub kind: Kind,
    /// The space and the first register. A library can leave them to its linker.
    pub place: Option<(u32, u32)>,
    /// Absent if unbounded.
    pub count: Option<u32>,
    /// The bytes of a constant or texture buffer, or of a structured buffer's element.
    pub size: Option<u64>,
    pub size_is_minimum: bool,
    pub members: Vec<Member>,
    pub unused_doubt: Option<Text>,
    /// In a library, the entry points that use it.
    pub users: Option<Vec<usize>>,
}

impl Kind {
    fn word(self) -> &'static str {
        match self {
            Self::ConstantBuffer => "constant_buffer",
            Self::TextureBuffer => "texture_buffer",
            Self::Structured => "structured_buffer",
            Self::Raw => "raw_buffer",
            Self::Typed => "typed_buffer",
            Self::Texture(_) => "texture",
            Self::Sampler => "sampler",
            Self::AccelerationStructure => "acceleration_structure",
            Self::FeedbackTexture => "feedback_texture",
            Self::Unknown => "unknown",
        }
    }

    /// `None` for a resource without members.
    pub fn packing(self) -> Option<Packing> {
        match self {
            Self::ConstantBuffer | Self::TextureBuffer => Some(Packing::Registers),
            Self::Structured => Some(Packing::Tight),
            _ => None,
        }
    }
}

impl Resource {
    pub fn new(class: RegisterClass, kind: Kind, space: u32, register: u32) -> Self {
        Self {
            name: None,
            class,
            kind,
            place: (register != u32::MAX).then_some((space, register)),
            count: Some(1),
            size: None,
            size_is_minimum: false,
            members: Vec::new(),
            unused_doubt: None,
            users: None,
        }
    }

    /// For a record that gives the last register in place of a count.
    pub fn up_to(mut self, last: u32) -> Self {
        let first = self.place.map_or(0, |(_, register)| register);
        self.count = last.checked_add(1).and_then(|end| end.checked_sub(first));
        self
    }

    pub fn add_to(self, module: &mut Module) {
        let (set, binding) = self.place.unzip();
        let stride = self.size.filter(|_| self.kind == Kind::Structured);
        module.bindings.push(Binding {
            name: self.name.clone(),
            register_class: Some(self.class),
            set,
            binding,
            kind: self.kind.word().into(),
            dimension: match self.kind {
                Kind::Texture(dimension) => dimension.map(Into::into),
                _ => None,
            },
            count: self.count.map(Into::into),
            stride,
            used_by: self.users.clone().unwrap_or_else(|| vec![0]),
            ..Binding::default()
        });
        let Some(packing) = self.kind.packing() else {
            return;
        };
        let (kind, size) = match packing {
            Packing::Registers => (
                BufferKind::Uniform,
                self.size.map(|size| size.next_multiple_of(REGISTER)),
            ),
            Packing::Tight => (BufferKind::Storage, self.size),
        };
        module.constant_buffers.push(Buffer {
            kind,
            name: self.name,
            register_class: Some(self.class),
            set,
            binding,
            size,
            size_is_minimum: self.size_is_minimum,
            array_stride: stride,
            writable: stride.map(|_| self.class == RegisterClass::UnorderedAccess),
            packing: vec![packing.name().into()],
            used_by: self.users,
            members: self.members,
            unused_doubt: self.unused_doubt,
            ..Buffer::default()
        });
    }
}

/// Many records can point to one type or one name, so what they expand to is limited.
pub struct Allowance {
    items: Budget,
    name_bytes: Budget,
}

impl Allowance {
    pub fn new() -> Self {
        Self {
            items: Budget::new(limits::EXPANDED_MEMBERS),
            name_bytes: Budget::new(limits::SYMBOL_NAME_BYTES),
        }
    }

    pub fn claim_item(&mut self) -> Result<()> {
        self.items.claim(1)
    }

    /// A copy of the name. An empty one is what stripping leaves.
    pub fn name(&mut self, text: &str) -> Result<Option<String>> {
        self.name_bytes.claim(text.len() as u64)?;
        Ok((!text.is_empty()).then(|| text.into()))
    }

    pub fn name_at(&mut self, strings: Reader<'_>, offset: u32) -> Result<Option<String>> {
        self.name(&text_until_nul(strings.ahead(offset.into())?.rest()))
    }
}
