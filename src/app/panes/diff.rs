//! The shader on show against itself under another profile, or against another open shader.

use std::sync::Arc;

use eframe::egui::{Frame, Label, Margin, RichText, Ui};

use super::lines::LineView;
use super::pickers::{profile_picker, small_picker};
use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::job::Job;
use crate::app::look::{Icon, Palette, icon, placeholder};
use crate::app::model::{Comparison, Peer, Preset, Source, Subject};
use crate::profile::Profile;
use crate::targets::Target;

#[derive(Clone, PartialEq)]
struct Sides {
    subjects: [Subject; 2],
    names: [String; 2],
    target: Option<Target>,
}

pub struct DiffPane {
    /// `None` compares the DXIL.
    target: Option<Target>,
    profiles: [Option<Preset>; 2],
    /// Until then, the second profile is one that differs from the toolbar's.
    is_second_picked: bool,
    /// The file of the second side, if it is not the one on show.
    other: Option<Source>,
    comparison: Job<Sides, Comparison>,
    lines: LineView,
}

impl Default for DiffPane {
    fn default() -> Self {
        Self {
            target: Some(Target::Wgsl),
            profiles: [None, Some(Preset::BrowserCore)],
            is_second_picked: false,
            other: None,
            comparison: Job::default(),
            lines: LineView::default(),
        }
    }
}

fn title_of(target: Option<Target>) -> &'static str {
    target.map_or("DXIL", super::target_title)
}

impl DiffPane {
    fn other<'a>(&self, scene: &Scene<'a>) -> Option<&'a Peer> {
        let source = self.other.as_ref().filter(|&source| source != scene.source)?;
        scene.peers.iter().find(|peer| peer.source == *source)
    }

    fn comparison(&self) -> Option<&Arc<Comparison>> {
        self.comparison.current()?.ok()
    }

    /// `None` where a side has no entry point or no adapter.
    fn update(&mut self, scene: &Scene) -> Option<()> {
        self.comparison.hold();
        if !self.is_second_picked {
            let is_native = scene.options.profile == Profile::Native;
            self.profiles[1] = Some(if is_native { Preset::BrowserCore } else { Preset::Native });
        }
        let other = self.other(scene);
        let mut subjects = [scene.subject(self.profiles[0])?, scene.subject(self.profiles[1])?];
        if let Some(peer) = other {
            let options = peer.overrides.clone().applied_to(&subjects[1].options);
            subjects[0].partner = None;
            subjects[1] = Subject::new(&peer.shader, &peer.entry, options, None);
        }
        let sources = [scene.source, other.map_or(scene.source, |peer| &peer.source)];
        let names = [0, 1].map(|side| {
            let profile = self.profiles[side].map_or(scene.options.profile.name(), Preset::name);
            let profile = self.target.map(|_| format!(" ({profile})")).unwrap_or_default();
            sources[side].name() + &profile
        });
        self.comparison.want(
            scene.workers,
            &Sides { subjects, names, target: self.target },
            |it| Comparison::new(it.subjects, &it.names, it.target),
        );
        Some(())
    }

    fn side(&mut self, ui: &mut Ui, scene: &Scene, side: usize) {
        let palette = Palette::of(ui);
        let (sign, color, name) =
            [("-", palette.error, "First profile"), ("+", palette.good, "Second profile")][side];
        ui.label(RichText::new(sign).monospace().color(color));
        let short = |source: &Source| RichText::new(format!("{:.32}", source.name())).small();
        if side == 0 {
            ui.label(short(scene.source));
        } else {
            self.file_picker(
                ui,
                scene,
                short(self.other(scene).map_or(scene.source, |it| &it.source)),
            );
        }
        if self.target.is_some() {
            let second = self.profiles[1];
            profile_picker(ui, name, &mut self.profiles[side], scene);
            self.is_second_picked |= self.profiles[1] != second;
        }
        if let Some(problem) = self.comparison().and_then(|it| it.problems[side].as_ref()) {
            icon(ui, Icon::Error);
            ui.add(Label::new(RichText::new(problem).small()).truncate());
        }
    }

    fn file_picker(&mut self, ui: &mut Ui, scene: &Scene, text: RichText) {
        let before = self.other(scene).map(|peer| peer.source.clone());
        let mut chosen = before.clone();
        small_picker(ui, "Shader to compare with", text, |ui| {
            ui.selectable_value(&mut chosen, None, "the same shader");
            for peer in scene.peers.iter().filter(|peer| peer.source != *scene.source) {
                ui.selectable_value(&mut chosen, Some(peer.source.clone()), peer.source.name());
            }
        });
        if chosen != before {
            // Two shaders are best compared under one profile.
            if before.is_none() {
                self.profiles[1] = self.profiles[0];
                self.is_second_picked = true;
            }
            self.other = chosen;
        }
    }
}

impl Pane for DiffPane {
    fn title(&self) -> &'static str {
        "Diff"
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        let text = RichText::new(title_of(self.target)).small();
        small_picker(ui, "Language to compare", text, |ui| {
            for target in [None].into_iter().chain(Target::ALL.iter().copied().map(Some)) {
                ui.selectable_value(&mut self.target, target, title_of(target));
            }
        });
        self.update(scene);
        if let Some(comparison) = self.comparison().filter(|it| !it.headings.is_empty()) {
            let text = format!("{} removed, {} added", comparison.removed, comparison.added);
            ui.label(RichText::new(text).small().weak());
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let frame = Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(8, 5));
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            for side in 0..2 {
                ui.horizontal(|ui| self.side(ui, scene, side));
            }
        });
        if self.update(scene).is_none() {
            let reason = "Each side needs an entry point, and the adapter profile an adapter.";
            return placeholder(ui, None, "Nothing to compare", reason);
        }
        match self.comparison.current() {
            None => placeholder(ui, None, "Comparing…", ""),
            Some(Err(crash)) => placeholder(ui, Some(Icon::Error), "No diff", &crash.to_string()),
            Some(Ok(it)) if it.headings.is_empty() && it.problems.iter().all(Option::is_some) => {
                placeholder(ui, None, "No difference", "Neither side is complete.");
            }
            Some(Ok(it)) if it.headings.is_empty() => {
                let detail = format!("Both sides have the same {}.", title_of(self.target));
                placeholder(ui, None, "No difference", &detail);
            }
            Some(Ok(it)) => self.lines.ui(ui, scene, &it.text, &it.headings, None),
        }
    }

    fn command(&mut self, command: Command) -> bool {
        self.lines.view.command(command)
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        let comparison = self.comparison().filter(|it| !it.headings.is_empty())?;
        Some(Contents { code: Arc::clone(&comparison.text.code), extension: "diff" })
    }

    fn state(&self) -> String {
        serde_json::to_string(&(self.target, self.profiles, self.is_second_picked))
            .unwrap_or_default()
    }

    fn restore(&mut self, state: &str) {
        if let Ok(state) = serde_json::from_str(state) {
            (self.target, self.profiles, self.is_second_picked) = state;
        }
    }
}
