//! Each distinct kernel name, stored and demangled once.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::answers::filter::searchable;
use crate::answers::naming::TemplateName;
use crate::model::demangle::Demangled;

const BATCH_NAMES: usize = 512;

/// An index into [`Catalog::names`](super::Catalog::names).
pub type NameId = usize;

#[derive(Clone)]
pub struct Name {
    pub mangled: Arc<str>,
    /// Absent until a worker has answered, and for names that are not mangled.
    pub demangled: Option<Demangled>,
    searchable: OnceLock<String>,
    template: OnceLock<TemplateName>,
}

impl Name {
    /// What the table shows.
    pub fn short(&self) -> &str {
        self.demangled
            .as_ref()
            .map_or(&self.mangled, Demangled::short)
    }

    pub fn template(&self) -> &TemplateName {
        self.template.get_or_init(|| TemplateName::of(self.short()))
    }

    pub fn searchable(&self) -> &str {
        self.searchable
            .get_or_init(|| searchable(&self.mangled, self.demangled.as_ref()))
    }
}

#[derive(Clone, Default)]
pub struct Names {
    all: Vec<Name>,
    numbers: FxHashMap<Arc<str>, NameId>,
    /// Names before this one have been sent for demangling.
    sent: NameId,
}

impl Names {
    pub fn intern(&mut self, name: String) -> NameId {
        if let Some(&id) = self.numbers.get(name.as_str()) {
            return id;
        }
        let mangled: Arc<str> = name.into();
        self.numbers.insert(mangled.clone(), self.all.len());
        self.all.push(Name {
            mangled,
            demangled: None,
            searchable: OnceLock::new(),
            template: OnceLock::new(),
        });
        self.all.len() - 1
    }

    pub fn all(&self) -> &[Name] {
        &self.all
    }

    pub fn has_waiting(&self) -> bool {
        self.sent < self.all.len()
    }

    pub fn next_batch(&mut self, is_idle: bool) -> Option<(NameId, Vec<String>)> {
        let waiting = self.all.len() - self.sent;
        // The first names are the ones on screen, so they do not wait.
        let can_wait = self.sent >= BATCH_NAMES && !is_idle;
        if waiting == 0 || (can_wait && waiting < BATCH_NAMES) {
            return None;
        }
        let first = self.sent;
        self.sent += waiting.min(BATCH_NAMES);
        let batch = self.all[first..self.sent].iter();
        Some((first, batch.map(|name| name.mangled.to_string()).collect()))
    }

    pub fn set_demangled(&mut self, first: NameId, demangled: Vec<Option<Demangled>>) {
        for (name, demangled) in self.all.iter_mut().skip(first).zip(demangled) {
            name.demangled = demangled;
            name.searchable.take();
            name.template.take();
        }
    }
}
