//! `kernscope diff OLD NEW`: what changed, as a gate for CI.

use std::path::{Path, PathBuf};
use std::slice::from_ref;

use itertools::Itertools;

use super::one_module::in_file;
use super::shell::{self, Status};
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::compare::allow::AllowList;
use crate::answers::compare::{Builds, Comparison, SideBySide, Sides, find_kernels};
use crate::bytes::{Error, Result};
use crate::export::comparison::{ComparisonReport, write_side_by_side};
use crate::format::ReadOptions;
use crate::model::{Detail, Log};
use crate::native::Opened;
use crate::text::counted;

const GATE: &str = "The status is 3 if a kernel or target is lost, \
a declared argument or a buffer's layout changed,
a launch bound fell, another workgroup size is required, a stack became dynamic,
a kernel stopped using tensor cores or became a stub,
spills or scratch rose, or occupancy fell. Other changes are listed and pass.";
const MOST_NAMED_KERNELS: usize = 5;

#[derive(clap::Args)]
#[command(after_help = GATE)]
pub struct Diff {
    /// A file, a folder, or a report from --json --code
    old: PathBuf,
    /// The same, for the later build
    new: PathBuf,
    /// Exceptions, one a line, as in 'spills,scratch gemm<*>' or 'lost@gfx906 legacy_*'
    #[arg(long, value_name = "FILE")]
    allow: Option<PathBuf>,
    /// List every kernel by its whole name, and sum up no template
    #[arg(long)]
    all: bool,
    /// Compare only these two kernels, side by side. Each is a name or a filter, such as
    /// 'gemm<8> target:sm_90'
    #[arg(long, num_args = 2, action = clap::ArgAction::Set)]
    #[arg(value_names = ["OLD_KERNEL", "NEW_KERNEL"])]
    pair: Vec<String>,
    /// Print Markdown, for a review or an issue
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl Diff {
    pub fn run(self) -> Result<Status> {
        let allow_list = match &self.allow {
            Some(path) => Some(read_allow_list(path).map_err(in_file(path))?),
            None => None,
        };
        // A filter that chooses a kernel can ask about any module's code.
        let options = if self.pair.is_empty() {
            ReadOptions::UNITS
        } else {
            ReadOptions::OUTLINES
        };
        let mut old = shell::open(from_ref(&self.old), options);
        let mut new = shell::open(from_ref(&self.new), options);
        let whole = self.pair.is_empty().then(|| {
            Opened::compare(Sides {
                old: &mut old,
                new: &mut new,
            })
        });
        let logs = Sides {
            old: old.session.log(),
            new: new.session.log(),
        };
        let old_status = shell::conclude_check(&logs.old, from_ref(&self.old));
        let new_status = shell::conclude_check(&logs.new, from_ref(&self.new));
        let builds = Builds {
            old: &old.session.catalog,
            new: &new.session.catalog,
        };
        if builds.old.modules().is_empty() || builds.new.modules().is_empty() {
            return Ok(Status::Error);
        }
        let chosen = self.chosen_kernels(builds)?;
        let mut found = match chosen {
            Some(kernels) => builds.compare_chosen(kernels),
            None => whole.unwrap_or_default(),
        };
        for line in allow_list
            .iter()
            .flat_map(|list| list.apply(builds, &mut found))
        {
            shell::say(&format!(
                "warning: line {line} of the allow list was not needed"
            ));
        }
        let status = if old_status == Status::Error || new_status == Status::Error {
            Status::Error
        } else if found.fails() {
            Status::CheckFailed
        } else {
            Status::Done
        };
        let side_by_side = match chosen {
            Some(kernels) => SideBySide::of(Sides {
                old: &read_detail(&old, kernels.old)?,
                new: &read_detail(&new, kernels.new)?,
            }),
            None => None,
        };
        self.print(builds, &found, &logs, side_by_side)?;
        Ok(status)
    }

    fn chosen_kernels(&self, builds: Builds<'_>) -> Result<Option<Sides<KernelId>>> {
        let [old, new] = &self.pair[..] else {
            return Ok(None);
        };
        Ok(Some(Sides {
            old: only_kernel(builds.old, old).map_err(in_file(&self.old))?,
            new: only_kernel(builds.new, new).map_err(in_file(&self.new))?,
        }))
    }

    fn print(
        &self,
        builds: Builds<'_>,
        comparison: &Comparison,
        logs: &Sides<Log>,
        side_by_side: Option<SideBySide>,
    ) -> Result<()> {
        let report = ComparisonReport {
            builds,
            names: [&self.old.to_string_lossy(), &self.new.to_string_lossy()],
            comparison,
            lists_all: self.all,
        };
        if self.json {
            return shell::print_json(&report.json(logs));
        }
        shell::print(|out| {
            if self.markdown {
                return out.write_all(report.as_markdown().as_bytes());
            }
            report.write(out)?;
            match &side_by_side {
                Some(both) => write_side_by_side(both, out),
                None => Ok(()),
            }
        })
    }
}

fn only_kernel(catalog: &Catalog, text: &str) -> Result<KernelId> {
    match find_kernels(catalog, text)?[..] {
        [only] => Ok(only),
        [] => Err(Error::usage(format_args!(
            "no kernel matches \"{text}\"; `kernscope FILE` lists them"
        ))),
        ref several => {
            let first = several.iter().take(MOST_NAMED_KERNELS);
            Err(Error::usage(format_args!(
                "\"{text}\" matches {}, such as {}; add a term such as target:NAME to choose one",
                counted(several.len() as u64, "kernel"),
                first.map(|&kernel| catalog.describe(kernel)).join("; ")
            )))
        }
    }
}

fn read_detail(opened: &Opened, kernel: KernelId) -> Result<Detail> {
    let module = opened.session.catalog.kernels()[kernel].module;
    opened.ask(&opened.session.detail_query(module, Some(kernel))?)
}

fn read_allow_list(path: &Path) -> Result<AllowList> {
    let bytes = shell::read_whole(path).map_err(Error::usage)?;
    AllowList::parse(&bytes)
}
