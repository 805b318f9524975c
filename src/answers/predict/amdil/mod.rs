//! Where AMDIL's compiler would put constant data, `__constant` pointers and local arrays, quirks
//! included.

mod quirks;
#[deny(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing
)]
mod request;

pub use request::{Allocation, List, Request};

use crate::arch::amdil_buffers::{BUFFER_BYTES, DATA_SLOTS, REGISTER_BYTES, SOFTWARE, buffer};
use crate::model::{Buffer, Member};

pub const ORDER_CAVEAT: &str = "Arrays are placed in the order given. \
    The real compiler takes them in hash-table order, which can differ from the source's.";

const DEBUG_REASON: &str = "a debug build has no hardware buffers";
const EVICTED_REASON: &str = "there are more pointers than free buffers, and the smallest get none";
const OVERSIZED_REASON: &str = "it is larger than a hardware buffer's 65,536 bytes";

#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    pub name: String,
    pub size: u64,
    /// A constant buffer's number, or [`SOFTWARE`]. Local and region arrays always have the latter.
    pub slot: u32,
    pub offset: u64,
    pub reason: &'static str,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    /// How many hardware buffers the compiler keeps for the arrays.
    pub reserved: u32,
    pub pool: Vec<Placement>,
    pub arrays: Vec<Placement>,
    /// In the order of the arguments.
    pub pointers: Vec<Placement>,
    pub local: Vec<Placement>,
    pub region: Vec<Placement>,
    /// Each quirk that changed this outcome, and each limit that it passes.
    pub remarks: Vec<String>,
}

fn rounded(size: u64) -> u64 {
    size.next_multiple_of(REGISTER_BYTES)
}

/// The bytes that things laid end to end take.
pub fn extent(placements: &[Placement]) -> u64 {
    placements.last().map_or(0, Placement::end)
}

impl Placement {
    fn new(allocation: &Allocation, slot: u32, offset: u64, reason: &'static str) -> Self {
        Self {
            name: allocation.name.clone(),
            size: allocation.size.unwrap_or(BUFFER_BYTES),
            slot,
            offset,
            reason,
        }
    }

    fn end(&self) -> u64 {
        self.offset + rounded(self.size)
    }

    fn member(&self) -> Member {
        Member {
            name: Some(self.name.clone()),
            offset: self.offset,
            size: Some(self.size),
            note: Some(self.reason.into()),
            ..Member::default()
        }
    }
}

impl Plan {
    pub fn of(request: &Request) -> Self {
        let mut plan = Self {
            pool: end_to_end(
                &request.pool,
                "constant-pool entries come first in the software buffer",
            ),
            local: end_to_end(
                &request.local,
                "local arrays are consecutive, each rounded up to 16 bytes",
            ),
            region: end_to_end(
                &request.region,
                "region arrays are consecutive, each rounded up to 16 bytes",
            ),
            ..Self::default()
        };
        plan.place_arrays(request);
        plan.place_pointers(request);
        plan.remarks = quirks::find(request, &plan);
        plan
    }

    fn place_arrays(&mut self, request: &Request) {
        let mut current_slot = DATA_SLOTS.start;
        let mut hardware_end = 0;
        let mut software_end = extent(&self.pool);
        for array in &request.arrays {
            let size = array.size.unwrap_or(0);
            let is_candidate = !request.is_debug && size <= BUFFER_BYTES;
            let is_full = is_candidate && hardware_end + size > BUFFER_BYTES;
            if is_full {
                current_slot += 1;
                hardware_end = 0;
            }
            let (slot, reason) = if request.is_debug {
                (SOFTWARE, DEBUG_REASON)
            } else if !is_candidate {
                (SOFTWARE, OVERSIZED_REASON)
            } else if current_slot >= DATA_SLOTS.end {
                (SOFTWARE, "the compiler has moved past cb9")
            } else if is_full {
                (current_slot, "the previous buffer has too little room left")
            } else {
                (current_slot, "it fits in the current buffer")
            };
            let end = if slot == SOFTWARE {
                &mut software_end
            } else {
                &mut hardware_end
            };
            self.arrays.push(Placement::new(array, slot, *end, reason));
            *end += rounded(size);
        }
        // The first buffer is reserved for any array, even one that goes to software.
        if !request.arrays.is_empty() {
            self.reserved = 1 + current_slot - DATA_SLOTS.start;
        }
    }

    fn place_pointers(&mut self, request: &Request) {
        let free = DATA_SLOTS.start + self.reserved..DATA_SLOTS.end;
        let list: Vec<_> = request.pointer_list().collect();
        let mut sizes: Vec<_> = list.iter().map(|(_, size)| *size).collect();
        sizes.sort();
        // Past the last buffer the compiler's subtraction wraps round, and it evicts nothing.
        let mut excess = if free.start > free.end {
            0
        } else {
            list.len().saturating_sub(free.len())
        };
        let threshold = excess.checked_sub(1).map_or(0, |last| sizes[last]);
        let mut slots = free;
        let mut placed = Vec::new();
        for (index, size) in list {
            let is_evicted = excess > 0 && size <= threshold;
            excess -= usize::from(is_evicted);
            let (slot, reason) = if request.is_debug {
                (SOFTWARE, DEBUG_REASON)
            } else if size > BUFFER_BYTES {
                (SOFTWARE, OVERSIZED_REASON)
            } else if is_evicted {
                (SOFTWARE, EVICTED_REASON)
            } else if let Some(slot) = slots.next() {
                (slot, "it gets a buffer of its own")
            } else {
                (SOFTWARE, "no buffer is left")
            };
            placed.push((
                index,
                Placement::new(&request.pointers[index], slot, 0, reason),
            ));
        }
        placed.sort_by_key(|(index, _)| *index);
        self.pointers = placed.into_iter().map(|(_, placement)| placement).collect();
    }

    /// Each hardware buffer in use, then the software buffer.
    pub fn buffers(&self) -> Vec<Buffer> {
        let filled = |slot| {
            let pointers: &[Placement] = if slot == SOFTWARE {
                &[]
            } else {
                &self.pointers
            };
            let held = self
                .pool
                .iter()
                .chain(&self.arrays)
                .chain(pointers)
                .filter(|placed| placed.slot == slot);
            let size = held.clone().map(Placement::end).max()?;
            let gap_note = Some("Padding: each size is rounded up to 16.".into());
            Some(Buffer {
                members: held.map(Placement::member).collect(),
                gap_note,
                ..buffer(slot, Some(size))
            })
        };
        DATA_SLOTS.chain([SOFTWARE]).filter_map(filled).collect()
    }

    pub fn placements(&self, list: List) -> &[Placement] {
        match list {
            List::Arrays => &self.arrays,
            List::Pool => &self.pool,
            List::Pointers => &self.pointers,
            List::Local => &self.local,
            List::Region => &self.region,
        }
    }
}

impl List {
    /// Where a thing of this list went: `cb2`, `software`, `local memory`.
    pub fn home(self, placement: &Placement) -> String {
        match self {
            Self::Local | Self::Region => format!("{self} memory"),
            _ => buffer(placement.slot, None).title(),
        }
    }
}

fn end_to_end(allocations: &[Allocation], reason: &'static str) -> Vec<Placement> {
    let mut placements = Vec::new();
    for allocation in allocations {
        placements.push(Placement::new(
            allocation,
            SOFTWARE,
            extent(&placements),
            reason,
        ));
    }
    placements
}
