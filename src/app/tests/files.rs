//! Opening, switching, reloading and exporting.

use std::fs;
use std::sync::Arc;

use super::*;

#[derive(Debug)]
pub(super) struct Dropped(pub PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

pub(super) fn type_path(window: &mut Window, path: &Path) {
    assert!(window.shows("No file dialog is available"));
    window.press(Modifiers::COMMAND, Key::A);
    window.send(Event::Text(path.display().to_string()));
    let replaces = window.shows("Replace the file");
    window.press(Modifiers::NONE, Key::Enter);
    if replaces {
        window.click("Replace the file");
    }
}

#[test]
fn dropped_files_open_and_each_keeps_its_selection() {
    let mut window = Window::open(&[]);
    assert!(window.shows("No shader is open"));
    for file in [SCALE, PARTICLES] {
        window.harness.input_mut().dropped_files.push(Arc::new(Dropped(path(file))));
    }
    window.settle();
    window.click_row("DXIL", "= add ");
    window.click("particles-compute.dxil");
    assert!(window.wgsl().contains("atomicAdd") && window.selected().is_empty());
    window.press(Modifiers::COMMAND, Key::W);
    assert!(window.shows("Files (1)") && window.selected()[0].contains("= add "));
    window.press(Modifiers::COMMAND, Key::W);
    assert!(window.shows("No shader is open"));
}

#[test]
fn the_dialog_and_the_examples_menu_open_files() {
    let mut window = Window::with(&[], Options::default(), |_| Choice::Paths(vec![path(SCALE)]));
    window.click("Open…");
    assert!(window.wgsl().contains("@workgroup_size(4, 2"));
    window.click("Examples");
    window.harness.get_by_label_contains("blur-compute").click();
    window.settle();
    assert!(window.wgsl().contains("workgroupBarrier"));
}

#[test]
fn an_unreadable_file_shows_its_message_until_it_is_mended() {
    let folder = tempfile::tempdir().unwrap();
    let (file, bytes) = (folder.path().join("cut.dxil"), fs::read(path(SCALE)).unwrap());
    fs::write(&file, &bytes[..100]).unwrap();
    let mut window = Window::open(&[]);
    window.press(Modifiers::COMMAND, Key::O);
    type_path(&mut window, &file);
    assert!(window.shows("Cannot read cut.dxil") && window.shows("at byte 100"));

    fs::write(&file, bytes).unwrap();
    window.press(Modifiers::COMMAND, Key::R);
    assert!(window.shows("translation ok"));
}

#[test]
fn an_export_writes_the_pane_or_says_why_not() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::open(&[SCALE]);
    window.click("Export WGSL");
    type_path(&mut window, &folder.path().join("out.wgsl"));
    assert_eq!(fs::read_to_string(folder.path().join("out.wgsl")).unwrap(), window.wgsl());

    window.click("LLVM");
    window.press(Modifiers::COMMAND, Key::S);
    type_path(&mut window, &folder.path().join("out.ll"));
    let listing = window.file().shader().done().unwrap().document.disassembly();
    assert_eq!(fs::read_to_string(folder.path().join("out.ll")).unwrap(), listing);

    window.click("Export WGSL");
    type_path(&mut window, &folder.path().join("out.ll").join("below-a-file.wgsl"));
    assert!(window.shows("Cannot write"));
}

#[test]
fn an_export_never_replaces_an_open_shader() {
    let folder = tempfile::tempdir().unwrap();
    let (file, bytes) = (folder.path().join("open.dxil"), fs::read(path(SCALE)).unwrap());
    fs::write(&file, &bytes).unwrap();
    let mut window = Window::open(&[file.to_str().unwrap()]);
    window.click("Export WGSL");
    type_path(&mut window, &folder.path().join(".").join("open.dxil"));
    assert!(window.shows("would overwrite the input"));
    assert_eq!(fs::read(file).unwrap(), bytes);
}

#[test]
fn typing_narrows_the_entry_points() {
    let mut window = Window::open(&["fixtures/cli/two-entries.dxil"]);
    window.click("first (compute), 1 of 2");
    assert!(window.shows("2 of 2 entry points"));
    window.send(Event::Text("COMP sec".to_owned()));
    assert!(window.shows("1 of 2 entry points"));
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.wgsl().contains("2222") && !window.shows("entry points"));
}

#[test]
fn a_file_that_changes_on_disk_reloads_and_keeps_its_selection() {
    let folder = tempfile::tempdir().unwrap();
    let (file, bytes) = (folder.path().join("live.dxil"), fs::read(path(SCALE)).unwrap());
    fs::write(&file, &bytes).unwrap();
    let mut window = Window::open(&[file.to_str().unwrap()]);
    window.click_row("DXIL", "= add ");
    let selected = window.selected();

    fs::write(&file, &bytes[..100]).unwrap();
    window.wait_for("Cannot read live.dxil");
    fs::write(&file, &bytes).unwrap();
    window.wait_for("translation ok");
    assert_eq!(window.selected(), selected);
    assert!(window.highlighted("WGSL").contains("+ 1"));
}

#[test]
fn a_library_has_an_entry_picker_or_nothing_to_translate() {
    let mut window =
        Window::open(&["fixtures/cli/two-entries.dxil", "fixtures/cli/no-entries.dxil"]);
    assert!(window.wgsl().contains("1111"));
    window.pick("first (compute), 1 of 2", "second (compute)");
    assert!(window.wgsl().contains("2222") && !window.wgsl().contains("1111"));
    window.press(Modifiers::COMMAND, Key::PageDown);
    assert!(window.shows("Nothing to translate"));
}

#[test]
fn a_selection_moves_to_the_same_instruction_of_changed_code() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("live.dxil");
    fs::copy(path(WIDE_ATOMICS), &file).unwrap();
    let mut window = Window::open(&[file.to_str().unwrap()]);
    window.click_row("DXIL", "ret void");
    let before = window.file().selection.main();
    fs::copy(path(SCALE), &file).unwrap();
    window.wait_for("colours");
    assert_eq!(window.selected(), ["ret void"]);
    assert_ne!(window.file().selection.main(), before);
}

/// The source changes behind the watcher's back, so that its message shows when it is read again.
#[test]
fn hlsl_reloads_when_a_file_that_it_includes_changes_or_appears() {
    let folder = tempfile::tempdir().unwrap();
    let [source, outer, inner] = ["a.hlsl", "outer.h", "inner.h"].map(|it| folder.path().join(it));
    let define = |function: &str| {
        fs::write(&source, format!("#include \"outer.h\"\nvoid {function}() {{}}")).unwrap();
        let file = fs::File::options().write(true).open(&source).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    };
    define("mine");
    fs::write(&outer, "").unwrap();
    let mut window = Window::open(&[source.to_str().unwrap()]);
    assert!(window.shows("no function `main`"));

    define("main");
    fs::write(&outer, "#include \"inner.h\"").unwrap();
    window.wait_for("does not show the stage");
    define("mine");
    fs::write(&inner, "").unwrap();
    window.wait_for("no function `main`");
}
