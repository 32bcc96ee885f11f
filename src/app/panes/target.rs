//! The translation in one language under one profile, with its own verdict.

use std::sync::Arc;

use eframe::egui::{RichText, Ui};

use super::TargetChoice;
use super::edited::EditView;
use super::lines::LineView;
use super::pickers::{profile_picker, small_picker};
use super::wgsl::WgslPane;
use super::{Contents, Pane, Scene};
use crate::app::command::Command;
use crate::app::dialog::Forms;
use crate::app::edit::{Which, edit_button};
use crate::app::job::{Job, Same};
use crate::app::look::{Icon, counted, icon, placeholder};
use crate::app::model::{Build, Notice, Output, Preset, Step, TargetText};
use crate::document::Status;
use crate::finding::Severity;
use crate::targets::Target;

/// A refused pane lists this many reasons.
const REASONS_SHOWN: usize = 3;

#[derive(Default)]
pub struct TargetPane {
    choice: TargetChoice,
    /// Used only under a profile of its own.
    build: Build,
    text: Job<(Same<Output>, Target), Arc<TargetText>>,
    wgsl: WgslPane,
    lines: LineView,
    edit: EditView,
    wants_edit: bool,
    is_editing: bool,
}

/// The HLSL target is not the decompiled HLSL.
pub fn target_title(target: Target) -> &'static str {
    if target == Target::Hlsl { "HLSL for wgpu" } else { target.title() }
}

pub fn target_hint(target: Target) -> &'static str {
    match target {
        Target::Wgsl => "The translation of the DXIL",
        Target::Hlsl => {
            "What wgpu gives Direct3D, made from the WGSL. To put a shader back into its game, use \
             the decompiled HLSL"
        }
        _ => "Made from the WGSL",
    }
}

/// The scene as a pane under `profile` sees it.
fn under<'a>(scene: &'a mut Scene, profile: Option<Preset>, own: &'a Build) -> Scene<'a> {
    let build = if profile.is_some() { own } else { scene.build };
    let (selection, stepping) = (&mut *scene.selection, &mut *scene.stepping);
    Scene { build, selection, stepping, edits: &mut *scene.edits, ..*scene }
}

impl TargetPane {
    fn build<'a>(&'a self, scene: &Scene<'a>) -> &'a Build {
        if self.choice.profile.is_some() { &self.build } else { scene.build }
    }

    fn update(&mut self, scene: &Scene) {
        let TargetChoice { target, profile } = self.choice;
        match profile.and_then(|_| scene.subject(profile)) {
            Some(subject) => self.build.update(scene.workers, scene.gpu, &subject),
            None => self.build = Build::default(),
        }
        self.text.hold();
        let output = self.build(scene).translated().done().cloned();
        if let Some(output) = output.filter(|_| target != Target::Wgsl) {
            self.text.want(scene.workers, &(Same(output), target), |(output, target)| {
                Arc::new(TargetText::new(&output.0, target))
            });
        }
    }

    fn text(&self) -> Option<&Arc<TargetText>> {
        self.text.current()?.ok().map(|text| &**text)
    }

    /// With its explanation; `None` while it is under way.
    fn verdict(&self, build: &Build) -> Option<(Status, String)> {
        let status = build.translated().done()?.translation.status();
        if status != Status::Ok {
            return Some((status, reasons(build.notices())));
        }
        if self.choice.target == Target::Wgsl {
            return Some(match build.validated().done()? {
                None => (Status::Ok, "naga accepts it with this profile's capabilities.".into()),
                Some(complaint) => (Status::Bug, complaint.message.clone()),
            });
        }
        Some(match self.text.current()? {
            Ok(text) => match text.written.reason() {
                Some(reason) => (text.written.status(), reason.to_owned()),
                None => (Status::Ok, format!("Written as {}.", text.written.version())),
            },
            Err(crash) => (Status::Bug, crash.to_string()),
        })
    }
}

fn reasons(notices: &[Notice]) -> String {
    let count = notices.partition_point(|notice| notice.severity == Severity::Error);
    let mut lines: Vec<_> = notices[..count.min(REASONS_SHOWN)].iter().map(Notice::text).collect();
    if count > REASONS_SHOWN {
        lines.push(format!("and {}", counted(count - REASONS_SHOWN, "other error")));
    }
    lines.join("\n\n")
}

impl Pane for TargetPane {
    fn title(&self) -> &'static str {
        target_title(self.choice.target)
    }

    fn header(&mut self, ui: &mut Ui, scene: &Scene) {
        ui.spacing_mut().item_spacing.x = 4.0;
        let title = self.title();
        small_picker(ui, &format!("Target of {title}"), RichText::new("language").small(), |ui| {
            for &target in Target::ALL {
                ui.selectable_value(&mut self.choice.target, target, target_title(target))
                    .on_hover_text(target_hint(target));
            }
        });
        profile_picker(ui, &format!("Profile of {title}"), &mut self.choice.profile, scene);
        self.update(scene);
        // An edit runs under the toolbar's profile.
        let entry = scene
            .entry
            .filter(|_| self.choice == TargetChoice { target: Target::Wgsl, profile: None });
        self.is_editing = entry.is_some_and(|entry| scene.edits.wgsl(entry).is_some());
        if self.is_editing {
            ui.label(RichText::new("editing").small().weak());
        }
        if self.is_editing || scene.subject(self.choice.profile).is_none() {
            return;
        }
        let (status, word, hint) = match self.verdict(self.build(scene)) {
            Some((status, hint)) => (status.into(), status.name(), hint),
            None => (Icon::Pending, "pending", "Work is under way.".to_owned()),
        };
        icon(ui, status).on_hover_text(&hint);
        let label = ui.label(RichText::new(word).small());
        label.accessible_name(format!("{} is {word}", self.title())).on_hover_text(hint);
        if entry.is_some() && status == Icon::Good {
            let hint = "Change the WGSL, run it, and compare it with the DXIL";
            self.wants_edit |= edit_button(ui, "Edit the WGSL", hint);
        }
        if self.choice.target == Target::Wgsl && ui.available_width() > 200.0 {
            self.wgsl.header(ui, scene);
        }
    }

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let TargetChoice { target, profile } = self.choice;
        if scene.entry.is_some() && scene.subject(profile).is_none() {
            return placeholder(ui, None, "No adapter", "This profile is made from the adapter.");
        }
        let output = scene.build.translated().done();
        if let Some(output) = output.filter(|_| std::mem::take(&mut self.wants_edit)) {
            scene.edits.start_wgsl(output, self.wgsl.top_line());
            ui.ctx().request_repaint();
        }
        if let Some(entry) = scene.entry.filter(|_| self.is_editing) {
            return self.edit.ui(ui, scene, &Which::Wgsl(entry.name().to_owned()));
        }
        let (verdict, text) = (self.verdict(self.build(scene)), self.text().cloned());
        let scene = &mut under(scene, profile, &self.build);
        let has_failed = matches!(scene.build.translated(), Step::Unavailable(_));
        if target == Target::Wgsl || scene.entry.is_none() || has_failed {
            return self.wgsl.ui(ui, scene);
        }
        match (verdict, text) {
            (Some((Status::Ok, _)), Some(text)) => {
                self.lines.ui(ui, scene, &text.text, &[], Some(scene.build.notices()));
            }
            (Some((Status::Refused | Status::Bug, reason)), text) => {
                placeholder(ui, Some(Icon::Error), &format!("No {}", target.title()), &reason);
                let own = text.iter().flat_map(|it| it.written.findings()).map(Notice::from);
                let errors = scene.build.notices().iter().take(REASONS_SHOWN).cloned();
                let mut errors = own.chain(errors).filter(|it| it.severity == Severity::Error);
                if let Some(id) = errors.find_map(|notice| notice.instruction())
                    && ui.vertical_centered(|ui| ui.link("Show the instruction").clicked()).inner
                {
                    scene.selection.set([id], None);
                }
            }
            _ => placeholder(ui, None, "Translating…", ""),
        }
    }

    fn command(&mut self, command: Command) -> bool {
        match self.choice.target {
            _ if self.is_editing => self.edit.command(command),
            Target::Wgsl => self.wgsl.command(command),
            _ => self.lines.view.command(command),
        }
    }

    fn contents(&self, scene: &Scene) -> Option<Contents> {
        let code = match self.choice.target {
            _ if self.is_editing => scene.edits.wgsl(scene.entry?)?.code(),
            Target::Wgsl => &self.build(scene).output()?.code,
            _ => &self.text().filter(|it| it.written.status() == Status::Ok)?.text.code,
        };
        Some(Contents { code: Arc::clone(code), extension: self.choice.target.extension() })
    }

    fn forms(&self) -> Option<Arc<dyn Forms>> {
        Some(self.text()?.clone())
    }

    fn state(&self) -> String {
        self.choice.saved()
    }

    fn restore(&mut self, state: &str) {
        self.choice = serde_json::from_str(state).unwrap_or_default();
    }
}
