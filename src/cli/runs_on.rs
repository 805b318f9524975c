//! `kernscope runs-on`: whether an input is built for a GPU.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use super::shell::{self, Status};
use crate::answers::catalog::runs_on::{AllowedGaps, AskedGpu};
use crate::bytes::{Error, Result};
use crate::export::runs_on::{
    Naming, RunsOnQuestion, RunsOnReport, generations_json, write_generations,
};
use crate::format::ReadOptions;

const STATUSES: &str = "The status is 3 if the input is not built for the GPU, or has gaps that \
    --allow does not accept. It is 0 if the input is built for it, or if that is unchecked.";

#[derive(clap::Args)]
#[command(after_help = STATUSES)]
pub struct RunsOn {
    /// A product or target (MI300X, 'RTX 4090', 8.6), a listing such as "$(nvidia-smi -L)", the
    /// file of vulkaninfo --json, or 'all' for a verdict on each generation
    gpu: OsString,
    /// Files or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Known gaps, one a line, as in 'flash_fwd<*>' or 'missing@gfx906 legacy_*'
    #[arg(long, value_name = "FILE")]
    allow: Option<PathBuf>,
    /// List every library, and name every kernel that has no code or cannot launch
    #[arg(short, long, conflicts_with = "summary")]
    all: bool,
    /// Count the kernels, and name none
    #[arg(short, long)]
    summary: bool,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl RunsOn {
    pub fn run(self) -> Result<Status> {
        if self.gpu.eq_ignore_ascii_case(AskedGpu::ALL) {
            return self.run_for_all();
        }
        let input_name = self.inputs[0].file_name().unwrap_or_default();
        let question = RunsOnQuestion {
            gpu: self.asked_gpu()?,
            allow_list: self.allow.as_deref().map(read_allow_list).transpose()?,
            input_name: &input_name.to_string_lossy(),
            naming: self.naming(),
        };
        let opened = shell::open(&self.inputs, ReadOptions::ROWS_WITH_CODE);
        let catalog = &opened.session.catalog;
        let log = opened.session.log();
        let report = RunsOnReport::new(catalog, &log, question);
        if self.json {
            shell::print_json(&report.json())?;
        } else if !catalog.modules().is_empty() {
            shell::print(|out| report.write_text(out))?;
        }
        for line in &report.gate.unused_lines {
            shell::say(&format!(
                "warning: line {line} of the allow list matches no gap on this GPU"
            ));
        }
        match shell::conclude_check(&log, &self.inputs) {
            Status::Done if !report.gate.passes => Ok(Status::CheckFailed),
            status => Ok(status),
        }
    }

    /// This is a survey and no check, so only damage changes the status.
    fn run_for_all(&self) -> Result<Status> {
        if self.allow.is_some() {
            return Err(Error::usage(
                "--allow is for the check on one GPU; name that GPU",
            ));
        }
        let opened = shell::open(&self.inputs, ReadOptions::ROWS_WITH_CODE);
        let catalog = &opened.session.catalog;
        let log = opened.session.log();
        if self.json {
            shell::print_json(&generations_json(catalog, &log))?;
        } else if !catalog.modules().is_empty() {
            let generations = catalog.generations(log.is_partial());
            shell::print(|out| write_generations(generations, out))?;
        }
        Ok(shell::conclude(&log, &self.inputs))
    }

    fn naming(&self) -> Naming {
        if self.all {
            Naming::EveryKernel
        } else if self.summary {
            Naming::None
        } else {
            Naming::LargestTemplates
        }
    }

    /// A file is read if there is one of that name, and a folder called `a100` is no reason to.
    fn asked_gpu(&self) -> Result<AskedGpu> {
        let path = Path::new(&self.gpu);
        if path.exists() && !path.is_dir() {
            return gpu_in_file(path).map_err(|error| Error::usage(error).context(path.display()));
        }
        if path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        {
            return Err(Error::usage("there is no such file").context(path.display()));
        }
        AskedGpu::described(&self.gpu.to_string_lossy()).map_err(Error::usage)
    }
}

/// The JSON of `vulkaninfo`, or the saved listing of a tool such as `rocminfo`.
fn gpu_in_file(path: &Path) -> Result<AskedGpu> {
    let bytes = shell::read_whole(path).map_err(Error::unreadable)?;
    let (text, _, _) = UTF_8.decode(&bytes);
    if text.contains('\0') {
        return Err(Error::usage(
            "this is a binary, and the GPU comes first: runs-on GPU INPUT...",
        ));
    }
    AskedGpu::described(&text)
}

fn read_allow_list(path: &Path) -> Result<AllowedGaps> {
    let bytes = shell::read_whole(path).map_err(Error::usage);
    bytes
        .and_then(|bytes| AllowedGaps::parse(&bytes))
        .map_err(|error| error.context(path.display()))
}
