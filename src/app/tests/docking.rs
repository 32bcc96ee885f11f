//! Tabs, rows and columns; the layouts on a laptop; and the command palette.

use std::fs;

use eframe::egui::{Role, Vec2, vec2};

use super::settings::start;
use super::*;
use crate::app::command::Command;

const LAPTOP: Vec2 = vec2(1366.0, 768.0);
const GLOSSY: &str = "assets/examples/glossy-pixel.dxil";
const SOURCE: &str = "HLSL source";
const GRAPH: &str = "Control flow";

impl Window {
    pub(super) fn resize(&mut self, size: Vec2) {
        self.harness.set_size(size);
        self.settle();
    }

    /// The titles of the panes on show, each with its place.
    fn panes(&self) -> Vec<(String, Rect)> {
        let pane = |(text, rect): (String, _)| Some((text.strip_suffix(" pane")?.to_owned(), rect));
        self.texts().into_iter().filter_map(pane).collect()
    }

    fn titles(&self) -> Vec<String> {
        self.panes().into_iter().map(|it| it.0).collect()
    }

    fn widgets(&self) -> Vec<egui::WidgetRect> {
        self.harness.ctx.viewport(|viewport| {
            viewport.prev_pass.widgets.layers().flat_map(|it| it.1).copied().collect()
        })
    }

    /// How many columns and lines of code a pane has room for.
    fn cells(&self, title: &str) -> [f32; 2] {
        let pane = self.pane(title).expand(1.0);
        let widgets = self.widgets().into_iter().filter(|it| it.sense.senses_click());
        let views = widgets.map(|it| it.rect).filter(|it| pane.contains_rect(*it));
        let view = views.max_by(|a, b| a.area().total_cmp(&b.area())).unwrap();
        let rows = self.texts().into_iter().map(|it| it.1);
        let rows = rows.filter(|it| view.contains_rect(*it) && it.width() < view.width());
        let rows: Vec<_> = rows.collect();
        let left = rows.iter().map(Rect::left).fold(f32::MAX, f32::min);
        let height = rows.iter().map(Rect::height).filter(|&it| it < 30.0).fold(0.0, f32::max);
        let width = crate::app::look::cell_width(&self.harness.ctx);
        [(view.right() - left) / width, view.height() / height]
    }

    /// The controls that are cut off at a side.
    fn clipped(&self) -> Vec<(String, Rect)> {
        let (texts, screen) = (self.texts(), self.harness.ctx.content_rect());
        let is_control = |it: &egui::WidgetRect| {
            it.enabled && it.sense.senses_click() && it.rect.height() <= 30.0
        };
        let is_cut = |it: &egui::WidgetRect| {
            let shown = it.interact_rect.intersect(screen);
            shown.left() > it.rect.left() + 1.0 || shown.right() < it.rect.right() - 1.0
        };
        let cut = self.widgets().into_iter().filter(is_control).filter(is_cut);
        cut.filter_map(|it| texts.iter().find(|(_, rect)| *rect == it.rect).cloned()).collect()
    }

    #[track_caller]
    fn assert_roomy(&self, code: &[&str]) {
        for title in code {
            let [columns, lines] = self.cells(title);
            assert!(columns >= 60.0 && lines >= 20.0, "{title}: {columns} by {lines}");
        }
        let others = ["Findings", "Debug", GRAPH];
        let titles = self.titles();
        assert!(
            titles.iter().all(|it| code.contains(&&**it) || others.contains(&&**it)),
            "{titles:?}"
        );
        assert_eq!(self.clipped(), []);
    }
}

#[test]
fn on_a_laptop_each_layout_has_sixty_columns_twenty_lines_and_whole_controls() {
    let mut window = Window::open(&[GLOSSY, SCALE]);
    window.resize(LAPTOP);
    window.assert_roomy(&["DXIL", "WGSL"]);
    window.click_at(window.tab(SOURCE));
    window.click_at(window.tab(GRAPH));
    window.assert_roomy(&[SOURCE]);

    window.click("Debugging");
    window.assert_roomy(&[SOURCE]);
    window.click_pixel("Output", [11, 49]);
    window.press(Modifiers::NONE, Key::F7);
    assert!(window.shows("A NaN arises here") && window.shows("Value: (11, 49): NaN"));
    for title in [SOURCE, "DXIL", "WGSL"] {
        window.click_at(window.tab(title));
        window.assert_roomy(&[title]);
    }

    window.click("Comparing");
    window.pick("Shader to compare with", "scale.dxil");
    window.assert_roomy(&["DXIL", "Diff"]);
}

#[test]
fn on_a_laptop_an_edit_stays_in_front_beside_its_preview() {
    for (title, edit) in [(SOURCE, "Edit the HLSL"), ("WGSL", "Edit the WGSL")] {
        let mut window = Window::with_dxc(&[&path(GLOSSY)], "scripts/dxc");
        window.resize(LAPTOP);
        window.click_at(window.tab(title));
        window.click(edit);
        assert_eq!(window.titles(), [title, "Debug"]);
        window.assert_roomy(&[title]);
    }
}

#[test]
fn a_control_that_does_not_fit_is_noticed() {
    let mut window = Window::debug(GLOSSY, None);
    window.resize(vec2(500.0, 768.0));
    assert_ne!(window.clipped(), []);
}

#[test]
fn panes_are_dragged_into_tabs_rows_and_columns_and_come_back_so() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.json");
    let mut window = start(&[GLOSSY], &file);
    window.drag(window.tab(SOURCE), window.pane("WGSL").center());
    assert_eq!(window.titles(), ["DXIL", GRAPH, SOURCE, "Findings"]);
    assert_eq!(window.tab(SOURCE).y, window.tab("WGSL").y);

    // Below all the tabs of a group, and not inside one of them.
    window.drag(window.tab(GRAPH), window.pane(SOURCE).lerp_inside([0.5, 0.8]));
    let (source, graph) = (window.pane(SOURCE), window.pane(GRAPH));
    assert!(source.x_range() == graph.x_range() && source.bottom() < graph.top());
    window.click_at(window.tab("WGSL"));
    assert_eq!((window.pane("WGSL"), window.pane(GRAPH)), (source, graph));

    window.drag(window.tab("Passes"), window.pane("DXIL").lerp_inside([0.25, 0.5]));
    let (passes, dxil) = (window.pane("Passes"), window.pane("DXIL"));
    assert!(passes.right() <= dxil.left() && passes.bottom() == dxil.bottom());

    assert_eq!(start(&[GLOSSY], &file).panes(), window.panes());
    window.resize(LAPTOP);
    assert_eq!(window.titles(), ["Passes", "DXIL", "WGSL", GRAPH, "Findings"]);
    window.pick("Panes", "Reset the layout");
    assert_eq!(window.titles(), ["DXIL", "WGSL", "Findings"]);
}

#[test]
fn a_tab_at_the_bottom_keeps_the_height_that_it_is_dragged_to() {
    let mut window = Window::debug(GLOSSY, None);
    let (before, edge) = (window.pane("Debug"), window.pane("DXIL").center_bottom());
    window.drag(edge + vec2(0.0, 1.0), edge - vec2(0.0, 80.0));
    assert!((window.pane("Debug").height() - before.height() - 80.0).abs() <= 2.0);
    let dragged = window.pane("Debug").height();
    window.click_at(window.tab("Findings"));
    assert!(window.pane("Findings").height() < 200.0);
    window.click_at(window.tab("Debug"));
    window.resize(vec2(1920.0, 1080.0));
    assert_eq!(window.pane("Debug").height(), dragged);
}

#[test]
fn a_key_maximises_the_active_pane() {
    let mut window = Window::open(&[GLOSSY]);
    let before = window.panes();
    window.click_at(window.tab("WGSL"));
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    assert!(window.titles() == ["WGSL"] && window.pane("WGSL").width() > 1600.0);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    assert_eq!(window.panes(), before);

    window.click("Maximise DXIL");
    window.press(Modifiers::COMMAND, Key::M);
    assert!(window.has_pane("Matrix") && window.has_pane("WGSL"));
}

#[test]
fn a_graph_of_one_block_and_a_value_without_a_picture_take_no_room() {
    let mut window = Window::open(&["fixtures/generated/halve.dxil", GLOSSY]);
    assert!(!window.has_pane(GRAPH));
    window.press(Modifiers::COMMAND, Key::PageDown);
    assert!(window.has_pane(GRAPH));
    window.press(Modifiers::COMMAND, Key::PageUp);
    window.pick("Panes", GRAPH);
    window.row(GRAPH, "Block %0");

    let mut window = Window::debug(GLOSSY, None);
    let centre = |window: &Window| window.row("Debug", "Output: ").1.center().x;
    let whole = centre(&window);
    window.click_row("DXIL", "= LoadInput");
    assert!(centre(&window) < whole - 100.0);
    window.click_row("DXIL", "= CreateHandle");
    window.expect("has no number to show");
    assert_eq!(centre(&window), whole);
}

#[test]
fn the_palette_lists_every_command_with_its_key_and_runs_it() {
    let mut window = Window::open(&[GLOSSY]);
    window.press(Modifiers::COMMAND, Key::P);
    for &command in Command::ALL.iter().filter(|&&it| it != Command::Palette) {
        window.press(Modifiers::COMMAND, Key::A);
        window.send(Event::Text(command.label().to_owned()));
        let row = format!("{}  {}", command.label(), command.keys(&window.harness.ctx));
        let row = By::new().role(Role::Button).label(row.trim_end());
        assert!(window.harness.query_all(row).next().is_some(), "{command:?}");
    }
    window.press(Modifiers::NONE, Key::Escape);
    let mut run = |query: &str, downs| {
        window.press(Modifiers::COMMAND, Key::P);
        window.send(Event::Text(query.to_owned()));
        (0..downs).for_each(|_| window.press(Modifiers::NONE, Key::ArrowDown));
        window.press(Modifiers::NONE, Key::Enter);
        window.titles()
    };
    assert_eq!(run("pane close active", 0), [SOURCE, GRAPH, "WGSL", "Findings"]);
    assert!(run("add msl", 0).contains(&"MSL".to_owned()));
    assert!(run("layout for", 2).contains(&"Diff".to_owned()));
}

#[test]
fn no_two_commands_share_their_keys() {
    let keys: Vec<_> = Command::ALL.iter().filter_map(|it| it.shortcut()).collect();
    for (index, it) in keys.iter().enumerate() {
        assert!(!keys[..index].contains(it), "{it:?}");
    }
}

fn started_from(fixture: &str, folder: &Path) -> (Window, PathBuf) {
    let file = folder.join("settings.json");
    fs::copy(path(fixture), &file).unwrap();
    (start(&[GLOSSY], &file), file)
}

#[test]
fn the_settings_of_the_release_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let (first, file) = started_from("fixtures/released/settings.json", folder.path());
    assert!(fs::read_to_string(&file).unwrap().contains(r#""version": 2"#));
    for mut window in [start(&[GLOSSY], &file), first] {
        assert_eq!(window.harness.ctx.theme(), egui::Theme::Light);
        assert_eq!(window.titles(), ["DXIL", "WGSL", "MSL", "Diff", "Findings"]);
        for ((title, rect), share) in window.panes().into_iter().zip([0.4, 0.3, 0.5, 0.4]) {
            assert!((rect.width() - 1680.0 * share / 1.6).abs() < 3.0, "{title}: {rect}");
        }
        let shown = |name| window.harness.get_by_label(name).accesskit_node().value().unwrap();
        let pickers = ["Profile of MSL", "Language to compare", "Second profile"].map(shown);
        assert_eq!(pickers, ["browser all", "GLSL", "browser all"]);
        assert!(fs::read_to_string(&file).unwrap().contains(r#""findings": "grouped""#));
        for (title, height) in [("Debug", 455.0), ("Passes", 260.0)] {
            window.click_at(window.tab(title));
            assert_eq!(window.pane(title).height(), height - 30.0);
        }
    }
    let recent = SettingsFile::load(file).saved.recent;
    assert_eq!(recent[1..], ["/shaders/water.dxil", "/shaders/sky.dxil"].map(PathBuf::from));
}

#[test]
fn a_released_layout_that_was_never_changed_follows_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("settings.json");
    let usual = r#"{"version": 1, "panes": [{"kind": "hlsl", "size": 0.36},
        {"kind": "dxil", "size": 0.29}, {"kind": "flow", "size": 0.22},
        {"kind": "target", "size": 0.43, "state": "{\"target\":\"msl\",\"profile\":null}"}]}"#;
    fs::write(&file, format!("\u{feff}{usual}")).unwrap();
    let mut window = start(&[GLOSSY], &file);
    window.resize(LAPTOP);
    assert_eq!(window.titles(), ["DXIL", "MSL", "Findings"]);
}

#[test]
fn settings_of_version_2_open_and_an_odd_tree_is_tamed() {
    let folder = tempfile::tempdir().unwrap();
    let (window, file) = started_from("fixtures/settings/version-2.json", folder.path());
    assert_eq!(window.titles(), ["GLSL", "WGSL", "Debug"]);
    assert_eq!((window.pane("GLSL").width(), window.pane("Debug").height()), (480.0, 300.0));

    let odd = r#"{"version": 2, "panes": {"arranged": {"reading": {"row": [
        [-1, {"pane": {"name": "dxil"}}], [1, {"pane": {"name": "dxil"}}], [1, {"column": []}],
        [0, {"tabs": {"front": 9, "tabs": [{"pane": {"name": "new"}}, {"pane": {"name": "target"}},
        {"pane": {"name": "dxil 2"}}, {"pane": {"name": "debug", "height": -1e30}}]}}]]}}}}"#;
    fs::write(&file, odd).unwrap();
    assert_eq!(start(&[GLOSSY], &file).titles(), ["DXIL", "WGSL"]);
}
