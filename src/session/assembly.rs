//! Joining the units' pieces of an export into one document.

use super::{Ledger, Session};
use crate::export::{Export, json};
use crate::job::Exported;
use crate::model::Log;

pub struct Assembly {
    ledger: Ledger,
    is_json: bool,
    has_modules: bool,
}

impl Assembly {
    /// Also gives the document's first bytes.
    pub fn start(session: &Session, export: &Export) -> (Self, String) {
        let is_json = export.is_json();
        let start = if is_json { json::start() } else { String::new() };
        (Self { ledger: session.ledger.clone(), is_json, has_modules: false }, start)
    }

    /// Parts must come in file order. Gives the bytes to write.
    pub fn add<'a>(&mut self, part: &'a Exported) -> &'a [u8] {
        self.ledger.record(part.unit.clone(), part.modules, part.log.clone());
        let starts_list = self.is_json && !self.has_modules;
        self.has_modules |= !part.bytes.is_empty();
        part.bytes.strip_prefix(json::SEPARATOR).filter(|_| starts_list).unwrap_or(&part.bytes)
    }

    /// The diagnostics of this reading, and the document's last bytes.
    pub fn end(self) -> (Log, String) {
        let log = self.ledger.log(true);
        let end = if self.is_json { json::end(&log) } else { String::new() };
        (log, end)
    }
}
