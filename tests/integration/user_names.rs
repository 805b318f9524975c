//! Names for the bytes of binaries that have none, from the user's declarations.

use kernscope::answers::layout::ByteMap;
use kernscope::answers::user_names::Namer;
use kernscope::format::declarations::{Abi, SourceText};

use crate::support::{Run, corpus, detail, kernscope, read, temporary_file};

const CUBIN: &str = "layouts/apply.cubin";
const SHADER: &str = "declarations/scene-stripped.spv";
const PARAMS: &str = "struct Params { int m, n; char mode; double alpha; float3 dir; \
                      const float *bias; short flags; float4 tint; };";

fn layout(file: &str, filter: &str, text: impl AsRef<[u8]>, more: &[&str]) -> Run {
    let names = temporary_file(text);
    let names = names.path().to_str().unwrap();
    kernscope(
        [
            &[
                "--layout", "--code", file, "--filter", filter, "--names", names,
            ],
            more,
        ]
        .concat(),
    )
}

/// The row of the member with this name, with single spaces.
#[track_caller]
fn row(run: &Run, name: &str) -> String {
    let rows = run
        .stdout
        .lines()
        .map(|line| line.split_whitespace().collect::<Vec<_>>());
    let mut rows = rows.filter(|words| words.first().is_some_and(|word| word.starts_with("0x")));
    let found = rows.find(|words| words.iter().take(4).any(|word| *word == name));
    found
        .unwrap_or_else(|| panic!("no {name} in {}{}", run.stdout, run.stderr))
        .join(" ")
}

#[test]
fn a_kernels_source_names_its_arguments_and_their_members() {
    let run = layout(CUBIN, "apply", read("layouts/src/apply.cu"), &[]);
    assert!(row(&run, "p").contains("80 p Params"));
    assert!(row(&run, "p").ends_with("from your text"));
    assert!(row(&run, "alpha").starts_with("0x20 "));
    assert!(row(&run, "alpha").ends_with("double read"));
    run.assert_prints(&[
        "from the signature of apply",
        "confirms only their total size",
    ]);
}

#[test]
fn the_names_can_be_looked_up_in_the_arguments_and_in_their_bank() {
    let text = String::from_utf8(read("layouts/src/apply.cu")).unwrap();
    let declarations = SourceText {
        text,
        abi: Abi::SystemV,
    }
    .read()
    .unwrap();
    let mut details = (0..3).map(|kernel| detail(&corpus(CUBIN), kernel));
    let apply = details
        .find(|detail| detail.kernel.as_ref().unwrap().name == "apply")
        .unwrap();
    let kernel = Namer::new(&declarations, None)
        .named_detail(&apply)
        .kernel
        .unwrap();
    assert_eq!(
        ByteMap::of_arguments(&kernel)
            .look_up("p.dir.y")
            .unwrap()
            .offset,
        44
    );
    let base = kernel.payload.as_ref().unwrap().base.unwrap();
    let bank = kernel
        .constant_buffers
        .iter()
        .find(|bank| bank.slot == Some(0))
        .unwrap();
    assert_eq!(
        ByteMap::of_buffer(bank).look_up("p.alpha").unwrap().offset,
        base + 32
    );
}

#[test]
fn a_struct_names_one_argument_or_all() {
    let one = layout(CUBIN, "apply", PARAMS, &[]);
    assert!(row(&one, "tint").starts_with("0x50 "));
    let all = layout(
        CUBIN,
        "apply",
        format!("{PARAMS} struct Args {{ int count; Params p; float *out; char tag; }};"),
        &[],
    );
    assert!(row(&all, "tag").starts_with("0x68 "));
    all.assert_prints(&["from Args"]);
}

#[test]
fn what_does_not_fit_names_nothing_and_says_why() {
    let cases = [
        (
            "void apply(int count, float *out);".to_owned(),
            "it has 2 parameters, and the kernel 4",
        ),
        (
            "struct Params { int m; }; void apply(int count, Params p, float *out, char tag);"
                .into(),
            "for p, the GPU has 80 bytes and the text 4",
        ),
        (
            "struct Params { double m[10]; };".into(),
            "an alignment of 8 would not put it at offset 16",
        ),
        (
            "struct Params { int m; };".into(),
            "no struct has its 80 bytes",
        ),
        (
            "struct Params { Matrix m; };".into(),
            "line 1: the type Matrix is not known",
        ),
        (
            format!("{PARAMS} struct Other {{ float4 rows[5]; }};"),
            "Params and Other fit alike",
        ),
    ];
    for (text, reason) in cases {
        let run = layout(CUBIN, "apply", text, &[]);
        run.assert_prints(&["Your text names nothing here.", reason]);
        assert!(!run.stdout.contains("from your text"), "{}", run.stdout);
    }
    let chosen = layout(
        CUBIN,
        "apply",
        format!("{PARAMS} struct Other {{ float4 rows[5]; }};"),
        &["--struct", "Other"],
    );
    assert!(row(&chosen, "rows").starts_with("0x10 "));
}

#[test]
fn a_parameter_of_unknown_type_gets_only_its_name() {
    let run = layout(
        CUBIN,
        "apply",
        "__global__ void apply(int count, Params p, float *out, char tag)",
        &[],
    );
    assert!(row(&run, "p").contains("80 p "));
    run.assert_prints(&["For p, add the definition of Params"]);
}

#[test]
fn a_header_names_a_stripped_shaders_blocks() {
    let run = layout(SHADER, "", read("declarations/scene.h"), &[]);
    assert!(row(&run, "exposure").starts_with("0x4c 4 exposure float read"));
    assert!(row(&run, "range").starts_with("0x5c "));
    assert!(row(&run, "frame").contains("never read"));
    assert!(row(&run, "age").starts_with("0x18 "));
    assert!(row(&run, "seconds").starts_with("0x10 "));
    let moved = String::from_utf8(read("declarations/scene.h"))
        .unwrap()
        .replace("vec<3, float>", "vec2");
    assert!(!layout(SHADER, "", moved, &[]).stdout.contains("exposure"));
}

#[test]
fn what_the_file_records_stays() {
    let named = "../../www/samples/hip-kernels-gfx90a.hsaco";
    let run = layout(
        named,
        "saxpy",
        "void saxpy(int p, float q, const float *r, float *s);",
        &[],
    );
    assert_eq!(
        run.stdout,
        kernscope(["--layout", "--code", named, "--filter", "saxpy"]).stdout
    );
}

#[test]
fn a_file_of_names_that_cannot_be_used_stops_the_command() {
    layout(CUBIN, "apply", "struct Params {", &[])
        .assert_exits_saying(1, "line 1: a { lacks its }");
    layout(CUBIN, "apply", PARAMS, &["--struct", "Parms"])
        .assert_exits_saying(2, "the nearest: Params");
    kernscope([CUBIN, "--names", "declarations/scene.h"]).assert_exits_saying(2, "add --layout");
}

#[test]
fn a_stage_may_declare_only_the_start_of_the_struct() {
    let header = String::from_utf8(read("declarations/scene.h")).unwrap();
    let longer = header.replace("int32_t frame;", "int32_t frame; float more[8];");
    let run = layout(SHADER, "", longer, &[]);
    assert!(row(&run, "frame").starts_with("0x70 "));
    run.assert_prints(&["whose start has these offsets"]);
}

#[test]
fn a_dumps_values_have_the_users_names_and_types() {
    let mut bytes = vec![0; 105];
    bytes[32..40].copy_from_slice(&2.5_f64.to_le_bytes());
    let dump = temporary_file(bytes);
    let dump = dump.path().to_str().unwrap();
    let json = kernscope([
        "values",
        "--json",
        CUBIN,
        "apply",
        dump,
        "--names",
        "layouts/src/apply.cu",
    ])
    .json();
    let values = json["values"].as_array().unwrap();
    let alpha = values
        .iter()
        .find(|value| value["name"] == "p.alpha")
        .unwrap();
    assert_eq!(alpha["value"], "2.5");
    assert!(json["notes"].to_string().contains("The names are yours"));
}

#[test]
fn a_template_is_laid_out_with_the_arguments_in_the_mangled_name() {
    let source = read("declarations/src/gather.hip");
    let run = layout("declarations/gather-gfx90a.hsaco", "", source, &[]);
    // `View<float, 3>` comes first, and then `View<short, 2>`.
    let rows = run.stdout.lines().filter(|line| line.contains(" strides "));
    let places: Vec<_> = rows
        .map(|line| line.split_whitespace().take(2).collect::<Vec<_>>())
        .collect();
    assert_eq!(places, [["0x14", "12"], ["0x10", "8"]]);
    assert!(row(&run, "data").contains("float *"));
    assert!(row(&run, "scale").contains("float"));
    assert!(
        row(&run, "gain").starts_with("0x"),
        "a __constant__ variable gets its members"
    );
}

#[test]
fn a_signature_takes_the_place_of_the_numbers_that_ptx_has_for_names() {
    let ptx = ".version 7.0\n.target sm_80\n.address_size 64\n\
        .visible .entry fill(.param .u64 fill_param_0, .param .f32 fill_param_1, .param .u32 n)\n\
        { .reg .u64 %rd<2>; .reg .f32 %f<2>;\n\
        ld.param.u64 %rd1, [fill_param_0]; st.global.f32 [%rd1], %f1; ret; }";
    let ptx = temporary_file(ptx);
    let signature = "void fill(float *out, float level, int count);";
    let run = layout(ptx.path().to_str().unwrap(), "fill", signature, &[]);
    assert!(row(&run, "out").starts_with("0x00 8 out float * read"));
    assert!(row(&run, "level").starts_with("0x08 4 level float never read"));
    assert!(row(&run, "n").starts_with("0x0c 4 n "));
}

#[test]
fn a_struct_that_does_not_fit_names_the_macro_that_may_be_why() {
    let text = PARAMS.replace("float4 tint;", "\n#if HAS_TINT\nfloat4 tint;\n#endif\n");
    layout(CUBIN, "apply", text, &[]).assert_prints(&["names nothing", "HAS_TINT is not defined"]);
}

#[test]
fn the_cells_of_a_base_and_an_anonymous_union_are_named_as_in_the_source() {
    let blend = detail(&corpus("dumps/launch/blend.hsaco"), 0);
    let map = ByteMap::of_arguments(&blend.kernel.unwrap());
    let cell = map.cells.iter().find(|cell| cell.offset == 0x28);
    assert_eq!(cell.unwrap().label, "p.id");
    assert!(map.cells.iter().any(|cell| cell.label == "p.code"));
}
