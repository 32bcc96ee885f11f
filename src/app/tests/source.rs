//! The HLSL pane, and what the DXIL pane says of the source.

use super::*;

const SOURCE: &str = "HLSL source";
const EMBEDDED: &str = "fixtures/debug/embedded.dxil";

#[test]
fn a_source_line_leads_to_its_instructions_and_its_wgsl() {
    for file in [EMBEDDED, "fixtures/debug/separate.dxil", "fixtures/debug/unoptimised.dxil"] {
        let mut window = Window::open(&[file]);
        window.click_row(SOURCE, "albedo.Sample(smooth, uv) * tint");
        let selected = window.selected();
        assert!(selected.iter().any(|text| text.contains("= Sample(")), "{selected:?}");
        assert!(!selected.iter().any(|text| text.contains("= Rsqrt(")), "{selected:?}");
        assert!(window.highlighted("WGSL").contains("textureSample(albedo"));
        assert!(window.highlighted(SOURCE).starts_with("float4 color = albedo"));

        // A call stands for the function that was inlined there.
        window.click_row(SOURCE, "= makeLight(");
        assert!(window.highlighted("WGSL").contains("normalize("));
        window.click_row(SOURCE, "Texture2D albedo;");
        assert!(window.selected().is_empty());
    }
}

#[test]
fn every_target_leads_to_the_source_and_back() {
    let mut window = Window::open(&[EMBEDDED]);
    window.click("Close Control flow");
    for (title, call) in [
        ("SPIR-V", "OpImageSample"),
        ("MSL", ".sample("),
        ("HLSL for wgpu", ".Sample("),
        ("GLSL", "texture("),
    ] {
        window.pick("Add target", title);
        window.click_row(SOURCE, "albedo.Sample(");
        assert!(window.highlighted(title).contains(call), "{title}");
        window.press(Modifiers::NONE, Key::Escape);
        window.click_row(title, call);
        assert!(window.highlighted(SOURCE).contains("albedo.Sample("), "{title}");
        window.click(&format!("Close {title}"));
    }
}

#[test]
fn an_instruction_brings_up_its_file_and_the_caller_is_one_pick_away() {
    let mut window = Window::open(&[EMBEDDED]);
    window.find("DXIL", "Rsqrt");
    window.click_row("DXIL", "= Rsqrt(");
    assert_eq!(window.highlighted(SOURCE), "made.direction = normalize(toward);");
    window.pick("Source file", "./shade.hlsli");
    assert_eq!(window.highlighted(SOURCE), "Light light = makeLight(color.xyz, gloss);");
}

#[test]
fn the_pane_needs_debug_info_and_says_when_it_has_no_lines() {
    assert!(!Window::open(&[SCALE]).has_pane(SOURCE));
    let window = Window::open(&["fixtures/debug/slim.dxil"]);
    window.row(SOURCE, "#include \"shade.hlsli\"");
    assert!(window.shows("not linked"));
}

#[test]
fn instructions_are_tagged_with_their_intrinsic_even_in_plain_output() {
    let options = Options { plain: true, ..Options::default() };
    let mut window = Window::with(&[EMBEDDED], options, |_| Choice::NoDialog);
    window.find("DXIL", "Rsqrt");
    let row = window.row("DXIL", "= Rsqrt(").1;
    let mut rows = window.rows("DXIL").into_iter();
    assert!(rows.any(|(text, it)| text == "normalize" && row.y_range().contains(it.center().y)));

    window.hover(row.center());
    window.settle();
    assert!(window.shows("Spells HLSL's normalize"));
    assert!(window.shows("From light.hlsli:8, called at shade.hlsli:10"));
}

#[test]
fn a_tag_marks_what_it_covers_and_gives_way_on_a_selected_row() {
    let mut window = Window::open(&["assets/examples/lit-pixel.dxil"]);
    window.find("DXIL", "= Dot3(");
    let beside = |window: &Window, row: Rect| -> Vec<String> {
        let rows = window.rows("DXIL").into_iter();
        rows.filter(|(_, it)| row.y_range().contains(it.center().y)).map(|it| it.0).collect()
    };
    let ellipsis = window.rows("DXIL").into_iter().find(|(text, _)| text == "…").unwrap().1;
    assert!(ellipsis.left() >= window.pane("DXIL").center().x);
    assert_eq!(beside(&window, ellipsis).len(), 3, "the text, the ellipsis and the tag");

    window.click_at(egui::pos2(window.pane("DXIL").center().x, ellipsis.center().y));
    window.hover(Pos2::ZERO);
    let left = beside(&window, ellipsis);
    assert!(matches!(&left[..], [text] if text.trim() == window.selected()[0]), "{left:?}");
}
