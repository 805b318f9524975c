//! An input's sizes, for a terminal and as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::json::with_diagnostics;
use super::table::fitted;
use crate::answers::catalog::{Breakdown, Catalog, SizeLine};
use crate::model::Log;
use crate::text::{byte_size, grouped, printable};

const LARGEST_LINES: usize = 20;

pub struct SizeReport<'a> {
    catalog: &'a Catalog,
    log: &'a Log,
    breakdown: Breakdown,
}

impl<'a> SizeReport<'a> {
    pub fn new(catalog: &'a Catalog, log: &'a Log, breakdown: Option<Breakdown>) -> Self {
        Self {
            catalog,
            log,
            breakdown: breakdown.unwrap_or_else(|| catalog.usual_breakdown()),
        }
    }

    pub fn json(&self) -> Value {
        let line_json = |line: &SizeLine| {
            let mut value = json!({
                "name": self.name(line),
                "kernels": line.amount.kernels,
                "bytes": line.amount.bytes,
            });
            if self.breakdown.has_stored_sizes() {
                value["stored_bytes"] = line.amount.stored.into();
            }
            value
        };
        let total = self.catalog.sizes().total;
        let lines = self.catalog.size_lines(self.breakdown);
        let mut value = json!({});
        if let Some(input_size) = self.log.input_size {
            value["input_bytes"] = input_size.into();
        }
        value["gpu_bytes"] = total.stored.into();
        value["gpu_bytes_is_estimate"] = total.is_estimate.into();
        value["unpacked_bytes"] = total.bytes.into();
        value["by"] = self.breakdown.word().into();
        value["lines"] = lines.iter().map(line_json).collect();
        with_diagnostics(value, self.log)
    }

    /// `width` is the terminal's, if the text goes to one.
    pub fn write_text(
        &self,
        input_name: &str,
        is_all: bool,
        width: Option<usize>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let catalog = self.catalog;
        if let Some(summary) = catalog.summary(input_name) {
            writeln!(out, "{}{}", summary.what, printable(&summary.built_for))?;
        }
        writeln!(out, "{}\n", catalog.size_sentence(self.log.input_size))?;
        let lines = catalog.size_lines(self.breakdown);
        if lines.is_empty() {
            return writeln!(out, "{}", self.breakdown.why_empty(catalog));
        }
        if self.breakdown == Breakdown::Duplicates {
            writeln!(out, "{}\n", catalog.duplicates_sentence())?;
        }
        let headings = [
            self.breakdown.measure(),
            "Stored",
            "Kernels",
            self.breakdown.title(),
        ];
        self.write_line(headings.map(str::to_lowercase), width, out)?;
        let shown = if is_all { lines.len() } else { LARGEST_LINES };
        for line in lines.iter().take(shown) {
            let amount = line.amount;
            let cells = [
                byte_size(amount.bytes),
                amount.stored_text(),
                grouped(amount.kernels),
                self.name(line),
            ];
            self.write_line(cells, width, out)?;
        }
        match lines.len().saturating_sub(shown) {
            0 => Ok(()),
            rest => writeln!(out, "and {} more; --all lists them", grouped(rest as u64)),
        }
    }

    fn write_line(
        &self,
        cells: [String; 4],
        width: Option<usize>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let [bytes, stored, kernels, name] = cells;
        let figures = if self.breakdown.has_stored_sizes() {
            format!("{bytes:>13}  {stored:>10}  {kernels:>9}  ")
        } else {
            format!("{bytes:>13}  {kernels:>9}  ")
        };
        let room = width.map(|width| width.saturating_sub(figures.len()));
        writeln!(out, "{figures}{}", fitted(&printable(&name), room))
    }

    fn name(&self, line: &SizeLine) -> String {
        line.subset.title(self.catalog, None).unwrap_or_default()
    }
}
