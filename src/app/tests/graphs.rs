//! Folding the graph and the tree, the minimap, and exports.

use std::fs;

use eframe::egui::vec2;

use super::files::type_path;
use super::*;
use crate::app::model::{Diagram, Flow, Folds, Shader};

const FLOW: &str = "Control flow";
const COUNTED: &str = "fixtures/diff/counted.dxil";

fn nodes(window: &Window) -> Vec<String> {
    let rows = window.rows(FLOW).into_iter().map(|it| it.0);
    rows.filter(|it| it.starts_with("Block ") || it.starts_with("Folded ")).collect()
}

fn fitted(file: &str) -> Window {
    let mut window = Window::open(&[file]);
    window.click("Fit the graph");
    window
}

#[test]
fn a_branch_folds_by_its_handle_and_by_keys_and_opens_for_a_selection() {
    let mut window = fitted(COUNTED);
    let whole = nodes(&window);
    assert_eq!(whole, ["%0", "%16", "%18", "%24", "%25"].map(|it| format!("Block {it}")));
    window.click("Fold if %0");
    assert_eq!(nodes(&window), ["Folded if %0", "Block %25"]);
    window.click("Unfold if %0");
    assert_eq!(nodes(&window), whole);

    window.click_row(FLOW, "Block %18");
    window.press(Modifiers::NONE, Key::ArrowLeft);
    assert_eq!(nodes(&window).len(), 2);
    window.press(Modifiers::NONE, Key::ArrowRight);
    assert_eq!(nodes(&window), whole);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::OpenBracket);
    assert_eq!(nodes(&window).len(), 2);
    window.press(Modifiers::ALT, Key::Num0);
    assert_eq!(nodes(&window), whole);

    window.click("Fold the whole graph");
    window.click_row(FLOW, "Folded if %0");
    assert_eq!(window.selected().len(), 25);
    window.click_row("DXIL", "= Sin(");
    assert_eq!(nodes(&window), whole);
}

#[test]
fn the_tree_folds_a_loop_and_a_branch_and_opens_for_a_selection() {
    let mut window = Window::open(&[COUNTED]);
    window.click("Tree");
    let shown = |window: &Window| {
        ["block %16", "loop", "block %18", "block %25"].map(|it| window.has_row(FLOW, it))
    };
    window.click_row(FLOW, "block %18");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::OpenBracket);
    assert_eq!(shown(&window), [true, true, false, true]);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::OpenBracket);
    assert_eq!(shown(&window), [false, false, false, true]);
    window.click_row("DXIL", "= Sin(");
    assert_eq!(shown(&window), [true; 4]);
}

#[test]
fn a_large_graph_opens_folded_and_its_minimap_moves_the_view() {
    let mut window = Window::open(&[BREAKS]);
    assert!(nodes(&window).iter().any(|it| it.starts_with("Folded ")), "{:?}", nodes(&window));
    window.click("Unfold the whole graph");
    assert_eq!(nodes(&window)[0], "Block %0");
    let map = window.row(FLOW, "Minimap").1;
    window.click_at(map.center() + vec2(0.0, 10.0));
    assert!(nodes(&window).len() > 3 && !window.shows("Block %0"), "{:?}", nodes(&window));
}

#[test]
fn the_graph_is_exported_as_svg_or_by_its_name_as_dot() {
    let (mut window, folder) = (fitted(COUNTED), tempfile::tempdir().unwrap());
    let mut export = |name: &str| {
        window.press(Modifiers::COMMAND, Key::S);
        type_path(&mut window, &folder.path().join(name));
        fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let (svg, dot) = (export("a.svg"), export("a.dot"));
    assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>\n"));
    assert_eq!(["<g ", "<polyline ", ">%18<"].map(|it| svg.matches(it).count()), [5, 6, 1]);
    assert!(
        dot.starts_with("digraph {") && dot.contains(r#"n2 [label="%18\n6 instructions"]"#),
        "{dot}"
    );
    assert!(
        dot.contains(r#"n2 -> n2 [label="false""#) && dot.contains(r#"n0 -> n4 [label="true""#),
        "{dot}"
    );
}

#[test]
fn no_folding_of_any_fixture_loses_a_block_or_an_edge() {
    let files = walkdir::WalkDir::new(path("fixtures/cases")).into_iter().flatten();
    for file in files.filter(|it| it.path().extension().is_some_and(|it| it == "dxil")) {
        let source = Source::Path(file.path().to_owned());
        let shader = Shader::load(&source, &Choices::default(), &Default::default(), None).unwrap();
        for flow in shader.document.module().function_ids().filter_map(|it| Flow::new(&shader, it))
        {
            let flow = std::sync::Arc::new(flow);
            for folds in [Folds::new(), flow.regions.opening_folds(), flow.regions.all()] {
                let diagram = Diagram::new(flow.clone(), &folds);
                let mut blocks: Vec<_> =
                    diagram.nodes.iter().flat_map(|it| it.blocks.clone()).collect();
                blocks.sort_unstable();
                assert!(blocks.into_iter().eq(0..flow.blocks.len()), "{source:?}");
                assert!(folds.is_empty() || diagram.nodes.len() <= 40, "{source:?}");
                for (from, block) in flow.blocks.iter().enumerate() {
                    let (from, targets) = (diagram.node_of(from), block.successors.iter());
                    let is_drawn =
                        |to| to == from || diagram.nodes[from].exits.iter().any(|it| it.to == to);
                    assert!(targets.map(|&to| diagram.node_of(to)).all(is_drawn), "{source:?}");
                }
            }
        }
    }
}
