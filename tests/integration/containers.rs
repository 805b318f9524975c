//! Wrappers in any order, how far damage reaches, and the reasons given for a file without GPU
//! code.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Run, kernscope, patched, read, report};

const CODE_OBJECT: &str = "amdhsa/scale-v5-gfx940.hsaco";
const CUBIN: &str = "nvidia/texture-sm_87-cuda132.cubin";
const LIBRARY: &str = "amdhsa/containers/libthree-bundles.so";
const WHEEL: &str = "amdhsa/containers/demo-1.0-py3-none-linux_x86_64.whl";
const BUNDLE_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";

pub fn tar(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        // Written directly, as the builder refuses names that lead outside.
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        archive.append(&header, *bytes).unwrap();
    }
    archive.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// One frame of one uncompressed block (RFC 8878).
fn zstd(bytes: &[u8]) -> Vec<u8> {
    let block = (bytes.len() as u32) << 3 | 1;
    [
        b"\x28\xb5\x2f\xfd\x00\x50",
        &block.to_le_bytes()[..3],
        bytes,
    ]
    .concat()
}

/// An offload bundle whose entries all point to the same `content`.
fn bundle(content: &[u8], entries: u64) -> Vec<u8> {
    let id = b"hip-amdgcn-amd-amdhsa--gfx940";
    let fields = [
        32 + entries * (24 + id.len() as u64),
        content.len() as u64,
        id.len() as u64,
    ];
    let record = [fields.map(u64::to_le_bytes).as_flattened(), id].concat();
    [
        BUNDLE_MAGIC,
        &entries.to_le_bytes(),
        &record.repeat(entries as usize),
        content,
    ]
    .concat()
}

fn paths(run: &Run) -> Vec<String> {
    let path = |module: &Value| {
        let names = module["path"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|step| step["name"].as_str().unwrap());
        names.collect::<Vec<_>>().join(" > ")
    };
    run.json()["modules"]
        .as_array()
        .unwrap()
        .iter()
        .map(path)
        .collect()
}

#[track_caller]
fn assert_one_error(run: &Run, words: &str) {
    assert_eq!(
        (run.status, run.stderr.lines().count()),
        (1, 1),
        "{}",
        run.stderr
    );
    assert!(run.stderr.contains(words), "{}", run.stderr);
}

#[test]
fn wrappers_nest_in_any_order() {
    let inner = tar(&[
        ("lib/a.so", &read("amdhsa/containers/windows.dll")),
        ("notes.txt", b"hello"),
    ]);
    let (first, second) = inner.split_at(5000);
    let frames = [zstd(first), zstd(second)].concat();
    let run = report(&gzip(&tar(&[
        ("inner.tar.zst", &frames),
        ("k.cubin.gz", &gzip(&read(CUBIN))),
    ])));
    let library = "gzip > inner.tar.zst > zstd > lib/a.so > .hip_fat";
    let entries = [
        "bundle 1 > gfx1100",
        "bundle 1 > gfx1201",
        "bundle 2 > gfx1100",
        "bundle 2 > gfx1201",
    ];
    let mut expected = entries.map(|entry| format!("{library} > {entry}")).to_vec();
    expected.push("gzip > k.cubin.gz > gzip".into());
    assert_eq!((run.status, paths(&run)), (0, expected), "{}", run.stderr);
}

#[test]
fn compressed_bundles_without_a_stated_size_can_follow_one_another() {
    let zstd = read("amdhsa/containers/ccob1-zstd.hipfb");
    let mut zlib = patched(
        read("amdhsa/containers/ccob2-zlib.hipfb"),
        b"CCOB\x02",
        b"CCOB\x01",
    );
    zlib.drain(8..12);
    let run = report(&[&zstd[..], &zlib, &[0; 3], &zstd].concat());
    assert_eq!((run.status, paths(&run).len()), (0, 6), "{}", run.stderr);
}

#[test]
fn the_magic_inside_a_compressed_bundle_starts_no_other() {
    let plain = patched(
        read("amdhsa/containers/bundle.hipfb"),
        b"clang ve",
        b"CCOB\x02\x00\x01\x00",
    );
    let frame = zstd(&plain);
    let sizes = [24 + frame.len() as u32, plain.len() as u32, 0, 0]
        .map(u32::to_le_bytes)
        .concat();
    let compressed = [b"CCOB\x02\x00\x01\x00", &sizes[..], &frame].concat();
    let run = report(&compressed.repeat(64));
    let each = paths(&kernscope(["--json", "amdhsa/containers/bundle.hipfb"])).len();
    assert_eq!(
        (run.status, paths(&run).len()),
        (0, 64 * each),
        "{}",
        run.stderr
    );
}

#[test]
fn a_package_of_version_2_can_have_several_entries() {
    let image = read(CODE_OBJECT);
    let strings = b"arch\0gfx940 and more";
    let size = image.len() as u64;
    let text = 136;
    let first = 136 + strings.len() as u64;
    let header = [0x2_ad10_ff10, first + 2 * size, 32, 2];
    let entries = [0, 112, 1, first, size, 0, 112, 1, first + size, size];
    let words = header
        .into_iter()
        .chain(entries)
        .chain([text, text + 5, 6])
        .flat_map(u64::to_le_bytes);
    let run = report(&[&words.collect::<Vec<_>>()[..], strings, &image, &image].concat());
    assert_eq!(
        (run.status, paths(&run)),
        (0, vec!["package 1 > gfx940".to_owned(); 2]),
        "{}",
        run.stderr
    );
}

#[test]
fn a_damaged_bundle_costs_only_itself() {
    let sound = bundle(&read(CODE_OBJECT), 1);
    let magic = (0, 0);
    let count = (30, 1);
    let size_within_file = (41, sound[41] + 1);
    let size_past_file = (46, 1);
    for (offset, byte) in [magic, count, size_within_file, size_past_file] {
        let mut damaged = sound.clone();
        damaged[offset] = byte;
        let run = report(&[&sound[..], &damaged, &sound].concat());
        assert_one_error(&run, "damaged");
        assert_eq!(paths(&run).len(), 2, "byte {offset}");
    }
}

#[test]
fn a_cut_file_shows_its_whole_modules() {
    let library = read(LIBRARY);
    let last_entry = memchr::memmem::rfind(&library, b"\x7fELF").unwrap();
    let run = report(&library[..last_entry + 100]);
    assert!(
        run.stderr.contains("cut short: the ELF section table"),
        "{}",
        run.stderr
    );
    assert_eq!((run.status, paths(&run).len()), (1, 5));

    let wheel = read(WHEEL);
    let run = report(&wheel[..memchr::memmem::find(&wheel, b"scale.co").unwrap() + 100]);
    assert_one_error(&run, "the zip directory is missing");
    assert_eq!(paths(&run).len(), 6);

    let archive = tar(&[("a", &read(CUBIN)), ("b", &[7; 4000])]);
    let run = report(&archive[..archive.len() - 3000]);
    assert_one_error(&run, "cut short");
    assert_eq!(paths(&run), ["a"]);
}

#[test]
fn a_zip_member_that_cannot_be_read_is_named() {
    let wheel = read(WHEEL);
    let header = memchr::memmem::find(&wheel, b"demo/libdemo.so").unwrap() - 30;
    let directory = memchr::memmem::rfind(&wheel, b"demo/libdemo.so").unwrap() - 46;
    for (field, byte, words) in [
        (6, 1, "encrypted"),
        (8, 14, "LZMA"),
        (14, 0, "checksum does not match"),
    ] {
        let mut wheel = wheel.clone();
        wheel[header + field] = byte;
        wheel[directory + field + 2] = byte;
        let run = report(&wheel);
        assert!(
            run.stderr.contains("demo/libdemo.so") && run.stderr.contains(words),
            "{}",
            run.stderr
        );
        assert_eq!(paths(&run), ["demo/kernels/scale.co"]);
    }
}

#[test]
fn code_in_other_data_is_found_at_any_alignment_and_across_chunks() {
    let pieces = [
        CUBIN,
        "nvidia/lz4.fatbin",
        "amdhsa/containers/ccob3-zstd.hipfb",
        CODE_OBJECT,
    ]
    .map(read);
    let mut data =
        b"a CCOB by chance, \x7fELF too, and __CLANG_OFFLOAD_BUNDLE__ in a message".to_vec();
    data.resize((1 << 20) - 2, 0xaa);
    data.extend(pieces.join(&b"odd"[..]));
    let run = report(&data);
    assert_eq!(
        (run.status, paths(&run).len()),
        (0, 1 + 6 + 2 + 1),
        "{}",
        run.stderr
    );
    let modules = &run.json()["modules"];
    assert_eq!(
        (&modules[0]["path"][0]["name"], &modules[0]["size"]),
        (&json!("at 0xffffe"), &json!(pieces[0].len()))
    );
    assert_eq!(modules[9]["size"], pieces[3].len());
}

#[test]
fn embedded_spirv_ends_where_the_module_does() {
    // clspv's notes follow the last function, and two of these adjoin.
    let [notes, shader, kernels] = [
        "clspv/mapped",
        "vulkan/three_named_main",
        "opencl/structs.llvm15",
    ]
    .map(|name| read(&format!("spirv/{name}.spv")));
    let run = report(
        &[
            &b"x"[..],
            &notes,
            &shader,
            b"\x03\x02\x23\x07 by chance",
            &kernels,
            b"more data",
        ]
        .concat(),
    );
    let sizes: Vec<_> = run.json()["modules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|module| module["size"].clone())
        .collect();
    assert_eq!(
        (run.status, json!(sizes)),
        (0, json!([notes.len(), shader.len(), kernels.len()])),
        "{}",
        run.stderr
    );
}

#[test]
fn embedded_code_takes_the_name_of_its_symbol() {
    let run = kernscope(["--json", "amdhsa/containers/arrays.so"]);
    let labels: Vec<_> = run.json()["modules"]
        .as_array()
        .unwrap()
        .iter()
        .map(|module| module["label"].clone())
        .collect();
    assert_eq!(labels, ["scale_code", "table+0x3"]);
}

#[test]
fn a_file_whose_code_is_elsewhere_says_where() {
    assert_one_error(
        &kernscope(["amdhsa/containers/libthree-bundles.debug"]),
        "separate debug file",
    );
    assert_one_error(
        &kernscope(["amdhsa/containers/libthin.a"]),
        "thin archive holds only the paths",
    );
    assert_one_error(
        &report(&patched(
            read(LIBRARY),
            b".hipFatBinSegment\0",
            b".rocm_kpack_ref\0\0\0",
        )),
        ".kpack",
    );
}

#[test]
fn a_file_without_code_is_described() {
    let no_bundles = patched(
        read("amdhsa/containers/arrays.so"),
        b"\x02\x01\x01\x40",
        b"\0\0\0\0",
    );
    let no_bundles = patched(no_bundles, b"\x02\x01\x01\x40", b"\0\0\0\0");
    let cases: [(&[u8], &str); 8] = [
        (&no_bundles, "no GPU code: the file is a host library"),
        (
            &read("nvidia/src/tiny.cu"),
            "CUDA or HIP source; compile it",
        ),
        (b"#version 450\r\nvoid main() {}", "GLSL source"),
        (b"\xff\xfeh\0i\0", "the file is text"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\0", "image/png"),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
        ),
        (b"7z\xbc\xaf\x27\x1c", "7z x"),
        (
            &tar(&[("a", b"one"), ("b", b"two")]),
            "no GPU code in any of its 2 files",
        ),
    ];
    for (bytes, words) in cases {
        assert_one_error(&report(bytes), words);
    }

    let run = report(&tar(&[
        ("a", &read(CUBIN)),
        ("data.7z", b"7z\xbc\xaf\x27\x1c"),
    ]));
    run.assert_exits_saying(0, "data.7z");
}

#[test]
fn nesting_and_shared_bytes_cannot_multiply_the_work() {
    let doubling = (0..30).fold(read(CODE_OBJECT), |inner, _| bundle(&inner, 2));
    let run = report(&doubling);
    assert!(
        run.stderr.contains("overlaps") && paths(&run).len() == 1,
        "{}",
        run.stderr
    );
    assert_one_error(
        &report(&(0..40).fold(read(CUBIN), |inner, _| gzip(&inner))),
        "nested containers",
    );
}

#[test]
fn overlapping_false_starts_end_the_search() {
    // Each module's third instruction steps over the next header, so every walk would reach the end
    // of the file.
    let start = [
        0x0723_0203,
        0x0001_0000,
        0,
        9,
        0,
        0x0002_0011,
        1,
        0x0008_0000_u32,
    ]
    .map(u32::to_le_bytes);
    assert_one_error(
        &report(&[&[1], &start.as_flattened().repeat(100_000)[..]].concat()),
        "false starts",
    );
}
