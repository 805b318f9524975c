//! Any two kernels beside each other: their figures, and their layouts with each change marked.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::declarations::{self, ChangedBuffer, Trail};
use super::{Change, Effect, Sides, kernel, sort_changes};
use crate::answers::catalog::{Catalog, KernelId};
use crate::answers::filter::Filter;
use crate::answers::layout::ByteMap;
use crate::answers::outline::{Declaration, Outline, blocks_of, variables_of};
use crate::answers::row::{Column, Row, Values};
use crate::bytes::{Error, Result};
use crate::model::{Buffer, Detail, Kernel};

pub struct SideBySide {
    /// Worst first.
    pub changes: Vec<Change>,
    pub figures: Vec<Figure>,
    /// The arguments, then each block and variable that changed.
    pub layouts: Vec<LayoutPair>,
}

pub struct Figure {
    pub column: Column,
    pub values: Sides<Option<u64>>,
    /// `None` if the two are equal.
    pub effect: Option<Effect>,
}

pub struct LayoutPair {
    /// The name of the variable that it is about, if it is about one.
    pub variable: Option<String>,
    pub is_changed: bool,
    /// `None` on a side that lacks it.
    pub maps: Sides<Option<MarkedMap>>,
}

pub struct MarkedMap {
    pub title: String,
    pub map: ByteMap,
    /// The indices of the fields that changed, sorted.
    pub changed: Vec<usize>,
}

impl SideBySide {
    /// `None` if a side is a module without kernels.
    pub fn of(details: Sides<&Detail>) -> Option<Self> {
        let kernels = Sides {
            old: details.old.kernel.as_ref()?,
            new: details.new.kernel.as_ref()?,
        };
        let modules = details.map(|detail| &detail.module);
        let indices = details.map(|detail| detail.index);
        let outlines =
            Sides::from_fn(|side| Outline::of(modules[side], indices[side], kernels[side]));
        let rows = Sides::from_fn(|side| Row::of(modules[side], indices[side], kernels[side]));
        let mut changes = kernel::changes(outlines.as_ref(), rows.as_ref());
        sort_changes(&mut changes);
        let mut layouts = Vec::from_iter(arguments(kernels, outlines.as_ref()));
        layouts.extend(blocks(details, outlines.as_ref()));
        layouts.extend(variables(details));
        Some(Self {
            changes,
            figures: figures(rows.map(|row| row.values)),
            layouts,
        })
    }
}

fn figures(values: Sides<Values>) -> Vec<Figure> {
    let figure = |&column: &Column| {
        let values = values.map(|own| own.get(column));
        values.old.or(values.new)?;
        // This column is the sum of two that are compared apart, and more of it is worse too.
        let judged_as = match column {
            Column::Spills => Column::SpillBytes,
            column => column,
        };
        let change = Change::of_column(judged_as, values.old, values.new);
        let effect = change.map_or(Effect::Neutral, |change| change.effect);
        Some(Figure {
            column,
            values,
            effect: (values.old != values.new).then_some(effect),
        })
    };
    Column::ALL.iter().filter_map(figure).collect()
}

fn arguments(kernels: Sides<&Kernel>, outlines: Sides<&Outline>) -> Option<LayoutPair> {
    let found = declarations::arguments(outlines);
    let maps = Sides::from_fn(|side| {
        let args = &outlines[side].args;
        let names = |trail: &Trail| {
            let (&index, members) = trail.split_first()?;
            let arg = args.get(index)?;
            let name = arg.facts.name.clone();
            let name = name.unwrap_or_else(|| format!("arg {index}"));
            Some([vec![name], member_names(arg, members)].concat())
        };
        let paths = found.changed[side].iter().filter_map(names).collect_vec();
        let map = ByteMap::of_arguments(kernels[side]);
        (!map.fields.is_empty()).then(|| MarkedMap::new("Arguments".into(), map, &paths))
    });
    (maps.old.is_some() || maps.new.is_some()).then_some(LayoutPair {
        variable: None,
        is_changed: !found.changes.is_empty(),
        maps,
    })
}

fn blocks(details: Sides<&Detail>, outlines: Sides<&Outline>) -> Vec<LayoutPair> {
    let blocks = details.map(|detail| blocks_of(&detail.module, detail.index).collect_vec());
    let draw = |changed: ChangedBuffer| {
        let maps = Sides::from_fn(|side| {
            let index = changed.indices[side]?;
            // An image or a sampler has no bytes to draw.
            let block = blocks[side].get(index)?;
            let trails = changed.differences.changed[side].iter();
            let paths = trails.map(|trail| member_names(&outlines[side].buffers[index], trail));
            let map = ByteMap::of_buffer(block);
            Some(MarkedMap::new(
                block.description(),
                map,
                &paths.collect_vec(),
            ))
        });
        (maps.old.is_some() || maps.new.is_some()).then_some(LayoutPair {
            variable: None,
            is_changed: true,
            maps,
        })
    };
    let changed = declarations::buffers(&outlines.old.buffers, &outlines.new.buffers);
    changed.into_iter().filter_map(draw).collect()
}

fn variables(details: Sides<&Detail>) -> Vec<LayoutPair> {
    let all: Sides<(Vec<&Buffer>, Vec<Declaration>)> =
        details.map(|detail| variables_of(&detail.module).unzip());
    let draw = |changed: ChangedBuffer| {
        let maps = Sides::from_fn(|side| {
            let (buffers, variables) = &all[side];
            let index = changed.indices[side]?;
            let name = vec![variables[index].facts.name.clone()?];
            let trails = changed.differences.changed[side].iter();
            let inner = trails.map(|trail| [name.clone(), member_names(&variables[index], trail)]);
            let paths = inner.map(|parts| parts.concat()).chain([name.clone()]);
            Some(MarkedMap::new(
                buffers[index].title(),
                ByteMap::of_buffer(buffers[index]),
                &paths.collect_vec(),
            ))
        });
        LayoutPair {
            variable: Some(changed.title),
            is_changed: true,
            maps,
        }
    };
    let changed = declarations::variables(&all.old.1, &all.new.1);
    changed.into_iter().map(draw).collect()
}

/// What a byte map calls each member along the trail. It numbers unnamed ones by offset.
fn member_names(mut outer: &Declaration, trail: &[usize]) -> Vec<String> {
    let mut names = Vec::new();
    for &index in trail {
        let members = &outer.members;
        let by_offset = || {
            let place = |other: usize| (members[other].facts.offset, other);
            let earlier = (0..members.len()).filter(|&other| place(other) < place(index));
            format!("member {}", earlier.count())
        };
        names.push(members[index].facts.name.clone().unwrap_or_else(by_offset));
        outer = &members[index];
    }
    names
}

impl MarkedMap {
    /// Marks the fields with these paths of names. A struct whose members are not told apart is
    /// marked with them all.
    fn new(title: String, map: ByteMap, paths: &[Vec<String>]) -> Self {
        let paths: FxHashSet<_> = paths.iter().map(Vec::as_slice).collect();
        let mut named = Vec::new();
        let mut path = Vec::new();
        for (index, field) in map.fields.iter().enumerate() {
            path.truncate(field.depth);
            path.push(field.name.clone());
            // A struct that travels in pieces has a field for each, such as `s.x` or `s+8`.
            let owner = field.name.split(['.', '+']).next().unwrap_or_default();
            let is_piece = field.depth == 0 && paths.contains(&[owner.to_owned()][..]);
            if !field.role.is_gap() && (is_piece || paths.contains(&path[..])) {
                named.push(index);
            }
        }
        let mut changed = Vec::new();
        for (position, &field) in named.iter().enumerate() {
            let family = map.family(field);
            if named
                .get(position + 1)
                .is_some_and(|next| family.contains(next))
            {
                changed.push(field);
            } else {
                changed.extend(family.filter(|&own| !map.fields[own].role.is_gap()));
            }
        }
        Self {
            title,
            map,
            changed,
        }
    }
}

/// The kernels that pass a filter, in file order. If it starts with the whole name of some,
/// only those are meant.
pub fn find_kernels(catalog: &Catalog, text: &str) -> Result<Vec<KernelId>> {
    let filter = Filter::parse(text)?;
    catalog.check_filter(&filter)?;
    if filter.needs_code() && !catalog.is_code_read() {
        return Err(Error::usage(
            "not all of this build's code has been read, so choose the kernel by its name",
        ));
    }
    let modules = catalog.file_order().into_iter();
    let kernels = modules.flat_map(|module| catalog.modules()[module].kernels.clone());
    let passes = catalog.matcher(&filter);
    let found = kernels.filter(|&kernel| passes(kernel)).collect_vec();
    let is_named = |&kernel: &KernelId| {
        let name = catalog.title_of(kernel);
        let rest = text.trim().strip_prefix(name);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let named = found.iter().copied().filter(is_named).collect_vec();
    Ok(if named.is_empty() { found } else { named })
}
