//! Gaps that the user knows of and accepts.

use std::collections::BTreeSet;

use super::{Answer, JudgedKernel, Status, Verdict};
use crate::answers::allow::{AllowRule, parse_lines};
use crate::answers::catalog::Catalog;
use crate::bytes::Result;
use crate::model::Target;

const MISSING: &str = "missing";
const CANNOT_LAUNCH: &str = "cannot-launch";
const KINDS: [&str; 2] = [MISSING, CANNOT_LAUNCH];

#[derive(Default)]
pub struct AllowedGaps {
    rules: Vec<AllowRule>,
}

/// What is left of an answer's gaps once the allowed ones are taken away.
pub struct Gate {
    pub passes: bool,
    pub allowed: u64,
    /// The gaps that no line names.
    pub open: Vec<JudgedKernel>,
    /// The lines that name no gap.
    pub unused_lines: Vec<usize>,
}

impl AllowedGaps {
    /// A line without kinds is a pattern for gaps of any kind.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let rules = parse_lines(bytes, |text, line| {
            AllowRule::parse(text, line, &KINDS)
                .or_else(|_| AllowRule::parse(&format!("* {text}"), line, &KINDS))
        })?;
        Ok(Self { rules })
    }

    /// An input that is not built for the GPU at all never passes.
    /// `input_name` is what to call a library that is the whole input.
    pub fn gate(&self, answer: &Answer, catalog: &Catalog, input_name: &str) -> Gate {
        let target = Target::from(
            answer
                .gpu
                .device
                .as_ref()
                .map(ToString::to_string)
                .unwrap_or_default(),
        );
        let mut unused_lines: BTreeSet<_> = self.rules.iter().map(|rule| rule.line).collect();
        let mut allowed = 0;
        let mut open = Vec::new();
        for library in &answer.libraries {
            let library_names = match library.name.as_str() {
                "" => [input_name; 2],
                path => [path, library.file_name()],
            };
            for gap in library
                .kernels
                .iter()
                .filter(|kernel| library.is_gap(kernel))
            {
                let kind = if gap.outcome.status() == Status::CannotLaunch {
                    CANNOT_LAUNCH
                } else {
                    MISSING
                };
                let rules = self.rules.iter().filter(|rule| rule.covers(kind, &target));
                let mut is_allowed = false;
                for rule in rules.filter(|rule| names_gap(rule, gap, library_names, catalog)) {
                    unused_lines.remove(&rule.line);
                    is_allowed = true;
                }
                if is_allowed {
                    allowed += 1
                } else {
                    open.push(*gap)
                }
            }
        }
        Gate {
            passes: answer.verdict != Verdict::NotBuilt && open.is_empty(),
            allowed,
            open,
            unused_lines: unused_lines.into_iter().collect(),
        }
    }
}

/// A pattern can match the kernel's name in any spelling, its template, its place or its library.
fn names_gap(
    rule: &AllowRule,
    gap: &JudgedKernel,
    library_names: [&str; 2],
    catalog: &Catalog,
) -> bool {
    if library_names.iter().any(|name| rule.matches(name)) {
        return true;
    }
    let Some(kernel) = gap.kernel else {
        return false;
    };
    let name = catalog.name_of(kernel);
    let template = catalog.template_of(kernel);
    let title = template.to_string();
    let bare_title = title.trim_end_matches(template.wildcard());
    let before_arguments = name.short().split('<').next().unwrap_or_default();
    let spellings = [
        &name.mangled,
        name.short(),
        before_arguments,
        &title,
        bare_title,
    ];
    let place = catalog.module_of(kernel).place();
    let mut spellings = spellings.into_iter().chain(place);
    spellings.any(|spelling| rule.matches(spelling))
        || place.is_some_and(|place| rule.matches(&format!("{} in {place}", name.short())))
}
