//! What a browser's limits, bindless resources and root signatures come to.

use dxlens::interface::{BindingKind, Lookup};
use dxlens::{
    Code, Document, Feature, Features, Format, Limit, Limits, Options, Profile, Status, Translation,
};
use serde_json::{Value, json};

use crate::support::{dxlens_with, fixture};

fn open(name: &str) -> Document {
    Document::open(fixture(&format!("porting/{name}.dxil"))).unwrap()
}

fn translate(name: &str, change: impl FnOnce(&mut Options)) -> Translation {
    let (document, mut options) = (open(name), Options::default());
    options.profile = Profile::Browser;
    change(&mut options);
    document.translate(&document.entries()[0], &options)
}

fn wgsl(name: &str, change: impl FnOnce(&mut Options)) -> String {
    let translation = translate(name, change);
    translation.wgsl().unwrap_or_else(|| panic!("{:#?}", translation.findings())).to_owned()
}

fn needs(translation: &Translation) -> Vec<&str> {
    let mut needs: Vec<_> = translation.findings().iter().filter_map(|it| it.need).collect();
    needs.sort_unstable();
    needs
}

fn has(translation: &Translation, code: Code) -> bool {
    translation.findings().iter().any(|it| it.code == code)
}

fn manifest(name: &str) -> Value {
    serde_json::from_str(&open(name).manifest(&translate(name, |_| ()))).unwrap()
}

#[test]
fn a_shader_past_the_limits_is_refused_for_each_of_them() {
    let (threads, targets) = (
        ["maxComputeInvocationsPerWorkgroup", "maxComputeWorkgroupStorageSize"],
        ["maxColorAttachmentBytesPerSample"],
    );
    for (name, limits) in [("1024-threads", &threads[..]), ("five-targets", &targets)] {
        let refused = translate(name, |_| ());
        assert_eq!((refused.status(), needs(&refused)), (Status::Refused, limits.to_vec()));
        assert_eq!(translate(name, |it| it.limits = Limits::desktop()).status(), Status::Ok);
        assert_eq!(translate(name, |it| it.profile = Profile::Native).status(), Status::Ok);
    }
    assert_eq!(
        needs(&translate("big-table", |it| it.limits = Limits::desktop())),
        ["variable-bytes"]
    );
}

#[test]
fn limits_are_read_as_a_browser_prints_them() {
    let text =
        "\u{feff}{\r\n\"maxBufferSize\": 8589934592, \"MaxStorageBuffersPerShaderStage\": 16\r\n}";
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &wide] {
        let limits = Limits::from_json(bytes).unwrap();
        assert_eq!(
            [Limit::FragmentStorageBuffers, Limit::Samplers].map(|it| limits.get(it)),
            [16, 16]
        );
    }
    for (text, cause) in [
        ("{}", "names none"),
        ("[1]", "no JSON object"),
        (r#"{"maxBindGroups": "4"}"#, "whole number"),
    ] {
        assert!(Limits::from_json(text.as_bytes()).unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn buffers_are_packed_only_as_far_as_the_limit_demands() {
    let count = |most: u32| {
        let translation =
            translate("many-buffers", |it| it.limits.set(Limit::StorageBuffers, most));
        (translation.status(), translation.bindings().count())
    };
    assert_eq!([20, 12, 8, 6].map(count), [20, 12, 8, 6].map(|it| (Status::Ok, it)));
    assert_eq!(count(5).0, Status::Refused);
}

#[test]
fn an_index_that_the_host_can_work_out_takes_one_binding() {
    for name in ["256-textures", "heap-of-cbuffers", "large-declared-array", "bound-127"] {
        let translation =
            translate(name, |it| it.array_length = (name == "large-declared-array").then_some(8));
        let bindings = &translation.interface().bindings;
        assert_eq!(
            bindings.iter().filter(|it| matches!(it.lookup, Lookup::Computed(_))).count(),
            1,
            "{name}"
        );
        assert!(translation.status() == Status::Ok && bindings.len() <= 2, "{name}");
    }
    let index = &manifest("bound-127")["stages"][0]["bindings"][0]["index"];
    assert_eq!(
        (&index["op"], &index["args"][0]["op"], &index["args"][1]),
        (&json!("and"), &json!("load"), &json!(127))
    );
}

#[test]
fn a_binding_array_has_a_length_only_if_one_is_proved_or_stated() {
    let native =
        |name, length| wgsl(name, |it| (it.profile, it.array_length) = (Profile::Native, length));
    assert!(native("bound-127", None).contains("binding_array<texture_2d<f32>, 128>"));
    assert!(native("per-thread", None).contains("binding_array<texture_2d<f32>>"));
    assert!(native("per-thread", Some(9)).contains("binding_array<texture_2d<f32>, 9>"));
}

#[test]
fn slots_take_what_the_limits_leave() {
    let textures = |change: fn(&mut Options)| {
        let translation = translate("per-thread", change);
        translation
            .interface()
            .bindings
            .iter()
            .filter(|it| matches!(it.kind, BindingKind::Texture { .. }))
            .count()
    };
    assert_eq!(textures(|_| ()), 16);
    assert_eq!(textures(|it| it.limits = Limits::desktop()), 48);
    assert_eq!(textures(|it| _ = it.slots.insert("textures".into(), 5)), 6);
}

#[cfg(feature = "gpu")]
#[test]
fn the_host_and_the_emulation_give_what_the_interpreter_does() {
    for name in [
        "per-thread",
        "written-per-thread",
        "many-buffers",
        "long-table",
        "edges",
        "256-textures",
        "heap-of-cbuffers",
        "large-declared-array",
        "bound-127",
        "depth-compared-and-sampled",
        "draw-start",
    ] {
        let shader = fixture(&format!("porting/{name}.dxil"));
        dxlens_with("run --engine both --profile browser --tolerance 0.01", &[&shader])
            .exits(0)
            .prints("the engines agree");
    }
}

#[test]
fn a_sampler_state_that_code_cannot_stand_in_for_is_refused() {
    assert!(has(&translate("static-samplers", |_| ()), Code::SamplerState));
    let bindings = &manifest("static-sampler-white-border")["stages"][0]["bindings"];
    let state = &bindings.as_array().unwrap().iter().find(|it| it["kind"] == "sampler").unwrap()["staticSampler"];
    assert_eq!(
        (&state["addressModeU"], &state["addressModeW"]),
        (&json!("clamp-to-edge"), &json!("repeat"))
    );
}

#[test]
fn a_root_signature_may_come_from_another_file() {
    let mut document = open("rgba32float-chain");
    document
        .use_root_signature(
            &std::fs::read(fixture("porting/static-sampler-white-border.dxil")).unwrap(),
        )
        .unwrap();
    let mut options = Options::default();
    options.profile = Profile::Browser;
    assert!(has(&document.translate(&document.entries()[0], &options), Code::EmulatedSampler));
    assert!(
        document
            .use_root_signature(&std::fs::read(fixture("porting/bound-127.dxil")).unwrap())
            .is_err()
    );
}

#[test]
fn every_layout_is_one_that_the_views_fit() {
    let types = |name, kind: &str, field: &str| -> Vec<Value> {
        let groups = manifest(name)["bindGroupLayouts"].as_array().unwrap().clone();
        groups
            .iter()
            .flat_map(|it| it["entries"].as_array().unwrap())
            .filter_map(|it| it.get(kind))
            .map(|it| it[field].clone())
            .collect()
    };
    assert_eq!(
        types("sampler-shared-with-integer-gather", "sampler", "type"),
        ["filtering", "non-filtering"]
    );
    assert_eq!(
        types("depth-compared-and-sampled", "texture", "sampleType"),
        ["unfilterable-float", "depth"]
    );
    assert_eq!(types("rgba32float-chain", "storageTexture", "format"), ["rgba16float"]);
    let wide = translate("rgba32float-chain", |it| it.features = Features::webgpu());
    assert!(wide.interface().bindings.iter().any(|it| it.format() == Some(Format::Rgba32Float)));
    assert!(wide.interface().features().any(|it| it == Feature::Float32Filterable));
}

#[test]
fn what_only_the_host_knows_is_stated() {
    assert!(wgsl("draw-start", |_| ()).contains("- draw_start"));
    assert!(!wgsl("draw-start", |it| it.zero_draw_start = true).contains("draw_start"));
    assert!(has(&translate("cbuffer-short-array", |_| ()), Code::AssumedBound));
    let bound =
        translate("cbuffer-short-array", |it| _ = it.bounds_by_name.insert("Bones".into(), 4096));
    assert!(!has(&bound, Code::AssumedBound) && bound.text().contains("256>"));
}

#[test]
fn a_wave_size_and_two_sources_are_spelled_out() {
    assert!(
        wgsl("wave-size-64", |it| it.features = Features::webgpu()).contains("@subgroup_size(64)")
    );
    assert_eq!(
        needs(&translate("wave-size-64", |it| it.features.set(Feature::Subgroups, true))),
        ["subgroup-size-control"]
    );
    let blended = |is_dual| {
        wgsl("dual-source", |it| (it.features, it.dual_source) = (Features::webgpu(), is_dual))
    };
    assert!(
        blended(true).contains("@location(0) @blend_src(1)")
            && blended(false).contains("@location(1)")
    );
}

#[test]
fn the_binding_map_wins_and_others_make_way() {
    let slots = |map: &[(&str, [u32; 2])]| {
        let translation = translate("rgba32float-chain", |it| {
            it.bindings.extend(map.iter().map(|&(name, slot)| (name.to_owned(), slot)))
        });
        let slots: Vec<_> = translation
            .bindings()
            .map(|it| format!("{} {} {}", it.name, it.group, it.binding))
            .collect();
        (translation.status(), slots.join(", "))
    };
    assert_eq!(
        slots(&[("dst", [1, 0]), ("s0", [0, 7])]),
        (Status::Ok, "s 0 7, dst 1 0, src 1 1".into())
    );
    assert_eq!(slots(&[("dst", [1, 0]), ("src", [1, 0])]).0, Status::Refused);
}

#[test]
fn relaxed_code_is_shorter_and_says_so() {
    let document =
        Document::open(crate::support::root().join("assets/examples/lit-pixel.dxil")).unwrap();
    let [exact, relaxed] = [false, true].map(|relaxed| {
        let mut options = Options::default();
        options.relaxed = relaxed;
        document.translate(&document.entries()[0], &options)
    });
    assert!(relaxed.wgsl().unwrap().len() < exact.text().len() && has(&relaxed, Code::Relaxed));
}
