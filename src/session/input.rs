//! What the user has named or dropped, and the first units that it gives.

use crate::bytes::{Budget, limits};
use crate::container::scan::{SidecarFile, Unit, UnitId, share};
use crate::container::{Child, Expect, sidecar};
use crate::model::{Step, StepKind};

/// A file, or a folder or several files taken as one.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub name: String,
    pub is_collection: bool,
    /// In the order of the shell's sources.
    pub files: Vec<InputFile>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputFile {
    pub name: String,
    pub size: u64,
}

impl Input {
    pub fn of_file(name: &str, size: u64) -> Self {
        Self {
            name: name.into(),
            is_collection: false,
            files: vec![InputFile {
                name: name.into(),
                size,
            }],
        }
    }

    pub fn size(&self) -> u64 {
        self.files
            .iter()
            .map(|file| file.size)
            .fold(0, u64::saturating_add)
    }
}

pub(super) fn total_size(inputs: &[Input]) -> u64 {
    inputs.iter().map(Input::size).fold(0, u64::saturating_add)
}

/// A unit for each file, in the order of the shell's sources.
pub(super) fn file_units(inputs: &[Input]) -> Vec<Unit> {
    let total = total_size(inputs);
    let nested_bytes = Budget::in_proportion(total, limits::NESTED_RATIO).left();
    // A lone file's name stays out of its paths, so that its report does not depend on what it is
    // called.
    let is_lone_file = matches!(
        inputs,
        [Input {
            is_collection: false,
            ..
        }]
    );
    let mut units = Vec::new();
    for input in inputs {
        let expect = if input.is_collection {
            Expect::Anything
        } else {
            Expect::Input
        };
        for file in &input.files {
            let step = Step {
                kind: StepKind::File,
                name: file.name.clone(),
                size: file.size,
                ..Step::default()
            };
            let path = if is_lone_file { Vec::new() } else { vec![step] };
            units.push(Unit {
                id: UnitId::of_file(units.len()),
                source: units.len(),
                child: Child {
                    path,
                    size: file.size,
                    expect,
                    ..Child::default()
                },
                unpack_allowance: share(nested_bytes, file.size, total),
                sidecar_files: Vec::new(),
                resumption: None,
            });
        }
    }
    for pair in sidecar::pairs(names_by_tree(inputs)) {
        let file = SidecarFile {
            source: pair.sidecar,
            child: units[pair.sidecar].child.clone(),
        };
        units[pair.binary].sidecar_files.push(file);
    }
    units
}

/// Each file's name, with a number that is the same for files that can lie side by side.
/// Two folders can have the same name, so names alone do not tell. Files that were named one by one
/// count as one tree.
fn names_by_tree(inputs: &[Input]) -> impl Iterator<Item = (usize, &str)> {
    inputs.iter().enumerate().flat_map(|(index, input)| {
        let tree = if input.is_collection {
            index
        } else {
            usize::MAX
        };
        input
            .files
            .iter()
            .map(move |file| (tree, file.name.as_str()))
    })
}
