//! The kernel table: filtered and sorted groups of kernels.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Catalog, KernelId};
use crate::answers::filter::{Filter, column_named, column_words};
use crate::answers::findings::Findings;
use crate::answers::row::Column;
use crate::bytes::{Error, Result};
use crate::text::{listed, nearest, typed};

/// A message lists at most this many of an input's targets.
const MOST_NAMED_TARGETS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SortKey {
    /// The whole name, from its namespace on.
    Name,
    /// The name from its function on, as the page shows it.
    Function,
    /// The number of a template's instances.
    Count,
    /// Matrix units first, and then by how many rows of the matrix the code uses.
    Uses,
    Target,
    /// A folded row sorts by its [figure](Catalog::figure).
    Column(Column),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sort {
    pub key: SortKey,
    pub descending: bool,
}

impl std::fmt::Display for Sort {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let word = match self.key {
            SortKey::Name => "name",
            SortKey::Function => "function",
            SortKey::Count => "count",
            SortKey::Uses => "uses",
            SortKey::Target => "target",
            SortKey::Column(column) => column.word(),
        };
        write!(out, "{}{word}", if self.descending { "-" } else { "" })
    }
}

impl std::str::FromStr for Sort {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = typed::bare(text);
        let key = match text.trim_start_matches(['-', '+', ' ']) {
            "name" => SortKey::Name,
            "function" => SortKey::Function,
            "count" => SortKey::Count,
            "uses" => SortKey::Uses,
            "target" => SortKey::Target,
            word => SortKey::Column(column_named(word).ok_or_else(|| unknown_column(word))?),
        };
        Ok(Self {
            key,
            descending: text.starts_with('-'),
        })
    }
}

fn unknown_column(word: &str) -> Error {
    let nearest = nearest(word, column_words().chain(["name", "target"]));
    Error::usage(format_args!(
        "there is no column \"{word}\". The nearest: {}",
        listed(&nearest)
    ))
}

#[derive(Debug, Default, PartialEq)]
pub struct Table {
    kernels: Vec<KernelId>,
    rows: Vec<TableRow>,
    pub sort: Option<Sort>,
}

#[derive(Debug, PartialEq)]
struct TableRow {
    /// An index into the groups that the table was made from.
    group: usize,
    /// Its part of the table's `kernels`.
    kernels: std::ops::Range<usize>,
}

impl Table {
    /// Without `sort`, the rows are in the order of `groups`.
    pub fn new<G: AsRef<[KernelId]>>(
        catalog: &Catalog,
        groups: &[G],
        accepts: impl Fn(KernelId) -> bool,
        sort: Option<Sort>,
    ) -> Self {
        let mut table = Self {
            sort,
            ..Self::default()
        };
        for (index, group) in groups.iter().enumerate() {
            let start = table.kernels.len();
            table
                .kernels
                .extend(group.as_ref().iter().filter(|&&kernel| accepts(kernel)));
            if table.kernels.len() > start {
                table.rows.push(TableRow {
                    group: index,
                    kernels: start..table.kernels.len(),
                });
            }
        }
        if let Some(sort) = sort {
            table.sort(catalog, sort);
        }
        table
    }

    /// A row for each kernel of each module.
    pub fn unfolded(catalog: &Catalog, filter: &Filter, sort: Option<Sort>) -> Self {
        let groups: Vec<_> = catalog
            .kernels_in_file_order()
            .map(|kernel| [kernel])
            .collect();
        Self::new(catalog, &groups, catalog.matcher(filter), sort)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// The kernels of this row that passed the filter: at least one.
    pub fn row(&self, index: usize) -> &[KernelId] {
        &self.kernels[self.rows[index].kernels.clone()]
    }

    /// Which of the groups given to [`new`](Self::new) the row shows.
    pub fn group(&self, index: usize) -> usize {
        self.rows[index].group
    }

    /// The row that shows this kernel, or another of its builds.
    pub fn row_of(&self, catalog: &Catalog, kernel: KernelId) -> Option<usize> {
        let instance = |kernel| catalog.templates().instance_of(kernel);
        (0..self.len()).find(|&row| instance(self.row(row)[0]) == instance(kernel))
    }

    pub fn template_count(&self, catalog: &Catalog) -> usize {
        catalog.template_count((0..self.len()).map(|row| self.row(row)[0]))
    }

    pub fn kernel_count(&self) -> usize {
        self.kernels.len()
    }

    /// Row by row.
    pub fn kernels(&self) -> impl Iterator<Item = KernelId> + Clone {
        (0..self.len()).flat_map(|index| self.row(index).iter().copied())
    }

    fn sort(&mut self, catalog: &Catalog, sort: Sort) {
        match sort.key {
            SortKey::Name => self.sort_by(sort, |row| {
                Some((
                    catalog.name_of(row[0]).short(),
                    catalog.module_of(row[0]).place(),
                ))
            }),
            SortKey::Function => self.sort_by(sort, |row| {
                let function = catalog.template_of(row[0]).function.to_lowercase();
                Some((function, catalog.title_of(row[0])))
            }),
            SortKey::Count => self.sort_by(sort, |row| {
                let instances = row
                    .iter()
                    .map(|&kernel| catalog.templates().instance_of(kernel));
                Some(instances.dedup().count())
            }),
            SortKey::Uses => self.sort_by(sort, |row| {
                let code = catalog.code_of(row)?;
                Some((code.is_tensor, code.is_fp64, code.uses.rows().count()))
            }),
            SortKey::Target => self.sort_by(sort, |row| {
                let variants = catalog.variants_among(row);
                Some((variants.len(), &variants.first()?.target))
            }),
            SortKey::Column(column) => self.sort_by(sort, |row| catalog.figure(row, column)),
        }
    }

    /// Rows without a value come last in either direction.
    fn sort_by<K: Ord>(&mut self, sort: Sort, key: impl Fn(&[KernelId]) -> Option<K>) {
        let key = |row: &TableRow| key(&self.kernels[row.kernels.clone()]);
        // `None` is the least value, so the outer `Reverse` puts it last.
        if sort.descending {
            self.rows.sort_by_cached_key(|row| Reverse(key(row)));
        } else {
            self.rows
                .sort_by_cached_key(|row| Reverse(key(row).map(Reverse)));
        }
    }
}

impl Catalog {
    /// Refuses a term that looks like a comparison or a key, names no column, target or stage, and
    /// is in no kernel's name. An input without modules has its own error.
    pub fn check_filter(&self, filter: &Filter) -> Result<()> {
        if self.modules.is_empty() {
            return Ok(());
        }
        for (reason, lifting) in filter.doubts() {
            if !(0..self.kernels.len()).any(self.matcher(&lifting)) {
                return Err(Error::usage(reason));
            }
        }
        Ok(())
    }

    /// Says why a term can match nothing: the input lacks its column or its target, or has code
    /// that is not read.
    pub fn blind_spot(&self, filter: &Filter) -> Option<String> {
        if self.kernels.is_empty() {
            return None;
        }
        if let Some(column) = filter.unrecorded_column(|column| self.has_column(column)) {
            return Some(format!("this input does not record {column}"));
        }
        if filter.needs_code()
            && let Some(caveat) = self.code_tally().caveat()
        {
            return Some(caveat);
        }
        let targets = self.variants.iter().map(|variant| &variant.target);
        let targets = targets.sorted().dedup().collect_vec();
        if !filter.misses_all(&targets) {
            return None;
        }
        let names = targets.iter().map(|target| target.as_str()).collect_vec();
        Some(match names.len() {
            0 => "this input names no target".into(),
            1..=MOST_NAMED_TARGETS => {
                format!("this input has no such target, only {}", listed(&names))
            }
            count => format!("this input has no such target among its {count}"),
        })
    }

    /// Tells whether a kernel passes the filter.
    pub fn matcher<'a>(&'a self, filter: &'a Filter) -> impl Fn(KernelId) -> bool + 'a {
        let mut name_hits = Vec::new();
        let mut module_hits = Vec::new();
        if !filter.is_empty() {
            for name in self.names() {
                name_hits.push(filter.name_hits(name.searchable()));
            }
            for entry in &self.modules {
                module_hits.push(filter.module_hits(&entry.module));
            }
        }
        let compares_modules = filter.findings().meets(Findings::CROSS_MODULE);
        let cross_module = compares_modules.then(|| self.cross_module_findings());
        move |kernel| {
            if filter.is_empty() {
                return true;
            }
            let findings = match cross_module {
                Some(cross_module) => cross_module.findings(kernel),
                None => Findings::default(),
            };
            let entry = &self.kernels[kernel];
            filter.accepts(
                name_hits[entry.name],
                module_hits[entry.module],
                &entry.row,
                findings,
            )
        }
    }

    /// The smallest and largest value that these kernels have in a column.
    pub fn range(&self, kernels: &[KernelId], column: Column) -> Option<(u64, u64)> {
        self.values(kernels, column).minmax().into_option()
    }

    /// The one number for these kernels: the sum of their code, and the [worst](Column::worst) of
    /// any other column.
    pub fn figure(&self, kernels: &[KernelId], column: Column) -> Option<u64> {
        match column {
            Column::Code => self.values(kernels, column).reduce(u64::saturating_add),
            _ => Some(column.worst(self.range(kernels, column)?)),
        }
    }

    fn values(&self, kernels: &[KernelId], column: Column) -> impl Iterator<Item = u64> {
        let value = move |&kernel: &KernelId| self.kernels[kernel].row.values.get(column);
        kernels.iter().filter_map(value)
    }

    /// Whether the declared arguments lie differently in some of these kernels.
    pub fn layouts_differ(&self, kernels: &[KernelId]) -> bool {
        let mut layouts = kernels
            .iter()
            .filter_map(|&kernel| self.kernels[kernel].row.layout);
        !layouts.all_equal()
    }
}
