//! The inspector without a window, for `benches/window.rs`.

use std::path::PathBuf;

use eframe::egui::{Context, RawInput};

use super::dialog::{Choice, Purpose};
use super::inspector::Inspector;
use super::model::Source;
use super::settings::SettingsFile;
use crate::files::Choices;
use crate::gpu::Gpu;
use crate::profile::Options;

pub struct Headless {
    context: Context,
    inspector: Inspector,
}

impl Headless {
    /// `executable` is a `dxlens`, which does the GPU's work.
    pub fn new(executable: PathBuf) -> Self {
        let (context, gpu) = (Context::default(), Gpu::with_executable(executable));
        let (options, settings) = (Options::default(), SettingsFile::default());
        let inspector =
            Inspector::new(&context, options, gpu, |_: &Purpose| Choice::NoDialog, settings);
        Self { context, inspector }
    }

    pub fn open(&mut self, path: PathBuf) {
        self.inspector.open([Source::Path(path)], &Choices::default());
    }

    /// All that a real frame does before the GPU takes over. Gives the number of meshes.
    pub fn frame(&mut self, input: RawInput) -> usize {
        let mut output = self.context.run_ui(input, |ui| self.inspector.ui(ui));
        output.textures_delta.clear();
        self.context.tessellate(output.shapes, output.pixels_per_point).len()
    }

    /// Of the shader on show, once it is read.
    pub fn instructions(&self) -> Option<usize> {
        Some(self.inspector.file()?.shader().done()?.document.instruction_count())
    }

    pub fn shows_wgsl(&self) -> bool {
        self.inspector.file().is_some_and(|file| file.build.output().is_some())
    }

    pub fn has_naga_verdict(&self) -> bool {
        self.inspector.file().is_some_and(|file| file.build.validated().done().is_some())
    }

    /// How many instructions are selected.
    pub fn selected(&self) -> usize {
        self.inspector.file().map_or(0, |file| file.selection.instructions().len())
    }

    /// Of the folder on show.
    pub fn rows(&self) -> usize {
        self.inspector.folder().map_or(0, |folder| folder.shader_count())
    }

    pub fn is_settled(&self) -> bool {
        self.inspector.is_settled()
    }
}
