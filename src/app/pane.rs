//! What a pane is, and what it is given. It knows none of the panes.

use std::sync::Arc;

use eframe::egui::{Id, Ui};
use serde::{Deserialize, Serialize};

use super::code::CodeText;
use super::command::Command;
use super::dialog::{FileRequest, Forms};
use super::edit::Edits;
use super::job::Workers;
use super::model::{Build, Peer, Preset, Shader, Source, Subject};
use super::selection::Selection;
use super::stepping::Stepping;
use crate::document::Entry;
use crate::gpu::Gpu;
use crate::profile::{Features, Options};
use crate::targets::Target;

/// What a pane draws from.
pub struct Scene<'a> {
    pub workers: &'a Workers,
    pub gpu: &'a Arc<Gpu>,
    /// The adapter's features, once they are known.
    pub adapter: Option<Features>,
    pub source: &'a Source,
    pub shader: &'a Arc<Shader>,
    /// As the file has it. While its HLSL is edited, `shader` is what that compiles to.
    pub original: Option<&'a Arc<Shader>>,
    pub entry: Option<&'a Entry>,
    /// The toolbar's, with what the user said of this file's resources.
    pub options: &'a Options,
    pub build: &'a Build,
    /// The other stage, for a linked vertex or pixel shader.
    pub partner: Option<&'a Peer>,
    /// The open files that have been read, this one among them.
    pub peers: &'a [Peer],
    pub selection: &'a mut Selection,
    pub stepping: &'a mut Stepping,
    pub edits: &'a mut Edits,
    /// The pane being drawn.
    pub pane: Id,
    /// Whether the keyboard goes to it.
    pub has_keys: bool,
}

impl Scene<'_> {
    /// The entry point on show under `profile` or, without one, under the toolbar's.
    pub fn subject(&self, profile: Option<Preset>) -> Option<Subject> {
        let options = match profile {
            Some(preset) => preset.options(self.options, self.adapter)?,
            None => self.options.clone(),
        };
        Some(Subject::new(self.shader, self.entry?, options, self.partner))
    }
}

/// The text that a pane copies and exports.
pub struct Contents {
    pub code: Arc<CodeText>,
    pub extension: &'static str,
}

pub trait Pane {
    fn title(&self) -> &'static str;

    /// Controls beside the title.
    fn header(&mut self, ui: &mut Ui, scene: &Scene);

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene);

    /// Whether the pane acted on it.
    fn command(&mut self, command: Command) -> bool;

    fn contents(&self, scene: &Scene) -> Option<Contents>;

    /// A pane that has nothing to say about a shader takes no room.
    fn applies(&self, _: &Scene) -> bool {
        true
    }

    /// Such a pane takes no room of its own until the user asks for it.
    fn has_little_to_say(&self, _: &Scene) -> bool {
        false
    }

    /// Called in each frame, even while only its tab shows.
    fn follow_title(&mut self, _: &Scene) {}

    /// The dock gives its body no more than this.
    fn needed_height(&self, _: &Scene) -> Option<f32> {
        None
    }

    /// What is exported in place of its contents, where the file's name matters.
    fn forms(&self) -> Option<Arc<dyn Forms>> {
        None
    }

    /// Takes the user's request for another target pane.
    fn wanted_target(&mut self) -> Option<TargetChoice> {
        None
    }

    /// Takes the user's request for a file dialog.
    fn wanted_file(&mut self) -> Option<FileRequest> {
        None
    }

    /// Its choices, for the settings file.
    fn state(&self) -> String {
        String::new()
    }

    /// `state` comes from a file, so it may be any text.
    fn restore(&mut self, _state: &str) {}
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct TargetChoice {
    pub target: Target,
    /// `None` follows the toolbar.
    pub profile: Option<Preset>,
}

impl TargetChoice {
    pub fn saved(self) -> String {
        serde_json::to_string(&self).unwrap_or_default()
    }
}
