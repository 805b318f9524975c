//! The byte map: every byte of a payload or buffer, with the reason for each gap. The grid, its
//! table and the command's `--layout` all show this.

mod bands;
mod build;
mod lookup;
mod member;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
mod offset;
mod sources;
mod trail;
mod usage;

pub use bands::{Band, Mark, Piece, ROW_BYTES};
pub use lookup::Found;
pub use member::alignment_reason;
pub use offset::Place;
pub use sources::{arg_member, host_members};
pub use trail::{Level, Trail};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::bytes::limits;
use crate::model::{Dimension, Notation, Scalar, Span, words};
use crate::text::{counted, grouped};

words! {
    /// What a run of bytes is. It picks the colour, and the total that the bytes count towards.
    Role {
        Value = "value",
        Pointer = "pointer",
        Array = "array",
        Matrix = "matrix",
        Hidden = "hidden",
        Padding = "padding",
        Reserved = "reserved",
        /// No symbol or record describes these bytes, though they may be in use.
        Unnamed = "unnamed",
    }
}

impl Role {
    pub fn is_gap(self) -> bool {
        matches!(self, Self::Padding | Self::Reserved | Self::Unnamed)
    }

    /// The role under which [`ByteMap::totals`] counts these bytes.
    fn counted_as(self) -> Self {
        match self {
            Self::Pointer | Self::Array | Self::Matrix => Self::Value,
            other => other,
        }
    }

    pub fn total_name(self) -> &'static str {
        match self.counted_as() {
            Self::Value => "declared",
            other => other.word(),
        }
    }
}

/// Links hold this type. Any change but a new optional field needs a new version in `export::link`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ByteMap {
    /// Without any run-time tail. Absent where the file gives the parts but not the whole.
    pub size: Option<u64>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub size_is_minimum: bool,
    /// The stride of a run-time array that follows `size`.
    pub tail_stride: Option<u64>,
    /// The notation of the bank around these bytes, its number, and where in it they start.
    pub bank: Option<(Notation, u32, u64)>,
    /// Where each argument starts on the grid, if the driver places them and only offsets within
    /// one are real.
    pub origins: Vec<u64>,
    /// The table: each member before its own members.
    pub fields: Vec<Field>,
    /// The grid, by rising offset.
    pub cells: Vec<Cell>,
    pub marks: Vec<Span>,
    /// What the code reads, by rising start. It is empty if the code was not read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub usage: Vec<usage::Stretch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub depth: usize,
    /// Absent for an argument that takes no bytes here.
    pub offset: Option<u64>,
    pub size: Option<u64>,
    pub name: String,
    pub type_name: String,
    pub note: String,
    pub role: Role,
    /// Absent for an argument that takes no bytes here, and in some links.
    #[serde(default)]
    pub extent: Option<Extent>,
}

/// Which bytes belong to a field. In an array, the fields describe the first element.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    /// Outermost first.
    pub dimensions: Vec<Dimension>,
    /// The rows or columns of a matrix.
    pub vectors: Option<Dimension>,
    pub row_major: bool,
    /// The source's `[1][2]` is row 1 and column 2, as in HLSL. In GLSL it is the other way round.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_indexed_by_row: bool,
    /// The components of a vector, or of each vector of a matrix.
    pub components: Option<Dimension>,
    /// The bytes of one innermost element or vector. For a bit-field, all that it touches.
    pub element_size: u64,
    /// It is a base class or an anonymous struct.
    pub is_unwritten: bool,
    /// The type of its numbers, where the file records more than a name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scalar: Option<Scalar>,
    /// A bit-field's first bit, counted from its offset, and its width.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bits: Option<[u64; 2]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub offset: u64,
    pub size: u64,
    /// How many of these bytes are padding, in a cell that stands for many array elements.
    pub padding: u64,
    pub label: String,
    pub role: Role,
    /// An index into the map's `fields`.
    pub field: usize,
}

impl Cell {
    pub fn end(&self) -> u64 {
        self.offset.saturating_add(self.size)
    }
}

impl ByteMap {
    /// Bytes by kind. Bytes that overlap count once, so the totals add up to the size.
    pub fn totals(&self) -> Vec<(Role, u64)> {
        let mut totals = [
            Role::Value,
            Role::Hidden,
            Role::Padding,
            Role::Reserved,
            Role::Unnamed,
        ]
        .map(|role| (role, 0));
        let mut add = |role: Role, bytes: u64| {
            for (total_role, total) in &mut totals {
                if *total_role == role.counted_as() {
                    *total += bytes;
                }
            }
        };
        let mut counted_to = 0;
        for cell in &self.cells {
            let end = cell.end().min(self.size.unwrap_or(u64::MAX));
            let uncounted = end.saturating_sub(cell.offset.max(counted_to));
            add(Role::Padding, cell.padding.min(uncounted));
            add(cell.role, uncounted.saturating_sub(cell.padding));
            counted_to = counted_to.max(end);
        }
        totals.into_iter().filter(|&(_, bytes)| bytes > 0).collect()
    }

    /// The roles that the declared bytes have here. Each is drawn in a colour of its own.
    pub fn declared_roles(&self) -> Vec<Role> {
        let is_drawn = |role: &Role| self.cells.iter().any(|cell| cell.role == *role);
        let roles = Role::ALL.iter().copied();
        roles
            .filter(|role| role.counted_as() == Role::Value && is_drawn(role))
            .collect()
    }

    /// `16 bytes + 32 × n`
    pub fn size_text(&self) -> Option<String> {
        let tail = self
            .tail_stride
            .map(|stride| format!(" + {} × n", grouped(stride)))
            .unwrap_or_default();
        let bound = if self.size_is_minimum {
            "at least "
        } else {
            ""
        };
        self.size
            .map(|size| format!("{bound}{}{tail}", counted(size, "byte")))
    }

    /// `12 bytes (9 declared, 3 padding)`
    pub fn summary(&self) -> Option<String> {
        let size = self.size_text()?;
        let totals = self
            .totals()
            .into_iter()
            .map(|(role, bytes)| format!("{} {}", grouped(bytes), role.total_name()))
            .join(", ");
        if totals.is_empty() {
            Some(size)
        } else {
            Some(format!("{size} ({totals})"))
        }
    }

    /// Whether a map that came from a link has the invariants of one that was built here.
    pub fn is_consistent(&self) -> bool {
        let is_sound = |cell: &Cell| cell.field < self.fields.len() && cell.size > 0;
        let is_shallow = |field: &Field| field.depth as u64 <= 2 * limits::TYPE_DEPTH.most;
        self.cells.iter().all(is_sound)
            && self.fields.iter().all(is_shallow)
            && self.cells.is_sorted_by_key(|cell| cell.offset)
            && self.origins.is_sorted()
            && self.usage.is_sorted_by_key(|stretch| stretch.start)
    }

    /// The field itself and all that it contains.
    pub fn family(&self, field: usize) -> std::ops::Range<usize> {
        let Some((parent, later)) = self.fields.get(field..).and_then(<[_]>::split_first) else {
            return 0..0;
        };
        let descendants = later.iter().take_while(|other| other.depth > parent.depth);
        field..field + 1 + descendants.count()
    }
}
