//! The passes, with the IR before and after each. They are traced only while this pane is on show.

use std::sync::Arc;

use eframe::egui::{Align2, FontId, Frame, Id, Panel, RichText, ScrollArea, Ui, vec2};

use super::annotations::describe_fate;
use super::links::Links;
use super::navigation::{self, Lit};
use super::{Change, Contents, Follower, Pane, Scene, tooltip};
use crate::app::code::{CodeView, Decorations};
use crate::app::command::Command;
use crate::app::job::{Job, Same};
use crate::app::look::{Icon, Palette, icon_button, list_row, paint_elided, placeholder, tabs};
use crate::app::model::{PassText, Passes, Shader, Side};
use crate::document::{Detail, Entry};
use crate::profile::Options;

const ROW_HEIGHT: f32 = 20.0;
const LIST_WIDTH: f32 = 250.0;

#[derive(Default)]
pub struct PassesPane {
    passes: Job<(Same<Shader>, Entry, Options), Passes>,
    text: Job<(Same<Passes>, usize, Side), PassText>,
    step: usize,
    /// Whether the list has yet to scroll to the step.
    has_jumped: bool,
    side: Side,
    view: CodeView,
    follower: Follower<PassText>,
    links: Links,
    lit: Lit,
    /// Whether to scroll to the links, once they are found.
    wants_reveal: bool,
}

impl PassesPane {
    fn list(&mut self, ui: &mut Ui, passes: &Passes) {
        let palette = Palette::of(ui);
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, (step, effect)) in passes.trace.steps.iter().zip(&passes.effects).enumerate() {
            let has_changed = passes.has_changed(index);
            let summary = match effect {
                Some(effect) if has_changed => format!("+{} -{}", effect.added, effect.removed),
                Some(_) => "no change".to_owned(),
                None => "too large".to_owned(),
            };
            let label = format!("Pass {} {}: {summary}", index + 1, step.name);
            let row = list_row(ui, ROW_HEIGHT, index == self.step, &label);
            if index == self.step && std::mem::take(&mut self.has_jumped) {
                row.scroll_to_me(None);
            }
            if row.clicked() {
                self.step = index;
            }
            let (rect, painter) = (row.rect.shrink2(vec2(6.0, 0.0)), ui.painter());
            let (small, right) = (FontId::monospace(10.5), Align2::RIGHT_CENTER);
            let color = if has_changed { palette.text } else { palette.weak };
            let number = rect.left_center() + vec2(14.0, 0.0);
            painter.text(number, right, index + 1, small.clone(), palette.weak);
            let end =
                painter.text(rect.right_center() - vec2(6.0, 0.0), right, summary, small, color);
            let rest = rect.with_min_x(rect.left() + 22.0).with_max_x(end.left() - 4.0);
            paint_elided(ui, rest, step.name, FontId::proportional(13.0), color);
        }
    }

    /// The side on show, the neighbouring passes, and what became of the selection.
    fn controls(&mut self, ui: &mut Ui, scene: &Scene, passes: &Passes) {
        let choices = [
            (Side::Diff, "Diff", "The lines that the pass removed and added"),
            (Side::Before, "Before", "All of the IR before the pass"),
            (Side::After, "After", "All of the IR after the pass"),
        ];
        tabs(ui, &mut self.side, &choices);
        let has_changed = |step: &usize| passes.has_changed(*step);
        let mut jump = None;
        if icon_button(ui, Icon::Up, "Previous pass with a change", None).clicked() {
            jump = (0..self.step).rfind(has_changed);
        }
        if icon_button(ui, Icon::Down, "Next pass with a change", None).clicked() {
            jump = (self.step + 1..passes.effects.len()).find(has_changed);
        }
        match scene.selection.main().map(|id| (id, passes.trace.fate(id))) {
            None => drop(ui.weak("Select an instruction to see which pass removed it.")),
            Some((id, fate)) => {
                ui.label(RichText::new(scene.shader.instruction_name(id)).monospace());
                match fate {
                    None => drop(ui.weak("No pass removes it")),
                    Some(fate) if ui.link(describe_fate(&passes.trace, fate)).clicked() => {
                        jump = Some(fate.step());
                    }
                    Some(_) => {}
                }
            }
        }
        if let Some(step) = jump {
            (self.step, self.has_jumped) = (step, true);
        }
    }

    fn code(&mut self, ui: &mut Ui, scene: &mut Scene, text: &Arc<PassText>) {
        self.links.update();
        if let Some(change) = self.follower.change(text, scene) {
            let (shared, size) = (Arc::clone(text), scene.shader.document.instruction_count());
            self.links.find(scene, change, size, move |selected| shared.spans_of(selected));
            self.wants_reveal = change != Change::Own;
            if self.wants_reveal {
                self.view.follow((change == Change::Data).then_some(0..0));
            }
        }
        if self.links.is_current()
            && std::mem::take(&mut self.wants_reveal)
            && let Some(first) = self.links.spans().first()
        {
            self.view.follow(Some(first.clone()));
        }
        let (id, shared) = (Id::unique((self.step, self.side)), Arc::clone(text));
        if let Some(position) = navigation::returned(scene, id) {
            self.wants_reveal = false;
            self.view.go_to(position);
        }
        let decorations = Decorations {
            lit: self.lit.get(scene, &text.code, move |shader, all, _| {
                shared.own_spans_of(all, &shader.computing(all))
            }),
            commands: navigation::COMMANDS,
            linked: self.links.spans(),
            headings: &text.headings,
            ..Default::default()
        };
        let shown = self.view.ui(ui, scene.workers, &text.code, &decorations, scene.has_keys);
        if let Some(picked) = &shown.picked {
            scene.selection.set(text.instructions(text.code.lines_of(picked)), Some(scene.pane));
        }
        let shader = scene.shader;
        navigation::serve(scene, &shown, id, |word| {
            let on_line = |line| text.instructions(line..line + 1);
            shader.value_among(navigation::on_defining_line(&text.code, word, on_line))
        });
        for row in &shown.rows {
            let remark = text.main_instruction(row.line).and_then(|id| scene.shader.remark(id));
            remark.into_iter().for_each(|remark| navigation::paint_remark(ui, row, &remark));
        }
        let line = shown.hovered.map(|offset| text.code.line_of(offset));
        let ids = line.map(|line| text.instructions(line..line + 1)).unwrap_or_default();
        if !ids.is_empty() {
            let list = |ui: &mut Ui| tooltip::list(ui, scene.shader, ids.into_iter());
            shown.response.on_hover_ui_at_pointer(list);
        }
    }
}

impl Pane for PassesPane {
    fn title(&self) -> &'static str {
        "Passes"
    }

    fn header(&mut self, _: &mut Ui, _: &Scene) {}

    fn ui(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let Some(entry) = scene.entry else {
            return placeholder(ui, None, "No pass runs", "This file has no entry point.");
        };
        let key = (Same(Arc::clone(scene.shader)), entry.clone(), scene.options.clone());
        self.passes.want(scene.workers, &key, |(Same(shader), entry, options)| {
            Passes::new(shader.document.trace(&entry, &options, Detail::FatesAndText))
        });
        let passes = match self.passes.current() {
            Some(Ok(passes)) => Arc::clone(passes),
            Some(Err(crash)) => {
                return placeholder(ui, Some(Icon::Error), "Tracing failed", &crash.to_string());
            }
            None => return placeholder(ui, None, "Tracing the passes…", ""),
        };
        self.step = self.step.min(passes.effects.len().saturating_sub(1));
        let frame = Frame::new().inner_margin(4);
        let width = LIST_WIDTH.min(ui.available_width() / 2.0);
        Panel::left("pass list").exact_size(width).resizable(false).frame(frame).show(ui, |ui| {
            ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.list(ui, &passes));
        });
        Panel::top("pass controls").frame(frame).show(ui, |ui| {
            ui.horizontal(|ui| self.controls(ui, scene, &passes));
        });

        let key = (Same(Arc::clone(&passes)), self.step, self.side);
        self.text.want(scene.workers, &key, |(it, step, side)| PassText::new(it.0, step, side));
        match (self.text.latest(), passes.effects.get(self.step)) {
            (_, None | Some(None)) => {
                placeholder(ui, None, "The IR was not kept", "It is too large.")
            }
            _ if self.side == Side::Before && self.step == 0 => {
                placeholder(ui, None, "There is no IR yet", "Lifting starts from the DXIL.");
            }
            _ if self.side == Side::Diff && !passes.has_changed(self.step) => {
                placeholder(ui, None, "This pass changed no code", "");
            }
            (Some(Ok(text)), _) if Arc::ptr_eq(&text.passes, &passes) => {
                self.code(ui, scene, &Arc::clone(text));
            }
            (Some(Err(crash)), _) => {
                placeholder(ui, Some(Icon::Error), "No diff", &crash.to_string())
            }
            _ => {}
        }
    }

    fn command(&mut self, command: Command) -> bool {
        self.view.command(command)
    }

    fn contents(&self, _: &Scene) -> Option<Contents> {
        Some(Contents { code: Arc::clone(&self.text.current()?.ok()?.code), extension: "ir.txt" })
    }
}
