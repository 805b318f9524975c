//! The struct check with declarations as text.

use crate::compilers::succeeds;
use crate::support::{Run, corpus, folder, kernscope, read, temporary_file, utf16};

use kernscope::format::declarations::{Abi, SourceText};

const HIP_SAMPLE: &str = "../../www/samples/hip-kernels-gfx90a.hsaco";
const SHADER_SAMPLE: &str = "../../www/samples/layouts.spv";
const SUN: &str = "layouts/sun.spv";
const RIGHT_SUN: &str =
    "struct Sun {\n  float direction[3], pad; // é\n  float color[3], intensity;\n};\n";

fn check(file: &str, name: &str, text: impl AsRef<[u8]>, more: &[&str]) -> Run {
    let host = temporary_file(text);
    kernscope(
        [
            &["check-struct", file, name, host.path().to_str().unwrap()],
            more,
        ]
        .concat(),
    )
}

/// The size and alignment of the last definition, or why it has none.
fn measure(text: &str, abi: Abi) -> Result<(u64, u64), String> {
    let source = SourceText {
        text: text.into(),
        abi,
    };
    let found = source
        .read()
        .and_then(|read| read.definitions.last().unwrap().laid_out());
    let found = found.map_err(|error| error.to_string())?;
    Ok((found.member.size.unwrap(), found.align))
}

#[test]
fn a_source_and_its_object_file_get_the_same_answer() {
    let cases = [
        (SUN, "sun", "layouts/src/sun1.cpp", "layouts/sun1.o"),
        (
            HIP_SAMPLE,
            "sim::step",
            "layouts/src/body_ok.cpp",
            "layouts/body_ok.o",
        ),
        (
            HIP_SAMPLE,
            "sim::step",
            "layouts/src/body_float.cpp",
            "layouts/body_float.o",
        ),
        (
            HIP_SAMPLE,
            "sim::step",
            "layouts/src/body_dims.cpp",
            "layouts/body_dims.o",
        ),
        (
            SHADER_SAMPLE,
            "u140",
            "layouts/src/many140.cpp",
            "layouts/many140.o",
        ),
        (
            SHADER_SAMPLE,
            "u140",
            "layouts/src/right140.cpp",
            "layouts/right140.o",
        ),
        (
            "layouts/fade.spv",
            "p",
            "layouts/src/fade-host.c",
            "layouts/fade-host.o",
        ),
        (
            "layouts/apply.cubin",
            "apply",
            "layouts/src/apply-swapped.cpp",
            "layouts/apply-swapped.o",
        ),
        (
            HIP_SAMPLE,
            "saxpy",
            "host/src/launch.cpp",
            "host/launch-clang.o",
        ),
        (
            SHADER_SAMPLE,
            "u140",
            "host/src/blocks.c",
            "host/blocks-gcc",
        ),
        (
            SHADER_SAMPLE,
            "tight",
            "host/src/blocks.c",
            "host/blocks-gcc",
        ),
    ];
    for (file, name, source, object) in cases {
        let [of_text, of_dwarf] = [source, object].map(|host| {
            let run = kernscope(["check-struct", "--json", file, name, host]);
            // A compiler has its own spellings.
            let text = run.stdout.replace("short int", "short");
            let mut json: serde_json::Value = serde_json::from_str(&text).unwrap();
            let comparison = &mut json["comparisons"][0];
            comparison["notes"].take();
            for row in comparison["rows"].as_array_mut().unwrap() {
                row["host"]
                    .get_mut("type_name")
                    .map(serde_json::Value::take);
            }
            (run.status, json)
        });
        assert_eq!(of_text, of_dwarf, "{source}");
    }
    let guess = kernscope([
        "check-struct",
        HIP_SAMPLE,
        "saxpy",
        "layouts/src/unrelated.cpp",
    ]);
    guess.assert_exits_saying(2, "name your struct with --struct");
}

#[test]
fn the_structs_that_kernscope_writes_match_their_own_layouts() {
    for (file, name) in [(SHADER_SAMPLE, "u140"), (HIP_SAMPLE, "saxpy"), (SUN, "sun")] {
        let header = kernscope(["struct", file, name]).stdout;
        for abi in ["sysv", "msvc"] {
            let run = check(file, name, &header, &["--json", "--abi", abi]);
            assert_eq!(run.json()["verdict"], "matches", "{}", run.stdout);
            assert!(!run.stdout.contains("assumes"), "{}", run.stdout);
        }
    }
}

#[test]
fn the_abi_decides() {
    let text = "struct SaxpyArgs { long n; float a; const float *x; float *y; };";
    assert_eq!(check(HIP_SAMPLE, "saxpy", text, &[]).status, 3);
    check(HIP_SAMPLE, "saxpy", text, &["--abi", "MSVC"])
        .assert_prints(&["SaxpyArgs matches", "MSVC (Windows)"]);
    let object = kernscope([
        "check-struct",
        SUN,
        "sun",
        "layouts/sun1.o",
        "--abi",
        "msvc",
    ]);
    object.assert_exits_saying(2, "lays out text");
}

#[test]
fn a_whole_header_is_read_around_what_is_not_known() {
    let shader = "declarations/scene-stripped.spv";
    let header = read("declarations/scene.h");
    check(shader, "0:0", &header, &["--struct", "SceneUniforms"]).assert_prints(&[
        "render::Renderer::SceneUniforms matches",
        "render::Renderer could not be laid out",
    ]);
    let renderer = check(shader, "0:0", &header, &["--struct", "Renderer"]);
    renderer.assert_exits_saying(1, "line 15: the type Application is not known");
}

#[test]
fn a_launcher_s_struct_beside_the_kernel_s_own_signature_gets_the_verdict() {
    let source = |name: &str, members: &str| {
        format!(
            "__global__ void saxpy(int n, float a, const float *x, float *y);
             struct {name} {{ {members} }};"
        )
    };
    let verdict = |name, members| check(HIP_SAMPLE, "saxpy", source(name, members), &[]);
    verdict("Launch", "int n; float a; const float *x; float *y;")
        .assert_prints(&["Launch matches"]);
    let wrong = [
        ("Launch", "int n; double a; const float *x; float *y;"),
        ("SaxpyCall", "long count; float scale; float *in, *out;"),
    ];
    for (name, members) in wrong {
        let run = verdict(name, members);
        assert_eq!(run.status, 3, "{}{}", run.stdout, run.stderr);
        run.assert_prints(&[&format!("{name} does not match")]);
    }
    verdict("Point", "float x, y;").assert_prints(&["saxpy matches"]);
}

#[test]
fn a_signature_is_compared_by_its_types() {
    let signature = |a: &str| {
        format!("void other(int); __global__ void saxpy(int n, {a} a, const float *x, float *y) {{")
    };
    check(HIP_SAMPLE, "saxpy", signature("float"), &[])
        .assert_prints(&["saxpy matches the kernel's arguments"]);
    assert_eq!(
        check(HIP_SAMPLE, "saxpy", signature("double"), &[]).status,
        3
    );
}

#[test]
fn text_is_read_however_it_was_saved() {
    let forms = [
        utf16(RIGHT_SUN),
        format!("\u{feff}{}", RIGHT_SUN.replace('\n', "\r\n")).into_bytes(),
        RIGHT_SUN.replace('\n', "\r").into_bytes(),
        RIGHT_SUN.replace(' ', "\u{a0}").into_bytes(),
        format!("```cpp\n{RIGHT_SUN}```\n").into_bytes(),
        RIGHT_SUN.chars().map(|letter| letter as u8).collect(),
        RIGHT_SUN.trim_end_matches([';', '\n']).into(),
    ];
    for form in forms {
        check(SUN, "sun", form, &[]).assert_prints(&["Sun matches sun."]);
    }
}

#[test]
fn what_could_change_the_layout_is_asked_for_with_its_line() {
    let cases = [
        (
            "struct Sun {\n Vec3 direction, color; float intensity; };",
            "line 2: the type Vec3 is not known",
        ),
        ("struct Sun { vec3 direction; };", "add using namespace glm"),
        (
            "struct Sun {\n\n float color[COUNT]; };",
            "line 3: the value of COUNT is not known",
        ),
        (
            "struct ALIGN(16) Sun { float color; };",
            "ALIGN seems to be a macro",
        ),
        ("struct Sun { ALIGN16 float color; };", "ALIGN16"),
        (
            "struct Sun { float color; MORE_MEMBERS(3) };",
            "MORE_MEMBERS seems to be a macro",
        ),
        (
            "struct Sun { float color; } PACKED;",
            "PACKED seems to be a macro",
        ),
        (
            "PACK_BEGIN;\nstruct A { int a; };\nstruct Sun { float color; };",
            "line 1: PACK_BEGIN",
        ),
        (
            "struct Sun { float color;\n#include \"more.h\"\n};",
            "line 2: this #include may add members",
        ),
        ("struct Sun { virtual void f(); float color; };", "virtual"),
        (
            "struct Sun { double4 color; };",
            "CUDA aligns double4 to 16, and HIP to 32",
        ),
        (
            "struct Sun {\n float color\n float intensity; };",
            "line 2: expected ; after “color”",
        ),
        ("\nstruct Sun { float color;", "line 2: a { lacks its }"),
        (
            "#if 1\nstruct Sun { float color; };",
            "line 1: this #if lacks its #endif",
        ),
        (
            "struct Sun {\n COMMON\n void f();\n float color; };",
            "line 2: COMMON seems",
        ),
        ("float color;", "defines no struct"),
        ("", "defines no struct"),
    ];
    for (text, words) in cases {
        check(SUN, "sun", text, &[]).assert_exits_saying(1, words);
    }
}

#[test]
fn a_condition_on_an_unknown_macro_is_named_in_the_headline() {
    let text = format!(
        "#ifndef SUN_H\n#define SUN_H\n#ifdef WIDE\n#define float double\n#endif\n{RIGHT_SUN}#endif"
    );
    check(SUN, "sun", &text, &[])
        .assert_prints(&["Sun matches sun. This assumes that WIDE is not defined.\n"]);
    assert_eq!(
        check(SUN, "sun", format!("#define WIDE\n{text}"), &[]).status,
        3
    );
}

/// As clang lays them out with each library's own headers.
#[test]
fn the_libraries_vectors_have_their_sizes_and_alignments() {
    let aligned_glm = "#define GLM_FORCE_DEFAULT_ALIGNED_GENTYPES\n";
    let cases = [
        ("", "float3", Abi::SystemV, (12, 4)),
        ("", "float4", Abi::SystemV, (16, 16)),
        ("", "long2", Abi::Msvc, (8, 8)),
        (
            "#include <cuda_runtime.h>\n",
            "double4",
            Abi::SystemV,
            (32, 16),
        ),
        (
            "#include <hip/hip_runtime.h>\n",
            "double4",
            Abi::SystemV,
            (32, 32),
        ),
        ("", "cl_float3", Abi::SystemV, (16, 16)),
        ("__kernel void k(int a);", "float3", Abi::SystemV, (16, 16)),
        ("", "glm::mat3", Abi::SystemV, (36, 4)),
        (
            "",
            "glm::mat<3, 3, float, glm::aligned_highp>",
            Abi::SystemV,
            (48, 16),
        ),
        (aligned_glm, "glm::vec3", Abi::SystemV, (12, 4)),
        (aligned_glm, "glm::vec3", Abi::Msvc, (16, 16)),
        ("", "DirectX::XMFLOAT4X3", Abi::Msvc, (48, 4)),
        ("", "XMFLOAT3A", Abi::Msvc, (16, 16)),
        ("", "XMMATRIX", Abi::Msvc, (64, 16)),
    ];
    for (before, type_name, abi, expected) in cases {
        let text = format!("{before}struct One {{ {type_name} only; }};");
        assert_eq!(measure(&text, abi), Ok(expected), "{text}");
    }
}

#[test]
fn the_compiler_agrees_on_the_forms_of_a_header() {
    let cases = [
        "typedef struct Node { struct Node *next; char tag[sizeof(long) * 2 + 1]; } Last;",
        "struct Later; typedef Later Alias; struct Later { double d; }; struct Last { char c; Alias a; };",
        "namespace a::b { using index = long; } namespace c = a::b; struct Last { char x; c::index i; };",
        "struct Base { using index = short; enum { N = 3 }; index i; }; struct Last : Base { index j[N]; };",
        "#define FIELD(T, n) T n##_x, n##_y;\nstruct Last { FIELD(char, a) FIELD(double, b) };",
        "template <class T> struct Node { Node<T> *left, *right; T key; }; struct Last { Node<char> n; };",
        "enum Big { HUGE_ONE = 1ull << 40 }; struct Last { char c; Big b; float (*rows)[4]; };",
        "template <class T, int N> struct alignas(sizeof(T) * N) V { T v[N]; }; struct Last { char c; V<V<float, 2>, 4> v; };",
        "struct Last { int a = (1 < 2), b{3}; Last() : a(1), b{2} {} operator int() const { return a; } char c; };",
        "_Pragma(\"pack(push, 2)\") struct Last { char c; double d; }; _Pragma(\"pack(pop)\")",
        "#if defined(A) || 2 > 3\nstruct Last { int a; };\n#elif 1\nstruct Last { short a[3]; };\n#endif",
    ];
    let mut source = String::new();
    for (index, text) in cases.iter().enumerate() {
        let (size, align) =
            measure(text, Abi::SystemV).unwrap_or_else(|error| panic!("{text}: {error}"));
        let assertion =
            format!("static_assert(sizeof(Last) == {size} && alignof(Last) == {align});");
        source += &format!("namespace case{index} {{\n{text}\n{assertion}\n}}\n");
    }
    let folder = folder(&[("all.cpp", source.into_bytes())]);
    succeeds(folder.path(), "c++ -std=c++17 -fsyntax-only all.cpp");
}

#[test]
fn text_that_would_take_without_end_is_refused() {
    let doubling = |line: fn(usize, usize) -> String| {
        (1..60)
            .map(|level| line(level, level - 1))
            .collect::<String>()
    };
    let cases = [
        doubling(|own, last| format!("#define M{own} M{last} M{last}\n")) + "M59",
        format!(
            "struct S0 {{ char c; }}; {}",
            doubling(|own, last| format!("struct S{own} {{ S{last} a, b; }};"))
        ),
        format!(
            "template <class T> struct P {{ T a, b; }}; struct S {{ {}char{} p; }};",
            "P<".repeat(25),
            ">".repeat(25)
        ),
        format!(
            "struct S {{ char c[{}1{}]; }};",
            "(".repeat(50_000),
            ")".repeat(50_000)
        ),
        format!("struct S {{ int a = {}; }};", "b < ".repeat(50_000)),
        "struct S { char c[1 << 30][1 << 30]; };".into(),
        " ".repeat(3 << 20),
    ];
    for text in cases {
        let error = measure(&text, Abi::SystemV).unwrap_err();
        assert!(error.contains("past the limit"), "{error}");
    }
    let binary = corpus(SUN);
    kernscope(["check-struct", SUN, "sun", binary.to_str().unwrap()])
        .assert_exits_saying(1, "not text");
}

#[test]
fn a_macro_that_hides_a_member_or_every_struct_is_named() {
    let without_member = RIGHT_SUN.replace(", intensity;", ";\n#if LIT\nfloat intensity;\n#endif");
    let run = check(SUN, "sun", without_member, &[]);
    assert_eq!(run.status, 3);
    run.assert_prints(&["This assumes that LIT is not defined."]);
    check(
        SUN,
        "sun",
        format!("#ifdef DECLARE\n{RIGHT_SUN}#endif"),
        &[],
    )
    .assert_exits_saying(1, "lacks the macros that it tests: DECLARE");
}

#[test]
fn a_templates_instances_are_checked_as_one_only_if_their_layouts_agree() {
    let ptx_of = |instances: [(&str, &str); 2]| {
        let entry = |(name, kind): (&str, &str)| {
            format!(".visible .entry {name}(.param .{kind} {name}_param_0) {{ ret; }}\n")
        };
        let head = ".version 7.0\n.target sm_80\n.address_size 64\n";
        temporary_file(head.to_owned() + &instances.map(entry).concat())
    };
    let check_fill = |ptx: tempfile::NamedTempFile| {
        check(
            ptx.path().to_str().unwrap(),
            "fill",
            "void fill(int n);",
            &[],
        )
    };
    let alike = ptx_of([("_Z4fillILi1EEvi", "u32"), ("_Z4fillILi2EEvi", "u32")]);
    let run = check_fill(alike);
    run.assert_exits_saying(0, "2 kernels have this name and the same layout");
    run.assert_prints(&["fill matches"]);
    let unlike = ptx_of([("_Z4fillIiEvT_", "u32"), ("_Z4fillIdEvT_", "f64")]);
    check_fill(unlike).assert_exits_saying(2, "stands for 2 layouts");
}

#[test]
fn a_struct_that_is_longer_than_a_stages_block_may_be_shared() {
    let longer = RIGHT_SUN.replace("intensity;", "intensity, haze;");
    check(SUN, "sun", longer, &[])
        .assert_prints(&["nothing for haze", "only the start of a block"]);
}

#[test]
fn a_kernel_with_a_short_name_is_checked_against_its_own_signature() {
    let ptx = ".version 7.0\n.target sm_80\n.visible .entry k(.param .u32 k_param_0) { ret; }";
    let ptx = temporary_file(ptx);
    let text = "struct Other { int count; }; void k(int n);";
    check(ptx.path().to_str().unwrap(), "k", text, &[]).assert_prints(&["k matches"]);
}

#[test]
fn a_kernels_own_source_agrees_though_its_instances_leave_the_parameters_unnamed() {
    for kernel in ["tensor::gather<float, 3>", "tensor::gather<short, 2>"] {
        let source = read("declarations/src/gather.hip");
        let run = check("declarations/gather-gfx90a.hsaco", kernel, source, &[]);
        assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
    }
}
