//! The answer for one GPU, in about a screenful.

use std::io::{self, Write};

use itertools::Itertools;

use super::{MOST_GROUPS, Naming, RunsOnReport, is_worth_naming, line};
use crate::answers::catalog::TemplateKernels;
use crate::answers::catalog::runs_on::{Gate, Library, Status, Verdict};
use crate::text::{counted, grouped};

const MOST_LIBRARIES: usize = 12;
const MOST_TEMPLATES: usize = 12;
const LONGEST_NAME: usize = 110;

impl RunsOnReport<'_> {
    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let answer = &self.answer;
        line(
            out,
            &format!(
                "{} {}",
                answer.verdict.sign(),
                answer.headline(self.catalog)
            ),
        )?;
        for note in answer.notes(self.catalog) {
            line(out, &note)?;
        }
        if self.has_allow_list {
            self.write_gate(&self.gate, out)?;
        }
        let libraries: Vec<_> = answer
            .worst_first()
            .into_iter()
            .map(|index| &answer.libraries[index])
            .collect();
        let shown = libraries.len().min(self.at_most(MOST_LIBRARIES));
        if shown > 0 {
            writeln!(out)?;
        }
        // The libraries that need explaining share the screenful.
        let explained = libraries[..shown]
            .iter()
            .filter(|library| self.is_explained(library))
            .count();
        for library in &libraries[..shown] {
            self.write_library(library, explained.max(1), out)?;
        }
        if shown < libraries.len() {
            let rest = libraries[shown..]
                .iter()
                .counts_by(|library| library.verdict);
            let rest = rest
                .into_iter()
                .sorted()
                .map(|(verdict, count)| format!("{count} {}", verdict.title().to_lowercase()));
            line(
                out,
                &format!(
                    "Further libraries, which --all lists: {}.",
                    rest.format(", ")
                ),
            )?;
        }
        self.write_other_vendors(out)
    }

    fn write_gate(&self, gate: &Gate, out: &mut dyn Write) -> io::Result<()> {
        if self.answer.verdict != Verdict::Gaps {
            return Ok(());
        }
        let allowed = counted(gate.allowed, "gap");
        if gate.open.is_empty() {
            return line(
                out,
                &format!("The allow list accepts {allowed}, which is all."),
            );
        }
        line(
            out,
            &format!(
                "The allow list accepts {allowed}, but not these {}:",
                grouped(gate.open.len() as u64)
            ),
        )?;
        let templates = self
            .catalog
            .by_template(gate.open.iter().filter_map(|gap| gap.kernel));
        self.write_templates(&templates, MOST_TEMPLATES, out)
    }

    /// `sharing` is the number of libraries that are explained.
    fn write_library(
        &self,
        library: &Library,
        sharing: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        if !library.name.is_empty() {
            let title = library.verdict.title().to_lowercase();
            let detail = self
                .answer
                .why_set_aside(library)
                .unwrap_or_else(|| library.tally());
            line(
                out,
                &format!(
                    "{} {}: {title}; {detail}",
                    library.verdict.sign(),
                    library.name
                ),
            )?;
        }
        if !self.is_explained(library) {
            return Ok(());
        }
        let mut groups = library.groups(self.catalog, &self.answer.gpu);
        if self.answer.libraries.len() > 1
            && library.doubts.is_empty()
            && self.naming != Naming::EveryKernel
        {
            groups.retain(|group| group.status != Status::Native);
        }
        let shown = groups
            .len()
            .min(self.at_most((MOST_GROUPS / sharing).max(1)));
        let named = groups[..shown]
            .iter()
            .filter(|group| is_worth_naming(group.status))
            .count();
        for group in &groups[..shown] {
            line(
                out,
                &format!("  {}: {}", group.status.counted(group.count), group.reason),
            )?;
            if is_worth_naming(group.status) {
                let templates = self.catalog.by_template(group.kernels.iter().copied());
                self.write_templates(&templates, (MOST_TEMPLATES / sharing / named).max(1), out)?;
            }
        }
        let rest: u64 = groups[shown..].iter().map(|group| group.count).sum();
        if rest > 0 {
            line(
                out,
                &format!(
                    "  and {} for other reasons, which --all lists",
                    counted(rest, "kernel")
                ),
            )?;
        }
        Ok(())
    }

    fn write_templates(
        &self,
        templates: &[TemplateKernels],
        most: usize,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self.naming {
            Naming::None => {}
            Naming::EveryKernel => {
                for &kernel in templates.iter().flat_map(|template| &template.kernels) {
                    let place = self.catalog.module_of(kernel).place();
                    let name = std::iter::once(self.catalog.name_of(kernel).short())
                        .chain(place)
                        .join(" in ");
                    line(out, &format!("    {name}"))?;
                }
            }
            Naming::LargestTemplates => {
                for template in templates.iter().take(most) {
                    let name = clipped(&template.name);
                    match template.kernels.len() {
                        1 => line(out, &format!("    {name}"))?,
                        count => line(
                            out,
                            &format!("    {name} ({})", counted(count as u64, "kernel")),
                        )?,
                    }
                }
                let rest: usize = templates
                    .iter()
                    .skip(most)
                    .map(|template| template.kernels.len())
                    .sum();
                if rest > 0 {
                    line(
                        out,
                        &format!("    and {} more, which --all names", grouped(rest as u64)),
                    )?;
                }
            }
        }
        Ok(())
    }

    fn write_other_vendors(&self, out: &mut dyn Write) -> io::Result<()> {
        let by_vendor = self
            .answer
            .other_vendors
            .iter()
            .into_group_map_by(|(_, vendor)| *vendor);
        for (vendor, libraries) in by_vendor.into_iter().sorted() {
            if libraries.len() > self.at_most(1) {
                line(
                    out,
                    &format!("{} libraries: code for {vendor} GPUs only", libraries.len()),
                )?;
                continue;
            }
            for (name, _) in libraries {
                let name = if name.is_empty() { "The input" } else { name };
                line(out, &format!("{name}: code for {vendor} GPUs only"))?;
            }
        }
        Ok(())
    }
}

fn clipped(name: &str) -> String {
    match name.char_indices().nth(LONGEST_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.into(),
    }
}
