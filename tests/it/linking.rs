//! `check --link`, and the limit on what passes between stages.

use serde_json::{Value, json};

use crate::support::{Ran, dxlens_with};

const VERTEX: &str = "fixtures/linking/fitted.vs_6_0.dxil";
const PIXEL: &str = "fixtures/linking/fitted.ps_6_0.dxil";

fn link(arguments: &str) -> Ran {
    dxlens_with(&format!("check --json --link {arguments}"), &[])
}

/// Each as its code and its subject.
fn mismatches(record: &Value) -> Vec<String> {
    let findings = record["findings"].as_array().unwrap().iter();
    let named = findings.map(|it| format!("{} {}", it["code"], it["subject"]).replace('"', ""));
    let mut found: Vec<_> = named.filter(|it| it.starts_with("link-")).collect();
    found.sort();
    found
}

#[test]
fn what_can_be_fitted_is_explained_and_not_refused() {
    let records = link(&format!("{PIXEL} {VERTEX}")).exits(0).json();
    assert_eq!([&records[0]["stage"], &records[1]["stage"]], ["vertex", "pixel"]);
    let expected =
        ["link-binding b0", "link-components ROW1", "link-register ROW1", "link-register mark0"];
    assert_eq!(mismatches(&records[0]), expected);
}

#[test]
fn a_register_is_shared_only_by_the_root_signature_or_the_same_declaration() {
    for (name, own) in [("per-stage-registers", &["b0"][..]), ("own-registers", &["b0", "t0"])] {
        let files = ["vs", "ps"].map(|stage| format!("fixtures/linking/{name}.{stage}_6_0.dxil"));
        let records = link(&files.join(" ")).exits(0).json();
        let expected: Vec<_> = own.iter().map(|it| format!("link-binding {it}")).collect();
        assert_eq!(mismatches(&records[0]), expected);
    }
}

#[test]
fn a_missing_output_and_another_type_are_both_refused() {
    let records = link(&format!("{VERTEX} fixtures/linking/stranger.dxil")).exits(1).json();
    assert_eq!([&records[0]["status"], &records[1]["status"]], ["refused", "ok"]);
    assert_eq!(mismatches(&records[0]), ["link-missing OTHER0", "link-type WIDE0"]);
}

#[test]
fn it_takes_exactly_one_shader_of_each_stage() {
    link(VERTEX).exits(2).says("no pixel shader");
    link(&format!("{VERTEX} {PIXEL} fixtures/linking/stranger.dxil")).exits(2).says("2 pixel");
    link(&format!("{VERTEX} {PIXEL} fixtures/cli/scale.dxil")).exits(2).says("is no stage");
}

#[cfg(feature = "gpu")]
#[test]
fn the_linked_pipeline_is_created() {
    for profile in ["native", "browser"] {
        let records =
            link(&format!("--pipeline --profile {profile} {VERTEX} {PIXEL}")).exits(0).json();
        assert_eq!([&records[0]["pipeline"], &records[1]["pipeline"]], ["created"; 2]);
        assert!(!records[0].to_string().contains("made-up"), "{}", records[0]);
    }
}

#[test]
fn built_ins_count_towards_the_inter_stage_limit() {
    let records = dxlens_with("check --json fixtures/linking/crowded.dxil", &[]).exits(0).json();
    let expected = json!([{
        "kind": "limit", "name": "maxInterStageShaderVariables", "value": 17,
        "description": "maxInterStageShaderVariables of 17 (default 16)",
        "needed_by": "the built-in front_facing", "bit": null,
    }]);
    assert_eq!(records[0]["requirements"], expected);
}
