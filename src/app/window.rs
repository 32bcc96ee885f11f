//! Starts the native window, and takes its screenshot.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Sender, channel};

use eframe::egui::{self, ColorImage, ViewportBuilder, ViewportCommand};

use super::dialog::system_picker;
use super::inspector::Inspector;
use super::model::{EXAMPLES, Source};
use super::settings::SettingsFile;
use crate::document::contained;
use crate::files::{Choices, Projects, write_atomically};
use crate::gpu::Gpu;
use crate::profile::Options;

/// egui needs a few frames to size its panels and grids.
const SETTLED_FRAMES: u32 = 3;
const ICON: &[u8] = include_bytes!("../../assets/desktop/dxlens.png");
const MIN_SIZE: egui::Vec2 = egui::vec2(1000.0, 480.0);
const MAX_SIZE: egui::Vec2 = egui::vec2(3840.0, 2160.0);

#[derive(Debug, thiserror::Error)]
pub enum WindowError {
    #[error("there is no display to open the window on: {0}")]
    NoDisplay(String),
    #[error("the window failed: {0}")]
    Failed(String),
    #[error("cannot save the screenshot as {}: {reason}", path.display())]
    Screenshot { path: PathBuf, reason: String },
}

/// Shows the files, or without any the built-in examples, until the user closes the window. With
/// `screenshot`, it saves the window once all work is done, and closes it.
pub fn run(
    paths: Vec<PathBuf>,
    projects: Projects,
    choices: Choices,
    screenshot: Option<PathBuf>,
) -> Result<(), WindowError> {
    let (sender, picture) = channel();
    let camera = screenshot.is_some().then_some(sender);
    // A screenshot looks the same for everyone, and changes nobody's settings.
    let settings =
        if screenshot.is_some() { SettingsFile::default() } else { SettingsFile::of_user() };
    let size = egui::Vec2::from(settings.saved.window_size).clamp(MIN_SIZE, MAX_SIZE);
    let viewport = ViewportBuilder::default()
        .with_app_id("dxlens")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default())
        .with_inner_size(size)
        .with_min_inner_size(MIN_SIZE);
    let native = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create: eframe::AppCreator = Box::new(|creation| {
        let mut inspector = Inspector::new(
            &creation.egui_ctx,
            Options::default(),
            Gpu::apart(),
            system_picker(creation),
            settings,
        );
        inspector.use_projects(projects);
        let examples = if paths.is_empty() { EXAMPLES } else { &[] };
        let sources =
            examples.iter().map(Source::Example).chain(paths.into_iter().map(Source::Path));
        inspector.open(sources, &choices);
        Ok(Box::new(Window { inspector, camera, settled_frames: 0 }))
    });
    // winit panics where a system library is missing.
    match contained(|| eframe::run_native("dxlens", native, create)) {
        Ok(Ok(())) => {}
        Ok(Err(eframe::Error::WinitEventLoop(error))) => {
            // The message starts with a place in winit's source.
            let message = error.to_string();
            let cause = message.split_once(": ").map_or(&*message, |(_, cause)| cause);
            return Err(WindowError::NoDisplay(cause.trim_end_matches('.').to_owned()));
        }
        Ok(Err(error)) => return Err(WindowError::Failed(error.to_string())),
        Err(panic) => return Err(WindowError::Failed(panic.to_string())),
    }
    let Some(path) = screenshot else { return Ok(()) };
    let picture = picture.try_recv().map_err(|_| "the window was closed first".into());
    let saved = picture.and_then(|picture| save_png(&picture, &path));
    saved.map_err(|reason| WindowError::Screenshot { path, reason: reason.to_string() })
}

fn save_png(picture: &ColorImage, path: &Path) -> Result<(), Box<dyn std::error::Error>> {
    let pixels: Vec<_> = picture.pixels.iter().flat_map(|it| [it.r(), it.g(), it.b()]).collect();
    let [width, height] = picture.size.map(|side| side as u32);
    let (color, format) = (image::ColorType::Rgb8, image::ImageFormat::Png);
    let mut png = Cursor::new(Vec::new());
    image::write_buffer_with_format(&mut png, &pixels, width, height, color, format)?;
    Ok(write_atomically(path, png.get_ref())?)
}

struct Window {
    inspector: Inspector,
    /// Where the screenshot goes, until it has been asked for.
    camera: Option<Sender<Arc<ColorImage>>>,
    settled_frames: u32,
}

impl Drop for Window {
    fn drop(&mut self) {
        self.inspector.finish();
    }
}

impl eframe::App for Window {
    /// A window that is minimised can be closed without being drawn.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        self.inspector.guard_edits(context);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.inspector.ui(ui);
        self.settled_frames =
            if self.inspector.is_settled() { self.settled_frames.saturating_add(1) } else { 0 };
        let context = ui.ctx().clone();
        if let Some(camera) = self.camera.take_if(|_| self.settled_frames >= SETTLED_FRAMES) {
            ui.ctx().request_screenshot(move |picture| {
                camera.send(picture).ok();
                context.send_viewport_cmd(ViewportCommand::Close);
            });
        } else if self.camera.is_some() && self.settled_frames > 0 {
            context.request_repaint();
        }
    }

    fn raw_input_hook(&mut self, _: &egui::Context, input: &mut egui::RawInput) {
        let is_in_editor = self.inspector.file().is_some_and(|it| it.edits.is_typed_in);
        for event in &mut input.events {
            if let egui::Event::Paste(text) = event
                && !is_in_editor
            {
                // Every field has one line, and a path that was copied often ends its own.
                text.truncate(text.trim_end_matches(['\r', '\n']).len());
            }
        }
    }
}
