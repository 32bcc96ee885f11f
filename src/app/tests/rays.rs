//! Previewing and stepping ray-tracing shaders, and what the debugger says when it cannot.

use eframe::egui::{Role, vec2};
use egui_kittest::kittest::{By, Queryable};

use super::Window;

const TRACED: &str = "fixtures/rays/traced.dxil";
const PARTS: &str = "fixtures/rays/parts.dxil";

impl Window {
    fn debug_entry(file: &str, entry: &str) -> Self {
        let mut window = Self::debug(file, None);
        window.turn_to(entry);
        window
    }

    fn turn_to(&mut self, entry: &str) {
        self.harness.get(By::new().role(Role::Button).label_contains("), ")).click();
        self.settle();
        self.send(eframe::egui::Event::Text(entry.to_owned()));
        self.press(eframe::egui::Modifiers::NONE, eframe::egui::Key::Enter);
        assert_eq!(self.file().entry().unwrap().name(), entry);
    }

    /// Of a picture of 64 by 64.
    fn click_ray(&mut self, [x, y]: [u32; 2]) {
        let rect = self.harness.get(By::new().role(Role::Image).label("Output")).rect();
        self.click_at(rect.min + rect.size() * vec2(x as f32 + 0.5, y as f32 + 0.5) / 64.0);
    }
}

#[test]
fn each_run_of_a_hit_shader_is_stepped_for_the_picked_ray() {
    let mut window = Window::debug_entry(TRACED, "Surface");
    window.expect("Primary runs 64 by 64 times");
    window.click_ray([32, 32]);
    window.expect("ray (32, 32, 0)");
    window.run_to_instruction("HitKind(");
    window.expect("→ 254");
    window.expect("Value: (32, 32): 254");
    window.type_number("run", "2");
    window.expect("run 2 of ray (32, 32, 0)");
    window.run_to_instruction("HitKind(");
    window.expect("→ 255");
    window.click_ray([0, 0]);
    window.expect("Surface does not run for ray (0, 0, 0)");
    window.turn_to("Sky");
    window.expect("Step 1 of ");
    window.expect("ray (0, 0, 0)");
}

#[test]
fn a_texel_leads_to_the_store_of_the_ray_generation_shader() {
    let mut window = Window::debug_entry(TRACED, "Primary");
    window.click_ray([1, 2]);
    window.expect("ray (1, 2, 0) stored (0.25, 0.5, 1.0, 0.0)");
    assert!(window.current_row("DXIL").contains("TextureStore"));
}

#[test]
fn a_write_in_another_shader_turns_to_that_shader() {
    let mut window = Window::debug_entry("fixtures/rays/pipeline.dxil", "Start");
    window.harness.get(By::new().role(Role::ComboBox).value("Out")).click();
    window.settle();
    window.click("Visits");
    window.click_row("Debug", "Visits[1]:");
    assert_eq!(window.file().entry().unwrap().name(), "Shade");
    assert!(window.current_row("DXIL").contains("Atomic"));
}

#[test]
fn the_camera_and_the_payload_are_edited_by_name() {
    let mut window = Window::debug_entry(PARTS, "Inside");
    window.click_ray([32, 32]);
    window.expect("Output: (32, 32): 2");
    window.type_number("Seen.visits", "40");
    window.expect("Output: (32, 32): 42");
    window.type_number("Camera.mask", "0");
    window.expect("Inside does not run for ray (32, 32, 0)");
}

#[test]
fn lone_intersection_miss_and_callable_shaders_are_stepped() {
    for (entry, op, value) in [
        ("Sphere", "ReportHit(", "→ true"),
        ("Compass", "WorldRayDirection(", "→ -0.37"),
        ("Square", "shl", "→ 0x300000000"),
    ] {
        let mut window = Window::debug_entry(PARTS, entry);
        window.click("Pick a ray");
        window.run_to_instruction(op);
        window.expect(value);
    }
}

#[test]
fn the_tab_says_why_nothing_runs() {
    for (file, reason) in [
        ("fixtures/stages/nodes.dxil", "a node of a work graph"),
        ("fixtures/cli/no-entries.dxil", "It has no entry point"),
    ] {
        let window = Window::debug(file, None);
        window.expect(reason);
        assert!(!window.shows("Seed"));
    }
}
