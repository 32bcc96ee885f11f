//! The shader on show, compiled again with arguments that the user types.

use std::sync::Arc;

use eframe::egui::{TextEdit, TextStyle, Ui};

use super::Scene;
use crate::app::edit::Sources;
use crate::app::job::{Job, Same};
use crate::app::model::{Peer, Shader, Source, Step, join_words, split_words};

type Compiled = Result<Arc<Shader>, String>;

#[derive(Default)]
pub struct Variant {
    /// Whose arguments `typed` started from.
    source: Option<Source>,
    typed: String,
    /// What was last entered.
    arguments: Vec<String>,
    sources: Job<Same<Shader>, Result<Sources, String>>,
    compiled: Job<(Sources, Vec<String>), Compiled>,
}

impl Variant {
    pub fn update(&mut self, scene: &Scene, own: &Peer) -> Step<Arc<Shader>> {
        // An edit's text counts from when it has compiled.
        let (edit, own) = (scene.edits.hlsl.as_ref(), own.clone());
        let edited = edit.map(|edit| Sources::of_edit(edit, &own.shader, &own.choices));
        self.sources.want(scene.workers, &Same(Arc::clone(scene.shader)), move |_| {
            edited.map_or_else(|| Sources::read(&own.source, &own.shader, &own.choices), Ok)
        });
        let sources = match self.sources.current().map(|it| it.map(|it| &**it)) {
            None => return Step::Running,
            Some(Err(crash)) => return Step::Unavailable(crash.to_string()),
            Some(Ok(Err(cause))) => return Step::Unavailable(cause.clone()),
            Some(Ok(Ok(sources))) => sources,
        };
        if self.source.replace(scene.source.clone()).as_ref() != Some(scene.source) {
            self.arguments = sources.arguments().unwrap_or_default();
            self.typed = join_words(&self.arguments);
        }
        let key = (sources.clone(), self.arguments.clone());
        self.compiled.want(scene.workers, &key, |(sources, words)| sources.compile(words));
        match self.compiled.current() {
            None => Step::Running,
            Some(Err(crash)) => Step::Unavailable(crash.to_string()),
            Some(Ok(result)) => (**result).clone().map_or_else(Step::Unavailable, Step::Done),
        }
    }

    pub fn arguments(&self) -> String {
        join_words(&self.arguments)
    }

    pub fn field(&mut self, ui: &mut Ui) {
        let field = TextEdit::singleline(&mut self.typed).font(TextStyle::Monospace);
        let field = ui.add(field.desired_width(ui.available_width()));
        ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Other arguments"));
        if field.on_hover_text("The arguments of dxc. Enter compiles").lost_focus() {
            self.arguments = split_words(&self.typed);
            ui.ctx().request_repaint();
        }
    }
}
