//! The filter language of the page and the command: `gemm vgprs>128 spills>0 target:gfx942`.

mod limit;
mod parse;
mod target;
mod uses;
mod words;

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

pub use self::target::{Extent, WantedTarget};
pub use self::words::{column_named, column_words};
use super::code::Uses;
use super::findings::Findings;
use super::portability::declarations;
use super::row::{Column, Row};
use crate::bytes::{Error, Result};
use crate::model::demangle::Demangled;
use crate::model::{Module, Step, StepKind, Target, path_text};
use crate::text::typed::{Amount, folded};

const MOST_TERMS: usize = u64::BITS as usize;

/// Every term must hold. Letter case does not count.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Filter {
    /// As it was typed. A filter travels to a worker in this form.
    text: String,
    terms: Vec<Term>,
    /// A bit for each term that is negated.
    negated: u64,
    /// A bit for each term that only the code can answer.
    about_code: u64,
}

#[derive(Clone, Debug, Default)]
struct Term {
    /// Any of these satisfies the term.
    tests: Vec<Test>,
    is_negated: bool,
    doubts: Vec<Doubt>,
}

#[derive(Clone, Debug)]
enum Test {
    /// Part of the mangled name, the demangled name, the module's label or a shader's file.
    Word(String),
    Target(WantedTarget),
    Format(String),
    Path(String),
    Stage(String),
    /// A SPIR-V capability or extension that the module declares.
    Declares(String),
    /// Any of these.
    Has(Findings),
    /// Any of these.
    Uses(Uses),
    UsesTensor,
    UsesFp64,
    Compare(Column, &'static [Ordering], Amount),
}

impl Test {
    fn is_about_code(&self) -> bool {
        match self {
            Self::Uses(_) | Self::UsesTensor | Self::UsesFp64 => true,
            Self::Has(findings) => findings.is_within(Findings::OF_CODE),
            _ => false,
        }
    }
}

/// A reason to refuse a term, which only the input can settle: `vgrps<128` is a mistake, and
/// `gemm<8` is a template's name.
#[derive(Clone, Debug)]
struct Doubt {
    /// A kernel that passes any of these lifts the doubt.
    tests: Vec<Test>,
    reason: String,
}

impl Term {
    fn of(test: Test) -> Self {
        Self {
            tests: vec![test],
            ..Self::default()
        }
    }

    fn is_keyed(&self) -> bool {
        self.tests.iter().any(|test| !matches!(test, Test::Word(_)))
    }
}

/// A bit for each term that a name, a module or a row satisfies.
/// Many kernels share a name or a module, so each of those is tested only once.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hits(u64);

impl Filter {
    /// A term that looks mistaken is kept with its [doubts](Self::doubts), for
    /// [`Catalog::check_filter`](super::catalog::Catalog::check_filter) to settle.
    pub fn parse(typed: &str) -> Result<Self> {
        let text = folded(typed);
        let mut filter = Self {
            text: typed.into(),
            ..Self::default()
        };
        let mut rest = text.trim();
        while !rest.is_empty() {
            if filter.terms.len() == MOST_TERMS {
                return Err(Error::usage(format_args!(
                    "a filter can have at most {MOST_TERMS} terms"
                )));
            }
            let follows_keyed = filter.terms.last().is_some_and(Term::is_keyed);
            parse::skip_conjunction(&mut rest, follows_keyed)?;
            let term = parse::take_term(&mut rest);
            filter.negated |= u64::from(term.is_negated) << filter.terms.len();
            filter.about_code |=
                u64::from(term.tests.iter().all(Test::is_about_code)) << filter.terms.len();
            filter.terms.push(term);
            rest = rest.trim_start();
        }
        Ok(filter)
    }

    /// Each reason to refuse this filter, which holds unless a kernel passes the filter beside it.
    pub fn doubts(&self) -> impl Iterator<Item = (&str, Self)> {
        let doubts = self.terms.iter().flat_map(|term| &term.doubts);
        doubts.map(|doubt| {
            let term = Term {
                tests: doubt.tests.clone(),
                ..Term::default()
            };
            let lifting = Self {
                terms: vec![term],
                ..Self::default()
            };
            (doubt.reason.as_str(), lifting)
        })
    }

    /// For output that is written module by module, and so cannot compare a kernel's targets.
    pub fn parse_for_modules(text: &str) -> Result<Self> {
        let filter = Self::parse(text)?;
        if filter.findings().meets(Findings::CROSS_MODULE) {
            return Err(Error::usage(
                "is:missing, is:only-stubs, is:layout-differs and is:any compare modules, and this \
                 output is written module by module. Use them with the table or --csv, then \
                 filter by the names found",
            ));
        }
        Ok(filter)
    }

    /// The findings that the terms ask about.
    pub fn findings(&self) -> Findings {
        let mut all = Findings::default();
        for test in self.tests() {
            if let Test::Has(findings) = test {
                all = all.with(*findings);
            }
        }
        all
    }

    /// Whether the kernels' code must be read to answer it.
    pub fn needs_code(&self) -> bool {
        self.tests().any(Test::is_about_code) || self.findings().meets(Findings::OF_CODE)
    }

    /// A column that is compared, and that the input does not record.
    pub fn unrecorded_column(&self, is_recorded: impl Fn(Column) -> bool) -> Option<Column> {
        self.tests().find_map(|test| match test {
            Test::Compare(column, ..) if !counted_by(*column).any(&is_recorded) => Some(*column),
            _ => None,
        })
    }

    /// Whether a term asks for targets, and for none of these.
    pub fn misses_all(&self, targets: &[&Target]) -> bool {
        let misses = |test: &Test| match test {
            Test::Target(wanted) => !targets.iter().any(|target| wanted.takes(target)),
            _ => false,
        };
        let mut wanting = self.terms.iter().filter(|term| !term.is_negated);
        wanting.any(|term| term.tests.iter().all(misses))
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// `names` is what [`searchable`] gives.
    pub fn name_hits(&self, names: &str) -> Hits {
        self.hits(|test| matches!(test, Test::Word(word) if contains(names, word)))
    }

    pub fn module_hits(&self, module: &Module) -> Hits {
        let has = |text: &str, part: &str| folded(text).contains(part);
        self.hits(|test| match test {
            Test::Word(word) => own_name(module).is_some_and(|name| has(name, word)),
            Test::Target(wanted) => module
                .target
                .as_ref()
                .is_some_and(|target| wanted.takes(target)),
            Test::Format(wanted) => module.format.word().starts_with(wanted),
            Test::Path(wanted) => has(&path_text(&module.path), wanted),
            Test::Declares(wanted) => {
                declarations(module).any(|name| name.eq_ignore_ascii_case(wanted))
            }
            _ => false,
        })
    }

    /// `cross_module` has the findings that compare modules, which the row does not hold.
    pub fn accepts(&self, name: Hits, module: Hits, row: &Row, cross_module: Findings) -> bool {
        let own = self.hits(|test| match test {
            Test::Has(wanted) => wanted.meets(row.findings.with(cross_module)),
            Test::Uses(wanted) => row.code.is_some_and(|code| code.uses.meets(*wanted)),
            Test::UsesTensor => row.code.is_some_and(|code| code.is_tensor),
            Test::UsesFp64 => row.code.is_some_and(|code| code.is_fp64),
            Test::Stage(wanted) => row
                .stage
                .as_ref()
                .is_some_and(|stage| words::stage_key(stage).starts_with(wanted)),
            Test::Compare(column, orders, limit) => counted_by(*column)
                .find_map(|column| row.values.get(column))
                .is_some_and(|value| orders.contains(&limit.order_of(value))),
            _ => false,
        });
        // Of code that is not read, neither a term nor its opposite is known to hold, unless the
        // compiler's marks show it.
        let unknown = if row.code.is_none() {
            self.about_code & !own.0
        } else {
            0
        };
        let satisfied = ((name.0 | module.0 | own.0) ^ self.negated) & !unknown;
        satisfied.count_ones() as usize == self.terms.len()
    }

    /// The module with only the kernels that pass, or `None` if none does. An empty filter keeps
    /// every module.
    pub fn narrow(&self, mut module: Module) -> Option<Module> {
        if self.is_empty() {
            return Some(module);
        }
        module.keep_kernels(&self.select(&module));
        (!module.kernels.is_empty()).then_some(module)
    }

    /// The indices of the module's kernels that pass.
    pub fn select(&self, module: &Module) -> Vec<usize> {
        let module_hits = self.module_hits(module);
        let has_words = self.tests().any(|test| matches!(test, Test::Word(_)));
        let mut selected = Vec::new();
        for (index, kernel) in module.kernels.iter().enumerate() {
            // Demangling is slow, so it is done only if a term needs the name.
            let name_hits = if has_words {
                let demangled = Demangled::of(&kernel.name);
                self.name_hits(&searchable(&kernel.name, demangled.as_ref()))
            } else {
                Hits::default()
            };
            let row = Row::of(module, index, kernel);
            if self.accepts(name_hits, module_hits, &row, Findings::default()) {
                selected.push(index);
            }
        }
        selected
    }

    fn tests(&self) -> impl Iterator<Item = &Test> {
        self.terms.iter().flat_map(|term| &term.tests)
    }

    fn hits(&self, holds: impl Fn(&Test) -> bool) -> Hits {
        let mut bits = 0;
        for (index, term) in self.terms.iter().enumerate() {
            bits |= u64::from(term.tests.iter().any(&holds)) << index;
        }
        Hits(bits)
    }
}

impl TryFrom<String> for Filter {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        Self::parse(&text)
    }
}

impl From<Filter> for String {
    fn from(filter: Filter) -> Self {
        filter.text
    }
}

/// The label or, for a module that is not built for a GPU, the file that the table calls it by.
fn own_name(module: &Module) -> Option<&str> {
    let is_file = |step: &&Step| matches!(step.kind, StepKind::File | StepKind::Member);
    let file = module.naming_step().filter(is_file);
    let file = file.filter(|_| module.build_target().is_none());
    module.label.as_deref().or(file.map(|step| &*step.name))
}

/// Both spellings of a name, as words are matched against them.
pub fn searchable(mangled: &str, demangled: Option<&Demangled>) -> String {
    folded(&[mangled, demangled.map_or("", |name| &name.signature)].join("\n"))
}

/// The columns that answer a comparison with this one. Intel records its spills in bytes.
fn counted_by(column: Column) -> impl Iterator<Item = Column> {
    std::iter::once(column).chain((column == Column::Spills).then_some(Column::SpillBytes))
}

fn contains(text: &str, word: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some()
}
