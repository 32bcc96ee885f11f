//! The HLSL that the decompiler makes of the DXIL, linked to it line by line.

use std::sync::Arc;

use eframe::egui::Ui;

use super::Scene;
use super::lines::LineView;
use crate::app::code::CodeText;
use crate::app::job::{Job, Same};
use crate::app::look::{Icon, placeholder};
use crate::app::model::{LinkedText, Shader};

#[derive(Default)]
pub struct DecompiledView {
    text: Job<Same<Shader>, Result<Arc<LinkedText>, String>>,
    pub lines: LineView,
}

impl DecompiledView {
    pub fn update(&mut self, scene: &Scene) {
        self.text.want(scene.workers, &Same(Arc::clone(scene.shader)), |Same(shader)| {
            let decompiled = shader.document.decompile().map_err(|error| error.to_string())?;
            Ok(Arc::new(LinkedText::decompiled(decompiled)))
        });
    }

    pub fn code(&self) -> Option<&Arc<CodeText>> {
        Some(&self.text.current()?.ok()?.as_ref().as_ref().ok()?.code)
    }

    pub fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let refused =
            |ui, why: &str| placeholder(ui, Some(Icon::Error), "It cannot be decompiled", why);
        match self.text.current().map(|result| result.map(|it| &**it)) {
            Some(Ok(Ok(text))) => {
                let notices = scene.build.notices();
                self.lines.ui(ui, scene, text, &[], Some(notices));
            }
            Some(Ok(Err(reason))) => refused(ui, reason),
            Some(Err(crash)) => refused(ui, &crash.to_string()),
            None => placeholder(ui, None, "Decompiling…", ""),
        }
    }
}
