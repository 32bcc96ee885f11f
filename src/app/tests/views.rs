//! What each view does by itself.

use eframe::egui::{Theme, vec2};

use super::*;

#[test]
fn find_counts_matches_steps_through_them_and_wraps() {
    let mut window = Window::open(&[BREAKS]);
    let count = window.file().shader().done().unwrap().compact.code.as_str().matches("br ").count();
    window.press(Modifiers::COMMAND, Key::F);
    window.send(Event::Text("br ".to_owned()));
    assert!(window.shows(&format!("1 of {count}")));
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.shows(&format!("2 of {count}")));
    window.press(Modifiers::SHIFT, Key::F3);
    window.press(Modifiers::SHIFT, Key::Enter);
    assert!(window.shows(&format!("{count} of {count}")));
    assert!(!window.shows("define @main"), "the view follows the match");

    window.send(Event::Text("nowhere".to_owned()));
    assert!(window.shows("no match"));
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.shows("no match"));
}

#[test]
fn dragged_text_and_whole_panes_are_copied() {
    let mut window = Window::open(&[SCALE]);
    let (rows, edge) = (window.rows("DXIL"), window.pane("DXIL").right() - 20.0);
    let is_whole = |(text, rect): &(String, Rect)| text.contains(" = ") && rect.right() < edge;
    let rows = rows.windows(2).find(|pair| pair.iter().all(is_whole)).unwrap();
    window.drag(rows[0].1.left_center() + vec2(1.0, 0.0), rows[1].1.right_center());
    window.send(Event::Copy);
    assert_eq!(window.clipboard, format!("{}\n  {}", rows[0].0, rows[1].0));
    assert_eq!(window.selected(), [rows[0].0.as_str(), rows[1].0.as_str()]);

    window.click("Copy all WGSL");
    assert_eq!(window.clipboard, window.wgsl());
}

#[test]
fn the_compact_listing_names_resources_and_varyings() {
    let window = Window::open(&["assets/examples/lit-pixel.dxil"]);
    window.row("DXIL", "CreateHandle(0, 0, 0, false)  ; albedoMap");
    window.row("DXIL", "LoadInput(4, 0, 1, undef)  ; TEXCOORD.y");
}

#[test]
fn each_character_has_the_colour_of_its_token() {
    let window = Window::open(&[SCALE]);
    let (line, row) = window.row("WGSL", "@compute @workgroup_size(4, 2");
    let rows = window.harness.output().shapes.iter().filter_map(|it| match &it.shape {
        egui::Shape::Text(text) if text.pos == Pos2::ZERO => text.galley.rows.first(),
        _ => None,
    });
    let stamped: Vec<_> = rows.flat_map(|it| it.visuals.mesh.vertices.chunks(4)).collect();
    let colour_at = |part| {
        let (width, column) = (row.width() / line.len() as f32, line.find(part).unwrap());
        let corner = row.min + vec2(width * column as f32, 0.0);
        let cell = Rect::from_min_size(corner, vec2(width, row.height()));
        stamped.iter().find(|it| cell.contains(it[0].pos.lerp(it[3].pos, 0.5))).unwrap()[0].color
    };
    let text = window.harness.ctx.global_style().visuals.text_color();
    assert_eq!([colour_at("("), colour_at(",")], [text; 2]);
    assert!(colour_at("4") != text && colour_at("4") == colour_at("2"));
}

#[test]
fn a_tooltip_explains_an_op_and_names_its_operands() {
    let mut window = Window::open(&[SCALE]);
    let op = crate::dxil::DxOp::CBufferLoadLegacy;
    window.harness.hover_at(window.row("DXIL", op.name()).1.center());
    window.harness.run_steps(8);
    assert!(window.shows(op.explanation()));
    assert!(op.operands().iter().all(|name| window.texts().iter().any(|(text, _)| text == name)));
}

#[test]
fn the_graph_pans_zooms_and_fits() {
    let mut window = Window::open(&[PARTICLES]);
    let entry = |window: &Window| window.row("Control flow", "Block %0").1;
    window.click("Fit the graph");
    let fitted = entry(&window);
    window.drag(fitted.center(), fitted.center() + vec2(30.0, 120.0));
    assert!(entry(&window).top() > fitted.top() + 50.0);
    window.click("Zoom out");
    assert!((entry(&window).width() - fitted.width() * 0.8).abs() < 0.5);
    window.press(Modifiers::NONE, Key::F);
    assert_eq!(entry(&window), fitted);
}

#[test]
fn a_splitter_trades_width_between_its_two_panes() {
    let mut window = Window::open(&[PARTICLES]);
    let (dxil, wgsl) = (window.pane("DXIL"), window.pane("WGSL"));
    window.drag(dxil.right_center() + vec2(2.0, 0.0), dxil.right_center() + vec2(90.0, 0.0));
    assert!((window.pane("DXIL").width() - dxil.width() - 90.0).abs() < 2.0);
    assert_eq!(window.pane("WGSL"), wgsl);
}

#[test]
fn the_theme_switches_by_button_and_by_key() {
    let mut window = Window::open(&[SCALE]);
    assert_eq!(window.harness.ctx.theme(), Theme::Dark);
    window.click("Switch the theme");
    assert_eq!(window.harness.ctx.theme(), Theme::Light);
    window.press(Modifiers::COMMAND, Key::T);
    assert_eq!(window.harness.ctx.theme(), Theme::Dark);
}

#[test]
fn the_help_schema_and_the_manual_list_every_command() {
    let page = |name| std::fs::read_to_string(path("docs/reference").join(name)).unwrap();
    let manual = page("window.md") + &page("navigation.md");
    let mut window = Window::open(&[]);
    window.press(Modifiers::NONE, Key::F1);
    for command in crate::app::command::Command::ALL {
        let Some(shortcut) = command.shortcut() else { continue };
        assert!(window.shows(command.label()), "{command:?}");
        let keys = shortcut.format(&egui::ModifierNames::NAMES, false);
        let keys = keys.replace("OpenBracket", "[").replace("CloseBracket", "]");
        assert!(manual.contains(&format!("`{keys}`")), "{keys}");
    }
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.shows("Next finding"));
}
