//! Sets of rows of the capability matrix, and which GPUs lack them.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::arch::gpu::{Gpu, Vendor, table_order};
use crate::arch::matrix::{Capability, Cell, Matrix};
use crate::arch::rows::is_asked_for;
use crate::model::Code;
use crate::text::listed;

/// The GPUs that a kernel is held against, besides the input's own and the user's.
const USUAL_TARGETS: [&str; 18] = [
    "sm_70", "sm_75", "sm_80", "sm_86", "sm_89", "sm_90", "sm_100", "sm_103", "sm_120", "gfx906",
    "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201",
];
const WORD_BITS: usize = u64::BITS as usize;

/// A row of one vendor's matrix.
#[derive(Clone, Copy)]
pub struct UsedRow {
    pub vendor: Vendor,
    pub capability: &'static Capability,
    /// Its bit in [`Uses`].
    number: usize,
}

/// Every row of the vendors whose code is read.
static ROWS: LazyLock<Vec<UsedRow>> = LazyLock::new(|| {
    let rows = [Vendor::Nvidia, Vendor::Amd]
        .into_iter()
        .flat_map(|vendor| {
            let capabilities = Matrix::of(vendor).capabilities.iter();
            capabilities.map(move |capability| (vendor, capability))
        });
    let numbered = |(number, (vendor, capability))| UsedRow {
        vendor,
        capability,
        number,
    };
    rows.enumerate().map(numbered).collect()
});

static BY_NAME: LazyLock<FxHashMap<(Vendor, &str), UsedRow>> = LazyLock::new(|| {
    let keyed = |row: &UsedRow| ((row.vendor, row.capability.name), *row);
    ROWS.iter().map(keyed).collect()
});

impl UsedRow {
    pub fn all() -> &'static [Self] {
        &ROWS
    }

    /// The rows that the code uses, each with its number of instructions, in the matrix's order.
    pub fn of_code(vendor: Option<Vendor>, code: &Code) -> impl Iterator<Item = (Self, u64)> {
        let counts = code.uses.iter().flatten();
        counts
            .filter_map(|(name, &count)| Some((*BY_NAME.get(&(vendor?, name))?, count)))
            .sorted_by_key(|(row, _)| row.number)
    }

    /// Whether the source asked for it. For another target, a compiler would choose other
    /// instructions in place of the other rows.
    pub fn is_asked_for(self) -> bool {
        is_asked_for(self.capability.name)
    }

    /// Whether any target of the GPU has it. `None` where the compilers gave no answer.
    pub fn is_on(self, gpu: &Gpu) -> Option<bool> {
        let matrix = Matrix::of(self.vendor);
        let mut columns = matrix.gpu_columns().into_iter();
        let column = columns.find(|column| column.gpu.target == gpu.target)?;
        match matrix.gpu_cell(self.capability, column).best {
            Cell::Flag(flag) => Some(flag),
            Cell::Unknown | Cell::Number(_) | Cell::Text(_) => None,
        }
    }

    /// Its title, for the middle of a sentence.
    pub fn phrase(self) -> String {
        let title = self.capability.title;
        let starts_with_acronym = title.chars().nth(1).is_some_and(char::is_uppercase);
        match title.split_at_checked(1) {
            Some((first, rest)) if !starts_with_acronym => first.to_lowercase() + rest,
            _ => title.into(),
        }
    }

    /// The term that selects the kernels which use it.
    pub fn filter(self) -> String {
        format!("uses:{}", self.capability.name)
    }
}

/// A set of [`UsedRow`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Uses([u64; 3]);

impl Uses {
    pub fn of_code(vendor: Option<Vendor>, code: &Code) -> Self {
        UsedRow::of_code(vendor, code).map(|(row, _)| row).collect()
    }

    pub fn has(self, row: UsedRow) -> bool {
        self.0[row.number / WORD_BITS] >> (row.number % WORD_BITS) & 1 == 1
    }

    pub fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn meets(self, other: Self) -> bool {
        std::iter::zip(self.0, other.0).any(|(own, other)| own & other != 0)
    }

    pub fn rows(self) -> impl Iterator<Item = UsedRow> {
        ROWS.iter().copied().filter(move |&row| self.has(row))
    }
}

impl FromIterator<UsedRow> for Uses {
    fn from_iter<I: IntoIterator<Item = UsedRow>>(rows: I) -> Self {
        let mut uses = Self::default();
        for row in rows {
            uses.0[row.number / WORD_BITS] |= 1 << (row.number % WORD_BITS);
        }
        uses
    }
}

/// The best known GPUs of a vendor together with `others`, oldest first.
pub fn usual_gpus(vendor: Vendor, others: &[&'static Gpu]) -> Vec<&'static Gpu> {
    let usual = USUAL_TARGETS.into_iter().filter_map(Gpu::named);
    usual
        .chain(others.iter().copied())
        .filter(|gpu| gpu.vendor == vendor)
        .sorted_by_key(|gpu| table_order(&gpu.target))
        .dedup()
        .collect()
}

/// `It uses bulk copy (TMA), which the A100 lacks.` The GPU is the user's or, without one, the
/// nearest before the kernel's own that lacks something.
pub fn lacking_sentence(
    uses: Uses,
    own: &'static Gpu,
    named: Option<&'static Gpu>,
) -> Option<String> {
    let lacked_by = |gpu: &Gpu| {
        let asked_for = uses.rows().filter(|row| row.is_asked_for());
        let lacked = asked_for.filter(|row| gpu != own && row.is_on(gpu) == Some(false));
        lacked.map(UsedRow::phrase).collect_vec()
    };
    let candidates = match named.filter(|gpu| gpu.vendor == own.vendor) {
        Some(gpu) => vec![gpu],
        None => usual_gpus(own.vendor, &[own])
            .into_iter()
            .take_while(|&gpu| gpu != own)
            .collect(),
    };
    let gpu = candidates
        .into_iter()
        .rfind(|gpu| !lacked_by(gpu).is_empty())?;
    Some(format!(
        "It uses {}, which the {} lacks.",
        listed(&lacked_by(gpu)),
        gpu.short_name()
    ))
}
