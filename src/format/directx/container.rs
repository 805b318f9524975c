//! The container: a list of parts, one of which is the program.

use crate::bytes::{Error, Reader, Region, Result, limits};
use crate::format::Context;
use crate::model::{Fact, Format, Kernel};
use crate::text::{counted, grouped};

pub const MAGIC: &[u8] = b"DXBC";
/// The magic number, the checksum, the version, the total size and the number of parts.
const HEADER_SIZE: u64 = 32;
const VERSION_OFFSET: u64 = 20;
const PART_HEADER_SIZE: u64 = 8;

const DXBC_PROGRAMS: [Tag; 2] = [*b"SHEX", *b"SHDR"];
/// A debug file has only the second.
const DXIL_PROGRAMS: [Tag; 2] = [*b"DXIL", *b"ILDB"];
const ROOT_SIGNATURE: Tag = *b"RTS0";

/// By `DXIL::ShaderKind`: the start of a profile's name, and the stage.
const KINDS: [(&str, Option<&str>); 16] = [
    ("ps", Some("fragment")),
    ("vs", Some("vertex")),
    ("gs", Some("geometry")),
    ("hs", Some("tess_control")),
    ("ds", Some("tess_evaluation")),
    ("cs", Some("compute")),
    ("lib", None),
    ("lib", Some("ray_generation")),
    ("lib", Some("intersection")),
    ("lib", Some("any_hit")),
    ("lib", Some("closest_hit")),
    ("lib", Some("miss")),
    ("lib", Some("callable")),
    ("ms", Some("mesh")),
    ("as", Some("task")),
    ("lib", Some("node")),
];
const LIBRARY: u32 = 6;

pub type Tag = [u8; 4];

pub struct Container<'a> {
    parts: Vec<(Tag, Reader<'a>)>,
    pub checksum: [u8; 16],
}

pub struct Program<'a> {
    pub format: Format,
    kind: u32,
    /// The shader model's major and minor version.
    pub model: (u32, u32),
    pub part: Reader<'a>,
}

/// Where a part's data lies in the container.
struct Span {
    tag: Tag,
    start: u64,
    size: u64,
}

fn word(data: Region<'_>, offset: u64) -> Result<u64> {
    Ok(u32::from_le_bytes(data.array(offset)?).into())
}

fn stated_size(data: Region<'_>) -> Result<u64> {
    word(data, VERSION_OFFSET + 4)
}

/// The parts in the order of the table. Nothing is allocated, since a search meets false headers.
fn spans(data: Region<'_>) -> Result<impl ExactSizeIterator<Item = Result<Span>>> {
    let count = word(data, VERSION_OFFSET + 8)?;
    limits::BUNDLE_ENTRIES.check(count)?;
    Ok((0..count as usize).map(move |index| {
        let offset = word(data, HEADER_SIZE + 4 * index as u64)?;
        Ok(Span {
            tag: data.array(offset)?,
            start: offset + PART_HEADER_SIZE,
            size: word(data, offset + 4)?,
        })
    }))
}

/// The size of a container whose parts run from its table to its end.
fn sound_size(data: Region<'_>, spend: &dyn Fn(u64) -> Result<()>) -> Option<u64> {
    let size = stated_size(data).ok().filter(|&size| size <= data.size())?;
    let spans = spans(data).ok()?;
    let mut end = HEADER_SIZE + 4 * spans.len() as u64;
    for span in spans {
        spend(PART_HEADER_SIZE).ok()?;
        let span = span.ok()?;
        if span.start != end + PART_HEADER_SIZE || !span.tag.iter().all(u8::is_ascii_alphanumeric) {
            return None;
        }
        end = span.start + span.size;
    }
    (end == size).then_some(size)
}

/// `None` if no part is a program or a root signature. An effect or a library of fxc's is such a
/// container, and a search finds the shaders inside it.
fn format_by_parts(data: Region<'_>) -> Option<Format> {
    let mut format = None;
    for span in spans(data).ok()?.flatten() {
        if DXIL_PROGRAMS.contains(&span.tag) {
            return Some(Format::Dxil);
        }
        if DXBC_PROGRAMS.contains(&span.tag) || span.tag == ROOT_SIGNATURE {
            format = Some(Format::Dxbc);
        }
    }
    format
}

/// Compressed data can show a true header with other bytes behind it, so the parts must add up.
pub fn measure(data: Region<'_>, spend: &dyn Fn(u64) -> Result<()>) -> Option<u64> {
    word(data, VERSION_OFFSET).ok().filter(|&one| one == 1)?;
    let size = sound_size(data, spend)?;
    format_by_parts(data).map(|_| size)
}

/// `None` also for a container that other data follows, which may be more shaders.
pub fn format_of(head: &[u8], data: Region<'_>) -> Option<Format> {
    if !head.starts_with(MAGIC) || word(data, VERSION_OFFSET).is_ok_and(|version| version != 1) {
        return None;
    }
    match sound_size(data, &|_| Ok(())) {
        Some(size) if size < data.size() => None,
        Some(_) => format_by_parts(data),
        // The reader says what is damaged.
        None if has_dxil_state(data) => Some(Format::Dxil),
        None => format_by_parts(data).or(Some(Format::Dxbc)),
    }
}

/// Only dxc writes this part. It comes early, so a file that has lost its program may still have
/// it.
fn has_dxil_state(data: Region<'_>) -> bool {
    spans(data).is_ok_and(|spans| spans.flatten().any(|span| span.tag == *b"PSV0"))
}

impl<'a> Container<'a> {
    /// Parts that lie past the end are lost. It is an error if nothing else can be shown.
    pub fn read(data: Region<'a>, context: &mut Context<'_>) -> Result<Self> {
        let whole = data.reader()?;
        let size = stated_size(data)?;
        let mut damage = (size > data.size()).then(|| {
            let message = format!(
                "cut short: its header gives {}, and there are {}",
                counted(size, "byte"),
                grouped(data.size())
            );
            data.damaged(data.size(), message)
        });
        let mut parts = Vec::new();
        for (index, span) in spans(data)?.enumerate() {
            let part = span.and_then(|span| {
                let bytes = whole.ahead(span.start)?.split(span.size)?;
                Ok((span.tag, bytes))
            });
            match part {
                Ok(part) => parts.push(part),
                Err(error) => {
                    damage.get_or_insert(error.context(format_args!("part {index}")));
                }
            }
        }
        let container = Self {
            parts,
            checksum: data.array(MAGIC.len() as u64)?,
        };
        let has_program = container.program()?.is_some();
        match damage {
            Some(error) if has_program => context.error(error),
            Some(error) => return Err(error),
            None if has_program || container.part(&ROOT_SIGNATURE).is_some() => {}
            None => return Err(data.damaged(0, "no part is a program or a root signature")),
        }
        Ok(container)
    }

    pub fn part(&self, wanted: &Tag) -> Option<Reader<'a>> {
        let mut parts = self.parts.iter();
        parts.find(|(tag, _)| tag == wanted).map(|&(_, part)| part)
    }

    /// The parts that hold bitcode, the one with the most names first.
    pub fn bitcode_parts(&self) -> impl Iterator<Item = (&'static str, Reader<'a>)> {
        ["STAT", "ILDB", "DXIL"].into_iter().filter_map(|name| {
            let part = self.part(name.as_bytes().first_chunk()?)?;
            // fxc's `STAT` holds counts of instructions instead.
            let is_bitcode = name != "STAT" || part.rest().get(8..12) == Some(b"DXIL");
            is_bitcode.then_some((name, part))
        })
    }

    pub fn program(&self) -> Result<Option<Program<'a>>> {
        let dxbc = DXBC_PROGRAMS.iter().find_map(|tag| self.part(tag));
        let (format, part) = match (self.bitcode_parts().last(), dxbc) {
            (Some((_, part)), _) => (Format::Dxil, part),
            (None, Some(part)) => (Format::Dxbc, part),
            (None, None) => return Ok(None),
        };
        let version = part.ahead(0)?.u32()?;
        let kind = version >> 16;
        if kind as usize >= KINDS.len() {
            let message = format!("shaders of kind {kind} are not known");
            return Err(Error::unsupported(message).at(part.offset()));
        }
        Ok(Some(Program {
            format,
            kind,
            model: ((version >> 4) & 0xf, version & 0xf),
            part,
        }))
    }

    pub fn facts(&self) -> Vec<Fact> {
        let fact = |(tag, part): &(Tag, Reader<'_>)| Fact {
            meaning: meaning(tag).map(Into::into),
            ..Fact::new(
                String::from_utf8_lossy(tag),
                counted(part.rest().len() as u64, "byte"),
            )
        };
        self.parts.iter().map(fact).collect()
    }
}

fn meaning(tag: &Tag) -> Option<&'static str> {
    Some(match tag {
        b"SHDR" | b"SHEX" | b"DXIL" => "the program",
        b"Aon9" => "a copy for feature level 9",
        b"RDEF" => "names and layouts",
        b"STAT" => "statistics and, from dxc, names and layouts",
        b"ILDB" => "the program with debug information",
        b"ISGN" | b"ISG1" => "inputs",
        b"OSGN" | b"OSG5" | b"OSG1" => "outputs",
        b"PCSG" | b"PSG1" => "patch constants, or each primitive's outputs",
        b"SFI0" => "feature flags",
        b"RTS0" => "the root signature",
        b"PSV0" => "what the runtime checks a pipeline by",
        b"RDAT" => "a library's functions and resources",
        _ => return None,
    })
}

/// `None` for a library's plain function, and for a kind that is not known.
pub fn stage_of(kind: u32) -> Option<&'static str> {
    KINDS.get(kind as usize)?.1
}

impl Program<'_> {
    /// `ps_5_0`
    pub fn target(&self) -> String {
        let profile = KINDS.get(self.kind as usize).map_or("", |kind| kind.0);
        format!("{profile}_{}_{}", self.model.0, self.model.1)
    }

    pub fn stage(&self) -> Option<&'static str> {
        stage_of(self.kind)
    }

    pub fn is_library(&self) -> bool {
        self.kind == LIBRARY
    }

    pub fn has_workgroups(&self) -> bool {
        matches!(self.stage(), Some("compute" | "mesh" | "task"))
    }

    /// The entry point of a shader that does not record its name.
    pub fn unnamed_kernel(&self) -> Kernel {
        Kernel {
            name: self.target(),
            unnamed: true,
            stage: self.stage().map(Into::into),
            ..Kernel::default()
        }
    }
}

/// The next `N` words.
pub fn words<const N: usize>(reader: &mut Reader<'_>) -> Result<[u32; N]> {
    let mut words = [0; N];
    for word in &mut words {
        *word = reader.u32()?;
    }
    Ok(words)
}

/// A cursor on each of `count` records that start at `offset` in the part.
pub fn records<'a>(
    part: Reader<'a>,
    what: &str,
    [count, offset]: [u32; 2],
    size: u32,
) -> Result<impl Iterator<Item = Reader<'a>> + use<'a>> {
    // The offset of an empty list can be anything.
    let mut rest = part.ahead(if count == 0 { 0 } else { offset.into() })?;
    let count = rest.fits(what, count.into(), size.into())?;
    Ok((0..count).map_while(move |_| rest.split(size.into()).ok()))
}

/// `None` for a number with all bits set, which stands for "absent" or "unbounded".
pub fn unless_all_ones(number: u32) -> Option<u32> {
    (number != u32::MAX).then_some(number)
}
