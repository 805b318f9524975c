//! The one ELF reader: `object`'s tables as plain values, the same for both classes and byte
//! orders.

use std::borrow::Cow;

use object::Endianness;
use object::elf::{FileHeader32, FileHeader64};
use object::read::elf::{Crel, FileHeader, NoteIterator, ProgramHeader, SectionHeader, Sym};

use super::{Error, Region, Result, limits, text_until_nul};

pub const MAGIC: &[u8] = b"\x7fELF";

pub const ET_REL: u16 = object::elf::ET_REL.0;
pub const PT_LOAD: u32 = object::elf::PT_LOAD.0;
pub const PT_NOTE: u32 = object::elf::PT_NOTE.0;
pub const SHT_SYMTAB: u32 = object::elf::SHT_SYMTAB.0;
pub const SHT_DYNSYM: u32 = object::elf::SHT_DYNSYM.0;
pub const SHT_NOTE: u32 = object::elf::SHT_NOTE.0;
pub const SHT_NOBITS: u32 = object::elf::SHT_NOBITS.0;
pub const SHT_REL: u32 = object::elf::SHT_REL.0;
pub const SHT_RELA: u32 = object::elf::SHT_RELA.0;
pub const SHF_WRITE: u64 = object::elf::SHF_WRITE.0;
pub const SHF_ALLOC: u64 = object::elf::SHF_ALLOC.0;
pub const SHF_EXECINSTR: u64 = object::elf::SHF_EXECINSTR.0;
pub const STT_OBJECT: u8 = object::elf::STT_OBJECT.0;
pub const STT_FUNC: u8 = object::elf::STT_FUNC.0;

const SHT_SYMTAB_SHNDX: u32 = object::elf::SHT_SYMTAB_SHNDX.0;
const FIRST_RESERVED_INDEX: usize = 0xff00;
const EXTENDED_INDEX: usize = 0xffff;

type Elf32 = FileHeader32<Endianness>;
type Elf64 = FileHeader64<Endianness>;

/// Calls a function that is generic over `object`'s two header types.
macro_rules! by_class {
    ($is_64:expr, $function:ident($($argument:expr),*)) => {
        if $is_64 { $function::<Elf64>($($argument),*) } else { $function::<Elf32>($($argument),*) }
    };
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub is_64: bool,
    pub endian: Endianness,
    pub os_abi: u8,
    pub abi_version: u8,
    pub kind: u16,
    pub machine: u16,
    pub version: u32,
    pub flags: u32,
    /// Where the section table ends, which for most files is their end.
    pub table_end: u64,
    pub segment_table_end: u64,
}

#[derive(Clone, Debug)]
pub struct Section<'a> {
    pub name: Cow<'a, str>,
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub size: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub kind: u32,
    pub address: u64,
    pub offset: u64,
    pub file_size: u64,
    pub is_executable: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a> {
    /// The rest of the string table, starting at the name. A name can so be compared without first
    /// searching for its end.
    pub name: &'a [u8],
    pub kind: u8,
    pub binding: u8,
    pub other: u8,
    pub section: usize,
    pub value: u64,
    pub size: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Note<'a> {
    /// Without its NULs.
    pub owner: &'a [u8],
    pub kind: u32,
    pub content: &'a [u8],
    /// Where `content` lies in the whole data.
    pub offset: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    pub offset: u64,
    pub symbol: usize,
    pub kind: u32,
    /// Absent in `SHT_REL`, where the addend is in the relocated bytes.
    pub addend: Option<i64>,
}

#[derive(Clone, Copy)]
enum SectionNames {
    Read,
    Skip,
}

pub struct Elf<'a> {
    pub data: Region<'a>,
    pub header: Header,
    /// By index, the null section included.
    pub sections: Vec<Section<'a>>,
}

impl Header {
    /// `data` need only reach as far as their table.
    pub fn segments(&self, data: Region<'_>) -> Result<Vec<Segment>> {
        by_class!(self.is_64, segments(data, self.endian))
    }

    /// `None` unless `head` starts with a whole ELF header.
    pub fn parse(head: &[u8]) -> Option<Self> {
        const EI_CLASS: usize = 4;
        let is_64 = head.get(EI_CLASS) == Some(&object::elf::ELFCLASS64.0);
        by_class!(is_64, header(head))
    }
}

impl<'a> Symbol<'a> {
    pub fn name(&self) -> Cow<'a, str> {
        text_until_nul(self.name)
    }
}

impl<'a> Elf<'a> {
    /// Reads the header, the section table and the sections' names, and nothing else.
    pub fn parse(data: Region<'a>) -> Result<Self> {
        Self::read(data, SectionNames::Read)
    }

    /// Saves the read of the sections' names, which are left empty.
    pub fn parse_unnamed(data: Region<'a>) -> Result<Self> {
        Self::read(data, SectionNames::Skip)
    }

    fn read(data: Region<'a>, naming: SectionNames) -> Result<Self> {
        let head = data.clipped(0, size_of::<Elf64>() as u64).all()?;
        let header = Header::parse(head)
            .ok_or_else(|| data.damaged(0, "the ELF header is cut short or invalid"))?;
        if header.table_end > data.size() {
            let end = header.table_end;
            let size = data.size();
            let message = format!(
                "cut short: the ELF section table ends at byte {end}, but there are only {size}"
            );
            return Err(data.damaged(size, message));
        }
        Ok(Self {
            data,
            header,
            sections: by_class!(header.is_64, sections(data, header.endian, naming))?,
        })
    }

    pub fn section(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// Fetches these sections, and all that lies between them, in one read. It does nothing unless
    /// the sections fill more than a quarter of that range.
    pub fn prefetch(&self, names: &[&str]) {
        let wanted = self
            .sections
            .iter()
            .filter(|section| names.contains(&&*section.name));
        let mut start = u64::MAX;
        let mut end = 0;
        let mut size = 0_u64;
        for section in wanted {
            start = start.min(section.offset);
            end = end.max(section.offset.saturating_add(section.size));
            size = size.saturating_add(section.size);
        }
        if let Some(span) = end.checked_sub(start).filter(|span| span / 4 < size) {
            self.data.clipped(start, span).prefetch();
        }
    }

    /// Empty for a section that takes no room in the file.
    pub fn content(&self, section: &Section<'_>) -> Result<Region<'a>> {
        if section.kind == SHT_NOBITS {
            return Ok(self.data.clipped(section.offset, 0));
        }
        self.data
            .slice(section.offset, section.size)
            .map_err(|error| error.context(format!("section {}", section.name).trim_end()))
    }

    pub fn segments(&self) -> Result<Vec<Segment>> {
        self.header.segments(self.data)
    }

    /// The symbols of the full table, or of the dynamic one in a stripped file.
    pub fn symbols(&self) -> Result<Vec<Symbol<'a>>> {
        match self.symbol_table() {
            Some(table) => self.symbols_in(table),
            None => Ok(Vec::new()),
        }
    }

    fn symbol_table(&self) -> Option<&Section<'a>> {
        let table = |kind| self.sections.iter().find(|section| section.kind == kind);
        table(SHT_SYMTAB).or_else(|| table(SHT_DYNSYM))
    }

    /// How much [`symbols`](Self::symbols) has to read.
    pub fn symbol_bytes(&self) -> u64 {
        self.symbol_table().map_or(0, |table| {
            let names = self.sections.get(table.link as usize);
            table
                .size
                .saturating_add(names.map_or(0, |names| names.size))
        })
    }

    /// By index, the null symbol included.
    pub fn symbols_in(&self, table: &Section<'_>) -> Result<Vec<Symbol<'a>>> {
        let Some(string_table) = self.sections.get(table.link as usize) else {
            let message = "the symbol table has no string table";
            return Err(self.data.damaged(table.offset, message));
        };
        let entries = self.content(table)?.all()?;
        let names = self.content(string_table)?.all()?;
        let mut symbols = self.parse_symbols(entries, names);
        if self.sections.len() >= FIRST_RESERVED_INDEX {
            self.extend_indices(table, &mut symbols)?;
        }
        Ok(symbols)
    }

    /// A symbol has 16 bits for its section. Where those do not suffice, another table has 32.
    fn extend_indices(&self, table: &Section<'_>, symbols: &mut [Symbol<'_>]) -> Result<()> {
        let extends_table = |section: &&Section<'_>| {
            let linked = self.sections.get(section.link as usize);
            section.kind == SHT_SYMTAB_SHNDX
                && linked.is_some_and(|linked| linked.offset == table.offset)
        };
        let indices: &[object::U32<Endianness>] = match self.sections.iter().find(extends_table) {
            Some(section) => whole_entries(self.content(section)?.all()?),
            None => &[],
        };
        for (number, symbol) in symbols.iter_mut().enumerate() {
            symbol.section = match (symbol.section, indices.get(number)) {
                (EXTENDED_INDEX, Some(index)) => index.get(self.header.endian) as usize,
                (FIRST_RESERVED_INDEX.., _) => usize::MAX,
                (section, _) => section,
            };
        }
        Ok(())
    }

    /// As [`Header::table_end`], and right also where the header has no room for the count.
    pub fn table_end(&self) -> u64 {
        if self.sections.len() < FIRST_RESERVED_INDEX {
            return self.header.table_end;
        }
        let entry_size = if self.header.is_64 { 64 } else { 40 };
        self.header.table_end + entry_size * self.sections.len() as u64
    }

    pub fn parse_symbols(&self, entries: &[u8], names: &'a [u8]) -> Vec<Symbol<'a>> {
        by_class!(
            self.header.is_64,
            symbols(entries, names, self.header.endian)
        )
    }

    /// The section that holds a symbol, and the symbol's offset in it.
    pub fn place_of(&self, symbol: &Symbol<'_>) -> Option<(&Section<'a>, u64)> {
        const SHN_UNDEF: usize = 0;
        if symbol.section == SHN_UNDEF {
            return None;
        }
        let section = self.sections.get(symbol.section)?;
        // A symbol's value is an offset in a relocatable file, and an address in any other.
        let offset = match self.header.kind {
            ET_REL => symbol.value,
            _ => symbol.value.checked_sub(section.address)?,
        };
        Some((section, offset))
    }

    /// The notes of one section or segment, padded to 4 as in every GPU format.
    pub fn notes(&self, content: Region<'a>) -> Result<Vec<Note<'a>>> {
        let bytes = content.all()?;
        let endian = self.header.endian;
        let mut notes = Vec::new();
        for raw in NoteIterator::<Elf64>::new(endian, 4, bytes)? {
            let raw = raw.map_err(|error| content.damaged(0, error))?;
            let address = raw.desc().as_ptr().addr();
            let offset_in_content = address.saturating_sub(bytes.as_ptr().addr());
            notes.push(Note {
                owner: raw.name(),
                kind: raw.n_type(endian).0,
                content: raw.desc(),
                offset: content.start() + offset_in_content as u64,
            });
        }
        Ok(notes)
    }

    /// The entries of an `SHT_REL` or `SHT_RELA` section.
    pub fn relocations(&self, table: &Section<'_>) -> Result<Vec<Relocation>> {
        let entries = self.content(table)?.all()?;
        Ok(by_class!(
            self.header.is_64,
            relocations(entries, table.kind == SHT_RELA, self.header.endian)
        ))
    }
}

fn header<E: FileHeader<Endian = Endianness>>(head: &[u8]) -> Option<Header> {
    let raw = E::parse(head).ok()?;
    let endian = raw.endian().ok()?;
    let table_size = u64::from(raw.e_shnum(endian)) * u64::from(raw.e_shentsize(endian));
    let segment_table_size = u64::from(raw.e_phnum(endian)) * u64::from(raw.e_phentsize(endian));
    Some(Header {
        is_64: raw.is_type_64(),
        endian,
        os_abi: raw.e_ident().os_abi.0,
        abi_version: raw.e_ident().abi_version,
        kind: raw.e_type(endian).0,
        machine: raw.e_machine(endian).0,
        version: raw.e_version(endian),
        flags: raw.e_flags(endian).0,
        table_end: raw.e_shoff(endian).into().saturating_add(table_size),
        segment_table_end: raw
            .e_phoff(endian)
            .into()
            .saturating_add(segment_table_size),
    })
}

fn sections<'a, E: FileHeader<Endian = Endianness>>(
    data: Region<'a>,
    endian: Endianness,
    naming: SectionNames,
) -> Result<Vec<Section<'a>>> {
    let raw = E::parse(data)?;
    let table = raw.section_headers(endian, data)?;
    let names = raw
        .shstrndx(endian, data)
        .ok()
        .and_then(|index| table.get(index as usize));
    let names = match names {
        Some(names) => {
            let names = data.slice(names.sh_offset(endian).into(), names.sh_size(endian).into())?;
            match naming {
                SectionNames::Read => names.all()?,
                SectionNames::Skip => &[],
            }
        }
        None if table.len() > 1 => {
            return Err(Error::damaged("the ELF sections have no table of names"));
        }
        None => &[],
    };
    let mut sections = Vec::new();
    let mut name_bytes = 0;
    for raw in table {
        let name_start = raw.sh_name(endian) as usize;
        let name = text_until_nul(names.get(name_start..).unwrap_or_default());
        // All sections can point to the same long name, so the total is limited.
        name_bytes += name.len() as u64;
        limits::SYMBOL_NAME_BYTES.check(name_bytes)?;
        sections.push(Section {
            name,
            kind: raw.sh_type(endian).0,
            flags: raw.sh_flags(endian).0,
            address: raw.sh_addr(endian).into(),
            offset: raw.sh_offset(endian).into(),
            size: raw.sh_size(endian).into(),
            link: raw.sh_link(endian),
            info: raw.sh_info(endian),
            align: raw.sh_addralign(endian).into(),
        });
    }
    Ok(sections)
}

fn segments<E: FileHeader<Endian = Endianness>>(
    data: Region<'_>,
    endian: Endianness,
) -> Result<Vec<Segment>> {
    let segment = |raw: &E::ProgramHeader| Segment {
        kind: raw.p_type(endian).0,
        address: raw.p_vaddr(endian).into(),
        offset: raw.p_offset(endian).into(),
        file_size: raw.p_filesz(endian).into(),
        is_executable: raw.p_flags(endian).0 & object::elf::PF_X.0 != 0,
    };
    let table = E::parse(data)?.program_headers(endian, data)?;
    Ok(table.iter().map(segment).collect())
}

/// The bytes as a table of `T`, without any incomplete entry at the end.
fn whole_entries<T: object::Pod>(bytes: &[u8]) -> &[T] {
    let count = bytes.len() / size_of::<T>();
    match object::pod::slice_from_bytes(bytes, count) {
        Ok((entries, _rest)) => entries,
        Err(()) => &[],
    }
}

fn symbols<'a, E: FileHeader>(
    entries: &[u8],
    names: &'a [u8],
    endian: E::Endian,
) -> Vec<Symbol<'a>> {
    let symbol = |raw: &E::Sym| Symbol {
        name: names
            .get(raw.st_name(endian) as usize..)
            .unwrap_or_default(),
        kind: raw.st_type().0,
        binding: raw.st_bind().0,
        other: raw.st_other().0,
        section: raw.st_shndx(endian).0.into(),
        value: raw.st_value(endian).into(),
        size: raw.st_size(endian).into(),
    };
    whole_entries(entries).iter().map(symbol).collect()
}

fn relocations<E: FileHeader>(
    entries: &[u8],
    has_addends: bool,
    endian: E::Endian,
) -> Vec<Relocation> {
    let relocation = |raw: Crel| Relocation {
        offset: raw.r_offset,
        symbol: raw.r_sym as usize,
        kind: raw.r_type.0,
        addend: has_addends.then_some(raw.r_addend),
    };
    if has_addends {
        whole_entries::<E::Rela>(entries)
            .iter()
            .map(|raw| relocation(Crel::from_rela(raw, endian, false)))
            .collect()
    } else {
        whole_entries::<E::Rel>(entries)
            .iter()
            .map(|raw| relocation(Crel::from_rel(raw, endian)))
            .collect()
    }
}
