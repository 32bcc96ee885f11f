//! Saving edits, and never losing one.

use std::fs;

use eframe::egui::{ViewportCommand, ViewportEvent, ViewportId};

use super::editing::{RAMP, stripped};
use super::files::type_path;
use super::*;

const QUESTION: &str = "Save the changes?";

impl Window {
    /// Asks it to close, as the system would. Gives whether it objects.
    fn refuses_to_close(&mut self) -> bool {
        let viewport = self.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default();
        viewport.events.push(ViewportEvent::Close);
        self.harness.step();
        let commands = &self.harness.output().viewport_output[&ViewportId::ROOT].commands;
        let objects = commands.contains(&ViewportCommand::CancelClose);
        self.settle();
        objects
    }
}

#[test]
fn a_source_file_is_saved_in_its_own_spelling_but_never_over_another_change() {
    let folder = tempfile::tempdir().unwrap();
    let [file, header] = ["ramp.hlsl", "slope.h"].map(|name| folder.path().join(name));
    let text = format!("\u{feff}#include \"slope.h\"\n{RAMP}").replace("0.375", "SLOPE");
    let text = text.replace('\n', "\r\n");
    fs::write(&file, &text).unwrap();
    fs::write(&header, "#define SLOPE 3").unwrap();
    let mut window = Window::editing(&file);
    window.replace("0, 1);", "0, 7);");
    window.press(Modifiers::NONE, Key::Enter);
    window.pick("Edited file", header.to_str().unwrap());
    window.replace("3", "4");
    window.click_pixel("Output", [15, 9]);
    window.expect("Output: (15, 9): 62, ");
    window.click("Save the HLSL");
    assert_eq!(fs::read_to_string(&file).unwrap(), text.replace("0, 1);", "0, 7);\r\n    "));
    assert_eq!(fs::read_to_string(&header).unwrap(), "#define SLOPE 4");

    window.replace("4", "5");
    fs::write(&header, "#define SLOPE 60").unwrap();
    window.press(Modifiers::COMMAND, Key::S);
    window.expect_text("it has changed on disk, so save under another name");
    assert_eq!(fs::read_to_string(&header).unwrap(), "#define SLOPE 60");
    window.wait_for("The file has changed on disk");
    assert_eq!(window.edited(), "#define SLOPE 5");
    window.click("Load it");
    assert_eq!(window.edited(), "#define SLOPE 60");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(window.edited(), "#define SLOPE 5");
}

#[test]
fn a_container_replaces_the_opened_one_only_while_that_is_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let file = stripped(folder.path());
    let first = fs::read(&file).unwrap();
    let mut window = Window::editing(&file);
    window.replace("0.375", "0.125");
    window.click("Save container…");
    type_path(&mut window, &file);
    assert_ne!(fs::read(&file).unwrap(), first);

    fs::write(&file, &first[..100]).unwrap();
    window.press(Modifiers::COMMAND, Key::R);
    assert!(window.edited().contains("0.125") && !window.shows("Cannot read"));
    window.click("Save container…");
    type_path(&mut window, &file);
    window.expect_text("it has changed on disk");
    assert_eq!(fs::read(&file).unwrap(), first[..100]);
}

#[test]
fn no_way_out_drops_an_edit_unasked() {
    let folder = tempfile::tempdir().unwrap();
    let (file, saved) = (stripped(folder.path()), folder.path().join("kept.hlsl"));
    let mut window = Window::with_dxc(&[&file, &path(SCALE)], "scripts/dxc");
    window.click("Edit the HLSL");
    assert!(!window.refuses_to_close(), "nothing has changed yet");
    window.replace("0.375", "0.125");
    window.click("Close Decompiled HLSL");
    window.press(Modifiers::COMMAND, Key::R);
    window.press(Modifiers::COMMAND, Key::PageDown);
    assert!(window.refuses_to_close() && window.shows(QUESTION));
    window.click("Cancel");
    window.press(Modifiers::COMMAND, Key::PageUp);
    window.pick("Panes", "Source or decompiled HLSL");
    window.press(Modifiers::NONE, Key::Escape);
    window.click("Stop editing the HLSL");
    window.expect_text(QUESTION);
    window.press(Modifiers::NONE, Key::Escape);
    assert!(window.edited().contains("0.125") && window.wgsl().contains("0.125"));

    // A dialog that is cancelled, and a write that fails, lead back to the question.
    window.press(Modifiers::COMMAND, Key::W);
    window.click("Save changes");
    window.click("Cancel");
    window.click("Save changes");
    type_path(&mut window, &file);
    assert!(window.shows(QUESTION) && window.shows("would overwrite the input"));
    window.click("Save changes");
    type_path(&mut window, &saved);
    assert!(window.shows("Files (1)") && fs::read_to_string(saved).unwrap().contains("0.125"));
}

#[test]
fn discarding_an_edit_shows_the_original_again() {
    let folder = tempfile::tempdir().unwrap();
    let mut window = Window::editing(&stripped(folder.path()));
    window.replace("0.375", "0.125");
    window.click("Stop editing the HLSL");
    window.click("Discard changes");
    assert!(window.wgsl().contains("0.375") && !window.shows("Before the edit"));
    assert!(!window.refuses_to_close());
}
