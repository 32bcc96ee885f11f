//! What execution cannot show of stages and waves: declarations, directives and findings.

use crate::support::{Ran, dxlens_with};

fn translate(name: &str, flags: &str) -> Ran {
    dxlens_with(&format!("translate fixtures/{name}.dxil {flags}"), &[])
}

fn wgsl(name: &str, flags: &str) -> String {
    translate(name, flags).exits(0).stdout
}

fn codes(name: &str, flags: &str) -> Vec<String> {
    let record = dxlens_with(&format!("check --json fixtures/{name}.dxil {flags}"), &[]).json();
    let findings = record[0]["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_simple_pixel_shader_gets_a_bare_signature_and_a_plain_discard() {
    let text = wgsl("stages/plain-discard", "");
    assert!(
        text.contains("fn main(@location(0) texcoord_texcoord1: vec4f) -> @location(0) vec4f"),
        "{text}"
    );
    assert!(text.find("discard;").unwrap() < text.find("return").unwrap(), "{text}");
    assert!(!text.contains("var ") && !text.contains("diagnostic"), "{text}");
}

#[test]
fn outputs_that_wgsl_lacks_are_each_reported_but_a_viewport_of_zero_is_not() {
    let expected = ["no-system-value", "no-system-value", "dropped-output", "assumed-position"];
    assert_eq!(codes("stages/lacking-outputs", ""), expected);
}

#[test]
fn extensions_are_used_natively_and_named_in_a_browser() {
    translate("stages/extensions", "--allow approximate-input")
        .exits(0)
        .prints("@early_depth_test(force)")
        .prints("@interpolate(per_vertex) corner: array<vec4u, 3>")
        .prints("corner[2].y")
        .prints("@builtin(barycentric)")
        .prints("@builtin(view_index)")
        .says("SV_InnerCoverage");
    translate("stages/extensions", "--profile browser --feature all")
        .exits(1)
        .says("`per-vertex-inputs`")
        .says("`barycentrics`")
        .says("`multiview`");
}

#[test]
fn a_fence_is_kept_only_where_the_whole_group_arrives() {
    let text = wgsl("stages/fences", "--allow dropped-fence");
    assert_eq!(text.matches("Barrier()").count(), 1, "{text}");
    assert!(text.contains("\n    storageBarrier();"), "{text}");
    assert_eq!(codes("stages/fences", ""), ["dropped-fence"]);
    for (name, barriers) in [("fences-in-a-uniform-loop", 2), ("fences-under-agreed-branches", 3)] {
        let text = wgsl(&format!("stages/{name}"), "--no-emulation");
        assert_eq!(text.matches("workgroupBarrier()").count(), barriers, "{text}");
    }
}

#[test]
fn a_demanded_wave_size_is_a_requirement() {
    dxlens_with("info fixtures/stages/fences.dxil", &[]).exits(0).prints("waves of 32 lanes");
}

#[test]
fn only_a_browser_gets_the_subgroup_directives() {
    assert!(!wgsl("waves/scalarised-loop", "").contains("subgroups;"));
    translate("waves/scalarised-loop", "--profile browser --feature subgroups")
        .exits(0)
        .prints("enable subgroups;")
        .prints("diagnostic(off, subgroup_uniformity);");
    translate("waves/scalarised-loop", "--profile browser").exits(1).says("`subgroups`");
}
