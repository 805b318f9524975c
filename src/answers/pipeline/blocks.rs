//! Two stages' layouts of the same bytes. No API checks these, so a difference is at worst a
//! mismatch.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Stop;
use super::leaves::{self, Leaf, Steps, TooLarge};
use super::problem::{Problems, Seriousness};
use crate::answers::extent::{is_tail, major_order};
use crate::model::{Buffer, BufferKind, Member, ScalarKind};
use crate::text::counted;

/// How many differences a problem spells out. Later ones usually follow from the first.
const MOST_SHOWN: usize = 2;

/// A block as one stage declares it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub stop: &'a Stop<'a>,
    pub buffer: &'a Buffer,
}

/// The blocks that the stages' code uses.
pub(super) fn used<'a>(stops: &'a [Stop<'a>]) -> impl Iterator<Item = View<'a>> {
    stops.iter().flat_map(|stop| {
        let buffers = stop.module.constant_buffers.iter();
        buffers
            .filter(|buffer| buffer.is_used_by(stop.index))
            .map(move |buffer| View { stop, buffer })
    })
}

/// The used blocks of each set and binding.
pub(super) fn by_binding<'a>(stops: &'a [Stop<'a>]) -> FxHashMap<(u32, u32), Vec<View<'a>>> {
    let mut views: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for view in used(stops) {
        if let Some(binding) = view.buffer.binding {
            views
                .entry((view.buffer.set.unwrap_or(0), binding))
                .or_default()
                .push(view);
        }
    }
    views
}

/// Compares the blocks on one binding. `is_array` says that it has several buffers.
pub(super) fn compare_all(
    views: &[View<'_>],
    is_array: bool,
    place: &str,
    steps: &mut Steps,
    problems: &mut Problems,
) {
    let by_stage: Vec<_> = views
        .chunk_by(|view, next| std::ptr::eq(view.stop, next.stop))
        .collect();
    // One comparison speaks for all the stages that declare a block alike.
    let mut distinct: Vec<&[View<'_>]> = Vec::new();
    for own in by_stage {
        if !distinct
            .iter()
            .any(|earlier| layouts(earlier).eq(layouts(own)))
        {
            distinct.push(own);
        }
    }
    for (first, second) in distinct.into_iter().tuple_combinations() {
        let ([first], [second]) = (first, second) else {
            problems.skip(format!(
                "the layouts of {place}, on which one stage has several blocks"
            ));
            continue;
        };
        let names = [first, second].map(|view| view.buffer.type_name.as_ref());
        let is_same_type = names[0].is_some() && names[0] == names[1];
        let may_differ =
            (is_array && !is_same_type) || is_raw(first.buffer) || is_raw(second.buffer);
        compare([*first, *second], may_differ, place, steps, problems);
    }
    for view in views.iter().filter(|view| !has_members(view.buffer)) {
        skip_unlisted(view, place, problems);
    }
}

fn layouts<'a>(views: &'a [View<'_>]) -> impl Iterator<Item = &'a [Member]> {
    views.iter().map(|view| view.buffer.members.as_slice())
}

/// Plain words, which a shader unpacks by itself, as from HLSL's `ByteAddressBuffer`.
fn is_raw(buffer: &Buffer) -> bool {
    let is_words = |member: &Member| {
        let is_word = member
            .scalar
            .is_some_and(|scalar| scalar.kind == ScalarKind::Unsigned && scalar.components == 1);
        is_word && is_tail(member) && member.array_stride == Some(4)
    };
    buffer.kind == BufferKind::Storage
        && matches!(buffer.members.as_slice(), [only] if is_words(only))
}

/// Past a limit, a reader lists no members.
fn has_members(buffer: &Buffer) -> bool {
    !buffer.members.is_empty() || buffer.size == Some(0)
}

fn skip_unlisted(view: &View<'_>, place: &str, problems: &mut Problems) {
    problems.skip(format!(
        "the layout of {place} in {}, whose members are not known",
        view.stop.title
    ));
}

/// `may_differ` says that the two can be meant to read the bytes in different ways.
pub(super) fn compare(
    views: [View<'_>; 2],
    may_differ: bool,
    place: &str,
    steps: &mut Steps,
    problems: &mut Problems,
) {
    let [first, second] = views;
    if !has_members(first.buffer) || !has_members(second.buffer) {
        return;
    }
    let Ok(differences) = differences(views, steps) else {
        return problems.skip(format!(
            "the layouts of {place}, which have too many members"
        ));
    };
    let Some(mut level) = differences.iter().map(|difference| difference.level).min() else {
        if first.buffer.size != second.buffer.size
            || first.buffer.members.len() != second.buffer.members.len()
        {
            let text = format!(
                "{} and {} declare different parts of the block, and agree where those overlap.",
                first.stop.title, second.stop.title
            );
            problems.add(Seriousness::Note, place, &text);
        }
        return;
    };
    let worst = differences
        .iter()
        .filter(|difference| difference.level == level);
    let sentences: Vec<_> = worst
        .map(|difference| difference.text.as_str())
        .unique()
        .collect();
    let mut text = sentences.iter().take(MOST_SHOWN).join(" ");
    if let Some(more @ 1..) = sentences.len().checked_sub(MOST_SHOWN) {
        text += &format!(
            " There {} {} like these.",
            if more == 1 { "is" } else { "are" },
            counted(more as u64, "more difference")
        );
    }
    if level == Seriousness::Mismatch && may_differ {
        level = Seriousness::Note;
        text += " That is usual for raw words, and for different buffers of one array.";
    } else if level == Seriousness::Mismatch && first.buffer.kind == BufferKind::PushConstant {
        text += " All stages see the same pushed bytes: declare the same block in both, or give each its own offsets.";
    } else if level == Seriousness::Mismatch {
        text += " Both read one buffer, so declare the same block in both.";
    } else {
        text += " The numbers lie in the same places, so that is harmless if they mean the same.";
    }
    problems.add(level, place, &text);
}

struct Difference {
    level: Seriousness,
    offset: u64,
    text: String,
}

/// In the order of their offsets.
fn differences(views: [View<'_>; 2], steps: &mut Steps) -> Result<Vec<Difference>, TooLarge> {
    let [first, second] = views;
    let first_leaves = leaves::samples(&first.buffer.members, steps)?;
    let second_leaves = leaves::samples(&second.buffer.members, steps)?;
    let mut found = moved_members(views, &first_leaves, &second_leaves);
    // What lies in a moved member's place differs too, but says nothing new.
    let first_moved = found
        .iter()
        .map(|difference| difference.offset)
        .min()
        .unwrap_or(u64::MAX);
    let mut pairs = Vec::new();
    for leaf in &first_leaves {
        pairs.extend(
            overlapping(leaf, second.buffer, steps)?
                .into_iter()
                .map(|other| [leaf.clone(), other]),
        );
    }
    for leaf in &second_leaves {
        pairs.extend(
            overlapping(leaf, first.buffer, steps)?
                .into_iter()
                .map(|other| [other, leaf.clone()]),
        );
    }
    for pair in pairs
        .iter()
        .unique_by(|[left, right]| (left.offset, right.offset))
    {
        let offset = pair[0].offset.max(pair[1].offset);
        if offset >= first_moved {
            continue;
        }
        if let Some(difference) = other_stride(views, pair) {
            found.push(difference);
        } else if let Some(level) = judge(views, pair, steps)? {
            found.push(Difference {
                level,
                offset,
                text: describe(views, pair),
            });
        }
    }
    found.sort_by_key(|difference| difference.offset);
    Ok(found)
}

/// The members that have one name and two offsets.
fn moved_members(
    [first, second]: [View<'_>; 2],
    first_leaves: &[Leaf<'_>],
    second_leaves: &[Leaf<'_>],
) -> Vec<Difference> {
    let named = second_leaves.iter().filter(|leaf| !leaf.is_filler());
    let offsets: FxHashMap<_, _> = named
        .filter_map(|leaf| Some((leaf.path.as_ref()?, leaf.offset)))
        .collect();
    let moved = first_leaves.iter().filter_map(|leaf| {
        let path = leaf.path.as_ref()?;
        let other = *offsets.get(path).filter(|&&other| other != leaf.offset)?;
        Some(Difference {
            level: Seriousness::Mismatch,
            offset: leaf.offset.min(other),
            text: format!(
                "The member {path} is at offset {} in {}, and at {other} in {}.",
                leaf.offset, first.stop.title, second.stop.title
            ),
        })
    });
    moved.collect()
}

/// Two like arrays that start together, but whose later elements lie apart. Names show that too,
/// but a stripped shader has none.
fn other_stride(
    [first, second]: [View<'_>; 2],
    [left, right]: &[Leaf<'_>; 2],
) -> Option<Difference> {
    let (own, other) = left.array.zip(right.array)?;
    let are_alike = match [own.has_structs, other.has_structs] {
        [true, true] => true,
        [false, false] => {
            left.type_name() == right.type_name()
                && left.member.dimensions.len() == right.member.dimensions.len()
        }
        _ => false,
    };
    let is_filler = left.is_filler() || right.is_filler();
    (are_alike && !is_filler && own.offset == other.offset && own.stride != other.stride).then(
        || Difference {
            level: Seriousness::Mismatch,
            offset: own.offset,
            text: format!(
                "The array at offset {} has a stride of {} in {}, and of {} in {}.",
                own.offset, own.stride, first.stop.title, other.stride, second.stop.title
            ),
        },
    )
}

/// The leaves of `other` in which a number of this leaf starts.
fn overlapping<'a>(
    leaf: &Leaf<'_>,
    other: &'a Buffer,
    steps: &mut Steps,
) -> Result<Vec<Leaf<'a>>, TooLarge> {
    let mut found = Vec::new();
    for offset in leaf.numbers() {
        found.extend(leaves::at(&other.members, offset, steps)?);
    }
    found.dedup_by_key(|leaf| leaf.offset);
    Ok(found)
}

/// Judges two leaves that share bytes. `None` if they are the same.
fn judge(
    views: [View<'_>; 2],
    pair: &[Leaf<'_>; 2],
    steps: &mut Steps,
) -> Result<Option<Seriousness>, TooLarge> {
    let [left, right] = pair;
    let [left_number, right_number] = pair.each_ref().map(Leaf::scalar);
    let is_same_name = left.path.is_some() && left.path == right.path;
    if left.is_filler() || right.is_filler() {
        return Ok(None);
    }
    let is_float = [left_number, right_number].map(|number| number.kind == ScalarKind::Float);
    // A pointer can be declared as two 32-bit integers.
    let has_pointer = [left_number.kind, right_number.kind].contains(&ScalarKind::Pointer);
    if is_float[0] != is_float[1] || (left_number.size != right_number.size && !has_pointer) {
        return Ok(Some(Seriousness::Mismatch));
    }
    let level = if left.vectors().eq(right.vectors()) {
        // HLSL's compilers swap the two orders, so the mark counts only within one compiler.
        let is_one_compiler = views[0].stop.module.producer == views[1].stop.module.producer;
        if left.member.row_major != right.member.row_major && is_one_compiler {
            Seriousness::Mismatch
        } else if left_number.kind != right_number.kind
            || (left.path != right.path && left.path.is_some() && right.path.is_some())
        {
            Seriousness::Note
        } else {
            return Ok(None);
        }
    } else if is_start_of_vector(pair, is_same_name)
        || is_split(left, views[1].buffer, steps)?
        || is_split(right, views[0].buffer, steps)?
    {
        Seriousness::Note
    } else {
        Seriousness::Mismatch
    };
    Ok(Some(level))
}

/// Whether one leaves out the end of the other, as a `vec3` does of a `vec4`.
fn is_start_of_vector(pair: &[Leaf<'_>; 2], is_same_name: bool) -> bool {
    let [left, right] = pair;
    let is_long_vector =
        |leaf: &Leaf<'_>| leaf.member.matrix_vectors.is_none() && leaf.scalar().components >= 3;
    let have_same_starts = left
        .vectors()
        .zip(right.vectors())
        .all(|(left, right)| left.start == right.start);
    have_same_starts && (is_same_name || pair.iter().all(is_long_vector))
}

/// Whether the other block has all of this leaf's numbers, in members that lie within it.
fn is_split(leaf: &Leaf<'_>, other: &Buffer, steps: &mut Steps) -> Result<bool, TooLarge> {
    for offset in leaf.numbers() {
        let part = leaves::at(&other.members, offset, steps)?;
        let is_inside = |number| leaf.vectors().any(|bytes| bytes.contains(&number));
        if !part.is_some_and(|part| part.is_filler() || part.numbers().all(is_inside)) {
            return Ok(false);
        }
    }
    Ok(true)
}

fn describe([first, second]: [View<'_>; 2], [left, right]: &[Leaf<'_>; 2]) -> String {
    let both_matrices = left.member.row_major.is_some() && right.member.row_major.is_some();
    let spelled = |leaf: &Leaf<'_>| {
        let mut text = leaf.declaration();
        if both_matrices && left.member.row_major != right.member.row_major {
            text = format!("{}-major {text}", major_order(leaf.member));
        }
        if both_matrices && left.member.matrix_stride != right.member.matrix_stride {
            text += &format!(
                " with a stride of {}",
                leaf.member.matrix_stride.unwrap_or(0)
            );
        }
        text
    };
    let own_offset = if left.offset == right.offset {
        String::new()
    } else {
        format!(" at {}", right.offset)
    };
    format!(
        "At offset {}, {} has {}, and {} has {}{own_offset}.",
        left.offset,
        first.stop.title,
        spelled(left),
        second.stop.title,
        spelled(right)
    )
}
