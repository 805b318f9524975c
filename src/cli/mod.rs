//! The command line: flags in, text out. Each subcommand has a file of its own.

mod capabilities;
mod check_pipeline;
mod check_struct;
mod data_sections;
mod diff;
mod extract;
mod findings;
mod host_struct;
mod list;
mod metadata;
mod names;
mod one_module;
mod plan;
mod predict;
mod repair;
mod runs_on;
mod shell;
mod size;
mod terminal;
mod values;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::bytes::Result;
use crate::native;
use shell::Status;

const EXIT_STATUS: &str =
    "Exit status: 0 done; 1 the input has an error; 2 wrong usage; 3 a check failed.";

/// Shows the argument layouts, constant buffers and resources of the GPU kernels in any binary.
#[derive(Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    after_help = EXIT_STATUS
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    list: list::List,
    /// How many threads read the input [default: one for each core, and at most 16]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Print what each GPU target can do, as JSON
    Capabilities(capabilities::Capabilities),
    /// Tell whether the shaders of one pipeline agree, and merge their descriptor sets
    CheckPipeline(check_pipeline::CheckPipeline),
    /// Compare a struct in a host program with a kernel's arguments or a buffer
    CheckStruct(check_struct::CheckStruct),
    /// Print an AMDIL module's constant data as ;#DATASTART text
    DataSections(data_sections::DataSections),
    /// Tell what changed between two builds, and fail on a regression
    Diff(diff::Diff),
    /// Write each module as a file that its vendor's tools open
    Extract(extract::Extract),
    /// Tell what can make a launch fail, read wrong or run slowly, worst first
    Findings(findings::Findings),
    /// Print an AMD code object's metadata as JSON, or write a copy with edited metadata
    Metadata(metadata::Metadata),
    /// Show which constant buffers AMDIL's compiler would give to arrays and pointers, as JSON
    Plan(plan::Plan),
    /// Predict the payloads that Intel's compiler would give the kernels of a SPIR-V module
    Predict(predict::Predict),
    /// Write a SPIR-V module with the pointer casts of its atomic compare-exchanges repaired
    Repair(repair::Repair),
    /// Tell whether an input is built for a GPU, and where its gaps are
    RunsOn(runs_on::RunsOn),
    /// Tell what an input is, and where its bytes go
    Size(size::Size),
    /// Write host structs for the payloads and buffers, in C and C++, Rust or Python
    Struct(host_struct::HostStruct),
    /// Show a dump's bytes as the values of a kernel's arguments or a buffer's members
    Values(values::ShowValues),
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if let Some(count) = arguments.threads {
        native::use_threads(count);
    }
    let outcome: Result<Status> = match arguments.command {
        None => arguments.list.run(),
        Some(Command::Capabilities(capabilities)) => capabilities.run(),
        Some(Command::CheckPipeline(check)) => check.run(),
        Some(Command::CheckStruct(check)) => check.run(),
        Some(Command::DataSections(sections)) => sections.run(),
        Some(Command::Diff(diff)) => diff.run(),
        Some(Command::Extract(extract)) => extract.run(),
        Some(Command::Findings(findings)) => findings.run(),
        Some(Command::Metadata(metadata)) => metadata.run(),
        Some(Command::Plan(plan)) => plan.run(),
        Some(Command::Predict(predict)) => predict.run(),
        Some(Command::Repair(repair)) => repair.run(),
        Some(Command::RunsOn(runs_on)) => runs_on.run(),
        Some(Command::Size(size)) => size.run(),
        Some(Command::Struct(host_struct)) => host_struct.run(),
        Some(Command::Values(values)) => values.run(),
    };
    terminal::end_progress();
    ExitCode::from(outcome.unwrap_or_else(shell::report) as u8)
}
