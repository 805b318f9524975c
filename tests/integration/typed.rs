//! Typed values are read as meant, or refused with the cause.

use fastrand::Rng;
use kernscope::answers::occupancy::{BlockSize, Demand};
use kernscope::answers::predict::amdil::{List, Request};
use kernscope::answers::predict::intel::form::{self, Class, Row};
use kernscope::answers::row;
use kernscope::bytes::Result;
use kernscope::model::{Arg, Format, Kernel, Module, Resources};
use kernscope::text::grouped;
use kernscope::text::typed::{self, NumberFault};

use crate::support::{kernscope, temporary_file};

/// Built for gfx90a:xnack- and gfx1100, with `fill`, `scale<float>` and `scale<double>`.
const LIBRARY: &str = "amdhsa/containers/libthree-bundles.so";
const SPIRV: &str = "intel/predict-mixed.spv";

#[test]
fn numbers_are_read_as_people_write_them() {
    for text in [
        "1536",
        "1,536",
        "1 536",
        "1\u{202f}536",
        "1_536",
        "1'536",
        "+1536",
        "0x600",
        "0X600;",
        "1.5k",
        "1.5 KiB",
        "1.500kB",
        "1536 bytes.",
        "１５３６",
        "“1536”",
        "\u{feff}1536,",
    ] {
        assert_eq!(typed::bytes(text), Ok(1536), "{text}");
    }
    for (text, fault) in [
        ("8,8", NumberFault::Grouping),
        ("1,5k", NumberFault::Grouping),
        ("1536,000,0", NumberFault::Grouping),
        ("40.000", NumberFault::PointAsGroupMark),
        ("1.1k", NumberFault::Fraction),
        ("−4", NumberFault::Negative),
        ("50%", NumberFault::Percent),
        ("18446744073709551616", NumberFault::TooLarge),
        ("18446744073709551615k", NumberFault::TooLarge),
        ("0x+1", NumberFault::NoNumber),
        ("1.2.3.4", NumberFault::NoNumber),
        ("1e3", NumberFault::NoNumber),
        ("k", NumberFault::NoNumber),
        ("", NumberFault::NoNumber),
    ] {
        assert_eq!(typed::bytes(text), Err(fault), "{text}");
    }
    assert_eq!(typed::product_of_bytes("48 * 1024"), Ok(49_152));
}

#[test]
fn every_number_that_is_printed_can_be_typed() {
    let mut random = Rng::with_seed(19);
    for _ in 0..1000 {
        let number = random.u64(..) >> random.u32(..64);
        for text in [grouped(number), format!("{number:#x}")] {
            assert_eq!(typed::bytes(&text), Ok(number), "{text}");
        }
    }
}

#[test]
fn a_block_size_keeps_its_sides() {
    for (text, meant) in [
        ("8,8", "8×8"),
        ("8 8", "8×8"),
        ("８×８", "8×8"),
        ("8 X 8", "8×8"),
        ("dim3(8, 8, 4);", "8×8×4"),
        ("[16, 16, 1]", "16×16×1"),
        ("8,128", "8×128"),
        ("1, 128", "1×128"),
        ("0x10*0x2", "16×2"),
        ("0x100", "256"),
        ("1,024", "1,024"),
        ("1,024x1", "1,024×1"),
        ("256 threads", "256"),
    ] {
        assert_eq!(BlockSize::parse(text).unwrap().to_string(), meant, "{text}");
    }
    for (text, cause) in [
        ("1,128", "write 1128 or 1x128"),
        ("1,024,1", "part of a number"),
        ("8x0x1", "cannot be 0"),
        ("8x", "a side is missing"),
        ("2x2x2x2", "one to three"),
        ("-64", "negative"),
        ("2.5", "not a whole number"),
        ("48kb", "size in bytes"),
        ("many", "not a number"),
    ] {
        let refusal = BlockSize::parse(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
}

fn shape_refusal(required_workgroup_size: Option<[u64; 3]>, text: &str) -> Option<String> {
    let module = Module {
        target: Some("sm_80".into()),
        ..Module::new(Format::Cubin)
    };
    let resources = Resources {
        registers: Some(32),
        ..Resources::default()
    };
    let kernel = Kernel {
        required_workgroup_size,
        resources,
        ..Kernel::default()
    };
    let demand = Demand::of(&module, &row::Row::of(&module, 0, &kernel)).unwrap();
    let required = BlockSize::required_by(&kernel);
    demand.shape_refusal(&BlockSize::parse(text).unwrap(), required.as_ref())
}

#[test]
fn a_block_must_have_the_required_shape() {
    let required = Some([64, 2, 1]);
    for text in ["64x2", "64,2,1", "128"] {
        assert_eq!(shape_refusal(required, text), None, "{text}");
    }
    for text in ["1x128", "2x64", "128x1", "64x1x2"] {
        let refusal = shape_refusal(required, text).unwrap();
        assert!(refusal.contains("requires a block of 64×2"), "{refusal}");
    }
    assert_eq!(shape_refusal(None, "1x1x64"), None);
    assert!(shape_refusal(None, "1x1x128").unwrap().contains("in z"));
}

/// The CSV records of the kernels that pass.
fn matches(input: &str, filter: &str) -> Vec<String> {
    let run = kernscope([input, "--csv", "--filter", filter]);
    assert_ne!(run.status, 2, "{filter}: {}", run.stderr);
    run.stdout.lines().skip(1).map(String::from).collect()
}

#[track_caller]
fn assert_same_kernels(input: &str, pairs: &[(&str, &str)]) {
    let all = matches(input, "");
    for (typed, plain) in pairs {
        let expected = matches(input, plain);
        assert!((1..all.len()).contains(&expected.len()), "{plain}");
        assert_eq!(matches(input, typed), expected, "{typed}");
    }
}

#[test]
fn a_filter_means_the_same_however_it_is_typed() {
    assert_same_kernels(
        "amdhsa",
        &[
            ("occupancy<100%", "occupancy<100"),
            ("Occ% ≤ 62.5 %", "occupancy<=63"),
            ("shared<1.5k", "shared<1536"),
            ("shared > 1 KiB", "shared>1024"),
            ("shared>=1,024, and vgprs>0", "shared>=1024 vgprs>0"),
            ("code>0.3k", "code>307"),
            ("ｖｇｐｒｓ＞８", "vgprs>8"),
            ("vgprs=>8", "vgprs>=8"),
            ("arg-bytes:>64", "arg_bytes>64"),
            ("target:MI355X", "target:gfx950"),
            ("target:“Radeon RX 7900 XTX”", "target:gfx1100"),
            ("target:RX 7900 XTX scale", "target:gfx1100 scale"),
            ("target:gfx1100, MI300X", "target:gfx1100,gfx942"),
            ("target:gfx1100,", "target:gfx1100"),
            ("target!=gfx803", "-target:gfx803"),
            ("target≠gfx90a", "-target:gfx90a"),
            ("−target:gfx803", "-target:gfx803"),
            ("-target!=gfx803", "target:gfx803"),
            ("stage:pixel", "stage:fragment"),
            ("format!=hsaco", "-format:amdhsa"),
            ("is:spills,", "is:spills"),
            ("‘scale’", "scale"),
        ],
    );
    assert_same_kernels(
        "nvidia",
        &[
            ("target:8.6", "target:sm_86"),
            ("target:H100", "target:sm_90"),
            ("target=sm90a", "target=sm_90a"),
        ],
    );
    assert_same_kernels("intel", &[("target:Arc B580", "target:bmg")]);
}

#[test]
fn a_mistaken_term_is_refused_by_every_output_before_it_writes() {
    let folder = tempfile::tempdir().unwrap();
    let extracted = folder.path().join("extracted");
    let extract = ["extract", "-o", extracted.to_str().unwrap()];
    for (filter, cause) in [
        ("vgrps<128", "The nearest: vgprs"),
        ("fill vgrps < 128", "The nearest: vgprs"),
        ("traget:gfx90a", "The nearest: target"),
        ("gemm<8", "no kernel's name holds \"gemm<8\""),
        ("stage:vertx", "The nearest: vertex"),
        ("format:cubim", "The nearest: cubin"),
        ("target:gfx90a,gfx9420", "no target \"gfx9420\""),
        ("target=gfx9", "only part of a target"),
        ("target>=sm_80", "no order"),
        ("vgprs<many", "needs a number"),
        ("vgprs<50%", "percentage"),
        ("vgprs=64,128", "looks like a list"),
        ("shared<1,5k", "commas group digits"),
        ("shared>65 536", "write 65536"),
        ("occupancy<0.5", "as in 50%"),
        ("64<vgprs<128", "starts with its column"),
        ("(vgprs>8)", "The nearest: vgprs"),
        ("vgprs=32..64", "needs a number"),
        ("--fill", "One minus negates"),
        ("“vgprs>8”", "Remove the quotes"),
        ("vgprs>8 or spills>0", "there is no \"or\""),
        ("not target:gfx90a", "a minus negates"),
    ] {
        for output in [&[][..], &["--csv"], &["--json"], &["--layout"], &extract] {
            let run = kernscope(output.iter().chain(&[LIBRARY, "--filter", filter]));
            run.assert_exits_saying(2, cause);
            assert_eq!(run.stdout, "", "{filter} {output:?}");
        }
    }
    assert!(!extracted.exists());
}

#[test]
fn a_term_that_a_name_or_the_input_holds_is_not_refused() {
    let source = ".version 8.0\n.target sm_999\n.address_size 64\n\
        .visible .entry _Z4gemmILi8EEvv() { ret; }\n\
        .visible .entry _Z5labelB5cxx11v() { ret; }\n";
    let file = temporary_file(source);
    let path = file.path().to_str().unwrap();
    for (filter, count) in [
        ("gemm<8", 1),
        ("gemm <8", 1),
        ("-gemm<8", 1),
        ("abi:cxx11", 1),
        ("target:sm_999", 2),
    ] {
        assert_eq!(matches(path, filter).len(), count, "{filter}");
        let report = kernscope([path, "--json", "--filter", filter]).json();
        let kernels = report["modules"][0]["kernels"].as_array().unwrap();
        assert_eq!(kernels.len(), count, "{filter}");
    }
    assert!(matches(path, "gemm<float>").is_empty());
}

#[test]
fn a_target_that_the_input_lacks_is_a_warning() {
    let run = kernscope([LIBRARY, "--filter", "target:MI355X"]);
    run.assert_exits_saying(0, "no such target, only gfx1100 and gfx90a:xnack-");
    let run = kernscope([LIBRARY, "--json", "--filter", "target:MI355X"]);
    run.assert_exits_saying(0, "no kernel matches");
}

#[test]
fn sorting_takes_the_filters_names_for_columns() {
    let sorted = |column| kernscope([LIBRARY, "--sort", column]);
    assert_eq!(sorted("−VGPR").stdout, sorted("-vgprs").stdout);
    sorted("vgrps").assert_exits_saying(2, "The nearest: vgprs");
}

fn array_field(text: &str) -> Result<Vec<u64>, String> {
    let text_of = |list| if list == List::Arrays { text } else { "" };
    let request = Request::parse_fields(text_of, false).map_err(|(_, error)| error.to_string())?;
    Ok(request
        .arrays
        .iter()
        .filter_map(|array| array.size)
        .collect())
}

#[test]
fn the_page_asks_about_sizes_that_could_be_one_number() {
    for text in ["65,536", "65 536", "６５，５３６", "table=65,536, 100"] {
        let question = array_field(text).unwrap_err();
        assert!(question.contains("65536 for one, or 65, 536"), "{question}");
    }
    assert_eq!(array_field("65, 536"), Ok(vec![65, 536]));
    assert_eq!(array_field("64,64"), Ok(vec![64, 64]));
    assert_eq!(array_field("1.5 KiB、0x10."), Ok(vec![1536, 16]));
    assert!(array_field("−16").unwrap_err().contains("negative"));
}

#[test]
fn in_the_command_commas_and_spaces_always_separate() {
    for text in ["65,536", "65 536"] {
        let plan = kernscope(["plan", "--arrays", text]).json();
        assert_eq!(plan["arrays"].as_array().unwrap().len(), 2, "{text}");
    }
}

fn argument(class: Class, text: &str) -> Result<Arg> {
    let signature = form::signature(&[Row(class, text.into(), String::new())]);
    Ok(signature.map_err(|(_, error)| error)?.args.remove(0))
}

/// The offsets and sizes are those of `clang -cl-std=CL2.0 -target spir64`.
#[test]
fn struct_members_are_read_as_c_declares_them() {
    for (text, offsets, size) in [
        ("int x, y;", &[0, 4][..], 8),
        ("char c; unsigned u; float m[4][4];", &[0, 4, 8], 72),
        ("char a, b[3], *p, d;", &[0, 1, 8, 16], 24),
        ("char tag, int size[0x2], double scale", &[0, 4, 16], 24),
        (
            "unsigned short int a; signed char b; long int c",
            &[0, 2, 8],
            16,
        ),
        ("uint8_t a； /* x, y */ const float3 v", &[0, 16], 32),
        ("typedef struct Tile { short w, h; } Tile;", &[0, 2], 4),
    ] {
        let arg = argument(Class::Struct, text).unwrap();
        let found: Vec<_> = arg.members.iter().map(|member| member.offset).collect();
        assert_eq!((&found[..], arg.size), (offsets, Some(size)), "{text}");
    }
    assert_eq!(argument(Class::Value, "unsigned").unwrap().size, Some(4));
    assert!(argument(Class::Global, "__global const Particle *").is_ok());
    assert!(argument(Class::Local, "void").is_ok());
}

#[test]
fn a_type_that_cannot_be_planned_is_refused() {
    for (class, text, cause) in [
        (Class::Value, "void4", "not a scalar or vector type"),
        (Class::Global, "void4", "not a scalar or vector type"),
        (Class::Value, "size_t2", "not a scalar or vector type"),
        (
            Class::Value,
            "unsigned float",
            "not a scalar or vector type",
        ),
        (Class::Value, "void", "only a pointer"),
        (Class::Value, "bool", "no bool"),
        (Class::Value, "long long", "reserves"),
        (Class::Value, "float*", "is a pointer"),
        (Class::Global, "__local float*", "is a local pointer"),
        (Class::Struct, "int x; y", "not a scalar"),
        (
            Class::Struct,
            "int x, float5",
            "not a scalar or vector type",
        ),
        (Class::Struct, "int x int y", "expected ; after “x”"),
        (Class::Struct, "int a:3", "bit-fields"),
        (
            Class::Struct,
            "char a; struct { char b; int c; } d;",
            "nested",
        ),
        (Class::Struct, "struct { char b; } d; int e;", "nested"),
        (Class::Struct, "union { char b; int c; }", "unions"),
        (
            Class::Struct,
            "int a __attribute__((aligned(16)))",
            "attributes",
        ),
        (Class::Struct, "int a[N]", "the value of N"),
        (Class::Struct, "int a[2] b", "expected ; after “]”"),
        (Class::Struct, "int a[65535][65535]", "bytes of structs"),
    ] {
        let refusal = argument(class, text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
}

#[test]
fn a_predictions_flags_are_read_as_typed() {
    let predict = |flags: &str| kernscope(["predict", SPIRV].into_iter().chain(flags.split('|')));
    let plain = predict("-d|dg2|-r|1|--simd|16|--local-ids|3|--with|work_dim,printf_buffer");
    let typed = predict(
        "-d|ＤＧ２|-r|IGC 1.x|--simd|SIMD16|--local-ids|３|--with|Work-Dim, printf_buffer,",
    );
    assert_eq!(typed.json(), plain.json());
    predict("-d|dg2|--with|work_dmi").assert_exits_saying(2, "nearest: WORK_DIM");
    predict("-d|dg2|--with|image_width:99").assert_prints(&["has no such argument"]);
}
