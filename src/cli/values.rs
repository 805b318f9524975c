//! `kernscope values`: a dump's bytes as the values that the GPU will see.

use std::convert::Infallible;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use itertools::Itertools;

use super::host_struct::{each_block, unknown_name};
use super::names::NameFlags;
use super::shell::{self, Status};
use crate::answers::filter::Filter;
use crate::answers::layout::ByteMap;
use crate::answers::user_names::NameRequest;
use crate::answers::values::Values;
use crate::bytes::{Error, ErrorKind, Result, limits};
use crate::dump::{Dump, Reading};
use crate::export::values::ValuesReport;
use crate::format::ReadOptions;
use crate::model::path_text;
use crate::native::{self, Opened};
use crate::session::jobs::{FindLayouts, FoundLayout, ReadDetail};
use crate::text::listed;

/// How many choices the error for an ambiguous name lists.
const MOST_CHOICES: usize = 4;
/// A few raw bytes can all be printable, and so pass for text.
const MOST_PRINTABLE_BYTES: usize = 16;

#[derive(clap::Args)]
pub struct ShowValues {
    /// A file or folder with GPU code
    file: PathBuf,
    /// A kernel in it, mangled or not, or a buffer, by name, as SET:BINDING or by register (b0)
    name: String,
    /// A file with the bytes, raw or as text from xxd, od, hexdump, gdb, lldb, C or Python; - for
    /// standard input
    dump: PathBuf,
    /// Read the dump in this way, where it is ambiguous
    #[arg(long = "as", value_name = "READING", ignore_case = true)]
    reading: Option<Reading>,
    /// The member or offset at which the dump starts, if it is of a part
    #[arg(long, value_name = "PLACE")]
    start: Option<String>,
    /// Choose among kernels and builds of that name, as in 'target:gfx942'
    #[arg(short, long, allow_hyphen_values = true)]
    filter: Vec<String>,
    #[command(flatten)]
    names: NameFlags,
    /// Print the answer as JSON
    #[arg(long)]
    json: bool,
}

impl clap::ValueEnum for Reading {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.word()).help(self.title()))
    }
}

impl ShowValues {
    pub fn run(self) -> Result<Status> {
        let filter = Filter::parse_for_modules(&self.filter.join(" "))?;
        let dump = self.read_dump()?;
        let names = self.names.request()?;
        let inputs = [self.file.clone()];
        let opened = shell::open_filtered(&inputs, ReadOptions::UNITS, &filter)?;
        let task = FindLayouts {
            name: self.name.clone(),
            filter,
            names: names.clone(),
        };
        let mut found = Vec::new();
        let Ok(log) = opened.visit(task, |layouts| {
            found.extend(layouts);
            Ok::<_, Infallible>(())
        });
        let status = shell::conclude(&log, &inputs);
        let Some(chosen) = self.choose(&found, &dump)? else {
            if status == Status::Done {
                return Err(self.nothing_found(&opened));
            }
            return Ok(status);
        };

        let map = map_with_reads(&opened, chosen, names.as_ref())?;
        let mut values = self.values(&map, &dump)?;
        values.notes.extend(
            chosen
                .layout
                .user_names
                .iter()
                .map(|names| names.note.clone()),
        );
        let report = ValuesReport {
            title: &chosen.layout.title,
            target: chosen.layout.target.as_deref(),
            map: &map,
            dump: &dump,
            values: &values,
        };
        if self.json {
            shell::print(|out| report.write_json(out))?;
        } else {
            shell::print(|out| report.write_text(out))?;
        }
        Ok(status)
    }

    fn read_dump(&self) -> Result<Dump> {
        let in_dump = |error: Error| error.context(self.dump.display());
        let data = read_limited(&self.dump).map_err(in_dump)?;
        Dump::read(&data, self.reading).map_err(|error| {
            let may_be_raw = (1..=MOST_PRINTABLE_BYTES).contains(&data.len());
            let advice = if may_be_raw {
                "; if the file is the bytes themselves, give --as raw"
            } else {
                ""
            };
            in_dump(Error::new(error.kind(), format_args!("{error}{advice}")))
        })
    }

    fn values(&self, map: &ByteMap, dump: &Dump) -> Result<Values> {
        Values::of(map, &dump.bytes, self.start.as_deref()).map_err(|error| match self.start {
            None if error.kind() == ErrorKind::Usage => {
                Error::usage(format_args!("{error} with --start"))
            }
            _ => error,
        })
    }

    /// The first layout, if all of them give the dump the same values.
    fn choose<'a>(&self, found: &'a [FoundLayout], dump: &Dump) -> Result<Option<&'a FoundLayout>> {
        let choices = |choice: fn(&FoundLayout) -> String| {
            let choices: Vec<_> = found.iter().map(choice).unique().collect();
            (choices.len() > 1).then(|| {
                (
                    choices.len(),
                    listed(&choices[..choices.len().min(MOST_CHOICES)]),
                )
            })
        };
        let name = &self.name;
        if let Some((count, names)) = choices(|found| found.layout.name.clone()) {
            return Err(Error::usage(format_args!(
                "{name} stands for {count} layouts; narrow it with --filter, or name one, such as {names}"
            )));
        }
        let maps = found.iter().map(|found| &found.layout.map);
        let mut outcomes = maps.dedup().map(|map| {
            let values = self.values(map, dump).ok()?.list.into_iter();
            let data = values.filter(|value| !value.is_padding());
            Some(
                data.map(|value| (value.offset, value.size, value.text))
                    .collect_vec(),
            )
        });
        if outcomes.all_equal() {
            return Ok(found.first());
        }
        let targets =
            choices(|found| format!("target={}", found.layout.target.as_deref().unwrap_or("")));
        let paths = || choices(|found| format!("'path:\"{}\"'", innermost_step(found)));
        let advice = match targets.or_else(paths) {
            Some((_, terms)) => format!("choose one with --filter, such as {terms}"),
            None => "name one by its kernel, or as SET:BINDING".into(),
        };
        Err(Error::usage(format_args!(
            "{name} has several layouts, which give these bytes different values; {advice}"
        )))
    }

    fn nothing_found(&self, opened: &Opened) -> Error {
        let mut is_known = false;
        let note_block = |_: &_| {
            is_known = true;
            Ok(())
        };
        each_block(opened, Some(&self.name), note_block).ok();
        match (is_known, self.filter.is_empty()) {
            (false, _) => unknown_name(opened, &self.name),
            (true, true) => {
                Error::usage(format_args!("{} has no bytes to give values to", self.name))
            }
            (true, false) => Error::usage(format_args!(
                "the filter leaves nothing that is named {}",
                self.name
            )),
        }
    }
}

fn read_limited(path: &Path) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    if path == Path::new("-") {
        let mut input = io::stdin().take(limits::DUMP_BYTES.most + 1);
        input.read_to_end(&mut data).map_err(Error::unreadable)?;
        limits::DUMP_BYTES.check(data.len() as u64)?;
    } else {
        native::copy_limited(path, &mut data, limits::DUMP_BYTES).map_err(Error::unreadable)?;
    }
    Ok(data)
}

/// Reads the code of this one kernel, as a click in the page does.
fn map_with_reads(
    opened: &Opened,
    found: &FoundLayout,
    names: Option<&NameRequest>,
) -> Result<ByteMap> {
    let layout = &found.layout;
    let Some(kernel) = layout.reader else {
        return Ok(layout.map.clone());
    };
    let module = opened.session.address_in(&found.unit, &found.path)?;
    let mut detail = opened.ask(&ReadDetail { module, kernel })?;
    if let Some(request) = names {
        detail = request.named_detail(&detail)?;
    }
    Ok(layout
        .map_with_reads(&detail)
        .unwrap_or_else(|| layout.map.clone()))
}

/// The end of the module's path, which is what tells it from its neighbours.
fn innermost_step(found: &FoundLayout) -> String {
    path_text(&found.path[found.path.len().saturating_sub(1)..])
}
