//! The pipeline check on the stages of `directx/src/handover.hlsl`.

use crate::support::{Run, kernscope};

const FORMATS: [&str; 2] = ["dxbc", "dxil"];

fn check(entry_points: &str, format: &str) -> Run {
    let file = |name| format!("directx/handover.{name}.{format}");
    let files = entry_points.split(' ').map(file);
    kernscope(["check-pipeline".to_owned()].into_iter().chain(files))
}

#[track_caller]
fn assert_verdict(run: Run, status: i32, words: &[&str]) {
    assert_eq!(run.status, status, "{}{}", run.stdout, run.stderr);
    run.assert_prints(words);
}

#[test]
fn tessellation_stages_that_fit_agree() {
    for format in FORMATS {
        assert_verdict(
            check("place hull three numbered", format),
            0,
            &["shaders agree."],
        );
        assert_verdict(
            check("place hull three whole", format),
            0,
            &["shaders agree."],
        );
    }
}

#[test]
fn patches_and_primitives_must_be_those_that_the_hull_shader_gives() {
    for format in FORMATS {
        for (stages, words) in [
            ("place hull four", ["gives 3 control points", "takes 4"]),
            ("place hull quad", ["domain tri", "has quad"]),
            (
                "place hull quad",
                ["caution: CENTRE", "HS_DS_SIGNATURE_MISMATCH"],
            ),
            (
                "place hull three dots",
                ["topology triangle", "primitive point"],
            ),
        ] {
            assert_verdict(check(stages, format), 3, &words);
        }
    }
}

#[test]
fn a_mesh_shader_links_by_semantic_alone() {
    let run = check("launch build shuffled", "dxil");
    assert_verdict(run, 0, &["agree as far as", "whose size agrees"]);
    assert_verdict(check("place shuffled", "dxil"), 3, &["links by register"]);
}

#[test]
fn payloads_must_have_one_size() {
    let run = check("longer build shuffled", "dxil");
    assert_verdict(run, 3, &["1 fault", "payload of 32 bytes", "one of 16"]);
}

#[test]
fn a_stage_that_makes_primitives_must_number_them() {
    for run in [
        check("place whole numbered", "dxbc"),
        check("place whole numbered", "dxil"),
        check("build numbered", "dxil"),
    ] {
        assert_verdict(run, 3, &["1 fault", "fault: SV_PrimitiveID"]);
    }
}

#[test]
fn the_rasteriser_needs_a_position_and_has_a_default_layer() {
    let run = check("unplaced shuffled", "dxil");
    assert_verdict(run, 3, &["no output SV_Position"]);
    let run = check("place layered", "dxil");
    assert_verdict(run, 0, &["caution: SV_RenderTargetArrayIndex"]);
}

#[test]
fn two_compilers_are_one_fault_although_they_pack_differently() {
    let files = [
        "directx/handover.place.dxbc",
        "directx/handover.numbered.dxil",
    ];
    let run = kernscope(["check-pipeline", files[0], files[1]]);
    assert_verdict(run, 3, &["1 fault.", "one compiler"]);
}
