//! SPIR-V, MSL, HLSL and GLSL: their bindings, their line maps, and what `judges` cannot run.

use std::fs;
use std::path::Path;

use dxlens::{Allowed, Document, Options, Output, Status, Target};

use crate::support::{dxlens_with, fixture};

fn output(path: &Path, target: Target) -> Output {
    let document = Document::from_bytes(fs::read(path).unwrap()).unwrap();
    let mut options = Options::default();
    options.allow = Allowed::all();
    document.output(&document.translate(&document.entries()[0], &options), target)
}

/// Asserts that a fixture's output has each part, and lacks each one that starts with `!`.
#[track_caller]
fn check(name: &str, target: Target, parts: &[&str]) {
    let output = output(&fixture(&format!("{name}.dxil")), target);
    assert_eq!(output.reason(), None);
    for part in parts {
        let (text, is_wanted) = part.strip_prefix('!').map_or((*part, true), |text| (text, false));
        assert_eq!(output.text().contains(text), is_wanted, "`{part}` in:\n{}", output.text());
    }
}

#[test]
fn hlsl_keeps_the_wave_size() {
    check("targets/wave-size", Target::Hlsl, &["-T cs_6_6", "[WaveSize(64)]\n[numthreads("]);
}

#[test]
fn no_target_clears_groupshared_memory() {
    for (target, barrier) in [
        (Target::Spirv, "OpControlBarrier"),
        (Target::Msl, "threadgroup_barrier("),
        (Target::Hlsl, "WithGroupSync("),
        (Target::Glsl, " barrier("),
    ] {
        // Clearing would need a barrier of its own.
        let output = output(&fixture("targets/uncleared-groupshared.dxil"), target);
        assert_eq!(output.text().matches(barrier).count(), 1, "{}", output.text());
    }
    check("mesh/lines", Target::Msl, &["vertex_count = 0u;", "primitive_count = 0u;"]);
}

#[test]
fn vertices_and_instances_count_from_the_start_of_the_draw() {
    let name = "targets/instance-id";
    check(name, Target::Glsl, &["= uint(gl_InstanceID);", "- base_vertex", "!gl_BaseInstance"]);
    check(name, Target::Msl, &["[[base_vertex]]", "- base_vertex", "- base_instance"]);
    check(
        name,
        Target::Spirv,
        &["BuiltIn BaseVertex", "BuiltIn BaseInstance", "BuiltIn PointSize"],
    );
    check(name, Target::Hlsl, &[": SV_VertexID", ": SV_InstanceID", "!base_"]);
}

#[test]
fn the_sample_count_is_not_baked_in() {
    let name = "targets/sample-count";
    for (target, count) in [
        (Target::Hlsl, "GetRenderTargetSampleCount()"),
        (Target::Glsl, "uint(gl_NumSamples)"),
        (Target::Msl, "metal::get_num_samples()"),
    ] {
        let defined = format!("#define render_target_samples {count}");
        check(name, target, &[&defined, "return render_target_samples;"]);
    }
    check(name, Target::Spirv, &["SpecId 0", "= OpSpecConstant ", "\"render_target_samples\""]);
}

#[test]
fn glsl_refuses_a_flat_input_until_the_host_takes_the_first_vertex() {
    let shader = fixture("targets/flat-takes-first-vertex.ps_6_0.dxil");
    let refused = dxlens_with("translate --target glsl", &[&shader]).exits(1);
    assert_eq!(refused.says("error[provoking-vertex]").says("glProvokingVertex").stdout, "");
    dxlens_with("translate --target glsl --allow provoking-vertex", &[&shader])
        .exits(0)
        .says("warning[provoking-vertex]")
        .prints("// Draw with glProvokingVertex(GL_FIRST_VERTEX_CONVENTION).");
    check("targets/flat-takes-first-vertex.vs_6_0", Target::Glsl, &["flat out"]);
}

#[test]
fn only_wgsl_takes_every_tile_to_be_mapped() {
    let shader = fixture("targets/residency.dxil");
    dxlens_with("translate", &[&shader]).exits(0);
    for target in ["spirv", "msl", "hlsl", "glsl"] {
        let line = format!("translate --target {target}");
        dxlens_with(&line, &[&shader]).exits(1).says("error[assumed-mapped]");
        dxlens_with(&format!("{line} --allow assumed-mapped"), &[&shader]).exits(0);
    }
}

#[test]
fn hlsl_does_not_guess_the_index_of_a_wave() {
    let shader = fixture("waves/group-wave-index.dxil");
    dxlens_with("translate --target hlsl", &[&shader]).exits(1).says("a wave's index");
}

#[test]
fn fxc_is_named_only_where_it_is_sure_to_compile() {
    for name in ["targets/pair.ps_6_0", "targets/signed-remainder", "targets/uncleared-groupshared"]
    {
        check(name, Target::Hlsl, &["// fxc /T "]);
    }
    for name in ["uniformity/conditions-from-memory", "running/spin", "stages/pixel-outputs.ps_6_0"]
    {
        check(name, Target::Hlsl, &["// dxc -T ", "!// fxc"]);
    }
    check("porting/large-declared-array", Target::Hlsl, &["[] : register(", "!// fxc"]);
}

#[test]
fn a_table_of_constants_is_a_list_in_hlsl() {
    check("porting/long-table", Target::Hlsl, &["[4096] = { 1u, 4u, 5u, 8u, "]);
}

#[test]
fn an_array_of_unknown_length_keeps_none() {
    let shader = "porting/large-declared-array";
    check(shader, Target::Spirv, &["OpCapability RuntimeDescriptorArray", "OpTypeRuntimeArray"]);
    let msl = output(&fixture(&format!("{shader}.dxil")), Target::Msl);
    assert!(msl.reason().unwrap().contains("--array-length"));
}

/// No compiler judges MSL, so its mends are read in the text.
#[test]
fn msl_is_mended() {
    check("targets/layered-atomic", Target::Msl, &["fetch_add(metal::uint2(texel), layer, value)"]);
    check("targets/narrow-shifts", Target::Msl, &["ushort narrow"]);
    check("targets/gaps-in-buffers", Target::Msl, &["].a = ", "].b = ", "!] = "]);
    check("targets/reused-ray-query", Target::Msl, &["set_triangle_cull_mode("]);
}

#[test]
fn bindings_keep_their_registers_where_they_can() {
    let hlsl = [
        "register(b2, space3)",
        "SamplerState fragment : register(s3);",
        "register(u0, space250)",
        "int3(int3(",
    ];
    let msl =
        ["[[texture(4)]]", "[[sampler(3)]]", "[[buffer(3)]]", "[[buffer(0)]]", "[[buffer(1)]]"];
    let glsl = ["layout(binding = 4) uniform sampler3D", "// image unit 2: ", "the counter of u3"];
    for (target, parts) in [(Target::Hlsl, &hlsl[..]), (Target::Msl, &msl), (Target::Glsl, &glsl)] {
        check("targets/awkward", target, parts);
    }
}

#[test]
fn lines_lead_to_the_same_instruction_in_every_target() {
    let path = fixture("targets/awkward.dxil");
    let spirv = output(&path, Target::Spirv);
    let line = spirv
        .text()
        .lines()
        .collect::<Vec<_>>()
        .iter()
        .rposition(|line| line.contains("OpBitwiseAnd"))
        .unwrap();
    let and = spirv.instructions_at(line)[0];
    for &target in Target::ALL {
        let output = output(&path, target);
        let text: Vec<_> = output.text().lines().collect();
        let lines = output.lines_of(&[and]);
        let spelling = if target == Target::Spirv { "OpBitwiseAnd" } else { " & " };
        assert!(lines.iter().any(|&line| text[line].contains(spelling)), "{target:?} {lines:?}");
        assert!(lines.len() < 6, "{target:?} {lines:?}");
        assert!(lines.iter().all(|&line| output.instructions_at(line).contains(&and)));
        assert!(
            output.instructions_at(0).is_empty() && output.instructions_at(text.len()).is_empty()
        );
        for scaffold in ["dxlensMark", "OpLine", "OpSource"] {
            assert!(!output.text().contains(scaffold));
        }
    }
}

#[test]
fn a_refusal_costs_that_target_only() {
    let path = fixture("targets/doubles.dxil");
    for &target in Target::ALL {
        let expected =
            if matches!(target, Target::Msl | Target::Glsl) { Status::Refused } else { Status::Ok };
        assert_eq!(output(&path, target).status(), expected, "{target:?}");
    }
    assert_eq!(output(&path, Target::Msl).reason(), Some("naga's MSL has no doubles"));
    let refused = dxlens_with("translate --target msl", &[&path]).exits(1);
    assert_eq!(refused.says("error[not-in-target]").stdout, "");
    dxlens_with("check --target msl", &[&path]).exits(1).prints("refused");
    dxlens_with("translate --target msl --profile browser", &[&path])
        .exits(0)
        .prints("kernel void");
}

#[test]
fn spirv_is_binary_in_a_file_unless_the_name_asks_for_text() {
    let (folder, shader) = (tempfile::tempdir().unwrap(), fixture("targets/doubles.dxil"));
    let text = dxlens_with("translate --target spirv", &[&shader]).exits(0).prints("OpFMul").stdout;
    let written = |name: &str| {
        let path = folder.path().join(name);
        dxlens_with("translate --target spirv -o", &[&path, &shader]).exits(0);
        fs::read(path).unwrap()
    };
    assert_eq!(written("a.spv")[..4], 0x0723_0203_u32.to_le_bytes());
    assert_eq!(written("a.spvasm"), text.as_bytes());
    assert_eq!(written("a.txt"), text.as_bytes());
}

#[test]
fn hlsl_keeps_the_bits_of_wide_and_narrow_casts() {
    let parts = ["-enable-16bit-types", "return asuint16(dxlens_bits", ", low, high);"];
    check("targets/bits", Target::Hlsl, &parts);
}
