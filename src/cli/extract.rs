//! `kernscope extract FILE -o DIR`: each module as a file of its own.

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::shell::{self, Status};
use crate::answers::filter::Filter;
use crate::bytes::{Error, Result};
use crate::format::ReadOptions;
use crate::native::{Files, write_new};
use crate::session::jobs::ExtractModules;
use crate::text::printable;

#[derive(clap::Args)]
pub struct Extract {
    /// Files or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The folder to write into; it is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Keep only the modules that have a matching kernel, as in 'gemm target:sm_90'
    #[arg(short, long, allow_hyphen_values = true)]
    filter: Vec<String>,
}

impl Extract {
    pub fn run(self) -> Result<Status> {
        let filter = Filter::parse_for_modules(&self.filter.join(" "))?;
        let opened = shell::open_filtered(&self.inputs, ReadOptions::UNITS, &filter)?;
        let mut folder = OutputFolder {
            path: &self.output,
            inputs: opened.files(),
            uses: FxHashMap::default(),
        };
        let mut written = Vec::new();
        let log = opened.visit(ExtractModules { filter }, |files| -> Result<()> {
            for file in files {
                let path = folder
                    .write(&file.name, &file.bytes)
                    .map_err(Error::unwritable)?;
                written.push(path);
            }
            Ok(())
        })?;
        let status = shell::conclude(&log, &self.inputs);
        if written.is_empty() && status == Status::Done {
            shell::say("warning: no kernel matches the filter, so nothing was written");
        }
        // Listed last, so that a closed pipe cannot cut the extraction short.
        shell::print(|out| {
            for path in &written {
                writeln!(out, "{}", printable(&path.to_string_lossy()))?;
            }
            Ok(())
        })?;
        Ok(status)
    }
}

struct OutputFolder<'a> {
    path: &'a Path,
    inputs: &'a Files,
    /// How often each name was asked for, in lower case since some file systems ignore case.
    uses: FxHashMap<String, u64>,
}

impl OutputFolder<'_> {
    fn write(&mut self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let is_first_file = self.uses.is_empty();
        let path = self.free_path(name);
        let with_path = |error| io::Error::other(format!("{}: {error}", path.display()));
        if is_first_file {
            std::fs::create_dir_all(self.path).map_err(with_path)?;
        }
        shell::uninterrupted(|| write_new(&path, bytes, self.inputs)).map_err(with_path)?;
        Ok(path)
    }

    /// A repeated name gets `~2`, `~3` and so on. A module's own file name never has a `~`.
    fn free_path(&mut self, name: &str) -> PathBuf {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let uses = self.uses.entry(name.to_ascii_lowercase()).or_default();
        loop {
            *uses += 1;
            let path = match *uses {
                1 => self.path.join(name),
                number => self.path.join(format!("{stem}~{number}.{extension}")),
            };
            if !self.inputs.is_input(&path) {
                return path;
            }
        }
    }
}
