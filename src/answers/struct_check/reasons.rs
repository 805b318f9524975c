//! The ways in which a member can differ, and the rule behind each.

use std::fmt::Display;

use super::Difference;
use super::names::{key, path};
use super::shape::Mismatch;
use crate::answers::extent::{bit_range, data_end, data_size, levels};
use crate::answers::layout::alignment_reason;
use crate::model::{Member, Scalar, ScalarKind, Text};
use crate::text::counted;

const REORDERED_RULE: &str =
    "The host's compiler has reordered the members, as Rust's does without #[repr(C)]. Add it.";
const BITS_RULE: &str =
    "Compilers pack bit-fields in different ways. Use an integer and masks on both sides.";
const MISSING_RULE: &str =
    "The GPU reads whatever lies there. Add the member to the host's struct.";
const EXTRA_RULE: &str =
    "The two were built from different declarations. Remove the member, or rebuild the GPU's code.";
const EXTRA_IN_BLOCK_RULE: &str = "That does no harm if this stage declares only the start of a \
    block that it shares. Otherwise remove the member, or rebuild the GPU's code.";
const LENGTHS_RULE: &str = "Use a host type with the same lengths, in the same order.";
const MEMBERS_RULE: &str = "Use a host struct with the same members.";

#[derive(Clone, Copy)]
pub enum Fault<'a> {
    Offset(Neighbours<'a>),
    Bits,
    Type(Mismatch),
    /// The host has nothing for the GPU's member.
    Missing,
    /// The GPU has nothing for the host's member.
    Extra,
}

/// What lies before a pair of members.
#[derive(Clone, Copy, Default)]
pub struct Neighbours<'a> {
    /// Where the GPU's earlier members end.
    pub gpu_end: u64,
    pub host_before: Option<&'a Member>,
    /// The host's members do not lie in the order of their declarations.
    pub is_host_reordered: bool,
}

/// The member that a fault is about, on one side. It is empty where that side has none.
pub struct Subject {
    member: Member,
    name: String,
    /// The offset of the struct that holds it.
    base: u64,
}

impl Subject {
    pub fn new(member: Option<&Member>, outer_path: &str, base: u64) -> Self {
        Self {
            member: member.cloned().unwrap_or_default(),
            name: member.map_or_else(String::new, |member| path(outer_path, member)),
            base,
        }
    }

    fn offset(&self) -> u64 {
        self.base.saturating_add(self.member.offset)
    }

    fn size(&self) -> u64 {
        let member = &self.member;
        // One element stands for a run-time array.
        let stride = member.dimensions.first().map(|outermost| outermost.stride);
        let size = member.size.or(stride);
        size.unwrap_or_else(|| data_size(member, &levels(member)))
    }

    fn bits(&self) -> String {
        let bits = bit_range(&self.member);
        let first = self.base.saturating_mul(8).saturating_add(bits.start);
        format!("{} from bit {first}", counted(bits.end - bits.start, "bit"))
    }

    fn type_name(&self) -> &str {
        self.member.type_name.as_deref().unwrap_or("another type")
    }

    fn type_with_size(&self) -> String {
        format!("{} ({})", self.type_name(), counted(self.size(), "byte"))
    }
}

impl Fault<'_> {
    pub fn brief(self) -> &'static str {
        match self {
            Self::Offset(_) => "offset differs",
            Self::Bits => "bits differ",
            Self::Type(Mismatch::Stride { .. }) => "stride differs",
            Self::Type(Mismatch::Size) => "size differs",
            Self::Type(Mismatch::Lengths) => "length differs",
            Self::Type(Mismatch::Type(_)) => "type differs",
            Self::Missing => "not on the host",
            Self::Extra => "not on the GPU",
        }
    }

    /// `packing` names the GPU's rules.
    pub fn explain(self, gpu: &Subject, host: &Subject, packing: &[Text]) -> Difference {
        let mut what = self.symptom(gpu, host);
        let has_both = !gpu.name.is_empty() && !host.name.is_empty();
        if has_both && key(&gpu.name) != key(&host.name) {
            what += &format!(", where it is {}", host.name);
        }
        Difference {
            what,
            rule: self.rule(gpu, host, packing),
        }
    }

    fn symptom(self, gpu: &Subject, host: &Subject) -> String {
        let name = &gpu.name;
        match self {
            Self::Offset(_) => {
                let places = on_both_sides(gpu.offset(), format!("at {}", host.offset()));
                format!("{name} is at {places}")
            }
            Self::Bits => format!("{name} takes {}", on_both_sides(gpu.bits(), host.bits())),
            Self::Type(Mismatch::Stride { gpu, host }) => {
                format!("{name} has a stride of {}", on_both_sides(gpu, host))
            }
            Self::Type(Mismatch::Size) => {
                let sizes = on_both_sides(counted(gpu.size(), "byte"), host.size());
                format!("{name} takes {sizes}")
            }
            Self::Type(Mismatch::Lengths) => {
                let types = on_both_sides(gpu.type_with_size(), host.type_with_size());
                format!("{name} is {types}")
            }
            Self::Type(Mismatch::Type(_)) => {
                let types = on_both_sides(gpu.type_name(), host.type_name());
                format!("{name} is {types}")
            }
            Self::Missing => format!("the host has nothing for {name}, at {}", gpu.offset()),
            Self::Extra => format!(
                "the GPU has nothing for {}, at {}",
                host.name,
                host.offset()
            ),
        }
    }

    fn rule(self, gpu: &Subject, host: &Subject, packing: &[Text]) -> String {
        match self {
            Self::Offset(neighbours) => offset_rule(gpu, host, neighbours, packing),
            Self::Bits => BITS_RULE.into(),
            Self::Type(Mismatch::Stride { gpu: stride, .. }) => {
                stride_rule(&gpu.member, stride, packing)
            }
            Self::Type(Mismatch::Size) => size_rule(&gpu.member, &host.member),
            Self::Type(Mismatch::Lengths) => LENGTHS_RULE.into(),
            Self::Type(Mismatch::Type(Some(wanted))) => type_rule(wanted),
            Self::Type(Mismatch::Type(None)) => MEMBERS_RULE.into(),
            Self::Missing => MISSING_RULE.into(),
            Self::Extra if packing.is_empty() => EXTRA_RULE.into(),
            Self::Extra => EXTRA_IN_BLOCK_RULE.into(),
        }
    }
}

fn on_both_sides(gpu: impl Display, host: impl Display) -> String {
    format!("{gpu} on the GPU and {host} on the host")
}

/// Makes a sentence of one of the GPU's rules. It names the packing, unless the rule does.
fn gpu_rule(rule: &str, packing: &[Text]) -> String {
    let clause = rule.trim_end_matches('.');
    let names_one = packing.iter().any(|name| rule.contains(&**name));
    match packing.first() {
        Some(packing) if !names_one => format!("On the GPU ({packing}), {clause}."),
        _ => format!("On the GPU, {clause}."),
    }
}

fn offset_rule(
    gpu: &Subject,
    host: &Subject,
    neighbours: Neighbours<'_>,
    packing: &[Text],
) -> String {
    if neighbours.is_host_reordered {
        return REORDERED_RULE.into();
    }
    if let Some(own) = gpu.member.scalar
        && let Some(other) = host.member.scalar
        && own.size != other.size
    {
        return format!("Its alignment follows its width. {}", type_rule(own));
    }
    let gpu_end = neighbours.gpu_end;
    if (gpu_end..gpu.member.offset).contains(&host.member.offset) {
        let rule = match &gpu.member.gap_note {
            Some(note) => gpu_rule(note, packing),
            None => gpu_rule(&alignment_reason(&gpu.name, &gpu.member, gpu_end), packing),
        };
        let padding = counted(gpu.member.offset - host.member.offset, "byte");
        return format!("{rule} Put {padding} of padding before it on the host.");
    }
    let on_gpu = match gpu_end {
        0 => "On the GPU it comes first.".into(),
        end => format!(
            "On the GPU the members before it end at {}.",
            gpu.base.saturating_add(end)
        ),
    };
    let on_host = match neighbours.host_before {
        Some(before) => format!(
            "On the host it follows {}, which ends at {}.",
            path("", before),
            host.base.saturating_add(end_of(before))
        ),
        None => "On the host it comes first.".into(),
    };
    format!("{on_gpu} {on_host} Give the members the same order, sizes and alignments.")
}

/// With any padding that belongs to its type.
fn end_of(member: &Member) -> u64 {
    let stated = member.offset.saturating_add(member.size.unwrap_or(0));
    stated.max(data_end(member))
}

fn stride_rule(gpu: &Member, stride: u64, packing: &[Text]) -> String {
    let rule = match &gpu.stride_note {
        Some(note) => gpu_rule(note, packing),
        None => gpu_rule(&format!("the stride is {stride}"), packing),
    };
    let part = if gpu.dimensions.is_empty() {
        "vector"
    } else {
        "element"
    };
    format!("{rule} Give each {part} {stride} bytes on the host.")
}

fn size_rule(gpu: &Member, host: &Member) -> String {
    let is_underaligned = |member: &&Member| match member.size {
        Some(size @ (8 | 16)) => !member.offset.is_multiple_of(size),
        _ => false,
    };
    if gpu.size > host.size
        && let Some(member) = host.members.iter().find(is_underaligned)
        && let Some(name) = &member.name
        && let Some(size) = member.size
    {
        let offset = member.offset;
        return format!(
            "The host puts {name}, of {size} bytes, at {offset}. If it is one number or vector on \
             the GPU, it is aligned to {size} there: give it that alignment on the host."
        );
    }
    if host.members.is_empty() {
        return "Use a host type of the same width and length.".into();
    }
    "A struct's size is the end of its last member, rounded up to its alignment. \
     Compare the members, and any alignas or packing, on both sides."
        .into()
}

fn type_rule(wanted: Scalar) -> String {
    let kind = match wanted.kind {
        ScalarKind::Float => "float",
        ScalarKind::Pointer => "address",
        _ => "integer",
    };
    format!(
        "The GPU reads a {}-bit {kind} there, and nothing converts it. Use that type on the host.",
        8 * u32::from(wanted.size)
    )
}
