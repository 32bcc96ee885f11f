//! The side bar's attributes and bindings, and the controls that stand for flags.

use super::editing::compiled;
use super::*;
use crate::profile::{Format, Profile};

fn under_browser(file: &Path) -> Window {
    let options = Options { profile: Profile::Browser, ..Options::default() };
    Window::with(&[file.to_str().unwrap()], options, |_| Choice::NoDialog)
}

/// The text at the right end of the line that starts with `name`.
#[track_caller]
fn value_of(window: &Window, name: &str) -> String {
    let texts = window.texts();
    let line = texts.iter().find(|it| it.0 == name).unwrap().1;
    let is_beside = |it: &Rect| line.y_range().contains(it.center().y) && it.left() >= line.right();
    texts.into_iter().find(|it| is_beside(&it.1)).unwrap().0
}

#[test]
fn hull_geometry_and_mesh_shaders_show_their_attributes() {
    const STAGES: &str = r#"
        struct Point { float4 at : SV_Position; };
        struct Factors { float edges[2] : SV_TessFactor; };
        Factors factors() { Factors made = { 1, 2 }; return made; }
        [domain("isoline")] [partitioning("fractional_odd")] [outputtopology("line")]
        [outputcontrolpoints(3)] [patchconstantfunc("factors")]
        Point hull(InputPatch<Point, 5> patch, uint id : SV_OutputControlPointID) { return patch[id]; }
        [maxvertexcount(7)] [instance(2)]
        void geometry(line Point ends[2], inout PointStream<Point> stream) { stream.Append(ends[1]); }
        [numthreads(4, 2, 1)] [outputtopology("line")]
        void mesh(out vertices Point points[6], out indices uint2 lines[3]) {
            SetMeshOutputCounts(1, 1);
            points[0].at = 1;
            lines[0] = 0;
        }"#;
    let folder = tempfile::tempdir().unwrap();
    for (arguments, expected) in [
        ("-T hs_6_0 -E hull", [("Domain", "isoline"), ("Input control points", "5")]),
        ("-T gs_6_0 -E geometry", [("Most vertices", "7"), ("Instances", "2")]),
        ("-T ms_6_5 -E mesh", [("Most primitives", "3"), ("Threads", "4 × 2 × 1")]),
    ] {
        let file = compiled(folder.path(), &[("stages.hlsl", STAGES)], arguments);
        let window = Window::open(&[file.to_str().unwrap()]);
        expected.iter().for_each(|(name, value)| assert_eq!(value_of(&window, name), *value));
    }
}

#[test]
fn the_bindings_of_a_bindless_array_fold_and_show_what_tells_them_apart() {
    const BINDLESS: &str = "
        cbuffer Material { uint albedo, normal, gloss, glow; };
        Texture2D every_texture_of_the_scene[] : register(t0, space1);
        #define AT(index) every_texture_of_the_scene[index][uint2(0, 0)]
        float4 main() : SV_Target { return AT(albedo) + AT(normal) * AT(gloss) - AT(glow); }";
    let folder = tempfile::tempdir().unwrap();
    let mut window = under_browser(&compiled(folder.path(), &[("a.hlsl", BINDLESS)], "-T ps_6_0"));
    assert!(!window.shows("…gloss"));
    window.click("t0,space1: 4 bindings");
    assert!(["…albedo", "…normal", "…gloss", "…glow"].iter().all(|it| window.shows(it)));
}

#[test]
fn unbounded_arrays_are_given_lengths() {
    let mut window = Window::open(&["fixtures/generated/offset-indices.dxil"]);
    assert!(!window.wgsl().contains(", 500>"));
    window.click("Features: all");
    window.type_number("Length of unbounded arrays", "500");
    window.press(Modifiers::NONE, Key::Escape);
    let unbounded = |window: &Window| {
        window.wgsl().lines().find(|it| it.contains(" unbounded: ")).unwrap().to_owned()
    };
    assert!(unbounded(&window).contains(", 500>"), "{}", window.wgsl());
    window.type_number("Length of t0,space1", "300");
    assert!(unbounded(&window).contains(", 300>"), "{}", window.wgsl());
}

#[test]
fn what_a_heap_holds_is_given_a_format_and_a_size() {
    const HEAP: &str = "
        struct Rows { float4 rows[2]; };
        cbuffer Draw { uint image, constants; };
        [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) {
            RWTexture2D<float4> target = ResourceDescriptorHeap[image];
            ConstantBuffer<Rows> table = ResourceDescriptorHeap[constants];
            target[uint2(id, 0)] = table.rows[id];
        }";
    let folder = tempfile::tempdir().unwrap();
    let mut window = under_browser(&compiled(folder.path(), &[("a.hlsl", HEAP)], "-T cs_6_6"));
    let control = |window: &Window, start: &str| {
        let mut texts = window.texts().into_iter().map(|it| it.0);
        texts.rfind(|it| it.starts_with(start)).unwrap()
    };
    window.pick(&control(&window, "Format of "), Format::Rgba8Unorm.name());
    assert!(window.wgsl().contains("texture_storage_2d<rgba8unorm"), "{}", window.wgsl());
    window.type_number(&control(&window, "Bound size of "), "144");
    assert!(window.wgsl().contains(", 9>"), "{}", window.wgsl());
}

#[test]
fn the_interpreter_s_limit_can_be_changed() {
    let mut window = Window::debug("fixtures/data/slow.dxil", None);
    window.type_number("Work.turns", "100");
    window.click("Limit");
    for (limit, outcome) in [("50", "raise the Limit"), ("5000", "counts[0]: 100")] {
        window.type_number("Instructions that one wave may run on the CPU", limit);
        window.expect(outcome);
    }
}

#[test]
fn long_names_of_inputs_show_whole() {
    const MATRICES: &str = "
        cbuffer View { float4x4 modelToProjectionSpace, modelToShadowMapSpace; float gain; };
        float4 main(float4 at : AT) : SV_Target {
            return gain * mul(modelToProjectionSpace, mul(modelToShadowMapSpace, at));
        }";
    let folder = tempfile::tempdir().unwrap();
    let file = compiled(folder.path(), &[("a.hlsl", MATRICES)], "-T ps_6_0");
    let window = Window::debug(file.to_str().unwrap(), None);
    let rows = window.rows("Debug");
    for name in ["modelToProjectionSpace", "modelToShadowMapSpace", "gain"] {
        let (_, room) = rows.iter().find(|it| it.0 == name).unwrap();
        assert!(room.width() > 7.3 * name.len() as f32, "{name}");
    }
}

#[test]
fn a_sampled_texture_whose_format_is_assumed_has_a_picker() {
    const LOAD: &str = "Texture2D image; float4 main(float4 at : SV_Position) : SV_Target { return image[at.xy]; }";
    let folder = tempfile::tempdir().unwrap();
    let mut window = under_browser(&compiled(folder.path(), &[("a.hlsl", LOAD)], "-T ps_6_0"));
    assert!(window.shows("note[assumed-format]"));
    window.pick("Format of t0", "rgba8unorm");
    assert!(!window.shows("note[assumed-format]") && window.shows("Format of t0"));
}
