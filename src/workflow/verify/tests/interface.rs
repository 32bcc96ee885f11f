use super::*;

/// Each change as its kind and its text. A `?` marks one that does not matter.
#[track_caller]
fn changes(targets: [&str; 2], text: &str, edits: &[(&str, &str)]) -> Vec<String> {
    let (first, second) = (compile(targets[0], text), compile(targets[1], &edited(text, edits)));
    let all = first.interface_changes(&second).into_iter();
    all.map(|it| format!("{}{:?}: {it}", if it.matters { "" } else { "?" }, it.kind)).collect()
}

const PIXEL: &str = "
    Texture2D<float4> albedo : register(t0);
    StructuredBuffer<float2> offsets : register(t1);
    Buffer<float> gains[2] : register(t2);
    RWStructuredBuffer<uint> hits : register(u1);
    RWByteAddressBuffer flags : register(u2);
    cbuffer Frame : register(b0) { float4 tint; }
    float4 main(float2 uv : TEXCOORD0, float4 extra : COLOR, uint id : ID) : SV_Target {
        hits[id] = 1;
        flags.Store(0, id);
        return albedo[uv + offsets[id].xy].x * tint * gains[1][0] * extra.x;
    }";

#[test]
fn names_spelling_and_use_masks_are_no_change() {
    let edits =
        [("albedo", "t0"), ("TEXCOORD0", "TexCoord"), ("extra.x", "extra.w"), ("main", "ps")];
    assert_eq!(changes(["-T ps_6_0", "-T ps_6_0 -E ps -Qstrip_reflect"], PIXEL, &edits), [""; 0]);
}

#[test]
fn signatures_and_attributes() {
    let edits = [
        ("float2 uv", "centroid float2 uv"),
        ("float4 extra : COLOR", "min16float3 extra : COLOR"),
        (": ID", ": ID1"),
        ("float4 main", "[earlydepthstencil] float4 main"),
    ];
    assert_eq!(
        changes(["-T ps_6_0", "-T ps_6_1"], PIXEL, &edits)
            .into_iter()
            .filter(|it| !it.starts_with("?Features"))
            .collect::<Vec<_>>(),
        [
            "ShaderModel: shader model was 6.0; now 6.1",
            "Signature: input TEXCOORD0 was float2, register 0.xy, linear; \
             now float2, register 0.xy, centroid",
            "Signature: input COLOR0 was float4, register 1.xyzw, linear; \
             now min16float3, register 1.xyz, linear",
            "Signature: input ID0 is gone (uint, register 2.x, nointerpolation)",
            "Signature: input ID1 is new (uint, register 2.x, nointerpolation)",
            "Attribute: early depth and stencil is new (set)",
        ]
    );
}

#[test]
fn bindings() {
    let edits = [
        ("Texture2D<float4>", "Texture2D<float2>"),
        ("StructuredBuffer<float2>", "StructuredBuffer<float3>"),
        ("gains[2] : register(t2)", "gains[2] : register(t2, space1)"),
        ("RWByteAddressBuffer", "globallycoherent RWByteAddressBuffer"),
        ("hits[id] = 1", "hits[id] = hits.IncrementCounter()"),
        ("float4 tint;", "float4 tint; float more;"),
    ];
    assert_eq!(
        changes(["-T ps_6_0"; 2], PIXEL, &edits),
        [
            "Binding: element of binding t0 was float4; now float2",
            "Binding: binding t1 was StructuredBuffer, stride 8; now StructuredBuffer, stride 12",
            "?UnusedBinding: binding t2 is no longer used (Buffer<float>, array of 2)",
            "Binding: binding u1 was RWStructuredBuffer, stride 4; \
             now RWStructuredBuffer, stride 4, with a counter",
            "Binding: binding u2 was RWByteAddressBuffer; now RWByteAddressBuffer, globallycoherent",
            "Binding: binding b0 was cbuffer, 16 bytes; now cbuffer, 20 bytes",
            "Binding: binding t2,space1 is new (Buffer<float>, array of 2)",
        ]
    );
}

#[test]
fn root_signatures_threads_and_stages() {
    let text = "[RootSignature(\"CBV(b0), SRV(t0)\")] [numthreads(8, 1, 1)] void main() {}";
    let edits = [("SRV(t0)", "SRV(t1)"), ("(8, 1, 1)]", "(4, 2, 1)] [WaveSize(32)]")];
    assert_eq!(
        changes(["-T cs_6_6", "-T cs_6_6 -force-rootsig-ver rootsig_1_0"], text, &edits),
        [
            "Attribute: threads was 8 x 1 x 1; now 4 x 2 x 1",
            "RootSignature: root signature version was 1.1; now 1.0",
            "RootSignature: root parameter 1 was SRV(t0); now SRV(t1)",
            "Attribute: wave size is new (32)",
        ]
    );
    assert_eq!(
        changes(["-T cs_6_0", "-T vs_6_0"], text, &[(text, "void main() {}")]),
        ["Stage: stage was compute; now vertex", "RootSignature: root signature is gone (present)"]
    );
}

#[test]
fn geometry_state() {
    let text = "struct V { float4 p : SV_Position; };
        [maxvertexcount(3)] void main(point V v[1], inout PointStream<V> s) { s.Append(v[0]); }";
    assert_eq!(
        changes(["-T gs_6_0"; 2], text, &[("(3)", "(4)"), ("PointStream", "LineStream")]),
        [
            "Attribute: most vertices was 3; now 4",
            "Attribute: output topology was point-list; now line-strip"
        ]
    );
}

#[test]
fn libraries() {
    let text = "struct P { float a; };
        RaytracingPipelineConfig depth = { 2 };
        export float twice(float x) { return 2 * x; }
        [shader(\"miss\")] void sky(inout P p) { p.a = 1; }
        [shader(\"callable\")] void shade(inout P p) { p.a = 1; }";
    let edits = [
        ("float a;", "float a, b;"),
        ("{ 2 }", "{ 3 }"),
        ("float x", "int x"),
        ("void shade", "void lit"),
    ];
    let mut found = changes(["-T lib_6_3"; 2], text, &edits);
    found.sort();
    assert_eq!(
        found,
        [
            "Attribute: payload of sky was 4 bytes; now 8 bytes",
            "Export: entry point lit is new (callable)",
            "Export: entry point shade is gone (callable)",
            "Export: exported function twice was ?twice@@YAMM@Z; now ?twice@@YAMH@Z",
            "Export: subobject depth was RaytracingPipelineConfig { 2 }; \
             now RaytracingPipelineConfig { 3 }",
        ]
    );
}
