//! A very long function is cut into parts, which compute what it did.

use crate::support::dxlens_with;

/// Each is repeated, with `#` standing for a number that differs.
const STATEMENTS: [&str; 4] = [
    "[branch] if (v.x & #) { v += data[(i + #) & 63]; } else { v = v.yzwx ^ #; }",
    "[loop] for (uint j = 0; j < (v.y & 3); j++) { kept[(j + #) & 7] += v.z; v.w += j; }",
    "v = v.wxyz * # + kept[v.x & 7] + early;",
    "[branch] switch (v.z & 3) { case 0: v.x += #; break; case 1: v.y ^= v.w; break; }",
];
const FILLER: &str = "v.x = (v.x + #) ^ (v.x >> 3);";

#[test]
fn a_long_function_is_cut_up_and_keeps_its_results() {
    // A software driver takes minutes over a thousand branches.
    let statement = |at: usize| {
        let statement = if at % 100 < 2 { STATEMENTS[at / 100 % 2 * 2 + at % 2] } else { FILLER };
        statement.replace('#', &(at + 1).to_string())
    };
    let hlsl = format!(
        "StructuredBuffer<uint4> data; RWStructuredBuffer<uint4> result;\n\
         [numthreads(8, 1, 1)] void main(uint i : SV_DispatchThreadID) {{\n\
         uint4 v = data[i & 63] + i; uint early = v.y * 3, kept[8] = (uint[8])i;\n\
         {}\nresult[i] = v + early; }}",
        (0..2100).map(statement).collect::<Vec<_>>().join("\n")
    );
    let folder = tempfile::tempdir().unwrap();
    let (source, shader) = (folder.path().join("long.hlsl"), folder.path().join("long.dxil"));
    std::fs::write(&source, hlsl).unwrap();
    let mut dxc = std::process::Command::new(crate::support::root().join("scripts/dxc"));
    assert!(
        dxc.args(["-T", "cs_6_0"]).arg(source).arg("-Fo").arg(&shader).status().unwrap().success()
    );

    let wgsl = dxlens_with("translate", &[&shader]).exits(0).stdout;
    let lengths: Vec<_> = wgsl.split("\nfn ").map(|it| it.lines().count()).collect();
    assert!(lengths.iter().all(|it| it * 4 < wgsl.lines().count()), "{lengths:?}");
    dxlens_with("run --engine both --size 8", &[&shader]).exits(0).prints("agree");
}
