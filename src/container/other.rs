//! Files in no format that kernscope reads: what they are, and a search of their bytes.

use encoding_rs::UTF_8;

use super::host::search_whole;
use super::{Children, Container, spelled};
use crate::bytes::{Error, Region, Result};

const HEAD_SIZE: u64 = 8 << 10;

/// Takes a file that nothing else matches.
pub const OTHER: Container = Container {
    name: "not in a format that kernscope knows",
    matches: |_, _| true,
    children,
};

/// Files that may hold GPU code, but that kernscope cannot open.
const UNOPENED_ARCHIVES: &[(&[u8], &str)] = &[
    (
        b"\x04\x22\x4d\x18",
        "compressed with LZ4; unpack it first, with lz4 -d",
    ),
    (
        b"7z\xbc\xaf\x27\x1c",
        "a 7z archive; unpack it first, with 7z x",
    ),
    (
        b"LZIP\x01",
        "compressed with lzip; unpack it first, with lzip -d",
    ),
    (b"MSCF\0\0\0\0", "a CAB archive; unpack it first, with 7z x"),
    (
        b"hsqs",
        "a SquashFS image; unpack it first, with unsquashfs",
    ),
    (
        b"070707",
        "a cpio archive of the old format; unpack it first, with cpio -i",
    ),
    (b"Rar!\x1a\x07", "a RAR archive; unpack it first"),
    (
        b"07070X",
        "an RPM payload of the format for large files; unpack the package with rpm2archive",
    ),
    (
        b"version https://git-lfs",
        "a Git LFS pointer; fetch the real file with git lfs pull",
    ),
];

const INSTALLER: &str = "a script with a packed payload; have it extract its files first";

const BINARIES: &[(&[u8], &str)] = &[
    (b"DXBC", "a DirectX container without a shader"),
    (b"MTLB", "a Metal library, which kernscope does not read"),
    (b"\xcf\xfa\xed\xfe", "a Mach-O file for macOS"),
    (b"\0\0\xff\xff", "a Windows import record"),
];

/// Words that tell what kind of text a file is. The first row with a word that occurs decides.
const TEXTS: &[(&[&str], &str)] = &[
    (
        &["\x1b["],
        "text with a terminal's colour codes; save it again without them",
    ),
    (
        &["{\"schema\":1,\"modules\":"],
        "a kernscope report; open it on its own",
    ),
    (
        &["\"num_warps\":"],
        "Triton's metadata, which is read together with the binary of the same name",
    ),
    (
        &["Fatbin ptx code:", "Fatbin elf code:"],
        "a listing by cuobjdump; open the binary that it lists",
    ),
    (
        &["OpCapability "],
        "SPIR-V assembly; assemble it with spirv-as",
    ),
    (
        &[".amdgcn_target", ".amdhsa_kernel"],
        "AMD GPU assembly; assemble it with clang",
    ),
    (
        &["target triple = "],
        "LLVM IR as text; compile it with llc",
    ),
    (&["hip_runtime.h"], "HIP source; compile it with hipcc -c"),
    (
        &["__global__", "cuda_runtime.h"],
        "CUDA or HIP source; compile it with nvcc -c or hipcc -c",
    ),
    (
        &["<metal_stdlib>"],
        "Metal source, which kernscope does not read",
    ),
    (
        &["__kernel ", "kernel void "],
        "OpenCL C source; compile it with clang or ocloc",
    ),
    (&["#version "], "GLSL source; compile it with glslang -V"),
    (
        &["[numthreads(", "cbuffer ", "SV_Position"],
        "HLSL source; compile it with dxc or fxc",
    ),
    (
        &["@workgroup_size", "@vertex", "@fragment"],
        "WGSL source; convert it to SPIR-V with naga or tint",
    ),
    (
        &["<!DOCTYPE html", "<!doctype html"],
        "a web page; a download may have saved the page in place of the file",
    ),
];

fn children(data: Region<'_>, out: &mut dyn Children) -> Result<()> {
    let head = data.clipped(0, HEAD_SIZE).all()?;
    let starting = |table: &[(&[u8], &'static str)]| {
        let (_, what) = table.iter().find(|(magic, _)| head.starts_with(magic))?;
        Some(*what)
    };
    let installer = is_installer(head, data).then_some(INSTALLER);
    if let Some(what) = starting(UNOPENED_ARCHIVES).or(installer) {
        out.warn(
            Vec::new(),
            Error::unsupported(format_args!("not opened: the file is {what}")),
        );
        return Ok(());
    }
    if let Some(what) = starting(BINARIES) {
        out.describe(what);
    } else if let Some(what) = text_kind(head) {
        out.describe(what);
        spelled::list(data, &mut |child| out.push(child))?;
    } else if let Some(kind) = infer::get(head) {
        out.describe(&format!("of the type {}", kind.mime_type()));
    }
    search_whole(data, out)
}

/// As NVIDIA's `.run` files and conda's installers are.
fn is_installer(head: &[u8], data: Region<'_>) -> bool {
    let tail = data.tail(data.size().saturating_sub(HEAD_SIZE));
    head.starts_with(b"#!/") && tail.all().is_ok_and(|tail| tail.contains(&0))
}

fn text_kind(head: &[u8]) -> Option<&'static str> {
    let (text, _, _) = UTF_8.decode(head);
    let is_binary =
        |byte: u8| byte.is_ascii_control() && !byte.is_ascii_whitespace() && byte != b'\x1b';
    if text.bytes().any(is_binary) {
        return None;
    }
    let occurs = |word: &&str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    let known = TEXTS.iter().find(|(words, _)| words.iter().any(occurs));
    Some(known.map_or("text", |(_, what)| what))
}
