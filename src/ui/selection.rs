//! The chosen kernel, as the Kernels view hands it to the detail pane and the pane to its tabs.

use std::rc::Rc;

use yew::prelude::*;

use super::state::Ptr;
use crate::answers::catalog::KernelId;
use crate::export::markdown::Provenance;
use crate::model::Detail;
use crate::web::document::Document;

#[derive(Clone, PartialEq)]
pub struct Selection {
    /// An index into the catalog's modules.
    pub module: usize,
    /// Absent for a module that has none.
    pub kernel: Option<KernelId>,
    /// The same kernel on each of its targets, this one included.
    pub builds: Rc<[KernelId]>,
    /// Those of the builds that the table's filter leaves out.
    pub left_out: Rc<[KernelId]>,
}

impl Selection {
    /// Without the kernel's other builds.
    pub fn alone(module: usize, kernel: Option<KernelId>) -> Self {
        Self {
            module,
            kernel,
            builds: Rc::from_iter(kernel),
            left_out: Rc::default(),
        }
    }
}

/// What each tab of the detail pane gets.
#[derive(Clone, Properties, PartialEq)]
pub struct DetailTabProps {
    pub document: Ptr<Document>,
    pub selection: Selection,
    pub detail: Ptr<Detail>,
    /// The document's revision. It redraws the tab when a demangled name comes after the detail.
    pub revision: u32,
}

impl DetailTabProps {
    pub fn provenance(&self) -> Provenance {
        Provenance::of(&self.document.input.name, [&self.detail.module])
    }
}
