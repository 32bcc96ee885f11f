//! `dis` and `info`.

use serde_json::json;

use super::*;

#[test]
fn dis_prints_the_listing_or_one_entry_point() {
    run(&format!("dis {TWO_ENTRIES}")).exits(0).prints("i32 1111").prints("i32 2222");

    let second =
        run(&format!("dis {TWO_ENTRIES} --entry second")).exits(0).prints("i32 2222").stdout;
    assert!(second.starts_with("define void @second(") && second.ends_with("}\n"), "{second}");
    assert!(!second.contains("1111"));
}

#[test]
fn info_shows_parts_signatures_and_resources() {
    let mut ran = run("info fixtures/model/pixel.dxil").exits(0);
    for text in ["ps_6_6", "PSV0", "main (pixel)", "TEXCOORD3", "float2[2]", "t3,space1"] {
        ran = ran.prints(text);
    }
    run(&format!("info {SCALE}")).exits(0).prints("4 x 2 x 1").prints("@group(3) @binding(1)");
    run(&format!("info {NO_ENTRIES}")).exits(0).prints("twice").prints("no entry points");
}

#[test]
fn info_as_json_links_registers_to_bindings() {
    let [info] = &run(&format!("info {SCALE} --json")).exits(0).json()[..] else { panic!() };
    assert_eq!((&info["target"], &info["shader_model"]), (&json!("cs_6_0"), &json!("6.0")));
    assert!(info["parts"].as_array().unwrap().iter().any(|part| part["name"] == "DXIL"));
    let colours =
        json!({"name": "colours", "register": "u0,space1", "count": 1, "type": "RWBuffer<float4>"});
    assert!(info["resources"].as_array().unwrap().contains(&colours), "{}", info["resources"]);

    let entry = &info["entries"][0];
    assert_eq!((&entry["status"], &entry["threads"]), (&json!("ok"), &json!([4, 2, 1])));
    let marks = entry["bindings"].as_array().unwrap().iter().find(|b| b["source"] == "u1").unwrap();
    assert_eq!((&marks["group"], &marks["binding"]), (&json!(3), &json!(1)));
}

#[test]
fn info_lists_requirements_and_still_describes_a_refused_shader() {
    run(&format!("info {WIDE_ATOMICS}")).exits(0).prints("feature int64-atomics");
    run(&format!("info {WIDE_ATOMICS} --profile browser")).exits(0).prints("refused under browser");
}

#[test]
fn info_can_be_narrowed_to_one_entry_point() {
    let entries = |flags: &str| {
        let info = run(&format!("info {TWO_ENTRIES} --json {flags}")).exits(0).json().remove(0);
        info["entries"].as_array().unwrap().iter().map(|e| e["name"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(entries(""), ["first", "second"]);
    assert_eq!(entries("--entry second"), ["second"]);
}
