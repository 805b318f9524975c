//! Inputs as people download them, and as today's toolchains write them.

use std::io::Write;
use std::process::{Command, Stdio};

use object::write::{Object, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, SectionKind, SymbolKind, SymbolScope};
use serde_json::{Value, json};

use crate::support::{
    Run, corpus, folder, kernscope, patched, read, report, temporary_file, zipped,
};

const LIBRARY: &str = "amdhsa/containers/libthree-bundles.so";
const SHADER: &str = "spirv/vulkan/gaps.spv";
const CUBIN: &str = "nvidia/texture-sm_87-cuda132.cubin";
const INSTALLED: &str = "kpack/installed.tar";

/// This key of each module, from a run without a diagnostic.
#[track_caller]
fn each(run: &Run, key: &str) -> Vec<Value> {
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    let report = run.json();
    let modules = report["modules"].as_array().unwrap().iter();
    modules.map(|module| module[key].clone()).collect()
}

fn of_file(name: &str, key: &str) -> Vec<Value> {
    each(&kernscope(["--json", name]), key)
}

fn host_with(data: &[u8], other_sections: usize) -> Vec<u8> {
    let mut file = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
    for index in 0..other_sections {
        file.add_section(
            Vec::new(),
            format!(".text.{index}").into(),
            SectionKind::Text,
        );
    }
    let section = file.add_section(Vec::new(), ".rodata".into(), SectionKind::ReadOnlyData);
    file.append_section_data(section, data, 8);
    file.add_symbol(Symbol {
        name: "code".into(),
        value: 0,
        size: data.len() as u64,
        kind: SymbolKind::Data,
        scope: SymbolScope::Linkage,
        weak: false,
        section: SymbolSection::Section(section),
        flags: object::SymbolFlags::None,
    });
    file.write().unwrap()
}

#[test]
fn every_kind_of_package_gives_its_library_s_kernels_and_says_when_it_is_cut() {
    let expected = of_file(LIBRARY, "kernels");
    for ending in [
        ".deb",
        ".rpm",
        ".conda",
        ".tar.bz2",
        ".tar.lzma",
        "-bzip2.zip",
        "-xz.zip",
    ] {
        let name = format!("packages/demo{ending}");
        assert_eq!(of_file(&name, "kernels"), expected, "{name}");
        let whole = read(&name);
        report(&whole[..whole.len() * 3 / 4]).assert_exits_saying(1, "damaged");
    }
    assert_eq!(of_file("packages/deflate64.zip", "format").len(), 6);
}

#[test]
fn a_dash_is_standard_input() {
    let output = Command::new(env!("CARGO_BIN_EXE_kernscope"))
        .args(["--json", "-"])
        .stdin(Stdio::from(std::fs::File::open(corpus(LIBRARY)).unwrap()))
        .output()
        .unwrap();
    assert_eq!(
        output.stdout,
        kernscope(["--json", LIBRARY]).stdout.as_bytes()
    );
}

#[test]
fn a_zipped_report_opens_unless_it_lies_beside_a_binary() {
    let exported = kernscope(["--json", "--code", LIBRARY]).stdout;
    let artifact = temporary_file(zipped(&[
        ("out/report.json", exported.as_bytes()),
        ("build.log", b"done"),
    ]));
    let run = kernscope(["diff", artifact.path().to_str().unwrap(), LIBRARY]);
    run.assert_prints(&["No changes: 6 of 6"]);

    let both = zipped(&[
        ("report.json", exported.as_bytes()),
        ("a.spv", &read(SHADER)),
    ]);
    assert_eq!(each(&report(&both), "format"), ["spirv"]);
}

#[test]
fn a_self_extracting_zip_gives_the_code_of_its_program_and_its_members() {
    let archive = zipped(&[("a.spv", &read(SHADER))]);
    let script = [b"#!/bin/sh\nunzip \"$0\"; exit\n", &archive[..]].concat();
    assert_eq!(each(&report(&script), "format"), ["spirv"]);
    let program = [host_with(&read(CUBIN), 0), archive].concat();
    assert_eq!(each(&report(&program), "format"), ["cubin", "spirv"]);
}

#[test]
fn a_symbol_can_lie_in_any_of_over_65_279_sections() {
    assert_eq!(
        each(&report(&host_with(&read(SHADER), 66_000)), "label"),
        ["code"]
    );
}

#[test]
fn concatenated_fatbins_and_intel_s_openmp_wrapper_open() {
    // cuobjdump 13.5 lists these two cubins.
    assert_eq!(
        of_file("nvidia/concat.fatbin", "target"),
        ["sm_80", "sm_90"]
    );
    kernscope(["--layout", "nvidia/concat.fatbin"])
        .assert_prints(&["c[0x0][0x160]", "c[0x0][0x210]"]);
    // It lists these too. The headers of PTX entries are longer, since they hold options.
    let mut targets = of_file("nvidia/concat-options.fatbin", "target");
    targets.sort_by_key(Value::to_string);
    assert_eq!(targets, ["sm_100a", "sm_100a", "sm_120", "sm_80", "sm_80"]);
    assert_eq!(of_file("intel/libomp-intel.so", "format"), ["spirv"]);
}

#[test]
fn ptx_is_found_as_a_string_but_not_as_a_fragment() {
    let expected = of_file("nvidia/preprocessed.ptx", "kernels");
    assert_eq!(expected[0].as_array().unwrap().len(), 7);
    assert_eq!(of_file("nvidia/ptx-in-host", "kernels"), expected);
    assert_eq!(of_file("nvidia/ptx-in-host", "label"), ["ptx"]);

    let ptx = |target: &str| {
        format!("// Header\n.version 8.0\n.target {target}\n.entry k()\n{{\nret;\n}}\n")
    };
    let rust_strings = format!("{}{}other {{ strings\0", ptx("sm_80"), ptx("sm_90"));
    assert_eq!(
        each(&report(&host_with(rust_strings.as_bytes(), 0)), "target"),
        ["sm_80", "sm_90"]
    );

    let fragments = b".version %d.%d\0.version 8.0\n.target sm_80\n.entry %s(%s) {\0";
    report(&host_with(fragments, 0)).assert_exits_saying(1, "no GPU code");
}

#[test]
fn code_that_is_spelled_out_as_numbers_opens() {
    assert_eq!(of_file("spirv/vulkan/shader.h", "label"), ["shader"]);

    let [shader, cubin] = [SHADER, CUBIN].map(read);
    let list = |bytes: &[u8], spell: fn(&u8) -> String| {
        bytes.iter().map(spell).collect::<Vec<_>>().join(", ")
    };
    let source = format!(
        "namespace gpu {{\r\nint primes[] = {{2, 3, 5}};\r\nunsigned char first[] = {{\r\n{}\r\n}};\r\n\
         const uint8_t second[{}] =\r\n{{{}}};\r\n}}\r\n",
        list(&shader, |byte| format!("{byte:#04x}")),
        cubin.len(),
        list(&cubin, u8::to_string),
    );
    let run = report(source.as_bytes());
    assert_eq!(each(&run, "label"), ["first", "second"]);
    assert_eq!(
        each(&run, "kernels"),
        [of_file(SHADER, "kernels"), of_file(CUBIN, "kernels")].concat()
    );

    let remarked = source.replace("0x07, ", "0x07, // {7},\r\n");
    assert_eq!(
        each(&report(remarked.as_bytes()), "label"),
        ["first", "second"]
    );
    let cut = report(&source.as_bytes()[..source.len() - 100]);
    assert_eq!(cut.status, 1);

    let lines: Vec<_> = cubin.chunks(30).map(hex::encode).collect();
    for text in [lines.join("\n"), lines.concat()] {
        assert_eq!(
            each(&report(text.as_bytes()), "kernels"),
            of_file(CUBIN, "kernels")
        );
    }
}

#[test]
fn a_large_integer_keeps_its_value_in_any_reader_of_json() {
    let constants = of_file("spirv/vulkan/u64.spv", "spec_constants");
    assert_eq!(
        constants[0][0]["default"],
        json!(0x9e37_79b9_7f4a_7c15_u64.to_string())
    );
}

fn installed_files() -> Vec<(String, Vec<u8>)> {
    let bytes = read(INSTALLED);
    let mut archive = tar::Archive::new(bytes.as_slice());
    let file = |entry: std::io::Result<tar::Entry<'_, _>>| {
        let mut entry = entry.unwrap();
        let name = entry
            .path()
            .unwrap()
            .file_name()
            .unwrap()
            .to_string_lossy()
            .replace(':', "_");
        let mut bytes = Vec::new();
        std::io::copy(&mut entry, &mut bytes).unwrap();
        (name, bytes)
    };
    archive.entries().unwrap().map(file).collect()
}

/// `runs-on` for the installed files whose names hold one of these words, and a shader.
fn runs_on_with(gpu: &str, words: &[&str]) -> Run {
    let files = installed_files();
    let chosen = files
        .iter()
        .filter(|(name, _)| words.iter().any(|word| name.contains(word)));
    let mut chosen: Vec<_> = chosen
        .map(|(name, bytes)| (name.as_str(), bytes.clone()))
        .collect();
    chosen.push(("shader.spv", read(SHADER)));
    kernscope(["runs-on", gpu, folder(&chosen).path().to_str().unwrap()])
}

#[test]
fn a_split_library_is_judged_across_its_kpack_archives() {
    let run = kernscope(["runs-on", "MI210", INSTALLED]);
    run.assert_prints(&[
        "Built for gfx90a: all 3 kernels",
        "lib/libdemo.so",
        "before August 2026",
    ]);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert_eq!(kernscope(["runs-on", "MI300X", INSTALLED]).status, 3);

    let without_modes = runs_on_with("MI210", &["libdemo", "gfx1100", "gfx90a.kpack"]);
    without_modes.assert_prints(&["2 missing", "scale<…>"]);
    assert_eq!(without_modes.status, 3);
}

#[test]
fn a_split_library_without_its_archives_names_them_and_passes_no_check() {
    let (_, library) = installed_files().remove(0);
    report(&library).assert_exits_saying(1, "demo_*.kpack");
    runs_on_with("MI210", &["libdemo", "gfx90a.kpack"])
        .assert_exits_saying(1, "only 1 of its 2 source files");
    runs_on_with("MI210", &["libdemo"]).assert_exits_saying(1, "the check is not complete");
}

#[test]
fn damage_in_a_kpack_archive_is_named() {
    let archive = read("kpack/blas_lib_gfx942.kpack");
    report(&archive[..archive.len() - 9]).assert_exits_saying(1, "the kpack table");
    let run = report(&patched(archive, b"ordinal\x02", b"ordinal\x7f"));
    run.assert_exits_saying(1, "libfill.so.2#0 gfx942");
    assert_eq!(run.json()["modules"].as_array().unwrap().len(), 2);
}

#[test]
fn a_qt_shader_pack_gives_its_shader_under_the_file_s_name() {
    // The version and the stage, and then the shader at an odd offset.
    let content = [b"\0\0\0\x09\0\0\0\x04\x01", &read(SHADER)[..]].concat();
    let size = (content.len() as u32).to_be_bytes().to_vec();
    let mut pack = flate2::write::ZlibEncoder::new(size, flate2::Compression::default());
    pack.write_all(&content).unwrap();
    let pack = pack.finish().unwrap();
    assert_eq!(each(&report(&pack), "kernels"), of_file(SHADER, "kernels"));

    let shaders = folder(&[("wave.qsb", pack), ("blur.spv", read(SHADER))]);
    let found = kernscope([shaders.path().to_str().unwrap(), "--filter", "wave"]);
    found.assert_prints(&["/wave.qsb]"]);
    assert!(!found.stdout.contains("blur"), "{}", found.stdout);
}

#[test]
fn a_folder_of_sources_is_told_how_to_compile_them() {
    let source = || b"#version 450\nvoid main() {}\n".to_vec();
    let sources = folder(&[("a.vert", source()), ("a.frag", source())]);
    kernscope([sources.path()]).assert_exits_saying(1, "GLSL source; compile it with glslang");
}
