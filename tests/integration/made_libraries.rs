//! Makes libraries, fatbins and bundles that hold just the builds that a test needs.

use object::write::Object;
use object::{Architecture, BinaryFormat, Endianness, SectionKind};

/// A host's ELF file with these sections.
pub fn host(sections: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    for (name, bytes) in sections {
        let section = file.add_section(
            Vec::new(),
            name.as_bytes().into(),
            SectionKind::ReadOnlyData,
        );
        file.append_section_data(section, bytes, 8);
    }
    file.write().unwrap()
}

/// A fatbin of one PTX text, with kernels of these names.
pub fn fatbin(target: &str, kernels: &[&str]) -> Vec<u8> {
    const KIND_AND_VERSION: u32 = 0x0101_0001;
    const FLAG_EXACT_TARGET: u64 = 0x10_0000;
    let entries: String = kernels
        .iter()
        .map(|name| format!(".entry {name}() {{}}\n"))
        .collect();
    let mut text = format!(".version 8.0\n.target sm_{target}\n{entries}").into_bytes();
    text.resize(text.len().next_multiple_of(8), 0);
    let sm: u32 = target.trim_end_matches('a').parse().unwrap();
    let flags = if target.ends_with('a') {
        FLAG_EXACT_TARGET
    } else {
        0
    };

    let mut entry = [0; 64];
    entry[..4].copy_from_slice(&KIND_AND_VERSION.to_le_bytes());
    entry[4] = 64;
    entry[8..16].copy_from_slice(&(text.len() as u64).to_le_bytes());
    entry[28..32].copy_from_slice(&sm.to_le_bytes());
    entry[40..48].copy_from_slice(&flags.to_le_bytes());
    let size = (entry.len() + text.len()) as u64;
    [
        b"\x50\xed\x55\xba\x01\0\x10\0",
        &size.to_le_bytes()[..],
        &entry,
        &text,
    ]
    .concat()
}

/// A library that registers these fatbins with the runtime.
pub fn library(fatbins: &[Vec<u8>]) -> Vec<u8> {
    host(&[(".nv_fatbin", fatbins.concat())])
}

/// An offload bundle of one source file's code objects.
pub fn bundle(builds: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut header = [
        b"__CLANG_OFFLOAD_BUNDLE__",
        &(builds.len() as u64).to_le_bytes()[..],
    ]
    .concat();
    let mut content = Vec::new();
    for (target, bytes) in builds {
        let id = format!("hipv4-amdgcn-amd-amdhsa--{target}");
        for number in [4096 + content.len(), bytes.len(), id.len()] {
            header.extend((number as u64).to_le_bytes());
        }
        header.extend(id.bytes());
        content.extend(bytes);
    }
    header.resize(4096, 0);
    [header, content].concat()
}
