//! Comparing builds, and what they cost.

use std::fs;

use super::*;

const MARCH: &str = "fixtures/diff/march.dxil";
const COUNTED: &str = "fixtures/diff/counted.dxil";

fn changed_rows(window: &Window) -> Vec<String> {
    let rows = window.rows("Diff").into_iter().map(|it| it.0);
    rows.filter(|it| it.starts_with("-  ") || it.starts_with("+  ")).collect()
}

#[test]
fn a_rebuilt_file_is_compared_with_its_previous_compile_in_its_own_names() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("march.dxil");
    fs::copy(path(MARCH), &file).unwrap();
    let mut window = Window::open(&[file.to_str().unwrap()]);
    fs::copy(path("fixtures/diff/march-one-line.dxil"), &file).unwrap();
    window.press(Modifiers::COMMAND, Key::R);
    window.press(Modifiers::COMMAND, Key::E);
    window.pick("Language to compare", "DXIL");
    window.row("Diff", "--- march.dxil, previous compile");
    assert!(changed_rows(&window).len() <= 4, "{:#?}", changed_rows(&window));
    assert!(window.shows(&"transcendental 12 to 13 (+1)".replace(' ', "\u{a0}")));

    let (text, row) = window.row("Diff", "= Sin(");
    window.click_at(row.center());
    assert_eq!(window.selected(), [text.strip_prefix('+').unwrap().trim()]);
}

#[test]
fn the_same_hlsl_is_compared_under_other_arguments() {
    let mut window = Window::with_dxc(&[&path("fixtures/diff/march.hlsl")], "scripts/dxc");
    window.press(Modifiers::COMMAND, Key::E);
    window.pick("Shader to compare with", "other arguments");
    window.row("Diff", "No difference");
    let mut enter = |arguments: &str| {
        window.click("Other arguments");
        window.press(Modifiers::COMMAND, Key::A);
        window.send(Event::Text(arguments.to_owned()));
        window.press(Modifiers::NONE, Key::Enter);
        (changed_rows(&window), window.shows("It does not compile"))
    };
    let (rows, _) = enter("-T ps_6_0 -DFALLOFF=0.625");
    assert!(
        matches!(&rows[..], [old, new] if old.replace("0.75", "0.625")[1..] == new[1..]),
        "{rows:#?}"
    );
    assert_eq!(enter("-T ps_6_0 -DFALLOFF=nothing"), (Vec::new(), true));
}

/// The figure at the end of the DXIL line that holds `part`.
fn heat_of(window: &Window, part: &str) -> Option<String> {
    let (line, rows) = (window.row("DXIL", part).1, window.rows("DXIL"));
    let mut beside = rows.iter().filter(|(_, rect)| line.y_range().contains(rect.center().y));
    beside.find_map(|(text, _)| Some(text.strip_prefix("Heat ")?.to_owned()))
}

#[test]
fn each_measure_of_cost_shows_on_lines_and_blocks() {
    let mut window = Window::open(&[COUNTED]);
    window.press(Modifiers::COMMAND, Key::H);
    assert!(window.shows(crate::cost::CAVEAT));
    window.click("at %23");
    assert!(window.selected()[0].starts_with("%23 = icmp"));
    window.row("Control flow", "Block %18, heat 6");

    // Of every four threads, one loops once, one twice and one three times.
    for (measure, figure) in [("Executed", "1.5"), ("Divergence", "50%"), ("Registers", "4")] {
        window.click(measure);
        assert_eq!(heat_of(&window, "= Sin(").as_deref(), Some(figure), "{measure}");
    }
    window.row("Cost", "Instructions run, by thread");
    window.click("Static");
    window.click("Kind to count");
    window.harness.get_by_role_and_label(egui::Role::Button, "transcendental").click();
    window.settle();
    assert_eq!([heat_of(&window, "= Sin("), heat_of(&window, "%23 = ")], [Some("1".into()), None]);
    window.press(Modifiers::COMMAND, Key::H);
    assert_eq!(heat_of(&window, "= Sin("), None);
}

#[test]
fn a_pixel_shader_is_counted_by_pixel_on_the_inputs_of_the_debugger() {
    let mut window = Window::open(&[MARCH]);
    window.press(Modifiers::COMMAND, Key::H);
    window.row("Cost", "on generated inputs");
    let (range, _) = window.row("Cost", "Instructions run: 128×128, from ");
    let numbers: Vec<f64> = range.split(' ').filter_map(|word| word.parse().ok()).collect();
    // Each pixel takes 12 samples of the depth, and some take the branches behind them.
    assert!(numbers[0] > 12.0 * 6.0 && numbers[0] < numbers[1], "{range}");
    window.press(Modifiers::COMMAND, Key::D);
    window.press(Modifiers::COMMAND, Key::H);
    window.row("Cost", "on the debugger's inputs");
    assert_eq!(window.row("Cost", "Instructions run: ").0, range);
}
