//! The bar along the bottom: the last message, and each verdict as a shape and a word.

use eframe::egui::{Align, Label, Layout, RichText, Ui};

use crate::app::look::{Icon, Palette, counted, icon, icon_button, right_aligned};
use crate::app::model::{Build, OpenFile, OpenFiles, Step};
use crate::document::Status;
use crate::gpu;

/// The outcome of something that the user did. It stays until it is dismissed or replaced.
pub struct Message {
    pub icon: Icon,
    pub text: String,
}

pub struct Verdict {
    pub icon: Icon,
    pub word: &'static str,
    pub hint: String,
}

impl Verdict {
    fn of<T>(step: Step<T>, judge: impl FnOnce(T) -> (Icon, &'static str, &'static str)) -> Self {
        let (icon, word, hint) = match step {
            Step::Done(result) => judge(result),
            Step::Running => (Icon::Pending, "pending", "Work is under way."),
            Step::Skipped => (Icon::Skipped, "not tried", "It needs complete, valid WGSL."),
            Step::Unavailable(hint) => {
                return Self { icon: Icon::Warning, word: "unavailable", hint };
            }
        };
        Self { icon, word, hint: hint.to_owned() }
    }
}

fn translation_verdict(build: &Build) -> Verdict {
    Verdict::of(build.translated(), |output| match output.translation.status() {
        Status::Ok => (Icon::Good, "ok", "Every instruction was translated."),
        Status::Refused => (Icon::Error, "refused", "The findings say what stands in the way."),
        Status::Bug => (Icon::Error, "bug", "dxlens is at fault; the findings say how."),
    })
}

fn naga_verdict(file: &OpenFile) -> Verdict {
    if file.entry().is_some_and(|it| file.edits.has_invalid_wgsl(it)) {
        let hint = "The editor shows naga's message at its line.".to_owned();
        return Verdict { icon: Icon::Error, word: "invalid", hint };
    }
    Verdict::of(file.build.validated(), |complaint| match complaint {
        None => (Icon::Good, "valid", "naga accepts the WGSL with this profile's capabilities."),
        Some(_) => (Icon::Error, "invalid", "naga's message is among the findings."),
    })
}

pub fn pipeline_verdict(build: &Build) -> Verdict {
    Verdict::of(build.pipeline(), |report| {
        let (icon, hint) = match report.verdict {
            gpu::Verdict::Created => (Icon::Good, "wgpu made a pipeline from the WGSL shown."),
            gpu::Verdict::Failed => (Icon::Error, "wgpu's message is among the findings."),
            gpu::Verdict::Unsupported => {
                (Icon::Warning, "The findings say what the adapter lacks.")
            }
        };
        (icon, report.verdict.name(), hint)
    })
}

pub fn show(ui: &mut Ui, files: &OpenFiles, message: &mut Option<Message>) {
    let file = files.shown();
    ui.horizontal(|ui| {
        right_aligned(ui, |ui| {
            if let Some(file @ OpenFile { build, .. }) = file.filter(|file| file.entry().is_some())
            {
                let is_linked = build.output().is_some_and(|output| output.linked.is_some());
                for (name, verdict) in [
                    (
                        if is_linked { "linked pipeline" } else { "pipeline" },
                        pipeline_verdict(build),
                    ),
                    ("naga", naga_verdict(file)),
                    ("translation", translation_verdict(build)),
                ] {
                    ui.label(format!("{name} {}", verdict.word)).on_hover_text(verdict.hint);
                    icon(ui, verdict.icon);
                    ui.add_space(10.0);
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                left_side(ui, files, message)
            });
        });
    });
}

fn left_side(ui: &mut Ui, files: &OpenFiles, message: &mut Option<Message>) {
    if let Some(Message { icon: status, text }) = message {
        let is_dismissed = icon_button(ui, Icon::Close, "Dismiss", None).clicked();
        icon(ui, *status);
        ui.add(Label::new(text.as_str()).truncate());
        message.take_if(|_| is_dismissed);
    } else if let Some(folder) = files.folder() {
        folder.counts(ui);
    } else if let Some((file, shader)) =
        files.shown().and_then(|it| Some((it, it.shader().done()?)))
    {
        if let Some(slice) = &file.selection.slice {
            ui.label(RichText::new(slice.summary(shader)).color(Palette::of(ui).good));
        }
        let text = match (file.selection.main(), file.selection.instructions().len()) {
            (None, _) => {
                "Click an instruction, a block or an expression to find it in the other panes"
                    .to_owned()
            }
            (Some(id), 1) => {
                let bit = shader.document.bit_of(id).unwrap_or(0);
                format!("{} selected, at bit {bit}", shader.instruction_name(id))
            }
            (_, count) => format!("{} selected", counted(count, "instruction")),
        };
        ui.add(Label::new(RichText::new(text).weak()).truncate());
    }
}
