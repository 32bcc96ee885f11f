//! Files and pasted numbers as the debugger's inputs, and its outputs as files.

use std::sync::Arc;

use eframe::egui::Role;
use egui_kittest::kittest::By;

use super::files::Dropped;
use super::*;

const RECORDS: &str = "fixtures/data/records.dxil";

impl Window {
    fn drop_file(&mut self, file: &str) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path(file))));
        self.settle();
    }

    fn paste(&mut self, label: &str, text: &str) {
        self.harness.get(By::new().role(Role::SpinButton).label(label)).focus();
        self.settle();
        self.send(Event::Paste(text.to_owned()));
    }
}

#[test]
fn a_dropped_file_fills_the_input_under_it_or_the_one_that_is_chosen() {
    let mut window = Window::debug(RECORDS, None);
    window.hover(window.harness.get_by_label("Input Scene").rect().center());
    window.drop_file("fixtures/data/constants.csv");
    window.expect("results[0]: 1 2 3 4");

    window.drop_file("fixtures/data/cube.dds");
    window.expect("it holds an image");
    window.expect("results[0]: 1 2 3 4");

    window.send(Event::PointerGone);
    window.drop_file("fixtures/data/lights.csv");
    window.click("given");
    window.expect("results[2]: 2 4 1.5 -4");
    window.type_number("Seed", "9");
    window.expect("results[2]: 2 4 1.5 -4");
    window.click("Reset");
    assert!(!window.shows("results[0]: 1 2 3 4"));
}

#[test]
fn a_pasted_list_fills_a_vector_and_a_wrong_one_changes_nothing() {
    let mut window = Window::debug(RECORDS, None);
    window.paste("Scene.lights[1].colour.y", "0.3, 0.8, 0.5");
    window.expect("results[1]: 0.3 0.8 0.5");
    for (text, cause) in [("1, 2, 3, 4", "4 numbers do not fit"), ("1, two, 3", "`two` is not")] {
        window.paste("Scene.lights[1].colour.x", text);
        window.expect(cause);
        window.expect("results[1]: 0.3 0.8 0.5");
    }
}

#[test]
fn an_output_is_saved_as_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("results.csv");
    let mut window = Window::debug(RECORDS, None);
    window.choose_file("Load a file into Scene", &path("fixtures/data/constants.csv"));
    window.click("Output…");
    window.choose_file("results as CSV", &saved);
    let text = std::fs::read_to_string(saved).unwrap();
    assert!(text.starts_with("Element,x,y,z,w\n0,1.0,2.0,3.0,4.0\n"), "{text:.80}");
}
