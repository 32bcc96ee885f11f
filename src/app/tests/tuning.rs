//! Editing the WGSL, which is then validated, run and compared with the DXIL.

use super::editing::compiled;
use super::files::type_path;
use super::*;

const HALVE: &str = "fixtures/generated/halve.dxil";
const AGREE: &str = "Edited WGSL against the DXIL: the engines agree";
const DIFFER: &str = "Edited WGSL against the DXIL: the engines differ";

fn tuning(files: &[&str]) -> Window {
    let mut window = Window::on(files, Gpu::in_this_process(str::to_owned));
    window.click("Edit the WGSL");
    window
}

#[test]
fn edited_wgsl_is_validated_run_and_compared() {
    let mut window = tuning(&[HALVE]);
    window.click("Input numbers");
    window.type_number("numbers", "8");
    window.replace("* 0.5", "/ 2.0");
    window.expect(AGREE);
    window.replace("/ 2.0", "/ 4.0");
    for text in [DIFFER, "halves before[0]: 4", "halves[0]: 2", "halves difference[0]: -2"] {
        window.expect(text);
    }
    window.replace("/ 4.0", "/ missing");
    let line = window.wgsl().lines().position(|it| it.contains("* 0.5")).unwrap() + 1;
    window.expect_text(&format!("Line {line}: no definition in scope"));
    window.expect("halves[0]: 2");

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("tuned.wgsl");
    window.press(Modifiers::COMMAND, Key::S);
    type_path(&mut window, &file);
    assert_eq!(std::fs::read_to_string(file).unwrap(), window.wgsl().replace("* 0.5", "/ missing"));
}

#[test]
fn a_pixel_shader_runs_as_it_is_written_with_its_varyings_packed() {
    let source = "float4 main(float2 a : A, float b : B, nointerpolation uint c : C) : SV_Target {
        return float4(a * 0.375, b, c); }";
    let folder = tempfile::tempdir().unwrap();
    let file = compiled(folder.path(), &[("a.hlsl", source)], "-T ps_6_0");
    let mut window = tuning(&[file.to_str().unwrap()]);
    window.replace("0.375", "(0.75 / 2.0)");
    window.expect(AGREE);
    window.replace("0.75", "0.5");
    window.expect(DIFFER);
}

#[test]
fn a_vertex_shader_runs_as_it_is_written_once_it_is_linked() {
    let vertex = "float4 main(float3 p : POSITION) : SV_Position { return float4(p * 0.375, 1); }";
    let pixel = "float4 main() : SV_Target { return 1; }";
    let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let vertex = compiled(folders[0].path(), &[("a.hlsl", vertex)], "-T vs_6_0");
    let pixel = compiled(folders[1].path(), &[("a.hlsl", pixel)], "-T ps_6_0");
    let files = [&vertex, &pixel].map(|file| file.to_str().unwrap());
    for (files, verdict) in [(&files[..1], "Link the shader with a pixel shader"), (&files, DIFFER)]
    {
        let mut window = tuning(files);
        window.expect(AGREE);
        window.replace("0.375", "0.5");
        window.expect(verdict);
    }
}

#[test]
fn without_an_adapter_the_interpreter_does_not_stand_in() {
    let mut window = Window::open(&[HALVE]);
    window.click("Edit the WGSL");
    window.expect("The GPU cannot run the edited WGSL");
    assert!(!window.shows("halves[0]"));
}
