//! Editing HLSL, and seeing what that does.

use std::fs;

use super::files::type_path;
use super::*;
use crate::container::Digest;
use crate::document::Document;
use crate::files::{Dxc, DxcInput};

pub(super) const DECOMPILED: &str = "Decompiled HLSL";
pub(super) const RAMP: &str = "cbuffer Look : register(b2) { float gain; };
Texture2D<float4> spare : register(t5);
float4 main(float4 position : SV_Position, float3 unused : NORMAL) : SV_Target {
    return float4(position.x * 0.375, position.y * gain, 0, 1);
}
";

/// Compiles the first of the files, and leaves only the container in `folder`.
pub(super) fn compiled(folder: &Path, files: &[(&str, &str)], arguments: &str) -> PathBuf {
    let sources = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let file = sources.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }
    let root = sources.path().display().to_string();
    let arguments: Vec<_> = arguments.split(' ').map(|it| it.replace('$', &root)).collect();
    let (dxc, main) =
        (Dxc::find(Some(&path("scripts/dxc"))).unwrap(), sources.path().join(files[0].0));
    let made = dxc.compile(DxcInput::File(&main), &arguments, None).unwrap();
    let file = folder.join("shader.dxil");
    fs::write(&file, made.container.expect(&made.log)).unwrap();
    file
}

pub(super) fn stripped(folder: &Path) -> PathBuf {
    compiled(folder, &[("ramp.hlsl", RAMP)], "-T ps_6_0 -Qstrip_reflect -Qstrip_debug")
}

impl Window {
    pub(super) fn with_dxc(files: &[&Path], dxc: &str) -> Self {
        let mut settings = SettingsFile::default();
        settings.saved.dxc = Some(path(dxc));
        let files: Vec<_> = files.iter().map(|file| file.to_str().unwrap()).collect();
        Self::start(&files, Options::default(), |_| Choice::NoDialog, settings)
    }

    pub(super) fn editing(file: &Path) -> Self {
        let mut window = Self::with_dxc(&[file], "scripts/dxc");
        window.click("Edit the HLSL");
        window
    }

    /// Finds `old` in the editor, which selects it, and types over it.
    pub(super) fn replace(&mut self, old: &str, new: &str) {
        self.click_at(self.harness.get_by_label("Editor").rect().center());
        self.press(Modifiers::COMMAND, Key::Home);
        self.press(Modifiers::COMMAND, Key::F);
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(old.to_owned()));
        assert!(!self.shows("no match"), "no `{old}`");
        self.press(Modifiers::NONE, Key::Escape);
        self.send(Event::Text(new.to_owned()));
    }

    pub(super) fn edited(&self) -> &str {
        self.file().edits.hlsl.as_ref().unwrap().code().as_str()
    }

    #[track_caller]
    pub(super) fn expect_text(&self, part: &str) {
        let texts: Vec<_> = self.texts().into_iter().map(|it| it.0).collect();
        assert!(self.shows(part), "no `{part}` in {texts:?}");
    }
}

#[test]
fn a_stripped_shader_is_edited_seen_and_saved_with_its_interface() {
    let folder = tempfile::tempdir().unwrap();
    let (file, saved) = (stripped(folder.path()), folder.path().join("new.dxil"));
    let mut window = Window::with_dxc(&[&file], "scripts/dxc");
    window.find(DECOMPILED, "0.375");
    window.click_row(DECOMPILED, "0.375");
    assert!(window.selected().iter().any(|it| it.contains("0.375")), "{:?}", window.selected());
    (0..2).for_each(|_| window.press(Modifiers::NONE, Key::Escape));

    window.click("Edit the HLSL");
    window.expect("No number differs");
    window.replace("0.375", "0.125");
    window.expect_text("Same interface");
    window.click_pixel("Output", [15, 9]);
    window.expect("Before: (15, 9): 5.8125, ");
    window.expect("Output: (15, 9): 1.9375, ");
    window.expect("Difference: (15, 9): 3.875, 0, 0, 0");
    window.expect("16384 of 65536 numbers differ, by up to 31.875");

    window.click("Save container…");
    type_path(&mut window, &saved);
    let [original, edited] = [file, saved].map(|it| Document::open(it).unwrap());
    assert_eq!(original.interface_changes(&edited), []);
    assert_eq!(edited.digest(), Digest::Valid);
    assert!(edited.disassembly().contains("1.250000e-01"));
    assert!(edited.debug_info().lines.files.is_empty(), "it is as stripped as the original");
}

#[test]
fn an_error_shows_at_its_line_over_the_last_good_result_until_it_is_undone() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::editing(&stripped(folder.path()));
    window.replace("0.375", "2");
    window.click_pixel("Output", [15, 9]);
    window.replace("float2(2", "float2(oops");
    let line = window.edited().lines().position(|it| it.contains("oops")).unwrap() + 1;
    window.expect_text(&format!("Line {line}: use of undeclared identifier 'oops'"));
    window.expect_text("showing the last good text");
    window.expect("Output: (15, 9): 31, ");

    window.click("Save container…");
    type_path(&mut window, &folder.path().join("new.dxil"));
    assert!(window.shows("does not compile") && !folder.path().join("new.dxil").exists());

    window.click_at(window.harness.get_by_label("Editor").rect().center());
    (0..2).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    window.expect("Output: (15, 9): 5.8125, ");
    window.press(Modifiers::COMMAND, Key::Y);
    window.expect("Output: (15, 9): 31, ");
    assert!(!window.shows(&format!("Line {line}:")) && window.shows("Compiled"));
}

#[test]
fn the_inputs_outlast_an_edit_that_drops_a_resource_or_needs_another() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ramp.hlsl");
    fs::write(&file, RAMP).unwrap();
    let mut window = Window::editing(&file);
    window.type_number("Look.gain", "2");
    window.click_pixel("Output", [15, 9]);
    window.replace("y * gain", "y");
    window.expect("Before: (15, 9): 5.8125, 19, ");
    window.expect("Output: (15, 9): 5.8125, 9.5, ");

    window.replace("position.y, 0", "position.y * gain * 2, spare[uint2(0, 0)].x");
    window.expect_text("Interface differs");
    window.expect("Input spare");
    window.expect("Before: (15, 9): 5.8125, 19, 0, ");
    window.expect("Output: (15, 9): 5.8125, 38, ");
}

#[test]
fn source_from_debug_info_compiles_with_its_includes_and_arguments() {
    let main = "#include \"../common/scale.h\"\n#include <far.h>
RWStructuredBuffer<uint> sums;
[numthreads(4, 1, 1)] void add(uint id : SV_DispatchThreadID) { sums[id] = scale(id) + FAR; }";
    let files = [
        ("src/main.hlsl", main),
        ("common/scale.h", "uint16_t scale(uint x) { return (uint16_t)x * FACTOR; }"),
        ("lib/far.h", "#define FAR 100"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let arguments = "-T cs_6_2 -E add -enable-16bit-types -D FACTOR=3 -I $/lib -Zi -Qembed_debug";
    let mut window = Window::editing(&compiled(folder.path(), &files, arguments));
    window.expect("sums[2]: 106");
    window.click("Edited file");
    window.harness.get_by_label_contains("src/../common/scale.h").click();
    window.settle();
    window.replace("FACTOR", "FACTOR * wrong");
    window.expect_text("scale.h:1: use of undeclared identifier 'wrong'");
    window.replace("wrong", "2");
    for row in ["sums before[2]: 106", "sums[2]: 112", "sums difference[2]: 6"] {
        window.expect(row);
    }
}

#[test]
fn a_pdb_gives_the_source_and_the_arguments_too() {
    let window = Window::editing(&path("fixtures/debug/slim.dxil"));
    window.expect_text("Same interface");
    window.expect("No number differs");
    assert!(window.file().shader().done().unwrap().document.disassembly().contains("alloca"));
}

#[test]
fn a_shader_with_source_can_be_shown_decompiled() {
    let mut window = Window::open(&["fixtures/debug/embedded.dxil"]);
    window.pick("Source file", DECOMPILED);
    window.row(DECOMPILED, "// dxc -T ps_6_0");
    window.pick("Source file", "./light.hlsli");
    window.row("HLSL source", "Light makeLight(");
}

#[test]
fn without_a_compiler_the_editor_asks_for_one() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::with_dxc(&[&stripped(folder.path())], "no-such-program");
    window.click("Edit the HLSL");
    window.expect_text("No dxc was found");
    for (typed, answer) in [("absent", "There is no such file"), ("scripts/dxc", "Same interface")]
    {
        window.click("Path of dxc");
        window.press(Modifiers::COMMAND, Key::A);
        window.send(Event::Text(path(typed).display().to_string()));
        window.press(Modifiers::NONE, Key::Enter);
        window.expect_text(answer);
    }
    assert!(window.file().edits.unsaved().next().is_none(), "no key went to the text");
}

#[test]
fn a_file_that_does_not_compile_is_mended_in_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("ramp.hlsl");
    fs::write(&file, RAMP.replace("* gain", "* gian")).unwrap();
    let mut window = Window::editing(&file);
    window.expect_text("Line 4: use of undeclared identifier 'gian'");
    window.replace("gian", "gain");
    window.expect_text("translation ok");
}
