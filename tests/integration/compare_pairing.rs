//! How `kernscope diff` pairs targets, files and renamed templates, and what a launch may rely on.

use serde_json::Value;

use crate::support::{Run, folder, kernscope, patched, read, temporary_file};

type Files<'a> = &'a [(&'a str, Vec<u8>)];

fn diff(old: Files<'_>, new: Files<'_>, options: &[&str]) -> Run {
    let folders = [old, new].map(folder);
    let [old, new] = folders.each_ref().map(|own| own.path().to_str().unwrap());
    kernscope([&["diff", old, new], options].concat())
}

fn diff_of(old: Vec<u8>, new: Vec<u8>, options: &[&str]) -> Run {
    diff(&[("build", old)], &[("build", new)], options)
}

fn diff_builds(old: &str, new: &str, options: &[&str]) -> Run {
    diff_of(build(old), build(new), options)
}

fn build(name: &str) -> Vec<u8> {
    read(&format!("builds/{name}"))
}

fn allowing(list: &str, run: impl Fn(&[&str]) -> Run) -> i32 {
    let file = temporary_file(list);
    run(&["--allow", file.path().to_str().unwrap()]).status
}

#[track_caller]
fn assert_ends(run: &Run, status: i32, parts: &[&str]) {
    run.assert_prints(parts);
    assert_eq!(run.status, status, "{}", run.stdout);
}

/// Each entry is a kernel's name, with any directives after a space.
fn ptx(entries: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    let mut text = String::from(".version 8.0\n.target sm_80\n");
    for entry in entries {
        let entry = entry.as_ref();
        let (name, directives) = entry.split_once(' ').unwrap_or((entry, ""));
        text += &format!(".entry {name}(.param .u32 n) {directives} {{ ret; }}\n");
    }
    text.into_bytes()
}

/// `void cub::VERSION::sort<cub::VERSION::POLICY<int>, TILE>(int)`
fn sorts(version: &str, policy: &str, tiles: impl IntoIterator<Item = u32>) -> Vec<u8> {
    let [version, policy] = [version, policy].map(|name| format!("{}{name}", name.len()));
    let name = |tile| format!("_ZN3cub{version}4sortINS0_{policy}IiEELi{tile}EEEvi");
    ptx(tiles.into_iter().map(name))
}

/// `void gemm<TILE>(int)`
fn gemms(tiles: &[u32]) -> Vec<u8> {
    ptx(tiles.iter().map(|tile| format!("_Z4gemmILi{tile}EEvi")))
}

#[test]
fn a_new_dynamic_stack_fails_in_cubins_and_zebins() {
    let run = |options: &[&str]| diff_builds("stack0.cubin", "stack1.cubin", options);
    assert_ends(
        &run(&[]),
        3,
        &["FAIL  k [sm_86]: now needs a dynamic stack; registers"],
    );
    assert_eq!(allowing("stack k", run), 0);
    let mended = diff_builds("stack1.cubin", "stack0.cubin", &[]);
    assert_ends(&mended, 0, &["no longer needs a dynamic stack", "(better)"]);

    let with_calls = read("intel/private.nvl-p.26.zebin");
    let without = patched(with_calls.clone(), b"has_stack_calls", b"has_other_calls");
    assert_ends(
        &diff_of(without, with_calls, &[]),
        3,
        &["now needs a dynamic stack"],
    );
}

#[test]
fn a_launch_that_worked_must_still_work() {
    let run = |options: &[&str]| diff_builds("lb512.cubin", "lb128.cubin", options);
    assert_ends(
        &run(&[]),
        3,
        &["FAIL  k [sm_86]: largest workgroup 512 → 128"],
    );
    assert_eq!(allowing("launch k", run), 0);
    let cases = [
        (".maxntid 128", ".maxntid 512", 0),
        ("", ".maxntid 256", 3),
        ("", ".maxntid 1024", 0),
        (".maxntid 256", "", 0),
        (".reqntid 128", ".reqntid 256", 3),
        (".reqntid 16, 8", ".reqntid 8, 16", 3),
        ("", ".reqntid 128", 3),
        (".reqntid 128", "", 0),
        (".reqntid 128", ".maxntid 128", 0),
        (".reqntid 256", ".maxntid 128", 3),
        (".reqnctapercluster 2", ".reqnctapercluster 4", 3),
    ];
    for (old, new, status) in cases {
        let run = diff_of(ptx([format!("k {old}")]), ptx([format!("k {new}")]), &[]);
        assert_eq!(run.status, status, "{old} to {new}: {}", run.stdout);
    }
}

#[test]
fn both_modes_of_a_feature_lose_nothing_and_one_does() {
    let both = diff_builds("xnack-any.hipfb", "xnack-both.hipfb", &[]);
    let replaced = "replaced by gfx90a:xnack+ and gfx90a:xnack-, so no GPU is lost";
    assert_ends(&both, 0, &[replaced, "of 14 paired"]);
    assert_eq!(
        diff_builds("xnack-both.hipfb", "xnack-any.hipfb", &[]).status,
        0
    );
    for old in ["xnack-any.hipfb", "xnack-both.hipfb"] {
        assert_ends(
            &diff_builds(old, "xnack-off.hipfb", &[]),
            3,
            &["FAIL  all kernels"],
        );
    }
}

#[test]
fn a_library_that_drops_a_target_is_named_once() {
    let whole = [build("old.hipfb"), build("xnack-any.hipfb")].concat();
    let old = [("liba.so.1", whole.clone()), ("libc.so", whole.clone())];
    let new = [("liba.so.2", build("old.hipfb")), ("libc.so", whole)];
    let run = |options: &[&str]| diff(&old, &new, options);
    let line = "FAIL  all kernels [gfx90a] in liba.so.1: target lost, with 7 kernels";
    assert_ends(&run(&[]), 3, &[line, "1 regression; 0 other"]);
    // Earlier versions called this the loss of each kernel.
    assert_eq!(allowing("lost@gfx90a *", run), 0);
    assert_eq!(allowing("target gfx90a", run), 0);
    assert_eq!(allowing("lost ninth", run), 3);
    assert_ends(
        &diff(&old, &old[1..], &[]),
        3,
        &["in liba.so.1: file lost, with 21 kernels"],
    );
}

#[test]
fn tritons_builds_pair_by_likeness_whatever_their_folders() {
    let cache = |builds: [(&str, u64); 2]| {
        let root = tempfile::tempdir().unwrap();
        let source = |ending| read(&format!("triton/cache/product-sm_86/product.{ending}"));
        for (name, shared) in builds {
            let folder = root.path().join(name);
            let mut json: Value = serde_json::from_slice(&source("json")).unwrap();
            json["shared"] = shared.into();
            std::fs::create_dir(&folder).unwrap();
            std::fs::write(folder.join("product.json"), json.to_string()).unwrap();
            std::fs::write(folder.join("product.cubin"), source("cubin")).unwrap();
        }
        root
    };
    let old = cache([("A", 4096), ("B", 65_536)]);
    let run = |new| kernscope(["diff".as_ref(), old.path(), cache(new).path()]);
    assert_ends(
        &run([("C", 65_536), ("D", 4096)]),
        0,
        &["No changes: 2 of 2"],
    );
    let grown = run([("C", 65_600), ("D", 4100)]);
    assert_ends(&grown, 0, &["4,096 → 4,100", "65,536 → 65,600"]);
}

#[test]
fn a_namespace_that_holds_a_version_and_targets_is_no_change() {
    let old = sorts("CUB_300102_SM_750_800_NS", "hub", 1..4);
    let new = sorts("_V_300500_SM_750_900", "hub", 1..4);
    assert_ends(&diff_of(old, new, &[]), 0, &["No changes: 3 of 3"]);
}

#[test]
fn a_renamed_template_is_one_line_and_no_loss() {
    let old = || sorts("_V_300102", "hub", 0..300);
    let run = diff_of(old(), sorts("_V_300500", "selector", 0..300), &[]);
    assert_ends(
        &run,
        0,
        &["cub::sort<…> [sm_80 PTX]: 300 instances renamed\n"],
    );
    assert_eq!(run.stdout.lines().count(), 5);
    let all = diff_of(old(), sorts("_V_300500", "selector", 0..300), &["--all"]);
    assert_eq!(all.stdout.matches(": renamed\n").count(), 300);
    all.assert_prints(&["hub<int>, 7> → cub::_V_300500::sort<cub::_V_300500::selector<int>, 7>"]);

    let unversioned = diff_of(sorts("v", "hub", 0..9), sorts("v", "selector", 0..9), &[]);
    assert_ends(&unversioned, 0, &["9 instances renamed"]);
}

#[test]
fn renamed_instances_are_lost_only_if_there_are_fewer() {
    let run = |tiles, options: &[&str]| {
        let new = sorts("_V_300500", "selector", tiles);
        diff_of(sorts("_V_300102", "hub", 0..9), new, options)
    };
    assert_ends(
        &run(20..29, &[]),
        0,
        &["9 kernels of renamed templates could not be paired"],
    );
    assert_ends(&run(20..26, &[]), 3, &["at least 3 instances lost"]);
    assert_ends(&run(0..8, &[]), 3, &["1 instance lost"]);
    assert_eq!(
        allowing("lost cub::_V_300102::*", |options| run(20..26, options)),
        0
    );
}

#[test]
fn an_instance_with_a_new_type_is_not_taken_for_a_renamed_one() {
    let sorts = |version: &str, types: [&str; 2]| {
        ptx(types.map(|types| format!("_ZN3cub9_V_{version}4sortI{types}EEvi")))
    };
    // `sort<short, short>` is gone, and `sort<short, float>` is new.
    let run = diff_of(
        sorts("300102", ["ss", "ii"]),
        sorts("300500", ["sf", "iii"]),
        &["--all"],
    );
    run.assert_prints(&[
        "<short, short> [sm_80 PTX]: no counterpart",
        "<int, int> → ",
    ]);
}

#[test]
fn another_instance_is_no_new_name() {
    let run = |options: &[&str]| diff_of(gemms(&[8]), gemms(&[10]), options);
    assert_ends(
        &run(&[]),
        3,
        &["FAIL  gemm<8> → gemm<10> [sm_80 PTX]: kernel lost"],
    );
    assert_eq!(allowing("lost gemm<8>", run), 0);
    assert_eq!(allowing("lost gemm<10>", run), 3);
    assert_ends(
        &diff_of(gemms(&[1, 2]), gemms(&[3, 4]), &[]),
        3,
        &["2 regressions"],
    );
}

#[test]
fn a_template_that_gains_a_parameter_shows_it_for_each_instance() {
    let entry =
        |tile| format!(".entry _Z4gemmILi{tile}EEvif(.param .u32 n, .param .f32 x) {{ ret; }}\n");
    let new = format!(".version 8.0\n.target sm_80\n{}{}", entry(1), entry(2));
    let run = diff_of(gemms(&[1, 2]), new.into_bytes(), &["--all"]);
    assert_eq!(run.status, 3);
    assert_eq!(
        run.stdout
            .matches("compared with the one that was gained")
            .count(),
        2,
        "{}",
        run.stdout
    );
}

#[test]
fn any_two_kernels_stand_side_by_side() {
    let pair = |old, new| diff_builds("old.hipfb", "new.hipfb", &["--pair", old, new]);
    let run = pair("dropped target:gfx1100", "ninth");
    assert_ends(&run, 3, &["dropped → ninth [gfx1100]", "|  Arguments\n"]);
    let words = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    assert!(
        run.stdout
            .lines()
            .any(|line| words(line) == "* arg_bytes 8 52")
    );
    pair("dropped", "ninth").assert_exits_saying(2, "matches 2 kernels");
    pair("absent", "ninth").assert_exits_saying(2, "no kernel matches");
}

#[test]
fn every_changed_block_is_drawn_with_its_changes_marked() {
    let marked = |old, new| {
        let run = diff_builds(old, new, &["--pair", "main", "main"]);
        assert!(!run.stdout.contains("binding 0"), "{}", run.stdout);
        let right = run
            .stdout
            .lines()
            .filter_map(|line| line.split_once("|  *"));
        let offsets = right.filter_map(|(_, row)| row.split_whitespace().next());
        let mut offsets = Vec::from_iter(offsets.map(String::from));
        offsets.sort();
        offsets
    };
    let named = marked("blocks-old.spv", "blocks-new.spv");
    assert_eq!(named, ["0x00", "0x04", "0x10", "0x1c"]);
    // Without names, the first push constant seems to have stayed.
    let stripped = marked("stripped-old.spv", "stripped-new.spv");
    assert_eq!(stripped, ["0x04", "0x10", "0x1c"]);
}

#[test]
fn the_json_has_the_same_lines_and_status() {
    let text = diff_builds("old.hipfb", "new.hipfb", &[]);
    let run = diff_builds("old.hipfb", "new.hipfb", &["--json"]);
    let json = run.json();
    assert_eq!((run.status, json["regressions"].as_u64()), (3, Some(7)));
    let lines = json["lines"].as_array().unwrap();
    assert_eq!(lines.len() + 3, text.stdout.lines().count());
    let crowded = lines.iter().find(|line| line["name"] == "crowded").unwrap();
    let expected = serde_json::json!({
        "kind": "occupancy",
        "effect": "worse",
        "fails": true,
        "text": "occupancy % 100 → 75",
        "old": 100,
        "new": 75,
    });
    assert_eq!(crowded["changes"][0], expected);
}
