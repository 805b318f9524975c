//! The byte maps that a typed name stands for: a kernel's arguments, or a buffer.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::block::{names_buffer, names_kernel};
use super::filter::Filter;
use super::layout::ByteMap;
use crate::model::demangle::Demangled;
use crate::model::{Buffer, Detail, Kernel, Module, Target, UserNames};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedLayout {
    /// The name that selects it among those of its module.
    pub name: String,
    pub title: String,
    pub target: Option<Target>,
    /// The index of the kernel whose code reads these bytes, if that is one alone.
    pub reader: Option<usize>,
    pub part: Part,
    /// Without what the code reads.
    pub map: ByteMap,
    pub user_names: Option<Box<UserNames>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Part {
    Arguments,
    /// An index into the kernel's buffers.
    OwnBuffer(usize),
    /// An index into the module's buffers.
    SharedBuffer(usize),
}

impl NamedLayout {
    /// The name of a shader, which takes no arguments, stands for the buffers that it uses.
    pub fn find(module: &Module, name: &str, filter: &Filter) -> Vec<Self> {
        let selected = filter.select(module);
        let mut layouts = Vec::new();
        let mut named_shaders = Vec::new();
        for &index in &selected {
            let kernel = &module.kernels[index];
            if names_kernel(name, kernel) {
                let arguments = Self::of_arguments(module, index, kernel);
                if arguments.map.cells.is_empty() {
                    named_shaders.push(index);
                } else {
                    layouts.push(arguments);
                }
            }
            for (number, buffer) in kernel.constant_buffers.iter().enumerate() {
                if names_buffer(name, buffer) {
                    let mut layout =
                        Self::of_buffer(module, buffer, Some(index), Part::OwnBuffer(number));
                    layout.title += &format!(", of {}", signature(kernel));
                    layouts.push(layout);
                }
            }
        }
        if selected.is_empty() && !filter.is_empty() {
            return layouts;
        }
        for (number, buffer) in module.constant_buffers.iter().enumerate() {
            let is_user = |index: &&usize| buffer.is_used_by(**index);
            let is_named = names_buffer(name, buffer);
            let users = if is_named { &selected } else { &named_shaders };
            let users: Vec<_> = users.iter().filter(is_user).copied().collect();
            if is_named || !users.is_empty() {
                let reader = users.into_iter().exactly_one().ok();
                layouts.push(Self::of_buffer(
                    module,
                    buffer,
                    reader,
                    Part::SharedBuffer(number),
                ));
            }
        }
        layouts
    }

    fn of_arguments(module: &Module, index: usize, kernel: &Kernel) -> Self {
        let is_predicted = kernel
            .payload
            .as_ref()
            .is_some_and(|payload| payload.predicted);
        let what = if is_predicted {
            "Predicted arguments"
        } else {
            "Arguments"
        };
        let name = signature(kernel);
        Self {
            title: format!("{what} of {name}"),
            name,
            target: module.target.clone(),
            reader: Some(index),
            part: Part::Arguments,
            map: ByteMap::of_arguments(kernel),
            user_names: kernel.user_names.clone(),
        }
    }

    fn of_buffer(module: &Module, buffer: &Buffer, reader: Option<usize>, part: Part) -> Self {
        let is_nameless = buffer.name.is_none() && buffer.type_name.is_none();
        Self {
            name: match buffer.point() {
                Some(point) if is_nameless => point.short(),
                _ => buffer.title(),
            },
            title: buffer.description(),
            target: module.target.clone(),
            reader,
            part,
            map: ByteMap::of_buffer(buffer),
            user_names: buffer.user_names.clone(),
        }
    }

    /// The map as the page shows it, from the detail of its `reader`.
    pub fn map_with_reads(&self, detail: &Detail) -> Option<ByteMap> {
        let kernel = detail.kernel.as_ref()?;
        let buffer = match self.part {
            Part::Arguments => return Some(ByteMap::of_arguments(kernel)),
            Part::OwnBuffer(number) => kernel.constant_buffers.get(number)?,
            Part::SharedBuffer(number) => detail.module.constant_buffers.get(number)?,
        };
        Some(ByteMap::of_buffer_read_by(buffer, Some(kernel)))
    }
}

fn signature(kernel: &Kernel) -> String {
    Demangled::of(&kernel.name).map_or_else(|| kernel.name.clone(), |name| name.signature)
}
