//! The components that a stage's inputs or outputs take.

use rustc_hash::FxHashMap;

use crate::model::{Rate, Scalar, StageVariable, StageVectors};

/// GPUs have 128 or 256. The bound is for damaged files.
const MOST_SLOTS: usize = 16_384;

/// One 32-bit component of a location.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    pub location: u32,
    pub component: u32,
}

/// A variable, with each slot that it takes and the vector that lies there.
pub struct Placed<'a> {
    pub variable: &'a StageVariable,
    pub start: Slot,
    pub slots: Vec<(Slot, Scalar)>,
}

/// What a side has in one slot.
#[derive(Clone, Copy)]
pub struct Occupant {
    /// An index into [`Side::placed`].
    pub index: usize,
    pub vector: Scalar,
}

/// A stage's inputs or its outputs, without the built-ins.
#[derive(Default)]
pub struct Side<'a> {
    pub placed: Vec<Placed<'a>>,
    /// Those whose location or shape is not known.
    pub unplaced: Vec<&'a StageVariable>,
    occupants: FxHashMap<(Slot, Option<Rate>), Occupant>,
}

impl<'a> Side<'a> {
    pub fn of(variables: &'a [StageVariable]) -> Self {
        let mut side = Self::default();
        let mut room = MOST_SLOTS;
        for variable in variables
            .iter()
            .filter(|variable| variable.built_in.is_none())
        {
            let Some(placed) = place(variable, &mut room) else {
                side.unplaced.push(variable);
                continue;
            };
            let index = side.placed.len();
            for &(slot, vector) in &placed.slots {
                side.occupants
                    .insert((slot, variable.rate), Occupant { index, vector });
            }
            side.placed.push(placed);
        }
        side
    }

    /// Some compilers give a patch's variables the same locations as the vertices', so an occupant
    /// of the same rate comes first.
    pub fn at(&self, slot: Slot, rate: Option<Rate>) -> Option<Occupant> {
        let rates = [rate, None, Some(Rate::Patch), Some(Rate::Primitive)];
        rates
            .into_iter()
            .find_map(|rate| self.occupants.get(&(slot, rate)).copied())
    }
}

fn place<'a>(variable: &'a StageVariable, room: &mut usize) -> Option<Placed<'a>> {
    const WIDTH: u32 = StageVectors::COMPONENTS_PER_LOCATION;
    let start = Slot {
        location: variable.location?,
        component: variable.component.unwrap_or(0),
    };
    let mut location = start.location;
    let mut slots = Vec::new();
    for run in &variable.vectors {
        location = location.checked_add(run.after.unwrap_or(0))?;
        for _ in 0..run.count {
            *room = room.checked_sub(run.components_each().max(1) as usize)?;
            for component in start.component..start.component.checked_add(run.components_each())? {
                let slot = Slot {
                    location: location.checked_add(component / WIDTH)?,
                    component: component % WIDTH,
                };
                slots.push((slot, run.scalar));
            }
            location = location.checked_add(run.locations_each())?;
        }
    }
    (!slots.is_empty()).then_some(Placed {
        variable,
        start,
        slots,
    })
}

impl std::fmt::Display for Slot {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "location {}", self.location)?;
        match self.component {
            0 => Ok(()),
            component => write!(out, ", component {component}"),
        }
    }
}
