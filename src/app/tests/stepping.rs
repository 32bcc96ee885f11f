//! Stepping through a pixel or a thread.

use eframe::egui::{Key, Modifiers, vec2};

use super::Window;

/// On a picture of 128 by 128, `uv` is the pixel's centre over 128.
const GLOSSY: &str = "assets/examples/glossy-pixel.dxil";
const UNDEFINED: &str = "fixtures/interpreter/undefined.dxil";

impl Window {
    fn stepping(pixel: [u32; 2]) -> Self {
        let mut window = Self::debug(GLOSSY, None);
        window.click_pixel("Output", pixel);
        window
    }

    pub(super) fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    /// The row of a pane that has the arrow.
    #[track_caller]
    pub(super) fn current_row(&self, title: &str) -> String {
        let arrow = self.row(title, "Current instruction").1;
        let rows = self.rows(title).into_iter();
        let beside = rows
            .filter(|(_, it)| it.left() > arrow.right() && it.y_range().contains(arrow.center().y));
        beside.map(|it| it.0).collect()
    }
}

#[test]
fn a_pixel_is_stepped_both_ways_and_shows_its_values() {
    let mut window = Window::stepping([47, 15]);
    window.expect("Step 1 of ");
    window.expect("pixel (47, 15)");
    window.click_row("DXIL", "TEXCOORD.x");
    window.press(Modifiers::COMMAND, Key::F10);
    assert!(window.current_row("DXIL").contains("TEXCOORD.x"));
    window.expect("→ 0.37109375");
    window.press(Modifiers::ALT, Key::ArrowDown);
    window.expect("→ 0.12109375");
    window.expect("uv = (0.3711, 0.1211)");
    window.row("DXIL", " is 0.1211");

    window.press(Modifiers::ALT, Key::ArrowUp);
    window.expect("→ 0.37109375");
    window.expect("uv = (0.3711, ?)");
    assert!(!window.shows("0.1211"));

    // Another pixel shows the same moment.
    window.click_pixel("Output", [63, 15]);
    window.expect("→ 0.49609375");
}

#[test]
fn a_nan_is_found_where_it_arises_and_marked_in_every_pane() {
    let mut window = Window::stepping([26, 22]);
    window.key(Key::F7);
    window.expect("A NaN arises here");
    window.expect("aim = -0.");
    assert!(window.current_row("DXIL").contains("= Log("));
    assert!(window.current_row("HLSL source").contains("pow(aim"));
    assert!(window.current_row("WGSL").contains("pow("));
    window.row("HLSL source", "aim = -0.");

    let (line, rect) = window.row("WGSL", "pow(");
    let mentions = |window: &Window| {
        window.texts().iter().filter(|(text, _)| text.starts_with("aim = -0.")).count()
    };
    let before = mentions(&window);
    window.hover(rect.left_center() + vec2((line.find("aim").unwrap() as f32 + 1.5) * 7.525, 0.0));
    assert_eq!(mentions(&window), before + 1);

    window.key(Key::F7);
    window.expect("No other NaN or infinity arises");
    window.click_pixel("Output", [64, 64]);
    window.key(Key::F7);
    window.expect("No NaN or infinity arises");
}

#[test]
fn values_never_cover_code_and_scrolling_shows_those_without_room() {
    let mut window = Window::stepping([26, 22]);
    window.key(Key::F7);
    // A value without room is announced on its whole row.
    let place_of = |window: &Window| {
        let place = window.row("HLSL source", "mirror = (").1;
        (place.left() > window.pane("HLSL source").left()).then_some(place)
    };
    let code = |window: &Window| window.row("HLSL source", "float3 mirror").1;
    assert!(code(&window).right() > window.pane("HLSL source").right() - 30.0);
    assert_eq!(place_of(&window), None);

    let rows = window.rows("DXIL");
    let is_shown = |place: &eframe::egui::Rect| place.left() > window.pane("DXIL").left();
    let values = rows.iter().filter(|(text, place)| text.contains(" is ") && is_shown(place));
    assert!(values.clone().count() >= 2);
    for (value, place) in values {
        let covered = rows.iter().find(|(text, it)| text.contains(" = ") && it.intersects(*place));
        assert_eq!(covered, None, "{value}");
    }

    window.highlighted("HLSL source");
    for _ in 0..4 {
        window.key(Key::ArrowRight);
    }
    assert!(place_of(&window).unwrap().left() > code(&window).right());
}

#[test]
fn a_breakpoint_stops_each_turn_of_a_loop_in_both_directions() {
    let mut window = Window::stepping([64, 64]);
    window.find("HLSL source", "float facing");
    let (_, line) = window.row("HLSL source", "float facing =");
    window.click_at(
        window.pane("HLSL source").left_top()
            + vec2(12.0, line.center().y - window.pane("HLSL source").top()),
    );
    window.row("HLSL source", "Breakpoint");
    for (visit, facing) in [(1, "0.9999"), (2, "0.6307"), (3, "0.01203")] {
        window.key(Key::F5);
        window.expect(&format!("visit {visit} of 3"));
        window.row("HLSL source", &format!("facing = {facing}"));
        window.row("Control flow", &format!("ran ×{visit}"));
    }
    window.press(Modifiers::SHIFT, Key::F5);
    window.expect("visit 2 of 3");
    assert!(!window.shows("ran ×3"));

    window.key(Key::F9);
    window.key(Key::F5);
    window.expect("The end");
    window.click_row("HLSL source", "float facing =");
    window.press(Modifiers::COMMAND, Key::F10);
    window.expect("visit 3 of 3");
}

#[test]
fn a_discard_is_found_and_the_lanes_show_who_waits() {
    let mut window = Window::stepping([5, 64]);
    window.press(Modifiers::SHIFT, Key::F7);
    window.expect("The pixel is discarded here");
    window.click("Lanes");
    window.expect("pixel (5, 64), a helper: true");
    window.click("Lane 5, pixel (3, 64), a helper: true");
    window.expect("Lane 5, pixel (3, 64), a helper; 24 of 32 lanes run this");
    window.expect("pixel (6, 64): waits");
}

#[test]
fn a_thread_without_debug_info_shows_what_is_undefined() {
    let mut window = Window::debug(UNDEFINED, None);
    window.click("Pick a thread");
    window.type_number("thread x", "3");
    window.key(Key::F4);
    window.expect("This lane uses no undefined value");
    window.key(Key::F11);
    window.expect("Step 2 of ");
    window.press(Modifiers::SHIFT, Key::F11);
    window.expect("Calls need debug info");
    window.key(Key::F5);
    window.find("DXIL", "load i32");
    window.row("DXIL", " is undefined");
}
