//! `check-pipeline`, against the recorded answers of the Vulkan validation layer.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Run, folder, kernscope, patched, read, temporary_file};

/// The specification forbids these. The older layer refuses them, and the newer does not look.
const ONLY_THE_OLDER_LAYER_REFUSES: [&str; 3] =
    ["block-array-shorter", "int-as-uint", "patch-as-vertex"];
/// The older layer compares whole variables, where today's rules speak of components.
const NO_LONGER_REFUSED: [&str; 1] = ["block-as-variables"];
/// The older driver has no mesh shaders or barycentrics.
const BEYOND_THE_OLDER_DRIVER: [&str; 5] = [
    "barycentric",
    "mesh",
    "mesh-missing",
    "mesh-per-primitive",
    "task",
];

fn check(arguments: &[&str]) -> Run {
    kernscope([&["check-pipeline"], arguments].concat())
}

fn check_case(name: &str) -> Run {
    check(&["--json", &format!("pipelines/{name}")])
}

/// The first two words after `mark` in each line that starts with it.
fn first_words(file: &str, mark: &str) -> BTreeMap<String, String> {
    let text = String::from_utf8(read(&format!("pipelines/{file}"))).unwrap();
    let pair = |line: &str| {
        let mut words = line.strip_prefix(mark)?.split(' ');
        Some((words.next()?.into(), words.next()?.into()))
    };
    text.lines().filter_map(pair).collect()
}

fn worst(answer: &Value) -> &str {
    answer["problems"][0]["level"].as_str().unwrap_or("none")
}

#[test]
fn faults_are_what_the_validation_layer_refuses() {
    let older = first_words("lavapipe-22.txt", "");
    let newer = first_words("lavapipe-26.txt", "");
    assert!(newer.len() > 70);
    for (case, answer) in &newer {
        let is_fault = worst(&check_case(case).json()) == "fault";
        let case = case.as_str();
        let is_refused = answer == "refused" || ONLY_THE_OLDER_LAYER_REFUSES.contains(&case);
        assert_eq!(is_fault, is_refused, "{case}, by the newer layer");
        if !BEYOND_THE_OLDER_DRIVER.contains(&case) {
            let is_refused = older[case] == "refused" && !NO_LONGER_REFUSED.contains(&case);
            assert_eq!(is_fault, is_refused, "{case}, by the older layer");
        }
    }
}

#[test]
fn each_case_has_the_problem_that_it_was_written_for_and_so_has_its_report() {
    for (case, level) in first_words("src/cases.txt", "= ") {
        let run = check_case(&case);
        assert_eq!(worst(&run.json()), level, "{case}: {}", run.stdout);
        let fails = level == "fault" || level == "mismatch";
        assert_eq!(run.status, if fails { 3 } else { 0 }, "{case}");
        assert_eq!(run.json()["agrees"], !fails, "{case}");

        let report = temporary_file(kernscope(["--json", &format!("pipelines/{case}")]).stdout);
        let reopened = check(&["--json", report.path().to_str().unwrap()]);
        assert_eq!(reopened.stdout, run.stdout, "{case}");
        assert_eq!(reopened.status, run.status, "{case}");
    }
}

#[test]
fn every_disagreement_is_named_whatever_the_order_of_the_files() {
    let run = check(&["pipelines/tangled/frag.spv", "pipelines/tangled/vert.spv"]);
    assert_eq!(run.status, 3);
    run.assert_prints(&[
        "The vertex and fragment shaders disagree: 2 faults, 2 mismatches and 1 caution.",
        "takes vec3 normal, and the vertex shader gives vec2 uv. Nothing is given for location 1, component 2.",
        "takes vec4 tangent, and the vertex shader has no output there.",
        "the names say that the locations are mixed up",
        "time is at offset 76 in the vertex shader, and at 64 in the fragment shader",
        "the combined image sampler albedo, and the vertex shader declares the uniform buffer old",
    ]);
    let reversed = check(&["pipelines/tangled/vert.spv", "pipelines/tangled/frag.spv"]);
    assert_eq!(reversed.stdout, run.stdout);
}

#[test]
fn the_merged_layout_serves_every_stage() {
    let plain = check_case("plain").json();
    assert_eq!(plain["verdict"], "agree");
    let keys = ["set", "binding", "kinds", "count", "size", "stages"];
    let bindings = plain["bindings"].as_array().unwrap().iter();
    let bindings: Value = bindings
        .map(|binding| json!(keys.map(|key| &binding[key])))
        .collect();
    let expected = json!([
        [0, 0, ["uniform_buffer"], 1, 68, ["vertex", "fragment"]],
        [1, 0, ["combined_image_sampler"], 1, null, ["fragment"]],
    ]);
    assert_eq!(bindings, expected);
    check(&["pipelines/plain"]).assert_prints(&["0    64  vertex\n", "64    16  fragment\n"]);
    check(&["pipelines/push-shared"]).assert_prints(&["0    80  vertex, fragment\n"]);
    assert_eq!(check_case("count").json()["bindings"][0]["count"], 4);
    let combined = check_case("kind-combined").json();
    assert_eq!(
        combined["bindings"][0]["kinds"],
        json!(["combined_image_sampler"])
    );
}

#[test]
fn several_shaders_of_one_stage_need_a_choice() {
    let both = ["pipelines/plain", "pipelines/tangled"];
    check(&both).assert_exits_saying(2, "there are 2 fragment shaders");
    let choose = |entries: [&str; 2]| {
        check(&[
            both[0], both[1], "--entry", entries[0], "--entry", entries[1],
        ])
    };
    assert_eq!(choose(["plain/vert.spv", "plain/frag.spv"]).status, 0);
    assert_eq!(choose(["plain/vert.spv", "tangled/frag.spv"]).status, 3);
    choose(["plain/vert.spv", "plain/frog.spv"]).assert_exits_saying(2, "is called plain/frog.spv");
    // A shader that is given as a file of its own needs no `--entry`.
    let run = check(&[
        "pipelines/plain/vert.spv",
        both[1],
        "--entry",
        "tangled/frag.spv",
    ]);
    assert_eq!(run.status, 3, "{}", run.stderr);
}

#[test]
fn it_does_not_pass_on_work_that_was_not_done() {
    let vertex = "pipelines/plain/vert.spv";
    let fragment = "pipelines/plain/frag.spv";
    check(&[vertex]).assert_exits_saying(2, "there is only the vertex shader");
    check(&["vulkan-devices/plain.spv"])
        .assert_exits_saying(2, "no graphics or ray-tracing shader");
    check(&[vertex, "pipelines/mesh/mesh.spv"]).assert_exits_saying(2, "no pipeline has both");
    check(&[vertex, "absent.spv"]).assert_exits_saying(1, "absent.spv");

    let cut = temporary_file(&read("pipelines/geometry/geom.spv")[..200]);
    check(&[vertex, fragment, cut.path().to_str().unwrap()])
        .assert_exits_saying(1, "could not be read in full");
    let run = check(&["--json", vertex, fragment, "pipelines/README.md"]);
    assert_eq!(run.status, 1);
    assert_eq!(run.json()["agrees"], false);
    assert_eq!(run.json()["verdict"], "unchecked");

    let run = check(&[
        "--json",
        "pipelines/task/task.spv",
        "pipelines/task/mesh.spv",
    ]);
    assert_eq!(run.status, 1);
    assert_eq!(run.json()["verdict"], "not_compared");
    check(&["pipelines/task"])
        .assert_prints(&["as far as they were checked", "Not checked: the payload"]);
}

#[test]
fn an_older_report_says_what_it_lacks() {
    let mut report = kernscope(["--json", "pipelines/tangled"]).json();
    for module in report["modules"].as_array_mut().unwrap() {
        module["revision"] = 2.into();
    }
    let report = temporary_file(report.to_string());
    check(&[report.path().to_str().unwrap()])
        .assert_exits_saying(1, "export it again from the binary");
}

#[test]
fn names_from_a_shader_do_not_drive_the_terminal() {
    let fragment = patched(
        read("pipelines/tangled/frag.spv"),
        b"tangent",
        b"\x1b[2J\nab",
    );
    let shaders = folder(&[
        ("v.spv", read("pipelines/tangled/vert.spv")),
        ("f.spv", fragment),
    ]);
    let run = check(&[shaders.path().to_str().unwrap()]);
    run.assert_prints(&[r"vec4 \u{1b}[2J\nab"]);
}
