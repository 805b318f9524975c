//! One difference between two builds, and whether it fails the gate.

use std::fmt;

use crate::answers::row::Column;
use crate::model::{Text, words};
use crate::text::grouped;

words! {
    /// Declared worst first, which is the order of output. The words are those of allow lists.
    /// The kinds before `Renamed` fail the gate.
    ChangeKind {
        Target = "target",
        Lost = "lost",
        Arguments = "arguments",
        Buffers = "buffers",
        Launch = "launch",
        Capability = "capability",
        Stack = "stack",
        Scratch = "scratch",
        Spills = "spills",
        Occupancy = "occupancy",
        Renamed = "renamed",
        Untraced = "untraced",
        Gained = "gained",
        Property = "property",
        Registers = "registers",
        Shared = "shared",
        Copies = "copies",
        Code = "code",
    }
}

words! {
    Effect {
        Worse = "worse",
        Better = "better",
        Neutral = "neutral",
    }
}

impl ChangeKind {
    /// Kinds that cost speed rank together, by their weight.
    pub fn tier(self) -> Self {
        if matches!(self, Self::Spills | Self::Occupancy) {
            Self::Scratch
        } else {
            self
        }
    }

    /// Whether a change of this kind for the worse fails the gate.
    pub fn is_gated(self) -> bool {
        self < Self::Renamed
    }

    /// Whether it only matters to a caller that was built for the old kernel.
    pub fn is_of_interface(self) -> bool {
        matches!(self, Self::Arguments | Self::Buffers | Self::Launch)
    }
}

impl Effect {
    pub fn worse_if(is_worse: bool) -> Self {
        if is_worse { Self::Worse } else { Self::Better }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub kind: ChangeKind,
    pub effect: Effect,
    /// Whether it fails the gate if it is for the worse.
    pub is_gated: bool,
    /// An allow list has made an exception for it.
    pub is_allowed: bool,
    pub(super) what: Text,
    /// Put into words only when shown: two libraries can differ in a million numbers.
    pub numbers: Option<Numbers>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Numbers {
    pub old: Option<u64>,
    pub new: Option<u64>,
    unit: Unit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unit {
    Count,
    Bytes,
}

impl Change {
    pub fn said(kind: ChangeKind, effect: Effect, what: impl Into<Text>) -> Self {
        Self {
            kind,
            effect,
            is_gated: kind.is_gated(),
            is_allowed: false,
            what: what.into(),
            numbers: None,
        }
    }

    /// `None` if the two numbers are equal.
    pub(super) fn of_number(
        kind: ChangeKind,
        what: &'static str,
        unit: Unit,
        old: Option<u64>,
        new: Option<u64>,
    ) -> Option<Self> {
        let effect = match (kind, old.zip(new)) {
            (ChangeKind::Property, _) | (_, None) => Effect::Neutral,
            (ChangeKind::Occupancy | ChangeKind::Launch, Some((old, new))) => {
                Effect::worse_if(new < old)
            }
            (_, Some((old, new))) => Effect::worse_if(new > old),
        };
        (old != new).then(|| Self {
            numbers: Some(Numbers { old, new, unit }),
            ..Self::said(kind, effect, what)
        })
    }

    /// `None` also for a column whose changes the outline shows.
    pub fn of_column(column: Column, old: Option<u64>, new: Option<u64>) -> Option<Self> {
        let (kind, what) = match column {
            Column::SpillBytes => (ChangeKind::Spills, "spilled bytes"),
            Column::Scratch => (ChangeKind::Scratch, "scratch bytes"),
            Column::Occupancy => (ChangeKind::Occupancy, "occupancy %"),
            Column::Vgprs | Column::Agprs | Column::Sgprs => {
                let (heading, _) = column.description();
                (ChangeKind::Registers, heading)
            }
            Column::Registers => (ChangeKind::Registers, "registers"),
            Column::Shared => (ChangeKind::Shared, "shared bytes"),
            Column::DynamicShared => (ChangeKind::Shared, "dynamic shared bytes"),
            Column::Barriers => (ChangeKind::Shared, "barriers"),
            Column::Subgroup => (ChangeKind::Property, "lanes"),
            Column::MaxWorkgroup => (ChangeKind::Launch, "largest workgroup"),
            Column::ArgBytes => (ChangeKind::Property, "argument bytes"),
            Column::Code => (ChangeKind::Code, "code bytes"),
            _ => return None,
        };
        let unit = match column {
            Column::SpillBytes
            | Column::Scratch
            | Column::Shared
            | Column::DynamicShared
            | Column::ArgBytes
            | Column::Code => Unit::Bytes,
            _ => Unit::Count,
        };
        Self::of_number(kind, what, unit, old, new)
    }

    pub fn fails(&self) -> bool {
        self.effect == Effect::Worse && self.is_gated && !self.is_allowed
    }

    /// How large it is: in registers, or in points of occupancy.
    pub fn weight(&self) -> u64 {
        const REGISTER_BYTES: u64 = 4;
        let Some(Numbers {
            old: Some(old),
            new: Some(new),
            unit,
        }) = self.numbers
        else {
            return 0;
        };
        match unit {
            Unit::Count => old.abs_diff(new),
            Unit::Bytes => old.abs_diff(new).div_ceil(REGISTER_BYTES),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.what)?;
        if let Some(Numbers { old, new, .. }) = self.numbers {
            let text = |number: Option<u64>| number.map_or("not recorded".into(), grouped);
            write!(out, " {} → {}", text(old), text(new))?;
        }
        if self.is_allowed {
            out.write_str(" (allowed)")
        } else {
            Ok(())
        }
    }
}
