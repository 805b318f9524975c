//! What one function does, and the sum over a kernel and all that it calls.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::bytes::{Budget, Result, limits};
use crate::model::{Buffer, BufferReads, Code, Reads, Text};

/// The number of the payload among the spaces that code loads from. The others are buffers.
pub const PAYLOAD: usize = 0;

/// A bit for each row of the capability matrix, by its place in the reader's list of rows.
pub type Rows = u64;

pub const CALL_NOT_FOLLOWED: &str =
    "It calls a function through a pointer, or one that this module does not hold.";

/// Bounds the work on one module. Kernels can share code, so it could otherwise grow with the
/// square of the module's size.
pub struct Work(Budget);

impl Work {
    /// Lets a small module have many kernels that share functions.
    const LEAST_BYTES: u64 = 1 << 20;
    /// What one step of an analysis, or one item of its result, counts as.
    const STEP_BYTES: u64 = 16;

    pub fn new(module_size: u64) -> Self {
        let size = module_size.max(Self::LEAST_BYTES);
        let bytes = size.saturating_mul(limits::CODE_PASSES.most);
        Self(Budget::of(bytes, limits::CODE_PASSES))
    }

    pub fn read(&mut self, bytes: u64) -> Result<()> {
        self.0.claim(bytes)
    }

    pub fn step(&mut self, count: usize) -> Result<()> {
        self.0.spend(count as u64 * Self::STEP_BYTES)
    }

    /// Counts the memory of an entry of `buffer_reads`.
    pub fn list(&mut self, buffer: &Buffer) -> Result<()> {
        let name_bytes = buffer.name.as_ref().map_or(0, String::len);
        self.step(size_of::<BufferReads>() / 4 + name_bytes / 4)
    }
}

/// The loads from one payload, buffer or argument.
#[derive(Clone, Default)]
pub struct Loads {
    /// `[offset, size]`, in any order.
    pub ranges: Vec<[u64; 2]>,
    /// The first reason why other bytes may be read.
    pub lost: Option<Text>,
}

impl Loads {
    pub fn lose(&mut self, reason: impl Into<Text>) {
        self.lost.get_or_insert_with(|| reason.into());
    }

    pub fn into_reads(self) -> Reads {
        Reads::new(self.ranges, self.lost)
    }
}

/// `Callee` is how the reader names a function.
pub struct Summary<Callee> {
    pub instructions: u64,
    uses: [u64; Rows::BITS as usize],
    pub scratch_loads: u64,
    pub scratch_stores: u64,
    /// It can write outside its stack, or call one of the driver's functions that does.
    pub has_effects: bool,
    pub partial: Option<Text>,
    spaces: BTreeMap<usize, Loads>,
    /// Why any byte of any buffer may be read.
    pub buffers_lost: Option<Text>,
    pub callees: Vec<Callee>,
}

impl<Callee> Summary<Callee> {
    pub fn new() -> Self {
        Self {
            instructions: 0,
            uses: [0; _],
            scratch_loads: 0,
            scratch_stores: 0,
            has_effects: false,
            partial: None,
            spaces: BTreeMap::new(),
            buffers_lost: None,
            callees: Vec::new(),
        }
    }

    #[inline]
    pub fn count_uses(&mut self, mut rows: Rows) {
        while let Some(count) = self.uses.get_mut(rows.trailing_zeros() as usize) {
            *count += 1;
            rows &= rows - 1;
        }
    }

    pub fn space(&mut self, space: usize) -> &mut Loads {
        self.spaces.entry(space).or_default()
    }

    /// The spaces that are read, or may be, in rising order.
    pub fn spaces(&self) -> impl Iterator<Item = usize> {
        self.spaces.keys().copied()
    }

    pub fn mark_partial(&mut self, reason: impl Into<Text>) {
        self.partial.get_or_insert_with(|| reason.into());
    }

    pub fn lose_buffers(&mut self, reason: impl Into<Text>) {
        self.buffers_lost.get_or_insert_with(|| reason.into());
    }

    fn absorb(&mut self, other: &Self, work: &mut Work) -> Result<()> {
        work.step(1 + other.callees.len())?;
        self.instructions += other.instructions;
        for (count, other_count) in self.uses.iter_mut().zip(other.uses) {
            *count += other_count;
        }
        self.scratch_loads += other.scratch_loads;
        self.scratch_stores += other.scratch_stores;
        self.has_effects |= other.has_effects;
        if let Some(reason) = &other.partial {
            self.mark_partial(reason.clone());
        }
        if let Some(reason) = &other.buffers_lost {
            self.lose_buffers(reason.clone());
        }
        for (&space, loads) in &other.spaces {
            work.step(1 + loads.ranges.len())?;
            let own = self.space(space);
            own.ranges.extend(&loads.ranges);
            if let Some(reason) = &loads.lost {
                own.lose(reason.clone());
            }
        }
        Ok(())
    }

    /// Takes out the entry of the buffer that is this space, unless the code leaves it alone.
    pub fn buffer_reads(&mut self, space: usize, buffer: &Buffer) -> Option<BufferReads> {
        if let Some(reason) = self.buffers_lost.clone() {
            self.space(space).lose(reason);
        }
        let loads = self.spaces.remove(&space)?;
        Some(BufferReads::new(buffer, loads.into_reads()))
    }

    /// Leaves out the buffers.
    pub fn into_code(mut self, row_names: impl Iterator<Item = &'static str>) -> Code {
        let uses = row_names.zip(self.uses).filter(|&(_, count)| count > 0);
        let payload = self.spaces.remove(&PAYLOAD).unwrap_or_default();
        Code {
            instructions: self.instructions,
            uses: Some(uses.map(|(row, count)| (row.into(), count)).collect()),
            scratch_loads: Some(self.scratch_loads),
            scratch_stores: Some(self.scratch_stores),
            payload: Some(payload.into_reads()),
            stub: !self.has_effects && self.partial.is_none(),
            partial: self.partial,
            ..Code::default()
        }
    }
}

/// Keeps what was read of the functions that kernels call, so that each is read once.
pub struct CallGraph<Callee> {
    summaries: FxHashMap<Callee, Summary<Callee>>,
    pub work: Work,
}

impl<Callee: Copy + Eq + Hash> CallGraph<Callee> {
    pub fn new(module_size: u64) -> Self {
        Self {
            summaries: FxHashMap::default(),
            work: Work::new(module_size),
        }
    }

    /// The sum over a kernel and all that it calls, at any depth.
    pub fn with_callees(
        &mut self,
        kernel: Callee,
        mut read: impl FnMut(Callee, &mut Work) -> Result<Summary<Callee>>,
    ) -> Result<Summary<Callee>> {
        let mut sum = read(kernel, &mut self.work)?;
        let mut waiting = std::mem::take(&mut sum.callees);
        let mut seen = FxHashSet::default();
        while let Some(callee) = waiting.pop() {
            if callee == kernel || !seen.insert(callee) {
                continue;
            }
            let summary = match self.summaries.entry(callee) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(read(callee, &mut self.work)?),
            };
            sum.absorb(summary, &mut self.work)?;
            waiting.extend(&summary.callees);
        }
        Ok(sum)
    }
}
