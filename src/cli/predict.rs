//! `kernscope predict`: the payloads that Intel's compiler would give a SPIR-V module's kernels.

use std::path::PathBuf;

use super::shell::{self, Status};
use crate::answers::predict::intel::{
    Order, Rules, Settings, Signature, Switch, UNCONFIRMED_CURBE,
};
use crate::bytes::{Error, Result};
use crate::export::{Export, ExportKind};
use crate::format::ReadOptions;
use crate::text::typed;

#[derive(clap::Args)]
pub struct Predict {
    /// A SPIR-V module with OpenCL or SYCL kernels, or a file that holds some
    file: PathBuf,
    /// An Intel device or core, such as dg2, pvc, bmg or gen9
    #[arg(short, long)]
    device: String,
    /// The generation of the compiler, IGC [default: 2, or 1 for devices before Gen12]
    #[arg(short, long, value_name = "1|2", value_parser = parse_rules)]
    rules: Option<Rules>,
    /// The SIMD width [default: the one that the kernel requires, or 32]
    #[arg(long, value_name = "8|16|32", value_parser = parse_simd)]
    simd: Option<u64>,
    /// Whether per-thread data comes first, as in all released compilers, or last
    #[arg(
        long,
        value_name = "indirect|curbe",
        default_value = "indirect",
        value_parser = parse_order
    )]
    order: Order,
    /// How many dimensions of local IDs are passed [default: as the code calls for]
    #[arg(long, value_name = "0-3", value_parser = parse_local_ids)]
    local_ids: Option<u64>,
    /// Add implicit arguments, as in 'printf_buffer,image_width:0'
    #[arg(long, value_name = "NAME[:ARG]", value_parser = parse_switches)]
    with: Vec<Switches>,
    /// Leave out implicit arguments that the code calls for
    #[arg(long, value_name = "NAME[:ARG]", value_parser = parse_switches)]
    without: Vec<Switches>,
    /// Print each kernel's layout as text, in place of the JSON report
    #[arg(short, long)]
    layout: bool,
    /// Changes nothing: the answer is JSON with or without it
    #[arg(long, conflicts_with = "layout")]
    json: bool,
}

/// The value of one flag. Under its own name, clap would take a `Vec` for a flag that repeats.
type Switches = Vec<Switch>;

fn parse_switches(text: &str) -> Result<Switches> {
    let text = typed::plain(text);
    let items = text
        .split([',', ';'])
        .filter(|item| !item.trim().is_empty());
    items.map(str::parse).collect()
}

/// Takes `2`, `2.x` and `IGC 2`.
fn parse_rules(text: &str) -> Result<Rules> {
    let text = typed::bare(text);
    let version = text.trim_start_matches("igc").trim_start();
    Rules::from_word(version.trim_end_matches(".x")).ok_or_else(|| Error::usage("should be 1 or 2"))
}

fn parse_order(text: &str) -> Result<Order> {
    Order::from_word(&typed::bare(text)).ok_or_else(|| Error::usage("should be indirect or curbe"))
}

/// Takes `16` and `SIMD16`. The device decides which widths there are.
fn parse_simd(text: &str) -> Result<u64> {
    typed::count(typed::bare(text).trim_start_matches("simd"))
        .map_err(|_| Error::usage("should be 8, 16 or 32"))
}

fn parse_local_ids(text: &str) -> Result<u64> {
    match typed::count(text) {
        Ok(dimensions @ 0..=3) => Ok(dimensions),
        _ => Err(Error::usage("should be a count of dimensions, from 0 to 3")),
    }
}

impl Predict {
    pub fn run(self) -> Result<Status> {
        let added = self.with.concat().into_iter().map(|switch| (switch, true));
        let removed = self
            .without
            .concat()
            .into_iter()
            .map(|switch| (switch, false));
        let settings = Settings {
            device: self.device,
            rules: self.rules,
            order: self.order,
            simd_width: self.simd,
            local_ids: self.local_ids,
            switches: added.chain(removed).collect(),
        };
        check(&settings)?;
        if self.order == Order::Curbe {
            shell::say(UNCONFIRMED_CURBE);
        }
        let inputs = [self.file.clone()];
        let opened = shell::open(&inputs, ReadOptions::UNITS);
        let kind = if self.layout {
            ExportKind::Layouts
        } else {
            ExportKind::Json
        };
        let export = Export {
            prediction: Some(settings),
            ..Export::new(kind)
        };
        let exported =
            shell::print_while_reading(&opened, &inputs, |out| opened.export(export, out))?;
        match shell::conclude(&exported.log, &inputs) {
            Status::Done if !exported.has_content => Err(Error::unsupported(format!(
                "{}: it holds no SPIR-V with OpenCL or SYCL kernels",
                self.file.display()
            ))),
            status => Ok(status),
        }
    }
}

/// Fails if the settings are invalid, or switch an implicit argument that this compiler lacks.
fn check(settings: &Settings) -> Result<()> {
    let setup = settings
        .resolve(&Signature::default())
        .map_err(Error::usage)?;
    let kinds = setup.kinds();
    for (switch, _) in &settings.switches {
        if !kinds.iter().any(|kind| kind.name == switch.kind) {
            return Err(Error::usage(format_args!(
                "IGC {}.x has no {} for {}",
                setup.rules, switch.kind, setup.device.name
            )));
        }
    }
    Ok(())
}
