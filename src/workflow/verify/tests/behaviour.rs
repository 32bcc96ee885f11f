use super::*;
use crate::workflow::{Verdict, Verification, VerifyError, VerifyOptions};

fn compute(body: &str) -> String {
    format!(
        "// dxc -T cs_6_0
        cbuffer Settings {{ uint mode; uint flags; float gain; float bias; }}
        StructuredBuffer<float> values;
        RWStructuredBuffer<float> results;
        groupshared float tile[64];
        [numthreads(64, 1, 1)] void main(uint id : SV_DispatchThreadID, uint own : SV_GroupIndex) {{
            float x = values[id];
            {body}
        }}"
    )
}

#[track_caller]
fn verify(text: &str, edits: &[(&str, &str)]) -> Verification {
    let arguments = text.lines().next().unwrap().strip_prefix("// dxc ").unwrap();
    let (original, text) = (compile(arguments, text), edited(text, edits));
    Verification::of_hlsl(&original, &text, &dxc(), &VerifyOptions::default()).unwrap()
}

#[track_caller]
fn assert_says(found: &Verification, verdict: Verdict, words: &str) {
    let mut lines = found.entries.iter().flat_map(|it| it.reasons.iter().chain(&it.notes));
    assert!(found.verdict == verdict && lines.any(|it| it.contains(words)), "{found:#?}");
}

const BRANCHES: &str = "
    [branch] if (mode == 77) x = sin(x) * gain;
    [branch] if (flags & 0x400) { [branch] if (bias < 0) x = x * x + 3; }
    results[id] = x;";

#[test]
fn a_rewrite_is_the_same_and_every_branch_is_reached() {
    let found = verify(&compute(BRANCHES), &[("x * x + 3", "mad(x, x, 3)")]);
    assert_eq!(found.verdict, Verdict::Same, "{found:#?}");
    assert_eq!(found.entries[0].coverage.map(|it| it.percent()), [100; 2]);
}

#[test]
fn a_spoiled_output_differs_even_behind_rare_branches() {
    for edit in [("= x;", "= x * 1.001;"), ("sin(x)", "cos(x)"), ("x + 3", "x + 4")] {
        assert_says(&verify(&compute(BRANCHES), &[edit]), Verdict::Differs, "results[");
    }
}

#[test]
fn code_that_is_not_reached_leaves_it_open() {
    let body = "[branch] if (mode * mode == 0x5bd1e995) x = sin(x) * cos(x) + exp(x) * log(x) * 2;
        results[id] = x;";
    let found = verify(&compute(body), &[("* 2", "* 3")]);
    assert_says(&found, Verdict::Inconclusive, "less than 90%");
    let silent = verify(&compute("results[id + 0x1000000] = x;"), &[("= x;", "= -x;")]);
    assert_says(&silent, Verdict::Inconclusive, "wrote nothing");
    let stencil =
        "// dxc -T ps_6_0\nfloat main(out uint s : SV_StencilRef) : SV_Target { s = 5; return 1; }";
    assert_says(&verify(stencil, &[("= 5", "= 4")]), Verdict::Inconclusive, "SV_StencilRef");
}

#[test]
fn rounding_is_excused_but_hides_no_fault_and_no_loss_of_precise() {
    let body = "float y = x * gain * bias; float noise = frac(y * 437585.3);
        results[4 * id] = noise; results[4 * id + 1] = x + gain;
        results[4 * id + 2] = x; results[4 * id + 3] = bias;";
    let reordered = ("float y = x * gain * bias", "precise float y = x * (gain * bias) * 3 / 3");
    assert_says(&verify(&compute(body), &[reordered]), Verdict::Same, "rounds");
    let spoiled = verify(&compute(body), &[reordered, ("x + gain", "x - gain")]);
    assert_says(&spoiled, Verdict::Differs, "numbers written differ");
    let exact = compute("precise float y = (x + 65536) - 65536; results[id] = y;");
    assert_says(&verify(&exact, &[("precise", "")]), Verdict::Differs, "numbers written differ");
}

#[test]
fn a_new_race_differs_and_an_old_one_proves_nothing() {
    let barrier = "GroupMemoryBarrierWithGroupSync();";
    let text = compute(&format!("tile[own] = x; {barrier} results[id] = tile[own ^ 1];"));
    assert_says(
        &verify(&text, &[(barrier, "")]),
        Verdict::Differs,
        "only the second shader has a race",
    );
    let racy = verify(&compute("results[0] = x;"), &[("= x;", "= values[id ^ 1];")]);
    assert_says(&racy, Verdict::Inconclusive, "order of the threads");
}

#[test]
fn a_loop_that_no_longer_ends_differs() {
    let text =
        compute("[loop] for (uint i = 0; i < 8 + (own & 8); i += 2) x += 1; results[id] = x;");
    let original = compile("-T cs_6_0", &text);
    let endless = compile("-T cs_6_0", &edited(&text, &[("i < 8", "i != 7")]));
    let found = Verification::new(&original, &endless, &VerifyOptions::default()).unwrap();
    assert_says(&found, Verdict::Differs, "does not end");
}

#[test]
fn a_fault_shows_in_every_stage() {
    let vertex = "struct V { float4 p : SV_Position; };";
    let factors =
        "struct F { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };";
    let payload = "struct P { float4 colour; };";
    for (target, code) in [
        ("vs", "float4 main(float4 p : POSITION) : SV_Position { return p * 0.5; }"),
        ("ps", "float4 main(float4 c : COLOR) : SV_Target { return c * 0.5; }"),
        (
            "gs",
            "[maxvertexcount(1)] void main(point V v[1], inout PointStream<V> s) {
            V o = { v[0].p * 0.5 }; s.Append(o); }",
        ),
        (
            "hs",
            "F factors(InputPatch<V, 3> v) { F f = { 1, 2, 3, v[0].p.w * 0.5 }; return f; }
            [domain(\"tri\")] [partitioning(\"integer\")] [outputtopology(\"triangle_cw\")]
            [outputcontrolpoints(3)] [patchconstantfunc(\"factors\")]
            V main(InputPatch<V, 3> v, uint i : SV_OutputControlPointID) { return v[i]; }",
        ),
        (
            "ds",
            "[domain(\"tri\")] V main(F f, OutputPatch<V, 3> v, float3 w : SV_DomainLocation) {
            V o = { v[0].p * w.x * 0.5 }; return o; }",
        ),
        (
            "ms",
            "[outputtopology(\"line\")] [numthreads(2, 1, 1)]
            void main(uint i : SV_GroupIndex, out vertices V v[2], out indices uint2 l[2]) {
            SetMeshOutputCounts(2, 2); v[i].p = (i + 1) * 0.5; l[i] = uint2(0, 1); }",
        ),
        (
            "as",
            "groupshared P p; [numthreads(1, 1, 1)] void main() {
            p.colour = 0.5; DispatchMesh(1, 1, 1, p); }",
        ),
        (
            "lib",
            "[shader(\"miss\")] void sky(inout P p) { p.colour = WorldRayDirection().y * 0.5; }",
        ),
    ] {
        let text = format!("// dxc -T {target}_6_5\n{vertex}{factors}{payload}\n{code}");
        assert_says(&verify(&text, &[("0.5", "0.75")]), Verdict::Differs, "numbers written differ");
    }
}

#[test]
fn hlsl_that_cannot_be_compiled_has_no_verdict() {
    let original = compile("-T cs_6_0", &compute(""));
    let error = |text| {
        Verification::of_hlsl(&original, text, &dxc(), &VerifyOptions::default()).unwrap_err()
    };
    assert!(matches!(error("void main() {}"), VerifyError::NoArguments));
    assert!(error("// dxc -T cs_6_0\nvoid main() { x; }").to_string().contains("shader.hlsl:2:"));
}

#[test]
fn a_mended_nan_is_not_called_the_same() {
    let text = compute("results[id] = sqrt(own % 8 == 0 ? -1 - abs(x) : abs(x));");
    let found = verify(&text, &[("-1 - abs(x)", "0")]);
    assert_ne!(found.verdict, Verdict::Same, "{found:#?}");
}

#[test]
fn what_every_generated_draw_has_alike_is_varied_too() {
    let pixel = "// dxc -T ps_6_1
        Texture2D image; SamplerState one, two;
        float4 main(float4 at : SV_Position, float2 uv : UV, bool isFront : SV_IsFrontFace,
            uint id : SV_PrimitiveID, uint view : SV_ViewID) : SV_Target {
            float4 c = min(image.Sample(one, uv), 100) + image.Sample(two, uv * 0.3) + image.Sample(one, uv.yx);
            if (uv.x < 0.25) discard;
            return c * (isFront ? 1 : -1) * at.w + id * 2 + view * 4;
        }";
    for edit in [
        ("1 : -1", "1 : -2"),
        (" * at.w", ""),
        ("id * 2", "id * 3"),
        ("view * 4", "view * 5"),
        ("discard", "return 0"),
        ("(one, uv)", "(two, uv)"),
        ("100", "50"),
    ] {
        assert_eq!(verify(pixel, &[edit]).verdict, Verdict::Differs, "{edit:?}");
    }
}

#[test]
fn a_lost_mark_leaves_the_verdict_open() {
    let text = compute(
        "precise float y = x * gain + bias; results[id] = y + many[NonUniformResourceIndex(id & 1)][0];",
    );
    let text = edited(&text, &[("groupshared", "Buffer<float> many[2]; groupshared")]);
    for mark in ["precise", "NonUniformResourceIndex"] {
        assert_says(&verify(&text, &[(mark, "")]), Verdict::Inconclusive, mark);
    }
}
