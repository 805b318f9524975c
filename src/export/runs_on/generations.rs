//! The verdict for each generation.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::line;
use crate::answers::catalog::Catalog;
use crate::answers::catalog::runs_on::{Generation, Verdict};
use crate::export::json::with_diagnostics;
use crate::model::Log;

/// A line for each generation.
pub fn write_generations(generations: &[Generation], out: &mut dyn Write) -> io::Result<()> {
    if generations.is_empty() {
        return line(
            out,
            "? Unchecked: the code is for no one vendor. Name a GPU, or \
             give the file of `vulkaninfo --json`.",
        );
    }
    let label = |generation: &Generation| {
        format!(
            "{} {} ({})",
            generation.vendor(),
            generation.title(),
            generation.products()
        )
    };
    let width = generations
        .iter()
        .map(|generation| label(generation).len())
        .max()
        .unwrap_or(0);
    for generation in generations {
        let verdict = generation.verdict;
        let text = format!(
            "{:width$}  {} {:9}  {}",
            label(generation),
            verdict.sign(),
            verdict.title(),
            generation.detail
        );
        line(out, text.trim_end())?;
    }
    if let Some(note) = Generation::note(generations) {
        line(out, note)?;
    }
    Ok(())
}

pub fn generations_json(catalog: &Catalog, log: &Log) -> Value {
    let generations = catalog.generations(log.is_partial());
    let entry = |generation: &Generation| {
        json!({
            "vendor": generation.vendor().word(),
            "generation": generation.title(),
            "targets": generation.gpus.iter().map(|gpu| &gpu.target).collect::<Vec<_>>(),
            "verdict": generation.verdict,
            "detail": generation.detail,
        })
    };
    let entries: Vec<_> = generations.iter().map(entry).collect();
    let mut document = json!({ "generations": entries, "passes": !log.is_partial() });
    if generations.is_empty() {
        document["verdict"] = Verdict::Unchecked.word().into();
    }
    with_diagnostics(document, log)
}
