//! Constant banks, blocks and data sections, and the members of any struct.

use std::ops::Range;

use super::{BindPoint, Notation, RegisterClass, Text, UserNames};

/// The offset and size of a `VkPushConstantRange` are multiples of this.
const PUSH_UNIT: u64 = 4;

words! {
    #[derive(Default)]
    BufferKind {
        Uniform = "uniform",
        Storage = "storage",
        PushConstant = "push_constant",
        ShaderRecord = "shader_record",
        /// What a buffer reference points to.
        Reference = "reference",
        /// NVIDIA's `c[slot]`.
        Bank = "bank",
        /// AMDIL's `cb` of that slot.
        Hardware = "hardware",
        /// AMDIL's constants in ordinary memory.
        Software = "software",
        #[default]
        Data = "data",
    }
}

words! {
    #[derive(Default)]
    ScalarKind {
        Signed = "signed",
        Unsigned = "unsigned",
        Float = "float",
        Bool = "bool",
        Pointer = "pointer",
        /// The width is known and the meaning is not.
        #[default]
        Bits = "bits",
    }
}

records! {
    #[derive(Default)]
    pub struct Buffer {
        pub kind: BufferKind,
        pub name: Option<String>,
        pub type_name: Option<String>,
        pub set: Option<u32>,
        pub binding: Option<u32>,
        pub register_class: Option<RegisterClass>,
        pub slot: Option<u32>,
        /// Leaves out any run-time array at the end.
        pub size: Option<u64>,
        /// The size only reaches to the last bytes that the code reads.
        pub size_is_minimum: bool,
        /// The distance between the elements of a structured buffer, or of an array that a pointer
        /// to this struct indexes.
        pub array_stride: Option<u64>,
        /// The most that the hardware lets it hold.
        pub capacity: Option<u64>,
        /// The size is the one at the specialisation constants' defaults.
        pub specialized: bool,
        pub writable: Option<bool>,
        /// The packing rules that give these very offsets.
        pub packing: Vec<Text>,
        /// Indices of the module's kernels that use it, where that is known and not all do.
        #[serde_with(skip_apply)]
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub used_by: Option<Vec<usize>>,
        pub members: Vec<Member>,
        /// It has no `members` because of an error, and not because the file was stripped.
        pub members_lost: bool,
        /// A sentence on why a member may be read although it is not marked as `used`.
        pub unused_doubt: Option<Text>,
        /// Places that the loader fills with an address.
        pub addresses: Vec<Address>,
        /// The bytes in hexadecimal, for an AMDIL binary's constants, which have no names or types.
        pub content: Option<String>,

        pub note: Option<Text>,
        /// No report has it. Boxed because it is rare.
        pub user_names: Option<Box<UserNames>>,
        /// What the bytes that no member covers are, in a buffer that is not a struct.
        pub gap_note: Option<Text>,
    }

    /// A member is an array (if it has `dimensions`) of a struct (if it has `members`), a matrix or
    /// a scalar.
    #[derive(Default)]
    pub struct Member {
        pub name: Option<String>,
        /// In full, with any array lengths.
        pub type_name: Option<String>,
        /// Counts from the enclosing member, argument or buffer.
        pub offset: u64,
        /// Absent for a run-time array and for a bit-field.
        pub size: Option<u64>,
        /// The size is the one at the specialisation constants' defaults.
        pub specialized: bool,
        pub bit_offset: Option<u64>,
        pub bit_size: Option<u64>,
        /// The stride of the outermost dimension.
        pub array_stride: Option<u64>,
        /// Outermost first.
        pub dimensions: Vec<Dimension>,
        /// The size of one innermost element of an array, without the padding to the next.
        pub element_size: Option<u64>,
        pub matrix_stride: Option<u64>,
        pub row_major: Option<bool>,
        /// How many vectors a matrix stores: its rows if it is row-major, else its columns.
        pub matrix_vectors: Option<u64>,
        pub scalar: Option<Scalar>,
        /// In an array, these are the members of one innermost element.
        pub members: Vec<Member>,
        /// The `type_name` of the module's `reference` buffer that this member points to.
        pub points_to: Option<String>,
        /// The distance between the elements of an array that this pointer indexes.
        pub pointee_stride: Option<u64>,
        /// The driver writes it; the source does not declare it.
        pub implicit: bool,
        /// Whether any of the module's code reads it, where the compiler records that.
        pub used: Option<bool>,

        pub note: Option<Text>,
        /// The `note` already says that it overlaps an earlier member.
        pub is_overlap_noted: bool,
        /// A matrix whose first index in the source is its row, as in HLSL, and not its column.
        pub is_indexed_by_row: bool,
        /// Why there is a gap before this member.
        pub gap_note: Option<Text>,
        /// Why there are gaps after each element or vector, or at the end of a struct.
        pub stride_note: Option<Text>,
    }

    #[derive(Copy, Default)]
    pub struct Dimension {
        /// Absent if only known at run time.
        pub length: Option<u64>,
        pub stride: u64,
    }

    /// A number or a vector of numbers. In a matrix, one stored vector.
    #[derive(Copy, Default)]
    pub struct Scalar {
        pub kind: ScalarKind,
        /// The size of one component.
        pub size: u8,
        pub components: u8,
    }

    #[derive(Default)]
    pub struct Address {
        pub offset: u64,
        pub symbol: String,
    }
}

impl Buffer {
    /// Its name, or else its bank or kind.
    pub fn title(&self) -> String {
        if self.register_class.is_some()
            && let Some(title) = self.name.clone().or(self.point().map(BindPoint::short))
        {
            return title;
        }
        let bank = self.bank_name();
        let name = self.name.as_deref().or(self.type_name.as_deref());
        match (bank, name) {
            (Some(bank), Some(name)) => format!("{bank} {name}"),
            (Some(bank), None) => bank,
            (None, Some(name)) => name.to_owned(),
            (None, None) => self.kind_title(),
        }
    }

    /// Its kind in the words of its own language.
    pub fn kind_title(&self) -> String {
        match (self.kind, self.register_class) {
            (BufferKind::Uniform, Some(RegisterClass::ShaderResource)) => "texture buffer".into(),
            (BufferKind::Uniform, Some(_)) => "constant buffer".into(),
            (BufferKind::Storage, Some(_)) => "structured buffer".into(),
            (kind, _) => kind.word().replace('_', " "),
        }
    }

    /// The title with the kind, the binding or range, and the packing rules.
    pub fn description(&self) -> String {
        let mut text = self.title();
        let kind = self.kind_title();
        if text != kind {
            text += &format!(", {kind}");
        }
        if let Some(point) = self.point().filter(|point| point.short() != self.title()) {
            text += &format!(", {point}");
        }
        if let Some(range) = self.vulkan_push_range() {
            let size = range.end - range.start;
            text += &format!(", range at offset {} of size {size}", range.start);
        }
        if let Some(stride) = self.array_stride {
            text += &format!(", stride {stride}");
        }
        if !self.packing.is_empty() {
            text += &format!(", fits {}", self.packing.join(", "));
        }
        text
    }

    /// `c[0x3]` or `cb3`
    pub fn bank_name(&self) -> Option<String> {
        self.bank().map(|(notation, number)| match notation {
            Notation::Bank => format!("c[{number:#x}]"),
            Notation::Register => format!("cb{number}"),
        })
    }

    pub fn point(&self) -> Option<BindPoint> {
        BindPoint::of(self.register_class, self.set, self.binding)
    }

    /// The bytes that an application pushes. `None` unless these are push constants.
    pub fn push_range(&self) -> Option<Range<u64>> {
        let start = self.members.iter().map(|member| member.offset).min()?;
        (self.kind == BufferKind::PushConstant).then_some(start..self.size?)
    }

    /// The [`push_range`](Self::push_range) in whole words, as `vkCmdPushConstants` takes it.
    pub fn vulkan_push_range(&self) -> Option<Range<u64>> {
        let bytes = self.push_range().filter(|bytes| !bytes.is_empty())?;
        let start = bytes.start - bytes.start % PUSH_UNIT;
        Some(start..bytes.end.checked_next_multiple_of(PUSH_UNIT)?)
    }

    /// The size with any padding up to the next element of an array.
    pub fn padded_size(&self) -> Option<u64> {
        Some(self.size?.max(self.array_stride.unwrap_or(0)))
    }

    /// Also true if the file does not record which kernels use the buffer.
    pub fn is_used_by(&self, kernel: usize) -> bool {
        self.used_by
            .as_ref()
            .is_none_or(|users| users.contains(&kernel))
    }

    /// The notation in which disassembly spells this buffer's offsets, and its number there.
    pub fn bank(&self) -> Option<(Notation, u32)> {
        match self.kind {
            BufferKind::Bank => Some((Notation::Bank, self.slot?)),
            BufferKind::Hardware => Some((Notation::Register, self.slot?)),
            _ if self.register_class == Some(RegisterClass::ConstantBuffer) => {
                Some((Notation::Register, self.binding?))
            }
            _ => None,
        }
    }
}
