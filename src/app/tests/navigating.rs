//! Definitions, uses, history, slices, folds and wrapping.

use super::*;

pub const LIT: &str = "assets/examples/lit-pixel.dxil";
pub const SOURCE: &str = "HLSL source";
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

impl Window {
    /// The middle of the first letter of `word`, in the first row that has `part`.
    #[track_caller]
    pub fn word(&self, title: &str, part: &str, word: &str) -> Pos2 {
        let (text, rect) = self.row(title, part);
        let column = text.find(part).unwrap() + part.find(word).unwrap();
        let width = crate::app::look::cell_width(&self.harness.ctx);
        rect.left_center() + egui::vec2((column as f32 + 0.5) * width, 0.0)
    }

    /// Brings `part` into view first.
    #[track_caller]
    pub fn click_word(&mut self, title: &str, part: &str, word: &str) {
        self.click_at(self.pane(title).right_bottom() - egui::vec2(30.0, 30.0));
        self.press(Modifiers::COMMAND, Key::F);
        self.press(Modifiers::COMMAND, Key::A);
        self.send(Event::Text(part.to_owned()));
        self.click("Close find");
        self.click_at(self.word(title, part, word));
    }

    /// Picks an item of the context menu.
    #[track_caller]
    fn pick_at(&mut self, pos: Pos2, item: &str) {
        self.click_with(PointerButton::Secondary, pos);
        self.harness.get_all_by_label_contains(item).last().unwrap().click();
        self.settle();
    }

    pub fn has_row(&self, title: &str, part: &str) -> bool {
        self.rows(title).iter().any(|(text, _)| text.contains(part))
    }

    /// Whether the letter there is painted in less than its full colour.
    fn is_dimmed(&self, pos: Pos2) -> bool {
        let galleys = self.harness.output().shapes.iter().filter_map(|it| match &it.shape {
            egui::Shape::Text(text) if it.clip_rect.contains(pos) => Some(&text.galley),
            _ => None,
        });
        let rows = galleys.flat_map(|galley| &galley.rows).filter(|row| row.glyphs.is_empty());
        let corners = rows.flat_map(|row| &row.visuals.mesh.vertices);
        let nearest = corners.min_by(|a, b| a.pos.distance(pos).total_cmp(&b.pos.distance(pos)));
        !nearest.unwrap().color.is_opaque()
    }
}

#[test]
fn a_value_leads_to_its_definition_and_back_and_forward_again() {
    let mut window = Window::open(&[LIT]);
    window.click_word("DXIL", "br %47,", "47");
    let branch = window.selected();
    window.press(Modifiers::NONE, Key::F12);
    let definition = window.selected();
    assert!(definition[0].starts_with("%47 = fcmp"), "{definition:?}");

    window.press(Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(window.selected(), branch);
    window.press(Modifiers::ALT, Key::ArrowRight);
    assert_eq!(window.selected(), definition);
}

#[test]
fn the_uses_of_a_name_are_listed_and_stepped_through() {
    let mut window = Window::open(&[LIT]);
    window.click_word(SOURCE, "gap > light.range", "gap");
    window.pick_at(window.word(SOURCE, "gap > light.range", "gap"), "List the uses");
    assert!(window.shows("3 uses of gap") && window.shows("Definition in line 90: float gap"));
    window.press(COMMAND_SHIFT, Key::ArrowDown);
    assert!(window.highlighted(SOURCE).starts_with("float fade"));
    window.click_row(SOURCE, "Definition in line");
    assert!(window.highlighted(SOURCE).starts_with("float gap"));
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.shows("uses of gap") && !window.selected().is_empty());
}

#[test]
fn a_definition_is_found_in_an_included_file() {
    let mut window = Window::open(&["fixtures/debug/embedded.dxil"]);
    window.click_word(SOURCE, "makeLight(color", "makeLight");
    window.press(Modifiers::NONE, Key::F12);
    window.row(SOURCE, "Light makeLight(");
    window.press(Modifiers::ALT, Key::ArrowLeft);
    window.click_at(window.word(SOURCE, "= sin(", "sin"));
    window.press(Modifiers::NONE, Key::F12);
    assert!(window.shows("sin is not defined here"));
}

#[test]
fn the_wgsl_opens_at_the_entry_point_and_goes_to_a_member_or_a_line() {
    let mut window = Window::open(&[LIT]);
    let (_, first) = window.row("WGSL", "@fragment");
    assert!(first.top() - window.pane("WGSL").top() < 30.0);
    window.click_word("WGSL", ".alphaCutoff", "alphaCutoff");
    window.press(Modifiers::NONE, Key::F12);
    window.row("WGSL", "struct Material");

    let count = window.wgsl().lines().count();
    window.press(Modifiers::COMMAND, Key::G);
    window.send(Event::Text((count - 1).to_string()));
    window.press(Modifiers::NONE, Key::Enter);
    assert!(window.highlighted("WGSL").starts_with("return vec4f("));
}

#[test]
fn a_slice_dims_the_rest_in_every_pane() {
    let mut window = Window::open(&[LIT]);
    let dimmed = |window: &Window, title, parts: [&str; 2]| {
        parts.map(|it| window.is_dimmed(window.word(title, it, it)))
    };
    let (source, wgsl) = (["float4 albedo =", "float3 bump ="], ["let albedo =", "let bump ="]);
    window.click_word(SOURCE, "if (albedo.a", "if");
    window.press(Modifiers::ALT, Key::B);
    assert!(window.shows("fed by"));
    assert_eq!(dimmed(&window, SOURCE, source), [false, true]);
    window.click_word("WGSL", "let bump =", "bump");
    assert_eq!(dimmed(&window, "WGSL", wgsl), [false, true]);

    window.pick_at(window.word("WGSL", "let bump =", "bump"), "all that it feeds");
    assert_eq!(dimmed(&window, "WGSL", wgsl), [true, false]);
    window.click_word("DXIL", "Discard(", "Discard");
    assert!(window.is_dimmed(window.word("DXIL", "Discard(", "Discard")));
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.is_dimmed(window.word("DXIL", "Discard(", "Discard")));
}

#[test]
fn a_fold_hides_its_lines_until_it_is_opened_or_gone_into() {
    let mut window = Window::open(&[LIT]);
    window.click_word(SOURCE, "float gap =", "gap");
    window.press(COMMAND_SHIFT, Key::OpenCurlyBracket);
    assert!(!window.has_row(SOURCE, "float gap") && window.has_row(SOURCE, "return float4(color"));
    let (_, head) = window.row(SOURCE, "for (uint i");
    let left = window.row(SOURCE, "float4 main").1.left();
    window.click_at(egui::pos2(left - 7.0, head.center().y));
    assert!(window.has_row(SOURCE, "float gap"));

    window.click_row("DXIL", " = ");
    window.press(Modifiers::ALT, Key::Num0);
    assert!(!window.has_row("DXIL", " = ") && window.has_row("DXIL", "; from "));
    window.click_row(SOURCE, "float gap");
    assert!(window.has_row("DXIL", &window.selected()[0]));
}

#[test]
fn lines_wrap_in_their_pane_and_that_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let start = || {
        let settings = SettingsFile::load(folder.path().join("settings.json"));
        Window::start(&[LIT], Options::default(), |_| Choice::NoDialog, settings)
    };
    let goes_on = |window: &Window| {
        let rows = window.rows(SOURCE);
        let row = rows
            .into_iter()
            .find(|(text, _)| text.ends_with("input.normal);") && !text.contains("float3 n"));
        row.map(|(_, rect)| rect)
    };
    let mut window = start();
    assert_eq!(goes_on(&window), None);
    window.click_word(SOURCE, "float3 v = normalize", "v");
    window.press(Modifiers::ALT, Key::Z);
    window.click_at(goes_on(&window).unwrap().center());
    assert!(window.highlighted(SOURCE).starts_with("float3 n = normalize("));
    window.press(Modifiers::NONE, Key::ArrowDown);
    assert!(window.highlighted(SOURCE).starts_with("float3 v ="));
    window.harness.state_mut().as_mut().unwrap().finish();
    assert!(goes_on(&start()).is_some());
}

#[test]
fn the_dxil_names_the_members_that_loads_read() {
    let compact = |file| {
        Window::open(&[file]).file().shader().done().unwrap().compact.code.as_str().to_owned()
    };
    let (lit, stripped) = (compact(LIT), compact("fixtures/readable/stripped.dxil"));
    for part in [
        ", 8)  ; eye, lightCount\n",
        ", 1  ; eye.y\n",
        ", 2  ; worldToShadow._m21\n",
        ", 0  ; range\n",
    ] {
        assert!(lit.contains(part), "{part}");
    }
    assert!(stripped.contains(", 2  ; c1.z\n"));
    let mut window = Window::open(&[LIT]);
    window.click_word("DXIL", "; alphaCutoff", "alpha");
    window.click("LLVM");
    window.click_row("DXIL", "fcmp");
    window.row("DXIL", "alphaCutoff");
}

#[test]
fn a_block_does_not_light_the_code_that_only_reads_its_values() {
    let mut window = Window::open(&[LIT]);
    window.click_row("DXIL", "; entry");
    let lit = window.highlighted("WGSL");
    assert!(lit.contains("let albedo = "), "{lit}");
    let is_own = |line: &str| {
        ["@location", "let bump", "let albedo", "if albedo"].iter().any(|it| line.starts_with(it))
    };
    assert!(lit.lines().all(is_own), "{lit}");
    assert!(!window.highlighted(SOURCE).contains("shadowMap"));
}

#[test]
fn a_slice_leaves_out_the_code_that_shares_only_its_inputs() {
    let mut window = Window::open(&[LIT]);
    window.click_word("WGSL", "let gap", "gap");
    window.press(Modifiers::ALT, Key::B);
    let is_dimmed = |window: &Window, title, part| window.is_dimmed(window.word(title, part, part));
    assert!(!is_dimmed(&window, "WGSL", "let toLight") && !is_dimmed(&window, "WGSL", "let light"));
    for (title, part) in [("WGSL", "let at_part"), ("WGSL", "let uv_1"), (SOURCE, "lit += shadow")]
    {
        window.click_word(title, part, part);
        assert!(is_dimmed(&window, title, part), "{part}");
    }

    window.click_word("WGSL", "let at_part", "at_part");
    window.press(Modifiers::ALT, Key::F);
    assert!(!is_dimmed(&window, "WGSL", "let uv_1") && is_dimmed(&window, "WGSL", "let v ="));
}

#[test]
fn a_slice_leaves_out_the_other_members_of_a_load() {
    let hlsl = "cbuffer Look { float4 tint; }; RWStructuredBuffer<float> result;
        [numthreads(1, 1, 1)] void main() {
            float4 both = tint;
            [branch] if (both.x > 1) result[0] = 2;
            [branch] if (both.y > 3) result[1] = 4;
        }";
    let folder = tempfile::tempdir().unwrap();
    let file = super::editing::compiled(folder.path(), &[("look.hlsl", hlsl)], "-T cs_6_0");
    let mut window = Window::open(&[file.to_str().unwrap()]);
    window.click_word("WGSL", "tint.x > 1", ">");
    window.press(Modifiers::ALT, Key::B);
    let dimmed = ["tint.x", "tint.y"].map(|it| window.is_dimmed(window.word("WGSL", it, it)));
    assert_eq!(dimmed, [false, true]);
}

#[test]
fn the_passes_and_the_other_targets_lead_to_definitions_too() {
    let mut window = Window::open(&[SCALE]);
    window.pick("Add target", "SPIR-V");
    window.click_word("SPIR-V", "OpBranchConditional %", "%");
    window.press(Modifiers::SHIFT, Key::F12);
    window.row("SPIR-V", "Definition in line");

    window.click("Passes");
    window.click_word("Passes", "IAdd(%", "%");
    let before = window.selected();
    window.press(Modifiers::NONE, Key::F12);
    assert!(before.iter().any(|it| it.contains("= add ")) && window.selected() != before);
}

#[test]
fn the_tree_folds_a_loop() {
    let mut window = Window::open(&[LIT]);
    window.click("Tree");
    window.click_row("Control flow", "loop");
    assert!(window.has_row("Control flow", "block %195"));
    window.press(COMMAND_SHIFT, Key::OpenBracket);
    assert!(
        !window.has_row("Control flow", "block %195")
            && window.has_row("Control flow", "block %214")
    );
    window.press(COMMAND_SHIFT, Key::CloseBracket);
    assert!(window.has_row("Control flow", "block %195"));
}

#[test]
fn the_editor_navigates_and_types_none_of_the_keys() {
    let mut window = Window::open(&[LIT]);
    let before = window.wgsl().to_owned();
    let line = before.lines().position(|it| it.starts_with("    if albedo")).unwrap() + 1;
    window.click("Edit the WGSL");
    let (key, modifiers) = (Key::Z, Modifiers::ALT);
    let pressed = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    window.harness.input_mut().events.extend([pressed, Event::Text("z".to_owned())]);
    window.settle();
    window.press(Modifiers::COMMAND, Key::G);
    window.send(Event::Text(format!("{line}:9")));
    window.press(Modifiers::NONE, Key::Enter);
    window.press(Modifiers::NONE, Key::F12);
    window.send(Event::Text("my_".to_owned()));
    window.press(Modifiers::ALT, Key::ArrowLeft);
    window.send(Event::Text("_".to_owned()));
    let edited = window.file().edits.wgsl(window.file().entry().unwrap()).unwrap().code();
    let expected = before.replace("let albedo", "let my_albedo").replace("if albedo", "if a_lbedo");
    assert_eq!(edited.as_str(), expected);
}
