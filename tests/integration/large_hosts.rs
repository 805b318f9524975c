//! Libraries that are large enough to be listed in stretches, or to be unpacked without their CPU
//! code. They must give what a small one gives.

use std::path::Path;

use serde_json::Value;

use crate::compilers::succeeds;
use crate::made_libraries::{fatbin, host, library};
use crate::support::{folder, kernscope, read, report, temporary_file};

const MIB: usize = 1 << 20;
const SHADER: &str = "spirv/vulkan/gaps.spv";

/// Fatbins of uneven sizes, 12 MiB in all, and the one kernel's name in each.
fn many_fatbins() -> (Vec<Vec<u8>>, Vec<String>) {
    let mut random = fastrand::Rng::with_seed(1);
    let name = |index| format!("k{index}_{}", "x".repeat(random.usize(..60_000)));
    let names: Vec<_> = (0..420).map(name).collect();
    let fatbins = names.iter().map(|name| fatbin("80", &[name]));
    (fatbins.collect(), names)
}

fn modules(report: &Value) -> &[Value] {
    report["modules"].as_array().unwrap()
}

fn kernel_names(report: &Value) -> Vec<&str> {
    let kernels = modules(report).iter().map(|module| &module["kernels"][0]);
    kernels
        .map(|kernel| kernel["name"].as_str().unwrap())
        .collect()
}

#[test]
fn every_fatbin_is_listed_once_and_keeps_its_number() {
    let (fatbins, names) = many_fatbins();
    let file = temporary_file(library(&fatbins));
    let path = file.path().to_str().unwrap();
    let alone = kernscope([path, "--json", "--threads", "1"]);
    assert_eq!((alone.status, alone.stderr.as_str()), (0, ""));
    let listed = alone.json();
    assert!(kernel_names(&listed) == names);
    assert!(kernscope([path, "--json", "--threads", "5"]).stdout == alone.stdout);

    // A file of bare fatbins is listed in one go.
    let bare = report(&fatbins.concat()).json();
    let wrappers = |report: &Value| -> Vec<_> {
        let wrapper = |module: &Value| {
            let steps = module["path"].as_array().unwrap();
            steps[steps.len() - 2]["name"].clone()
        };
        modules(report).iter().map(wrapper).collect()
    };
    assert_eq!(wrappers(&listed), wrappers(&bare));
}

#[test]
fn a_damaged_fatbin_costs_only_itself_and_is_named_once() {
    let (sound, names) = many_fatbins();
    let size_before = |count: usize| sound[..count].iter().map(Vec::len).sum::<usize>();
    let second_stretch = (0..).find(|&count| size_before(count) >= MIB).unwrap();
    for damaged in [second_stretch - 1, second_stretch, 300, sound.len() - 1] {
        let mut fatbins = sound.clone();
        fatbins[damaged][8..16].fill(0x7f);
        let run = report(&library(&fatbins));
        let listed = run.json();
        let mut others = names.clone();
        others.remove(damaged);
        let mut found = kernel_names(&listed);
        found.retain(|name| *name != names[damaged]);
        assert!(found == others, "fatbin {damaged}");
        let diagnostics = listed["diagnostics"].as_array().unwrap();
        assert_eq!((run.status, diagnostics.len()), (1, 1), "{}", run.stderr);
    }
}

#[test]
fn a_search_finds_what_lies_across_the_end_of_a_stretch() {
    let shader = read(SHADER);
    for bytes_before_the_end in [0, 2, 4, 100, shader.len()] {
        let offsets = [4096, 16 * MIB - bytes_before_the_end, 17 * MIB];
        let mut data = vec![0; 18 * MIB];
        for offset in offsets {
            data[offset..offset + shader.len()].copy_from_slice(&shader);
        }
        let listed = report(&host(&[(".rodata", data)])).json();
        let sizes: Vec<_> = modules(&listed).iter().map(|own| &own["size"]).collect();
        assert_eq!(sizes, [shader.len(); 3], "{bytes_before_the_end}");
    }
}

/// Links and gzips a library with a fatbin between two runs of 20 MiB of CPU code.
#[cfg(target_os = "linux")]
fn link_library(section_flags: &str) -> tempfile::TempDir {
    let source = format!(
        ".section .before, \"ax\"\n.fill 20971520, 1, 0x90\n\
         .section .nv_fatbin, \"{section_flags}\"\n.incbin \"fatbin\"\n\
         .section .after, \"ax\"\n.fill 20971520, 1, 0x90\n"
    );
    let files = [
        ("library.s", source.into_bytes()),
        ("fatbin", read("nvidia/zstd.fatbin")),
    ];
    let folder = folder(&files);
    let link = "cc -shared -nostdlib -Wl,-z,separate-code library.s -o library.so";
    succeeds(folder.path(), link);
    succeeds(folder.path(), "gzip -1 --keep library.so");
    folder
}

#[cfg(target_os = "linux")]
#[test]
fn a_compressed_library_is_whole_also_with_gpu_code_amid_the_cpu_s() {
    let kernels = |path: &Path| -> Vec<_> {
        let run = kernscope(["--json".as_ref(), path]);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""));
        let listed = run.json();
        let modules = modules(&listed).iter();
        modules.map(|module| module["kernels"].clone()).collect()
    };
    let expected = kernels("nvidia/zstd.fatbin".as_ref());
    for section_flags in ["a", "ax"] {
        let folder = link_library(section_flags);
        assert_eq!(kernels(&folder.path().join("library.so.gz")), expected);
    }
}
