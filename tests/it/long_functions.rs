//! A very long function is cut into parts, which compute what it did.

use crate::support::dxlens_with;
use crate::tint::tint;

const FILLER: &str = "v.x = (v.x + #) ^ (v.x >> 3);";
const COMPUTE: &str = "StructuredBuffer<uint4> data; RWStructuredBuffer<uint4> result;
    groupshared uint exchange[8];
    [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {
    uint4 v = data[i & 63] + i; uint early = v.y * 3;";

/// `statements` take turns among many fillers, since a software driver takes minutes over a thousand
/// branches. `#` stands for a number that differs.
fn long_body(statements: &[&str]) -> String {
    let statement = |at: usize| {
        let chosen = statements[(at / 100 * 2 + at % 2) % statements.len()];
        if at % 100 < 2 { chosen } else { FILLER }.replace('#', &(at + 1).to_string())
    };
    (0..2100).map(statement).collect::<Vec<_>>().join("\n")
}

fn assert_is_cut_up_and_keeps_its_results(model: &str, hlsl: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (source, shader) = (folder.path().join("long.hlsl"), folder.path().join("long.dxil"));
    std::fs::write(&source, hlsl).unwrap();
    let mut dxc = std::process::Command::new(crate::support::root().join("scripts/dxc"));
    assert!(
        dxc.args(["-T", model]).arg(source).arg("-Fo").arg(&shader).status().unwrap().success()
    );

    let wgsl = dxlens_with("translate --profile browser --feature all", &[&shader]).exits(0).stdout;
    let lengths: Vec<_> = wgsl.split("\nfn ").map(|it| it.lines().count()).collect();
    assert!(lengths.iter().all(|it| it * 4 < wgsl.lines().count()), "{lengths:?}");
    std::fs::write(folder.path().join("long.wgsl"), wgsl).unwrap();
    tint(folder.path()).exits(0).prints("ok long.wgsl");
    dxlens_with("run --engine both --size 8", &[&shader]).exits(0).prints("agree");
}

#[test]
fn branches_loops_and_arrays_cross_the_cuts() {
    let body = long_body(&[
        "[branch] if (v.x & #) { v += data[(i + #) & 63]; } else { v = v.yzwx ^ #; }",
        "[loop] for (uint j = 0; j < (v.y & 3); j++) { kept[(j + #) & 7] += v.z; v.w += j; }",
        "v = v.wxyz * # + kept[v.x & 7] + early;",
        "[branch] switch (v.z & 3) { case 0: v.x += #; break; case 1: v.y ^= v.w; break; }",
    ]);
    let hlsl = format!("{COMPUTE} uint kept[8] = (uint[8])i;\n{body}\nresult[i] = v + early; }}");
    assert_is_cut_up_and_keeps_its_results("cs_6_0", &hlsl);
}

#[test]
fn a_part_may_return_or_leave_a_loop() {
    let body = long_body(&[
        "[branch] if ((v.x & 63) == 5) { result[i] = v + #; return; }",
        "v.y += v.x * #;",
    ]);
    assert_is_cut_up_and_keeps_its_results(
        "cs_6_0",
        &format!("{COMPUTE}\n{body}\nresult[i] = v; }}"),
    );

    let body =
        long_body(&["[branch] if ((v.x & 63) == 5) { v.z += #; break; }", "v.y += v.x * #;"]);
    let hlsl = format!(
        "{COMPUTE} [loop] for (uint j = 0; j <= (early & 1); j++) {{\n{body}\n}}
        result[i] = v + WaveActiveSum(v.y); }}"
    );
    assert_is_cut_up_and_keeps_its_results("cs_6_0", &hlsl);
}

#[test]
fn a_switch_of_very_many_cases_is_cut_between_them() {
    let case = |at: u32| {
        let body = [FILLER; 12].join(" ").replace('#', &(at + 1).to_string());
        format!(
            "case {at}: {} {body} break;",
            if at.is_multiple_of(9) { format!("case 100{at}:") } else { String::new() }
        )
    };
    let cases: String = (0..180).map(case).collect();
    let hlsl = format!(
        "{COMPUTE} [branch] switch (i * 27) {{ {cases} default: v.y = 5; }} result[i] = v; }}"
    );
    assert_is_cut_up_and_keeps_its_results("cs_6_0", &hlsl);
}

#[test]
fn a_barrier_in_a_loop_stays_provably_uniform() {
    let body = long_body(&[
        "[branch] if (v.x & #) { v += data[(i + #) & 63]; } else { v = v.yzwx ^ #; }",
        "exchange[i & 7] = v.x; GroupMemoryBarrierWithGroupSync();
         v.y += exchange[(i + #) & 7]; GroupMemoryBarrierWithGroupSync(); step += # & 1;",
    ]);
    let hlsl = format!(
        "{COMPUTE} [loop] for (uint step = 0; step <= (data[0].x & 1); step++) {{\n{body}\n}}
        result[i] = v; }}"
    );
    assert_is_cut_up_and_keeps_its_results("cs_6_0", &hlsl);
}

#[test]
fn a_part_may_sample_under_a_branch() {
    let body =
        long_body(&["[branch] if (flags & #) { sum += image.Sample(smooth, uv * (1 + # % 3)); }"]);
    let hlsl = format!(
        "Texture2D image; SamplerState smooth; uint flags;
        float4 main(float4 p : SV_Position) : SV_Target {{
        float2 uv = p.xy / 8; float4 sum = 0; uint4 v = uint4(p);\n{body}
        return sum + (v.x & 255); }}"
    );
    assert_is_cut_up_and_keeps_its_results("ps_6_0", &hlsl);
}
