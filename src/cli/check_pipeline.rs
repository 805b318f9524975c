//! `kernscope check-pipeline`: whether the shaders of one pipeline agree.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::shell::{self, Status};
use crate::answers::catalog::Catalog;
use crate::answers::pipeline::{Candidate, Pipeline, Shader, Verdict, candidates, left_out};
use crate::bytes::{Error, Result};
use crate::export::pipeline::{write_json, write_text};
use crate::format::ReadOptions;
use crate::model::{Detail, Log};
use crate::native::Opened;
use crate::text::{listed, nearest};

#[derive(clap::Args)]
pub struct CheckPipeline {
    /// The pipeline's shaders, in any order; or a folder, module or report that holds them
    #[arg(required = true, value_name = "SHADER")]
    shaders: Vec<PathBuf>,
    /// Where the input holds more than one pipeline, an entry point or file to take; once for each
    #[arg(long = "entry", value_name = "NAME")]
    entries: Vec<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl CheckPipeline {
    pub fn run(self) -> Result<Status> {
        let opened = shell::open(&self.shaders, ReadOptions::ROWS);
        let log = opened.session.log();
        let has_error = shell::conclude_check(&log, &self.shaders) == Status::Error;
        let catalog = &opened.session.catalog;
        if has_error && catalog.modules().is_empty() {
            return Ok(Status::Error);
        }
        if let Some(sentence) = left_out(catalog, &log) {
            shell::say(&format!("note: {sentence}"));
        }
        let pipeline = match self.check(&opened, &log) {
            Ok(pipeline) => pipeline,
            // The shader that seems to be lacking may be the one that could not be read.
            Err(error) if has_error => {
                shell::report(error);
                return Ok(Status::Error);
            }
            Err(error) => return Err(error),
        };
        let status = match pipeline.verdict() {
            _ if has_error => Status::Error,
            Verdict::NotCompared => Status::Error,
            Verdict::Disagree => Status::CheckFailed,
            Verdict::Agree | Verdict::Unchecked => Status::Done,
        };
        if self.json {
            shell::print(|out| write_json(&pipeline, has_error, out))?;
        } else {
            shell::print(|out| write_text(&pipeline, out))?;
        }
        Ok(status)
    }

    fn check(&self, opened: &Opened, log: &Log) -> Result<Pipeline> {
        let catalog = &opened.session.catalog;
        let chosen = self.choose(catalog)?;
        Pipeline::accept(&chosen).map_err(|error| match chosen.len() {
            0 | 1 => error,
            _ => Error::usage(format_args!(
                "{error}; name each shader to take with --entry"
            )),
        })?;
        let read = |shader: &Candidate| {
            let module = catalog.kernels()[shader.kernel].module;
            opened.ask(&opened.session.detail_query(module, Some(shader.kernel))?)
        };
        let details: Vec<Detail> = chosen.iter().map(read).try_collect()?;
        let shaders = chosen
            .iter()
            .zip(&details)
            .map(|(candidate, detail)| Shader { candidate, detail });
        Pipeline::check(shaders.collect(), log, false)
    }

    /// The shaders that `--entry` names, and each that was given as a file of its own.
    fn choose(&self, catalog: &Catalog) -> Result<Vec<Candidate>> {
        let mut all = candidates(catalog);
        if self.entries.is_empty() {
            return Ok(all);
        }
        let is_unknown = |entry: &&String| !all.iter().any(|shader| is_called(shader, entry));
        if let Some(entry) = self.entries.iter().find(is_unknown) {
            let names = all.iter().map(|shader| shader.name.as_str()).unique();
            let mut text = format!("no graphics or ray-tracing shader is called {entry}");
            if !all.is_empty() {
                text += &format!("; the nearest: {}", listed(&nearest(entry, names)));
            }
            return Err(Error::usage(text));
        }
        let is_given_alone = |shader: &Candidate| {
            let is_given = |file| self.shaders.iter().any(|path| path == Path::new(file));
            catalog.module_of(shader.kernel).kernels.len() == 1
                && shader.file.as_deref().is_some_and(is_given)
        };
        all.retain(|shader| {
            is_given_alone(shader) || self.entries.iter().any(|entry| is_called(shader, entry))
        });
        Ok(all)
    }
}

fn is_called(shader: &Candidate, entry: &str) -> bool {
    let is_file = shader
        .file
        .as_deref()
        .is_some_and(|file| Path::new(file).ends_with(entry));
    is_file || shader.entry_point == entry || shader.name == entry
}
