//! Host structs. Those that `struct` writes are compiled; those that `check-struct` compares come
//! from the DWARF of host programs.

use kernscope::answers::block::Block;
use kernscope::export::host::Language;
use kernscope::model::{Buffer, Dimension, Member, Scalar, ScalarKind};

use crate::compilers::{assert_compiles, succeeds};
use crate::support::{Run, corpus, kernscope, read};

const LAYOUTS: &str = "spirv/vulkan/layouts.spv";
const PARAMS: &str = "nvidia/params-sm_90-cuda132.cubin";
const KERNELS: &str = "amdhsa/debug/kernels-dwarf5-gfx90a.hsaco";

fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

fn check(file: &str, name: &str, host: &str, more: &[&str]) -> Run {
    kernscope([&["check-struct", file, name, &format!("host/{host}")], more].concat())
}

#[test]
fn every_layout_of_the_corpus_compiles_in_every_language() {
    let source = |language: Language| {
        let text = kernscope(["struct", "--lang", language.word(), "."]).stdout;
        assert!(text.matches("assert").count() > 4000 && !text.contains("Left out"));
        text
    };
    assert_compiles(source, "--crate-type bin");
}

#[test]
fn a_std140_block_has_the_offsets_and_strides_of_the_specification() {
    let offsets = [
        ("b", 16),
        ("c", 28),
        ("d[1]", 48),
        ("e[2].value[1]", 116),
        ("many[1].cone", 224),
        ("g[1][2]", 320),
    ];
    let asserts = offsets.map(|(path, offset)| {
        format!("static_assert(offsetof(u140_buffer, {path}) == {offset}, \"\");\n")
    });
    let folder = tempfile::tempdir().unwrap();
    let run = kernscope(["struct", "--lang", "c", LAYOUTS, "u140"]);
    assert!(!run.stdout.contains("s430"));
    std::fs::write(
        folder.path().join("block.c"),
        run.stdout + &asserts.concat(),
    )
    .unwrap();
    succeeds(folder.path(), "cc -fsyntax-only block.c");
}

#[test]
fn targets_share_a_layout_and_the_launch_size_is_exact() {
    for name in [
        "scale",
        "_Z5scalePfjs",
        "scale(float *, unsigned int, short)",
    ] {
        let text = kernscope(["struct", "nvidia/plain.fatbin", name]).stdout;
        // The second is the PTX's, which has names of its own.
        assert_eq!(text.matches("typedef").count(), 2);
        assert_has(
            &text,
            &[
                "For sm_75, sm_90a, sm_100f and sm_120.",
                "sizeof(scale_args) == 16",
                "scale_args_SIZE = 14",
            ],
        );
    }
    assert_has(
        &kernscope(["struct", KERNELS, "saxpy"]).stdout,
        &["saxpy_args_DECLARED_SIZE = 24", "hidden_block_count_x;"],
    );
}

#[test]
fn each_vendors_own_ways_are_kept() {
    assert_has(
        &kernscope(["struct", KERNELS, "sim::step"]).stdout,
        &["bias_SHIFT = 4", "bias_BITS = 12", "links[2][3]"],
    );
    assert_has(
        &kernscope(["struct", KERNELS, "shapes"]).stdout,
        &["typedef union"],
    );
    let amdil = kernscope(["struct", "amdil/filters-cypress.il", "convolve"]).stdout;
    assert_has(
        &amdil,
        &["uint32_t tint[4];", "uint32_t pixels;", "origin_or_gain"],
    );
    assert_has(
        &kernscope(["struct", "spirv/opencl/structs.llvm15.spv"]).stdout,
        &["The driver places them", "typedef struct"],
    );
    assert_has(
        &kernscope(["struct", "spirv/clspv/mapped.spv"]).stdout,
        &["_STRIDE = 4"],
    );
}

#[test]
fn an_unknown_name_gives_the_nearest() {
    let run = kernscope(["struct", PARAMS, "saxpi"]);
    assert_eq!((run.status, &*run.stdout), (2, ""));
    assert_has(&run.stderr, &["the nearest: saxpy"]);
}

const NAMES: [&str; 26] = [
    "", "a", "a", "A", "a_2", "class", "self", "Self", "lambda", "None", "NULL", "linux",
    "uint8_t", "INT8_MAX", "_pad0", "_fields_", "__x", "9", "größe", "*/ x", "one\ntwo", "\"'",
    "end\\", "end??/", "\u{202e}", "ctypes",
];

fn random_member(random: &mut fastrand::Rng, depth: u32) -> Member {
    let mut name = || {
        random
            .choice(NAMES)
            .filter(|_| random.u8(..8) > 0)
            .map(String::from)
    };
    let mut member = Member {
        name: name(),
        type_name: name(),
        offset: random.u64(..12) << random.u8(..4),
        ..Member::default()
    };
    let kind = random.choice(ScalarKind::ALL).copied().unwrap();
    let scalar = Scalar {
        kind,
        size: 1 << random.u8(..5),
        components: random.u8(1..5),
    };
    member.size = Some(random.u64(..40));
    match random.u8(..6) {
        0 if depth < 2 => {
            member.members = (0..random.u8(1..5))
                .map(|_| random_member(random, depth + 1))
                .collect()
        }
        1 => {
            return Member {
                bit_offset: Some(random.u64(..8)),
                bit_size: Some(random.u64(..40)),
                size: None,
                ..member
            };
        }
        2 => {
            member.scalar = Some(scalar);
            member.matrix_stride = Some(16);
            member.matrix_vectors = Some(3);
        }
        3 => {}
        _ => {
            member.scalar = Some(scalar);
            member.size = Some(u64::from(scalar.size * scalar.components));
        }
    }
    member.element_size = member.size;
    for _ in 0..random.u8(..6).saturating_sub(3) {
        member.dimensions.push(Dimension {
            length: random.u64(..5).checked_sub(1),
            stride: random.u64(..6) * 8,
        });
    }
    member
}

#[test]
fn any_names_and_any_overlaps_compile() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut buffer = || Buffer {
        name: random.choice(NAMES).map(Into::into),
        size: [None, Some(7), Some(64), Some(u64::MAX)][random.usize(..4)],
        members: (0..random.u8(..7))
            .map(|_| random_member(&mut random, 0))
            .collect(),
        ..Buffer::default()
    };
    let blocks: Vec<_> = (0..600).map(|_| Block::of_buffer(&buffer())).collect();
    assert_compiles(
        |language| language.snippet(&blocks),
        "--crate-type lib --edition 2024",
    );
}

#[test]
fn the_likely_struct_is_found_and_matches() {
    let cases = [
        (LAYOUTS, "u140", "blocks-gcc", "Std140 matches u140"),
        (LAYOUTS, "1:0", "blocks-gcc", "Scalar matches tight"),
        (
            LAYOUTS,
            "u140",
            "launch-rustc.o",
            "launch::Light matches one",
        ),
        (
            KERNELS,
            "saxpy",
            "launch-clang.o",
            "SaxpyArgs matches the kernel's arguments",
        ),
        (
            PARAMS,
            "saxpy",
            "launch-clang.o",
            "only offsets and sizes are compared",
        ),
        (
            PARAMS,
            "padded",
            "launch-clang.o",
            "Launch with exactly 33 bytes",
        ),
        (
            PARAMS,
            "padded",
            "launch-rustc.o",
            "launch::PaddedArgs matches the kernel's arguments",
        ),
        (
            KERNELS,
            "shapes",
            "launch-clang.o",
            "app::Derived matches derived",
        ),
    ];
    for (file, name, host, expected) in cases {
        let run = check(file, name, host, &[]);
        assert_has(&run.stdout, &[expected]);
        assert_eq!(run.status, 0, "{}", run.stdout);
    }
}

#[test]
fn a_mismatch_names_the_first_member_and_the_rule() {
    let cases = [
        (
            LAYOUTS,
            "u140",
            "blocks-gcc",
            "Scalar",
            ["b is at 16 on the GPU and at 4 on the host", "Put 12 bytes"],
        ),
        (
            LAYOUTS,
            "u140",
            "blocks-gcc",
            "TightArray",
            ["d has a stride of 16 on the GPU and 8 on", "std140"],
        ),
        (
            LAYOUTS,
            "u140",
            "blocks-gcc",
            "ShortBool",
            ["h takes 4 bytes on the GPU and 1 on", "same width"],
        ),
        (
            LAYOUTS,
            "u140",
            "blocks-gcc",
            "WrongKind",
            ["a is float on the GPU and int on", "32-bit float"],
        ),
        (
            KERNELS,
            "saxpy",
            "launch-clang.o",
            "OldArgs",
            ["the host has nothing for y, at 16", "Add the member"],
        ),
        (
            KERNELS,
            "saxpy",
            "launch-clang.o",
            "Swapped",
            ["n is at 0 on the GPU and at 4 on", "it follows a"],
        ),
        (
            KERNELS,
            "saxpy",
            "launch-rustc.o",
            "Reordered",
            ["n is at 0 on the GPU", "#[repr(C)]"],
        ),
        (
            KERNELS,
            "step",
            "launch-clang.o",
            "Flags",
            ["mode takes 3 bits from bit 0 on the GPU and 4", "masks"],
        ),
        (
            PARAMS,
            "by_value",
            "launch-clang.o",
            "Mixed",
            ["takes 24 bytes on the GPU and 20 on", "aligned to 8"],
        ),
    ];
    for (file, name, host, host_struct, expected) in cases {
        let run = check(file, name, host, &["--struct", host_struct]);
        assert_has(&run.stdout, &expected);
        assert_eq!(run.status, 3);
    }
}

#[test]
fn a_written_struct_passes_the_check() {
    let folder = tempfile::tempdir().unwrap();
    let object = folder.path().join("own.o");
    for (file, name, own) in [
        ("intel/structs.bmg.26.zebin", "whole", "whole_args"),
        (LAYOUTS, "s430", "s430_buffer"),
        (KERNELS, "step", "step_args"),
    ] {
        std::fs::write(
            folder.path().join("own.c"),
            kernscope(["struct", file, name]).stdout,
        )
        .unwrap();
        succeeds(
            folder.path(),
            "cc -g -fno-eliminate-unused-debug-types -c own.c",
        );
        let run = kernscope(["check-struct", file, name, object.to_str().unwrap()]);
        assert_has(&run.stdout, &[own]);
        assert_eq!(run.status, 0, "{}", run.stdout);
    }
}

#[test]
fn a_host_file_or_name_that_cannot_serve_says_what_to_do() {
    let cases = [
        ("u140", "../nvidia/host.o", &[][..], 1, "built with -g"),
        ("u140", "../nvidia/windows.dll", &[], 1, "ELF object"),
        ("u140", "../nvidia/libmixed.a", &[], 1, "ar x"),
        (
            "u140",
            "blocks-gcc",
            &["--struct", "Std14"],
            2,
            "the nearest: Std140",
        ),
        (
            "u140",
            "blocks-gcc",
            &["--part", "on"],
            2,
            "the nearest: one",
        ),
        ("main", "blocks-gcc", &[], 2, "s430, tight and u140"),
    ];
    for (name, host, more, status, expected) in cases {
        let run = check(LAYOUTS, name, host, more);
        assert_has(&run.stderr, &[expected]);
        assert_eq!(run.status, status);
    }
}

#[test]
fn damaged_host_dwarf_gives_an_answer_or_an_error() {
    let mut random = fastrand::Rng::with_seed(4);
    let file = tempfile::NamedTempFile::new().unwrap();
    for _ in 0..40 {
        let mut bytes = read("host/launch-clang.o");
        for _ in 0..4 {
            bytes[random.usize(64..1200)] = random.u8(..);
        }
        std::fs::write(&file, bytes).unwrap();
        let run = kernscope([
            "check-struct".as_ref(),
            &*corpus(KERNELS),
            "saxpy".as_ref(),
            file.path(),
        ]);
        assert!(
            matches!(
                (run.status, run.stderr.is_empty()),
                (0 | 3, true) | (1, false)
            ),
            "{}",
            run.stderr
        );
    }
}
