//! Pipelines from WGSL that is written here, so that they test no part of the translator.

use super::*;
use crate::gpu::{Gpu, PipelineReport, Verdict};
use crate::interface::*;
use crate::profile::{Feature, Format};

fn trial(wgsl: &str, stage: PipelineStage, fill: impl FnOnce(&mut Interface)) -> PipelineReport {
    let mut interface = Interface { stage, entry: "main".into(), ..Interface::default() };
    fill(&mut interface);
    let shader = Shader { wgsl: wgsl.into(), interface, ..Shader::default() };
    try_pipeline(&Gpu::in_this_process(str::to_owned).queue().unwrap(), &shader, None)
}

fn assert_created(report: &PipelineReport, assumed: &[&str]) {
    assert_eq!(report.verdict, Verdict::Created, "{report:?}");
    for phrase in assumed {
        assert!(report.assumed.iter().any(|it| it == phrase), "{phrase} is not in {report:?}");
    }
}

fn binding(name: &str, group: u32, kind: BindingKind) -> Binding {
    Binding::of_host(name.into(), Slot { group, binding: 0 }, kind, Default::default())
}

fn varying(location: u32, kind: NumberKind, components: u8) -> Varying {
    let is_float = kind == NumberKind::Float;
    Varying {
        name: String::new(),
        semantic: String::new(),
        semantic_index: 0,
        location,
        kind,
        components,
        interpolation: if is_float { Interpolation::Perspective } else { Interpolation::Flat },
        sampling: Sampling::Center,
    }
}

fn shape(dimension: Dimension) -> TextureShape {
    TextureShape { dimension, is_multisampled: false, is_promoted: false }
}

fn requiring(need: Need) -> Vec<Requirement> {
    vec![Requirement { need, needed_by: "the test".into(), instruction: None }]
}

#[test]
fn a_compute_shader_gets_a_layout_and_is_not_run() {
    let wgsl = "
        @group(1) @binding(0) var sky: texture_cube<f32>;
        @group(2) @binding(0) var linear: sampler;
        @group(3) @binding(0) var image: texture_storage_3d<rgba8unorm, write>;
        @compute @workgroup_size(1) fn main() {
            loop { textureStore(image, vec3u(), textureSampleLevel(sky, linear, vec3f(1), 0)); }
        }";
    let report = trial(wgsl, PipelineStage::Compute, |interface| {
        let (format, access) = (Format::Rgba8Unorm, Access::Write);
        interface.bindings = vec![
            binding(
                "sky",
                1,
                BindingKind::Texture { shape: shape(Dimension::Cube), sample: SampleType::Float },
            ),
            binding("linear", 2, BindingKind::Sampler { is_comparison: false, is_nearest: false }),
            binding(
                "image",
                3,
                BindingKind::StorageTexture { shape: shape(Dimension::D3), format, access },
            ),
        ];
        interface.sampled = vec![(interface.bindings[0].slot, interface.bindings[1].slot)];
    });
    assert_created(&report, &["sky can be filtered"]);
}

#[test]
fn a_vertex_shader_gets_a_buffer_and_a_pixel_stage() {
    let wgsl = "
        struct Out { @builtin(position) p: vec4f, @location(3) @interpolate(flat) id: vec2i }
        @vertex fn main(@location(0) p: vec3f, @location(5) id: i32) -> Out {
            return Out(vec4f(p, 1), vec2i(id));
        }";
    let report = trial(wgsl, PipelineStage::Vertex, |interface| {
        interface.inputs = vec![varying(0, NumberKind::Float, 3), varying(5, NumberKind::Sint, 1)];
        interface.outputs = vec![varying(3, NumberKind::Sint, 2)];
    });
    assert_created(&report, &["a made-up pixel stage that reads every output"]);
}

#[test]
fn a_pixel_shader_gets_targets_depth_and_samples() {
    let wgsl = "
        struct Out { @location(0) a: vec3f, @location(2) b: u32, @builtin(frag_depth) depth: f32 }
        @fragment fn main(@location(1) uv: vec2f, @builtin(sample_index) sample: u32) -> Out {
            return Out(uv.xyx, sample, uv.y);
        }";
    let report = trial(wgsl, PipelineStage::Fragment, |interface| {
        interface.inputs = vec![varying(1, NumberKind::Float, 2)];
        interface.outputs = vec![varying(0, NumberKind::Float, 3), varying(2, NumberKind::Uint, 1)];
        (interface.writes_depth, interface.uses_samples) = (true, true);
    });
    let depth = "the depth target is depth32float";
    assert_created(
        &report,
        &["target 0 is rg16float", "target 2 is r16uint", depth, "4 samples a pixel"],
    );
}

#[test]
fn a_pixel_shader_without_outputs_gets_a_depth_target() {
    let report = trial("@fragment fn main() { discard; }", PipelineStage::Fragment, |_| {});
    assert_created(&report, &["the depth target is depth32float"]);
}

#[test]
fn two_sources_blend_into_one_target() {
    let wgsl = "
        enable dual_source_blending;
        struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
        @fragment fn main() -> Out { return Out(); }";
    let report = trial(wgsl, PipelineStage::Fragment, |interface| {
        interface.outputs = vec![varying(0, NumberKind::Float, 4); 2];
        interface.requirements = requiring(Need::Feature(Feature::DualSourceBlending));
    });
    assert_created(&report, &["dual-source blending on target 0"]);
}

#[test]
fn an_error_points_at_its_expression() {
    let wgsl = "@compute @workgroup_size(1) fn main() { let a = f(1.0, 1u); }
        fn f(a: f32, b: u32) -> f32 { return a * b; }";
    let report = trial(wgsl, PipelineStage::Compute, |_| {});
    assert_eq!(report.verdict, Verdict::Failed);
    assert_eq!(&wgsl[report.problems[0].wgsl.clone().unwrap()], "a * b");
}

#[test]
fn an_interface_that_omits_a_binding_fails() {
    let wgsl = "
        @group(0) @binding(0) var<storage, read_write> word: u32;
        @compute @workgroup_size(1) fn main() { word = 1; }";
    let report = trial(wgsl, PipelineStage::Compute, |_| {});
    assert_eq!(report.verdict, Verdict::Failed);
    assert!(report.problems[0].message.contains("layout"), "{report:?}");
}

#[test]
fn a_limit_beyond_the_adapter_is_unsupported() {
    let report = trial("", PipelineStage::Compute, |interface| {
        let name = "maxComputeWorkgroupSizeX".into();
        interface.requirements = requiring(Need::Limit { name, value: 1 << 30, default: 256 });
    });
    assert_eq!(report.verdict, Verdict::Unsupported);
    assert!(report.problems[0].message.contains("maxComputeWorkgroupSizeX"), "{report:?}");
}
