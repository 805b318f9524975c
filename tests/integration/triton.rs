//! Triton's caches: each binary is joined to the JSON beside it, however the files arrive.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use crate::containers::{gzip, tar};
use crate::support::{Run, folder, kernscope, read, report, utf16};

const CACHE: &str = "triton/cache";
const BINARY: &str = "triton/cache/product-sm_86/product.cubin";
const JSON: &str = "triton/cache/product-sm_86/product.json";

fn dynamic_bytes(run: &Run) -> Vec<Value> {
    let modules = run.json()["modules"].take();
    modules
        .as_array()
        .unwrap()
        .iter()
        .map(|module| module["kernels"][0]["resources"]["dynamic_shared_bytes"].clone())
        .collect()
}

/// A folder that holds the binary, with this JSON beside it.
fn beside(json: Vec<u8>) -> tempfile::TempDir {
    folder(&[("product.cubin", read(BINARY)), ("product.json", json)])
}

fn edited(edit: impl FnOnce(&mut serde_json::Map<String, Value>)) -> Vec<u8> {
    let mut json = serde_json::from_slice(&read(JSON)).unwrap();
    edit(&mut json);
    serde_json::to_vec(&json).unwrap()
}

fn run(flag: &str, input: &tempfile::TempDir) -> Run {
    kernscope([Path::new(flag), input.path()])
}

#[test]
fn every_binary_of_a_cache_gets_its_shared_memory_and_block_size() {
    let run = kernscope(["--json", CACHE]);
    assert_eq!(
        (run.status, dynamic_bytes(&run)),
        (0, [0, 0, 0, 16_384, 131_072].map(Value::from).to_vec())
    );
    // Eight warps of 64 lanes. The code object records only a largest size.
    assert_eq!(
        run.json()["modules"][3]["kernels"][0]["required_workgroup_size"],
        json!([512, 1, 1])
    );
    kernscope([CACHE, "--filter", "dynamic>100k occupancy=0"]).assert_prints(&["; 1 matching"]);
}

#[test]
fn without_the_json_the_amount_is_absent() {
    assert_eq!(dynamic_bytes(&kernscope(["--json", BINARY])), [Value::Null]);
    let findings = kernscope(["findings", BINARY]).stdout;
    assert!(!findings.contains("shared memory"), "{findings}");
}

#[test]
fn the_appended_arguments_are_marked() {
    for binary in [
        "double-sm_86/double.cubin",
        "double-sm_86/double.ptx",
        "double-gfx942/double.hsaco",
    ] {
        let binary = Path::new(CACHE).join(binary);
        let run = kernscope([
            Path::new("--layout"),
            &binary,
            &binary.with_extension("json"),
        ]);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""));
        let marked = run
            .stdout
            .lines()
            .filter(|line| line.contains("Probably Triton's"));
        assert_eq!(
            marked.map(|line| &line.trim()[..4]).collect::<Vec<_>>(),
            ["0x18", "0x20"],
            "{}",
            run.stdout
        );
    }
    let older = |keys: &[&str], version: &str| {
        let json = edited(|json| {
            json.retain(|key, _| !keys.contains(&key.as_str()));
            json["triton_version"] = version.into();
        });
        run("--layout", &beside(json))
            .stdout
            .matches("Probably Triton's")
            .count()
    };
    assert_eq!(older(&["profile_scratch_size"], "3.4.0"), 1);
    assert_eq!(
        older(&["profile_scratch_size", "global_scratch_size"], "3.2.0"),
        0
    );
}

#[test]
fn too_much_shared_memory_cannot_launch() {
    kernscope(["findings", CACHE]).assert_prints(&[
        "fault: Cannot launch, 1 kernel",
        "131,072 bytes",
        "101,376",
    ]);
    let verdict = kernscope(["runs-on", "RTX 4090", CACHE]);
    verdict.assert_prints(&["1 of 2 kernels cannot launch", "101,376", "131,072"]);
    assert_eq!(
        (
            verdict.status,
            kernscope(["runs-on", "MI300X", CACHE]).status
        ),
        (3, 0)
    );
    let smaller = beside(edited(|json| json["shared"] = 65_536.into()));
    run("findings", &smaller).assert_prints(&["note: Needs shared memory opt-in", "65,536 bytes"]);
}

#[test]
fn archives_are_joined_in_any_order_and_at_any_size() {
    let binary = read(BINARY);
    let json = read(JSON);
    let filler = vec![0; 2 << 20];
    let members = [
        ("a/k.cubin", &binary[..]),
        ("b/k.cubin", &binary),
        ("a/k.json", &json),
        ("filler", &filler),
    ];
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [members[2], members[0], members[1]] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(bytes).unwrap();
    }
    for archive in [
        tar(&members),
        gzip(&tar(&members[..3])),
        zip.finish().unwrap().into_inner(),
    ] {
        assert_eq!(
            dynamic_bytes(&report(&archive)),
            [json!(131_072), Value::Null]
        );
    }
}

#[test]
fn the_json_reads_the_same_however_it_is_saved() {
    let text = String::from_utf8(read(JSON))
        .unwrap()
        .replace(", ", ",\r\n");
    for saved in [utf16(&text), format!("\u{feff}{text}").into()] {
        assert_eq!(dynamic_bytes(&run("--json", &beside(saved))), [131_072]);
    }
}

#[test]
fn a_json_that_does_not_fit_is_named_and_costs_only_its_facts() {
    let cases = [
        (read(JSON)[..200].to_vec(), "EOF while parsing"),
        (edited(|json| json["shared"] = (-1).into()), "-1"),
        (
            edited(|json| json["name"] = "other".into()),
            "it is for the kernel other",
        ),
        (
            edited(|json| json["target"]["arch"] = 90.into()),
            "it is for sm_90",
        ),
    ];
    for (json, reason) in cases {
        let run = run("--json", &beside(json));
        assert_eq!((run.status, dynamic_bytes(&run)), (0, vec![Value::Null]));
        assert!(
            run.stderr.contains("product.json is not usable") && run.stderr.contains(reason),
            "{}",
            run.stderr
        );
    }
    assert_eq!(
        run("--json", &beside(b"{\"shared\": 1}".to_vec())).stderr,
        ""
    );
    let warps = beside(edited(|json| json["num_warps"] = 4.into()));
    run("findings", &warps).assert_prints(&["4 warps (128 threads), but the binary requires 256"]);
}

#[test]
fn a_comparison_sees_a_change_in_the_json_alone() {
    let [old, new] =
        [32_768, 65_536].map(|bytes| beside(edited(|json| json["shared"] = bytes.into())));
    kernscope([Path::new("diff"), old.path(), new.path()])
        .assert_prints(&["dynamic shared bytes", "65,536"]);
}

#[test]
fn the_ir_names_the_arguments_however_the_files_arrive() {
    let files = ["double.hsaco", "double.json", "double.ttir"];
    let files = files.map(|name| (name, read(&format!("{CACHE}/double-gfx942/{name}"))));
    let archive = tar(&files.each_ref().map(|(name, bytes)| (*name, &bytes[..])));
    let of_cuda = kernscope(["--json", "triton/cache/double-sm_86"]);
    for run in [
        of_cuda,
        run("--json", &folder(&files)),
        report(&gzip(&archive)),
    ] {
        let kernel = run.json()["modules"][0]["kernels"][0].take();
        let described = |index: usize| {
            json!([
                kernel["args"][index]["name"],
                kernel["args"][index]["type_name"]
            ])
        };
        assert_eq!(described(0), json!(["source", "f32 *"]));
        assert_eq!(described(2), json!(["count", "i32"]));
        assert_eq!(described(3), json!([null, null]));
        assert_eq!(kernel["names_from"], "triton_ir");
    }
}

#[test]
fn an_ir_that_does_not_fit_costs_only_the_names() {
    let ir = String::from_utf8(read("triton/cache/double-sm_86/double.ttir")).unwrap();
    let with_ir = |ir: String| {
        let binary = read("triton/cache/double-sm_86/double.cubin");
        run(
            "--layout",
            &folder(&[("double.cubin", binary), ("double.ttir", ir.into_bytes())]),
        )
    };
    for (old, new, reason) in [
        ("@double", "@other", "it is for the kernel other"),
        ("%count: i32", "%count: i64", "parameter 2 has another size"),
        (
            "%count: i32",
            "%a: i32, %b: i32, %c: i32, %count: i32",
            "it has 6 parameters",
        ),
        ("tt.func", "", "no whole line"),
    ] {
        let run = with_ir(ir.replace(old, new));
        run.assert_exits_saying(0, reason);
        assert!(!run.stdout.contains("count"));
    }
    let numbered = "tt.func public @double(%arg0: !tt.ptr<f32, 1> {tt.divisibility = 16 : i32} \
                    loc(\"a, (b.py\":3:0), %arg1: !tt.ptr<f32, 1>, %arg2: i32)";
    let run = with_ir(numbered.into());
    run.assert_prints(&["arg 0", "f32 *", "i32"]);
    assert!(!run.stdout.contains("b.py"));
}

#[test]
fn the_ir_names_the_parameters_of_ptx_whose_code_is_still_read() {
    let files = ["double.ptx", "double.ttir"];
    let files = files.map(|name| (name, read(&format!("{CACHE}/double-sm_86/{name}"))));
    let cache = folder(&files);
    let run = kernscope(["--layout", "--code", cache.path().to_str().unwrap()]);
    let row = run.stdout.lines().find(|line| line.contains("0x10"));
    let words: Vec<_> = row.unwrap().split_whitespace().collect();
    assert_eq!(words[2..5], ["count", "i32", "read;"]);
}
