//! What persists between runs, and what a bad settings file does.

use std::fs;

use eframe::egui::{Theme, vec2};

use super::*;

pub(super) fn start(files: &[&str], settings: &Path) -> Window {
    let settings = SettingsFile::load(settings.to_owned());
    Window::start(files, Options::default(), |_| Choice::NoDialog, settings)
}

#[test]
fn recent_files_layout_and_theme_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("new").join("settings.json");
    let mut window = start(&[PARTICLES], &file);
    window.click("Close Control flow");
    window.pick("Add target", "MSL");
    window.pick("Profile of MSL", "browser all");
    let edge = window.pane("DXIL").right_center();
    window.drag(edge + vec2(2.0, 0.0), edge + vec2(60.0, 0.0));
    window.press(Modifiers::COMMAND, Key::T);
    let places = |window: &Window| ["DXIL", "WGSL", "MSL"].map(|title| window.pane(title));
    let before = places(&window);

    let mut window = start(&[], &file);
    assert_eq!(window.harness.ctx.theme(), Theme::Light);
    window.click("Recent");
    window.harness.get_by_label_contains("particles-compute.dxil").click();
    window.settle();
    assert_eq!(places(&window), before);
    assert!(window.shows("MSL is ok") && !window.has_pane("Control flow"));
    assert!(fs::read_to_string(&file).unwrap().contains("browser-all"));

    window.pick("Panes", "Reset the layout");
    assert!(window.has_pane("Control flow") && !window.has_pane("MSL"));
}

#[test]
fn each_damaged_file_is_kept_and_the_window_starts() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.json");
    let damaged = [r#"{"version": 1, "rec"#, r#"{"version": 1, "theme": 7}"#, "[]"];
    for text in damaged {
        fs::write(&file, text).unwrap();
        let window = start(&[SCALE], &file);
        assert!(window.shows("The settings were damaged") && window.shows("translation ok"));
        assert!(fs::read_to_string(&file).unwrap().contains("scale.dxil"));
    }
    for (number, text) in (1..).zip(damaged) {
        let kept = folder.path().join(format!("settings.damaged-{number}.json"));
        assert_eq!(fs::read_to_string(kept).unwrap(), text);
    }
}

#[test]
fn a_newer_file_is_left_alone_and_odd_values_are_tamed() {
    let folder = tempfile::tempdir().unwrap();
    let (file, newer) = (folder.path().join("settings.json"), r#"{"version": 3, "theme": []}"#);
    fs::write(&file, newer).unwrap();
    assert!(start(&[SCALE], &file).shows("from another version"));
    assert_eq!(fs::read_to_string(&file).unwrap(), newer);

    let odd = r#"{"version": 1, "sidebar_width": -5, "panes": [{"kind": "new", "size": 1},
        {"kind": "dxil", "size": -3}, {"kind": "target", "size": 1e30, "state": "?"}]}"#;
    fs::write(&file, odd).unwrap();
    let window = start(&[SCALE], &file);
    assert!(window.pane("DXIL").width() > 0.0 && window.shows("WGSL is ok"));
}

#[test]
fn a_pdb_folder_joins_older_settings_and_finds_the_source() {
    let folder = tempfile::tempdir().unwrap();
    let (file, shader) = (folder.path().join("settings.json"), folder.path().join("a.dxil"));
    fs::write(&file, r#"{"version": 1, "theme": "light", "sidebar_width": 303}"#).unwrap();
    fs::copy(path("fixtures/debug/separate.dxil"), &shader).unwrap();
    let symbols = folder.path().join("symbols");
    let document = crate::Document::from_bytes(fs::read(&shader).unwrap()).unwrap();
    let recorded = symbols.join(&*document.container().debug_name().unwrap());
    fs::create_dir(&symbols).unwrap();
    fs::copy(path("fixtures/debug/separate.pdb"), recorded).unwrap();
    let mut window = start(&[shader.to_str().unwrap()], &file);
    window.click("PDBs");
    assert!(window.shows("No PDB was found") && !window.has_pane("HLSL source"));
    for (typed, said) in [("no/such", "There is no such folder"), ("symbols", "shader uses")] {
        window.click("PDB folder");
        window.press(Modifiers::COMMAND, Key::A);
        window.send(Event::Text(folder.path().join(typed).display().to_string()));
        window.click("Add");
        assert!(window.shows(said), "{said}");
    }
    assert!(window.has_pane("HLSL source"));

    assert!(start(&[shader.to_str().unwrap()], &file).has_pane("HLSL source"));
    let saved = SettingsFile::load(file).saved;
    assert_eq!((saved.sidebar_width, saved.pdb_paths), (303.0, vec![symbols]));
}
