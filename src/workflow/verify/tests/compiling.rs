use std::sync::atomic::AtomicBool;

use super::*;
use crate::container::{FourCc, Subobject};
use crate::workflow::DxcError;
use crate::{Digest, Severity};

#[test]
fn text_finds_its_includes_and_errors_find_their_lines() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tint.hlsli"), "#define TINT 0.5").unwrap();
    let (path, arguments) = (folder.path().join("unsaved.hlsl"), ["-Tps_6_0".to_owned()]);
    let compile = |value: &str, cancel| {
        let text =
            &format!("#include \"tint.hlsli\"\nfloat main() : SV_Target {{ return {value}; }}");
        dxc().compile(DxcInput::Text { text, path: Some(&path) }, &arguments, cancel)
    };
    let good = compile("TINT", None).unwrap();
    assert_eq!(Digest::of(&good.container.expect(&good.log)), Ok(Digest::Valid));
    assert_eq!(good.log, "");

    let bad = compile("tint", None).unwrap();
    let error = &bad.diagnostics[0];
    assert!(bad.container.is_none() && bad.log.starts_with(path.to_str().unwrap()), "{}", bad.log);
    assert_eq!((error.severity, &error.file), (Severity::Error, &None));
    assert_eq!((error.line, error.column), (Some(2), Some(35)));

    let cancel = AtomicBool::new(true);
    assert!(matches!(compile("TINT", Some(&cancel)), Err(DxcError::Cancelled)));
    assert!(!path.exists());
}

fn root_signature(version: &str, text: &str) -> Document {
    compile(&format!("-T rootsig_{version} -E ROOT"), &format!("#define ROOT \"{text}\""))
}

#[test]
fn root_signatures_come_back_byte_for_byte() {
    let samplers = "StaticSampler(s7), StaticSampler(s8, space = 2, mipLODBias = -0.3, \
        filter = FILTER_COMPARISON_MIN_LINEAR_MAG_POINT_MIP_LINEAR, maxAnisotropy = 2, \
        addressU = TEXTURE_ADDRESS_MIRROR_ONCE, addressW = TEXTURE_ADDRESS_BORDER, \
        comparisonFunc = COMPARISON_GREATER_EQUAL, borderColor = STATIC_BORDER_COLOR_OPAQUE_BLACK, \
        minLOD = -3.402823466e+38, maxLOD = 1e-7, visibility = SHADER_VISIBILITY_MESH), \
        StaticSampler(s9, filter = FILTER_MAXIMUM_ANISOTROPIC, maxLOD = 1e20)";
    let common = format!(
        "RootFlags(DENY_HULL_SHADER_ROOT_ACCESS | SAMPLER_HEAP_DIRECTLY_INDEXED), CBV(b1), \
        RootConstants(b0, num32BitConstants = 3, space = 9, visibility = SHADER_VISIBILITY_PIXEL), \
        DescriptorTable(SRV(t2, numDescriptors = 4), CBV(b2, offset = 0), \
        UAV(u0, numDescriptors = unbounded, space = 1, offset = 9)), \
        DescriptorTable(Sampler(s0), visibility = SHADER_VISIBILITY_VERTEX), {samplers}"
    );
    let flagged = format!(
        "{common}, UAV(u5, flags = DATA_STATIC), DescriptorTable(SRV(t9, flags = DATA_VOLATILE | \
        DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS))"
    );
    let local = "RootFlags(LOCAL_ROOT_SIGNATURE), SRV(t0)";
    for (version, text) in [("1_0", &*common), ("1_1", &*flagged), ("1_1", local)] {
        let first = root_signature(version, text);
        let clauses = first.root_signature().unwrap().unwrap().to_hlsl();
        let second = root_signature(version, &clauses.join(", "));
        let [first, second] =
            [&first, &second].map(|it| it.container().part(FourCc::RTS0).unwrap().bytes);
        assert_eq!(first, second, "{clauses:#?}");
        assert!(text == local || clauses.contains(&"StaticSampler(s7)".to_owned()), "{clauses:#?}");
    }
}

#[test]
fn subobjects_print_as_they_were_declared() {
    let mut declarations = [
        r#"GlobalRootSignature global = { "UAV(u0)" };"#,
        r#"LocalRootSignature own = { "RootFlags(LOCAL_ROOT_SIGNATURE), CBV(b0)" };"#,
        r#"TriangleHitGroup solid = { "any", "closest" };"#,
        r#"ProceduralPrimitiveHitGroup round = { "", "closest", "sphere" };"#,
        r#"SubobjectToExportsAssociation tie = { "own", "solid;round" };"#,
        "RaytracingShaderConfig sizes = { 16, 8 };",
        "RaytracingPipelineConfig depth = { 2 };",
        "RaytracingPipelineConfig1 deeper = { 3, 256 };",
        "StateObjectConfig config = { 1 };",
    ];
    let library = compile("-T lib_6_5", &declarations.join("\n"));
    let all = Subobject::all(library.container().part(FourCc::RDAT).unwrap()).unwrap();
    let mut printed: Vec<_> = all.iter().map(Subobject::to_hlsl).collect();
    printed.sort();
    declarations.sort_unstable();
    assert_eq!(printed, declarations);
}
