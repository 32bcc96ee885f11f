use super::Backend::{Direct3D12, Metal, OpenGl};
use super::*;

const DECLARATIONS: &str = "
    enable f16; enable wgpu_int16; enable wgpu_ray_query;
    struct Bones { m: array<mat4x4f, 2> }
    struct Gapped { @size(8) a: u32, b: u32 }
    @group(0) @binding(0) var<storage, read_write> words: array<u32>;
    @group(0) @binding(1) var<storage, read_write> wide: array<u64>;
    @group(0) @binding(2) var<storage, read_write> atomics: array<atomic<u64>>;
    @group(0) @binding(3) var<storage> bones: Bones;
    @group(0) @binding(4) var scene: acceleration_structure;
    fn ray(flags: u32) -> RayDesc { return RayDesc(flags, 255, 0, 1, vec3f(), vec3f(1)); }
";

fn fault(backend: Backend, declarations: &str, body: &str) -> Option<String> {
    let main =
        "@fragment fn main(@builtin(position) p: vec4f) { let i = words[0]; var q: ray_query;";
    let text = format!("{DECLARATIONS} {declarations} {main} {body} }}");
    let module = naga::front::wgsl::parse_str(&text).unwrap();
    support::check(&module, crate::targets::Target::Wgsl, naga::valid::Capabilities::all())
        .unwrap();
    known_fault(&module, backend).map(|fault| fault.reason)
}

#[test]
fn a_fault_is_found_in_its_shape_and_not_in_a_harmless_one() {
    let trace = "rayQueryInitialize(&q, scene, RayDesc(4, 255, 0, p.x, vec3f(), vec3f(1)));";
    let (twice, looped) = (trace.repeat(2), format!("loop {{ {trace} if i > 0 {{ break; }} }}"));
    for (backend, effect, hit, harmless) in [
        (Direct3D12, "64-bit literals", "wide[0] *= 0x100000001lu;", "wide[0] *= 3lu;"),
        (Direct3D12, "64-bit literals", "wide[0] = 1lu << i;", "wide[0] <<= i;"),
        (Direct3D12, "64-bit literals", "wide[0] = 1lu;", "wide[0] = u64(i);"),
        (
            Direct3D12,
            "64-bit atomic",
            "wide[0] = atomicLoad(&atomics[0]);",
            "atomicMax(&atomics[0], wide[0]);",
        ),
        (Direct3D12, "64-bit atomic", "atomicStore(&atomics[0], wide[0]);", ""),
        (Direct3D12, "bitcast", "let s = bitcast<i64>(wide[0]);", "let s = bitcast<i16>(u16(i));"),
        (Direct3D12, "matrices", "let b = bones;", "let m = bones.m[i];"),
        (Direct3D12, "second ray", &twice, trace),
        (Direct3D12, "second ray", &looped, trace),
        (
            Direct3D12,
            "`break`",
            "loop { if i > 0 { words[i] = subgroupAdd(1u); break; } }",
            "loop { words[i] = subgroupAdd(1u); if i > 0 { break; } }",
        ),
        (Direct3D12, "position", "let w = p.w;", "words[0] = u32(p.z + p.xy.y);"),
        (Direct3D12, "snorm", "let v = unpack4x8snorm(i);", "let v = unpack4x8unorm(i);"),
        (Metal, "16-bit", "words[0] = u32(u16(i) + u16(i));", "words[0] = u32(u16(i));"),
        (Metal, "cull", "rayQueryInitialize(&q, scene, ray(i));", trace),
        (
            Metal,
            "hit-group",
            "words[0] = rayQueryGetCommittedIntersection(&q).sbt_record_offset;",
            "words[0] = rayQueryGetCommittedIntersection(&q).kind;",
        ),
        (OpenGl, "`%`", "let r = i32(i) % 3;", "let r = i % 3;"),
        (OpenGl, "saturate", "words[0] = u32(p.x);", "words[0] = bitcast<u32>(p.x);"),
    ] {
        let found = fault(backend, "", hit).unwrap_or_default();
        assert!(found.contains(effect), "{hit}: {found}");
        assert_eq!(fault(backend, "", harmless), None, "{harmless}");
    }
}

#[test]
fn gaps_count_only_where_the_back_end_mishandles_them() {
    let uniform =
        |members| format!("struct C {{ {members} }} @group(1) @binding(0) var<uniform> c: C;");
    assert!(fault(Direct3D12, &uniform("@size(6) a: u32, b: f16"), "").is_some());
    assert_eq!(fault(Direct3D12, &uniform("@size(8) a: u32, b: f16"), ""), None);
    assert!(fault(OpenGl, &uniform("@size(8) a: u32, b: u32"), "").is_some());
    assert_eq!(fault(OpenGl, &uniform("a: vec3f, b: vec4f, c: u32"), ""), None);
    let items = "@group(1) @binding(0) var<storage, read_write> items: array<Gapped>;";
    assert!(fault(Metal, items, "items[0] = Gapped(1, i);").is_some());
    assert_eq!(fault(Metal, items, "items[0].b = i;"), None);
}

#[test]
fn a_flat_input_is_a_fault_of_opengl_alone() {
    let text = "@fragment fn main(@location(0) @interpolate(flat) f: f32) {}";
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let found = [Direct3D12, Metal, OpenGl].map(|backend| known_fault(&module, backend).is_some());
    assert_eq!(found, [false, false, true]);
}
