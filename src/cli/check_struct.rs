//! `kernscope check-struct`: whether a host's struct has the GPU's layout.

use std::path::PathBuf;

use itertools::Itertools;

use super::host_struct::{each_block, unknown_name};
use super::shell::{self, Status};
use crate::answers::block::{Block, BlockKind, plain_name};
use crate::answers::struct_check::{Question, Verdict};
use crate::bytes::{Error, ErrorKind, Region, Result};
use crate::export::struct_check::StructReport;
use crate::format::ReadOptions;
use crate::format::declarations::Abi;
use crate::format::host_types::HostTypes;
use crate::model::Member;
use crate::native::Files;
use crate::session::jobs::Sources;
use crate::text::listed;

const GUESS_HINT: &str = "That is the likeliest of the host's structs; --struct names another.";
/// How many layouts the error for an ambiguous name lists.
const MOST_NAMES: usize = 8;

#[derive(clap::Args)]
pub struct CheckStruct {
    /// A file or folder with GPU code
    file: PathBuf,
    /// A kernel in it, mangled or not, or a buffer, by name, as SET:BINDING or by register (b0)
    name: String,
    /// C or C++ declarations as text, or a host object, library or program that was built with -g
    host: PathBuf,
    /// The rules that lay text out: Linux's or Windows'. Without it, sysv
    #[arg(long, ignore_case = true)]
    abi: Option<Abi>,
    /// The host's struct; without it, the likeliest by name and shape
    #[arg(long = "struct", value_name = "NAME")]
    host_struct: Option<String>,
    /// Compare with this struct argument or member, or with all 'arguments'; without it, with the
    /// likeliest
    #[arg(long, value_name = "NAME")]
    part: Option<String>,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl CheckStruct {
    pub fn run(self) -> Result<Status> {
        let inputs = [self.file.clone()];
        let opened = shell::open(&inputs, ReadOptions::UNITS);
        let mut blocks = Vec::new();
        let log = each_block(&opened, Some(&self.name), |block| {
            blocks.push(block.clone());
            Ok(())
        })?;
        let status = shell::conclude_check(&log, &inputs);
        if blocks.is_empty() {
            if status == Status::Done {
                return Err(unknown_name(&opened, &self.name));
            }
            return Ok(status);
        }
        keep_one_instance(&mut blocks);
        self.check_unambiguous(&blocks)?;

        let report = self.compare(&blocks).map_err(|error| match error.kind() {
            ErrorKind::Usage => error,
            _ => error.context(self.host.display()),
        })?;
        let status = if report.verdict() == Verdict::Differs && status == Status::Done {
            Status::CheckFailed
        } else {
            status
        };
        if self.json {
            shell::print(|out| report.write_json(out))?;
        } else {
            let hint = self.host_struct.is_none().then_some(GUESS_HINT);
            shell::print(|out| report.write_text(hint, out))?;
        }
        Ok(status)
    }

    /// Fails if the name matches several kernels or buffers.
    fn check_unambiguous(&self, blocks: &[Block]) -> Result<()> {
        let owners = blocks.iter().map(|block| block.owner.as_str());
        let mut owners: Vec<_> = owners.sorted().dedup().collect();
        let count = owners.len();
        if count == 1 {
            return Ok(());
        }
        owners.truncate(MOST_NAMES);
        Err(Error::usage(format!(
            "{} stands for {count} layouts; name one, such as {}",
            self.name,
            listed(&owners)
        )))
    }

    fn compare(&self, blocks: &[Block]) -> Result<StructReport> {
        if self.host.is_dir() {
            return Err(Error::usage(format_args!(
                "{} is a folder; name one header, object, library or program",
                self.host.display()
            )));
        }
        let (files, _) = Files::list(&[&self.host]);
        let source = files.open(0)?;
        Region::of_source(&*source, |data| {
            HostTypes::read(data, self.abi.unwrap_or_default(), |host| {
                self.compare_builds(blocks, host)
            })
        })
    }

    fn compare_builds(&self, blocks: &[Block], host: &HostTypes<'_>) -> Result<StructReport> {
        if self.abi == Some(Abi::Msvc) && host.declarations().is_none() {
            return Err(Error::usage(
                "--abi msvc lays out text, and an ELF file has its own layouts",
            ));
        }
        let mut report = StructReport::default();
        for build in builds(blocks) {
            let first_block = &build[0];
            let earlier = report.first();
            let compares_all_arguments =
                earlier.is_some_and(|comparison| comparison.gpu.name == first_block.label);
            if compares_all_arguments && !first_block.has_bytes() {
                shell::say("note: a build whose arguments the driver places is not compared");
                continue;
            }
            // The host's struct is guessed only once. A new guess for the next target could find
            // another struct that fits, and so hide a mismatch.
            let guessed = earlier.map(|comparison| comparison.host.name.clone());
            let question = Question {
                blocks: build.to_vec(),
                part: self.part.clone(),
                host_struct: guessed.or_else(|| self.host_struct.clone()),
            };
            let answer = question.answer(host)?;
            if let Some(refusal) = answer.refusal {
                return Err(Error::usage(format_args!(
                    "{refusal}; name your struct with --struct"
                )));
            }
            report.add(first_block, answer.comparison);
        }
        Ok(report)
    }
}

/// A template's instances often all take the same struct, and then the first stands for them all.
fn keep_one_instance(blocks: &mut Vec<Block>) {
    let first = blocks[0].owner.clone();
    let (own, others): (Vec<_>, Vec<_>) = blocks.iter().partition(|block| block.owner == first);
    let is_covered = |other: &&Block| {
        let has_same_layout = |block: &&Block| layout_of(block) == layout_of(other);
        let is_instance =
            other.kind == BlockKind::Payload && plain_name(&other.owner) == plain_name(&first);
        is_instance && own.iter().any(has_same_layout)
    };
    if others.is_empty() || !others.iter().all(is_covered) {
        return;
    }
    let count = blocks.iter().map(|block| &block.owner).unique().count();
    shell::say(&format!(
        "note: {count} kernels have this name and the same layout, so one stands for all"
    ));
    blocks.retain(|block| block.owner == first);
}

/// Without the arguments' names, which in PTX hold the kernel's own.
fn layout_of(block: &Block) -> (Option<u64>, Vec<Member>) {
    let unnamed = |member: &Member| Member {
        name: None,
        ..member.clone()
    };
    let members = block.content.members.iter().map(unnamed);
    (block.content.size, members.collect())
}

/// Splits a kernel's blocks by build: each build starts with a block of the same label.
/// Builds that record their payload come first.
fn builds(blocks: &[Block]) -> Vec<&[Block]> {
    let mut builds: Vec<_> = blocks
        .chunk_by(|_, next| next.label != blocks[0].label)
        .collect();
    builds.sort_by_key(|build| !build[0].has_bytes());
    builds
}
