//! Ray tracing and work graphs. The values are checked by `fixtures/rays`.

use serde_json::Value;

use crate::support::dxlens_with;

fn errors(record: &Value) -> Vec<&Value> {
    let findings = record["findings"].as_array().unwrap();
    findings.iter().filter(|it| it["severity"] == "error").collect()
}

#[test]
fn queries_validate_natively_and_each_is_refused_for_browsers() {
    dxlens_with("check fixtures/rays --allow approximate-query", &[]).exits(0);
    dxlens_with("check fixtures/rays --allow approximate-query --plain", &[]).exits(0);
    let line = "check fixtures/rays/query-flags.dxil --profile browser --feature all --json";
    let records = dxlens_with(line, &[]).exits(1).json();
    let codes: Vec<_> = errors(&records[0]).iter().map(|it| &it["code"]).collect();
    assert_eq!(codes, ["native-only"; 3]);
}

#[test]
fn a_node_is_refused_by_instruction() {
    let records = dxlens_with("check fixtures/stages/nodes.dxil --json", &[]).exits(1).json();
    let of = |entry: &str| errors(records.iter().find(|it| it["entry"] == entry).unwrap());
    let (split, idle) = (of("Split"), of("Idle"));
    assert!(split.iter().chain(&idle).all(|it| it["code"] == "no-work-graphs"), "{records:?}");
    assert!(split.len() > 4 && split.iter().all(|it| it["bit"].is_u64()), "{split:?}");
    assert_eq!(idle.len(), 1);
}

#[cfg(feature = "gpu")]
#[test]
fn a_pipeline_that_does_not_fit_its_shaders_says_why() {
    let text = std::fs::read_to_string(crate::support::fixture("rays/pipeline.yaml")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("inputs.yaml");
    for (from, to, status, message) in [
        ("ShaderName: Sky", "ShaderName: Shade", 2, "one of the miss Shaders"),
        ("Type: Procedural, ", "", 2, "go together"),
        ("Name: Void, Kind", "Name: Gone, Kind", 2, "the name of a TLAS"),
        ("3, 3, 3,  0, 1, 2", "3, 3, 3,  0, 1, 4", 2, "index 4 is past the 4 vertices"),
        ("Depth: 2", "Depth: 0", 1, "deeper than the MaxTraceRecursionDepth"),
        ("HitGroupIndex: 2", "HitGroupIndex: 3", 1, "HitGroup record 3"),
        ("Register: 1, Space: 0", "Register: 7, Space: 0", 1, "traces t1, which is no"),
    ] {
        std::fs::write(&path, text.replacen(from, to, 1)).unwrap();
        dxlens_with("run fixtures/rays/pipeline.dxil --inputs", &[&path])
            .exits(status)
            .says(message);
    }
}
