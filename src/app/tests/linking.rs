//! A choice in one pane shows in the others.

use super::*;

const FLOW: &str = "Control flow";

/// The graph node's label for the block that holds the main selected instruction.
fn selected_block(window: &Window) -> String {
    let (id, shader) =
        (window.file().selection.main().unwrap(), window.file().shader().done().unwrap());
    let (document, function) = (&shader.document, crate::bitcode::FunctionId(id.function));
    let block = document.module()[function]
        .body
        .as_ref()
        .unwrap()
        .block_of(crate::bitcode::InstId(id.index));
    document.listing().block_name(function, block).unwrap().to_owned()
}

#[test]
fn an_instruction_leads_to_its_expression_node_and_tree_row() {
    let mut window = Window::open(&[PARTICLES]);
    window.find("DXIL", "BufferUpdateCounter");
    window.click_row("DXIL", "= BufferUpdateCounter");
    assert!(matches!(&window.selected()[..], [one] if one.contains("BufferUpdateCounter(")));

    assert!(window.highlighted("WGSL").contains("atomicAdd("));
    window.row("WGSL", "atomicAdd(");
    let block = selected_block(&window);
    window.row(FLOW, &format!("Block {block}"));
    window.click("Tree");
    assert!(window.highlighted(FLOW).starts_with(&format!("block {block} ")));
}

#[test]
fn a_wgsl_expression_leads_to_its_instruction() {
    let mut window = Window::open(&[SCALE]);
    let (text, rect) = window.row("WGSL", "+ 1");
    let column = text.rfind("+ 1").unwrap() as f32 + 0.5;
    window.click_at(rect.lerp_inside(egui::vec2(column / text.len() as f32, 0.5)));
    assert!(
        matches!(&window.selected()[..], [one] if one.contains("= add ")),
        "{:?}",
        window.selected()
    );
    assert_eq!(window.highlighted("DXIL"), window.selected()[0]);
    assert!(window.highlighted("WGSL").contains("+ 1"));
}

#[test]
fn a_graph_node_and_a_block_label_select_the_same_block() {
    let mut window = Window::open(&[PARTICLES]);
    let nodes = window.rows(FLOW).into_iter().filter(|(text, _)| text.starts_with("Block "));
    let (label, rect) = nodes.take(3).last().unwrap();
    window.click_at(rect.center());
    let (block, from_graph) = (selected_block(&window), window.selected());
    assert_eq!(label, format!("Block {block}"));
    assert!(from_graph.last().unwrap().starts_with("br "));
    assert_eq!(window.highlighted("DXIL"), from_graph.join("\n"));

    window.press(Modifiers::NONE, Key::Escape);
    assert!(window.selected().is_empty());
    window.click_row("DXIL", &format!("{block}:"));
    assert_eq!(window.selected(), from_graph);
}

#[test]
fn tree_rows_select_a_branch_or_all_that_is_under_them() {
    let mut window = Window::open(&["fixtures/cases/switch-in-loop.dxil"]);
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::G);
    window.click_row(FLOW, "switch %");
    assert!(matches!(&window.selected()[..], [one] if one.starts_with("switch ")));
    window.row("DXIL", "switch i32");
    assert!(window.highlighted("WGSL").contains("switch"));

    window.click_row(FLOW, "loop");
    let selected = window.selected();
    assert!(selected.iter().any(|text| text.starts_with("switch ")));
    assert!(selected.iter().any(|text| text.contains("= phi ")));
    assert!(!selected.iter().any(|text| text.starts_with("ret ")));
}

#[test]
fn keys_move_the_selection_and_far_panes_follow() {
    let mut window = Window::open(&[BREAKS]);
    assert!(!window.shows("ret void"));
    window.press(Modifiers::NONE, Key::End);
    window.press(Modifiers::NONE, Key::ArrowUp);
    assert_eq!(window.selected(), ["ret void"]);
    window.row("DXIL", "ret void");
    window.row(FLOW, &format!("Block {}", selected_block(&window)));
    for title in ["DXIL", FLOW, "WGSL"] {
        assert!((1..50).contains(&window.rows(title).len()), "{title} draws what is out of view");
    }
}

#[test]
fn a_shader_too_large_to_search_at_once_is_highlighted_all_the_same() {
    let mut window = Window::open(&[BREAKS]);
    window.click_row("DXIL", "define @main");
    assert!(window.selected().len() > 1000);
    assert_eq!(window.highlighted("DXIL").lines().count(), window.selected().len());
    assert!(window.highlighted("WGSL").lines().count() >= 200);
    window.click_row("DXIL", "icmp");
    assert!((1..5).contains(&window.highlighted("WGSL").lines().count()));
}

#[test]
fn the_selection_survives_another_spelling_and_profile() {
    let mut window = Window::open(&[SCALE]);
    window.click_row("DXIL", "= add ");
    let wgsl = window.highlighted("WGSL");
    assert!(wgsl.contains("+ 1"), "{wgsl}");
    window.click("LLVM");
    assert!(window.highlighted("DXIL").contains("= add i32 %"));
    window.click("Profile");
    window.click("browser");
    assert!(window.shows("Features: none"));
    assert_eq!(window.highlighted("WGSL"), wgsl);
}

#[test]
fn dragging_over_wgsl_selects_the_instructions_in_it() {
    let mut window = Window::open(&[SCALE]);
    let (_, row) = window.row("WGSL", "+ 1");
    window.drag(row.left_center() + egui::vec2(1.0, 0.0), row.right_center());
    let selected = window.selected().join("\n");
    assert!(selected.contains("= add ") && selected.contains("BufferStore("), "{selected}");
    assert!(!selected.contains("CBufferLoad"), "{selected}");
}

#[test]
fn the_wgsl_follows_to_the_code_and_not_to_a_declaration() {
    let mut window = Window::open(&["assets/examples/lit-pixel.dxil"]);
    window.find("DXIL", "SampleCmp");
    window.click_row("DXIL", "= SampleCmp");
    window.row("WGSL", "textureSampleCompare");

    let block = selected_block(&window);
    let mut window = Window::open(&["assets/examples/lit-pixel.dxil"]);
    window.find("DXIL", &format!("{}:", &block[1..]));
    window.click_row("DXIL", &format!("{block}:"));
    window.row("WGSL", "textureSampleCompare");
}

#[test]
fn an_instruction_is_at_home_in_the_first_code_whose_main_instruction_it_is() {
    let window = Window::open(&["assets/examples/lit-pixel.dxil"]);
    let output = window.file().build.output().unwrap();
    let map = output.translation.source_map();
    let (mut mains, mut absorbed, mut moved) = (Vec::new(), Vec::new(), 0);
    for (span, ids) in map.spans().filter(|(span, _)| !map.is_declaration(span.start)) {
        if !mains.contains(&ids[0]) {
            assert_eq!(output.home(ids[0]), Some(span));
            moved += usize::from(absorbed.contains(&ids[0]));
            mains.push(ids[0]);
        }
        absorbed.extend(ids);
    }
    assert!(moved > 0, "the example has instructions that earlier code absorbed");
}
