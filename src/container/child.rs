//! What a container says about each thing inside it.

use serde::{Deserialize, Serialize};

use super::Bookmark;
use super::sidecar::Sidecar;
use crate::bytes::unpack::Packing;
use crate::bytes::{Error, Region};
use crate::model::{Format, Log, Step, StepKind, Target};
use crate::text::shortened;

/// Receives a container's children, in any order. They are read by rising offset.
pub trait Children {
    fn push(&mut self, child: Child);

    /// Reports a child that cannot be read. `path` leads from the container to it, or is empty.
    fn error(&mut self, path: Vec<Step>, error: Error);

    /// Reports a part that is no damage, but may hold GPU code and is not read.
    fn warn(&mut self, path: Vec<Step>, warning: Error);

    /// As [`warn`](Self::warn), unless the input has kpack archives with the code of all of this
    /// library's source files.
    fn moved_to_kpack(&mut self, library: String, sources: Option<u64>, warning: Error);

    /// Passes on what an exported report or a kpack archive adds to the log.
    fn recorded(&mut self, log: Log);

    /// Describes the file better than the container's name does. Shown if it has no GPU code.
    fn describe(&mut self, what: &str);

    /// Whether the data being listed already has a [`StepKind::Bundle`] step of its own.
    fn is_bundle(&self) -> bool;

    /// Where an earlier listing of this container paused. All before that has been reported.
    fn bookmark(&self) -> Option<&Bookmark> {
        None
    }

    /// Whether a listing may [`pause`](Self::pause).
    fn takes_pauses(&self) -> bool {
        false
    }

    /// Leaves the rest of the container to a later listing.
    fn pause(&mut self, _at: Bookmark) {}
}

/// Puts layers, such as a section, between a container and all that it reports.
pub struct Nested<'a> {
    out: &'a mut dyn Children,
    /// Every child is put under this one's path, and inherits its hint.
    pub outer: Child,
}

impl<'a> Nested<'a> {
    pub fn new(out: &'a mut dyn Children, path: Vec<Step>) -> Self {
        Self {
            out,
            outer: Child {
                path,
                ..Child::default()
            },
        }
    }
}

impl Children for Nested<'_> {
    fn push(&mut self, child: Child) {
        // A compressed child without a step of its own marks the layer around it.
        let packing = child.packing;
        let child = child.under(&self.outer);
        self.out.push(match packing {
            Some(packing) => child.packed(packing),
            None => child,
        });
    }

    fn error(&mut self, path: Vec<Step>, error: Error) {
        self.out
            .error([self.outer.path.clone(), path].concat(), error);
    }

    fn warn(&mut self, path: Vec<Step>, warning: Error) {
        self.out
            .warn([self.outer.path.clone(), path].concat(), warning);
    }

    fn moved_to_kpack(&mut self, library: String, sources: Option<u64>, warning: Error) {
        self.out.moved_to_kpack(library, sources, warning);
    }

    fn recorded(&mut self, log: Log) {
        self.out.recorded(log);
    }

    fn describe(&mut self, what: &str) {
        self.out.describe(what);
    }

    fn is_bundle(&self) -> bool {
        match self.outer.path.last() {
            Some(step) => step.kind == StepKind::Bundle,
            None => self.out.is_bundle(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Expect {
    /// A file of any kind: one without GPU code is passed over.
    #[default]
    Anything,
    /// The same, but named by the user, so it may also be an exported report.
    Input,
    /// GPU code or a wrapper of it: anything else is an error.
    Code,
    /// This format, whatever the bytes look like.
    Format(Format),
    /// Text whose numbers are the bytes of GPU code.
    Spelled,
    /// One module of an exported report.
    Reported,
}

/// What a container knows that a module may not record. Nested children inherit it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hint {
    pub target: Option<Target>,
    pub label: Option<String>,
    pub kpack_key: Option<String>,
    pub unlinked_copy: bool,
    pub sidecars: Vec<Sidecar>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Child {
    /// From the container down to this child.
    pub path: Vec<Step>,
    /// Where the stored bytes start in the file, or in the unpacked data that holds them.
    pub offset: u64,
    pub size: u64,
    pub packing: Option<Packing>,
    pub expect: Expect,
    pub hint: Hint,
    /// What the unpacked content holds, where the list of it lies outside.
    pub parts: Vec<Child>,
}

impl Step {
    pub fn new(kind: StepKind, name: impl AsRef<str>, data: Region<'_>) -> Self {
        Self {
            kind,
            name: shortened(name.as_ref()),
            offset: data.start(),
            size: data.size(),
            ..Self::default()
        }
    }
}

impl Child {
    pub fn new(kind: StepKind, name: impl AsRef<str>, data: Region<'_>) -> Self {
        let is_file = matches!(kind, StepKind::File | StepKind::Member | StepKind::Stream);
        let expect = if is_file {
            Expect::Anything
        } else {
            Expect::Code
        };
        Self {
            path: vec![Step::new(kind, name, data)],
            ..Self::unnamed(data, expect)
        }
    }

    /// A child that adds no step to the path, such as a module that also holds other modules.
    pub fn unnamed(data: Region<'_>, expect: Expect) -> Self {
        Self {
            offset: data.start(),
            size: data.size(),
            expect,
            ..Self::default()
        }
    }

    /// The name of the child's last step, or nothing if it has no step.
    pub fn name(&self) -> &str {
        self.path.last().map_or("", |step| &step.name)
    }

    pub fn packed(mut self, packing: Packing) -> Self {
        self.packing = Some(packing);
        if let Some(step) = self.path.last_mut() {
            step.compression = Some(packing.codec.name().into());
            step.unpacked_size = packing.size;
        }
        self
    }

    /// The same child with other bytes.
    pub fn moved_to(mut self, offset: u64, size: u64) -> Self {
        if let Some(step) = self.path.last_mut() {
            step.offset = offset;
            step.size = size;
        }
        Self {
            offset,
            size,
            ..self
        }
    }

    pub fn expecting(self, expect: Expect) -> Self {
        Self { expect, ..self }
    }

    pub fn hinted(self, hint: Hint) -> Self {
        Self { hint, ..self }
    }

    /// Puts the parent's path before this child's, and fills in the hint from the parent's.
    pub fn under(self, parent: &Child) -> Self {
        let hint = Hint {
            target: self.hint.target.or_else(|| parent.hint.target.clone()),
            label: self.hint.label.or_else(|| parent.hint.label.clone()),
            kpack_key: self
                .hint
                .kpack_key
                .or_else(|| parent.hint.kpack_key.clone()),
            unlinked_copy: self.hint.unlinked_copy || parent.hint.unlinked_copy,
            sidecars: match self.hint.sidecars.is_empty() {
                true => parent.hint.sidecars.clone(),
                false => self.hint.sidecars,
            },
        };
        let is_stream = self.path.iter().any(|step| step.kind == StepKind::Stream);
        let expect = match (self.expect, parent.expect) {
            (Expect::Anything, Expect::Input) if is_stream => Expect::Input,
            (Expect::Input, outer) if outer != Expect::Input => Expect::Anything,
            (own, _) => own,
        };
        Self {
            path: parent.path.iter().cloned().chain(self.path).collect(),
            hint,
            expect,
            ..self
        }
    }

    /// The content of this compressed child, once it is data of its own.
    pub fn unpacked(mut self, size: u64) -> Self {
        if let Some(step) = self.path.last_mut() {
            step.unpacked_size = Some(size);
        }
        Self {
            offset: 0,
            size,
            packing: None,
            ..self
        }
    }
}
