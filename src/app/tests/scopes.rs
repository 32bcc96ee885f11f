//! Stepping by calls, variables by scope, watches and conditions.

use eframe::egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::Window;

impl Window {
    /// At the end of the first line of `main`, in thread 3.
    fn in_calls() -> Self {
        let mut window = Self::debug("fixtures/debug/calls.dxil", None);
        window.click("Pick a thread");
        window.type_number("thread x", "3");
        window.run_to_line("float value = id.x");
        window
    }

    pub(super) fn select_line(&mut self, text: &str) {
        self.find("HLSL source", text);
        self.key(Key::Escape);
        self.click_row("HLSL source", text);
    }

    fn run_to_line(&mut self, text: &str) {
        self.select_line(text);
        self.press(Modifiers::COMMAND, Key::F10);
    }

    pub(super) fn type_into(&mut self, field: &str, text: &str) {
        self.harness.get_by_label(field).focus();
        self.settle();
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(text.to_owned()));
    }

    #[track_caller]
    fn is_at(&self, line: &str) {
        assert!(
            self.current_row("HLSL source").contains(line),
            "{}",
            self.current_row("HLSL source")
        );
    }

    /// The rows of the debugger that start so.
    fn listed(&self, start: &str) -> Vec<String> {
        self.rows("Debug").into_iter().map(|it| it.0).filter(|it| it.starts_with(start)).collect()
    }
}

#[test]
fn calls_are_stepped_over_into_and_out_of() {
    let mut window = Window::in_calls();
    window.key(Key::F10);
    window.is_at("float first = shift(value)");
    assert_eq!(window.listed("value = "), ["value = 4.0"]);
    assert_eq!(window.listed("first = "), ["first = 111.0"]);

    window.key(Key::F11);
    window.is_at("float moved");
    window.key(Key::F11);
    window.is_at("float product");
    assert_eq!(window.listed("value = "), ["value = 113.0"]);
    assert_eq!(window.listed("first = "), [""; 0]);

    window.click("Stack");
    window.expect("square at calls.hlsl:6");
    window.expect("main at calls.hlsl:19");
    window.click("shift at calls.hlsl:12");
    window.click("Values");
    assert_eq!(window.listed("value = "), ["value = 111.0"]);

    window.press(Modifiers::SHIFT, Key::F11);
    window.is_at("float second = shift(first)");
    window.press(Modifiers::SHIFT, Key::F10);
    window.is_at("float first = shift(value)");
    window.press(Modifiers::SHIFT, Key::F11);
    window.expect("This is the entry point");
}

#[test]
fn no_step_stops_at_a_marker_of_unoptimised_code() {
    let mut window = Window::in_calls();
    for _ in 0..4 {
        window.press(Modifiers::ALT, Key::ArrowDown);
        assert!(!window.selected()[0].contains("load"), "{:?}", window.selected());
    }
}

#[test]
fn a_breakpoint_stops_where_its_condition_holds_and_a_watch_follows() {
    let mut window = Window::in_calls();
    window.select_line("color += ");
    window.key(Key::F9);
    window.click("Watch");
    window.type_into("Watch 1", "color.zy / value");
    window.type_into("Condition at calls.hlsl:22", "color.x > 10");
    window.key(Key::F5);
    window.expect("visit 3 of 4");
    window.expect("color.zy / value → (9.0, 6.0)");

    window.type_into("Condition at calls.hlsl:22", "colour.x > 10");
    window.key(Key::F5);
    window.expect("condition fails: `colour.x` has no value here");
}

#[test]
fn a_line_or_a_variable_is_painted_whole_at_the_stepper_s_visit() {
    let mut window = Window::in_calls();
    window.run_to_line("color += ");
    window.press(Modifiers::COMMAND, Key::F10);
    window.expect("visit 2 of 4");
    window.select_line("color += ");
    window.expect("Value: (3, 0): 8, 16, 24");
    window.run_to_line("color += ");
    window.click_row("Debug", "color = (");
    window.expect("Value: (3, 0): 12, 24, 36");
    let is_whole = |window: &mut Window| {
        window.key(Key::F10);
        window.shows("Value: (3, 0): 16, 32, 48")
    };
    assert!((0..4).any(|_| is_whole(&mut window)));
}
