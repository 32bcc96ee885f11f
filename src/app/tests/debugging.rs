//! The debugger's inputs, preview and comparison.

use eframe::egui::{Event, Key, Modifiers, Role, vec2};
use egui_kittest::kittest::{By, Queryable};

use super::Window;
use crate::gpu::Gpu;
use crate::run::Description;

const SHADE: &str = "fixtures/generated/shade.dxil";
const HALVE: &str = "fixtures/generated/halve.dxil";

impl Window {
    pub(super) fn debug(file: &str, gpu: Option<Gpu>) -> Self {
        let mut window = match gpu {
            Some(gpu) => Self::on(&[file], gpu),
            None => Self::open(&[file]),
        };
        window.press(Modifiers::COMMAND, Key::D);
        window
    }

    #[track_caller]
    pub(super) fn type_number(&mut self, label: &str, text: &str) {
        self.harness.get(By::new().role(Role::SpinButton).label(label)).focus();
        self.settle();
        self.send(Event::Text(text.to_owned()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Of a picture of 128 by 128.
    pub(super) fn click_pixel(&mut self, picture: &str, [x, y]: [u32; 2]) {
        let rect = self.harness.get(By::new().role(Role::Image).label(picture)).rect();
        self.click_at(rect.min + rect.size() * vec2(x as f32 + 0.5, y as f32 + 0.5) / 128.0);
        // The stepper may move the pictures, and each tells of the pixel under the pointer.
        self.send(Event::PointerGone);
    }

    /// Answers the prompt that stands in for a file dialog.
    pub(super) fn choose_file(&mut self, button: &str, path: &std::path::Path) {
        self.click(button);
        super::files::type_path(self, path);
    }

    #[track_caller]
    pub(super) fn expect(&self, part: &str) {
        let texts: Vec<_> = self.rows("Debug").into_iter().map(|it| it.0).collect();
        assert!(self.shows(part), "no `{part}` in {texts:#?}");
    }
}

#[test]
fn an_edit_changes_the_preview_on_either_engine() {
    for (gpu, engine) in
        [(Some(Gpu::in_this_process(str::to_owned)), "Ran on the GPU"), (None, "Ran on the CPU: ")]
    {
        let mut window = Window::debug(SHADE, gpu);
        window.expect(engine);
        window.type_number("Look.gain", "2");
        window.click_pixel("Output", [47, 15]);
        window.expect("Output: (47, 15): 95, 31, ");
        window.type_number("Look.gain", "0.5");
        window.expect("Output: (47, 15): 23.75, 7.75, ");
    }
}

#[test]
fn a_selected_value_is_painted_with_its_nans() {
    let mut window = Window::debug(SHADE, None);
    window.type_number("Look.edge", "2.5");
    window.find("DXIL", "Sqrt");
    window.click_row("DXIL", "= Sqrt");
    // The two columns left of the edge.
    window.click("256 NaN");
    window.expect("Value: (0, 0): NaN");
    window.click_pixel("Value", [11, 90]);
    window.expect("Value: (11, 90): 3");
}

#[test]
fn a_buffer_is_a_table_whose_inputs_can_be_saved_and_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let (path, broken) = (folder.path().join("inputs.yaml"), folder.path().join("broken.yaml"));
    let mut window = Window::debug(HALVE, None);
    window.click("Input numbers");
    window.type_number("numbers", "7");
    window.expect("halves[0]: 3.5");
    window.choose_file("Save…", &path);
    let saved = Description::parse(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(saved.buffers[0].data[0].0[..4], 7f32.to_le_bytes());

    window.type_number("Seed", "9");
    assert!(!window.shows("halves[0]: 3.5"));
    window.click("Undo");
    window.expect("halves[0]: 3.5");
    window.click("Reset");
    window.choose_file("Load…", &path);
    window.expect("halves[0]: 3.5");

    window.type_number("numbers", "5");
    window.choose_file("Save…", &path);
    let saved = Description::parse(&std::fs::read(&path).unwrap()).unwrap();
    assert_eq!(saved.buffers[0].data[0].0[..4], 5f32.to_le_bytes());
    window.type_number("numbers", "7");

    std::fs::write(&broken, "Shaders: [").unwrap();
    window.choose_file("Load…", &broken);
    window.expect("broken.yaml:1: this is not YAML");
    window.expect("halves[0]: 3.5");
    window.type_number("numbers", "nan");
    window.expect("halves[0]: NaN");
}

#[test]
fn an_image_file_becomes_a_texture() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("picture.png");
    image::RgbaImage::from_pixel(3, 2, image::Rgba([51, 0, 0, 255])).save(&path).unwrap();
    let mut window = Window::debug(SHADE, Some(Gpu::in_this_process(str::to_owned)));
    window.choose_file("Load an image into picture", &path);
    window.type_number("Look.gain", "0");
    window.click_pixel("Output", [100, 100]);
    window.expect("Ran on the GPU");
    window.expect("Output: (100, 100): 0, 0, 0.2, ");
}

#[test]
fn comparing_catches_a_broken_translation() {
    let mut window = Window::debug(HALVE, Some(Gpu::in_this_process(str::to_owned)));
    window.click("Compare");
    window.expect("the engines agree on the 128 numbers written");

    let broken = |wgsl: &str| wgsl.replace("0.5", "0.51");
    let mut window = Window::debug(HALVE, Some(Gpu::in_this_process(broken)));
    window.click("Input numbers");
    window.type_number("numbers", "100");
    window.click("Compare");
    window.expect("the engines differ in 128 of the 128 numbers written");
    window.expect("halves[0] is 50.0 (0x42480000) on the CPU and 51.0 (0x424c0000) on the GPU");
    // It is about the inputs that it ran on.
    window.type_number("numbers", "1");
    assert!(!window.shows("the engines"));
}

#[test]
fn a_vertex_shader_draws_its_mesh() {
    let mut window = Window::debug("assets/examples/skinned-vertex.dxil", None);
    window.expect("Mesh: 768 vertices");
    window.type_number("View.viewProjection[3][3]", "-1");
    window.expect("Mesh: 768 vertices, 256 triangles, 768 behind the eye");
}

#[test]
fn the_key_for_export_saves_the_output_on_show() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("output.png");
    let mut window = Window::debug(SHADE, None);
    window.click_pixel("Output", [47, 15]);
    window.press(Modifiers::COMMAND, Key::S);
    super::files::type_path(&mut window, &file);
    assert_eq!(image::image_dimensions(file).unwrap(), (128, 128));
}
