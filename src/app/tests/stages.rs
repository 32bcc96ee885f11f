//! Previewing and stepping the stages between the vertex and the pixel shader.

use eframe::egui::{Key, Modifiers, Role, vec2};
use egui_kittest::kittest::{By, Queryable};

use super::Window;

impl Window {
    /// Selects the first instruction with this text, and runs to it unless the stepper starts there.
    pub(super) fn run_to_instruction(&mut self, text: &str) {
        self.find("DXIL", text);
        self.click_row("DXIL", text);
        let is_in_view = self.rows("DXIL").iter().any(|it| it.0 == "Current instruction");
        if !is_in_view || !self.current_row("DXIL").contains(text) {
            self.press(Modifiers::COMMAND, Key::F10);
        }
        let row = self.current_row("DXIL");
        assert!(
            row.contains(text),
            "`{text}` is not in `{row}`, with {:?} selected",
            self.selected()
        );
    }
}

#[test]
fn a_mesh_vertex_leads_to_the_thread_that_wrote_it() {
    let mut window = Window::debug("fixtures/mesh/culled.dxil", None);
    window.expect("12 vertices, 3 triangles, 1 culled");
    let view = window.harness.get(By::new().role(Role::Image).label("Mesh")).rect();
    window.click_at(view.center() + vec2(0.3, -0.05) * view.size().min_elem());
    window.expect("vertex 1: 1, 0, 0, 1, by thread 1 of group 0");
    window.type_number("group", "3");
    window.run_to_instruction("GroupId");
    window.expect("thread 1 of group 3");
    window.expect("→ 3");
}

#[test]
fn a_launch_leads_to_its_amplification_group() {
    let mut window = Window::debug("fixtures/mesh/local-payload.dxil", None);
    window.click_row("Debug", "Launches[2]: 2 0 0 1 2 3");
    window.expect("thread (4, 0, 0)");
    window.run_to_instruction("GroupId");
    window.expect("→ 2");
}

#[test]
fn both_functions_of_a_hull_shader_are_stepped() {
    let mut window = Window::debug("fixtures/harness/hull.dxil", None);
    window.click_row("Debug", "output_vertices[5]:");
    window.expect("control point 2 of patch 1");
    window.run_to_instruction("OutputControlPointID");
    window.expect("→ 2");
    window.expect("Value: (1, 2): 2");

    window.click("Constants");
    window.type_number("patch", "7");
    window.expect("patch 7");
    window.run_to_instruction("LoadOutputControlPoint");
    window.expect("Value: patch 7: ");
}

#[test]
fn a_domain_point_is_stepped() {
    let mut window = Window::debug("fixtures/harness/tessellated.ds_6_0.dxil", None);
    window.expect("3200 vertices, 4096 triangles");
    window.click("Pick a domain point");
    window.type_number("domain point", "78");
    window.run_to_instruction("DomainLocation(");
    window.expect("→ 0.75");
    window.expect("Value: domain point 78: 0.75");
    window.click("On mesh");
    window.expect("0 to 1");
    window.type_number("domain point", "76");
    window.expect("Value: domain point 76: 0.25");
}

#[test]
fn an_emitted_vertex_leads_to_its_geometry_instance() {
    let mut window = Window::debug("fixtures/harness/strips.dxil", None);
    window.click_row("Debug", "stream0[4]:");
    window.expect("instance 1 of primitive 0");
    window.run_to_instruction("GSInstanceID");
    window.expect("→ 1");
}
