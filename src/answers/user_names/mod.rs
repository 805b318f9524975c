//! Names from the user's declarations, for kernels and blocks that were built without any.
//!
//! The names go into the model, so every view of it gains them. They are given only where the
//! declarations fit, never replace what the file records, and are marked as the user's.

mod arguments;
mod blocks;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::block::is_same_name;
use crate::bytes::{Error, Result};
use crate::format::declarations::{Declarations, Definition, DefinitionKind, SourceText};
use crate::model::{Detail, Module, Text, UserNames};
use crate::text::{listed, listed_briefly, nearest};

/// What the row of each argument or member says that has the user's name or type.
const MARK: &str = "from your text";

/// The user's text, in a form that can be sent to a worker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NameRequest {
    pub source: SourceText,
    /// The struct or signature to take, where several fit.
    pub chosen: Option<String>,
}

impl NameRequest {
    pub fn check(&self) -> Result<()> {
        let declarations = self.source.read()?;
        let namer = Namer::new(&declarations, self.chosen.as_deref());
        let definitions = &declarations.definitions;
        match &self.chosen {
            Some(typed) if !definitions.iter().any(|known| namer.is_chosen(known)) => {
                let names = listed(&nearest(
                    typed,
                    definitions.iter().map(|known| &*known.name),
                ));
                Err(Error::usage(format_args!(
                    "it has no struct {typed}; the nearest: {names}"
                )))
            }
            _ => Ok(()),
        }
    }

    pub fn named_detail(&self, detail: &Detail) -> Result<Detail> {
        Ok(Namer::new(&self.source.read()?, self.chosen.as_deref()).named_detail(detail))
    }

    pub fn apply(&self, module: &mut Module) -> Result<()> {
        let declarations = self.source.read()?;
        let namer = Namer::new(&declarations, self.chosen.as_deref());
        for kernel in &mut module.kernels {
            namer.name_kernel(kernel);
        }
        for buffer in &mut module.constant_buffers {
            namer.name_buffer(buffer);
        }
        Ok(())
    }
}

pub struct Namer<'a> {
    declarations: &'a Declarations,
    chosen: Option<&'a str>,
    /// The names of the types that some struct holds.
    held: FxHashSet<&'a str>,
}

impl<'a> Namer<'a> {
    pub fn new(declarations: &'a Declarations, chosen: Option<&'a str>) -> Self {
        let structs = declarations.definitions.iter();
        let structs = structs.filter(|known| known.kind == DefinitionKind::Struct);
        let held = structs.flat_map(|outer| &outer.member_types);
        Self {
            declarations,
            chosen,
            held: held.map(String::as_str).collect(),
        }
    }

    pub fn named_detail(&self, detail: &Detail) -> Detail {
        let mut named = detail.clone();
        if let Some(kernel) = &mut named.kernel {
            self.name_kernel(kernel);
        }
        for buffer in &mut named.module.constant_buffers {
            self.name_buffer(buffer);
        }
        named
    }

    fn definitions(&self, kind: DefinitionKind) -> impl Iterator<Item = &'a Definition> + Clone {
        let all = self.declarations.definitions.iter();
        all.filter(move |known| known.kind == kind)
    }

    fn is_chosen(&self, definition: &Definition) -> bool {
        let names = [&definition.name, definition.local_name()];
        self.chosen
            .is_some_and(|typed| names.iter().any(|name| is_same_name(typed, name)))
    }

    /// The one that is meant of those that fit: the chosen one, or else the only one that no other
    /// struct holds. Aliases and copies count once. The error names the rivals.
    fn sole<T>(
        &self,
        mut fitting: Vec<(&'a Definition, T)>,
    ) -> Result<Option<(&'a Definition, T)>, String> {
        if fitting.iter().any(|(known, _)| self.is_chosen(known)) {
            fitting.retain(|(known, _)| self.is_chosen(known));
        }
        let is_outermost = |known: &Definition| !self.held.contains(known.local_name());
        if fitting.iter().any(|(known, _)| is_outermost(known)) {
            fitting.retain(|(known, _)| is_outermost(known));
        }
        if fitting
            .iter()
            .map(|(known, _)| &known.member_names)
            .all_equal()
        {
            return Ok(fitting.into_iter().next());
        }
        let names = listed_briefly(
            fitting
                .iter()
                .map(|(known, _)| known.name.clone())
                .collect(),
        );
        Err(format!("{names} fit alike. Choose yours."))
    }

    fn outcome(&self, is_named: bool, sentences: Vec<String>) -> Box<UserNames> {
        let has_outcome = is_named || !sentences.is_empty();
        let assumptions = self.declarations.assumptions.iter().filter(|_| has_outcome);
        let lead = (!is_named).then(|| "Your text names nothing here.".to_owned());
        let note = lead
            .iter()
            .chain(&sentences)
            .chain(assumptions)
            .unique()
            .join(" ");
        Box::new(UserNames { is_named, note })
    }
}

fn mark(note: &mut Option<Text>) {
    *note = Some(match note.take() {
        Some(own) if own.contains(MARK) => own,
        Some(own) => format!("{own}; {MARK}").into(),
        None => MARK.into(),
    });
}
