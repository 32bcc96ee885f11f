//! Names and notes, and their files.

use std::fs;

use super::navigating::{LIT, SOURCE};
use super::*;

const STRIPPED: &str = "fixtures/readable/stripped.dxil";
const DECOMPILED: &str = "Decompiled HLSL";

fn start(file: &str, folder: &Path) -> Window {
    let settings = SettingsFile::load(folder.join("settings.json"));
    Window::start(&[file], Options::default(), |_| Choice::NoDialog, settings)
}

impl Window {
    /// Types into the dialog that the keys open, and ends it.
    fn give(&mut self, modifiers: Modifiers, text: &str) {
        self.press(modifiers, Key::F2);
        self.press(Modifiers::COMMAND, Key::A);
        self.press(Modifiers::NONE, Key::Backspace);
        self.send(Event::Text(text.to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn transfer(&mut self, command: &str, path: &Path) {
        self.press(Modifiers::COMMAND, Key::P);
        self.send(Event::Text(command.to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(path.display().to_string()));
        self.press(Modifiers::NONE, Key::Enter);
    }
}

#[test]
fn names_and_notes_show_in_every_pane_and_survive_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = start(STRIPPED, folder.path());
    window.click_word("WGSL", "return v16", "v16");
    window.give(Modifiers::NONE, "scaled");
    window.click_word("DXIL", "%scaled = ", "scaled");
    window.give(Modifiers::SHIFT, "no bias yet");
    window.click_word("WGSL", "var t3", "t3");
    window.give(Modifiers::NONE, "albedo");
    window.click_word("DXIL", "; c1.x", "c1");
    window.press(Modifiers::NONE, Key::F2);
    window.send(Event::Text("loop".to_owned()));
    window.harness.get_by_label_contains("The member").click();
    window.settle();
    window.click("Apply");

    for window in [window, start(STRIPPED, folder.path())] {
        let wgsl = window.wgsl();
        assert!(wgsl.contains("// no bias yet\n    let scaled = "), "{wgsl}");
        assert!(wgsl.contains("var albedo") && wgsl.contains("scaled + b1.loop_1"), "{wgsl}");
        assert!(window.shows("naga valid"));
        let dxil = window.file().shader().done().unwrap().compact.code.as_str();
        assert!(
            ["%scaled = fmul", "  ; no bias yet", "; albedo", "; loop.x"]
                .iter()
                .all(|it| dxil.contains(it))
        );
        assert!(
            ["float4 scaled = ", "// no bias yet", "albedo"]
                .iter()
                .all(|it| window.has_row(DECOMPILED, it))
        );
    }
}

#[test]
fn a_bad_name_is_explained_and_an_empty_one_restores_the_first() {
    let mut window = Window::open(&[LIT]);
    let before = window.wgsl().to_owned();
    window.click_word(SOURCE, "< alphaCutoff", "alphaCutoff");
    window.give(Modifiers::NONE, "2 low");
    assert!(window.shows("a name starts with a letter"));
    window.give(Modifiers::NONE, "roughness");
    assert!(window.shows("another has that name"));
    window.give(Modifiers::NONE, "threshold");
    assert_eq!(
        window.wgsl().replace("threshold", "alphaCutoff").split_whitespace().collect::<String>(),
        before.split_whitespace().collect::<String>()
    );
    window.click_word(SOURCE, "float alphaCutoff", "alphaCutoff");
    window.row(SOURCE, "threshold");
    window.give(Modifiers::NONE, "");
    assert_eq!(window.wgsl(), before);
}

#[test]
fn names_are_shared_as_a_file() {
    let (folder, slices) = (tempfile::tempdir().unwrap(), "fixtures/debug/slices.dxil");
    let (shared, copy) =
        (path("fixtures/debug/slices.names.json"), folder.path().join("copy.json"));
    let mut window = Window::open(&[slices]);
    window.transfer("Import names", &shared);
    assert!(window.wgsl().contains("words") && window.wgsl().contains("// Größe: 64"));
    window.transfer("Export names", &copy);
    assert_eq!(
        fs::read_to_string(copy).unwrap(),
        fs::read_to_string(&shared).unwrap().replace('\r', "")
    );

    let mut window = Window::open(&[STRIPPED]);
    window.transfer("Import names", &shared);
    assert!(window.shows("is for the shader with hash"));
}
