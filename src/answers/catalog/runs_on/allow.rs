//! Gaps that the user knows of and accepts.

use super::{Answer, JudgedKernel, Status, Verdict};
use crate::answers::allow::{AllowRule, AllowRules, parse_lines};
use crate::answers::catalog::{Catalog, KernelId};
use crate::bytes::Result;
use crate::model::Target;

const MISSING: &str = "missing";
const CANNOT_LAUNCH: &str = "cannot-launch";
const KINDS: [&str; 2] = [MISSING, CANNOT_LAUNCH];

#[derive(Default)]
pub struct AllowedGaps {
    rules: AllowRules,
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
        let mut unused_lines = self.rules.lines();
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
                let mut is_allowed = false;
                let kernel_names = gap
                    .kernel
                    .map(|kernel| spellings(catalog, kernel))
                    .unwrap_or_default();
                for name in kernel_names.iter().map(String::as_str).chain(library_names) {
                    for line in self.rules.lines_for(kind, &target, name) {
                        unused_lines.remove(&line);
                        is_allowed = true;
                    }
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

/// A pattern can match the kernel's name in any spelling, its template or its place.
fn spellings(catalog: &Catalog, kernel: KernelId) -> Vec<String> {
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
    let placed = place.map(|place| format!("{} in {place}", name.short()));
    spellings
        .into_iter()
        .chain(place)
        .map(String::from)
        .chain(placed)
        .collect()
}
