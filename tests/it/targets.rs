//! SPIR-V, MSL, HLSL and GLSL: their compilers' verdicts, their bindings and their line maps.

use std::fs;
use std::path::Path;
use std::process::Command;

use dxlens::{Document, Options, Output, Status, Target};

use crate::support::{dxlens_with, files_under, fixture, root};

fn output(path: &Path, target: Target) -> Output {
    let document = Document::from_bytes(fs::read(path).unwrap()).unwrap();
    document.output(&document.translate(&document.entries()[0], &Options::default()), target)
}

#[track_caller]
fn accepts(command: &mut Command) {
    let ran = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let said = [ran.stdout, ran.stderr].concat();
    assert!(ran.status.success(), "{command:?}\n{}", String::from_utf8_lossy(&said));
}

#[test]
fn the_validators_accept_spirv_and_glsl() {
    let folder = tempfile::tempdir().unwrap();
    let mut shaders = files_under(&root().join("assets/examples"), "dxil");
    shaders.push(fixture("targets/awkward.dxil"));
    for target in ["spirv", "glsl", "msl", "hlsl"] {
        let paths: Vec<_> =
            [folder.path()].into_iter().chain(shaders.iter().map(|p| &**p)).collect();
        dxlens_with(&format!("check --target {target} --emit"), &paths).exits(0);
    }
    for extension in ["spv", "glsl", "metal", "hlsl"] {
        assert_eq!(files_under(folder.path(), extension).len(), shaders.len());
    }
    for path in files_under(folder.path(), "spv") {
        accepts(Command::new("spirv-val").args(["--target-env", "vulkan1.1"]).arg(path));
    }
    for path in files_under(folder.path(), "glsl") {
        let text = fs::read_to_string(&path).unwrap();
        let flags = text.lines().find_map(|line| line.strip_prefix("// glslangValidator "));
        accepts(Command::new("glslangValidator").args(flags.unwrap().split(' ')).arg(path));
    }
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
        let output = output(&fixture("targets/awkward.dxil"), target);
        for part in parts {
            assert!(output.text().contains(part), "no `{part}` in:\n{}", output.text());
        }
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
    let output = output(&fixture("targets/bits.dxil"), Target::Hlsl);
    for part in ["-enable-16bit-types", "return asuint16(dxlens_bits", ", low, high);"] {
        assert!(output.text().contains(part), "no `{part}` in:\n{}", output.text());
    }
}
