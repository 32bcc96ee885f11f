//! Samplers, the dispatch and large targets; long runs; and memory and constants at a step.

use std::time::{Duration, Instant};

use eframe::egui::{Event, Key, Modifiers, Role};
use egui_kittest::kittest::{By, Queryable};

use super::{Window, path};
use crate::gpu::Gpu;
use crate::run::{Address, Description};

const LOOKUP: &str = "fixtures/data/lookup.dxil";

impl Window {
    /// Draws frames, with work under way, until a text shows.
    #[track_caller]
    fn run_until(&mut self, part: &str) {
        let start = Instant::now();
        while !self.shows(part) {
            assert!(start.elapsed() < Duration::from_secs(60), "`{part}` never showed");
            self.harness.step();
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// As `type_number`, but it waits for no work.
    fn start_with(&mut self, label: &str, text: &str) {
        self.harness.get(By::new().role(Role::SpinButton).label(label)).focus();
        self.harness.run_steps(2);
        self.harness.event(Event::Text(text.to_owned()));
        self.harness.key_press(Key::Enter);
        self.harness.run_steps(3);
    }
}

#[test]
fn a_sampler_s_state_reaches_either_engine_and_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("inputs.yaml");
    for (gpu, engine) in [(Some(Gpu::in_this_process(str::to_owned)), "GPU"), (None, "CPU")] {
        let mut window = Window::debug(LOOKUP, gpu);
        window.choose_file("Load…", &path("fixtures/data/lookup.yaml"));
        // Between the two texels, outside them, on the first, and a comparison.
        window.expect("found[0]: 1.5 3 1 0");
        window.click("Input plain");
        window.pick("plain mag filter", "Nearest");
        window.pick("plain min filter", "Nearest");
        window.pick("plain address u", "Repeat");
        window.expect("found[0]: 1 1 1 0");
        window.pick("plain address u", "Border");
        window.pick("plain border", "Black");
        window.expect("found[0]: 1 0 1 0");
        window.type_number("plain LOD min", "1");
        window.expect("found[0]: 7 0 7 0");
        window.click("Undo");
        window.click("Input plain");
        window.click("Input shadow");
        window.pick("shadow comparison", "Greater");
        window.expect("found[0]: 1 0 1 1");
        window.expect(&format!("Ran on the {engine}"));
        window.choose_file("Save…", &saved);
    }
    let mut window = Window::debug(LOOKUP, None);
    window.choose_file("Load…", &saved);
    window.expect("found[0]: 1 0 1 1");
}

#[test]
fn a_static_sampler_can_be_overridden() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("inputs.yaml");
    let mut window = Window::debug(LOOKUP, Some(Gpu::in_this_process(str::to_owned)));
    let found = |window: &Window| window.row("Debug", "found[1]:").0;
    let before = found(&window);
    window.click("Input static sampler s2");
    window.pick("static sampler s2 address u", "Repeat");
    assert_ne!(found(&window), before);
    window.expect("Ran on the GPU");
    window.choose_file("Save…", &saved);
    let read = Description::parse(&std::fs::read(saved).unwrap()).unwrap();
    assert_eq!(read.samplers[2].address, [Address::Repeat, Address::Clamp, Address::Clamp]);
}

#[test]
fn the_dispatch_can_be_changed_and_is_saved_into_a_file_that_had_none() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("inputs.yaml");
    let mut window = Window::debug(LOOKUP, None);
    window.choose_file("Load…", &path("fixtures/data/lookup.yaml"));
    window.expect("found[4]: 0 0 0 0");
    window.type_number("Dispatch x", "3");
    window.expect("found[4]: 1.5 3 1 0");
    window.choose_file("Save…", &saved);
    let text = std::fs::read_to_string(saved).unwrap();
    assert!(text.contains("DispatchGroupCount: [3, 1, 1]") && text.contains("# Two"), "{text}");
}

#[test]
fn a_target_wider_than_the_adapter_s_textures_shows_whole() {
    let mut window = Window::debug("fixtures/generated/shade.dxil", None);
    window.click("Size");
    window.type_number("Height", "3");
    window.type_number("Width", "3840");
    window.key(Key::Escape);
    window.expect("Output: 3840×3, ");
    window.click("Pick a pixel");
    window.type_number("pixel x", "3839");
    window.expect("Output: (3839, 0): ");
    assert!(!window.shows("did not run"));
}

#[test]
fn a_long_run_shows_its_progress_over_the_old_result_and_can_be_cancelled() {
    let mut window = Window::debug("fixtures/data/slow.dxil", None);
    window.type_number("Dispatch x", "1");
    window.type_number("Work.turns", "20000");
    assert!(!window.shows("out of date"));
    window.start_with("Dispatch x", "65535");
    window.run_until("Output is out of date");
    window.run_until("%");
    window.harness.get_by_label("Cancel").click();
    window.settle();
    window.expect("Running was cancelled");
    window.expect("Output is out of date");
    window.expect("counts[0]: 20000");

    window.harness.get_by_label("Run again").click();
    window.run_until("%");
    // An edit gives the long run up, or this would never settle.
    window.start_with("Dispatch x", "2");
    window.settle();
    window.expect("counts[1]: 20000");
    assert!(!window.shows("out of date") && !window.shows("Cancel"));
}

#[test]
fn memory_shows_as_it_is_at_the_step() {
    let mut window = Window::debug("fixtures/data/reverse.dxil", None);
    window.click("Pick a thread");
    window.click("Memory");
    window.expect("groupshared cells[1]: ·");
    window.select_line("cells[index] =");
    window.press(Modifiers::COMMAND, Key::F10);
    window.expect("groupshared cells[1]: 10");
    window.type_number("columns", "2");
    window.expect("groupshared cells[1]: 20 30");

    window.click("Memory on show");
    window.harness.get(By::new().role(Role::Button).label("turned")).click();
    window.settle();
    let rows =
        |window: &Window, text| window.rows("Debug").iter().filter(|it| it.0 == text).count();
    assert_eq!(rows(&window, "turned[0]: 30"), 1);
    window.key(Key::F5);
    assert_eq!(rows(&window, "turned[0]: 30"), 2);
    window.press(Modifiers::SHIFT, Key::F5);
    assert_eq!(rows(&window, "turned[0]: 30"), 1);
}

#[test]
fn watches_and_conditions_read_constants() {
    let mut window = Window::debug("fixtures/data/records.dxil", None);
    window.choose_file("Load a file into Scene", &path("fixtures/data/constants.csv"));
    window.click("Pick a thread");
    window.click("Watch");
    window.type_number("Scene.lights[1].colour.y", "0.25");
    window.type_into("Watch 1", "lights[1].colour.y + Scene.lights[2 - 1].colour.g");
    window.expect(".g → 0.5");

    let mut window = Window::debug("fixtures/data/slow.dxil", None);
    window.type_number("Work.turns", "5");
    window.click("Pick a thread");
    window.select_line("count += ");
    window.key(Key::F9);
    window.click("Watch");
    window.type_into("Condition at slow.hlsl:9", "turn == turns - 2");
    window.key(Key::F5);
    window.expect("visit 4 of 5");
}

#[test]
fn a_multisampled_input_is_edited_sample_by_sample() {
    let mut window = Window::debug("fixtures/data/resolve.dxil", None);
    window.click("Input frame");
    window.type_number("texel", &(2 * 64 * 64).to_string());
    window.expect("(0, 0) sample 2");
    window.type_number("frame.x", "9");
    let row = window.row("Debug", "reds[0]:").0;
    assert_eq!(row.split(' ').position(|it| it == "9"), Some(3), "{row}");
}

#[test]
fn a_buffer_s_row_is_found_by_its_number_or_its_nan() {
    let mut window = Window::debug("fixtures/races/missing-barrier.dxil", None);
    window.type_number("go to", "70");
    window.expect("1 write to Out[70]");
    window.expect("Out[70]: ");

    let mut window = Window::debug("fixtures/data/records.dxil", None);
    window.type_number("Scene.lights[1].colour.y", "nan");
    window.click("1 NaN");
    window.expect("1 write to results[1]");
}
