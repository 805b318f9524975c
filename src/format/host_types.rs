//! A host's structs, from the DWARF of an ELF file or from declarations as text.

use super::declarations::{Abi, Declarations, Definition, DefinitionKind, SourceText};
use super::dwarf::{DebugInfo, Sections};
use crate::bytes::elf::{self, Elf};
use crate::bytes::{Error, Region, Result, limits};
use crate::model::Member;

/// The starts of a PE image, of COFF objects for x86-64 and ARM64, and of a PDB file.
const WINDOWS_MAGICS: [&[u8]; 4] = [b"MZ", b"\x64\x86", b"\x64\xaa", b"Micro"];
const MACH_O_MAGIC: &[u8] = b"\xcf\xfa\xed\xfe";
const ARCHIVE_MAGIC: &[u8] = b"!<";

/// Enough to see that a file is binary.
const HEAD_BYTES: u64 = 1024;

const ADVICE: &str = "Use its declarations as text, or an ELF object, library or program that was \
                      built with -g and not stripped";

/// A struct's name and outline. [`HostTypes::layout`] gives the members' types, which cost more.
#[derive(Clone)]
pub struct HostStruct {
    /// A second, different struct of the same name has ` #2` after it.
    pub name: String,
    /// The name as the source has it.
    pub declared_name: String,
    /// Absent if it cannot be laid out.
    pub size: Option<u64>,
    /// It is a kernel's list of parameters.
    pub is_signature: bool,
    pub member_names: Vec<String>,
    /// The names of the types that it holds by value, without their namespaces.
    pub member_types: Vec<String>,
    /// The name in the form of `member_types`.
    pub local_name: String,
    /// Its index among DWARF's nodes, or among the text's definitions.
    pub(super) place: usize,
}

impl HostStruct {
    /// Whether it has a member, a base or an array of that struct.
    pub fn holds(&self, inner: &Self) -> bool {
        self.member_types.contains(&inner.local_name)
    }

    fn of_definition((place, definition): (usize, &Definition)) -> Option<Self> {
        (definition.kind != DefinitionKind::Variable).then(|| Self {
            name: definition.name.clone(),
            declared_name: definition.declared_name().into(),
            size: definition.size(),
            is_signature: definition.kind == DefinitionKind::Signature,
            member_names: definition.member_names.clone(),
            member_types: definition.member_types.clone(),
            local_name: definition.local_name().into(),
            place,
        })
    }
}

pub struct HostTypes<'a> {
    origin: Origin<'a>,
    pub structs: Vec<HostStruct>,
}

enum Origin<'a> {
    Dwarf(&'a DebugInfo<'a>),
    Text(&'a Declarations),
}

impl<'a> HostTypes<'a> {
    /// `abi` lays text out. An ELF file has its own layouts.
    pub fn read<T>(
        data: Region<'_>,
        abi: Abi,
        visit: impl FnOnce(&HostTypes<'_>) -> Result<T>,
    ) -> Result<T> {
        if !data.clipped(0, HEAD_BYTES).all()?.starts_with(elf::MAGIC) {
            return visit(&HostTypes::of_text(&read_text(data, abi)?.read()?));
        }
        let elf = Elf::parse(data)?;
        if !Sections::can_relocate(&elf) {
            return Err(Error::unsupported(
                "its machine's relocations are not known. Use the linked program or library",
            ));
        }
        let sections = Sections::load(&elf)?;
        let sections = sections
            .ok_or_else(|| Error::unsupported(format_args!("it has no DWARF. {ADVICE}")))?;
        let info = DebugInfo::index(&sections)?;
        let structs = info.host_structs()?;
        if structs.is_empty() {
            return Err(Error::unsupported(
                "its DWARF describes no struct. Build a file that uses the struct with -g, \
                 and without -g1, -gsplit-dwarf or -fdebug-types-section",
            ));
        }
        let origin = Origin::Dwarf(&info);
        visit(&HostTypes { origin, structs })
    }

    pub fn of_text(declarations: &'a Declarations) -> Self {
        let definitions = declarations.definitions.iter().enumerate();
        Self {
            origin: Origin::Text(declarations),
            structs: definitions.filter_map(HostStruct::of_definition).collect(),
        }
    }

    /// `None` for an ELF file.
    pub fn declarations(&self) -> Option<&'a Declarations> {
        match self.origin {
            Origin::Dwarf(_) => None,
            Origin::Text(declarations) => Some(declarations),
        }
    }

    pub fn layout(&self, chosen: &HostStruct) -> Result<Member> {
        match self.origin {
            Origin::Dwarf(info) => {
                let layout = info.host_layout(chosen.place);
                layout.map_err(|error| error.context(&chosen.name))
            }
            Origin::Text(declarations) => {
                let definition = declarations.definitions.get(chosen.place);
                let definition = definition.ok_or_else(Declarations::lacking_structs)?;
                Ok(definition.laid_out()?.member)
            }
        }
    }
}

/// A file of declarations. For any other, the error says what it is and what to do.
pub fn read_text(data: Region<'_>, abi: Abi) -> Result<SourceText> {
    let head = data.clipped(0, HEAD_BYTES).all()?;
    let binary = || Error::unsupported(format_args!("{}. {ADVICE}", kind_of_binary(head)));
    if head.starts_with(ARCHIVE_MAGIC) {
        return Err(Error::unsupported(
            "it is an archive. Take out the object that uses the struct, with `ar x`",
        ));
    }
    SourceText::decode(head, abi).ok_or_else(binary)?;
    limits::DECLARATION_BYTES.check(data.size())?;
    SourceText::decode(data.all()?, abi).ok_or_else(binary)
}

fn kind_of_binary(head: &[u8]) -> &'static str {
    if WINDOWS_MAGICS.iter().any(|magic| head.starts_with(magic)) {
        "Windows programs, objects and PDB files are not read"
    } else if head.starts_with(MACH_O_MAGIC) {
        "Mach-O files are not read"
    } else {
        "it is not an ELF file, and not text in UTF-8 or UTF-16"
    }
}
