//! `kernscope INPUT...`: the kernel table, layouts, CSV or the JSON report.

use std::path::PathBuf;

use super::names::NameFlags;
use super::shell::{self, Status};
use super::terminal;
use crate::answers::catalog::{Catalog, Sort, Table};
use crate::answers::filter::Filter;
use crate::answers::user_names::NameRequest;
use crate::bytes::{Error, Result};
use crate::export::{self, Export, ExportKind};
use crate::format::ReadOptions;
use crate::native::Opened;
use crate::text::grouped;

#[derive(clap::Args)]
pub struct List {
    /// Files or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Keep only matching kernels, as in 'gemm vgprs>128 is:spills target:gfx942'
    #[arg(short, long, allow_hyphen_values = true)]
    filter: Vec<String>,
    /// Sort the table by name, target or a column; a leading minus puts the largest first
    #[arg(
        short,
        long,
        value_name = "COLUMN",
        allow_hyphen_values = true,
        conflicts_with = "json"
    )]
    sort: Option<Sort>,
    /// After the table, print each kernel's arguments and buffers, byte by byte
    #[arg(short, long, group = "output")]
    layout: bool,
    /// Print the whole report as JSON
    #[arg(long, group = "output")]
    json: bool,
    /// Print the table as CSV, a record for each kernel of each module
    #[arg(long, group = "output")]
    csv: bool,
    /// Also read each kernel's code: the bytes that it reads and the capabilities that it uses
    #[arg(long)]
    code: bool,
    #[command(flatten)]
    names: NameFlags,
}

impl List {
    pub fn run(self) -> Result<Status> {
        let filter_text = self.filter.join(" ");
        let filter = if self.json || self.layout {
            Filter::parse_for_modules(&filter_text)?
        } else {
            Filter::parse(&filter_text)?
        };
        if self.names.is_given() && !self.layout {
            return Err(Error::usage(
                "--names names the bytes of layouts: add --layout",
            ));
        }
        let names = self.names.request()?;
        if self.json {
            let opened = shell::open_filtered(&self.inputs, ReadOptions::UNITS, &filter)?;
            return self.print_document(&opened, ExportKind::Json, filter, None);
        }
        let options = ReadOptions::ROWS.with_code(self.code);
        let opened = shell::open_filtered(&self.inputs, options, &filter)?;
        self.print_table(&opened.session.catalog, &filter)?;
        if self.layout {
            return self.print_document(&opened, ExportKind::Layouts, filter, names);
        }
        Ok(shell::conclude(&opened.session.log(), &self.inputs))
    }

    fn print_document(
        &self,
        opened: &Opened,
        kind: ExportKind,
        filter: Filter,
        names: Option<NameRequest>,
    ) -> Result<Status> {
        let is_filtered = !filter.is_empty();
        let export = Export {
            filter,
            code: self.code,
            names,
            ..Export::new(kind)
        };
        let exported =
            shell::print_while_reading(opened, &self.inputs, |out| opened.export(export, out))?;
        // Layouts follow a table, which has already counted the matches.
        if self.json && is_filtered && !exported.has_content && !exported.log.has_error() {
            shell::say("warning: no kernel matches the filter");
        }
        Ok(shell::conclude(&exported.log, &self.inputs))
    }

    fn print_table(&self, catalog: &Catalog, filter: &Filter) -> Result<()> {
        let table = Table::unfolded(catalog, filter, self.sort);
        if self.csv {
            return shell::print(|out| export::csv::write(catalog, &table, out));
        }
        if catalog.modules().is_empty() {
            return Ok(());
        }
        shell::print(|out| {
            export::table::write(catalog, &table, terminal::width(), &mut *out)?;
            write!(out, "{}", catalog.totals())?;
            if !filter.is_empty() {
                write!(out, "; {} matching", grouped(table.kernel_count() as u64))?;
            }
            writeln!(out)
        })
    }
}
