//! Judging each pair of members, down to the numbers in them.

use itertools::Itertools;

use super::members::{Bits, DataMembers};
use super::names::{display_name, namesakes, path, suggests_padding};
use super::pairing::{Pair, Pairing};
use super::reasons::{Fault, Neighbours, Subject};
use super::regroup::{elements_of_tail, joined, sliced};
use super::shape::{Likeness, Mismatch, likeness};
use super::{Comparison, Doubt, Row, Side, Unchecked, Verdict};
use crate::answers::block::{Block, BlockKind};
use crate::answers::extent::{bit_range, data_end, data_size, is_base, is_tail, levels};
use crate::model::{Member, Text};

/// What a row says.
enum Outcome<'a> {
    Agrees(&'static str),
    Unchecked(Doubt),
    Differs(Fault<'a>),
}

/// The structs whose members are being compared.
#[derive(Clone, Default)]
struct Enclosing {
    gpu_path: String,
    host_path: String,
    gpu_offset: u64,
    host_offset: u64,
    depth: usize,
    /// How often each byte in them counts, as part of an array. 0 if they are counted already.
    repeats: u64,
}

struct Comparer<'a> {
    comparison: Comparison,
    packing: &'a [Text],
}

pub fn compare(block: &Block, host_name: &str, host: &Member) -> Comparison {
    let mut gpu = block.content.clone();
    gpu.name = Some(block.label.clone());
    gpu.size = block.declared_size().or(gpu.size);
    if let Some((sizes, size)) = block.fitting_sizes.as_ref().zip(host.size)
        && sizes.contains(&size)
    {
        gpu.size = host.size;
    }
    let mut host = host.clone();
    host.name = Some(host_name.into());
    let mut comparer = Comparer {
        comparison: Comparison {
            gpu: side(&gpu, 0),
            host: side(&host, 0),
            notes: block.notes.clone(),
            ..Comparison::default()
        },
        packing: &block.packing,
    };
    if is_range_only(&gpu, &host, block.start()) {
        for member in &mut host.members {
            member.offset = member.offset.saturating_add(block.start());
        }
        let proviso = format!("It must be pushed at offset {}.", block.start());
        comparer.comparison.provisos.push(proviso);
    }
    let outermost = Enclosing {
        repeats: 1,
        ..Enclosing::default()
    };
    if gpu.members.is_empty() {
        comparer.one_to_one(&gpu, &host, true, Neighbours::default(), &outermost);
    } else {
        comparer.members(&gpu, &host, &outermost);
        if block.kind == BlockKind::Argument && gpu.size != host.size {
            let outcome = Outcome::Differs(Fault::Type(Mismatch::Size));
            comparer.row(Some(&gpu), Some(&host), outcome, &outermost);
        }
    }
    let mut comparison = comparer.comparison;
    if block.is_stride_unknown {
        comparison.unchecked.push(Unchecked {
            name: "the stride of an array of it".into(),
            bytes: 0,
            doubt: Doubt::Unrecorded,
        });
    }
    if comparison.first_difference.is_none() {
        comparison.notes.extend(size_note(block, &gpu, &host));
    }
    comparison
}

/// Whether the host's struct describes only the range of push constants, and not the bytes before
/// it too.
fn is_range_only(gpu: &Member, host: &Member, start: u64) -> bool {
    let namesakes = namesakes(&gpu.members, &host.members);
    let first_data = match namesakes.into_iter().flatten().next() {
        Some(index) => host.members.get(index),
        // Without names, a struct that is nearer in size to the whole block describes all of it.
        None if host.size > gpu.size.map(|size| size.saturating_sub(start / 2)) => None,
        None => host.members.first(),
    };
    start > 0 && first_data.is_some_and(|member| member.offset < start)
}

/// Warns where the members match, but the host must not use its struct's size.
fn size_note(block: &Block, gpu: &Member, host: &Member) -> Option<String> {
    if let Some(last) = gpu.members.last()
        && is_tail(last)
        && host.size != Some(last.offset)
    {
        let start = last.offset;
        return Some(format!(
            "The run-time array starts at {start}, not at the struct's size."
        ));
    }
    let size = gpu.size?;
    (block.kind == BlockKind::Payload && host.size != gpu.size)
        .then(|| format!("Launch with exactly {size} bytes, not with the struct's size."))
}

impl Comparer<'_> {
    fn members(&mut self, gpu: &Member, host: &Member, enclosing: &Enclosing) {
        let members = DataMembers::of(gpu, host);
        let pairing = Pairing::of(&members);
        let is_doubtful = pairing.is_doubtful();
        let host_order = HostOrder::of(host, &members.host);
        let mut gpu_end = 0;
        let mut padding = members.padding.iter().peekable();
        for pair in &pairing.pairs {
            while let Some(earlier) = padding.next_if(|member| member.offset < pair.gpu[0].offset) {
                self.padding_row(earlier, enclosing);
            }
            match pair.host.first() {
                Some(first) => {
                    let neighbours = host_order.neighbours(first, gpu_end);
                    self.pair(pair, is_doubtful, neighbours, enclosing);
                }
                None => self.alone_on_gpu(&pair.gpu[0], enclosing),
            }
            gpu_end = pair.gpu.iter().map(data_end).fold(gpu_end, u64::max);
        }
        for member in padding {
            self.padding_row(member, enclosing);
        }
        let gpu_bits = Bits::of(members.gpu.iter().filter(|gpu| !suggests_padding(gpu)));
        for extra in pairing.extras {
            let is_within = gpu.size.is_none_or(|size| data_end(extra) <= size);
            let outcome = if is_within && !gpu_bits.overlaps(extra) {
                Outcome::Agrees("in padding")
            } else {
                Outcome::Differs(Fault::Extra)
            };
            self.row(None, Some(extra), outcome, enclosing);
        }
    }

    fn padding_row(&mut self, gpu: &Member, enclosing: &Enclosing) {
        let outcome = Outcome::Agrees("padding on both sides");
        self.row(Some(gpu), None, outcome, enclosing);
    }

    fn alone_on_gpu(&mut self, gpu: &Member, enclosing: &Enclosing) {
        let outcome = if gpu.implicit {
            return;
        } else if is_tail(gpu) {
            let name = path(&enclosing.gpu_path, gpu);
            let proviso = format!("It leaves out the run-time array {name}.");
            self.comparison.provisos.push(proviso);
            Outcome::Agrees("follows the struct")
        } else if suggests_padding(gpu) {
            Outcome::Unchecked(Doubt::LeftOut)
        } else {
            Outcome::Differs(Fault::Missing)
        };
        self.row(Some(gpu), None, outcome, enclosing);
    }

    fn pair(
        &mut self,
        pair: &Pair<'_>,
        is_doubtful: bool,
        neighbours: Neighbours<'_>,
        enclosing: &Enclosing,
    ) {
        let gpu = joined(pair.gpu);
        let mut enclosing = enclosing.clone();
        let first_row = self.comparison.rows.len();
        let is_by_position = is_doubtful && !pair.is_by_name;
        if is_by_position {
            self.count_unchecked(&gpu, None, Doubt::ByPosition, &enclosing);
            enclosing.repeats = 0;
        }
        match sliced(&gpu, pair.host) {
            Some(slices) => {
                for (slice, host) in slices.iter().zip(pair.host) {
                    self.one_to_one(slice, host, true, neighbours, &enclosing);
                }
            }
            None => {
                let host = joined(pair.host);
                self.one_to_one(&gpu, &host, pair.has_room, neighbours, &enclosing);
            }
        }
        for row in &mut self.comparison.rows[first_row..] {
            if is_by_position && row.verdict == Verdict::Matches {
                row.verdict = Verdict::Unchecked;
                row.text = Doubt::ByPosition.brief().into();
            }
        }
    }

    fn one_to_one(
        &mut self,
        gpu: &Member,
        host: &Member,
        has_room: bool,
        neighbours: Neighbours<'_>,
        enclosing: &Enclosing,
    ) {
        if gpu.bit_size.is_some()
            || host.bit_size.is_some()
            || is_masked(gpu, host)
            || is_masked(host, gpu)
        {
            let outcome = bit_field_outcome(gpu, host, has_room);
            return self.row(Some(gpu), Some(host), outcome, enclosing);
        }
        let (likeness, tail_mismatch) = match elements_of_tail(gpu, host) {
            Some(tail) => (likeness(&tail.gpu, &tail.host, true), tail.mismatch),
            None => (likeness(gpu, host, has_room), None),
        };
        let mismatch = match likeness {
            Likeness::Differs(mismatch) => Some(mismatch),
            Likeness::Structs { mismatch, .. } => mismatch.or(tail_mismatch),
            Likeness::Same | Likeness::Untyped | Likeness::Opaque | Likeness::Spread => {
                tail_mismatch
            }
        };
        let outcome = match (mismatch, &likeness) {
            _ if gpu.offset != host.offset => Outcome::Differs(Fault::Offset(neighbours)),
            (Some(Mismatch::Type(_)), _) if suggests_padding(gpu) && suggests_padding(host) => {
                Outcome::Unchecked(Doubt::Padding)
            }
            (Some(mismatch), _) => Outcome::Differs(Fault::Type(mismatch)),
            // The source does not declare a hidden argument, so there is no type to miss.
            (None, Likeness::Untyped | Likeness::Opaque) if gpu.implicit => {
                Outcome::Agrees("same size")
            }
            (None, Likeness::Untyped) => Outcome::Unchecked(Doubt::Untyped),
            (None, Likeness::Opaque) => Outcome::Unchecked(Doubt::Opaque),
            (None, Likeness::Spread) => Outcome::Unchecked(Doubt::Spread),
            (None, _) => Outcome::Agrees("same"),
        };

        // A fault within a struct comes first, as it is the cause of the struct's size and place.
        let earlier = self.comparison.first_difference.take();
        self.row(Some(gpu), Some(host), outcome, enclosing);
        let own = self.comparison.first_difference.take();
        if let Likeness::Structs {
            gpu: gpu_element,
            host: host_element,
            count,
            ..
        } = likeness
        {
            let inner = enclosing.enter(gpu, host, count);
            self.members(&gpu_element, &host_element, &inner);
        }
        let within = self.comparison.first_difference.take();
        self.comparison.first_difference = earlier.or(within).or(own);
    }

    fn row(
        &mut self,
        gpu: Option<&Member>,
        host: Option<&Member>,
        outcome: Outcome<'_>,
        enclosing: &Enclosing,
    ) {
        let (verdict, text) = match outcome {
            Outcome::Agrees(text) => (Verdict::Matches, text),
            Outcome::Unchecked(doubt) => {
                if let Some(gpu) = gpu {
                    self.count_unchecked(gpu, host, doubt, enclosing);
                }
                (Verdict::Unchecked, doubt.brief())
            }
            Outcome::Differs(fault) => {
                if self.comparison.first_difference.is_none() {
                    let gpu = Subject::new(gpu, &enclosing.gpu_path, enclosing.gpu_offset);
                    let host = Subject::new(host, &enclosing.host_path, enclosing.host_offset);
                    let difference = fault.explain(&gpu, &host, self.packing);
                    self.comparison.first_difference = Some(difference);
                }
                (Verdict::Differs, fault.brief())
            }
        };
        self.comparison.rows.push(Row {
            depth: enclosing.depth,
            gpu: gpu.map(|member| side(member, enclosing.gpu_offset)),
            host: host.map(|member| side(member, enclosing.host_offset)),
            verdict,
            text: text.into(),
        });
    }

    fn count_unchecked(
        &mut self,
        gpu: &Member,
        host: Option<&Member>,
        doubt: Doubt,
        enclosing: &Enclosing,
    ) {
        if enclosing.repeats == 0 {
            return;
        }
        let bytes = match gpu.dimensions.first() {
            // One element stands for a run-time array.
            Some(outermost) if is_tail(gpu) => outermost.stride,
            _ => data_size(gpu, &levels(gpu)),
        };
        let mut name = path(&enclosing.gpu_path, gpu);
        // A file without types has no names either, so the user knows only the host's.
        if let Some(host) = host.filter(|host| host.name != gpu.name) {
            name += &format!(" ({})", display_name(host));
        }
        self.comparison.unchecked.push(Unchecked {
            name,
            bytes: bytes.saturating_mul(enclosing.repeats),
            doubt,
        });
    }
}

impl Enclosing {
    /// The first of `count` structs in these members.
    fn enter(&self, gpu: &Member, host: &Member, count: u64) -> Self {
        let first_element = |outer: &str, member: &Member| {
            if member.name.is_none() {
                return outer.to_owned();
            }
            path(outer, member) + &"[0]".repeat(member.dimensions.len())
        };
        Self {
            gpu_path: first_element(&self.gpu_path, gpu),
            host_path: first_element(&self.host_path, host),
            gpu_offset: self.gpu_offset.saturating_add(gpu.offset),
            host_offset: self.host_offset.saturating_add(host.offset),
            depth: self.depth + 1,
            repeats: self.repeats.saturating_mul(count),
        }
    }
}

/// The host's members as they lie in memory, which explains a wrong offset.
struct HostOrder<'a> {
    by_offset: Vec<&'a Member>,
    is_reordered: bool,
}

impl<'a> HostOrder<'a> {
    fn of(outer: &'a Member, data_members: &'a [Member]) -> Self {
        let padding = outer
            .members
            .iter()
            .filter(|member| suggests_padding(member));
        let members = data_members.iter().chain(padding);
        let own = outer.members.iter().filter(|member| !is_base(member));
        Self {
            by_offset: members.sorted_by_key(|member| member.offset).collect(),
            is_reordered: !own.is_sorted_by_key(|member| member.offset),
        }
    }

    fn neighbours(&self, host: &Member, gpu_end: u64) -> Neighbours<'a> {
        let earlier = self
            .by_offset
            .partition_point(|member| member.offset < host.offset);
        Neighbours {
            gpu_end,
            host_before: self.by_offset[..earlier].last().copied(),
            is_host_reordered: self.is_reordered,
        }
    }
}

/// Whether one side has an integer for the other's bit-fields, and so works with masks.
fn is_masked(fields: &Member, integer: &Member) -> bool {
    let is_number = integer.scalar.is_some() && integer.members.is_empty();
    is_number
        && fields
            .members
            .iter()
            .any(|member| member.bit_size.is_some())
}

fn bit_field_outcome(gpu: &Member, host: &Member, has_room: bool) -> Outcome<'static> {
    let holds = |outer: &Member, inner: &Member| {
        let outer_bits = bit_range(outer);
        let inner_bits = bit_range(inner);
        let is_integer = outer.bit_size.is_none() && outer.members.is_empty();
        is_integer && outer_bits.start <= inner_bits.start && inner_bits.end <= outer_bits.end
    };
    if gpu.bit_size.is_some() && bit_range(gpu) == bit_range(host) {
        Outcome::Agrees("same")
    } else if has_room && (holds(host, gpu) || holds(gpu, host)) {
        Outcome::Unchecked(Doubt::Opaque)
    } else {
        Outcome::Differs(Fault::Bits)
    }
}

fn side(member: &Member, base: u64) -> Side {
    Side {
        name: display_name(member),
        type_name: member.type_name.clone().unwrap_or_default(),
        offset: base.saturating_add(member.offset),
        size: member.size,
    }
}
