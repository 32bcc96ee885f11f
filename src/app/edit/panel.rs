//! An edit in a pane: its buttons above the editor, and its verdicts and problems below.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{
    Button, ComboBox, FontId, Frame, Label, Margin, Panel, PopupCloseBehavior, RichText,
    ScrollArea, Ui, vec2,
};

use super::compile::Recipe;
use super::draft::Draft;
use super::problem::Problem;
use super::save::Wish;
use super::{Edits, HlslEdit, Which, dxc_field};
use crate::app::code::{CodeResponse, Decorations, Mark, Position};
use crate::app::command::Command;
use crate::app::job::Workers;
use crate::app::look::{
    Icon, Palette, counted, icon, icon_button, list_row, paint_elided, right_aligned,
};
use crate::finding::Severity;

const ROW_HEIGHT: f32 = 19.0;
const SHOWN_ROWS: f32 = 3.5;

fn small(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).small())
}

/// For a pane's title bar. `name` is for screen readers.
pub fn edit_button(ui: &mut Ui, name: &str, hint: &str) -> bool {
    if ui.available_width() < 36.0 {
        return icon_button(ui, Icon::Edit, name, None).clicked();
    }
    ui.spacing_mut().button_padding = vec2(6.0, 2.0);
    ui.add(small("Edit")).accessible_name(name).on_hover_text(hint).clicked()
}

impl Edits {
    /// Whether the editor acted on it.
    pub fn command(&mut self, which: &Which, command: Command) -> bool {
        self.draft_mut(which, self.shown(which)).is_some_and(|it| it.editor.command(command))
    }

    pub fn go_to(&mut self, which: &Which, position: Position) {
        self.draft_mut(which, self.shown(which))
            .into_iter()
            .for_each(|it| it.editor.go_to(position));
    }

    /// `linked` is what the shared selection stands for in the text on show.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        workers: &Workers,
        which: &Which,
        linked: &[Range<usize>],
        has_keys: bool,
    ) -> Option<CodeResponse> {
        let frame = Frame::new().fill(Palette::of(ui).panel).inner_margin(Margin::symmetric(8, 3));
        let (id, spacing) = (ui.scope_id(), ui.spacing().button_padding);
        ui.spacing_mut().button_padding = vec2(6.0, 2.0);
        let top = Panel::top(id.with("buttons")).resizable(false).frame(frame);
        top.show(ui, |ui| self.buttons(ui, which));
        let bottom = Panel::bottom(id.with("verdicts")).resizable(false).frame(frame);
        bottom.show(ui, |ui| self.verdicts(ui, which));
        ui.spacing_mut().button_padding = spacing;
        if has_keys {
            self.in_focus = Some(which.clone());
        }

        let shown = self.shown(which);
        let code = Arc::clone(self.drafts(which).get(shown)?.buffer.code());
        let mut placed: Vec<_> = (self.problems(which).iter())
            .filter_map(|problem| {
                let span = problem.place.as_ref().filter(|it| it.draft == shown)?.span_in(&code);
                let (line, text) = (code.line_of(span.start), problem.message.clone());
                Some((problem.severity, span, Mark { line, icon: problem.severity.into(), text }))
            })
            .collect();
        placed.sort_by_key(|(severity, _, mark)| (mark.line, std::cmp::Reverse(*severity)));
        let marks: Vec<_> = placed.iter().map(|it| it.2.clone()).collect();
        let faults: Vec<_> = placed.iter().map(|(_, span, mark)| (span.clone(), mark)).collect();
        let decorations = Decorations { linked, marks: &marks, ..Decorations::default() };
        let Draft { editor, buffer, .. } = self.draft_mut(which, shown)?;
        let shown = editor.ui(ui, workers, buffer, (&decorations, &faults), has_keys);
        self.is_typed_in |= shown.response.has_focus();
        Some(shown)
    }

    fn problems(&self, which: &Which) -> &[Problem] {
        let found = match which {
            Which::Hlsl => self.hlsl.as_ref().map(|edit| &edit.outcome.problems),
            Which::Wgsl(name) => {
                self.wgsl.iter().find(|it| it.entry == *name).map(|it| &it.problems)
            }
        };
        found.map_or(&[], Vec::as_slice)
    }

    fn buttons(&mut self, ui: &mut Ui, which: &Which) {
        let (shown, is_hlsl) = (self.shown(which), *which == Which::Hlsl);
        let is_unsaved = self.drafts(which).iter().any(Draft::is_unsaved);
        let language = if is_hlsl { "HLSL" } else { "WGSL" };
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let hint = format!("Write the text ({})", Command::Export.keys(ui.ctx()));
            let save = ui.add(small("Save").selected(is_unsaved)).on_hover_text(hint);
            if save.accessible_name(format!("Save the {language}")).clicked() {
                self.save(which);
            }
            let save_as = ui.add(small("Save as…")).on_hover_text("Write the text to another file");
            if save_as.accessible_name(format!("Save the {language} as…")).clicked() {
                self.wish([Wish::TextAs(which.clone(), shown)]);
            }
            let hint = "Compile the text, and write the signed container for Direct3D";
            if is_hlsl && ui.add(small("Save container…")).on_hover_text(hint).clicked() {
                self.wish([Wish::Container]);
            }
            right_aligned(ui, |ui| {
                let done =
                    ui.add(small("Done")).on_hover_text("Stop editing, and show the file again");
                if done.accessible_name(format!("Stop editing the {language}")).clicked() {
                    self.requests.end = Some(which.clone());
                }
            });
        });
        if let Some(edit) = self.hlsl.as_mut().filter(|it| is_hlsl && it.drafts.len() > 1) {
            file_picker(ui, edit);
        }
        if let Some(draft) = self.draft_mut(which, shown).filter(|it| it.conflict.is_some()) {
            ui.horizontal(|ui| {
                icon(ui, Icon::Warning);
                ui.small("The file has changed on disk");
                let hint = "Take the file's text in place of yours. Undo brings yours back";
                if ui.add(small("Load it")).on_hover_text(hint).clicked() {
                    draft.take_from_disk();
                }
            });
        }
    }

    fn verdicts(&mut self, ui: &mut Ui, which: &Which) {
        let errors =
            self.problems(which).iter().filter(|it| it.severity == Severity::Error).count();
        let lacks_compiler =
            self.hlsl.as_ref().is_some_and(|it| *which == Which::Hlsl && it.outcome.lacks_compiler);
        match (which, &self.hlsl) {
            (Which::Hlsl, Some(edit)) => {
                let chosen = ui.horizontal(|ui| hlsl_verdicts(ui, edit, errors)).inner;
                let below = lacks_compiler.then(|| dxc_field(ui, edit.dxc.as_deref())).flatten();
                self.requests.dxc = chosen.or(below).or(self.requests.dxc.take());
            }
            (Which::Wgsl(name), _) => {
                let Some(edit) = self.wgsl.iter().find(|it| it.entry == *name) else { return };
                ui.horizontal(|ui| {
                    let words = ["Validating…", "Valid"];
                    progress(ui, words, edit.is_busy(), errors, edit.last_valid().is_some());
                    if edit.is_of_another_translation() {
                        let hint = "The shader or the profile has changed since this edit began. \
                            The edit is compared with the shader as it is now.";
                        verdict(ui, Icon::Warning, "Of an older translation", hint);
                    }
                });
            }
            _ => {}
        }
        if !lacks_compiler {
            self.problem_list(ui, which);
        }
    }

    fn problem_list(&mut self, ui: &mut Ui, which: &Which) {
        let (drafts, problems, mut clicked) = (self.drafts(which), self.problems(which), None);
        if problems.is_empty() {
            return;
        }
        let height = SHOWN_ROWS.min(problems.len() as f32) * ROW_HEIGHT;
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
        area.show_rows(ui, ROW_HEIGHT, problems.len(), |ui, rows| {
            for Problem { severity, place, message } in &problems[rows] {
                let place = place.as_ref().and_then(|it| Some((it, drafts.get(it.draft)?)));
                let span = place.map(|(it, draft)| (it.draft, it.span_in(draft.buffer.code())));
                let text = match place.zip(span.as_ref()) {
                    Some(((_, draft), (_, span))) => {
                        let line = draft.buffer.code().line_of(span.start) + 1;
                        match drafts.len() {
                            1 => format!("Line {line}: {message}"),
                            _ => format!("{}:{line}: {message}", draft.name()),
                        }
                    }
                    None => message.clone(),
                };
                let (row, palette) = (list_row(ui, ROW_HEIGHT, false, &text), Palette::of(ui));
                let mark = Icon::from(*severity);
                mark.paint(
                    ui.painter(),
                    row.rect.left_center() + vec2(7.0, 0.0),
                    mark.color(palette),
                );
                let room = row.rect.with_min_x(row.rect.left() + Icon::SIZE + 6.0);
                paint_elided(ui, room, &text, FontId::proportional(12.0), palette.text);
                if row.on_hover_text(text).clicked() {
                    clicked = span;
                }
            }
        });
        let Some((index, span)) = clicked else { return };
        if let Some(draft) = self.draft_mut(which, index) {
            draft.buffer.select(span.start, span.start);
            draft.editor.reveal(span);
        }
        self.hlsl.iter_mut().filter(|_| *which == Which::Hlsl).for_each(|it| it.shown = index);
    }
}

fn file_picker(ui: &mut Ui, edit: &mut HlslEdit) {
    let marked =
        |name: String, draft: &Draft| if draft.is_unsaved() { name + " •" } else { name };
    let shown = &edit.drafts[edit.shown];
    let picker = ComboBox::from_id_salt("file").width(0.0).height(420.0);
    let picker = picker.selected_text(RichText::new(marked(shown.name(), shown)).small());
    let list = picker.show_ui(ui, |ui| {
        for (index, draft) in edit.drafts.iter().enumerate() {
            let path = draft.path.replace(char::is_control, " ");
            ui.selectable_value(&mut edit.shown, index, marked(path, draft));
        }
    });
    list.response.accessible_name("Edited file").on_hover_text("The main file and its includes");
}

fn verdict(ui: &mut Ui, mark: Icon, text: &str, hint: &str) {
    ui.spacing_mut().item_spacing.x = 4.0;
    icon(ui, mark).on_hover_text(hint);
    ui.add(Label::new(RichText::new(text).small()).truncate()).on_hover_text(hint);
    ui.add_space(4.0);
}

fn progress(ui: &mut Ui, [busy, good]: [&str; 2], is_busy: bool, errors: usize, has_result: bool) {
    match errors {
        _ if is_busy => verdict(ui, Icon::Pending, busy, "Work is under way."),
        0 => verdict(ui, Icon::Good, good, "The preview is of this text."),
        _ if has_result => {
            let text = format!("{}; showing the last good text", counted(errors, "error"));
            verdict(ui, Icon::Error, &text, "The preview is of the last text that had no errors.");
        }
        _ => verdict(ui, Icon::Error, &counted(errors, "error"), "No text has passed yet."),
    }
}

/// Gives the compiler that the user named.
fn hlsl_verdicts(
    ui: &mut Ui,
    edit: &HlslEdit,
    errors: usize,
) -> Option<Option<std::path::PathBuf>> {
    if edit.outcome.lacks_compiler && !edit.is_busy() {
        let cause = edit.outcome.problems.first().map_or("", |it| &it.message);
        verdict(ui, Icon::Error, "No dxc was found to compile with", cause);
        return None;
    }
    let good = edit.last_good();
    progress(ui, ["Compiling…", "Compiled"], edit.is_busy(), errors, good.is_some());
    match good.and_then(|it| it.differences.as_deref()).filter(|_| errors == 0) {
        Some([]) => {
            let hint = "Its signatures, bindings and root signature are the original's.";
            verdict(ui, Icon::Good, "Same interface", hint);
        }
        Some(differences) => {
            let hint =
                format!("It may not fit where the original did:\n{}", differences.join("\n"));
            verdict(ui, Icon::Warning, "Interface differs", &hint);
        }
        None => {}
    }
    if ui.available_width() < 36.0 {
        return None;
    }
    let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    let menu = MenuButton::from_button(small("dxc").frame_when_inactive(false)).config(config);
    let (_, chosen) = right_aligned(ui, |ui| {
        menu.ui(ui, |ui| {
            ui.set_width(420.0);
            let command = RichText::new(&edit.outcome.command).monospace();
            ui.add(Label::new(command).wrap().selectable(true));
            if let Recipe::Recorded(recorded) = &edit.recipe
                && !recorded.left_out.is_empty()
            {
                let text = format!("Recorded, and not passed on: {}", recorded.left_out.join(" "));
                ui.add(Label::new(RichText::new(text).small()).wrap());
            }
            ui.separator();
            dxc_field(ui, edit.dxc.as_deref())
        })
    });
    chosen?.inner
}
